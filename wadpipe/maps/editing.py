"""The API's map: one that a script reads from a WAD's lumps, changes, and writes back."""

from collections.abc import Sequence
from typing import Self

from msgspec import Struct

from wadpipe.engine.games import GAMES
from wadpipe.engine.targets import TARGETS
from wadpipe.formats.errors import FormatError
from wadpipe.formats.maps.lumps import MapFormat, map_format, map_spans
from wadpipe.formats.maps.udmf import Block, Fields, Textmap
from wadpipe.formats.names import upper_name
from wadpipe.formats.wad import Lump
from wadpipe.maps.compile import compile_map, extra_lumps, verify_map
from wadpipe.maps.model import DEFAULTS, KINDS
from wadpipe.maps.reading import read_map
from wadpipe.maps.writing import without_split_vertices
from wadpipe.model.diagnostic import has_errors
from wadpipe.model.options import Options, Spec


class Map(Struct, frozen=True):
    """Whatever its format, each record is a dict of UDMF's fields."""

    name: str
    format: MapFormat
    things: list[Fields]
    vertices: list[Fields]
    linedefs: list[Fields]
    sidedefs: list[Fields]
    sectors: list[Fields]
    fields: Fields  # the namespace, and any other global
    blocks: tuple[Block, ...] = ()  # of kinds that UDMF 1.1 does not define
    lumps: tuple[Lump, ...] = ()  # scripts and the like
    game: str = "doom2"

    @classmethod
    def decode(cls, lumps: Sequence[Lump], name: str = "", *, game: str = "doom2") -> Self:
        """The last map of that name among the lumps, or with no name the first map."""
        _require(game, list(GAMES))
        lumps = [Lump(upper_name(each.name), each.data) for each in lumps]
        names = [each.name for each in lumps]
        maps = {names[start]: lumps[start + 1 : end] for start, end in map_spans(names)}
        name = upper_name(name) or next(iter(maps), "")
        if name not in maps:
            raise FormatError(f"there is no map {name}".rstrip())
        level, found = read_map(maps[name], GAMES[game]), map_format(maps[name])
        level = level if found == "udmf" else without_split_vertices(level)
        things, vertices, lines, sides, sectors = (
            [DEFAULTS[table.kind] | row for row in table.rows] for table in level.tables
        )
        rest = level.fields, level.others, tuple(extra_lumps(maps[name])), game
        return cls(name, found, things, vertices, lines, sides, sectors, *rest)

    def encode(self, format: MapFormat | None = None, target: str = "vanilla") -> tuple[Lump, ...]:
        """The marker and its lumps. A binary map gets new nodes, BLOCKMAP and REJECT."""
        _require(format := format or self.format, ["doom", "hexen", "udmf"])
        _require(target, list(TARGETS))
        tables = self.things, self.vertices, self.linedefs, self.sidedefs, self.sectors
        blocks: list[Block] = [
            (kind, dict(item for item in row.items() if item not in DEFAULTS[kind].items()))
            for kind, rows in zip(KINDS, tables, strict=True)
            for row in rows
        ]
        text = Textmap(self.fields, [*blocks, *self.blocks]).encode()
        lumps = [Lump(self.name), Lump("TEXTMAP", text), *self.lumps, Lump("ENDMAP")]
        spec = Spec("map", TARGETS[target], Options(format=format), GAMES[self.game])
        product = (verify_map if format == "udmf" else compile_map)(lumps, spec)
        if has_errors(product.notes):
            raise FormatError("; ".join(x.what for x in product.notes if x.level == "error"))
        return product.lumps


def _require(word: str, choices: list[str]) -> None:
    if word not in choices:
        raise FormatError(f"{word!r} is not one of {', '.join(choices)}")
