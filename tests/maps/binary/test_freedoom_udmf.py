"""Real maps through UDMF and back, judged by ZDBSP and ViZDoom."""

import re
import struct

import numpy as np
import pytest

from support import bsp
from support.levels import (
    FREEDOOM_MAPS,
    attempt,
    compiled,
    freedoom_map,
    iwad_of,
    members,
    write_map,
    zdbsp,
)
from support.wads import read_wad, write_wad
from support.zdoom import scenarios, zdoom
from wadpipe.maps.reading import read_map
from wadpipe.maps.writing import write_textmap


def blocks_in(textmap):
    """Kind -> blocks, read with none of wadpipe's code. It is enough for editors' tidy text."""
    text, found = re.sub(r"//.*", "", textmap.decode("latin-1")), {}
    for kind, body in re.findall(r"(\w+)\s*\{([^}]*)\}", text):
        pairs = re.findall(r"(\w+)\s*=\s*([^;]*);", body)
        fields = {k.lower(): v if v[0] in '"tf' else float(v) for k, v in pairs}
        found.setdefault(kind.lower(), []).append(fields)
    found[""] = re.findall(r"(\w+)\s*=\s*([^;]*);", re.sub(r"\{[^}]*\}", "", text))
    return found


@pytest.mark.parametrize("part", range(4))
def test_freedoom_goes_to_udmf_and_back(part, tmp_path):
    names = FREEDOOM_MAPS[slice(*(0, 18, 36, 52, 68)[part : part + 2])]
    lumps = []
    for name in names:
        original = freedoom_map(name)
        udmf = compiled(original, format="udmf")
        lumps += [(name, b""), *udmf.items()]
        back = compiled(udmf, format="doom", nodes="never")
        for lump in ("THINGS", "LINEDEFS", "SIDEDEFS", "SECTORS", "REJECT"):
            assert back[lump] == original[lump], (name, lump)
        assert np.array_equal(bsp.line_points(back), bsp.line_points(original))

        read = zdbsp(udmf, tmp_path)
        assert read["ZNODES"][1:4] == b"GLN"
        for kind, lump, size in (("sector", "SECTORS", 26), ("thing", "THINGS", 10)):
            count = len(re.findall(rf"(?m)^{kind}\b(?! *=)".encode(), read["TEXTMAP"]))
            assert count == len(original[lump]) // size

    # Each in another's slot, so that the IWAD's own map cannot pass for it.
    slots = dict(zip(names, [*names[1:], names[0]], strict=True))
    wad = write_wad(tmp_path / "udmf.wad", [(slots.get(n, n), data) for n, data in lumps])
    with zdoom(wad, iwad_of(names[0]), names[0]) as play:
        for name in names:
            floors = [
                floor for (floor,) in struct.iter_unpack("<h24x", freedoom_map(name)["SECTORS"])
            ]
            seen = [abs(sector.floor_height) for sector in play(slots[name]).sectors]
            assert len(seen) == len(floors)
            assert np.mean(np.array(seen) == np.abs(floors)) > 0.98  # a few have begun to move


def what_happens(path, level):
    with zdoom(write_map(path, level)) as play:
        state = play(tics=150, forward=True, use=True)
    things = [(each.name, each.position_x, each.position_y) for each in state.objects]
    return things, [(each.floor_height, each.ceiling_height) for each in state.sectors]


def test_zdoom_plays_a_doom_map_and_its_udmf_alike(tmp_path):
    level = freedoom_map("MAP01") | {"SEGS": b"", "SSECTORS": b"", "NODES": b"", "BLOCKMAP": b""}
    udmf = compiled(level, format="udmf")
    assert what_happens(tmp_path / "a.wad", udmf) == what_happens(tmp_path / "b.wad", level)


def scenario_maps():
    assert len(scenarios()) >= 18
    for path in scenarios():
        lumps = read_wad(path)
        names = [name for name, _ in lumps]
        for at in (at for at, name in enumerate(names) if name == "TEXTMAP"):
            yield path.stem, dict(lumps[at : names.index("ENDMAP", at) + 1])


def test_vizdoom_scenarios_lose_no_field():
    seen = set()
    for name, level in scenario_maps():
        written = write_textmap(read_map(members(level)))
        before = blocks_in(level["TEXTMAP"])
        assert before["linedef"]
        assert blocks_in(written) == before, name
        seen.add(name)
    assert len(seen) == len(scenarios())


def test_a_hexen_format_map_goes_to_udmf_and_back(tmp_path):
    source = next(level for name, level in scenario_maps() if name == "deathmatch")
    hexen, notes = attempt(source, format="hexen")
    assert {each.rule for each in notes} <= {"lossy-map"}
    udmf = compiled(hexen, format="udmf")
    assert udmf["BEHAVIOR"] == source["BEHAVIOR"]
    assert compiled(udmf, format="hexen") == hexen
    assert zdbsp(udmf, tmp_path)["ZNODES"]
    assert what_happens(tmp_path / "a.wad", udmf) == what_happens(tmp_path / "b.wad", hexen)
