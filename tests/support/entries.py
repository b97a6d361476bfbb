"""Build `levels` over the tiny game, and read the UMAPINFO that comes of it."""

import re

from support import wads


def room(slot="MAP01", walls="WALL1", floor="FLOOR1", ceiling="CEIL1", **swap):
    return wads.room(slot, walls, floor, ceiling, **swap)


def build(project, levels, *, target="boom", head="", **entries):
    project.write({f"{name}.wad": lumps for name, lumps in entries.items()})
    lines = "".join(f"  {line}\n" for line in levels)
    return project.build(f"levels:\n{lines}target: {target}\n{head}")


def rows(lumps):
    blocks = re.findall(r"MAP (\w+)\n\{\n(.*?)^\}", dict(lumps)["UMAPINFO"].decode(), re.S | re.M)
    return {slot: dict(re.findall(r"(\w+) = (.*)", body)) for slot, body in blocks}


def exits(lumps):
    found = rows(lumps).items()
    ends = {k: "end" * any(key.startswith("end") for key in x) for k, x in found}
    ways = {k: [x.get("next", ends[k]), x.get("nextsecret", "")] for k, x in found}
    return {slot: " ".join(way).replace('"', "").strip() for slot, way in ways.items()}


def said(project, rule):
    return [each.what for each in project.result.diagnostics if each.rule == rule]
