"""A WAD, a PK3, or several over an IWAD, as one directory. All but its outline is on demand."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Self

from wadpipe.engine.animations import Surface
from wadpipe.engine.games import DOOM, DOOM2, Game, detect_game
from wadpipe.engine.palette import DOOM_PALETTE
from wadpipe.engine.slots import parse_slot
from wadpipe.engine.targets import Target
from wadpipe.formats.animated import Animation, Switch, decode_animated, decode_switches
from wadpipe.formats.errors import FormatError
from wadpipe.formats.names import upper_name
from wadpipe.formats.sniff import signature
from wadpipe.formats.textures import TEXTURE_LUMPS, decode_pnames
from wadpipe.formats.wad import Wad
from wadpipe.loaded.animations import Numbering
from wadpipe.loaded.kinds import classify
from wadpipe.loaded.ranges import FLATS, MAP, MARKER, OUTSIDE, PATCHES, SPRITES, Outline
from wadpipe.loaded.sprites import Claims, by_frame
from wadpipe.loaded.textures import TextureTables
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, warning
from wadpipe.model.directory import Directory, Entry
from wadpipe.model.grouping import grouped
from wadpipe.model.resource import FILES, Resource
from wadpipe.model.wording import listed

if TYPE_CHECKING:
    from wadpipe.loaded.compose import Painter


class Archive:
    """Lumps are known by their index in the whole directory, as they are in the engine.

    With a target it is read as that target's engines read it, and otherwise as its author meant.
    With `replaces_base`, a first file that is an IWAD is loaded instead of the base.
    """

    def __init__(
        self,
        files: Sequence[Directory],
        base: Self | None = None,
        target: Target | None = None,
        *,
        replaces_base: bool = False,
    ) -> None:
        self.base: Self | None = base
        self.target = target
        is_game = bool(files) and files[0].magic == "IWAD" and (replaces_base or base is None)
        self.whole = is_game or base is not None  # nothing else will be loaded beneath
        if base and any(file.files for file in files):
            from wadpipe.formats.pk3.filters import filters_of
            from wadpipe.loaded.pk3 import in_game

            filters = filters_of(base.game.family, base.own_names)
            files = [in_game(file, filters) for file in files]
        beneath = base.files if base and not is_game else []
        self.files: list[Directory] = [*beneath, *(each for file in files for each in file.loaded)]
        self._given = files
        self.starts = [0, *accumulate(len(file.entries) for file in self.files)]
        self.first_file = len(beneath)
        self.first = self.starts[self.first_file]  # where the base game's lumps end
        self.entries = [entry for file in self.files for entry in file.entries]
        self.names = [upper_name(entry.name) for entry in self.entries]
        self.ranges: list[str] = []
        self.maps: dict[str, range] = {}  # the one that loads for each name, marker included
        self.unclosed: list[int] = []
        self._outlines: list[Outline] = []
        for number, file in enumerate(self.files):
            start, stop = self.starts[number : number + 2]
            if base and start < self.first and base.target is target:
                outline = base._outlines[number]
            elif file.files is not None:
                outline = Outline.of_folders(file.entries, file.ranges)
            else:
                outline = Outline(self.names[start:stop], file.entries, target)
            self._outlines.append(outline)
            self.ranges += outline.ranges
            self.unclosed += [start + at for at in outline.unclosed]
            for span in outline.maps:
                at = start + span.start
                self.maps[self.names[at]] = range(at, at + len(span))

    @classmethod
    def of(cls, wad: Wad, file: str, base: Self | None = None) -> Self:
        return cls([Directory.of(wad, file)], base)

    @property
    def directory(self) -> Directory:
        """The file that was loaded last."""
        return (self._given or self.files)[-1]

    @property
    def is_iwad(self) -> bool:
        return self.directory.magic == "IWAD"

    @cached_property
    def own_names(self) -> frozenset[str]:
        """Of the lumps that are not the base game's, markers included."""
        return frozenset(self.names[self.first :])

    @cached_property
    def last(self) -> dict[str, int]:
        """The lump that each name finds."""
        if not self.target:  # never a map or a flat, and ranges such as HI_ only as a last resort
            usable = [x for x in self._classified.items() if x[1].kind not in ("maps", "flats")]
            return {x.name: at for at, x in sorted(usable, key=lambda x: not x[1].range)}
        last = {name: at for at, name in enumerate(self.names)}
        if self.target.namespaces:  # a lump in a range does not hide a loose one of its name
            lumps = enumerate(zip(self.names, self.ranges, strict=True))
            last |= {name: at for at, (name, inside) in lumps if inside in (OUTSIDE, PATCHES)}
        return last

    @cached_property
    def earliest(self) -> dict[str, int]:
        """The first lump of each name. Any other replaces something."""
        return {name: at for at, name in reversed(list(enumerate(self.names)))}

    def every(self, name: str) -> list[int]:
        """All the lumps of one name, in order."""
        return [at for at in range(self.last.get(name, -1) + 1) if self.names[at] == name]

    def within(self, prefix: str) -> list[int]:
        return [*self._by_range.get(prefix, ())]

    @cached_property
    def _by_range(self) -> dict[str, list[int]]:
        return grouped((prefix, at) for at, prefix in enumerate(self.ranges))

    def data(self, name: str) -> bytes | None:
        return self.entries[self.last[name]].data if name in self.last else None

    def where(self, at: int) -> Origin:
        entry = self.entries[at]
        return entry.origin if self.ranges[at] == FILES else entry.origin.of_lump(entry.name)

    def file_number(self, at: int) -> int:
        return bisect_right(self.starts, at) - 1

    def file(self, at: int) -> Directory:
        return self.files[self.file_number(at)]

    @cached_property
    def placed(self) -> dict[int, Resource]:
        """The resources that are not the base game's, each by its first lump."""
        placed: dict[int, Resource] = {}
        for number in range(self.first_file, len(self.files)):
            start, stop = self.starts[number : number + 2]
            names, entries = self.names[start:stop], self.files[number].entries
            found = classify(names, entries, self._outlines[number], self.inherited)
            placed |= {start + at: each for at, each in found.items()} if start else found
        return placed

    @cached_property
    def resources(self) -> list[Resource]:
        """In file order: markers gone, maps grouped, duplicates kept."""
        return list(self.placed.values())

    @property
    def full_markers(self) -> list[Entry]:
        """The range markers that hold data, which is in no resource."""
        markers = (at for at in self.within(MARKER) if at >= self.first and at not in self.placed)
        return [self.entries[at] for at in markers if self.entries[at].data]

    @property
    def inherited(self) -> Sequence[Resource]:
        """The base game's resources."""
        return self.base.resources if self.base else ()

    @property
    def _classified(self) -> dict[int, Resource]:
        return self.base._classified | self.placed if self.base and self.first else self.placed

    @property
    def warnings(self) -> list[Diagnostic]:
        """What had to be guessed in reading it. The base game's warts are not the user's to fix."""
        found = [
            warning(
                rules.UNCLOSED_RANGE,
                f"{self.names[at]} has no end marker",
                self.entries[at].origin,
                why="the range was taken to end at the next range or map",
                fix=f"add {self.names[at].removesuffix('START')}END after its last lump",
            )
            for at in self.unclosed
            if at >= self.first
        ]
        for name, span in self.maps.items():
            if span.start < self.first:
                continue
            if intruders := self.intruders(span):
                what = f"moved out of {name}: {listed(self.names[at] for at in intruders)}"
                why = "the engine reads a map's lumps by position, so nothing may lie among them"
                fix = f"move it after the last lump of {name}"
                found.append(
                    warning(rules.SPLIT_MAP, what, self.where(intruders[-1]), why=why, fix=fix)
                )
        return found

    def intruders(self, span: range) -> list[int]:
        """The other lumps that lie among a map's own."""
        return [at for at in span if self.ranges[at] != MAP]

    @cached_property
    def game(self) -> Game:
        """The game of the first file, taken for an IWAD."""
        return detect_game(set(self.names[: self.starts[1]]))

    @cached_property
    def known_game(self) -> Game | None:
        """Without an IWAD it is judged from the maps, and may be unknown."""
        if self.whole:
            return self.game
        if not self.maps:
            return None
        from wadpipe.loaded.guessing import sibling_of

        spans = self.maps.values()
        maps = ({self.names[at]: self.entries[at].data for at in span} for span in spans)
        episodic = {slot[0] > 0 for slot in map(parse_slot, self.maps) if slot}
        doom = None if len(episodic) != 1 else DOOM if episodic.pop() else DOOM2
        return sibling_of(maps, self.own_names) or doom

    @cached_property
    def stated_palette(self) -> bytes | None:
        """The first palette of the PLAYPAL in force, or if that is no use, the base game's."""
        playpal = self.data("PLAYPAL") or b""
        if len(playpal) >= len(DOOM_PALETTE) and not signature(playpal):
            return playpal[: len(DOOM_PALETTE)]
        return self.base.stated_palette if self.base else None

    @property
    def palette(self) -> bytes:
        return self.stated_palette or DOOM_PALETTE

    @cached_property
    def pnames(self) -> set[str]:
        """Every name that any PNAMES lists."""
        names: set[str] = set()
        for at in self.every("PNAMES"):
            with suppress(FormatError):
                names.update(decode_pnames(self.entries[at].data))
        return names

    @cached_property
    def textures(self) -> TextureTables:
        return TextureTables(self.entries, self._texture_tables(), self.first)

    def _texture_tables(self) -> Iterator[tuple[int, int | None]]:
        """Each table that is read, with its PNAMES, the one that wins a name first."""
        if not (self.target and self.target.every_texture_table):
            found = (self.last[name] for name in TEXTURE_LUMPS if name in self.last)
            yield from ((table, self.last.get("PNAMES")) for table in found)
            return
        tables = [at for name in TEXTURE_LUMPS for at in self.every(name)]
        pnames = self.every("PNAMES")
        for table in sorted(tables, key=self.file_number, reverse=True):
            stop = self.starts[self.file_number(table) + 1]  # a later file's is not yet loaded
            yield table, max((at for at in pnames if at < stop), default=None)

    @cached_property
    def painter(self) -> "Painter":
        from wadpipe.loaded.compose import Painter  # NumPy is slow to import

        size = sum(map(len, {entry.data for entry in self.entries[self.first :]}))
        return Painter(self.data, self.palette, size)

    @cached_property
    def sprites(self) -> Claims:
        return by_frame((self.names[at], at) for at in self.within(SPRITES))

    @cached_property
    def flat_numbers(self) -> dict[str, int]:
        """The lump that each flat name leads to. Vanilla takes any lump at all."""
        if not self.target:  # an author means no animation to run on from the base game's flats
            return {x.name: at for at, x in self.placed.items() if x.kind == "flats"}
        if not self.target.joins_ranges:
            return self.last
        return {self.names[at]: at for at in self.within(FLATS)}

    @cached_property
    def animated(self) -> list[Animation] | None:
        """The rows of ANIMATED, if there is one. Raises FormatError."""
        return None if (data := self.data("ANIMATED")) is None else decode_animated(data)

    @cached_property
    def switches(self) -> list[Switch] | None:
        """The rows of SWITCHES, if there is one. Raises FormatError."""
        return None if (data := self.data("SWITCHES")) is None else decode_switches(data)

    @cached_property
    def numbering(self) -> dict[Surface, Numbering]:
        """Ports number the pictures in TX_START after the tables' textures."""
        textures = [texture.name for texture in self.textures.textures]
        textures += [self.names[at] for at in self.within("TX")]
        numbers = {name: at for at, name in reversed(list(enumerate(textures)))}
        flats = Numbering(self.names, self.flat_numbers)
        return {"flats": flats, "textures": Numbering(textures, numbers)}

    def frames(self, animation: Animation) -> list[str]:
        order = self.numbering[animation.surface]
        return [order.names[at] for at in order.span(animation)]
