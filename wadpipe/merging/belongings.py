"""What belongs to one map: its rows in the text lumps, and all that it and they name."""

from collections.abc import Container, Iterator
from contextlib import suppress

from msgspec import structs

from wadpipe.formats.errors import FormatError
from wadpipe.formats.maps.names import map_names
from wadpipe.formats.maps.specials import lumps_on_lines
from wadpipe.formats.scripts.umapinfo import WAYS_OUT
from wadpipe.merging.draft import Draft, Key, Layer
from wadpipe.merging.renaming import edit_umapinfo, umapinfo_of
from wadpipe.merging.tables import read_lump
from wadpipe.model.resource import LOOSE, Resource, script_of


def split_rows(lump: Resource, slots: Container[str]) -> tuple[Resource | None, Resource | None]:
    """A lump as two: its rows for these maps, and the rest. An empty one is None."""
    if not (syntax := script_of(lump).syntax) or not syntax.split:
        return None, lump
    mine, rest = syntax.split(read_lump(lump, syntax.decode), slots)
    if not mine or not rest:
        return (lump, None) if mine else (None, lump)
    first, second = (structs.replace(lump, data=syntax.encode(each)) for each in (mine, rest))
    return first, second


def has_other_rows(lump: Resource, slot: str) -> bool:
    return split_rows(lump, [slot])[1] is not None


def can_split(resource: Resource) -> bool:
    return bool((syntax := script_of(resource).syntax) and syntax.split)


def only_rows(layer: Layer, slot: str) -> Layer:
    """The layer with only this map's rows, and without UMAPINFO's exits and episodes."""
    kept = (split_rows(x, [slot])[0] if can_split(x) else x for x in layer.resources)
    layer = structs.replace(layer, resources=[each for each in kept if each])
    gone = (*WAYS_OUT, "nextsecret", "episode")
    maps = {
        name: {key: values for key, values in entry.items() if key not in gone}
        for name, entry in umapinfo_of(layer).items()
    }
    return edit_umapinfo(layer, maps)


def slots_with_rows(lump: Resource) -> list[str]:
    """A lump that cannot be read has none: whatever must change it reports the mistake."""
    if (syntax := script_of(lump).syntax) and syntax.slots:
        with suppress(FormatError):
            return list(dict.fromkeys(syntax.slots(syntax.decode(lump.data))))
    return []


def _key(kind: str, name: str) -> Key:
    return LOOSE if kind == "lumps" else kind, name


def named_in_rows(lump: Resource) -> list[Key]:
    if (syntax := script_of(lump).syntax) and syntax.mentions:
        with suppress(FormatError):
            return [_key(*each) for each in syntax.mentions(syntax.decode(lump.data))]
    return []


def named_on_lines(level: Resource) -> Iterator[Key]:
    return (_key(*each) for each in sorted(lumps_on_lines(level.members)))


def named_by(layer: Layer, slot: str, mod: Draft) -> dict[str, set[str]]:
    """By space, all that a map's surfaces, lines, rows and slot name. The layer may lack them."""
    level, game = layer.of("maps")[slot], mod.game
    names: dict[str, set[str]] = {"colormaps": set(), LOOSE: set()}
    names |= {str(surface): found for surface, found in map_names(level.members).items()}
    rows = (split_rows(each, [slot])[0] for each in layer.resources)
    keys = [*named_on_lines(level), *(key for x in rows if x for key in named_in_rows(x))]
    tied = [(LOOSE, game.song(slot)), (LOOSE, game.title_patch(slot)), ("textures", game.sky(slot))]
    for space, name in [*keys, *tied]:
        if name and space in names:
            names[space].add(name)
    return names
