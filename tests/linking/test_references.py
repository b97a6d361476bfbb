"""Every reference in the output leads to the content that it led to in its source."""

import json
import random
import re
import struct

import pytest

from support import wads
from support.projects import GAME, noise, whole
from support.scenes import compiled, flats, id24, pack, song, strings_of, udmf_room, used_by


class Loaded:
    """A WAD over the game, as ZDoom finds things in it. It shares no code with the linker."""

    def __init__(self, lumps):
        self.lumps, self.spaces, space = lumps, {}, ""
        for name, data in GAME[11:] + lumps:
            if marker := re.fullmatch(r"(\w)\w?_(START|END)", name):
                space = marker[1] if marker[2] == "START" and marker[1] in "FCH" else ""
            else:
                self.spaces.setdefault(space, {})[name] = data
        self.textures = wads.read_textures(GAME + lumps)

    def text(self, name):
        return "\n".join(data.decode() for each, data in self.lumps if each == name)

    def lump(self, name):
        data = self.spaces[""][name]
        if not data.startswith(b"{"):
            return data
        named = json.loads(data)["data"]
        return self.lump(named["music"]), self.lump(named["backgroundimage"])

    def picture(self, name, is_wall):
        defined = dict(re.findall(r'Texture "(\w+)".*?Patch "(\w+)"', self.text("TEXTURES")))
        if is_wall and name in defined:
            pixels = self.lump(defined[name])
        elif is_wall and name in self.textures:
            pixels = wads.compose(self.textures[name], self.spaces[""]).tobytes()
        else:
            pixels = self.spaces["F"].get(name) or self.lump(name)
        return pixels, self.spaces.get("H", {}).get(name)

    def wall(self, name):
        frames = dict(re.findall(r"texture (\w+) pic \w+ tics 4 pic (\w+)", self.text("ANIMDEFS")))
        return [self.picture(each, True) for each in (name, frames.get(name, name))]

    def floor(self, name):
        order, frames = list(self.spaces["F"]), [name]
        for first, last in re.findall(r"flat (\w+) range (\w+)", self.text("ANIMDEFS")):
            if name in (run := order[order.index(first) : order.index(last) + 1]):
                frames = run[run.index(name) :] + run[: run.index(name)]
        skies = json.loads(self.spaces[""].get("SKYDEFS", b"{}")).get("data", {})
        shown = [x["sky"] for x in skies.get("flatmapping") or () if x["flat"] == name]
        return [self.picture(each, False) for each in frames], [self.wall(x) for x in shown]

    def level(self, mark):
        at = next(at for at, (_, data) in enumerate(self.lumps) if data == mark)
        slot, members = self.lumps[at][0], dict(reversed(self.lumps[at : at + 12]))
        walls, floors = used_by(self.lumps, slot)
        seen = {"floors": [self.floor(name) for name in floors]}
        if self.lumps[at + 1][0] == "TEXTMAP":
            floor, tune = strings_of(members["BEHAVIOR"])
            seen["acs"] = self.floor(floor), self.lump(tune)
        else:
            seen["fog"] = self.spaces["C"][walls.pop(0)]
        seen["walls"] = [self.wall(name) for name in walls]
        block = re.search(rf"MAP {slot}\s*\{{(.*?)\}}", self.text("UMAPINFO"), re.S)[1]
        facts = dict(re.findall(r'(\w+) = "(\w+)"', block))
        seen["sky"] = self.wall(facts["skytexture"])
        seen["facts"] = [self.lump(facts[key]) for key in ("music", "exitpic", "exitanim")]
        seen["changer"] = self.lump(re.search(rf"{slot}\s+1 (\w+)", self.text("MUSINFO"))[1])
        return seen


def random_source(rng):
    """Every source has the same few names, and few contents, so that they clash and agree."""

    def pick():
        return rng.randint(1, 2)

    def patch():
        return rng.choice(["X", "Y", "P1"])

    slot, walls = rng.choice(["MAP01", "MAP02"]), ["TA", "TB", "DEF", "WALL1", "Y", "FB"]
    floors = ["FA", "FB", "GOO1", "GOO2", "SKYF", "FLOOR1"]
    used = rng.choices(walls, k=4), *rng.choices(floors, k=2)
    if rng.random() < 0.5:
        level = udmf_room(slot, *used)
        level.insert(2, ("BEHAVIOR", compiled(rng.choice(floors), rng.choice(["D_A", "D_B"]))))
    else:
        level = wads.room(slot, *used)
        level[2] = "LINEDEFS", level[2][1][:6] + struct.pack("<h", 242) + level[2][1][8:]
        level[3] = "SIDEDEFS", level[3][1][:20] + wads.name8("FOG") + level[3][1][28:]
    level[0] = slot, rng.randbytes(8)
    animations = ["flat GOO1 range GOO3 tics 4", "texture TA pic TA tics 4 pic TB tics 4"]
    info = f'skytexture = "{rng.choice(walls[:3])}" music = "{rng.choice(["D_A", "D_B"])}"'
    info += ' exitpic = "PIC" exitanim = "ANIM"'
    lumps = [
        ("D_A", song(pick())),
        ("D_B", song(2 + pick())),
        ("PIC", noise(30 + pick())),
        ("ANIM", id24("interlevel", music="D_B", backgroundimage=rng.choice(["PIC", "X"]))),
        ("UMAPINFO", f"MAP {slot} {{ {info} }}".encode()),
        ("MUSINFO", f"{slot}\n1 {rng.choice(['D_A', 'D_B'])}".encode()),
        ("TEXTURES", f'Texture "DEF", 8, 8 {{ Patch "{patch()}", 0, 0 }}'.encode()),
        ("ANIMDEFS", "\n".join(rng.sample(animations, rng.randint(0, 2))).encode()),
        ("SKYDEFS", id24("skydefs", flatmapping=[{"flat": "SKYF", "sky": rng.choice(walls[:2])}])),
        *wads.ranged("C", [("FOG", bytes([pick()]) * 8704)]),
        *wads.ranged("HI", [("TA", noise(40 + pick(), 16, 16))] * rng.randint(0, 1)),
    ]
    patches = {"X": 10 + pick(), "Y": 12 + pick(), **rng.choice([{}, {"P1": 15}])}
    textures = {"TA": whole(patch()), "TB": whole(patch()), "SPARE": whole("X")}
    colours = {x: 2 * at + pick() for at, x in enumerate(["FA", "GOO1", "GOO2", "GOO3", "FB"])}
    return level + lumps + pack(textures, **patches) + flats(**colours, SKYF=20, UNUSED=21)


@pytest.mark.parametrize("way", ["rename", "prune", "levels"])
@pytest.mark.parametrize("seed", range(40))
def test_every_reference_leads_where_it_led(project, way, seed):
    rng = random.Random(seed)
    sources = [random_source(rng) for _ in range(rng.randint(1, 4))]
    if way == "levels":
        project.write({f"{at}.wad": source for at, source in enumerate(sources)})
        lines = (f"MAP{11 + at}: {{wad: {at}.wad}}" for at in range(len(sources)))
        lumps = project.build(f"target: zdoom\nlevels: {{{', '.join(lines)}}}")
    else:
        lumps = project.merge(*sources, conflicts="rename", target="zdoom", prune=way == "prune")
    merged = Loaded(lumps)
    for source in sources:
        assert merged.level(source[0][1]) == Loaded(source).level(source[0][1])
    assert ("UNUSED" in merged.spaces["F"]) == (way == "rename")
