"""What the engine sees: every loaded file as one directory, with each lump's part in it."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from typing import Any, Self, TypeVar, cast

from wadpipe.engine.games import DOOM, DOOM2, Game, detect_game
from wadpipe.engine.slots import parse_slot
from wadpipe.engine.targets import Target
from wadpipe.formats.errors import FormatError
from wadpipe.formats.maps.lumps import DOOM_LUMPS, map_end
from wadpipe.formats.names import upper_name
from wadpipe.formats.scripts.dehacked import Dehacked
from wadpipe.formats.scripts.table import ACTOR_SCRIPTS, SCRIPTS
from wadpipe.formats.sniff import FLAT_BYTES
from wadpipe.formats.textures import decode_pnames
from wadpipe.model.diagnostic import Origin
from wadpipe.model.directory import Directory, Entry

T = TypeVar("T")

# A lump's space is the prefix of the range that holds it, or one of these.
LOOSE, MARKER, MAP = "", "marker", "map"
SPRITES, FLATS, PATCHES, COLORMAPS = "S", "F", "P", "C"
_RANGES = {
    **{prefix * times: prefix for prefix in "SFPC" for times in (1, 2)},
    **{prefix: prefix for prefix in ("TX", "HI", "A", "V", "VX")},
}
_OPENS_MAP = frozenset({*DOOM_LUMPS, "TEXTMAP"})
# Text in which ports let a mod ask for lumps of its own. DEHACKED is parsed instead.
_SCRIPTS = {name for name, script in SCRIPTS.items() if script.names} - {"DEHACKED"}


class View:
    """Lumps are known by their index in the whole directory, as they are in the engine."""

    def __init__(
        self, files: Sequence[Directory], base: Directory | None, target: Target, built: bool
    ) -> None:
        self.target, self.built, self.base = target, built, base
        is_game = bool(files) and files[0].magic == "IWAD" and (built or base is None)
        self.loaded = [base, *files] if base and not is_game else list(files)
        self.whole = is_game or base is not None  # nothing else will be loaded beneath
        self.starts = [0, *accumulate(len(file.entries) for file in self.loaded)]
        self.first_file = len(self.loaded) - len(files)
        self.first = self.starts[self.first_file]  # where the files under test begin
        self.entries = [entry for file in self.loaded for entry in file.entries]
        self.names = _upper_names(self.entries)
        self.last = {name: at for at, name in enumerate(self.names)}
        self.spaces = [LOOSE] * len(self.names)
        self.maps: dict[str, range] = {}  # the one that loads for each name, marker included
        self.unclosed: list[int] = []
        self._derived: dict[object, Any] = {}
        for number in range(len(self.loaded)):
            self._divide(self.starts[number], self.starts[number + 1])
        self._apart: tuple[str, ...] = (SPRITES, MAP)
        if target.namespaces:  # a lump in a range no longer hides a loose one of its name
            self._apart = (MAP, *(space for space in _RANGES.values() if space != PATCHES))
            spaces = zip(self.names, self.spaces, strict=True)
            self.last |= {
                x: at for at, (x, space) in enumerate(spaces) if space in (LOOSE, PATCHES)
            }

    def data(self, name: str) -> bytes | None:
        return self.entries[self.last[name]].data if name in self.last else None

    def where(self, at: int) -> Origin:
        return self.entries[at].origin.of_lump(self.entries[at].name)

    def file_number(self, at: int) -> int:
        return bisect_right(self.starts, at) - 1

    def file(self, at: int) -> Directory:
        return self.loaded[self.file_number(at)]

    def within(self, space: str) -> list[int]:
        return [at for at, each in enumerate(self.spaces) if each == space]

    def mine(self, name: str) -> int | None:
        """The lump that the engine takes for a name, if the mod brought it."""
        at = self.last.get(name)
        return at if at is not None and self.own[at] else None

    def plain(self, name: str) -> int | None:
        """The same, unless that lump has another part to play, such as a sprite's."""
        at = self.mine(name)
        return None if at is None or self.spaces[at] in self._apart else at

    def derive(self, make: Callable[[Self], T]) -> T:
        """What `make` works out from this view, done once for all the checks that ask."""
        if make not in self._derived:
            self._derived[make] = make(self)
        return cast("T", self._derived[make])

    @cached_property
    def game(self) -> Game:
        return self.known_game or DOOM2

    @cached_property
    def hidden(self) -> list[int]:
        """The lumps whose name leads to one in the files under test, outside their own range."""
        spaces, pairs = self.spaces, enumerate(map(self.last.__getitem__, self.names))
        return [
            at
            for at, winner in pairs
            if at != winner >= self.first
            and spaces[at] not in (MAP, MARKER)
            and not spaces[at] == spaces[winner] != LOOSE
        ]

    @property
    def iwad_name(self) -> str:
        return self.base.file if self.base else f"{self.game}.wad"

    @cached_property
    def stock(self) -> "View | None":
        """The base game by itself, to tell what the mod changed."""
        return View([self.base], None, self.target, False) if self.base else None

    @cached_property
    def own(self) -> list[bool]:
        """For each lump, whether its content is the mod's rather than a copy of the IWAD's."""
        stock = {entry.name: entry.data for entry in self.base.entries} if self.base else {}
        own = [False] * self.first
        own += [not e.inherited and stock.get(e.name) != e.data for e in self.entries[self.first :]]
        for name, span in self.maps.items():
            if span.start >= self.first:
                own[span.start : span.stop] = [self._is_own_map(name, span)] * len(span)
        return own

    @cached_property
    def known_game(self) -> Game | None:
        """Without an IWAD it is judged from the maps' names, and may be unknown."""
        if self.whole:
            return detect_game(set(self.names[: self.starts[1]]))
        episodic = {slot[0] > 0 for slot in map(parse_slot, self.maps) if slot}
        return None if len(episodic) != 1 else DOOM if episodic.pop() else DOOM2

    @cached_property
    def earliest(self) -> dict[str, int]:
        """The first lump of each name. Any other replaces something."""
        return {name: at for at, name in reversed(list(enumerate(self.names)))}

    @cached_property
    def dehacked_lumps(self) -> list[int]:
        return self.every("DEHACKED")

    @cached_property
    def dehacked(self) -> Dehacked:
        try:
            return Dehacked.decode(*(self.entries[at].data for at in self.dehacked_lumps))
        except FormatError:
            return Dehacked()  # the rule that reads each lump reports it

    @cached_property
    def scripts(self) -> list[int]:
        return [at for at, name in enumerate(self.names) if name in _SCRIPTS]

    @cached_property
    def script_text(self) -> bytes:
        return b"\n".join(self.entries[at].data for at in self.scripts).upper()

    @cached_property
    def has_actors(self) -> bool:
        """Whether scripts may define things, sprites and sounds that no table here knows."""
        return self.target.actor_scripts and not self.last.keys().isdisjoint(ACTOR_SCRIPTS)

    @cached_property
    def pnames(self) -> set[str]:
        """Every name that any PNAMES lists."""
        names: set[str] = set()
        for at in self.every("PNAMES"):
            with suppress(FormatError):
                names.update(decode_pnames(self.entries[at].data))
        return names

    def every(self, name: str) -> list[int]:
        """All the lumps of one name, in order."""
        found, at = [], -1
        while at < self.last.get(name, -1):
            at = self.names.index(name, at + 1)
            found.append(at)
        return found

    def _is_own_map(self, name: str, span: range) -> bool:
        lumps = self.entries[span.start : span.stop]
        if all(lump.inherited for lump in lumps):
            return False
        if not self.stock or not (old := self.stock.maps.get(name)):
            return True
        return [x.data for x in lumps] != [x.data for x in self.stock.entries[old.start : old.stop]]

    def _divide(self, start: int, stop: int) -> None:
        """Find one file's ranges and maps. A range left open ends at the next of either."""
        opened: int | None = None
        for at, end in self._landmarks(start, stop):
            prefix, _, side = self.names[at].partition("_")
            if opened is not None:
                space = _RANGES[self.names[opened].partition("_")[0]]
                inside = self.spaces[opened + 1 : at]
                self.spaces[opened + 1 : at] = [each or space for each in inside]
                if end or side != "END" or _RANGES[prefix] != space:
                    self.unclosed.append(opened)
            opened = at if not end and side == "START" else None
            if end:
                self.maps[self.names[at]] = range(at, end)
                self.spaces[at:end] = [MAP] * (end - at)
        if opened is not None:
            space = _RANGES[self.names[opened].partition("_")[0]]
            self.spaces[opened:stop] = [each or space for each in self.spaces[opened:stop]]
            self.unclosed.append(opened)

    def _landmarks(self, start: int, stop: int) -> Iterator[tuple[int, int]]:
        """Each range marker as (index, 0), and each map as (index, end)."""
        names = self.names[start:stop]
        done = 0
        for at in [
            at
            for at, name in enumerate(names)
            if name in _OPENS_MAP or ("_" in name and name.endswith(("_START", "_END")))
        ]:
            prefix = names[at].rpartition("_")[0]
            if at < done:
                continue
            if prefix.rstrip("0123456789") in _RANGES:
                self.spaces[start + at] = MARKER
                if prefix in _RANGES:  # F1_START and its like divide nothing
                    yield start + at, 0
            elif at > done and not self.spaces[start + at - 1] and (end := map_end(names, at - 1)):
                done = (
                    max(end, _by_position(names, at)) if not self.target.map_lumps_by_name else end
                )
                yield start + at - 1, start + done


def could_be_flat(entry: Entry) -> bool:
    return entry.kind in (None, "lumps") and len(entry.data) >= FLAT_BYTES


def _by_position(names: Sequence[str], at: int) -> int:
    """Where a map ends whose lumps are all in place, but not all called what they should be."""
    pairs = list(zip(names[at : at + len(DOOM_LUMPS)], DOOM_LUMPS, strict=False))
    fits = all(found == usual or found not in _OPENS_MAP for found, usual in pairs)
    return at + len(pairs) if fits and pairs[-1] == ("BLOCKMAP", "BLOCKMAP") else 0


def _upper_names(entries: Sequence[Entry]) -> list[str]:
    names = [entry.name for entry in entries]
    joined = "".join(names)
    return names if joined == joined.upper() else list(map(upper_name, names))
