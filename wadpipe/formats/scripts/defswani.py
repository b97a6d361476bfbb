"""DEFSWANI text, the source of Boom's ANIMATED and SWITCHES, as SWANTBLS and WSwAnTbl read it."""

import re

from wadpipe.engine.animations import Surface
from wadpipe.formats.animated import Animation, Switch
from wadpipe.formats.errors import FormatError
from wadpipe.formats.names import name_fault, upper_name
from wadpipe.formats.scripts.texturetext import Mistake

_SURFACES: dict[str, Surface] = {"[FLATS]": "flats", "[TEXTURES]": "textures"}
_SECTIONS = ("[SWITCHES]", *_SURFACES)
_COMMENT = re.compile(r"(^|\s)(#|;|//).*")


def _lines(text: str) -> list[str]:
    return [upper_name(_COMMENT.sub("", line).strip()) for line in text.split("\n")]


def is_defswani(text: str) -> bool:
    return "[" in text and any(line in _SECTIONS for line in _lines(text))


def parse_defswani(text: str) -> tuple[list[Animation | Switch], list[Mistake]]:
    rows: list[Animation | Switch] = []
    mistakes = []
    section = ""
    for number, line in enumerate(_lines(text), 1):
        try:
            if line.startswith("["):
                section = "".join(line.split())
                if section not in _SECTIONS:
                    raise FormatError(f"`{line[:40]}` is not one of {', '.join(_SECTIONS)}")
            elif line and not section:
                raise FormatError(f"`{line[:40]}` comes before the first heading, such as [FLATS]")
            elif line and section in _SECTIONS:
                rows.append(_row(section, line.split()))
        except FormatError as cause:
            mistakes.append(Mistake(number, str(cause)))
    return rows, mistakes


def _row(section: str, words: list[str]) -> Animation | Switch:
    if len(words) != 3 or not re.fullmatch(r"\+?[0-9]{1,9}", words[0]):
        raise FormatError(f"`{' '.join(words)[:60]}` is not a number and two names")
    number, one, other = int(words[0]), words[1], words[2]
    if fault := name_fault(one) or name_fault(other):
        raise FormatError(fault)
    if section in _SURFACES:
        if not number:
            raise FormatError("a frame cannot show for 0 tics")
        return Animation(_SURFACES[section], other, one, number)  # the last frame is written first
    if number not in (1, 2, 3):
        raise FormatError(f"a switch's game is 1, 2 or 3, not {number}")
    return Switch(one, other, number)
