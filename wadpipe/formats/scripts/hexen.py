"""The scripts that Hexen's own program reads, word by word as it does. ZDoom's have more syntax.

The program quits at the first mistake, so each reader returns what came before it, and the fault.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from msgspec import Struct

from wadpipe.engine.animations import Surface

# The program's characters are signed, so it takes those above 127 for blanks. It cuts a word
# after 63 characters, and a quoted one loses the next.
_WORD = re.compile(r';[^\n]*|"([^"]{0,63})(?s:.)?|([!#-:<-\x7f][!-:<-\x7f]{0,62})')
_NUMBER = re.compile(r"\s*([-+]?)(?:0[xX]([0-9a-fA-F]+)|(0[0-7]*)|([1-9][0-9]*))")
_MAP_NUMBERS = (
    *("cluster", "warptrans", "next", "cdtrack", "cd_start_track", "cd_end1_track"),
    *("cd_end2_track", "cd_end3_track", "cd_intermission_track", "cd_title_track"),
)
_MAP_KEYS = ("sky1", "sky2", "doublesky", "lightning", "fadetable", *_MAP_NUMBERS)
# What follows each command: a sound, or a number.
_SEQUENCE_COMMANDS = {
    **dict.fromkeys(("play", "playuntildone", "playrepeat", "stopsound"), "s"),
    "playtime": "sn",
    "delay": "n",
    "delayrand": "nn",
    "volume": "n",
    "end": "",
}


class Word(NamedTuple):
    text: str
    line: int

    @property
    def name(self) -> str:
        """As the name of a lump or a texture."""
        return self.text[:8].upper()


class Fault(NamedTuple):
    what: str
    line: int


class Script(Struct, kw_only=True):
    fault: Fault | None = None


class _StopError(Exception):
    pass


class _Words:
    def __init__(self, data: bytes) -> None:
        text, self._words, line, at = data.decode("latin-1"), list[Word](), 1, 0
        for found in _WORD.finditer(text):
            if found.lastindex:
                line, at = line + text.count("\n", at, found.start()), found.start()
                self._words.append(Word(found[found.lastindex], line))
        self._words.reverse()
        self._last = Word("", 1)

    def __bool__(self) -> bool:
        return bool(self._words)

    def is_next(self, keyword: str) -> bool:
        return bool(self._words) and self._words[-1].text.lower() == keyword

    def refuse(self, what: str) -> _StopError:
        return _StopError(Fault(what, self._last.line))

    def word(self, wanted: str = "a name") -> Word:
        if not self._words:
            raise self.refuse(f"it ends where {wanted} should follow `{self._last.text}`")
        self._last = self._words.pop()
        return self._last

    def keyword(self, *choices: str) -> str:
        wanted = " or ".join(f"`{x}`" for x in choices) if len(choices) < 3 else "a keyword"
        if (text := self.word(wanted).text).lower() not in choices:
            raise self.refuse(f"it has `{text}` where {wanted} should be")
        return text.lower()

    def number(self) -> int:
        if not (text := self.word("a number").text):
            return 0
        if not (found := _NUMBER.fullmatch(text)):
            octal = ", as a 0 in front makes it octal" if text.isdecimal() else ""
            raise self.refuse(f"`{text}` is not a whole number{octal}")
        sign, *digits = found.groups()
        return next(int(sign + x, base) for x, base in zip(digits, (16, 8, 10), strict=True) if x)


@contextmanager
def _reading(data: bytes, script: Script) -> Iterator[_Words]:
    try:
        yield _Words(data)
    except _StopError as stop:
        script.fault = stop.args[0]


class MapInfo(Script):
    maps: dict[int, dict[str, Word]] = {}  # each map's sky1, sky2 and fadetable, where given
    named: list[tuple[str, Word]] = []  # all of those, even if a later line overrides them
    warps: dict[int, int] = {}  # for each map, the number that -warp knows it by


def read_mapinfo(data: bytes) -> MapInfo:
    script = MapInfo()
    with _reading(data, script) as words:
        while words:
            words.keyword("map")
            if not 1 <= (number := words.number()) <= 99:
                raise words.refuse(f"the map number {number} is not from 1 to 99")
            words.word("the map's title")
            fields = script.maps[number] = {}
            script.warps[number] = number
            while words and not words.is_next("map"):
                key = words.keyword(*_MAP_KEYS)
                if key in ("sky1", "sky2", "fadetable"):
                    fields[key] = words.word()
                    script.named.append((key, fields[key]))
                if key == "warptrans":
                    script.warps[number] = words.number()
                elif key in ("sky1", "sky2", *_MAP_NUMBERS):
                    words.number()
    return script


class SndInfo(Script):
    songs: dict[int, Word] = {}  # by the map's number
    sounds: dict[str, Word] = {}  # by tag, whose case counts


def read_sndinfo(data: bytes) -> SndInfo:
    script = SndInfo()
    with _reading(data, script) as words:
        while words:
            tag = words.word().text
            if tag.lower() == "$map":
                number = words.number()
                script.songs[number] = words.word("a song")
            elif tag.lower() == "$archivepath":
                words.word("a path")
            elif not tag.startswith("$"):
                lump = words.word("a lump")
                script.sounds[tag] = Word("default", lump.line) if lump.text[:1] == "?" else lump
    return script


class SndSeq(Script):
    sounds: list[Word] = []  # their tags


def read_sndseq(data: bytes, sequences: list[str]) -> SndSeq:
    """The program skips whatever is not inside one of its own `sequences`."""
    script, known = SndSeq(), {f":{name.lower()}" for name in sequences}
    with _reading(data, script) as words:
        while words:
            if (heading := words.word().text).lower() not in known:
                continue
            while words and (command := words.word().text).lower() != "end":
                if command.startswith(":"):
                    raise words.refuse(f"`{command}` begins before `{heading}` has its `end`")
                if command.lower() not in _SEQUENCE_COMMANDS:
                    raise words.refuse(f"`{command}` is not a command of a sound sequence")
                for argument in _SEQUENCE_COMMANDS[command.lower()]:
                    if argument == "s":
                        script.sounds.append(words.word("a sound"))
                    else:
                        words.number()
    return script


class Frame(NamedTuple):
    pic: int  # 1 is the flat or texture itself, 2 the next one in the WAD, and so on
    tics: tuple[int, int]  # the least and the most


class AnimDef(NamedTuple):
    surface: Surface
    base: Word
    frames: list[Frame]


class AnimDefs(Script):
    animations: list[AnimDef] = []


def read_animdefs(data: bytes) -> AnimDefs:
    script = AnimDefs()
    with _reading(data, script) as words:
        while words:
            is_flat = words.keyword("flat", "texture") == "flat"
            base, frames = words.word(), []
            while words.is_next("pic"):
                words.word()
                pic, timing, least = words.number(), words.keyword("tics", "rand"), words.number()
                frames.append(Frame(pic, (least, words.number() if timing == "rand" else least)))
            script.animations.append(AnimDef("flats" if is_flat else "textures", base, frames))
    return script
