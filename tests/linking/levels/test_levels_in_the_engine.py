"""The engines judge a list of entries."""

import struct
import zipfile

import numpy as np
import pytest
from PIL import Image

import wadpipe
from support import engine, wads
from support.cli import wadpipe as command
from support.levels import box, drawn
from support.projects import noise, write
from support.scenes import flats
from support.zdoom import zdoom

EXIT, MANCUBUS = 11, 67
HEAD = "iwad: freedoom2.wad\nranges: partial\noutput: out.wad\n"


def with_exit(**more):
    """The player faces a switch that ends the level."""
    lines = b"".join(struct.pack("<7h", i, (i + 1) % 4, 1, EXIT, 0, i, -1) for i in range(4))
    return wads.room(THINGS=struct.pack("<5h", 470, 256, 0, 1, 7), LINEDEFS=lines, **more)


def shows(frame, patch, palette):
    """Whether a picture is on the screen, centred, near the top."""
    rows, _ = wads.read_picture(patch)
    frame = frame[(np.arange(200) * 2 + 1) * len(frame) // 400][:, :: frame.shape[1] // 320]
    left, wanted = (320 - rows.shape[1]) // 2, palette[rows[rows >= 0]].astype(int)
    areas = (frame[top : top + len(rows), left : left + rows.shape[1]] for top in range(60))
    return any((abs(area[rows >= 0] - wanted).max(axis=1) < 8).mean() > 0.9 for area in areas)


def last_frame(wad, tics, **options):
    run = engine.dsda("-file", wad, tics=tics, frames=1, **options)
    assert run.ok, run.output
    return run.frame


def blue_in(frame, palette):
    return (abs(frame.astype(int) - palette[200]).max(axis=2) < 8).mean()


@pytest.fixture
def palette(freedoom2):
    playpal = dict(wads.read_wad(freedoom2))["PLAYPAL"]
    return np.frombuffer(playpal[:768], np.uint8).reshape(-1, 3)


def test_an_exit_leads_to_the_next_entry_under_its_title_and_author(tmp_path, palette):
    recipe = f"""{HEAD}target: boom
levels:
  MAP01: {{wad: a.wad, title: 'The "Kiln" \\', author: Mapper One}}
  MAP05: {{wad: b.wad, title: Sluice, author: Mapper Two}}
"""
    a, b = with_exit(floor="TILE") + flats(TILE=112), wads.room(floor="TILE") + flats(TILE=200)
    write(tmp_path, {"a.wad": a, "b.wad": b, "wadpipe.yaml": recipe})
    output = wadpipe.build(tmp_path).output
    found, press = dict(wads.read_wad(output)), engine.IDLE * 3 + engine.USE
    for patch, presses in ((found["CWILV00"], 1), (found["CWILV04"], 3)):
        assert wads.read_picture(patch)[0].shape[0] == 27  # a line of title, and one of author
        assert shows(last_frame(output, press * presses + engine.IDLE * 8), patch, palette)
    arrived = last_frame(output, press * 4 + engine.IDLE * 30)
    assert blue_in(arrived, palette) > 0.1


def test_a_moved_map07_still_lowers_its_floor(tmp_path, palette):
    """A mancubus stands before a step with tag 666, whose face is of one colour."""
    level = drawn([*box(0, 0, 512), *box(256, 128, 240, 1, 0)], (64, 256))
    level["SECTORS"] = level["SECTORS"][:26] + struct.pack(
        "<2h8s8s3h", 16, 128, b"FLOOR0_1", b"CEIL1_1", 255, 0, 666
    )
    level["THINGS"] += struct.pack("<5h", 180, 256, 0, MANCUBUS, 7)
    level["SIDEDEFS"] = level["SIDEDEFS"].replace(b"STARTAN3-", b"BLUE\0\0\0\0-")
    blue = wads.texture_lumps({"BLUE": (64, 128, [("BLUE", 0, 0)])}, "TEXTURE2")
    entry = [("MAP07", b""), *level.items(), *blue, *wads.ranged("PP", [("BLUE", wads.solid(200))])]
    recipe = f"{HEAD}target: boom\nsources: [lumps: weak.deh]\nlevels: {{MAP02: {{wad: a.wad}}}}"
    weak = "Patch File for DeHackEd v3.0\n\nThing 9\nHit points = 1\n"
    write(tmp_path, {"a.wad": entry, "weak.deh": weak, "wadpipe.yaml": recipe})
    output, shot = wadpipe.build(tmp_path).output, engine.IDLE * 16 + engine.FIRE * 6
    before, after = (last_frame(output, shot + engine.IDLE * x, level=2) for x in (0, 110))
    assert blue_in(after, palette) < 0.001 < 0.01 < blue_in(before, palette)


def test_chocolate_doom_draws_each_entry_as_it_is_alone(tmp_path, freedoom2):
    game = wads.read_wad(freedoom2)
    stock = wads.read_textures(game)
    shared = [stock[name][2][0][0] for name in ("STARTAN3", "SW1BRN1")]
    sizes = [wads.read_picture(dict(game)[name])[0].shape[::-1] for name in shared]
    lines = []
    for seed in (1, 2, 3):
        patches = [("MYBRICK", noise(seed, 64, 128))]
        patches += [(x, noise(seed, *size)) for x, size in zip(shared, sizes, strict=True)] * (
            seed < 3
        )
        tile = np.random.default_rng(seed).integers(0, 256, 4096, np.uint8).tobytes()
        lumps = wads.room("MAP01", ["MINE", "STARTAN3", "MINE", "SW1BRN1"], "MYTILE")
        lumps += wads.texture_lumps(stock | {"MINE": (64, 128, [("MYBRICK", 0, 0)])})
        lumps += [*wads.ranged("PP", patches), ("FF_START", b""), ("MYTILE", tile), ("F_END", b"")]
        write(tmp_path, {f"{seed}.wad": lumps})
        lines.append(
            f"  MAP0{seed}: {{wad: {seed}.wad, title: 'A \"long\" title, number {seed}'}}\n"
        )
    write(tmp_path, {"wadpipe.yaml": f"{HEAD}levels:\n{''.join(lines)}"})
    output, views = wadpipe.build(tmp_path).output, set()
    for level in (1, 2, 3):
        alone = engine.chocolate("-file", tmp_path / f"{level}.wad", frames=1)
        run = engine.chocolate("-file", output, "-dehlump", level=level, frames=1)
        assert run.ok, run.output
        assert np.array_equal(run.frame, alone.frame)
        views.add(run.frame.tobytes())
    assert len(views) == 3


def test_the_release_lists_the_maps_in_order_with_their_authors(tmp_path, freedoom2):
    recipe = f"""{HEAD}levels:
  MAP02: {{wad: a.wad, title: Sluice}}
  MAP01: {{wad: a.wad, title: 'The "Kiln"', author: Mapper Ö}}
"""
    write(tmp_path, {"a.wad": with_exit(), "wadpipe.yaml": recipe})
    command("release", cwd=tmp_path)
    with zipfile.ZipFile(tmp_path / "dist/out.zip") as archive:
        text = " ".join(archive.read("out.txt").decode().split())
        assert b"level 1: entryway" in archive.read("out.deh")
    assert 'MAP01 : The "Kiln", by Mapper Ö MAP02 : Sluice' in text
    assert "verified" in command("verify", "dist/out.zip", ".", cwd=tmp_path).stdout


@pytest.mark.parametrize("block", [b'map MAP01 "A" { nojump }', b'map MAP01 "A"\nnojump'])
def test_zdoom_gives_each_level_its_sky_beside_an_entrys_mapinfo(tmp_path, block):
    recipe = f"""{HEAD}target: zdoom
levels:
  MAP01: {{wad: b.wad, title: 'The "Kiln"', sky: sky.png, par: 9}}
  MAP02: {{wad: a.wad, title: Sluice, sky: sky.png, par: 9}}
"""
    a, b = (wads.room(slot, ceiling="F_SKY1") for slot in ("MAP01", "MAP07"))
    write(tmp_path, {"a.wad": [*a, ("MAPINFO", block)], "b.wad": b, "wadpipe.yaml": recipe})
    Image.new("RGB", (256, 128), (0, 0, 255)).save(tmp_path / "sky.png")
    with zdoom(wadpipe.build(tmp_path).output) as play:
        for slot in ("MAP01", "MAP02"):
            red, green, blue = play(slot, 3).screen_buffer[:, 20, 160]
            assert max(red, green) < 30 < 200 < blue
