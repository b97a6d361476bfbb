"""Map slots, and the song, title patch and sky that the engine ties to each."""

import re

_SLOT = re.compile(r"MAP(\d\d)|E(\d)M(\d)")

DOOM2_SONGS = (
    *("RUNNIN", "STALKS", "COUNTD", "BETWEE", "DOOM", "THE_DA", "SHAWN", "DDTBLU"),
    *("IN_CIT", "DEAD", "STLKS2", "THEDA2", "DOOM2", "DDTBL2", "RUNNI2", "DEAD2"),
    *("STLKS3", "ROMERO", "SHAWN2", "MESSAG", "COUNT2", "DDTBL3", "AMPIE", "THEDA3"),
    *("ADRIAN", "MESSG2", "ROMER2", "TENSE", "SHAWN3", "OPENIN", "EVIL", "ULTIMA"),
)
# The fourth episode has no songs of its own (S_Start).
_EPISODE4_SONGS = ("E3M4", "E3M2", "E3M3", "E1M5", "E2M7", "E2M4", "E2M6", "E2M5", "E1M9")


def parse_slot(name: str) -> tuple[int, int] | None:
    """(episode, map) for a slot name; the episode of MAPxx is 0."""
    if not (match := _SLOT.fullmatch(name)):
        return None
    return (0, int(match[1])) if match[1] else (int(match[2]), int(match[3]))


def slot_song(name: str) -> str | None:
    match parse_slot(name):
        case (0, number) if 1 <= number <= len(DOOM2_SONGS):
            return f"D_{DOOM2_SONGS[number - 1]}"
        case (1 | 2 | 3, number) if number:
            return f"D_{name}"
        case (4, number) if number:
            return f"D_{_EPISODE4_SONGS[number - 1]}"
    return None


def slot_title(name: str) -> str | None:
    """The picture that names the level on the intermission screen."""
    match parse_slot(name):
        case (0, number) if number:
            return f"CWILV{number - 1:02}"
        case (episode, number) if number:
            return f"WILV{episode - 1}{number - 1}"
    return None


def slot_sky(name: str) -> str | None:
    match parse_slot(name):
        case (0, number):
            return "SKY1" if number < 12 else "SKY2" if number < 21 else "SKY3"
        case (episode, _) if episode <= 4:
            return f"SKY{episode}"
    return None
