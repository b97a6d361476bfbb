"""Replace a file so that a failed or killed run leaves the old one whole."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress

from wadpipe.model.diagnostic import WadpipeError, error
from wadpipe.sources.inputs import AnyPath, Inputs

_ABANDONED_AFTER = 600  # seconds


def write_atomically(path: AnyPath, chunks: Iterable[bytes]) -> os.stat_result:
    """The status of the file as written, which another process may have replaced already."""
    try:
        return replace_file(os.fspath(path), chunks)
    except OSError as cause:
        raise WadpipeError(
            error(
                "cannot-write",
                f"cannot write the output: {cause.strerror or cause}",
                os.fspath(path),
                why="the disk may be full, the place read-only, or the file locked by a program",
                fix="close the program that has it open, or write somewhere else with -o",
            )
        ) from None


def refuse_overwriting(path: AnyPath, inputs: Inputs) -> None:
    """Stop if the output is one of the inputs, under any name or through any link."""
    with suppress(OSError, ValueError):
        output = os.stat(os.path.realpath(path))  # as `replace_file` will resolve it
        for name, seen in inputs.record.files.items():
            could_be = seen.signature is None or seen.signature[-1] == output.st_ino
            if could_be and os.path.samestat(output, os.stat(name)):
                why = "wadpipe never changes a file that it reads"
                what = f"the output is also an input, {name}"
                fix = "write to another file"
                raise WadpipeError(
                    error("output-is-input", what, os.fspath(path), why=why, fix=fix)
                )


def replace_file(path: str, chunks: Iterable[bytes]) -> os.stat_result:
    path = os.path.realpath(path)  # write through a link, not over it
    folder, name = os.path.split(path)
    if os.path.exists(path) and not os.path.isfile(path):
        raise OSError(0, "it is a folder or a device, not a file")
    os.makedirs(folder, exist_ok=True)
    prefix = f".{name[:100]}."
    _sweep(folder, prefix)
    temporary = os.path.join(folder, f"{prefix}{os.urandom(4).hex()}.tmp")
    try:
        with open(temporary, "xb", buffering=2**18) as stream:
            stream.writelines(chunks)
        written = os.stat(temporary)
        try:
            os.replace(temporary, path)
        except PermissionError:
            _overwrite(path, temporary)
        return written
    finally:
        with suppress(OSError):
            os.unlink(temporary)


def _overwrite(path: str, temporary: str) -> None:
    """Windows will not rename over a file that a map editor holds open, but lets us write in it."""
    with open(temporary, "rb") as new, open(path, "r+b") as stream:
        old = stream.read()
        try:
            stream.seek(0)
            stream.write(new.read())
            stream.truncate()
        except BaseException:
            stream.seek(0)
            stream.write(old)
            stream.truncate()
            raise


def _sweep(folder: str, prefix: str) -> None:
    """Remove what killed runs left behind. A recent file may belong to a run still going."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            ours = entry.name.startswith(prefix) and entry.name[len(prefix) + 8 :] == ".tmp"
            if ours and time.time() - entry.stat().st_mtime > _ABANDONED_AFTER:
                os.unlink(entry.path)
