"""Whether a map's extended nodes, ZDBSP's or DeePBSP's, fit its lines."""

import zlib

import numpy as np

from wadpipe.checks.rules.maps.levels import Ints, Levels

_WORD = np.dtype("<u4")
_NODE = np.dtype([("lines and boxes", "V24"), ("children", "<u4", 2)])
_VERTEX = np.dtype("V8")
_ZDBSP_SEG = np.dtype([("ends", "<u4", 2), ("line", "<u2"), ("side", "u1")])
_DEEP_SEG = np.dtype(
    [("ends", "<u4", 2), ("angle", "<u2"), ("line", "<u2"), ("side", "<u2"), ("offset", "<u2")]
)
_DEEP_SUBSECTOR = np.dtype([("count", "<u2"), ("first", "<u4")])
_LEAF = 2**31
_MOST_BYTES = 2**27  # several times what the largest binary map could need


def extended_fault(levels: Levels, number: int) -> str | None:
    """What is wrong with one map's, as the end of a sentence."""
    lumps = levels.levels[number].lumps
    data, vertices = lumps["NODES"], int(levels.vertices.counts[number])
    try:
        if data.startswith(b"xNd4"):
            nodes, segs = _whole(data[8:], _NODE), _whole(lumps["SEGS"], _DEEP_SEG)
            subsectors = _whole(lumps["SSECTORS"], _DEEP_SUBSECTOR)
            needed = int(
                (subsectors["first"].astype(np.int64) + subsectors["count"]).max(initial=0)
            )
        else:
            body = data[4:]
            body = zlib.decompressobj().decompress(body, _MOST_BYTES) if data[:1] == b"Z" else body
            added, subsectors, segs, nodes = _counted(body, _VERTEX, _WORD, _ZDBSP_SEG, _NODE)
            vertices = int.from_bytes(body[:4], "little") + len(added)
            needed = int(subsectors.sum(dtype=np.int64))
    except (ValueError, zlib.error):
        return "are cut short or damaged"
    if not len(subsectors) or needed > len(segs):
        return "have no subsectors, or too few segs for them"
    children = nodes["children"]
    if (children % _LEAF >= np.where(children >= _LEAF, len(subsectors), len(nodes))).any():
        return "have a child that does not exist"
    return _seg_fault(levels, number, segs, vertices)


def _seg_fault(levels: Levels, number: int, segs: Ints, vertices: int) -> str | None:
    backs = levels.lines["back"][levels.lines.starts[number] : levels.lines.ends[number]]
    if (line := int(segs["line"].max(initial=0))) >= len(backs):
        return f"use linedef {line:,}, but the map has only {len(backs):,}"
    if (vertex := int(segs["ends"].max(initial=0))) >= vertices:
        return f"use vertex {vertex:,}, but there are only {vertices:,}"
    behind = segs["line"][segs["side"] != 0]
    if len(sideless := behind[backs[behind] == levels.no_side]):
        return f"use a side that linedef {sideless[0]:,} does not have"
    return None


def _whole(data: bytes, layout: np.dtype[np.void]) -> Ints:
    return np.frombuffer(data, layout, len(data) // layout.itemsize)


def _counted(body: bytes, *layouts: np.dtype[np.generic]) -> list[Ints]:
    """The tables that follow the first word, each after its length. Raises ValueError."""
    tables, at = [], _WORD.itemsize
    for layout in layouts:
        count = int(np.frombuffer(body, _WORD, 1, at)[0])
        tables.append(np.frombuffer(body, layout, count, at + _WORD.itemsize))
        at += _WORD.itemsize + count * layout.itemsize
    return tables
