"""Which engines play a mod, what makes them load it, and the command line of `play`."""

import glob
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from wadpipe.engine.complevels import ID24_PROGRAMS, complevel, meant_word
from wadpipe.engine.games import Game, detect_game
from wadpipe.engine.slots import parse_slot, slot_order
from wadpipe.engine.targets import TARGETS, VANILLA, ZDOOM, Target, targets_from
from wadpipe.formats.maps.lumps import map_spans
from wadpipe.formats.names import upper_name
from wadpipe.formats.scripts.hexen import read_mapinfo
from wadpipe.formats.wad import Lump, Wad
from wadpipe.maps.programs import find_program
from wadpipe.model import rules
from wadpipe.model.diagnostic import WadpipeError, error
from wadpipe.model.report import BuildResult
from wadpipe.model.wording import suggestion
from wadpipe.pipeline.writing import write_atomically
from wadpipe.sources.inputs import Inputs
from wadpipe.sources.iwads import find_iwad
from wadpipe.sources.packed import read_directory

_ENGINES = {program: target for target in TARGETS.values() for program in target.programs}
_KIN = ("chocolate", "crispy")  # these have a program for each game
_SYNONYMS = {"-cl": "-complevel", "+map": "-warp"}
_FILE_LISTS = ("-file", "-merge", "-deh")


class Loadout(NamedTuple):
    """A mod with its game, as an engine is to load them."""

    file: str
    wad: Wad  # for a PK3, the lumps that it amounts to
    is_archive: bool
    maps: list[str]  # those in `file`
    iwad: str  # the same as `file`, if the mod is a whole game
    base: Wad
    game: Game

    @property
    def complvl(self) -> bytes:
        lump = self.wad.find("COMPLVL")
        return lump.data if lump else b""


def read_loadout(file: str, iwad: str | None, project: str, slot: str | None = None) -> Loadout:
    """With no `iwad`, one that has the kind of `slot`, or of the mod's first map, is looked for."""
    file = os.path.abspath(file)
    directory = read_directory(file, Inputs())
    lumps = (Lump(x.name, x.data) for each in directory.loaded for x in each.entries)
    wad = Wad(tuple(lumps), "IWAD" if file.lower().endswith(".ipk3") else directory.magic)
    maps = map_names(wad)
    if wad.magic == "IWAD":
        iwad, base = file, wad
    else:
        iwad = os.path.abspath(iwad or _any_iwad(slot or next(iter(maps), None), project))
        base = Inputs().wad(iwad)
    game = detect_game({lump.name for lump in base.lumps})
    return Loadout(file, wad, directory.files is not None, maps, iwad, base, game)


def map_names(wad: Wad) -> list[str]:
    names = [upper_name(lump.name) for lump in wad.lumps]
    return sorted({names[at] for at, _ in map_spans(names)}, key=slot_order)


def engine_name(program: str) -> str:
    return os.path.splitext(os.path.basename(program))[0].lower()


def engine_level(name: str, target: Target) -> Target:
    """What the engine can load. One that we do not know is taken to be of the target's kind."""
    return VANILLA if name.startswith(_KIN) else _ENGINES.get(name, target)


def load_arguments(mod: Loadout, name: str, level: Target, patch_stem: str) -> list[str]:
    """What makes an engine load the mod. Patches may be written, as `patch_stem` and a suffix."""
    if mod.is_archive and not level.archives:
        what, why = f"{name} cannot load a PK3", "it would take the whole file for one lump"
        fix = "name a port such as GZDoom with --engine, or write a .wad"
        raise WadpipeError(error(rules.PK3_TARGET, what, mod.file, why=why, fix=fix))
    words = ["-iwad", mod.iwad]
    if mod.iwad != mod.file:
        is_partial = not level.namespaces and mod.wad.find("SS_START") is not None
        words += ["-merge" if is_partial else "-file", mod.file]
    if not level.dehacked_lump and (patches := list(_loose_patches(mod.wad, patch_stem))):
        words += ["-deh", *patches]
    return words


def play_command(
    result: BuildResult,
    recipe: str,
    engine: str | None,
    slot: str | None,
    skill: int | None = None,
    extra: Sequence[str] = (),
) -> list[str]:
    """`extra` has the user's own arguments for the engine."""
    target = TARGETS[result.target]
    mod = read_loadout(result.output, result.iwad, recipe, slot)
    program = _engine(engine, target, mod)
    name = engine_name(program)
    level = engine_level(name, target)
    command = [program, *load_arguments(mod, name, level, os.path.splitext(mod.file)[0])]
    starts = _starts(Wad((*mod.base.lumps, *mod.wad.lumps)), mod.game, level)
    if slot:
        _check_map(slot, starts, mod.game)
    # A whole game has the base game's maps too, but the author wants to see their own.
    own = {row.name for row in result.report.resources if row.kind == "maps"}
    start = slot or next((name for name in mod.maps if name in own and name in starts), "")
    number = complevel(name, target, mod.game, os.path.basename(mod.iwad), mod.complvl)
    choices = [
        ["-complevel", str(number)] if number else [],
        ["-skill", str(skill)] if skill else [],
        starts.get(start, []),
    ]
    # An engine obeys the first of two, so the user's own must replace these.
    theirs = {_SYNONYMS.get(word.lower(), word.lower()) for word in extra}
    for words in choices:
        command += words if words and _SYNONYMS.get(words[0], words[0]) not in theirs else ()
    return joined(command, extra)


def joined(command: list[str], extra: Sequence[str]) -> list[str]:
    """Most engines read only the first -file, so more files go on the end of that list."""
    at = len(command)
    for word in extra:
        if word.startswith(("-", "+")):
            at = len(command)
            if word.lower() in _FILE_LISTS and word.lower() in command:
                start = command.index(word.lower()) + 1
                at = next((n for n in range(start, at) if command[n].startswith(("-", "+"))), at)
                continue
        command.insert(at, word)
        at += 1
    return command


def _demo_stems(command: Sequence[str]) -> list[str]:
    names = (name for word, name in pairwise(command) if word.lower() == "-record")
    return [name.removesuffix(".lmp") for name in names]


def prepare_recording(command: Sequence[str]) -> None:
    """With no folder to write in, Chocolate Doom says "recorded" and loses the demo."""
    for folder in filter(None, map(os.path.dirname, _demo_stems(command))):
        try:
            os.makedirs(folder, exist_ok=True)
        except OSError as cause:
            what = f"cannot make the demo's folder: {cause.strerror}"
            why, fix = "the engine would lose the recording", "give -record another path"
            raise WadpipeError(error(rules.CANNOT_WRITE, what, folder, why=why, fix=fix)) from None


def recordings(command: Sequence[str]) -> set[tuple[str, int]]:
    """The demos that `-record` may write, with their dates. Ports add a number to a taken name."""
    patterns = (f"{glob.escape(stem)}*.lmp" for stem in _demo_stems(command))
    paths = (path for each in patterns for path in glob.glob(each) if os.path.isfile(path))
    return {(path, os.stat(path).st_mtime_ns) for path in paths}


def _check_map(slot: str, starts: Mapping[str, list[str]], game: Game) -> None:
    """Engines answer a map that they cannot start with a crash, or with another map."""
    if slot in starts:
        return
    what = f"there is no map {slot} that this engine can start"
    why = "it must be in the mod or the IWAD, and only the ZDoom family takes any name"
    if "MAPINFO" in game.text_lumps:
        why += f"; {game.title} also needs it in MAPINFO, with a `warptrans` of its own"
    fix = suggestion(slot, sorted(starts))
    raise WadpipeError(error(rules.MISSING_MAP, what, "--map", why=why, fix=fix))


def engine_choices(target: Target, mod: Loadout) -> list[list[str]]:
    """The programs that play the mod, a list for each target. The strictest shows most faults."""
    family = mod.game.family
    if family == "doom" and meant_word(mod.complvl) == "id24" and not target.actor_scripts:
        return [list(ID24_PROGRAMS)]
    groups = [list(each.programs) for each in targets_from(target)]
    if family == "doom":
        return groups
    kin = [[x.replace("doom", family) for x in group if x.startswith(_KIN)] for group in groups]
    return [*filter(None, kin), list(ZDOOM.programs)]


def named_engine(asked: str) -> str:
    if program := find_program(asked):
        return program
    raise no_engine(f"cannot find {asked}", "--engine", [asked])


def no_engine(what: str, where: str, choices: Iterable[str]) -> WadpipeError:
    why = f"wadpipe looked for {', '.join(choices)}"
    fix = "give the engine's full path with --engine"
    return WadpipeError(error(rules.MISSING_PROGRAM, what, where, why=why, fix=fix))


def _engine(asked: str | None, target: Target, mod: Loadout) -> str:
    if asked:
        return named_engine(asked)
    choices = [name for group in engine_choices(target, mod) for name in group]
    if program := next(filter(None, map(find_program, choices)), None):
        return program
    raise no_engine(f"no engine for {target} is on PATH", "PATH", choices)


def _any_iwad(slot: str | None, recipe: str) -> str:
    """For a recipe that names none: a game that has the mod's kind of map slot."""
    doom, doom2 = ["doom.wad", "doomu.wad", "freedoom1.wad"], ["doom2.wad", "freedoom2.wad"]
    names = doom2 + doom if slot is None else doom if (parse_slot(slot) or (0,))[0] else doom2
    beside = recipe if os.path.isdir(recipe) else os.path.dirname(recipe)
    for name in names:
        with suppress(WadpipeError):
            return find_iwad(name, beside, Inputs())
    raise WadpipeError(
        error(
            rules.MISSING_IWAD,
            f"no IWAD is named, and none of {', '.join(names)} can be found",
            recipe,
            why="a mod is played over a base game",
            fix="name it with --iwad or the recipe's `iwad`, or set DOOMWADDIR to its folder",
        )
    )


def _loose_patches(wad: Wad, stem: str) -> Iterator[str]:
    """Engines before Boom do not read a DEHACKED lump."""
    patches = (lump.data for lump in wad.lumps if lump.name == "DEHACKED")
    for number, data in enumerate(patches, 1):
        path = f"{stem}.play{number}.deh"
        write_atomically(path, [data])
        yield path


def _starts(loaded: Wad, game: Game, level: Target) -> dict[str, list[str]]:
    """Each map that the engine can start, with the arguments that start it."""
    maps = map_names(loaded)
    starts = {name: ["+map", name] for name in maps} if level.any_map_name else {}
    if "MAPINFO" in game.text_lumps:
        return starts or _hexen_starts(loaded, maps)
    for name in maps:
        episode, number = parse_slot(name) or (0, 0)
        if number and game.episodic and episode:
            starts[name] = ["-warp", str(episode), str(number)]
        elif number and not game.episodic and not episode:
            starts[name] = ["-warp", str(number)]
    return starts


def _hexen_starts(loaded: Wad, maps: Sequence[str]) -> dict[str, list[str]]:
    """Hexen's -warp goes to the lowest map that has that `warptrans` number (P_TranslateMap)."""
    mapinfo = loaded.find("MAPINFO")
    warps = read_mapinfo(mapinfo.data if mapinfo else b"").warps
    reached: dict[int, str] = {}
    for number in range(1, 99):  # the engine's search stops short of MAP99
        reached.setdefault(warps.get(number, 0), f"MAP{number:02}")  # 0, if MAPINFO lacks the map
    return {name: ["-warp", str(warp)] for warp, name in reached.items() if name in maps}
