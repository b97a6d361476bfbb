"""Write TEXTURE1, TEXTURE2, PNAMES, ANIMATED and SWITCHES, or leave them as they were given."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from msgspec import structs

from wadpipe.engine.lumps import TEXTURE_TABLES
from wadpipe.engine.specials import TEXTURE_RAISER_TAG, TEXTURE_RAISERS
from wadpipe.formats.animated import (
    decode_animated,
    decode_switches,
    encode_animated,
    encode_switches,
)
from wadpipe.formats.errors import FormatError
from wadpipe.formats.maps.lumps import map_format
from wadpipe.formats.maps.records import LINEDEF, SECTOR
from wadpipe.formats.textures import (
    TEXTURE_LUMPS,
    Texture,
    decode_pnames,
    encode_pnames,
    encode_textures,
    is_strife_layout,
    patch_names,
)
from wadpipe.layout.ordering import Order, gathered
from wadpipe.loaded.textures import first_of_each, read_tables
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, error
from wadpipe.model.mod import Mod
from wadpipe.model.resource import LOOSE, Resource

Tables = dict[str, list[Texture]]


def table_lumps(mod: Mod, origin: Origin, found: list[Diagnostic]) -> dict[str, Resource]:
    """The tables that the mod must carry. Each replaces the game's, so repeats its rows."""
    now, stock = mod.animations, mod.stock
    lumps = _texture_tables(mod, origin, found)
    tables: dict[str, tuple[Any, ...]] = {
        "ANIMATED": (now.cycles, stock.cycles, decode_animated, encode_animated),
        "SWITCHES": (
            now.switches,
            stock.switches,
            decode_switches,
            encode_switches,
        ),
    }
    for name, (in_force, games, decode, encode) in tables.items():
        given, rows = mod.own(LOOSE).get(name), in_force.values()
        news = set(rows) - set(games.values())
        if given and name not in mod.rewritten and news <= set(decode(given.data)) <= set(rows):
            lumps[name] = given
        elif news or name in mod.rewritten:
            lumps[name] = Resource("lumps", name, encode(rows), given.origin if given else origin)
    return lumps


def _texture_tables(mod: Mod, origin: Origin, found: list[Diagnostic]) -> dict[str, Resource]:
    given = {name: each for name, each in mod.own(LOOSE).items() if name in TEXTURE_TABLES}
    own, original = mod.own("textures"), mod.original("textures")
    if not own and not given:
        return {}
    tables = _final_textures(mod, found)
    wanted = tables["TEXTURE1"] + tables["TEXTURE2"]
    is_changed = wanted != [each.texture for each in original.values()]
    if mod.iwad and not is_changed and all(each.origin.lump for each in given.values()):
        return {}
    if given and _already_says(mod, wanted):
        return given
    if not own and not is_changed:
        return {}
    has_table = mod.starts_table or mod.whole_game or any(x.table == 1 for x in original.values())
    if not has_table and (tables["TEXTURE1"] or not given):
        what = "there is no base texture table to add textures to"
        why = "a PWAD's TEXTURE1 replaces the game's, so it must repeat the game's textures"
        fix = "name the base game with `iwad: doom2.wad` or --iwad; a whole game needs --type iwad"
        found.append(
            error(rules.NEEDS_IWAD, what, next(iter(own.values())).where, why=why, fix=fix)
        )
    try:
        return {n: Resource("lumps", n, data, origin) for n, data in _encode(mod, tables).items()}
    except FormatError as cause:
        why = "the texture tables hold their numbers in 16 bits"
        fix = "set `prune: true` on the large packs"
        found.append(error(rules.TOO_LARGE, str(cause), origin, why=why, fix=fix))
        return {}


def _final_textures(mod: Mod, found: list[Diagnostic]) -> Tables:
    """Overrides stay where the IWAD has them: the engine takes the first texture of a name."""
    original, cycles = mod.original("textures"), mod.animations.frames("textures")
    whole = mod.whole("textures")
    numbers = {name: original.get(name, each).table for name, each in whole.items()}
    ordered = gathered({x: whole[x] for x in sorted(whole, key=numbers.__getitem__)}, cycles, found)
    # The engine numbers TEXTURE2 on from TEXTURE1, so a frame that was moved changes table.
    firsts = {name: frames[0] for frames in cycles for name in frames}
    tables = [numbers.get(firsts.get(name, name), numbers[name]) for name in ordered]
    cut = tables.index(2) if 2 in tables else len(tables)
    textures = [each.texture for each in ordered.values() if each.texture]
    textures[:1] = [_as_high_as_the_mods(first, mod) for first in textures[:1]]
    return {"TEXTURE1": textures[:cut], "TEXTURE2": textures[cut:]}


def _as_high_as_the_mods(first: Texture, mod: Mod) -> Texture:
    """The game's first texture, which takes the place of the one that a mod's table starts with.

    It is never drawn. But a floor that rises by its shortest lower texture takes a bare wall for
    that one (EV_DoFloor), and Requiem's MAP21 needs the 128 rows of its own.
    """
    table, pnames = mod.own(LOOSE).get("TEXTURE1"), mod.find(LOOSE, "PNAMES")
    if not (table and pnames and mod.own("maps")):
        return first
    with suppress(FormatError):
        listed = read_tables({"TEXTURE1": table.data, "PNAMES": pnames.data})["TEXTURE1"]
        differs = listed and listed[0].name != first.name and listed[0].height != first.height
        if differs and any(map(_raises_by_texture, mod.own("maps").values())):
            return structs.replace(first, height=listed[0].height)
    return first


def _raises_by_texture(level: Resource) -> bool:
    if map_format(level.members) != "doom":
        return False
    lumps = {lump.name: lump.data for lump in level.members}
    specials = LINEDEF.values(lumps.get("LINEDEFS", b""), "special")
    tags = SECTOR.values(lumps.get("SECTORS", b""), "tag")
    return TEXTURE_RAISER_TAG in tags or not TEXTURE_RAISERS.isdisjoint(specials)


def _already_says(mod: Mod, wanted: Sequence[Texture]) -> bool:
    """Whether the lumps as given, loaded over the IWAD, would show the engine these textures."""
    lumps = {name: each.data for name in TEXTURE_TABLES if (each := mod.find(LOOSE, name))}
    tables = [lumps[name] for name in TEXTURE_LUMPS if name in lumps]
    with suppress(FormatError):
        if mod.iwad and any(is_strife_layout(table) != _is_strife(mod) for table in tables):
            return False
        listed = [texture for table in read_tables(lumps).values() for texture in table]
        order = Order(texture.name for texture in listed)
        return (
            "PNAMES" in lumps
            and first_of_each(listed) == first_of_each(wanted)
            and order.names[:1] == [each.name for each in wanted[:1]]
            and all(map(order.holds, mod.animations.frames("textures")))
        )
    return False


def _is_strife(mod: Mod) -> bool:
    table = mod.original(LOOSE).get("TEXTURE1")
    return table is not None and is_strife_layout(table.data)


def _encode(mod: Mod, tables: Tables) -> dict[str, bytes]:
    # A table of the game's that we do not replace is read through our PNAMES, so only append.
    game = mod.original(LOOSE)
    seed = game.get("PNAMES") or (None if tables["TEXTURE1"] else mod.find(LOOSE, "PNAMES"))
    names = decode_pnames(seed.data) if seed else []
    known = set(names)
    names += [x for x in patch_names(tables["TEXTURE1"] + tables["TEXTURE2"]) if x not in known]
    pnames, numbers = encode_pnames(names), Order(names).places
    return {
        name: encode_textures(table, numbers, strife=_is_strife(mod))
        for name, table in tables.items()
        if table or name in game
    } | {"PNAMES": pnames}
