"""What a build keeps for the next one. It is never needed: any trouble with it costs only time.

Each recipe has three files. The stamp says what the last build saw and made. Converted lumps and
check results are in two packs, because thousands of small files are slow, on Windows most of all:
a large one, and a small one of what has changed since. Every file is MessagePack behind a
checksum, and is replaced whole, so neither damage nor a second build can mislead a reader.
"""

import hashlib
import mmap
import os
import sys
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from threading import Thread
from typing import TypeVar

import msgspec
from msgspec import Struct

import wadpipe
from wadpipe.model.diagnostic import Diagnostic
from wadpipe.model.options import Product
from wadpipe.model.report import BuildResult
from wadpipe.pipeline.writing import replace_file
from wadpipe.sources.inputs import Record, Seen
from wadpipe.sources.paths import absolute
from wadpipe.version import LIBRARIES, VERSION

T = TypeVar("T")
Pack = dict[bytes, Product]

FOLDER = ".wadpipe"
MAX_BYTES = 2**30  # of other recipes' files in one cache folder
MAX_FILES = 96
_SUFFIXES = (".stamp", ".pack", ".recent")
_SLACK = 2**21


class Stamp(Struct, frozen=True):
    request: bytes
    record: Record
    output: Seen
    result: BuildResult


@cache
def toolchain() -> bytes:
    """Changes with wadpipe or a library. Asking importlib.metadata would double a no-op build."""
    marks = [VERSION, sys.version]
    for folder in dict.fromkeys(sys.path):
        with suppress(OSError):
            found = (name for name in os.listdir(folder or ".") if name.endswith("-info"))
            marks += sorted(name for name in found if name.lower().partition("-")[0] in LIBRARIES)
    # Two commits installed from git have one version number.
    for folder, subfolders, names in os.walk(os.path.dirname(wadpipe.__file__)):
        subfolders[:] = sorted(name for name in subfolders if name != "__pycache__")
        for name in sorted(names):
            status = os.stat(os.path.join(folder, name))
            marks.append(f"{name} {status.st_size} {status.st_mtime_ns}")
    return hashlib.sha256(ascii(marks).encode()).digest()


class Cache:
    def __init__(self, recipe: str | None) -> None:
        """With no recipe it remembers nothing."""
        self._stem = _stem_for(recipe) if recipe else None
        self._packs: tuple[Pack, Pack] | None = None
        self._live: Pack = {}
        self._stamp: Stamp | None = None
        self._saver: Thread | None = None
        # By identity, with the object, so that its id stays its own.
        self._digests: dict[int, tuple[bytes, bytes]] = {}
        self._old_digests: dict[int, tuple[bytes, bytes]] = {}

    @property
    def is_on(self) -> bool:
        return self._stem is not None

    @property
    def is_empty(self) -> bool:
        return not any(self._load_packs())

    def stamp(self) -> Stamp | None:
        self._stamp = self._stamp or next(iter(self._read(".stamp", Stamp)), None)
        return self._stamp

    def save_stamp(self, stamp: Stamp) -> None:
        self._stamp = stamp
        self._write(".stamp", [stamp])

    def get(self, key: bytes) -> Product | None:
        large, recent = self._load_packs()
        if found := large.get(key) or recent.get(key):
            self.put(key, found)
        return found

    def put(self, key: bytes, product: Product) -> None:
        self._live[key] = product
        # The key stands for the lump that it made, which spares the checks from hashing that.
        # Not so for a map, whose lumps may be the very ones that its key is worked out from.
        if len(product.lumps) == 1:
            data = product.lumps[0].data
            self._digests[id(data)] = data, key

    def key_of(self, parts: Iterable[bytes]) -> bytes:
        whole = hashlib.sha256()
        for part in parts:
            whole.update(len(part).to_bytes(8))
            whole.update(self._digest(part) if len(part) > 256 else part)
        return whole.digest()

    def findings(self, key: bytes) -> Sequence[Diagnostic] | None:
        found = self.get(key)
        return None if found is None else found.notes

    def keep_findings(self, key: bytes, findings: Sequence[Diagnostic]) -> None:
        self.put(key, Product(notes=tuple(findings)))

    def start_saving(self) -> None:
        """Have a thread write a first build's large pack, while the checks run."""
        if self.is_on and self._live and self.is_empty:
            self._packs = dict(self._live), {}
            self._saver = Thread(target=self._write_pack, args=(self._packs[0],))
            self._saver.start()

    def save_products(self, *, is_complete: bool) -> None:
        """Store what this build made. Only a complete build knows what is no longer of use."""
        if self._saver:
            self._saver.join()
        large, recent = self._load_packs()
        live, self._live = self._live, {}
        self._old_digests, self._digests = self._digests, {}
        news = {key: product for key, product in live.items() if key not in large}
        waste = sum(_size(product) for key, product in large.items() if key not in live)
        if is_complete and (not large or waste + sum(map(_size, news.values())) > _SLACK):
            self._packs = live, {}
            self._write_pack(live)
        elif not news.keys() <= recent.keys():
            self._packs = large, news
            self._write(".recent", list(news.items()))

    def _write_pack(self, pack: Pack) -> None:
        self._write(".pack", list(pack.items()))
        self._remove(".recent")
        self._evict()

    def _digest(self, data: bytes) -> bytes:
        known = self._digests.get(id(data)) or self._old_digests.get(id(data))
        self._digests[id(data)] = known = known or (data, hashlib.sha256(data).digest())
        return known[1]

    def _load_packs(self) -> tuple[Pack, Pack]:
        if self._packs is None:
            large, recent = (
                dict(self._read(x, tuple[bytes, Product])) for x in (".pack", ".recent")
            )
            self._packs = large, recent
        return self._packs

    def _read(self, suffix: str, shape: type[T]) -> list[T]:
        if self._stem is None:
            return []
        with (
            suppress(OSError, ValueError, MemoryError),
            open(self._stem + suffix, "rb") as stream,
            mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as mapped,
            memoryview(mapped)[len(toolchain()) : -4] as body,
        ):
            if mapped[: len(toolchain())] == toolchain() and mapped[-4:] == zlib.crc32(
                body
            ).to_bytes(4):
                return msgspec.msgpack.decode(body, type=list[shape])  # type: ignore[valid-type]
        return []

    def _write(self, suffix: str, values: Sequence[object]) -> None:
        if self._stem is None:
            return
        # A file name that is not valid Unicode cannot be stored: such a build is just not stamped.
        with suppress(OSError, UnicodeError, MemoryError):
            if os.path.islink(self._stem + suffix):  # a downloaded project's could lead anywhere
                os.unlink(self._stem + suffix)
            replace_file(self._stem + suffix, _sealed(values))
            folder = os.path.dirname(self._stem)
            # WADPIPE_CACHE_DIR may name a folder that holds a user's files too.
            if all(_is_ours(name) or name.startswith(".") for name in os.listdir(folder)):
                with open(os.path.join(folder, ".gitignore"), "xb") as stream:
                    stream.write(b"*\n")

    def _remove(self, suffix: str) -> None:
        if self._stem is not None:
            with suppress(OSError):
                os.unlink(self._stem + suffix)

    def _evict(self) -> None:
        """Drop the oldest files of other recipes, which may have been renamed or deleted."""
        if self._stem is None:
            return
        with suppress(OSError), os.scandir(os.path.dirname(self._stem)) as entries:
            others = [x for x in entries if _is_ours(x.name) and not x.path.startswith(self._stem)]
            total = 0
            for count, entry in enumerate(sorted(others, key=lambda x: -x.stat().st_mtime), 1):
                total += entry.stat().st_size
                if total > MAX_BYTES or count > MAX_FILES:
                    os.unlink(entry.path)


def _sealed(values: Sequence[object]) -> Iterator[bytes]:
    """A MessagePack array, a value at a time so that no copy of the whole is ever made."""
    head = b"\xdd" + len(values).to_bytes(4)
    checksum = zlib.crc32(head)
    yield toolchain() + head
    for piece in map(msgspec.msgpack.Encoder().encode, values):
        checksum = zlib.crc32(piece, checksum)
        yield piece
    yield checksum.to_bytes(4)


def _stem_for(recipe: str) -> str | None:
    """None if the project's cache folder is a link, which could lead anywhere."""
    recipe = absolute(recipe)
    home = recipe if os.path.isdir(recipe) else os.path.dirname(recipe)
    if recipe.lower().endswith((f"{os.sep}wadpipe.yaml", f"{os.sep}wadinfo.txt")):
        recipe = home  # the same project, whichever way it is named
    shared = os.environ.get("WADPIPE_CACHE_DIR")
    own = os.path.join(os.path.realpath(home), FOLDER)
    if not shared and os.path.normcase(os.path.realpath(own)) != os.path.normcase(own):
        return None
    name = recipe if shared else os.path.relpath(recipe, home)
    tag = hashlib.sha256(os.fsencode(name)).hexdigest()[:16]
    return os.path.join(absolute(shared or os.path.join(home, FOLDER)), f"wadpipe-{tag}")


def _is_ours(name: str) -> bool:
    return name.startswith("wadpipe-") and name.endswith(_SUFFIXES)


def _size(product: Product) -> int:
    return 100 + 400 * len(product.notes) + sum(len(lump.data) for lump in product.lumps)
