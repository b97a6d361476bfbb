"""Scripts that are a run of definitions, each of which replaces any before it of its subject.

They are cut up and not parsed, so whatever is left alone keeps its comments and layout.
"""

import re
from collections.abc import Container, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from wadpipe.formats.names import upper_name
from wadpipe.formats.scripts.tokens import (
    C_COMMENTS,
    Fact,
    Renames,
    Token,
    text_of,
    tokens_in,
    unquoted,
)

TOKEN = (
    rf";[^\r\n]*|{C_COMMENTS}"
    r'|("(?:[^"\\]|\\.)*+"|[{}=,"]|(?:[^\s\0{}=,;"/]|/(?![/*]))++)'
)
DEFAULTS = "*"  # the slot of a section that applies to the maps after it


class Section(NamedTuple):
    subject: str  # such as "map MAP01", or empty if any number of them may stand together
    slot: str  # the map that it is about, if any
    text: str

    @property
    def tokens(self) -> list[Token]:
        return list(tokens_in(self.text, TOKEN))


Sections = list[Section]
Mention = tuple[Token, str, str]  # where a section names something, its kind, and its name


def cut(text: str, starts: Iterable[tuple[int, str, str]]) -> Sections:
    """`starts` has the offset, subject and slot of each section."""
    heads = [(0, "", ""), *starts]
    ends = [start for start, _, _ in heads[1:]] + [len(text)]
    pairs = zip(heads, ends, strict=True)
    return [Section(subject, slot, text[at:end]) for (at, subject, slot), end in pairs if end > at]


def encode_sections(sections: Sections) -> bytes:
    return "".join(each.text for each in sections).encode("latin-1")


def facts_in(sections: Sections) -> dict[str, Fact]:
    """What is said of a map is that map's own affair. Anything else applies to every map."""
    return {
        each.subject: Fact(" ".join(unquoted(x.text) for x in each.tokens).upper(), not each.slot)
        for each in sections
        if each.subject
    }


def without(sections: Sections, subjects: Container[str]) -> Sections:
    return [each for each in sections if each.subject not in subjects]


def split_sections(sections: Sections, slots: Container[str]) -> tuple[Sections, Sections]:
    mine = [each for each in sections if each.slot in slots]
    if not mine:
        return [], sections
    with_defaults = [x for x in sections if x.slot in slots or x.slot == DEFAULTS]
    rest = [each for each in sections if each.slot not in slots]
    return with_defaults, rest if any(each.tokens for each in rest) else []


def slots_in(sections: Sections) -> list[str]:
    return [each.slot for each in sections if each.slot not in ("", DEFAULTS)]


def slot_of(word: str) -> str:
    """Hexen gives a map by its number."""
    name = upper_name(unquoted(word))
    return f"MAP{int(name):02}" if re.fullmatch(r"[0-9]{1,3}", name) else name


def respelled(section: Section, mentions: Iterable[Mention], names: Renames) -> Section:
    new_words = {
        token: _like(token.text, new)
        for token, kind, name in mentions
        if (new := names.get(kind, {}).get(name))
    }
    text = section.text
    for token in sorted(new_words, key=lambda token: -token.start):
        text = text[: token.start] + new_words[token] + text[token.end :]
    return section._replace(text=text)


def _like(old: str, new: str) -> str:
    if unquoted(old).isdecimal() and re.fullmatch(r"MAP\d\d", new):
        new = str(int(new[3:]))
    return f'"{new}"' if old[0] == '"' else new


def staying(sections: Sections, names: Renames) -> Sections:
    """Without those for a slot that another map moves into."""
    slots = names.get("maps", {})
    taken = set(slots.values()) - slots.keys()
    return [each for each in sections if each.slot not in taken]


def _lines(text: str) -> Iterator[list[Token]]:
    """The tokens of each line that starts outside braces."""
    line: list[Token] = []
    depth = last = 0
    for token in tokens_in(text, TOKEN):
        if token.line > last and not depth and token.text != "{":
            yield from [line] if line else []
            line = []
        line.append(token)
        depth = max(0, depth + (token.text == "{") - (token.text == "}"))
        last = token.line
    yield from [line] if line else []


def decode_sndinfo(lump: bytes) -> Sections:
    text, starts, is_conditional = text_of(lump), [], False
    for line in _lines(text):
        words = [unquoted(token.text).lower() for token in line if token.text != "="]
        subject = slot = ""
        first = words[0] if words else ""
        is_conditional = first.startswith("$if") or (is_conditional and first != "$endif")
        if first == "$map" and len(words) > 2:
            subject, slot = f"song for {slot_of(words[1])}", slot_of(words[1])
        elif first == "$ambient" and len(words) > 1:
            subject = f"ambient sound {words[1]}"
        elif first[:1] != "$" and len(words) == 2:
            subject = f"sound {first}"
        starts.append((line[0].start, "" if is_conditional else subject, slot))
    return cut(text, starts)


def _song_mentions(section: Section) -> list[Mention]:
    if not section.slot:
        return []
    _, number, song, *_ = section.tokens
    return [(number, "maps", section.slot), (song, "lumps", upper_name(unquoted(song.text)))]


def names_in_sndinfo(sections: Sections) -> Iterator[tuple[str, str]]:
    return ((kind, name) for each in sections for _, kind, name in _song_mentions(each))


def rename_in_sndinfo(sections: Sections, names: Renames) -> Sections:
    return [respelled(each, _song_mentions(each), names) for each in staying(sections, names)]


def decode_sndseq(lump: bytes) -> Sections:
    text = text_of(lump)
    heads = (line[0] for line in _lines(text) if line[0].text[0] in ":[")
    return cut(text, ((x.start, f"sequence {x.text[1:].lower()}", "") for x in heads))


_ANIMATED = ("flat", "texture")
_OTHER_ANIMATIONS = ("switch", "warp", "warp2", "cameratexture", "canvastexture", "animateddoor")


def decode_animdefs(lump: bytes) -> Sections:
    text, starts = text_of(lump), []
    for line in _lines(text):
        words = [upper_name(unquoted(x.text)) for x in line if x.text.lower() != "optional"]
        first = line[0].text.lower()
        if first in _ANIMATED and len(words) > 1:
            starts.append((line[0].start, f"animation of the {first} {words[1]}", ""))
        elif first in (*_OTHER_ANIMATIONS, "skyoffset", "firetexture"):
            starts.append((line[0].start, "", ""))
    return cut(text, starts)


def spans_in_animdefs(lump: bytes) -> Iterator[tuple[str, str | int]]:
    """The frames that go by place: each first frame, and the last by name or by number."""
    words = [upper_name(unquoted(token.text)) for token in tokens_in(text_of(lump), TOKEN)]
    words = [word for word in words if word != "OPTIONAL"]
    first = ""
    for word, following in pairwise(words):
        if word.lower() in _ANIMATED:
            first = following
        elif word.lower() in _OTHER_ANIMATIONS:
            first = following if word == "ANIMATEDDOOR" else ""
        elif first and word in ("PIC", "RANGE") and re.fullmatch(r"[0-9]{1,6}", following):
            yield first, int(following)
        elif first and word == "RANGE":
            yield first, following
