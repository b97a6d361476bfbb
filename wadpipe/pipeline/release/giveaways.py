"""What a file's content gives away about its author: passwords, places and their folders' names."""

import io
import locale
import os
import re
import struct
import warnings
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import quote

from PIL import ExifTags, Image

from wadpipe.engine.limits import MAX_TEXT_BYTES
from wadpipe.formats.picture.png import SIGNATURE
from wadpipe.formats.sniff import image_format
from wadpipe.sources.private import plain_text

# A script's statement ends in a semicolon, and a map may well have a secret key or a token.
_SETTING = re.compile(
    rb"""^[ \t{]*(?:export[ ]|set[ ])?["']?(?:
        (?i:[\w.-]{0,40}(?:api[-_]?key|(?:access|auth|api|bot)[-_]token|client[-_]secret
            |secret[-_]access[-_]key))["']?[ \t]*[:=][ \t]*
        |(?i:[\w.-]{0,40}passw(?:or)?d)[ \t]*=[ \t]*
        |[A-Z0-9_]{0,40}(?:TOKEN|SECRET|SECRET_KEY)=
    )["']?[^\s"';,$%<({][^\s"';,]*["']?[ \t,}]*\r?$""",
    re.MULTILINE | re.VERBOSE,
)
# GitHub's, Amazon's and Discord's.
_TOKEN = re.compile(
    rb"gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{22}|AKIA[A-Z2-7]{16}\b"
    rb"|discord(?:app)?\.com/api/webhooks/\d+/[\w-]{20}"
)
_XMP_LATITUDE = re.compile(rb"GPSLatitude(?:=[\"']|>|\0)[0,.]*[1-9]")
_SHORTEST_IN_BINARY = 8  # characters. Pixels and samples may spell a shorter path by chance.
_CHUNK = struct.Struct(">I4s")


def holds_password(data: bytes) -> bool:
    """Whether it is text that sets one, as in `API_KEY=...`, or holds a service's token."""
    text = plain_text(data)
    return bool(_SETTING.search(text) or _TOKEN.search(text))


def holds_location(data: bytes) -> bool:
    """Whether it is a picture with a GPS position, in its EXIF or its XMP."""
    if image_format(data) not in ("png", "jpeg", "webp"):
        return False
    if any(_XMP_LATITUDE.search(text) for text in (data, *_packed_texts(data))):
        return True
    if b"exif" not in data.lower():  # which spares decoding every PNG
        return False
    # Pillow raises nearly anything on damaged metadata, which no viewer can read either.
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        gps = Image.open(io.BytesIO(data)).getexif().get_ifd(ExifTags.IFD.GPSInfo)
        # A phone that is told not to record the place writes zeros, or 0/0.
        return any(part > 0 for part in map(float, gps.get(ExifTags.GPS.GPSLatitude, ())))
    return False


class _Spelling(NamedTuple):
    """A folder's path in one encoding and in lower case."""

    longest_name: bytes  # which is far quicker to search for
    pattern: re.Pattern[bytes]
    is_only_for_text: bool


class OwnFolders:
    """Finds a path that starts at the user's home or at the project, with either slash.

    Programs write such paths into pictures, sounds and models too, each in an encoding of its own.
    """

    def __init__(self, project: str) -> None:
        folders = os.path.expanduser("~"), os.path.abspath(project)
        self._spellings = {each for folder in folders for each in _spellings(folder)}

    def is_named_in(self, data: bytes) -> bool:
        return any(map(self._is_spelled_in, [data, *_packed_texts(data)]))

    def _is_spelled_in(self, data: bytes) -> bool:
        lower = data.lower()
        for each in self._spellings:
            if each.is_only_for_text and not plain_text(data):
                continue
            if each.longest_name in lower and each.pattern.search(lower):
                return True
        return False


def _spellings(folder: str) -> Iterator[_Spelling]:
    names = folder.replace("\\", "/").rstrip("/").split("/")
    if len(names) < 2:
        return
    is_short = len(folder) < _SHORTEST_IN_BINARY
    in_url = [quote(os.fsencode(name), safe=":") for name in names]
    ways = [(names, x) for x in ("utf-8", "utf-16-le", "utf-16-be", "cp1252", locale.getencoding())]
    for words, encoding in [*ways, (in_url, "ascii")]:
        with suppress(UnicodeError):
            parts = [word.encode(encoding, "surrogateescape").lower() for word in words]
            slash = b"(?:%s|%s)" % tuple(re.escape(x.encode(encoding)) for x in "/\\")
            path = (slash + b"{1,4}").join(map(re.escape, parts))
            # Not the end of a longer path. One letter in front may be the length of a tag.
            start = rb"(?<![\w.-])" if is_short else rb"(?<![\w-]{2})(?<!\.)"
            end = slash if is_short else rb"(?![\w-])"
            yield _Spelling(max(parts, key=len), re.compile(start + path + end), is_short)


def _packed_texts(data: bytes) -> Iterator[bytes]:
    """The notes that a PNG holds compressed."""
    if not data.startswith(SIGNATURE):
        return
    at, room = len(SIGNATURE), MAX_TEXT_BYTES
    while at + _CHUNK.size <= len(data) and room > 0:
        size, kind = _CHUNK.unpack_from(data, at)
        if kind in (b"zTXt", b"iTXt"):
            # A keyword and a method. iTXt has a flag before the method, and two names after it.
            rest = data[at + _CHUNK.size : at + _CHUNK.size + size].partition(b"\0")[2]
            packed = rest[1:] if kind == b"zTXt" else rest[2:].split(b"\0", 2)[-1]
            with suppress(zlib.error):
                text = zlib.decompressobj().decompress(packed, room)
                room -= len(text)
                yield text
        at += _CHUNK.size + size + 4
