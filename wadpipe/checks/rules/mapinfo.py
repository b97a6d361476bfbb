"""Rules about UMAPINFO and MUSINFO."""

import re
from collections.abc import Iterator, Sequence

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.lines import LineFault, lettering, quote, reported, wide_encoding
from wadpipe.checks.registry import Findings, check
from wadpipe.checks.rules.pictures import contents
from wadpipe.checks.rules.sounds import song
from wadpipe.checks.story import story_faults
from wadpipe.checks.textureset import TextureSet
from wadpipe.engine.games.doom_classes import CLASSES, NUMBERED_CLASSES
from wadpipe.engine.specials import ID24_EXITS
from wadpipe.formats.errors import ScriptError
from wadpipe.formats.names import upper_name
from wadpipe.formats.scripts.musinfo import read_musinfo
from wadpipe.formats.scripts.tokens import BOM, text_of, unquoted
from wadpipe.formats.scripts.umapinfo import (
    ENDINGS,
    KEYS,
    NAMING_KEYS,
    Block,
    Field,
    ending_is_on,
    read_umapinfo,
    umapinfo_faults,
)
from wadpipe.loaded.ranges import OUTSIDE
from wadpipe.model import rules
from wadpipe.model.wording import suggestion

Faults = Iterator[LineFault]
_QUITS = "ports that read UMAPINFO, such as dsda-doom, quit at start-up"
_SAVE = "save it as plain ASCII, or as UTF-8 without a byte order mark"
_CORRECT = 'correct it; a block looks like `MAP MAP01 { levelname = "Docks" }`'
_SONGS = ("music", "intermusic")
_PICTURES = ("levelpic", "exitpic", "enterpic", "endpic")
_STORIES = ("intertext", "intertextsecret")
_EXITS = (11, 51, 52, 124)  # the only line specials that a boss action may run without a tag
_MAX_EPISODES = 8


def _blocks(mod: CheckedMod) -> dict[int, Sequence[Block]]:
    """Those of each UMAPINFO that can be read."""
    found = {}
    for at in mod.every("UMAPINFO"):
        try:
            found[at] = read_umapinfo(mod.entries[at].data)
        except ScriptError:
            continue
    return found


def _in_force(mod: CheckedMod) -> list[tuple[int, Block]]:
    """The mod's blocks that no later one replaces, each with its lump."""
    last = {x.name: (at, x) for at, blocks in mod.derive(_blocks).items() for x in blocks}
    return [(at, block) for at, block in last.values() if mod.own[at]]


def _settings(block: Block) -> dict[str, Field]:
    return {field.key: field for field in sorted(block.fields, key=lambda x: x.line)}


def _name(field: Field) -> str:
    return upper_name(unquoted(field.values[0]))


def lumps_named_by(mod: CheckedMod, key: str) -> list[str]:
    return [_name(x) for _, block in _in_force(mod) for x in block.fields if x.key == key]


@check(reads.others)
def umapinfo_text(mod: CheckedMod) -> Findings:
    for at in mod.every("UMAPINFO"):
        if mod.own[at]:
            yield from reported(mod, at, _syntax(mod, at))
            yield from reported(mod, at, _meaning(mod, mod.derive(_blocks).get(at, [])))


def _syntax(mod: CheckedMod, at: int) -> Faults:
    data = mod.entries[at].data
    if wide_encoding(data):
        yield LineFault(rules.BAD_UMAPINFO, 1, "is in UTF-16", _QUITS, _SAVE)
    # ZDoom takes any name for a map, so only what is plainly broken counts there.
    elif not mod.target.any_map_name or at not in mod.derive(_blocks):
        for fault in umapinfo_faults(data):
            fix = _SAVE if fault.line == 1 and data.startswith(BOM) else _CORRECT
            yield LineFault(rules.BAD_UMAPINFO, fault.line, fault.what, _QUITS, fix)


def _meaning(mod: CheckedMod, blocks: Sequence[Block]) -> Faults:
    first: dict[str, Block] = {}
    episodes = 0
    for block in blocks:
        if (earlier := first.setdefault(block.name, block)) is not block:
            what = f"starts a second block for {block.name}"
            why = "the engine forgets all that the first block said"
            fix = f"join it to the one on line {earlier.line}"
            yield LineFault(rules.IGNORED_UMAPINFO, block.line, what, why, fix)
        yield from _slot(mod, block.name, block.line)
        for field in block.fields:
            yield from _field(mod, field)
            if field.key == "episode":
                episodes = 0 if field.values[0].lower() == "clear" else episodes + 1
                if episodes > _MAX_EPISODES and not mod.target.any_map_name:
                    what, fix = f"adds episode {episodes}", "join some episodes"
                    why = f"the menu of dsda-doom 0.25 and Woof 10 holds only {_MAX_EPISODES}"
                    yield LineFault(rules.IGNORED_UMAPINFO, field.line, what, why, fix)


def _slot(mod: CheckedMod, name: str, line: int) -> Faults:
    other = r"MAP\d+" if mod.game.episodic else r"E\d+M\d+"
    if mod.whole and not mod.target.any_map_name and re.fullmatch(other, name):
        what = f"names {name}, and this game's maps are named like {mod.game.slot_range[0]}"
        fix = "rename the map, or name the IWAD that it was made for"
        yield LineFault(rules.BAD_UMAPINFO, line, what, _QUITS, fix)


def _field(mod: CheckedMod, field: Field) -> Faults:
    key, values, line = field
    if key not in KEYS:
        if "_" not in key:  # a port's own keys have its name and a _ in front
            what, why = f"has the unknown key {quote(key)}", "the engine passes over it"
            yield LineFault(rules.IGNORED_UMAPINFO, line, what, why, suggestion(key, KEYS))
    elif NAMING_KEYS.get(key) == ("map",):
        yield from _slot(mod, _name(field), line)
    elif key == "bossaction" and len(values) == 3:
        yield from _boss_action(mod, field)
    elif key not in NAMING_KEYS and not mod.target.any_map_name:
        text = "\n".join(map(unquoted, values)).replace("\\n", "\n")
        yield from lettering(rules.IGNORED_UMAPINFO, line, text)
        if key in _STORIES:
            yield from story_faults(mod, line, text, can_kill=False)


def _boss_action(mod: CheckedMod, field: Field) -> Faults:
    (monster, special, tag), line = field.values, field.line
    numbered = re.fullmatch(r"(?i)deh_actor_(\d{1,9})", monster)
    if numbered and int(numbered[1]) not in NUMBERED_CLASSES and not mod.target.actor_scripts:
        why = "dsda-doom 0.25 knows only Deh_Actor_145 to Deh_Actor_249, and quits at start-up"
        fix = "use one of those, or tell players to use a newer port"
        yield LineFault(rules.BAD_UMAPINFO, line, f"names {monster}", why, fix, mild=True)
    elif not (numbered or mod.target.actor_scripts or monster.lower() in CLASSES.lower().split()):
        what = f"names the unknown monster {quote(monster)}"
        yield LineFault(
            rules.BAD_UMAPINFO, line, what, _QUITS, suggestion(monster, CLASSES.split())
        )
    exits = (*_EXITS, *ID24_EXITS) if mod.is_id24 else _EXITS
    if tag == "0" and special not in map(str, exits):
        why = "the engine drops it, unless it is an exit"
        what, fix = "has a boss action with the tag 0", "give the sectors a tag, and name it here"
        yield LineFault(rules.IGNORED_UMAPINFO, line, what, why, fix)


@check(reads.levels)
def umapinfo_names(mod: CheckedMod) -> Findings:
    faults: dict[int, list[LineFault]] = {}
    for at, block in _in_force(mod) if mod.whole else ():
        faults.setdefault(at, []).extend(_absences(mod, block))
    for at, found in faults.items():
        yield from reported(mod, at, found)


def _absences(mod: CheckedMod, block: Block) -> Faults:
    if block.name not in mod.maps:
        if not any(_slot(mod, block.name, block.line)):
            what, why = f"describes {block.name}, which no file has", "that block does nothing"
            yield LineFault(
                rules.IGNORED_UMAPINFO, block.line, what, why, "correct it, or add the map"
            )
        return
    settings = _settings(block)
    for key, field in settings.items():
        name = _name(field)
        is_bare_episode = key == "episode" and field.values[0][0] == '"' and not field.values[1:]
        if (key in NAMING_KEYS or is_bare_episode) and 0 < len(name) <= 8 and name[0] not in "$!-":
            if _is_there(mod, key, name):
                continue
            kills = mod.target.umapinfo and _kills(mod, block, key)
            why = "the engine quits when it comes to need it" if kills else _without(key)
            what = f"gives {block.name} the {key} {name}, which no file has"
            fix = "correct the name, or add it"
            yield LineFault(rules.MISSING_LUMP, field.line, what, why, fix, mild=not kills)


def _is_there(mod: CheckedMod, key: str, name: str) -> bool:
    if NAMING_KEYS.get(key) == ("map",):
        return name in mod.maps or any(_slot(mod, name, 0))
    if mod.target.mixes_surfaces and (name in mod.last or name.encode() in _textures_text(mod)):
        return True
    if key == "skytexture":
        textures = mod.derive(TextureSet)
        return name in textures.numbers or not textures.whole
    return name in mod.last


def _textures_text(mod: CheckedMod) -> bytes:
    return b"\n".join(mod.entries[at].data for at in mod.every("TEXTURES")).upper()


def _kills(mod: CheckedMod, block: Block, key: str) -> bool:
    """Whether play is bound to reach what this key names, and the engine cannot do without it."""
    given = {x.key: list(x.values) for x in block.fields}
    if key in ("levelpic", "exitpic"):
        return given.get("nointermission", [""])[0].lower() != "true"
    if key == "enterpic":
        return block.name != mod.game.slot_range[0]
    endings = [x for x in block.fields if x.key in ENDINGS]
    if key == "endpic":
        return endings[-1].key == key
    return key == "skytexture" or (key == "next" and not (endings and ending_is_on(endings[-1])))


def _without(key: str) -> str:
    if key in _SONGS:
        return "the engine plays its usual song instead"
    return "a port that comes to need it quits, or shows something else"


@check(reads.others)
def named_lumps(mod: CheckedMod) -> Findings:
    """The songs and pictures that only these lumps ask for."""
    fields = [x for _, block in _in_force(mod) for x in block.fields] if mod.target.umapinfo else []
    songs = [_name(x) for x in fields if x.key in _SONGS]
    songs += [x.name for x in read_musinfo(mod.data("MUSINFO") or b"")[0]]
    for name in dict.fromkeys(songs):
        if (at := mod.plain(name)) is not None:
            yield from song(mod, at)
    pictures = {mod.plain(_name(x)) for x in fields if x.key in _PICTURES}
    loose = [at for at in pictures if at is not None and mod.ranges[at] == OUTSIDE]
    yield from contents(mod, sorted(loose), "graphic")


@check(reads.others)
def musinfo(mod: CheckedMod) -> Findings:
    if (at := mod.mine("MUSINFO")) is not None:
        yield from reported(mod, at, _musinfo_faults(mod, mod.entries[at].data))


def _musinfo_faults(mod: CheckedMod, data: bytes) -> Faults:
    why = "the music does not change where the map asks for it"
    if wide_encoding(data):
        yield LineFault(rules.BAD_MUSINFO, 1, "is in UTF-16", why, _SAVE)
        return
    songs, faults = read_musinfo(data)
    fix = "write a map's name, and under it lines like `1 D_RUNNIN`"
    yield from (LineFault(rules.BAD_MUSINFO, x.line, x.what, why, fix) for x in faults)
    firsts = {each.slot: each for each in reversed(songs)}
    for each in songs if mod.whole else ():
        if each.slot not in mod.maps and firsts[each.slot] is each:
            what = f"has a song for {each.slot}, which no file has"
            yield LineFault(rules.BAD_MUSINFO, each.line, what, why, "correct the map's name")
        elif each.slot in mod.maps and each.name[:8] not in mod.last:
            what = f"names the song {each.name}, which no file has"
            yield LineFault(rules.BAD_MUSINFO, each.line, what, why, "correct the name, or add it")
    inside = {line for x in songs for line in range(firsts[x.slot].line, x.line)}
    for line, text in enumerate(text_of(data).split("\n"), 1):
        if line in inside and re.match(r"(?i)[^;]*//[^;]*\s[em]", text):
            why = "Crispy Doom and dsda-doom end a map's list at any word that starts with E or M"
            yield LineFault(
                rules.BAD_MUSINFO, line, "has a // comment", why, "start it with ; instead"
            )
