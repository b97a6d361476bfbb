"""UMAPINFO: blocks of `key = value, ...` for each map. Values are kept as written."""

import re
from collections.abc import Container, Iterator
from contextlib import suppress
from typing import NamedTuple

from wadpipe.formats.errors import ScriptError
from wadpipe.formats.names import NAME_LENGTH, upper_name
from wadpipe.formats.scripts.tokens import (
    BOM,
    LaterWins,
    Renames,
    Token,
    text_of,
    tokens_in,
    unquoted,
)

# For each map, each key's values: `episode` and `bossaction` may be given more than once.
Entry = dict[str, list[str]]
Umapinfo = dict[str, Entry]

_TOKEN = (
    r"//[^\r\n]*|/\*.*?(?:\*/|\Z)"
    r'|("(?:[^"\\]|\\.)*+"|[{}=,"]|(?:[^\s\0{}=,"/]|/(?![/*]))++)'
)
_BOSS_KEYS = ("bossaction", "bossactionednum")
_REPEATABLE = ("episode", *_BOSS_KEYS)
ENDINGS = ("endgame", "endpic", "endbunny", "endcast")
WAYS_OUT = ("next", *ENDINGS)  # a map has one of these, and an ending beats `next`
NAMING_KEYS = {
    "skytexture": "textures",
    "interbackdrop": "flats",
    **dict.fromkeys(("next", "nextsecret"), "maps"),
    **dict.fromkeys(("music", "intermusic", "levelpic", "exitpic", "enterpic", "endpic"), "lumps"),
    **dict.fromkeys(("exitanim", "enteranim"), "lumps"),
}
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
KEYS = (*_SHAPES, "bossactionednum", "endfinale")
_KINDS = {
    "s": r'".*"',
    "c": "clear",
    "b": "true|false",
    "n": r"[-+]?(?:0x[0-9a-f]*|0[0-7]*|[1-9]\d*)",
    "f": r"[-+]?(?:\d+\.\d*|\.\d+)(?:e[-+]?\d+)?",
    "w": r"[a-z_$][\w/\\]*",
}


class Field(NamedTuple):
    key: str  # in lower case
    values: tuple[str, ...]  # as written
    line: int


class Block(NamedTuple):
    name: str  # in upper case
    line: int
    fields: list[Field]
    written: str  # the name as it stands there


def read_umapinfo(lump: bytes) -> list[Block]:
    """Every block, in order. Of two for one map, the engines keep the later."""
    tokens = list(tokens_in(text_of(lump), _TOKEN))
    tokens = [Token("", tokens[-1].line if tokens else 1, 0), *reversed(tokens)]

    def take(wanted: str, literal: bool = False) -> Token:
        token, line, _ = tokens[-1]
        if token.lower() != wanted if literal else token in ("", "{", "}", "=", ",", '"'):
            raise ScriptError(line, f"has `{token[:40] or 'nothing'}` where `{wanted}` belongs")
        return tokens.pop()

    blocks = []
    while len(tokens) > 1:
        take("map", literal=True)
        name = take("a map's name")
        blocks.append(Block(upper_name(unquoted(name.text)), name.line, [], name.text))
        take("{", literal=True)
        while tokens[-1].text != "}":
            key = take("a key")
            take("=", literal=True)
            values = [take("a value").text]
            while tokens[-1].text == ",":
                tokens.pop()
                values.append(take("a value").text)
            blocks[-1].fields.append(Field(key.text.lower(), tuple(values), key.line))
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
            shape, wanted = _SHAPES.get(key, ("[^?]+", "a word, a number or quoted text"))
            name, shown = unquoted(values[0]), ", ".join(values)[:40]
            if not re.fullmatch(shape, _kinds(values)):
                yield ScriptError(line, f"gives {key} `{shown}`, and it takes {wanted}")
            elif (key in NAMING_KEYS or key == "episode") and len(name) > NAME_LENGTH:
                yield ScriptError(line, f"gives {key} `{name[:40]}`, which has over 8 letters")
            elif NAMING_KEYS.get(key) == "maps" and not _is_slot(name):
                yield ScriptError(line, f"gives {key} `{name}`, which is not a map's slot")


def _is_slot(name: str) -> bool:
    return bool(re.fullmatch(r"MAP(0\d|[1-9]\d+)|E(0|[1-9]\d*)M(0|[1-9]\d*)", name, re.I))


def _kinds(values: tuple[str, ...]) -> str:
    return "".join(
        next((k for k, x in _KINDS.items() if re.fullmatch(x, value, re.I | re.S | re.A)), "?")
        for value in values
    )


def decode_umapinfo(lump: bytes) -> Umapinfo:
    maps: Umapinfo = {}
    for block in read_umapinfo(lump):
        entry = maps[block.name] = {}
        for key, values, _ in block.fields:
            if key not in _REPEATABLE:
                entry.pop(key, None)
            entry.setdefault(key, []).append(", ".join(values))
    return maps


def encode_umapinfo(maps: Umapinfo) -> bytes:
    blocks = []
    for name, entry in maps.items():
        lines = [f"    {key} = {value}\n" for key, values in entry.items() for value in values]
        blocks.append(f"MAP {name}\n{{\n{''.join(lines)}}}\n")
    return "\n".join(blocks).encode("latin-1")


def name_in(entry: Entry, key: str) -> str | None:
    """The map, lump or texture that a key names."""
    return upper_name(unquoted(entry[key][-1])) if key in entry else None


def as_value(text: str) -> str:
    """Any text as a string of the lump, in UTF-8."""
    escaped = re.sub(r'[\\"]', r"\\\g<0>", text)
    return f'"{escaped.encode().decode("latin-1")}"'


def text_in(entry: Entry, key: str) -> str:
    """A title or an author on one line, or nothing."""
    text = unquoted(entry[key][-1]) if key in entry else ""
    with suppress(UnicodeError):  # older lumps are in Latin-1
        text = text.encode("latin-1").decode()
    return " ".join(text.split())


def ends_game(entry: Entry) -> bool:
    """The endings share one field in the engines, so the last that is given counts."""
    given = [values[-1].lower() for key, values in entry.items() if key in ENDINGS]
    return bool(given) and given[-1] not in ("false", '""', '"-"')


def has_boss_actions(entry: Entry) -> bool:
    return not entry.keys().isdisjoint(_BOSS_KEYS)


def _way_out(entry: Entry) -> Entry:
    """Empty if the entry leaves the way out to the game. `endgame = false` is no way out."""
    keys = WAYS_OUT if ends_game(entry) else ("next",)
    return {key: values for key, values in entry.items() if key in keys}


def _agree(first: Entry, second: Entry) -> bool:
    def plain(entry: Entry) -> Entry:
        return {k: [x.upper() for x in v] if k in NAMING_KEYS else v for k, v in entry.items()}

    return plain(first) == plain(second)


def combine_umapinfo(earlier: Umapinfo, later: Umapinfo, later_wins: LaterWins) -> Umapinfo:
    maps = {slot: dict(entry) for slot, entry in earlier.items()}
    for slot, entry in later.items():
        joined = maps.setdefault(slot, {})
        old, new = _way_out(joined), _way_out(entry)
        if old and new and (ends_game(old) or ends_game(new)) and not _agree(old, new):
            for key in WAYS_OUT if later_wins(f"way out of {slot}", False) else ():
                joined.pop(key, None)
            if _way_out(joined):
                entry = {key: values for key, values in entry.items() if key not in WAYS_OUT}
        for key, values in entry.items():
            is_same = _agree({key: joined.get(key, values)}, {key: values})
            if is_same or later_wins(f"{key} for {slot}", key in _BOSS_KEYS):
                joined[key] = values
    return _with_one_clear(maps, earlier)


def _with_one_clear(maps: Umapinfo, earlier: Umapinfo) -> Umapinfo:
    """A source's `episode = clear` means the game's episodes, not those of the sources before."""
    listed = [slot for slot, entry in maps.items() if "episode" in entry]
    added = [slot for slot in listed if "episode" not in earlier.get(slot, {})]
    first = next((slot for slot in listed if slot not in added), None)
    for slot in added if first else ():
        episodes = [x for x in maps[slot]["episode"] if x.lower() != "clear"]
        if first and episodes != maps[slot]["episode"]:
            head = maps[listed[0]]
            maps[slot]["episode"] = episodes
            head["episode"] = ["clear", *(x for x in head["episode"] if x.lower() != "clear")]
    return maps


def _named(key: str, values: list[str]) -> Iterator[tuple[int, str, str]]:
    """Which of the values name something, with its kind and its name as written."""
    kinds = [NAMING_KEYS[key]] if key in NAMING_KEYS else ["lumps"] * (key == "episode")
    kinds += ["lumps"] * (key == "interbackdrop")  # a picture, if there is no such flat
    for at, value in enumerate(values):
        if value.lower() != "clear":
            yield from ((at, kind, value.partition(",")[0]) for kind in kinds)


def names_in_umapinfo(maps: Umapinfo) -> Iterator[tuple[str, str]]:
    for entry in maps.values():
        for key, values in entry.items():
            yield from ((kind, upper_name(unquoted(x))) for _, kind, x in _named(key, values))


def rename_in_umapinfo(maps: Umapinfo, names: Renames) -> Umapinfo:
    def follow(key: str, values: list[str]) -> list[str]:
        result = list(values)
        for at, kind, old in _named(key, values):
            if new := names.get(kind, {}).get(upper_name(unquoted(old))):
                result[at] = f'"{new}"{values[at].removeprefix(old)}'
        return result

    # The order stays, as `episode = clear` removes the episodes of the blocks above it.
    slots = names.get("maps", {})
    taken = set(slots.values()) - slots.keys()
    return {
        slots.get(slot, slot): {key: follow(key, values) for key, values in entry.items()}
        for slot, entry in maps.items()
        if slot not in taken
    }


def split_umapinfo(maps: Umapinfo, slots: Container[str]) -> tuple[Umapinfo, Umapinfo]:
    mine = {slot: entry for slot, entry in maps.items() if slot in slots}
    return mine, {slot: entry for slot, entry in maps.items() if slot not in mine}
