"""The engine families that a build can aim at, and the games that they run."""

from collections.abc import Container
from enum import IntEnum
from typing import Literal


class Target(IntEnum):
    """Ordered: each target loads what the ones below it load."""

    VANILLA = 0
    LIMIT_REMOVING = 1
    BOOM = 2
    ZDOOM = 3

    def __str__(self) -> str:
        return self.name.lower().replace("_", "-")


TARGETS = {str(target): target for target in Target}

Game = Literal["doom", "doom2", "heretic", "hexen", "strife"]


def detect_game(names: Container[str]) -> Game:
    """Tell an IWAD's game from its lump names."""
    if "ENDSTRF" in names:
        return "strife"
    if "TINTTAB" in names:
        return "hexen" if "MAP01" in names or "FOGMAP" in names else "heretic"
    return "doom" if "E1M1" in names and "MAP01" not in names else "doom2"
