"""The MAPINFOs: Hexen's, ZDoom's with or without braces, their kin, and Eternity's."""

import re
from collections.abc import Iterator
from itertools import pairwise

from wadpipe.formats.errors import ScriptError
from wadpipe.formats.names import upper_name
from wadpipe.formats.scripts.sections import (
    DEFAULTS,
    TOKEN,
    Mention,
    Section,
    Sections,
    cut,
    respelled,
    slot_of,
    staying,
)
from wadpipe.formats.scripts.tokens import Renames, Token, text_of, tokens_in, unquoted

_OTHER_HEADINGS = (
    *("episode", "clearepisodes", "clusterdef", "skill", "clearskills", "gameinfo", "include"),
    *("gamedefaults", "intermission", "automap", "automap_overlay", "doomednums", "spawnnums"),
    *("conversationids", "damagetype"),
)
_EXITS = ("next", "secretnext", "secret", "nextlevel", "nextsecret")
_PICTURES = "titlepatch levelpic exitpic enterpic interpic pic picname background"
_NAMING_KEYS = {
    **dict.fromkeys(("map", "episode", *_EXITS), ("maps",)),
    **dict.fromkeys(("sky1", "sky2", "skyname", "altskyname", "sky2name"), ("textures",)),
    **dict.fromkeys(("flat", "bordertexture", "inter-backdrop"), ("flats",)),
    **dict.fromkeys(("music", "intermusic", *_PICTURES.split()), ("lumps",)),
    **dict.fromkeys(("fadetable", "colormap"), ("lumps", "colormaps")),
}


def decode_mapinfo(lump: bytes) -> Sections:
    text = text_of(lump)
    tokens = list(tokens_in(text, TOKEN))
    starts: list[tuple[int, str, str]] = []
    braces: list[Token] = []
    for at, token in enumerate(tokens):
        word, following = token.text.lower(), [x.text for x in tokens[at + 1 : at + 3]]
        if word == '"':
            raise ScriptError(token.line, "opens a quotation that is never closed")
        if word == "{":
            braces.append(token)
        elif word == "}" and not braces:
            raise ScriptError(token.line, "has a `}` that closes nothing")
        elif word == "}":
            braces.pop()
        elif braces or (at and tokens[at - 1].line == token.line and tokens[at - 1].text != "}"):
            continue
        elif word == "map" and not following:
            raise ScriptError(token.line, "has `map` and no map's name")
        elif word == "map":
            starts.append(
                (token.start, f"entry for {slot_of(following[0])}", slot_of(following[0]))
            )
        elif word in ("defaultmap", "adddefaultmap"):
            starts.append((token.start, "", DEFAULTS))
        elif word in _OTHER_HEADINGS or (word == "cluster" and following[1:] == ["{"]):
            starts.append((token.start, "", ""))
    if braces:
        raise ScriptError(braces[0].line, "has a `{` that is never closed")
    return cut(text, starts)


def decode_emapinfo(lump: bytes) -> Sections:
    text = text_of(lump)
    heads = ((x.start(), upper_name(x[1])) for x in re.finditer(r"(?m)^[ \t]*\[(\w+)\]", text))
    return cut(text, ((at, f"entry for {slot}", slot) for at, slot in heads))


def _mentions(section: Section, warps: set[str]) -> Iterator[Mention]:
    tokens = [token for token in section.tokens if token.text != "="]
    if section.slot and tokens and tokens[0].text[0] == "[":
        yield Token(section.slot, 1, tokens[0].start + 1), "maps", section.slot
    for key, value in pairwise(tokens):
        word = key.text.lower()
        for kind in _NAMING_KEYS.get(word, ()) if key.line == value.line else ():
            name = slot_of(value.text) if kind == "maps" else upper_name(unquoted(value.text))
            # An exit's number is a `warptrans`, which is the map's own number only by default.
            if not (word in _EXITS and value.text.isdecimal() and name in warps):
                yield value, kind, name


def _warps(sections: Sections) -> set[str]:
    pairs = (pair for each in sections for pair in pairwise(x.text for x in each.tokens))
    return {slot_of(number) for key, number in pairs if key.lower() == "warptrans"}


def names_in_mapinfo(sections: Sections) -> Iterator[tuple[str, str]]:
    return ((kind, name) for each in sections for _, kind, name in _mentions(each, set()))


def rename_in_mapinfo(sections: Sections, names: Renames) -> Sections:
    warps = _warps(sections)
    return [respelled(each, _mentions(each, warps), names) for each in staying(sections, names)]
