"""MUSINFO: a map's name, then the number and the song of each of its music changers."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from wadpipe.formats.errors import ScriptError
from wadpipe.formats.names import upper_name
from wadpipe.formats.scripts.tokens import LaterWins, Renames, text_of, tokens_in, unquoted

Musinfo = dict[str, dict[int, str]]  # for each map, the songs by number
LAST_NUMBER = 64

# Crispy Doom and dsda-doom have the first kind of comment, Woof and ZDoom the others.
_TOKEN = r';[^\r\n]*|//[^\r\n]*|/\*.*?(?:\*/|\Z)|("[^"\r\n]*"|[^\x00-\x20;]+)'


class Song(NamedTuple):
    slot: str
    number: int
    name: str
    line: int


def read_musinfo(lump: bytes) -> tuple[list[Song], list[ScriptError]]:
    """The rows that count, and the mistakes, which the engines pass over (S_ParseMusInfo)."""
    songs, faults = [], []
    tokens = list(tokens_in(text_of(lump), _TOKEN))[::-1]
    slot, seen, is_repeat = "", set(), False
    while tokens:
        word, line, _ = tokens.pop()
        if not re.fullmatch(r"[-+]?\d{1,9}|0x[0-9a-f]{1,8}", word, re.I | re.A):
            slot = upper_name(unquoted(word))
            if is_repeat := slot in seen:
                faults.append(ScriptError(line, f"starts a second list for {slot}, never read"))
            elif not re.fullmatch(r"[A-Z_]\w*", slot) or (tokens and tokens[-1].text == "="):
                faults.append(ScriptError(line, f"has `{word[:40]}` where a map's name belongs"))
            seen.add(slot)
            continue
        number = int(word, 16 if "x" in word.lower() else 10)
        name = upper_name(unquoted(tokens.pop().text)) if tokens else ""
        if not slot:
            faults.append(ScriptError(line, "has a song before any map's name"))
        elif not name:
            faults.append(ScriptError(line, f"has no song after the number {number}"))
        elif not 0 <= number <= LAST_NUMBER:
            faults.append(ScriptError(line, f"has the number {number}, outside 0 to {LAST_NUMBER}"))
        elif not is_repeat:
            songs.append(Song(slot, number, name, line))
    return songs, faults


def decode_musinfo(lump: bytes) -> Musinfo:
    """Raises for any mistake, as writing the lump again would lose that line."""
    songs, faults = read_musinfo(lump)
    if faults:
        raise faults[0]
    maps: Musinfo = {}
    for song in songs:
        maps.setdefault(song.slot, {})[song.number] = song.name
    return maps


def encode_musinfo(maps: Musinfo) -> bytes:
    def written(name: str) -> str:
        return f'"{name}"' if " " in name or ";" in name else name

    blocks = [
        "".join([f"{slot}\n", *(f"{number} {written(name)}\n" for number, name in songs.items())])
        for slot, songs in maps.items()
    ]
    return "\n".join(blocks).encode("latin-1")


def combine_musinfo(earlier: Musinfo, later: Musinfo, later_wins: LaterWins) -> Musinfo:
    maps = {slot: dict(songs) for slot, songs in earlier.items()}
    for slot, songs in later.items():
        joined = maps.setdefault(slot, {})
        for number, name in songs.items():
            if joined.get(number, name) == name or later_wins(f"song {number} for {slot}", False):
                joined[number] = name
    return maps


def names_in_musinfo(maps: Musinfo) -> Iterator[tuple[str, str]]:
    return (("lumps", name) for songs in maps.values() for name in songs.values())


def rename_in_musinfo(maps: Musinfo, names: Renames) -> Musinfo:
    slots, lumps = names.get("maps", {}), names.get("lumps", {})
    taken = set(slots.values()) - slots.keys()
    return {
        slots.get(slot, slot): {number: lumps.get(name, name) for number, name in songs.items()}
        for slot, songs in maps.items()
        if slot not in taken
    }


def split_musinfo(maps: Musinfo, slots: Container[str]) -> tuple[Musinfo, Musinfo]:
    mine = {slot: songs for slot, songs in maps.items() if slot in slots}
    return mine, {slot: songs for slot, songs in maps.items() if slot not in mine}
