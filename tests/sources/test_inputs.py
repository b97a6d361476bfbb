import errno
import os

import pytest

from support.projects import errors_of
from wadpipe.sources.inputs import Inputs


@pytest.mark.parametrize(
    ("name", "on_windows", "rule", "words"),
    [
        ("", errno.EACCES, "unreadable-file", "it is a folder"),
        ("*.wad", errno.EINVAL, "missing-file", "no such file"),
    ],
)
def test_what_is_no_file_is_not_called_locked(tmp_path, monkeypatch, name, on_windows, rule, words):
    def refuse(*_):
        raise OSError(on_windows, os.strerror(on_windows))

    [problem] = errors_of(Inputs().read, tmp_path / name)
    assert (problem.rule, words in problem.what, "lock" in problem.fix) == (rule, True, False)
    with monkeypatch.context() as patch:
        patch.setattr(os, "open", refuse)
        assert errors_of(Inputs().read, tmp_path / name) == [problem]
