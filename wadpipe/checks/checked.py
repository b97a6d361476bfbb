"""The files under test, as a target's engines load them, and which of their lumps are the mod's."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Self, TypeVar, cast

from wadpipe.engine.complevels import complvl_word
from wadpipe.engine.dehacked import DIALECTS, Dialect
from wadpipe.engine.games import DOOM2, Game
from wadpipe.engine.targets import Target
from wadpipe.formats.errors import FormatError
from wadpipe.formats.scripts.dehacked import Dehacked, Section, as_read, decode_patch
from wadpipe.formats.scripts.id24 import is_json
from wadpipe.formats.scripts.table import ACTOR_SCRIPTS, SCRIPTS
from wadpipe.formats.sniff import FLAT_BYTES
from wadpipe.loaded.archive import Archive
from wadpipe.loaded.ranges import ENGINE_RANGES, MAP, MARKER, OUTSIDE, PATCHES, SPRITES
from wadpipe.model.directory import Directory, Entry
from wadpipe.model.resource import FILES

T = TypeVar("T")
# Text in which ports let a mod ask for lumps of its own. DEHACKED is parsed instead.
_SCRIPTS = SCRIPTS.keys() - {"DEHACKED"}


class CheckedMod(Archive):
    """Its `base` is the IWAD by itself, to tell what the mod changed."""

    target: Target

    def __init__(
        self, files: Sequence[Directory], iwad: Directory | None, target: Target, *, built: bool
    ) -> None:
        base = type(self)([iwad], None, target, built=False) if iwad else None
        super().__init__(files, base, target, replaces_base=built)
        self.built = self.may_merge = built
        self._patches: dict[int, list[Section]] = {}
        self._derived: dict[object, Any] = {}
        self._apart = {MAP, FILES, *(ENGINE_RANGES - {PATCHES} if target.namespaces else [SPRITES])}

    def derive(self, make: Callable[[Self], T]) -> T:
        """What `make` works out from this mod, done once for all the checks that ask."""
        if make not in self._derived:
            self._derived[make] = make(self)
        return cast("T", self._derived[make])

    def mine(self, name: str) -> int | None:
        """The lump that the engine takes for a name, if the mod brought it."""
        at = self.last.get(name)
        return at if at is not None and self.own[at] else None

    def plain(self, name: str) -> int | None:
        """The same, unless that lump has another part to play, such as a sprite's."""
        at = self.mine(name)
        return None if at is None or self.ranges[at] in self._apart else at

    @cached_property
    def game(self) -> Game:
        """The game whose rules apply."""
        return super().game if self.whole else self.known_game or DOOM2

    @property
    def is_demo(self) -> bool:
        """Whether the engine takes all this for the game's free demo."""
        return self.whole and self.game.is_demo(self.last)

    @property
    def iwad_name(self) -> str:
        return self.base.directory.file if self.base else f"{self.game}.wad"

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
    def hidden(self) -> list[int]:
        """The lumps whose name leads to one in the files under test, outside their own range."""
        ranges, pairs = self.ranges, enumerate(map(self.last.__getitem__, self.names))
        return [
            at
            for at, winner in pairs
            if at != winner >= self.first
            and ranges[at] not in (MAP, MARKER)
            and not ranges[at] == ranges[winner] != OUTSIDE
        ]

    @cached_property
    def complevel(self) -> str | None:
        """The rules that the mod asks ports for. Only ID24's own engines read a GAMECONF's."""
        if re.search(rb'"executable"\s*:\s*"id24"', self.data("GAMECONF") or b""):
            return "id24"
        return complvl_word(self.data("COMPLVL") or b"")

    @property
    def is_id24(self) -> bool:
        return self.complevel == "id24" and self.target.boom_specials

    @cached_property
    def json_lumps(self) -> list[int]:
        if not self.target.port_scripts:
            return []
        loose = (at for at in range(self.first, len(self.names)) if self.ranges[at] == OUTSIDE)
        return [at for at in loose if self.own[at] and is_json(self.entries[at].data)]

    @cached_property
    def dialect(self) -> Dialect:
        dialect = DIALECTS[self.target.dehacked_dialect]
        return DIALECTS["id24"] if dialect.is_boom and self.is_id24 else dialect

    @cached_property
    def dehacked_lumps(self) -> list[int]:
        return self.every("DEHACKED") if self.game.dehacked else []

    def patch(self, at: int) -> list[Section]:
        """A DEHACKED lump as it was written."""
        if at not in self._patches:
            self._patches[at] = decode_patch(self.entries[at].data)
        return self._patches[at]

    def readable_patch(self, at: int) -> list[Section]:
        try:
            return self.patch(at)
        except FormatError:
            return []  # the rule that reads each lump reports it

    def sections_in(self, dialect: Dialect) -> list[tuple[int, Section]]:
        """What some engines take from every DEHACKED, in order, each with its lump."""
        found = []
        for at in self.dehacked_lumps:
            written = self.readable_patch(at)
            read = written if dialect.is_free else as_read(written)
            found += [(at, x) for x in read if not x.is_bex or x.kind in dialect.sections]
        return found

    @cached_property
    def dehacked(self) -> Dehacked:
        sections = self.sections_in(self.dialect)
        return Dehacked.of(section for _, section in sections)

    @cached_property
    def scripts(self) -> list[int]:
        """In a PK3, any text that is no lump may be included by one."""
        texts = (at for at in self.within(FILES) if b"\0" not in self.entries[at].data[:64])
        return [*(at for at, name in enumerate(self.names) if name in _SCRIPTS), *texts]

    @cached_property
    def script_text(self) -> bytes:
        return b"\n".join(self.entries[at].data for at in self.scripts).upper()

    @cached_property
    def has_actors(self) -> bool:
        """Whether scripts may define things, sprites and sounds that no table here knows."""
        if not self.game.dehacked and "HEHACKED" in self.last:  # a patch for Heretic's things
            return True
        return self.target.actor_scripts and not self.last.keys().isdisjoint(ACTOR_SCRIPTS)

    def _is_own_map(self, name: str, span: range) -> bool:
        lumps = self.entries[span.start : span.stop]
        if all(lump.inherited for lump in lumps):
            return False
        if not self.base or not (old := self.base.maps.get(name)):
            return True
        return [x.data for x in lumps] != [x.data for x in self.base.entries[old.start : old.stop]]


def could_be_flat(entry: Entry) -> bool:
    return entry.kind in (None, "lumps") and len(entry.data) >= FLAT_BYTES
