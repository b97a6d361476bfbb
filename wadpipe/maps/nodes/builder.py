"""SEGS, SSECTORS and NODES, and the VERTEXES that go with them.

The tree favours few splits, and most of all few splits of diagonal lines, which cause slime trails.
Lines of no length get no segs. In Hexen's format, the sector round a polyobject is split only as a
last resort.
"""

import math
from collections.abc import Mapping

import numpy as np

from wadpipe.engine.games import Game
from wadpipe.engine.targets import Target
from wadpipe.formats.maps.records import HEXEN_THING, NODE, SUBSECTOR_BIT, Records, records
from wadpipe.maps.indices import MOST_SUBSECTORS, NODES_FIX, check_counts, too_large
from wadpipe.maps.nodes.bsp import Tree, grow_tree
from wadpipe.maps.nodes.geometry import Bools, Floats, Geometry, Ints, run_starts
from wadpipe.maps.nodes.tricks import OldTree, faced_sectors
from wadpipe.maps.plan import EXTENDED_GL_NODES, EXTENDED_NODES

_OTHER_FORMATS = tuple(signature[:4] for signature in (*EXTENDED_NODES, *EXTENDED_GL_NODES))


def _polyobject_lines(geometry: Geometry, lumps: Mapping[str, bytes], game: Game) -> Bools:
    """The walls around polyobjects, which are drawn properly only inside one subsector."""
    things = records(lumps["THINGS"] if "BEHAVIOR" in lumps else b"", HEXEN_THING)
    spots = things[np.isin(things["type"], game.polyobject_spots)]
    homes = geometry.sectors_west_of(np.array([spots["x"], spots["y"]], np.int64))
    front, back = np.isin(geometry.sectors, homes[homes >= 0])
    return np.asarray(front | back)


def build_nodes(
    geometry: Geometry, lumps: Mapping[str, bytes], target: Target, game: Game
) -> dict[str, bytes]:
    """Raises WadpipeError if the target cannot number the result."""
    faced = faced_sectors(geometry)
    old = OldTree.read(lumps, geometry, faced != geometry.sectors.T.ravel())
    tree = grow_tree(geometry, _polyobject_lines(geometry, lumps, game), faced, old)
    points = np.floor(tree.segs.points + 0.5).astype(np.int64)
    order = _seg_order(geometry, tree, points, old)
    side, points, counts = tree.segs.side[order], points[:, order], np.bincount(tree.leaf[order])
    vertices, ends = _number_vertices(geometry, side, points)
    if len(counts) > MOST_SUBSECTORS:
        raise too_large(f"{len(counts):,} subsectors", MOST_SUBSECTORS, NODES_FIX)
    check_counts({"segs": len(side), "vertices": vertices.shape[1]}, target, NODES_FIX)

    x1, y1, x2, y2 = tree.sides.points[:, side]
    offsets = np.floor(np.sqrt((points[0] - x1) ** 2 + (points[1] - y1) ** 2) + 0.5)
    segs = [*ends, _angles(x2 - x1, y2 - y1), side >> 1, side & 1, offsets.astype(np.int64)]
    return {
        "VERTEXES": _words(vertices),
        "SEGS": _words(np.array(segs)),
        "SSECTORS": _words(np.array([counts, run_starts(counts)])),
        "NODES": _unmistakable(_nodes(tree, _leaf_boxes(points, counts))),
    }


def _words(fields: Ints) -> bytes:
    return fields.T.astype("<u2").tobytes()


def _seg_order(geometry: Geometry, tree: Tree, points: Ints, old: OldTree | None) -> Ints:
    """The segs to write. A subsector is in the sector of its first, so that one is picked well.

    Segs disagree where a sector is unclosed or self-referencing. The old tree's sector wins, then
    one that the segs face, then the one with the most wall.
    """
    line, leaf = tree.segs.side >> 1, tree.leaf
    sector = geometry.sectors[tree.segs.side & 1, line]
    length = abs(points[2:] - points[:2]).sum(axis=0)
    divides = geometry.sectors[0, line] != geometry.sectors[1, line]
    _, group = np.unique(leaf * geometry.sector_count + sector, return_inverse=True)
    wall = np.bincount(group, (length + 1) * divides)[group]
    is_astray = sector != tree.sides.faced[tree.segs.side]
    is_new = sector != (old.sectors_at(*_inside(tree))[leaf] if old else -1)
    order = np.lexsort((length == 0, sector, -wall, is_astray, is_new, leaf))
    # Rounding shrinks a sliver to nothing. It stays only where its subsector needs it.
    return np.extract((length[order] > 0) | (np.diff(leaf[order], prepend=-1) > 0), order)


def _inside(tree: Tree) -> tuple[Floats, Floats]:
    """A point in each subsector: the mean of points just in front of its segs, by their length."""
    x1, y1, x2, y2 = tree.segs.points
    weight = abs(x2 - x1) + abs(y2 - y1)
    x, y = weight * (x1 + x2) / 2 + (y2 - y1), weight * (y1 + y2) / 2 - (x2 - x1)
    total = np.bincount(tree.leaf, weight)
    return np.bincount(tree.leaf, x) / total, np.bincount(tree.leaf, y) / total


def _number_vertices(geometry: Geometry, side: Ints, points: Ints) -> tuple[Ints, Ints]:
    """The map's vertices followed by the new ones, and each seg's start and end among them."""
    ends = geometry.ends[[side & 1, ~side & 1], side >> 1]
    x, y = points[::2], points[1::2]
    split = (geometry.vertices[0, ends] != x) | (geometry.vertices[1, ends] != y)
    new, number = np.unique(x[split] * 0x10000 + (y[split] & 0xFFFF), return_inverse=True)
    ends[split] = geometry.vertices.shape[1] + number
    return np.hstack([geometry.vertices, [new >> 16, new & 0xFFFF]]), ends


def _angles(dx: Ints, dy: Ints) -> Ints:
    """Directions in 65,536ths of a turn. `arctan2` would round differently between platforms."""
    tangent: Floats = abs(dy) / (np.sqrt(dx * dx + dy * dy) + abs(dx))  # of half the angle
    for _ in range(4):
        tangent = tangent / (1 + np.sqrt(1 + tangent * tangent))
    square = tangent * tangent
    radians = 32 * tangent * (1 - square * (1 / 3 - square * (1 / 5 - square / 7)))
    angle = np.floor(radians * (0x8000 / math.pi) + 0.5).astype(np.int64)
    angle = np.where(dx < 0, 0x8000 - angle, angle)
    return np.where(dy < 0, -angle, angle) & 0xFFFF


def _leaf_boxes(points: Ints, counts: Ints) -> Ints:
    """Top, minus bottom, minus left and right, so that the greater of two always encloses both."""
    x, y = points[::2], points[1::2]
    edges = np.column_stack([y.max(axis=0), -y.min(axis=0), -x.min(axis=0), x.max(axis=0)])
    return np.maximum.reduceat(edges, run_starts(counts))


def _nodes(tree: Tree, leaf_boxes: Ints) -> Records:
    """From the deepest up, since the engine takes the last node for the root."""
    nodes = np.zeros(len(leaf_boxes) - 1, NODE)
    names, boxes = np.zeros(0, np.int64), np.zeros((0, 4), np.int64)  # of the depth below
    written, leaves_above = 0, len(leaf_boxes)
    for chosen in reversed(tree.depths):
        divided = chosen >= 0
        count = len(names) // 2
        batch = nodes[written : written + count]
        batch["x"], batch["y"], batch["dx"], batch["dy"] = _partitions(tree, chosen[divided])
        batch["right"], batch["left"] = names[::2], names[1::2]
        batch["right_box"], batch["left_box"] = (boxes[k::2] * [1, -1, -1, 1] for k in (0, 1))
        enclosing = np.maximum(boxes[::2], boxes[1::2])
        leaves = np.arange(leaves_above - len(chosen) + count, leaves_above)
        names, boxes = np.empty_like(chosen), np.empty((len(chosen), 4), np.int64)
        names[divided], boxes[divided] = written + np.arange(count), enclosing
        names[~divided], boxes[~divided] = leaves | SUBSECTOR_BIT, leaf_boxes[leaves]
        written, leaves_above = written + count, leaves_above - len(leaves)
    return nodes


def _unmistakable(nodes: Records) -> bytes:
    """Ports tell other formats by the lump's first bytes, which are where its first node starts."""
    while nodes[:1].tobytes().startswith(_OTHER_FORMATS):
        x, y, dx, dy = nodes[["x", "y", "dx", "dy"]][0].tolist()
        step = math.gcd(dx, dy)
        # Along its own line, and towards the origin, as all those signatures are far from it.
        step *= -1 if x * dx + y * dy > 0 else 1
        nodes["x"][0], nodes["y"][0] = x + dx // step, y + dy // step
    return nodes.tobytes()


def _partitions(tree: Tree, sides: Ints) -> Ints:
    points = tree.sides.points[:, sides]
    delta = points[2:] - points[:2]
    # A line can be longer than a node can say. Its direction survives exactly where it can.
    delta //= np.where(abs(delta).max(axis=0) > 0x7FFF, np.gcd(*delta).clip(2), 1)
    return np.vstack([points[:2], delta])
