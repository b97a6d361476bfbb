"""The MAPINFOs: Hexen's, ZDoom's with or without braces, their kin, and Eternity's."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

from wadpipe.formats.errors import ScriptError
from wadpipe.formats.names import upper_name
from wadpipe.formats.scripts.language import (
    ALL_MAPS,
    Language,
    Mention,
    Section,
    Use,
    end_to_end,
    section_of,
    slot_of,
    spliced,
)
from wadpipe.formats.scripts.tokens import HEXEN_STYLE, Token, text_of, tokenise, unquoted
from wadpipe.formats.text import decode_text

_HEADINGS = (
    *("map", "defaultmap", "adddefaultmap", "episode", "clearepisodes", "clusterdef", "skill"),
    *("clearskills", "gameinfo", "include", "gamedefaults", "intermission", "automap"),
    *("automap_overlay", "doomednums", "spawnnums", "conversationids", "damagetype"),
)
_EXITS = ("next", "secretnext", "secret", "nextlevel", "nextsecret")
_SONGS = (
    *("music", "intermusic", "titlemusic", "finalemusic", "intermissionmusic", "textmusic"),
    "mapintermusic",
)
_PICTURES = (
    *("titlepatch", "levelpic", "exitpic", "enterpic", "interpic", "pic", "picname", "endpic"),
    *("background", "titlepage", "textpic", "mapbackground", "f1", "hscroll", "vscroll"),
)
_SCRIPTS = ("exitanim", "enteranim", "translator", "sndinfo", "soundinfo", "sndseq")
_SKIES = ("sky1", "sky2", "skybox", "skymist", "skyname", "altskyname", "sky2name")
_FLATS = ("flat", "bordertexture", "inter-backdrop", "borderflat", "finaleflat", "textflat")
_KEYS: dict[str, Use] = {
    **dict.fromkeys(("map", "episode", "redirect", "cvar_redirect", *_EXITS), "map"),
    **dict.fromkeys(_SKIES, "wall"),
    **dict.fromkeys(_FLATS, "floor"),
    **dict.fromkeys((*_SONGS, *_PICTURES, *_SCRIPTS), "lump"),
    **dict.fromkeys(("fadetable", "colormap"), "colormap"),
    "loadacs": "library",
}
# Which of a key's values are the names, where that is not just the first.
_PLACES = {
    **dict.fromkeys(("textpic", "textflat", "textmusic", "mapintermusic"), (2,)),
    **dict.fromkeys(("redirect", "cvar_redirect"), (2,)),
    **dict.fromkeys(("hscroll", "vscroll"), (1, 2)),
}


class MapInfo(Language):
    dialect, include = HEXEN_STYLE, "include"
    has_sections = True

    def mentions(self, script: bytes) -> Iterator[Mention]:
        tokens = [x for x in tokenise(script, self.dialect) if x.text not in ("=", ",")]
        warps = {slot_of(value) for key, value in pairwise(tokens) if key.keyword == "warptrans"}
        slot, sky_at = "", -1
        for at, key in enumerate(tokens):
            if at == sky_at:  # the texture SKY2, unquoted, is spelled like a key
                continue
            if key.keyword in _SKIES:
                sky_at = at + 1
            places = _PLACES.get(key.keyword, (1,))
            for value in (tokens[at + x] for x in places if at + x < len(tokens)):
                if key.line != value.line or value.text in "{}":
                    continue
                use, is_number = _KEYS.get(key.keyword), value.text.isdecimal()
                if key.keyword == "map":
                    slot = slot_of(value)
                # An exit's number is a `warptrans`, which is the map's own number only by default.
                if key.keyword in _EXITS and is_number and slot_of(value) in warps:
                    continue
                if use:
                    yield Mention(use, slot_of(value) if use == "map" else value.name, value)
                elif key.keyword == "levelnum" and is_number and slot_of(value) == slot:
                    yield Mention("map", slot, value, is_number=True)  # lines lead to it by that

    def spelled(self, name: str, old: Mention) -> str:
        is_kept = old.is_number and not re.fullmatch(r"MAP\d\d", name)
        return old.token.text if is_kept else super().spelled(name, old)

    def sections(self, script: bytes) -> list[Section]:
        sections = []
        for tokens in _blocks(script):
            heading = tokens[0].keyword
            if heading == "map" and len(tokens) == 1:
                raise ScriptError(tokens[0].line, "has `map` and no map's name")
            if heading == "map":
                slot = slot_of(tokens[1])
                sections.append(section_of(tokens, f"entry for {slot}", slot))
            elif heading in ("cluster", "clusterdef") and len(tokens) > 1:
                section = section_of(tokens, f"cluster {tokens[1].name}")
                is_hub = any(token.keyword == "hub" for token in tokens)
                sections.append(section._replace(changes_play=is_hub))
            else:
                is_default = heading in ("defaultmap", "adddefaultmap")
                sections.append(section_of(tokens, slot=ALL_MAPS if is_default else ""))
        return end_to_end(sections, script)


def has_braces(script: bytes) -> bool:
    """Whether it is in the newer syntax, the only one that a ZMAPINFO may have."""
    blocks = (x for x in _blocks(script) if not x[0].keyword.startswith(("clear", "include")))
    return all(map(_is_braced, blocks))


def _is_braced(block: list[Token]) -> bool:
    """The older syntax has braces too, but only after `endgame`."""
    return any(x.text == "{" and before.keyword != "endgame" for before, x in pairwise(block[:5]))


def title_of(script: bytes, slot: str) -> str | None:
    for block in _blocks(script):
        is_map = block[0].keyword == "map" and len(block) > 2 and slot_of(block[1]) == slot
        if is_map and block[2].is_quoted:
            return _text(block[2].text)
    return None


def ends_game(script: bytes, slot: str) -> bool:
    """Whether the map's block has an ending for its `next`."""
    for block in _blocks(script):
        if block[0].keyword == "map" and len(block) > 2 and slot_of(block[1]) == slot:
            words = [token for token in block[2:] if token.text != "="]
            exits = [value.name for key, value in pairwise(words) if key.keyword == "next"]
            return bool(exits) and exits[-1].startswith("END")
    return False


def without_looks(script: bytes) -> list[str]:
    """Its words, but for each map's title and the names of its picture, author, song and sky."""
    words = []
    for block in _blocks(script):
        tokens = [token for token in block if token.text != "="]
        shown = set()
        if block[0].keyword == "map" and len(tokens) > 2:
            shown = {2, 3} if tokens[2].keyword == "lookup" else {2}
            for at, (key, value) in enumerate(pairwise(tokens)):
                if key.keyword in ("titlepatch", "author", "music", "sky1") and value.is_quoted:
                    shown |= {at, at + 1}
        words += [token.text for at, token in enumerate(tokens) if at not in shown]
    return words


def headings(script: bytes) -> set[str]:
    return {block[0].keyword for block in _blocks(script)}


def chosen_clusters(script: bytes) -> dict[str, int]:
    """By slot, and under ALL_MAPS the default that is in force at its end."""
    chosen: dict[str, int] = {}
    for block in _blocks(script):
        heading, values = block[0].keyword, _values(block[1:]).get("cluster", [])
        if heading == "defaultmap":
            chosen.pop(ALL_MAPS, None)
        number = int(values[-1]) if values and values[-1].isdecimal() else chosen.get(ALL_MAPS)
        if number and heading in ("defaultmap", "adddefaultmap"):
            chosen[ALL_MAPS] = number
        elif number and heading == "map" and len(block) > 1:
            chosen[slot_of(block[1])] = number
    return chosen


def own_cluster(script: bytes, slot: str) -> dict[str, str]:
    """The quoted values of the cluster that has this map and no other, by key."""
    blocks = [block for block in _blocks(script) if len(block) > 1]
    maps = (block for block in blocks if block[0].keyword == "map")
    numbers = {slot_of(block[1]): _values(block[2:]).get("cluster") for block in maps}
    number = numbers.get(slot)
    if list(numbers.values()).count(number) > 1:
        return {}
    for block in blocks:
        if block[0].keyword in ("cluster", "clusterdef") and [block[1].text] == number:
            quoted = {k: x for k, x in _values(block[2:]).items() if x and x[0].startswith('"')}
            return {key: "\n".join(map(_text, values)) for key, values in quoted.items()}
    return {}


def _values(tokens: list[Token]) -> dict[str, list[str]]:
    """The strings and numbers after each word."""
    values: dict[str, list[str]] = {}
    key = ""
    for token in tokens:
        if token.is_quoted or token.text.isdecimal():
            values.setdefault(key, []).append(token.text)
        elif token.text not in ("=", ","):
            key = token.keyword
    return values


def _text(string: str) -> str:
    return decode_text(unquoted(string).encode("latin-1")).replace("\\n", "\n")


def map_defaults(script: bytes) -> str:
    """On one line, what it says of all its maps. That holds in no other lump."""
    blocks = (x for x in _blocks(script) if x[0].keyword in ("defaultmap", "adddefaultmap"))
    return " ".join(token.text for block in blocks for token in block)


def amended(
    script: bytes,
    slot: str,
    title: str | None,
    keys: Mapping[str, str],
    defaults: Mapping[str, str],
) -> bytes:
    """Give a map a title and more keys. They follow its own on the same line, and so win."""
    changes: dict[Token, str] = {}
    for block in _blocks(script):
        if block[0].keyword != "map" or len(block) < 3 or slot_of(block[1]) != slot:
            continue
        words = [token.keyword for token in block]
        added = dict(keys) | {key: x for key, x in defaults.items() if key not in words}
        if title and words[2] == "lookup" and len(block) > 3:
            changes |= {block[2]: title, block[3]: ""}
        elif title:
            changes[block[2]] = title
        last = changes.get(block[-1], block[-1].text)
        if _is_braced(block):
            changes[block[-1]] = "".join(f" {key} = {x} " for key, x in added.items()) + last
        else:  # without braces there are no commas, and a sky is followed by its speed
            pairs = (
                f" {key} {x.replace(',', '')}{' 0' * (key == 'sky1')}" for key, x in added.items()
            )
            changes[block[-1]] = last + "".join(pairs)
    return spliced(script, changes)


def _blocks(script: bytes) -> list[list[Token]]:
    tokens = list(tokenise(script, HEXEN_STYLE))
    blocks: list[list[Token]] = []
    braces: list[Token] = []
    for at, token in enumerate(tokens):
        if token.is_unclosed:
            raise ScriptError(token.line, "opens a quotation that is never closed")
        if not blocks or (not braces and _is_heading(tokens, at)):
            blocks.append([])
        blocks[-1].append(token)
        if token.text == "{":
            braces.append(token)
        elif token.text == "}" and not braces:
            raise ScriptError(token.line, "has a `}` that closes nothing")
        elif token.text == "}":
            braces.pop()
    if braces:
        raise ScriptError(braces[0].line, "has a `{` that is never closed")
    return blocks


def _is_heading(tokens: list[Token], at: int) -> bool:
    before, token = tokens[at - 1], tokens[at]
    if before.line == token.line and before.text != "}":
        return False
    if token.keyword in ("cluster", "intermission"):  # without braces, one of a map's keys
        return [each.text for each in tokens[at + 2 : at + 3]] == ["{"]
    return token.keyword in _HEADINGS


class EternityMapInfo(MapInfo):
    """Each map's keys follow its name in [brackets]."""

    include = ""

    def mentions(self, script: bytes) -> Iterator[Mention]:
        yield from super().mentions(script)
        for heading in _bracketed(script):
            yield Mention("map", upper_name(heading[1]), Token(heading[1], 0, heading.start(1)))

    def sections(self, script: bytes) -> list[Section]:
        heads = [Section(x.start(), 0, slot=upper_name(x[1])) for x in _bracketed(script)]
        sections = []
        for head in end_to_end(heads, script):
            tokens = list(tokenise(script[head.start : head.end], self.dialect))
            section = section_of(tokens, f"entry for {head.slot}", head.slot)
            sections.append(section._replace(start=head.start, end=head.end))
        return sections


def _bracketed(script: bytes) -> Iterator[re.Match[str]]:
    return re.finditer(r"(?m)^[ \t]*+\[(\w+)\]", text_of(script))
