"""REJECT: the pairs of sectors between which monsters need not look.

A bit set wrongly blinds a monster, and one left clear costs only time. So sectors are told apart
only when nothing joins them: no line, no corner, no space that they share.
"""

import numpy as np

from wadpipe.maps.nodes.geometry import Geometry, Ints, components

MOST_SECTORS = 0x8000  # whose table is 128 MB
_ROWS_AT_ONCE = 256  # a multiple of 8, so that each batch fills whole bytes


def build_reject(geometry: Geometry) -> bytes:
    region = _regions(geometry)
    return b"".join(
        np.packbits(region[at : at + _ROWS_AT_ONCE, None] != region, bitorder="little").tobytes()
        for at in range(0, len(region), _ROWS_AT_ONCE)
    )


def _regions(geometry: Geometry) -> Ints:
    """A number for each sector, equal for any two that might see each other."""
    # Corners are known by place, as old maps have several vertices on one spot.
    keys = geometry.vertices[0] * 0x10000 + geometry.vertices[1]
    _, vertex, corner = np.unique(keys, return_index=True, return_inverse=True)
    start, end = corner[geometry.ends]
    shape = components(len(vertex), start, end)

    # A shape that stands in a sector belongs with it, whatever its own sides claim: that is how
    # self-referencing sectors are made. Each is named for its lowest corner, which is its west end.
    shapes = np.unique(shape[start])
    around = geometry.sectors_west_of(geometry.vertices[:, vertex[shapes]])

    # A gap in the walls opens on the void, and across it on any other gap.
    front, back = geometry.sectors
    solid = back < 0
    gaps = np.bincount(start[solid], minlength=len(vertex))
    gaps -= np.bincount(end[solid], minlength=len(vertex))
    leaky = shape[gaps != 0]

    count = geometry.sector_count
    void = count + len(vertex)
    places = np.hstack([shape[start], shape[start], shapes, leaky]) + count
    sectors = np.hstack([front, back, around, np.full_like(leaky, void)])
    return components(void + 1, places[sectors >= 0], sectors[sectors >= 0])[:count]
