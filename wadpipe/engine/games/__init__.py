"""The games, one profile each. A new game is a module here, and an entry in `GAMES`."""

from collections.abc import Container

from wadpipe.engine.games.doom import DOOM, DOOM2
from wadpipe.engine.games.game import Game
from wadpipe.engine.games.heretic import HERETIC
from wadpipe.engine.games.hexen import HEXEN
from wadpipe.engine.games.strife import STRIFE

__all__ = ["DOOM", "DOOM2", "GAMES", "HERETIC", "HEXEN", "STRIFE", "Game", "detect_game"]

# In the order in which they are offered an IWAD. Doom II takes any.
GAMES = {game.name: game for game in (STRIFE, HEXEN, HERETIC, DOOM, DOOM2)}


def detect_game(names: Container[str]) -> Game:
    """Tell an IWAD's game from its lump names."""
    return next(game for game in GAMES.values() if game.is_iwad(names))
