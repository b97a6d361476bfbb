"""Compiled ACS. Its code gives each string by number, so a name changes in the table alone.

Hexen's format ends in a directory of scripts and then of strings. ZDoom's has chunks after the
code, and may be wrapped in an empty directory of Hexen's (FBehavior::Init).
"""

import re
import struct
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from wadpipe.formats.errors import FormatError
from wadpipe.formats.names import NAME_LENGTH, upper_name
from wadpipe.formats.scripts.language import Grade, Language, Reference, Renames, spliced
from wadpipe.formats.scripts.pcode import NAME, TEXT, Code, Constant, Function, string_uses
from wadpipe.formats.scripts.tokens import PROGRAM, Token, quoted, tokenise, words_in

_CHUNKED = (b"ACSE", b"ACSe")
_SCRIPT_BYTES = 12  # in Hexen's directory
_BEFORE_OTHER_NAMES = ("include", "import", "library", "script")  # in a source


def is_acs(data: bytes) -> bool:
    return data[:4] in (b"ACS\0", *_CHUNKED)


class _Chunk(NamedTuple):
    kind: bytes
    start: int  # of its data
    end: int


class _Reading(NamedTuple):
    strings: list[bytes]
    grades: list[Grade | None]  # of each string, with None for one that is no name
    exits: list[Constant]


class Acs(Language):
    def references(self, script: bytes) -> list[Reference]:
        try:
            strings, grades, exits = _read(script)
        except FormatError:
            return [Reference("any", word, "fixed") for word in sorted(words_in(script))]
        found = [Reference("library", name, "fixed") for name in _libraries(script)]
        for string, grade in zip(strings, grades, strict=True):
            if not grade:
                continue
            if len(string) <= NAME_LENGTH:
                found.append(Reference("any", _as_name(string), grade))
            found += [Reference("path", path, grade) for path in _as_path(string)]
        found += [Reference("map", _slot(each.number)) for each in exits]
        return list(dict.fromkeys(found))

    def rewrite(self, script: bytes, renames: Renames) -> bytes:
        try:
            reading = _read(script)
        except FormatError:
            return script
        old, new = reading.strings, _new_strings(reading, renames)
        if new != old:
            chunk = _string_chunk(script)
            script = _with_chunk(script, chunk, new) if chunk else _with_directory(script, old, new)
        result, numbers = bytearray(script), _new_exits(reading, renames)
        for number, at, size in reading.exits:
            if number in numbers:
                result[at : at + size] = numbers[number].to_bytes(size, "little")
        return bytes(result)


def rewrite_source(source: bytes, compiled: bytes, renames: Renames) -> bytes:
    """A map's SCRIPTS, with the changes that `compiled`, its BEHAVIOR, gets."""
    try:
        reading = _read(compiled)
    except FormatError:
        return source
    outcomes = dict(zip(reading.strings, _new_strings(reading, renames), strict=True))
    renamed = {old.upper(): new for old, new in outcomes.items() if new != old}
    tokens = list(tokenise(source, PROGRAM))
    changes = dict(_exits_in_source(tokens, _new_exits(reading, renames)))
    for before, token in pairwise(tokens):
        if token.is_quoted and before.keyword.lstrip("#") not in _BEFORE_OTHER_NAMES:
            old = token.text[1:-1].encode("latin-1")
            new = outcomes.get(old, renamed.get(old.upper(), old))
            if new != old:
                changes[token] = quoted(new.decode("latin-1"))
    return spliced(source, changes)


def _exits_in_source(
    tokens: Sequence[Token], numbers: Mapping[int, int]
) -> Iterator[tuple[Token, str]]:
    """Teleport_NewMap's first argument, in a call or in SetLineSpecial, and its new value."""
    tokens = [x for x in tokens if x.keyword not in ("const", ":", "const:")]
    defined = {}
    for first, second, third, fourth in zip(*(tokens[x:] for x in range(4)), strict=False):
        if first.keyword.lstrip("#") in ("define", "libdefine"):
            defined[second.keyword] = third.text
        elif first.keyword == "teleport_newmap" and fourth.text in (",", ")"):
            prefix, colon, old = third.text.rpartition(":")  # const:2 is one token
            old = defined.get(old.lower(), old)
            if re.fullmatch(r"[0-9]{1,3}", old) and int(old) in numbers:
                yield third, f"{prefix}{colon}{numbers[int(old)]}"


def _read(script: bytes) -> _Reading:
    strings = _strings(script)
    try:
        code, script_names = _code(script), _script_names(script)
        uses = string_uses(code)
    except FormatError:
        return _Reading(strings, ["fixed"] * len(strings), [])
    is_shared = code.is_library or _libraries(script)
    unknown = uses.unknown | {NAME} if is_shared else uses.unknown
    grades: list[Grade | None] = []
    for number, string in enumerate(strings):
        kinds = {kind for kind in (NAME, TEXT) if number in uses.direct[kind]} or set(unknown)
        kinds.update(kind for kind in (NAME, TEXT) if number in uses.passed[kind])
        if TEXT not in kinds and string not in script_names:
            grades.append("exact")
        else:  # one entry serves every use of a string, so it cannot change for just one
            grades.append("fixed" if NAME in kinds else None)
    return _Reading(strings, grades, uses.exits)


def _new_strings(reading: _Reading, renames: Renames) -> list[bytes]:
    graded = zip(reading.strings, reading.grades, strict=True)
    return [_renamed(string, renames) if grade == "exact" else string for string, grade in graded]


def _new_exits(reading: _Reading, renames: Renames) -> dict[int, int]:
    slots = {x.number: renames.get("map", {}).get(_slot(x.number), "") for x in reading.exits}
    return {old: int(new[3:]) for old, new in slots.items() if re.fullmatch("MAP[0-9]{2}", new)}


def _slot(number: int) -> str:
    return f"MAP{number:02}"


def _as_name(string: bytes) -> str:
    return upper_name(string.decode("latin-1"))


def _as_path(string: bytes) -> list[str]:
    path = string.decode(errors="replace").lower()
    return [path] if "/" in path or "." in path else []


def _renamed(string: bytes, renames: Renames) -> bytes:
    for path in _as_path(string):
        if path in renames.get("path", ()):
            return renames["path"][path].encode()
    name = renames.get("any", {}).get(_as_name(string))
    return name.encode("latin-1") if name else string


def _word(script: bytes, at: int) -> int:
    if not 0 <= at <= len(script) - 4:
        raise FormatError("the compiled script is cut short")
    return int.from_bytes(script[at : at + 4], "little")


def _words(data: bytes) -> tuple[int, ...]:
    return struct.unpack_from(f"<{len(data) // 4}I", data)


def _chunk_area(script: bytes) -> range | None:
    directory = _word(script, 4)
    if script[:4] in _CHUNKED:
        area = range(directory, len(script))
    elif directory >= 24 and script[directory - 4 : directory] in _CHUNKED:
        area = range(_word(script, directory - 8), directory - 8)
    else:
        return None
    if area.start < 8:
        raise FormatError("the chunks overlap the header")
    return area


def _chunks(script: bytes) -> Iterator[_Chunk]:
    area = _chunk_area(script) or range(0)
    at = area.start
    while at + 8 <= area.stop:
        end = min(at + 8 + _word(script, at + 4), area.stop)
        yield _Chunk(script[at : at + 4], at + 8, end)
        at = end


def _contents(script: bytes, kind: bytes) -> list[bytes]:
    return [script[chunk.start : chunk.end] for chunk in _chunks(script) if chunk.kind == kind]


def _code(script: bytes) -> Code:
    area, directory = _chunk_area(script), _word(script, 4)
    if area is None:
        return Code(script, False, _words(script[directory + 4 : _directory(script)])[1::3])
    is_wrapped = script[:4] not in _CHUNKED
    tag = script[directory - 4 : directory] if is_wrapped else script[:4]
    entries = [at for table in _contents(script, b"JUMP") for at in _words(table)]
    for table in _contents(script, b"SPTR"):
        entries += _words(table)[1 :: 2 if is_wrapped else 3]
    functions = []
    for words in map(_words, _contents(script, b"FUNC")):
        rows = zip(words[::2], words[1::2], strict=False)
        functions += [Function(address, counts & 0xFF) for counts, address in rows]
    initial: list[tuple[int, int]] = []
    for words in filter(None, map(_words, _contents(script, b"MINI"))):
        initial += enumerate(words[1:], words[0])
    for words in map(_words, _contents(script, b"AINI")):
        initial += [(words[0], value) for value in set(words[1:])]
    is_library = bool(_contents(script, b"ALIB"))
    return Code(script[: area.start], tag == b"ACSe", entries, functions, initial, is_library)


def _script_names(script: bytes) -> set[bytes]:
    tables = _contents(script, b"SNAM")
    return {name for x in tables for name in x[4 + 4 * _word(x, 0) :].split(b"\0") if name}


def _string_chunk(script: bytes) -> _Chunk | None:
    return next((chunk for chunk in _chunks(script) if chunk.kind in (b"STRL", b"STRE")), None)


def _libraries(script: bytes) -> list[str]:
    lists = _contents(script, b"LOAD")
    return [_as_name(x) for names in lists for x in names.split(b"\0") if x]


def _directory(script: bytes) -> int:
    """Where Hexen's format has its count of strings."""
    scripts = _word(script, 4)
    return scripts + 4 + _SCRIPT_BYTES * _word(script, scripts)


def _strings(script: bytes) -> list[bytes]:
    if not is_acs(script):
        raise FormatError("it is not compiled ACS")
    chunk = _string_chunk(script)
    if chunk:
        base, count, table = chunk.start, _word(script, chunk.start + 4), chunk.start + 12
    elif _chunk_area(script) is None:
        base, count, table = 0, _word(script, _directory(script)), _directory(script) + 4
    else:
        return []
    is_encrypted = chunk is not None and chunk.kind == b"STRE"
    strings, room = [], 2 * len(script)  # strings that overlap could add up to any size
    for number in range(count):
        offset = _word(script, table + 4 * number)
        strings.append(_string_at(script, base, offset, is_encrypted))
        room -= len(strings[-1])
        if room < 0:
            raise FormatError("the strings overlap")
    return strings


def _string_at(script: bytes, base: int, offset: int, is_encrypted: bool) -> bytes:
    string = bytearray()
    for at in range(base + offset, len(script)):
        byte = script[at] ^ (_key(offset, len(string)) if is_encrypted else 0)
        if not byte:
            return bytes(string)
        string.append(byte)
    raise FormatError("a string has no end")


def _key(offset: int, place: int) -> int:
    return (offset * 157135 + place // 2) & 0xFF


def _with_directory(script: bytes, old: list[bytes], new: list[bytes]) -> bytes:
    """New strings go at the end, so that nothing else moves."""
    result, table = bytearray(script), _directory(script) + 4
    for number, string in enumerate(new):
        if string != old[number]:
            struct.pack_into("<I", result, table + 4 * number, len(result))
            result += string + b"\0"
    return bytes(result + bytes(-len(result) % 4))


def _with_chunk(script: bytes, chunk: _Chunk, strings: list[bytes]) -> bytes:
    """The code lies before the chunks, so only Hexen's directory can move."""
    offsets, body = [], bytearray()
    for string in strings:
        offset = 12 + 4 * len(strings) + len(body)
        offsets.append(offset)
        for place, byte in enumerate(string + b"\0"):
            body.append(byte ^ (_key(offset, place) if chunk.kind == b"STRE" else 0))
    data = struct.pack(f"<{3 + len(strings)}I", 0, len(strings), 0, *offsets) + body
    data += bytes(-len(data) % 4)
    head = bytearray(script[: chunk.start - 4])
    if script[:4] not in _CHUNKED:
        struct.pack_into("<I", head, 4, _word(script, 4) + len(data) - (chunk.end - chunk.start))
    return bytes(head) + struct.pack("<I", len(data)) + data + script[chunk.end :]
