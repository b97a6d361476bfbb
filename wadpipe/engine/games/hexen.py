"""Hexen. Its scripts, not its program, tie songs and skies to maps."""

from collections.abc import Container

from wadpipe.engine.games.game import Game
from wadpipe.engine.palette import HEXEN_TINTS


class _Hexen(Game):
    name, title, family = "hexen", "Hexen", "hexen"
    knows_animations = False
    sky_flat = "F_SKY"
    engine_flats = ("F_022", "F_032")
    flat_heights = (64, 65, 128)
    raw_screens = ("TITLE", "HELP1", "HELP2", "CREDIT", "INTERPIC", "FINALE1", "FINALE2", "FINALE3")
    tints = HEXEN_TINTS
    automap_page = "AUTOPAGE"
    numbered_fonts = True
    text_lumps = ("MAPINFO", "SNDINFO", "SNDSEQ", "ANIMDEFS")
    polyobject_spots = (*Game.polyobject_spots, 3001, 3002)  # an imp and a demon in Doom

    def is_iwad(self, names: Container[str]) -> bool:
        return "TINTTAB" in names and ("MAP01" in names or "FOGMAP" in names)


HEXEN: Game = _Hexen()
