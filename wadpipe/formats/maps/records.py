"""The fixed-size records of binary maps.

Indices are unsigned here, as ports read them; 0xFFFF is "no sidedef". Vanilla reads them signed.
"""

import struct
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeAlias

from wadpipe.formats.maps.lumps import MapFormat

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Records: TypeAlias = "NDArray[Any]"
NO_SIDE = 0xFFFF
TWO_SIDED, UPPER_UNPEGGED, LOWER_UNPEGGED = 4, 8, 16  # a linedef's flags
SUBSECTOR_BIT = 0x8000  # in a node's child
_CODES = {"<i2": "h", "<u2": "H", "u1": "B", "S8": "8s", "(5,)u1": "5s", "(4,)<i2": "8s"}


class Layout:
    """One kind of record. NumPy takes it as a dtype, but is imported only for that."""

    def __init__(self, fields: str) -> None:
        self._types = dict(field.split(":") for field in fields.split())
        self.offsets: dict[str, int] = {}
        self.itemsize = 0
        for name, kind in self._types.items():
            self.offsets[name] = self.itemsize
            self.itemsize += struct.calcsize(_CODES[kind])

    @cached_property
    def dtype(self) -> "np.dtype[Any]":
        import numpy as np

        return np.dtype(list(self._types.items()))

    def count(self, lump: bytes) -> int:
        """Like the engine, it ignores a partial record at the end."""
        return len(lump) // self.itemsize

    def reader(self, *fields: str) -> struct.Struct:
        """For those fields of one record, in their stored order."""
        one = "".join(
            _CODES[kind] if name in fields else f"{struct.calcsize(_CODES[kind])}x"
            for name, kind in self._types.items()
        )
        return struct.Struct(f"<{one}")

    def values(self, lump: bytes, *fields: str) -> tuple[Any, ...]:
        """Those fields of each record in turn, without NumPy."""
        rows = self.reader(*fields).iter_unpack(lump[: self.count(lump) * self.itemsize])
        return tuple(chain.from_iterable(rows))


THING = Layout("x:<i2 y:<i2 angle:<i2 type:<i2 flags:<u2")
HEXEN_THING = Layout("id:<i2 x:<i2 y:<i2 z:<i2 angle:<i2 type:<i2 flags:<u2 special:u1 args:(5,)u1")
LINEDEF = Layout("v1:<u2 v2:<u2 flags:<u2 special:<u2 tag:<u2 front:<u2 back:<u2")
HEXEN_LINEDEF = Layout("v1:<u2 v2:<u2 flags:<u2 special:u1 args:(5,)u1 front:<u2 back:<u2")
SIDEDEF = Layout("x:<i2 y:<i2 upper:S8 lower:S8 middle:S8 sector:<u2")
VERTEX = Layout("x:<i2 y:<i2")
SEG = Layout("v1:<u2 v2:<u2 angle:<u2 line:<u2 side:<u2 offset:<i2")
SUBSECTOR = Layout("count:<u2 first:<u2")
NODE = Layout("x:<i2 y:<i2 dx:<i2 dy:<i2 right_box:(4,)<i2 left_box:(4,)<i2 right:<u2 left:<u2")
SECTOR = Layout("floor:<i2 ceiling:<i2 floor_flat:S8 ceiling_flat:S8 light:<i2 special:<u2 tag:<u2")
WORD = Layout("word:<u2")  # all that BLOCKMAP holds

_LAYOUTS = {
    "THINGS": THING,
    "LINEDEFS": LINEDEF,
    "SIDEDEFS": SIDEDEF,
    "VERTEXES": VERTEX,
    "SEGS": SEG,
    "SSECTORS": SUBSECTOR,
    "NODES": NODE,
    "SECTORS": SECTOR,
}
_HEXEN_LAYOUTS = _LAYOUTS | {"THINGS": HEXEN_THING, "LINEDEFS": HEXEN_LINEDEF}


def layout_of(lump: str, binary: MapFormat = "doom") -> Layout:
    return (_HEXEN_LAYOUTS if binary == "hexen" else _LAYOUTS)[lump]


def records(lump: bytes, layout: Layout) -> Records:
    """A read-only view of a lump."""
    import numpy as np

    return np.frombuffer(lump, layout.dtype, layout.count(lump))
