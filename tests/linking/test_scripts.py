"""Text lumps merge as the target's engines read them."""

import pytest

from support import wads
from support.projects import GAME, errors_of, names, noise, whole
from support.scenes import flats, pack


def texts(lumps, name):
    return [" ".join(data.decode().split()) for each, data in lumps if each == name]


@pytest.mark.parametrize("target", ["vanilla", "limit-removing", "boom", "zdoom"])
def test_two_musinfos_become_one(project, target):
    sources = [("MUSINFO", b"MAP03\n1 D_A")], [("MUSINFO", b"MAP04\n1 D_B")]
    assert texts(project.merge(*sources, target=target), "MUSINFO") == ["MAP03 1 D_A MAP04 1 D_B"]


def test_a_mistake_in_a_lump_that_must_be_merged_has_its_file_and_line(project):
    project.write(
        {"a.wad": [("MUSINFO", b"MAP03 1 D_A")], "b/lumps/musinfo.txt": "MAP04\n\n77 D_B"}
    )
    recipe = "{wadpipe: 1, target: boom, sources: [{wad: a.wad}, {folder: b}]}"
    [problem] = errors_of(project.build, recipe)
    assert problem.rule == "unmergeable-script"
    assert problem.where.endswith("musinfo.txt:3 (MUSINFO)")
    assert len(texts(project.build(allow=["unmergeable-script"]), "MUSINFO")) == 2


def test_hexens_lumps_become_one_and_copies_of_the_games_rows_override_nothing(project):
    def lists(first, second):
        maps = f'map 1 "{first}"\nsky1 SKY1 0\nmap 2 "{second}"\n'
        return [
            ("MAPINFO", maps.encode()),
            ("SNDINFO", f"$MAP 1 {first}\n$MAP 2 {second}".encode()),
        ]

    wads.write_wad(project.iwad, [*GAME, ("TINTTAB", b"0"), *lists("A", "B")], b"IWAD")
    lumps = project.merge(lists("X", "B"), lists("A", "Y"), conflicts="error")
    assert texts(lumps, "MAPINFO") == ['map 1 "X" sky1 SKY1 0 map 2 "Y"']
    assert texts(lumps, "SNDINFO") == ["$MAP 1 X $MAP 2 Y"]


@pytest.mark.parametrize(
    ("policy", "kept"), [("first", "endcast = true"), ("last", 'next = "MAP09"')]
)
def test_an_ending_and_a_next_map_never_combine(project, policy, kept):
    sources = [
        [("UMAPINFO", b"MAP MAP08 { %b }" % x)] for x in (b"endcast = true", b'next = "MAP09"')
    ]
    lumps = project.merge(*sources, conflicts=policy)
    assert (texts(lumps, "UMAPINFO"), project.rules()) == (
        [f"MAP MAP08 {{ {kept} }}"],
        ["conflict"],
    )


def test_every_umapinfo_of_a_source_counts(project):
    lumps = [("UMAPINFO", b"MAP MAP0%d { partime = 9 }" % n) for n in (1, 2, 3)]
    [text] = texts(project.merge(lumps[:1], lumps[1:]), "UMAPINFO")
    assert text.count("partime") == 3


def patch(text):
    return [("DEHACKED", b"Patch File for DeHackEd v3.0\n\n" + text)]


def test_dehacked_patches_conflict_by_field(project):
    first = patch(b"Thing 3\nSpeed = 16\nBits = SOLID+FLOAT\nMass = 1\n")
    project.merge(first, patch(b"Thing 3 (Guy)\nspeed = 0x10\nBits = FLOAT | SOLID\nHeight = 9\n"))
    assert project.rules() == []
    second = patch(b"Thing 3\nMass = 2\nHeight = 9\n")
    [problem] = errors_of(project.merge, first, second, conflicts="rename")
    assert (problem.rule, "`Mass` of Thing 3" in problem.what) == ("unrenamable", True)
    assert texts(project.merge(first, second, conflicts="first"), "DEHACKED")[1].endswith(
        "Thing 3 Height = 9"
    )
    assert project.merge(first, second) == first + second
    assert project.rules() == ["conflict"]


def test_a_frames_action_conflicts_however_it_is_written(project):
    sources = (
        patch(b"Pointer 9 (Frame 30)\nCodep Frame = 1\n"),
        patch(b"[CODEPTR]\nFRAME 30 = Look"),
    )
    [problem] = errors_of(project.merge, *sources, conflicts="error")
    assert "action of Frame 30" in problem.what


@pytest.mark.parametrize(
    ("skipped", "text"), [("MAPINFO", b'map MAP04 "A"'), ("UMAPINFO", b"map MAP04 {}")]
)
def test_a_map_that_its_own_source_hides_from_zdoom_is_named(project, skipped, text):
    project.merge([(skipped, text), ("ZMAPINFO", b'map MAP05 "B" {}')], target="zdoom")
    [warning] = project.result.diagnostics
    assert (warning.rule, "MAP04" in warning.what) == ("skipped-script", True)
    project.merge([(skipped, text), ("ZMAPINFO", b'map MAP04 "A" {}')], target="zdoom")
    assert project.rules() == []


def test_a_skin_cannot_share_a_wad_with_maps(project):
    skin = [("S_SKIN1", b"name = Runner")]
    [problem] = errors_of(project.merge, wads.room("MAP02"), skin, target="zdoom")
    assert problem.rule == "skin-with-maps"
    assert project.merge(skin, target="zdoom") == skin


@pytest.mark.parametrize(
    ("scripts", "kept"),
    [
        ({"ANIMDEFS": b"flat optional OIL1 range OIL4 tics 8"}, "1234"),
        ({"ANIMDEFS": b"flat OIL2\npic 1 tics 8\npic 3 tics 8"}, "234"),
        ({"ZSCRIPT": b'#include "zs/ponds.zs"', "PONDS": b'Change("OIL3");'}, "3"),
        ({"DECORATE": b"#include PONDS", "PONDS": b"#include DEEP", "DEEP": b'"OIL5"'}, "5"),
        ({"ZSCRIPT": b'let name = "OIL" .. i;'}, "12345"),
    ],
)
def test_pruning_follows_scripts(project, scripts, kept):
    source = [*scripts.items(), *flats(**{f"OIL{n}": n for n in range(1, 6)}, SPARE=9)]
    lumps = project.merge(source, target="zdoom", prune=True)
    assert "".join(name[-1] for name, data in lumps if len(data) == 4096) == kept


def test_the_report_leaves_out_renames_of_what_was_pruned(project):
    packs = flats(MUD=1, SAND=1), flats(MUD=2, SAND=2) + wads.room("MAP02", floor="SAND")
    project.merge(*packs, conflicts="rename", prune=True)
    assert [row.old for row in project.result.report.renamed] == ["SAND"]


@pytest.mark.parametrize("name", ["PLAYPAL", "COLORMAP"])
def test_what_one_entry_changes_for_every_map_is_reported(project, name):
    table = [(name, bytes(10752))]
    project.merge(wads.room("MAP02"), wads.room("MAP03") + table, conflicts="rename")
    assert project.rules() == ["changes-every-map"]
    project.merge(table, wads.room("MAP02"), wads.room("MAP03"), conflicts="rename")
    assert project.rules() == []


@pytest.mark.parametrize("name", ["TITLEPIC", "STBAR", "DEMO2", "ENDOOM", "CREDITS", "D_DM2TTL"])
def test_under_rename_a_clash_that_changes_no_map_is_a_warning(project, name):
    content = (
        noise
        if name in ("TITLEPIC", "STBAR")
        else lambda n: b"MUS\x1a"[: 4 * ("_" in name)] + b"%d" % n
    )
    lumps = project.merge([(name, content(1))], [(name, content(2))], conflicts="rename")
    assert (lumps, project.rules()) == ([(name, content(2))], ["conflict"])


@pytest.mark.parametrize("name", ["PLAYPAL", "COLORMAP", "COMPLVL", "DPPISTOL", "PART"])
def test_under_rename_any_other_clash_is_an_error(project, name):
    sources = [[("DECORATE", b"#include PART"), (name, bytes([n]) * 10752)] for n in (1, 2)]
    [problem] = errors_of(project.merge, *sources, conflicts="rename", target="zdoom")
    assert problem.rule == "unrenamable"


def test_a_rename_of_what_only_left_out_is_no_error(project):
    project.write({"a.wad": wads.room("MAP02") + pack({"T": whole("Q")}, Q=1) + flats(MUD=1)})
    recipe = "{wadpipe: 1, sources: [{wad: a.wad, rename: {MAP02: MAP03, T: U, MUD: CLAY}}]}"
    assert "CLAY" in names(project.build(recipe, only=["flats"]))


@pytest.mark.parametrize("at", [1, 2, 9])
def test_lumps_among_a_maps_own_are_moved_out(project, at):
    room, strays = wads.room("MAP02"), [("NOTES", b"hello"), ("D_STALKS", b"MUS\x1a1")]
    assert project.merge(room[:at] + strays + room[at:]) == room + strays
    assert project.rules() == ["split-map"]


@pytest.mark.parametrize(("target", "size"), [("limit-removing", 1), ("boom", 0)])
def test_from_boom_up_an_empty_reject_stays_empty(project, target, size):
    lumps = project.merge(wads.room("MAP02", REJECT=b"", SEGS=b""), target=target)
    assert len(dict(lumps)["REJECT"]) == size
