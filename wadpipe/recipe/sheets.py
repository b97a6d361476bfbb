"""An entry that takes several pictures from one file: its braces, its `grid` and its `tag`."""

import re
from collections import Counter
from typing import Any, NamedTuple

from wadpipe.engine.limits import MAX_BRACES_TEXT, MAX_PICTURES, MAX_RECIPE_VALUES, MAX_SIDE
from wadpipe.model.resource import PICTURE_KINDS, Kind
from wadpipe.model.sheet import Cut
from wadpipe.recipe import descriptions
from wadpipe.recipe.nodes import Node
from wadpipe.recipe.shapes import TEXT, Json, Reader, Shape, either, integer, lump_name, row, scalar

_FIX = "write a range such as {A..D} or {01..12}, or a list such as {A,C,E}"
_SIDE = integer(1, MAX_SIDE)
_AUTO = scalar(
    "a cell's [width, height] in pixels, such as [64, 64], or auto",
    {"const": "auto"},
    lambda text: "auto" if text.lower() == "auto" else None,
)

SHEET_KEYS: dict[str, Shape[Any]] = {
    "grid": either(_AUTO, row("[width, height]", _SIDE, _SIDE)).about(descriptions.GRID),
    "tag": TEXT.about(descriptions.TAG),
}


class Names(NamedTuple):
    """A mapping's key, which can only be judged once its value is read."""

    names: tuple[str, ...]
    has_braces: bool
    node: Node
    reader: Reader


def cut_of(key: Names, values: Json, kind: Kind) -> Cut | None:
    if not key.has_braces and values.keys().isdisjoint(SHEET_KEYS):
        return None
    if kind not in PICTURE_KINDS or "file" not in values:
        what = "braces, `grid` and `tag` take several pictures from one image file"
        raise key.reader.refuse(key.node, what, "give this entry one name, and nothing to cut")
    return Cut(len(key.names), values.get("grid"), values.get("tag", ""))


def _names(text: str, node: Node, reader: Reader) -> Names:
    if "{" in text and re.search(r",|\.\.|\w-\w", text.partition("{")[2]):
        return Names(_expanded(text, node, reader), True, node, reader)
    return Names((lump_name(text, node, reader),), False, node, reader)


NAMES = TEXT.then(_names)


def _expanded(text: str, node: Node, reader: Reader) -> tuple[str, ...]:
    """As in a shell."""
    import bracex

    if len(text) > MAX_BRACES_TEXT:
        what = (
            f"a name with braces has {len(text):,} characters, and the limit is {MAX_BRACES_TEXT}"
        )
        raise reader.refuse(node, what, "use ranges such as {A..D}, or split the sheet")
    # A backslash is a letter of the arch-vile's frames, and people put a space after a comma.
    pattern = text.replace("\\", "^").replace(" ", "").upper()
    try:
        texts = bracex.expand(pattern, limit=MAX_PICTURES)
    except bracex.ExpansionLimitException:
        what = f"`{text[:60]}` gives over {MAX_PICTURES:,} names"
        raise reader.refuse(node, what, "correct the ranges, or split the sheet") from None
    reader.expanded += len(texts)
    if reader.expanded > MAX_RECIPE_VALUES:
        what = f"the recipe's braces give over {MAX_RECIPE_VALUES:,} names"
        reader.give_up(node, what, "split the mod in two")
    if not texts or any("{" in each or "}" in each for each in texts):
        raise reader.refuse(node, f"the braces of `{text[:60]}` are no range and no list", _FIX)
    names = tuple(lump_name(each, node, reader) for each in texts)
    commonest, times = Counter(names).most_common(1)[0]
    if times > 1:
        raise reader.refuse(
            node, f"`{text[:60]}` gives {commonest} twice", "name each picture once"
        )
    return names
