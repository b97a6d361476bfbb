"""The ports' other scripts, of which only the names matter."""

import re
from collections.abc import Iterator, Mapping

from wadpipe.formats.names import NAME_LENGTH
from wadpipe.formats.scripts.language import (
    Language,
    Mention,
    Reference,
    Section,
    Use,
    end_to_end,
    section_of,
)
from wadpipe.formats.scripts.tokens import HEXEN_STYLE, PROGRAM, Token, statements, tokenise


class Program(Language):
    """A string may be a name, or a message, a class or a label, so none is ever changed."""

    dialect, include = PROGRAM, "#include"

    def __init__(self, strings: Use) -> None:
        self._strings: Use = strings  # what a name in it could be

    def references(self, script: bytes) -> list[Reference]:
        tokens = tokenise(script, self.dialect)
        strings = {x.name for x in tokens if x.is_quoted and len(x.text) <= NAME_LENGTH + 2}
        fixed = [Reference(self._strings, name, "fixed") for name in sorted(strings)]
        return [*fixed, *super().references(script)]


def stems_in(program: bytes) -> Iterator[str]:
    """How a name starts that a program completes as it runs: "GOO" .. i, or "GOO%d"."""
    for match in re.finditer(rb'"(\w{2,7})(?:"\s*+\.\.|%)', program):
        yield match[1].upper().decode("latin-1")


class Keyed(Language):
    """A script in which every name follows one of a few keys."""

    dialect = HEXEN_STYLE

    def __init__(self, keys: Mapping[str, tuple[Use, ...]], include: str = "") -> None:
        self.keys, self.include = keys, include


class GlDefs(Language):
    """Brightmaps, materials, shaders, glows and skyboxes."""

    dialect, include = HEXEN_STYLE, "#include"
    keys: Mapping[str, tuple[Use, ...]] = {
        "texture": ("wall",),
        "flat": ("floor",),
        "skybox": ("wall",),
        **dict.fromkeys(("map", "normal", "specular", "metallic", "roughness", "ao"), ("patch",)),
    }

    def mentions(self, script: bytes) -> Iterator[Mention]:
        yield from super().mentions(script)
        before: list[Token] = []
        listing: Use | None = None
        for token in tokenise(script, self.dialect):
            if token.text == "{":
                listing = _listed_after([each.keyword for each in before])
            elif token.text == "}":
                listing = None
            elif listing:
                yield Mention(listing, token.name, token)
            before = [*before[-2:], token]


def _listed_after(words: list[str]) -> Use | None:
    """What the braces list that follow these words: a glow's surfaces, or a skybox's faces."""
    if words[-1:] == ["flats"]:
        return "floor"
    return "wall" if words[-1:] == ["walls"] or "skybox" in words else None


class SndSeq(Language):
    """Sound sequences. Each starts with a : or a [, and names sounds as SNDINFO does."""

    dialect = HEXEN_STYLE
    has_sections = True

    def sections(self, script: bytes) -> list[Section]:
        blocks: list[list[Token]] = []
        for tokens in statements(script, self.dialect):
            if tokens[0].text[0] in ":[":
                blocks.append(tokens)
            elif blocks:
                blocks[-1] += tokens
        sections = [section_of(block, f"sequence {block[0].keyword[1:]}") for block in blocks]
        return end_to_end(sections, script)


class LoadAcs(Language):
    def mentions(self, script: bytes) -> Iterator[Mention]:
        return (Mention("library", token.name, token) for token in tokenise(script, self.dialect))
