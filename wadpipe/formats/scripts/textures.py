"""ZDoom's TEXTURES: pictures that are put together from patches as the game starts."""

from collections.abc import Iterator
from itertools import pairwise

from wadpipe.engine.animations import Surface
from wadpipe.formats.scripts.language import (
    SURFACE_USES,
    About,
    Language,
    Mention,
    Reference,
    Section,
    end_to_end,
    section_of,
)
from wadpipe.formats.scripts.tokens import HEXEN_STYLE, Token, tokenise

_SURFACES: dict[str, Surface] = {
    "texture": "textures",
    "walltexture": "textures",
    "define": "textures",
    "flat": "flats",
}
_HEADINGS = (*_SURFACES, "sprite", "graphic", "remap", "notrim", "#include")
_REMAPPED = ("wall", "flat", "sprite")


class Textures(Language):
    dialect, include = HEXEN_STYLE, "#include"
    has_sections = describes_surfaces = True

    def references(self, script: bytes) -> list[Reference]:
        """`define` takes the lump of its own name, so neither could be renamed by itself."""
        names = (_name(block) for block in _blocks(script) if block[0].keyword == "define")
        fixed = [Reference("wall", name.name, "fixed") for name in names if name]
        return [*fixed, *super().references(script)]

    def mentions(self, script: bytes) -> Iterator[Mention]:
        for block in _blocks(script):
            heading, name = block[0].keyword, _name(block)
            if name and heading in _SURFACES:
                yield Mention(SURFACE_USES[_SURFACES[heading]], name.name, name)
            elif name and heading == "remap":
                yield Mention("floor" if block[1].keyword == "flat" else "wall", name.name, name)
            yield from (Mention("patch", token.name, token) for token in _patches(block))

    def sections(self, script: bytes) -> list[Section]:
        sections = []
        for block in _blocks(script):
            heading, name = block[0].keyword, _name(block)
            if name and heading in _SURFACES:
                overrides = heading in ("texture", "define")
                about = About(_SURFACES[heading], (name.name,), defines=True, overrides=overrides)
                sections.append(section_of(block, about=about))
            elif name and heading in ("sprite", "graphic"):
                sections.append(section_of(block, f"{heading} {name.name}"))
            else:
                sections.append(section_of(block))
        return end_to_end(sections, script)


def defined_names(script: bytes) -> set[str]:
    """Of the pictures of every kind."""
    names = (_name(block) for block in _blocks(script) if block[0].keyword != "#include")
    return {token.name for token in names if token}


def _blocks(script: bytes) -> list[list[Token]]:
    blocks: list[list[Token]] = []
    depth = 0
    for token in tokenise(script, HEXEN_STYLE):
        has_name = bool(blocks) and _name(blocks[-1]) is not None
        if not blocks or (not depth and has_name and token.keyword in _HEADINGS):
            blocks.append([])
        blocks[-1].append(token)
        depth = max(0, depth + (token.text == "{") - (token.text == "}"))
    return blocks


def _name(block: list[Token]) -> Token | None:
    skipped = _REMAPPED if block[0].keyword == "remap" else ("optional",)
    words = block[1:3]
    if words and words[0].keyword in skipped:
        words = words[1:]
    return words[0] if words else None


def _patches(block: list[Token]) -> list[Token]:
    if block[0].keyword == "remap":
        return block[-1:]
    if block[0].keyword == "define":
        return block[1:2]
    pairs = pairwise(block[1:])
    return [name for key, name in pairs if key.keyword in ("patch", "graphic", "sprite")]
