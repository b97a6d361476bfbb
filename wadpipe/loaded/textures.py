"""The wall textures in force. Unlike a lump, the first definition of a name is the one used."""

from collections.abc import Iterable, Mapping, Sequence

from wadpipe.formats.errors import FormatError
from wadpipe.formats.textures import TEXTURE_LUMPS, Texture, decode_pnames, decode_textures
from wadpipe.formats.wad import Named


def read_tables(lumps: Mapping[str, bytes]) -> dict[str, list[Texture]]:
    """Each texture table among `lumps`, read through their PNAMES. Raises FormatError."""
    pnames = decode_pnames(lumps["PNAMES"]) if "PNAMES" in lumps else []
    return {name: decode_textures(lumps[name], pnames) for name in TEXTURE_LUMPS if name in lumps}


def first_of_each(textures: Iterable[Texture]) -> dict[str, Texture]:
    found: dict[str, Texture] = {}
    for texture in textures:
        found.setdefault(texture.name, texture)
    return found


class TextureTables:
    """Every definition that the engine reads, in the order in which it numbers them."""

    def __init__(
        self, lumps: Sequence[Named], tables: Iterable[tuple[int, int | None]], first: int
    ) -> None:
        """`tables` pairs each table with its PNAMES. The base game's lumps lie before `first`."""
        self.textures: list[Texture] = []
        self.sources: list[int] = []  # the lump that defines each
        self.faults: dict[int, FormatError] = {}  # by the lump to blame
        self.unread: list[int] = []  # the tables that have no PNAMES
        for table, pnames in tables:
            if pnames is None:
                self.unread.append(table)
                continue
            blamed = pnames
            try:
                names = decode_pnames(lumps[pnames].data)
                blamed = pnames if table < first <= pnames else table
                textures = decode_textures(lumps[table].data, names)
            except FormatError as fault:
                self.faults[blamed] = fault
                continue
            self.textures += textures
            self.sources += [table] * len(textures)
        self.numbers = {t.name: n for n, t in reversed(list(enumerate(self.textures)))}
