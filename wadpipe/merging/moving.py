"""Move maps to other slots, with what the engine ties to a slot; and complete partial maps."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence

from msgspec import structs

from wadpipe.engine.slots import parse_slot, slot_sky, slot_song, slot_title
from wadpipe.engine.targets import Target
from wadpipe.formats.maps.lumps import DOOM_LUMPS, GEOMETRY_LUMPS, map_format
from wadpipe.formats.wad import Lump
from wadpipe.merging.equality import same
from wadpipe.merging.mapinfo import edit_umapinfo, umapinfo_of
from wadpipe.merging.renaming import named, rename_layer
from wadpipe.model.diagnostic import error, warning
from wadpipe.model.fresh import fresh_name
from wadpipe.model.mod import Layer, Mod
from wadpipe.model.resource import LOOSE, Resource

# What goes with a map: its lump for a slot, and the UMAPINFO key that can name it instead.
_LUGGAGE: tuple[tuple[Callable[[str], str | None], str], ...] = (
    (slot_song, "music"),
    (slot_title, "levelpic"),
)


def move_maps(layer: Layer, moves: Mapping[str, str], mod: Mod, reason: str) -> Layer:
    loose = layer.of(LOOSE)
    staying = [slot for slot in layer.of("maps") if slot not in moves]
    info = umapinfo_of(layer) if moves else {}
    lumps: dict[str, str] = {}
    copies: list[Resource] = []
    for old, new in moves.items():
        for lump_of, key in _LUGGAGE:
            if not (lump := loose.get(lump_of(old) or "")):
                continue
            name = lump_of(new)
            if name is None:  # MAP33 has no song of its own
                name = fresh_name(lump.name, lump.data, lambda n: not mod.find(LOOSE, n))
                info.setdefault(old, {}).setdefault(key, [f'"{name}"'])
            if lump.name in lumps or lump.name in map(lump_of, staying):  # episode 4 shares songs
                copies.append(named(lump, name))
            else:
                lumps[lump.name] = name
        if (
            (sky := slot_sky(old))
            and sky != slot_sky(new)
            and "skytexture" not in info.get(old, {})
        ):
            if mod.target >= Target.BOOM:
                info.setdefault(old, {})["skytexture"] = [f'"{sky}"']
            else:
                _warn_of_sky(layer.of("maps")[old], new, mod)
    if not moves:
        return layer
    layer = _without(layer, (set(lumps.values()) - set(lumps)) | {x.name for x in copies}, mod)
    layer = rename_layer(edit_umapinfo(layer, info), {"maps": moves, LOOSE: lumps}, mod, reason)
    return structs.replace(layer, resources=[*layer.resources, *copies])


def _without(layer: Layer, names: Container[str], mod: Mod) -> Layer:
    resources = []
    for each in layer.resources:
        if each.space == LOOSE and each.name in names:
            mod.drop(each, "a map that moved to its slot brought its own")
        else:
            resources.append(each)
    return structs.replace(layer, resources=resources)


def _warn_of_sky(level: Resource, new: str, mod: Mod) -> None:
    from wadpipe.formats.maps.names import map_names

    if "F_SKY1" in map_names(level.members)["flats"]:
        mod.diagnostics.append(
            warning(
                "sky-changed",
                f"{level.name} had {slot_sky(level.name)}, and as {new} it gets {slot_sky(new)}",
                level.where,
                why=f"{mod.target} chooses the sky by the map's slot",
                fix="set `target: boom`, or use `rename` to pick a slot with the same sky",
            )
        )


def separate_maps(layers: Sequence[Layer], mod: Mod) -> list[Layer]:
    """The first to want a slot keeps it. The others take the next slots that nobody wants."""
    wanted = {slot for layer in layers for slot in layer.of("maps")}
    holders: dict[str, list[Resource]] = {}
    result = []
    for layer in layers:
        moves = {}
        loose = layer.of(LOOSE)
        for slot, level in layer.of("maps").items():
            whole = [level, *(loose[n] for f, _ in _LUGGAGE if (n := f(slot) or "") in loose)]
            held = holders.setdefault(slot, whole)
            if len(held) == len(whole) and all(map(same, held, whole)):
                continue
            if free := next((x for x in _slots_after(slot, mod) if x not in wanted), None):
                moves[slot] = free
                wanted.add(free)
        result.append(move_maps(layer, moves, mod, "an earlier source has that slot"))
    return result


def _slots_after(slot: str, mod: Mod) -> Iterator[str]:
    """The slots that the game reaches, round from this one, then those that need UMAPINFO."""
    episode, _ = parse_slot(slot) or (0, 0)
    if episode:
        slots = [f"E{e}M{m}" for e in range(1, 10) for m in range(1, 10)]
        stock = 27 if mod.iwad and "E4M1" not in mod.original("maps") else 36
    else:
        slots, stock = [f"MAP{number:02}" for number in range(1, 100)], 32
    after = slots.index(slot) + 1 if slot in slots[:stock] else 0
    yield from slots[after:stock] + slots[:after]
    yield from slots[stock:] if mod.target >= Target.BOOM else ()


def is_partial(level: Resource) -> bool:
    names = {lump.name for lump in level.members}
    return map_format(level.members) != "udmf" and not names.issuperset(GEOMETRY_LUMPS)


def complete_maps(layer: Layer, earlier: list[Layer], mod: Mod, moving: Container[str]) -> Layer:
    """The 1994 specs let a PWAD hold part of a map. The engine reads all ten lumps by position.

    A change to an earlier source's map is made in that source, whose names the map uses.
    """
    resources = []
    for each in layer.resources:
        if each.kind != "maps" or not is_partial(each):
            resources.append(each)
            continue
        at = next(
            (i for i in reversed(range(len(earlier))) if each.name in earlier[i].of("maps")), None
        )
        donor = (mod.original("maps") if at is None else earlier[at].of("maps")).get(each.name)
        if donor is None or map_format(donor.members) == "udmf":
            _refuse_partial(each, mod)
        elif at is None or each.name in moving:
            resources.append(_completed(each, donor))
        else:
            mended = [_completed(each, x) if x is donor else x for x in earlier[at].resources]
            earlier[at] = structs.replace(earlier[at], resources=mended)
    return structs.replace(layer, resources=resources)


def _completed(part: Resource, donor: Resource) -> Resource:
    given = {lump.name: lump.data for lump in part.members}
    lumps = {lump.name: lump.data for lump in donor.members}
    if any(
        given.get(name, lumps.get(name)) != lumps.get(name) for name in ("LINEDEFS", "VERTEXES")
    ):
        # The donor's nodes describe other walls. Empty ones get built again.
        stale = ("SEGS", "SSECTORS", "NODES", "BLOCKMAP")
        lumps = {n: b"" if n in stale else x for n, x in lumps.items() if not n.startswith("GL_")}
    lumps = dict.fromkeys(DOOM_LUMPS, b"") | lumps | given
    return structs.replace(part, members=tuple(Lump(name, data) for name, data in lumps.items()))


def _refuse_partial(part: Resource, mod: Mod) -> None:
    lacking = [name for name in GEOMETRY_LUMPS if all(x.name != name for x in part.members)]
    mod.diagnostics.append(
        error(
            "partial-map",
            f"{part.name} has no {', '.join(lacking)}, and nothing before it has the rest",
            part.where,
            why="the engine reads a map's ten lumps by position, and dies when some are missing",
            fix="name the `iwad`, or put the WAD with the whole map earlier in `sources`",
        )
    )
