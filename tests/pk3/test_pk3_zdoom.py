"""ZDoom loads what wadpipe writes."""

import shutil

import numpy as np
import pytest

import wadpipe
from support import wads
from support.cli import ROOT
from support.projects import png, write
from support.zdoom import zdoom

ACTOR = "actor Beacon 20000 { states { Spawn: BEAC A -1 bright \n stop } }"
MAGENTA, GREEN = 254, 0  # of the test palette


def share(state, colour):
    """How much of the frame is much more red than green (0), or the reverse (1)."""
    frame = state.screen_buffer.astype(int)
    return np.mean(frame[colour] > frame[1 - colour] + 80)


@pytest.mark.parametrize("output", ["mod.pk3", "mod.wad"])
def test_the_sample_plays_with_an_included_actor(tmp_path, output):
    folder = shutil.copytree(ROOT / "samples/emberwell", tmp_path / "mod")
    files = {
        "decorate.txt": '#include "actors/things/beacon.txt"',
        "actors/things/beacon.txt": ACTOR,
        "sprites/beacon/beaca0.png": png(MAGENTA, (40, 60), (20, 60)),
        "textures/walls/verygreenwall.png": png(GREEN, (64, 64)),
        "maps/hub.wad": wads.room("MAP01", "VERYGREE", things=[(200, 256, 0, 20000)]),
    }
    built = wadpipe.build(write(folder, files), tmp_path / "mod.pk3").output
    if output == "mod.wad":
        built = wadpipe.merge([built], tmp_path / output, target="zdoom").output
    with zdoom(built) as play:
        temple, hub = play("MAP01"), play("HUB")
    level = dict(wads.read_wad(folder / "maps/map01.wad"))
    assert len(temple.sectors) == len(level["SECTORS"]) // 26
    assert "Beacon" in [each.name for each in hub.objects]
    assert share(hub, 0) > 0.02
    assert share(hub, 1) > 0.05
