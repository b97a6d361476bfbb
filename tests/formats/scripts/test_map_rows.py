"""The text lumps that have rows for maps, each by itself."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wadpipe.engine.games import DOOM2
from wadpipe.formats.demo_slots import move_demo
from wadpipe.formats.errors import FormatError, ScriptError
from wadpipe.formats.scripts.musinfo import Song, read_musinfo
from wadpipe.formats.scripts.table import SCRIPTS
from wadpipe.formats.scripts.umapinfo import read_umapinfo, umapinfo_faults

MOVE = {"map": {"MAP01": "MAP05"}, "lump": {"D_A": "D_B"}, "wall": {"NIGHT": "DUSK"}}


def renamed(name, text, names=MOVE):
    return SCRIPTS[name].language.rewrite(text, names)


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_umapinfo_keeps_each_fields_line(end):
    text = end.join([b"// a note", b"map map01 {", b'/* x */ Music = "A"', b"partime = 1 }"])
    [block] = read_umapinfo(text)
    assert (block.name, block.line) == ("MAP01", 2)
    assert block.fields == [("music", ('"A"',), 3), ("partime", ("1",), 4)]


@pytest.mark.parametrize(
    "line",
    ["levelname = Hangar", 'partime = "9"', 'next = "THE END"', 'music = "D_TOO_LONG"', "music"],
)
def test_a_umapinfo_fault_has_its_line(line):
    [fault] = umapinfo_faults(f'MAP MAP01 {{\n author = "A \\"B\\""\n {line} }}'.encode())
    assert fault.line == 3


def test_musinfo_is_read_as_the_engines_read_it():
    songs, faults = read_musinfo(b"; note\nmap01 1 d_a\n99 D_B\nMAP02\n2 MUS_C\nMAP01\n3 D_D")
    assert songs == [Song("MAP01", 1, "D_A", 2), Song("MAP02", 2, "MUS_C", 5)]
    assert [fault.line for fault in faults] == [3, 6]


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        (
            "ZMAPINFO",
            'map MAP01 "MAP01" { // mine\n music = "D_A"\n sky1 = "NIGHT", 0 }\n'
            'map MAP02 "B" { next = "map01" }\nepisode MAP01 {}',
            'map MAP05 "MAP01" { // mine\n music = "D_B"\n sky1 = "DUSK", 0 }\n'
            'map MAP02 "B" { next = "MAP05" }\nepisode MAP05 {}',
        ),
        (
            "MAPINFO",
            'map 1 "A"\ncluster 1\nmap 2 "B"\nnext 1',
            'map 5 "A"\ncluster 1\nmap 2 "B"\nnext 5',
        ),
        ("MAPINFO", 'map 1 "A"\nwarptrans 1\nnext 1', 'map 5 "A"\nwarptrans 1\nnext 1'),
        (
            "EMAPINFO",
            "[map01]\nskyname = NIGHT\n[MAP02]\nnextlevel = MAP01",
            "[MAP05]\nskyname = DUSK\n[MAP02]\nnextlevel = MAP05",
        ),
        ("SNDINFO", "$MAP 1 d_a ; song\nPlop plop1\n", "$MAP 5 D_B ; song\nPlop plop1\n"),
        ("MUSINFO", "MAP01\n1 D_A ; a\nMAP02\n1 D_C\n", "MAP05\n1 D_B ; a\nMAP02\n1 D_C\n"),
    ],
)
def test_a_rename_changes_the_names_and_nothing_else(name, before, after):
    assert renamed(name, before.encode()).decode() == after


@pytest.mark.parametrize(
    ("text", "line"),
    [('map MAP01 "A"\n{\nnext = "B"', 2), ('map MAP01 "A"\n}', 2), ('\n\nmap MAP01 "A', 3)],
)
def test_a_mapinfo_mistake_has_its_line(text, line):
    with pytest.raises(ScriptError) as caught:
        SCRIPTS["MAPINFO"].language.sections(text.encode())
    assert caught.value.line == line


@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_a_patchs_names_pars_and_songs_move_and_the_rest_stays(end):
    kept = [b"# mine", b"Thing 1", b"Speed = 2", b""]
    rows = [b"Text 17 12", b"level 1: entrywaylevel 1: Pit", b"", b"Text 6 3", b"runninpit", b""]
    rows += [b"[PARS]", b"par 1 90", b"par 2 30", b""]
    text = renamed("DEHACKED", end.join(kept + rows))
    assert text.startswith(end.join(kept))
    sections = SCRIPTS["DEHACKED"].language.sections(text)
    assert {each.subject: (each.value, each.changes_play) for each in sections} == {
        "`Speed` of Thing 1": ("2", True),
        "par time for MAP02": ("30", False),
        "par time for MAP05": ("90", False),
        "text `level 5: the waste tunnels`": ("level 5: Pit", False),
        "text `doom`": ("pit", False),
    }


def test_a_moved_name_too_long_for_its_slot_goes_under_strings():
    patch = b"Text 26 25\nlevel 5: the waste tunnelslevel 5: The Long Way Out\n"
    text = renamed("DEHACKED", patch, {"map": {"MAP05": "MAP09"}})
    assert text.endswith(
        b"*allow-extended-strings*\n[STRINGS]\nHUSTR_9 = level 9: The Long Way Out\n\n"
    )
    assert b"Text" not in text


@pytest.mark.parametrize(
    ("head", "tail"),
    [
        (b"\x02", b"\x01\0\0\0\x80"),
        (b"\x6d\x02", bytes(9)),
        (b"\xca\x1dBoom\xe6\0\x02", bytes(9)),
        (b"\xdd\x1dMBF\xe6\0\x02", bytes(9)),
    ],
)
def test_a_demo_of_any_version_follows_its_map(head, tail):
    moves = {"MAP03": "MAP09"}
    assert move_demo(head + b"\1\3" + tail, moves, DOOM2) == head + b"\1\x09" + tail
    assert move_demo(head + b"\1\4" + tail, moves, DOOM2) == head + b"\1\4" + tail
    assert move_demo(head, moves, DOOM2) == head


WORDS = 'map MAP01 1 { } = " , ; next $map [MAP01] [PARS] [STRINGS] par Text Thing HUSTR_1 flat \\'
WORDS += " texture patch switch pic range warp remap optional : #include NIGHT"
LANGUAGES = list({script.language for script in SCRIPTS.values()})


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*WORDS.split(), "\n", "\n", "\r", "\0", "\xb2"]), max_size=12))
def test_any_text_is_read_or_refused(words):
    text = " ".join(words).encode("latin-1")
    for language in LANGUAGES:
        try:
            sections = language.sections(text)
        except FormatError:
            continue
        assert language.rewrite(text, {}) == text
        assert b"".join(piece.text for piece in language.without(text, [])) == text
        assert all(0 <= each.start <= each.end <= len(text) for each in sections)
        left = language.references(language.rewrite(text, {"wall": {"NIGHT": "DUSK"}}))
        assert ("wall", "NIGHT", "exact") not in left
