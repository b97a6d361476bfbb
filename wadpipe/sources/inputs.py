"""Every look that a build takes at the disk, and a record of what it saw.

Nothing else in a build opens an input or lists a folder. So the record is complete, and a later
build that sees the same things can stop there. It also gives a release its input hashes.
"""

import errno
import hashlib
import io
import os
import re
import stat
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import zip_longest
from typing import BinaryIO, Literal, TypeVar, cast

from msgspec import Struct, field

from wadpipe.engine import limits
from wadpipe.formats.errors import FormatError, LimitError
from wadpipe.formats.picture.marks import may_have_frames
from wadpipe.formats.wad import Wad, read_lumps
from wadpipe.model import rules
from wadpipe.model.diagnostic import WadpipeError, error, unreadable
from wadpipe.model.resource import Kind
from wadpipe.sources.signatures import Signature, Status, status_of

T = TypeVar("T")
AnyPath = str | os.PathLike[str]
Presence = Literal["file", "folder", "absent"]
Listing = dict[str, bool | None]  # whether each name is a folder; None for a link to nothing

# Without O_NONBLOCK, opening a named pipe would wait for ever.
_OPEN = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)
_ALL_BUT = "*//"  # in the record, before the names that a scan left out
_NO_FILE = "it is a folder or a device, not a file"


class Seen(Struct, frozen=True, array_like=True, gc=False):
    digest: bytes  # SHA-256
    signature: Signature | None = None  # while this stays the same, so does the content

    @property
    def is_hash(self) -> bool:
        return len(self.digest) == 32


_UNSETTLED = Seen(b"unsettled")
_REFUSED = b"refused"  # for its content, which may be too large to hash: equal until it is touched


class Record(Struct):
    files: dict[str, Seen] = field(default_factory=dict)
    probes: dict[str, Presence] = field(default_factory=dict)
    scans: dict[str, dict[str, Listing]] = field(default_factory=dict)  # folder, pattern
    reals: dict[str, str] = field(default_factory=dict)
    strays: dict[str, dict[str, Kind]] = field(default_factory=dict)
    # Images that were found to have one frame, each with its signature at that moment.
    stills: dict[str, Signature | None] = field(default_factory=dict)

    def copy(self) -> "Record":
        scans = {folder: dict(patterns) for folder, patterns in self.scans.items()}
        return Record(
            dict(self.files),
            dict(self.probes),
            scans,
            dict(self.reals),
            dict(self.strays),
            dict(self.stills),
        )


def fold(name: str) -> str:
    """A file name as Windows and macOS compare it."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name).casefold()


class Inputs:
    def __init__(self, known: Mapping[str, Seen] | None = None) -> None:
        self.record = Record()
        self._known = known or {}
        self._looked: dict[str, Seen] = {}  # these outlast a fresh record
        self._probed: dict[str, Presence] = {}
        self._listings: dict[str, Listing] = {}
        self._spellings: dict[str, dict[str, Listing]] = {}  # folder, folded name

    def read(self, path: AnyPath, limit: int = limits.MAX_FILE_BYTES) -> bytes:
        path = os.fspath(path)

        def whole(stream: BinaryIO, status: Status) -> bytes:
            if (size := status.stat.st_size) > limit:
                raise LimitError(f"it has {size:,} bytes, and the limit is {limit:,}")
            data = stream.read(size + 1)  # one system call, where `read()` makes four
            if len(data) != size:
                data += stream.read()
            self._note(path, status, lambda: hashlib.sha256(data).digest())
            return data

        return self._open(path, "this file", whole)

    def wad(self, path: AnyPath) -> Wad:
        return self.parse(path, "this WAD", lambda stream: Wad(*read_lumps(stream)))

    def parse(self, path: AnyPath, subject: str, parser: Callable[[BinaryIO], T]) -> T:
        """Hand a parser the open file, for formats that need not be in memory all at once."""
        path = os.fspath(path)

        def parse(stream: BinaryIO, status: Status) -> T:
            value = parser(stream)
            self._note(path, status, lambda: _hash(stream))
            if status_of(stream.fileno()).signature != status.signature:
                self.saw(path, _UNSETTLED)  # the digest may not be that of what was parsed
            return value

        return self._open(path, subject, parse)

    def digest(self, path: str) -> bytes:
        """The hash of a file's content, or something else if it cannot be read."""
        if seen := self._looked.get(path):
            self.record.files.setdefault(path, seen)
            return seen.digest
        with suppress(OSError):
            seen = self._known.get(path)
            if seen and seen.signature and seen.signature == status_of(path).signature:
                self._looked[path] = self.record.files[path] = seen
                return seen.digest
        with suppress(WadpipeError):
            self._open(path, "", lambda s, status: self._note(path, status, lambda: _hash(s)))
        return self._looked[path].digest

    def has_frames(self, path: str) -> bool:
        """Whether an image may be an animation. Only that answer is recorded, not its content.

        So a plan outlasts a brush stroke on a still. Whoever converts it reports any fault.
        """
        proof = None
        with suppress(OSError, ValueError), open(os.open(path, _OPEN), "rb", 0) as stream:
            status = status_of(stream.fileno())
            if stat.S_ISREG(status.stat.st_mode) and may_have_frames(stream):
                return True
            proof = status.proof()
        self.record.stills[path] = proof
        return False

    def is_still(self, path: str, proof: Signature | None) -> bool:
        """For an image that was, when it had that signature.

        Its digest proves nothing: an editor may have finished saving it before it was converted.
        """
        if proof and path in self._known:
            self.digest(path)
            if self._looked[path].signature == proof:
                self.record.stills[path] = proof
                return True
        return not self.has_frames(path)

    def saw(self, path: str, seen: Seen) -> None:
        """Record a file's content. If it has changed during this build, no later look may match."""
        earlier = self.record.files.get(path, seen)
        if earlier.digest != seen.digest:
            # A refusal is no change: the same bytes were only hashed, or read as something else.
            seen = next((each for each in (earlier, seen) if each.digest == _REFUSED), _UNSETTLED)
        self._looked[path] = self.record.files[path] = seen

    def probe(self, path: str) -> Presence:
        """Asked twice, it answers the same, so the record holds what the build acted on."""
        if not (found := self._probed.get(path)):
            try:
                found = "folder" if stat.S_ISDIR(os.stat(path).st_mode) else "file"
            except (OSError, ValueError):
                found = "absent"
        self._probed[path] = self.record.probes[path] = found
        return found

    def scan(self, folder: str, pattern: str = "*") -> Listing:
        """The names in a folder that match, in any case, each with whether it is a folder.

        Only the matches are recorded, so that a neighbour such as build/ changes nothing.
        """
        listing = self._listing(folder)
        if pattern.startswith(_ALL_BUT):
            barred = pattern.split("/")[2:]
            listing = {x: y for x, y in listing.items() if x[0] != "." and fold(x) not in barred}
        elif not is_glob(pattern):
            if folder not in self._spellings:
                self._spellings[folder] = {}
                for name, is_folder in listing.items():
                    self._spellings[folder].setdefault(fold(name), {})[name] = is_folder
            listing = self._spellings[folder].get(fold(pattern), {})
        elif pattern != "*":
            matches = wildcard(fold(pattern)).fullmatch
            listing = {
                name: is_folder for name, is_folder in listing.items() if matches(fold(name))
            }
        self.record.scans.setdefault(folder, {})[pattern] = listing
        return listing

    def scan_without(self, folder: str, names: Iterable[str]) -> Listing:
        """All but the hidden names and these folded ones, which may then come and go unnoticed."""
        return self.scan(folder, _ALL_BUT + "/".join(sorted(names)))

    def real(self, path: str) -> str:
        """Where a path leads, with every link followed."""
        if path not in self.record.reals:
            self.record.reals[path] = path
            with suppress(OSError, ValueError):
                self.record.reals[path] = os.path.realpath(path)
        return self.record.reals[path]

    def _open(self, path: str, subject: str, use: Callable[[BinaryIO, Status], T]) -> T:
        """A failure is recorded too, so that --watch sees it mended."""
        try:
            try:
                handle = os.open(path, _OPEN)
            except ValueError:  # a NUL, or a character that no file's name can hold
                raise OSError(errno.EINVAL, "") from None
            try:
                status = status_of(handle)
                if not stat.S_ISREG(status.stat.st_mode):
                    raise OSError(0, _NO_FILE)
                with open(handle, "rb", buffering=0, closefd=False) as stream:
                    return use(stream, status)
            finally:
                os.close(handle)
        except OSError as cause:
            # With no signature, as an editor can let go of its lock without changing the file.
            self.saw(path, Seen(f"error {cause.errno}".encode()))
            # Windows denies permission to open a folder.
            reason = OSError(0, _NO_FILE) if os.path.isdir(path) else cause
            raise _cannot_open(path, reason) from None
        except (FormatError, MemoryError) as cause:
            # As it was before it was read: an editor may have finished saving it since.
            self.saw(path, Seen(_REFUSED, status.signature))
            too_large = LimitError("it does not fit in this computer's memory")
            fault = cause if isinstance(cause, FormatError) else too_large
            fix = "download or save it again"
            raise WadpipeError(unreadable(subject, fault, path, fix=fix)) from None

    def _listing(self, folder: str) -> Listing:
        if folder not in self._listings:
            try:
                with os.scandir(folder or ".") as entries:
                    found = sorted((entry.name, _is_folder(entry)) for entry in entries)
            except (FileNotFoundError, NotADirectoryError, ValueError):
                found = []
            except OSError as cause:
                raise _cannot_open(folder, cause) from None
            self._listings[folder] = dict(found)
        return self._listings[folder]

    def _note(self, path: str, status: Status, hashed: Callable[[], bytes]) -> None:
        signature = status.proof()
        seen = self._known.get(path)
        if not (seen and signature and seen.signature == signature and seen.is_hash):
            seen = Seen(hashed(), signature)
        self.saw(path, seen)


class Unhashed(Inputs):
    """For a command that keeps no record. Hashing an IWAD takes longer than reading it."""

    def _note(self, path: str, status: Status, hashed: Callable[[], bytes]) -> None:
        self.saw(path, _UNSETTLED)


def is_glob(path: str) -> bool:
    return "*" in path or "?" in path


def wildcard(pattern: str) -> re.Pattern[str]:
    """Only `*`, `**` and `?` are special: brackets are common in file and sprite names."""
    spans = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}
    pattern = re.sub(r"(\*\*/)+", "**/", re.sub(r"\*{3,}", "**", pattern))
    head, *rest = (
        part if at % 2 else re.escape(part).replace(r"\?", "[^/]")
        for at, part in enumerate(re.split(r"(\*\*/|\*\*|\*)", pattern))
    )
    stars, pieces = rest[::2], [head]
    for star, text, after in zip_longest(stars, rest[1::2], stars[1:]):
        # If the next star can take up the slack, the earliest match is as good as any. Trying
        # the others too would take time exponential in the number of stars.
        is_final = star != "**/" and after in (star, "**")
        pieces.append(f"(?>{spans[star]}?{text})" if is_final else spans[star] + text)
    return re.compile("".join(pieces), re.DOTALL)


def _is_folder(entry: os.DirEntry[str]) -> bool | None:
    try:
        return not entry.is_file() and stat.S_ISDIR(os.stat(entry).st_mode)
    except OSError as cause:
        return None if entry.is_symlink() or cause.errno == errno.ENOENT else entry.is_dir()


def _hash(stream: BinaryIO) -> bytes:
    stream.seek(0)
    return hashlib.file_digest(cast(io.RawIOBase, stream), "sha256").digest()


def _cannot_open(path: str, cause: OSError) -> WadpipeError:
    rule, what = rules.UNREADABLE_FILE, f"cannot open it: {cause.strerror}"
    fix = "name a file that you may read, and close any program that has it locked"
    # Windows calls a name that no file can have, such as an unmatched `*.wad`, invalid.
    if cause.errno in (errno.ENOENT, errno.EINVAL) and not os.path.exists(path):
        rule, what = rules.MISSING_FILE, "there is no such file"
        fix = "check the spelling of the path, or put the file there"
        with suppress(OSError, ValueError):
            what = f"it is a link to {os.readlink(path)}, which is not there"
            fix = "point the link at the right place, or delete it"
    elif cause.strerror == _NO_FILE:
        fix = "name a file"
    why = "the work needs this file, so nothing was written"
    return WadpipeError(error(rule, what, path, why=why, fix=fix))
