"""One model of loaded WADs, read as an author means them and as engines take them."""

import io

import numpy as np
import pytest
from PIL import Image

import wadpipe
from support import wads
from wadpipe.engine.palette import DOOM_PALETTE
from wadpipe.engine.targets import BOOM, VANILLA, ZDOOM
from wadpipe.formats.animated import Animation
from wadpipe.formats.wad import Wad
from wadpipe.loaded.archive import Archive
from wadpipe.loaded.compose import HOLE
from wadpipe.loaded.sprites import shown
from wadpipe.model.directory import Directory


def loaded(*files, target=None):
    wads_read = (Wad.decode(wads.wad_bytes(lumps)) for lumps in files)
    return Archive([Directory.of(wad, "a.wad") for wad in wads_read], target=target)


def spelled(text):
    return [(name, b"") for name in text.split()]


def outline(text, target):
    """The ranges of the one-letter lumps, then the markers that are never closed."""
    archive = loaded(spelled(text), target=target)
    ranges = [archive.ranges[at] or "-" for at, x in enumerate(archive.names) if len(x) == 1]
    return " ".join(ranges + [archive.names[at] for at in archive.unclosed])


@pytest.mark.parametrize(
    ("text", "lenient", "strict"),
    [
        ("PP_START FF_START a FF_END b PP_END c", "F P -", "F P -"),
        ("S_START a F_START b S_END c F_END d", "S F F -", "S F F -"),
        ("P_START a F_START b F_END c", "P F - P_START", "P F - P_START"),
        ("P_START a MAP01 THINGS b", "P - P_START", "P - P_START"),
        ("S_START SS_START a SS_END b S_END", "S S", "S -"),
        ("S_START a SS_START b S_END", "S S", "S S S_START"),
        ("F1_START a F1_END b", "F -", "- -"),
        ("DS_START a DS_END TX_START b TX_END", "DS TX", "- TX"),
    ],
)
def test_the_two_policies_of_the_walk(text, lenient, strict):
    assert (outline(text, None), outline(text, BOOM)) == (lenient, strict)


def test_check_asks_for_no_end_marker_that_is_there(tmp_path):
    inner = [*wads.ranged("FF", [("A", wads.flat(1))]), ("B", wads.solid(1, 8, 8))]

    def unclosed(lumps):
        found = wadpipe.check([wads.write_wad(tmp_path / "a.wad", lumps)], target="boom")
        return [each.fix for each in found if each.rule == "unclosed-range"]

    assert unclosed(wads.ranged("PP", inner)) == []
    assert unclosed([("PP_START", b""), *inner]) == ["add PP_END after the range's last lump"]


def test_only_zdoom_reads_the_texture_tables_of_every_file():
    first = wads.texture_lumps({"A": (8, 8, [("P", 0, 0)]), "B": (8, 8, [("P", 0, 0)])})
    second = wads.texture_lumps({"B": (16, 8, [("Q", 0, 0)])})

    def in_force(target):
        tables = loaded(first, second, target=target).textures
        return {name: tables.textures[at].patches[0].patch for name, at in tables.numbers.items()}

    assert in_force(None) == in_force(VANILLA) == {"B": "Q"}
    assert in_force(ZDOOM) == {"A": "P", "B": "Q"}


def test_later_sprites_replace_earlier_ones_by_rotation():
    archive = loaded(spelled("S_START TROOA0 TROOA2A8 S_END"))
    found = {x: archive.names[at] for x, at in shown(archive.sprites["TROOA"]).items()}
    assert found == dict.fromkeys("134567", "TROOA0") | dict.fromkeys("28", "TROOA2A8")


def test_an_animation_is_whatever_lies_between_its_ends():
    archive = loaded(spelled("F_START A X B F_END"))
    assert archive.frames(Animation("flats", "A", "B")) == ["A", "X", "B"]
    assert archive.frames(Animation("flats", "B", "A")) == []


def test_the_palette_is_the_last_one_or_else_dooms():
    assert loaded([("PLAYPAL", bytes(768))], [("playpal", b"\1" * 1536)]).palette == b"\1" * 768
    assert loaded([("PLAYPAL", bytes(767))]).palette == DOOM_PALETTE


@pytest.mark.parametrize("playpal", [bytes(767), b"\x89PNG\r\n\x1a\n" + bytes(768)])
def test_a_playpal_that_is_no_palette_leaves_the_base_games(playpal):
    base = loaded([("PLAYPAL", b"\1" * 768)])
    assert Archive(loaded([("PLAYPAL", playpal)]).files, base).palette == b"\1" * 768


def test_later_patches_paint_over_earlier_ones():
    table = wads.texture_lumps({"A": (4, 1, [("P", 0, 0), ("Q", 1, 0), ("GONE", 0, 0)])})
    archive = loaded([*table, ("P", wads.solid(5, 2, 1)), ("Q", wads.solid(6, 2, 1))])
    bitmap, missing = archive.painter.compose(archive.textures.textures[0])
    assert (bitmap.pixels.tolist(), missing) == ([[5, 6, 6, HOLE]], ["GONE"])


def test_a_ramp_of_16_bit_greys_is_drawn_as_a_ramp():
    file = io.BytesIO()
    Image.fromarray(np.array([[0, 0x4040, 0x8080, 0xFFFF]], np.uint16)).save(file, "PNG")
    archive = loaded([("RAMP", file.getvalue())])
    shown_png = Image.open(io.BytesIO(archive.painter.draw(archive.resources[0]).png()))
    assert np.asarray(shown_png.convert("L")).tolist() == [[0, 64, 128, 255]]
