"""Below Boom, only the game's own names switch and animate, and every map shares those.

A source's switches and animations are placed under private names first, so that each wall keeps
its pixels. Once all maps are in, one gets the game's names back if no other map needs them.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec import structs

from wadpipe.engine.animations import SURFACES, Surface
from wadpipe.engine.targets import first_target
from wadpipe.formats.maps.names import map_names, rename_in_map
from wadpipe.merging.draft import Draft, Layer
from wadpipe.model.diagnostic import Fix, setting
from wadpipe.model.grouping import grouped
from wadpipe.model.mod import with_partners
from wadpipe.model.report import Renamed
from wadpipe.model.resource import LOOSE, named
from wadpipe.model.wording import listed, some

# Authors rearrange a few of the game's textures. A table from another edition differs in dozens.
_ANOTHER_EDITION = 20


class Placed(NamedTuple):
    layer: Layer
    renamed: Sequence[Renamed]


class Private(NamedTuple):
    """What animates or toggles together, under the names that it was placed with."""

    surface: Surface
    names: Mapping[str, str]  # to the names that it came with
    layers: Sequence[Placed]  # that have this very one
    slots: frozenset[str]  # the maps that show it
    rivals: frozenset[tuple[str, str]]  # the names and maps that need the old names for other art
    is_built_in: bool

    @property
    def label(self) -> str:
        olds = list(self.names.values())
        return "/".join(dict.fromkeys([olds[0], olds[-1]]))


def private_groups(placed: Sequence[Placed], mod: Draft) -> list[Private]:
    if mod.target.animation_tables or not any(each.layer.rows for each in placed):
        return []
    used = {slot: map_names(each.members) for slot, each in mod.whole("maps").items()}
    return [each for surface in SURFACES for each in _private(placed, surface, used, mod)]


def _private(
    placed: Sequence[Placed],
    surface: Surface,
    used: Mapping[str, Mapping[Surface, Collection[str]]],
    mod: Draft,
) -> Iterator[Private]:
    olds = {x.new: x.old for each in placed for x in each.renamed if x.kind == surface}
    copies = grouped((old, new) for new, old in olds.items())
    users = grouped((name, slot) for slot, names in used.items() for name in names[surface])
    groups, stock = mod.animations.groups(surface), mod.stock.groups(surface)
    starts = grouped(
        (row.ends[0], each) for each in placed for row in each.layer.rows if row.surface == surface
    )
    done: set[str] = set()
    for first, layers in starts.items():
        if first in done or first in stock:
            continue
        done.update(group := with_partners([first], groups))
        names = {name: olds.get(name, name) for name in group}
        # With their partners, as a frame that this cycle leaves out would stop for the others.
        wanted = with_partners(names.values(), groups)
        wanted += [x for old in names.values() for x in copies.get(old, ()) if x not in names]
        ends = [(names[x[0]], names[x[-1]]) for name in group for x in groups.get(name, ())]
        yield Private(
            surface,
            names,
            layers,
            frozenset(slot for name in group for slot in users.get(name, ())),
            frozenset((name, slot) for name in wanted for slot in users.get(name, ())),
            bool(ends)
            and all((a, b) in ((x[0], x[-1]) for x in stock.get(a, ())) for a, b in ends),
        )


def give_back(group: Private, mod: Draft) -> None:
    """It takes the names that it came with, from whatever had them."""
    own, surface = mod.own(group.surface), group.surface
    for new, old in group.names.items():
        if new in own:
            if (held := own.get(old)) and new != old:
                mod.drop(held, "no map of the mod uses it, and its name goes to", own[new].origin)
            own[old] = named(own.pop(new), old)
            mod.prunable.discard((surface, old))
        if run := mod.animations.runs.get((surface, new)):
            mod.animations.runs[surface, old] = tuple(group.names[frame] for frame in run)
    _use_old_names(group, mod)


def _give_way(group: Private, mod: Draft) -> None:
    """Its maps show whatever has the names that it came with."""
    for new, old in group.names.items():
        lost = named(mod.own(group.surface).pop(new), old)
        mod.drop(lost, "it is from another edition of the game, and other maps use that name")
    _use_old_names(group, mod)


def _drop_rows(group: Private, mod: Draft) -> None:
    surface, now = group.surface, mod.animations
    for new in (new for new, old in group.names.items() if new != old):
        now.cycles.pop((surface, new), None)
        now.runs.pop((surface, new), None)
        if surface == "textures":
            now.switches.pop(new, None)


def _use_old_names(group: Private, mod: Draft) -> None:
    _drop_rows(group, mod)
    surface, names, maps = group.surface, group.names, mod.own("maps")
    renames = {each: names if each == surface else {} for each in SURFACES}
    for slot in group.slots:
        maps[slot] = structs.replace(maps[slot], members=rename_in_map(maps[slot].members, renames))
    mod.report.renamed[:] = [
        x for x in mod.report.renamed if x.kind != surface or x.new not in names
    ]


def needs_tables() -> Fix:
    return setting("target", first_target(lambda each: each.animation_tables))


def settle_sources(placed: Sequence[Placed], mod: Draft) -> None:
    """`conflicts: rename`. It is a clash only if two maps show different art under one name."""
    groups = [
        x
        for x in private_groups(placed, mod)
        # An entry of `levels` that has the same one may have had the names back already.
        if any(new != old and new in mod.own(x.surface) for new, old in x.names.items())
    ]
    stale = {(x.surface, name) for x in groups if _is_other_edition(x, mod) for name in x.names}
    notes: list[tuple[tuple[str, str], str]] = []
    for group in groups:
        is_stale = all((group.surface, name) in stale for name in group.names)
        rivals = {
            slot
            for name, slot in group.rivals
            if slot in mod.own("maps") and (is_stale or (group.surface, name) not in stale)
        }
        if not group.is_built_in:
            what = "{source}'s own {labels} got new names, and will stand still"
        elif not group.slots:
            _drop_rows(group, mod)  # or else the mod would get a table that its target ignores
            what = "no map uses {source}'s own {labels}, which got new names and will stand still"
        elif not rivals:
            give_back(group, mod)
            what = "{source}'s own {labels} replace the game's, which no other map of the mod uses"
        elif is_stale:
            _give_way(group, mod)
            what = "{source} has another edition's {labels}, and its maps will show the others'"
        else:
            _refuse(group, rivals, mod)
            continue
        notes += [((each.layer.name, what), group.label) for each in group.layers]
    why = f"on {mod.target} only the game's own names switch or animate, and maps share them"
    for (source, what), labels in grouped(dict.fromkeys(notes)).items():
        what = what.format(source=source, labels=listed(labels))
        mod.warning("animation-changed", what, source, why=why, fix=needs_tables())


def _is_other_edition(group: Private, mod: Draft) -> bool:
    """Whether it only came with a whole texture table, such as Doom II's over Freedoom."""
    if group.surface != "textures":
        return False
    layer, renamed = group.layers[0]
    own, pictures, games = layer.of("textures"), layer.of(LOOSE), mod.original("textures")
    rearranged = {
        x.new
        for x in renamed
        if x.kind == "textures" and x.old in games and (texture := own[x.new].texture)
        if not any(each.patch in pictures for each in texture.patches)
    }
    return len(rearranged) >= _ANOTHER_EDITION and rearranged.issuperset(group.names)


def _refuse(group: Private, rivals: Collection[str], mod: Draft) -> None:
    source = group.layers[0].layer.name
    mine, others = (some(sorted(each), shown=3) for each in (group.slots, rivals))
    what = f"{source} has its own {group.label} in {mine}, and other art has that name in {others}"
    why = f"{mod.target} knows switches and animations by name, so maps share them"
    fix = "set `target: boom`, `exclude` it, or `allow: [unrenamable]` to let the last win"
    mod.error("unrenamable", what, source, why=why, fix=fix)
