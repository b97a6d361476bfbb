"""Read a zip into memory, trusting none of its sizes. Nothing is unpacked to disk."""

import bz2
import lzma
import stat
import struct
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import BinaryIO

from wadpipe.formats.errors import FormatError, UnsupportedError
from wadpipe.formats.pk3 import check_expansion

Members = dict[str, bytes]

MANIFEST = "manifest.json"
_ZIP_FAULTS = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, OverflowError),
    *(RuntimeError, ValueError, struct.error),  # newer features, undecodable names
)
_KNOWN = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_METHODS = {
    1: "shrunk",
    6: "imploded",
    **dict.fromkeys((2, 3, 4, 5), "reduced"),
    **{
        n: f"packed with {x}"
        for n, x in {9: "Deflate64", 93: "Zstandard", 95: "XZ", 98: "PPMd"}.items()
    },
}
_ENCRYPTED, _UTF8 = 1, 0x800
_SIZES_FOLLOW = 8  # a flag: the CRC and the sizes come after the data
# mark | version | flags | method | time | date | CRC | packed size | size | name and extra lengths
_HEADER = struct.Struct("<4s5H3I2H")
_LISTED_BYTES, _END_BYTES, _END64_BYTES = 46, 22, 76
_AGAIN = "unpack it with 7-Zip, then use the files or zip them again"


def read_zip(stream: BinaryIO, twice: list[str] | None = None) -> Members:
    """Each file's bytes by path. `twice` gets the paths that two different files have."""
    size = stream.seek(0, 2)
    try:
        if not zipfile.is_zipfile(stream):
            stream.seek(0)
            if stream.read(2) == b"PK":
                raise FormatError(
                    f"the zip is cut short at {size:,} bytes, before its list of files"
                )
        with zipfile.ZipFile(stream) as archive:
            files = [x for x in archive.infolist() if not x.filename.endswith(("/", "\\"))]
            check_expansion([each.file_size for each in files], size)
            members: Members = {}
            for each in files:
                path = _path(each)
                data = _unpack(archive, each, stream)
                if members.get(path, data) != data and twice is not None:
                    twice.append(path)
                members[path] = data
            return members
    except FormatError:
        raise
    except _ZIP_FAULTS as cause:
        raise FormatError(str(cause) or "it ends too soon") from None


def _path(member: zipfile.ZipInfo) -> str:
    # zipfile cuts a name short at a NUL, which may leave nothing.
    name = member.filename or member.orig_filename
    if not member.flag_bits & _UTF8:
        # The engine compares a name's bytes with a script's, and macOS leaves the flag out.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/").removeprefix("./")


def list_zip(stream: BinaryIO) -> list[str]:
    """The paths alone. A damaged zip has none."""
    with suppress(*_ZIP_FAULTS), zipfile.ZipFile(stream) as archive:
        return [_path(x) for x in archive.infolist() if not x.filename.endswith(("/", "\\"))]
    return []


def is_release(stream: BinaryIO) -> bool:
    return are_a_release(list_zip(stream))


def are_a_release(paths: Sequence[str]) -> bool:
    """Whether a zip's paths are of one that `wadpipe release` made, with its manifest last."""
    return bool(paths) and paths[-1] == MANIFEST


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo, stream: BinaryIO) -> bytes:
    name, method = member.filename, member.compress_type
    if member.flag_bits & _ENCRYPTED:
        why = "neither wadpipe nor any engine opens a zip with a password"
        raise UnsupportedError(f"{name} is encrypted", why, f"{_AGAIN} with no password")
    if method not in _KNOWN:
        how = _METHODS.get(method, "packed in an unknown way")
        why = "wadpipe unpacks Deflate, BZip2 and LZMA, and no older or rarer method"
        raise UnsupportedError(f"{name} is {how} (zip method {method})", why, _AGAIN)
    if method in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
        return _unpack_bounded(member, _packed(member, stream))
    with archive.open(member) as file:
        # In small steps: it inflates all that it is asked for before it looks at the stated size.
        return b"".join(iter(lambda: file.read(2**16), b""))


def _packed(member: zipfile.ZipInfo, stream: BinaryIO) -> bytes:
    """A file's bytes as the zip stores them."""
    size = stream.seek(0, 2)
    stream.seek(member.header_offset)
    *_, name_length, extra_length = _HEADER.unpack(stream.read(_HEADER.size))
    stream.seek(name_length + extra_length, 1)
    return stream.read(min(member.compress_size, size))


def _unpack_bounded(member: zipfile.ZipInfo, packed: bytes) -> bytes:
    """zipfile lets BZip2 and LZMA unpack all of each piece that it reads, however much that is."""
    size = member.file_size
    if member.compress_type == zipfile.ZIP_BZIP2:
        data = bz2.BZ2Decompressor().decompress(packed, size)
    else:
        # After a version and a length, it is a .lzma file without that format's size field.
        properties, window = struct.unpack_from("<4xBI", packed)
        header = struct.pack("<BIq", properties, min(window, size), -1)
        data = lzma.LZMADecompressor(lzma.FORMAT_ALONE).decompress(header + packed[9:], size)
    if len(data) != size or zlib.crc32(data) != member.CRC:
        raise FormatError(f"{member.filename} is damaged, or not of the size that the zip says")
    return data


def additions(stream: BinaryIO) -> Iterator[str]:
    """What a zip holds besides its files, and none of wadpipe's do. `read_zip` must accept it."""
    with zipfile.ZipFile(stream) as archive:
        members, comment = archive.infolist(), archive.comment
    for name, times in Counter(member.filename for member in members).items():
        if times > 1:
            yield f"{times} files called {name}"
    if comment:
        yield "a comment"
    if members and (start := min(member.header_offset for member in members)):
        yield f"{start:,} bytes in front of its first file"
        return
    needed = _END_BYTES + len(comment) + (_END64_BYTES if len(members) >= 0xFFFF else 0)
    for member in members:
        name = member.orig_filename
        if name.endswith("/") or name.startswith("./") or "\\" in name or "\0" in name:
            yield f"an entry called {name}"
            return
        if member.extra or member.comment or stat.S_ISLNK(member.external_attr >> 16):
            yield f"extra fields for {name}"
            return
        if not _has_true_header(member, stream):
            yield f"two headers for {name} that disagree"
        name_bytes = len(name.encode("utf-8" if member.flag_bits & _UTF8 else "cp437"))
        needed += _HEADER.size + _LISTED_BYTES + 2 * name_bytes + _needed_bytes(member, stream)
    if (spare := stream.seek(0, 2) - needed) > 0:
        yield f"{spare:,} bytes that belong to no file"


def _has_true_header(member: zipfile.ZipInfo, stream: BinaryIO) -> bool:
    """Some programs go by the header in front of a file, and others by the list at the end."""
    stream.seek(member.header_offset)
    _, _, flags, method, _, _, *sizes, _, _ = _HEADER.unpack(stream.read(_HEADER.size))
    if (flags, method) != (member.flag_bits, member.compress_type):
        return False
    listed = [member.CRC, member.compress_size, member.file_size]
    return bool(flags & _SIZES_FOLLOW) or sizes == listed


def _needed_bytes(member: zipfile.ZipInfo, stream: BinaryIO) -> int:
    """How many it takes to store the file's data, without any that are hidden behind that."""
    after = 16 if member.flag_bits & _SIZES_FOLLOW else 0
    if member.compress_type == zipfile.ZIP_STORED:
        return member.file_size + after
    if member.compress_type != zipfile.ZIP_DEFLATED:
        return member.compress_size + after
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    with suppress(zlib.error):
        inflater.decompress(_packed(member, stream), member.file_size + 1)
        if inflater.eof:
            return member.compress_size - len(inflater.unused_data) + after
    return 0
