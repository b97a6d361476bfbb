"""Read the files that are lumps, maps or texture definitions already."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec import structs

from wadpipe.convert.importers import recognise
from wadpipe.engine import limits
from wadpipe.engine.games import Game
from wadpipe.engine.lumps import TABLES
from wadpipe.engine.slots import parse_slot
from wadpipe.formats.animated import Animation, Switch, encode_animated, encode_switches
from wadpipe.formats.errors import FormatError
from wadpipe.formats.palette.playpal import PALETTE_BYTES
from wadpipe.formats.scripts.defswani import is_defswani, parse_defswani
from wadpipe.formats.scripts.texturetext import parse_textures
from wadpipe.formats.sniff import signature
from wadpipe.formats.wad import Wad
from wadpipe.loaded.archive import Archive
from wadpipe.model import rules
from wadpipe.model.diagnostic import (
    Diagnostic,
    Origin,
    WadpipeError,
    cut_name,
    error,
    gives_up,
    unreadable,
    warning,
)
from wadpipe.model.options import Options
from wadpipe.model.resource import Resource, named, with_companions
from wadpipe.sources.editing import adjusted, editor_for
from wadpipe.sources.inputs import Inputs
from wadpipe.sources.items import Item, split_suffix
from wadpipe.sources.project import as_text
from wadpipe.sources.split_maps import rejoined


class LumpReader:
    def __init__(
        self,
        inputs: Inputs,
        problems: list[Diagnostic],
        game: Game,
        base: Archive | None,
        *,
        deutex: bool,
    ) -> None:
        self._base = None if deutex else base  # it tells what a loose lump is; DeuTex does not ask
        self._game = game
        self._inputs = inputs
        self._problems = problems
        self._deutex = deutex
        self.claimed_maps: set[str] = set()  # the slots that a wadinfo.txt fills already

    def open(self, item: Item) -> Iterable[Resource | Item]:
        """Its resources; or the item itself, if it has yet to be converted."""
        assert item.importer
        if item.importer.function or item.importer.makes == "copy":
            return (item,)
        return _READERS.get(item.importer.name, LumpReader._stored)(self, item)

    def _stored(self, item: Item) -> Iterable[Resource | Item]:
        data = self._read(item)
        if item.kind == "lumps" and item.origin.file[-3:].lower() == ".dh":
            self._problems += () if item.is_named and item.name == "DECOHACK" else (_source(item),)
        if item.name not in TABLES and (editor := editor_for(item.kind, data, item.options)):
            return (structs.replace(item, importer=editor, data=data),)
        if item.kind == "textures" and item.name not in TABLES:  # one picture, as for an image
            return (structs.replace(item, data=data),)
        kind = "lumps" if item.kind in ("maps", "textures") else item.kind
        return (adjusted(Resource(kind, item.name, data, item.origin), item.options),)

    def _read(self, item: Item, limit: int = limits.MAX_FILE_BYTES) -> bytes:
        return self._inputs.read(item.origin.file, limit) if item.data is None else item.data

    def _maps(self, item: Item) -> Iterator[Resource | Item]:
        data, file = self._read(item, limits.MAX_MAP_FILE_BYTES), item.origin.file
        is_wad = split_suffix(file)[1] == ".wad" or signature(data) == "wad"
        if not is_wad and (importer := recognise("maps", data)):
            yield structs.replace(item, importer=importer, data=data)
            return
        resources = rejoined(
            Archive.of(decode_wad(data, file), file, self._base).resources, self._problems
        )
        maps = [
            structs.replace(with_companions(each, resources), options=item.options)
            for each in resources
            if each.kind == "maps"
        ]
        if self._deutex and maps:
            yield from self._level(item.name, resources)
            return
        if not maps or (item.is_named and len(maps) > 1):
            raise WadpipeError(_not_one_map(item, len(maps)))
        takes_name = len(maps) == 1 and (item.is_named or parse_slot(item.name))
        if takes_name and not item.is_named and maps[0].name != item.name:
            self._problems.append(_renamed(file, maps[0].name, item.name))
        yield from (named(each, item.name) if takes_name else each for each in maps)

    def _level(self, name: str, resources: Sequence[Resource]) -> Iterator[Resource]:
        """DeuTex takes the map of that name, or else the first, and everything after it."""
        starts = [at for at, each in enumerate(resources) if each.kind == "maps"]
        start = next((at for at in starts if resources[at].name == name), starts[0])
        as_built = Options(nodes="never")
        yield structs.replace(named(resources[start], name), options=as_built)
        for each in resources[start + 1 :]:
            if each.kind != "maps":
                yield each
            elif each.name not in self.claimed_maps:
                self.claimed_maps.add(each.name)
                yield structs.replace(each, options=as_built)

    def _palette(self, item: Item) -> Iterator[Resource]:
        from wadpipe.convert.palette.palettes import make_playpal

        data = self._read(item, limits.MAX_MEDIA_BYTES)
        try:
            lump = make_playpal(data, split_suffix(item.origin.file)[1], self._game.tints)
        except FormatError as cause:
            fix = "save it as a .gpl, .pal or .act of 256 colours, or as 16 x 16 swatches"
            raise WadpipeError(unreadable("this palette", cause, item.origin, fix=fix)) from None
        if len(data) > PALETTE_BYTES and lump.startswith(data):  # a PLAYPAL under another suffix
            lump = data
        yield Resource("lumps", item.name, lump, item.origin, converted=lump != data)

    def _definitions(self, item: Item) -> Iterator[Resource]:
        file = item.origin.file
        text = as_text(self._read(item, limits.MAX_TEXT_BYTES), file)
        if is_defswani(text):
            yield from self._defswani(item)
            return

        def cut(name: str, line: int) -> None:
            self._problems.append(cut_name(name, Origin(file, line)))

        definitions, mistakes = parse_textures(text, cut if self._deutex else None)
        # DeuTex extracts a table of no textures as its heading comments alone.
        is_empty_table = self._deutex and text.strip()
        why = "a definition that is not understood would be missing from the WAD"
        fix = "write `NAME width height`, then a `* PATCH x y` line for each patch"
        self._problems += [
            error(rules.BAD_FILE, x.what, Origin(file, x.line), why=why, fix=fix) for x in mistakes
        ]
        if mistakes:
            gives_up(self._problems, file)
        elif not definitions and not is_empty_table:
            what, why = "it defines no texture", "it is empty, or all comments"
            self._problems.append(error(rules.BAD_FILE, what, file, why=why, fix=fix))
        for texture, line in definitions:
            yield Resource(
                "textures", texture.name, b"", Origin(file, line), texture=texture, table=item.table
            )

    def _defswani(self, item: Item) -> Iterator[Resource]:
        file = item.origin.file
        rows, mistakes = parse_defswani(as_text(self._read(item, limits.MAX_TEXT_BYTES), file))
        why = "an animation or a switch that is not understood would be missing from the WAD"
        fix = "write `TICS LAST FIRST` under [FLATS] or [TEXTURES], `GAME OFF ON` under [SWITCHES]"
        self._problems += [
            error(rules.BAD_FILE, x.what, Origin(file, x.line), why=why, fix=fix) for x in mistakes
        ]
        gives_up(self._problems, file)
        if not rows and not mistakes:
            what, why = "it has no animation or switch", "it is empty, or all comments"
            self._problems.append(warning(rules.LEFT_OUT, what, file, why=why, fix=fix))
        if cycles := [row for row in rows if isinstance(row, Animation)]:
            yield Resource(
                "lumps", "ANIMATED", encode_animated(cycles), item.origin, converted=True
            )
        if pairs := [row for row in rows if isinstance(row, Switch)]:
            yield Resource("lumps", "SWITCHES", encode_switches(pairs), item.origin, converted=True)

    def _lumps_of_wad(self, item: Item) -> Iterator[Resource]:
        """DeuTex also looks for a lump in a WAD of the same name."""
        file = item.origin.file
        wad = self._inputs.wad(file)
        is_table = item.kind == "textures"
        names = [f"TEXTURE{item.table}", "PNAMES"] if is_table else [item.name]
        if not wad.find(names[0]):
            why, fix = "it is listed in wadinfo.txt", "add the lump, or remove the line"
            raise WadpipeError(
                error(rules.MISSING_FILE, f"it holds no {names[0]}", file, why=why, fix=fix)
            )
        for name in names:
            if lump := wad.find(name):
                yield Resource(
                    "lumps" if is_table else item.kind, name, lump.data, Origin(file, lump=name)
                )


_READERS: dict[str, Callable[[LumpReader, Item], Iterable[Resource | Item]]] = {
    "map wad": LumpReader._maps,
    "palette": LumpReader._palette,
    "definitions": LumpReader._definitions,
    "defswani": LumpReader._defswani,
    "lump of wad": LumpReader._lumps_of_wad,
}


def decode_wad(data: bytes, file: str) -> Wad:
    try:
        return Wad.decode(data)
    except FormatError as cause:
        fix = "save it again from the editor, or move it away if it is not a WAD"
        raise WadpipeError(unreadable("this WAD", cause, file, fix=fix)) from None


def _not_one_map(item: Item, count: int) -> Diagnostic:
    if count:
        what, fix = f"it holds {count} maps, but is given one name", "use `wad:` with `rename`"
    else:
        what, fix = "it holds no map", "use it as a `wad:` source, or move it away"
    return error(
        rules.BAD_FILE, what, item.origin, why="a WAD among the maps is there for its maps", fix=fix
    )


def _source(item: Item) -> Diagnostic:
    what = f"this DECOHack script is stored as text, in a lump called {item.name}"
    why = "no engine reads DECOHack, so what the script changes will not be in the game"
    fix = "move it out of lumps/ and compile it, with a source such as `- decohack: main.dh`"
    return warning(rules.NOT_COMPILED, what, item.origin, why=why, fix=fix)


def _renamed(file: str, own: str, slot: str) -> Diagnostic:
    what = f"it holds {own}, which goes into the mod as {slot}"
    why = "a WAD with one map takes its file's name, if that is a map slot"
    fix = f"rename the file or the map so that they agree, or write `maps: {{{slot}: path}}`"
    return warning(rules.RENAMED_MAP, what, file, why=why, fix=fix)
