"""Pictures whose place or holes depend on the rest of the mod, or on what they replace."""

import io
import struct
import zipfile

import numpy as np
import pytest
from PIL import Image, ImageDraw

import wadpipe
from support import engine, judges, raven, wads
from support.audio import chunk, wav8
from support.projects import write

PINK, CYAN, BLUE = (255, 0, 255), (0, 255, 255), (0, 0, 255)
FIRING = engine.IDLE * 40 + engine.FIRE * 7
FACES = ["STFST00", "STFST01", "STFST02"]


def saved(image):
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


def canvas(size, area=None, colour=PINK):
    image = Image.new("RGBA", size)
    image.paste(colour, area or (0, 0, *size))
    return saved(image)


def build(folder, files, **options):
    """The lumps, and the rule of each warning."""
    write(folder / "src", files)
    options = {"iwad": judges.iwad()} | options
    result = wadpipe.build(folder / "src", folder / "mod.wad", **options)
    rules = [x.rule for x in result.diagnostics if x.level == "warning"]
    return dict(wads.read_wad(folder / "mod.wad")), rules


def offset(lump):
    if lump.startswith(b"\x89PNG"):
        return struct.unpack_from(">ii", lump, lump.index(b"grAb") + 4)
    return struct.unpack_from("<hh", lump, 4)


def game():
    return dict(wads.read_wad(judges.iwad()))


def frame_of(folder, tics, judge=engine.chocolate, level=None, **options):
    level = wads.write_wad(folder / "room.wad", level or wads.room())
    run = judge("-merge", folder / "mod.wad", "-file", level, tics=tics, frames=3, **options)
    assert run.ok, run.output
    return run.frames[0]


def box(frame, colour=PINK):
    ys, xs = np.nonzero((abs(frame.astype(int) - colour) < 12).all(axis=2))
    return np.array([xs.min(), ys.min(), xs.max() + 1, ys.max() + 1])


def test_a_face_that_is_too_tall_stays_below_the_top_of_the_status_bar(tmp_path):
    files = {f"graphics/{name}.png": canvas((26, 34)) for name in FACES}
    assert build(tmp_path, files, target="limit-removing")[1] == []
    assert box(frame_of(tmp_path, engine.IDLE * 70, engine.crispy)).tolist() == [147, 168, 173, 200]


def test_a_weapon_on_a_canvas_of_the_screen_is_drawn_where_it_was_painted(tmp_path):
    gun, flash = (200, 120, 260, 200), (190, 100, 220, 120)
    files = {f"sprites/pisg{x}0.png": canvas((320, 200), gun) for x in "abcde"}
    build(tmp_path, files | {"sprites/pisfa0.png": canvas((320, 200), flash, BLUE)})
    frame = frame_of(tmp_path, FIRING, blocks=11)
    assert abs(box(frame) - gun).max() <= 1
    assert abs(box(frame, BLUE) - flash).max() <= 1


def test_a_weapon_and_its_flash_on_one_canvas_stay_in_register(tmp_path):
    files = {f"sprites/pisg{x}0.png": canvas((120, 110), (50, 40, 110, 110)) for x in "abcde"}
    build(tmp_path, files | {"sprites/pisfa0.png": canvas((120, 110), (40, 20, 70, 40), BLUE)})
    frame = frame_of(tmp_path, FIRING, blocks=11)
    assert (box(frame, BLUE)[:2] - box(frame)[:2]).tolist() == [-10, -20]
    assert box(frame)[3] == 200


@pytest.mark.parametrize("scale", [0.7, 1.4])
def test_a_flash_that_is_scaled_with_its_weapon_stays_on_the_muzzle(tmp_path, scale):
    def from_muzzle(factor):
        files = {}
        for name, lump in game().items():
            if name.startswith(("PISG", "PISF")):
                size = tuple(round(side * factor) for side in struct.unpack_from("<hh", lump))
                files[f"sprites/{name}.png"] = canvas(size, None, BLUE if "F" in name else PINK)
        build(tmp_path, files)
        frame = frame_of(tmp_path, FIRING, blocks=11)
        return (box(frame, BLUE) - np.tile(box(frame)[:2], 2)) / factor

    assert abs(from_muzzle(scale) - from_muzzle(1)).max() <= 2


@pytest.mark.parametrize("target", ["vanilla", "zdoom"])
@pytest.mark.parametrize("size", [(64, 64), (44, 61)], ids=["any size", "an original's size"])
def test_the_frames_of_one_canvas_get_one_offset(tmp_path, target, size):
    names = [x for x in game() if x.startswith("TROO")]
    files = {
        f"sprites/{name}.png": canvas(size, (at % 9, 4, 30 + at % 5, 60 - at % 3))
        for at, name in enumerate([*names, "TROOV0"])
    }
    lumps, rules = build(tmp_path, files, target=target)
    assert len({offset(lumps[name]) for name in [*names, "TROOV0"]}) == 1
    assert "guessed-offset" not in rules


def test_the_faces_of_one_canvas_get_one_offset(tmp_path):
    files = {f"graphics/{x}.png": canvas((28, 30), (4 * n, 0, 20, 30)) for n, x in enumerate(FACES)}
    lumps, _ = build(tmp_path, files)
    assert len({offset(lumps[name]) for name in FACES}) == 1


@pytest.mark.parametrize("size", [(150, 77), (200, 100)], ids=["repainted", "scaled"])
def test_a_recoil_that_lies_in_the_offsets_is_kept(tmp_path, size):
    lumps, _ = build(tmp_path, {f"sprites/plsg{x}0.png": canvas(size) for x in "ab"})
    old, new = (offset(x["PLSGA0"])[1] - offset(x["PLSGB0"])[1] for x in (game(), lumps))
    assert new == old != 0


def test_a_frame_from_the_cache_follows_one_that_was_edited(tmp_path):
    files = {f"sprites/bar1{x}0.png": canvas((40, 40), (0, 0, 20, 40)) for x in "ab"}
    files["sprites/bar1b0.png"] = canvas((40, 40), (0, 0, 20, 20))
    before, _ = build(tmp_path, files)
    after, _ = build(tmp_path, {"sprites/bar1a0.png": canvas((40, 40), (20, 0, 40, 40))})
    assert offset(after["BAR1B0"]) == offset(after["BAR1A0"]) != offset(before["BAR1A0"])


@pytest.mark.parametrize(("target", "left"), [("limit-removing", 10), ("boom", 30)])
def test_crispy_heretic_mirrors_a_sprite_within_its_box(tmp_path, target, left):
    lumps = raven.iwad("heretic")
    lumps.insert([x for x, _ in lumps].index("S_END"), ("ZZZZA2A8", wads.solid(5, 40, 50, 10, 46)))
    iwad = wads.write_wad(tmp_path / "heretic.wad", lumps, b"IWAD")
    files = {"sprites/zzzza8.png": canvas((40, 50))}
    built, _ = build(tmp_path, files, iwad=iwad, target=target, check=False)
    assert offset(built["ZZZZA8"]) == (left, 46)


@pytest.mark.parametrize("name", ["graphics/stfst01", "graphics/m_doom", "sprites/trooa1"])
def test_with_no_iwad_a_guessed_offset_says_to_name_one(tmp_path, name):
    write(tmp_path / "src", {f"{name}.png": canvas((24, 29)), "graphics/mine.png": canvas((9, 9))})
    result = wadpipe.build(tmp_path / "src", tmp_path / "mod.wad", check=False)
    [found] = [x for x in result.diagnostics if x.rule == "guessed-offset"]
    assert found.fix.startswith("name the `iwad`")


def framed(size):
    image = Image.new("RGB", size, CYAN)
    ImageDraw.Draw(image).ellipse((4, 4, size[0] - 5, size[1] - 5), BLUE)
    return saved(image)


@pytest.mark.parametrize(
    ("name", "size", "is_paint"),
    [
        ("textures/startan3", (128, 128), True),
        ("textures/sky9", (256, 128), True),
        ("textures/heaven", (256, 128), True),
        ("patches/rsky2", (256, 128), True),
        ("patches/wall00_1", (64, 128), True),
        ("graphics/titlepic", (320, 200), True),
        ("graphics/stbar", (320, 32), True),
        ("graphics/starms", (38, 32), True),
        ("textures/midgrate", (128, 128), False),
        ("textures/tree", (64, 128), False),
        ("graphics/stcfn072", (12, 12), False),
    ],
)
def test_cyan_is_paint_where_nothing_lies_behind(tmp_path, name, size, is_paint):
    info = 'map MAP01 { skytexture = "heaven" }'
    files = {f"{name}.png": framed(size), "lumps/umapinfo.txt": info}
    lumps, rules = build(tmp_path, files, target="boom", check=False)
    [lump] = [x for x in lumps.values() if x.startswith(struct.pack("<hh", *size))]
    assert (wads.read_picture(lump)[0] >= 0).all() == is_paint
    assert ("solid-cyan" in rules) == is_paint


def test_a_cyan_sky_is_drawn_as_its_colour(tmp_path):
    def sky(colour):
        image = Image.new("RGB", (256, 128), colour)
        image.paste(BLUE, (100, 20, 140, 40))
        build(tmp_path, {"textures/sky1.png": saved(image)})
        return frame_of(tmp_path, engine.IDLE * 40, level=wads.room(ceiling="F_SKY1"))

    assert (sky(CYAN) == sky((0, 255, 254))).all()


@pytest.mark.parametrize("key", ["endpic", "enterpic", "exitpic", "interbackdrop"])
def test_the_screens_that_a_umapinfo_names_are_fitted(tmp_path, key):
    files = {f"graphics/{x}.png": canvas((640, 480)) for x in ("mine", "dmenupic", "other")}
    files["lumps/umapinfo.txt"] = f'map MAP01 {{ {key} = "Mine" }}'
    lumps, _ = build(tmp_path, files, target="boom")
    sizes = [struct.unpack_from("<hh", lumps[x]) for x in ("MINE", "DMENUPIC", "OTHER")]
    assert sizes == [(320, 200), (320, 200), (640, 480)]


def test_a_finished_pk3_keeps_its_looped_wav(tmp_path):
    sound = wav8(bytes(range(200)), after=chunk(b"smpl", struct.pack("<28xI12xII8x", 1, 10, 89)))
    with zipfile.ZipFile(tmp_path / "a.pk3", "w") as archive:
        archive.writestr("sounds/dssawidl.wav", sound)
    wadpipe.merge([tmp_path / "a.pk3"], tmp_path / "b.pk3")
    with zipfile.ZipFile(tmp_path / "b.pk3") as archive:
        assert archive.read("sounds/dssawidl.wav") == sound
