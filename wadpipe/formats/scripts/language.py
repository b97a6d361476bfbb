"""What the linker asks of a script, whatever its language. Each language is a subclass."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from wadpipe.engine.animations import Surface
from wadpipe.formats.errors import ScriptError
from wadpipe.formats.scripts.tokens import (
    BOM,
    KEYS_AND_VALUES,
    Token,
    quoted,
    tokenise,
    unquoted,
    words_in,
)

# What a name is used as, which decides where the engines look for it.
Use = Literal[
    "wall", "floor", "patch", "lump", "sound", "colormap", "map", "library", "any", "path"
]
Grade = Literal["exact", "fixed", "guess"]
Renames = Mapping[Use, Mapping[str, str]]  # new names by the old
SURFACE_USES: Mapping[Surface, Use] = {"textures": "wall", "flats": "floor"}
ALL_MAPS = "*"  # the slot of a section that applies to the maps after it


class Reference(NamedTuple):
    """`exact` follows a rename, and `fixed` cannot. A `guess` is a word that may be no name."""

    use: Use
    name: str
    grade: Grade = "exact"


class Mention(NamedTuple):
    """An exact reference, with its place."""

    use: Use
    name: str
    token: Token
    is_number: bool = False  # a map, where only its number will do


class About(NamedTuple):
    """The flats or textures that a section defines, animates or otherwise describes."""

    surface: Surface
    names: tuple[str, ...]
    until: str | int = 0  # the last frame, by name or by number, if frames go by their place
    defines: bool = False
    overrides: bool = False  # the texture that it defines takes the place of a flat too


class Section(NamedTuple):
    """A part of a script that can be taken out, and leave the rest whole."""

    start: int
    end: int
    subject: str = ""  # such as "entry for MAP01"; of two with one subject, the later counts
    value: str = ""  # what it says, in a form that can be compared
    slot: str = ""  # the map that it belongs to
    about: About | None = None
    changes_play: bool = True


class Piece(NamedTuple):
    """Part of an edited script, and the line on which it began in the script that it came from."""

    text: bytes
    line: int
    script: int = 0  # which of those that were joined


class Language:
    """A script that is not parsed. Any of its words may be a name."""

    dialect = KEYS_AND_VALUES
    include = ""  # the word that reads another file as part of it
    keys: Mapping[str, tuple[Use, ...]] = {}  # the words that a name follows, and what it may be
    has_sections = False
    describes_surfaces = False  # some of its sections have an `about`
    is_always_joined = False  # even for engines that read every lump of its name

    def references(self, script: bytes) -> list[Reference]:
        mentions = list(self.mentions(script))
        if mentions:
            known = {each.token for each in mentions}
            others = (x.text for x in tokenise(script, self.dialect) if x not in known)
            script = " ".join(others).encode("latin-1")
        exact = dict.fromkeys(Reference(each.use, each.name) for each in mentions)
        return [*exact, *(Reference("any", word, "guess") for word in sorted(words_in(script)))]

    def rewrite(self, script: bytes, renames: Renames) -> bytes:
        """The script with the new names in it. Its comments, lines and layout stay."""
        changes: dict[Token, str] = {}
        for each in self.mentions(script):
            if new := renames.get(each.use, {}).get(each.name):
                changes.setdefault(each.token, self.spelled(new, each))
        return spliced(script, changes)

    def mentions(self, script: bytes) -> Iterator[Mention]:
        if not self.keys:
            return
        tokens = (token for token in tokenise(script, self.dialect) if token.text != "=")
        for key, value in pairwise(tokens):
            if value.text not in "{},;":
                yield from (Mention(x, value.name, value) for x in self.keys.get(key.keyword, ()))

    def spelled(self, name: str, old: Mention) -> str:
        """A map that was given by its number is given so again."""
        if old.use == "map" and old.token.name.isdecimal() and re.fullmatch(r"MAP\d\d", name):
            name = str(int(name[3:]))
        elif old.is_number:
            raise ScriptError(old.token.line, f"gives {old.name} by a number, and {name} has none")
        return quoted(name) if old.token.is_quoted else name

    def sections(self, script: bytes) -> list[Section]:
        """Raises ScriptError for a mistake that makes it unsafe to cut the script up."""
        return []

    def excerpt(self, script: bytes, section: Section) -> bytes:
        """A script that has only this section."""
        return script[section.start : section.end]

    def without(self, script: bytes, gone: Iterable[Section]) -> list[Piece]:
        pieces, done, line = [], 0, 1
        for start, end in [*sorted((x.start, x.end) for x in gone), (len(script), len(script))]:
            if start > done:
                pieces.append(Piece(script[done:start], line))
            line += script.count(b"\n", done, end)
            done = max(done, end)
        return pieces

    def join(self, scripts: Sequence[bytes]) -> list[Piece]:
        """One script that says what these do. No two of them have a subject in common."""
        pieces = []
        for number, script in enumerate(scripts):
            text = script.removeprefix(BOM) if number else script
            if number < len(scripts) - 1:
                text = text.rstrip(b"\0\x1a") + b"\n"
            pieces.append(Piece(text, 1, number))
        return pieces


def spliced(script: bytes, changes: Mapping[Token, str]) -> bytes:
    pieces, done = [], 0
    for token in sorted(changes, key=lambda token: token.start):
        pieces += [script[done : token.start], changes[token].encode("latin-1")]
        done = token.end
    return b"".join([*pieces, script[done:]])


def section_of(
    tokens: Sequence[Token], subject: str = "", slot: str = "", about: About | None = None
) -> Section:
    """What is said of one map is that map's own affair. Anything else applies to every map."""
    value = " ".join(unquoted(token.text) for token in tokens).upper()
    return Section(tokens[0].start, tokens[-1].end, subject, value, slot, about, not slot)


def end_to_end(sections: Sequence[Section], script: bytes) -> list[Section]:
    """Each section with the comments and blank lines that follow it."""
    ends = [*(each.start for each in sections[1:]), len(script)]
    return [each._replace(end=end) for each, end in zip(sections, ends, strict=False)]


def slot_of(token: Token) -> str:
    """Hexen gives a map by its number."""
    return f"MAP{int(token.name):02}" if re.fullmatch(r"[0-9]{1,3}", token.name) else token.name
