"""The checks give an error for a target exactly when one of its engines dies.

The judges are Debian 12's Chocolate Doom, Crispy Doom 5.12, dsda-doom 0.25.6 and Woof 10.5.1.
Later versions are known from their sources, and the levels for `zdoom` from GZDoom's.

Some errors strike only when play reaches them, such as a graphic that is yet to be drawn, a thing
of another skill or a floor that nobody has stood on. A few warnings can be fatal too: those of
what only some of a target's ports run, `one-sided-door`, `bad-demo`, `missing-start` for a
deathmatch map on `boom`, and the mild cases of `off-screen` and `dehacked-index`.
"""

from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

import pytest

from support import engine, judges, suspects
from support.suspects import DOS_ONLY, LUCKY, SPRITE, room
from support.wads import ranged, write_wad
from wadpipe.checks.registry import level_on
from wadpipe.checks.run import run_checks
from wadpipe.engine.targets import TARGETS, VANILLA
from wadpipe.formats.wad import Wad
from wadpipe.model.directory import Directory
from wadpipe.model.rules import RULES
from wadpipe.pipeline.check import check

TOPICS = [
    import_module(f"support.{path.stem}").DECIDED
    for path in sorted(Path(suspects.__file__).parent.glob("suspects*.py"))
]
DECIDED = {name: case for topic in TOPICS for name, case in topic.items()}

# Why an engine may survive these errors, and how they are known to be errors all the same.
UNSHOWN = {
    "A number is looked up beyond its table (r_things.c, r_data.c), which may do no harm": (
        "sprite-range flat-range unmarked-lump"
    ),
    "Pixels are read as offsets or posts (r_data.c, r_things.c), which may stay inside memory": (
        "name-clash medusa"
    ),
    "The loader (p_setup.c) trusts the numbers, and reads stray memory": (
        "bad-index bad-nodes large-map port-nodes missing-blockmap large-blockmap bad-blockmap"
    ),
    "The engine reads stray memory past the end of a palette or light table": "lump-size",
    "Only DOS Doom fails (too many lumps: in an IWAD), as id's source and reports show": (
        "too-many-lumps lower-case-name bare-column"
    ),
    "It is read from d_main.c, as the tests have no shareware IWAD": "shareware-iwad",
    "Chocolate Heretic and Chocolate Hexen judge them for vanilla, and no port is run": (
        "bad-polyobject bad-behavior hexen-script map-limit"
    ),
    "The engine takes a PK3 for one lump (w_wad.c), and plays on without the mod": "pk3-target",
    "No engine dies, but each takes one of the two files, so the mod differs": "path-case",
    "It is an error only under `complevel: id24`, which is later than the judges": "bad-json",
}


def written(case, folder):
    return write_wad(folder / "case.wad", case.make(), case.magic)


def errors(case, path, target="vanilla"):
    found = check([path], iwad=None if case.whole else judges.iwad(case.iwad), target=target)
    return {each.rule for each in found if each.level == "error"}


def played(case, path, targets):
    """For each target, its judges' runs. They mostly wait, so they all run at once."""
    files = () if case.whole else ("-file", path)
    iwad = path if case.whole else judges.iwad(case.iwad)
    with ThreadPoolExecutor(4) as pool:
        runs = {
            target: [
                pool.submit(
                    play, *files, *case.args * (target == "vanilla"), iwad=iwad, **case.play
                )
                for play in engine.JUDGES[target].values()
            ]
            for target in targets
        }
        return {target: [run.result() for run in each] for target, each in runs.items()}


def compare(case, path, targets):
    """Hold the checks to each target's judges. Returns its errors and what they printed."""
    seen = {}
    for target, runs in played(case, path, [x for x in targets if x not in case.excused]).items():
        found, endings = errors(case, path, target), [run.output[-300:] for run in runs]
        assert bool(found) == (not all(run.ok for run in runs)), (target, found, endings)
        seen[target] = found, "".join(run.output for run in runs)
    return seen


def test_there_are_enough_cases_on_each_side():
    fatal = sum(case.rule is not None for case in DECIDED.values())
    assert min(fatal, len(DECIDED) - fatal) >= 30
    assert len(DECIDED) == sum(map(len, TOPICS))  # none hides another of its name


@pytest.mark.parametrize("name", DECIDED)
def test_an_error_exactly_when_an_engine_dies(name, tmp_path):
    case = DECIDED[name]
    path, first = written(case, tmp_path), case.targets[0]
    seen = compare(case, path, case.targets)
    found, said = seen.get(first) or (errors(case, path, first), case.says)
    assert case.rule in found if found else case.rule is None
    assert case.says in said  # it died of the fault that was predicted


@pytest.mark.parametrize("name", LUCKY)
def test_an_error_where_survival_is_luck(name, tmp_path):
    case = LUCKY[name]
    path = written(case, tmp_path)
    assert case.rule in errors(case, path), case.reason
    compare(case, path, case.targets[1:])


@pytest.mark.parametrize("name", DOS_ONLY)
def test_an_error_where_only_dos_doom_dies(name, tmp_path):
    case = DOS_ONLY[name]
    path = written(case, tmp_path)
    assert errors(case, path) == {case.rule}
    (run,) = played(case, path, ["vanilla"])["vanilla"]
    assert "timed 4 gametics" in run.output, case.reason
    compare(case, path, case.targets[1:])


def test_each_error_level_is_shown_by_an_engine_or_has_a_reason(tmp_path):
    excepted = {name for names in UNSHOWN.values() for name in names.split()}
    assert excepted <= set(RULES)
    unshown = {
        (name, target)
        for name, rule in RULES.items()
        for target in engine.JUDGES
        if rule.levels and level_on(rule, TARGETS[target]) == "error" and name not in excepted
    }
    for case in DECIDED.values():
        for target in set(case.targets) - set(case.excused):
            wanted = (case.rule, target) in unshown
            if wanted and case.rule in errors(case, written(case, tmp_path), target):
                unshown.remove((case.rule, target))
    assert not unshown, f"add a suspect, or a reason to UNSHOWN, for {sorted(unshown)}"


@pytest.mark.parametrize(
    ("names", "dies"),
    [
        (["TROOA0"], False),
        (["TROOA1"], False),
        (["BAR1A1"], True),
        (["TROOA2"], None),  # it depends on whether the IWAD mirrors that rotation
        (["PLAYA2"], None),
        (["BAR1C0"], False),
        (["BAR1D0"], True),
    ],
    ids=str,
)
def test_a_partial_build_is_judged_as_merge_loads_it(names, dies, tmp_path, freedoom2):
    path = write_wad(tmp_path / "a.wad", room() + ranged("SS", [(x, SPRITE) for x in names]))
    mod, base = (Directory.of(Wad.decode(x.read_bytes()), str(x)) for x in (path, freedoom2))
    found = run_checks([mod], base, VANILLA, built=True)
    died = not engine.chocolate("-merge", path).ok
    assert any(each.level == "error" for each in found) == died
    assert dies in (None, died)
    assert [each.level for each in found if each.rule == "needs-merge"] == ["warning"]
