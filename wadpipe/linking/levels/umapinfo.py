"""Read UMAPINFO as levels' facts, combine the sources', and write the one lump."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from msgspec import structs

from wadpipe.engine.bosses import BossAction
from wadpipe.formats.errors import FormatError
from wadpipe.formats.names import upper_name
from wadpipe.formats.scripts.tokens import quoted, unquoted
from wadpipe.formats.scripts.umapinfo import (
    Block,
    Field,
    ending_is_on,
    is_well_formed,
    read_umapinfo,
)
from wadpipe.formats.text import decode_text
from wadpipe.linking.draft import Draft, Layer
from wadpipe.linking.opening import read_lump
from wadpipe.linking.references import is_umapinfo
from wadpipe.linking.resolve import conflict
from wadpipe.model.diagnostic import Origin
from wadpipe.model.grouping import grouped
from wadpipe.model.level import (
    FACTS,
    Bosses,
    Ending,
    EndingKind,
    Episode,
    Episodes,
    Level,
    Levels,
    Spelling,
)
from wadpipe.model.resource import LOOSE, Excerpt, Resource

_TEXTS = {"levelname": "title", "author": "author"}
_NAMES = {
    "skytexture": "sky",
    "music": "song",
    "levelpic": "title_patch",
    "next": "next",
    "nextsecret": "secret",
    "intermusic": "story_song",
    "interbackdrop": "story_backdrop",
    "exitpic": "exit_picture",
    "enterpic": "enter_picture",
    "exitanim": "exit_animation",
    "enteranim": "enter_animation",
}
_STORIES = {"intertext": "story", "intertextsecret": "secret_story"}
_ENDINGS: dict[str, EndingKind] = {
    "endgame": "usual",
    "endcast": "cast",
    "endbunny": "bunny",
    "endpic": "picture",
    "endfinale": "finale",
}
_FACTS = {  # by key
    **_TEXTS,
    **_NAMES,
    **_STORIES,
    "partime": "par",
    "episode": "episodes",
    **dict.fromkeys(_ENDINGS, "endings"),
    **dict.fromkeys(("bossactionednum", "bossaction"), "bosses"),
}
_KEYS = {fact: key for key, fact in _FACTS.items()}
_REPEATABLE = ("episodes", "endings", "bosses")


def with_levels_read(layer: Layer) -> Layer:
    """A lump with a mistake gives none. Whatever has to change that lump reports the mistake."""
    levels: Levels = {}
    for lump in filter(is_umapinfo, layer.resources):
        with suppress(FormatError):
            levels |= read_levels(lump.data, lump.origin)
    return layer.with_levels(levels) if levels else layer


@lru_cache(8)  # writing asks again, to see whether anything has changed
def read_levels(lump: bytes, origin: Origin) -> Mapping[str, Level]:
    """Of two blocks for one map, the engines keep the later."""
    return {block.name: _level(block, origin) for block in read_umapinfo(lump)}


def _level(block: Block, origin: Origin) -> Level:
    spellings = {}
    for fact, fields in grouped((_fact_of(field), field) for field in block.fields).items():
        if fact not in _REPEATABLE:
            fields = fields[-1:]
        lines = tuple(
            (f"{key} = {', '.join(values)}", structs.replace(origin, line=line))
            for key, values, line in fields
        )
        spellings[fact] = Spelling(_value(fact, fields), lines)
    facts: dict[str, Any] = {key: x.value for key, x in spellings.items() if key in FACTS}
    return Level(structs.replace(origin, line=block.line), spellings, **facts)


def _fact_of(field: Field) -> str:
    """What is not understood is carried along, under its key in upper case."""
    is_known = field.key in _FACTS and is_well_formed(field.key, field.values)
    return _FACTS[field.key] if is_known else field.key.upper()


def _value(fact: str, fields: Sequence[Field]) -> object:
    key, values, _ = fields[-1]
    if fact not in FACTS:
        return values
    if key in _TEXTS:
        return _text(values[0])
    if key in _NAMES:
        return _name(values[0])
    if key in _STORIES:
        return () if _is_clear(fields[-1]) else tuple(map(_text, values))
    if fact == "par":
        return _number(values[0])
    if fact == "endings":
        return tuple(map(_ending, fields))
    clears = [at for at, field in enumerate(fields) if _is_clear(field)]
    rows = [field.values for field in fields[clears[-1] + 1 if clears else 0 :]]
    if fact == "episodes":
        episodes = (Episode(_name(row[0]), tuple(map(_text, row[1:]))) for row in rows)
        return Episodes(tuple(episodes), bool(clears))
    return Bosses(tuple(map(_boss_action, rows)), bool(clears))


def _is_clear(field: Field) -> bool:
    return field.values[0].lower() == "clear"


def _name(value: str) -> str:
    return upper_name(unquoted(value))


def _text(value: str) -> str:
    return decode_text(unquoted(value).encode("latin-1"))


def _number(value: str) -> int:
    with suppress(ValueError):
        return int(value, 16 if "x" in value.lower() else 8 if value.lstrip("+-")[0] == "0" else 10)
    return 0


def _ending(field: Field) -> Ending:
    lump = _name(field.values[0]) if field.values[0].startswith('"') else ""
    return Ending(_ENDINGS[field.key], ending_is_on(field), lump)


def _boss_action(row: Sequence[str]) -> BossAction:
    """`bossactionednum` gives the monster by its number on maps."""
    monster, special, tag = (*row, "0", "0")[:3]
    if monster.lstrip("-").isdecimal():
        return BossAction("", _number(monster), _number(special), _number(tag))
    return BossAction(monster, 0, _number(special), _number(tag))


def combine_levels(layers: Sequence[Layer], draft: Draft) -> Levels:
    """An entry's facts, and a mod's in a whole game, replace those before with no conflict."""
    levels: Levels = {}
    for layer in layers:
        later = dict(layer.levels)
        if any(level.episodes for level in levels.values()):
            _move_clear_first(levels, later)
        for slot, level in later.items():
            held = levels.setdefault(slot, level)
            if held is not level:
                levels[slot] = _combined(slot, held, level, None if layer.entry else draft)
    games = draft.original(LOOSE).get("UMAPINFO")
    if not (levels and games and draft.whole_game):
        return levels
    whole = dict(read_lump(games, lambda data: read_levels(data, games.origin)))
    return whole | {
        k: _combined(k, whole[k], x, None) if k in whole else x for k, x in levels.items()
    }


def _move_clear_first(levels: Levels, later: Levels) -> None:
    """A source's `episode = clear` means the game's episodes, not those of the sources before."""
    for slot, level in later.items():
        if (
            level.episodes
            and level.episodes.clears
            and not (slot in levels and levels[slot].episodes)
        ):
            later[slot] = level.with_facts(episodes=level.episodes._replace(clears=False))
            first, episodes = next((k, x.episodes) for k, x in levels.items() if x.episodes)
            levels[first] = levels[first].with_facts(episodes=episodes._replace(clears=True))


def _combined(slot: str, held: Level, new: Level, draft: Draft | None) -> Level:
    """With no draft to report conflicts to, the new facts simply win."""

    def wins(subject: str, *, changes_play: bool = False) -> bool:
        if not draft:
            return True
        first, last = (structs.replace(each.origin, line=0) for each in (held, new))
        return conflict(f"UMAPINFO's {subject}", first, last, draft, is_harmless=not changes_play)

    old, facts = held.facts(), new.facts()
    ways = [(level.next, level.endings if level.ends_game else None) for level in (held, new)]
    if (held.ends_game or new.ends_game) and all(map(any, ways)) and ways[0] != ways[1]:
        if wins(f"way out of {slot}"):
            held = held.with_facts(next=None, endings=None)
            old = held.facts()
        else:
            facts = {key: x for key, x in facts.items() if key not in ("next", "endings")}
    taken = [
        fact
        for fact, value in facts.items()
        if old.get(fact, value) == value
        or wins(f"{_KEYS.get(fact, fact.lower())} for {slot}", changes_play=fact == "bosses")
    ]
    return held.taking(new, taken)


def write_umapinfo(levels: Levels, layers: Sequence[Layer], draft: Draft) -> None:
    """The sources' own lumps stay, comments and all, if they say just this."""
    brought = [[x for x in layer.resources if is_umapinfo(x)] for layer in layers]
    lumps = [lump for group in brought for lump in group]
    if len({tuple(x.data for x in group) for group in brought if group}) <= 1:
        said = with_levels_read(Layer("", lumps)).levels
        if [(k, x.facts()) for k, x in said.items()] == [(k, x.facts()) for k, x in levels.items()]:
            return
    for lump in lumps:
        read_lump(lump, read_umapinfo)
    own = draft.own(LOOSE)
    for key in [key for key, each in own.items() if is_umapinfo(each) and key != "UMAPINFO"]:
        del own[key]
    if not levels:
        own.pop("UMAPINFO", None)
        return
    lines = [line for slot, level in levels.items() for line in _block(slot, level)][:-1]
    origin = lumps[-1].origin if lumps else Origin(lines[0][1].file)
    data = "".join(f"{text}\n" for text, _, _ in lines).encode("latin-1")
    excerpts, start = [], 1
    for text, source, line in lines:
        excerpts.append(Excerpt(start, source, line))
        start += text.count("\n") + 1
    own["UMAPINFO"] = Resource("lumps", "UMAPINFO", data, origin, excerpts=tuple(excerpts))


def _block(slot: str, level: Level) -> Iterator[tuple[str, Origin, int]]:
    """Each line, with its source and its number there."""

    def theirs(place: Origin) -> tuple[Origin, int]:
        return structs.replace(place, line=0), place.line

    heading = theirs(level.origin) if level.spellings else (level.origin, 0)
    yield f"MAP {slot}", *heading
    yield "{", *heading
    for fact, value in level.facts().items():
        spelling = level.spellings.get(fact)
        if spelling and spelling.value == value:
            yield from ((f"    {text}", *theirs(place)) for text, place in spelling.lines)
        else:
            source = theirs(spelling.lines[0][1]) if spelling else heading
            yield from ((f"    {text}", *source) for text in _spelled(fact, value))
    yield "}", *heading
    yield "", *heading


def _spelled(fact: str, value: Any) -> Iterator[str]:
    key = _KEYS[fact]
    if key in _TEXTS:
        yield f"{key} = {as_string(value)}"
    elif key in _NAMES:
        yield f"{key} = {quoted(value)}"
    elif key in _STORIES:
        yield f"{key} = {', '.join(map(as_string, value)) or 'clear'}"
    elif fact == "par":
        yield f"{key} = {value}"
    elif fact == "endings":
        yield from map(_spelled_ending, value)
    else:
        if value.clears:
            yield f"{key} = clear"
        yield from map(_spelled_episode if fact == "episodes" else _spelled_action, value[0])


def _spelled_ending(ending: Ending) -> str:
    key = next(key for key, kind in _ENDINGS.items() if kind == ending.kind)
    if ending.kind in ("picture", "finale"):
        return f"{key} = {quoted(ending.lump)}"
    return f"{key} = {str(ending.is_on).lower()}"


def _spelled_episode(episode: Episode) -> str:
    return f"episode = {', '.join([quoted(episode.picture), *map(as_string, episode.labels)])}"


def _spelled_action(action: BossAction) -> str:
    key = "bossaction" if action.actor else "bossactionednum"
    return f"{key} = {action.actor or action.thing}, {action.special}, {action.tag}"


def as_string(text: str) -> str:
    """Any text as a string of a script, whose UTF-8 bytes are held as Latin-1."""
    return quoted(text).encode().decode("latin-1")
