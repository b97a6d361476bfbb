"""Whether a change can put a recorded demo out of step. Where that is in doubt, it can.

A demo is only the player's moves. It keeps step while everything moves as it did, and while the
game draws as many random numbers as it did, which even a light or a monster's voice may do.
"""

import re
from collections.abc import Container
from functools import cached_property

from wadpipe.engine import specials
from wadpipe.engine.games import Game
from wadpipe.engine.lumps import RULE_LUMPS
from wadpipe.formats.errors import FormatError
from wadpipe.formats.maps.udmf import spell
from wadpipe.formats.pk3.paths import MAPS, NAMESPACES, Place, place_of, split_filter
from wadpipe.formats.scripts.dehacked_edits import Change as Setting
from wadpipe.formats.scripts.dehacked_edits import read_changes
from wadpipe.formats.scripts.mapinfo import without_looks
from wadpipe.formats.scripts.table import ACTOR_SCRIPTS, MAP_LISTS, SCRIPTS
from wadpipe.formats.textures import Texture
from wadpipe.inspection.diff.changes import Change
from wadpipe.inspection.diff.compare_levels import (
    differing_facts,
    levels_of,
    require_readable_levels,
)
from wadpipe.inspection.diff.compare_maps import Record, lines_and_sides, records, same_blockmap
from wadpipe.linking.references import with_scripts_marked
from wadpipe.loaded.archive import Archive
from wadpipe.maps.model import Map
from wadpipe.maps.reading import read_map
from wadpipe.model.resource import ACS_LIBRARIES, FILES, Resource

_RULES = {*RULE_LUMPS, *ACTOR_SCRIPTS, *(MAP_LISTS - {"UMAPINFO"})} | {
    *("DMAPINFO", "LOADACS", "LOCKDEFS", "TERRAIN", "CVARINFO", "KEYCONF", "EDFROOT", "DECLARE"),
    *("HEHACKED", "SEHACKED", "FSGLOBAL"),
}
_STRIFE_DIALOGUE = r"SCRIPT\d\d"
# A par time and a story are not among these: a demo of several levels has to sit through them.
_LOOKS_OF_LEVEL = {
    *("title", "author", "sky", "song", "title_patch", "episodes", "story_song", "story_backdrop"),
    *("exit_picture", "enter_picture", "exit_animation", "enter_animation", "LABEL"),
}
# A monster's other three sounds draw a random number, or not, by which they are.
_LOOKS_IN_PATCH = {
    *("attack sound", "pain sound", "rip sound", "blood color", "translation", "pickup sound"),
    *("pickup message", "pickup bonus count", "sprite subnumber", "tranmap", "carousel icon"),
}
_NAMING_SECTIONS = ("[music]", "[sounds]", "[sprites]", "sound", "sprite", "cheat")
_STORY_LETTERS = 140
_PARSED = ("THINGS", "LINEDEFS", "SIDEDEFS", "SECTORS", "TEXTMAP", "BLOCKMAP", "SCRIPTS")
_WALL = ("texturetop", "texturemiddle", "texturebottom", "offsetx", "offsety")
_PEGGING = ("dontpegtop", "dontpegbottom")
_FLASHING, _LIGHT_BITS = 1, 0x1F


class Play:
    """`before` has the names that things have in `after`."""

    def __init__(self, before: Archive, after: Archive) -> None:
        self.sides = before, after
        self.game = after.known_game or after.game

    def is_affected(self, change: Change) -> bool:
        old, new = change.before, change.after
        subject = new or old
        try:
            if isinstance(old, Texture) and isinstance(new, Texture):
                return old.height != new.height and self._measures_textures
            if isinstance(subject, Texture):  # with no IWAD at hand, it may be one of the game's
                return not self.sides[1].base and self._measures_textures
            if not isinstance(subject, Resource):
                return False
            if subject.kind != "maps":
                return self._is_rule(subject)
            if isinstance(old, Resource) and isinstance(new, Resource):
                return self._for_play(old) != self._for_play(new) or _lumps_differ(old, new)
        except FormatError:
            pass
        return True

    def _is_rule(self, lump: Resource) -> bool:
        if lump.range == ACS_LIBRARIES:
            return True
        if lump.kind != "lumps":
            return False
        place = _filtered_place(lump)
        if place and (place.folder == MAPS or NAMESPACES.get(place.folder) == ACS_LIBRARIES):
            return True
        if place and place.name in (*_RULES, "DEHACKED", "UMAPINFO", "GAMECONF"):
            return True
        if lump.name == "DEHACKED":
            return _settings(self.sides[0]) != _settings(self.sides[1])
        if lump.name == "UMAPINFO":
            return self._levels_differ()
        if lump.name in ("MAPINFO", "ZMAPINFO"):
            return _map_rules(self.sides[0], lump.name) != _map_rules(self.sides[1], lump.name)
        if lump.name == "GAMECONF":
            return _game_rules(self.sides[0]) != _game_rules(self.sides[1])
        if lump.name in _RULES or re.fullmatch(_STRIFE_DIALOGUE, lump.name):
            return True
        return (lump.space, lump.name) in self._parts_of_rules

    def _levels_differ(self) -> bool:
        was, now = map(require_readable_levels, self.sides)
        old, new = map(levels_of, self.sides)
        # Any block, even one with only a title, takes away the exits that the slot gave.
        if was != now or old.keys() != new.keys():
            return True
        return any(set(differing_facts(old[x], new[x])) - _LOOKS_OF_LEVEL for x in new)

    @cached_property
    def _parts_of_rules(self) -> set[tuple[str, str]]:
        """The files that such a script includes."""
        marked = (x for side in self.sides for x in with_scripts_marked(side.resources))
        return {(x.space, x.name) for x in marked if x.script in _RULES}

    @cached_property
    def _has_terrain(self) -> bool:
        """With it, a flat may hurt, slow or splash."""
        lumps = (x for side in self.sides for x in (*side.inherited, *side.resources))
        return any(_lump_name(x) in ("TERRAIN", "EDFROOT") for x in lumps if x.kind == "lumps")

    @cached_property
    def _measures_textures(self) -> bool:
        """With no maps at hand, one of the game's own is bound to."""
        after = self.sides[1]
        maps = [x for x in (*after.inherited, *after.resources) if x.kind == "maps"]
        in_force = {each.name: each for each in maps}.values()
        return not maps or any(self._raises(read_map(x.members, self.game)) for x in in_force)

    def _raises(self, level: Map) -> bool:
        """Whether a floor or a ceiling may move by the height of a texture."""
        used = set(level.linedefs.ints("special"))
        return (
            not _has_doom_rules(level, self.game)
            or specials.TEXTURE_RAISER_TAG in level.sectors.ints("id")
            or any(map(specials.moves_by_texture, used))
        )

    def _for_play(self, resource: Resource) -> object:
        """The map without all that only shows."""
        level = read_map(resource.members, self.game)
        lines, sides = lines_and_sides(level)
        sectors = records(level.sectors)
        # Under other rules a flat may splash, and a texture may be solid or be a script's concern.
        is_plain = _has_doom_rules(level, self.game)
        shown = {"comment", "dontdraw", "mapped", *(_PEGGING if is_plain else ())}
        wall = set(_WALL if is_plain else ())
        if self._raises(level):
            wall -= {"texturetop", "texturebottom"}
        shown |= {f"{face} {key}" for face in ("front", "back") for key in (*wall, "comment")}
        has_stairs = any(map(specials.builds_stairs, set(level.linedefs.ints("special"))))
        flashing = _beside_flashes(sides, sectors)
        sky = spell(self.game.sky_flat)
        for number, sector in enumerate(sectors):
            if number not in flashing:
                sector.pop("lightlevel", None)
            # A shot vanishes into the sky, and stairs rise only while the floor's flat is the same.
            sector["textureceiling"] = sector.get("textureceiling") == sky
            if is_plain and not has_stairs and not self._has_terrain:
                sector["texturefloor"] = sector.get("texturefloor") == sky
        tables = records(level.things), lines, sides, sectors
        return level.namespace, [[_without(x, shown) for x in table] for table in tables]


def _has_doom_rules(level: Map, game: Game) -> bool:
    return level.specials == "doom" and game.family == "doom"


def _without(record: Record, keys: Container[str]) -> Record:
    return {key: value for key, value in record.items() if key not in keys}


def _beside_flashes(sides: list[Record], sectors: list[Record]) -> set[object]:
    """A flashing light times itself by whether it is brighter than the darkest sector beside it."""
    kinds = (sector.get("special", 0) for sector in sectors)
    flashing = {
        at for at, x in enumerate(kinds) if isinstance(x, int) and x & _LIGHT_BITS == _FLASHING
    }
    pairs = ({side.get("front sector"), side.get("back sector")} for side in sides)
    return set[object](flashing).union(*(pair for pair in pairs if pair & flashing))


def _lumps_differ(old: Resource, new: Resource) -> bool:
    """Nodes, REJECT, BLOCKMAP and compiled scripts."""
    was, now = ({x.name: x.data for x in level.members} for level in (old, new))
    blockmaps = was.get("BLOCKMAP", b""), now.get("BLOCKMAP", b"")
    if blockmaps[0] != blockmaps[1] and not same_blockmap(*blockmaps):
        return True
    names = (was.keys() | now.keys()).difference(_PARSED)
    return old.data != new.data or any(was.get(name) != now.get(name) for name in names)


def _settings(archive: Archive) -> dict[str, object]:
    patches = (archive.entries[at].data for at in archive.every("DEHACKED"))
    rows = (row for patch in patches for row in read_changes(patch) if _is_played(row))
    return {
        x.subject: x.field.value.upper() if x.field.number is None else x.field.number for x in rows
    }


def _is_played(row: Setting) -> bool:
    if row.kind == "text":
        return len(row.field.key) >= _STORY_LETTERS
    if row.kind == "[strings]":
        return bool(re.fullmatch(r"(?i)[ECPT]\dTEXT", row.field.key))
    return row.kind not in _NAMING_SECTIONS and row.field.key.lower() not in _LOOKS_IN_PATCH


def _map_rules(archive: Archive, name: str) -> list[list[str]]:
    return [without_looks(archive.entries[at].data) for at in archive.every(name)]


def _game_rules(archive: Archive) -> set[str]:
    lump = archive.data("GAMECONF")
    rows = SCRIPTS["GAMECONF"].language.sections(lump) if lump else []
    return {row.value for row in rows if row.changes_play}


def _filtered_place(file: Resource) -> Place | None:
    """What a file under a PK3's `filter/` is to the game that loads it."""
    game, path = split_filter(file.path)
    return place_of(path) if game and file.range == FILES else None


def _lump_name(file: Resource) -> str:
    place = _filtered_place(file)
    return place.name if place else file.name
