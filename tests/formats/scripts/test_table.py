import pytest

from wadpipe.engine.games import DOOM2, HEXEN
from wadpipe.engine.targets import BOOM, VANILLA, ZDOOM
from wadpipe.formats.scripts.table import SCRIPTS, reading


@pytest.mark.parametrize(
    ("name", "target", "game", "expected"),
    [
        ("DEHACKED", VANILLA, DOOM2, None),
        ("DEHACKED", BOOM, DOOM2, "all"),
        ("MUSINFO", BOOM, DOOM2, "last"),
        ("MUSINFO", ZDOOM, DOOM2, "all"),
        ("MAPINFO", VANILLA, DOOM2, None),
        ("MAPINFO", VANILLA, HEXEN, "last"),
        ("MAPINFO", ZDOOM, HEXEN, "all"),
    ],
)
def test_which_lumps_the_engines_read(name, target, game, expected):
    assert reading(name, target, game) == expected


def test_a_dehacked_replacement_is_a_name_though_no_space_sets_it_off():
    found = SCRIPTS["DEHACKED"].language.references(b"Text 4 5\r\nSKY1NIGHT\r\n")
    assert "NIGHT" in [each.name for each in found]
