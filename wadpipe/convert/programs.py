"""Run an outside compiler on copies of a script's files, in a folder of their own."""

from collections.abc import Sequence
from typing import NamedTuple

from wadpipe.formats.wad import Lump

_TIMEOUT_SECONDS = 600


class Run(NamedTuple):
    said: str
    output: bytes = b""
    failure: str = ""  # why there is no output


def numbered(number: int, path: str, suffix: str) -> str:
    """What the copy of a file is called. bcc tells its two languages apart by the suffix."""
    return f"{number}{'.bcs' if path.lower().endswith('.bcs') else suffix}"


def run_compiler(program: str, files: Sequence[Lump], suffix: str, *arguments: str) -> Run:
    """It is given the first file, then the `arguments`, the last of which names its output."""
    # Every build's planning imports this module, and few of them run anything.
    import subprocess
    import tempfile
    from pathlib import Path

    names = [numbered(number, file.name, suffix) for number, file in enumerate(files)]
    try:
        with tempfile.TemporaryDirectory(prefix="wadpipe-") as folder:
            for name, file in zip(names, files, strict=True):
                Path(folder, name).write_bytes(file.data)
            done = subprocess.run(
                [program, names[0], *arguments],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=_TIMEOUT_SECONDS,
                check=False,
            )
            said = done.stdout.decode(errors="replace").replace("\r", "")
            output = Path(folder, arguments[-1])
            if done.returncode:
                return Run(said, failure=f"it exited with status {done.returncode}")
            if not output.exists():
                return Run(said, failure="it wrote nothing")
            return Run(said, output.read_bytes())
    except (OSError, subprocess.TimeoutExpired) as cause:
        return Run("", failure=str(cause))
