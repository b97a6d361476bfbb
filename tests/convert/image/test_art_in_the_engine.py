"""Places, holes and full screens, as the engines draw them."""

import io
import struct

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

import wadpipe
from support import engine, judges, raven, wads
from support.cli import wadpipe as command
from support.projects import write
from support.zdoom import zdoom
from wadpipe.engine.palette import DOOM_PALETTE

PINK, CYAN, RED, BLUE, YELLOW = (
    (255, 0, 255),
    (0, 255, 255),
    (255, 0, 0),
    (0, 0, 255),
    (255, 255, 0),
)
PINK_INDEX = 251
BARREL, HANGING_LEG = 2035, 62
ENGINES = {"vanilla": engine.chocolate, "limit-removing": engine.crispy, "boom": engine.woof}


def saved(image, kind="PNG"):
    file = io.BytesIO()
    image.save(file, kind)
    return file.getvalue()


def block(width, height, margins=(0, 0, 0, 0)):
    """A pink rectangle, with empty margins at its left, top, right and bottom."""
    left, top, right, bottom = margins
    image = Image.new("RGBA", (left + width + right, top + height + bottom))
    image.paste(PINK, (left, top, left + width, top + height))
    return saved(image)


def built(folder, files, target="vanilla", iwad=None):
    write(folder / "src", files)
    iwad = iwad or judges.iwad()
    wadpipe.build(folder / "src", folder / "mod.wad", iwad=iwad, target=target)
    return folder / "mod.wad"


def where(frame, colour=PINK):
    return (abs(frame.astype(int) - colour) < 12).all(axis=2)


def box(frames):
    """The left, top, right and bottom of what is pink in any of them."""
    ys, xs = np.nonzero(np.any([where(frame) for frame in frames], axis=0))
    return np.array([xs.min(), ys.min(), xs.max() + 1, ys.max() + 1])


def seen(wad, target="vanilla", things=(), tics=engine.IDLE * 40, frames=1):
    level = wads.write_wad(wad.with_name("room.wad"), wads.room(things=things))
    files = ("-merge", wad, "-file", level) if target == "vanilla" else ("-file", wad, level)
    run = ENGINES[target](*files, tics=tics, frames=frames)
    assert run.ok, run.output
    return run.frames


def pink_copy(lump):
    rows, offset = wads.read_picture(lump)
    return wads.picture(np.where(rows < 0, -1, PINK_INDEX), *offset)


def in_pink(folder, names):
    """The game's own pictures, each painted pink."""
    game = dict(wads.read_wad(judges.iwad()))
    lumps = [(x, pink_copy(game[x])) for x in names]
    is_sprite = not names[0].startswith("ST")
    return wads.write_wad(folder / "old.wad", wads.ranged("SS", lumps) if is_sprite else lumps)


FIRING = {"tics": engine.IDLE * 40 + engine.FIRE * 7, "frames": 3}
FACES = ["STFST00", "STFST01", "STFST02"]


@pytest.mark.parametrize(
    ("names", "image", "scene", "edge"),
    [
        (["BAR1A0", "BAR1B0"], block(35, 50), {"things": [(224, 256, 0, BARREL)]}, "bottom"),
        (
            ["BAR1A0", "BAR1B0"],
            block(9, 9, (2, 9, 30, 14)),
            {"things": [(224, 256, 0, BARREL)]},
            "bottom",
        ),
        (["GOR5A0"], block(30, 20), {"things": [(264, 256, 0, HANGING_LEG)]}, "top"),
        (["PISFA0"], block(41, 47), FIRING, "bottom"),
        (["PISGA0"], block(80, 90), {}, "bottom"),
        (FACES, block(16, 15), {}, "middle"),
    ],
    ids=["thing", "margins", "hanging", "flash", "weapon", "face"],
)
def test_a_replacement_of_another_size_keeps_the_place(tmp_path, names, image, scene, edge):
    kind = "graphics" if names is FACES else "sprites"
    old = box(seen(in_pink(tmp_path, names), **scene))
    new = box(seen(built(tmp_path, {f"{kind}/{x}.png": image for x in names}), **scene))
    left, top, right, bottom = new - old
    assert abs(left) + abs(top) + abs(right) + abs(bottom) > 8
    assert abs(left + right) <= 3
    assert abs({"bottom": 2 * bottom, "top": 2 * top, "middle": top + bottom}[edge]) <= 3


def test_a_short_weapon_does_not_sink_where_the_original_runs_off_the_screen(tmp_path):
    game = dict(wads.read_wad(judges.iwad()))
    rows, (_, top) = wads.read_picture(game["SHT2A0"])
    assert len(rows) - top > 190  # the foot of the screen is at 168
    lumps = [(x, game["SHT2A0"] if x == "PISGA0" else y) for x, y in wads.read_wad(judges.iwad())]
    iwad = wads.write_wad(tmp_path / "doom2.wad", lumps, b"IWAD")
    _, top, _, bottom = box(seen(built(tmp_path, {"sprites/pisga0.png": block(40, 24)}, iwad=iwad)))
    assert bottom == 168
    assert top < 168 - 5  # the status bar hides 16 rows of any weapon


def test_a_face_as_high_as_the_status_bar_stays_inside_it(tmp_path):
    wad = built(tmp_path, {f"graphics/{x}.png": block(30, 32) for x in FACES})
    assert box(seen(wad)).tolist() == [145, 168, 175, 200]


@pytest.mark.parametrize(("height", "top"), [(10, 177), (20, 171)])
def test_digits_sit_on_the_same_line_as_far_as_there_is_room(tmp_path, height, top):
    wad = built(tmp_path, {f"graphics/sttnum{x}.png": block(13, height) for x in range(10)})
    assert box(seen(wad))[[1, 3]].tolist() == [top, top + height]


@pytest.mark.parametrize("target", ["vanilla", "limit-removing"])
@pytest.mark.parametrize(("angle", "rotations"), [(225, "28"), (135, "28"), (180, "0")])
def test_a_frame_under_another_name_keeps_the_place(tmp_path, target, angle, rotations):
    game = wads.read_wad(judges.iwad())
    # The barrel gets the imp's eight views, as it keeps still.
    views = [(x, data) for x, data in game if x.startswith("TROOA")]
    pink = [
        (
            f"BAR1{frame}{x[5]}{frame + x[7] if x[6:] else ''}",
            pink_copy(data),
        )
        for x, data in views
        for frame in "AB"
    ]
    at = [x for x, _ in game].index("BAR1A0")
    iwad = wads.write_wad(tmp_path / "doom2.wad", game[:at] + pink + game[at + 2 :], b"IWAD")
    files = {f"sprites/BAR1{frame}{x}.png": block(60, 40) for x in rotations for frame in "AB"}
    level = wads.room(things=[(224, 256, angle, BARREL)])
    before = wads.write_wad(tmp_path / "room.wad", level)
    after = built(tmp_path, files, target, iwad)
    old, new = (
        box(ENGINES[target]("-file", *x, iwad=iwad, tics=engine.IDLE * 40, frames=1).frames)
        for x in ([before], [before, after])
    )
    left, top, right, bottom = new - old
    assert (abs(left + right) <= 2, abs(bottom) <= 1, top > 10) == (True, True, True)


def ball(background=CYAN, blur=0, colour=PINK):
    image = Image.new("RGB", (40, 40), background)
    ImageDraw.Draw(image).ellipse((5, 5, 34, 34), colour)
    return image.filter(ImageFilter.GaussianBlur(blur)).convert("RGBA")


def part_erased(area):
    image = ball()
    image.paste((0, 0, 0, 0), area)
    return image


def as_pistol(folder, data):
    """The frame with this image for a pistol, and where it differs from one with no pistol."""
    nothing = saved(Image.new("RGBA", (1, 1)))
    frame, bare = (seen(built(folder, {"sprites/pisga0.png": x}))[0] for x in (data, nothing))
    return frame, (frame != bare).any(axis=2)


@pytest.mark.parametrize(
    "image",
    [
        part_erased((39, 0, 40, 1)),
        part_erased((0, 0, 40, 4)),
        ball(blur=1.2),
        ball(blur=0.7).convert("RGB").quantize(),
    ],
    ids=["a pixel erased", "a strip erased", "soft", "soft and indexed"],
)
def test_a_cyan_background_leaves_no_box_and_no_halo(tmp_path, image):
    frame, drawn = as_pistol(tmp_path, saved(image))
    assert (drawn & ~where(frame)).sum() < 10
    whole = as_pistol(tmp_path, saved(ball()))[1].sum()
    assert drawn.sum() == pytest.approx(whole, rel=0.06)


@pytest.mark.parametrize("background", [(0, 0, 0, 0), RED], ids=["erased", "solid"])
def test_cyan_that_surrounds_nothing_is_paint(tmp_path, background):
    image = Image.new("RGBA", (40, 40), background)
    ImageDraw.Draw(image).ellipse((0, 0, 39, 39), PINK)
    whole = as_pistol(tmp_path, saved(image))[1]
    ImageDraw.Draw(image).rectangle((18, 0, 21, 20), CYAN)
    assert (as_pistol(tmp_path, saved(image))[1] == whole).all()


def test_zdoom_draws_no_cyan_box(tmp_path):
    files = {"sprites/pisga0.png": saved(ball(blur=1)), "maps/map01.wad": wads.room()}
    with zdoom(built(tmp_path, files, "zdoom")) as play:
        frame = play(tics=30).screen_buffer.transpose(1, 2, 0).astype(int)
    assert where(frame).sum() > 100
    assert not (frame[..., 1:].min(axis=2) > frame[..., 0] + 60).any()


@pytest.mark.parametrize(("alpha", "core"), [(110, 0), (12, 0), (70, 8)])
def test_faint_art_is_visible(tmp_path, alpha, core):
    image = Image.new("RGBA", (30, 20), (*PINK, alpha))
    image.paste(PINK, (0, 0, core, core))
    solid = where(as_pistol(tmp_path, block(30, 20))[0])
    assert (where(as_pistol(tmp_path, saved(image))[0]) == solid).all()


def title(size):
    """Blue, with a pink circle in the middle and a yellow band at the foot, on a 4:3 screen."""
    width, height = size
    image = Image.new("RGB", size, BLUE)
    across = height * (0.3 if size in ((640, 400), (852, 400)) else 0.25)
    circle = (width / 2 - across, height / 4, width / 2 + across, height * 3 / 4)
    ImageDraw.Draw(image).ellipse(circle, PINK)
    image.paste(YELLOW, (0, height * 9 // 10, width, height))
    return saved(image)


def assert_is_the_title(frame):
    frame = frame[frame.any(axis=(1, 2))]  # Woof draws in a larger window, between black bars
    frame = np.asarray(Image.fromarray(frame).resize((320, 200), Image.Resampling.NEAREST))
    assert abs(box([frame]) - (100, 50, 220, 150)).max() <= 2
    assert where(frame, BLUE)[:45].all()
    assert where(frame, YELLOW)[183:].all()


@pytest.mark.parametrize(
    ("target", "size"),
    [
        *(("vanilla", size) for size in [(640, 400), (640, 480), (1920, 1080)]),
        ("limit-removing", (852, 400)),
        ("boom", (1920, 1080)),
    ],
    ids=str,
)
def test_a_large_picture_fills_the_screen_in_its_proportions(tmp_path, target, size):
    """The intermission's backdrop, with nothing written over it."""
    game = [x for x, _ in wads.read_wad(judges.iwad()) if x.startswith(("WI", "CWILV00"))]
    blank = [(x, wads.solid(-1, 1, 1)) for x in game]
    lines = b"".join(struct.pack("<7h", n, (n + 1) % 4, 1, 11, 0, n, -1) for n in range(4))
    level = wads.room(LINEDEFS=lines, THINGS=struct.pack("<5h", 480, 256, 0, 1, 7))
    level = wads.write_wad(tmp_path / "room.wad", level + blank)
    wad = built(tmp_path, {"graphics/interpic.png": title(size)}, target)
    width = struct.unpack_from("<h", dict(wads.read_wad(wad))["INTERPIC"])[0]
    assert width == (426 if target != "vanilla" and size[0] > 640 else 320)
    tics = engine.IDLE * 2 + engine.USE + engine.IDLE * 20
    assert_is_the_title(ENGINES[target]("-file", wad, level, tics=tics, frames=1).frame)


@pytest.mark.parametrize(("game", "name"), [("heretic", "TITLE"), ("hexen", "FINALE2")])
def test_a_large_raw_screen_is_fitted_too(tmp_path, game, name):
    lumps = [("PLAYPAL", DOOM_PALETTE * 28), *raven.iwad(game)[1:]]
    iwad = wads.write_wad(tmp_path / f"{game}.wad", lumps, b"IWAD")
    wad = built(tmp_path, {f"graphics/{name}.png": title((1920, 1080))}, iwad=iwad)
    rows = np.frombuffer(dict(wads.read_wad(wad))[name], np.uint8).reshape(200, 320)
    assert_is_the_title(np.frombuffer(DOOM_PALETTE, np.uint8).reshape(256, 3)[rows])


def test_a_narrow_title_gets_black_bars(tmp_path):
    wad = built(tmp_path, {"graphics/credit.png": block(900, 900)})
    rows, offset = wads.read_picture(dict(wads.read_wad(wad))["CREDIT"])
    assert (rows == [0] * 40 + [PINK_INDEX] * 240 + [0] * 40).all()
    assert (len(rows), offset) == (200, (0, 0))


@pytest.mark.parametrize(
    ("name", "data"),
    [("titlepic", title((1280, 720))), ("m_new", saved(ball(blur=1)))],
    ids=["screen", "cyan"],
)
def test_convert_gives_what_a_build_gives(tmp_path, name, data):
    wad = built(tmp_path, {f"graphics/{name}.png": data})
    command("convert", f"src/graphics/{name}.png", "-o", f"{name}.lmp", cwd=tmp_path)
    assert (tmp_path / f"{name}.lmp").read_bytes() == dict(wads.read_wad(wad))[name.upper()]


@pytest.mark.parametrize("size", [(426, 200), (400, 250)], ids=str)
@pytest.mark.parametrize("name", ["TITLEPIC", "PFUB1"])
def test_an_extracted_screen_comes_back_at_its_own_size(tmp_path, name, size):
    lump = wads.solid(PINK_INDEX, *size)
    wadpipe.extract(wads.write_wad(tmp_path / "a.wad", [(name, lump)]), tmp_path / "out")
    wadpipe.build(tmp_path / "out", tmp_path / "b.wad")
    assert wads.read_wad(tmp_path / "b.wad") == [(name, lump)]
