"""Heretic."""

from collections.abc import Container

from wadpipe.engine.games.game import Cycles, Game, numbered

# Each episode's songs, as episode and map. Many slots share one (S_music).
_SONGS = (
    "11 12 13 14 15 16 17 18 19",
    "21 22 23 24 14 26 27 28 29",
    "11 32 33 16 13 12 15 19 26",
    "16 12 13 14 15 11 17 18 19",
    "21 22 23 24 14 26 27 28 29",
    "32 33 16",
)
_SKIES = {"E1": "SKY1", "E2": "SKY2", "E3": "SKY3", "E4": "SKY1", "E5": "SKY3", "E6": "SKY1"}
_CYCLES: Cycles = {
    "flats": (
        numbered("FLTWAWA", 3),
        numbered("FLTSLUD", 3),
        numbered("FLTTELE", 4),
        numbered("FLTFLWW", 3),
        numbered("FLTLAVA", 4),
        numbered("FLATHUH", 4),
    ),
    "textures": (numbered("LAVAFL", 3), numbered("WATRWAL", 3)),
}


class _Heretic(Game):
    name, title, family, episodic = "heretic", "Heretic", "heretic", True
    songs = {
        f"E{episode}M{number}": f"MUS_E{song[0]}M{song[1]}"
        for episode, row in enumerate(_SONGS, 1)
        for number, song in enumerate(row.split(), 1)
    }
    cycles = _CYCLES
    switches = (("SW1OFF", "SW1ON", 1), ("SW2OFF", "SW2ON", 1))
    sky_textures, whole_skies = ("SKY1", "SKY2", "SKY3"), True
    engine_flats = ("FLOOR04", "FLAT513", "FLOOR16", "FLOOR25", "FLATHUH1", "FLTWAWA2", "FLOOR28")
    flat_heights = (64, 65, 128)  # the long ones are for scrolling floors
    raw_screens = ("TITLE", "HELP1", "HELP2", "CREDIT", "ORDER", "FINAL1", "FINAL2", "E2END")
    automap_page = "AUTOPAGE"
    numbered_fonts = True
    scrollers = frozenset({48, 99})

    def is_iwad(self, names: Container[str]) -> bool:
        return "TINTTAB" in names

    def sky(self, slot: str) -> str | None:
        return _SKIES[slot[:2]] if slot in self.songs else None


HERETIC: Game = _Heretic()
