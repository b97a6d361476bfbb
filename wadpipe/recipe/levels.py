"""The keys of `levels`."""

import unicodedata
from collections.abc import Mapping
from typing import Any

from msgspec import structs

from wadpipe.model.options import NO_OPTIONS, Options
from wadpipe.model.recipe import ListedLevel, PathRef, Word
from wadpipe.recipe import descriptions
from wadpipe.recipe.edits import RENAME
from wadpipe.recipe.nodes import Node
from wadpipe.recipe.shapes import (
    FLAG,
    NAME,
    PATH,
    TEXT,
    WORD,
    Json,
    Reader,
    Shape,
    either,
    fields,
    integer,
    list_of,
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


LINE = TEXT.then(_line)
_SLOT = NAME.then(lambda name, node, reader: Word(name, reader.origin(node)))
_EXAMPLE = "wad: entries/kiln.wad"
OptionShapes = Mapping[str, Shape[Any]]


def _file_with(options: OptionShapes) -> Shape[tuple[PathRef, Options]]:
    def detailed(values: Json, node: Node, reader: Reader) -> tuple[PathRef, Options]:
        if "file" not in values:
            raise reader.refuse(node, "these options are for no file", "give `file`")
        return values.pop("file"), Options(**values)

    table = {"file": PATH.about("The file to make it from."), **options}
    return either(PATH.then(lambda path, *_: (path, NO_OPTIONS)), fields(table).then(detailed))


def _keys(options: OptionShapes) -> dict[str, Shape[Any]]:
    by_glob = mapping(WORD, fields(options).then(lambda values, *_: Options(**values)))
    return {
        "wad": one_or_more(PATH).about(descriptions.ENTRY),
        "map": _SLOT.about(descriptions.MAP),
        "title": LINE.about(descriptions.TITLE),
        "author": LINE.about(descriptions.AUTHOR),
        "par": integer(0, 99_999).about(descriptions.PAR),
        "music": _file_with(options).about(descriptions.MUSIC),
        "sky": _file_with(options).about(descriptions.SKY),
        "next": _SLOT.about(descriptions.NEXT),
        "secret": _SLOT.about(descriptions.SECRET),
        "episode": LINE.about(descriptions.EPISODE),
        "story": PATH.about(descriptions.STORY),
        "end": PATH.about(descriptions.END),
        "take": one_or_more(WORD, least=0).about(descriptions.TAKE),
        "exclude": one_or_more(WORD, least=0).about(descriptions.ENTRY_EXCLUDE),
        "rename": RENAME.about(descriptions.ENTRY_RENAME),
        "remap": FLAG.about(descriptions.ENTRY_REMAP),
        "options": by_glob.about(descriptions.ENTRY_BY_GLOB),
        **options,
    }


def _level(table: Mapping[str, Shape[Any]], options: OptionShapes) -> Shape[Json]:
    """The fields of a `ListedLevel`. `{}` lists a map that the sources bring, and says no more."""
    keys = fields(table, _EXAMPLE)

    def parse(node: Node, reader: Reader, key: str) -> Json:
        values = keys.parse(node, reader, key) if node.pairs else {}
        if "end" in values and "next" in values:
            what = "a level that ends the game has no `next`"
            raise reader.refuse(node, what, "remove `end`, or `next`")
        if "wad" in values:
            values["wad"], values["later_wads"] = values["wad"][0], values["wad"][1:]
        for name in values.keys() & {"music", "sky"}:
            values[name], values[f"{name}_options"] = values[name]
        values["options_by_glob"] = values.pop("options", None)
        given = {name: values.pop(name) for name in options if name in values}
        return values | {"options": Options(**given) if given else None}

    return structs.replace(keys, parse=parse)


def _by_slot(pairs: tuple[tuple[Word, Json], ...], *_: object) -> list[ListedLevel]:
    return [ListedLevel(slot.text, slot.origin, **values) for slot, values in pairs]


def _in_order(items: tuple[tuple[Json, Node], ...], _: Node, reader: Reader) -> list[ListedLevel]:
    levels = []
    for number, (values, node) in enumerate(items, 1):
        slot = values.pop("slot", None)
        key = slot.text if slot else f"level {number} of {reader.file}"
        origin = reader.origin(node)
        levels.append(ListedLevel(key, origin, is_item=True, needs_slot=not slot, **values))
    return levels


def _once_each(given: list[ListedLevel], _: Node, reader: Reader) -> tuple[ListedLevel, ...]:
    levels: dict[str, ListedLevel] = {}
    for level in given:
        if first := levels.get(level.slot):
            what = f"`{level.slot}` is given twice, first on line {first.origin.line}"
            reader.refuse(Node(level.origin.line), what, "keep one of them")
        levels[level.slot] = level
    return tuple(levels.values())


def levels_shape(options: OptionShapes) -> Shape[tuple[ListedLevel, ...]]:
    """`options` are the keys that say how a file is converted."""
    keys = _keys(options)
    slot = _SLOT.about(descriptions.SLOT)
    item = _level({"slot": slot, **keys}, options).then(lambda values, node, _: (values, node))
    by_slot = mapping(_SLOT, _level(keys, options)).then(_by_slot)
    return either(list_of(item).then(_in_order), by_slot).then(_once_each)
