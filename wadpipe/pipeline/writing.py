"""Every output goes through here, so that none takes the place of a file that matters.

`guard_output` says what may be replaced. A command asks it before the work, and `write_atomically`
asks again, then replaces the file so that a failed or killed run leaves the old one whole.
"""

import errno
import os
import re
import stat
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from wadpipe.engine.limits import MAX_DEMO_BYTES, MAX_OUTPUT_DEPTH
from wadpipe.formats.demos import is_demo
from wadpipe.formats.sniff import signature
from wadpipe.model import rules
from wadpipe.model.diagnostic import WadpipeError, error
from wadpipe.sources.inputs import AnyPath, Inputs
from wadpipe.sources.iwads import is_iwad

# The types of file, as messages name them.
WAD, IWAD, ZIP, RELEASE = "a WAD", "an IWAD", "a PK3 or ZIP", "a release"
GAME_PK3, DEMO = "a game's PK3", "a recorded demo"
PAGE, PLAIN = "an HTML page", "text or raw data"
_ALSO_REPLACES = {IWAD: [WAD], ZIP: [RELEASE], GAME_PK3: [ZIP, RELEASE]}
_HEAD = 4096  # bytes, which are enough to tell a type
_ABANDONED_AFTER = 600  # seconds
_DEVICE = r"(?i)(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\..*)?"
_NOT_A_FILE = 0  # in place of an errno
_NO_FILE = "it is a folder or a device, not a file"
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


def guard_output(
    path: AnyPath, file_type: str | None, inputs: Inputs | None = None, *, force: bool = False
) -> None:
    """Stop unless a file of this type may be written there. The type is None until it is known."""
    path = os.fspath(path)
    refuse_bad_name(path)
    try:
        status = os.stat(os.path.realpath(path))
    except OSError:
        return  # nothing is there, or writing will say what is wrong
    if not stat.S_ISREG(status.st_mode):
        raise _cannot_write(path, _NO_FILE, *_REASONS[_NOT_A_FILE])
    if inputs:
        _refuse_input(path, status, inputs)
    if force:
        return
    version = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    old = _type_on_disk(path, version) if status.st_size else None
    if old in (IWAD, GAME_PK3) and file_type != old:
        raise _in_the_way(path, f"is {old}", "a game would be lost")
    # The system lets root write anything, and lets anyone rename over a read-only file.
    if not status.st_mode & stat.S_IWUSR or not os.access(path, os.W_OK):
        raise _in_the_way(path, "is read-only", "someone has marked it as a file to keep")
    if old and file_type and old not in (file_type, *_ALSO_REPLACES.get(file_type, ())):
        why = "it is not an earlier output of this kind, and would be lost"
        raise _in_the_way(path, f"is {old}, not {file_type}", why)


def _refuse_input(path: str, status: os.stat_result, inputs: Inputs) -> None:
    """Under any name, or through any link."""
    files = inputs.record.files.items()
    likely = (name for name, x in files if not x.signature or x.signature[-1] == status.st_ino)
    if name := find_same_file(path, likely):
        raise output_is_input(path, name)


def output_is_input(path: str, name: str) -> WadpipeError:
    what = f"the output is also an input, {name}"
    why, fix = "wadpipe never changes a file that it reads", "write to another file"
    return WadpipeError(error(rules.OUTPUT_IS_INPUT, what, path, why=why, fix=fix))


def _in_the_way(path: str, fault: str, why: str) -> WadpipeError:
    fix = "write to another file", "pass --force to replace it"
    what = f"the output exists, and {fault}"
    return WriteError(error(rules.OUTPUT_EXISTS, what, path, why=why, fix=fix))


def type_of(data: bytes) -> str:
    """A file's type, by its first bytes. An IWAD is a WAD here, and a release a ZIP."""
    found = signature(data[:_HEAD])
    if found == "wad":
        return WAD
    if found == "zip":
        return ZIP
    if found:
        return f"{found.upper()} data"
    return PAGE if data[:_HEAD].lstrip().lower().startswith(b"<!doctype html") else PLAIN


def pk3_type(paths: Iterable[str]) -> str:
    """An IWADINFO makes a PK3 a game of its own, whatever its suffix."""
    from wadpipe.formats.pk3.paths import TOP, Place, place_of

    return GAME_PK3 if Place(TOP, "IWADINFO") in map(place_of, paths) else ZIP


@lru_cache(1)  # a build asks before its work and after it, and a PK3 is slow to list
def _type_on_disk(path: str, _version: tuple[int, ...]) -> str:
    try:
        with open(path, "rb") as stream:
            found = type_of(stream.read(_HEAD))
            if found == WAD and is_iwad(path, stream):
                return IWAD
            if found == ZIP:
                from wadpipe.formats.pk3.reading import are_a_release, list_zip

                paths = list_zip(stream)
                return RELEASE if are_a_release(paths) else pk3_type(paths)
            if found == PLAIN:
                stream.seek(0)
                return DEMO if is_demo(stream.read(MAX_DEMO_BYTES)) else PLAIN
            return found
    except OSError as cause:
        raise _cannot_write(path, cause.strerror or str(cause), *_USUAL_REASON) from None


def write_atomically(
    path: AnyPath,
    chunks: Iterable[bytes],
    file_type: str = PLAIN,
    inputs: Inputs | None = None,
    *,
    force: bool = False,
) -> os.stat_result:
    """The status of the file as written, which another process may have replaced already."""
    guard_output(path, file_type, inputs, force=force)
    if force:
        with suppress(OSError):  # Windows replaces no read-only file
            os.chmod(path, os.stat(path).st_mode | stat.S_IWUSR)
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
    return WriteError(error(rules.CANNOT_WRITE, what, os.fspath(path), why=why, fix=fix))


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


def replace_file(path: str, chunks: Iterable[bytes]) -> os.stat_result:
    path = os.path.realpath(path)  # write through a link, not over it
    folder, name = os.path.split(path)
    if os.path.exists(path) and not os.path.isfile(path):
        raise OSError(_NOT_A_FILE, _NO_FILE)
    os.makedirs(folder, exist_ok=True)
    remove_leftovers(path, older_than=_ABANDONED_AFTER)  # a recent one may be a live run's
    temporary = os.path.join(folder, f"{_prefix(name)}{os.urandom(4).hex()}.tmp")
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


def _prefix(name: str) -> str:
    return f".{name[:100]}."


def remove_leftovers(path: AnyPath, older_than: float) -> None:
    """Remove what runs left behind that were killed while writing this file. The age is seconds."""
    folder, name = os.path.split(path)
    prefix = _prefix(name)
    with suppress(OSError), os.scandir(folder or ".") as entries:
        for entry in entries:
            ours = entry.name.startswith(prefix) and entry.name[len(prefix) + 8 :] == ".tmp"
            if ours and time.time() - entry.stat().st_mtime >= older_than:
                os.unlink(entry.path)
