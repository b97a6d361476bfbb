"""The one model of a map. It speaks UDMF, which can say all that the binary formats can."""

from typing import Literal, cast, get_args

from msgspec import Struct

from wadpipe.formats.maps.udmf import Block, Fields

Kind = Literal["thing", "vertex", "linedef", "sidedef", "sector"]
KINDS: tuple[Kind, ...] = get_args(Kind)
ARGS = ("arg0", "arg1", "arg2", "arg3", "arg4")

# The standard fields, flags apart. A field's type is that of its value here; a float field takes
# integers too. UDMF 1.1 has whole offsets, heights and angles, but ports allow fractions.
_SPECIAL: Fields = dict.fromkeys(("special", *ARGS), 0)
REQUIRED: dict[Kind, Fields] = {
    "thing": {"x": 0.0, "y": 0.0, "type": 0},
    "vertex": {"x": 0.0, "y": 0.0},
    "linedef": {"v1": 0, "v2": 0, "sidefront": 0},
    "sidedef": {"sector": 0},
    "sector": {"texturefloor": "", "textureceiling": ""},
}
DEFAULTS: dict[Kind, Fields] = {
    "thing": {"id": 0, "height": 0.0, "angle": 0.0, **_SPECIAL},
    "vertex": {},
    "linedef": {"id": -1, "sideback": -1, **_SPECIAL},
    "sidedef": {
        **dict.fromkeys(("offsetx", "offsety"), 0.0),
        **dict.fromkeys(("texturetop", "texturebottom", "texturemiddle"), "-"),
    },
    "sector": {
        "heightfloor": 0.0,
        "heightceiling": 0.0,
        "lightlevel": 160.0,
        "special": 0,
        "id": 0,
    },
}

Specials = Literal["doom", "hexen"]
_SPECIALS: dict[str, Specials] = {
    **dict.fromkeys(("", "doom", "heretic", "strife", "zdoomtranslated"), "doom"),
    **dict.fromkeys(("hexen", "zdoom", "dsda", "vavoom"), "hexen"),
}


class Table(Struct, frozen=True):
    """The records of one kind. Each holds the fields that it was given, known or not.

    The methods give one field of every record, with its default where a record has none.
    """

    kind: Kind
    rows: list[Fields]

    def __len__(self) -> int:
        return len(self.rows)

    def ints(self, field: str) -> list[int]:
        """An index, a special, an argument, an id or a thing's type. No sidedef is -1."""
        return cast(list[int], self._column(field))

    def numbers(self, field: str) -> list[float]:
        return cast(list[float], self._column(field))

    def strings(self, field: str) -> list[str]:
        """Texture and flat names are as written, in either letter case."""
        return cast(list[str], self._column(field))

    def flags(self, field: str) -> list[bool]:
        return [row.get(field) is True for row in self.rows]

    def _column(self, field: str) -> list[object]:
        default = (DEFAULTS[self.kind] | REQUIRED[self.kind])[field]
        return [row.get(field, default) for row in self.rows]


class Map(Struct, frozen=True):
    """Standard fields have the right types, but an index may point at nothing."""

    fields: Fields  # the namespace, and any other global
    things: Table
    vertices: Table
    linedefs: Table
    sidedefs: Table
    sectors: Table
    others: tuple[Block, ...] = ()  # blocks of kinds that UDMF 1.1 does not define

    @property
    def namespace(self) -> str:
        return str(self.fields.get("namespace", "")).lower()

    @property
    def specials(self) -> Specials | None:
        """Whose numbers the map's specials use, if those of either binary format."""
        return _SPECIALS.get(self.namespace)

    @property
    def tables(self) -> tuple[Table, ...]:
        return self.things, self.vertices, self.linedefs, self.sidedefs, self.sectors
