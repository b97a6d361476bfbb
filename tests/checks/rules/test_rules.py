"""Each rule on both sides of its line, target by target."""

import struct
from functools import cache

import pytest

from support import judges
from support import suspects as s
from support.suspects import PNG, SPRITE, custom, dehacked, flats, hall, sector, side, textures
from support.wads import flat, name8, ranged, room, solid
from wadpipe.checks.run import run_checks
from wadpipe.engine.targets import BOOM, LIMIT_REMOVING, TARGETS, VANILLA
from wadpipe.model.diagnostic import Origin
from wadpipe.model.directory import Directory, Entry


def directory(lumps, file="mod.wad", magic="PWAD"):
    return Directory(file, [Entry(n, data, Origin(file, lump=n)) for n, data in lumps], magic)


@cache
def base(name="freedoom2.wad"):
    return directory(s.stock(name), name, "IWAD")


def found(lumps, target="vanilla", iwad="freedoom2.wad", **options):
    game = base(iwad) if iwad else None
    return run_checks([directory(lumps)], game, TARGETS[target], **options)


def rules(*args, **options):
    return {f"{each.level[0].upper()} {each.rule}" for each in found(*args, **options)}


def column(posts, height):
    """A picture one column wide, from (start byte, length) pairs."""
    body = b"".join(bytes([row, size, 0, *[9] * size, 0]) for row, size in posts)
    return struct.pack("<4hi", 1, height, 0, 0, 12) + body + b"\xff"


def barrel(data):
    return s.sprites([("BAR1A0", data)], drop=["BAR1A"])


def switches(off, on):
    return [("SWITCHES", struct.pack("<9s9sh", off.encode(), on.encode(), 1) + bytes(20))]


def first_in_table():
    return s.texture_lumps({"X": (64, 128, [("RW1_4", 0, 0)])} | s.read_textures(s.stock()))


def twice():
    table = textures({"X": (64, 128, [("RW1_4", 0, 0)])})
    return [
        (name, data.replace(name8("X") + bytes(4), name8("GRAY1") + bytes(4)))
        for name, data in table
    ]


def recoloured():
    """The IWAD's patches, each with its first column's first pixel changed."""
    for name, data in s.between(s.stock(), "P_START", "P_END"):
        if data and data[at := int.from_bytes(data[8:12], "little")] != 255:
            yield name, data[: at + 3] + bytes([data[at + 3] ^ 1]) + data[at + 4 :]


def starts(*kinds):
    return room(things=[(100, 100, 0, kind) for kind in kinds])


# The rule, its level on each target, and the lumps. Nothing else may be reported.
FAULTS = [
    ("unclosed-range", "WWWW", lambda: [("PP_START", b""), ("P", solid(1))]),
    ("ignored-range", "WWW-", lambda: ranged("TX", [("X", PNG)])),
    ("ignored-range", "WWW-", lambda: ranged("HI", [("TITLEPIC", solid(1))])),
    ("ignored-range", "WW--", lambda: ranged("C", [("FOG", bytes(8704))])),
    ("too-many-lumps", "E---", lambda: s.padding(4047)),
    ("lower-case-name", "E---", lambda: [("titlepic", solid(1))]),
    ("name-clash", "EE--", lambda: flats("FREEDOOM")),
    ("name-clash", "WW--", lambda: ranged("PP", [("BAR1C0", solid(1))]) + s.sprites(["BAR1C0"])),
    ("unmarked-lump", "EWWW", lambda: [("BAR1A0", SPRITE)]),
    ("unmarked-lump", "EWWW", lambda: [("FLAT1", flat(1))]),
    ("unused-name", "WWW-", lambda: [("DSPISTL", s.sound(100))]),
    ("unused-name", "WWW-", lambda: [("D_E1M1", s.midi(100))]),
    ("unused-name", "WWW-", lambda: s.sprites(["TROPA0"])),
    ("sprite-range", "E---", lambda: ranged("SS", [("BAR1A0", SPRITE)])),
    ("sprite-range", "E---", lambda: ranged("S", [("BAR1A0", SPRITE)])),
    ("sprite-name", "EEEW", lambda: s.sprites(["TROO!0"])),
    ("sprite-overlap", "EWW-", lambda: s.sprites(["BAR1C0", "BAR1C1"])),
    ("missing-rotations", "EEEE", lambda: s.sprites(["BAR1C1"])),
    ("sprite-gap", "E---", lambda: s.sprites(["BAR1D0"])),
    ("missing-frame", "EEEW", lambda: dehacked("Frame 806\nSprite subnumber = 32770\n")),
    ("flat-range", "E---", lambda: flats("X", end="FF_END")),
    ("flat-range", "E---", lambda: flats("X", start="F_START")),
    ("flat-size", "WWW-", lambda: [("FF_START", b""), ("X", bytes(4095)), ("F_END", b"")]),
    ("port-picture", "WWW-", lambda: [("FF_START", b""), ("X", PNG), ("F_END", b"")]),
    ("bad-animation", "EWE-", lambda: flats("NUKAGE1")),
    ("animation-frames", "WWW-", lambda: flats("NUKAGE2")),
    ("animation-frames", "WWW-", lambda: flats("NUKAGE3")),
    ("animation-frames", "WWW-", lambda: s.moved_texture("BFALL2")),
    ("ignored-table", "WW--", lambda: s.animated("FLAT1", "FLAT2")),
    ("bad-table", "-EEE", lambda: [("ANIMATED", b"\0FLAT")]),
    ("bad-table", "EEEE", lambda: [("TEXTURE1", b"\xff\xff\xff\x7f")]),
    ("missing-switch", "EWW-", lambda: textures(drop=["SW2BRCOM"])),
    ("missing-patch", "EWEW", lambda: custom(64, 128)),
    ("lost-texture", "EWW-", lambda: textures(drop=["DOORTRAK"])),
    ("duplicate-texture", "WWW-", twice),
    ("first-texture", "WWW-", lambda: room(walls="X") + first_in_table()),
    ("bare-column", "EW--", lambda: custom(128, 128, P=solid(1))),
    ("large-composite", "E---", lambda: custom(512, 129, [("P", 0, 0)] * 2, P=solid(1, 512))),
    ("large-patch", "W---", lambda: custom(512, 128, P=solid(1, 512))),
    ("texture-width", "WWW-", lambda: custom(96, 128, P=solid(1, 96))),
    ("patch-offset", "W---", lambda: custom(64, 128, [("P", 0, 8)], P=solid(1))),
    ("medusa", "EW--", lambda: hall(side(middle="BIG")) + s.overlapped(64)),
    ("tutti-frutti", "W---", lambda: room(walls="X") + custom(64, 64, P=solid(1, 64, 64))),
    ("tutti-frutti", "W---", lambda: room(walls="X") + custom(64, 128, P=s.holed())),
    ("port-picture", "EEE-", lambda: barrel(PNG)),
    ("port-picture", "EEE-", lambda: custom(64, 128, P=PNG)),
    ("bad-picture", "EEEW", lambda: custom(64, 128, P=s.sound(100))),
    ("bad-picture", "EEEW", lambda: barrel(SPRITE[:-20])),
    ("bad-picture", "WWWW", lambda: barrel(SPRITE[:-1])),
    ("tall-picture", "W---", lambda: barrel(column([(0, 129)], 129))),
    ("tall-picture", "W---", lambda: barrel(column([(254, 0), (10, 5)], 300))),
    ("off-screen", "E---", lambda: [("TITLEPIC", solid(1, 426, 200, 53))]),
    ("off-screen", "E---", lambda: [("M_DOOM", solid(1, 227, 60))]),
    ("off-screen", "E---", lambda: [("STFST01", solid(1, 26, 34))]),
    ("off-status-bar", "EE--", lambda: [("STFST01", solid(1, 26, 34, 0, 1))]),
    ("off-status-bar", "EE--", lambda: [(f"STTNUM{n}", solid(1, 16, 16)) for n in range(10)]),
    ("port-sound", "WWW-", lambda: [("DSPISTOL", b"OggS" + bytes(99))]),
    ("bad-sound", "WWWW", lambda: [("DSPISTOL", s.sound(100)[:-1])]),
    ("bad-sound", "WWWW", lambda: [("DPPISTOL", b"\0\0\x09\0\x01")]),
    ("short-sound", "WW--", lambda: [("DSPISTOL", s.sound(48))]),
    ("port-music", "W---", lambda: [("D_RUNNIN", b"OggS" + bytes(99))]),
    ("bad-music", "WWWW", lambda: [("D_RUNNIN", s.mus(b"\x50\x60"))]),
    ("bad-music", "WWWW", lambda: [("D_RUNNIN", s.mus(b"\x10\x40"))]),
    ("bad-music", "WWWW", lambda: [("D_RUNNIN", s.midi(100)[:18])]),
    ("long-music", "W---", lambda: [("D_RUNNIN", s.midi(98304))]),
    ("long-music", "W---", lambda: [("D_RUNNIN", s.mus(b"\x10\x40" * 32760 + b"\x60"))]),
    ("lump-size", "WWW-", lambda: [("PLAYPAL", bytes(768))]),
    ("lump-size", "EEEE", lambda: [("PLAYPAL", bytes(767))]),
    ("lump-size", "WWW-", lambda: [("COLORMAP", bytes(8192))]),
    ("lump-size", "WWW-", lambda: [("ENDOOM", bytes(3999))]),
    ("lump-size", "WWW-", lambda: [("GENMIDI", b"#OPL_II#" + bytes(5000))]),
    ("bad-instruments", "WW--", lambda: [("GENMIDI", bytes(11908))]),
    ("bad-instruments", "WW--", lambda: [("DMXGUSC", b"# nothing\n")]),
    ("map-format", "EWW-", s.hexen_room),
    ("map-format", "EEW-", lambda: [*s.udmf_room()[:2], ("ZNODES", b"XGLN"), ("ENDMAP", b"")]),
    ("map-lumps", "EEE-", lambda: room()[:9]),
    ("map-lumps", "EEEE", lambda: room()[:4]),
    ("map-slot", "WWW-", lambda: room("E1M1")),
    ("map-slot", "WW--", lambda: room("MAP33")),
    ("bad-index", "EEEE", lambda: s.edited(room(), "SIDEDEFS", 28, 1)),
    ("large-map", "E---", lambda: s.far_sidedef(32768)),
    ("one-sided-line", "WW--", lambda: s.edited(room(), "LINEDEFS", 4, 4)),
    ("missing-nodes", "EEE-", lambda: hall(NODES=b"")),
    ("port-nodes", "E---", lambda: s.extended_room(b"ZNOD")),
    ("port-nodes", "EWW-", lambda: s.extended_room(b"XGLN")),
    ("bad-nodes", "EEE-", lambda: s.edited(hall(), "NODES", 26, 0)),
    ("bad-nodes", "EEE-", lambda: s.edited(room(), "SEGS", 6, 4)),
    ("bad-nodes", "EEE-", lambda: s.edited(room(), "SEGS", 8, 1)),
    ("bad-nodes", "EEE-", lambda: s.edited(room(), "SSECTORS", 0, 5)),
    ("missing-blockmap", "E---", lambda: room(BLOCKMAP=b"")),
    ("large-blockmap", "E---", lambda: s.far_blocklist(32768)),
    ("bad-blockmap", "EEE-", lambda: s.edited(room(), "BLOCKMAP", 66, 4)),
    ("bad-blockmap", "EEE-", lambda: s.edited(room(), "BLOCKMAP", 68, 0)),
    ("short-reject", "WW--", lambda: room(REJECT=b"")),
    ("too-many-scrollers", "E---", lambda: s.scrollers(65)),
    ("unknown-texture", "EWWW", lambda: room(walls="NOPE")),
    ("unknown-flat", "EWWW", lambda: room(floor="NOPE")),
    ("unknown-thing", "EWWW", lambda: starts(90)),
    ("unknown-thing", "EW--", lambda: starts(5001)),
    ("unknown-thing", "EWW-", lambda: starts(9001)),
    ("unknown-thing", "WWWW", lambda: dehacked("Thing 31\nID # = 5000\n")),
    ("missing-start", "EEEE", lambda: room(THINGS=b"")),
    ("multiplayer-starts", "WWW-", lambda: starts(2, 3)),
    ("multiplayer-starts", "WWW-", lambda: starts(11, 11, 11)),
    ("sector-special", "EW--", lambda: room(SECTORS=sector(special=32))),
    ("line-special", "WW--", lambda: s.edited(room(), "LINEDEFS", 6, 255)),
]


@pytest.mark.parametrize(("rule", "levels", "make"), FAULTS, ids=[row[0] for row in FAULTS])
def test_a_fault_has_its_level_on_each_target(rule, levels, make):
    lumps = make()
    for target, level in zip(TARGETS, levels, strict=True):
        assert rules(lumps, target) == ({f"{level} {rule}"} if level != "-" else set()), target


SOUND = {
    "a room": room,
    "every patch in new colours": lambda: ranged("PP", recoloured()),
    "copies of the IWAD's lumps, warts and all": lambda: textures() + s.stock()[:11] + s.sprites(),
    "all four starts of each kind": lambda: starts(2, 3, 4, 11, 11, 11, 11),
    "patches side by side between sectors": lambda: (
        hall(side(middle="X")) + custom(128, 128, [("P", 0, 0), ("P", 64, 0)], P=solid(1))
    ),
    "overlap outside the columns shown": lambda: (
        hall(side(middle="X"), length=32)
        + custom(128, 128, [("P", 0, 0), ("P", 64, 0), ("P", 32, 0)], P=solid(1))
    ),
    "overlap on a solid wall": lambda: room(walls="BIG") + s.overlapped(64),
    "a short texture cut from a full patch": lambda: room(walls="X") + custom(64, 64, P=solid(1)),
    "a texture of 129 rows on a wall of 128": lambda: (
        room(walls="X") + custom(64, 129, P=solid(1, 64, 129))
    ),
    "a sound of 49 samples": lambda: [("DSPISTOL", s.sound(49))],
    "a silenced sound": lambda: [("DSPISTOL", bytes(4))],
    "the largest MIDI": lambda: [("D_RUNNIN", s.midi(98303))],
    "a MUS": lambda: [("D_RUNNIN", s.mus(b"\x40\0\1\x90\xc0\x7f\x81\0\x30\x0b\x60"))],
    "a song that UMAPINFO names": lambda: [
        ("D_MINE", s.midi(99)),
        ("UMAPINFO", b'map MAP01 { music = "d_mine" }'),
    ],
    "a sound that DEHACKED names": lambda: [
        ("DSZAP", s.sound(99)),
        *dehacked("Text 6 3\npistolzap"),
    ],
    "a lump that only looks like a sound": lambda: [("DSDAPREF", b"prefer_opengl")],
    "a title that just fits": lambda: [("M_DOOM", solid(1, 320, 200, 94, 2))],
    "a frame that nothing reaches": lambda: dehacked(
        "Thing 31\nInitial frame = 807\n\nFrame 807\nNext frame = 807\n\n"
        "Frame 806\nSprite subnumber = 9\n"
    ),
    "a frame that lasts no time": lambda: dehacked("Frame 806\nSprite subnumber = 9\nDuration = 0"),
    "a map over a broken one": lambda: room(walls="NOPE") + room(),
    "a lower-case lump that nothing seeks": lambda: [("readme", b"hello")],
    "one among the patches": lambda: ranged("PP", [("notes", b"hello")]),
}


@pytest.mark.parametrize("name", SOUND)
def test_no_false_alarm(name):
    lumps = SOUND[name]()
    for target in TARGETS:
        assert rules(lumps, target) == set(), target


def test_mbf21_things_and_sprites():
    patch = dehacked(
        "Thing 200\nID # = 7000\nInitial frame = 1200\nBits = SOLID+SHOOTABLE\n\n"
        "Frame 1200\nSprite number = 300\nDuration = -1\n\n[SPRITES]\n300 = MINE\n"
    )
    lumps = starts(7000) + patch
    assert rules(lumps, "boom") == {"E missing-frame"}
    assert rules(lumps + ranged("SS", [("MINEA0", SPRITE)]), "boom") == set()
    assert rules(lumps) == {"E unknown-thing", "W port-dehacked"}


def test_boom_tables_replace_the_built_in_ones():
    assert rules(s.animated("A", "B") + flats("A", "B", "NUKAGE1"), "boom") == set()
    assert rules(s.animated("A", "B") + flats("B", "A"), "boom") == {"E bad-animation"}
    assert rules(s.animated("A", "B", 0) + flats("A", "B"), "boom") == {"E bad-animation"}
    assert rules(switches("GRAY1", "NOPE"), "boom") == {"W missing-switch"}
    assert rules(switches("GRAY1", "NOPE")) == {"W ignored-table"}


def test_boom_reads_a_colormap_name_from_a_sidedef():
    lumps = s.edited(room(walls=["FOG", "GRAY1", "GRAY1", "GRAY1"]), "LINEDEFS", 6, 242)
    assert rules(lumps + ranged("C", [("FOG", bytes(8704))]), "boom") == set()


@pytest.mark.parametrize(
    ("namespace", "special", "expected"),
    [
        ("zdoom", 209, set()),
        ("zdoom", 242, {"W unknown-texture"}),
        ("doom", 242, set()),
        ("doom", 209, {"W unknown-texture"}),
    ],
)
def test_which_specials_name_a_colormap_depends_on_the_namespace(namespace, special, expected):
    marker, (name, text), end = s.udmf_room(wall="FOG")
    text = text.replace(b"zdoom", namespace.encode())
    text = text.replace(b"linedef{", b"linedef{special=%d;" % special)
    assert rules([marker, (name, text), end], "zdoom") == expected


def test_nested_ranges_are_closed():
    inner = ranged("P", [("Q", solid(1))])
    assert rules([("PP_START", b""), ("P", solid(1)), *inner, ("PP_END", b"")]) == set()


@pytest.mark.parametrize(
    ("lumps", "expected"),
    [
        (s.udmf_room(wall="nope"), {"W unknown-texture"}),
        (s.udmf_room(floor="NOPE"), {"W unknown-flat"}),
        (s.udmf_room(wall="FLAT1", floor="GRAY1"), set()),
        (s.udmf_room(wall="textures/long/path.png"), {"W missing-named-file"}),
        (s.udmf_room(wall="X") + ranged("TX", [("X", PNG)]), set()),
        ([*s.udmf_room(wall="X1"), ("TEXTURES", b"WallTexture x1, 8, 8 {}")], set()),
        (s.udmf_room(kinds=(1, 20000)), {"W unknown-thing"}),
        ([*s.udmf_room(kinds=(1, 20000)), ("DECORATE", b"// more")], set()),
        (s.udmf_room(kinds=(2,)), {"E missing-start"}),
        (s.udmf_room(last_side=4), {"E bad-index"}),
        (s.udmf_room(last_side=2**40), {"E bad-index"}),
        (s.udmf_room()[:2], {"E map-lumps"}),
        ([("MAP01", b""), ("TEXTMAP", b"thing{"), ("ENDMAP", b"")], {"E bad-file"}),
        (s.edited(s.hexen_room(), "SIDEDEFS", 20, ord("Q")), {"W unknown-texture"}),
    ],
)
def test_maps_on_zdoom(lumps, expected):
    assert rules(lumps, "zdoom") == expected


def test_doom_one():
    def doom(lumps, target="vanilla"):
        return rules(lumps, target, "freedoom1.wad")

    assert doom(room("E1M1", things=[(99, 99, 0, 64)])) == {"W doom2-thing"}
    assert doom(room()) == {"W map-slot"}
    names = dict(s.stock("freedoom1.wad"))["PNAMES"]
    swapped = names[:4] + names[-8:] + names[12:-8] + names[4:12]
    assert "W shifted-pnames" in doom([("PNAMES", swapped)])


def test_shareware_takes_no_files():
    def verdict(*drop, built=False):
        lumps = [x for x in s.stock("freedoom1.wad") if x[0] not in ("E3M1", "E4M1", *drop)]
        game = directory(lumps, magic="IWAD")
        result = run_checks([directory([])], game, VANILLA, built=built)
        return [(each.level, each.rule) for each in result]

    assert verdict("FREEDOOM") == [("error", "shareware-iwad")]
    assert verdict("FREEDOOM", built=True) == [("warning", "shareware-iwad")]
    assert verdict("FREEDOOM", "E1M9") == [("warning", "shareware-iwad")]
    assert verdict() == []


def test_file_names_and_totals():
    files = [directory([(f"L{n}", b"") for n in range(4000)], f"{k}.wad") for k in range(8)]
    assert [x.rule for x in run_checks(files, base(), VANILLA)] == ["too-many-loaded"]
    assert not run_checks(files[1:], base(), VANILLA)
    assert [x.rule for x in run_checks([directory([], "a.pk3")], base(), BOOM)] == ["wad-extension"]


def test_a_later_file_can_supply_or_hide():
    def both(first, second):
        files = [directory(first, "a.wad"), directory(second, "b.wad")]
        return {x.rule for x in run_checks(files, base(), VANILLA)}

    pack = custom(64, 128, P=solid(1))
    assert both(room(walls="X"), pack) == set()
    assert both(room(walls="X") + pack, textures()) == {"unknown-texture"}
    assert both(flats("A"), flats("B")) == set()


def test_without_an_iwad_only_what_is_certain():
    def alone(lumps):
        result = rules(lumps, iwad=None)
        assert "N no-iwad" in result
        return result - {"N no-iwad"}

    assert alone(room(walls="NOPE", floor="NOPE") + flats("X")) == set()
    assert alone(textures()) == set()
    assert alone(s.sprites()) == set()
    assert alone(flats("NUKAGE1", "NUKAGE2", "NUKAGE3")) == set()
    assert alone(flats("NUKAGE1")) == {"E bad-animation"}
    assert alone(flats("NUKAGE2")) == alone(flats("NUKAGE3")) == {"W animation-frames"}
    assert alone(flats("X", start="F_START")) == alone(flats("X", end="FF_END")) == {"E flat-range"}
    assert alone(ranged("S", [("BAR1A0", SPRITE)])) == {"E sprite-range"}
    assert alone(s.sprites(["BAR1C1"])) == {"E missing-rotations"}
    assert alone(room(walls="NOPE") + textures()) == {"E unknown-texture"}
    assert alone(starts(90)) == {"E unknown-thing"}


def test_a_partial_build_warns_and_a_check_of_it_fails_with_the_same_cure():
    lumps = ranged("SS", [("BAR1A0", SPRITE)])
    (warned,), (failed,) = found(lumps, built=True), found(lumps)
    assert (warned.level, warned.rule, failed.level) == ("warning", "needs-merge", "error")
    cure = "-merge, or complete it with `wadpipe merge mod.wad --iwad freedoom2.wad -o play.wad`"
    assert cure in warned.fix
    assert cure in failed.fix


def test_an_error_names_the_target_that_accepts_it():
    assert "limit-removing" in found(s.scrollers(65))[0].fix
    assert "zdoom" in found(s.udmf_room())[0].fix
    assert "boom" in found(starts(5001))[0].fix
    assert "target" not in found(room(THINGS=b""))[0].fix


def test_findings_name_the_source_file():
    entries = [Entry(n, data, Origin("mod.wad", lump=n)) for n, data in custom(96, 128)]
    entries += [
        Entry("P", solid(1, 96), Origin("patches/p.png"), "patches"),
        Entry("SHOT", s.sound(99), Origin("sounds/shot.wav"), "sounds"),
        Entry("M_DOOM", s.sound(99), Origin("sounds/m_doom.wav"), "sounds"),
        Entry("M_DOOM", solid(1, 300), Origin("graphics/m_doom.png"), "graphics"),
    ]
    mod = Directory("mod.wad", entries, texture_origins={"X": Origin("textures/texture1.txt", 7)})
    assert {x.rule: x.where for x in run_checks([mod], base(), VANILLA, built=True)} == {
        "texture-width": "textures/texture1.txt:7 (X)",
        "unused-name": "sounds/shot.wav (SHOT)",
        "name-clash": "graphics/m_doom.png (M_DOOM)",
        "off-screen": "graphics/m_doom.png (M_DOOM)",
    }


def test_a_mod_does_not_answer_for_tutti_frutti_in_the_iwads_maps():
    (patch, _, _), *_ = s.read_textures(s.stock())["DOORTRAK"][2]
    assert found([(patch, solid(1, 64, 8))]) == []


def test_a_folded_iwad_answers_only_for_its_changes():
    def folded(lumps):
        game = directory(lumps, "game.wad", "IWAD")
        return [x.rule for x in run_checks([game], base(), VANILLA, built=True)]

    assert folded(s.stock()) == []
    assert folded([x for x in s.stock() if x[0] != "CEIL5_1"]) == ["unknown-flat"]
    assert folded([x for x in s.stock() if x[0] != "STBAR"]) == ["missing-lump"]


@pytest.mark.parametrize("name", ["freedoom1.wad", "freedoom2.wad"])
def test_freedoom_has_no_errors_for_limit_removing(name):
    judges.iwad(name)
    result = run_checks([base(name)], None, LIMIT_REMOVING)
    assert [each for each in result if each.level == "error"] == []


def test_a_converted_flat_is_no_patch():
    entries = list(directory(custom(64, 128) + flats("P")).entries)
    entries[-2] = Entry("P", flat(1), Origin("flats/p.png"), "flats", converted=True)
    (result,) = run_checks([Directory("mod.wad", entries)], base(), VANILLA, built=True)
    assert (result.rule, result.where) == ("bad-picture", "flats/p.png (P)")
