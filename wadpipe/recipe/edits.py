"""The options that change a picture itself. `wadpipe convert` reads its flags with these too."""

import re
from itertools import chain
from typing import Any, get_args

from wadpipe.engine.limits import MAX_SIDE
from wadpipe.formats.errors import FormatError
from wadpipe.formats.names import name_from_stem
from wadpipe.formats.scripts.translation import Translation, parse_translations
from wadpipe.model.options import Fit, Flip
from wadpipe.model.recipe import Word
from wadpipe.recipe import descriptions
from wadpipe.recipe.nodes import Node
from wadpipe.recipe.shapes import (
    FLAG,
    TEXT,
    WORD,
    Reader,
    Shape,
    integer,
    lump_name,
    mapping,
    one_or_more,
    row,
    scalar,
    words,
)

_SHIFT = integer(-MAX_SIDE - 1, MAX_SIDE)
_PLACE = integer(0, MAX_SIDE)
_SIDE = integer(1, MAX_SIDE)


def _factor(text: str) -> float | None:
    if match := re.fullmatch(r"([0-9]{1,9})/([1-9][0-9]{0,8})", text):
        return int(match[1]) / int(match[2]) or None
    if match := re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]{0,20})?|\.[0-9]{1,20}) ?(%?)", text):
        return float(match[1]) / (100 if match[2] else 1) or None
    return None


def _translations(text: str, node: Node, reader: Reader) -> tuple[Translation, ...]:
    try:
        return parse_translations(text)
    except FormatError as cause:
        fix = "write it as '112:127=176:191' or '112:127=[255,0,0]:[40,0,0]', with the quotes"
        raise reader.refuse(node, f"`translate` cannot be `{text[:60]}`: {cause}", fix) from None


EDIT_OPTIONS: dict[str, Shape[Any]] = {
    "crop": row("[x, y, width, height]", _PLACE, _PLACE, _SIDE, _SIDE).about(descriptions.CROP),
    "size": row("[width, height]", _SIDE, _SIDE).about(descriptions.SIZE),
    "scale": scalar(
        "a number above 0, such as 0.5, 1/3 or 200%", {"type": ["number", "string"]}, _factor
    ).about(descriptions.SCALE),
    "fit": words(*get_args(Fit)).about(descriptions.FIT),
    "flip": words(*get_args(Flip)).about(descriptions.FLIP),
    "translate": one_or_more(TEXT.then(_translations), least=0)
    .then(lambda groups, *_: tuple(chain.from_iterable(groups)))
    .about(descriptions.TRANSLATE),
    "trim": FLAG.about(descriptions.TRIM),
    "nudge": row("[x, y]", _SHIFT, _SHIFT).about(descriptions.NUDGE),
}


def _paired_stars(
    pairs: tuple[tuple[Word, str], ...], _: Node, reader: Reader
) -> tuple[tuple[Word, str], ...]:
    for old, new in pairs:
        if re.findall(r"\*+|\?", old.text) != re.findall(r"\*+|\?", new):
            what = f"`rename` has `{old.text}: {new}`, whose two names differ in their `*` and `?`"
            fix = "give both the same ones, as in `TROO*: BLUE*`"
            raise reader.refuse(Node(old.origin.line), what, fix)
    return pairs


def _new_name(text: str, node: Node, reader: Reader) -> str:
    """A star may stand for nothing, so it does not count towards the length."""
    lump_name(text.replace("*", "") or "*", node, reader)
    return name_from_stem(text)


RENAME = mapping(WORD, TEXT.then(_new_name)).then(_paired_stars)
