"""The warnings about how a map plays: each fault, and the tricks that look like it."""

import random
import struct
from functools import cache

import numpy as np
import pytest

from support import engine, raven
from support import suspects as s
from support.plans import WALL, area, line, plan, ring, rooms, square
from support.suspects import dehacked
from support.wads import ranged, solid, write_wad
from wadpipe.checks.run import run_checks
from wadpipe.engine.targets import TARGETS
from wadpipe.model.diagnostic import Origin
from wadpipe.model.directory import Directory, Entry

PLAYING = {"no-exit", "missing-key", "dead-tag", "bare-wall", "stuck-thing"}
PLAYING |= {"large-savegame", "drawsegs", "solidsegs"}
IMP, DEMON, BARREL, DESTINATION, BLUE_CARD, BLUE_SKULL = 3001, 3002, 2035, 14, 5, 40
SHUT = area(0, 0)
FORWARD, SAVE = bytes([50, 0, 0, 0]), bytes([0, 0, 0, 0x82])


def directory(lumps, magic="PWAD"):
    return Directory("a.wad", [Entry(n, x, Origin("a.wad", lump=n)) for n, x in lumps], magic)


def found(lumps, target="vanilla", iwad=None):
    every = run_checks([directory(lumps)], iwad and directory(iwad, "IWAD"), TARGETS[target])
    return [each for each in every if each.rule in PLAYING]


def rules(*args, **options):
    return [each.rule for each in found(*args, **options)]


def places(finding):
    return [(spot.record, spot.number, spot.label) for spot in finding.spots]


def text(name, words):
    return [(name, words.encode())]


@cache
def sealed(name="MAP01", special=0, things=(), floor=0):
    return plan(rooms(exit=special), [area(special=floor)], things, name)


def boss(kind, name="MAP01", flags=7):
    return sealed(name, things=((128, 128, kind, flags),))


# no-exit


def test_only_the_map_with_no_exit_is_named_and_its_start_is_marked():
    [finding] = found(sealed(special=11) + sealed("MAP02") + sealed("MAP03", 51))
    assert (finding.rule, finding.level, finding.what) == (
        "no-exit",
        "warning",
        "MAP02 has no exit",
    )
    assert [(x.map, x.x, x.y) for x in finding.spots] == [("MAP02", 64, 128)]


BOSS_ACTION = "map {} {{ bossaction = DoomImp, {}, 1 }}"
SPECIAL_ACTION = 'map {} "A" {{ specialaction = "DoomImp", "Exit_Normal", 0 }} map MAP02 "B" {{}}'
EXITS = {
    "a secret switch": (lambda: sealed(special=51), "vanilla", True),
    "a secret line": (lambda: plan(rooms({"special": 124}, exit=0)), "vanilla", True),
    "a line to cross, on a solid wall": (lambda: sealed(special=52), "vanilla", False),
    "Boom's shot exit": (lambda: sealed(special=197), "boom", True),
    "Boom's shot exit in vanilla": (lambda: sealed(special=197), "vanilla", False),
    "ID24's exit": (lambda: sealed(special=2069), "boom", True),
    "sector 11": (lambda: sealed(floor=11), "vanilla", True),
    "MBF21's deadly exit": (lambda: sealed(floor=0x1040), "boom", True),
    "MBF21's deadly floor": (lambda: sealed(floor=0x1020), "boom", False),
    "Romero's head": (lambda: boss(88), "vanilla", True),
    "Romero's head on no skill": (lambda: boss(88, flags=0), "vanilla", False),
    "Keen, who only opens doors": (lambda: boss(72), "vanilla", False),
    "E2M8's cyberdemon": (lambda: boss(16, "E2M8"), "vanilla", True),
    "E3M8's spiderdemon": (lambda: boss(7, "E3M8"), "vanilla", True),
    "E2M8 without its boss": (lambda: sealed("E2M8"), "vanilla", False),
    "a cyberdemon elsewhere": (lambda: boss(16, "E2M7"), "vanilla", False),
    "E1M8's barons": (lambda: boss(3003, "E1M8"), "vanilla", False),
    "E5M8's boss": (lambda: boss(16, "E5M8"), "boom", True),
    "an arena": (lambda: boss(11), "vanilla", True),
    "a title map": (lambda: sealed("TITLEMAP"), "zdoom", True),
    "FraggleScript": (lambda: [("MAP01", b"[scripts]"), *sealed()[1:]], "zdoom", True),
}
EXIT_TEXTS = {
    "a boss action": ("UMAPINFO", BOSS_ACTION.format("MAP01", 11), "boom", True),
    "one that is not read": ("UMAPINFO", BOSS_ACTION.format("MAP01", 11), "vanilla", False),
    "one of another map": ("UMAPINFO", BOSS_ACTION.format("MAP02", 11), "boom", False),
    "one that moves a floor": ("UMAPINFO", BOSS_ACTION.format("MAP01", 23), "boom", False),
    "a special action": ("ZMAPINFO", SPECIAL_ACTION.format("MAP01"), "zdoom", True),
    "another map's": ("ZMAPINFO", SPECIAL_ACTION.format("MAP09"), "zdoom", False),
    "every map's": (
        "MAPINFO",
        "defaultmap { baronspecial specialaction_exitlevel }",
        "zdoom",
        True,
    ),
    "a boss with no action": ("MAPINFO", 'map MAP01 "A"\ncyberdemonspecial\n', "zdoom", True),
    "an event handler": ("ZMAPINFO", 'gameinfo { AddEventHandlers = "A" }', "zdoom", True),
    "a title with such a word": ("ZMAPINFO", 'map MAP01 "The Translator" {}', "zdoom", False),
    "DECORATE": ("DECORATE", "actor A {}", "zdoom", True),
    "an ACS library": ("LOADACS", "a", "zdoom", True),
}
EXIT_PATCHES = {
    "[CODEPTR]\nFrame 460 = BrainDie\n": True,
    "[CODEPTR]\nFRAME 460 = A_LineEffect\n": True,
    "Pointer 260 (Frame 460)\nCodep Frame = 783\n": True,
    "Thing 12\nDeath frame = 780\n": True,
    "Frame 460\nNext frame = 783\n": True,
    "Thing 26\nID # = 3001\n": True,
    "Thing 12\nDropped item = 26\n": True,
    "Frame 460\nArgs1 = 26\n\n[CODEPTR]\nFrame 460 = SpawnObject\n": True,
    "Frame 460\nArgs1 = 26\n\n[CODEPTR]\nFrame 460 = RadiusDamage\n": False,
    "Thing 26\nHit points = 1\nID # = 88\n": False,
}


@pytest.mark.parametrize("name", EXITS)
def test_what_on_a_map_ends_it(name):
    make, target, ends = EXITS[name]
    assert ("no-exit" not in rules(make(), target)) == ends


@pytest.mark.parametrize("name", EXIT_TEXTS)
def test_what_in_a_script_may_end_a_map(name):
    lump, words, target, ends = EXIT_TEXTS[name]
    assert rules(sealed() + text(lump, words), target) == ([] if ends else ["no-exit"])


@pytest.mark.parametrize("patch", EXIT_PATCHES)
def test_what_in_dehacked_may_end_a_map(patch):
    assert rules(sealed() + dehacked(patch), "boom") == ([] if EXIT_PATCHES[patch] else ["no-exit"])


def test_umapinfo_can_take_a_bosses_exit_away():
    cleared = text("UMAPINFO", "map E2M8 { bossaction = clear }")
    assert rules(boss(16, "E2M8") + cleared, "boom") == ["no-exit"]


def test_maps_in_the_formats_that_have_scripts_are_left_alone():
    assert rules(s.hexen_room(), "zdoom") == rules(s.udmf_room(), "zdoom") == []


@pytest.mark.parametrize(("special", "expected"), [(105, []), (124, ["no-exit"])])
def test_heretic_has_its_own_exits(special, expected):
    lumps = plan(rooms({"special": special}, exit=0), name="E1M1")
    assert rules(lumps, iwad=raven.iwad("heretic")) == expected


def test_zdoom_gives_heretic_dooms_and_booms_exits_too():
    for special in (124, 197):
        lumps = plan(rooms({"special": special}, exit=0), name="E1M1")
        assert rules(lumps, "zdoom", raven.iwad("heretic")) == []


# missing-key


def locked(special=26, keys=(), tag=0, door=0, name="MAP01"):
    things = [(128, 40, *key) if isinstance(key, tuple) else (128, 40, key) for key in keys]
    lines = rooms({"special": special, "tag": tag}, {})
    return plan(lines, [area(), area(0, 0, tag=door)], things, name)


@pytest.mark.parametrize(
    ("keys", "lack"),
    [
        ([], "MAP01 has none"),
        ([13, 39], "MAP01 has none"),
        ([(BLUE_CARD, 6)], "it is not there on easy skills"),
        ([(BLUE_CARD, 2)], "it is not there on easy and hard skills"),
        ([(BLUE_CARD, 23)], "its flags keep it from a single player"),
    ],
)
def test_a_lock_without_its_key(keys, lack):
    [finding] = found(locked(keys=keys) + locked(keys=[BLUE_CARD], name="MAP02"))
    assert finding.what == f"linedef 0 needs the blue key, and {lack}"
    assert [(x.map, x.number, x.x, x.y) for x in finding.spots] == [("MAP01", 0, 256, 128)]


def general_lock(key, either):
    return 0x3800 | either << 9 | key << 6 | 7


@pytest.mark.parametrize(
    ("special", "keys", "lacking"),
    [
        (26, [BLUE_SKULL], 0),
        (26, [(BLUE_CARD, 3), (BLUE_SKULL, 4)], 0),
        (27, [6], 0),
        (33, [38], 0),
        (34, [38], 1),
        (general_lock(2, 0), [BLUE_SKULL], 1),
        (general_lock(2, 1), [BLUE_SKULL], 0),
        (general_lock(5, 0), [BLUE_SKULL], 0),
        (general_lock(0, 0), [39], 0),
        (general_lock(0, 0), [], 1),
        (general_lock(7, 1), [5, 6, 38], 0),
        (general_lock(7, 1), [5, 6], 1),
        (general_lock(7, 0), [5, 6, 38], 3),
    ],
)
def test_which_keys_fit(special, keys, lacking):
    assert rules(locked(special, keys), "boom") == ["missing-key"] * lacking


def test_a_locked_switch_wants_its_key_only_if_it_would_move_something():
    assert rules(locked(133, tag=1, door=1)) == ["missing-key"]
    assert rules(locked(133, tag=1)) == ["dead-tag"]


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        (dehacked("Thing 12\nDropped item = 48\n"), []),
        (dehacked("Thing 64\nInitial frame = 828\n"), []),
        (dehacked("Frame 870\nSprite number = 62\n"), []),
        (dehacked("Thing 48\nID # = 2007\n"), []),
        (dehacked("Thing 12\nDropped item = 64\n"), ["missing-key"]),
        (text("MAPINFO", "cluster 1 { hub }"), []),
        (text("MAPINFO", "cluster 1 { } // no hub"), ["missing-key"]),
        (text("LOCKDEFS", "clearlocks"), []),
        (text("ZSCRIPT", ""), []),
    ],
)
def test_keys_that_come_from_elsewhere(more, expected):
    assert rules(locked() + more, "zdoom") == expected


BLUE_DOOR = "You need a blue key to open this door"


@pytest.mark.parametrize(
    ("patch", "target", "is_sign"),
    [
        ("[STRINGS]\nPD_BLUEK = This door opens elsewhere\n", "boom", True),
        (f"Text 37 9\n{BLUE_DOOR}It's shut", "vanilla", True),
        ("[STRINGS]\nPD_BLUEK = This door requires the blue passcard.\n", "boom", False),
        ("[STRINGS]\nGOTARMOR = Armour\n", "boom", False),
    ],
)
def test_a_lock_may_be_there_only_to_show_the_patchs_message(patch, target, is_sign):
    patch = dehacked(patch)
    assert rules(locked() + patch, target) == ([] if is_sign else ["missing-key"])
    assert rules(locked(133, tag=1) + patch, target) == ([] if is_sign else ["dead-tag"])
    assert rules(locked(keys=[(BLUE_CARD, 6)]) + patch, target) == ["missing-key"]


def test_heretic_has_its_own_keys():
    iwad = raven.iwad("heretic")
    assert rules(locked(28, [73], name="E1M1"), iwad=iwad) == []
    assert "the green key" in found(locked(28, [79], name="E1M1"), iwad=iwad)[0].what


# dead-tag


def tagged(special, tag, sector=0, other=0, things=(), name="MAP01"):
    lines = rooms({"special": special, "tag": tag}, {"tag": other})
    return plan(lines, [area(), area(), area(tag=sector)], things, name)


def test_a_tag_that_only_another_map_has():
    [finding] = found(tagged(2, 5, sector=6) + tagged(2, 5, sector=5, name="MAP02"))
    assert finding.what == "linedef 0 has special 2 and tag 5, which no sector has"
    assert places(finding) == [("linedef", 0, "tag 5")]


PAD = [(640, 128, DESTINATION)]
TAGS = {
    "a door that is opened by hand": ((1, 5), "vanilla", None),
    "an exit": ((52, 5), "vanilla", None),
    "a scrolling wall": ((48, 5), "vanilla", None),
    "a dummy switch": ((138, 999), "vanilla", None),
    "a light": ((35, 5), "vanilla", "which no sector has"),
    "a light for all untagged sectors": ((35, 0), "vanilla", None),
    "a floor with no tag": ((38, 0), "vanilla", "but no tag"),
    "the same in ZDoom, which moves what is behind": ((38, 0), "zdoom", None),
    "a teleport": ((97, 5, 5, 0, PAD), "vanilla", None),
    "one with no destination": ((97, 5, 5), "vanilla", "no destination"),
    "one whose destination is next door": (
        (97, 5, 5, 0, [(400, 128, DESTINATION)]),
        "vanilla",
        "no destination",
    ),
    "one for hard skills only": ((97, 5, 5, 0, [(*PAD[0], 4)]), "vanilla", None),
    "one on the sector's edge": ((97, 5, 5, 0, [(768, 128, DESTINATION)]), "vanilla", None),
    "one to ZDoom's own destination": ((97, 5, 5, 0, [(640, 128, 9044)]), "zdoom", None),
    "a teleport to a line": ((244, 5, 0, 5), "boom", None),
    "one to no line": ((244, 5, 5), "boom", "which no other line has"),
    "Boom's special in vanilla": ((244, 5), "vanilla", None),
    "a sky for all untagged sectors": ((271, 0), "boom", None),
    "translucency": ((260, 5), "boom", None),
    "a generalised switch": ((0x6002, 5), "boom", "which no sector has"),
    "a generalised push": ((0x6006, 5), "boom", None),
}


@pytest.mark.parametrize("name", TAGS)
def test_what_a_tag_must_lead_to(name):
    values, target, lack = TAGS[name]
    assert [lack in each.what for each in found(tagged(*values), target)] == [True] * bool(lack)


# bare-wall


def stepped(far, bare, near=None, **values):
    return plan(rooms({"bare": bare, **values}), [near or area(), far])


def with_bare(lines, number):
    return [x | {"bare": ["middle"]} if at == number else x for at, x in enumerate(lines)]


def island(sector, bare, count=4):
    block = square(128, 96, 64, 1, 0)
    block[:count] = [each | {"bare": bare} for each in block[:count]]
    return plan([*rooms(), *block], [area(), sector])


def closet(sector, things=(), special=0):
    lines = rooms({"special": special, "tag": 1}) + square(1000, 0, 128, sector, bare=["middle"])
    return plan(lines, [area(), area(), area(tag=1)][: max(sector, 1) + 1], things)


def doorway(special, bare=(), track=None):
    lines = rooms({"special": special}, {"bare": bare})
    return plan(with_bare(lines, track), [area(), SHUT])


def deep_water(special):
    lines = [*rooms({"bare": ["lower"]}), *square(1000, 0, 64, 2, special=special, tag=1)]
    return plan(lines, [area(tag=1), area(64)])


WALLS = {
    "a solid wall": (lambda: plan(with_bare(rooms(), 1)), "front middle"),
    "a ledge": (lambda: stepped(area(64), ["lower"]), "front lower"),
    "a step between walls": (lambda: stepped(area(24), ["lower"]), "front lower"),
    "a lintel": (lambda: stepped(area(0, 72), ["upper"]), "front upper"),
    "a step back up": (lambda: stepped(area(-24), ["back lower"]), "back lower"),
    "a door": (lambda: stepped(SHUT, ["upper"], special=1), "front upper"),
    "a door's track": (lambda: doorway(1, track=5), "front middle"),
    "the back of a door that shuts": (lambda: doorway(1, ["back upper"]), "back upper"),
    "one side of a block": (lambda: island(area(64), ["back lower"], 1), "back lower"),
    "a room behind a teleport": (lambda: closet(2, [(1064, 64, DESTINATION)], 97), "front middle"),
    "parts that are not drawn": (lambda: stepped(area(64), ["upper", "back lower"]), None),
    "two skies": (
        lambda: stepped(area(0, 32, roof="F_SKY1"), ["upper"], area(roof="F_SKY1")),
        None,
    ),
    "a sky behind": (lambda: stepped(area(0, 72, roof="F_SKY1"), ["upper"]), None),
    "a gap that a middle texture covers": (lambda: stepped(area(64), ["lower"], middle=WALL), None),
    "deep water": (lambda: island(area(-24), ["lower"]), None),
    "an invisible platform": (lambda: island(area(64), ["back lower"]), None),
    "a self-referencing sector": (
        lambda: plan([*rooms(), *square(128, 96, 64, 1, 1, bare=["lower"])], [area(), area(64)]),
        None,
    ),
    "a floor that leaps into place": (
        lambda: stepped(area(64, tag=1), ["lower"], special=38, tag=1),
        None,
    ),
    "the back of a door that stays open": (lambda: doorway(31, ["back upper"]), None),
    "the back of a parapet": (
        lambda: plan(rooms({}, {"bare": ["back lower"]}), [area(), area(64)]),
        None,
    ),
    "a low rim that moves, round a sky": (
        lambda: plan(
            with_bare(rooms({"special": 38, "tag": 1}), 6), [area(), area(-64, -56, tag=1)]
        ),
        None,
    ),
    "a control sector": (lambda: closet(2), None),
    "a closet that shares the room's sector": (lambda: closet(0), None),
    "a room where only monsters land": (lambda: closet(2, [(1064, 64, DESTINATION)], 126), None),
}


@pytest.mark.parametrize("name", WALLS)
def test_bare_walls_and_the_tricks_that_are_none(name):
    make, label = WALLS[name]
    labels = [(x.rule, x.spots[0].label) for x in found(make())]
    assert labels == ([("bare-wall", label)] if label else [])


def test_booms_deep_water_is_drawn_at_other_heights():
    assert rules(deep_water(242), "boom") == []
    assert rules(deep_water(213), "boom") == ["bare-wall"]  # it only lends its light


def test_a_ports_own_slope_or_horizon_needs_no_texture():
    slope = stepped(area(64), ["lower"], special=343)
    horizon = plan([*with_bare(rooms(exit=337), 0), *square(1000, 0, 64, 1, special=11)])
    for lumps in (slope, horizon):
        assert (rules(lumps), rules(lumps, "zdoom")) == (["bare-wall"], [])
    under_slope = crowd((400, 128, IMP), far=area(0, 40), special=344)
    assert (rules(under_slope), rules(under_slope, "zdoom")) == (["stuck-thing"], [])


# stuck-thing


def crowd(*things, far=None, start=(64, 128, 1), **values):
    return plan(rooms(values), [area(), far or area()], things, start=start)


# Each has its monster first. The engine is asked about all of them.
CROWDS = {
    "deep in a wall": (lambda: crowd((128, 245, IMP)), "imp in a wall"),
    "a step from clear of it": (lambda: crowd((128, 244, IMP)), None),
    "deep in a corner": (lambda: crowd((13, 13, IMP)), "imp in a wall"),
    "a slanting step from clear of it": (lambda: crowd((15, 15, IMP)), None),
    "in a barrel": (lambda: crowd((180, 128, IMP), (201, 128, BARREL)), "imp in thing 1"),
    "a step from clear of one": (lambda: crowd((180, 128, IMP), (202, 128, BARREL)), None),
    "in another": (lambda: crowd((180, 128, DEMON), (200, 128, IMP)), "demon in thing 1"),
    "in one that can walk off": (lambda: crowd((220, 128, IMP), (179, 128, DEMON)), None),
    "in one of another skill": (lambda: crowd((180, 128, IMP, 3), (180, 128, DEMON, 4)), None),
    "in one for multiplayer": (lambda: crowd((180, 128, IMP), (180, 128, DEMON, 23)), None),
    "in a medikit": (lambda: crowd((180, 128, IMP), (180, 128, 2012)), None),
    "under a low ceiling": (
        lambda: crowd((400, 128, 3003), far=area(0, 63)),
        "baron under too low a ceiling",
    ),
    "under one that just fits": (lambda: crowd((400, 128, 3003), far=area(0, 64)), None),
    "against a low opening": (lambda: crowd((250, 128, IMP), far=area(0, 40)), "imp in a wall"),
}


@pytest.mark.parametrize("name", CROWDS)
def test_stuck_monsters(name):
    make, label = CROWDS[name]
    assert [places(x)[0] for x in found(make())] == ([("thing", 0, label)] if label else [])


def saved(lumps, folder, tics=engine.IDLE, **options):
    """The run, and the game that it saved after those tics."""
    wad, tics = write_wad(folder / "a.wad", lumps), tics + SAVE + engine.IDLE * 3
    run = engine.chocolate("-file", wad, "-savedir", folder, tics=tics, **options)
    return run, b"".join(each.read_bytes() for each in folder.glob("doomsav*.dsg"))


@pytest.mark.parametrize("name", CROWDS)
def test_a_monster_is_called_stuck_exactly_when_it_stays_put(name, tmp_path):
    make, label = CROWDS[name]
    lumps = make()
    _, game = saved(lumps, tmp_path, engine.IDLE * 20 + engine.FIRE * 6 + engine.IDLE * 120)
    placed = dict(lumps)["THINGS"][:10]
    at = game.index(placed) - 128  # from its copy of the map's thing, back to where it is now
    now = [x / 65536 for x in struct.unpack_from("<2i", game, at)]
    assert (now == list(struct.unpack_from("<2h", placed))) == bool(label)


def test_a_player_in_a_wall_is_stuck_but_a_doll_is_not():
    in_wall = crowd(start=(10, 128, 1))
    assert places(found(in_wall)[0]) == [("thing", 0, "player in a wall")]
    assert rules(in_wall, "boom") == []
    assert rules(crowd((10, 128, 1))) == []


def test_monsters_that_are_held_on_purpose():
    assert rules(crowd((400, 128, IMP), far=area(0, 0, tag=1), special=2, tag=1)) == []
    assert rules(crowd((256, 128, IMP), flags=1)) == []  # a railing
    for sector in (0, 1):
        packed = [(1064, 64, IMP)] * 3
        assert rules(plan(rooms() + square(1000, 0, 128, sector), things=packed)) == []


@pytest.mark.parametrize(
    ("y", "patch", "expected"),
    [
        (245, f"Width = {8 << 16}", []),
        (245, "Bits = SHOOTABLE+NOCLIP", []),
        (245, "Speed = 0", []),
        (245, "Hit points = 5", ["stuck-thing"]),
        (220, f"Width = {64 << 16}", ["stuck-thing"]),
    ],
)
def test_dehacked_gives_monsters_their_sizes(y, patch, expected):
    assert rules(crowd((128, y, IMP)) + dehacked(f"Thing 12\n{patch}\n"), "boom") == expected


@pytest.mark.parametrize("other", [53, BARREL, DEMON])
def test_zdooms_monsters_walk_out_of_things_but_not_out_of_walls(other):
    lumps = crowd((180, 128, IMP), (180, 128, other))
    assert (rules(lumps, "boom"), rules(lumps, "zdoom")) == (["stuck-thing"], [])
    assert rules(crowd((128, 245, IMP)), "zdoom") == ["stuck-thing"]


# large-savegame


def heavy(spare_sectors):
    """With 9 spare sectors, its saved game just fits."""
    things = [(200, 200, 2014)] * 1147 + [(200, 200, 2014, 4), (200, 200, 2014, 23)]
    things += [(30, 30, 1), (30, 90, 2), (30, 200, 11)]
    lumps = plan(rooms({}, {}), [area(special=x) for x in (1, 8, 17)], things)
    return s.extended(lumps, "SECTORS", area(0, 0, special=14) + area() * spare_sectors)


def test_a_saved_game_is_measured_on_each_skill():
    assert rules(heavy(9)) == []
    [finding] = found(heavy(10))
    assert finding.what == "a saved game of MAP01 takes 180,226 bytes on hard skills"
    assert rules(heavy(10), "limit-removing") == []


@pytest.mark.parametrize("spare", [9, 10])
def test_a_saved_game_is_too_large_exactly_when_chocolate_doom_quits(spare, tmp_path):
    run, _ = saved(heavy(spare), tmp_path, skill=3)
    assert ("Savegame buffer overrun" in run.output) == (not run.ok) == bool(found(heavy(spare)))


# drawsegs


def slatted(count):
    """The player faces a red wall that fills the view, in that many pieces. The last is wide."""
    corners = [(-64, 400), *((320, 400 if n == 0 else 319 - 2 * n) for n in range(count))]
    lines = ring([*corners, (320, -400), (-64, -400)], middle="RED")
    lines[-1]["special"] = 11
    red = s.textures({"RED": (64, 128, [("REDP", 0, 0)])}) + ranged("PP", [("REDP", solid(176))])
    return plan(lines, start=(0, 0, 1)) + red


def test_the_walls_past_the_last_drawseg_are_marked():
    assert rules(slatted(256)) == []
    [finding] = found(slatted(257))
    assert (
        finding.what == "the view from the start of MAP01 needs 257 drawsegs, and loses 1 linedef"
    )
    assert places(finding) == [("linedef", 257, "")]
    assert rules(slatted(257), "limit-removing") == []


@pytest.mark.parametrize("count", [256, 257])
def test_drawsegs_run_out_exactly_when_chocolate_doom_leaves_a_hole(count, tmp_path):
    wad = write_wad(tmp_path / "a.wad", slatted(count))
    row = engine.chocolate("-file", wad, frames=1).frame[70].astype(int)
    is_red = (row[:, 0] > 64) & (row[:, 1:].max(axis=1) < 16)
    assert np.all(is_red) == (not found(slatted(count)))


def colonnade(count):
    """The player faces a wall with that many niches in it."""
    lines, top = [], 500
    for y in range(330, 330 - 20 * count, -20):
        lines += [line((400, top), (400, y)), line((400, y), (400, y - 10), 0, 1)]
        lines += ring([(400, y), (410, y), (410, y - 10), (400, y - 10)], 1)[:3]
        top = y - 10
    lines += ring([(400, top), (400, -500), (-100, -500), (-100, 500), (400, 500)], special=11)[:4]
    return plan(lines, start=(0, 0, 1))


def test_solidsegs_run_out_exactly_when_chocolate_doom_quits(tmp_path):
    maps = [colonnade(count) for count in (32, 33, 36)]  # the nodes' order matters too
    runs = [engine.chocolate("-file", write_wad(tmp_path / "a.wad", x)) for x in maps]
    assert {run.ok for run in runs} == {True, False}
    assert [rules(x) for x in maps] == [[] if run.ok else ["solidsegs"] for run in runs]
    assert rules(maps[-1], "limit-removing") == []


def test_damaged_and_empty_maps_are_survived():
    rng = random.Random(25)
    lines = rooms({"special": 26}, {"special": 97, "tag": 1, "bare": ["lower"]})
    things = [(128, 250, IMP), (128, 250, DEMON), (400, 128, DESTINATION)]
    sound = plan(with_bare(lines, 3), [area(), SHUT, area(64, tag=1)], things)
    seen = set()
    for _ in range(60):
        lumps = dict(sound)
        name = rng.choice(["THINGS", "LINEDEFS", "SIDEDEFS", "VERTEXES", "SECTORS"])
        data = bytearray(lumps[name])
        for _ in range(rng.randrange(8)):
            data[rng.randrange(len(data))] = rng.choice([0, 1, 0x7F, 0x80, 0xFF])
        lumps[name] = bytes(data[: rng.choice([0, 30, None, None, None])])
        seen.update(rules(list(lumps.items()), rng.choice(list(TARGETS))))
    assert seen >= {"missing-key", "dead-tag", "bare-wall", "stuck-thing"}
