"""Judge a Doom-format map's nodes and blockmap, sharing no code with the builder.

A map is a dict of lumps by name.
"""

import struct

import numpy as np

LEAF = 0x8000


def words(lump, width, kind="<u2"):
    return np.frombuffer(lump, kind).reshape(-1, width).astype(np.int64)


def line_points(level):
    """x1, y1, x2, y2 of each line."""
    return words(level["VERTEXES"], 2, "<i2")[words(level["LINEDEFS"], 7)[:, :2]].reshape(-1, 4)


def line_sectors(level):
    """The front and back sector of each line, or -1."""
    sides = words(level["LINEDEFS"], 7)[:, 5:]
    sectors = np.append(words(level["SIDEDEFS"], 15)[:, 14], -1)
    return sectors[np.where(sides == 0xFFFF, -1, sides)]


def sectors_at(level, points):
    """The sector that the engine finds for each (x, y), by walking the nodes."""
    x, y = np.asarray(points).T
    nodes = words(level["NODES"], 14, "<i2")
    at = np.full(len(x), len(nodes) - 1 if len(nodes) else LEAF)
    while len(going := np.flatnonzero(at < LEAF)):
        px, py, dx, dy = nodes[at[going], :4].T
        behind = (y[going] - py) * dx >= (x[going] - px) * dy
        at[going] = nodes[at[going], 12 + behind] & 0xFFFF
    first = words(level["SEGS"], 6)[words(level["SSECTORS"], 2)[at - LEAF, 1]]
    return line_sectors(level)[first[:, 3], first[:, 4]]


def sample_points(level, count, seed=0):
    """Points near the map's lines, and for each the sector that its surroundings agree on.

    That is -1 in the void, within a unit of a line, and where the map is broken: the nearest
    lines to the north, south, east and west name different sectors, or one on both their sides.
    """
    random = np.random.default_rng(seed)
    lines, sectors = line_points(level), line_sectors(level)
    near = lines[random.integers(len(lines), size=count)]
    points = near[:, :2] + (near[:, 2:] - near[:, :2]) * random.random((count, 1))
    points += random.normal(size=(count, 2)) * random.choice([4, 32], (count, 1))
    seen = []
    for across, along in ((0, 1), (1, 0)):
        u1, v1, u2, v2 = lines[:, [across, along, across + 2, along + 2]].T
        v = points[:, along, None]
        point, line = np.nonzero((v1 <= v) != (v2 <= v))
        du, dv = (u2 - u1)[line], (v2 - v1)[line]
        gap = u1[line] + du * (points[point, along] - v1[line]) / dv - points[point, across]
        facing = sectors[line, ((gap < 0) ^ (dv > 0) ^ bool(across)).astype(int)]
        doubtful = (abs(gap * dv) < np.hypot(du, dv)) | (sectors[line, 0] == sectors[line, 1])
        for ahead in (gap >= 0, gap < 0):
            order = np.flatnonzero(ahead)[np.argsort(abs(gap[ahead]))]
            hit, nearest = np.unique(point[order], return_index=True)
            seen.append(np.full(count, -1))
            seen[-1][hit] = np.where(doubtful, -1, facing)[order[nearest]]
    return points, np.where((np.array(seen) == seen[0]).all(axis=0), seen[0], -1)


def _ahead(lines, points):
    """How far each point lies on the right of its line (x, y, dx, dy)."""
    x, y, dx, dy = lines.T
    return ((points[:, 0] - x) * dy - (points[:, 1] - y) * dx) / np.hypot(dx, dy)


def assert_sound_nodes(level, slack=1):
    """The conditions under which the engine draws every wall once, nearest first.

    `slack` is for vertices rounded to whole units.
    """
    vertices, segs = words(level["VERTEXES"], 2, "<i2"), words(level["SEGS"], 6)
    subsectors, nodes = words(level["SSECTORS"], 2), words(level["NODES"], 14, "<i2")
    ends = vertices[segs[:, 0]], vertices[segs[:, 1]]
    lines = line_points(level)
    walls = np.where(segs[:, 4:5], lines[segs[:, 3]][:, [2, 3, 0, 1]], lines[segs[:, 3]])
    walls[:, 2:] -= walls[:, :2]

    # Segs lie on their lines, face their way, and cover each side from end to end.
    assert max(abs(_ahead(walls, end)).max() for end in ends) <= slack
    turns = np.arctan2(walls[:, 3], walls[:, 2]) / (2 * np.pi) * 65536
    assert abs((segs[:, 2] - turns + 32768) % 65536 - 32768).max() <= 0.501
    assert abs(np.hypot(*(ends[0] - walls[:, :2]).T) - segs[:, 5]).max() <= 0.501
    covered = np.zeros((len(lines), 2, 2), int)
    np.add.at(covered, (segs[:, 3], segs[:, 4]), ends[1] - ends[0])
    whole = (lines[:, 2:] - lines[:, :2])[:, None] * [[1], [-1]]
    assert np.array_equal(covered, whole * (line_sectors(level) >= 0)[:, :, None])

    # Subsectors share out the segs, and each is convex.
    count, first = subsectors.T
    assert count.min() > 0
    assert np.array_equal(np.cumsum(count), [*first[1:], len(segs)])
    leaf = np.arange(len(count)).repeat(count)
    for step in range(1, count.max()):
        (a,) = np.nonzero(leaf[step:] == leaf[:-step])
        for wall, other in ((a, a + step), (a + step, a)):
            assert min(_ahead(walls[wall], end[other]).min() for end in ends) >= -slack

    # The nodes are one tree, and every seg is on the right side and in the box of each above it.
    children = (nodes[:, 12:] & 0xFFFF).ravel()
    expected = [*range(len(nodes) - 1), *range(LEAF, LEAF + len(count))]
    assert sorted(children) == (expected if len(nodes) else [])
    assert len(nodes) == len(count) - 1
    parent = np.full(0x10000, -1)
    parent[children] = np.arange(len(children))
    seg, slot = np.arange(len(segs)), parent[leaf + LEAF]
    while len(seg := seg[slot >= 0]):
        node, side = np.divmod(slot[slot >= 0], 2)
        top, bottom, left, right = nodes[:, 4:12].reshape(-1, 2, 4)[node, side].T
        for end in ends:
            assert (_ahead(nodes[node, :4], end[seg]) * (1 - 2 * side)).min() >= -slack
            x, y = end[seg].T
            assert ((left <= x) & (x <= right) & (bottom <= y) & (y <= top)).all()
        slot = parent[node]


def read_blockmap(lump, signed=True):
    """((x, y, columns, rows), the lines of each block), as the engine reads them."""
    header = struct.unpack_from("<4h", lump)
    data = np.frombuffer(lump, "<u2").tolist()
    blocks = []
    for at in data[4 : 4 + header[2] * header[3]]:
        assert at < 0x8000 or not signed
        assert data[at] == 0
        blocks.append(data[at + 1 : data.index(0xFFFF, at)])
    return header, blocks


def brute_force_blocks(level, left, bottom, columns, rows):
    """Test every line against every block: they meet unless a box or the line separates them."""
    x1, y1, x2, y2 = (line_points(level) - [left, bottom, left, bottom]).T
    assert min(x1.min(), x2.min(), y1.min(), y2.min()) >= 0
    assert max(x1.max(), x2.max()) < 128 * columns
    assert max(y1.max(), y2.max()) < 128 * rows
    west, blocks = 128 * np.arange(columns)[:, None], []
    for south in range(0, 128 * rows, 128):
        (line,) = np.nonzero((np.maximum(y1, y2) >= south) & (np.minimum(y1, y2) <= south + 128))
        a, b, c, d = x1[line], y1[line], x2[line], y2[line]
        corners = [(x, y) for x in (west, west + 128) for y in (south, south + 128)]
        sides = np.array([(x - a) * (d - b) - (y - b) * (c - a) for x, y in corners])
        meets = (sides.min(axis=0) <= 0) & (sides.max(axis=0) >= 0)
        meets &= (np.maximum(a, c) >= west) & (np.minimum(a, c) <= west + 128)
        blocks += [line[row].tolist() for row in meets]
    return blocks
