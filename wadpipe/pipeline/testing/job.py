"""Build a mod, decide which engine is to try which map and demo, and run them side by side."""

import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from threading import Event, Semaphore

from msgspec import Struct

from wadpipe.engine import limits
from wadpipe.engine.bodies import BODIES
from wadpipe.engine.complevels import meant_word
from wadpipe.engine.games.doom_things import DEATHMATCH_START
from wadpipe.engine.slots import parse_slot
from wadpipe.engine.targets import BOOM, TARGETS, VANILLA, ZDOOM, Target
from wadpipe.formats import demos as demo_format
from wadpipe.formats.demos import Demo
from wadpipe.formats.errors import FormatError
from wadpipe.formats.maps.lumps import map_format, map_spans
from wadpipe.formats.maps.records import layout_of
from wadpipe.formats.names import upper_name
from wadpipe.formats.pk3 import is_pk3
from wadpipe.formats.sniff import signature
from wadpipe.maps.programs import find_program
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, WadpipeError, error, note
from wadpipe.model.grouping import grouped
from wadpipe.model.recipe import PathRef
from wadpipe.model.report import BuildResult
from wadpipe.model.wording import listed
from wadpipe.pipeline import play
from wadpipe.pipeline.build.builder import Builder
from wadpipe.pipeline.build.flags import ArgumentError, make_flags, path_list
from wadpipe.pipeline.build.workers import Progress, default_jobs
from wadpipe.pipeline.play import Loadout
from wadpipe.pipeline.testing.drivers import Driver, Slot, driver_for
from wadpipe.pipeline.testing.runs import Bench, Engine, Run
from wadpipe.pipeline.testing.unpacking import unpacked
from wadpipe.pipeline.writing import type_of, write_atomically
from wadpipe.sources.folders import listed_paths
from wadpipe.sources.inputs import AnyPath, Inputs, Unhashed
from wadpipe.sources.iwads import find_iwad
from wadpipe.sources.paths import is_junk, locate
from wadpipe.sources.project import load_recipe

TIME_LIMIT = 60.0  # seconds
_REFRESH = 0.2  # seconds; on Windows, Ctrl-C does not break into a longer wait either
_IDLE_TO_A_CORE = 4  # engines that mostly sleep; any other run has a core to itself
_EPISODIC = re.compile(r"E([1-9]\d*)M(0|[1-9]\d*)")
_NUMBERED = re.compile(r"MAP(\d\d|[1-9]\d\d)")
# A demo's version decides the rules that a port plays by. ID24 has none that is settled.
_VERSIONS = {"vanilla": demo_format.LONG_TICS, "boom": demo_format.BOOM, "mbf": demo_format.MBF}
Task = Callable[[], Run]


class Tested(Struct, frozen=True):
    ok: bool
    runs: tuple[Run, ...]
    diagnostics: tuple[
        Diagnostic, ...
    ]  # an error for each cause of failure, and what was not tried
    shots: tuple[str, ...] = ()
    build: BuildResult | None = None  # None for a finished WAD or PK3


def test(
    recipe: AnyPath = ".",
    *,
    iwad: AnyPath | None = None,
    target: str | None = None,
    engine: AnyPath | Iterable[AnyPath] | None = None,
    demos: AnyPath | Iterable[AnyPath] | None = None,
    shots: AnyPath | None = None,
    time_limit: float = TIME_LIMIT,
    jobs: int | None = 1,
    progress: Progress | None = None,
) -> Tested:
    """Build a recipe, or take a finished WAD or PK3, and put it to the engines.

    A map or a demo that fails is in the result. What stops the test raises `WadpipeError`.
    """
    path, flags = os.fspath(recipe), make_flags(None, {"iwad": iwad, "target": target})
    build = None if is_finished(path) else Builder(path, flags, jobs).run()
    return try_mod(
        path,
        build,
        iwad=flags.iwad,
        target=target,
        engines=path_list(engine or ()),
        demos=None if demos is None else path_list(demos),
        shots=None if shots is None else os.fspath(shots),
        time_limit=time_limit,
        jobs=jobs,
        progress=progress,
    )


test.__test__ = False  # type: ignore[attr-defined]  # or pytest runs it wherever it is imported


def is_finished(path: str) -> bool:
    """Whether it is a WAD or an archive, and so is not to be built."""
    if is_pk3(path) or path.lower().endswith(".wad"):
        return not os.path.isdir(path)
    if not os.path.isfile(path):
        return False
    return Unhashed().parse(path, "this", lambda x: signature(x.read(64))) in ("wad", "zip")


def try_mod(
    path: str,
    build: BuildResult | None,
    *,
    iwad: str | None,
    target: str | None,
    engines: Sequence[str],
    demos: Sequence[str] | None,
    shots: str | None,
    time_limit: float,
    jobs: int | None,
    progress: Progress | None,
) -> Tested:
    """`path` is the recipe of `build`, or else the mod itself. `demos` replace the recipe's."""
    if not time_limit > 0:
        what, why = f"the time limit cannot be {time_limit}", "no engine would have time to start"
        fix = "give a number of seconds"
        raise ArgumentError(error(rules.BAD_RECIPE, what, "time limit", why=why, fix=fix))
    demo_files = _demo_files(demos, path if build else None)
    with tempfile.TemporaryDirectory(prefix="wadpipe-", ignore_cleanup_errors=True) as scratch:
        if build:
            mod, target = play.read_loadout(build.output, build.iwad, path), build.target
            is_game_named = bool(build.iwad)
        else:
            file, built_for = unpacked(locate(Inputs(), path) or path, scratch)
            iwad = iwad or built_for
            mod = play.read_loadout(file, iwad and find_iwad(iwad, "", Inputs()), path)
            is_game_named = bool(iwad)
        _require_game(mod)
        patch = None if build else _patch_beside(mod)
        mod = _loadable(mod, scratch)
        drivers = [_named_driver(each, mod) for each in dict.fromkeys(engines)]
        level = TARGETS[target] if target else _likely_target(mod, drivers)
        drivers = drivers or _installed_drivers(level, mod)
        jobs = jobs or default_jobs()
        bench, ready = Bench(scratch, time_limit, Semaphore(jobs), Event()), []
        for driver in drivers:
            words = play.load_arguments(mod, driver.name, driver.level, f"{scratch}{os.sep}mod")
            words += ["-deh", patch] if patch else []
            ready.append(Engine(driver, words, bench))
        plan = _Plan(mod, ready)
        plan.add_maps(level, keeps_shots=shots is not None)
        for file in demo_files:
            plan.add_demo(file)
        runs = _run_all(plan.tasks, jobs * _IDLE_TO_A_CORE, progress, bench.stop)
    saved = [] if shots is None else list(_save_shots(ready, shots))
    advice = _advice(mod, is_target_named=bool(target), is_game_named=is_game_named)
    failures = _failures(runs, mod, build.output if build else path, advice)
    return Tested(not failures, tuple(runs), (*plan.notes, *failures), tuple(saved), build)


def _demo_files(given: Sequence[str] | None, recipe: str | None) -> list[str]:
    inputs = Inputs()
    refs = [PathRef(text, "", Origin("--demo")) for text in given or ()]
    if given is None and recipe:
        refs = list(load_recipe(recipe, inputs)[0].demos or ())
    files: list[str] = []
    for ref in refs:
        # A demo is usually handed round with a text file, which a folder or a glob would take in.
        paths = listed_paths(ref, inputs, is_junk, [])
        files += [x for x in paths if x.lower().endswith(".lmp")] or paths
    return list(dict.fromkeys(files))


def _require_game(mod: Loadout) -> None:
    """Some whole games, such as Chex Quest, call themselves PWADs."""
    if mod.base.magic != "IWAD" and mod.base.find("PLAYPAL") is None:
        what, why = "this is a mod, and not a game", "no engine can start with it as the IWAD"
        fix = "name the game that the mod is for, such as doom2.wad"
        raise WadpipeError(error(rules.MISSING_IWAD, what, mod.iwad, why=why, fix=fix))


def _patch_beside(mod: Loadout) -> str | None:
    """A mod for DOS comes with its patch as a file of the same name."""
    if mod.wad.find("DEHACKED") is not None or mod.game.family != "doom":
        return None
    stem, inputs = os.path.splitext(mod.file)[0], Inputs()
    return locate(inputs, f"{stem}.deh") or locate(inputs, f"{stem}.bex")


def _loadable(mod: Loadout, scratch: str) -> Loadout:
    """The older engines take a file with any other suffix for a single lump."""
    if mod.is_archive or mod.file.lower().endswith(".wad"):
        return mod
    copy = shutil.copyfile(mod.file, os.path.join(scratch, "mod.wad"))
    return mod._replace(file=copy, iwad=copy if mod.iwad == mod.file else mod.iwad)


def _likely_target(mod: Loadout, named: Sequence[Driver]) -> Target:
    """For a finished file, which has no recipe to say."""
    if mod.is_archive:
        return ZDOOM
    if named:
        return min((x.level for x in named), key=list(TARGETS.values()).index)
    return VANILLA if meant_word(mod.complvl) in (None, "vanilla") else BOOM


def _named_driver(asked: str, mod: Loadout) -> Driver:
    program = play.named_engine(asked)
    # Debian's `doom` and `heretic` are links to an engine.
    name = play.engine_name(program)
    if not driver_for(name):
        name = play.engine_name(os.path.realpath(program))
    kind = driver_for(name)
    what = f"wadpipe cannot test {mod.game.title} with {os.path.basename(program)}"
    if not kind:
        why = "it must know how to run an engine with no window, and apart from your settings"
        fix = (
            "name Chocolate Doom, Crispy Doom, dsda-doom, Woof or GZDoom, under its usual file name"
        )
    elif not kind.runs_game(name, mod.game.family):
        why = f"that program does not play {os.path.basename(mod.iwad)}"
        fix = "name the engine for that game, or another game with --iwad"
    else:
        return kind(program, mod)
    raise WadpipeError(error(rules.ENGINE_FAILED, what, "--engine", why=why, fix=fix))


def _installed_drivers(target: Target, mod: Loadout) -> list[Driver]:
    """All of the target's own engines. With none of those, the next target's."""
    looked_for = []
    for group in play.engine_choices(target, mod):
        drivers = []
        for name in group:
            kind = driver_for(name)
            if kind and kind.runs_game(name, mod.game.family):
                looked_for.append(name)
                if program := find_program(name):
                    drivers.append(kind(program, mod))
        if drivers:
            return drivers
    raise play.no_engine(f"no engine for {target} is on PATH", "PATH", looked_for)


def _arenas(mod: Loadout) -> set[str]:
    """Doom's maps that are only for deathmatch. They have no start for one player, nor monsters."""
    if mod.game.family != "doom":
        return set()
    solo_things = {1, *(kind for kind, body in BODIES["doom"].items() if body.step)}
    names, found = [upper_name(lump.name) for lump in mod.wad.lumps], set()
    for at, end in map_spans(names):
        members = mod.wad.lumps[at + 1 : end]
        if names[at + 1] == "THINGS":
            types = layout_of("THINGS", map_format(members)).values(members[0].data, "type")
            if DEATHMATCH_START in types and solo_things.isdisjoint(types):
                found.add(names[at])
    return found


class _Plan:
    """What only some of the engines can try is left to those. What none can try fails."""

    def __init__(self, mod: Loadout, engines: Sequence[Engine]) -> None:
        self.tasks: list[Task] = []
        self.notes: list[Diagnostic] = []
        self._mod, self._engines = mod, engines
        self._players = [each for each in engines if each.driver.loads_maps]
        self._games_maps = play.map_names(mod.base)

    def add_maps(self, target: Target, *, keeps_shots: bool) -> None:
        for engine in self._engines:
            if engine not in self._players:
                self.tasks.append(engine.start_up)
                self._note(engine, "loads no map, and takes no shot", "it needs a window for that")
        if not self._players:
            return
        rules_word = meant_word(self._mod.complvl) or target.complevel
        arenas = _arenas(self._mod)
        # A mod with no maps must still start, and its art may be in view.
        for name in self._mod.maps or self._games_maps[:1]:
            slot = self._slot(name)
            able = [x for x in self._players if slot and x.driver.reaches(slot)]
            if not slot and parse_slot(name):
                game = os.path.basename(self._mod.iwad)
                why = f"{game} is a game whose maps are not named that way"
                self._fail(name, None, why, "name the mod's own game with --iwad, or move the map")
                continue
            if not able or not slot:
                why = f"the engine has no way to start a map called {name}"
                self._fail(name, None, why, "give it one of the game's slots, or change `target`")
                continue
            for engine in self._sharing(able, f"was not given {name}", "it has no such slot"):
                version = _VERSIONS.get(rules_word, demo_format.MBF21)
                if not engine.driver.level.boom_specials:
                    version = demo_format.LONG_TICS
                keeps = keeps_shots and engine is able[0]
                look = partial(engine.look, is_arena=name in arenas, keeps_shot=keeps)
                self.tasks.append(partial(look, name, slot, version))
        if not self.tasks:
            self._fail(None, None, "neither the mod nor the game has a map", "add a map")

    def add_demo(self, path: str) -> None:
        if not self._players:
            why = "the ZDoom family cannot say whether a demo reaches an exit"
            self._fail(None, path, why, "leave the demo out, or name its port with --engine")
            return
        try:
            demo = Demo.decode(Unhashed().read(path, limits.MAX_DEMO_BYTES), self._mod.game)
        except FormatError as cause:
            self._fail(None, path, str(cause), "name a whole .lmp file that was made with -record")
            return
        is_episodic = self._mod.game.episodic
        name = f"E{demo.episode}M{demo.map}" if is_episodic else f"MAP{demo.map:02}"
        slot = demo.episode if is_episodic else 1, demo.map
        able = [x for x in self._players if x.driver.plays(demo) and x.driver.reaches(slot)]
        kind = "dsda-doom's own" if demo.is_dsda else f"version {demo.version}"
        if name not in (*self._mod.maps, *self._games_maps):
            why = f"it is of {name}, which neither the mod nor the game has"
            self._fail(name, path, why, "record it again, in the map's present slot", demo)
        elif not demo.tics:
            self._fail(name, path, "nothing is recorded in it", "record it again", demo)
        elif not able:
            why = f"the engine cannot play a demo of {name} in this format ({kind})"
            self._fail(name, path, why, "name the port that recorded it with --engine", demo)
        else:
            why = f"it cannot play a demo of {name} in this format ({kind})"
            for engine in self._sharing(able, f"was not given {path}", why):
                self.tasks.append(partial(engine.replay, name, path, demo))

    def _slot(self, name: str) -> Slot | None:
        """How a demo asks for the map, if the game would ever look for that name."""
        if self._mod.game.episodic:
            found = _EPISODIC.fullmatch(name)
            return (int(found[1]), int(found[2])) if found else None
        found = _NUMBERED.fullmatch(name)
        return (1, int(found[1])) if found else None

    def _sharing(self, able: list[Engine], what: str, why: str) -> list[Engine]:
        for engine in self._players:
            if engine not in able:
                self._note(engine, what, why)
        return able

    def _note(self, engine: Engine, what: str, why: str) -> None:
        what, fix = f"{engine.driver.name} {what}", "try that by hand, with `wadpipe play`"
        self.notes.append(note(rules.NOT_TESTED, what, engine.driver.program, why=why, fix=fix))

    def _fail(
        self, name: str | None, path: str | None, why: str, fix: str, demo: Demo | None = None
    ) -> None:
        for engine in self._players or self._engines:
            where, tics = (engine.driver.name, name, path), demo.tics if demo else None
            self.tasks.append(partial(Run, *where, False, why, tics, fix=fix))


def _run_all(tasks: Sequence[Task], jobs: int, progress: Progress | None, stop: Event) -> list[Run]:
    pool = ThreadPoolExecutor(jobs)
    try:
        futures = [pool.submit(task) for task in tasks]
        waiting = set(futures)
        while waiting:
            _, waiting = wait(waiting, _REFRESH)
            if progress:
                progress(len(futures) - len(waiting), len(futures))
        return [future.result() for future in futures]
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def _save_shots(engines: Iterable[Engine], folder: str) -> Iterator[str]:
    for engine in engines:
        for name, png in sorted(engine.shots.items()):
            path = os.path.join(folder, f"{name}.png")
            write_atomically(path, [png], type_of(png))
            yield path


def _advice(mod: Loadout, *, is_target_named: bool, is_game_named: bool) -> str:
    """For a map that fails, which may be due to what wadpipe had to assume."""
    advice = "run `wadpipe check` on it, which may name the cause"
    if not is_target_named and not mod.is_archive:
        advice += ", or give --target if it is for later engines"
    if not is_game_named and mod.wad.magic != "IWAD":
        advice += f", or give --iwad if it is not for {os.path.basename(mod.iwad)}"
    return advice


def _failures(runs: Sequence[Run], mod: Loadout, file: str, advice: str) -> list[Diagnostic]:
    """Each cause is told once, though it may fail every map, or the same run in every engine."""
    loads = grouped((run.engine, run) for run in runs if not run.demo)
    found = []
    for run in runs:
        if run.ok:
            continue
        if run.demo:
            found.append(_demo_failure(run, run.demo, mod))
            continue
        name, where, others = run.map or "the mod", run.map or file, loads[run.engine]
        if len(others) > 1 and all(each.why == run.why for each in others):
            name, where = "the maps" if run.fix else "every map", file
        what = f"{name} cannot be loaded" if run.fix else f"{name} fails in {run.engine}"
        found.append(error(rules.MAP_FAILED, what, where, why=run.why, fix=run.fix or advice))
    return list(dict.fromkeys(found))


def _demo_failure(run: Run, path: str, mod: Loadout) -> Diagnostic:
    what = "the demo cannot be played" if run.fix else f"the demo fails in {run.engine}"
    fix = "undo the change that it does not survive, or record it again"
    if run.map and mod.maps and run.map not in mod.maps:
        fix = f"record it again: it is of {run.map}, and the mod has {listed(mod.maps)}"
    return error(rules.DEMO_FAILED, what, path, why=run.why, fix=run.fix or fix)
