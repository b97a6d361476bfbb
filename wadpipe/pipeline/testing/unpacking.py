"""Take a mod out of the zip in which it is handed round, as a player would."""

import re
from contextlib import suppress
from pathlib import Path

from wadpipe.formats.errors import FormatError
from wadpipe.formats.pk3.reading import MANIFEST
from wadpipe.loaded.pk3 import is_patch
from wadpipe.pipeline.release.manifest import Manifest
from wadpipe.sources.inputs import Unhashed
from wadpipe.sources.packed import read_carried


def unpacked(path: str, folder: str) -> tuple[str, str | None]:
    """The file for the engines, and the name of the IWAD that a release was built for.

    No engine opens a PK3 that is inside a zip, and so it would start well with none of the mod.
    """
    files = read_carried(path, Unhashed())
    if not files:
        return path, None
    iwad = None
    with suppress(FormatError):  # it is no release
        if built_for := Manifest.decode(files.pop(MANIFEST, b"")).iwad:
            iwad = built_for.name
    # Engines go by a file's name, but an archive's paths could lead anywhere.
    name, *_ = files
    mod = Path(folder, re.sub(r"[^\w .-]", "_", name.rpartition("/")[2]))
    for name, data in files.items():
        (mod.with_suffix(name[-4:].lower()) if is_patch(name) else mod).write_bytes(data)
    return str(mod), iwad
