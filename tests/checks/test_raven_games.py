"""The checks give an error for Heretic and Hexen exactly when their engines die."""

import struct

import pytest

import wadpipe
from support import raven
from support.raven import DOT, SONG, heretic_map, hexen_map, sprites, textures, thing
from support.wads import flat, ranged, room, solid, write_wad
from wadpipe.engine.games import HERETIC, HEXEN


def flats(*names):
    return [("FF_START", b""), *((x, flat(7)) for x in names), ("F_END", b"")]


def every_thing(game):
    return [int(word.partition(":")[0]) for word in game.things.split()]


def script(name, text):
    return [(name, text.encode())]


def square(*actions, x=900, closed=True):
    """Four lines outside the room, with a special and its arguments for the first few."""
    corners = [(x, 0), (x + 16, 0), (x + 16, 16), (x, 16), (x, 0) if closed else (x, 1)]
    return [(corners[n], corners[n + 1], *(actions[n] if actions[n:] else [0])) for n in range(4)]


def spots(number=1, x=900):
    return [thing(3000, x, 0, number), thing(3001, 300, 300, number)]


def animations(count, frames=2):
    return script("ANIMDEFS", ("flat x_001\n" + "pic 1 tics 5\n" * frames) * count)


def with_sprite(game, name):
    return [*sprites(game)[:-1], (name, DOT), ("S_END", b"")]


# The mod; then the rule that gives the error, and what the engine says, if it dies.
HERETIC_CASES = {
    "every thing": (heretic_map(things=[*every_thing(HERETIC), 56, 1200, 1209]),),
    "a Doom thing": (heretic_map(things=[3001]), "unknown-thing", "Unknown type 3001"),
    "wind": (heretic_map(special=51),),
    "low friction": (heretic_map(special=15),),
    "Doom's fire flicker": (heretic_map(special=17), "sector-special", "unknown special 17"),
    "a Doom line special": (heretic_map(line=141),),
    "a Doom texture": (heretic_map(walls="STARTAN3"), "unknown-texture", "STARTAN3"),
    "a Doom flat": (heretic_map(floor="FLOOR0_1"), "unknown-flat", "FLOOR0_1"),
    "a new flat": (flats("NEW") + heretic_map(floor="NEW"),),
    "8 of each": (heretic_map(things=[1201, 56, 2002] * 8),),
    "9 ambient sounds": (heretic_map(things=[1201] * 9), "map-limit", "Too many ambient"),
    "9 boss spots": (heretic_map(things=[56] * 9), "map-limit", "Too many boss"),
    "9 maces": (heretic_map(things=[2002] * 9), "map-limit", "Too many mace"),
    "Hexen's format": (hexen_map("E1M1", floor="FLOOR03"), "map-format", ""),
    "a map for Doom II": (room(),),
    "half an animation": (flats("FLTWAWA1"), "bad-animation", "bad cycle"),
    "half of Doom's animation": (flats("NUKAGE1"),),
    "no switch": (textures("heretic", ["SW2ON"]), "missing-switch", "SW2ON"),
    "no sky": (textures("heretic", ["SKY1"]), "missing-lump", "SKY1"),
    "all the sprites": (sprites("heretic"),),
    "all but one sprite": (sprites("heretic", "CHKN"), "sprite-range", "No lumps found"),
    "a 27th frame": (with_sprite("heretic", "SRCR[0"), "sprite-name", "Bad frame characters"),
    "a lone rotation": (with_sprite("heretic", "BKYYK1"), "missing-rotations", "rotations"),
    "Doom's DEHACKED": (script("DEHACKED", "Thing 12\nID # = 66\nInitial frame = 9999\n"),),
}
HEXEN_CASES = {
    "every thing": (hexen_map(things=map(thing, [*every_thing(HEXEN), 1400, 1409, 9100, 9103])),),
    "a Doom thing": (hexen_map(things=[thing(2001)]), "unknown-thing", "Unknown type 2001"),
    "one in no game": (hexen_map(things=[thing(2001, flags=7), thing(2001, flags=0x107)]),),
    "Doom's format": (room("MAP01", "WALL", "F_001", "F_SKY"), "map-format", ""),
    "a current": (hexen_map(special=224),),
    "Doom's slime": (hexen_map(special=7), "sector-special", "unknown special 7"),
    "a stray light step": (hexen_map(special=3), "sector-special", "unknown special 3"),
    "a Doom texture": (hexen_map(walls="STARTAN3"), "unknown-texture", "STARTAN3"),
    "no switch": (textures("hexen", ["PUZZLE12"]), "missing-switch", "PUZZLE12"),
    "no sky": (textures("hexen", ["SKY2"]), "missing-lump", "SKY2"),
    "all but one sprite": (sprites("hexen", "PIGY"), "sprite-range", "No lumps found"),
    "200 ids": (hexen_map(things=[thing(5, tid=1)] * 200 + [thing(11, tid=1)]),),
    "201 ids": (hexen_map(things=[thing(5, tid=1)] * 201), "map-limit", "MAX_TID_COUNT"),
    "201 ids on two skills": (
        hexen_map(things=[thing(5, tid=1, flags=0x7E2)] * 200 + [thing(5, tid=1, flags=0x7E4)]),
    ),
    "64 line ids": (hexen_map(lines=square(*[(121, 1)] * 4) * 16),),
    "68 line ids": (hexen_map(lines=square(*[(121, 1)] * 4) * 17), "map-limit", "MAX_TAGGED"),
    "a polyobject": (hexen_map(things=spots(), lines=square((1, 1))),),
    "explicit lines": (hexen_map(things=spots(), lines=square((5, 1, 1), (5, 1, 2))),),
    "no anchor": (hexen_map(things=spots()[1:], lines=square((1, 1))), "bad-polyobject", "Anchor"),
    "no spot": (hexen_map(things=spots()[:1], lines=square((1, 1))), "bad-polyobject", "match"),
    "two spots": (hexen_map(things=spots() * 2, lines=square((1, 1))), "bad-polyobject", ""),
    "no lines": (hexen_map(things=spots()), "bad-polyobject", ""),
    "an open loop": (
        hexen_map(things=spots(), lines=square((1, 1), closed=False)),
        "bad-polyobject",
        "Non-closed",
    ),
    "a skipped order": (
        hexen_map(things=spots(), lines=square((5, 1, 1), (5, 1, 3))),
        "bad-polyobject",
        "Missing",
    ),
    "no order": (hexen_map(things=spots(), lines=square((5, 1, 0))), "bad-polyobject", "order"),
    "two in a subsector": (
        hexen_map(things=spots() + spots(2, 950), lines=square((1, 1)) + square((1, 2), x=950)),
        "bad-polyobject",
        "single subsector",
    ),
    "two in two subsectors": (
        hexen_map(
            things=[*spots(), thing(3000, 950, 0, 2), thing(3001, 200, 300, 2)],
            lines=square((1, 1)) + square((1, 2), x=950),
            SSECTORS=struct.pack("<4h", 4, 0, 4, 0),
            NODES=struct.pack("<12h2H", 256, 0, 0, 512, *[512, 0, 0, 512] * 2, 0x8000, 0x8001),
        ),
    ),
    "damaged ACS": (hexen_map(BEHAVIOR=b"ACS\0\0\0\0\x70" + bytes(8)), "bad-behavior", ""),
    "ZDoom's ACS": (hexen_map(BEHAVIOR=b"ACS\0\x10\0\0\0\x08\0\0\0ACSe" + bytes(8)),),
    "a MAPINFO": (script("MAPINFO", '; a\nMAP 0x1 "A; b" Sky1 wall 010 lightning;c\nnext 2'),),
    "ZDoom's MAPINFO": (script("MAPINFO", 'map MAP01 "A" {}'), "hexen-script", "Bad numeric"),
    "an octal number": (script("MAPINFO", 'map 08 "A"'), "hexen-script", "Bad numeric"),
    "a C comment": (script("MAPINFO", '// a\nmap 1 "A"'), "hexen-script", "Script error"),
    "a sky with no speed": (script("MAPINFO", 'map 1 "A" sky1 SKY1'), "hexen-script", "integer"),
    "an absent sky": (script("MAPINFO", 'map 9 "A" sky2 NOPE 0'), "missing-lump", "NOPE"),
    "an absent fog": (script("MAPINFO", 'map 9 "A" fadetable NOPE'), "missing-lump", "NOPE"),
    "a new song": ([*script("SNDINFO", "$registered\n$MAP 1 new\n$map 2 nope"), ("NEW", SONG)],),
    "an absent song": (script("SNDINFO", "$map 1 NOPE"), "missing-lump", "NOPE"),
    "half a line": (script("SNDINFO", "DoorOpen"), "hexen-script", "Missing string"),
    "an unknown sequence": (script("SNDSEQ", ":Mine\nwhatever\nend"),),
    "an unknown sound": (script("SNDSEQ", ":Wind\nplay Nope\nend"), "hexen-script", "sound name"),
    "an open sequence": (script("SNDSEQ", ":Wind\n:Ice\nend"), "hexen-script", "Nested"),
    "20 animations": (animations(20, 4),),
    "21 animations": (animations(21), "hexen-script", "too many AnimDefs"),
    "97 frames": (animations(1, 97), "hexen-script", "too many FrameDefs"),
    "one frame": (animations(1, 1), "bad-animation", "framecount"),
    "one frame of nothing": (script("ANIMDEFS", "texture nope pic 1 tics 1"),),
    "ZDoom's ANIMDEFS": (script("ANIMDEFS", "warp flat x_001"), "hexen-script", "Script error"),
    "a backward rand": (
        script("ANIMDEFS", "flat x_001 pic 1 rand 5 4 pic 2 rand 5 4"),
        "bad-animation",
        "",
    ),
}
CASES = {f"heretic: {name}": case for name, case in HERETIC_CASES.items()}
CASES |= {f"hexen: {name}": case for name, case in HEXEN_CASES.items()}


@pytest.fixture(scope="module")
def iwads(tmp_path_factory):
    folder = tmp_path_factory.mktemp("raven")
    return {x: write_wad(folder / f"{x}.wad", raven.iwad(x), b"IWAD") for x in ("heretic", "hexen")}


def rules(found, level):
    return {each.rule for each in found if each.level == level}


@pytest.mark.parametrize("game", ["heretic", "hexen"])
def test_the_least_iwad_plays_and_has_no_fault(game, iwads):
    assert raven.play(game, iwads[game]).ok
    assert wadpipe.check(iwads[game]) == []


@pytest.mark.parametrize("name", CASES)
def test_an_error_exactly_when_the_engine_dies(name, iwads, tmp_path):
    game, (lumps, *fatal) = name.partition(":")[0], CASES[name]
    path = write_wad(tmp_path / "mod.wad", lumps)
    found, run = wadpipe.check(path, iwad=iwads[game]), raven.play(game, iwads[game], "-file", path)
    assert (rules(found, "error"), run.ok) == (set(fatal[:1]), not fatal), (
        found,
        run.output[-300:],
    )
    assert all(words in run.output for words in fatal[1:])


@pytest.mark.parametrize("game", ["heretic", "hexen"])
@pytest.mark.parametrize("case", ["a Doom thing", "a Doom texture", "no switch"])
def test_the_crispy_engines_judge_limit_removing(game, case, iwads, tmp_path):
    path = write_wad(tmp_path / "mod.wad", CASES[f"{game}: {case}"][0])
    found = wadpipe.check(path, iwad=iwads[game], target="limit-removing")
    run = raven.play(game, iwads[game], "-file", path, program="crispy")
    # Crispy Heretic has since learnt to play on, so there a warning names the version.
    (level,), is_named = {each.level for each in found}, "Crispy Heretic 5.12" in found[0].why
    assert (level, is_named) == (("warning", True) if game == "heretic" else ("error", False))
    assert not run.ok or ("5.12" not in run.output and game == "heretic")


@pytest.mark.parametrize(
    ("game", "lump"),
    [("heretic", "LIFEBAR"), ("heretic", "MUS_E1M1"), ("hexen", "SNDSEQ"), ("hexen", "CHESS")],
)
def test_an_iwad_that_lacks_a_lump(game, lump, tmp_path):
    path = write_wad(
        tmp_path / f"{game}.wad", [x for x in raven.iwad(game) if x[0] != lump], b"IWAD"
    )
    assert rules(wadpipe.check(path), "error") == {"missing-lump"}
    assert lump in raven.play(game, path).output.upper()


@pytest.mark.parametrize(
    ("game", "lumps", "rule"),
    [
        ("heretic", [("TITLE", solid(1, 320, 200))], "raw-screen"),
        ("heretic", [("TINTTAB", bytes(256))], "lump-size"),
        ("heretic", [("GLDHIT", b"\3\0 not a sound")], "bad-sound"),
        ("heretic", [("D_E1M1", SONG)], "unused-name"),
        ("heretic", [("MUS_E2M5", SONG)], "unused-name"),
        ("heretic", heretic_map(line=141), "line-special"),
        ("heretic", heretic_map("E7M1"), "map-slot"),
        ("hexen", [("WINNOWR", SONG[:-1])], "bad-music"),
        ("hexen", hexen_map(lines=square((4, 9))), "bad-polyobject"),
        ("hexen", hexen_map(lines=square((200,))), "line-special"),
        ("hexen", flats("X_002"), "animation-frames"),
        ("hexen", flats("X_001", "A", "B"), "animation-frames"),
        ("hexen", script("SNDINFO", "DoorOpen nope"), "missing-lump"),
        ("hexen", script("SNDINFO", "$map 1 winnowr"), "missing-lump"),
    ],
)
def test_what_plays_wrongly_is_a_warning(game, lumps, rule, iwads, tmp_path):
    found = wadpipe.check(write_wad(tmp_path / "mod.wad", lumps), iwad=iwads[game])
    assert [(x.level, x.rule) for x in found] == [("warning", rule)]
    assert "anilla Doom" not in found[0].why


@pytest.mark.parametrize("target", ["vanilla", "limit-removing", "boom", "zdoom"])
def test_hexens_format_is_native_on_every_target(target, iwads, tmp_path):
    path = write_wad(tmp_path / "mod.wad", hexen_map(things=spots(), lines=square((1, 1))))
    assert wadpipe.check(path, iwad=iwads["hexen"], target=target) == []


def test_a_scripts_fault_has_its_line(iwads, tmp_path):
    path = write_wad(
        tmp_path / "a.wad", script("MAPINFO", '; c\r\nmap 1 "A"\r\n\r\nmusic WINNOWR\r\n')
    )
    (found,) = wadpipe.check(path, iwad=iwads["hexen"])
    assert (found.place.line, "`music`" in found.what) == (4, True)
    assert wadpipe.check(path, iwad=iwads["hexen"], target="zdoom") == []


@pytest.mark.parametrize(
    ("lumps", "title"),
    [
        (heretic_map(things=[66, 90], special=40), "Heretic"),
        (heretic_map(things=[90, 92, 94], floor="MINE"), "Heretic"),
        (heretic_map("MAP01", things=[94, 95, 96]), "Heretic"),
        (hexen_map(things=[thing(10030)]), "Hexen"),
        (room("MAP01", floor="F_PAVE01", ceiling="F_SKY001", things=[(9, 9, 0, 118)]), "Strife"),
    ],
)
def test_with_no_iwad_a_map_gets_its_own_games_rules(lumps, title, tmp_path):
    found = wadpipe.check(write_wad(tmp_path / "mod.wad", lumps))
    assert {each.level for each in found} == {"note"}
    assert title in next(each.what for each in found if each.rule == "other-game")


@pytest.mark.parametrize(
    ("lumps", "rule"),
    [
        (heretic_map(things=[90, 92, 94], floor="FLOOR0_1"), "unknown-thing"),
        (heretic_map(things=[90, 3001, 3004]), "unknown-thing"),
        (hexen_map(things=[thing(2001)], floor="FLAT1"), "map-format"),
    ],
)
def test_with_no_iwad_a_faulty_doom_map_is_still_dooms(lumps, rule, tmp_path):
    assert rules(wadpipe.check(write_wad(tmp_path / "mod.wad", lumps)), "error") == {rule}


def test_strife_has_its_own_tables_and_only_warnings(tmp_path):
    game = [("ENDSTRF", bytes(4000)), *textures("heretic"), ("WP", solid(1))]
    iwad = write_wad(tmp_path / "strife1.wad", [*game, *ranged("F", [("F", flat(1))])], b"IWAD")
    lumps = room("MAP34", "WALL", "F", "F", things=[(9, 9, 0, 118), (9, 9, 0, 7), (9, 9, 0, 999)])
    lumps += [*flats("NUKAGE1", "F_FAN1"), ("D_TAVERN", SONG), ("D_RUNNIN", SONG)]
    found = wadpipe.check(write_wad(tmp_path / "mod.wad", lumps), iwad=iwad)
    assert rules(found, "error") == set()
    said = {each.rule: each.what for each in found}
    assert "type 999," in said["unknown-thing"]
    assert ("F_FAN1" in said["bad-animation"], "D_RUNNIN" in said["unused-name"]) == (True, True)
