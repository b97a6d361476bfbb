"""The keys of `levels`."""

import unicodedata

from msgspec import structs

from wadpipe.model.recipe import ListedLevel, Word
from wadpipe.recipe.nodes import Node
from wadpipe.recipe.shapes import (
    NAME,
    PATH,
    TEXT,
    WORD,
    Json,
    Reader,
    fields,
    integer,
    mapping,
    one_or_more,
)

_LONGEST_TEXT = 250


def without_control_codes(text: str, node: Node, reader: Reader) -> str:
    """Line ends and tabs aside. Others could drive the terminal of whoever reads the text."""
    if any(unicodedata.category(char) in ("Cc", "Cs") for char in "".join(text.split())):
        raise reader.refuse(node, "this text holds a control character", "type it again")
    return text


def _line(text: str, node: Node, reader: Reader) -> Word:
    text = " ".join(without_control_codes(text, node, reader).split())
    if len(text) > _LONGEST_TEXT:
        what = f"this text has {len(text):,} characters, and the limit is {_LONGEST_TEXT}"
        raise reader.refuse(node, what, "shorten it")
    return Word(text, reader.origin(node))


_LINE = TEXT.then(_line)
_SLOT = NAME.then(lambda name, node, reader: Word(name, reader.origin(node)))
_KEYS = fields(
    {
        "wad": PATH.about("The entry. Without it, the map is the one that the sources bring."),
        "map": _SLOT.about("Which of the entry's maps, if it has several."),
        "title": _LINE.about("For the automap and the intermission screen."),
        "author": _LINE.about("For the intermission screen and the release's text file."),
        "par": integer(0, 99_999).about("The par time, in seconds."),
        "music": PATH.about("A file, or a song's name."),
        "sky": PATH.about("An image, or a texture's name."),
        "next": _SLOT.about("The slot that the exit leads to."),
        "secret": _SLOT.about("The slot that the secret exit leads to."),
        "take": one_or_more(WORD, least=0).about("More kinds, names or globs from the entry."),
    },
    "wad: entries/kiln.wad",
)


def _keys(node: Node, reader: Reader, slot: str) -> Json:
    """`{}` lists a map that the sources bring, and says no more about it."""
    return _KEYS.parse(node, reader, slot) if node.pairs else {}


def _levels(
    pairs: tuple[tuple[Word, Json], ...], node: Node, reader: Reader
) -> tuple[ListedLevel, ...]:
    levels: dict[str, ListedLevel] = {}
    for slot, values in pairs:
        if first := levels.get(slot.text):  # in another letter case
            what = f"`{slot.text}` is given twice, first on line {first.origin.line}"
            reader.refuse(Node(slot.origin.line), what, "keep one of them")
        levels[slot.text] = ListedLevel(slot.text, slot.origin, **values)
    return tuple(levels.values())


LEVELS = mapping(_SLOT, structs.replace(_KEYS, parse=_keys)).then(_levels)
