"""Compare two WADs, PK3s or releases on disk by meaning."""

import io
import os
from functools import partial
from typing import BinaryIO

from msgspec import Struct

from wadpipe.formats.pk3 import is_pk3
from wadpipe.formats.pk3.reading import MANIFEST, is_release, read_zip
from wadpipe.formats.wad import Wad
from wadpipe.inspection.diff.changes import Change
from wadpipe.inspection.diff.compare import compare, extra_changes
from wadpipe.loaded.archive import Archive
from wadpipe.model.diagnostic import Origin
from wadpipe.model.directory import Directory
from wadpipe.model.resource import FILES, Resource
from wadpipe.pipeline.writing import PAGE, guard_output, write_atomically
from wadpipe.sources.base import load_base
from wadpipe.sources.inputs import AnyPath, Unhashed
from wadpipe.sources.packed import read_directory, zip_directory


class Difference(Struct, frozen=True):
    same: bool
    changes: tuple[Change, ...]


def diff(
    before: AnyPath,
    after: AnyPath,
    *,
    iwad: AnyPath | None = None,
    html: AnyPath | None = None,
    force: bool = False,
) -> Difference:
    """What differs, whatever the encoding. `html` names a side-by-side page to write."""
    inputs = Unhashed()
    base = None if iwad is None else load_base(iwad, ".", inputs)
    (first, old_extras), (second, new_extras) = (
        _open(os.fspath(x), inputs) for x in (before, after)
    )
    old, new = Archive([first], base), Archive([second], base)
    if html is not None:
        guard_output(html, PAGE, inputs, force=force)
    changes = compare(old, new)
    if old_extras is not None and new_extras is not None:
        changes += extra_changes(old_extras, new_extras)
    if html is not None:
        from wadpipe.inspection.diff.page import diff_page

        write_atomically(html, [diff_page(old, new, changes)], PAGE, inputs, force=force)
    return Difference(not changes, tuple(changes))


def _open(file: str, inputs: Unhashed) -> tuple[Directory, dict[str, Resource] | None]:
    """The mod, and for a release its other files."""
    # git names the null device as the other side of a file that is new or deleted.
    if file in (os.devnull, "/dev/null"):
        return Directory(file, []), None
    if release := inputs.parse(file, "this WAD or archive", partial(_release, file)):
        return release
    return read_directory(file, inputs), None


def _release(file: str, stream: BinaryIO) -> tuple[Directory, dict[str, Resource]] | None:
    """A release has its mod first. Its manifest, and the mod's DEHACKED as a file, add nothing."""
    if stream.read(2) != b"PK" or not is_release(stream):
        return None
    (name, data), *others = read_zip(stream).items()
    if is_pk3(name):
        mod = zip_directory(file, read_zip(io.BytesIO(data)))
    elif name.lower().endswith("wad"):
        mod = Directory.of(Wad.decode(data), file)
    else:
        return None
    patches = {each.data for each in mod.entries if each.name == "DEHACKED"}
    return mod, {
        path: Resource("lumps", path, held, Origin(f"{file}/{path}"), FILES)
        for path, held in others
        if path != MANIFEST and held not in patches
    }
