"""Which lumps make up a map, and in which format."""

from collections.abc import Iterator, Sequence
from typing import Literal

from wadpipe.formats.wad import Named

MapFormat = Literal["doom", "hexen", "udmf"]

# The engine reads these by position, in this order.
DOOM_LUMPS = (
    *("THINGS", "LINEDEFS", "SIDEDEFS", "VERTEXES", "SEGS"),
    *("SSECTORS", "NODES", "SECTORS", "REJECT", "BLOCKMAP"),
)
GEOMETRY_LUMPS = ("THINGS", "LINEDEFS", "SIDEDEFS", "VERTEXES", "SECTORS")
GL_LUMPS = ("GL_VERT", "GL_SEGS", "GL_SSECT", "GL_NODES", "GL_PVS")
_EXTRAS = ("BEHAVIOR", "SCRIPTS", "DIALOGUE", "ZNODES", "LEAFS", "LIGHTS", "MACROS")
_BINARY = frozenset(DOOM_LUMPS + _EXTRAS + GL_LUMPS)


def gl_marker(name: str) -> str:
    return f"GL_{name}" if len(name) <= 5 else "GL_LEVEL"


def map_end(names: Sequence[str], at: int) -> int | None:
    """If the upper-case `names[at]` is a map's marker, the index just past its last lump."""
    marker = names[at]
    following = names[at + 1] if at + 1 < len(names) else ""
    if marker in _BINARY or (following != "TEXTMAP" and following not in DOOM_LUMPS):
        return None
    if following == "TEXTMAP":
        for end in range(at + 2, len(names)):
            if names[end] == "ENDMAP":
                return end + 1
            if names[end] in ("TEXTMAP", "THINGS"):
                break  # never closed: do not swallow the next map
    seen = {following}
    end = at + 2
    while end < len(names) and names[end] not in seen:
        if names[end] not in _BINARY and names[end] != gl_marker(marker):
            break
        seen.add(names[end])
        end += 1
    return end


def map_spans(names: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Where each map's marker is, and where its lumps end."""
    at = 0
    while at < len(names):
        if end := map_end(names, at):
            yield at, end
        at = end or at + 1


def names_by_position(names: Sequence[str]) -> list[str]:
    """What the engine takes a map's lumps for, if all ten are in place but some are misnamed."""
    count = len(DOOM_LUMPS)
    if list(names[count - 1 : count]) != ["BLOCKMAP"] or "TEXTMAP" in names:
        return list(names)
    pairs = zip(names, DOOM_LUMPS, strict=False)
    return [name if name in DOOM_LUMPS else usual for name, usual in pairs] + list(names[count:])


def map_format(members: Sequence[Named]) -> MapFormat:
    """The format of the lumps that follow a map's marker."""
    names = {lump.name for lump in members}
    return "udmf" if "TEXTMAP" in names else "hexen" if "BEHAVIOR" in names else "doom"
