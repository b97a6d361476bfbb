"""The command line that plays a built WAD."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from wadpipe.engine.complevels import ID24_PROGRAMS, complevel, meant_word
from wadpipe.engine.games import Game, detect_game
from wadpipe.engine.slots import parse_slot
from wadpipe.engine.targets import TARGETS, VANILLA, ZDOOM, Target, targets_from
from wadpipe.formats.maps.lumps import map_end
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
    output = os.path.abspath(result.output)
    directory = read_directory(output, Inputs())
    lumps = (Lump(x.name, x.data) for file in directory.loaded for x in file.entries)
    wad = Wad(tuple(lumps), "IWAD" if output.lower().endswith(".ipk3") else directory.magic)
    names = [lump.name for lump in wad.lumps]
    own_maps = [row.name for row in result.report.resources if row.kind == "maps"]
    own_maps.sort(key=lambda name: (not parse_slot(name), name))
    iwad = output
    if wad.magic != "IWAD":
        iwad = os.path.abspath(result.iwad or _any_iwad(slot or next(iter(own_maps), None), recipe))
    base = wad if iwad == output else Inputs().wad(iwad)
    game = detect_game({lump.name for lump in base.lumps})
    lump = wad.find("COMPLVL")
    complvl = lump.data if lump else b""
    program = _engine(engine, target, game, meant_word(complvl))
    name = os.path.splitext(os.path.basename(program))[0].lower()
    # An engine that we do not know is taken to be of the kind that the recipe aims at.
    level = _ENGINES.get(name, target)
    level = VANILLA if name.startswith(_KIN) else level
    if directory.files is not None and not level.archives:
        what, why = f"{name} cannot load a PK3", "it would take the whole file for one lump"
        fix = "name a port such as GZDoom with --engine, or write a .wad"
        raise WadpipeError(error(rules.PK3_TARGET, what, output, why=why, fix=fix))
    starts = _starts(Wad((*base.lumps, *wad.lumps)), game, level)
    if slot:
        _check_map(slot, starts, game)
    start = slot or next((name for name in own_maps if name in starts), "")
    command = [program, "-iwad", iwad]
    if iwad != output:
        command += ["-merge" if not level.namespaces and "SS_START" in names else "-file", output]
    if not level.dehacked_lump and (patches := list(_loose_patches(wad, output))):
        command += ["-deh", *patches]
    number = complevel(name, target, game, os.path.basename(iwad), complvl)
    choices = [
        ["-complevel", str(number)] if number else [],
        ["-skill", str(skill)] if skill else [],
        starts.get(start, []),
    ]
    # An engine obeys the first of two, so the user's own must replace these.
    theirs = {_SYNONYMS.get(word.lower(), word.lower()) for word in extra}
    for words in choices:
        command += words if words and _SYNONYMS.get(words[0], words[0]) not in theirs else ()
    return _joined(command, extra)


def _joined(command: list[str], extra: Sequence[str]) -> list[str]:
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


def _engine(asked: str | None, target: Target, game: Game, complevel: str | None) -> str:
    # The strictest that will do shows the most faults.
    choices = [name for each in targets_from(target) for name in each.programs]
    if asked:
        choices = [asked]
    elif game.family != "doom":
        kin = [x.replace("doom", game.family) for x in choices if x.startswith(_KIN)]
        choices = kin + [x for x in choices if x in ZDOOM.programs]
    elif complevel == "id24" and not target.actor_scripts:
        choices = list(ID24_PROGRAMS)
    if program := next(filter(None, map(find_program, choices)), None):
        return program
    raise WadpipeError(
        error(
            rules.MISSING_PROGRAM,
            f"cannot find {asked}" if asked else f"no engine for {target} is on PATH",
            "--engine" if asked else "PATH",
            why=f"wadpipe looked for {', '.join(choices)}",
            fix="give the engine's full path with --engine",
        )
    )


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
            f"the recipe names no IWAD, and none of {', '.join(names)} can be found",
            recipe,
            why="a mod is played over a base game",
            fix="name it with `iwad` in the recipe, or set DOOMWADDIR to its folder",
        )
    )


def _loose_patches(wad: Wad, output: str) -> Iterator[str]:
    """Engines before Boom do not read a DEHACKED lump."""
    patches = (lump.data for lump in wad.lumps if lump.name == "DEHACKED")
    for number, data in enumerate(patches, 1):
        path = f"{os.path.splitext(output)[0]}.play{number}.deh"
        write_atomically(path, [data])
        yield path


def _starts(loaded: Wad, game: Game, level: Target) -> dict[str, list[str]]:
    """Each map that the engine can start, with the arguments that start it."""
    names = [upper_name(lump.name) for lump in loaded.lumps]
    maps = [name for at, name in enumerate(names) if map_end(names, at)]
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
