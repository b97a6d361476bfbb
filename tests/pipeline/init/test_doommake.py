"""`wadpipe init` in a DoomMake project. The projects are ours, laid out as its templates are."""

import struct
from io import BytesIO

import pytest
from PIL import Image

import wadpipe
from support import cli, wads
from support.projects import (
    GAME,
    GAME_PATCHES,
    GAME_TEXTURES,
    PALETTE,
    errors_of,
    flat_png,
    names,
    noise,
    png,
    wav,
    whole,
    write,
)
from wadpipe.engine.games import DOOM2
from wadpipe.pipeline.init.project import init_project
from wadpipe.recipe.doommake.script import parse_properties

DMX = struct.pack("<HHI", 3, 11025, 200) + bytes(range(200))
SCRIPT = """\
    #define MERGESCRIPT_RELEASE "scripts/merge-release.txt"
    #define SRC_DIR_CONVERT "/convert"
    // wadmerge(file(MERGESCRIPT_RELEASE), ["an", "old", "call"]);
    wadmerge(file("scripts/merge-assets.txt"), [
        getBuildDirectory(), getSourceDirectory(), getAssetsWAD()]);
    wadmerge(file(MERGESCRIPT_RELEASE), [
        getBuildDirectory()
        ,getSourceDirectory()
        ,getProjectWad()
        ,getAssetsWAD()
        ,getMapsWad()
        ,getMapTexWad()
        ,getPatchFile()
    ]);
    """
ASSETS = """\
    filecharsub ^ \\
    create out
    mergedir out $1/assets/_global nomarkers
    mergedir out $0/convert/palettes nomarkers
    mergedir out $1/assets/graphics nomarkers
    mergedir out $0/convert/graphics nomarkers
    mergedir out $1/assets/sounds nomarkers
    mergedir out $0/convert/sounds nomarkers
    mergedir out $1/assets/music nomarkers
    marker out ss_start
    mergedir out $1/assets/sprites nomarkers
    mergedir out $0/convert/sprites nomarkers
    marker out ss_end
    marker out a_start
    mergedir out $1/assets/acslib nomarkers
    marker out a_end
    marker out c_start
    mergedir out $0/convert/colormaps-secondary nomarkers
    marker out c_end
    finish out $0/$2
    """
TEXTURES = """\
    create out
    mergedeutexfile out $1/textures/texture1.txt
    mergedeutexfile out $1/textures/texture2.txt
    mergeswantbls out $1/textures/defswani.txt
    marker out ff_start
    mergenamespacefile out $1/textures/animflats.wad ff
    mergedir out $0/convert/flats
    marker out ff_end
    mergetexturedir out $0/convert/texture1 texture1
    finish out $0/$2
    """


def release(*lines):
    return "\n".join(["create out", *lines, "finish out $0/$2", "end", "mergedir out never"])


TEMPLATE = {
    "doommake.script": SCRIPT,
    "doommake.project.properties": "doommake.project.name=rust\ndoommake.dir.src=\n",
    "doommake.properties": "doommake.iwad=D\\:\\\\Games\\\\ABSENT.WAD\n",
    "scripts/merge-assets.txt": ASSETS,
    "scripts/merge-maps.txt": "create out\nmergewaddir out $1/maps\nfinish out $0/$2",
    "scripts/merge-release.txt": release(
        "mergefile out $1/wadinfo.txt", *(f"mergewad out $0/${n}" for n in (3, 4, 5))
    ),
    "src/wadinfo.txt": "=====\nTitle : Rust\n",
}


@pytest.fixture
def migrate(tmp_path):
    def run(files):
        write(tmp_path, TEMPLATE | files)
        remarks = "\n".join(init_project(tmp_path).remarks)
        wadpipe.build(tmp_path)
        return wads.read_wad(tmp_path / "build/rust.wad"), remarks

    return run


def between(lumps, start, end):
    return names(lumps)[names(lumps).index(start) + 1 : names(lumps).index(end)]


def test_assets_keep_their_bytes_and_get_doommakes_names(migrate):
    files = {
        "_global/COMPLVL": ("COMPLVL", b"mbf21"),
        "_global/deep/playpal.pal": ("PLAYPAL", bytes(range(256)) * 42),
        "_global/readme.txt": ("README", b"hello"),
        "_global/extra.deh": ("EXTRA", b"Patch File for DeHackEd v3.0\n"),
        "graphics/m_doom_final.v2.lmp": ("M_DOOM_F", noise(1)),
        "graphics/a.b.lmp": ("A-B", noise(2)),
        "graphics/thanks.txt": ("THANKS", b"to all"),
        "sounds/dspistol.dmx": ("DSPISTOL", DMX),
        "sounds/dsshotgn.wav": ("DSSHOTGN", wav()),
        "music/map01.mus": ("MAP01", b"MUS\x1a" + struct.pack("<6H", 1, 16, 0, 0, 0, 0) + b"`"),
        "sprites/vile/VILE^0": ("VILE\\0", noise(3)),
        "sprites/boss.old/BOSSA0": ("BOSSA0", noise(4)),
        "acslib/lib.o": ("LIB", b"ACS\0"),
    }
    wad = {"src/assets/_global/more.wad": [("INSIDE", b"x")]}
    built, _ = migrate(wad | {f"src/assets/{path}": data for path, (_, data) in files.items()})
    assert "INSIDE" in names(built)
    assert "MORE" not in names(built)
    assert set(files.values()) <= set(built)
    assert sorted(between(built, "SS_START", "SS_END")) == ["BOSSA0", "VILE\\0"]
    assert between(built, "A_START", "A_END") == ["LIB"]


def test_of_two_files_for_one_lump_the_one_that_doommake_stores_last_wins(migrate):
    files = {"graphics/z/pic": noise(1), "graphics/pic.lmp": noise(2), "_global/pic": noise(3)}
    built, remarks = migrate({f"src/assets/{path}": data for path, data in files.items()})
    assert [data for name, data in built if name == "PIC"] == [noise(1)]
    assert "pic.lmp: PIC comes from src/assets/graphics/z/pic instead" in remarks


def test_the_convert_folders_are_converted(migrate):
    playpal, palettes = b"".join(PALETTE[3 * n :] + PALETTE[: 3 * n] for n in range(14)), BytesIO()
    Image.frombytes("RGB", (256, 14), playpal).save(palettes, "PNG")
    files = {
        "palettes/PLAYPAL.png": palettes.getvalue(),
        "colormaps-secondary/FOGGY.png": png(1, (256, 34)),
        "graphics/m_doom.png": png(1),
        "sprites/bar1a0.png": png(1),
        "sprites/dimgconv.txt": "bar1a0 graphic 4 7",
        "sounds/dspistol.wav": wav(),
    }
    lumps, _ = migrate({f"src/convert/{path}": data for path, data in files.items()})
    built = dict(lumps)
    assert built["PLAYPAL"] == playpal
    assert (between(lumps, "C_START", "C_END"), len(built["FOGGY"])) == (["FOGGY"], 34 * 256)
    assert built["M_DOOM"][:8] == struct.pack("<4h", 8, 8, 0, 0)
    assert built["BAR1A0"][:8] == struct.pack("<4h", 8, 8, 4, 7)
    assert built["DSPISTOL"][:4] == DMX[:4]


def pack(**own):
    textures = GAME_TEXTURES | {name: whole(f"P{name}") for name in own}
    patches = GAME_PATCHES | {f"P{name}": noise(seed) for name, seed in own.items()}
    return [*wads.texture_lumps(textures), *wads.ranged("PP", patches.items()), ("DEMO1", b"x")]


def test_maps_keep_their_slots_and_the_first_pack_gives_what_they_use(migrate):
    files = {
        "src/maps/MAP16/MAP25.wad": [*wads.room("MAP16", "RUST", "FLOOR1", "CEIL1"), ("X", b"x")],
        "src/maps/it's [mine].wad": wads.room("MAP02", "RUST", "FLOOR1", "CEIL1"),
        "src/maps/MAP02.wad.backup1": b"junk",
        "src/wads/textures/a.wad": pack(RUST=20, SPARE=21),
        "src/wads/textures/B.WAD": pack(RUST=22),
    }
    built, _ = migrate(files)
    assert {"MAP02", "MAP16", "X"} <= set(names(built))
    assert not {"MAP25", "DEMO1"} & set(names(built))
    assert [noise(seed) in dict(built).values() for seed in (20, 21, 22)] == [True, False, False]


FEW_TEXTURES = "AASHITTY 8 8\n* P0 0 0\nSKY1 8 8\n* RUST 0 0\n"


def test_freedoom_stands_in_for_textures_that_are_not_a_whole_table(migrate, tmp_path):
    wads.write_wad(tmp_path / "freedoom2.wad", GAME, b"IWAD")
    files = {
        "doommake.properties": "doommake.iwad=doom-absent.wad",
        "scripts/merge-textures.txt": TEXTURES,
        "src/textures/texture1.txt": FEW_TEXTURES,
        "src/convert/texture1/rust.png": png(1),
    }
    lumps, remarks = migrate(files)
    assert "freedoom2.wad stands in" in remarks
    assert b"WALL2" in dict(lumps)["TEXTURE1"]


def test_a_projects_own_textures_build_without_its_iwad(migrate):
    files = {
        "scripts/merge-textures.txt": TEXTURES,
        "src/maps/a.wad": wads.room("MAP01", "RUST", "GOO1", "MUD"),
        "src/textures/texture1.txt": FEW_TEXTURES
        + "".join(f"{x} 8 8\n* P0 0 0\n" for row in DOOM2.switches for x in row[:2]),
        "src/textures/texture2.txt": "; nothing yet",
        "src/textures/defswani.txt": "[FLATS]\n8 GOO2 GOO1",
        "src/textures/animflats.wad": wads.ranged(
            "FF", [(f"GOO{n}", wads.flat(n)) for n in (1, 2)]
        ),
        "src/convert/flats/mud.png": flat_png(1),
        "src/convert/flats/spare.png": flat_png(2),
        "src/convert/texture1/rust.png": png(1),
    }
    lumps, remarks = migrate(files)
    assert {"GOO1", "GOO2", "MUD", "RUST"} <= set(names(lumps))
    assert "SPARE" not in names(lumps)
    assert b"GOO2" in dict(lumps)["ANIMATED"]
    assert b"RUST" in dict(lumps)["TEXTURE1"]
    assert "not on this computer" in remarks
    assert "stands in" not in remarks


def test_an_absent_pack_is_listed_and_old_faults_are_allowed(migrate, tmp_path):
    wads.write_wad(tmp_path / "game.wad", GAME, b"IWAD")
    files = {
        "doommake.properties": "doommake.iwad = game.wad",
        "src/maps/a.wad": wads.room("MAP01", "RUST", "GOO", "CEIL1"),
        "src/assets/sprites/BOSSA1": noise(1),
    }
    _, remarks = migrate(files)
    assert "src/wads/textures: there is no texture pack here" in remarks
    recipe = (tmp_path / "wadpipe.yaml").read_text()
    assert "\niwad: game.wad\n" in recipe
    assert "there is no texture RUST" in remarks
    assert "\nallow: [missing-rotations]\n" in recipe
    assert "`allow` lets 1 missing-rotations error through" in remarks


def test_a_script_of_the_authors_own_is_followed_or_listed(migrate):
    script = release(
        "datemarker out __VER__",
        "MERGEFILE out $0/$6",
        'mergefile out "notes/read me.txt" story',
        "mergemapfile out map07 old.wad e1m1",
        "load old old.wad",
        "mergeentry out kept old song",
        "mergewad out gone.wad",
        "mergewad out lfs.wad",
        "frobnicate out",
    )
    files = {
        "scripts/merge-release.txt": script,
        "src/patch/dehacked.deh": "Patch File for DeHackEd v3.0\n",
        "src/assets/graphics/pic.lmp": noise(1),
        "notes/read me.txt": "once",
        "old.wad": [*wads.room("E1M1", "A", "B", "C"), ("SONG", b"la"), ("REST", b"x")],
        "lfs.wad": "version https://git-lfs.github.com/spec/v1\n",
    }
    built, remarks = migrate(files)
    assert {"DEHACKED", "STORY", "MAP07", "KEPT"} <= set(names(built))
    assert not {"E1M1", "REST", "PIC"} & set(names(built))
    for words in ("txt:2: the date", "gone.wad", "git-lfs", "txt:10: `frobnicate", "pic.lmp"):
        assert words in remarks


def test_decohack_becomes_a_source_and_tells_the_target(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    files = {"scripts/merge-release.txt": release("mergefile out $0/$6")}
    write(tmp_path, TEMPLATE | files | {"src/decohack/main.dh": "#include <mbf21>\n"})
    assert any("needs DECOHack" in each for each in init_project(tmp_path).remarks)
    recipe = (tmp_path / "wadpipe.yaml").read_text()
    assert "\ntarget: boom\nconflicts: last" in recipe
    assert recipe.endswith("\nsources:\n  - decohack: src/decohack/main.dh\n")


def test_init_adds_two_files_and_build_asks_for_it(tmp_path):
    def files():
        return {x: x.read_bytes() for x in tmp_path.rglob("*") if x.is_file()}

    write(tmp_path, TEMPLATE)
    for folder in (tmp_path, tmp_path / "src"):
        [found] = errors_of(wadpipe.build, folder, cache=False)
        assert "wadpipe init" in found.fix
    before = files()
    done = cli.wadpipe("init", cwd=tmp_path)
    assert "src/wads/textures" in done.stdout + done.stderr
    assert {x.name for x, _ in files().items() - before.items()} == {
        "wadpipe.yaml",
        "wadpipe.schema.json",
    }


def test_a_project_without_its_merge_scripts_gets_no_recipe(tmp_path):
    write(tmp_path, {"doommake.script": SCRIPT})
    [found] = errors_of(init_project, tmp_path)
    assert "merge-release.txt" in found.what
    assert not (tmp_path / "wadpipe.yaml").exists()


def test_properties_are_read_as_java_reads_them():
    text = "# a=1\n! b=2 \\\n c : C\\:\\\\x\\\\\nd=one \\\n   two\ne \\u00e9\nf=\n"
    assert parse_properties(text) == {"c": "C:\\x\\", "d": "one two", "e": "é", "f": ""}


def test_an_error_that_cannot_be_allowed_is_listed_as_stopping_the_build(tmp_path):
    write(tmp_path, TEMPLATE | {"src/convert/graphics/a.png": png(1)[:50]})
    assert "the build stops at 1 " in init_project(tmp_path).remarks[-1]
    assert "allow:" not in (tmp_path / "wadpipe.yaml").read_text()
