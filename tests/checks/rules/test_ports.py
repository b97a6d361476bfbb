"""What the ports add to a map, what only some of them run, and what no mod answers for."""

import pytest

import wadpipe
from support import engine, judges
from support import suspects as s
from support.levels import attempt, compiled, stripped, write_map
from support.suspects_ports import cycle, line, sideless, sixteen, udmf
from support.wads import ranged, read_textures, read_wad, room, solid, texture_lumps, write_wad
from wadpipe.pipeline.check import check


@pytest.fixture
def found(tmp_path):
    def run(lumps, target="boom"):
        return check([write_wad(tmp_path / "a.wad", lumps)], iwad=judges.iwad(), target=target)

    return run


def rules(findings):
    return [f"{each.level[0].upper()} {each.rule}" for each in findings]


def placed(kind, flags):
    return room(THINGS=s.things((64, 256, 0, 1, 7), (200, 256, 0, kind, flags)))


def aimed(special):
    """A line whose tag leads to a sector with a teleport's destination, and to another line."""
    lumps = s.extended(line(special, 1), "THINGS", s.things((300, 256, 0, 14, 7)))
    return s.edited(s.edited(lumps, "SECTORS", 24, 1), "LINEDEFS", 22, 1)


def floor(special):
    return room(SECTORS=s.sector(special=special))


@pytest.mark.parametrize(
    ("make", "target", "rule", "who"),
    [
        (sixteen, "limit-removing", "sprite-name", "Crispy Doom"),
        (s.hexen_room, "limit-removing", "map-format", "Crispy Doom"),
        (s.hexen_room, "boom", "map-format", "dsda-doom (not Woof)"),
        (udmf, "boom", "map-format", "dsda-doom 0.26"),
        (lambda: s.extended_room(b"XGLN"), "boom", "port-nodes", "Woof 12"),
        (lambda: cycle("FLAT1", "FLAT1", 65536), "boom", "bad-animation", "dsda-doom 0.29"),
        (lambda: cycle("FLAT1", "FLAT2", 8), "limit-removing", "ignored-table", "Crispy Doom"),
        (lambda: aimed(271), "limit-removing", "line-special", "Crispy Doom"),
        (lambda: line(2050), "boom", "idle-special", "Woof"),
    ],
)
def test_a_warning_says_who_runs_it(found, make, target, rule, who):
    result, *_ = found(make(), target)
    assert (result.level, result.rule) == ("warning", rule)
    assert who in result.why


def test_udmf_needs_nodes_and_a_namespace_that_the_ports_know(found):
    assert rules(found(s.udmf_room())) == ["W map-format", "E missing-nodes"]
    assert "E map-format" in rules(found(udmf("hexen")))
    assert found(udmf("hexen"), "zdoom") == []


def test_the_nodes_of_a_hexen_map_are_checked(found):
    assert "E bad-nodes" in rules(found(s.edited(s.hexen_room(), "SEGS", 6, 4)))


@pytest.mark.parametrize("magic", [b"XNOD", b"ZNOD"])
def test_extended_nodes_that_are_cut_short_anywhere(found, magic):
    lumps = s.extended_room(magic)
    whole = dict(lumps)["NODES"]
    for size in range(4, len(whole) - 6, 9):
        assert rules(found(room(NODES=whole[:size], SEGS=b"", SSECTORS=b""))) == ["E bad-nodes"]


@pytest.mark.parametrize(
    ("lumps", "idle"),
    [
        (aimed(269), False),
        (line(270, 1), True),
        (line(0x2F7F, 1), True),
        (aimed(0x2F80), False),
        (line(0x8000, 1), True),
        (line(0x6002), True),  # a switch with no tag
        (line(0x6006, 1), True),  # a manual one with nothing behind it
        (s.edited(s.hall(), "LINEDEFS", 6 * 14 + 6, 0x6006), False),
        (floor(0x3FE0 + 17), False),
        (floor(128 + 15), True),
    ],
)
def test_specials_that_do_nothing(found, lumps, idle):
    assert rules(found(lumps)) == ["W idle-special"] * idle


@pytest.mark.parametrize(
    ("lumps", "least"),
    [
        (aimed(271), "vanilla"),
        (line(0, flags=0xFE01), "vanilla"),  # an old editor's spare bits
        (placed(3001, 0x187), "vanilla"),
        (line(85), "boom"),
        (aimed(0x6002), "boom"),
        (line(0, flags=0x201), "boom"),
        (floor(128), "boom"),
        (placed(5001, 7), "boom"),
        (placed(3001, 0x87), "mbf"),
        (aimed(1024), "mbf21"),
        (aimed(0x2F80), "mbf21"),
        (line(0, flags=0x1001), "mbf21"),
        (floor(0x1000), "mbf21"),
    ],
)
def test_complvl_must_cover_what_the_map_uses(found, lumps, least):
    words = ["vanilla", "boom", "mbf", "mbf21"]
    assert found([*lumps, ("COMPLVL", least.upper().encode())]) == []
    for word in words[: words.index(least)][-1:]:
        (result,) = found([*lumps, ("COMPLVL", word.encode())])
        assert (result.rule, result.fix) == ("low-complvl", f"set `complevel: {least}`")


@pytest.mark.parametrize(
    ("text", "is_read"),
    [(b"BOOM", True), (b"boom\r\n", False), (b"\xef\xbb\xbfboom", False), (b"9", False)],
)
def test_complvl_is_read_as_dsda_doom_reads_it(found, tmp_path, text, is_read):
    assert rules(found([("COMPLVL", text)])) == ["W bad-complvl"] * (not is_read)
    assert ("COMPLVL lump: 9" in engine.dsda("-file", tmp_path / "a.wad").output) == is_read


def test_a_one_sided_door_stops_vanilla_only_when_it_is_used(found, tmp_path):
    lumps = s.edited(line(117), "THINGS", 4, 180)  # the player faces it
    assert rules(found(s.edited(lumps, "THINGS", 0, 32), "vanilla")) == ["W one-sided-door"]
    run = engine.chocolate("-file", tmp_path / "a.wad", tics=engine.IDLE * 2 + engine.USE * 2)
    assert not run.ok


def test_a_line_without_sides_takes_new_nodes(found, tmp_path):
    level = compiled(stripped(dict(sideless()[1:])), target="boom")
    assert len(level["SEGS"]) == 4 * 12
    assert rules(found([("MAP01", b""), *level.items()])) == ["W bad-index"]
    path = write_map(tmp_path / "built.wad", level)
    assert all(play("-file", path).ok for play in engine.JUDGES["boom"].values())


def test_for_vanilla_it_takes_them_with_a_warning():
    level, notes = attempt(stripped(dict(sideless()[1:])))
    assert (len(level["SEGS"]), rules(notes)) == (4 * 12, ["W bad-map-index"])


def test_a_marker_among_the_colormaps_is_no_colormap(found):
    assert found(ranged("C", [("MARK", b"")])) == []
    assert rules(found(ranged("C", [("FOG", bytes(99))]))) == ["W lump-size"]


def test_ranges_of_two_kinds_can_nest(found):
    assert found(ranged("PP", ranged("FF", []))) == []


def test_a_mod_answers_for_an_offset_unless_it_only_repeats_one_of_the_iwads_textures(found):
    def offset(name, patch, *more):
        return rules(found([*s.textures({name: (64, 128, [(patch, 0, 8)])}), *more], "vanilla"))

    assert offset("GRAY1", "RW1_4") == []
    assert offset("GRAY1", "RW1_4", ("RW1_4", solid(1, 80, 144))) == []
    assert offset("MINE", "RW1_4") == ["W patch-offset"]
    assert offset("GRAY1", "MINE", ("MINE", solid(1))) == ["W patch-offset"]


def test_lost_texture_knows_a_mod_for_doom_ii(found):
    table = read_textures(s.stock())
    doom2 = dict(list(table.items())[: list(table).index("ZZZFACE9") + 1])
    (result,) = [x for x in found(texture_lumps(doom2)) if x.rule == "lost-texture"]
    assert result.what.startswith("the mod is made for Doom II, and the IWAD is Freedoom")
    (result,) = found(s.textures(drop=["DOORTRAK"]))
    assert "Doom II" not in result.what


def test_a_mod_may_put_its_own_frames_between_an_animations_ends(tmp_path):
    source = write_wad(tmp_path / "a.wad", s.flats("SLIME05", "MINE1", "MINE2", "SLIME08"))
    result = wadpipe.merge([source], tmp_path / "b.wad", iwad=judges.iwad())
    assert "SLIME06" in dict(read_wad(result.output))
    assert rules(result.diagnostics) == []
