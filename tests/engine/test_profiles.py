import pickle

import pytest

from wadpipe.engine.games import DOOM, DOOM2, GAMES, HERETIC, detect_game
from wadpipe.engine.targets import BOOM, LIMIT_REMOVING, TARGETS, VANILLA, ZDOOM, targets_from


@pytest.mark.parametrize("profile", [*TARGETS.values(), *GAMES.values()], ids=str)
def test_a_worker_gets_the_same_profile(profile):
    assert pickle.loads(pickle.dumps(profile)) is profile


def test_targets_cannot_be_ordered():
    with pytest.raises(TypeError):
        sorted([BOOM, VANILLA])


def test_each_target_loads_what_those_before_it_load():
    assert targets_from(VANILLA) == [VANILLA, LIMIT_REMOVING, BOOM, ZDOOM]
    assert targets_from(LIMIT_REMOVING, BOOM, VANILLA) == [BOOM, ZDOOM]


@pytest.mark.parametrize(
    ("lumps", "game"),
    [
        ("E1M1", "doom"),
        ("MAP01 E1M1", "doom2"),
        ("", "doom2"),
        ("E1M1 TINTTAB", "heretic"),
        ("MAP01 TINTTAB", "hexen"),
        ("MAP01 ENDSTRF", "strife"),
    ],
)
def test_an_iwad_is_known_by_its_lumps(lumps, game):
    assert detect_game(lumps.split()).name == game


@pytest.mark.parametrize(
    ("game", "slot", "tied"),
    [
        (DOOM2, "MAP12", ("D_THEDA2", "CWILV11", "SKY2")),
        (DOOM2, "MAP33", (None, "CWILV32", "SKY3")),
        (DOOM, "E4M1", ("D_E3M4", "WILV30", "SKY4")),
        (HERETIC, "E2M5", ("MUS_E1M4", None, "SKY2")),
        (HERETIC, "E4M6", ("MUS_E1M1", None, "SKY1")),
    ],
)
def test_what_the_engine_ties_to_a_slot(game, slot, tied):
    assert (game.song(slot), game.title_patch(slot), game.sky(slot)) == tied
