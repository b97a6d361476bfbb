"""Below Boom, only the game's own names switch and animate, and every map shares those.

An entry's switches and animations are placed under private names, so that each wall keeps its
pixels. One gets the game's names back if every map of the mod that uses them has that same one.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec import structs

from wadpipe.engine.animations import SURFACES, Surface
from wadpipe.engine.targets import first_target
from wadpipe.formats.maps.names import map_names, rename_in_map
from wadpipe.merging.draft import Draft, Layer
from wadpipe.model.diagnostic import setting
from wadpipe.model.grouping import grouped
from wadpipe.model.mod import with_partners
from wadpipe.model.report import Renamed
from wadpipe.model.resource import named
from wadpipe.model.wording import listed


class Placed(NamedTuple):
    slot: str
    layer: Layer
    renamed: Sequence[Renamed]  # its flats and textures


def settle_built_ins(entries: Sequence[Placed], mod: Draft) -> None:
    if mod.target.animation_tables or not any(each.layer.rows for each in entries):
        return
    used = {slot: map_names(each.members) for slot, each in mod.whole("maps").items()}
    notes: list[tuple[str, tuple[bool, str]]] = []
    for surface in SURFACES:
        olds = {x.new: x.old for each in entries for x in each.renamed if x.kind == surface}
        users = grouped((name, slot) for slot, names in used.items() for name in names[surface])
        groups = list(_private_groups(entries, surface, mod))
        for group in groups:
            names = {name: olds.get(name, name) for name in group}
            slots = {slot for name in group for slot in users.get(name, ())}
            rivals = [x for x, old in olds.items() if old in names.values() and x not in names]
            others = {x for name in [*rivals, *names.values()] for x in users.get(name, ())}
            label = "/".join(dict.fromkeys([names[group[0]], names[group[-1]]]))
            if _is_built_in(names, surface, mod) and others.isdisjoint(mod.own("maps")):
                _give_back(names, surface, slots, mod)
                notes += [(slot, (True, label)) for slot in slots if others]
            else:
                notes += [(slot, (False, label)) for slot in slots]
    by_slot = grouped(notes)
    for entry in entries:
        _warn(entry, by_slot.get(entry.slot, []), mod)


def _private_groups(entries: Sequence[Placed], surface: Surface, mod: Draft) -> Iterator[list[str]]:
    """The names that animate or toggle together by the entries' own rows."""
    groups, stock = mod.animations.groups(surface), mod.stock.groups(surface)
    done: set[str] = set()
    for row in (row for each in entries for row in each.layer.rows if row.surface == surface):
        if row.ends[0] not in done and row.ends[0] not in stock:
            done.update(group := with_partners(row.ends[:1], groups))
            yield group


def _is_built_in(names: Mapping[str, str], surface: Surface, mod: Draft) -> bool:
    stock = mod.stock.groups(surface)
    links = {link for name in names for link in mod.animations.groups(surface).get(name, ())}
    ends = [(names[link[0]], names[link[-1]]) for link in links]
    return bool(ends) and all(
        any((x[0], x[-1]) == (a, b) for x in stock.get(a, ())) for a, b in ends
    )


def _give_back(names: Mapping[str, str], surface: Surface, slots: set[str], mod: Draft) -> None:
    own, maps, now = mod.own(surface), mod.own("maps"), mod.animations
    for new, old in names.items():
        if new in own:
            own[old] = named(own.pop(new), old)
            mod.prunable.discard((surface, old))
        now.cycles.pop((surface, new), None)
        if run := now.runs.pop((surface, new), None):
            now.runs[surface, old] = tuple(names[frame] for frame in run)
        if surface == "textures":
            now.switches.pop(new, None)
    renames = {each: names if each == surface else {} for each in SURFACES}
    for slot in slots:
        maps[slot] = structs.replace(maps[slot], members=rename_in_map(maps[slot].members, renames))
    mod.report.renamed[:] = [
        x for x in mod.report.renamed if x.kind != surface or x.new not in names
    ]


def _warn(entry: Placed, notes: Sequence[tuple[bool, str]], mod: Draft) -> None:
    slot, where = entry.slot, entry.layer.name
    fix = setting("target", first_target(lambda each: each.animation_tables))
    if still := [label for is_shared, label in notes if not is_shared]:
        what = f"in {slot}, {listed(still)} will show their own art, but stand still"
        why = f"on {mod.target} only the game's own names switch or animate, and maps share them"
        mod.warning("animation-changed", what, where, why=why, fix=fix)
    if shared := [label for is_shared, label in notes if is_shared]:
        what = f"the IWAD's other maps will show {slot}'s {listed(shared)} too"
        why = f"on {mod.target}, a switch or an animation works only under the game's own name"
        mod.warning("animation-changed", what, where, why=why, fix=fix)
