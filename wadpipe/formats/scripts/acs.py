"""Compiled ACS. Its code gives each string by number, so a name changes in the table alone.

Hexen's format ends in a directory of scripts and then of strings. ZDoom's has chunks after the
code, and may be wrapped in an empty directory of Hexen's (FBehavior::Init).
"""

import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

from wadpipe.formats.errors import FormatError
from wadpipe.formats.names import NAME_LENGTH, upper_name
from wadpipe.formats.scripts.language import Grade, Language, Reference, Renames
from wadpipe.formats.scripts.tokens import PROGRAM, quoted, tokenise, words_in

_CHUNKED = (b"ACSE", b"ACSe")
_SCRIPT_BYTES = 12  # in Hexen's directory
# Push a number, perhaps tag it as a library's, and print that string: in words, or in bytes.
_PRINT = (
    rb"(?s)(?=(?:\x03\0\0\0(..)\0\0|\xa7\0\0\0(.))(?:\xe1\0\0\0)?\x57\0\0\0"
    rb"|(?:\x03(..)\0\0|\xa7(.))\xe1?\x57)"
)


def is_acs(data: bytes) -> bool:
    return data[:4] in (b"ACS\0", *_CHUNKED)


class _Chunk(NamedTuple):
    kind: bytes
    start: int  # of its data
    end: int


class Acs(Language):
    def references(self, script: bytes) -> list[Reference]:
        try:
            strings, libraries = _strings(script), _libraries(script)
        except FormatError:
            return [Reference("any", word, "fixed") for word in sorted(words_in(script))]
        printed = _printed(script)
        found = [Reference("library", name, "fixed") for name in libraries]
        for number, string in enumerate(strings):
            # One entry serves every use of a string, and a player must not read a generated name.
            grade: Grade = "fixed" if number in printed else "exact"
            if len(string) <= NAME_LENGTH:
                found.append(Reference("any", upper_name(string.decode("latin-1")), grade))
            found += [Reference("path", path, grade) for path in _as_path(string)]
        return list(dict.fromkeys(found))

    def rewrite(self, script: bytes, renames: Renames) -> bytes:
        try:
            old = _strings(script)
        except FormatError:
            return script
        printed = _printed(script)
        new = [x if number in printed else _renamed(x, renames) for number, x in enumerate(old)]
        if new == old:
            return script
        chunk = _string_chunk(script)
        return _with_chunk(script, chunk, new) if chunk else _with_directory(script, old, new)


def rewrite_source(source: bytes, renames: Renames) -> bytes:
    """A map's SCRIPTS, so that compiling it again gives the same names."""
    pieces, done = [], 0
    for token in tokenise(source, PROGRAM):
        old = token.text[1:-1].encode("latin-1")
        if token.is_quoted and (new := _renamed(old, renames)) != old:
            pieces += [source[done : token.start], quoted(new.decode("latin-1")).encode("latin-1")]
            done = token.end
    return b"".join([*pieces, source[done:]])


def _as_path(string: bytes) -> list[str]:
    path = string.decode(errors="replace").lower()
    return [path] if "/" in path or "." in path else []


def _renamed(string: bytes, renames: Renames) -> bytes:
    for path in _as_path(string):
        if path in renames.get("path", ()):
            return renames["path"][path].encode()
    name = renames.get("any", {}).get(upper_name(string.decode("latin-1")))
    return name.encode("latin-1") if name else string


def _printed(script: bytes) -> set[int]:
    numbers = (match[match.lastindex or 0] for match in re.finditer(_PRINT, script))
    return {int.from_bytes(number, "little") for number in numbers}


def _word(script: bytes, at: int) -> int:
    if not 0 <= at <= len(script) - 4:
        raise FormatError("the compiled script is cut short")
    return int.from_bytes(script[at : at + 4], "little")


def _chunk_area(script: bytes) -> range | None:
    directory = _word(script, 4)
    if script[:4] in _CHUNKED:
        return range(directory, len(script))
    if directory >= 24 and script[directory - 4 : directory] in _CHUNKED:
        return range(_word(script, directory - 8), directory - 8)
    return None


def _chunks(script: bytes) -> Iterator[_Chunk]:
    area = _chunk_area(script) or range(0)
    at = area.start
    while at + 8 <= area.stop:
        end = at + 8 + _word(script, at + 4)
        yield _Chunk(script[at : at + 4], at + 8, end)
        at = end


def _string_chunk(script: bytes) -> _Chunk | None:
    return next((chunk for chunk in _chunks(script) if chunk.kind in (b"STRL", b"STRE")), None)


def _libraries(script: bytes) -> list[str]:
    lists = (script[chunk.start : chunk.end] for chunk in _chunks(script) if chunk.kind == b"LOAD")
    return [upper_name(x.decode("latin-1")) for names in lists for x in names.split(b"\0") if x]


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
