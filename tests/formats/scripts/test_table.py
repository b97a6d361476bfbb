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
    assert "NIGHT" in SCRIPTS["DEHACKED"].names(b"Text 4 5\r\nSKY1NIGHT\r\n")


def test_umapinfo_combines_by_key_and_asks_about_each_disagreement():
    syntax, asked = SCRIPTS["UMAPINFO"].syntax, []
    earlier = syntax.decode(b'MAP MAP01 { music = "A" partime = 1 }')
    later = syntax.decode(b'MAP MAP01 { music = "B" partime = 1 next = "MAP03" }')
    both = syntax.combine(earlier, later, lambda what, _: asked.append(what))
    assert both == {"MAP01": {"music": ['"A"'], "partime": ["1"], "next": ['"MAP03"']}}
    assert asked == ["music for MAP01"]
    assert "next" not in earlier["MAP01"]
