import random
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import engine
from support.levels import ORDER, attempt, box, compiled, drawn, members, write_map
from support.wads import name8, room
from support.zdoom import zdoom
from wadpipe.formats.errors import FormatError
from wadpipe.maps.reading import read_map

ROOM = dict(room()[1:])
NO_SCRIPTS = b"ACS\0\x08\0\0\0\0\0\0\0\0\0\0\0"
ALL_SKILLS = " ".join(f"skill{n} = true;" for n in range(1, 6))
SAVED = ("THINGS", "LINEDEFS", "SIDEDEFS", "VERTEXES", "SECTORS")


def on(names):
    return dict.fromkeys(names.split(), True)


def doom(line=(1, 0, 0), thing=7):
    """The room, whose first line has these flags, special and tag."""
    first = struct.pack("<7H", 0, 1, *line, 0, 0xFFFF)
    things = struct.pack("<4hH", 64, 256, 90, 1, thing)
    return ROOM | {"LINEDEFS": first + ROOM["LINEDEFS"][14:], "THINGS": things}


def hexen(line=(1, 0, 0, 0, 0, 0, 0), thing=0x7E7):
    """The same, with flags, special and five arguments."""
    rest = [(1, 0, 0, 0, 0, 0, 0)] * 3
    lines = [
        struct.pack("<3H6B2H", i, (i + 1) % 4, *fields, i, 0xFFFF)
        for i, fields in enumerate([line, *rest])
    ]
    things = struct.pack("<6hH6B", 9, 64, 256, -8, 90, 1, thing, 80, 1, 2, 3, 4, 5)
    return ROOM | {"LINEDEFS": b"".join(lines), "THINGS": things, "BEHAVIOR": NO_SCRIPTS}


def udmf(namespace="doom", top="", thing="", vertex="", linedef="", sidedef="", sector=""):
    """A square room, with more fields in the first block of each kind."""
    text = f'namespace = "{namespace}"; {top}\n'
    text += f"thing {{ x = 64; y = 256; type = 1; {ALL_SKILLS} single = true; {thing} }}\n"
    for i, (x, y) in enumerate([(0, 0), (0, 512), (512, 512), (512, 0)]):
        text += f"vertex {{ x = {x}; y = {y}; {vertex} }}\n"
        text += f"linedef {{ v1 = {i}; v2 = {(i + 1) % 4}; sidefront = {i}; {linedef} }}\n"
        text += f'sidedef {{ sector = 0; texturemiddle = "STARTAN3"; {sidedef} }}\n'
        vertex = linedef = sidedef = ""
    flats = 'texturefloor = "FLOOR0_1"; textureceiling = "CEIL1_1";'
    text += f"sector {{ heightceiling = 128; {flats} {sector} }}\n"
    return {"TEXTMAP": text.encode(), "ENDMAP": b""}


def via_udmf(level, **settings):
    return read_map(members(compiled(level, format="udmf", **settings)))


def test_every_field_of_a_doom_map_has_its_udmf_name():
    side = struct.pack("<2h8s8s8sH", 3, -4, b"UP", b"low\0junk", b"MIDDLE78", 0)
    sector = struct.pack("<2h8s8s3h", -5, 6, b"FLOOR", b"CEIL", 200, 9, 77)
    level = via_udmf(doom((0x255, 62, 7), 0x3A) | {"SIDEDEFS": side * 4, "SECTORS": sector})
    assert level.fields == {"namespace": "Doom"}
    assert level.things.rows == [
        {"x": 64, "y": 256, "angle": 90, "type": 1} | on("skill3 ambush coop")
    ]
    assert level.vertices.rows[1] == {"x": 0, "y": 512}
    assert level.linedefs.rows[0] == (
        {"v1": 0, "v2": 1, "sidefront": 0, "special": 62, "id": 7, "arg0": 7}
        | on("blocking twosided dontpegbottom blocksound passuse")
    )
    assert level.sidedefs.rows[0] == (
        {"offsetx": 3, "offsety": -4, "sector": 0}
        | {"texturetop": "UP", "texturebottom": "low", "texturemiddle": "MIDDLE78"}
    )
    assert level.sectors.rows == [
        {"heightfloor": -5, "heightceiling": 6, "texturefloor": "FLOOR", "textureceiling": "CEIL"}
        | {"lightlevel": 200, "special": 9, "id": 77}
    ]


def test_every_field_of_a_hexen_map_has_its_udmf_name():
    level = via_udmf(hexen((0xE01, 12, 6, 7, 8, 9, 10), 0x551), game="hexen")
    assert level.namespace == "hexen"
    assert level.things.rows == [
        {"id": 9, "x": 64, "y": 256, "height": -8, "angle": 90, "type": 1, "special": 80}
        | {f"arg{n}": n + 1 for n in range(5)}
        | on("skill1 skill2 dormant class2 single dm")
    ]
    assert level.linedefs.rows[0] == (
        {"v1": 0, "v2": 1, "sidefront": 0, "special": 12}
        | {f"arg{n}": n + 6 for n in range(5)}
        | on("blocking repeatspecial impact")
    )


@pytest.mark.parametrize(
    ("game", "line", "fields"),
    [
        ("hexen", (0, 121, 5, 0, 0, 0, 0), {"id": 5}),
        ("doom2", (0, 121, 5, 8, 0, 0, 1), {"id": 261, "clipmidtex": True}),
        ("doom2", (0, 181, 1, 0, 4, 0, 0), {"special": 181, "arg0": 1, "id": 4}),
        ("hexen", (0, 181, 1, 0, 4, 0, 0), {"special": 181, "arg0": 1, "id": 4}),
        ("doom2", (0, 156, 7, 8, 2, 0, 0), {"special": 156, "arg0": 7, "arg2": 2, "id": 8}),
        ("doom2", (0, 190, 7, 3, 0, 0, 0), {"special": 190, "arg0": 7, "arg1": 3, "id": 7}),
        ("doom2", (0, 190, 7, 1, 0, 0, 0), {"special": 190, "arg0": 7, "arg1": 1}),
        ("doom2", (0, 160, 1, 0, 0, 0, 2), {"special": 160, "arg0": 513}),
        ("doom2", (0x9800, 0, 0, 0, 0, 0, 0), on("playeruse passuse blockeverything")),
        ("hexen", (0x9800, 0, 0, 0, 0, 0, 0), {"user_flagbits": 0x9800}),
    ],
)
def test_ids_and_flags_come_out_of_hexen_arguments(game, line, fields):
    row = via_udmf(hexen(line), game=game).linedefs.rows[0]
    row.pop("playercross", None)
    assert row == {"v1": 0, "v2": 1, "sidefront": 0} | fields


@pytest.mark.parametrize(("special", "namespace"), [(12, "hexen"), (9, "zdoom"), (181, "zdoom")])
def test_a_hexen_map_keeps_its_namespace_unless_that_silences_a_special(special, namespace):
    assert via_udmf(hexen((0, special, 1, 0, 0, 0, 0)), game="hexen").namespace == namespace


@pytest.mark.parametrize("settings", [{"format": "udmf"}, {"nodes": "always"}])
def test_an_absurdly_large_binary_map_is_refused(settings):
    _, (fault,) = attempt(ROOM | {"THINGS": bytes(2**22 + 10)}, **settings)
    assert (fault.rule, "MAP01: THINGS" in fault.what) == ("too-large", True)


def test_flags_that_ports_ignore_do_not_come_to_life():
    level = via_udmf(doom((0xFE01, 0, 0), 0x1E7))
    assert "passuse" not in level.linedefs.rows[0]
    assert level.things.flags("friend") == [False]
    assert level.things.flags("coop") == level.things.flags("dm") == [True]
    _, notes = attempt(doom((0x4001, 0, 0)), format="udmf")
    assert [(each.rule, "linedef 0" in each.what) for each in notes] == [
        ("unknown-map-flags", True)
    ]


@pytest.mark.parametrize(
    ("bit", "field"), [(0x400, "midtex3d"), (0x1000, "blocklandmonsters"), (0x2000, "blockplayers")]
)
def test_a_ports_line_flags_go_on_working_in_udmf(bit, field):
    level = via_udmf(doom((bit | 1, 0, 0)))
    assert level.namespace == "zdoomtranslated"
    assert level.linedefs.rows[0][field] is True
    assert via_udmf(doom((bit | 0x801, 0, 0))).namespace == "doom"


def test_strife_has_its_own_flags():
    level = via_udmf(doom((0xA00, 0, 0), 0x68), game="strife")
    assert level.linedefs.rows[0].items() >= on("jumpover transparent").items()
    assert level.things.rows[0].items() >= on("standing ambush strifeally").items()


words, octets = st.integers(0, 0xFFFF), st.integers(0, 255)


@given(st.sampled_from(["doom2", "heretic", "strife"]), st.tuples(words, words, words), words)
def test_any_doom_bits_come_back(game, line, thing):
    level = doom(line, thing)
    back = compiled(compiled(level, format="udmf", game=game), format="doom", nodes="never")
    assert [back[name] for name in SAVED] == [level[name] for name in SAVED]


@pytest.mark.parametrize("special", [0, 1, 5, 12, 121, 156, 160, 181, 190, 208, 215, 222])
@given(st.sampled_from(["doom2", "hexen"]), words, st.tuples(*[octets] * 5), words)
def test_any_hexen_bits_come_back(special, game, flags, args, thing):
    level = hexen((flags, special, *args), thing)
    back = compiled(compiled(level, format="udmf", game=game), format="hexen", nodes="never")
    assert [back[name] for name in SAVED] == [level[name] for name in SAVED]
    assert back["BEHAVIOR"] == NO_SCRIPTS


def test_defaults_fill_a_binary_map_that_plays(tmp_path):
    level = compiled(udmf(linedef="id = -1; arg3 = 0; portflag = false;"), format="doom")
    assert list(level) == ORDER.split()
    assert level["THINGS"] == struct.pack("<5h", 64, 256, 0, 1, 0x67)
    assert level["LINEDEFS"][:14] == struct.pack("<7h", 0, 1, 0, 0, 0, 0, -1)
    assert level["SIDEDEFS"] == ROOM["SIDEDEFS"]
    assert level["SECTORS"] == struct.pack("<2h8s8s3h", 0, 128, b"FLOOR0_1", b"CEIL1_1", 160, 0, 0)
    assert engine.chocolate("-file", write_map(tmp_path / "a.wad", level)).ok


@pytest.mark.parametrize("fields", ["id = 5;", "arg0 = 5;", "id = 5; arg0 = 5;"])
def test_either_id_or_arg0_gives_the_tag(fields):
    level = compiled(udmf(linedef=f"special = 62; {fields}"), format="doom")
    assert struct.unpack_from("<2h", level["LINEDEFS"], 6) == (62, 5)


@pytest.mark.parametrize(
    ("binary", "level", "lost"),
    [
        ("doom", udmf(vertex="x = 0.5;"), "fractions in x (vertex 0)"),
        ("doom", udmf(sector="heightfloor = -40000;"), "heightfloor outside -32768 to 32767"),
        ("doom", udmf(sidedef="scalex_mid = 2.0;"), "the field scalex_mid (sidedef 0)"),
        ("doom", udmf(sidedef="alpha = 0;"), "the field alpha (sidedef 0)"),
        ("doom", udmf(sidedef='texturetop = "a/long.png";'), "the long name 'a/long.png'"),
        ("doom", udmf(thing="height = 8;"), "the field height (thing 0)"),
        ("doom", udmf(thing="skill2 = false;"), "skill2 = false with these other flags"),
        ("doom", udmf(thing='user_flagbits = "x";'), "the value of user_flagbits"),
        ("doom", udmf(linedef='comment = "hi";'), "the field comment (linedef 0)"),
        ("doom", udmf(linedef="id = 1; arg0 = 2;"), "an id that differs from arg0"),
        ("doom", udmf(linedef="arg1 = 2;"), "the field arg1"),
        ("doom", udmf(top="author = 1;"), "the global field author"),
        ("doom", udmf(top="light { }"), "light blocks"),
        ("doom", udmf("zdoom", linedef="special = 12;"), "the zdoom specials 12 (linedef 0)"),
        ("doom", udmf("zdoom", sector="special = 65;"), "the zdoom specials 65 (sector 0)"),
        ("doom", udmf("newport", linedef="special = 1;"), "the newport specials 1"),
        ("doom", udmf("zdoom", linedef="user_flagbits = 4096;"), "the field user_flagbits"),
        ("doom", udmf() | {"BEHAVIOR": b"ACS\0code"}, "the scripts in BEHAVIOR"),
        ("doom", hexen(), "the field special (thing 0)"),
        ("hexen", doom((1, 62, 7)), "the Doom specials 11, 62 (linedef 0 and 1 more)"),
        ("hexen", udmf("hexen", linedef="id = 300;"), "the field id (linedef 0)"),
        ("hexen", udmf("zdoom", linedef="id = 3; special = 100;"), "the field id"),
        ("hexen", udmf("zdoom", linedef="special = 12;"), "a special that nothing triggers"),
        ("hexen", udmf("zdoom", thing="arg1 = 256;"), "arg1 outside 0 to 255 (thing 0)"),
        ("hexen", udmf("zdoom", linedef="playeruse = true; impact = true;"), "the field impact"),
    ],
)
def test_a_loss_is_an_error_that_lists_it_and_comes_with_lumps(binary, level, lost):
    result, [note] = attempt(level, format=binary)
    assert (note.rule, note.level) == ("lossy-map", "error")
    assert note.what.startswith(f"MAP01: the {binary} format cannot hold ")
    assert lost in note.what
    assert result["SEGS"]
    assert ("BEHAVIOR" in result) == (binary == "hexen")


def test_what_is_lost_is_rounded_cut_or_cleared():
    level = udmf(
        "zdoom",
        vertex="x = -0.6; y = 1.5;",
        linedef="special = 11; arg0 = 4; id = 3;",  # a door in ZDoom, but the exit in Doom
        sidedef='texturetop = "ABCDEFGHI";',
    )
    result, [note] = attempt(level, format="doom")
    assert note.what.count(";") == 3
    assert result["VERTEXES"][:4] == struct.pack("<2h", -1, 2)
    assert struct.unpack_from("<2h", result["LINEDEFS"], 6) == (0, 3)
    assert result["SIDEDEFS"][4:12] == b"ABCDEFGH"


def test_a_plain_doom_map_becomes_hexen_with_its_own_nodes(tmp_path):
    plain = doom((1, 0, 7))
    # The room's exit is a special of Doom's, which Hexen's format cannot hold.
    plain["LINEDEFS"] = plain["LINEDEFS"][:48] + bytes(2) + plain["LINEDEFS"][50:]
    level = compiled(plain, format="hexen")
    assert list(level) == [*ORDER.split(), "BEHAVIOR"]
    assert level["LINEDEFS"][:16] == struct.pack("<3H6B2h", 0, 1, 1, 121, 7, 0, 0, 0, 0, 0, -1)
    assert level["BLOCKMAP"] == ROOM["BLOCKMAP"]
    assert compiled(level, format="doom") == plain
    with zdoom(write_map(tmp_path / "a.wad", level)) as play:
        assert len(play().sectors) == 1


@pytest.mark.parametrize("binary", ["doom", "hexen"])
def test_a_tagged_switch_still_works_in_udmf(binary, tmp_path):
    sector = ROOM["SECTORS"][:-2] + struct.pack("<h", 7)
    if binary == "doom":  # raise the floor by 24
        level = doom((1, 15, 7)) | {"THINGS": struct.pack("<5h", 32, 256, 180, 1, 7)}
    else:
        level = hexen((0x401, 23, 7, 16, 24, 0, 0))
        level["THINGS"] = struct.pack("<7h6x", 0, 32, 256, 0, 180, 1, 0x7E7)
    level = compiled(level | {"SECTORS": sector}, format="udmf")
    with zdoom(write_map(tmp_path / "a.wad", level)) as play:
        assert abs(play(tics=80, use=True).sectors[0].floor_height) == 24


def test_scripts_and_unknown_lumps_travel_and_stale_nodes_do_not():
    extras = {"SCRIPTS": b"src", "BEHAVIOR": b"ACS\0code", "MYLUMP": b"?"}
    source = {"TEXTMAP": udmf("zdoom")["TEXTMAP"], "ZNODES": b"XGLN", **extras, "ENDMAP": b""}
    binary = compiled(source, format="hexen")
    assert list(binary) == [*ORDER.split(), "BEHAVIOR", "SCRIPTS", "MYLUMP"]
    back = compiled(binary | {"GL_MAP01": b"", "GL_VERT": b"gNd2"}, format="udmf")
    assert list(back) == ["TEXTMAP", "BEHAVIOR", "SCRIPTS", "MYLUMP", "ENDMAP"]
    assert back.items() >= extras.items()


def crowded(count):
    """Lines with a sidedef each, all alike, of which two are switches."""
    lines = "".join(
        f"linedef {{ v1 = 0; v2 = 1; sidefront = {n}; special = {11 * (n in (5, 6))}; }}"
        "sidedef { sector = 0; }"
        for n in range(4, count)
    )
    return {"TEXTMAP": udmf()["TEXTMAP"] + lines.encode() + b"sidedef { sector = 0; }" * 30_000}


def test_sidedefs_are_shared_only_to_fit_and_never_by_switches():
    level = crowded(3000)
    roomy = compiled(level, format="doom", nodes="never", target="boom")
    assert len(roomy["SIDEDEFS"]) == 33_000 * 30
    tight = compiled(level, format="doom", nodes="never")
    fronts = [front for (front,) in struct.iter_unpack("<10xH2x", tight["LINEDEFS"])]
    assert fronts == [0, 0, 0, 0, 1, 2, 3] + [1] * 2993
    assert tight["SIDEDEFS"] == ROOM["SIDEDEFS"][:30] + (bytes(4) + name8("-") * 3 + bytes(2)) * 3


@pytest.mark.parametrize(
    ("level", "rule", "message"),
    [
        (udmf(linedef="v2 = 4;"), "bad-map-index", "linedef 0 ends at vertex 4, but the last is 3"),
        (udmf(linedef="v1 = -1;"), "bad-map-index", "linedef 0 starts at vertex -1"),
        (udmf(linedef="sidefront = -1;"), "bad-map-index", "linedef 0 has no front sidedef"),
        (udmf(linedef="sideback = 0xFFFFFFFFFFFFFFFF;"), "bad-map-index", "as its back sidedef"),
        (udmf(sidedef="sector = 1;"), "bad-map-index", "sidedef 0 faces sector 1"),
        (udmf(linedef="v1 = 0.5;"), "bad-file", "linedef 0 has v1 = 0.5, which must be a whole"),
        (udmf(thing="ambush = 1;"), "bad-file", "ambush = 1, which must be true or false"),
        (udmf(sector="texturefloor = 1;"), "bad-file", "which must be a string"),
        (udmf(top="vertex { x = 1; }"), "bad-file", "vertex 0 has no y"),
        (udmf(thing="oops"), "bad-file", "line 2, column 131: expected '='"),
        ({"TEXTMAP": b""}, "empty-map", "it has no walls"),
    ],
)
def test_bad_udmf_names_the_map_and_the_record(level, rule, message):
    result, [note] = attempt(level, format="doom")
    assert (result, note.rule, note.level) == ({}, rule, "error")
    assert "MAP01" in note.what
    assert message in note.what


def test_reading_leaves_bad_indices_to_the_caller_but_needs_whole_maps():
    assert read_map(members(udmf(linedef="v2 = 9;"))).linedefs.ints("v2") == [9, 2, 3, 0]
    with pytest.raises(FormatError, match="no LINEDEFS"):
        read_map(members({"THINGS": b""}))


def test_odd_values_give_a_map_or_a_diagnostic():
    rng, outcomes = random.Random(2), set()
    names = "x y v1 sideback sector id special arg0 arg1 arg4 height type angle user_flagbits"
    names = [*names.split(), "texturetop", "friend", "clipmidtex", "playeruse", "lightlevel"]
    values = ["-1", "0", "1", "8", "121", "160", "208", "70000", "1e300", "-0.5", "true", '"x"']
    values += ["0xFFFFFFFFFFFFFFFF", "-9223372036854775809"]
    for _ in range(1500):
        kind = rng.choice(["thing", "vertex", "linedef", "linedef", "sidedef", "sector"])
        fields = "".join(f"{rng.choice(names)} = {rng.choice(values)};" for _ in range(3))
        level = udmf(rng.choice(["doom", "hexen", "zdoom", "other"]), **{kind: fields})
        result, notes = attempt(level, format=rng.choice(["doom", "hexen"]), nodes="never")
        assert result or notes
        outcomes |= {each.rule for each in notes}
    assert outcomes == {"lossy-map", "bad-file", "bad-map-index"}


def test_damaged_binary_maps_give_a_map_or_a_diagnostic():
    rng, outcomes = random.Random(3), set()
    sources = [drawn(box(0, 0, 512) + box(100, 100, 64, 1, 0)), hexen()]
    for _ in range(400):
        level = dict(rng.choice(sources))
        data = bytearray(level[name := rng.choice(SAVED)])
        for _ in range(rng.randint(1, 4)):
            data[rng.randrange(len(data))] = rng.choice([0, 1, 2, 0x7F, 0x80, 0xFF])
        level[name] = bytes(data[: rng.choice([None, None, None, rng.randrange(len(data))])])
        wanted = rng.choice(["keep", "doom", "hexen", "udmf"])
        result, notes = attempt(level, format=wanted, nodes="always")
        assert result or notes
        outcomes |= {each.rule for each in notes}
    assert {"bad-map-index", "lossy-map"} <= outcomes
