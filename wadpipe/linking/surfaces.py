"""Decide the names of flats and textures. Those that animate or toggle together go as one.

Below Boom only the game's own names switch and animate, and every map shares those. So a source's
own takes the game's names if no other map needs them for other art.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property
from typing import NamedTuple

from msgspec import msgpack, structs

from wadpipe.engine.animations import SURFACES, Surface
from wadpipe.engine.targets import first_target
from wadpipe.formats.pk3.paths import surface_of_material
from wadpipe.formats.scripts.language import SURFACE_USES
from wadpipe.linking.animations import lay_over
from wadpipe.linking.draft import (
    DEFINED,
    OVERRIDES,
    SURFACE_SPACES,
    Draft,
    DraftAnimations,
    Key,
    Layer,
    Row,
    table_of,
)
from wadpipe.linking.inherited import is_new_definition, same, same_surface
from wadpipe.linking.references import Scope, lookups
from wadpipe.linking.rewrite import rename
from wadpipe.linking.scripts import sections_of
from wadpipe.model import rules
from wadpipe.model.diagnostic import setting
from wadpipe.model.fresh import fresh_name
from wadpipe.model.grouping import grouped
from wadpipe.model.mod import with_partners
from wadpipe.model.resource import FILES, HIRES, LOOSE, TEXTURE_IMAGES, Resource, named, patches_of
from wadpipe.model.wording import listed, some

Motion = tuple[object, ...]  # an animation's frames and speed, or a switch's two names
_Note = tuple[str, str]  # a warning's words, and the label of the group that it is about
# Authors rearrange a few of the game's textures. A table from another edition differs in dozens.
_ANOTHER_EDITION = 20
_WAYS_OUT = "set `target: boom`, `exclude` it, or `allow: [unrenamable]` to let the last win"


class Namer:
    """Gives out names that mean nothing else, in a layer or among those that are taken."""

    def __init__(self, layer: Layer, taken: Draft) -> None:
        self._own = {each.name for each in layer.resources}
        self._taken = taken

    def name(self, resource: Resource, content: bytes) -> str:
        name = fresh_name(resource.name, content, lambda name: self._is_free(name, resource))
        self._own.add(name)
        return name

    def _is_free(self, name: str, resource: Resource) -> bool:
        spaces = (LOOSE, "sprites", *SURFACE_SPACES["textures"], *SURFACE_SPACES["flats"])
        held = (self._taken.find(space, name) for space in spaces)
        # Another source may have had the same thing renamed already, and can share it.
        return name not in self._own and all(same(x, named(resource, name)) for x in held if x)


def is_misread(resource: Resource, taken: Draft) -> bool:
    """Below Boom, a flat and any other lump of one name are taken for each other."""
    other = LOOSE if resource.kind == "flats" else "flats"
    return not taken.target.namespaces and taken.find(other, resource.name) is not None


class _Group(NamedTuple):
    """A surface, with all that the game's tables animate or toggle with it."""

    surface: Surface
    names: Sequence[str]
    members: Sequence[Resource]  # those of them that exist
    motions: Sequence[Motion]

    @property
    def keys(self) -> set[Key]:
        return {(self.surface, name) for name in self.names}

    @property
    def label(self) -> str:
        return "/".join(dict.fromkeys([self.names[0], self.names[-1]]))

    def content(self, member: Resource) -> bytes:
        """What its new name is made from. People's maps use these names, so it must not change."""
        if member.range == TEXTURE_IMAGES:
            return member.data
        return msgpack.encode([self.motions, [(x.data, x.texture) for x in self.members]])


class _View:
    """The flats, or the textures, as one layer's author saw them."""

    def __init__(self, scope: Scope, surface: Surface) -> None:
        self.scope, self.layer = scope, scope.layer
        self.surface: Surface = surface
        self._spaces = SURFACE_SPACES[surface]
        self._groups = scope.animations.groups(surface)
        self._motions = _motions(scope.animations, surface)
        self._ties = scope.animations.ties_of(surface)

    def find(self, name: str, *, with_iwad: bool = True) -> Resource | None:
        beneath = self.scope.beneath
        for holder in (self.layer.of, beneath.own, *([beneath.original] if with_iwad else [])):
            for space in self._spaces:
                if name in holder(space):
                    return holder(space)[name]
        return None

    def touched(self, others: "_View") -> Iterator[_Group]:
        """Each group to which the layer gives pixels or an animation."""
        layer, done = self.layer, set[str]()
        names = [name for space in reversed(self._spaces) for name in layer.of(space)]
        names += [x.ends[0] for x in sorted(layer.rows, key=table_of) if x.surface == self.surface]
        names += [name for tie in layer.ties if tie.surface == self.surface for name in tie.names]
        if layer.is_isolated:
            names += [
                *layer.of(HIRES),
                *(surface_of_material(x.path) for x in layer.of(FILES).values()),
            ]
        # A frame that this layer's cycle leaves out stands still for it, and moves for the others.
        # An entry needs no copy of such a frame unless its map shows it.
        for key in layer.runs:
            if key[0] == self.surface:
                for name in others.scope.animations.runs.get(key, ()):
                    if not layer.entry or self.slots_showing(self.tied_to([name])):
                        names.append(name)
        for name in names:
            if name not in done:
                group = self.group_of(name)
                done.update(group.names)
                yield group

    def group_of(self, name: str) -> _Group:
        names = with_partners([name], self._groups)
        # In one order whichever frame was met first, as the new names depend on it.
        rows = (row for each in sorted(names) for row in self._groups.get(each, ()))
        names = list(dict.fromkeys(each for row in rows for each in row)) or names
        members = [each for each in map(self.find, names) if each]
        motions = {motion for each in names for motion in self._motions.get(each, ())}
        return _Group(self.surface, names, members, sorted(motions, key=repr))

    def tied_to(self, names: Iterable[str]) -> list[str]:
        return with_partners(names, self.scope.animations.partners(self.surface))

    def differs(self, name: str, others: "_View") -> bool:
        """A layer that is not isolated may override the IWAD, and animate what others bring."""
        is_isolated = self.layer.is_isolated
        mine, rival = self.find(name), others.find(name, with_iwad=is_isolated)
        if not mine or not rival or others.scope.beneath.is_never_drawn(mine):
            return False

        def picture(name: str) -> Resource | None:
            return self.layer.of(LOOSE).get(name) or others.scope.find(LOOSE, name)

        if not same_surface(mine, rival, picture):
            return True
        return is_isolated and self._behaviour(name) != others._behaviour(name)

    def _behaviour(self, name: str) -> object:
        ties = self._ties.get(name, ())
        said = {self._said[tie.key] for tie in ties}
        sharper = self.scope.find(HIRES, name)
        return self._motions.get(name), said, sharper and sharper.data, self._materials.get(name)

    @cached_property
    def _said(self) -> dict[tuple[str, ...], str]:
        ties = self.scope.animations.ties.items()
        return {key: repr((x.names, [y.value for y in sections_of(x.script)])) for key, x in ties}

    @cached_property
    def _materials(self) -> dict[str, list[bytes]]:
        files = {**self.scope.beneath.own(FILES), **self.layer.of(FILES)}
        return grouped((surface_of_material(x.path), x.data) for _, x in sorted(files.items()))

    @cached_property
    def users(self) -> dict[str, list[str]]:
        """The layer's maps that show each name."""
        maps, use = self.layer.of("maps").items(), SURFACE_USES[self.surface]
        named = ((x, slot) for slot, level in maps for x in self.scope.references(level))
        return grouped((x.name, slot) for x, slot in named if x.use in (use, "any"))

    def slots_showing(self, names: Iterable[str]) -> set[str]:
        return {slot for name in names for slot in self.users.get(name, ())}

    def is_built_in(self, group: _Group) -> bool:
        stock = self.scope.beneath.stock.groups(self.surface)
        ends = {(x[0], x[-1]) for name in group.names for x in self._groups.get(name, ())}
        return bool(ends) and all(
            (a, b) in ((x[0], x[-1]) for x in stock.get(a, ())) for a, b in ends
        )


def _motions(animations: DraftAnimations, surface: Surface) -> dict[str, list[Motion]]:
    """For each name, how it animates and toggles, in a form that can be compared."""
    motions: list[tuple[str, Motion]] = []
    for key, row in animations.cycles.items():
        if row.surface == surface:
            frames = animations.runs.get(key, row.ends)
            motions += [(name, (frames, row.tics)) for name in frames]
    for switch in animations.switches.values():
        if switch.surface == surface:
            motions += [(name, switch.ends) for name in switch.ends]
    return grouped(motions)


def _view_of(taken: Draft, surface: Surface) -> _View:
    return _View(Scope(Layer("", ()), taken), surface)


def separate_isolated_surfaces(given: Sequence[Layer], shared: Draft, taken: Draft) -> list[Layer]:
    layers = list(given)
    if not any(layer.is_isolated for layer in layers):
        return layers
    keeping = [set[Key]() for _ in layers]
    if not shared.target.animation_tables:
        for surface in SURFACES:
            _share_out_built_ins(layers, keeping, surface, shared, taken)
    reserved = _shown_from_other_spaces(layers, shared)
    for at, layer in enumerate(layers):
        if layer.is_isolated:
            layers[at] = separate_surfaces(layer, taken, shared, keeping[at], reserved)
            lay_over(layers[at], taken)
    return layers


def _shown_from_other_spaces(layers: Sequence[Layer], shared: Draft) -> set[Key]:
    """A wall that shows a flat or a picture would show a texture of that name, if one came."""
    reserved: set[Key] = set()
    if not shared.target.port_scripts:
        return reserved
    for layer in layers:
        scope = Scope(layer, shared)
        for reference in {
            x for level in layer.of("maps").values() for x in scope.references(level)
        }:
            if reference.use in SURFACE_USES.values() and (found := scope.resolve(reference)):
                for spaces in lookups(shared.target)[reference.use]:
                    if found[0][0] in spaces:
                        break
                    reserved.update((space, reference.name) for space in spaces)
    return reserved


def separate_surfaces(
    layer: Layer,
    taken: Draft,
    shared: Draft | None = None,
    keeping: Set[Key] = frozenset(),
    reserved: Set[Key] = frozenset(),
) -> Layer:
    """Rename the layer's flats and textures whose names are taken by other pixels.

    What a script says of one surface may name another, and so differ only once that is renamed.
    The names are therefore tried out, until a trial shows no further clash.
    """
    beneath = shared or taken
    views = {surface: _View(Scope(layer, beneath), surface) for surface in SURFACES}
    tries = Counter[tuple[Surface, str]]()  # how often each group has clashed, by its first name
    trial, notes, old_names = layer, list[_Note](), dict[str, str]()
    while True:
        clashing = [
            (surface, views[surface].group_of(old_names.get(first, first)).names[0])
            for surface in SURFACES
            for group in _contested(Scope(trial, beneath), surface, taken, reserved)
            if group.keys.isdisjoint(keeping) and _can_be_renamed(group, layer, taken)
            if (first := group.names[0]) in old_names or (surface, first) not in tries
        ]
        if not clashing:
            break
        tries.update(dict.fromkeys(clashing, 1))
        trial, notes, old_names = _tried(views, tries, taken)
        if not layer.is_isolated or not _has_descriptions(layer, taken):
            break
    _warn(layer, notes, taken)
    if layer.is_isolated:
        skies = taken.game.sky_textures
        taken.own_skies.update(new for new, old in old_names.items() if old in skies)
    return trial


def _has_descriptions(layer: Layer, taken: Draft) -> bool:
    spaces = (*DEFINED, HIRES, FILES)
    ties = layer.ties or taken.animations.ties
    return bool(ties) or any(layer.of(space) or taken.own(space) for space in spaces)


def _tried(
    views: Mapping[Surface, _View], tries: Mapping[tuple[Surface, str], int], taken: Draft
) -> tuple[Layer, list[_Note], dict[str, str]]:
    """The layer with those groups renamed, what to warn of, and the old names by the new."""
    layer, beneath = views["flats"].layer, views["flats"].scope.beneath
    namer, names, notes = Namer(layer, taken), dict[str, dict[str, str]](), list[_Note]()
    for surface, view in views.items():
        groups, new = list[_Group](), dict[str, str]()
        for (kind, first), count in tries.items():
            if kind == surface:
                groups.append(group := view.group_of(first))
                salt = bytes(count - 1)
                new |= {x.name: namer.name(x, group.content(x) + salt) for x in group.members}
        still, unused = _standing_still(view, groups)
        notes += still
        layer = _holding(layer, view, groups, unused)
        for space in SURFACE_SPACES[surface]:
            names[space] = {old: new[old] for old in new if old in layer.of(space)}
    old_names = {new: old for space in names.values() for old, new in space.items()}
    return rename(layer, names, beneath, "that name is taken by other pixels"), notes, old_names


def _contested(scope: Scope, surface: Surface, taken: Draft, reserved: Set[Key]) -> list[_Group]:
    view, others = _View(scope, surface), _view_of(taken, surface)
    is_isolated = scope.layer.is_isolated

    def clashes(member: Resource) -> bool:
        if taken.is_never_drawn(member):
            return False
        if view.differs(member.name, others) or (member.space, member.name) in reserved:
            return True
        if member.range in OVERRIDES:
            return member.name in (taken.whole if is_isolated else taken.own)("flats")
        if member.kind != "flats" or others.find(member.name):
            return False
        is_hidden = any(member.name in taken.own(space) for space in OVERRIDES)
        return is_hidden or (is_isolated and is_misread(member, taken))

    groups = [group for group in view.touched(others) if any(map(clashes, group.members))]
    held = {name for group in groups for name in group.names}
    # A script's animation goes as a whole too. A pack keeps the frames that only it has, though.
    for name in view.tied_to(sorted(held)):
        if name in held or name == taken.game.sky_flat:
            continue
        if is_isolated or others.find(name, with_iwad=False):
            groups.append(view.group_of(name))
            held.update(groups[-1].names)
    return groups


def _can_be_renamed(group: _Group, layer: Layer, taken: Draft) -> bool:
    if layer.is_isolated:
        return True
    if group.motions and taken.last_wins and not taken.target.animation_tables:
        if group.keys.isdisjoint(taken.settled):
            what = f"{layer.name} has its own {', '.join(each.name for each in group.members)}"
            taken.error(rules.UNRENAMABLE, what, layer.name, why=_why_shared(taken), fix=_WAYS_OUT)
        taken.settled.update(group.keys)
        return False
    is_sky = group.surface == "textures" and group.names[0] in taken.game.sky_textures
    return not is_sky or taken.target.umapinfo  # or else the last pack's sky wins


def _holding(layer: Layer, view: _View, groups: Sequence[_Group], unused: Set[str]) -> Layer:
    """The layer with its own copy of these surfaces, and of the rows that animate them."""
    seen, surface = view.scope.animations, view.surface
    if not groups:
        return layer
    names = {name for group in groups for name in group.names}
    known: list[Row] = [*seen.cycles.values(), *seen.switches.values()]
    rows = [*layer.rows, *(x for x in known if x.surface == surface and x.ends[0] in names)]
    runs = {
        **layer.runs,
        **{k: x for k, x in seen.runs.items() if k[0] == surface and k[1] in names},
    }
    # Or else the mod would get a table that its target ignores, for what no map shows.
    rows = [x for x in dict.fromkeys(rows) if x.surface != surface or x.ends[0] not in unused]
    runs = {k: x for k, x in runs.items() if k[0] != surface or k[1] not in unused}
    members = (each for group in groups for each in group.members)
    copies = [each for each in members if each.name not in layer.of(each.space)]
    ties = [x for x in seen.ties.values() if x.surface == surface and x.names[0] in names]
    ties = [x for x in ties if x not in layer.ties] if layer.is_isolated else []
    layer = layer.plus([*copies, *(tie.script for tie in ties)])
    return structs.replace(layer, rows=rows, runs=runs, ties=[*layer.ties, *ties])


def _standing_still(view: _View, groups: Sequence[_Group]) -> tuple[list[_Note], set[str]]:
    """What to warn of if these are renamed, and the names of built-in ones that no map shows."""
    layer, draft = view.layer, view.scope.beneath
    unused: set[str] = set()
    if draft.target.animation_tables:
        return [], unused
    notes = []
    for group in (group for group in groups if group.motions):
        slots = view.slots_showing(group.names)
        if layer.entry and slots:
            what = f"in {listed(sorted(slots))}, {{}} will show their own art, but stand still"
        elif slots or not view.is_built_in(group):
            what = "{source}'s own {} got new names, and will stand still"
        else:
            what = "no map uses {source}'s own {}, which got new names and will stand still"
            unused.update(group.names)
        notes.append((what, group.label))
    return notes, unused


def _warn(layer: Layer, notes: Iterable[_Note], draft: Draft) -> None:
    why = f"on {draft.target} only the game's own names switch or animate, and maps share them"
    fix = setting("target", first_target(lambda each: each.animation_tables))
    for what, labels in grouped(notes).items():
        what = what.format(listed(labels), source=layer.name)
        draft.warning(rules.ANIMATION_CHANGED, what, layer.name, why=why, fix=fix)


def _why_shared(draft: Draft) -> str:
    return f"{draft.target} knows switches and animations by name, so maps share them"


class _Claim(NamedTuple):
    """An isolated layer's own version of a built-in switch or animation, which its maps show."""

    at: int  # which layer
    view: _View
    group: _Group
    names: Set[str]  # with the frames that it leaves out, which would stop for the others
    is_stale: bool  # it only came with another edition's texture table


def _share_out_built_ins(
    layers: list[Layer], keeping: list[set[Key]], surface: Surface, shared: Draft, taken: Draft
) -> None:
    """Fill in what keeps the game's names. Sources come first, as an entry can stand still."""
    views = {at: _View(Scope(x, shared), surface) for at, x in enumerate(layers) if x.of("maps")}
    common = _view_of(taken, surface)
    claims = [claim for at, view in views.items() for claim in _claims(at, view, common)]
    claimed = grouped((claim.at, name) for claim in claims for name in claim.group.names)
    granted: list[_Claim] = []
    notes: list[tuple[int, _Note]] = []
    for claim in sorted(claims, key=lambda x: (bool(x.view.layer.entry), x.is_stale)):
        at, view, group, names, is_stale = claim
        rivals: set[str] = set()
        for other, their_view in views.items():
            rivals |= their_view.slots_showing(names - set(claimed.get(other, ())))
        for held in granted:
            if not held.names.isdisjoint(names) and _differ(claim, held, taken):
                rivals |= held.view.slots_showing(held.group.names)
        rivals -= view.layer.of("maps").keys()
        if rivals and view.layer.entry:
            continue
        if rivals and is_stale:
            layers[at] = _giving_way(layers[at], group, taken)
            what = "{source} has another edition's {}, and its maps will show the others'"
        elif rivals:
            _refuse(claim, rivals, taken)
            what = ""
        else:
            what = _note_of_grant(claim, views.values(), shared)
        notes += [(at, (what, group.label))] if what else []
        keeping[at] |= group.keys
        if not (rivals and is_stale):
            taken.settled.update(group.keys)
            granted.append(claim)
    for at, own in grouped(notes).items():
        _warn(layers[at], own, taken)


def _claims(at: int, view: _View, common: _View) -> Iterator[_Claim]:
    if not view.layer.is_isolated:
        return
    stale = _from_another_edition(view, common)
    for group in view.touched(common):
        is_own = any(view.differs(name, common) for name in group.names)
        if is_own and view.is_built_in(group) and view.slots_showing(group.names):
            names = set(common.tied_to(group.names))
            yield _Claim(at, view, group, names, stale.issuperset(group.names))


def _from_another_edition(view: _View, common: _View) -> set[str]:
    """The textures that only came with a whole table, such as Doom II's over Freedoom."""
    layer, draft = view.layer, view.scope.beneath
    if view.surface != "textures" or layer.entry:
        return set()
    rearranged = {
        name
        for name, texture in layer.of("textures").items()
        if name in draft.original("textures") and is_new_definition(texture, draft)
        if layer.of(LOOSE).keys().isdisjoint(patches_of(texture)) and view.differs(name, common)
    }
    tied = view.tied_to(rearranged)
    stale = {name for name in tied if name in rearranged or not view.differs(name, common)}
    return stale if len(stale) >= _ANOTHER_EDITION else set()


def _differ(one: _Claim, other: _Claim, taken: Draft) -> bool:
    return any(
        one.view.differs(name, other.view) for name in {*one.group.names, *other.group.names}
    )


def _giving_way(layer: Layer, group: _Group, taken: Draft) -> Layer:
    keys = group.keys
    why = "it is from another edition of the game, and other maps use that name"
    layer = taken.drop_from(layer, lambda x: (x.space, x.name) in keys, why)
    return structs.replace(layer, runs={k: x for k, x in layer.runs.items() if k not in keys})


def _note_of_grant(claim: _Claim, views: Iterable[_View], shared: Draft) -> str:
    if not claim.view.layer.entry:
        return "{source}'s own {} replace the game's, which no other map of the mod uses"
    replaced = {slot for view in views for slot in view.layer.of("maps")}
    games: Mapping[str, Resource] = shared.original("maps")
    left = Layer("", [level for slot, level in games.items() if slot not in replaced])
    if not _View(Scope(left, shared), claim.view.surface).slots_showing(claim.names):
        return ""
    slots = listed(sorted(claim.view.slots_showing(claim.group.names)))
    return f"the IWAD's other maps will show {slots}'s {{}} too"


def _refuse(claim: _Claim, rivals: Set[str], taken: Draft) -> None:
    source, slots = claim.view.layer.name, claim.view.slots_showing(claim.group.names)
    mine, others = (some(sorted(each), shown=3) for each in (slots, rivals))
    label = claim.group.label
    what = f"{source} has its own {label} in {mine}, and other art has that name in {others}"
    taken.error(rules.UNRENAMABLE, what, source, why=_why_shared(taken), fix=_WAYS_OUT)
