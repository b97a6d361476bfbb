"""Run an engine where it can show nothing, touch none of a player's files, and not outlive us."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

_POLL = 0.02  # seconds
_MOST_READ = 2**20  # bytes from each end of an engine's output
# Where SDL and the engines look for the user's folders. Windows has no such variables, but there
# the engines keep their files beside the program, and drivers.py names others on the command line.
_HOMES = (
    *("HOME", "CFFIXED_USER_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"),
    *("XDG_STATE_HOME", "XDG_RUNTIME_DIR"),
)
_SCREENS = ("DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET")  # an error's box bypasses SDL's driver
_DRIVERS = ("SDL_VIDEODRIVER", "SDL_AUDIODRIVER")


class Stopped(Exception):
    """The whole job has been called off."""


class Ended(NamedTuple):
    status: int | None  # None if it ran out of time
    stdout: str
    stderr: str

    @property
    def said(self) -> str:
        return f"{self.stdout}\n{self.stderr}"


def run_unseen(
    command: Sequence[str], folder: Path, more: Mapping[str, str], seconds: float, stop: Event
) -> Ended:
    """Run it in `folder`, which is also its home, with `more` in its environment."""
    env = {k: v for k, v in os.environ.items() if k not in _SCREENS and not k.startswith("SDL_")}
    env |= dict.fromkeys(_HOMES, str(folder)) | dict.fromkeys(_DRIVERS, "dummy") | dict(more)
    if stop.is_set():
        raise Stopped
    deadline = time.monotonic() + seconds
    # Files, as a pipe would stay open for as long as any child of a wrapper script lives.
    out, err = folder / "stdout.log", folder / "stderr.log"
    with (
        out.open("wb") as stdout,
        err.open("wb") as stderr,
        _bound(
            command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
        ) as process,
    ):
        while (status := process.poll()) is None and time.monotonic() < deadline:
            if stop.wait(_POLL):
                raise Stopped
    return Ended(status, _text(out), _text(err))


def _text(path: Path) -> str:
    with path.open("rb") as stream:
        data = stream.read(_MOST_READ)
        stream.seek(max(len(data), path.stat().st_size - _MOST_READ))
        data += stream.read(_MOST_READ)
    return data.decode(errors="replace").replace("\r", "")


if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _SUSPENDED, _ALL_ACCESS, _EXTENDED_LIMITS = 0x4, 0x1FFFFF, 9
    _KILL_ON_CLOSE, _NO_CRASH_DIALOG = 0x2000, 0x400
    _NO_ERROR_BOXES = 0x8003  # about a missing DLL or a crash; children inherit the mode

    class _Limits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are set."""

        _fields_ = (
            ("times", ctypes.c_int64 * 2),
            ("flags", wintypes.DWORD),
            ("working_set", ctypes.c_size_t * 2),
            ("processes", wintypes.DWORD),
            ("affinity", ctypes.c_size_t),
            ("classes", wintypes.DWORD * 2),
            ("io", ctypes.c_uint64 * 6),
            ("memory", ctypes.c_size_t * 4),
        )

    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE

    def _must(result: int | None) -> int:
        if not result:
            raise ctypes.WinError(ctypes.get_last_error())
        return result

    @contextmanager
    def _handle(value: int | None) -> Iterator[wintypes.HANDLE]:
        handle = wintypes.HANDLE(_must(value))
        try:
            yield handle
        finally:
            _kernel.CloseHandle(handle)

    @contextmanager
    def _bound(command: Sequence[str], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
        """The process and its children are in a job, which Windows ends when its handle closes."""
        _kernel.SetErrorMode(_kernel.GetErrorMode() | _NO_ERROR_BOXES)
        hidden = subprocess.STARTUPINFO(
            dwFlags=subprocess.STARTF_USESHOWWINDOW, wShowWindow=subprocess.SW_HIDE
        )
        flags = _SUSPENDED | subprocess.CREATE_NO_WINDOW  # it must start no child outside the job
        limits = _Limits(flags=_KILL_ON_CLOSE | _NO_CRASH_DIALOG)
        with _handle(_kernel.CreateJobObjectW(None, None)) as job:
            size = ctypes.sizeof(limits)
            _must(
                _kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, ctypes.byref(limits), size)
            )
            process = subprocess.Popen(command, startupinfo=hidden, creationflags=flags, **options)
            try:
                with _handle(_kernel.OpenProcess(_ALL_ACCESS, False, process.pid)) as child:
                    _must(_kernel.AssignProcessToJobObject(job, child))
                    ctypes.WinDLL("ntdll").NtResumeProcess(child)
                yield process
            finally:
                _kernel.TerminateJobObject(job, 1)
                process.kill()
                process.wait()

else:

    @contextmanager
    def _bound(command: Sequence[str], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
        """The process and its children are in the group of a shell, which ends them all when its
        input closes. That happens however wadpipe ends, even by SIGKILL."""
        watch = ["/bin/sh", "-c", "read line; kill -s KILL 0"]
        with subprocess.Popen(watch, stdin=subprocess.PIPE, process_group=0) as keeper:
            process = subprocess.Popen(command, process_group=keeper.pid, **options)
            try:
                yield process
            finally:
                process.kill()
                process.wait()
