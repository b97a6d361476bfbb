"""Wait for a build's inputs to change.

File events only wake us. Whether anything changed is decided by the record of what the build saw,
so a lost or a spurious event cannot make the output stale or start a loop.
"""

import gc
import os
import time
from collections.abc import Callable, Iterator

import watchfiles

from wadpipe.model.diagnostic import WadpipeError
from wadpipe.model.report import BuildResult
from wadpipe.pipeline.build.builder import Builder
from wadpipe.pipeline.writing import WriteError

Outcome = BuildResult | WadpipeError

_QUIET_MS = 5  # editors save in several steps; wait for a pause this long
_POLL_MS = 1000  # network drives send no events


def watch(builders: list[Builder], run: Callable[[Builder], Outcome]) -> Iterator[Outcome]:
    """Run each builder, and again whenever it is due, for ever. Only news is yielded."""
    latest: dict[Builder, Outcome] = {}
    for builder in builders:
        latest[builder] = run(builder)
        yield latest[builder]
    has_garbage = True
    for is_quiet in _wakings(builders):
        # A build's checks leave cycles that hold all its lumps. They are too few objects to set
        # off the collector, which is run here so that it delays no result.
        if is_quiet and has_garbage:
            gc.collect()
            has_garbage = False
        for builder, before in latest.items():
            is_edited = builder.has_changed()
            # Only when all is quiet, as a failed attempt makes events of its own.
            if is_edited or (is_quiet and _is_unwritten(before)):
                now = latest[builder] = run(builder)
                has_garbage = True
                if isinstance(now, WadpipeError):
                    is_news = is_edited or now.diagnostics != before.diagnostics
                else:
                    is_news = not now.up_to_date or isinstance(before, WadpipeError)
                if is_news:
                    yield now


def _is_unwritten(outcome: Outcome) -> bool:
    """Whether the output was locked, or has been deleted."""
    if isinstance(outcome, WadpipeError):
        return isinstance(outcome, WriteError)
    return not os.path.exists(outcome.output)


def _wakings(builders: list[Builder]) -> Iterator[bool]:
    """False after events, and True after a while with none."""
    while True:
        folders = _folders(builders)
        for events in _events(folders):
            yield not events
            if _folders(builders) != folders:
                break


def _events(folders: list[str]) -> Iterator[object]:
    try:
        yield from watchfiles.watch(
            *folders,
            watch_filter=None,
            step=_QUIET_MS,
            rust_timeout=_POLL_MS,
            yield_on_timeout=True,
            recursive=False,
            ignore_permission_denied=True,
        )
    # A folder has just gone, the system has no watches left, or a name is not valid Unicode.
    except (OSError, RuntimeError, UnicodeError):
        time.sleep(_POLL_MS / 1000)
        yield None


def _folders(builders: list[Builder]) -> list[str]:
    folders = {"."}
    for builder in builders:
        record = builder.inputs.record
        folders.update(record.scans)
        folders.update({path.rpartition(os.sep)[0] for path in [*record.files, *record.probes]})
    return sorted({os.path.abspath(each) for each in folders if os.path.isdir(each or ".")})
