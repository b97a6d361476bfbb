"""Give the items of a `levels` list their slots."""

from collections.abc import Sequence

from msgspec import structs

from wadpipe.engine.exits import is_secret
from wadpipe.engine.games import Game
from wadpipe.engine.slots import parse_slot, slot_order
from wadpipe.model.recipe import ListedLevel


def with_slots(lines: Sequence[ListedLevel], game: Game | None) -> list[ListedLevel]:
    """Each item takes the next free slot. `game` is the IWAD's, if one is named.

    A line that names a slot which an item of an extended recipe has taken is laid over that item.
    """
    named = [line for line in lines if not line.needs_slot]
    kept = {(line.origin.file, line.slot) for line in named}
    aside = {line.secret.text for line in lines if line.secret}
    is_episodic = game.episodic if game else any(_numbers(line.slot)[0] for line in named)
    placed: dict[str, ListedLevel] = {}
    last = "E1M0" if is_episodic else "MAP00"
    for line in lines:
        if line.needs_slot:
            slot = _after(last, starts_episode=bool(line.episode))
            while slot in placed or (line.origin.file, slot) in kept or is_secret(slot):
                slot = _after(slot)
            line, last = structs.replace(line, slot=slot, needs_slot=False), slot
        elif parse_slot(line.slot) and not is_secret(line.slot) and line.slot not in aside:
            last = max(last, line.slot, key=slot_order)
        said = {key: value for key, value in structs.asdict(line).items() if value is not None}
        placed[line.slot] = structs.replace(placed.get(line.slot, line), **said)
    return list(placed.values())


def in_order_of_play(lines: Sequence[ListedLevel]) -> list[ListedLevel]:
    """A list's own order, and a mapping's by slot."""
    if all(line.is_item for line in lines):
        return list(lines)
    return sorted(lines, key=lambda line: slot_order(line.slot))


def _numbers(slot: str) -> tuple[int, int]:
    return parse_slot(slot) or (0, 0)


def _after(slot: str, *, starts_episode: bool = False) -> str:
    if slot.startswith("MAP"):
        return f"MAP{int(slot[3:]) + 1:02}"
    episode, number = map(int, slot[1:].split("M"))
    if number >= 8 or (starts_episode and number):
        return f"E{episode + 1}M1"
    return f"E{episode}M{number + 1}"
