"""A mod's PLAYPAL and colormaps, from the files that artists keep them in."""

import io

import numpy as np
import pytest
from PIL import Image

import wadpipe
from support import engine, wads
from support.projects import PALETTE, errors_of, flat_png, write

COLOURS = np.frombuffer(PALETTE, np.uint8).reshape(256, 3)
MINE = np.roll(COLOURS, -1, axis=0)  # the game's colour 9 is its 8


def image(pixels):
    buffer = io.BytesIO()
    Image.fromarray(np.asarray(pixels, np.uint8)).save(buffer, "PNG")
    return buffer.getvalue()


def rows(colours):
    return "".join(f"{r} {g} {b}\n" for r, g, b in colours)


FILES = {
    "playpal.gpl": "GIMP Palette\nName: mine\n#\n" + rows(MINE),
    "PLAYPAL.PAL": "JASC-PAL\n0100\n256\n" + rows(MINE),
    "playpal.pal": MINE.tobytes(),
    "playpal.act": MINE.tobytes() + b"\1\0\xff\xff",
    "playpal.png": image(MINE.reshape(16, 16, 3)),
}


@pytest.mark.parametrize("file", FILES)
def test_a_palette_file_gives_a_playpal_a_colormap_and_the_images_colours(project, file):
    project.write({f"lumps/{file}": FILES[file], "flats/goo.png": flat_png(9)})
    lumps = dict(project.build())
    palettes = np.frombuffer(lumps["PLAYPAL"], np.uint8).reshape(14, 256, 3)
    assert np.array_equal(palettes[0], MINE)
    assert palettes[[0, 8, 12, 13], 0].tolist() == [
        [1, 254, 7],
        [226, 29, 1],
        [108, 220, 38],
        [1, 254, 7],
    ]
    assert lumps["GOO"] == wads.flat(8)
    tables = np.frombuffer(lumps["COLORMAP"], np.uint8).reshape(34, 256)
    half = (MINE.astype(int) + 1) // 2
    assert np.array_equal(tables[16], ((half[:, None] - MINE) ** 2).sum(axis=2).argmin(axis=1))


def test_rows_of_an_image_are_the_artists_own_tints(project):
    palettes = np.array([np.roll(MINE, by, axis=0) for by in range(14)])
    lumps = dict(project.write({"lumps/playpal.png": image(palettes)}).build())
    assert lumps["PLAYPAL"] == palettes.tobytes()
    assert "COLORMAP" in lumps


def test_a_finished_playpal_is_stored_as_it_is(project):
    assert project.write({"lumps/playpal.pal": PALETTE * 2}).build() == [("PLAYPAL", PALETTE * 2)]


def test_hexen_gets_its_28_palettes(project):
    wads.write_wad(project.iwad, [("TINTTAB", b"x"), ("FOGMAP", b"x")], b"IWAD")
    lumps = dict(project.write({"lumps/playpal.pal": MINE.tobytes()}).build())
    assert len(lumps["PLAYPAL"]) == 28 * 768


def test_the_mods_own_colormap_stays_whichever_source_has_it(project):
    project.write({"lumps/playpal.pal": MINE.tobytes(), "a.wad": [("COLORMAP", b"\7" * 8704)]})
    assert dict(project.build("sources: [{wad: a.wad}, {folder: .}]"))["COLORMAP"] == b"\7" * 8704
    assert project.rules() == []
    assert "COLORMAP" not in dict(project.build("sources: [{folder: ., exclude: [COLORMAP]}]"))


@pytest.mark.parametrize("target", ["boom", "zdoom"])
def test_images_become_colormaps_in_the_mods_colours(project, target):
    tables = np.random.default_rng(1).integers(0, 256, (34, 256), np.uint8)
    files = {"lumps/colormap.png": image(MINE[tables]), "colormaps/fog.png": image(MINE[~tables])}
    lumps = project.write(files | {"lumps/playpal.pal": MINE.tobytes()}).build(target=target)
    assert [x for name, x in lumps if name == "COLORMAP"] == [tables.tobytes()]
    assert wads.between(lumps, "C_START", "C_END") == [("FOG", (~tables).tobytes())]


@pytest.mark.parametrize(
    ("file", "content", "words"),
    [
        ("lumps/playpal.gpl", "GIMP Palette\n" + rows(MINE[:16]), "it has 16 colours"),
        ("lumps/playpal.act", b"", "the file is empty"),
        ("lumps/playpal.png", image(np.zeros((7, 7, 3))), "grid of 256 swatches"),
        ("colormaps/fog.png", flat_png(1), "this colormap is 64 x 64"),
        ("lumps/colormap.png", b"\x89PNG\r\n\x1a\n", "cannot read this image"),
    ],
    ids=range(5),
)
def test_a_file_that_is_no_palette_or_colormap_is_named(project, file, content, words):
    [problem] = errors_of(project.write({file: content}).build)
    assert words in problem.what
    assert file in problem.where.replace("\\", "/")


def test_chocolate_doom_shows_the_colours_and_the_damage_tint(tmp_path, freedoom2):
    blues = np.array([(0, level // 2, level) for level in range(256)])
    room = dict(wads.room("MAP01", "STARTAN2", "FLOOR4_8", "CEIL3_5"))
    room["SECTORS"] = room["SECTORS"][:22] + b"\x10\0" + room["SECTORS"][24:]  # a floor that hurts
    files = {"lumps/playpal.gpl": "GIMP Palette\n" + rows(blues), "maps/map01.wad": [*room.items()]}
    built = wadpipe.build(write(tmp_path, files), iwad=freedoom2).output
    run = engine.chocolate("-file", built, tics=engine.IDLE * 40, frames=40)
    assert run.ok

    def shows(frame, colours):
        seen = {*map(tuple, np.unique(frame.reshape(-1, 3), axis=0))}
        return len(seen) > 8 and seen <= {*map(tuple, engine.on_screen(colours))}

    # 20 points of damage call for the fourth red, which fades.
    hurt = blues + np.trunc(((255, 0, 0) - blues) * 4 / 9)
    assert any(shows(frame, blues) for frame in run.frames)
    assert any(shows(frame, hurt) for frame in run.frames)
