"""Which sprite frames the game's things and weapons show, once DEHACKED has had its say."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from wadpipe.engine.games import Game
from wadpipe.engine.games import doom_things as stock
from wadpipe.engine.targets import Target
from wadpipe.formats.scripts.dehacked import NO_SECTOR, Dehacked

_FRAME_BITS = 0x7FFF  # the bit above them lights the frame up
_UNKNOWN = (-1, 0, True, 0)  # a port's own state, which the port has the sprites for


def sprite_table(patch: Dehacked, target: Target) -> dict[int, str]:
    """Each sprite number's four-letter prefix."""
    names = dict(enumerate(stock.sprite_names(ports=target.extended_dehacked)))
    for key in patch.sections.get("SPRITES", {}):
        if key.isdecimal() and len(key) < 10:
            names.setdefault(int(key), "")
    return {number: patch.renamed("SPRITES", name, number)[:4] for number, name in names.items()}


class Actors:
    """A frame is written as five characters, such as TROOA."""

    def __init__(self, patch: Dehacked, target: Target) -> None:
        self.sprites = sprite_table(patch, target)
        self.things = stock.stock_things()
        self.states = dict(enumerate(stock.stock_states()))
        self.weapons = [
            dict(zip(stock.WEAPON_STATES, row, strict=True)) | patch.weapons.get(number, {})
            for number, row in enumerate(stock.WEAPONS)
        ]
        # Vanilla has no room for more things or states, and ignores them.
        extensible = target.extended_dehacked
        for number in stock.UNDRAWN_THINGS:
            self.things[number]["bits"] = NO_SECTOR
        for number, fields in patch.things.items():
            if extensible or number in self.things:
                self.things.setdefault(number, {}).update(fields)
        for number, fields in patch.frames.items():
            if extensible or number in self.states:
                sprite, frame, lasts, following = self.states.get(number, _UNKNOWN)
                self.states[number] = (  # one that lasts for ever never reaches its next
                    fields.get("sprite number", sprite),
                    fields.get("sprite subnumber", frame) & _FRAME_BITS,
                    fields.get("duration", lasts) != 0,
                    0 if fields.get("duration") == -1 else fields.get("next frame", following),
                )

    def map_numbers(self) -> dict[int, int]:
        """The thing that each number on a map spawns: the first to claim it."""
        claims = sorted(self.things.items(), reverse=True)
        return {fields.get("id #", -1): number for number, fields in claims}

    def thing_frames(self, numbers: Iterable[int]) -> set[str]:
        return self._frames(self._thing_states(numbers))

    def basic_frames(self) -> set[str]:
        """Those that every game shows: the player, the fist and pistol, and what shots leave."""
        things = self._thing_states((stock.PLAYER, stock.BLOOD, stock.PUFF))
        return self._frames([*things, *self._weapon_states(2)])

    @cached_property
    def all_frames(self) -> set[str]:
        return self._frames(self._all_states())

    def unknown_sprites(self) -> set[int]:
        """The sprite numbers in use that lie beyond the table."""
        return {x for x, _ in self._shown(self._all_states()) if x >= 0} - self.sprites.keys()

    def invisible_frames(self) -> set[str]:
        """Those in use of the sprite that shows nothing, after its first."""
        shown = self._shown(self._all_states())
        later = {n for sprite, n in shown if n and self.sprites.get(sprite) == stock.INVISIBLE}
        return {stock.INVISIBLE + chr(65 + frame) for frame in later}

    def reached(self) -> set[int]:
        """The states that any thing or weapon comes to, without the jumps that actions make."""
        starts = [each.get(name, 0) for each in self.things.values() for name in stock.THING_STATES]
        return set(self._following([*starts, *self._all_states()]))

    def _all_states(self) -> list[int]:
        weapons = self._weapon_states(len(self.weapons))
        return [*self._thing_states(self.things), *weapons, *stock.CODED_STATES]

    def _thing_states(self, numbers: Iterable[int]) -> list[int]:
        drawn = [self.things[n] for n in numbers if not self.things[n].get("bits", 0) & NO_SECTOR]
        return [each.get(name, 0) for each in drawn for name in stock.THING_STATES]

    def _weapon_states(self, count: int) -> list[int]:
        return [weapon[name] for weapon in self.weapons[:count] for name in stock.WEAPON_STATES]

    def _frames(self, starts: Iterable[int]) -> set[str]:
        return {
            f"{prefix}{chr(65 + frame) if frame < 29 else f' #{frame}'}"
            for sprite, frame in self._shown(starts)
            if (prefix := self.sprites.get(sprite)) not in (None, stock.INVISIBLE)
        }

    def _shown(self, starts: Iterable[int]) -> Iterator[tuple[int, int]]:
        """The sprite and frame numbers of each state that these lead to, if it lasts any time."""
        states = (self.states.get(state, _UNKNOWN) for state in self._following(starts))
        return ((sprite, frame) for sprite, frame, lasts, _ in states if lasts)

    def _following(self, starts: Iterable[int]) -> Iterator[int]:
        seen = {0}
        for state in starts:
            while state not in seen:
                seen.add(state)
                yield state
                state = self.states.get(state, _UNKNOWN)[3]


class FixedActors:
    """The same, for a game whose things are as its profile lists them.

    A sprite's frames may have no gap, so each is needed up to the last that is shown.
    """

    def __init__(self, game: Game, is_demo: bool) -> None:
        self._game, self._needs_all = game, game.needs_every_sprite and not is_demo
        self.sprites = dict(enumerate(word[:4] for word in game.sprites.split()))

    @cached_property
    def _things(self) -> dict[int, list[str]]:
        rows = (word.split(":") for word in self._game.things.split())
        return {int(number): frames for number, *frames in rows}

    def map_numbers(self) -> dict[int, int]:
        return {number: number for number in self._things}

    def thing_frames(self, numbers: Iterable[int]) -> set[str]:
        return self._up_to(last for number in numbers for last in self._things[number])

    def basic_frames(self) -> set[str]:
        return {f"{x}A" for x in self.sprites.values()} if self._needs_all else {"PLAYA"}

    @cached_property
    def all_frames(self) -> set[str]:
        return self._up_to(self._game.sprites.split()) | self.basic_frames()

    def unknown_sprites(self) -> set[int]:
        return set()

    def _up_to(self, lasts: Iterable[str]) -> set[str]:
        return {x[:4] + frame for x in lasts for frame in self._game.frames if frame <= x[4:]}


def actors_of(
    game: Game, patch: Dehacked, target: Target, is_demo: bool = False
) -> Actors | FixedActors:
    return Actors(patch, target) if game.dehacked else FixedActors(game, is_demo)
