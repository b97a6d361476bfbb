"""Find out what a source holds. What needs no conversion is read at once."""

import os
import struct
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from msgspec import Struct, structs

from wadpipe.engine.lumps import CUMULATIVE, TABLES
from wadpipe.engine.slots import parse_slot
from wadpipe.engine.targets import Game
from wadpipe.formats.errors import FormatError
from wadpipe.formats.names import name_fault
from wadpipe.formats.sniff import picture_header, signature
from wadpipe.formats.texturetext import parse_textures
from wadpipe.formats.wad import Wad, read_lumps
from wadpipe.merging.equality import patches_of
from wadpipe.merging.renaming import named
from wadpipe.merging.selecting import Selection
from wadpipe.model.diagnostic import Diagnostic, Origin, WadpipeError, error, unreadable, warning
from wadpipe.model.options import NO_OPTIONS, Options, resolve_offset
from wadpipe.model.recipe import Inline, Listed, Source
from wadpipe.model.resource import Resource, space_of
from wadpipe.sources.base import Base
from wadpipe.sources.classify import classify
from wadpipe.sources.deutex import DeutexTree
from wadpipe.sources.folders import find, folder_items, listed_items
from wadpipe.sources.inputs import Inputs
from wadpipe.sources.items import Item, road_for, split_suffix, unusable
from wadpipe.sources.markers import parse_marker
from wadpipe.sources.project import as_text
from wadpipe.sources.tuning import Tuner

_PICTURES = ("sprites", "patches", "graphics")


class Plan(Struct):
    source: Source
    name: str
    selection: Selection
    entries: list[Resource | Item]  # an Item has yet to be converted


class Planner:
    def __init__(
        self, source: Source, selection: Selection, base: Base | None, inputs: Inputs
    ) -> None:
        self.problems: list[Diagnostic] = []
        self._source = source
        self._selection = selection
        self._base = base
        self._game: Game = base.game if base else "doom2"
        self._inputs = inputs
        self._tuner = Tuner(source)
        self._entries: list[Resource | Item] = []
        self._names: dict[tuple[str, str], Origin] = {}

    def plan(self) -> Plan:
        source = self._source
        ref = source.wad or source.folder
        name = str(source.origin)
        try:
            if ref:
                name = find(ref, self._inputs)
            if source.wad:
                self._add_packed(name)
            elif source.folder:
                self._add_items(folder_items(source.folder, self._inputs, self._game))
            elif source.deutex:
                self._add_wadinfo([each for each in source.listed if isinstance(each, Listed)])
            else:
                self._add_listed()
        except WadpipeError as failure:
            self.problems += failure.diagnostics
        else:
            self.problems += self._tuner.findings()
        return Plan(source, name, self._selection, self._entries)

    def _add_listed(self) -> None:
        for entry in self._source.listed:
            try:
                if isinstance(entry, Inline):
                    texture = entry.texture
                    self._add(
                        Resource("textures", texture.name, b"", entry.origin, texture=texture)
                    )
                else:
                    self._add_items(listed_items(entry, self._inputs, self._game))
            except WadpipeError as failure:
                self.problems += failure.diagnostics

    def _add_wadinfo(self, entries: list[Listed]) -> None:
        tree = DeutexTree(self._inputs)
        self._add_items(tree.items(entries, self.problems))
        used = [name for x in self._entries if isinstance(x, Resource) for name in patches_of(x)]
        if used:
            known = {x.name for x in self._entries if x.kind in _PICTURES}
            known.update(x.name for x in (self._base.resources if self._base else ()))
            wanted = [name for name in dict.fromkeys(used) if name not in known]
            self._add_items(
                tree.unlisted_patches(os.path.dirname(self._source.origin.file), wanted)
            )

    def _add_packed(self, path: str) -> None:
        found = self._inputs.parse(path, "this WAD or archive", _read_packed)
        if isinstance(found, Wad):
            self._add_wad(found, path)
            return
        from wadpipe.sources import archives

        members = archives.unwrapped(found)
        for name in archives.embedded_wads(members):
            self._add_wad(_decode_wad(members[name], f"{path}/{name}"), f"{path}/{name}")
        self._add_items(archives.archive_items(members, path, self._game, self.problems))

    def _add_wad(self, wad: Wad, file: str) -> None:
        resources, notes = classify(wad.lumps, file, self._base.resources if self._base else ())
        self.problems += notes
        if self._tuner.is_idle:
            self._entries += resources
            return
        for each in resources:
            label = f"{each.kind}/{each.name}"
            is_media = signature(each.data) not in (None, "mus")
            road = road_for(each.kind, "", is_named=True) if is_media or each.members else "raw"
            item = Item(each.kind, each.name, road, each.origin, label, data=each.data)
            options = self._options(item)
            if each.members:
                self._entries.append(structs.replace(each, options=options))
            elif road != "raw" and options != NO_OPTIONS:  # a PNG or a WAV, converted on request
                self._entries.append(structs.replace(item, options=options))
            else:
                self._entries.append(_adjusted(each, options))

    def _add_items(self, items: Iterable[Item]) -> None:
        for item in items:
            holds_many = item.road in ("maps", "definitions")
            item.options = self._options(item)
            if self._selection.rules_out(item.kind, None if holds_many else item.name):
                continue
            try:
                if item.road is None:
                    raise WadpipeError(unusable(item))
                if not holds_many:
                    _check_name(item)
                for entry in self._open(item):
                    self._add(entry, item.duplicate)
            except WadpipeError as failure:
                self.problems += failure.diagnostics

    def _options(self, item: Item) -> Options:
        if item.options is NO_OPTIONS and self._tuner.is_idle:
            return NO_OPTIONS
        use = str(item.road)
        if item.road == "raw":
            use = "stored picture" if item.kind in _PICTURES else item.kind
        lump = f"{item.kind}/{item.name}"
        return self._tuner.options(use, item.label, lump, item.options, item.origin)

    def _open(self, item: Item) -> Iterable[Resource | Item]:
        if item.road == "maps":
            return self._maps(item)
        if item.road == "definitions":
            return self._definitions(item)
        if item.road == "lump":
            return self._lumps_of_wad(item)
        if item.road != "raw":
            return (item,)
        data = self._read(item)
        if item.kind == "textures" and item.name not in TABLES:  # one picture, as for an image
            return (structs.replace(item, data=data),)
        kind = "lumps" if item.kind in ("maps", "textures") else item.kind
        return (_adjusted(Resource(kind, item.name, data, item.origin), item.options),)

    def _read(self, item: Item) -> bytes:
        return self._inputs.read(item.origin.file) if item.data is None else item.data

    def _maps(self, item: Item) -> Iterator[Resource | Item]:
        data, file = self._read(item), item.origin.file
        if split_suffix(file)[1] != ".wad" and signature(data) != "wad":
            from wadpipe.formats.wolf import is_wolf

            if is_wolf(data):
                yield structs.replace(item, road="wolf", data=data)
                return
        resources, _ = classify(_decode_wad(data, file).lumps, file)
        maps = [structs.replace(x, options=item.options) for x in resources if x.kind == "maps"]
        if self._source.deutex:  # DeuTex takes one map from each file
            maps = ([x for x in maps if x.name == item.name] or maps)[:1]
            maps = [structs.replace(x, options=Options(nodes="never")) for x in maps]
        if not maps or (item.is_named and len(maps) > 1):
            raise WadpipeError(_not_one_map(item, len(maps)))
        if others := [x.name for x in resources if x.kind != "maps" and not self._source.deutex]:
            self.problems.append(_maps_only(file, others))
        takes_name = len(maps) == 1 and (item.is_named or parse_slot(item.name))
        yield from (named(each, item.name) if takes_name else each for each in maps)

    def _definitions(self, item: Item) -> Iterator[Resource]:
        file = item.origin.file
        definitions, mistakes = parse_textures(as_text(self._read(item), file))
        why = "a definition that is not understood would be missing from the WAD"
        fix = "write `NAME width height`, then a `* PATCH x y` line for each patch"
        self.problems += [
            error("bad-file", x.what, Origin(file, x.line), why=why, fix=fix) for x in mistakes
        ]
        if not definitions and not mistakes:
            self.problems.append(
                error(
                    "bad-file",
                    "it defines no texture",
                    file,
                    why="it is empty, or all comments",
                    fix=fix,
                )
            )
        for texture, line in definitions:
            yield Resource(
                "textures", texture.name, b"", Origin(file, line), texture=texture, table=item.table
            )

    def _lumps_of_wad(self, item: Item) -> Iterator[Resource]:
        """DeuTex also looks for a lump in a WAD of the same name."""
        file = item.origin.file
        wad = self._inputs.wad(file)
        is_table = item.kind == "textures"
        names = [f"TEXTURE{item.table}", "PNAMES"] if is_table else [item.name]
        if not wad.find(names[0]):
            why, fix = "it is listed in wadinfo.txt", "add the lump, or remove the line"
            raise WadpipeError(
                error("missing-file", f"it holds no {names[0]}", file, why=why, fix=fix)
            )
        for name in names:
            if lump := wad.find(name):
                yield Resource(
                    "lumps" if is_table else item.kind, name, lump.data, Origin(file, lump=name)
                )

    def _add(self, entry: Resource | Item, duplicate: bool = False) -> None:
        self._entries.append(entry)
        if (
            duplicate
            or entry.name in CUMULATIVE
            or (isinstance(entry, Item) and entry.road == "wolf")
        ):
            return
        first = self._names.setdefault((_space(entry), entry.name), entry.origin)
        if first is not entry.origin:
            self.problems.append(
                error(
                    "duplicate-name",
                    f"{entry.name} is made from both {first} and {entry.origin}",
                    entry.origin,
                    why="the engine would use only one of them",
                    fix="delete or rename one; to override on purpose, put it in a later source",
                )
            )


def _space(entry: Resource | Item) -> str:
    return entry.space if isinstance(entry, Resource) else space_of(entry.kind)


def _read_packed(stream: BinaryIO) -> Wad | dict[str, bytes]:
    if stream.read(2) != b"PK":
        return Wad(*read_lumps(stream))
    from wadpipe.sources.archives import read_archive

    return read_archive(stream)


def _decode_wad(data: bytes, file: str) -> Wad:
    try:
        return Wad.decode(data)
    except FormatError as cause:
        fix = "save it again from the editor, or move it away if it is not a WAD"
        raise WadpipeError(unreadable("this WAD", cause, file, fix=fix)) from None


def _adjusted(resource: Resource, options: Options) -> Resource:
    """Apply the two options that mean something to a finished lump."""
    if options.range:
        return structs.replace(resource, range=options.range)
    if options.offset is not None and (header := picture_header(resource.data)):
        offset = struct.pack("<hh", *resolve_offset(options.offset, header.width, header.height))
        return structs.replace(resource, data=resource.data[:4] + offset + resource.data[8:])
    return resource


def _check_name(item: Item) -> None:
    if fault := name_fault(item.name):
        why = "a lump's name is its file's, and cutting it short could make two files one lump"
        fix = f"rename the file, or name the lump in the recipe: `{item.kind}: {{NAME: path}}`"
        raise WadpipeError(error("bad-name", fault, item.origin, why=why, fix=fix))
    if "_" in item.name and parse_marker(item.name, b"data"):
        why = "wadpipe writes the markers itself, and a stray one would cut a range short"
        raise WadpipeError(
            error("bad-name", f"{item.name} is a marker", item.origin, why=why, fix="remove it")
        )


def _not_one_map(item: Item, count: int) -> Diagnostic:
    if count:
        what, fix = f"it holds {count} maps, but is given one name", "use `wad:` with `rename`"
    else:
        what, fix = "it holds no map", "use it as a `wad:` source, or move it away"
    return error("bad-file", what, item.origin, why="only maps are taken from it", fix=fix)


def _maps_only(file: str, others: list[str]) -> Diagnostic:
    names = ", ".join(others[:6]) + (", ..." if len(others) > 6 else "")
    return warning(
        "left-out",
        f"only its maps are taken, not {names}",
        file,
        why="a WAD among the maps brings nothing else",
        fix="to take all of it, list it as a `wad:` source",
    )
