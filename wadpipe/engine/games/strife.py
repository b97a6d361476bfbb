"""Strife."""

from collections.abc import Container

from wadpipe.engine.games.game import Game


class _Strife(Game):
    name, title, family = "strife", "Strife", "strife"
    knows_animations = False
    sky_flat = "F_SKY001"
    engine_flats = ("F_PAVE01", "F_PAVE02")
    scrollers = frozenset({48, 142, 143, 149})

    def is_iwad(self, names: Container[str]) -> bool:
        return "ENDSTRF" in names


STRIFE: Game = _Strife()
