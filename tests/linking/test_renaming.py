"""`conflicts: rename`: each map keeps the pixels that it has when built alone over the packs."""

import random

import pytest

from support import wads
from support.projects import (
    GAME,
    GAME_FLATS,
    GAME_PATCHES,
    GAME_TEXTURES,
    errors_of,
    names,
    noise,
    whole,
)
from support.scenes import (
    animated,
    flats,
    look_of,
    pack,
    read_animated,
    switches,
    udmf_room,
    used_by,
)

MOVING = ("FIREBLU", "SW", "SKY", "NUKAGE", "F_SKY", "AASH")


def some(rng, choices, most):
    return rng.sample(sorted(choices), rng.randint(0, most))


def random_source(rng, boom, shared=None):
    """Few names and few pictures, so that sources clash and agree in every way."""

    def free(stock):
        return [name for name in stock if boom or not name.startswith(MOVING)]

    own = ["X", "Y", "Z", "P1", "P2", *(["P3", "P5"] if boom else [])]
    patches = {name: rng.choice([1, 2, 21, 22]) for name in some(rng, own, 3)}
    usable = [*patches, "P0", "P1", "P2"]
    wanted = some(rng, ["TA", "TB", "TC", *free(list(GAME_TEXTURES)[1:])], 3)
    textures = {
        n: (16, 8, [(rng.choice(usable), 0, 0), (rng.choice(usable), 6, 0)]) for n in wanted
    }
    floors = {n: rng.choice([1, 2, 200]) for n in some(rng, ["FA", "FB", *free(GAME_FLATS)[:5]], 3)}
    if {"NUKAGE1", "NUKAGE3"} <= set(floors):
        floors = {n: floors[n] for n in sorted(floors)}
    extra = []
    if boom and rng.random() < 0.4:
        floors |= {f"GOO{n}": rng.choice([3, 4]) + 2 * n for n in (1, 2, 3)}
        extra += animated(
            (0, "GOO1", "GOO3", 8), (0, "NUKAGE1", "NUKAGE3", 8), (1, "FIREBLU1", "FIREBLU2", 8)
        )
    if boom and rng.random() < 0.4:
        textures |= {n: whole(rng.choice(usable)) for n in ("OFF", "ON")}
        extra += switches(("OFF", "ON"), ("SW1BRN1", "SW2BRN1"))
    lumps = pack(textures, **patches) + flats(**floors) + extra
    if shared is None:
        return lumps, set(textures), set(floors)
    walls = rng.choices(sorted({*textures, *shared[0], *list(GAME_TEXTURES)[1:]}), k=4)
    floor, ceiling = rng.choices(sorted({*floors, *shared[1], *list(GAME_FLATS)[:5]}), k=2)
    # Unique marker data, to find the map by wherever it goes.
    make = rng.choice([wads.room, udmf_room, lambda *a: [*wads.room(*a), ("BEHAVIOR", b"ACS\0")]])
    level = make(rng.choice(["MAP01", "MAP02"]), walls, floor, ceiling)
    level[0] = level[0][0], rng.randbytes(8)
    return level + lumps


def slot_of(lumps, source):
    return next(name for name, data in lumps if data == source[0][1])


@pytest.mark.parametrize("seed", range(200))
def test_every_map_keeps_its_pixels_and_a_second_merge_changes_nothing(project, seed):
    rng = random.Random(seed)
    boom = seed % 2 == 1
    flags = {"target": "boom" if boom else "vanilla", "ranges": rng.choice(["partial", "complete"])}
    packs = [random_source(rng, boom) for _ in range(rng.randint(0, 2))]
    shared = [set().union(*(each[n] for each in packs)) for n in (1, 2)]
    entries = [random_source(rng, boom, shared) for _ in range(rng.randint(2, 4))]
    packs = [each[0] for each in packs]
    sources = list(entries)
    for at, each in zip(
        sorted(rng.choices(range(len(entries) + 1), k=len(packs))), packs, strict=True
    ):
        sources.insert(at + packs.index(each), each)
    merged = project.merge(*sources, conflicts="rename", **flags)
    result = project.output.read_bytes()
    commons = [project.merge(*packs, conflicts="rename", **flags)] if packs else []
    for entry in entries:
        # With no packs, the judge is the engine's own way of loading one WAD.
        is_plain = not packs and not any(name.startswith("NUKAGE") for name in names(entry))
        alone = entry if is_plain else project.merge(*commons, entry, conflicts="last", **flags)
        assert look_of(GAME[11:] + merged, slot_of(merged, entry)) == look_of(
            GAME[11:] + alone, entry[0][0]
        )
    for policy in ("rename", "last"):
        project.merge(result, conflicts=policy, **flags)
        assert project.output.read_bytes() == result


def test_a_patch_override_gives_private_copies_of_only_the_textures_in_use(project):
    entry = wads.room("MAP01", "WALL2", "FLOOR1", "CEIL1") + pack({}, P1=9)
    lumps = project.merge(entry, wads.room("MAP02", "WALL2", "FLOOR1", "CEIL1"), conflicts="rename")
    textures = wads.read_textures(lumps)
    [copy] = set(textures) - set(GAME_TEXTURES)
    assert (used_by(lumps, "MAP01")[0][0], used_by(lumps, "MAP02")[0][0]) == (copy, "WALL2")
    assert dict(GAME + lumps)["P1"] == GAME_PATCHES["P1"]


def test_a_new_name_comes_from_the_content_and_is_shared(project):
    entries = [
        wads.room(f"MAP0{n}", floor="GOO") + flats(GOO=c) for n, c in enumerate([1, 2, 3, 2], 1)
    ]
    lumps = project.merge(*entries, conflicts="rename")
    floors = [used_by(lumps, f"MAP0{n}")[1][0] for n in (1, 2, 3, 4)]
    assert floors[0] == "GOO"
    assert floors[1] == floors[3] != floors[2]
    assert (
        used_by(project.merge(entries[0], entries[2], conflicts="rename"), "MAP03")[1][0]
        == floors[2]
    )


def test_udmf_strings_that_are_not_surfaces_are_left_alone(project):
    entries = [udmf_room("MAP01", ["WALL1"], "GOO", "CEIL1") + flats(GOO=n) for n in (1, 2)]
    text = project.merge(*entries, conflicts="rename", target="zdoom")[4][1]
    assert b'comment = "GOO"' in text
    assert b'texturefloor = "GOO"' not in text


def test_a_map_moves_to_a_slot_that_nobody_wants_with_its_luggage(project):
    def entry(slot, mark, *more):
        return [*wads.room(slot, ceiling="F_SKY1", things=[(mark, 9, 0, 2)]), *more]

    info = ("UMAPINFO", b'MAP MAP11 { levelname = "Mine" next = "MAP11" }')
    second = entry("MAP11", 2, ("D_STLKS2", b"MUS\x1a2"), ("CWILV10", noise(2)), info)
    sources = entry("MAP11", 1, ("D_STLKS2", b"MUS\x1a1")), second, entry("MAP12", 3)
    lumps = project.merge(*sources, conflicts="rename", target="boom")
    assert names(lumps)[:33:11] == ["MAP11", "MAP13", "MAP12"]
    found = dict(lumps)
    assert (found["D_STLKS2"], found["D_DOOM2"], found["CWILV12"]) == (
        b"MUS\x1a1",
        b"MUS\x1a2",
        noise(2),
    )
    assert " ".join(found["UMAPINFO"].decode().split()) == (
        'MAP MAP13 { levelname = "Mine" next = "MAP13" skytexture = "SKY1" }'
    )
    project.merge(*sources, conflicts="rename")
    assert project.rules() == ["sky-changed"]


@pytest.mark.parametrize(
    "own",
    [pack({"SW2BRN1": whole("P1")}), flats(NUKAGE2=9)],
    ids=["switch", "animation"],
)
def test_what_the_engine_knows_by_name_can_be_renamed_only_from_boom_up(project, own):
    sources = (
        wads.room("MAP01", "SW1BRN1", "NUKAGE1", "CEIL1") + own,
        wads.room("MAP02", "SW2BRN1", "NUKAGE3", "CEIL1"),
    )
    [problem] = errors_of(project.merge, *sources, conflicts="rename")
    assert (problem.rule, "target: boom" in problem.fix) == ("unrenamable", True)
    allowed = project.merge(*sources, conflicts="rename", allow=["unrenamable"])
    assert look_of(GAME[11:] + allowed, "MAP01") == look_of(
        GAME[11:] + project.merge(*sources), "MAP01"
    )
    lumps = project.merge(*sources, conflicts="rename", target="boom")
    assert not set(names(lumps)) & {"P5", "NUKAGE2"}
    assert wads.read_textures(GAME + lumps).items() >= GAME_TEXTURES.items()
    assert read_animated(lumps) or "SWITCHES" in names(lumps)


@pytest.mark.parametrize(
    "own", [pack({"SW2BRN1": whole("P1")}), flats(NUKAGE2=9)], ids=["switch", "animation"]
)
def test_a_switch_or_animation_that_no_other_map_uses_is_no_clash(project, own):
    user, other = wads.room("MAP01", "SW1BRN1", "NUKAGE1", "CEIL1"), wads.room("MAP02")
    lumps = project.merge(user + own, other, conflicts="rename")
    assert project.rules() == ["animation-changed"]
    assert used_by(lumps, "MAP01") == used_by(user, "MAP01")
    alone = project.merge(user + own)
    assert look_of(GAME[11:] + lumps, "MAP01") == look_of(GAME[11:] + alone, "MAP01")
    # The source that brings it has no use for it, so the other's map keeps the game's.
    lumps = project.merge(user, other + own, conflicts="rename")
    assert project.rules() == ["animation-changed"]
    assert look_of(GAME[11:] + lumps, "MAP01") == look_of(GAME[11:] + user, "MAP01")
    assert not {"ANIMATED", "SWITCHES"} & set(names(lumps))


def test_maps_with_no_slot_left_are_one_error_that_says_so(project):
    sources = [
        [x for n in range(1, 18) for x in wads.room(f"MAP{n:02}", walls)]
        for walls in ("WALL1", "WALL2")
    ]
    [problem] = errors_of(project.merge, *sources, conflicts="rename")
    assert problem.rule == "unrenamable"
    assert "no slot left for MAP16, MAP17" in problem.what


def test_between_packs_the_first_keeps_an_animation(project):
    lumps = project.merge(flats(NUKAGE2=8), flats(NUKAGE2=9), conflicts="rename")
    assert project.rules() == ["animation-changed"]
    assert dict(lumps)["NUKAGE2"] == wads.flat(8)
    assert wads.flat(9) in dict(lumps).values()


def test_a_switch_in_another_editions_table_gives_way(project, monkeypatch):
    monkeypatch.setattr("wadpipe.linking.surfaces._ANOTHER_EDITION", 3)
    table = pack({name: whole("P3") for name in ("SW1BRN1", "SW2BRN1", "WALL1")})
    sources = wads.room("MAP01", "SW1BRN1") + table, wads.room("MAP02", "SW1BRN1")
    lumps = project.merge(*sources, conflicts="rename")
    assert project.rules() == ["animation-changed"]
    assert used_by(lumps, "MAP01")[0][0] == "SW1BRN1"
    assert wads.read_textures(GAME + lumps)["SW1BRN1"] == GAME_TEXTURES["SW1BRN1"]


def test_a_flat_and_a_patch_of_one_name_are_parted(project):
    sources = pack({"T": whole("STEP")}, STEP=1), wads.room(floor="STEP") + flats(STEP=2)
    lumps = project.merge(*sources, conflicts="rename")
    assert names(lumps).count("STEP") == 1
    assert dict(lumps)[used_by(lumps, "MAP01")[1][0]] == wads.flat(2)


def test_a_word_that_may_be_a_renamed_surface_is_reported(project):
    project.merge(flats(GOO=1), [*flats(GOO=2), ("FONTDEFS", b"A goo")], conflicts="rename")
    assert project.rules() == ["stale-reference"]


def test_the_sky_flat_keeps_its_name_whatever_its_pixels(project):
    sources = [wads.room(f"MAP0{n}", ceiling="F_SKY1") + flats(F_SKY1=n) for n in (1, 2)]
    lumps = project.merge(*sources, conflicts="rename")
    assert [used_by(lumps, slot)[1][1] for slot in ("MAP01", "MAP02")] == ["F_SKY1"] * 2
    assert project.rules() == ["conflict"]


def test_the_first_texture_stays_a_way_to_say_no_texture(project):
    entry = wads.room("MAP01", "AASHITTY", "FLOOR1", "CEIL1") + pack({}, P0=9)
    lumps = project.merge(entry, wads.room("MAP02"), conflicts="rename")
    assert used_by(lumps, "MAP01")[0][0] == "AASHITTY"


def heretic_level(slot, song, lump):
    return [*wads.room(slot), (lump, b"MUS\x1a" + song)]


def songs_of(lumps):
    return {name: data[4:] for name, data in lumps if data.startswith(b"MUS\x1a")}


def moved(project, lumps, rename, *, named=False, target="vanilla"):
    project.write({"map.wad": lumps, "heretic.wad": [*wads.room("E1M1"), ("TINTTAB", b"1")]})
    recipe = f"target: {target}\nsources: [{{wad: map.wad, rename: {rename}}}]"
    iwad = str(project.folder / "heretic.wad") if named else None
    return project.build(recipe, iwad=iwad, check=False)


@pytest.mark.parametrize("named", [True, False])
def test_a_moved_heretic_map_takes_its_song(project, named):
    lumps = moved(project, heretic_level("E1M1", b"a", "MUS_E1M1"), "{E1M1: E2M5}", named=named)
    assert songs_of(lumps) == {"MUS_E1M4": b"a"}  # E2M5 has no song of its own


@pytest.mark.parametrize(
    ("rename", "songs"),
    [
        ("{E1M4: E1M2}", ["MUS_E1M2", "MUS_E1M4"]),
        ("{E1M4: E5M5}", ["MUS_E1M4"]),
        ("{E1M4: E1M2, E4M4: E2M5}", ["MUS_E1M2", "MUS_E1M4"]),
        ("{E1M4: E1M2, E4M4: E1M3}", ["MUS_E1M2", "MUS_E1M3"]),
    ],
)
def test_two_maps_that_share_a_song_both_keep_it(project, rename, songs):
    lumps = moved(project, [*wads.room("E4M4"), *heretic_level("E1M4", b"a", "MUS_E1M4")], rename)
    assert songs_of(lumps) == dict.fromkeys(songs, b"a")


def test_a_move_to_a_slot_that_shares_a_song_loses_neither_song(project):
    levels = heretic_level("E1M1", b"a", "MUS_E1M1") + heretic_level("E1M4", b"b", "MUS_E1M4")
    songs = songs_of(moved(project, levels, "{E1M1: E2M5}"))
    assert songs.pop("MUS_E1M4") == b"b"
    assert list(songs.values()) == [b"a"]
    assert "song-changed" in project.rules()


def test_a_displaced_map_passes_over_a_slot_whose_song_is_taken(project):
    first = heretic_level("E1M4", b"a", "MUS_E1M4") + heretic_level("E2M4", b"b", "MUS_E2M4")
    second = heretic_level("E2M4", b"c", "MUS_E2M4")
    lumps = project.merge(first, second, conflicts="rename", iwad=None, check=False)
    assert songs_of(lumps) == {"MUS_E1M4": b"a", "MUS_E2M4": b"b", "MUS_E2M6": b"c"}
    assert "E2M6" in dict(lumps)
