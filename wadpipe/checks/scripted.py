"""What a mod's DEHACKED and scripts may do in its maps, beyond what the maps themselves show.

The rules about play ask here first, and say nothing where the answer could be yes.
"""

import re
from collections.abc import Collection, Iterator
from functools import cached_property

from wadpipe.checks.checked import CheckedMod
from wadpipe.engine import triggers
from wadpipe.engine.bodies import BODIES, PLAYER, Body
from wadpipe.engine.bosses import boss_actions
from wadpipe.engine.dehacked import MBF21_ACTIONS, MBF_ARGUMENTS
from wadpipe.engine.games import doom_things as stock
from wadpipe.engine.slots import parse_slot
from wadpipe.formats.errors import FormatError
from wadpipe.formats.scripts.language import ALL_MAPS
from wadpipe.formats.scripts.table import MAP_LISTS, SCRIPTS, reading
from wadpipe.formats.scripts.umapinfo import read_umapinfo

_BRAIN, _BRAIN_DIES = 88, 783  # Romero's head on a map, and its state that ends the map
_BRAIN_STATES, _KEY_STATES = range(778, 784), range(828, 840)
_KEY_SPRITES = ("BKEY", "RKEY", "YKEY", "BSKU", "RSKU", "YSKU")
_BOSSES = (7, 16, 67, 68, 3003)  # each calls A_BossDeath
_PROGRAMS = ("LOADACS", "EDFROOT", "DECLARE")  # besides DECORATE and ZScript
# Words of MAPINFO and EMAPINFO that run scripts, or change what things and specials are.
_FAR_REACHING = (
    rb"\b(?:LOADACS|(?:ADD)?EVENTHANDLERS|TRANSLATOR|DOOMEDNUMS|REPLACEACTOR|EXTRADATA|ACSSCRIPT"
    rb"|LEVELSCRIPT|INCLUDE)\b"
)
_KEEPS_KEYS = rb"\b(?:HUB|KEEPFULLINVENTORY)\b"
# In ZDoom, a boss that is named with no action ends the map.
_BOSS_WORDS = (
    rb"SPECIALACTION|LEVELACTION|BOSS-SPECIALS"
    rb"|(?:E\dM\d|MAP07|BARON|CYBERDEMON|SPIDERMASTERMIND|IRONLICH|MINOTAUR|DSPARIL)SPECIAL"
)
# Fields after which a thing may be neither solid nor walking.
_RECAST = ("bits", "initial frame", "first moving frame")


class Scripted:
    def __init__(self, mod: CheckedMod) -> None:
        self._mod, self._patch = mod, mod.dehacked

    def _reads(self, name: str) -> bool:
        return name in self._mod.last and bool(reading(name, self._mod.target, self._mod.game))

    @cached_property
    def _map_lists(self) -> list[tuple[str, bytes]]:
        mod, names = self._mod, sorted(filter(self._reads, MAP_LISTS - {"UMAPINFO"}))
        return [(name, mod.entries[at].data) for name in names for at in mod.every(name)]

    def _map_lists_say(self, words: bytes) -> bool:
        """Outside their comments and quoted texts."""
        texts = (re.sub(rb'"[^"]*+"|(?://|;)[^\n]*+', b" ", x) for _, x in self._map_lists)
        return any(re.search(words, text.upper()) for text in texts)

    @cached_property
    def _has_programs(self) -> bool:
        if self._mod.has_actors or any(map(self._reads, _PROGRAMS)):
            return True
        return self._map_lists_say(_FAR_REACHING)

    def runs_in(self, slot: str) -> bool:
        """Whether a script could do anything at all there. FraggleScript is in a map's marker."""
        marker = self._mod.entries[self._mod.maps[slot].start].data
        has_own = self._mod.target.actor_scripts and b"[scripts]" in marker.lower()
        return self._has_programs or has_own

    def moves_tags_in(self, slot: str) -> bool:
        """Whether a sector there may move though no line has its tag."""
        if self.runs_in(slot) or "lineeffect" in self._actions.values():
            return True
        return slot in self._boss_specials or self._lists_bosses(slot)

    def ends(self, slot: str) -> bool:
        """Whether the map may end otherwise than by its own lines, sectors and `exit_things`."""
        if self.runs_in(slot) or self._lists_bosses(slot) or self._patch_exits:
            return True
        exits = triggers.exit_specials(self._mod.game, self._mod.target)
        if slot in self._boss_specials:
            return not self._boss_specials[slot].isdisjoint(exits)
        # Then any thing could be the boss.
        return bool(self._exit_bosses(slot)) and self._patches_things

    def exit_things(self, slot: str) -> list[int]:
        """The types whose death ends the map."""
        brain = [_BRAIN] if self._mod.game.family == "doom" else []
        return brain if slot in self._boss_specials else [*brain, *self._exit_bosses(slot)]

    def _exit_bosses(self, slot: str) -> Collection[int]:
        game = self._mod.game
        episode, number = parse_slot(slot) or (0, 0)
        if game.family == "doom" and episode > 4 and number == 8:  # CheckBossEnd's default
            return _BOSSES
        exits = triggers.exit_specials(game, self._mod.target)
        return [each.thing for each in boss_actions(game, slot) if each.special in exits]

    @cached_property
    def _boss_specials(self) -> dict[str, set[int]]:
        """For each map to which UMAPINFO gives boss actions in place of the game's own."""
        try:
            blocks = read_umapinfo(self._mod.data("UMAPINFO") or b"")
        except FormatError:
            return {}  # the rule that reads the lump reports it
        found = {}
        for block in {x.name: x for x in blocks if self._reads("UMAPINFO")}.values():
            if actions := [x.values for x in block.fields if x.key.startswith("bossaction")]:
                numbers = (x[1] for x in actions if len(x) == 3)
                found[block.name] = {int(x) for x in numbers if re.fullmatch(r"\d{1,9}", x, re.A)}
        return found

    def _lists_bosses(self, slot: str) -> bool:
        return slot in self._slots_with_bosses or ALL_MAPS in self._slots_with_bosses

    @cached_property
    def _slots_with_bosses(self) -> set[str]:
        """Those for which MAPINFO or its like has a boss do something."""
        found = set()
        for name, text in self._map_lists:
            language = SCRIPTS[name].language
            if not language or not re.search(_BOSS_WORDS, text.upper()):
                continue
            try:
                sections = language.sections(text)
            except FormatError:
                return {ALL_MAPS}
            for each in sections:
                if re.search(_BOSS_WORDS, text[each.start : each.end].upper()):
                    found.add(each.slot or ALL_MAPS)
        return found

    @cached_property
    def gives_keys(self) -> bool:
        """Whether a player may get a key that is not on the map as its usual type."""
        if self._reads("LOCKDEFS") or self._map_lists_say(_KEEPS_KEYS):
            return True
        # The engine tells what is picked up by its sprite.
        sprites = [stock.sprite_names(ports=False).index(name) for name in _KEY_SPRITES]
        frames = (x for number, x in self._patch.frames.items() if number not in _KEY_STATES)
        if any(x.get("sprite number") in sprites for x in frames):
            return True
        if any("pickup item type" in x for x in self._patch.things.values()):  # ID24's
            return True
        return self._reuses(triggers.DOOM_KEYS, _KEY_STATES)

    @cached_property
    def has_signs(self) -> bool:
        """Whether a lock's message now asks for no key, as in "This door opens elsewhere"."""
        strings = self._patch.sections.get("STRINGS", {})
        messages = [text for name, text in strings.items() if name.startswith("PD_")]
        messages += [new for old, new in self._patch.texts.items() if old.startswith("YOU NEED A")]
        return not all(re.search("KEY|CARD|SKULL", text) for text in messages)

    @cached_property
    def _patch_exits(self) -> bool:
        if not {"braindie", "lineeffect"}.isdisjoint(self._actions.values()):
            return True
        return _BRAIN_DIES in self._copied_actions or self._reuses([_BRAIN], _BRAIN_STATES)

    @property
    def _patches_things(self) -> bool:
        return bool(self._patch.things or self._actions or self._copied_actions)

    @cached_property
    def _actions(self) -> dict[int, str]:
        """Those that [CODEPTR] gives to frames, as `MBF21_ACTIONS` spells them."""
        found = {}
        for key, value in self._patch.sections.get("CODEPTR", {}).items():
            if match := re.fullmatch(r"FRAME\s+(\d{1,9})", key, re.A):
                found[int(match[1])] = "".join(value.lower().split()[:1]).removeprefix("a_")
        return found

    @cached_property
    def _copied_actions(self) -> set[int | None]:
        """The frames whose actions `Pointer` blocks give to others."""
        sections = (x for _, x in self._mod.sections_in(self._mod.dialect) if x.kind == "pointer")
        return {each.number for x in sections for each in x.fields if each.number != x.number}

    @cached_property
    def _stock(self) -> dict[int, dict[str, int]]:
        return stock.stock_things() if self._patch.things or self._patch.frames else {}

    def _reuses(self, types: Collection[int], states: range) -> bool:
        """Whether the patch renumbers these things, spawns them, or borrows their states."""
        numbers = {number for number, fields in self._stock.items() if fields["id #"] in types}
        for number, fields in self._patch.things.items():
            if number in numbers:
                if fields.get("id #") not in (None, self._stock[number]["id #"]):
                    return True
                continue
            if fields.get("dropped item") in numbers:
                return True
            if any(fields.get(name, 0) in states for name in stock.THING_STATES):
                return True
        for fields in self._patch.weapons.values():
            if any(fields.get(name, 0) in states for name in stock.WEAPON_STATES):
                return True
        for number, fields in self._patch.frames.items():
            if number not in states and fields.get("next frame", 0) in states:
                return True
            for kind, value in self._arguments(number):
                if (kind == "t" and value in numbers) or (kind == "f" and value in states):
                    return True
        return False

    def _arguments(self, frame: int) -> Iterator[tuple[str, int]]:
        action, fields = self._actions.get(frame, ""), self._patch.frames[frame]
        for kinds, stem in ((MBF_ARGUMENTS, "unknown "), (MBF21_ACTIONS, "args")):
            for place, kind in enumerate(kinds.get(action, ""), 1):
                yield kind, fields.get(f"{stem}{place}", 0)

    @cached_property
    def bodies(self) -> dict[int, Body]:
        """The solid things by type, with the patch's sizes, less those that it leaves in doubt."""
        table = BODIES[self._mod.game.family]
        if not self._stock:
            return table
        found, claimed = {}, set()
        for number in sorted(self._stock.keys() | self._patch.things.keys()):
            old, new = self._stock.get(number, {}), self._patch.things.get(number, {})
            kind, body = (old | new).get("id #", -1), table.get(old.get("id #", -1))
            is_first = kind not in claimed
            claimed.add(kind)
            if not body or not is_first or kind <= 0 or any(name in new for name in _RECAST):
                continue
            if "next frame" in self._patch.frames.get(old["initial frame"], {}):
                continue  # it may turn into anything
            found[kind] = body._replace(
                radius=new.get("width", body.radius << 16) >> 16,
                height=new.get("height", body.height << 16) >> 16,
                step=new.get("speed", body.step) if body.step else 0,
                name=body.name if not new else f"type {kind}",
            )
        return {kind: x for kind, x in found.items() if 0 < x.radius <= 256 and 0 <= x.step <= 256}

    @cached_property
    def monsters(self) -> list[int]:
        """The game's own, by type."""
        return [kind for kind, body in BODIES[self._mod.game.family].items() if body.step]

    @property
    def player(self) -> Body | None:
        """None if the patch changes the player's shape."""
        changed = self._patch.things.get(stock.PLAYER, {})
        return PLAYER if changed.keys().isdisjoint(("bits", "width", "height")) else None

    @cached_property
    def changes_destinations(self) -> bool:
        """Whether a teleport's destination may be there without its usual type on the map."""
        return self._reuses([triggers.TELEPORT_DESTINATION], range(0))
