"""A build is not stopped by what a small or faulty IWAD lacks, only by what the mod does."""

import pytest

import wadpipe
from support.suspects import SPRITE, dehacked, flats
from support.wads import flat, ranged, room, solid, texture_lumps, write_wad

WALL = (64, 128, [("WP", 0, 0)])
SPRITES = ("TROOA1", "TROOA2A8", "POSSC0", "SARGA0", "SARGA1", "PLAYA9")
# It has no sky, half a switch, two unfinished animations, and every fault that sprites can have.
GAME = [
    *room("E1M1", "WALL", "FLOOR", "FLOOR"),
    ("E1M2", b""),
    *texture_lumps(dict.fromkeys(["AASTINKY", "WALL", "BLODGR1", "SW1BRN1"], WALL)),
    *ranged("S", [(x, SPRITE) for x in SPRITES]),
    *ranged("P", [("WP", solid(3))]),
    *ranged("F", [(x, flat(1)) for x in ("FLOOR", "NUKAGE1", "NUKAGE2")]),
]


def sprite(name):
    return ranged("SS", [(name, solid(7, 8, 8))])


MODS = {
    "a map": room("E1M3", "WALL", "FLOOR", "FLOOR"),
    "a flat": flats("NEW"),
    "a frame of an unfinished animation": flats("NUKAGE2"),
    "a texture": texture_lumps({"X": (64, 128, [("XP", 0, 0)])}) + ranged("PP", [("XP", solid(9))]),
    "a sprite": sprite("BAR1A0"),
    "a rotation of an unfinished frame": sprite("TROOA3"),
    "a frame that leaves an old gap": sprite("POSSA0"),
    "a patch for the game": dehacked("Thing 1\nSpeed = 3\n"),
}


def errors(folder, mod, keys):
    write_wad(folder / "game.wad", GAME, b"IWAD")
    write_wad(folder / "mod.wad", mod)
    (folder / "wadpipe.yaml").write_text(f"{keys}\nsources: [{{wad: mod.wad}}]")
    try:
        wadpipe.build(folder)
    except wadpipe.WadpipeError as failure:
        return {each.rule for each in failure.diagnostics if each.level == "error"}
    return set()


@pytest.mark.parametrize("keys", ["type: pwad", "type: iwad", "target: boom"])
@pytest.mark.parametrize("name", MODS)
def test_a_sound_mod_builds(tmp_path, name, keys):
    assert errors(tmp_path, MODS[name], f"iwad: game.wad\n{keys}") == set()


@pytest.mark.parametrize(
    ("mod", "rule"),
    [
        (sprite("TROOB1"), "missing-rotations"),
        (sprite("POSSE0"), "sprite-gap"),
        (sprite("TROOB9"), "sprite-name"),
        (flats("LAVA1"), "bad-animation"),
        (room("E1M3", "NOPE", "FLOOR", "FLOOR"), "unknown-texture"),
    ],
)
def test_its_own_faults_still_stop_it(tmp_path, mod, rule):
    assert errors(tmp_path, mod, "iwad: game.wad") == {rule}


@pytest.mark.parametrize("kind", ["pwad", "iwad"])
def test_with_no_iwad_a_part_of_a_game_builds(tmp_path, kind):
    mod = room(walls="X", floor="NEW", ceiling="NEW") + MODS["a texture"] + flats("NEW")
    assert errors(tmp_path, mod, f"type: {kind}") == set()
    found = wadpipe.check(tmp_path / "build" / f"{tmp_path.name}.wad")
    assert "missing-switch" in {each.rule for each in found if each.level == "error"}
