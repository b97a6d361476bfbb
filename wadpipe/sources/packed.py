"""Open a file that may be a WAD, a PK3 or a ZIP of WADs. Its first bytes tell which."""

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import BinaryIO

from wadpipe.engine.targets import VANILLA, ZDOOM
from wadpipe.formats.wad import Wad, read_lumps
from wadpipe.model.diagnostic import Origin, WadpipeError
from wadpipe.model.directory import Directory, Entry
from wadpipe.sources.inputs import AnyPath, Inputs, Unhashed


def read_packed(
    path: str, inputs: Inputs, twice: list[str] | None = None
) -> Wad | dict[str, bytes]:
    """A WAD, or a zip's files by path. `twice` gets the paths that two different files have."""

    def parse(stream: BinaryIO) -> Wad | dict[str, bytes]:
        if stream.read(2) != b"PK":
            return Wad(*read_lumps(stream))
        from wadpipe.formats.pk3.reading import read_zip

        return read_zip(stream, twice)

    return inputs.parse(path, "this WAD or archive", parse)


def read_directory(path: AnyPath, inputs: Inputs) -> Directory:
    """For the commands that inspect a file, whichever of the three it is."""
    file = os.fspath(path)
    found = read_packed(file, inputs)
    return Directory.of(found, file) if isinstance(found, Wad) else zip_directory(file, found)


def zip_directory(file: str, members: dict[str, bytes]) -> Directory:
    from wadpipe.formats.pk3.paths import wrapper_of
    from wadpipe.loaded.pk3 import pk3_directory

    files = [Entry(path, data, Origin(f"{file}/{path}")) for path, data in members.items()]
    return pk3_directory(file, files, wrapper_of(members))


def target_for(name: str | None, files: Iterable[str]) -> str:
    """The target that was named. Failing that, a PK3 is for ZDoom and anything else for vanilla."""
    return name or (ZDOOM if any(map(_is_loaded_as_zip, files)) else VANILLA).name


def _is_loaded_as_zip(file: str) -> bool:
    def parse(stream: BinaryIO) -> bool:
        if stream.read(2) != b"PK":
            return False
        from wadpipe.formats.pk3.paths import wrapper_of
        from wadpipe.formats.pk3.reading import list_zip
        from wadpipe.loaded.pk3 import is_bundle

        paths = list_zip(stream)
        wrapper = wrapper_of(paths)
        return not is_bundle(file, [path.removeprefix(wrapper) for path in paths])

    with suppress(WadpipeError):  # reading it reports that
        return Unhashed().parse(file, "", parse)
    return False
