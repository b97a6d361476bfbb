"""What a game's profile holds. The defaults claim nothing, or what is usual."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from wadpipe.engine.animations import Surface
from wadpipe.engine.palette import DOOM_TINTS
from wadpipe.engine.profile import Profile
from wadpipe.engine.sprites import FRAMES
from wadpipe.engine.targets import Target

AUTOMAP = (320, 158)  # the screen above the status bar, in Heretic and Hexen
Cycles = Mapping[Surface, Mapping[tuple[str, ...], int]]  # the frames, and the tics that each lasts
Size = Callable[[str], tuple[int, int]]  # of a picture, by its name
# What no game can start without.
TABLES_AND_MARKERS = (
    *("PLAYPAL", "COLORMAP", "PNAMES", "TEXTURE1", "S_START", "S_END", "F_START", "F_END"),
)


class Drawing(NamedTuple):
    """A picture on the screen. Of one that moves, there is one for each outermost place."""

    name: str
    x: int
    y: int
    after: str = ""  # the picture whose size decides the place
    top: int = 0  # the engine quits if the picture starts above this row
    is_rare: bool = False  # only in multiplayer, or after a choice that few players make
    version: str = ""  # of the program, if only one draws it here


class ThingLimit(NamedTuple):
    """Things that the engine keeps in a list of fixed length."""

    noun: str
    types: Sequence[int]
    most: int
    is_lifted: bool = False  # by some engine of the later targets


class Game(Profile):
    title: str
    family: str  # the program that plays it, as in chocolate-heretic
    is_judged = True  # the tests put its facts to its engine
    has_lenient_port = True  # its latest Crispy engine plays on past an unknown texture or thing
    episodic = False  # its slots are E1M1 and so on, rather than MAP01
    songs: Mapping[str, str] = {}  # each slot's lump
    title_song = ""
    slot_range = ("", "")  # the first and last slots that it plays
    has_texture2 = True  # its IWAD has that table

    # The engine knows only each cycle's two ends and plays whatever lies between them. The middle
    # names are those of the stock IWADs, for builds that have no IWAD to look in.
    cycles: Cycles = {"flats": {}, "textures": {}}
    switches: tuple[tuple[str, str, int], ...] = ()  # off, on, and the tier of game that has it
    knows_animations = True  # False where a script has them

    sky_flat = "F_SKY1"
    sky_textures: tuple[str, ...] = ("SKY1", "SKY2", "SKY3", "SKY4")
    whole_skies = False  # it draws a sky straight from each column's first post
    engine_flats: tuple[str, ...]  # the view border and text backdrops, which no map need name
    flat_heights: tuple[int, ...] = (64,)
    raw_screens: tuple[str, ...] = ()  # full-screen pictures that are bare rows of indices
    automap_page = ""  # the parchment behind the automap, also bare rows
    tints = DOOM_TINTS  # of its PLAYPAL
    skips_off_screen = False  # it leaves out a picture that does not fit, rather than quit
    numbered_fonts = False  # a letter is found by counting lumps from a marker
    table_sizes: Mapping[str, int] = {}  # of the lumps that only this game's program reads
    startup_lumps: tuple[str, ...] = TABLES_AND_MARKERS
    startup_graphics: tuple[str, ...] = ()  # the status bar, the font and the like
    text_lumps: tuple[str, ...] = ()  # its own program reads the last lump of each name

    sound_prefix, song_prefix = "DS", "D_"
    basic_sounds: Sequence[str] = ()  # played whatever the maps hold
    voice_prefixes: tuple[str, ...] = ()  # of sounds that conversations ask for by number

    dehacked = False  # DeHackEd can change its things, so they are in doom_things.py instead
    # Each sprite, with the last frame that is shown of it. Then each thing's number on a map,
    # with the same for the sprites that it shows. As text, they cost nothing at import.
    sprites = things = ""
    frames = FRAMES
    needs_every_sprite = False  # it quits at start-up otherwise, unless it is the demo
    marker_things: Sequence[int] = ()  # numbers that it acts on without spawning anything
    thing_limits: tuple[ThingLimit, ...] = ()

    map_format: Literal["doom", "hexen"] = "doom"
    flat_names = ""  # a pattern that most of its IWAD's flats fit, and no other game's
    line_specials: tuple[int, ...] = ()
    sector_specials: tuple[int, ...] = ()
    unspawned_things: tuple[int, ...] = ()  # its program knows them, but only for another game
    scrollers = frozenset({48})  # line specials that move a wall's texture
    changes_back_sides = False  # any switch changes both sides of its line, and doors can slide
    polyobject_spots: tuple[int, ...] = (9301, 9302, 9303)

    def is_iwad(self, names: Container[str]) -> bool:
        """Whether an IWAD with these lumps is this game's, if no game before it claims it."""
        return True

    def is_raw(self, name: str) -> bool:
        """Whether it draws this lump from bare rows, where a picture would be garbage."""
        return name in self.raw_screens or name == self.automap_page

    def is_shareware(self, names: Container[str]) -> bool:
        """Whether an IWAD with these lumps refuses to load other files."""
        return False

    def is_demo(self, names: Container[str]) -> bool:
        """Whether its program takes these lumps for the free demo, and so asks for less."""
        return False

    def version(self, iwad: str, names: Container[str]) -> str:
        """Which of its programs plays an IWAD with this file name and these lumps."""
        return ""

    def switch_tier(self, names: Container[str]) -> int:
        """The highest tier of switches that it loads, given these lumps."""
        return 1

    def map_formats(self, target: Target) -> tuple[str, ...]:
        """Only Doom's ports read other formats, until the ZDoom family reads all for every game."""
        is_free = self.family == "doom" or target.map_lumps_by_name
        return target.map_formats if is_free else (self.map_format,)

    def sounds(self) -> Sequence[str]:
        """Those in its program's table, without the prefix."""
        return ()

    def all_songs(self) -> Sequence[str]:
        """Those that its program names, without the prefix."""
        return ()

    def screen_graphics(self) -> Sequence[str]:
        """The pictures that it draws straight on the screen."""
        placed = (each.name for each in self.drawings(lambda _: (0, 0)))
        return list(dict.fromkeys([*self.startup_graphics, *placed]))

    def drawings(self, size: Size) -> Iterable[Drawing]:
        """Where it draws those whose place is known."""
        return ()

    def plays(self, slot: str) -> bool:
        return slot in self.songs

    def song(self, slot: str) -> str | None:
        return self.songs.get(slot)

    def title_patch(self, slot: str) -> str | None:
        """The picture that names the level on the intermission screen."""
        return None

    def sky(self, slot: str) -> str | None:
        return None


def numbered(stem: str, last: int, first: int = 1, digits: int = 1) -> tuple[str, ...]:
    return tuple(f"{stem}{number:0{digits}}" for number in range(first, last + 1))


def at_each(names: Iterable[str], *places: tuple[int, int]) -> list[Drawing]:
    return [Drawing(name, x, y) for name in names for x, y in places]
