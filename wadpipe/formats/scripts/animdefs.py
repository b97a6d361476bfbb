"""ANIMDEFS: Hexen's and ZDoom's animations, switches, warps and camera screens."""

import re
from collections.abc import Iterator
from itertools import pairwise

from wadpipe.engine.animations import Surface
from wadpipe.formats.scripts.language import (
    SURFACE_USES,
    About,
    Language,
    Mention,
    Section,
    end_to_end,
    section_of,
)
from wadpipe.formats.scripts.tokens import HEXEN_STYLE, Token, tokenise

_SURFACES: dict[str, Surface] = {"flat": "flats", "texture": "textures"}
_WARPS = ("warp", "warp2")
_DEFINITIONS = ("cameratexture", "canvastexture", "firetexture")
_HEADINGS = (*_SURFACES, *_WARPS, *_DEFINITIONS, "switch", "animateddoor", "skyoffset")
_GAMES = ("doom", "heretic", "hexen", "strife", "any")
_NUMBER = r"[0-9]{1,6}"


class AnimDefs(Language):
    dialect = HEXEN_STYLE
    has_sections = describes_surfaces = True

    def mentions(self, script: bytes) -> Iterator[Mention]:
        for block in _blocks(script):
            use = SURFACE_USES[_surface(block)]
            yield from (Mention(use, token.name, token) for token in _names(block))

    def sections(self, script: bytes) -> list[Section]:
        sections = []
        for block in _blocks(script):
            heading, names = block[0].keyword, [token.name for token in _names(block)]
            if not names:
                sections.append(section_of(block))
                continue
            subject = ""
            if heading in _SURFACES:
                subject = f"animation of the {heading} {names[0]}"
            elif heading == "switch":
                subject = f"switch {names[0]}"
            frames = tuple(dict.fromkeys(names))
            about = About(_surface(block), frames, _last_frame(block), heading in _DEFINITIONS)
            sections.append(section_of(block, subject, about=about))
        return end_to_end(sections, script)


def _blocks(script: bytes) -> list[list[Token]]:
    blocks: list[list[Token]] = []
    for token in tokenise(script, HEXEN_STYLE):
        # A flat may itself be called SWITCH or WARP.
        is_value = bool(blocks) and _awaits_a_name(blocks[-1])
        if not blocks or (token.keyword in _HEADINGS and not is_value):
            blocks.append([])
        blocks[-1].append(token)
    return blocks


def _awaits_a_name(block: list[Token]) -> bool:
    last = block[-1].keyword
    if len(block) <= 2 and block[0].keyword in _WARPS:
        return True
    return last in ("pic", "range", "optional") or (len(block) == 1 and last in _HEADINGS)


def _surface(block: list[Token]) -> Surface:
    word = block[1] if block[0].keyword in _WARPS and len(block) > 1 else block[0]
    return _SURFACES.get(word.keyword, "textures")


def _names(block: list[Token]) -> list[Token]:
    """The surface that the block is about, then the frames that it gives by name."""
    heading = block[0].keyword
    if heading not in _HEADINGS:
        return []
    words = [token for token in block[1 + (heading in _WARPS) :] if token.keyword != "optional"]
    if heading == "switch" and words and words[0].keyword in _GAMES:
        has_tier = len(words) > 1 and re.fullmatch(_NUMBER, words[1].text)
        words = words[2 if has_tier else 1 :]
    frames = (value for key, value in pairwise(words) if key.keyword in ("pic", "range"))
    return [*words[:1], *(x for x in frames if not re.fullmatch(_NUMBER, x.text))]


def _last_frame(block: list[Token]) -> str | int:
    """A number counts on from the first frame, which is 1."""
    numbers = [0]
    for key, value in pairwise(block):
        if key.keyword in ("pic", "range") and re.fullmatch(_NUMBER, value.text):
            numbers.append(int(value.text))
        elif key.keyword == "range":
            return value.name
    return max(numbers)
