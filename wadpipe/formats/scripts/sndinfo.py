"""SNDINFO: a sound's name and its lump on each line, and commands that start with a $."""

from collections.abc import Iterator, Sequence

from wadpipe.formats.scripts.language import (
    Language,
    Mention,
    Piece,
    Section,
    end_to_end,
    section_of,
    slot_of,
    spliced,
)
from wadpipe.formats.scripts.tokens import HEXEN_STYLE, Token, statements, tokenise


class SndInfo(Language):
    dialect, include = HEXEN_STYLE, "$include"
    has_sections = True

    def mentions(self, script: bytes) -> Iterator[Mention]:
        for words, _ in _lines(script):
            if _is_song(words):
                yield Mention("map", slot_of(words[1]), words[1], is_number=True)
                yield Mention("lump", words[2].name, words[2])
            elif _is_sound(words):
                yield Mention("sound", words[-1].name, words[-1])

    def sections(self, script: bytes) -> list[Section]:
        sections = []
        for words, is_for_one_game in _lines(script):
            subject = slot = ""
            if _is_song(words):
                slot = slot_of(words[1])
                subject = f"song for {slot}"
            elif words[0].keyword == "$ambient" and len(words) > 1:
                subject = f"ambient sound {words[1].name.lower()}"
            elif words[0].keyword in ("$alias", "$random") and len(words) > 1:
                subject = f"sound {words[1].name.lower()}"
            elif words[0].keyword.startswith(("$playersound", "$playeralias")) and len(words) > 3:
                subject = f"player's sound {' '.join(x.name.lower() for x in words[1:4])}"
            elif _is_sound(words) and len(words) == 2:
                subject = f"sound {words[0].name.lower()}"
            sections.append(section_of(words, "" if is_for_one_game else subject, slot))
        return end_to_end(sections, script)

    def join(self, scripts: Sequence[bytes]) -> list[Piece]:
        """A lump's first sound decides whether all of its sounds must have an `=`."""
        signs = [[x for x in tokenise(each, self.dialect) if x.text == "="] for each in scripts]
        if not all(signs):
            pairs = zip(scripts, signs, strict=True)
            scripts = [spliced(script, dict.fromkeys(own, " ")) for script, own in pairs]
        return super().join(scripts)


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
