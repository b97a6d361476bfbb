"""UMAPINFO: blocks of `key = value, ...` for each map. Values are kept as written."""

import re

from wadpipe.formats.errors import FormatError
from wadpipe.formats.names import upper_name

# For each map, each key's values: `episode` and `bossaction` may be given more than once.
Umapinfo = dict[str, dict[str, list[str]]]

_TOKEN = r'\s+|//[^\n]*|/\*.*?(?:\*/|\Z)|("(?:[^"\\]|\\.)*+"|[{}=,"]|(?:[^\s{}=,"/]|/(?![/*]))++)'
_REPEATABLE = ("episode", "bossaction", "bossactionednum")


def decode_umapinfo(lump: bytes) -> Umapinfo:
    # Latin-1 carries any encoding through unchanged.
    text = lump.removeprefix(b"\xef\xbb\xbf").rstrip(b"\0\x1a").decode("latin-1")
    tokens = [(m[1], m.start()) for m in re.finditer(_TOKEN, text, re.DOTALL | re.ASCII) if m[1]]
    tokens = [("", len(text)), *reversed(tokens)]

    def take(wanted: str, literal: bool = False) -> str:
        token, at = tokens[-1]
        if token.lower() != wanted if literal else token in ("", "{", "}", "=", ",", '"'):
            line = text.count("\n", 0, at) + 1
            raise FormatError(
                f"line {line} has `{token[:40] or 'nothing'}` where `{wanted}` belongs"
            )
        return tokens.pop()[0]

    maps: Umapinfo = {}
    while len(tokens) > 1:
        take("map", literal=True)
        entry = maps[upper_name(take("a map's name").strip('"'))] = {}
        take("{", literal=True)
        while tokens[-1][0] != "}":
            key = take("a key").lower()
            take("=", literal=True)
            values = [take("a value")]
            while tokens[-1][0] == ",":
                tokens.pop()
                values.append(take("a value"))
            if key not in _REPEATABLE:
                entry.pop(key, None)
            entry.setdefault(key, []).append(", ".join(values))
        tokens.pop()
    return maps


def encode_umapinfo(maps: Umapinfo) -> bytes:
    blocks = []
    for name, entry in maps.items():
        lines = [f"    {key} = {value}\n" for key, values in entry.items() for value in values]
        blocks.append(f"MAP {name}\n{{\n{''.join(lines)}}}\n")
    return "\n".join(blocks).encode("latin-1")
