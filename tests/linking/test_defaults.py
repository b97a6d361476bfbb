"""With nothing set, a build is right or it stops."""

import struct

import numpy as np
import pytest

import wadpipe
from support import wads
from support.projects import GAME, errors_of, flat_png, names, noise, png, wav, whole
from support.scenes import animated, flats, look_of, pack, song, used_by, wall_of
from support.zips import unzipped


def room(slot="MAP01", walls="WALL1", floor="FLOOR1", ceiling="CEIL1"):
    return wads.room(slot, walls, floor, ceiling)


RIVALS = {
    "maps/MAP02": lambda n: room("MAP02", f"WALL{n}"),
    "flats/GOO": lambda n: flats(GOO=n),
    "textures/T": lambda n: pack({"T": whole(f"P{n}")}),
    "patches/P1": lambda n: pack({}, P1=10 + n),
    "sprites/POSSA0": lambda n: wads.ranged("SS", [("POSSA0", noise(n))]),
    "DSPISTOL": lambda n: [("DSPISTOL", wav(count=100 * n))],
}


@pytest.mark.parametrize("name", RIVALS)
def test_two_wads_that_differ_stop_the_build_until_a_policy_is_chosen(project, name):
    sources = RIVALS[name](1), RIVALS[name](2)
    [found] = errors_of(project.merge, *sources)
    assert (found.rule, name in found.what) == ("conflict", True)
    assert "conflicts: rename" in found.fix
    assert "conflicts: last" in found.fix
    assert not project.output.exists()
    assert project.merge(*sources, conflicts="last") == project.merge(sources[1])


def test_titles_and_text_only_warn(project):
    project.merge(*([("TITLEPIC", noise(n)), ("CREDITS", b"%d" % n)] for n in (1, 2)))
    assert project.rules() == ["conflict", "conflict"]


def test_a_clash_is_no_loss_if_both_are_pruned_or_the_authors_file_replaces_both(project):
    assert "GOO" not in names(project.merge(room("MAP02"), flats(GOO=1), flats(GOO=2), prune=True))
    project.write({"src/flats/goo.png": flat_png(3)})
    lumps = project.build("sources: [{wad: b.wad}, {wad: c.wad}, {folder: src}]")
    assert dict(lumps)["GOO"] == wads.flat(3)


@pytest.mark.parametrize("kind", ["flats", "textures"])
def test_frames_play_in_numeric_order(project, kind):
    project.write({f"src/{kind}/goo{n}.png": flat_png(n) for n in (*range(1, 14), 100)})
    row = f"{kind[:-1]}: [GOO1, GOO12]"
    lumps = project.build(f"target: boom\nsources: [{{folder: src}}]\nanimations: [{{{row}}}]")
    order = names(lumps) if kind == "flats" else list(wads.read_textures(lumps))
    assert order[order.index("GOO1") :][:12] == [f"GOO{n}" for n in range(1, 13)]


def test_a_wads_own_order_of_frames_stays(project):
    source = flats(GOO1=1, GOO3=3, GOO2=2, GOO4=4) + animated((0, "GOO1", "GOO4", 8))
    order = [x for x in names(project.merge(source, target="boom")) if x.startswith("GOO")]
    assert order == ["GOO1", "GOO3", "GOO2", "GOO4"]


def test_five_rotations_are_mirrored_into_eight(project):
    project.write({f"sprites/trooa{n}.png": png(n, offset=(4, 8)) for n in range(1, 6)})
    found = wads.between(project.build(ranges="complete"), "S_START", "S_END")
    imp = {name: data for name, data in found if name.startswith("TROO")}
    assert sorted(imp) == ["TROOA1", "TROOA2A8", "TROOA3A7", "TROOA4A6", "TROOA5"]
    assert not set(imp.values()) & {data for _, data in GAME}


def map_with_art(slot, seed):
    return [
        *room(slot, ["MINE", "WALL2"] * 2, "GOO"),
        *pack({"MINE": whole("A"), "SPARE": whole("B")}, A=seed, B=seed + 1, P2=seed + 2),
        *flats(GOO=seed, UNUSED=9),
        ("D_RUNNIN", song(seed)),
        ("TITLEPIC", noise(seed)),
    ]


def test_each_map_wad_brings_what_its_map_uses_and_changes_no_other_map(project):
    first, second = map_with_art("MAP01", 10), map_with_art("MAP01", 20)
    plain = room("MAP03", "WALL2")
    project.write({"maps/map01.wad": first, "maps/map02.wad": second, "maps/map03.wad": plain})
    lumps = project.build()
    for slot, source in (("MAP01", first), ("MAP02", second), ("MAP03", plain)):
        assert look_of(GAME[11:] + lumps, slot) == look_of(GAME[11:] + source, source[0][0])
    assert (dict(lumps)["D_RUNNIN"], dict(lumps)["D_STALKS"]) == (song(10), song(20))
    assert {"UNUSED", "B", "TITLEPIC", "UMAPINFO"}.isdisjoint(names(lumps))


def test_the_authors_own_files_win_over_what_a_map_wad_carries(project):
    files = {"flats/goo.png": flat_png(3), "music/d_runnin.mus": song(4)}
    lumps = project.write({"maps/map01.wad": map_with_art("MAP01", 10), **files}).build()
    assert dict(lumps)[used_by(lumps, "MAP01")[1][0]] == wads.flat(3)
    assert dict(lumps)["D_RUNNIN"] == song(4)


def test_a_map_wads_music_changers_and_sky_follow_it_to_its_slot(project):
    source = [*room(), *pack({}, P5=30), ("MUSINFO", b"MAP01 1 D_B"), ("D_B", song(2))]
    project.write({"maps/map15.wad": source, "lumps/musinfo.txt": "MAP02 1 D_C"})
    lumps = dict(project.build(target="boom"))
    assert lumps["MUSINFO"].split() == b"MAP02 1 D_C MAP15 1 D_B".split()
    assert lumps["D_B"] == song(2)
    sky = lumps["UMAPINFO"].decode().split('"')[1]
    assert (wall_of(lumps.items(), sky) == wads.read_picture(noise(30))[0]).all()


def test_a_pk3_gets_a_map_wads_art_where_the_engine_looks(project):
    project.write({"src/maps/map01.wad": [*room(floor="GOO"), *flats(GOO=5)]})
    output = project.folder / "out.pk3"
    wadpipe.build(project.folder / "src", output, iwad=project.iwad, check=False)
    assert unzipped(output)["flats/GOO.lmp"] == wads.flat(5)


@pytest.fixture
def skies(project):
    """A game whose SKY1 is drawn from RSKY1, as Doom II's is."""
    tables = wads.texture_lumps({"AASHITTY": whole("P0"), "SKY1": (256, 128, [("RSKY1", 0, 0)])})
    rest = [each for each in GAME if each[0] not in ("TEXTURE1", "PNAMES")]
    wads.write_wad(project.iwad, [*rest, *tables, ("RSKY1", wads.solid(1, 256))], b"IWAD")
    return project


@pytest.mark.parametrize("target", ["vanilla", "boom"])
@pytest.mark.parametrize("folder", ["patches", "textures"])
def test_a_wide_sky_is_shown_whole(skies, folder, target):
    rows = np.random.default_rng(1).integers(0, 240, (128, 1024))
    picture = wads.picture(rows)
    if folder == "textures" and target == "vanilla":  # a finished lump is never cut into strips
        rows = rows[:, :448]
        picture = wads.picture(rows)
    lumps = skies.write({f"{folder}/rsky1.lmp": picture}).build(target=target)
    assert (wall_of(GAME + lumps, "SKY1") == rows).all()
    patches = [dict(lumps)[name] for name, _, _ in wads.read_textures(lumps)["SKY1"][2]]
    assert target == "boom" or max(map(len, patches)) <= 0x10000
    assert sum(struct.unpack_from("<H", each)[0] for each in patches) == rows.shape[1]


def test_a_wide_sky_with_no_game_to_widen_it_in_stops(project):
    project.write({"patches/rsky1.lmp": wads.solid(1, 512)})
    [found] = errors_of(project.build, iwad=None)
    assert (found.rule, "512" in found.what) == ("needs-iwad", True)


def test_a_loose_patch_in_a_map_wad_repaints_only_that_maps_walls(project):
    source = [*room("MAP01", "WALL1"), ("P1", noise(9))]
    lumps = project.write({"maps/map01.wad": source, "maps/map02.wad": room("MAP02")}).build()
    assert look_of(GAME[11:] + lumps, "MAP01") == look_of(GAME[11:] + source, "MAP01")
    assert look_of(GAME[11:] + lumps, "MAP02") == look_of(GAME, "MAP01")


@pytest.mark.parametrize("target", ["boom", "zdoom"])
def test_a_map_wads_mapinfo_comes_along_where_it_is_read_and_is_named_where_not(project, target):
    info = "MAPINFO", b'map MAP01 "A" { next = "MAP09" music = "D_A" }'
    project.write({"maps/map05.wad": [*room(), info, ("D_A", song(1))]})
    lumps = dict(project.build(target=target))
    if target == "boom":
        assert project.rules() == ["renamed-map", "left-out"]
    else:
        assert lumps["MAPINFO"].split()[1] == b"MAP05"
        assert (b'next = "MAP06"' in lumps["MAPINFO"], lumps["D_A"]) == (True, song(1))


def test_the_projects_song_wins_over_one_that_a_map_wads_umapinfo_names(project):
    source = [*room(), ("UMAPINFO", b'MAP MAP01 { music = "D_A" }'), ("D_A", song(1))]
    project.write({"maps/map01.wad": source, "music/d_runnin.mus": song(2)})
    assert names(project.build(target="boom"))[11:] == ["D_RUNNIN"]


def test_the_projects_umapinfo_may_name_what_each_map_wad_holds(project):
    files = {f"maps/map0{n}.wad": [*room(f"MAP0{n}"), ("D_A", song(n))] for n in (1, 2)}
    info = 'MAP MAP01 { music = "D_A" }\nMAP MAP02 { music = "D_A" }'
    lumps = dict(project.write({**files, "lumps/umapinfo.txt": info}).build(target="boom"))
    assert [lumps[x] for x in lumps["UMAPINFO"].decode().split('"')[1::2]] == [song(1), song(2)]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [("rename: {GOO: OOZE}", ["OOZE"]), ("exclude: [GOO, ANIMATED]", []), ("only: [maps]", [])],
)
def test_a_sources_keys_apply_to_the_art_in_its_map_wads(project, keys, expected):
    damaged = [("ANIMATED", b"\0" * 5)] * (not expected)
    project.write({"src/maps/map01.wad": [*room(floor="GOO"), *flats(GOO=1), *damaged]})
    lumps = project.build(f"sources: [{{folder: src, {keys}}}]")
    assert (names(lumps)[12:-1], project.rules()) == (expected, [])
    assert used_by(lumps, "MAP01")[1][0] == (expected or ["GOO"])[0]
