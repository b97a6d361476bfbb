"""Random campaigns of one-room maps, with the way through them worked out independently."""

import random
import struct
from typing import NamedTuple

from support import engine, wads

EXIT, SECRET_EXIT = 11, 51
PRESS = engine.IDLE * 3 + engine.USE
TURN_LEFT = bytes([0, 0, 0x40, 0])


def room(slot="MAP01", *, secret=False, **more):
    """The player faces the exit switch. A secret one is on the left."""
    specials = [0, SECRET_EXIT * secret, EXIT, 0]
    lines = (struct.pack("<7h", i, (i + 1) % 4, 1, x, 0, i, -1) for i, x in enumerate(specials))
    things = struct.pack("<5h", 470, 470, 0, 1, 7)
    return wads.room(slot, THINGS=things, LINEDEFS=b"".join(lines), **more)


def moves(*, secret, levels):
    """Take one exit, and then the normal one of each level that follows."""
    return engine.IDLE * 12 + TURN_LEFT * secret + PRESS * 16 * (levels + 2)


class Stop(NamedTuple):
    keys: dict  # its line in the list
    next: str | None  # None where the game ends
    secret: str | None


def random_campaign(seed, length, *, episodic=False):
    """By slot, in the list's order. Every map has both exits."""
    rng = random.Random(seed)
    slots = [f"E{e}M{m}" for e in (1, 2) for m in range(1, 9)] if episodic else []
    slots = slots or [f"MAP{n:02}" for n in range(1, 40) if n not in (31, 32)]
    if episodic:  # the second episode starts early, or the first runs over into its slots
        slots = slots[: 8 if length > 8 else rng.randrange(1, length)] + slots[8:]
    slots = slots[:length]
    starts = {x for x in slots[1:] if x == "E2M1" and "E1M8" not in slots}
    starts |= set() if episodic else set(rng.sample(slots[1:], 2))
    hidden = ["E1M9"] if episodic else ["MAP31", "MAP32", "MAP50"]
    hiders = dict(zip([slots[-1], *rng.sample(slots[:-1], 2)][seed % 2 :], hidden, strict=False))
    stops = {}
    for slot, following in zip(slots, [*slots[1:], None], strict=True):
        keys = {"wad": "room.wad", "title": f"Level {slot}"}
        if slot in starts:
            keys["episode"] = f"From {slot}"
        if rng.random() < 0.3:
            keys["story"] = f"After {slot}."
        if following in starts and episodic:
            following = None
        elif following in starts | {None} and rng.random() < 0.5:
            keys["end"], following = rng.choice(["bunny" if episodic else "cast", "CREDIT"]), None
        if slot in hiders:
            keys["secret"] = hiders[slot]
        stops[slot] = Stop(keys, following, hiders.get(slot, following))
        if slot in hiders:
            stops[hiders[slot]] = Stop({"slot": hiders[slot], "wad": "room.wad"}, *[following] * 2)
    return stops


def route(stops, first, *, secret):
    """The maps that are played from one exit on."""
    played, slot = [first], stops[first].secret if secret else stops[first].next
    while slot:
        played.append(slot)
        slot = stops[slot].next
    return played
