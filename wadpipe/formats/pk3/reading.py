"""Read a zip into memory, trusting none of its sizes. Nothing is unpacked to disk."""

import lzma
import zipfile
import zlib
from contextlib import suppress
from typing import Any, BinaryIO

from wadpipe.engine import limits
from wadpipe.formats.errors import FormatError, LimitError, UnsupportedError

Members = dict[str, bytes]

MANIFEST = "manifest.json"
_ZIP_FAULTS = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, OverflowError),
    *(RuntimeError, ValueError),  # newer features, undecodable names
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
_ENCRYPTED = 1
_STEP = 256  # bytes, which LZMA unpacks to at most 2 MB. Only BZip2 can be told a limit.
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
            _check_expansion(files, size)
            members: Members = {}
            for each in files:
                # zipfile cuts a name short at a NUL, which may leave nothing.
                path = (each.filename or each.orig_filename).replace("\\", "/").removeprefix("./")
                data = _unpack(archive, each)
                if members.get(path, data) != data and twice is not None:
                    twice.append(path)
                members[path] = data
            return members
    except FormatError:
        raise
    except _ZIP_FAULTS as cause:
        raise FormatError(str(cause) or "it ends too soon") from None


def list_zip(stream: BinaryIO) -> list[str]:
    """The paths alone. A damaged zip has none."""
    with suppress(*_ZIP_FAULTS), zipfile.ZipFile(stream) as archive:
        return [x.replace("\\", "/") for x in archive.namelist() if not x.endswith(("/", "\\"))]
    return []


def is_release(stream: BinaryIO) -> bool:
    """Whether it is a zip that `wadpipe release` made, which lists its manifest last."""
    return list_zip(stream)[-1:] == [MANIFEST]


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    name, method = member.filename, member.compress_type
    if member.flag_bits & _ENCRYPTED:
        why = "neither wadpipe nor any engine opens a zip with a password"
        raise UnsupportedError(f"{name} is encrypted", why, f"{_AGAIN} with no password")
    if method not in _KNOWN:
        how = _METHODS.get(method, "packed in an unknown way")
        why = "wadpipe unpacks Deflate, BZip2 and LZMA, and no older or rarer method"
        raise UnsupportedError(f"{name} is {how} (zip method {method})", why, _AGAIN)
    with archive.open(member) as stream:
        if method in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
            stream._decompressor = _Bounded(stream._decompressor, member)  # type: ignore[attr-defined]
        # In small steps: it inflates all that it is asked for before it looks at the stated size.
        return b"".join(iter(lambda: stream.read(2**16), b""))


class _Bounded:
    """zipfile lets BZip2 and LZMA unpack all of each piece that it reads, however much that is."""

    def __init__(self, decompressor: Any, member: zipfile.ZipInfo) -> None:
        self._decompressor, self._member = decompressor, member
        self._left = member.file_size

    @property
    def eof(self) -> bool:
        return bool(self._decompressor.eof)

    def decompress(self, data: bytes) -> bytes:
        pieces = []
        for at in range(0, len(data), _STEP):
            limit = (self._left + 1,) if self._member.compress_type == zipfile.ZIP_BZIP2 else ()
            piece = data[at : at + _STEP]
            pieces.append(b"" if self.eof else self._decompressor.decompress(piece, *limit))
            self._left -= len(pieces[-1])
            if self._left < 0:
                raise FormatError(f"{self._member.filename} is larger than the zip says")
        return b"".join(pieces)


def _check_expansion(files: list[zipfile.ZipInfo], size: int) -> None:
    total = sum(each.file_size for each in files)
    limit = min(limits.MAX_WAD_BYTES, max(limits.EXPANSION_FLOOR, size * limits.MAX_EXPANSION))
    if total > limit:
        raise LimitError(f"its {size:,} bytes unpack to {total:,}, and the limit is {limit:,}")
    if len(files) > limits.MAX_LUMPS:
        raise LimitError(f"it holds {len(files):,} files, and the limit is {limits.MAX_LUMPS:,}")
