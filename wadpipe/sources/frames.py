"""A file with several pictures is a lump for each. Those of a flat or a wall are an animation.

The names come from the recipe's braces, or else from the file's own name.
"""

import base64
import math
import os
import re
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from msgspec import Struct, structs

from wadpipe.convert.importers import EDITORS_IMAGES, IMAGES
from wadpipe.engine.animations import SURFACES, WARP_TICS, Surface
from wadpipe.engine.games import Game
from wadpipe.engine.limits import MAX_MEDIA_BYTES
from wadpipe.engine.pictures import graphic_role
from wadpipe.engine.sprites import FRAMES
from wadpipe.engine.targets import BOOM, Target
from wadpipe.formats.animated import Animation
from wadpipe.formats.errors import FormatError
from wadpipe.formats.names import name_fault, name_from_stem
from wadpipe.formats.picture.animation import Timeline, timeline
from wadpipe.formats.picture.aseprite import Tag
from wadpipe.formats.scripts.table import SCRIPTS, reading
from wadpipe.loaded.archive import Archive
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, WadpipeError, error, setting, unreadable, warning
from wadpipe.model.resource import Resource
from wadpipe.model.sheet import Cell, Cut
from wadpipe.model.wording import count, listed
from wadpipe.sources.inputs import Inputs
from wadpipe.sources.items import Item, split_suffix
from wadpipe.sources.selection import Renames

_TICS_A_SECOND = 35
_MAX_COPIES = 255  # their names end in two hex digits
_USE_BRACES = "name the frames with braces in a recipe"
_SWITCH_STATES = ["SW1", "SW2"]
_TOLERANCE = 0.15  # by how much of its time a frame may show too long or too briefly


class Frames(Struct, frozen=True):
    items: Sequence[Item]
    animation: Animation | None = None  # if the game has no such row already

    def partly_taken(self, taken: int) -> Diagnostic:
        what = f"its animation is left out, as only {taken} of {len(self.items)} frames are taken"
        why = "they stand still in the game, unless something else animates them"
        fix = "delete the unwanted frames from the file, or take them all"
        return warning(rules.LEFT_OUT, what, self.items[0].origin, why=why, fix=fix)


class FrameReader(Struct, dict=True):
    _inputs: Inputs
    _game: Game
    _target: Target
    _base: Archive | None
    _renames: Renames
    _problems: list[Diagnostic]

    def frames(self, item: Item) -> Frames:
        """For a file that has braces, or a name that `takes_frames`."""
        if item.cell:
            return self._named(item, item.cell.cut)
        times = self._timeline(item)
        if item.kind == "sprites":
            return Frames(self._sprites(item, times))
        return self._numbered(item, times) if len(times.milliseconds) > 1 else Frames([item])

    def timed_by_number(self, entries: Iterable[Resource | Item]) -> dict[tuple[str, str], int]:
        """By its first frame, the length of each animation that an ANIMDEFS counts: `pic 2`."""
        if not reading("ANIMDEFS", self._target, self._game):
            return {}
        found: dict[tuple[str, str], int] = {}
        for each in entries:
            if isinstance(each, Resource) and each.name == "ANIMDEFS":
                with suppress(FormatError):  # the checks report it
                    for section in SCRIPTS["ANIMDEFS"].language.sections(each.data):
                        about = section.about
                        if about and about.until and isinstance(about.until, int):
                            found[about.surface, about.names[0]] = about.until
        return found

    def _timeline(self, item: Item) -> Timeline:
        data = item.data or self._inputs.read(item.origin.file, MAX_MEDIA_BYTES)
        try:
            return timeline(data)
        except FormatError as cause:
            fix = "save it again, or restore it"
            raise WadpipeError(unreadable("this image", cause, item.origin, fix=fix)) from None

    def _named(self, item: Item, cut: Cut) -> Frames:
        names = item.names
        if item.kind == "graphics":
            self._problems += _unpadded(item)
        if item.kind == "graphics" and cut.grid == "auto":
            is_known = graphic_role(self._game, names[0]) == "glyph"
            cut = structs.replace(cut, is_font=is_known or bool(re.search("FN|FON", names[0])))
        is_switch = len(names) == 2 and [x[:3] for x in names] == _SWITCH_STATES
        if item.kind in SURFACES and not cut.grid and len(names) > 1 and not is_switch:
            times = self._timeline(item)
            tag = times.tagged(cut.tag)
            # With any other count, the conversion says what is wrong.
            if tag and len(names) in (len(tag.played()), len(tag.one_way())):
                return self._animated(item, names, times, tag)
        return Frames(_cells(item, cut, list(zip(names, range(cut.count), strict=True))))

    def _sprites(self, item: Item, times: Timeline) -> list[Item]:
        total = len(times.milliseconds)
        letters = [item.name + letter for letter in FRAMES[:total]]
        if self._is_exported(item, total, lambda name: name[:5] in letters and len(name) > 5):
            return []
        if total > len(FRAMES):
            what = f"it has {total} frames, and a sprite may have {len(FRAMES)}"
            why = "a frame is named by one letter"
            fix = "name them with braces in a recipe, as two sprites or with rotations"
            raise _miscount(item, what, why, fix)
        games = {x[:5] for x in self._base.sprites if x[:4] == item.name} if self._base else set()
        if games and len(games) != total:
            self._problems.append(_other_count(item, total, len(games)))
        return _cells(item, Cut(total), [(f"{x}0", at) for at, x in enumerate(letters)])

    def _is_exported(self, item: Item, total: int, is_frame: Callable[[str], bool]) -> bool:
        """Whether images of an editor's file's frames lie beside it."""
        if item.is_named or split_suffix(item.origin.file)[1] not in EDITORS_IMAGES:
            return False
        beside = map(split_suffix, self._inputs.scan(os.path.dirname(item.origin.file)))
        stems = (
            stem for stem, suffix in beside if suffix in IMAGES and suffix not in EDITORS_IMAGES
        )
        exports = sorted({name for name in map(name_from_stem, stems) if is_frame(name)})
        if 0 < len(exports) < total:
            what = f"left out: it has {total} frames, but the only exports are {listed(exports, 4)}"
            why = "exported images are used in place of an editor's file"
            fix = "export the other frames", "delete the exports, to use the file itself"
            self._problems.append(warning(rules.LEFT_OUT, what, item.origin, why=why, fix=fix))
        return bool(exports)

    def _numbered(self, item: Item, times: Timeline) -> Frames:
        """GOO gives GOO1 onwards, and GOO05 gives GOO05 onwards."""
        total, tag = len(times.milliseconds), _whole_tag(times)
        stem = item.name.rstrip("0123456789")
        digits = item.name[len(stem) :] or "1"
        start = int(digits)
        names = [f"{stem}{start + at:0{len(digits)}}" for at in range(total)]

        def is_frame(name: str) -> bool:
            """Editors count their exports from 0 or from 1, and may pad the numbers."""
            match = re.fullmatch(rf"{re.escape(stem)}[-_]?([0-9]+)", name)
            return match is not None and start - 1 <= int(match[1]) < start + total

        if self._is_exported(item, total, is_frame):
            return Frames([])
        if (_surface(item), names[0]) in self._games_lengths:
            return self._timed_by_the_game(item, names, tag)
        for stock in self._game.cycles[_surface(item)]:
            if item.name in stock or stock[0] == names[0]:
                return self._in_place_of(item, stock, times, tag)
        # Maps use the name of the game's still, and a switch is paired by its name.
        if (item.kind, item.name) in self._games_surfaces or item.name[:3] in _SWITCH_STATES:
            return self._bringing_to_life(item, times, tag)
        self._check_new_names(item, names)
        return self._animated(item, names, times, tag)

    def _check_new_names(self, item: Item, names: Sequence[str]) -> None:
        if fault := name_fault(names[-1]):
            why = f"its {len(names)} frames are numbered after the file"
            fix = f"give the file a shorter name, or {_USE_BRACES}"
            raise WadpipeError(error(rules.BAD_NAME, fault, item.origin, why=why, fix=fix))
        kept = (x for x in names if x != item.name and not self._renames.new_name(item.kind, x))
        if taken := [x for x in kept if (item.kind, x) in self._games_surfaces]:
            what = f"its frames replace the game's {listed(taken, 4)}"
            why = "they are no animation of the game's, and every map that has them will play it"
            fix = f"give the file a new name, or {_USE_BRACES}"
            self._problems.append(warning(rules.FRAME_NAME, what, item.origin, why=why, fix=fix))

    @cached_property
    def _games_lengths(self) -> dict[tuple[str, str], int]:
        return self.timed_by_number(self._base.resources if self._base else ())

    @cached_property
    def _games_surfaces(self) -> set[tuple[str, str]]:
        if not self._base:
            return set()
        flats = {("flats", x.name) for x in self._base.resources if x.kind == "flats"}
        return flats | {("textures", name) for name in self._base.textures.numbers}

    def _timed_by_the_game(self, item: Item, names: Sequence[str], tag: Tag) -> Frames:
        """As in Hexen, whose own ANIMDEFS has the speeds and counts the frames."""
        length = self._games_lengths[_surface(item), names[0]]
        if len(names) != length:
            what = f"it has {len(names)} frames, and the game's {names[0]} has {length}"
            why = "the game's ANIMDEFS plays just so many, and the next names are other art"
            fix = f"give it {length} frames, or name them with braces and write an ANIMDEFS"
            raise _miscount(item, what, why, fix)
        sequence = list(zip(names, range(length), strict=True))
        return self._playing(item, tag, sequence, names, None)

    def _in_place_of(self, item: Item, stock: Sequence[str], times: Timeline, tag: Tag) -> Frames:
        """The engine plays whatever lies between the two ends, so there may be more frames.

        Maps use each of the game's names, so a shorter animation is repeated until it has all.
        """
        loop, tics = self._loop(item, stock, times, tag, _MAX_COPIES // 2)
        loop *= math.ceil(len(stock) / len(loop))
        names = [*stock[:-1], *self._spare_names(item, stock, len(loop)), stock[-1]]
        return self._playing(item, tag, list(zip(names, loop, strict=True)), stock, tics)

    def _bringing_to_life(self, item: Item, times: Timeline, tag: Tag) -> Frames:
        """The file's name is that of the first frame, and the next numbers may be other art."""
        loop, tics = self._loop(item, [item.name], times, tag, _MAX_COPIES // 2)
        names = [item.name, *self._spare_names(item, [item.name], len(loop))]
        return self._playing(item, tag, list(zip(names, loop, strict=True)), [item.name], tics)

    def _animated(self, item: Item, names: Sequence[str], times: Timeline, tag: Tag) -> Frames:
        """Each picture has its name, and a copy for each further turn that it has."""
        loop, tics = self._loop(item, names, times, tag, _MAX_COPIES)
        if len(loop) - len(names) > _MAX_COPIES:
            what = f"the tag plays {len(loop)} frames, and there are {len(names)} names"
            why, fix = "it goes forth and back", "name every frame that it plays, with braces"
            raise _miscount(item, what, why, fix)
        turns = {number: at for at, number in enumerate(loop)} | {0: 0}  # so the ends have names
        named = {turns[number]: name for number, name in enumerate(names)}
        spare = iter(self._spare_names(item, names, len(loop)))
        sequence = [(named.get(at) or next(spare), number) for at, number in enumerate(loop)]
        return self._playing(item, tag, sequence, names, tics)

    def _loop(
        self, item: Item, names: Sequence[str], times: Timeline, tag: Tag, room: int
    ) -> tuple[list[int], int | None]:
        """A number in `tag.played()` for each turn, and a turn's tics unless the game decides."""
        wanted = [times.milliseconds[x] * _TICS_A_SECOND / 1000 for x in tag.played()]
        fixed = {} if self._target.animation_tables else self._game.cycles[_surface(item)]
        for stock, tics in fixed.items():
            if set(names) <= set(stock) or (names[0], names[-1]) == (stock[0], stock[-1]):
                if any(abs(each - tics) > 1 for each in wanted):
                    self._problems.append(_fixed_speed(item, stock[0], tics, self._target))
                return list(range(len(wanted))), None
        tics, turns = _beat(wanted, room - (len(wanted) - len(tag.one_way())))
        return [number for number, each in enumerate(turns) for _ in range(each)], tics

    def _playing(
        self,
        item: Item,
        tag: Tag,
        sequence: Sequence[tuple[str, int]],
        known: Collection[str],
        tics: int | None,
    ) -> Frames:
        """`known` has the names that the author knows. The others are spare."""
        played = tag.played()
        items = _cells(item, Cut(len(played), tag=tag.name), sequence)
        shown = {played[number]: name for name, number in sequence if name in known}
        for each, (name, number) in zip(items, sequence, strict=True):
            each.is_frame = True
            if name not in known:
                each.is_spare, each.repeats = True, shown.get(played[number], "")
                shown.setdefault(played[number], name)
        if tics is None:
            return Frames(items)
        return Frames(items, Animation(_surface(item), items[0].name, items[-1].name, tics))

    def _spare_names(self, item: Item, names: Sequence[str], turns: int) -> list[str]:
        """One for each turn that `names` do not cover.

        They must not look numbered like the frames, or the linker would sort them among those.
        As many letters as fit tell two animations apart: a pack may have hundreds.
        """
        needed = turns - len(names)
        if needed > _MAX_COPIES:
            what = f"it has {turns} frames, and {names[0]} has room for {_MAX_COPIES}"
            raise _miscount(item, what, "each needs a name", _USE_BRACES)
        first = self._renames.new_name(item.kind, names[0]) or names[0]
        mark = base64.b32encode(zlib.crc32(first.encode()).to_bytes(4)).decode()
        return [f"{first[0]}_{mark[:4]}{number:02X}" for number in range(1, needed + 1)]


def _miscount(item: Item, what: str, why: str, fix: str) -> WadpipeError:
    return WadpipeError(error(rules.PICTURE_COUNT, what, item.origin, why=why, fix=fix))


def _whole_tag(times: Timeline) -> Tag:
    """A tag over all the frames gives their direction."""
    last = len(times.milliseconds) - 1
    for tag in times.tags:
        if (tag.first, tag.last) == (0, last) and tag == times.tagged(tag.name):
            return tag
    return Tag("", 0, last)


def _surface(item: Item) -> Surface:
    return "flats" if item.kind == "flats" else "textures"


def _cells(item: Item, cut: Cut, sequence: Sequence[tuple[str, int]]) -> list[Item]:
    return [
        structs.replace(item, name=name, cell=Cell(cut, number), names=(), is_named=True)
        for name, number in sequence
    ]


def _beat(wanted: Sequence[float], room: int) -> tuple[int, list[int]]:
    """The tics of a turn, and each frame's turns. The engine has one speed for all the frames."""
    shortest = min(wanted)
    turns, beat = [1] * len(wanted), sum(wanted) / len(wanted)
    # The longest beat that fits every frame; or the nearest to it that there are names for.
    for part in (max(wanted) / shortest, 16, 4, 2, 1, 1 / 2, 1 / 3, 1 / 4):
        trial = max(1, shortest * part)
        needed = [max(1, round(each / trial)) for each in wanted]
        if sum(needed) - len(needed) > room:
            break
        turns, beat = needed, sum(wanted) / sum(needed)
        pairs = zip(turns, wanted, strict=True)
        if all(abs(n * beat - each) <= max(0.5, _TOLERANCE * each) for n, each in pairs):
            break
    return min(max(1, int(beat + 0.5)), WARP_TICS - 1), turns


def _unpadded(item: Item) -> Iterator[Diagnostic]:
    """`STCFN{33..95}` gives names that no engine asks for."""
    name = item.names[0]
    if re.fullmatch("STCFN[0-9]{2}", name):
        what = f"the game has no letter called {name}"
        why = "its letters' numbers have three digits, so it will go on drawing its own font"
        fix = "pad the numbers with a zero, as in `STCFN{033..095}`"
        yield warning(rules.UNUSED_NAME, what, item.origin, why=why, fix=fix)


def _other_count(item: Item, total: int, games: int) -> Diagnostic:
    what = f"it has {count(total, 'frame')}, and the game's {item.name} has {games}"
    why = "the rest stay as the game drew them"
    if total > games:
        why = "the game shows the later ones only if a patch or a script gives them states"
    fix = f"give it {count(games, 'frame')}, or name its frames with braces in a recipe"
    return warning(rules.FRAME_COUNT, what, item.origin, why=why, fix=fix)


def _fixed_speed(item: Item, first: str, tics: int, target: Target) -> Diagnostic:
    milliseconds = round(1000 * tics / _TICS_A_SECOND, -1)
    what = f"each frame will show for {tics} tics, which is not the file's speed"
    why = f"{target} plays {first} at the speed that is built into it"
    fix = setting("target", BOOM), f"save the file with {milliseconds:.0f} ms for each frame"
    return warning(rules.FIXED_SPEED, what, item.origin, why=why, fix=fix)
