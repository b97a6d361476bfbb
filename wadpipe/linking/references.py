"""The graph: what each resource names, where the engines look for that, and what it reaches."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property

from msgspec import structs

from wadpipe.engine.animations import SURFACES, Surface
from wadpipe.engine.targets import Target
from wadpipe.formats.maps.names import map_names
from wadpipe.formats.maps.specials import lumps_on_lines
from wadpipe.formats.names import NAME_LENGTH, upper_name
from wadpipe.formats.pk3.paths import TOP, path_key, place_of, split_filter
from wadpipe.formats.pk3.references import mentions, resolved
from wadpipe.formats.scripts.acs import Acs, is_acs
from wadpipe.formats.scripts.id24 import Json, is_json
from wadpipe.formats.scripts.includes import includes
from wadpipe.formats.scripts.language import SURFACE_USES, Language, Reference, Use
from wadpipe.formats.scripts.table import SCRIPTS, WORDS
from wadpipe.formats.sniff import signature
from wadpipe.linking.animations import with_borrowed_frames
from wadpipe.linking.draft import OVERRIDES, SURFACE_SPACES, Draft, DraftAnimations, Key, Layer, Tie
from wadpipe.model.grouping import grouped
from wadpipe.model.resource import ACS_LIBRARIES, FILES, HIRES, LOOSE, Resource, patches_of

Reasons = dict[Key, str]  # why each is needed
ACS, _JSON = Acs(), Json()
_WALLS, _FLOORS = SURFACE_SPACES["textures"], SURFACE_SPACES["flats"]


@cache
def lookups(target: Target) -> dict[Use, list[tuple[str, ...]]]:
    """For each use, the spaces that some engine tries first, and those it tries if they fail."""
    pictures = (LOOSE, "sprites")
    found: dict[Use, list[tuple[str, ...]]] = {
        "wall": [_WALLS],
        "floor": [_FLOORS],
        "patch": [pictures],
        "lump": [(LOOSE,)],
        "sound": [(LOOSE,)],
        "colormap": [("colormaps",), (LOOSE,)],
        "map": [("maps",)],
        "library": [(ACS_LIBRARIES,)],
        "any": [(*_WALLS, *_FLOORS), (*pictures, "colormaps", "maps")],
    }
    if target.mixes_surfaces:
        found["wall"] = [_WALLS, _FLOORS, pictures]
        found["floor"] = [(*OVERRIDES, *_FLOORS), _WALLS, pictures]
        found["patch"] = [pictures, _WALLS, _FLOORS]
        found["lump"] = [(LOOSE,), _WALLS, ("sprites",)]
    elif target.port_scripts:  # ID24 puts a flat on a wall, and a texture on a floor
        found["wall"], found["floor"] = [_WALLS, _FLOORS], [_FLOORS, _WALLS]
    return found


def script_name(resource: Resource) -> str:
    """The row of the script table that it belongs to, if any. A flat may be called TERRAIN."""
    if resource.space == LOOSE and resource.name in SCRIPTS:
        return resource.name
    return resource.script


def is_umapinfo(resource: Resource) -> bool:
    """What such a lump says is in its layer's `levels`, and is written from those."""
    return resource.name == "UMAPINFO" and resource.space == LOOSE


def language_of(resource: Resource) -> Language | None:
    if name := script_name(resource):
        return SCRIPTS[name].language
    if resource.kind != "lumps":
        return None
    if is_acs(resource.data):
        return ACS
    return _JSON if resource.space == LOOSE and is_json(resource.data) else None


def could_be_script(resource: Resource) -> bool:
    """A program may read any data lump or file, and find names in it."""
    return (
        resource.kind == "lumps"
        and resource.space in (LOOSE, FILES, ACS_LIBRARIES)
        and not resource.path.lower().endswith((".md", ".html"))
        and signature(resource.data) in (None, "wad")
    )


def with_scripts_marked(resources: Sequence[Resource]) -> list[Resource]:
    """Find the scripts that their names do not tell: included ones, and those for one game."""
    marked = [_filtered_script(each) if each.range == FILES else each for each in resources]
    queue = [each for each in marked if includes(each.data, script_name(each))]
    if not queue:
        return marked
    # Each game's filter may have a file of its own at one path.
    by_path = grouped((path_key(split_filter(x.path)[1]), at) for at, x in enumerate(marked))
    by_name = {x.name: [at] for at, x in enumerate(marked) if x.space == LOOSE}
    for script in queue:
        for include in includes(script.data, script_name(script)):
            found = by_path.get(resolved(include.path, script.path)) if include.path else None
            for at in found or by_name.get(_stem(include.path), []):
                if not script_name(marked[at]):
                    marked[at] = structs.replace(marked[at], script=script_name(script))
                    queue.append(marked[at])
    return marked


def _filtered_script(file: Resource) -> Resource:
    game, path = split_filter(file.path)
    place = place_of(path) if game else None
    if place and place.folder == TOP and place.name in SCRIPTS:
        return structs.replace(file, script=place.name)
    return file


def _stem(path: str) -> str:
    return upper_name(re.split(r"[/\\]", path)[-1].partition(".")[0])[:NAME_LENGTH]


def references(resource: Resource, draft: Draft) -> list[Reference]:
    """All that it names, as it spells them."""
    if resource.texture:
        return [Reference("patch", name) for name in patches_of(resource)]
    key = script_name(resource), resource.data, resource.members
    if key not in draft.scanned:
        draft.scanned[key] = list(_in_map(resource) if resource.members else _in_lump(resource))
    return draft.scanned[key]


def _in_map(level: Resource) -> Iterator[Reference]:
    for surface, names in map_names(level.members).items():
        yield from (Reference(SURFACE_USES[surface], name) for name in sorted(names))
    for kind, name in sorted(lumps_on_lines(level.members)):
        yield Reference("colormap" if kind == "colormaps" else "lump", name)
    for lump in level.members:
        if lump.name == "BEHAVIOR":
            yield from ACS.references(lump.data)


def _in_lump(lump: Resource) -> Iterator[Reference]:
    if language := language_of(lump):
        yield from language.references(lump.data)
        for include in includes(lump.data, script_name(lump)):
            yield Reference("lump", _stem(include.path), "fixed")
    elif could_be_script(lump):
        yield from WORDS.references(lump.data)


def paths_named(resources: Iterable[Resource]) -> set[str]:
    """The keys of all that could be paths in a PK3."""
    paths: set[str] = set()
    for each in resources:
        if could_be_script(each):
            paths |= mentions(each.data, each.path)
        for lump in each.members:
            if lump.name in ("TEXTMAP", "BEHAVIOR"):
                paths |= mentions(lump.data)
    return paths


class Scope:
    """What one layer's names lead to: its own resources, and then those beneath it."""

    def __init__(self, layer: Layer, beneath: Draft) -> None:
        self.layer, self.beneath = layer, beneath

    @cached_property
    def animations(self) -> DraftAnimations:
        return with_borrowed_frames(self.layer, self.beneath)

    def find(self, space: str, name: str) -> Resource | None:
        return self.layer.of(space).get(name) or self.beneath.find(space, name)

    def resolve(self, reference: Reference) -> list[Key]:
        """What the engine takes it for. A name of no known use keeps all that it could be."""
        use, name, _ = reference
        found: list[Key] = []
        for spaces in lookups(self.beneath.target).get(use, ()):
            found += [(space, name) for space in spaces if self.find(space, name)]
            if found and use != "any":
                break
        return found

    def references(self, resource: Resource) -> list[Reference]:
        """What one of the layer's resources names, with the new names that have been decided."""
        found, renames = references(resource, self.beneath), self.layer.renames
        if not renames or resource.texture:
            return found
        return [x._replace(name=renames.get(x.use, {}).get(x.name) or x.name) for x in found]

    def named_by(self, references: Iterable[Reference], reason: str) -> Reasons:
        return {key: reason for each in references for key in self.resolve(each)}

    def reachable(self, roots: Reasons, is_barred: Callable[[Key], bool] | None = None) -> Reasons:
        """The roots, and all that they need, however indirectly."""
        reasons = {key: why for key, why in roots.items() if not (is_barred and is_barred(key))}
        queue = list(reasons)
        for held in queue:
            for key, why in self._needs(*held):
                if key not in reasons and not (is_barred and is_barred(key)):
                    reasons[key] = why
                    queue.append(key)
        return reasons

    def _needs(self, space: str, name: str) -> Iterator[tuple[Key, str]]:
        """Maps and named scripts lead nowhere unless the caller makes roots of what they name."""
        for surface in SURFACES:
            if space in SURFACE_SPACES[surface]:
                yield from self._needs_of_surface(surface, name)
        resource = self.find(space, name)
        if not resource or resource.members:
            return
        if resource.texture:
            yield from self.named_by(self.references(resource), f"texture {name} uses it").items()
        elif language_of(resource) and (resource.script or not script_name(resource)):
            yield from self.named_by(self.references(resource), f"{name} names it").items()

    def _needs_of_surface(self, surface: Surface, name: str) -> Iterator[tuple[Key, str]]:
        """Animations and switches come whole, with a flat's sky, and sharper copies."""
        use = SURFACE_USES[surface]
        for group in self._partners[surface].get(name, ()):
            partners = (Reference(use, other) for other in group)
            yield from self.named_by(partners, f"it animates or switches with {name}").items()
        for tie in self._ties[surface].get(name, ()):
            if tie.names[0] == name:
                named = (x for x in references(tie.script, self.beneath) if x.grade == "exact")
                yield from self.named_by(named, f"{tie.script.name} names it with {name}").items()
        if self.find(HIRES, name):
            yield (HIRES, name), f"it replaces {name}"

    @cached_property
    def _partners(self) -> dict[Surface, dict[str, list[tuple[str, ...]]]]:
        return {surface: self.animations.partners(surface) for surface in SURFACES}

    @cached_property
    def _ties(self) -> dict[Surface, dict[str, list[Tie]]]:
        return {surface: self.animations.ties_of(surface) for surface in SURFACES}
