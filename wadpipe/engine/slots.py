"""The names and order of map slots. What an engine ties to a slot is in its game's profile."""

import re

from wadpipe.engine.targets import Target

_SLOT = re.compile(r"MAP(\d\d)|E(\d)M(\d)")
DOOM2_MAPS = 32
# Where Doom II goes after a map, when that is not the next one; None ends the game.
NEXT_MAP = {30: None, 31: 16, 32: 16}
SECRET_MAP = {15: 31, 31: 32}
# The game's story after a slot, by its name in DEHACKED: in Doom II, Plutonia and TNT. Last, how
# it starts, which is how an older patch names it.
STORIES = {
    "MAP06": ("C1TEXT", "P1TEXT", "T1TEXT", "YOU HAVE ENTERED DEEPLY"),
    "MAP11": ("C2TEXT", "P2TEXT", "T2TEXT", "YOU HAVE WON! YOUR"),
    "MAP20": ("C3TEXT", "P3TEXT", "T3TEXT", "YOU ARE AT THE CORRUPT"),
    "MAP30": ("C4TEXT", "P4TEXT", "T4TEXT", "THE HORRENDOUS VISAGE"),
    "MAP15": ("C5TEXT", "P5TEXT", "T5TEXT", "CONGRATULATIONS, YOU'VE FOUND THE SECRET"),
    "MAP31": ("C6TEXT", "P6TEXT", "T6TEXT", "CONGRATULATIONS, YOU'VE FOUND THE\n"),
    "E1M8": ("E1TEXT", "ONCE YOU BEAT THE BIG"),
    "E2M8": ("E2TEXT", "YOU'VE DONE IT! THE"),
    "E3M8": ("E3TEXT", "THE LOATHSOME SPIDERDEMON"),
    "E4M8": ("E4TEXT", "THE SPIDER MASTERMIND MUST"),
}
TOLD_BY_SECRET_EXIT = ("MAP15", "MAP31")  # and by no other
_PARS = (  # by episode
    "30 90 120 120 90 150 120 120 270 90 210 150 150 150 210 150 "
    "420 150 210 150 240 150 180 150 150 300 330 420 300 180 120 30",
    "30 75 120 90 165 180 180 30 165",
    "90 90 90 120 90 360 240 30 170",
    "90 45 90 150 90 90 165 30 135",
    "165 255 135 150 180 390 135 360 180",
)


def parse_slot(name: str) -> tuple[int, int] | None:
    """(episode, map) for a slot name; the episode of MAPxx is 0."""
    if not (match := _SLOT.fullmatch(name)):
        return None
    return (0, int(match[1])) if match[1] else (int(match[2]), int(match[3]))


def story_key(slot: str, iwad: str) -> str:
    """The story's name in DEHACKED. `iwad` is the stem of the IWAD's file, in lower case."""
    edition = {"plutonia": 1, "tnt": 2}.get(iwad, 0) if slot.startswith("MAP") else 0
    return STORIES[slot][edition]


def slot_order(name: str) -> tuple[bool, list[str]]:
    """A key that sorts by number, so that MAP100 follows MAP99, and other names come last."""
    return not re.match(r"MAP\d|E\d+M\d", name), [x.zfill(8) for x in re.split(r"(\d+)", name)]


def slots_after(slot: str, episodes: int, target: Target) -> list[str]:
    """The slots that the game reaches, round from this one, then those that need UMAPINFO."""
    episode, _ = parse_slot(slot) or (0, 0)
    if episode:
        slots, stock = [f"E{e}M{m}" for e in range(1, 10) for m in range(1, 10)], 9 * episodes
    else:
        slots, stock = [f"MAP{number:02}" for number in range(1, 100)], DOOM2_MAPS
    after = slots.index(slot) + 1 if slot in slots[:stock] else 0
    return slots[after:stock] + slots[:after] + (slots[stock:] if target.extra_slots else [])


def par_time(slot: str) -> int | None:
    """In seconds, in Doom and Doom II."""
    episode, number = parse_slot(slot) or (0, 0)
    times = _PARS[episode].split() if episode < len(_PARS) else []
    return int(times[number - 1]) if 0 < number <= len(times) else None


def zdoom_cluster(slot: str) -> int | None:
    """The stretch of the game that it is in. ZDoom tells a story on the way out of each."""
    episode, number = parse_slot(slot) or (0, 0)
    if par_time(slot) is None:
        return None
    return episode or 5 + sum(number > last for last in (6, 11, 20, 30, 31))
