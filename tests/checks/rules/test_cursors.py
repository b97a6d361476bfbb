"""The menu's skull, or what a game has for one, must fit wherever that game's version draws it."""

import pytest

import wadpipe
from support import raven
from support.wads import room, solid, write_wad

GAMES = {
    "doom2.wad": room(),
    "TNT.WAD": room(),
    "doom.wad": [*room("E1M1"), *room("E3M1")],
    "doomu.wad": [*room("E1M1"), *room("E3M1"), *room("E4M1")],
    "heretic.wad": raven.iwad("heretic"),
    "hexen.wad": raven.iwad("hexen"),
    "strife1.wad": [("ENDSTRF", b""), *room()],
}


@pytest.mark.parametrize(
    ("iwad", "name", "width", "height", "level"),
    [
        ("doom2.wad", "M_SKULL1", 22, 40, "error"),
        ("TNT.WAD", "M_SKULL2", 22, 30, "error"),
        ("doomu.wad", "M_SKULL1", 22, 30, "error"),
        ("doom.wad", "M_SKULL2", 22, 20, "error"),
        ("heretic.wad", "M_SKL07", 88, 190, "error"),
        ("heretic.wad", "M_SLCTR1", 238, 65, "error"),
        ("hexen.wad", "M_SLCTR2", 228, 65, "error"),
        ("hexen.wad", "FBULC0", 42, 120, "error"),
        ("strife1.wad", "M_CURS8", 251, 56, "warning"),
    ],
)
def test_the_largest_that_fits(iwad, name, width, height, level, tmp_path):
    game = write_wad(tmp_path / iwad, GAMES[iwad], b"IWAD")

    def levels(width, height):
        mod = write_wad(tmp_path / "a.wad", [(name, solid(1, width, height))])
        return [x.level for x in wadpipe.check(mod, iwad=game) if x.rule == "off-screen"]

    assert levels(width, height) == []
    assert levels(width + 1, height) == levels(width, height + 1) == [level]


@pytest.mark.parametrize(("height", "expected"), [(30, []), (31, ["warning"]), (41, ["error"])])
def test_with_no_iwad_a_place_of_one_version_is_a_warning(height, expected, tmp_path):
    mod = write_wad(tmp_path / "a.wad", [*room(), ("M_SKULL1", solid(1, 20, height))])
    assert [x.level for x in wadpipe.check(mod) if x.rule == "off-screen"] == expected
