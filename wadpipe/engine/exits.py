"""Where a map's exits lead when no script says (G_DoCompleted)."""

from wadpipe.engine.games import Game
from wadpipe.engine.slots import NEXT_MAP, SECRET_MAP, parse_slot

_LAST, _SECRET = 8, 9  # of an episode
_AFTER_SECRET = {"doom": {1: 4, 2: 6, 3: 7, 4: 3}, "heretic": {1: 7, 2: 5, 3: 5, 4: 5, 5: 4}}


def has_fixed_exits(game: Game) -> bool:
    """Hexen's and Strife's lines say where they lead."""
    return game.family in _AFTER_SECRET


def next_slot(game: Game, slot: str) -> str | None:
    """None where the game ends."""
    episode, number = parse_slot(slot) or (0, 0)
    if not episode:
        following = NEXT_MAP.get(number, number + 1) if number else None
        return f"MAP{following:02}" if following else None
    if number == _SECRET:
        following = _AFTER_SECRET.get(game.family, {}).get(episode)
        return f"E{episode}M{following}" if following else None
    return None if number == _LAST else f"E{episode}M{number + 1}"


def secret_slot(slot: str) -> str | None:
    episode, number = parse_slot(slot) or (0, 0)
    if episode:
        return None if number == _SECRET else f"E{episode}M{_SECRET}"
    return f"MAP{SECRET_MAP[number]}" if number in SECRET_MAP else None


def is_secret(slot: str) -> bool:
    episode, number = parse_slot(slot) or (0, 0)
    return number == _SECRET if episode else number in SECRET_MAP.values()
