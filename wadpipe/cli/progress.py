"""A progress bar, shown only on a terminal and only once a job has proved slow."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from wadpipe.pipeline.build.workers import Progress

_PATIENCE = 0.3  # seconds; importing rich for a quicker job would only slow it


@contextmanager
def progress_bar(label: str) -> Iterator[Progress | None]:
    if not sys.stderr.isatty():
        yield None
        return
    started = time.monotonic()
    bar: Any = None

    def update(done: int, total: int) -> None:
        nonlocal bar
        if bar is None and time.monotonic() - started > _PATIENCE:
            from rich.console import Console
            from rich.progress import Progress as Bar

            # No refresh thread: workers are forked only while this is the one thread.
            bar = stack.enter_context(
                Bar(console=Console(stderr=True), transient=True, auto_refresh=False)
            )
            bar.add_task(label)
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done, total=total, refresh=True)

    with ExitStack() as stack:
        yield update
