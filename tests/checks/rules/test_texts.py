"""The rules about text lumps, demos and songs that no dying engine can vouch for."""

import struct
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wadpipe
from support import engine, judges
from support.projects import write
from support.suspects import DEH, stock
from support.wads import room, solid, write_wad
from wadpipe.checks.run import run_checks
from wadpipe.engine.targets import TARGETS
from wadpipe.formats.audio.midi_loader import loader_fault
from wadpipe.model.diagnostic import Origin
from wadpipe.model.directory import Directory, Entry


def directory(lumps, magic="PWAD"):
    return Directory("a.wad", [Entry(n, x, Origin("a.wad", lump=n)) for n, x in lumps], magic)


@cache
def base(name):
    return directory(stock(name), "IWAD")


def found(name, data, target, iwad=None):
    data = data if isinstance(data, bytes) else ((DEH * (name == "DEHACKED")) + data).encode()
    every = run_checks([directory([(name, data)])], iwad and base(iwad), TARGETS[target])
    return [each for each in every if each.level != "note"]


def told(*args):
    return [(each.level[0].upper(), each.rule, each.what) for each in found(*args)]


IGNORED, PORT = "ignored-dehacked", "port-dehacked"
# The patch's own text starts on line 5.
PATCHES = [
    ("Thing 1\nHitpoints = 1", "WWW-", IGNORED, "line 6 sets `Hitpoints`, which is not a field"),
    ("Thing 1\n\nMass = 1", "WWW-", IGNORED, "line 7 sets `Mass` after a blank line"),
    ("Thing 1\nThing 2", "WWW-", IGNORED, "line 6 starts `Thing 2` inside another block"),
    ("Thing 1\nMass=1", "--W-", IGNORED, "line 6 has no space after `Mass`"),
    (" Thing 1\nMass = 1", "--W-", IGNORED, "line 5 has a space before `Thing 1`"),
    ("Thing 1\nMass = 0x10", "WW--", IGNORED, "line 6 gives Mass `0x10`"),
    ("Thing 1\nMass = 1,000", "WWW-", IGNORED, "line 6 gives Mass `1,000`"),
    ("Thing 1\nMass = much", "WWWW", IGNORED, "line 6 gives Mass `much`"),
    ("Thing 1\nMass 1", "WWWW", IGNORED, "line 6 has `Mass 1`"),
    ("Thnig 1\nMass = 1", "WWWW", IGNORED, "line 6 sets `Mass` under no heading"),
    ("Weapon 9\nAmmo type = 1", "WWWW", IGNORED, "line 5 starts `Weapon 9`"),
    ("[STRING]\nA = b", "WWWW", IGNORED, "line 5 starts the unknown section"),
    ("INCLUDE a.deh", "WWWW", IGNORED, "line 5 includes a file"),
    ("[PARS]\npar 1", "-WWW", IGNORED, "line 6 is not a par time"),
    ("Text 4 2\nOUCHouch", "WWWW", IGNORED, "line 5 gives lengths that leave `ch` over"),
    ("Text 4 6\nOUCHouch", "WWWW", IGNORED, "line 5 gives lengths that run past the end"),
    ("Text 4 5\nOUCHçava", "WWW-", IGNORED, "line 5 has `ç`"),
    ("[CODEPTR]\nFrame 5 = Chase", "W---", PORT, "[CODEPTR] on line 5"),
    ("Thing 1\nMBF21 Bits = RIP", "WW--", PORT, "MBF21 Bits on line 6"),
    ("Thing 1\nBits = SOLID", "W---", PORT, "line 6 gives Bits `SOLID`"),
    ("[STRINGS]\nHUSTR_1 = x", "W---", PORT, "line 5 starts [STRINGS]"),
    ("Cheat 0\nGod mode = immortal", "W---", "long-text", "line 6 has a cheat of 8 letters"),
    ("Weapon 1\nAmmo type = 7", "WWWW", "dehacked-index", "line 6 sets Ammo type to 7"),
    ("Frame 45\nNext frame = 9999", "WWWW", "dehacked-index", "line 6 sets Next frame to 9999"),
]


@pytest.mark.parametrize(("text", "levels", "rule", "words"), PATCHES)
def test_a_patchs_fault_has_its_level_and_line(text, levels, rule, words):
    for target, level in zip(TARGETS, levels, strict=True):
        said = [(a, b, words in what) for a, b, what in told("DEHACKED", text, target)]
        assert said == [(level, rule, True)] * (level != "-"), target


@pytest.mark.parametrize(
    ("name", "text", "level", "rule", "words"),
    [
        ("DEHACKED", "Thing 1\nBits = SOLID+SOLD", "W", IGNORED, "unknown flag `SOLD`"),
        ("DEHACKED", "[CODEPTR]\nFRAME 5 = A_Chase", "W", IGNORED, "unknown action `A_Chase`"),
        ("DEHACKED", "[STRINGS]\nHUSTR1 = x", "W", IGNORED, "unknown string `HUSTR1`"),
        ("DEHACKED", "[STRINGS]\nC1TEXT = " + "w" * 50, "W", "long-text", "too wide"),
        ("DEHACKED", "[STRINGS]\nBGFLAT06 = NOPE", "E", "missing-lump", "line 6 names the back"),
        ("DEHACKED", "[SOUNDS]\n700 = nope", "W", "missing-lump", "line 6 names the sound DSNOPE"),
        ("DEHACKED", "[MUSIC]\n\nevil = nope", "W", "missing-lump", "(line 7)"),
        ("UMAPINFO", 'map map01 {\nsky = "SKY1" }', "W", "ignored-umapinfo", "line 2 has the unk"),
        ("UMAPINFO", "map map01 {}\nmap map01 {}", "W", "ignored-umapinfo", "line 2 starts a sec"),
        ("UMAPINFO", "map map40 {}", "W", "ignored-umapinfo", "line 1 describes MAP40"),
        ("UMAPINFO", 'map map01 {\nlabel = "é" }', "W", "ignored-umapinfo", "line 2 has `é`"),
        ("UMAPINFO", "map map01 {bossaction = Fatso, 23, 0}", "W", "ignored-umapinfo", "tag 0"),
        ("UMAPINFO", 'map map01 {\nmusic = "NOPE" }', "W", "missing-lump", "line 2 gives MAP01"),
        ("UMAPINFO", 'map map01 {endpic = "NOPE"}', "E", "missing-lump", "the endpic NOPE"),
        ("MUSINFO", "MAP01\n1 D_EVIL\n2 D_NOPE", "W", "bad-musinfo", "line 3 names the song"),
        ("MUSINFO", "MAP01\n99 D_EVIL", "W", "bad-musinfo", "line 2 has the number 99"),
        ("MUSINFO", "MAP40\n1 D_EVIL", "W", "bad-musinfo", "line 2 has a song for MAP40"),
        ("MUSINFO", "MAP01\n1 D_EVIL // end\n2 D_DOOM", "W", "bad-musinfo", "line 2 has a //"),
    ],
)
def test_what_boom_makes_of_a_text(name, text, level, rule, words):
    said = told(name, text, "boom", "freedoom2.wad")
    assert [(a, b, words in what) for a, b, what in said] == [(level, rule, True)], said


def test_one_slip_does_not_bury_the_rest():
    said = told("DEHACKED", "Thing 1\n\n" + "Mass = 1\n" * 50, "boom")
    assert len(said) == 3
    assert said[-1][2].endswith("(and 47 more like it)")


def test_a_build_points_at_the_files_line(tmp_path):
    files = {
        "wadpipe.yaml": "target: boom\nsources: [{folder: .}]",
        "lumps/a.deh": "Thing 1\nM = 1",
    }
    write(tmp_path, files)
    result = wadpipe.build(tmp_path, tmp_path / "out.wad")
    [fault] = [each for each in result.diagnostics if each.rule == IGNORED]
    assert fault.where.endswith("a.deh:2 (DEHACKED)")


WORDS = [
    *(
        "Thing ",
        "Frame ",
        "Text ",
        "Pointer 1 (x ",
        "Weapon 6",
        "Misc 0",
        "Sound ",
        "Cheat 0",
        "\n",
    ),
    *(
        "[CODEPTR]",
        "[SPRITES]",
        "[STRINGS]",
        "[PARS]",
        "\n\n",
        " = ",
        "Args8",
        "Bits",
        "Spawn",
        "\\",
    ),
    *("Next frame", "Unknown 1", "Sprite number", "0", "806", "-5", " ", "9" * 5000, "\xb2", "\r"),
    *("map map01 {", "}", "bossaction", "episode", "next", "intertext", '"', '""', ",", "MAP01"),
]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(WORDS), max_size=25), st.sampled_from(list(TARGETS)))
def test_no_text_stops_the_checks(words, target):
    for name in ("DEHACKED", "UMAPINFO", "MUSINFO"):
        assert all(each.where for each in found(name, "".join(words).encode("latin-1"), target))


@pytest.mark.parametrize(
    ("data", "levels"),
    [
        (engine.demo(engine.IDLE), "----"),
        (b"\x6a" + engine.demo(engine.IDLE)[1:], "WW--"),
        (engine.mbf21_demo(engine.IDLE), "WW--"),
        (engine.demo(engine.IDLE)[:-1], "WW--"),
        (b"not a demo at all", "WW--"),
        (b"PWAD, not a demo", "WWW-"),
        (b"", "W---"),
    ],
)
def test_demos(data, levels):
    for target, level in zip(TARGETS, levels, strict=True):
        said = [x[:2] for x in told("DEMO1", data, target)]
        assert said == [(level, "bad-demo")] * (level != "-")


def midi(*tracks, kind=1):
    chunks = (b"MTrk" + struct.pack(">I", len(each)) + each for each in tracks)
    return b"MThd" + struct.pack(">I3H", 6, kind, len(tracks), 96) + b"".join(chunks)


NOTE, END = b"\0\x90\x3c\x64\x81\0\x3c\0", b"\0\xff\x2f\0"
SONGS = {
    "sound": midi(b"\0\xc0\1\0\2" + NOTE + b"\0\xf0\2\1\xf7" + END, NOTE + END),
    "a wrong length": midi(NOTE + END).replace(b"MTrk\0\0\0\x0c", b"MTrk\0\0\1\0"),
    "a SysEx past the end": midi(NOTE + b"\0\xf0\x7f\1" + END),
    "no end": midi(NOTE),
    "padding after an end": midi(NOTE + END + b"\0", NOTE + END),
    "a clock event": midi(NOTE + b"\0\xf8" + END),
    "a note with no status": midi(b"\0\x3c\x64" + END),
    "running status after a text": midi(NOTE + b"\0\xff\1\0\0\x3c\x64" + END),
    "a delay of five bytes": midi(b"\x80\x80\x80\x80" + NOTE + END),
    "type 2": midi(NOTE + END, kind=2),
}


@pytest.mark.parametrize("name", SONGS)
def test_a_song_is_bad_exactly_when_chocolate_doom_refuses_it(name, tmp_path):
    path = write_wad(tmp_path / "a.wad", [*room(), ("D_RUNNIN", SONGS[name])])
    command = [judges.program("chocolate-doom"), "-iwad", judges.iwad(), "-file", path, "-nogui"]
    command += ["-nodraw", "-nosfx", "-timedemo", "t.lmp"]
    _, run = engine._run(command, {"t.lmp": engine.demo(engine.IDLE * 2)}, {}, 0)
    assert "timed 2 gametics" in run.output
    is_refused = "Failed to load MID" in run.output
    assert is_refused == (name not in ("sound", "a wrong length"))
    assert [x[1] for x in told("D_RUNNIN", SONGS[name], "vanilla")] == ["bad-music"] * is_refused


def test_a_song_cut_anywhere_is_refused():
    assert all(loader_fault(SONGS["sound"][:end]) for end in range(len(SONGS["sound"])))


def test_a_title_song_needs_its_opl_twin():
    def rules(*names):
        mod = directory([(name, SONGS["sound"]) for name in names])
        return [each.rule for each in run_checks([mod], base("freedoom1.wad"), TARGETS["vanilla"])]

    assert (rules("D_INTRO"), rules("D_INTRO", "D_INTROA")) == (["opl-intro"], [])


@pytest.mark.parametrize(
    ("name", "width", "level"),
    [("M_GDHIGH", 85, None), ("M_GDHIGH", 86, "E"), ("M_LOADG", 224, "E"), ("WIKILRS", 311, "W")],
)
def test_menus_and_multiplayer_screens(name, width, level):
    said = [x[:2] for x in told(name, solid(1, width, 8), "vanilla")]
    assert said == [(level, "off-screen")] * bool(level)
