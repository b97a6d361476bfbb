"""Spread batches of work over the cores.

The standard pools leave the calling process idle and feed the workers through it, which costs more
than a short build takes. Here every process, the caller included, takes the next free batch.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Batch = TypeVar("Batch")
Result = TypeVar("Result")
Progress = Callable[[int, int], None]  # batches done, batches in all

_MOST_BY_DEFAULT = 16  # past this, starting a worker costs more than it saves


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_BY_DEFAULT)


def run_batches(
    work: Callable[[Batch], Result],
    batches: Sequence[Batch],
    jobs: int | None = None,
    progress: Progress | None = None,
    started: Callable[[], None] = lambda: None,
) -> list[Result]:
    """`work(batch)` for each batch, in order.

    The results must be picklable, and unless `can_fork()`, so must `work` and the batches.
    `started` is called once any workers are up, and may then start threads.
    """
    processes = min(jobs or default_jobs(), len(batches))
    results: dict[int, Result] = {}
    if processes > 1:
        results = _in_parallel(work, batches, processes - 1, progress, started)
    else:
        started()
    # This is also what becomes of the share of a worker that died: a fault in `work` is then
    # raised here, with its own traceback.
    for index, batch in enumerate(batches):
        if index not in results:
            results[index] = work(batch)
            if progress:
                progress(len(results), len(batches))
    return [results[index] for index in range(len(batches))]


def can_fork() -> bool:
    """Forking is by far the quickest, but safe only on Linux and with no other thread running."""
    loaded = sys.modules.get("multiprocessing")
    chosen = loaded.get_start_method(allow_none=True) if loaded else None
    # A calling program may choose another method. But "fork" is no sign of a choice: CPython
    # settles on it as a side effect of spawning a process.
    return chosen in (None, "fork") and sys.platform == "linux" and threading.active_count() == 1


def _in_parallel(
    work: Callable[[Batch], Result],
    batches: Sequence[Batch],
    count: int,
    progress: Progress | None,
    started: Callable[[], None],
) -> dict[int, Result]:
    import multiprocessing

    context: Any = multiprocessing.get_context("fork" if can_fork() else "spawn")
    results: dict[int, Result] = {}
    workers = []
    try:
        try:
            taken = context.RawArray("b", len(batches))
            for _ in range(count):
                reader, writer = context.Pipe(duplex=False)
                _widen(writer)
                arguments = (work, batches, taken, writer)
                process = context.Process(target=_serve, args=arguments, daemon=True)
                process.start()
                writer.close()
                workers.append((process, reader))
        except (OSError, AssertionError):  # a sandbox, or a daemon, that may not start processes
            return results
        finally:
            started()

        def gather(*, patiently: bool) -> None:
            for _, reader in workers:
                with suppress(EOFError, OSError):
                    # Once all is done, a worker that is still starting up is not waited for.
                    while len(results) < len(batches) and (patiently or reader.poll()):
                        index, result = reader.recv()
                        results[index] = result
            if progress:
                progress(len(results), len(batches))

        for index in _claim(taken):
            results[index] = work(batches[index])
            gather(patiently=False)
        gather(patiently=True)
        return results
    finally:
        for process, reader in workers:
            process.kill()
            process.join()
            reader.close()


def _widen(pipe: "Connection") -> None:
    """Let a whole batch's result wait in the pipe."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe.fileno(), fcntl.F_SETPIPE_SZ, 2**20)


def _claim(taken: Any) -> Iterator[int]:
    """No lock, which a killed worker could keep: at worst two processes do one batch."""
    for index in range(len(taken)):
        if not taken[index]:
            taken[index] = 1
            yield index


def _serve(
    work: Callable[[Batch], Result],
    batches: Sequence[Batch],
    taken: Any,
    pipe: "Connection",
) -> None:
    import multiprocessing
    import pickle
    import queue

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to report
    threading.Thread(target=leave_with_parent, daemon=True).start()
    # Another thread sends, so that a parent who is busy does not hold up the next batch.
    done: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def send() -> None:
        with suppress(OSError):
            while message := done.get():
                pipe.send_bytes(message)

    (sender := threading.Thread(target=send)).start()
    with suppress(Exception):  # the parent does the batch again, and meets the fault itself
        for index in _claim(taken):
            done.put(pickle.dumps((index, work(batches[index])), pickle.HIGHEST_PROTOCOL))
    done.put(b"")
    sender.join()
    pipe.close()
