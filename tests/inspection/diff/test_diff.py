import io
import json
import random
import shutil
import struct
import subprocess
import wave

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from support import judges, wads
from support.cli import wadpipe
from support.tiny_mod import RAMP, TEXTURES, midi, moved, mus, sound, tiny_mod
from wadpipe.engine.palette import DOOM_PALETTE
from wadpipe.engine.targets import VANILLA
from wadpipe.formats.wad import Wad
from wadpipe.inspection.diff.compare import compare
from wadpipe.inspection.diff.page import diff_page
from wadpipe.inspection.ls import list_entries
from wadpipe.inspection.preview.page import preview_page
from wadpipe.loaded.archive import Archive

SAMPLES = bytes(range(256)) * 20
NOTE = "00903c64 46803c00"
UDMF = """namespace = "zdoom"; vertex { x = 0.0; y = 0.0; } vertex { x = 64.0; y = 0.0; }
linedef { v1 = 0; v2 = 1; sidefront = 0; } sidedef { sector = 0; texturemiddle = "WALL"; }
sector { texturefloor = "A"; textureceiling = "B"; }"""


def opened(lumps):
    return Archive.of(Wad.decode(wads.wad_bytes(lumps)), "a.wad")


def changes(before, after):
    found = compare(opened(before), opened(after))
    assert bool(found) == bool(compare(opened(after), opened(before)))
    return [f"{x.status} {x.kind} {x.name}: {'; '.join(x.details)}" for x in found]


def png(rows, mode="P", offset=None):
    image = Image.fromarray(np.asarray(rows, np.uint8))
    image.putpalette(DOOM_PALETTE)
    chunks = PngImagePlugin.PngInfo()
    if offset:
        chunks.add(b"grAb", struct.pack(">ii", *offset))
    file = io.BytesIO()
    image.convert(mode).save(file, "PNG", pnginfo=chunks)
    return file.getvalue()


def wav(samples):
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 1, 11025, 0, "NONE", ""))
        writer.writeframes(samples)
    return file.getvalue()


def poked(name, at, layout, *values):
    data = bytearray(dict(tiny_mod())[name])
    struct.pack_into(layout, data, at, *values)
    return {name: bytes(data)}


def with_textures(textures):
    return dict(wads.texture_lumps(textures))


def lines(sides, special=0):
    specials = [special, 0, 0, 11]  # the last is the room's exit
    rows = [(i, (i + 1) % 4, 1, specials[i], 0, side, -1) for i, side in enumerate(sides)]
    return b"".join(struct.pack("<7h", *row) for row in rows)


def udmf(text):
    return [("MAP01", b""), ("TEXTMAP", text.encode()), ("ENDMAP", b"")]


# One column of two posts with wrong pads, shared by all eight columns, and junk at the end.
RED_AGAIN = struct.pack("<4h8i", 8, 8, 0, 0, *[40] * 8) + bytes(
    [0, 3, 1, *[176] * 3, 2, 3, 5, 3, *[176] * 5, 4, 255, 9, 9]
)
RENUMBERED = {
    "PNAMES": b"\3\0\0\0" + b"".join(map(wads.name8, ("UNUSED", "red", "BLUE"))),
    "TEXTURE1": wads.texture_lumps({"X": (1, 1, [("UNUSED", 0, 0)])} | TEXTURES)[0][1],
}
# Drop texture X from the list of offsets, leaving its bytes as a gap.
RENUMBERED["TEXTURE1"] = b"\4\0\0\0" + RENUMBERED["TEXTURE1"][8:24] + RENUMBERED["TEXTURE1"][20:]
UNSHARED_BLOCKS = struct.pack("<29h", -8, -8, 5, 5, *range(29, 179, 6)) + 25 * struct.pack(
    "<6h", 0, 0, 1, 2, 3, -1
)
SAME = {
    "posts, pads and shared columns": {"RED": RED_AGAIN},
    "indexed PNG": {"TROOA1": png(RAMP, offset=(2, 3))},
    "full-colour PNG": {"M_DOOM": png(RAMP, "RGB")},
    "PNG patch": {"RED": png(np.full((8, 8), 176), "RGBA")},
    "PNG flat": {"STONE": png(np.full((64, 64), 12))},
    "PNAMES numbering": RENUMBERED,
    "sound padding": {"DSPISTOL": sound(SAMPLES, pad=b"\1") + b"junk"},
    "WAV": {"DSPISTOL": wav(SAMPLES)},
    "MUS as MIDI": {"D_RUNNIN": midi(NOTE)},
    "MIDI ticks and running status": {"D_RUNNIN": midi("00903c64 233c00", division=35)},
    "MUS as MIDI on another channel": {"D_RUNNIN": midi("00b37b00 00933c64 23b47b00 23833c00")},
    "packed sidedefs": {"LINEDEFS": lines([0] * 4), "SIDEDEFS": dict(tiny_mod())["SIDEDEFS"][:30]},
    "junk after a name": poked("SECTORS", 12, "8s", b"stone\0xy"),
    "blockmap lists": {"BLOCKMAP": UNSHARED_BLOCKS},
}


@pytest.mark.parametrize("swap", SAME.values(), ids=SAME)
def test_encoding_is_ignored(swap):
    assert tiny_mod(**swap) != tiny_mod()
    assert changes(tiny_mod(), tiny_mod(**swap)) == []


def test_markers_and_harmless_order_are_ignored():
    markers = {"SS_START": "S_START", "SS_END": "S_END", "FF_END": "F_END"}
    other = [(markers.get(name, name), x) for name, x in tiny_mod(PP_START=None, PP_END=None)]
    for name, before in ("STONE", "NUKAGE1"), ("TROOA5", "TROOA1"), ("M_DOOM", "MAP01"):
        other = moved(other, name, before)
    assert changes(tiny_mod(), other) == []


ONE_PIXEL = np.where(RAMP == 41, 42, RAMP)
DIFFERENT = [
    ({"M_DOOM": wads.picture(ONE_PIXEL)}, "changed graphics M_DOOM: 1 of 12 pixels"),
    ({"M_DOOM": png(ONE_PIXEL, "RGB")}, "changed graphics M_DOOM: 1 of 12 pixels"),
    ({"M_DOOM": wads.picture(RAMP.T)}, "changed graphics M_DOOM: size 4 x 3 -> 3 x 4"),
    ({"TROOA1": png(RAMP)}, "changed sprites TROOA1: offset 2, 3 -> 0, 0"),
    ({"STONE": b"\1" + wads.flat(12)[1:]}, "changed flats STONE: 1 of 4,096 pixels"),
    ({"STONE": None}, "removed flats STONE: 64 x 64"),
    ({"DSPISTOL": sound(SAMPLES, 22050)}, "changed sounds DSPISTOL: rate 11025 -> 22050"),
    ({"DSPISTOL": sound(SAMPLES[16:-16])}, "changed sounds DSPISTOL: 5,120 -> 5,088 samples"),
    (poked("DPPISTOL", 9, "B", 1), "changed sounds DPPISTOL: 1 of 70 tones"),
    ({"D_RUNNIN": mus(61)}, "changed music D_RUNNIN: the music differs from 0.00 s"),
    (
        {"D_RUNNIN": mus(instrument=5)},
        "changed music D_RUNNIN: the same notes, with another list of instruments or channels",
    ),
    (
        {"D_RUNNIN": midi(NOTE + "00ff060178")},
        "changed music D_RUNNIN: the same notes, with other text or system-exclusive data",
    ),
    (
        {"DEHACKED": b"Thing 1\nHit points = 6\n"},
        "changed lumps DEHACKED: 1 line added, 1 line removed",
    ),
    (poked("PLAYPAL", 800, "2B", 1, 2), "changed lumps PLAYPAL: 2 of 10,752 bytes, from byte 800"),
    (poked("THINGS", 16, "<h", 9), "changed maps MAP01: things: 1 changed (type)"),
    ({"THINGS": dict(tiny_mod())["THINGS"][:10]}, "changed maps MAP01: things: 1 removed"),
    (poked("VERTEXES", 0, "<h", 5), "changed maps MAP01: lines: 2 changed (position)"),
    (
        poked("SIDEDEFS", 20, "8s", b"X"),
        "changed maps MAP01: sides: 1 changed (front texturemiddle)",
    ),
    (
        {"SIDEDEFS": dict(tiny_mod())["SIDEDEFS"] + struct.pack("<4x8s8s8s2x", b"-", b"-", b"X")},
        "changed maps MAP01: sides: those that no line uses differ in naming X",
    ),
    (
        {"D_RUNNIN": midi("00993c64 46893c00")},
        "changed music D_RUNNIN: the music differs from 0.00 s",
    ),
    (poked("SECTORS", 20, "<h", 9), "changed maps MAP01: sectors: 1 changed (lightlevel)"),
    (poked("SEGS", 4, "<h", 9), "changed maps MAP01: nodes: changed"),
    ({"REJECT": b"\1"}, "changed maps MAP01: REJECT: 1 of 1 bytes, from byte 0"),
    ({"SS_END": b"x"}, "changed wad markers: the data stored in SS_END"),
    (
        with_textures(TEXTURES | {"WALL": (16, 8, [("RED", 0, 0), ("BLUE", 7, 0)])}),
        "changed textures WALL: BLUE at 8, 0 -> BLUE at 7, 0; 16 of 128 pixels",
    ),
    (
        with_textures(TEXTURES | {"WALL": (16, 8, [("RED", 0, 0), *TEXTURES["WALL"][2]])}),
        "changed textures WALL: gains RED at 0, 0; the same pixels",
    ),
    (with_textures(TEXTURES | {"NEW": TEXTURES["WALL"]}), "added textures NEW: 16 x 8, 2 patches"),
]


@pytest.mark.parametrize(("swap", "expected"), DIFFERENT, ids=[x for _, x in DIFFERENT])
def test_what_matters_is_found(swap, expected):
    assert changes(tiny_mod(), tiny_mod(**swap)) == [expected]


def test_an_index_is_not_its_colour_and_black_is_not_a_hole():
    assert DOOM_PALETTE[:3] == DOOM_PALETTE[247 * 3 : 248 * 3]
    black = [("A", wads.picture([[0, 9]]))]
    for other in wads.picture([[247, 9]]), png([[247, 9]]), wads.picture([[-1, 9]]):
        assert changes(black, [("A", other)]) == ["changed graphics A: 1 of 2 pixels"]


def test_a_patch_changes_the_textures_that_show_it():
    assert changes(tiny_mod(), tiny_mod(BLUE=wads.solid(1, 8, 8))) == [
        "changed textures WALL: 64 of 128 pixels, through BLUE",
        "changed textures FIREBLU2: 64 of 64 pixels, through BLUE",
        "changed patches BLUE: 64 of 64 pixels",
    ]


def test_order_that_the_engine_counts_on():
    def reordered(names):
        return tiny_mod(**with_textures({name: TEXTURES[name] for name in names.split()}))

    assert changes(tiny_mod(), moved(tiny_mod(), "STONE", "NUKAGE3")) == [
        "changed animations NUKAGE1..NUKAGE3: "
        "flats: NUKAGE1 NUKAGE2 NUKAGE3 -> NUKAGE1 NUKAGE2 STONE NUKAGE3"
    ]
    assert changes(tiny_mod(), reordered("FIRST FIREBLU1 FIREBLU2 WALL")) == []
    assert changes(tiny_mod(), reordered("FIRST FIREBLU1 WALL FIREBLU2")) == [
        "changed animations FIREBLU1..FIREBLU2: "
        "textures: FIREBLU1 FIREBLU2 -> FIREBLU1 WALL FIREBLU2"
    ]
    assert changes(tiny_mod(), reordered("WALL FIRST FIREBLU1 FIREBLU2")) == [
        "changed textures WALL: now the first, which is not drawn",
        "changed textures FIRST: no longer the first, which is not drawn",
    ]


@pytest.mark.parametrize(
    "table",
    [("ANIMATED", struct.pack("<B9s9siB", 0, b"C", b"A", 8, 255)), ("ANIMDEFS", b"flat A range C")],
)
def test_order_in_a_mods_own_animations(table):
    flats = [table, *wads.ranged("FF", [(name, wads.flat(1)) for name in "ABC"])]
    [found] = changes(flats, moved(flats, "B", "A"))
    assert found.startswith("changed animations")


@pytest.mark.parametrize(
    ("table", "first", "unseen"),
    [("TEXTURE2", "X", "TEXTURE1"), ("TEXTURE1", "AASTINKY", "TEXTURE2"), ("TEXTURE1", "X", "")],
)
def test_pnames_numbering_counts_for_a_table_left_to_the_iwad(table, first, unseen):
    def mod(*spare):
        definitions = wads.texture_lumps({first: (8, 8, [("RED", 0, 0)])}, table)[0]
        names = b"".join(map(wads.name8, ("RED", *spare)))
        return [definitions, ("PNAMES", struct.pack("<i", 1 + len(spare)) + names)]

    detail = f"changed lumps PNAMES: renumbered, which may alter the IWAD's {unseen}: give --iwad"
    assert changes(mod("A", "B"), mod("B", "A")) == ([detail] if unseen else [])
    assert changes(mod("A", "B"), mod("A", "B", "C")) == []


def test_duplicates_and_hidden_names():
    one, two = ("DECORATE", b"a\n"), ("DECORATE", b"b\n")
    assert changes([one], [one, one]) == ["changed lumps DECORATE: copies 1 -> 2"]
    assert changes([one, two], [two, two]) == [
        "changed lumps DECORATE: copy 1 of 2: 1 line added, 1 line removed"
    ]
    assert changes([one], [("decorate", b"a\n")]) == [
        "changed wad DECORATE: stored as DECORATE -> decorate"
    ]
    flat = wads.ranged("F", [("X", wads.flat(1))])
    patch = wads.ranged("P", [("X", wads.solid(1))])
    assert changes(flat + patch, patch + flat) == [
        "changed flats X: now hides the one among the patches"
    ]
    sprites = wads.ranged("S", [("BAR1A0", wads.solid(1)), ("BAR1A1", wads.solid(2))])
    assert changes(sprites, moved(sprites, "BAR1A1", "BAR1A0")) == [
        "changed sprites BAR1A0: now comes after BAR1A1, and hides it"
    ]


def test_packing_counts_on_a_scrolling_wall():
    apart, packed = (tiny_mod(LINEDEFS=lines(sides, 48)) for sides in (range(4), [0] * 4))
    assert changes(apart, packed) == [
        "changed maps MAP01: sides: a scrolling wall or a switch shares its sidedef differently"
    ]


@pytest.mark.parametrize(("special", "counts"), [(254, True), (1024, True), (62, False)])
def test_packing_counts_on_a_wall_that_is_scrolled_by_tag(special, counts):
    def level(sides):
        rows = (
            (i, (i + 1) % 4, 1, special * (i == 0), 5 * (i < 2), sides[i], -1) for i in range(4)
        )
        return tiny_mod(LINEDEFS=b"".join(struct.pack("<7h", *row) for row in rows))

    assert bool(changes(level([0, 1, 2, 3]), level([0, 1, 1, 1]))) == counts
    assert changes(level([0, 1, 2, 3]), level([0, 1, 2, 2])) == []


@pytest.mark.parametrize(("line_id", "counts"), [("id = 7;", True), ("", False)])
def test_packing_counts_where_a_script_can_reach(line_id, counts):
    more = f"linedef {{ v1 = 1; v2 = 0; sidefront = N; {line_id} }}"
    more += 'sidedef { sector = 0; texturemiddle = "WALL"; }'
    assert bool(changes(*(udmf(UDMF + more.replace("N", n)) for n in "01"))) == counts


def test_one_record_deleted_and_one_added_is_not_a_change_to_all():
    things = [(8 * i, 8, 0, 3001) for i in range(50)]
    assert changes(wads.room(things=things), wads.room(things=[*things[1:], (1, 1, 0, 9)])) == [
        "changed maps MAP01: things: 1 added, 1 removed"
    ]
    level = wads.room(walls=list("ABCD"))
    linedefs = dict(level)["LINEDEFS"][14:] + struct.pack("<7h", 0, 2, 1, 0, 0, 0, -1)
    assert changes(level, wads.room(walls=list("ABCD"), LINEDEFS=linedefs)) == [
        "changed maps MAP01: lines: 1 added, 1 removed"
    ]


def test_channels_count_between_midi_files_and_the_order_of_tracks_does_not():
    one, two = "00ff030161" + NOTE, "00ff030162 00913e64 46813e00"
    assert changes([("D_A", midi(one, two))], [("D_A", midi(two, one))]) == []
    assert changes([("D_A", midi(NOTE))], [("D_A", midi("00933c64 46833c00"))]) == [
        "changed music D_A: the same notes, on other channels"
    ]
    cut_off = midi("00903c64 23b07b00 23803c00")
    assert changes([("D_A", midi(NOTE))], [("D_A", cut_off)]) == [
        "changed music D_A: the music differs from 0.25 s"
    ]


def test_a_post_over_128_rows_counts_in_the_3d_view():
    split = wads.solid(5, 1, 200)
    whole = struct.pack("<4hi", 1, 200, 0, 0, 12) + bytes([0, 200, *[5] * 202, 255])
    detail = "posts no longer split at 128 rows, which vanilla draws differently"
    assert changes(tiny_mod(TROOA1=split), tiny_mod(TROOA1=whole)) == [
        f"changed sprites TROOA1: {detail}"
    ]
    assert changes(tiny_mod(RED=split), tiny_mod(RED=whole)) == [f"changed patches RED: {detail}"]
    assert changes(tiny_mod(M_DOOM=split), tiny_mod(M_DOOM=whole)) == []
    assert changes(tiny_mod(RED=png(np.full((200, 1), 5))), tiny_mod(RED=whole)) == []


def test_order_among_loose_textures_and_in_a_heretic_font():
    table = ("ANIMATED", struct.pack("<B9s9siB", 1, b"C", b"A", 8, 255))
    walls = [table, *wads.ranged("TX", [(name, wads.solid(1)) for name in "ABC"])]
    assert changes(walls, moved(walls, "B", "A")) == [
        "changed animations A..C: textures: A B C -> A C"
    ]
    font = [("FONTA_S", b""), ("FONTA01", wads.solid(1)), ("FONTA02", wads.solid(2))]
    assert changes(font, moved(font, "FONTA02", "FONTA01")) == [
        "changed wad order: graphics are reordered from FONTA02 on, "
        "which Heretic and Hexen may notice"
    ]


def test_lumps_in_a_made_up_range_are_compared_by_meaning():
    before = wads.ranged("XX", [("DSA", sound(SAMPLES)), ("D_A", mus()), ("A", wads.picture(RAMP))])
    after = wads.ranged("XX", [("DSA", wav(SAMPLES)), ("D_A", midi(NOTE)), ("A", png(ONE_PIXEL))])
    assert changes(before, after) == ["changed graphics A: 1 of 12 pixels"]


def test_udmf_is_compared_by_its_fields():
    respelt = UDMF.replace("x = 64.0;", "X=64; // east\n").replace("v1", "secret=false; v1")
    assert changes(udmf(UDMF), udmf(respelt)) == []
    assert changes(udmf(UDMF), udmf(UDMF.replace("sector = 0;", "sector = 0; light = 5;"))) == [
        "changed maps MAP01: sides: 1 changed (front light)"
    ]
    assert changes(udmf(UDMF), udmf(UDMF + "gravity = 2;")) == [
        "changed maps MAP01: other UDMF fields: changed"
    ]


@pytest.mark.parametrize("name", ["RED", "DSPISTOL", "D_RUNNIN", "TEXTURE1", "PNAMES"])
def test_damaged_lumps_are_compared_as_bytes(name):
    cut = dict(tiny_mod())[name][:-6]
    assert changes(tiny_mod(**{name: cut}), tiny_mod(**{name: cut})) == []
    other = cut[:-1] + bytes([cut[-1] ^ 1])
    [found] = changes(tiny_mod(**{name: cut}), tiny_mod(**{name: other}))
    assert f"{name}: 1 of {len(cut):,} bytes" in found


def test_no_number_in_a_map_can_change_unnoticed():
    level = wads.room(walls=[x * 8 for x in "ABCD"], floor="FLOOR0_1", ceiling="CEILING1")
    for at, (name, data) in enumerate(level):
        for byte in range(len(data)):
            if name == "SIDEDEFS" and byte % 30 in (*range(6, 12), *range(14, 20)):
                continue  # after the NUL that ends "-"
            other = bytearray(data)
            other[byte] ^= 1 << byte % 5
            damaged = [*level[:at], (name, bytes(other)), *level[at + 1 :]]
            assert compare(opened(level), opened(damaged)), (name, byte)


def test_damage_is_survived_and_a_changed_picture_is_never_called_equal():
    chance = random.Random(6)
    whole = [*tiny_mod(M_DOOM=png(RAMP), BLUE=png(RAMP, "RGBA")), *udmf(UDMF), ("D_A", midi(NOTE))]
    for turn in range(400):
        at = chance.choice([at for at, (_, data) in enumerate(whole) if data])
        name, data = whole[at][0], bytearray(whole[at][1])
        for _ in range(chance.randint(1, 3)):
            data[chance.randrange(min(len(data), 200))] = chance.choice([0, 1, 127, 128, 255])
        data = bytes(data[: chance.choice([None, None, chance.randrange(len(data))])])
        before, after = opened(whole), opened([*whole[:at], (name, data), *whole[at + 1 :]])
        assert len(list(list_entries(after))) == len(whole)
        found = compare(before, after)
        if not found and name.startswith("TROO"):
            old, new = wads.read_picture(whole[at][1]), wads.read_picture(data)
            assert (old[0].tolist(), old[1]) == (new[0].tolist(), new[1])
        if turn % 10 == 0:
            assert b"</html>" in diff_page(before, after, found)
            assert b"</html>" in preview_page(after, VANILLA)


def test_the_command(tmp_path):
    a = wads.write_wad(tmp_path / "a.wad", tiny_mod())
    same = wads.write_wad(tmp_path / "same.wad", tiny_mod(RED=RED_AGAIN))
    b = wads.write_wad(tmp_path / "b.wad", tiny_mod(STONE=None), b"IWAD")
    assert wadpipe("diff", a, same).stdout == "no differences\n"
    assert json.loads(wadpipe("diff", a, same, "--json").stdout) == {"same": True, "changes": []}
    assert wadpipe("diff", a, b, status=1).stdout.splitlines() == [
        "~ wad         type      PWAD -> IWAD",
        "- flats       STONE     64 x 64",
        "1 changed, 1 removed",
    ]
    assert json.loads(wadpipe("diff", a, b, "--json", status=1).stdout)["changes"][1] == {
        "kind": "flats",
        "name": "STONE",
        "status": "removed",
        "details": ["64 x 64"],
        "moved_from": None,
        "affects_play": False,
    }
    assert "is a WAD, not an HTML" in wadpipe("diff", a, b, "--html", same, status=1).stderr
    assert wads.read_wad(same) == tiny_mod(RED=RED_AGAIN)


def test_the_iwad_lends_its_textures(tmp_path):
    game = wads.write_wad(tmp_path / "game.wad", tiny_mod(), b"IWAD")
    a = wads.write_wad(tmp_path / "a.wad", [])
    b = wads.write_wad(tmp_path / "b.wad", [("BLUE", wads.solid(1, 8, 8))])
    assert "WALL" not in wadpipe("diff", a, b, status=1).stdout
    text = wadpipe("diff", a, b, "--iwad", game, status=1).stdout
    assert "~ textures    WALL      64 of 128 pixels, through BLUE" in text


def test_an_iwad_encoded_by_other_code_is_the_same(freedoom2):
    lumps = wads.read_wad(freedoom2)
    art = dict(wads.between(lumps, "S_START", "S_END")[::10])
    art |= wads.between(lumps, "P1_START", "P1_END")[::10]
    for name, data in art.items():
        rows, offset = wads.read_picture(data)
        art[name] = wads.picture(rows, *offset) + b"\0"
    art |= wads.texture_lumps(wads.read_textures(lumps))
    again = [(name, art.get(name, data)) for name, data in lumps]
    assert sum(a != b for a, b in zip(lumps, again, strict=True)) > 150
    assert changes(lumps, again) == []


def test_an_iwad_rebuilt_by_deutex_differs_only_in_what_deutex_drops(freedoom2, tmp_path):
    shutil.copy(freedoom2, tmp_path / "doom2.wad")
    for job in ("-xtract doom2.wad", "-iwad -build wadinfo.txt again.wad"):
        command = [judges.program("deutex"), "-doom2", ".", *job.split()]
        subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    before, after = wads.read_wad(freedoom2), wads.read_wad(tmp_path / "again.wad")
    found = compare(opened(before), opened(after))
    dropped = dict(before).keys() - dict(after).keys()
    assert {(x.status, x.name) for x in found} == {("removed", name) for name in dropped}


def test_songs_with_an_odd_key_signature_are_compared_by_their_notes():
    key = "00ff5902 0905 "  # nine sharps, in a mode that is neither major nor minor
    song = [("D_E1M1", midi(key + NOTE))]
    assert changes(song, [("D_E1M1", midi(key + "00903c64 463c00"))]) == []
    assert changes(song, [("D_E1M1", midi(key + "00ff0601 41" + NOTE))]) == [
        "changed music D_E1M1: the same notes, with other text or system-exclusive data"
    ]
