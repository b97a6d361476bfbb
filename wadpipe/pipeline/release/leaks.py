"""What a release must not hand out: a game, its art, and the author's private files."""

import io
import os
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from wadpipe.convert.image.sheets import frames_of
from wadpipe.engine.limits import EXPANSION_FLOOR, MAX_ARCHIVE_DEPTH, MAX_EXPANSION
from wadpipe.formats.acs_source import library_sources
from wadpipe.formats.errors import FormatError
from wadpipe.formats.names import upper_name
from wadpipe.formats.pk3.paths import TOP, is_read_by_name, place_of
from wadpipe.formats.pk3.reading import read_zip
from wadpipe.formats.pk3.usage import used_files
from wadpipe.formats.sniff import signature
from wadpipe.formats.wad import Wad
from wadpipe.loaded.archive import Archive
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, WadpipeError, error
from wadpipe.model.grouping import grouped
from wadpipe.model.recipe import Listed, PathRef, Recipe, Release
from wadpipe.model.resource import KIND_FOLDERS
from wadpipe.model.wording import count, some
from wadpipe.pipeline.build.jobs import Job
from wadpipe.pipeline.build.plan import BuildPlan
from wadpipe.pipeline.build.steps import Assembled
from wadpipe.pipeline.release.game_art import ART, GameArt
from wadpipe.pipeline.release.giveaways import OwnFolders, holds_location, holds_password
from wadpipe.sources.folders import path_of, split_glob
from wadpipe.sources.inputs import Inputs, Unhashed, fold, is_glob
from wadpipe.sources.iwads import installed_iwads, is_iwad
from wadpipe.sources.paths import locate
from wadpipe.sources.private import holds_key, is_within, outside_link, plain_text
from wadpipe.sources.selection import Patterns

_SHOWN = 12
_PALETTE_BYTES = 768
_DOCUMENT = re.compile(
    r"[^/]*\.(txt|md|rst|pdf|html?|rtf|nfo|diz)"
    r"|(read[-_ ]?me|licen[cs]e|copying|notice|credits|authors|change(s|log))[^/]*"
)
_GZIP = b"\x1f\x8b\x08"
# Archives that wadpipe cannot look into: each one's mark, with its offset.
_SEALED = ((b"7z\xbc\xaf", 0), (b"Rar!\x1a", 0), (b"\xfd7zXZ", 0), (b"1AY&SY", 4), (b"ustar", 257))


class Part(NamedTuple):
    """A file or a lump of the release, at any depth."""

    names: tuple[str, ...]  # of what holds it, then its own
    data: bytes
    is_sealed: bool = False  # an archive that cannot be opened

    @property
    def label(self) -> str:
        return "/".join(self.names)


def find_leaks(
    plan: BuildPlan, built: Assembled, extras: Mapping[str, str], files: Mapping[str, bytes]
) -> list[Diagnostic]:
    """`files` has the zip's members, and `extras` the place on disk of those in `release.files`."""
    directory, recipe = built.directory, built.recipe
    tops = [Part((x.name,), x.data) for x in directory.files or directory.entries]
    tops += [Part((name,), files[name]) for name in extras]
    parts = list(_Unpacker(sum(len(x.data) for x in tops)).parts(tops))
    kept = {fold(word.text.replace("\\", "/")) for word in recipe.keep or ()}
    unkept = [part for part in parts if fold(part.names[0]) not in kept]
    return [
        *_games(built, parts),
        *_game_data(plan, built, parts),
        *_private_parts(recipe, unkept),
        *_outside_links(built, extras.values()),
        *_unused_files(plan, built),
    ]


def documents(built: Assembled) -> tuple[str, ...]:
    """Those at the top of a PK3, which go in unasked although no engine looks for them."""
    paths = (file.name for file in built.directory.files or ())
    return tuple(x for x in paths if _DOCUMENT.fullmatch(x.lower()) and not is_read_by_name(x))


class _Unpacker:
    """Opens WADs and archives within each other, up to a limit for all of them together."""

    def __init__(self, size: int) -> None:
        self._bytes_left = max(EXPANSION_FLOOR, size * MAX_EXPANSION)

    def parts(self, parts: Iterable[Part]) -> Iterator[Part]:
        for part in parts:
            try:
                inside = self._open(part)
            except (FormatError, zlib.error):
                # A lump may start with PWAD by chance, and the checks report a damaged map.
                yield part._replace(is_sealed=signature(part.data) != "wad")
                continue
            yield part
            if not _is_game(part):
                yield from self.parts(Part((*part.names, name), data) for name, data in inside)

    def _open(self, part: Part) -> list[tuple[str, bytes]]:
        data, found = part.data, signature(part.data)
        if found == "wad":
            inside = [(lump.name, lump.data) for lump in Wad.decode(data).lumps]
        elif found == "zip":
            twice: list[str] = []
            inside = list(read_zip(io.BytesIO(data), twice).items())
            if twice:
                raise FormatError("one of its files hides another")
        elif data.startswith(_GZIP):
            unpacker = zlib.decompressobj(16 + zlib.MAX_WBITS)
            name = part.names[-1].removesuffix(".gz")
            inside = [(name, unpacker.decompress(data, max(self._bytes_left, 0) + 1))]
        elif any(data.startswith(mark, at) for mark, at in _SEALED):
            raise FormatError("wadpipe does not read this kind of archive")
        else:
            return []
        self._bytes_left -= sum(len(data) for _, data in inside)
        if self._bytes_left < 0 or len(part.names) > MAX_ARCHIVE_DEPTH:
            raise FormatError("it unpacks to too much")
        return inside


def _is_game(part: Part) -> bool:
    return signature(part.data) == "wad" and is_iwad(part.names[-1], io.BytesIO(part.data))


def _games(built: Assembled, parts: Iterable[Part]) -> Iterator[Diagnostic]:
    """`iwad-data` speaks for a game that the recipe names, not for any that lies about."""
    settings = built.recipe.release or Release()
    named = {fold(os.path.basename(ref.text.replace("\\", "/"))) for ref in settings.files or ()}
    for part in filter(_is_game, parts):
        if settings.iwad_data and fold(part.names[0]) in named:
            continue
        yield error(
            rules.IWAD_DATA,
            f"the release would hold a whole IWAD, {part.label}",
            built.recipe.file,
            why="a commercial game may not be handed out",
            fix=(
                "move it out of the sources",
                "if its licence allows, name it in `release.files`, with `iwad-data: true`",
            ),
        )


def _game_data(plan: BuildPlan, built: Assembled, parts: Sequence[Part]) -> Iterator[Diagnostic]:
    recipe = built.recipe
    if recipe.release and recipe.release.iwad_data:
        return
    left = {part.data: part for part in parts if not _is_game(part)}
    # What the build itself took from the game counts, however plain it is or `repair` has made it.
    taken = {x.data: x.name for x in built.directory.entries if x.inherited and x.kind in ART}
    taken.pop(b"", None)
    playpals = (x.data for x in parts if place_of(x.names[-1]) == (TOP, "PLAYPAL"))
    palettes = [plan.palette, *(x[:_PALETTE_BYTES] for x in playpals if len(x) >= _PALETTE_BYTES)]
    for game in [built.base] if built.base else _installed_games(recipe):
        art, found, copiers = GameArt(game, palettes), [], []
        edited = _edited_copies(plan, built, art)
        for data, part in list(left.items()):
            original = taken.get(data) or edited.get(data) or art.original_of(data)
            if original:
                own = _lump_name(part.names[-1])
                found.append(part.label if own == original else f"{part.label} (its {original})")
                frames = (row for row in built.report.renamed if row.kind != "sprites")
                copiers += [row.source for row in frames if row.new == own]
                del left[data]
        if found:
            name, fix = os.path.basename(game.directory.file), "replace those too"
            if copiers:
                fix += (
                    f", or undo what {some(dict.fromkeys(copiers))} changes of the game's "
                    "animations and switches, for which it gets copies of their frames"
                )
            yield error(
                rules.IWAD_DATA,
                f"the release would hold data from {name}: {some(found, shown=_SHOWN)}",
                recipe.file,
                why="a commercial game's art may not be handed out, in any format, "
                "even to finish an animation or a frame",
                fix=f"{fix}; or, if its licence allows, set `iwad-data: true` under `release`",
            )


def _edited_copies(plan: BuildPlan, built: Assembled, art: GameArt) -> dict[bytes, str]:
    """The name of the game's art that each lump was, before options flipped or recoloured it."""
    entries = built.directory.files or built.directory.entries
    shipped = {x.origin for x in entries}
    edited = grouped(
        ((item.origin, item.cell and item.cell.cut), item)
        for item in plan.jobs
        if item.origin in shipped and (item.options.edits or (item.cell and item.cell.cut.grid))
    )
    by_name, by_file = {}, {}
    for items in edited.values():
        originals = _originals([plan.jobs[item] for item in items], art)
        for item, original in zip(items, originals, strict=True):
            by_name[item.origin, item.name] = original
            if original:
                by_file[item.origin] = original
    copies = {}
    for each in entries:
        # A lump that was renamed may be any of its file's pictures.
        if original := by_name.get((each.origin, _lump_name(each.name)), by_file.get(each.origin)):
            copies[each.data] = original
    return copies


def _originals(jobs: Sequence[Job], art: GameArt) -> list[str | None]:
    """One for each of the jobs, which take one file apart in one way."""
    first = jobs[0]
    data = first.lumps[0].data if first.lumps else Unhashed().read(first.path)
    if not first.cell:
        return [art.original_of(data)] * len(jobs)
    found = [art.original_of_frame(x.raster) for x in frames_of(data, first.cell.cut)]
    if first.cell.cut.grid:
        return [next(filter(None, found), None)] * len(jobs)
    return [found[job.cell.number] for job in jobs if job.cell]


def _lump_name(path: str) -> str:
    return upper_name(path.rpartition("/")[2].partition(".")[0])


def _installed_games(recipe: Recipe) -> Iterator[Archive]:
    output = path_of(recipe.output, Inputs()) if recipe.output else ""
    for path in installed_iwads(recipe.folder):
        if os.path.realpath(path) == os.path.realpath(output):
            continue
        try:
            if Unhashed().parse(path, "this WAD", partial(is_iwad, path)):
                yield Archive.of(Unhashed().wad(path), path)
        except WadpipeError:
            continue  # nothing can have been taken from a game that cannot be read


def _private_parts(recipe: Recipe, parts: Iterable[Part]) -> Iterator[Diagnostic]:
    """What only its content gives away."""
    folders = OwnFolders(recipe.folder)
    for part in parts:
        if part.is_sealed:
            what = f"wadpipe cannot look inside {part.label}"
            why, fix = "it may hold a game or private files", "unpack it, or make it a plain zip"
        elif holds_key(part.data):
            what = f"the release would hold a private key, in {part.label}"
            why, fix = "anyone who has it can act as you", "move it out of the sources"
        elif holds_password(part.data):
            what = f"the release would hold a password or an access token, in {part.label}"
            why, fix = "anyone who has it can act as you", "move it out of the sources"
        elif holds_location(part.data):
            what = f"{part.label} says where it was photographed"
            why = "its GPS position may tell everyone where you live"
            fix = "export it again without metadata, such as EXIF and XMP"
        elif folders.is_named_in(part.data):
            what = f"{part.label} names a folder of this computer"
            why, fix = "it would tell everyone your folders and user name", "take the path out"
            if not plain_text(part.data):
                fix = "export it again without metadata, such as XMP, tags and comments"
        else:
            continue
        keep = f"add `{part.names[0]}` to `keep` to hand it out as it is"
        yield error(rules.PRIVATE_FILE, what, recipe.file, why=why, fix=(fix, keep))


def _outside_links(built: Assembled, extras: Iterable[str]) -> Iterator[Diagnostic]:
    """For raw lumps and extra files. A PK3's folder has been through this as it was read."""
    recipe, inputs = built.recipe, Inputs()
    files = list(extras)
    if built.directory.files is None:
        files += [x.origin.file for x in built.directory.entries if x.kind == "lumps"]
    places = [inputs.real(recipe.folder or ".")]
    for ref in _named_paths(recipe):
        path = path_of(split_glob(ref)[0] if is_glob(ref.text) else ref, inputs)
        places.append(inputs.real(locate(inputs, path) or path))
    for file in dict.fromkeys(files):
        real = inputs.real(file)
        is_linked = os.path.normcase(real) != os.path.normcase(os.path.abspath(file))
        if is_linked and not is_within(real, places):
            yield outside_link(file, inputs, "name the place that it leads to in the recipe")


def _named_paths(recipe: Recipe) -> Iterator[PathRef]:
    refs = [recipe.palette, recipe.defswani]
    for level in recipe.levels:
        refs += [level.wad, *(level.later_wads or ())]
    if recipe.release:
        refs += recipe.release.files or ()
    for source in recipe.sources:
        refs += [source.wad, source.folder, source.decohack, *source.acs]
        refs += [entry.path for entry in source.listed if isinstance(entry, Listed)]
    return filter(None, refs)


def _unused_files(plan: BuildPlan, built: Assembled) -> Iterator[Diagnostic]:
    """A PK3's folder goes in whole, so it can hold anything that its author has left there."""
    if built.directory.files is None:
        return
    from_folders = {
        x.origin.file for each in plan.sources if each.source.folder for x in each.entries
    }
    files = {file.name: file for file in built.directory.files}
    stock = built.base.own_names if built.base else ()
    used = used_files(files, lambda path: files[path].data, stock)
    used |= library_sources({path: file.data for path, file in files.items()})
    keep, unused = Patterns(built.recipe.keep or ()), []
    for path, file in files.items():
        if (
            path in used
            or file.origin.file not in from_folders
            or _DOCUMENT.fullmatch(path.lower())
        ):
            continue
        place = place_of(path)
        kind = KIND_FOLDERS.get(path.partition("/")[0].lower(), "lumps")
        if not keep.match(kind, place.name if place else upper_name(path), path):
            unused.append(path)
    if unused:
        yield error(
            rules.UNUSED_FILE,
            f"no engine reads, and no script names, {count(len(unused), 'file')}: "
            + some(_by_folder(unused, files), shown=3 * _SHOWN),
            built.recipe.file,
            why="they may be private, and a release cannot be taken back",
            fix="list each file or its folder under the source's `exclude`, "
            "or under `keep` to hand it out",
            subjects=unused,
        )


def _by_folder(unused: list[str], every: Iterable[str]) -> list[str]:
    """If there are many, the highest folder that holds nothing else stands for its files."""
    if len(unused) <= _SHOWN:
        return unused
    needed = {x[: at + 1] for x in set(every) - set(unused) for at, c in enumerate(x) if c == "/"}
    names = []
    for path in unused:
        folders = (path[: at + 1] for at, char in enumerate(path) if char == "/")
        names.append(next((folder for folder in folders if folder not in needed), path))
    return list(dict.fromkeys(names))
