"""Replace a file so that a failed or killed run leaves the old one whole."""

import errno
import os
import re
import stat
import sys
import time
from collections.abc import Iterable
from contextlib import suppress

from wadpipe.engine.limits import MAX_OUTPUT_DEPTH
from wadpipe.model.diagnostic import WadpipeError, error
from wadpipe.sources.inputs import AnyPath, Inputs

_ABANDONED_AFTER = 600  # seconds
_DEVICE = r"(?i)(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\..*)?"
_NOT_A_FILE = 0  # in place of an errno
_IN_THE_WAY = "a file has the name of a folder in this path", "move that file, or write elsewhere"
_REASONS = {
    _NOT_A_FILE: ("an output is one ordinary file", "add a file name, or choose another"),
    errno.ENAMETOOLONG: ("the disk cannot hold a name this long", "choose a shorter one"),
    errno.EINVAL: ("the disk cannot hold this name", "choose a shorter, plainer one"),
    errno.EEXIST: _IN_THE_WAY,
    errno.ENOTDIR: _IN_THE_WAY,
    errno.ENOENT: ("the drive is missing, or the path too long or blocked", "write elsewhere"),
}
_USUAL_REASON = (
    "the disk may be full, the place read-only, or the file locked by a program",
    "close the program that has it open, or write somewhere else with -o",
)


class WriteError(WadpipeError):
    """The output cannot be written. It may be only locked, so `--watch` tries again."""


def write_atomically(path: AnyPath, chunks: Iterable[bytes]) -> os.stat_result:
    """The status of the file as written, which another process may have replaced already."""
    refuse_bad_name(path)
    try:
        return replace_file(os.fspath(path), chunks)
    except OSError as cause:
        reason = _REASONS.get(cause.errno or _NOT_A_FILE, _USUAL_REASON)
        raise _cannot_write(path, cause.strerror or str(cause), *reason) from None


def refuse_bad_name(path: AnyPath) -> None:
    """Stop at a name that this system would refuse, alter, or take for a device."""
    fault = windows_fault(os.fspath(path)) if sys.platform == "win32" else None
    try:
        if b"\0" in os.fsencode(path):
            fault = "no name can hold a NUL"
        elif os.path.normpath(path).count(os.sep) > MAX_OUTPUT_DEPTH:
            fault = f"it is more than {MAX_OUTPUT_DEPTH} folders deep"
    except UnicodeError:
        fault = f"file names here are in {sys.getfilesystemencoding()}, which cannot spell this one"
    if fault:
        raise _cannot_write(path, fault, "no file can have this name", "choose another name")


def windows_fault(path: str) -> str | None:
    """Why Windows cannot hold this path, if it cannot."""
    for name in re.split(r"[/\\]", re.sub(r"^([/\\]{2}[?.][/\\])?([A-Za-z]:)?", "", path)):
        if device := re.fullmatch(_DEVICE, name):
            return f"Windows keeps the name {device[1].upper()} for a device, with any ending"
        if found := re.search(r'[<>:"|?*\0-\x1f]', name):
            return f"Windows allows no `{found[0]}` in a name"
        if name.endswith((".", " ")) and name not in (".", ".."):
            return "Windows allows no dot or space at the end of a name"
    return None


def _cannot_write(path: AnyPath, cause: str, why: str, fix: str) -> WadpipeError:
    what = f"cannot write the output: {cause}"
    return WriteError(error("cannot-write", what, os.fspath(path), why=why, fix=fix))


def is_wad(path: str) -> bool:
    with suppress(OSError), open(path if os.path.isfile(path) else os.devnull, "rb") as stream:
        return stream.read(4) in (b"IWAD", b"PWAD")
    return False


def is_same_file(one: AnyPath, other: AnyPath) -> bool:
    """Under any name or through any link, and whether or not it exists yet."""
    with suppress(OSError, ValueError):
        one, other = os.path.realpath(one), os.path.realpath(other)  # as `replace_file` does
        return os.path.normcase(one) == os.path.normcase(other) or os.path.samefile(one, other)
    return False


def find_same_file(path: AnyPath, names: Iterable[str]) -> str | None:
    """The first of these names that leads to the existing file at `path`."""
    with suppress(OSError, ValueError):
        status = os.stat(os.path.realpath(path))
        for name in names:
            with suppress(OSError, ValueError):
                if os.path.samestat(status, os.stat(name)):
                    return name
    return None


def refuse_overwriting(path: AnyPath, inputs: Inputs) -> None:
    """Stop if the output is one of the inputs, under any name or through any link."""
    with suppress(OSError, ValueError):
        inode = os.stat(os.path.realpath(path)).st_ino
        files = inputs.record.files.items()
        likely = (name for name, x in files if not x.signature or x.signature[-1] == inode)
        if name := find_same_file(path, likely):
            what = f"the output is also an input, {name}"
            why, fix = "wadpipe never changes a file that it reads", "write to another file"
            raise WadpipeError(error("output-is-input", what, os.fspath(path), why=why, fix=fix))


def replace_file(path: str, chunks: Iterable[bytes]) -> os.stat_result:
    path = os.path.realpath(path)  # write through a link, not over it
    folder, name = os.path.split(path)
    if os.path.exists(path) and not os.path.isfile(path):
        raise OSError(_NOT_A_FILE, "it is a folder or a device, not a file")
    os.makedirs(folder, exist_ok=True)
    prefix = f".{name[:100]}."
    _sweep(folder, prefix)
    temporary = os.path.join(folder, f"{prefix}{os.urandom(4).hex()}.tmp")
    try:
        with open(temporary, "xb", buffering=2**18) as stream:
            _copy_permissions(path, stream.fileno())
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


def _copy_permissions(path: str, handle: int) -> None:
    if sys.platform != "win32":
        with suppress(OSError):  # there is no old file, or the disk has no modes
            old = os.stat(path)
            for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
                with suppress(OSError):
                    os.fchown(handle, owner, group)
            os.fchmod(handle, stat.S_IMODE(old.st_mode))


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
