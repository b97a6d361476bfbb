"""The engines play through lists of levels."""

import json
import shutil
import struct

import numpy as np
import pytest
from PIL import Image

import wadpipe
from support import campaigns, engine, judges, wads
from support.campaigns import PRESS, moves, random_campaign, room, route
from support.levels import box, drawn
from support.projects import write
from support.zdoom import maps_entered

WALK_OVER_EXIT, ARACHNOTRON = 52, 68
PORTS = engine.JUDGES["boom"]


def built(folder, levels, target="boom", iwad="freedoom2.wad", **more):
    recipe = {"iwad": str(judges.iwad(iwad)), "target": target, "levels": levels, **more}
    write(folder, {"room.wad": room(secret=True), "wadpipe.yaml": json.dumps(recipe, indent=1)})
    return wadpipe.build(folder, strict=True).output


def decoys(folder, episodic):
    """Stand-ins for the IWAD's maps. They can be finished, so an exit into one is seen."""
    slots = [f"E{e}M{m}" for e in (1, 2, 3) for m in range(1, 10)] if episodic else []
    slots = slots or [f"MAP{number:02}" for number in range(1, 33)]
    return wads.write_wad(folder / "decoys.wad", [x for slot in slots for x in room(slot)])


def walks(stops):
    """Between them they take every exit: (first slot, whether by its secret exit)."""
    led_to = {stop.next for stop in stops.values()}
    return [(x, False) for x in stops if x not in led_to] + [(x, True) for x in stops]


CAMPAIGNS = [(3, 7, False), (2, 4, False), (3, 9, True), (4, 4, True)]


@pytest.mark.parametrize("judge", [*PORTS, "zdoom"])
@pytest.mark.parametrize(("seed", "length", "episodic"), CAMPAIGNS)
def test_every_exit_leads_where_the_list_says(tmp_path, judge, seed, length, episodic):
    stops = random_campaign(seed, length, episodic=episodic)
    iwad = "freedoom1.wad" if episodic else "freedoom2.wad"
    levels = [stop.keys for stop in stops.values()]
    output = built(tmp_path, levels, "zdoom" if judge == "zdoom" else "boom", iwad)
    files = [decoys(tmp_path, episodic), output]
    for first, secret in walks(stops):
        expected = route(stops, first, secret=secret)
        tics = moves(secret=secret, levels=len(expected))
        assert played(judge, files, first, tics, iwad) == expected, (first, secret)


def played(judge, files, first, tics, iwad="freedoom2.wad"):
    if judge == "zdoom":
        return maps_entered(files, first, tics, judges.iwad(iwad))
    episode, level = (1, first[3:]) if first.startswith("MAP") else (first[1], first[3])
    start = {"episode": int(episode), "level": int(level), "iwad": judges.iwad(iwad)}
    run = PORTS[judge]("-file", *files, "-levelstat", "-nodraw", tics=tics, **start)
    assert run.ok, run.output
    return run.finished


@pytest.mark.parametrize("judge", [*PORTS, "zdoom"])
def test_a_long_list_runs_through_the_games_stories_and_past_map30(tmp_path, judge):
    target = "zdoom" if judge == "zdoom" else "boom"
    output = built(tmp_path, [{"wad": "room.wad"}] * 32, target)
    expected = [f"MAP{number:02}" for number in (*range(1, 31), 33, 34)]
    files, tics = [decoys(tmp_path, False), output], moves(secret=False, levels=32)
    assert played(judge, files, "MAP01", tics) == expected
    if judge == "zdoom":  # where nobody turns a page, any story would stop the game
        assert maps_entered(files, "MAP01", tics, turns_pages=False) == expected


def test_zdoom_stops_for_a_story(tmp_path):
    levels = [{"wad": "room.wad"}, {"wad": "room.wad", "story": "Wait."}, {"wad": "room.wad"}]
    files, tics = [built(tmp_path, levels, "zdoom")], moves(secret=False, levels=3)
    assert maps_entered(files, "MAP01", tics, turns_pages=False) == ["MAP01", "MAP02"]


@pytest.mark.parametrize("secret", [False, True])
@pytest.mark.parametrize("judge", PORTS)
def test_either_exit_reaches_the_ending_picture(tmp_path, judge, secret):
    Image.new("RGB", (320, 200), (0, 0, 255)).save(tmp_path / "end.png")
    output = built(tmp_path, [{"wad": "room.wad", "story": "So it ends.", "end": "end.png"}])
    tics = engine.IDLE * 12 + campaigns.TURN_LEFT * secret + PRESS * 14
    frame = PORTS[judge]("-file", output, tics=tics, frames=1).frame
    assert np.abs(frame[len(frame) // 2, frame.shape[1] // 2].astype(int) - (0, 0, 255)).max() < 9


@pytest.mark.parametrize("judge", PORTS)
def test_a_moved_map07_still_raises_its_floor(tmp_path, judge):
    """The player stands in a pit with tag 667. Once it has risen, they can walk to the exit."""
    level = drawn([*box(0, 0, 1024), *box(64, 192, 128, 1, 0)], (128, 256))
    sector = struct.pack("<2h8s8s3h", -32, 128, b"FLOOR0_1", b"CEIL1_1", 255, 0, 667)
    level["SECTORS"] = level["SECTORS"][:26] + sector
    level["SIDEDEFS"] = level["SIDEDEFS"].replace(b"STARTAN3-", b"STEP1\0\0\0-")
    far_side = 6 * 14 + 6  # the special of the pit's east line
    lines = level["LINEDEFS"]
    level["LINEDEFS"] = lines[:far_side] + struct.pack("<h", WALK_OVER_EXIT) + lines[far_side + 2 :]
    level["THINGS"] += struct.pack("<5h", 400, 256, 0, ARACHNOTRON, 7)
    weak = "Patch File for DeHackEd v3.0\n\nThing 21\nHit points = 1\n"
    write(tmp_path, {"a.wad": [("MAP07", b""), *level.items()], "weak.deh": weak})
    output = built(tmp_path, [{"wad": "a.wad"}], sources=[{"lumps": "weak.deh"}])
    walk = engine.IDLE * 150 + bytes([25, 0, 0, 0]) * 50
    assert played(judge, [output], "MAP01", engine.IDLE * 40 + walk) == []
    assert played(judge, [output], "MAP01", engine.IDLE * 20 + engine.FIRE * 20 + walk) == ["MAP01"]


@pytest.mark.parametrize("block", ['{ next = "MAP09" cluster = 8 }', "\nnext MAP09\ncluster 8"])
def test_zdoom_follows_the_list_from_an_entrys_own_block(tmp_path, block):
    write(
        tmp_path, {"own.wad": [*room(secret=True), ("MAPINFO", f'map MAP01 "A" {block}'.encode())]}
    )
    own = {"wad": "own.wad", "title": "New", "author": "Me"}
    levels = [own, own | {"story": "Wait.", "episode": "Two"}, own | {"end": "CREDIT"}]
    files = [decoys(tmp_path, False), built(tmp_path, levels, "zdoom")]
    tics = moves(secret=True, levels=4)
    assert maps_entered(files, "MAP01", tics) == ["MAP01", "MAP02", "MAP03"]
    assert maps_entered(files, "MAP01", tics, turns_pages=False) == ["MAP01", "MAP02"]


@pytest.mark.parametrize("judge", PORTS)
@pytest.mark.parametrize("way", ["sector", "boss"])
def test_the_last_level_ends_by_a_secret_exit_that_is_no_line(tmp_path, judge, way):
    if way == "sector":
        sector = struct.pack("<2h8s8s3h", 0, 128, b"FLOOR0_1", b"CEIL1_1", 255, 0x1060, 0)
        entry = room(SECTORS=sector)
    else:
        action = b"map MAP01 { bossaction = Fatso, 51, 0 }"
        entry = [*wads.room(things=[(200, 256, 0, 67)]), ("UMAPINFO", action)]
    weak = "Patch File for DeHackEd v3.0\n\nThing 9\nHit points = 1\n"
    write(tmp_path, {"a.wad": entry, "weak.deh": weak})
    levels = [{"wad": "room.wad"}, {"wad": "a.wad"}]
    output = built(tmp_path, levels, complevel="mbf21", sources=[{"lumps": "weak.deh"}])
    tics = engine.IDLE * 16 + engine.FIRE * 6 + engine.IDLE * 110 + moves(secret=False, levels=3)
    args = "-file", output, "-levelstat", "-nodraw"
    assert PORTS[judge](*args, tics=tics, level=2, mbf21=True).finished == ["MAP02"]


@pytest.mark.parametrize("judge", PORTS)
def test_a_last_level_with_no_intermission_reaches_its_secret_level(tmp_path, judge):
    block = b"map MAP01 { nointermission = true }"
    write(tmp_path, {"a.wad": [*room(secret=True), ("UMAPINFO", block)]})
    levels = [{"wad": "a.wad", "secret": "MAP31"}, {"wad": "room.wad", "slot": "MAP31"}]
    files = [built(tmp_path, levels)]
    assert played(judge, files, "MAP01", moves(secret=True, levels=2)) == ["MAP01", "MAP31"]


def test_crispy_tells_the_story_in_final_doom(tmp_path):
    iwad, frames = shutil.copy(judges.iwad(), tmp_path / "tnt.wad"), []
    for text in ("AAAA", "WWWW"):
        levels = [{"wad": "room.wad", "slot": "MAP06", "story": text}, {"wad": "room.wad"}]
        recipe = {"iwad": "tnt.wad", "target": "limit-removing", "levels": levels}
        write(tmp_path, {"room.wad": room(), "wadpipe.yaml": json.dumps(recipe)})
        args = "-file", wadpipe.build(tmp_path).output
        tics = engine.IDLE * 12 + PRESS * 8 + engine.IDLE * 70
        frames.append(engine.crispy(*args, iwad=iwad, level=6, frames=1, tics=tics).frame)
    assert (frames[0] != frames[1]).any()


def test_zdoom_stops_for_the_story_of_the_projects_cluster(tmp_path):
    script = 'cluster 1 { exittext = "Wait." } cluster 2 { }'
    for number, cluster in ((1, 1), (2, 1), (3, 2)):
        script += f'\nmap MAP0{number} "A" {{ sky1 = "SKY1" cluster = {cluster} }}'
    write(tmp_path, {"MAPINFO.txt": script})
    output = built(tmp_path, [{"wad": "room.wad"}] * 3, "zdoom", sources=[{"lumps": "MAPINFO.txt"}])
    tics = moves(secret=False, levels=3)
    assert maps_entered([output], "MAP01", tics, turns_pages=False) == ["MAP01", "MAP02"]
