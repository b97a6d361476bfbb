"""The WAD container: an ordered list of named lumps, duplicates and all."""

import io
import struct
from collections.abc import Iterator, Sequence
from typing import BinaryIO, Literal, Protocol, Self

from msgspec import Struct

from wadpipe.engine import limits
from wadpipe.formats.errors import FormatError, LimitError
from wadpipe.formats.names import decode_name, encode_name, upper_name

HEADER = struct.Struct("<4siI")
ENTRY = struct.Struct("<Ii8s")
MAX_OFFSET = 2**31 - 1

Magic = Literal["PWAD", "IWAD"]


class Named(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def data(self) -> bytes: ...


class Lump(Struct, frozen=True, array_like=True, gc=False):
    name: str
    data: bytes = b""


class Wad(Struct, frozen=True):
    """Little-endian: magic | i32 count | i32 directory offset; i32 offset | i32 size | name."""

    lumps: tuple[Lump, ...] = ()
    magic: Magic = "PWAD"

    @classmethod
    def decode(cls, data: bytes) -> Self:
        return cls(*read_lumps(io.BytesIO(data)))

    def encode(self) -> bytes:
        return b"".join(wad_chunks(self.lumps, self.magic))

    def find(self, name: str) -> Lump | None:
        """The lump that the engine would use: the last of that name, in any letter case."""
        wanted = upper_name(name)
        return next((x for x in reversed(self.lumps) if upper_name(x.name) == wanted), None)


def read_lumps(stream: BinaryIO) -> tuple[tuple[Lump, ...], Magic]:
    """Read a WAD, trusting none of its sizes until the whole directory has been checked."""
    size = stream.seek(0, io.SEEK_END)
    magic, entries = _read_directory(stream, size)
    # Entries may share data, and so do the lumps read from them.
    spans = {(offset, length) for offset, length, _ in entries if length}
    total = sum(length for _, length, _ in entries)
    if total > max(limits.EXPANSION_FLOOR, size * limits.MAX_EXPANSION):
        raise LimitError(f"its overlapping lumps add up to {total:,} bytes in a file of {size:,}")
    data = {}
    for offset, length in sorted(spans):
        stream.seek(offset)
        data[offset, length] = stream.read(length)
    return tuple(Lump(decode_name(n), data.get((at, z), b"")) for at, z, n in entries), magic


def _read_directory(stream: BinaryIO, size: int) -> tuple[Magic, list[tuple[int, int, bytes]]]:
    stream.seek(0)
    header = stream.read(HEADER.size)
    if not header:
        raise FormatError("the file is empty")
    if header[:4] not in (b"IWAD", b"PWAD"):
        raise FormatError(f"a WAD starts with IWAD or PWAD, but this starts with {header[:4]!r}")
    if len(header) < HEADER.size:
        raise FormatError(f"the file ends after {size} bytes, inside the 12-byte WAD header")
    if size > limits.MAX_WAD_BYTES:
        raise LimitError(f"the file has {size:,} bytes; a WAD can address {limits.MAX_WAD_BYTES:,}")
    magic, count, start = HEADER.unpack(header)
    if count < 0 or (count and start + count * ENTRY.size > size):
        raise FormatError(
            f"the header promises {count:,} lumps listed at byte {start:,}, "
            f"but the file ends at {size:,}"
        )
    if count > limits.MAX_LUMPS:
        raise LimitError(f"it lists {count:,} lumps, and the limit is {limits.MAX_LUMPS:,}")
    stream.seek(start)
    entries = list(ENTRY.iter_unpack(stream.read(count * ENTRY.size)))
    for offset, length, name in entries:
        if length < 0 or (length and offset + length > size):
            raise FormatError(
                f"lump {decode_name(name)} claims {length:,} bytes from byte {offset:,}, "
                f"but the file ends at {size:,}"
            )
    return "IWAD" if magic == b"IWAD" else "PWAD", entries


def wad_chunks(lumps: Sequence[Named], magic: Magic, *, share: bool = False) -> Iterator[bytes]:
    """The file in pieces, so that writing it needs no second copy in memory."""
    directory, stored = [], []
    starts: dict[bytes, int] = {}
    end = HEADER.size
    for lump in lumps:
        start = starts.setdefault(lump.data, end) if share and lump.data else end
        if start == end:
            stored.append(lump.data)
            end += len(lump.data)
        if end > MAX_OFFSET:
            raise LimitError(f"lump {lump.name} would end past the 2 GiB that engines can read")
        directory.append(ENTRY.pack(start, len(lump.data), encode_name(lump.name)))
    yield HEADER.pack(magic.encode(), len(lumps), end)
    yield from stored
    yield b"".join(directory)
