"""Find out what a source holds. What needs no conversion is read at once."""

import io
import os
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import TYPE_CHECKING

from msgspec import Struct, structs

from wadpipe.convert.importers import IMPORTERS, Importer
from wadpipe.engine.games import Game
from wadpipe.engine.limits import MAX_MEDIA_BYTES
from wadpipe.engine.targets import VANILLA, Target
from wadpipe.formats.animated import Animation, encode_animated
from wadpipe.formats.names import name_fault, upper_name
from wadpipe.formats.picture.marks import may_have_frames
from wadpipe.formats.pk3 import is_pk3
from wadpipe.formats.pk3.paths import is_embedded
from wadpipe.formats.scripts.table import CUMULATIVE
from wadpipe.formats.wad import Wad
from wadpipe.loaded.archive import Archive
from wadpipe.loaded.ranges import parse_marker
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, WadpipeError, error, gives_up
from wadpipe.model.options import NO_OPTIONS, Options
from wadpipe.model.recipe import Inline, Lettering, Listed, Source
from wadpipe.model.report import Explained
from wadpipe.model.resource import KIND_FOLDERS, SPACES, Kind, Resource, patches_of
from wadpipe.sources.deutex import DeutexTree
from wadpipe.sources.dimgconv import with_metadata
from wadpipe.sources.editing import WadEdits, only_nudges, without_idle_edits
from wadpipe.sources.folders import find, folder_items, in_order, listed_items, path_of
from wadpipe.sources.inputs import Inputs, fold
from wadpipe.sources.items import Item, item_at, split_suffix, takes_frames, unusable
from wadpipe.sources.opening import LumpReader, decode_wad
from wadpipe.sources.options import OptionRules
from wadpipe.sources.packed import read_packed
from wadpipe.sources.paths import locate
from wadpipe.sources.selection import Renames, Selection
from wadpipe.sources.split_maps import rejoined
from wadpipe.sources.strays import Stray

if TYPE_CHECKING:
    from wadpipe.formats.pk3.reading import Members
    from wadpipe.sources.frames import FrameReader
    from wadpipe.sources.placing import ModFolder

_TABLE = "ANIMATED"
_PICTURES = ("sprites", "patches", "graphics")


class SourcePlan(Struct):
    source: Source
    name: str
    selection: Selection
    entries: list[Resource | Item]  # an Item has yet to be converted
    keeps_paths: bool = False  # its files go into a PK3 as they are
    left_out: Sequence[Explained] = ()  # a PK3 folder's private files
    order: Sequence[str] = ()  # an archive's files, as their origins name them


class Output(Struct, frozen=True):
    """What a source must know of the file that it goes into."""

    target: Target = VANILLA
    keeps_paths: bool = False
    project_files: Callable[[], Sequence[str]] = tuple  # which a source folder leaves out
    sheets: Collection[str] = ()  # see `spoken_for`


_PLAIN_WAD = Output()


class SourceReader:
    def __init__(
        self,
        source: Source,
        selection: Selection,
        base: Archive | None,
        inputs: Inputs,
        game: Game,
        output: Output = _PLAIN_WAD,
    ) -> None:
        self._output = output
        self.problems: list[Diagnostic] = []
        self.strays: list[Stray] = []
        self.files: list[str] = []  # all that the source stands for, selected or not
        self._source = source
        self._selection = selection
        self._base = base
        self._game = game
        self._inputs = inputs
        self._rules = OptionRules(source)
        self._lumps = LumpReader(inputs, self.problems, game, base, deutex=source.deutex)
        self._entries: list[Resource | Item] = []
        self._plan = SourcePlan(source, str(source.origin), selection, self._entries)
        self._names: dict[tuple[str, str], Origin] = {}
        self._animations: list[tuple[Animation, Sequence[Item]]] = []  # each with its frames

    def plan(self) -> SourcePlan:
        source = self._source
        ref = source.wad or source.folder
        plan = self._plan
        try:
            if ref:
                plan.name = self._iwad_as_source() or find(ref, self._inputs)
            if source.wad:
                self._add_packed(plan.name)
            elif source.folder and (self._output.keeps_paths or self._has_scripts(plan.name)):
                self._add_whole_folder(plan.name)
            elif source.folder:
                has_ranges = self._output.target.actor_scripts
                where = source.folder, self._inputs, self._game, self.strays
                self._add_files(folder_items(*where, self._wants, has_ranges=has_ranges))
            elif source.decohack:
                from wadpipe.sources.decohack import decohack_item

                self._add_items([decohack_item(source.decohack, self._inputs)])
            elif source.deutex:
                self._add_wadinfo([each for each in source.listed if isinstance(each, Listed)])
            else:
                self._add_listed()
        except WadpipeError as failure:
            self.problems += failure.diagnostics
        else:
            self._add_animations()
            self.problems += self._rules.findings()
        return plan

    def _iwad_as_source(self) -> str | None:
        """`wad: doom2.wad` means the recipe's IWAD, wherever that was found."""
        ref, iwad = self._source.wad, self._base.directory.file if self._base else ""
        if not ref or fold(ref.text) != fold(os.path.basename(iwad)):
            return None
        return locate(self._inputs, path_of(ref, self._inputs)) or iwad

    def _is_sheet(self, file: str) -> bool:
        return bool(self._output.sheets) and fold(os.path.abspath(file)) in self._output.sheets

    def _wants(self, kind: Kind) -> bool:
        return not self._selection.rules_out(kind, None)

    def _add_listed(self) -> None:
        for entry in self._source.listed:
            try:
                if isinstance(entry, Inline):
                    texture = entry.texture
                    self._add(
                        Resource("textures", texture.name, b"", entry.origin, texture=texture)
                    )
                elif isinstance(entry, Lettering):
                    self._add_items([_text_item(entry)])
                else:
                    self._add_files(listed_items(entry, self._inputs, self._game, self.strays))
            except WadpipeError as failure:
                self.problems += failure.diagnostics
                if gives_up(self.problems, self._source.origin.file):
                    return

    def _add_wadinfo(self, entries: list[Listed]) -> None:
        tree = DeutexTree(self._inputs)
        self._lumps.claimed_maps.update(x.name for x in entries if x.kind == "maps")
        self._add_items(tree.items(entries, self.problems))
        used = [name for x in self._entries if isinstance(x, Resource) for name in patches_of(x)]
        self._entries[:] = _without_redefined(self._entries)
        if used and self._source.wadinfo:
            known = {x.name for x in self._entries if x.kind in _PICTURES}
            known.update(x.name for x in (self._base.resources if self._base else ()))
            wanted = [name for name in dict.fromkeys(used) if name not in known]
            self._add_items(tree.unlisted_patches(self._source.wadinfo.folder, wanted))

    def _add_packed(self, path: str) -> None:
        twice: list[str] = []
        path, found = read_packed(path, self._inputs, twice)
        if isinstance(found, Wad):
            self._add_wad(found, path)
            return
        from wadpipe.loaded.pk3 import wads_in
        from wadpipe.sources import archives

        self.problems += archives.replaced(path, twice)
        if not self._output.keeps_paths:
            self._add_flattened(found, path, None)
            return
        members = archives.for_pk3(found, path)
        self.problems += archives.unopened(path, members)
        wads = wads_in(path, list(members))
        files = {name: f"{path}/{name}" for name in members if name not in wads}
        self._add_by_path(files, {files[x]: members[x] for x in files}.__getitem__, None)
        self._plan.keeps_paths = not wads
        self._plan.order = [f"{path}/{name}" for name in members]
        self._add_wads({f"{path}/{name}": members[name] for name in wads})

    def _has_scripts(self, root: str) -> bool:
        """Whether the folder is laid out as a PK3, with scripts at its top that nothing lists."""
        if not self._output.target.archives or self._inputs.probe(root) != "folder":
            return False
        from wadpipe.sources.pk3_folder import has_scripts

        return has_scripts(root, self._inputs, self._output.project_files)

    def _add_whole_folder(self, root: str) -> None:
        from wadpipe.sources.archives import read_used
        from wadpipe.sources.pk3_folder import Pk3Folder
        from wadpipe.sources.placing import ModFolder

        walk = Pk3Folder(root, self._source, self._selection, self._inputs, self.strays)
        files = walk.files(self._output.project_files())
        files = {path: file for path, file in files.items() if not self._is_sheet(file)}
        self._plan.left_out = walk.left_out
        self.files += files.values()
        folder = ModFolder(
            files,
            lambda path: self._inputs.read(files[path]),
            self._base,
            cache(lambda path: self._is_animation(files[path])),
        )
        if not self._output.keeps_paths:
            kept = {path: file for path, file in files.items() if not self._is_excluded(path)}
            members = read_used(kept, self._inputs.read, folder, self._base)
            self._add_flattened(members, root, folder)
            return
        self._plan.keeps_paths = True
        raw = {path: file for path, file in files.items() if folder.needs_making(path)}
        self._add_by_path({x: files[x] for x in files if x not in raw}, self._inputs.read, folder)
        if raw:
            lumps = (x for x in self._entries if x.name not in CUMULATIVE)
            self._names |= {(_space(x), x.name): x.origin for x in lumps}
            made = (item_at(x, raw[x], self._game) for x in raw if not self._is_excluded(x))
            self._add_files(in_order(made))

    def _is_animation(self, file: str) -> bool:
        if not self._inputs.has_frames(file):
            return False
        self._inputs.digest(file)  # it may be saved as a still
        return True

    def _is_excluded(self, path: str) -> bool:
        kind = KIND_FOLDERS.get(path.partition("/")[0].lower(), "lumps")
        return bool(self._selection.exclude.match(kind, upper_name(path), path))

    def _add_flattened(self, members: "Members", file: str, folder: "ModFolder | None") -> None:
        from wadpipe.loaded.pk3 import is_bundle, wads_in
        from wadpipe.sources import archives

        flat = archives.flattened(members, file, self._game, self._base, self.problems, folder)
        paths = list(flat.members)
        wads = list(filter(is_embedded, paths)) if folder else wads_in(file, paths)
        items = archives.archive_items(flat, file, wads, self._game, self.problems)
        inner = {f"{file}/{path}": flat.members[path] for path in wads}
        if folder:
            self._add_files([archives.from_folder(x, folder, self._game) for x in items])
            self._add_wads({os.path.normpath(path): data for path, data in inner.items()})
        elif is_bundle(file, paths):  # a patch that came with a WAD loads after it
            self._add_wads(inner)
            self._add_items(items)
        else:
            self._add_items(map(archives.in_place, items) if is_pk3(file) else items)
            self._add_wads(inner)

    def _add_by_path(
        self, files: dict[str, str], read: Callable[[str], bytes], folder: "ModFolder | None"
    ) -> None:
        from wadpipe.sources.pk3 import Pk3Reader

        given = self._output.target, self._game, self._rules, self._selection, self._base
        self._entries += Pk3Reader(*given, self.problems, folder, self._source).entries(files, read)

    def _add_wads(self, wads: dict[str, bytes]) -> None:
        for file, data in wads.items():
            self._add_wad(decode_wad(data, file), file)

    def _add_wad(self, wad: Wad, file: str) -> None:
        archive = Archive.of(wad, file, self._base)
        resources = rejoined(archive.resources, self.problems)
        self.problems += archive.warnings
        if self._rules.is_empty:
            self._entries += resources
            return
        edits = WadEdits(archive, self._source, self._base)
        for each in resources:
            label = f"{each.kind}/{each.name}"
            item = Item(
                each.kind, each.name, edits.importer(each), each.origin, label, data=each.data
            )
            options = self._options(item)
            if each.members:
                self._entries.append(structs.replace(each, options=options))
            else:
                self._entries.append(edits.entry(each, item, options))
        self.problems += edits.findings()

    def _add_files(self, items: list[Item]) -> None:
        is_whole = self._source.folder is not None
        given = self._inputs, self._game, self.problems
        items = [x for x in items if x.is_named or x.cell or not self._is_sheet(x.origin.file)]
        for item in with_metadata(items, *given, is_whole=is_whole):
            if item.cell or self._is_animated(item):
                self._add_frames(item)
            else:
                self._add_items([item])

    def _is_animated(self, item: Item) -> bool:
        if item.is_named and item.kind != "sprites":  # maps use the name that the recipe gives
            return False
        if not takes_frames(item.kind, item.name, split_suffix(item.origin.file)[1]):
            return False
        if self._selection.rules_out(item.kind, item.name):
            return False
        if item.data is None:
            return self._inputs.has_frames(item.origin.file)
        return may_have_frames(io.BytesIO(item.data))

    def _add_frames(self, item: Item) -> None:
        try:
            frames = self._frame_reader.frames(item)
        except WadpipeError as failure:
            self.problems += failure.diagnostics
            return
        before = len(self._entries)
        self._add_items(frames.items)
        if frames.animation:
            taken = len(self._entries) - before
            if taken == len(frames.items):
                self._animations.append((frames.animation, frames.items))
            elif taken > 1:
                self.problems.append(frames.partly_taken(taken))

    @cached_property
    def _frame_reader(self) -> "FrameReader":
        from wadpipe.sources.frames import FrameReader

        given = self._inputs, self._game, self._output.target, self._base
        return FrameReader(*given, Renames(self._source.rename), self.problems)

    def _add_animations(self) -> None:
        """They come first, so that the rows that the author wrote have the last word."""
        if not self._animations:
            return
        timed = self._frame_reader.timed_by_number(self._entries)
        by_file: dict[str, list[Animation]] = {}
        held: set[Item] = set()
        for row, frames in self._animations:
            if (row.surface, row.first) in timed:  # the script's `pic 2` is the file's second frame
                held.update(each for each in frames if each.repeats)
            else:
                by_file.setdefault(frames[0].origin.file, []).append(row)
        self._entries[:] = [x for x in self._entries if isinstance(x, Resource) or x not in held]
        self._entries[:0] = [
            Resource(
                "lumps", _TABLE, encode_animated(rows), Origin(file, 0, _TABLE), converted=True
            )
            for file, rows in by_file.items()
        ]

    def _add_items(self, items: Iterable[Item]) -> None:
        for item in items:
            self.files.append(item.origin.file)
            item.importer = item.importer or self._by_content(item)
            holds_many = item.importer is not None and item.importer.holds_many
            item.options = self._options(item)
            item.options = without_idle_edits(item, self._source)
            if item.is_finished and (item.options == NO_OPTIONS or only_nudges(item.options)):
                item.options = structs.replace(item.options, format="keep")
            if item.offset and item.importer and "offset" in item.importer.options:
                item.options = Options(offset=item.offset).overlaid(item.options)
            if self._selection.rules_out(item.kind, None if holds_many or item.slot else item.name):
                continue
            try:
                if item.importer is None:
                    if self._inputs.probe(item.origin.file) == "absent":
                        self._inputs.read(item.origin.file)  # for the error of a broken link
                    raise WadpipeError(unusable(item))
                if not holds_many:
                    _check_name(item)
                for entry in self._lumps.open(item):
                    self._add(entry, item)
            except WadpipeError as failure:
                self.problems += failure.diagnostics

    def _by_content(self, item: Item) -> Importer | None:
        from wadpipe.sources.content import importer_by_content

        with suppress(WadpipeError):  # it is reported as a file that nothing takes
            data = self._inputs.read(item.origin.file, MAX_MEDIA_BYTES)
            found = importer_by_content(item.kind, data, split_suffix(item.origin.file)[1])
            item.data = data if found and not found.function else None
            return found
        return None

    def _options(self, item: Item) -> Options:
        if item.options is NO_OPTIONS and self._rules.is_empty:
            return NO_OPTIONS
        use = item.importer.options if item.importer else ()
        lump = f"{item.kind}/{self._game.song(item.slot) or item.repeats or item.name}"
        path = item.label
        if self._source.deutex and path:  # its label is the file's name alone
            path = f"{os.path.basename(os.path.dirname(item.origin.file))}/{path}"
        options = self._rules.options(use, path, lump, item.options, item.origin)
        return options.overlaid(self._rules.by_name(use, lump)) if item.cell else options

    def _add(self, entry: Resource | Item, item: Item | None = None) -> None:
        # What holds many has no names until it is converted.
        is_unnamed = isinstance(entry, Item) and entry.importer and entry.importer.holds_many
        may_repeat = is_unnamed or (item is not None and item.duplicate)
        is_cumulative = entry.name in CUMULATIVE  # of which each file counts, but only once
        if not may_repeat and not (is_cumulative and item and item.is_named):
            space = str(entry.origin) if is_cumulative else _space(entry)
            first = self._names.setdefault((space, entry.name), entry.origin)
            if first is not entry.origin:
                # `[last.png, '*.png']` takes that file once, where it is first listed.
                if first != entry.origin or item is None or item.is_named or item.kind == "maps":
                    self.problems.append(made_twice(entry.name, first, entry.origin))
                return
        self._entries.append(entry)


def _text_item(entry: Lettering) -> Item:
    data, label = f"{entry.name}\n{entry.text.text}".encode(), f"graphics/{entry.name}"
    given = IMPORTERS["text"], entry.text.origin, label, entry.options, data
    return Item("graphics", entry.name, *given, is_named=True)


def share_options(readers: Sequence[SourceReader]) -> None:
    """An option need have its effect in only one of the files that one source stands for."""
    of_options = (rules.NO_MATCH.name, rules.UNUSED_OPTION.name)
    idle = set(readers[0].problems).intersection(*(each.problems for each in readers))
    for reader in readers:
        reader.problems = [x for x in reader.problems if x.rule not in of_options or x in idle]
        idle = set()


def _without_redefined(entries: list[Resource | Item]) -> list[Resource | Item]:
    """DeuTex keeps only a table's last definition of a texture, in that one's place.

    See TXUdefineCurTex. With both in the table, the engine would draw the first.
    """
    kept, defined = [], set()
    for entry in reversed(entries):
        if isinstance(entry, Resource) and entry.texture:
            if (entry.table, entry.name) in defined:
                continue
            defined.add((entry.table, entry.name))
        kept.append(entry)
    return kept[::-1]


def made_twice(name: str, first: Origin, second: Origin) -> Diagnostic:
    return error(
        rules.DUPLICATE_NAME,
        f"{name} is made from both {first} and {second}",
        second,
        why="the engine would use only one of them",
        fix="delete or rename one; to override on purpose, put it in a later source",
    )


def _space(entry: Resource | Item) -> str:
    return entry.space if isinstance(entry, Resource) else entry.options.range or SPACES[entry.kind]


def _check_name(item: Item) -> None:
    if fault := name_fault(item.name):
        why = "a lump's name is its file's, and cutting it short could make two files one lump"
        fix = f"rename the file, or name the lump in the recipe: `{item.kind}: {{NAME: path}}`"
        raise WadpipeError(error(rules.BAD_NAME, fault, item.origin, why=why, fix=fix))
    if "_" in item.name and parse_marker(item.name, b"data"):
        why = "wadpipe writes the markers itself, and a stray one would cut a range short"
        raise WadpipeError(
            error(rules.BAD_NAME, f"{item.name} is a marker", item.origin, why=why, fix="remove it")
        )
