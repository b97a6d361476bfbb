"""Write a zip with nothing in it but paths and data: no time, owner or system.

`zipfile` cannot take data that is compressed already, which a rebuild needs.
"""

import struct
import zlib
from collections.abc import Iterator, Mapping, Sequence

from wadpipe.formats.errors import LimitError
from wadpipe.formats.sniff import signature
from wadpipe.formats.wad import Named

# version needed | flags | method | time | date | CRC | packed size | size | name and extra lengths
_FILE = struct.Struct("<5H3I2H")
_PLACE = struct.Struct("<3H2I")  # comment length | disk | two sets of attributes | offset
_END = struct.Struct("<4s4H2IH")
_END64 = struct.Struct("<4sQ2H2I4Q4sIQI")  # with its locator
_VERSION, _VERSION64 = 20, 45
_LISTED = b"PK\1\2" + bytes([_VERSION, 3])  # made on Unix, or unzip takes names for code page 437
_READABLE_FILE = 0o100644 << 16
_UTF8, _DEFLATED, _FIRST_DAY = 0x800, 8, 0x21
_MAX_COUNT, _MAX_BYTES = 0xFFFF, 0xFFFFFFFE
_COMPRESSED = ("png", "jpeg", "gif", "ogg", "flac", "mp3", "zip")
_LEVEL = 4  # half the time of the usual 6, for 2% more bytes


def is_worth_deflating(data: bytes) -> bool:
    return len(data) > 64 and signature(data) not in _COMPRESSED


def deflate(data: bytes) -> bytes:
    return zlib.compress(data, _LEVEL, -zlib.MAX_WBITS)


def zip_chunks(files: Sequence[Named], deflated: Mapping[str, bytes]) -> Iterator[bytes]:
    """The file in pieces. A path that `deflated` lacks, or does not make smaller, is stored."""
    listing, at = [], 0
    for file in files:
        name, data = file.name.encode(), file.data
        body = min(data, deflated.get(file.name, data), key=len)
        if at + len(data) + len(name) + 30 > _MAX_BYTES:
            raise LimitError(f"{file.name} would end past the 4 GiB that engines can read")
        how = 0 if name.isascii() else _UTF8, 0 if body is data else _DEFLATED
        sizes = len(body), len(data), len(name), 0
        fields = _FILE.pack(_VERSION, *how, 0, _FIRST_DAY, zlib.crc32(data), *sizes)
        listing.append(_LISTED + fields + _PLACE.pack(0, 0, 0, _READABLE_FILE, at) + name)
        yield (head := b"PK\3\4" + fields + name)
        yield body
        at += len(head) + len(body)
    yield (directory := b"".join(listing))
    count, size = len(files), len(directory)
    if count >= _MAX_COUNT:
        record = b"PK\6\6", 44, _VERSION64, _VERSION64, 0, 0, count, count, size, at
        yield _END64.pack(*record, b"PK\6\7", 0, at + size, 1)
    yield _END.pack(b"PK\5\6", 0, 0, min(count, _MAX_COUNT), min(count, _MAX_COUNT), size, at, 0)
