"""Compare two WADs on disk by meaning."""

import os

from msgspec import Struct

from wadpipe.inspection.diff.changes import Change
from wadpipe.inspection.diff.compare import compare
from wadpipe.loaded.archive import Archive
from wadpipe.model.directory import Directory
from wadpipe.pipeline.writing import PAGE, guard_output, write_atomically
from wadpipe.sources.base import load_base
from wadpipe.sources.inputs import AnyPath, Unhashed
from wadpipe.sources.packed import read_directory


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
    # git names the null device as the other side of a file that is new or deleted.
    old, new = (
        Archive(
            [Directory(x, []) if x in (os.devnull, "/dev/null") else read_directory(x, inputs)],
            base,
        )
        for x in (os.fspath(before), os.fspath(after))
    )
    if html is not None:
        guard_output(html, PAGE, inputs, force=force)
    changes = compare(old, new)
    if html is not None:
        from wadpipe.inspection.diff.page import diff_page

        write_atomically(html, [diff_page(old, new, changes)], PAGE, inputs, force=force)
    return Difference(not changes, tuple(changes))
