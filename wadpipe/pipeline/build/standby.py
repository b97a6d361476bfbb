"""A process that imports the converters while its parent reads the recipe and the cache.

Importing NumPy takes as long as that reading, and is a quarter of a small rebuild.
"""

import os
import pickle
import signal
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import TypeVar

T = TypeVar("T")


def import_converters() -> None:
    import_module("wadpipe.convert.image.images")
    import_module("PIL.ImageFile")


class Standby:
    """It does one task. Make one only if `workers.can_fork()`, and `close` it."""

    def __init__(self) -> None:
        parent = os.getpid()
        (asked, self._ask), (self._answer, answers) = os.pipe(), os.pipe()
        self._pid = 0
        try:
            with suppress(OSError):  # a sandbox that may not start processes
                self._pid = os.fork()  # type: ignore[attr-defined, unused-ignore]
            if os.getpid() != parent:
                self.close()  # so that it finds the pipes broken if the parent is killed
                import_converters()
                with open(asked, "rb") as tasks, open(answers, "wb") as results:
                    results.write(pickle.dumps(pickle.load(tasks)()))
        finally:
            if os.getpid() != parent:
                os._exit(0)  # after a fault too, which the parent then meets itself
            os.close(asked)
            os.close(answers)

    def submit(self, task: Callable[[], T]) -> Callable[[], T]:
        """Gives a function that waits for the result, or does the task if the process has died."""
        with suppress(OSError), open(self._ask, "wb", closefd=False) as tasks:
            tasks.write(pickle.dumps(task))

        def result() -> T:
            with (
                suppress(EOFError, pickle.UnpicklingError),
                open(self._answer, "rb", closefd=False) as results,
            ):
                done: T = pickle.load(results)
                return done
            return task()

        return result

    def close(self) -> None:
        os.close(self._ask)
        os.close(self._answer)
        if self._pid:
            with suppress(OSError):
                os.kill(self._pid, signal.SIGTERM)
                os.waitpid(self._pid, 0)
