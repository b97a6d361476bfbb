import pytest

from support import wads
from support.projects import GAME_TEXTURES, names, whole
from support.scenes import animated, flats, pack, read_animated, read_switches, switches

TEXTURES = ["USED", "IDLE", "OFF", "ON1", "ON2", "OFF2", "ON3", "NIGHT"]
PACK = [
    *pack(
        {name: whole(f"P{name}") for name in TEXTURES}, **{f"P{n}": 9 for n in TEXTURES}, SPARE=8
    ),
    *flats(A1=1, A2=2, A3=3, B1=4, B2=5, GRNROCK=6, FLOOR1=7),
    *animated((0, "A1", "A3", 8), (0, "B1", "B2", 8), (1, "ON1", "ON2", 8)),
    *switches(("OFF", "ON1"), ("OFF2", "ON3")),
]


def pruned(project, extra=(), keep=""):
    project.write(
        {"pack.wad": PACK, "map.wad": [*wads.room(walls=["USED", "OFF"] * 2, floor="A2"), *extra]}
    )
    recipe = f"target: boom\n{keep}\nsources: [{{wad: pack.wad, prune: true}}, {{wad: map.wad}}]"
    return project.build(recipe)


def test_only_what_is_needed_stays_each_with_its_reason(project):
    lumps = pruned(project)
    assert list(wads.read_textures(lumps)) == [*GAME_TEXTURES, "USED", "OFF", "ON1", "ON2"]
    assert names(wads.between(lumps, "FF_START", "F_END")) == ["A1", "A2", "A3", "GRNROCK"]
    assert names(wads.between(lumps, "PP_START", "PP_END")) == ["PUSED", "POFF", "PON1", "PON2"]
    assert [row[1] for row in read_animated(lumps)[22:]] == ["A1", "ON1"]
    assert read_switches(lumps)[40:] == [("OFF", "ON1")]
    reasons = {row.name: row.reason for row in project.result.report.kept}
    assert reasons["A2"] == "MAP01 uses it"
    assert reasons["ON2"] == "it animates or switches with ON1"
    assert reasons["PON2"] == "texture ON2 uses it"
    assert reasons["GRNROCK"] == "the engine needs it"


@pytest.mark.parametrize(
    "lump",
    [
        ("UMAPINFO", b'MAP MAP01 { skytexture = "night" }'),
        ("MAPINFO", b"map MAP01 x\nsky1 NIGHT 0"),
        ("SKYDEFS", b'{"foregroundtex": {"name":"NIGHT"}}'),
        ("ANIMDEFS", b"warp texture NIGHT"),
        ("DEHACKED", b"[STRINGS]\r\nBGFLAT06 = NIGHT\r\n"),
        ("DEHACKED", b"Text 4 5\r\nSKY1NIGHT\r\n"),
    ],
)
def test_what_a_script_names_stays(project, lump):
    assert "PNIGHT" in names(pruned(project, [lump]))


@pytest.mark.parametrize(
    ("lump", "stays"),
    [
        (("MAPINFO", b'cluster 1 { flat = "B1" }'), True),
        (("ZSCRIPT", b'sector.SetTexture(0, TexMan.CheckForTexture("b1"));'), True),
        (("DECORATE", b'actor Sign { Inventory.Icon "B1" }'), True),
        (("TERRAIN", b"floor B1 Water"), False),  # it describes a flat, and draws nothing
    ],
)
def test_a_flat_stays_for_any_script_that_draws_it(project, lump, stays):
    assert ("B1" in names(pruned(project, [lump]))) == stays


def test_keep_takes_globs(project):
    assert {"PIDLE", "B1", "B2"} < set(names(pruned(project, keep="keep: [ID*, flats/B2]")))


def test_a_patch_stays_for_an_unpruned_sources_texture(project):
    assert "SPARE" in names(pruned(project, wads.texture_lumps({"MINE": whole("SPARE")})))


def test_with_no_iwad_the_games_own_definitions_stay(project):
    lumps = project.merge(PACK, wads.room(walls="USED"), iwad=None, prune=True)
    assert list(wads.read_textures(lumps)) == [*GAME_TEXTURES, "USED"]
