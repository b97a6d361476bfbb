"""The fixed-size records of binary maps, as NumPy arrays.

Indices are unsigned here, as ports read them; 0xFFFF is "no sidedef". Vanilla reads them signed.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Records = NDArray[Any]
NO_SIDE = 0xFFFF


def _layout(fields: str) -> np.dtype[Any]:
    return np.dtype([tuple(field.split(":")) for field in fields.split()])


THING = _layout("x:<i2 y:<i2 angle:<i2 type:<i2 flags:<u2")
HEXEN_THING = _layout(
    "id:<i2 x:<i2 y:<i2 z:<i2 angle:<i2 type:<i2 flags:<u2 special:u1 args:(5,)u1"
)
LINEDEF = _layout("v1:<u2 v2:<u2 flags:<u2 special:<u2 tag:<u2 front:<u2 back:<u2")
HEXEN_LINEDEF = _layout("v1:<u2 v2:<u2 flags:<u2 special:u1 args:(5,)u1 front:<u2 back:<u2")
SIDEDEF = _layout("x:<i2 y:<i2 upper:S8 lower:S8 middle:S8 sector:<u2")
VERTEX = _layout("x:<i2 y:<i2")
SEG = _layout("v1:<u2 v2:<u2 angle:<u2 line:<u2 side:<u2 offset:<i2")
SUBSECTOR = _layout("count:<u2 first:<u2")
NODE = _layout("x:<i2 y:<i2 dx:<i2 dy:<i2 right_box:(4,)<i2 left_box:(4,)<i2 right:<u2 left:<u2")
SECTOR = _layout(
    "floor:<i2 ceiling:<i2 floor_flat:S8 ceiling_flat:S8 light:<i2 special:<u2 tag:<u2"
)


def records(lump: bytes, layout: np.dtype[Any]) -> Records:
    """A read-only view of a lump. Like the engine, it ignores a partial record at the end."""
    return np.frombuffer(lump, layout, len(lump) // layout.itemsize)
