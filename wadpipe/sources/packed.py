"""Open a file that may be a WAD, a PK3, a PK7, or a ZIP of those. Its first bytes tell which."""

import io
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import BinaryIO

from wadpipe.engine.targets import VANILLA, ZDOOM
from wadpipe.formats.errors import FormatError, UnsupportedError
from wadpipe.formats.pk3 import PK7_MAGIC, ZIP_MAGIC, check_expansion, is_pk3
from wadpipe.formats.pk3.paths import is_mod_file, wrapper_of
from wadpipe.formats.wad import Wad, read_lumps
from wadpipe.model.diagnostic import Origin, WadpipeError
from wadpipe.model.directory import Directory, Entry
from wadpipe.model.wording import listed
from wadpipe.sources.inputs import AnyPath, Inputs, Unhashed
from wadpipe.sources.paths import is_hidden


def read_packed(
    path: str, inputs: Inputs, twice: list[str] | None = None
) -> tuple[str, Wad | dict[str, bytes]]:
    """A WAD, or an archive's files by path, with its name: `mod.zip/mod.pk3` for a PK3 in a ZIP.

    `twice` gets the paths that two different files have.
    """

    def parse(stream: BinaryIO) -> tuple[str, Wad | dict[str, bytes]]:
        members = _read_archive(stream, twice)
        if members is None:
            return path, Wad(*read_lumps(stream))
        pk3, *beside = _to_load(path, list(members)) or [""]
        if not pk3:
            return path, members
        inner = _read_inner(pk3, members[pk3], twice)
        # Each archive is within its own limit, but the two would multiply.
        check_expansion([len(x) for x in inner.values()], stream.seek(0, io.SEEK_END))
        return f"{path}/{pk3}", _with_wads(inner, {x: members[x] for x in beside})

    return inputs.parse(path, "this WAD or archive", parse)


def read_carried(path: str, inputs: Inputs) -> dict[str, bytes]:
    """If an archive is for players to unpack: its one WAD or PK3, then any patch and manifest."""
    from wadpipe.formats.pk3.reading import MANIFEST
    from wadpipe.loaded.pk3 import is_bundle, is_patch

    def parse(stream: BinaryIO) -> dict[str, bytes]:
        members = _read_archive(stream, None) or {}
        paths = [x for x in members if not any(map(is_hidden, x.split("/")))]
        if _is_release(paths):
            patch = os.path.splitext(paths[0])[0] + ".deh"
            return {x: members[x] for x in (paths[0], patch, MANIFEST) if x in members}
        wrapper = wrapper_of(paths)
        if _to_load(path, paths) or is_bundle(path, [x.removeprefix(wrapper) for x in paths]):
            mods = [x for x in paths if is_pk3(x) or x.lower().endswith(".wad")]
            patches = list(filter(is_patch, paths))
            if len(mods) > 1 or len(patches) > 1:
                what = f"it holds several mods or patches: {listed(mods + patches, 4)}"
                why = "nothing says which of them to load, or in what order"
                fix = "unpack it, and name one file, or a recipe that lists those that go together"
                raise UnsupportedError(what, why, fix)
            return {x: members[x] for x in mods + patches}
        return {}

    return {} if is_pk3(path) else inputs.parse(path, "this WAD or archive", parse)


def _is_release(paths: Sequence[str]) -> bool:
    """A release has its mod first, and then what is only handed out."""
    from wadpipe.formats.pk3.reading import are_a_release

    if len(paths) < 2 or not are_a_release(paths):
        return False
    return is_pk3(paths[0]) or paths[0].lower().endswith("wad")


def _read_archive(stream: BinaryIO, twice: list[str] | None) -> dict[str, bytes] | None:
    start = stream.read(len(PK7_MAGIC))
    if start.startswith(ZIP_MAGIC):
        from wadpipe.formats.pk3.reading import read_zip

        return read_zip(stream, twice)
    if start == PK7_MAGIC:
        from wadpipe.formats.pk3.pk7 import read_pk7

        return read_pk7(stream, twice)
    return None


def _read_inner(name: str, data: bytes, twice: list[str] | None) -> dict[str, bytes]:
    try:
        members = _read_archive(io.BytesIO(data), twice)
    except FormatError as cause:
        cause.args = (f"in {name}, {cause}", *cause.args[1:])
        raise
    if members is None:
        raise FormatError(f"{name} is neither a zip nor a 7-Zip archive")
    return members


def _to_load(file: str, paths: Sequence[str]) -> list[str]:
    """If the archive only carries a PK3: that, then any WADs and patches that come with it."""
    from wadpipe.loaded.pk3 import is_patch

    paths = [x for x in paths if not any(map(is_hidden, x.split("/")))]
    pk3s = list(filter(is_pk3, paths))
    if is_pk3(file) or not pk3s:
        return []
    if _is_release(paths):
        return paths[:1] if is_pk3(paths[0]) else []
    beside = [x for x in paths if x.lower().endswith(".wad") or is_patch(x)]
    wrapper = wrapper_of(paths)
    if any(is_mod_file(x.removeprefix(wrapper)) for x in set(paths).difference(beside, pk3s)):
        return []  # it is a mod itself, and the engine does not look into a PK3 in a mod
    if len(pk3s) > 1:
        why = "nothing says which of them to load, or in what order"
        fix = "unpack it, and name the files that you want"
        raise UnsupportedError(f"it holds several PK3s: {listed(pk3s, 4)}", why, fix)
    return [*pk3s, *beside]


def _with_wads(pk3: dict[str, bytes], beside: dict[str, bytes]) -> dict[str, bytes]:
    """A WAD at the top of a PK3 loads after it, just as one that is loaded beside it."""
    from wadpipe.formats.pk3.paths import free_path, path_key

    top, taken = wrapper_of(pk3), {path_key(x) for x in pk3}
    for path, data in sorted(beside.items()):
        name = path.rpartition("/")[2]
        path = top + (name if name.lower().endswith(".wad") else f"DEHACKED.{len(taken):07}")
        path = free_path(path, taken) if path_key(path) in taken else path
        taken.add(path_key(path))
        pk3[path] = data
    return pk3


def read_directory(path: AnyPath, inputs: Inputs) -> Directory:
    """For the commands that inspect a file, whichever of these it is."""
    file, found = read_packed(os.fspath(path), inputs)
    return Directory.of(found, file) if isinstance(found, Wad) else zip_directory(file, found)


def zip_directory(file: str, members: dict[str, bytes]) -> Directory:
    from wadpipe.loaded.pk3 import pk3_directory

    files = [Entry(path, data, Origin(f"{file}/{path}")) for path, data in members.items()]
    return pk3_directory(file, files, wrapper_of(members))


def target_for(name: str | None, files: Iterable[str]) -> str:
    """The target that was named. Failing that, a PK3 is for ZDoom and anything else for vanilla."""
    return name or (ZDOOM if any(map(_is_loaded_as_zip, files)) else VANILLA).name


def _is_loaded_as_zip(file: str) -> bool:
    def parse(stream: BinaryIO) -> bool:
        start = stream.read(len(PK7_MAGIC))
        if start.startswith(ZIP_MAGIC):
            from wadpipe.formats.pk3.reading import list_zip

            paths = list_zip(stream)
        elif start == PK7_MAGIC:
            from wadpipe.formats.pk3.pk7 import list_pk7

            paths = list_pk7(stream)
        else:
            return False
        from wadpipe.loaded.pk3 import is_bundle

        wrapper = wrapper_of(paths)
        inside = [path.removeprefix(wrapper) for path in paths]
        return bool(_to_load(file, paths)) or not is_bundle(file, inside)

    with suppress(WadpipeError):  # reading it reports that
        return Unhashed().parse(file, "", parse)
    return False
