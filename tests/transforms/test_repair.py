"""`repair` makes vanilla draw what the author meant. Chocolate Doom judges."""

import random
import struct
from typing import NamedTuple

import numpy as np
import pytest
from PIL import Image

import wadpipe
from support import bsp, engine, judges, wads
from support.cli import wadpipe as command
from support.levels import box, checksum, compiled, drawn, pillar, unstacked
from support.projects import errors_of
from support.wads import name8, picture
from wadpipe.engine import known_maps


def noise(height, width, seed=0):
    return np.random.default_rng(seed).integers(16, 240, (height, width))


def tall_picture(rows):
    """In the form that only ports read: a post's row counts from the post before."""
    columns = []
    for column in rows.T.tolist():
        posts, last = b"", -1
        for y in range(0, len(column), 127):
            part = column[y : y + 127]
            posts += bytes([y if y <= 254 else y - last, len(part), 0, *part, 0])
            last = y
        columns.append(posts + b"\xff")
    offsets = np.cumsum([8 + 4 * len(columns)] + [len(column) for column in columns[:-1]])
    head = struct.pack(f"<4h{len(columns)}i", *rows.shape[::-1], 0, 0, *offsets)
    return head + b"".join(columns)


def hall(wall="STARTAN3", hung="-", north="STARTAN3", height=128, down=0):
    """A room 256 square, with `hung` between its halves. The player faces that, and `wall`."""
    corners = [(0, 0), (0, 256), (128, 256), (256, 256), (256, 0), (128, 0)]
    walls = ["STARTAN3", "STARTAN3", north, wall, "STARTAN3", "STARTAN3"]
    sides = [*zip(walls, [0, 0, 1, 1, 1, 0], strict=True), (hung, 0), ("-", 1)]
    lines = [(i, (i + 1) % 6, 1, 11 * (i == 0), 0, i, -1) for i in range(6)]
    lines.append((2, 5, 4, 0, 0, 6, 7))
    sector = struct.pack("<2h8s8s3h", 0, height, b"FLOOR0_1", b"CEIL1_1", 255, 0, 0)
    level = drawn(box(0, 0, 256), start=(24, 128)) | {
        "LINEDEFS": b"".join(struct.pack("<7h", *line) for line in lines),
        "SIDEDEFS": b"".join(
            struct.pack("<2h8s8s8sh", 0, down * (at == 2), b"-", b"-", name8(name), number)
            for at, (name, number) in enumerate(sides)
        ),
        "VERTEXES": b"".join(struct.pack("<2h", *corner) for corner in corners),
        "SECTORS": sector * 2,
    }
    return compiled(level)


class Mod(NamedTuple):
    level: dict
    textures: dict
    patches: dict

    def write(self, path):
        """With the IWAD's own textures, so that the engine can load it as it is."""
        table = wads.read_textures(wads.read_wad(judges.iwad())) | self.textures
        patches = [(n, x if isinstance(x, bytes) else picture(x)) for n, x in self.patches.items()]
        lumps = [("MAP01", b""), *self.level.items(), *wads.texture_lumps(table)]
        return wads.write_wad(path, [*lumps, *wads.ranged("PP", patches)])


def plain(level, **textures):
    """Each texture as one patch. A pair is (its height, the patch)."""
    pairs = {n: x if isinstance(x, tuple) else (len(x), x) for n, x in textures.items()}
    table = {n: (x.shape[1], height, [(f"P{n}", 0, 0)]) for n, (height, x) in pairs.items()}
    return Mod(level, table, {f"P{n}": x for n, (_, x) in pairs.items()})


def strips(level, rows, step=128):
    places = [(f"P{x}", x, 0) for x in range(0, rows.shape[1], step)]
    patches = {name: rows[:, x : x + step] for name, x, _ in places}
    return Mod(level, {"ART": (rows.shape[1], len(rows), places)}, patches)


def over(under, top, x, y):
    rows = under.copy()
    rows[y : y + top.shape[0], x : x + top.shape[1]] = top
    return rows


def medusa():
    back, front, level = noise(128, 64), noise(32, 32, 1), hall(hung="ART")
    back[:, 40:] = -1
    back[:20, 40:] = 90
    table = {"ART": (64, 128, [("BACK", 0, 0), ("FRONT", 4, 50)])}
    right = plain(level, ART=over(back, front, 4, 50))
    return Mod(level, table, {"BACK": back, "FRONT": front}), right


def short_wall():
    rows, level = noise(64, 64), hall("ART")
    return plain(level, ART=rows), plain(level, ART=np.vstack([rows, rows]))


def short_wall_that_also_hangs():
    rows = noise(32, 64)
    right = plain(hall("WALL", "ART"), ART=rows, WALL=np.vstack([rows] * 4))
    return plain(hall("ART", "ART"), ART=rows), right


def odd_height_at_two_offsets():
    rows, repeat = noise(72, 64), np.arange(128)
    lower = np.roll(rows[(repeat + 60) % 72], 60, axis=0)
    right = plain(hall("ONE", north="TWO", down=60), ONE=rows[repeat % 72], TWO=lower)
    return plain(hall("ART", north="ART", down=60), ART=rows), right


def holes_in_a_wall():
    rows, level = noise(128, 64), hall("ART")
    rows[30:60, 10:50] = -1
    return plain(level, ART=rows), plain(level, ART=np.maximum(rows, 0))


def bare_column():
    rows, level = noise(128, 48), hall(hung="ART")
    right = plain(level, ART=np.hstack([rows, np.full((128, 16), -1)]))
    return Mod(level, {"ART": (64, 128, [("PART", 0, 0)])}, {"PART": rows}), right


def large_composite():
    back, front, level = noise(128, 256), noise(16, 256, 1), hall("ART")
    places = [(n, x, y) for x in range(0, 1024, 256) for n, y in (("BACK", 0), ("FRONT", 40))]
    wrong = Mod(level, {"ART": (1024, 128, places)}, {"BACK": back, "FRONT": front})
    return wrong, plain(level, ART=over(back, front, 0, 40))


def large_patch():
    rows, level = noise(128, 1024), hall("ART")
    sides = bytearray(level["SIDEDEFS"])
    struct.pack_into("<h", sides, 3 * 30, 700)  # the far columns are the ones out of reach
    level["SIDEDEFS"] = bytes(sides)
    return plain(level, ART=rows), strips(level, rows)


def patch_offset():
    rows, level = noise(160, 64), hall("ART")
    wrong = Mod(level, {"ART": (64, 128, [("LONG", 0, -20)])}, {"LONG": rows})
    return wrong, plain(level, ART=rows[20:148])


def tall_patch():
    rows, level = noise(420, 64), hall("ART")
    wrong = Mod(level, {"ART": (64, 128, [("LONG", 0, -280)])}, {"LONG": tall_picture(rows)})
    return wrong, plain(level, ART=rows[280:408])


def odd_width():
    rows, level = noise(128, 96), hall("ART")
    return plain(level, ART=rows), plain(level, ART=rows[:, np.arange(256) % 96])


def rules_of(path):
    found = wadpipe.check([path], iwad=judges.iwad())
    return {each.rule: each for each in found if each.level != "note"}


def repaired(source, output, **options):
    return wadpipe.merge([source], output, **{"iwad": judges.iwad(), "repair": True} | options)


def frame(path):
    run = engine.chocolate("-file", path, frames=1, blocks=11)
    assert run.ok, run.output
    return run.frame


@pytest.mark.parametrize(
    ("rule", "case"),
    [
        ("medusa", medusa),
        ("tutti-frutti", short_wall),
        ("tutti-frutti", short_wall_that_also_hangs),
        ("tutti-frutti", odd_height_at_two_offsets),
        ("tutti-frutti", holes_in_a_wall),
        ("bare-column", bare_column),
        ("large-composite", large_composite),
        ("large-patch", large_patch),
        ("patch-offset", patch_offset),
        ("tall-picture", tall_patch),
        ("texture-width", odd_width),
    ],
)
def test_the_engine_draws_a_repair_as_it_draws_the_right_thing(rule, case, tmp_path):
    wrong, right = case()
    source, once, twice = wrong.write(tmp_path / "a.wad"), tmp_path / "1.wad", tmp_path / "2.wad"
    assert "--repair" in rules_of(source)[rule].fix
    result = repaired(source, once)
    assert rule in {row.rule for row in result.report.repaired}
    assert [each.rule for each in result.diagnostics if each.level != "note"] == []
    assert rules_of(once) == {}
    assert (frame(once) == frame(right.write(tmp_path / "right.wad"))).all()
    assert not repaired(once, twice).report.repaired
    assert twice.read_bytes() == once.read_bytes()


def test_the_camera_sees_the_fault(tmp_path):
    wrong, right = short_wall()
    assert (frame(wrong.write(tmp_path / "a.wad")) != frame(right.write(tmp_path / "b.wad"))).any()


def test_a_sound_mod_is_left_as_it_is(tmp_path):
    source = medusa()[1].write(tmp_path / "a.wad")
    repaired(source, tmp_path / "with.wad")
    repaired(source, tmp_path / "without.wad", repair=False)
    assert (tmp_path / "with.wad").read_bytes() == (tmp_path / "without.wad").read_bytes()


def test_only_the_listed_rules_are_mended(tmp_path):
    source = medusa()[0].write(tmp_path / "a.wad")
    [found] = errors_of(repaired, source, tmp_path / "out.wad", repair=["large-patch"])
    assert found.rule == "medusa"


def test_a_switch_keeps_its_names_and_both_faces_are_mended(tmp_path):
    off, on = noise(64, 64), noise(64, 64, 1)
    source = plain(hall("SW1BRN1"), SW1BRN1=off, SW2BRN1=on).write(tmp_path / "a.wad")
    repaired(source, tmp_path / "out.wad")
    lumps = wads.read_wad(tmp_path / "out.wad")
    assert b"SW1BRN1" in dict(lumps)["SIDEDEFS"]
    for name, rows in (("SW1BRN1", off), ("SW2BRN1", on)):
        [(patch, _, _)] = wads.read_textures(lumps)[name][2]
        assert (wads.read_picture(dict(lumps)[patch])[0] == np.vstack([rows, rows])).all()


def test_every_frame_of_a_hanging_animation_is_flattened(tmp_path):
    wrong = medusa()[0]
    frames = dict.fromkeys((f"BFALL{n}" for n in range(1, 5)), wrong.textures["ART"])
    source = Mod(hall(hung="BFALL1"), frames, wrong.patches).write(tmp_path / "a.wad")
    repaired(source, tmp_path / "out.wad")
    table = wads.read_textures(wads.read_wad(tmp_path / "out.wad"))
    assert [len(table[name][2]) for name in frames] == [1] * 4
    assert [*table][[*table].index("BFALL1") :][:4] == [*frames]


def test_what_cannot_be_mended_is_said_and_not_offered_again(tmp_path):
    level = hall("ART")
    lines = bytearray(level["LINEDEFS"])
    struct.pack_into("<h", lines, 3 * 14 + 6, 48)  # it scrolls, so every column comes round
    source = plain(level | {"LINEDEFS": bytes(lines)}, ART=noise(128, 96)).write(tmp_path / "a.wad")
    found = {x.rule: x for x in repaired(source, tmp_path / "out.wad").diagnostics}
    assert "texture-width in ART" in found["unrepaired"].what
    assert "repair" not in found["texture-width"].fix


def test_a_tall_png_becomes_walls_that_vanilla_draws(tmp_path):
    palette = dict(wads.read_wad(judges.iwad()))["PLAYPAL"][:768]
    rows = np.random.default_rng(0).choice([20, 70, 120, 180], (420, 64))
    image = Image.fromarray(rows.astype("u1"), "P")
    image.putpalette(palette)
    (tmp_path / "mod/patches").mkdir(parents=True)
    image.save(tmp_path / "mod/patches/long.png")
    wads.write_wad(tmp_path / "mod/maps/map01.wad", [("MAP01", b""), *hall("ART").items()])
    recipe = (
        "wadpipe: 1\nrepair: true\nsources:\n  - folder: .\n"
        "  - textures:\n      ART: {size: [64, 128], patches: [[LONG, 0, -280]]}\n"
    )
    (tmp_path / "mod/wadpipe.yaml").write_text(recipe)
    wadpipe.build(tmp_path / "mod", tmp_path / "out.wad", iwad=judges.iwad())
    right = plain(hall("ART"), ART=rows[280:408]).write(tmp_path / "right.wad")
    assert (frame(tmp_path / "out.wad") == frame(right)).all()


def test_pixels_from_the_iwad_count_as_its_art_in_a_release(tmp_path):
    wads.write_wad(tmp_path / "maps/map01.wad", [("MAP01", b""), *hall(hung="ART").items()])
    (tmp_path / "wadpipe.yaml").write_text(
        "wadpipe: 1\nrepair: true\nrelease: {title: Hall, version: 1}\nsources:\n  - folder: .\n"
        "  - textures:\n      ART: {size: [64, 128], patches: [[WALL00_1, 0, 0], [SW1S0, 9, 9]]}\n"
    )
    game = wads.read_wad(judges.iwad())
    bought = [each for each in game if each[0] != "FREEDOOM"]
    iwad = wads.write_wad(tmp_path / "game/doom2.wad", bought, b"IWAD")
    [found] = errors_of(wadpipe.release, tmp_path, iwad=iwad)
    assert found.rule == "iwad-data"
    assert "ART" in found.what


def test_a_map_that_ports_know_keeps_its_checksum(tmp_path, monkeypatch):
    source = short_wall_that_also_hangs()[0].write(tmp_path / "a.wad")
    assert checksum(repaired(source, tmp_path / "unknown.wad").output) != checksum(source)

    monkeypatch.setattr(known_maps, "CHECKSUMS", {checksum(source)})
    result = repaired(source, tmp_path / "known.wad")
    assert checksum(result.output) == checksum(source)
    [found] = [each for each in result.diagnostics if each.rule == "unrepaired"]
    assert "MAP01" in found.why


def moved_wall():
    level = hall()
    return level | {"VERTEXES": level["VERTEXES"].replace(b"\0\1\0\1", b"\0\2\0\2", 1)}


def mended_map(level, tmp_path):
    source = wads.write_wad(tmp_path / "a.wad", [("MAP01", b""), *level.items()])
    result = repaired(source, tmp_path / "out.wad")
    assert rules_of(tmp_path / "out.wad") == {}
    assert not repaired(tmp_path / "out.wad", tmp_path / "again.wad").report.repaired
    return dict(wads.read_wad(tmp_path / "out.wad")[1:]), [x.rule for x in result.report.repaired]


def test_nodes_that_are_older_than_the_lines_are_a_warning(tmp_path):
    source = wads.write_wad(tmp_path / "a.wad", [("MAP01", b""), *moved_wall().items()])
    found = rules_of(source)["bad-nodes"]
    assert (found.level, found.what) == ("warning", "the nodes of MAP01 are older than its lines")


def test_nodes_and_a_blockmap_that_are_older_than_the_lines_are_rebuilt(tmp_path):
    level, rules = mended_map(moved_wall(), tmp_path)
    assert rules == ["bad-nodes", "bad-blockmap"]
    fresh = compiled(moved_wall(), nodes="always")
    assert bsp.read_blockmap(level["BLOCKMAP"]) == bsp.read_blockmap(fresh["BLOCKMAP"])
    right = wads.write_wad(tmp_path / "right.wad", [("MAP01", b""), *fresh.items()])
    assert (frame(tmp_path / "out.wad") == frame(right)).all()


def test_damaged_nodes_are_rebuilt_and_the_blockmap_stays(tmp_path):
    old = unstacked(hall())
    level, rules = mended_map(old | {"SSECTORS": struct.pack("<4h", 4, 0, 900, 4)}, tmp_path)
    assert rules == ["bad-nodes"]
    assert level == old


def test_a_blockmap_that_fits_only_when_stacked_keeps_its_lists(tmp_path):
    old = unstacked(compiled(drawn([*box(0, 0, 15000), *pillar(200, 200, 64)], special=11)))
    level, rules = mended_map(old, tmp_path)
    assert rules == ["large-blockmap"]
    assert len(level["BLOCKMAP"]) < 65536 < len(old["BLOCKMAP"])
    assert bsp.read_blockmap(level["BLOCKMAP"]) == bsp.read_blockmap(old["BLOCKMAP"], signed=False)
    assert engine.chocolate("-file", tmp_path / "out.wad").ok


def test_the_command_lists_what_it_did(tmp_path):
    source = medusa()[0].write(tmp_path / "a.wad")
    done = command("merge", source, "--iwad", judges.iwad(), "--repair", "-o", tmp_path / "o.wad")
    assert (
        "repaired medusa, flattened into patches that lie side by side: ART"
        in done.stdout + done.stderr
    )


def random_mod(seed):
    """A hall whose walls have textures of awkward sizes, with offsets, holes and scrollers."""
    rng = random.Random(seed)
    names = rng.choice([["ART"], ["ART", "ODD"], ["ART", "SW1BRN1"], ["BFALL1", "ODD"]])
    level = hall(height=rng.choice([64, 128, 200]))
    lines, sides = bytearray(level["LINEDEFS"]), bytearray(level["SIDEDEFS"])
    for number in range(7):
        if rng.random() < (0.3 if number == 6 else 0.6):
            x, y = rng.choice([0, 0, 8, 40]), rng.choice([0, 0, 56, 9])
            name = rng.choice([*names, *names, "STEP1", "MIDGRATE", "DOOR3"])
            struct.pack_into("<2h8s8s8s", sides, 30 * number, x, y, b"-", b"-", name8(name))
            struct.pack_into("<h", lines, 14 * number + 6, rng.choice([0, 0, 0, 48]))
    partners = {"SW1BRN1": ["SW2BRN1"], "BFALL1": ["BFALL2", "BFALL3", "BFALL4"]}
    textures, patches = {}, {}
    for name in [each for first in names for each in (first, *partners.get(first, ()))]:
        width, height = rng.choice([24, 48, 64, 96, 200]), rng.choice([16, 56, 72, 128, 160])
        rows = patches[f"P{name}"] = noise(height, width - rng.choice([0, 0, 0, 5]), seed)
        rows[rng.randrange(height) :][:5, 2:7] = rng.choice([-1, 80, 80])
        if rng.random() < 0.1:
            patches[f"P{name}"] = tall_picture(noise(400, width, seed))
        places = [(f"P{name}", 0, rng.choice([0, 0, -4])), (f"P{name}", 8, 8)]
        textures[name] = (width, height, places[: rng.choice([1, 1, 2])])
    return Mod(level | {"LINEDEFS": bytes(lines), "SIDEDEFS": bytes(sides)}, textures, patches)


@pytest.mark.parametrize("seed", range(24))
def test_a_second_repair_changes_nothing(seed, tmp_path):
    source, once, twice = (tmp_path / f"{name}.wad" for name in ("source", "once", "twice"))
    repaired(random_mod(seed).write(source), once)
    assert repaired(once, twice).report.repaired == []
    assert twice.read_bytes() == once.read_bytes()
