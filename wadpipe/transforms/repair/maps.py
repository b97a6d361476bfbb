"""Rebuild a map's nodes and blockmap, and point its walls at other textures."""

from collections.abc import Collection, Iterable, Mapping

import numpy as np
from msgspec import structs

from wadpipe.engine.known_maps import is_known_to_ports
from wadpipe.formats.maps.lumps import GEOMETRY_LUMPS, map_format
from wadpipe.formats.maps.records import NO_SIDE, SIDEDEF, layout_of, records
from wadpipe.formats.names import encode_name
from wadpipe.formats.wad import Lump
from wadpipe.maps.compile import compile_map
from wadpipe.maps.nodes.blockmap import is_current, read_lists, stack
from wadpipe.maps.nodes.geometry import Geometry
from wadpipe.maps.nodes.tricks import are_older_than_lines
from wadpipe.maps.plan import NODE_LUMPS
from wadpipe.model import rules
from wadpipe.model.grouping import grouped
from wadpipe.model.options import Options, Spec
from wadpipe.model.repairs import Face
from wadpipe.model.resource import Resource
from wadpipe.model.rules import Rule
from wadpipe.transforms.repair.mender import BeyondRepair, Mender


def has_stale_blockmap(level: Resource) -> bool:
    """Some builders leave lines out of the blockmap on purpose, so only the nodes can tell."""
    lumps = _lumps(level)
    if not lumps.keys() >= {*GEOMETRY_LUMPS, *NODE_LUMPS} or not are_older_than_lines(lumps):
        return False
    lists = read_lists(lumps.get("BLOCKMAP", b""), NO_SIDE)
    return bool(lists and not is_current(lumps["BLOCKMAP"], lists, Geometry.read(lumps)))


def rebuild(mender: Mender, level: Resource, faults: Collection[Rule]) -> None:
    """Only the parts at fault, since a demo depends on the order of a blockmap's lines."""
    if map_format(level.members) == "udmf":
        raise BeyondRepair("wadpipe builds no nodes for UDMF; `nodes: zdbsp` does")
    target, changes, actions = mender.mod.target, dict[str, bytes](), {}
    old = _lumps(level).get("BLOCKMAP", b"")
    for rule in faults:
        if rule.repair == "nodes":
            changes |= dict.fromkeys(NODE_LUMPS, b"")
            actions[rule] = "given new nodes"
            continue
        lists = read_lists(old, NO_SIDE) if rules.BAD_BLOCKMAP not in faults else None
        stacked, last = stack(old, lists) if lists else (b"", 0)
        changes["BLOCKMAP"] = stacked if last <= target.max_blockmap_offset else b""
        actions[rule] = f"given a {'stacked' if changes['BLOCKMAP'] else 'new'} blockmap"
    # An absent lump is built, where an empty one could be left for the port to make.
    kept = [x for x in _changed(level, changes).members if x.data or x.name not in changes]
    lumps = [Lump(level.name, level.data), *kept]
    product = compile_map(lumps, Spec("map", target, Options(nodes="auto"), mender.mod.game))
    if not product.lumps:
        raise BeyondRepair(product.notes[0].what)
    mender.put(structs.replace(level, members=product.lumps[1:]))
    mender.failures += [each.at(level.where) for each in product.notes]
    for rule, action in actions.items():
        mender.done(level, rule, action)


def known_to_ports(mender: Mender, faces: Iterable[Face]) -> set[str]:
    """Those of the walls' maps whose sidedefs must keep their bytes."""
    levels = filter(None, (mender.mod.find("maps", name) for name in {x.level for x in faces}))
    return {level.name for level in levels if is_known_to_ports(_lumps(level), level.data)}


def retexture(mender: Mender, faces: Iterable[Face], texture: str) -> None:
    for name, group in grouped((face.level, face) for face in faces).items():
        level = mender.mod.find("maps", name)
        assert level
        lumps = _lumps(level)
        lines = records(lumps["LINEDEFS"], layout_of("LINEDEFS", map_format(level.members))).copy()
        sides = records(lumps["SIDEDEFS"], SIDEDEF).copy()
        users = np.bincount(np.hstack([lines["front"], lines["back"]]))
        for (number, part), moved in grouped(
            ((int(lines[face.side][face.line]), face.part), face) for face in set(group)
        ).items():
            # Other lines may share the sidedef and need it as it is. A scroller must keep sharing.
            is_shared = users[number] > len(moved) and len(sides) < mender.mod.target.max_records
            for face in sorted(moved):
                number = int(lines[face.side][face.line])
                if is_shared and not lines["special"][face.line]:
                    lines[face.side][face.line] = len(sides)
                    sides, number = np.append(sides, sides[number]), len(sides)
                sides[part][number] = encode_name(texture)
        mender.put(_changed(level, {"LINEDEFS": lines.tobytes(), "SIDEDEFS": sides.tobytes()}))


def _lumps(level: Resource) -> dict[str, bytes]:
    return {lump.name: lump.data for lump in level.members}


def _changed(level: Resource, lumps: Mapping[str, bytes]) -> Resource:
    members = tuple(Lump(each.name, lumps.get(each.name, each.data)) for each in level.members)
    return structs.replace(level, members=members)
