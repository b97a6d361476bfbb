"""Wait for a build's inputs to change.

File events only wake us. Whether anything changed is decided by the record of what the build saw,
so a lost or a spurious event cannot make the output stale or start a loop.
"""

import os
from collections.abc import Iterator

import watchfiles

from wadpipe.pipeline.build import Builder

_QUIET_MS = 5  # editors save in several steps; wait for a pause this long
_POLL_MS = 1000  # network drives send no events


def changed_builders(builders: list[Builder]) -> Iterator[list[Builder]]:
    """All the builders at first, then for ever those whose inputs have changed."""
    yield builders
    while True:
        folders = _folders(builders)
        events = watchfiles.watch(
            *folders,
            watch_filter=lambda _, path: not os.path.basename(path).startswith("."),
            step=_QUIET_MS,
            rust_timeout=_POLL_MS,
            yield_on_timeout=True,
            recursive=False,
            ignore_permission_denied=True,
        )
        try:
            for _ in events:
                if changed := [each for each in builders if each.has_changed()]:
                    yield changed
                if _folders(builders) != folders:
                    break
        except FileNotFoundError:
            continue  # a folder went between listing it and watching it


def _folders(builders: list[Builder]) -> list[str]:
    folders = {"."}
    for builder in builders:
        record = builder.inputs.record
        folders.update(record.scans)
        folders.update({path.rpartition(os.sep)[0] for path in [*record.files, *record.probes]})
    return sorted({os.path.abspath(each) for each in folders if os.path.isdir(each or ".")})
