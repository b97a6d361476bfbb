import json

from support.cli import wadpipe
from support.projects import write
from wadpipe.cli.output import show
from wadpipe.model import rules
from wadpipe.model.diagnostic import error


def test_one_cause_is_printed_once_and_json_has_every_error(tmp_path):
    write(tmp_path, {f"flats/f{number}.png": b"" for number in range(40)})
    done = wadpipe("build", "--json", cwd=tmp_path, status=1)
    assert len(done.stderr.splitlines()) == 6
    assert "and 39 more like it" in done.stderr
    assert len(json.loads(done.stdout)["diagnostics"]) == 40


def test_a_few_typos_are_each_printed(tmp_path):
    write(tmp_path, {"wadpipe.yaml": "sources: [{folder: .}]\noutpt: a\ntargt: b\niwda: c"})
    said = wadpipe("build", cwd=tmp_path, status=1).stderr
    assert said.count("error[bad-recipe]") == 3


def test_another_cause_is_not_lost_among_many_errors(capsys):
    many = [
        error(rules.BAD_FILE, f"fault {n}", f"file{n}", why="common", fix="") for n in range(100)
    ]
    show([*many, error(rules.BAD_FILE, "the odd one", "odd", why="rare", fix="")])
    said = capsys.readouterr().err
    assert said.count("error[bad-file]") == 5
    assert "the odd one" in said
    assert "and 96 more like it: file4, file5, file6, ..." in said
