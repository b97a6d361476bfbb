"""Read a PK7, which is a PK3 in 7-Zip's format, into memory. Nothing is unpacked to disk."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

import py7zr
from py7zr.archiveinfo import Folder, HeaderStreamsInfo, SignatureHeader
from py7zr.io import BytesIOFactory
from py7zr.properties import PROPERTY

from wadpipe.engine.limits import MAX_WAD_BYTES
from wadpipe.formats.errors import FormatError, UnsupportedError
from wadpipe.formats.pk3 import check_expansion
from wadpipe.formats.pk3.reading import Members

_AGAIN = "unpack it with 7-Zip, then use the files or zip them"
# py7zr unpacks Deflate, Zstd and Brotli without regard to the size that the archive states, so
# a small file could fill the memory. No engine reads those in a PK7 either.
_METHODS = {"00", "21", "030101", "030401", "040202"}  # Copy, LZMA2, LZMA, PPMd, BZip2
_FILTERS = ("03", "06f10701")  # Delta and the branch filters begin so; AES has its own error


def read_pk7(stream: BinaryIO, twice: list[str] | None = None) -> Members:
    """Each file's bytes by path. `twice` gets the paths that two different files have."""
    size = stream.seek(0, io.SEEK_END)
    with _opened(stream) as archive:
        files = [each for each in archive.files if not each.is_directory]
        check_expansion([each.uncompressed for each in files], size)
        _check_methods(each.folder for each in files if each.folder)
        paths = [_path(each.filename) for each in files]
        # py7zr would change or refuse a path that is repeated, or is unsafe on disk.
        for number, each in enumerate(archive.header.files_info.files if files else ()):
            each["filename"] = str(number)
        unpacked = BytesIOFactory(MAX_WAD_BYTES)
        archive.extractall(factory=unpacked)
        members: Members = {}
        for path, each in zip(paths, files, strict=True):
            file = unpacked.products.pop(each.filename)
            file.seek(0)
            data = file.read()
            if members.get(path, data) != data and twice is not None:
                twice.append(path)
            members[path] = data
        return members


def list_pk7(stream: BinaryIO) -> list[str]:
    with _opened(stream) as archive:
        return [_path(each.filename) for each in archive.files if not each.is_directory]


def _check_methods(folders: Iterable[Folder]) -> None:
    for coder in (each for folder in folders for each in folder.coders):
        method = coder["method"].hex()
        if method not in _METHODS and not method.startswith(_FILTERS):
            raise py7zr.UnsupportedCompressionMethodError(coder["method"], method)


def _check_header(stream: BinaryIO) -> None:
    """The list of files may be packed too, and py7zr unpacks that as it opens the archive."""
    start = SignatureHeader.retrieve(stream)
    stream.seek(start.nextheaderofs, io.SEEK_CUR)
    if stream.read(1) == PROPERTY.ENCODED_HEADER:
        _check_methods(HeaderStreamsInfo.retrieve(stream).unpackinfo.folders)
    stream.seek(0)


def _path(name: str) -> str:
    return name.replace("\\", "/").removeprefix("./")


@contextmanager
def _opened(stream: BinaryIO) -> Iterator[py7zr.SevenZipFile]:
    stream.seek(0)
    try:
        _check_header(stream)
        with py7zr.SevenZipFile(stream) as archive:
            yield archive
    except py7zr.PasswordRequired:
        why = "neither wadpipe nor any engine opens an archive with a password"
        raise UnsupportedError("it is encrypted", why, f"{_AGAIN} with no password") from None
    except py7zr.UnsupportedCompressionMethodError:
        why = "wadpipe unpacks LZMA, LZMA2, PPMd and BZip2, but not BCJ2, Deflate or Zstd"
        raise UnsupportedError("it is packed by a rare method", why, _AGAIN) from None
    except (FormatError, MemoryError):
        raise
    except Exception as cause:  # py7zr lets its decoders' errors through, and its own slips
        raise FormatError("the 7-Zip archive is damaged or cut short") from cause
