"""Rename the flats and textures whose names are taken by other pixels.

Surfaces that animate or toggle together are compared, and renamed, as one.
"""

from collections.abc import Iterator, Mapping, Sequence

import msgspec
from msgspec import Struct, structs

from wadpipe.engine.animations import SURFACES, Surface
from wadpipe.merging.animations import seen_by
from wadpipe.merging.draft import Draft, Key, Layer, Row, table_of
from wadpipe.merging.equality import same, same_surface
from wadpipe.merging.isolation.naming import Namer, is_misread
from wadpipe.merging.renaming import rename_layer
from wadpipe.model.grouping import grouped
from wadpipe.model.mod import Animations, Mod, with_partners
from wadpipe.model.resource import LOOSE, TEXTURE_IMAGES, Resource

Link = tuple[object, ...]  # an animation's frames and speed, or a switch's two names


class _Group(Struct, frozen=True):
    """A surface, with all that animate or toggle with it."""

    names: Sequence[str]
    members: Sequence[Resource]  # those of them that exist
    links: Sequence[Link]

    def content(self) -> bytes:
        return msgspec.msgpack.encode([self.links, [(x.data, x.texture) for x in self.members]])


def separate_surfaces(
    layer: Layer, mod: Draft, shared: Mod | None, *, last_wins: bool = False
) -> tuple[Layer, set[Key]]:
    """Rename contested flats and textures. Also returns those reported as unrenamable.

    With `shared`, the layer has maps, and may not even override the IWAD. With `last_wins`,
    what the engine switches or animates by name keeps its names; otherwise see built_ins.py.
    """
    animations = seen_by(layer, (shared or mod).animations)
    namer = Namer(layer, mod)
    renames: dict[str, dict[str, str]] = {}
    stuck: set[Key] = set()
    for surface in SURFACES:
        comparison = _Comparison(layer, mod, surface, animations, shared)
        names = renames[surface] = {}
        for group in comparison.contested():
            is_sky = surface == "textures" and group.names[0] in mod.game.sky_textures
            if last_wins and group.links and not mod.target.animation_tables:
                comparison.refuse(group)
                stuck |= {(surface, name) for name in group.names}
            elif not is_sky or shared or mod.target.umapinfo:  # or else the last pack's sky wins
                content = group.content()
                names |= {each.name: namer.name(each, content) for each in group.members}
                mod.own_skies.update([names[group.names[0]]] if is_sky and shared else [])
        layer = comparison.layer_holding(names)
    renames[TEXTURE_IMAGES] = {
        name: namer.name(each, each.data)
        for name, each in layer.of(TEXTURE_IMAGES).items()
        if _image_clashes(each, mod, has_maps=shared is not None)
    }
    return rename_layer(layer, renames, mod, "that name is taken by other pixels"), stuck


def _image_clashes(image: Resource, mod: Draft, *, has_maps: bool) -> bool:
    """An image in TX_START overrides a flat or a texture alike."""
    spaces = (TEXTURE_IMAGES, *SURFACES)
    rivals = (mod.find(x, image.name) if has_maps else mod.own(x).get(image.name) for x in spaces)
    return any(rival and not same(image, rival) for rival in rivals)


class _Comparison:
    """The flats, or the textures, as a layer's author saw them, beside those of the mod so far."""

    def __init__(
        self, layer: Layer, mod: Draft, surface: Surface, animations: Animations, shared: Mod | None
    ) -> None:
        self._layer, self._mod, self._animations = layer, mod, animations
        self._surface: Surface = surface
        self._has_maps = shared is not None
        self._own, self._pictures = layer.of(surface), layer.of(LOOSE)
        self._seen = {**(shared or mod).whole(surface), **self._own}
        self._links = _links(animations, surface)
        self._rivals = mod.whole(surface) if shared else mod.own(surface)
        self._rival_links = _links(mod.animations, surface)

    def contested(self) -> Iterator[_Group]:
        groups = self._animations.groups(self._surface)
        done: set[str] = set()
        for name in self._touched():
            if name in done:
                continue
            names = with_partners([name], groups)
            done.update(names)
            if any(map(self._clashes, names)):
                # In one order whichever frame was met first, as the new names depend on it.
                rows = (row for each in sorted(names) for row in groups.get(each, ()))
                names = list(dict.fromkeys(each for row in rows for each in row)) or names
                members = [self._seen[each] for each in names if each in self._seen]
                links = {link for each in names for link in self._links.get(each, ())}
                yield _Group(names, members, sorted(links, key=repr))

    def _touched(self) -> Iterator[str]:
        """The names to which the layer gives pixels or an animation."""
        layer = self._layer
        yield from self._own
        rows = sorted(layer.rows, key=table_of)
        yield from (row.ends[0] for row in rows if row.surface == self._surface)
        # A frame that this layer's cycle leaves out stands still for it, and moves for the others.
        for key in layer.runs:
            if key[0] == self._surface:
                yield from self._mod.animations.runs.get(key, ())

    def _clashes(self, name: str) -> bool:
        mine, rival = self._seen.get(name), self._rivals.get(name)
        if mine is None or self._mod.is_never_drawn(mine):
            return False
        if rival is None:
            return self._has_maps and self._surface == "flats" and is_misread(mine, self._mod)
        if not same_surface(mine, rival, self._picture):
            return True
        return self._has_maps and self._links.get(name) != self._rival_links.get(name)

    def _picture(self, name: str) -> Resource | None:
        return self._pictures.get(name) or self._mod.find(LOOSE, name)

    def layer_holding(self, names: Mapping[str, str]) -> Layer:
        """The layer with its own copy of each of these surfaces, and of the rows that link them."""
        layer, seen, surface = self._layer, self._animations, self._surface
        known: list[Row] = [*seen.cycles.values(), *seen.switches.values()]
        rows = [row for row in known if row.surface == surface and row.ends[0] in names]
        runs = {key: run for key, run in seen.runs.items() if key[0] == surface and key[1] in names}
        layer = layer.plus([self._seen[name] for name in names if name not in self._own])
        rows = list(dict.fromkeys([*layer.rows, *rows]))
        return structs.replace(layer, rows=rows, runs={**layer.runs, **runs})

    def refuse(self, group: _Group) -> None:
        culprit = next((x for x in group.members if x.name in self._own), group.members[0])
        what = f"{self._layer.name} has its own {', '.join(each.name for each in group.members)}"
        why = f"{self._mod.target} knows switches and animations by name, so maps share them"
        fix = "set `target: boom`, `exclude` it, or `allow: [unrenamable]` to let the last win"
        self._mod.error("unrenamable", what, culprit.where, why=why, fix=fix)


def _links(animations: Animations, surface: Surface) -> dict[str, list[Link]]:
    """For each name, how it animates and toggles, in a form that can be compared."""
    links: list[tuple[str, Link]] = []
    for key, row in animations.cycles.items():
        frames = animations.runs.get(key, row.ends) if row.surface == surface else ()
        links += [(name, (frames, row.tics)) for name in frames]
    pairs = [each.ends for each in animations.switches.values() if each.surface == surface]
    return grouped([*links, *((name, ends) for ends in pairs for name in ends)])
