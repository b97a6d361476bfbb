"""Keep the release that a new version would replace. Players' demos may depend on its bytes."""

import os
import re
from contextlib import suppress
from itertools import count
from typing import BinaryIO

from wadpipe.formats.errors import FormatError
from wadpipe.formats.idgames import decode_fields
from wadpipe.formats.pk3.reading import MANIFEST, is_release, read_zip
from wadpipe.pipeline.release.manifest import Manifest
from wadpipe.pipeline.writing import RELEASE, write_atomically
from wadpipe.sources.inputs import Unhashed

_LONGEST_VERSION = 40  # in a file's name


def keep_other_version(path: str, version: str) -> str | None:
    """Copy a release of another version to a name of its own, and say which."""
    if not os.path.isfile(path):
        return None
    found = Unhashed().parse(path, "the release that is in the way", _read)
    if not found or found[0] == version:
        return None
    old_version, data = found
    label = re.sub(r"[^\w.+-]+", "_", old_version)[:_LONGEST_VERSION] or "unversioned"
    for number in count(1):
        kept = f"{os.path.splitext(path)[0]}-{label}{f'-{number}' if number > 1 else ''}.zip"
        if not os.path.lexists(kept):
            write_atomically(kept, [data], RELEASE)
            break
        if os.path.isfile(kept) and Unhashed().parse(kept, "this zip", _read) == found:
            break
    return kept


def _read(stream: BinaryIO) -> tuple[str, bytes] | None:
    """A release's version, and the whole file. Any other file is there only by --force."""
    with suppress(FormatError):
        if stream.read(2) == b"PK" and is_release(stream):
            version = _version(stream)
            stream.seek(0)
            return version, stream.read()
    return None


def _version(stream: BinaryIO) -> str:
    with suppress(FormatError):
        files = read_zip(stream)
        if version := Manifest.decode(files[MANIFEST]).version:
            return version
        # Before 0.2.0 only the text file had it.
        text = f"{os.path.splitext(next(iter(files)))[0]}.txt"
        return decode_fields(files.get(text, b"")).get("Version", "")
    return ""
