"""SNDINFO: a sound's name and its lump on each line, and commands that start with a $."""

from collections.abc import Iterator

from wadpipe.formats.scripts.language import (
    Language,
    Mention,
    Section,
    end_to_end,
    section_of,
    slot_of,
    spelled_as_slot,
)
from wadpipe.formats.scripts.tokens import HEXEN_STYLE, Token, statements


class SndInfo(Language):
    dialect, include = HEXEN_STYLE, "$include"
    has_sections = True

    def mentions(self, script: bytes) -> Iterator[Mention]:
        for words, _ in _lines(script):
            if _is_song(words):
                yield Mention("map", slot_of(words[1]), words[1])
                yield Mention("lump", words[2].name, words[2])
            elif _is_sound(words):
                yield Mention("sound", words[-1].name, words[-1])

    def spelled(self, name: str, old: Token) -> str:
        return spelled_as_slot(name, old)

    def sections(self, script: bytes) -> list[Section]:
        sections = []
        for words, is_for_one_game in _lines(script):
            subject = slot = ""
            if _is_song(words):
                slot = slot_of(words[1])
                subject = f"song for {slot}"
            elif words[0].keyword == "$ambient" and len(words) > 1:
                subject = f"ambient sound {words[1].name.lower()}"
            elif _is_sound(words) and len(words) == 2:
                subject = f"sound {words[0].name.lower()}"
            sections.append(section_of(words, "" if is_for_one_game else subject, slot))
        return end_to_end(sections, script)


def map_songs(script: bytes) -> dict[str, str]:
    """Each slot's song."""
    return {slot_of(words[1]): words[2].name for words, _ in _lines(script) if _is_song(words)}


def sounds_for_every_game(script: bytes) -> list[Token]:
    """The lumps and paths that it needs, whichever game is played."""
    lines = (words for words, is_for_one_game in _lines(script) if not is_for_one_game)
    return [words[-1] for words in lines if _is_sound(words)]


def _lines(script: bytes) -> Iterator[tuple[list[Token], bool]]:
    """Each line's words, and whether it lies between an $ifdoom, or the like, and its $endif."""
    is_for_one_game = False
    for tokens in statements(script, HEXEN_STYLE):
        words = [token for token in tokens if token.text != "="]
        if not words:
            continue
        if words[0].keyword.startswith(("$if", "$endif")):
            is_for_one_game = words[0].keyword != "$endif"
        yield words, is_for_one_game


def _is_song(words: list[Token]) -> bool:
    return words[0].keyword == "$map" and len(words) > 2


def _is_sound(words: list[Token]) -> bool:
    if words[0].keyword == "$playersound":
        return len(words) == 5
    return len(words) == 2 and not words[0].text.startswith("$")
