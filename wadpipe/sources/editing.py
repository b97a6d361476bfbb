"""Which of a WAD's or a PK3's finished lumps the options ask to change, and what converts them."""

import struct
from collections.abc import Sequence
from functools import cached_property, lru_cache

from msgspec import structs

from wadpipe.convert.importers import IMPORTERS, Importer, stored, usual
from wadpipe.engine.limits import MAX_SIDE
from wadpipe.formats.errors import FormatError
from wadpipe.formats.palette.playpal import PALETTE_BYTES
from wadpipe.formats.picture.png import read_png, with_offset
from wadpipe.formats.sniff import RAW_SHAPES, is_picture, picture_header, raw_shape, signature
from wadpipe.loaded.archive import Archive
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, WadpipeError, error, unreadable
from wadpipe.model.options import NO_OPTIONS, Options, resolve_offset
from wadpipe.model.recipe import Source, Word
from wadpipe.model.resource import HIRES, LOOSE, TEXTURE_IMAGES, Kind, Resource, kind_of
from wadpipe.model.wording import some
from wadpipe.sources.items import Item
from wadpipe.sources.selection import Patterns, Renames, Selection


def editor_for(kind: Kind, data: bytes, options: Options) -> Importer | None:
    """What converts a lump in Doom's own format, if the options change more than its offset.

    One that is not what its kind should be is left for the checks.
    """
    if not options.edits:
        return None
    if kind == "sounds":
        return usual(kind) if data.startswith(b"\x03\x00") else None
    is_art = len(data) in RAW_SHAPES if kind == "flats" else is_picture(data)
    return usual(kind) if is_art else None


def without_idle_edits(item: Item, source: Source) -> Options:
    """An archive's picture that `only` is sure to leave out is not changed, so it cannot fail."""
    if not source.only or not source.wad or not item.options.edits:
        return item.options
    only, renames = _compiled(source.only, source.rename)
    names = item.name, renames.new_name(item.kind, item.name)
    # Maps, scripts, walls and animations bring along what they name.
    bringers: tuple[Kind, ...] = ("maps", "lumps", "textures", "flats")
    if any(map(only.could_match, bringers)):
        return item.options
    if any(only.match(item.kind, name, item.label) for name in names if name):
        return item.options
    return structs.replace(item.options, **dict.fromkeys(item.options.edits))


@lru_cache(maxsize=1)
def _compiled(
    only: tuple[Word, ...], rename: tuple[tuple[Word, str], ...]
) -> tuple[Patterns, Renames]:
    return Patterns(only), Renames(rename)


def only_nudges(options: Options) -> bool:
    return options.nudge is not None and structs.replace(options, nudge=None) == NO_OPTIONS


def adjusted(resource: Resource, options: Options) -> Resource:
    """Apply the options that need no conversion of a finished lump."""
    if options.range:
        return structs.replace(resource, range=options.range)
    data, (x, y) = resource.data, options.nudge or (0, 0)
    if options.offset is None and not x and not y:
        return resource
    if header := picture_header(data):
        own = header.left, header.top
        left, top = resolve_offset(options.offset or own, *header[:2], own)
        data = data[:4] + struct.pack("<hh", *_in_range(left + x, top + y, resource)) + data[8:]
    elif signature(data) == "png":
        try:
            left, top = read_png(data).offset or (0, 0)
        except FormatError as cause:
            fix = "save it again as a PNG, or restore it"
            raise WadpipeError(unreadable("this image", cause, resource.where, fix=fix)) from None
        data = with_offset(data, *_in_range(left + x, top + y, resource))
    return structs.replace(resource, data=data)


def _in_range(left: int, top: int, resource: Resource) -> tuple[int, int]:
    if all(-MAX_SIDE - 1 <= each <= MAX_SIDE for each in (left, top)):
        return left, top
    from wadpipe.convert.image.image_notes import bad_offset

    raise WadpipeError(bad_offset(left, top).at(resource.where))


class WadEdits:
    """Turns the lumps of one WAD into items, where the source's options ask for that."""

    def __init__(self, archive: Archive, source: Source, base: Archive | None) -> None:
        self._archive, self._source, self._base = archive, source, base
        # The linker's own remembers which words matched, and must not count these questions.
        self._selection = Selection(source.only, source.exclude, ())
        self._renames = Renames(source.rename)
        self._reshaped: dict[str, tuple[Resource, str]] = {}

    def importer(self, lump: Resource) -> Importer:
        """The one whose options apply to it."""
        is_media = signature(lump.data) not in (None, "mus")
        is_wall = lump.range in (TEXTURE_IMAGES, HIRES) and is_picture(lump.data)
        if lump.kind == "lumps" and (is_wall or raw_shape(lump.kind, lump.name, lump.data)):
            plain = stored("lumps")
            return structs.replace(plain, options=(*plain.options, *stored("flats").options))
        return usual(lump.kind) if is_media or lump.members else stored(lump.kind)

    def entry(self, lump: Resource, item: Item, options: Options) -> Resource | Item:
        importer = item.importer
        assert importer
        if options.edits and (not self._is_wanted(lump) or self._is_inherited(lump, options)):
            return lump
        if options.trim and lump.name in self._patches:  # a wall would not keep its place
            options = structs.replace(options, trim=None)
        if options.edits and lump.kind == "lumps":
            importer = usual("patches") if lump.range else IMPORTERS["screen"]
            options = structs.replace(options, range=lump.range or None)
        elif not importer.function:
            importer = editor_for(lump.kind, lump.data, options) or importer
        if not importer.function or options == NO_OPTIONS:
            return adjusted(lump, options)
        if only_nudges(options) and signature(lump.data) == "png":
            return adjusted(lump, options)
        if options.edits and "offset" in importer.options and _has_no_offset(lump.data):
            options = Options(offset=(0, 0)).overlaid(options)
        if (moves := [x for x in options.edits if x != "translate"]) and lump.kind != "flats":
            self._reshaped[lump.name] = lump, moves[0]
        colours = self._palette(lump) if options.edits else b""
        return structs.replace(item, importer=importer, options=options, drawn_for=colours)

    def findings(self) -> list[Diagnostic]:
        """A texture's definition has its own size, and a place for each of its patches."""
        if not self._reshaped:
            return []
        users: dict[str, list[str]] = {}
        for name, patches in self._textures.items():
            for patch in patches:
                if patch in self._reshaped and self._reshaped[patch][0].kind != "sounds":
                    users.setdefault(patch, []).append(name)
        if not users:
            return []
        lump, option = self._reshaped[next(iter(users))]
        walls = dict.fromkeys(name for names in users.values() for name in names)
        return [
            error(
                rules.BAD_OPTION,
                f"`{option}` changes {some(users)}, which this WAD puts in walls: {some(walls)}",
                lump.where,
                why="a wall's definition fixes its size and the place of each patch",
                fix=(
                    "move the option under `options`, with a glob such as `sprites/*`",
                    "save the wall as an image in textures/, and set the option on that",
                ),
            )
        ]

    @cached_property
    def _textures(self) -> dict[str, Sequence[str]]:
        """The patches of each texture that the WAD defines and the source may bring."""
        if "TEXTURE1" not in self._archive.own_names and "TEXTURE2" not in self._archive.own_names:
            return {}
        return {
            each.name: [x.patch for x in each.patches]
            for each in self._archive.textures.textures
            if self._brings_by_reference or self._is_named("textures", each.name)
        }

    @cached_property
    def _patches(self) -> set[str]:
        return {name for patches in self._textures.values() for name in patches}

    @cached_property
    def _named_kinds(self) -> set[Kind]:
        return {x.kind for x in self._archive.resources if self._is_named(kind_of(x), x.name)}

    @cached_property
    def _brings_by_reference(self) -> bool:
        return not self._named_kinds.isdisjoint(("maps", "lumps"))

    def _is_named(self, kind: Kind, name: str) -> bool:
        names = (name, self._renames.new_name(kind, name))
        return any(self._selection.wants(kind, each) for each in names if each)

    def _is_wanted(self, lump: Resource) -> bool:
        """Whether `only` may take it. Any other is not converted, and so cannot fail to be."""
        kind = kind_of(lump)
        if self._is_named(kind, lump.name):
            return True
        if self._selection.exclude.match(kind, lump.name):
            return False
        if self._brings_by_reference:
            return True
        if kind == "flats":  # the other frames of an animation come along
            return kind in self._named_kinds
        # So do those of a wall, with their own patches.
        return lump.name in self._patches or (kind == "patches" and bool(self._patches))

    def _is_inherited(self, lump: Resource, options: Options) -> bool:
        """A pack for vanilla holds all the game's sprites, which its options are not meant for."""
        source = self._source
        if source.only or self._archive.directory.magic == "IWAD":
            return False
        if any(getattr(options, key) != getattr(source.options, key) for key in options.edits):
            return False  # a glob asks for this one
        is_renamed = self._renames.new_name(kind_of(lump), lump.name)
        return not is_renamed and (lump.name, lump.data) in self._copied

    def _palette(self, lump: Resource) -> bytes:
        """The one that `remap` would convert it from."""
        if not self._source.remap or (lump.name, lump.data) in self._copied:
            return b""
        if self._own_palette or self._source.part or not self._base:
            return self._own_palette
        return self._base.palette

    @cached_property
    def _own_palette(self) -> bytes:
        found = [x for x in self._archive.resources if x.name == "PLAYPAL" and x.space == LOOSE]
        return found[-1].data[:PALETTE_BYTES].ljust(PALETTE_BYTES, b"\0") if found else b""

    @cached_property
    def _copied(self) -> set[tuple[str, bytes]]:
        return {(x.name, x.data) for x in self._base.resources} if self._base else set()


def _has_no_offset(data: bytes) -> bool:
    """The engine gives such an image file 0, 0."""
    from wadpipe.sources.placing import lacks_offset

    return not picture_header(data) and lacks_offset(data)
