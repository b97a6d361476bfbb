"""A failure that does not follow from the inputs is not remembered."""

import subprocess

import pytest
from PIL import Image

import wadpipe
from support import wads
from support.projects import errors_of, write
from wadpipe.maps.nodes import zdbsp


@pytest.mark.parametrize(
    "fault",
    [
        OSError(28, "No space left on device"),
        subprocess.TimeoutExpired("zdbsp", 600),
        subprocess.CompletedProcess([], -9, b""),
    ],
)
def test_zdbsp_is_run_again_after_a_failure(tmp_path, monkeypatch, fault):
    runs = []

    def run(*args, **_):
        runs.append(args)
        if isinstance(fault, Exception):
            raise fault
        return fault

    monkeypatch.setattr(zdbsp, "find_program", lambda _: "zdbsp")
    monkeypatch.setattr(subprocess, "run", run)
    recipe = "sources: [{folder: ., options: {'**': {nodes: zdbsp}}}]"
    write(tmp_path, {"wadpipe.yaml": recipe, "maps/map01.wad": wads.room()})
    for count in (1, 2):
        assert [each.rule for each in errors_of(wadpipe.build, tmp_path)] == ["zdbsp-failed"]
        assert len(runs) == count


@pytest.mark.parametrize("fault", [OSError("out of memory"), ImportError("no decoder")])
def test_an_image_is_read_again_after_its_decoder_failed(tmp_path, monkeypatch, fault):
    def fail(*_, **__):
        raise fault

    (tmp_path / "flats").mkdir()
    Image.new("RGB", (64, 64)).save(tmp_path / "flats/a.bmp")
    with monkeypatch.context() as patch:
        patch.setattr(Image, "open", fail)
        assert errors_of(wadpipe.build, tmp_path)
    assert wadpipe.build(tmp_path).lumps == 3
