"""Write TEXTURE1, TEXTURE2, PNAMES, ANIMATED and SWITCHES, or leave them as they were given."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import TypeVar

from msgspec import structs

from wadpipe.engine.lumps import TABLES, TEXTURE_TABLES
from wadpipe.formats import animated
from wadpipe.formats.errors import FormatError
from wadpipe.formats.textures import (
    TEXTURE_LUMPS,
    Texture,
    decode_pnames,
    decode_textures,
    encode_pnames,
    encode_textures,
    is_strife_layout,
    patch_names,
)
from wadpipe.layout.ordering import Order, cycles_of, gathered
from wadpipe.model.diagnostic import Origin, error
from wadpipe.model.mod import Mod
from wadpipe.model.resource import LOOSE, Resource

Row = TypeVar("Row")


def table_lumps(mod: Mod, origin: Origin, *, whole_game: bool) -> dict[str, Resource]:
    """The tables that the mod must carry. Each replaces the game's, so repeats its rows."""
    given = {name: each for name, each in mod.own(LOOSE).items() if name in TABLES}
    lumps = _texture_tables(mod, given, origin, whole_game)
    now, stock = mod.motion, mod.stock
    lumps |= _rows(
        mod,
        given.get("ANIMATED") or Resource("lumps", "ANIMATED", b"", origin),
        now.animations.values(),
        stock.animations.values(),
        (animated.decode_animated, animated.encode_animated),
    )
    return lumps | _rows(
        mod,
        given.get("SWITCHES") or Resource("lumps", "SWITCHES", b"", origin),
        now.switches.values(),
        stock.switches.values(),
        (animated.decode_switches, animated.encode_switches),
    )


def _rows(
    mod: Mod,
    given: Resource,
    rows: Collection[Row],
    stock: Collection[Row],
    codec: tuple[Callable[[bytes], list[Row]], Callable[[Collection[Row]], bytes]],
) -> dict[str, Resource]:
    decode, encode = codec
    news = set(rows) - set(stock)
    if given.name not in mod.rewritten:
        if given.name in mod.own(LOOSE) and news <= set(decode(given.data)) <= set(rows):
            return {given.name: given}
        if not news:
            return {}
    return {given.name: structs.replace(given, data=encode(rows))}


def _texture_tables(
    mod: Mod, given: dict[str, Resource], origin: Origin, whole_game: bool
) -> dict[str, Resource]:
    given = {name: each for name, each in given.items() if name in TEXTURE_TABLES}
    own, original = mod.own("textures"), mod.original("textures")
    if not own and not given:
        return {}
    textures = _final_textures(mod)
    wanted = [each.texture for each in textures if each.texture]
    is_changed = wanted != [each.texture for each in original.values()]
    if mod.iwad and not is_changed and all(each.origin.lump for each in given.values()):
        return {}
    if given and _already_says(mod, wanted):
        return given
    if not own and not is_changed:
        return {}
    if not (mod.has_table or whole_game or (given and all(x.table == 2 for x in textures))):
        mod.diagnostics.append(
            error(
                "needs-iwad",
                "there is no base texture table to add textures to",
                next(iter(own.values())).where,
                why="a PWAD's TEXTURE1 replaces the game's, so it must repeat the game's textures",
                fix="name the base game with `iwad: doom2.wad` or --iwad",
            )
        )
    try:
        return {n: Resource("lumps", n, data, origin) for n, data in _encode(mod, textures).items()}
    except FormatError as cause:
        why = "the texture tables hold their numbers in 16 bits"
        fix = "set `prune: true` on the large packs"
        mod.diagnostics.append(error("too-large", str(cause), origin, why=why, fix=fix))
        return {}


def _final_textures(mod: Mod) -> list[Resource]:
    """Overrides stay where the IWAD has them: the engine takes the first texture of a name."""
    original = mod.original("textures")
    placed = (
        structs.replace(each, table=original[name].table) if name in original else each
        for name, each in mod.whole("textures").items()
    )
    by_table = {each.name: each for each in sorted(placed, key=lambda each: each.table)}
    textures = list(gathered(by_table, mod, "textures").values())
    # The engine numbers TEXTURE2 on from TEXTURE1, so a frame that was moved changes table.
    firsts = {name: frames[0] for frames in cycles_of(mod, "textures") for name in frames}
    tables = [by_table.get(firsts.get(each.name, ""), each).table for each in textures]
    cut = tables.index(2) if 2 in tables else len(tables)
    return [structs.replace(each, table=1 + (at >= cut)) for at, each in enumerate(textures)]


def _already_says(mod: Mod, wanted: Sequence[Texture]) -> bool:
    """Whether the lumps as given, loaded over the IWAD, would show the engine these textures."""
    lumps = {name: each.data for name in TEXTURE_TABLES if (each := mod.find(LOOSE, name))}
    tables = [lumps[name] for name in TEXTURE_LUMPS if name in lumps]
    with suppress(FormatError, KeyError):
        if mod.iwad and any(is_strife_layout(table) != _is_strife(mod) for table in tables):
            return False
        pnames = decode_pnames(lumps["PNAMES"])
        listed = [texture for table in tables for texture in decode_textures(table, pnames)]
        order = Order(texture.name for texture in listed)
        return (
            {each.name: each for each in reversed(listed)} == {each.name: each for each in wanted}
            and order.names[:1] == [each.name for each in wanted[:1]]
            and all(map(order.holds, cycles_of(mod, "textures")))
        )
    return False


def _is_strife(mod: Mod) -> bool:
    table = mod.original(LOOSE).get("TEXTURE1")
    return table is not None and is_strife_layout(table.data)


def _encode(mod: Mod, textures: Sequence[Resource]) -> dict[str, bytes]:
    tables = {
        name: [each.texture for each in textures if each.texture and each.table == number]
        for number, name in enumerate(TEXTURE_LUMPS, 1)
    }
    # A table of the game's that we do not replace is read through our PNAMES, so only append.
    seed = mod.original(LOOSE).get("PNAMES") or (
        None if tables["TEXTURE1"] else mod.find(LOOSE, "PNAMES")
    )
    names = decode_pnames(seed.data) if seed else []
    numbers = {name: at for at, name in reversed(list(enumerate(names)))}
    for name in patch_names(tables["TEXTURE1"] + tables["TEXTURE2"]):
        if name not in numbers:
            numbers[name] = len(names)
            names.append(name)
    pnames = encode_pnames(names)
    return {
        name: encode_textures(table, numbers, strife=_is_strife(mod))
        for name, table in tables.items()
        if table or name in mod.original(LOOSE)
    } | {"PNAMES": pnames}
