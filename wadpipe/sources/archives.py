"""PK3 and ZIP files: kind folders as in a source folder, and WADs at the top."""

import lzma
import zipfile
import zlib
from typing import BinaryIO

from wadpipe.convert.importers import stored, usual
from wadpipe.engine import limits
from wadpipe.engine.games import Game
from wadpipe.formats.errors import FormatError, LimitError
from wadpipe.formats.names import name_fault, name_from_stem
from wadpipe.formats.scripts.table import CUMULATIVE, DATA_LUMPS
from wadpipe.formats.sniff import signature
from wadpipe.model.diagnostic import Diagnostic, Origin, warning
from wadpipe.model.options import Options
from wadpipe.model.resource import KIND_FOLDERS, KINDS
from wadpipe.sources.folders import by_name
from wadpipe.sources.items import Item, file_item
from wadpipe.sources.paths import is_hidden, is_junk, shelf_of
from wadpipe.sources.strays import shelved

Members = dict[str, bytes]

_RANGE_FOLDERS = {"hires": "HI", "acs": "A", "voices": "V", "voxels": "VX"}
_ZIP_FAULTS = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, OverflowError),
    *(RuntimeError, ValueError),  # passwords, odd methods, undecodable names
)


def read_archive(stream: BinaryIO, twice: list[str] | None = None) -> Members:
    """Each file's bytes by path, never unpacked to disk. `twice` gets the paths that clash."""
    size = stream.seek(0, 2)
    try:
        with zipfile.ZipFile(stream) as archive:
            files = [x for x in archive.infolist() if not x.filename.endswith(("/", "\\"))]
            _check_expansion(files, size)
            members: Members = {}
            for each in files:
                # zipfile cuts a name short at a NUL, which may leave nothing.
                path = (each.filename or each.orig_filename).replace("\\", "/").removeprefix("./")
                data = _unpack(archive, each)
                if members.get(path, data) != data and twice is not None and not _is_litter(path):
                    twice.append(path)
                members[path] = data
            return members
    except FormatError:
        raise
    except _ZIP_FAULTS as cause:
        raise FormatError(str(cause) or "it ends too soon") from None


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # In small steps: zipfile inflates all that it is asked for before it looks at the stated size.
    with archive.open(member) as stream:
        return b"".join(iter(lambda: stream.read(2**16), b""))


def _check_expansion(files: list[zipfile.ZipInfo], size: int) -> None:
    total = sum(each.file_size for each in files)
    limit = min(limits.MAX_WAD_BYTES, max(limits.EXPANSION_FLOOR, size * limits.MAX_EXPANSION))
    if total > limit:
        raise LimitError(f"its {size:,} bytes unpack to {total:,}, and the limit is {limit:,}")
    if len(files) > limits.MAX_LUMPS:
        raise LimitError(f"it holds {len(files):,} files, and the limit is {limits.MAX_LUMPS:,}")


def replaced(where: str) -> Diagnostic:
    what = "left out: an earlier file of the archive with this same path"
    why, fix = "only the last one is read", "make the archive again, with one file for each path"
    return warning("left-out", what, where, why=why, fix=fix)


def _is_litter(path: str) -> bool:
    return is_junk(path.rpartition("/")[2]) or bool(shelf_of(path, is_hidden))


def unwrapped(members: Members, file: str, notes: list[Diagnostic]) -> Members:
    """Without litter, and without the one folder that zipping a folder puts round everything."""
    shelves = {path: shelf_of(path) for path in members if not _is_litter(path)}
    notes += [shelved(f"{file}/{x}").warning for x in dict.fromkeys(shelves.values()) if x]
    members = {path: members[path] for path, shelf in shelves.items() if not shelf}
    tops = {path.partition("/")[0] + path.partition("/")[1] for path in members}
    top = tops.pop() if len(tops) == 1 else ""
    if top.endswith("/") and top[:-1].lower() not in {*KIND_FOLDERS, *_RANGE_FOLDERS}:
        return {path.removeprefix(top): data for path, data in members.items()}
    return members


def embedded_wads(members: Members) -> list[str]:
    return sorted(path for path in members if "/" not in path and path.lower().endswith(".wad"))


def archive_items(members: Members, file: str, game: Game, notes: list[Diagnostic]) -> list[Item]:
    wads = embedded_wads(members)
    items = []
    for path, data in members.items():
        if path in wads:
            continue
        item = _item(path, data, game, beside_wad=bool(wads))
        if isinstance(item, str):
            why = "a WAD has only a flat list of lumps with names of up to 8 characters"
            fix = "if it is needed, load the archive itself beside the mod"
            notes.append(
                warning("left-out", f"left out: {item}", f"{file}/{path}", why=why, fix=fix)
            )
        else:
            # Ports let a later file of an archive replace an earlier one of the same name.
            item.origin, item.data, item.duplicate = Origin(f"{file}/{path}"), data, True
            items.append(item)
    return [item for kind in KINDS for item in by_name([x for x in items if x.kind == kind])]


def _item(path: str, data: bytes, game: Game, beside_wad: bool) -> Item | str:
    """The item, or why there can be none."""
    folder = path.partition("/")[0].lower() if "/" in path else ""
    if folder and folder not in KIND_FOLDERS and folder not in _RANGE_FOLDERS:
        return f"{folder}/ has no counterpart in a WAD"
    item = file_item(KIND_FOLDERS.get(folder, "lumps"), path, path, game)
    if folder in _RANGE_FOLDERS:
        item.options = Options(range=_RANGE_FOLDERS[folder])
    if not folder and (head := name_from_stem(path.partition(".")[0])) in CUMULATIVE:
        item.name = head  # DECORATE.monsters.txt
    if not folder and beside_wad and item.name not in DATA_LUMPS:
        return "it is a file that came with the WAD, not a lump"
    if item.importer is None:  # ports go by content, and many files in a PK3 have no suffix
        item.importer = usual(item.kind) if signature(data) else stored(item.kind)
    return (not item.importer.holds_many and name_fault(item.name)) or item
