"""Run Windows programs under Wine, in a prefix of their own."""

import os
import shutil
import subprocess
from contextlib import contextmanager

from support import judges

# No installers, menus or crash dialog, any of which would wait for a click. Wine 8's C runtime
# lacks crealf, which NumPy calls, so Microsoft's is preferred where it lies beside a program.
_OVERRIDES = "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=;ucrtbase=n,b"
# watchfiles imports this function, which Wine 8 has only under its older name.
_FORWARDER = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class Wine:
    def __init__(self, folder):
        self.folder = folder
        self.program, self.server = judges.program("wine"), judges.program("wineserver")
        # Not the caller's: with CI set, a test would fail for want of a Windows build of a judge.
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "LC_ALL": "C.UTF-8",
            "WINEPREFIX": str(folder / "prefix"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": _OVERRIDES,
        }

    def run(self, *args, cwd, env=None, timeout=120):
        """Insist that it succeeds. It gets pipes, as Windows Python dies if given a Unix file."""
        command = [self.program, *map(str, args)]
        try:
            done = subprocess.run(
                command,
                cwd=cwd,
                env=self.env | (env or {}),
                input=b"",
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=timeout,
            )
        except subprocess.TimeoutExpired as late:
            said = (late.output or b"").decode(errors="replace")
            raise AssertionError(f"still running after {timeout} s:\n{said}") from None
        said = done.stdout.decode(errors="replace")
        assert done.returncode == 0, said
        return said

    def manage(self, *command, check=True):
        """With no pipe, which Wine's services would inherit and hold open."""
        with (log := self.folder / "wine.log").open("ab") as stream:
            streams = {"stdin": subprocess.DEVNULL, "stdout": stream, "stderr": stream}
            done = subprocess.run(command, cwd=self.folder, env=self.env, timeout=300, **streams)
        assert not (check and done.returncode), log.read_text(errors="replace")


@contextmanager
def started(folder):
    wine, linker = Wine(folder), judges.program("ld")
    (prefix := folder / "prefix").mkdir()
    try:
        # It outlasts the gaps between tests, yet goes by itself if pytest is killed.
        wine.manage(wine.server, "-p600")
        wine.manage(wine.program, "wineboot", "-i")
        wine.manage(wine.program, "winecfg", "-v", "win10")
        if not (library := prefix / "drive_c/windows/system32/bcryptprimitives.dll").exists():
            (folder / "forwarder.def").write_text(_FORWARDER)
            wine.manage(
                linker, "-m", "i386pep", "--shared", "-e", "0", "forwarder.def", "-o", library
            )
        yield wine
    finally:
        wine.manage(wine.server, "-k", check=False)
        wine.manage(wine.server, "-w", check=False)
        shutil.rmtree(prefix, ignore_errors=True)  # over 600 MB
