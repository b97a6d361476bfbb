"""UMAPINFO: blocks of `key = value, ...` for each map."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from wadpipe.formats.errors import ScriptError
from wadpipe.formats.names import NAME_LENGTH, upper_name
from wadpipe.formats.scripts.language import Language, Use
from wadpipe.formats.scripts.tokens import BOM, KEYS_AND_VALUES, Token, tokenise, unquoted

ENDINGS = ("endgame", "endpic", "endbunny", "endcast", "endfinale")
NAMING_KEYS: dict[str, tuple[Use, ...]] = {
    "skytexture": ("wall",),
    "interbackdrop": ("floor", "lump"),  # a picture, if there is no such flat
    **dict.fromkeys(("next", "nextsecret"), ("map",)),
    **dict.fromkeys(("music", "intermusic", "levelpic", "exitpic", "enterpic"), ("lump",)),
    **dict.fromkeys(("endpic", "exitanim", "enteranim", "endfinale"), ("lump",)),
}
# A word processor's quotation marks, in UTF-8 and in Windows-1252.
_CURLY_QUOTES = ("\xe2\x80\x9c", "\xe2\x80\x9d", "\xe2\x80\x9e", "\x93", "\x94", "\x84")
# What the engines take for each key, as a pattern of `_kinds`, and in words.
_SHAPES = {
    **dict.fromkeys(("levelname", "author", *NAMING_KEYS), ("s", "text in double quotes")),
    **dict.fromkeys(("endgame", "endbunny", "endcast", "nointermission"), ("b", "true or false")),
    **dict.fromkeys(("intertext", "intertextsecret"), ("c|s+", "`clear`, or quoted lines")),
    "label": ("c|s", "`clear`, or text in double quotes"),
    "partime": ("n", "a whole number of seconds"),
    "episode": ("c|s{1,3}", "`clear`, or a picture, a name and a key in double quotes"),
    "bossaction": ("c|wnn", "`clear`, or a monster, a line special and a tag"),
}
_ANY_SHAPE = "[^?]+", "a word, a number or quoted text"
KEYS = (*_SHAPES, "bossactionednum")
_KINDS = {
    "s": r'".*"',
    "c": "clear",
    "b": "true|false",
    "n": r"[-+]?(?:0x[0-9a-f]*|0[0-7]*|[1-9]\d*)",
    "f": r"[-+]?(?:\d+\.\d*|\.\d+)(?:e[-+]?\d+)?",
    "w": r"[a-z_$][\w/\\]*",
}
_KIND = re.compile("|".join(f"(?P<{k}>{x})" for k, x in _KINDS.items()), re.I | re.S | re.A)


class Field(NamedTuple):
    key: str  # in lower case
    values: tuple[str, ...]  # as written
    line: int


class Block(NamedTuple):
    name: str  # in upper case
    line: int
    fields: Sequence[Field]
    written: str  # the name as it stands there


class UMapInfo(Language):
    """For one that only some games load. The linker reads a mod's own as values."""

    keys = NAMING_KEYS | {"map": ("map",), "episode": ("lump",)}


@lru_cache(8)  # planning, linking and several checks each ask
def read_umapinfo(lump: bytes) -> Sequence[Block]:
    """Every block, in order. Of two for one map, the engines keep the later."""
    tokens = list(tokenise(lump, KEYS_AND_VALUES))
    tokens = [Token("", tokens[-1].line if tokens else 1, 0), *reversed(tokens)]

    def take(wanted: str, literal: bool = False) -> Token:
        token, line, _ = tokens[-1]
        if token.startswith(_CURLY_QUOTES):
            raise ScriptError(line, 'has a curly quotation mark where a plain " belongs')
        if token and tokens[-1].is_unclosed:
            raise ScriptError(line, "opens a quotation that is never closed")
        if token.lower() != wanted if literal else token in ("", "{", "}", "=", ","):
            raise ScriptError(line, f"has `{token[:40] or 'nothing'}` where `{wanted}` belongs")
        return tokens.pop()

    blocks = []
    while len(tokens) > 1:
        take("map", literal=True)
        name = take("a map's name")
        fields: list[Field] = []
        blocks.append(Block(upper_name(unquoted(name.text)), name.line, fields, name.text))
        take("{", literal=True)
        while tokens[-1].text != "}":
            key = take("a key")
            take("=", literal=True)
            values = [take("a value").text]
            while tokens[-1].text == ",":
                tokens.pop()
                values.append(take("a value").text)
            fields.append(Field(key.text.lower(), tuple(values), key.line))
        tokens.pop()
    return blocks


def umapinfo_faults(lump: bytes) -> Iterator[ScriptError]:
    """What makes dsda-doom quit as it reads the lump (ParseUMapInfo)."""
    if lump.startswith(BOM):
        yield ScriptError(1, "starts with a byte order mark")
    try:
        blocks = read_umapinfo(lump)
    except ScriptError as fault:
        yield fault
        return
    for block in blocks:
        if not _is_slot(block.written):
            yield ScriptError(block.line, f"has `{block.written[:40]}` where a map's slot belongs")
        for key, values, line in block.fields:
            name, shown = unquoted(values[0]), ", ".join(values)[:40]
            if not is_well_formed(key, values):
                wanted = _SHAPES.get(key, _ANY_SHAPE)[1]
                yield ScriptError(line, f"gives {key} `{shown}`, and it takes {wanted}")
            elif (key in NAMING_KEYS or key == "episode") and len(name) > NAME_LENGTH:
                yield ScriptError(line, f"gives {key} `{name[:40]}`, which has over 8 letters")
            elif NAMING_KEYS.get(key) == ("map",) and not _is_slot(name):
                yield ScriptError(line, f"gives {key} `{name}`, which is not a map's slot")


def ending_is_on(field: Field) -> bool:
    return field.values[0].lower() not in ("false", '""', '"-"')


def is_well_formed(key: str, values: tuple[str, ...]) -> bool:
    return bool(re.fullmatch(_SHAPES.get(key, _ANY_SHAPE)[0], _kinds(values)))


def _is_slot(name: str) -> bool:
    return bool(re.fullmatch(r"MAP(0\d|[1-9]\d+)|E(0|[1-9]\d*)M(0|[1-9]\d*)", name, re.I))


def _kinds(values: tuple[str, ...]) -> str:
    matches = map(_KIND.fullmatch, values)
    return "".join(str(match.lastgroup) if match else "?" for match in matches)
