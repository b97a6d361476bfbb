"""The checks give an error for vanilla exactly when Chocolate Doom dies."""

import pytest

from support import engine, judges
from support.suspects import DECIDED, DOS_ONLY, LUCKY, SPRITE, room
from support.wads import ranged, write_wad
from wadpipe.checks.run import run_checks
from wadpipe.engine.targets import VANILLA
from wadpipe.formats.wad import Wad
from wadpipe.model.directory import Directory
from wadpipe.pipeline.check import check


def written(case, folder):
    return write_wad(folder / "case.wad", case.make(), case.magic)


def errors(case, path, target="vanilla"):
    found = check([path], iwad=None if case.whole else judges.iwad(case.iwad), target=target)
    return {each.rule for each in found if each.level == "error"}


def played(case, path):
    files = () if case.whole else ("-file", path)
    iwad = path if case.whole else judges.iwad(case.iwad)
    return engine.chocolate(*files, *case.args, iwad=iwad, **case.play)


def test_there_are_enough_cases_on_each_side():
    fatal = sum(case.rule is not None for case in DECIDED.values())
    assert min(fatal, len(DECIDED) - fatal) >= 30


@pytest.mark.parametrize("name", DECIDED)
def test_an_error_exactly_when_the_engine_dies(name, tmp_path):
    case = DECIDED[name]
    path = written(case, tmp_path)
    found, run = errors(case, path), played(case, path)
    # With sound on the demo plays in real time, and then even a fatal error exits with status 0.
    died = not run.ok or "not found!" in run.output
    assert bool(found) == died, (found, run.output[-400:])
    assert case.rule in found if found else case.rule is None
    assert case.says in run.output  # it died of the fault that was predicted


@pytest.mark.parametrize("name", LUCKY)
def test_an_error_where_survival_is_luck(name, tmp_path):
    case = LUCKY[name]
    assert case.rule in errors(case, written(case, tmp_path)), case.reason


@pytest.mark.parametrize("name", DOS_ONLY)
def test_an_error_where_only_dos_doom_dies(name, tmp_path):
    case = DOS_ONLY[name]
    path = written(case, tmp_path)
    assert errors(case, path) == {case.rule}
    assert "timed 4 gametics" in played(case, path).output, case.reason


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
