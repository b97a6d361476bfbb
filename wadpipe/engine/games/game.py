"""What a game's profile holds. The defaults claim nothing, or what is usual."""

from collections.abc import Container, Mapping

from wadpipe.engine.animations import Surface
from wadpipe.engine.palette import DOOM_TINTS
from wadpipe.engine.profile import Profile

Cycles = Mapping[Surface, tuple[tuple[str, ...], ...]]


class Game(Profile):
    title: str
    family: str  # the program that plays it, as in chocolate-heretic
    episodic = False  # its slots are E1M1 and so on, rather than MAP01
    songs: Mapping[str, str] = {}  # each slot's lump
    title_song = ""
    slot_range = ("", "")  # the first and last slots that it plays
    has_texture2 = True  # its IWAD has that table

    # The engine knows only each cycle's two ends and plays whatever lies between them. The middle
    # names are those of the stock IWADs, for builds that have no IWAD to look in.
    cycles: Cycles = {"flats": (), "textures": ()}
    switches: tuple[tuple[str, str, int], ...] = ()  # off, on, and the tier of game that has it
    knows_animations = True  # False where a script, or a table that is not modelled, has them

    sky_flat = "F_SKY1"
    sky_textures: tuple[str, ...] = ("SKY1", "SKY2", "SKY3", "SKY4")
    whole_skies = False  # it draws a sky straight from each column's first post
    engine_flats: tuple[str, ...]  # the view border and text backdrops, which no map need name
    flat_heights: tuple[int, ...] = (64,)
    raw_screens: tuple[str, ...] = ()  # full-screen pictures that are bare rows of indices
    automap_page = ""  # the parchment behind the automap, also bare rows
    tints = DOOM_TINTS  # of its PLAYPAL
    numbered_fonts = False  # a letter is found by counting lumps from a marker
    text_lumps: tuple[str, ...] = ()  # its own program reads the last lump of each name

    line_specials: tuple[int, ...] = ()
    sector_specials: tuple[int, ...] = ()
    unspawned_things: tuple[int, ...] = ()  # its program knows them, but only for another game
    scrollers = frozenset({48})  # line specials that move a wall's texture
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

    def switch_tier(self, names: Container[str]) -> int:
        """The highest tier of switches that it loads, given these lumps."""
        return 1

    def plays(self, slot: str) -> bool:
        return slot in self.songs

    def song(self, slot: str) -> str | None:
        return self.songs.get(slot)

    def title_patch(self, slot: str) -> str | None:
        """The picture that names the level on the intermission screen."""
        return None

    def sky(self, slot: str) -> str | None:
        return None


def numbered(stem: str, last: int) -> tuple[str, ...]:
    return tuple(f"{stem}{number}" for number in range(1, last + 1))
