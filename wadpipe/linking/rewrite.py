"""Apply new names.

`rename` gives them to a layer's resources and values, and adds them to its one table of renames.
`rewrite` runs once, when every name is decided, and puts that table into the bytes that refer.
"""

import re
from collections.abc import Iterable, Iterator, Mapping

from msgspec import structs

from wadpipe.engine.games import GAMES, Game
from wadpipe.engine.slots import parse_slot
from wadpipe.formats.animated import Switch
from wadpipe.formats.demo_slots import move_demo
from wadpipe.formats.errors import FormatError
from wadpipe.formats.maps.names import rename_in_map
from wadpipe.formats.maps.specials import follow_numbered_exits, rename_on_lines
from wadpipe.formats.pk3.paths import path_key, split_path, surface_of_material
from wadpipe.formats.pk3.references import with_paths
from wadpipe.formats.scripts.acs import rewrite_source
from wadpipe.formats.scripts.language import SURFACE_USES, Reference, Renames, Use
from wadpipe.formats.scripts.tokens import words_in
from wadpipe.formats.scripts.umapinfo import read_umapinfo
from wadpipe.formats.wad import Lump
from wadpipe.linking.draft import DEFINED, Draft, Layer, Row, Tie
from wadpipe.linking.opening import place_of_fault, read_lump
from wadpipe.linking.references import (
    ACS,
    Scope,
    could_be_script,
    is_umapinfo,
    language_of,
    lookups,
    paths_named,
    references,
    script_name,
)
from wadpipe.model import rules
from wadpipe.model.level import Level
from wadpipe.model.report import Renamed
from wadpipe.model.resource import FILES, HIRES, LOOSE, Resource, as_file, named, patches_of
from wadpipe.model.wording import some

NewNames = Mapping[str, Mapping[str, str]]  # by space, then by the old name
_UNDECIDED = ""  # the new name of a word that could mean either of two things


def rename(layer: Layer, names: NewNames, beneath: Draft, reason: str) -> Layer:
    if not any(names.values()):
        return layer
    step = _by_use(names, Scope(layer, beneath))
    resources, renamed = [], []
    for each in layer.resources:
        new = _with_new_name(each, names, step)
        if new.name != each.name:
            old_name, new_name = (x.path if x.range == FILES else x.name for x in (each, new))
            renamed.append(Renamed(each.kind, old_name, new_name, layer.name, reason))
        if new.path != each.path:
            step.setdefault("path", {})[path_key(each.path)] = new.path
        resources.append(new)
    layer = structs.replace(layer, resources=resources, renamed=[*layer.renamed, *renamed])
    return redirect(_with_values_renamed(layer, step, beneath), step)


def redirect(layer: Layer, step: Renames) -> Layer:
    """Send the layer's references to other names, and leave its resources' own names alone."""
    renames = dict(layer.renames)
    for use, names in step.items():
        earlier = renames.get(use, {})
        # A script's rows for a slot were not meant for the map that has moved there since.
        passing = set(earlier.values()) if use == "map" else set()
        direct = {old: new for old, new in names.items() if old not in passing}
        renames[use] = direct | {old: names.get(new, new) for old, new in earlier.items()}
    pictures = {
        **step.get("patch", {}),
        **{k: path_key(x) for k, x in step.get("path", {}).items()},
    }
    resources = [repatched(each, pictures) for each in layer.resources]
    return structs.replace(layer, resources=resources, renames=renames)


def _by_use(names: NewNames, scope: Scope) -> dict[Use, dict[str, str]]:
    """A reference follows a rename if the engine's look-up leads it to what was renamed."""
    step: dict[Use, dict[str, str]] = {}
    for old in dict.fromkeys(old for space in names.values() for old in space):
        own = {space for space in scope.layer.spaces if old in scope.layer.of(space)}
        own.update(space for space in names if old in names[space])
        for use, tiers in lookups(scope.beneath.target).items():
            for spaces in tiers:
                if use == "patch":
                    spaces = tuple(x for x in spaces if not _draws_namesake(scope.find(x, old)))
                outcomes = [names.get(space, {}).get(old, old) for space in spaces if space in own]
                if use == "any" and len(set(outcomes)) > 1:
                    step.setdefault(use, {})[old] = _UNDECIDED
                elif outcomes and outcomes[0] != old:
                    step.setdefault(use, {})[old] = outcomes[0]
                if outcomes or any(scope.beneath.find(space, old) for space in spaces):
                    break
    return step


def _draws_namesake(resource: Resource | None) -> bool:
    """Whether a script defines it from the picture that had its name before."""
    return bool(resource and resource.space in DEFINED and resource.name in patches_of(resource))


def _with_new_name(resource: Resource, names: NewNames, step: Renames) -> Resource:
    """A sharper copy, a brightmap or a material is found by its surface's name, and follows it."""
    if resource.repeats in names.get(resource.space, ()):
        resource = structs.replace(resource, repeats=names[resource.space][resource.repeats])
    if resource.name in names.get(resource.space, ()):
        return named(resource, names[resource.space][resource.name])
    if resource.range not in (HIRES, FILES):
        return resource
    surface = resource.name if resource.range == HIRES else surface_of_material(resource.path)
    uses: tuple[Use, ...] = ("wall", "floor", "patch")
    new = next((step[use][surface] for use in uses if surface in step.get(use, ())), None)
    if not new:
        return resource
    if resource.range == HIRES:
        return named(resource, new)
    folder, _, suffix = split_path(resource.path)
    return as_file(resource, folder + new + suffix)


def repatched(resource: Resource, names: Mapping[str, str]) -> Resource:
    if not resource.texture or not names:
        return resource
    patches = [
        structs.replace(x, patch=names.get(x.patch, x.patch)) for x in resource.texture.patches
    ]
    texture = structs.replace(resource.texture, patches=tuple(patches))
    return structs.replace(resource, texture=texture)


def _with_values_renamed(layer: Layer, step: Renames, draft: Draft) -> Layer:
    def new(use: Use, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(step.get(use, {}).get(name, name) for name in names)

    def row(old: Row) -> Row:
        first, last = new(SURFACE_USES[old.surface], old.ends)
        if isinstance(old, Switch):
            return structs.replace(old, off=first, on=last)
        return structs.replace(old, first=first, last=last)

    def tie(old: Tie) -> Tie:
        script = rewritten(old.script, step, draft.game)
        return old._replace(names=new(SURFACE_USES[old.surface], old.names), script=script)

    runs = [(surface, new(SURFACE_USES[surface], run)) for (surface, _), run in layer.runs.items()]
    levels = dict(layer.levels)
    for level in layer.of("maps").values():
        sky = draft.game.sky(level.name)
        if sky in step.get("wall", ()):  # its slot's sky has another name now, so it has to ask
            facts = levels.get(level.name, Level(level.origin))
            levels[level.name] = facts.with_defaults(sky=sky)
    return structs.replace(
        layer,
        rows=[row(each) for each in layer.rows],
        runs={(surface, run[0]): run for surface, run in runs},
        ties=[tie(each) for each in layer.ties],
        levels={new("map", [slot])[0]: level.renamed(step) for slot, level in levels.items()},
    )


def rewrite(layer: Layer, draft: Draft) -> Layer:
    if not layer.renames:
        return layer
    game, resources = game_of_songs(layer, draft), []
    for each in layer.resources:
        _refuse_stranded(each, layer, draft)
        if is_umapinfo(each) and _is_affected(each, layer.renames):
            read_lump(each, read_umapinfo)  # one with a mistake gave no values to rename
        try:
            resources.append(rewritten(each, layer.renames, game))
        except FormatError as cause:
            refuse_unreadable(each, cause, draft)
            resources.append(each)
    return structs.replace(layer, resources=resources, renames={})


def _is_affected(script: Resource, renames: Renames) -> bool:
    words = words_in(script.data)
    return "map" in renames or any(not words.isdisjoint(names) for names in renames.values())


def game_of_songs(layer: Layer, draft: Draft) -> Game:
    """With no IWAD named, a source's songs tell which game it is for."""
    if draft.iwad:
        return draft.game
    lumps = layer.of(LOOSE).keys()
    return next((game for game in GAMES.values() if lumps & game.songs.values()), draft.game)


def rewritten(resource: Resource, renames: Renames, game: Game) -> Resource:
    if not renames:
        return resource
    if resource.members:
        return structs.replace(resource, members=_in_map(resource.members, renames))
    if resource.kind != "lumps":
        return resource
    data, language = resource.data, language_of(resource)
    if resource.space == LOOSE and re.fullmatch(r"DEMO\d+", resource.name):
        data = move_demo(data, renames.get("map", {}), game)
    elif language and not is_umapinfo(resource):  # see Layer.levels
        data = language.rewrite(data, renames)
    paths = renames.get("path", {})
    is_text = could_be_script(resource) and b"\0" not in data
    if paths and is_text and not paths_named([resource]).isdisjoint(paths):
        data = with_paths(data, paths, resource.path, script_name(resource))
    return resource if data == resource.data else structs.replace(resource, data=data)


def _in_map(members: tuple[Lump, ...], renames: Renames) -> tuple[Lump, ...]:
    on_lines = {"colormaps": renames.get("colormap", {}), "lumps": renames.get("lump", {})}
    if any(on_lines.values()):
        members = rename_on_lines(members, on_lines)
    surfaces = {surface: renames.get(use, {}) for surface, use in SURFACE_USES.items()}
    if any(surfaces.values()):
        members = rename_in_map(members, surfaces)
    if numbers := dict(_map_numbers(renames.get("map", {}))):
        members = follow_numbered_exits(members, numbers)
    return tuple(Lump(lump.name, _in_member(lump, members, renames)) for lump in members)


def _in_member(lump: Lump, members: tuple[Lump, ...], renames: Renames) -> bytes:
    if lump.name == "BEHAVIOR":
        return ACS.rewrite(lump.data, renames)
    if lump.name == "SCRIPTS":
        compiled = next((each.data for each in members if each.name == "BEHAVIOR"), b"")
        return rewrite_source(lump.data, compiled, renames)
    if lump.name == "TEXTMAP" and "path" in renames:
        return with_paths(lump.data, renames["path"])
    return lump.data


def _map_numbers(moves: Mapping[str, str]) -> Iterator[tuple[int, int]]:
    """A line in Hexen's format gives a MAPxx by its number."""
    for slots in moves.items():
        old, new = map(parse_slot, slots)
        if old and new and old[0] == new[0] == 0:
            yield old[1], new[1]


def _refuse_stranded(resource: Resource, layer: Layer, draft: Draft) -> None:
    """A reference that keeps the old name would lead to nothing, or to another source's work."""
    if not resource.members and (not language_of(resource) or is_umapinfo(resource)):
        return
    stranded: dict[str, str] = {}
    doubtful: dict[str, str] = {}
    for reference in references(resource, draft):
        new = layer.renames.get(reference.use, {}).get(reference.name)
        if new is None or (new and reference.grade == "exact"):
            continue
        if _is_surely_a_name(reference, new, layer):
            stranded[reference.name] = new
        elif new not in layer.of("maps"):  # a map's name is often its title too
            doubtful[reference.name] = new
    label = resource.path if resource.range == FILES else resource.name
    if stranded:
        what = f"a script in {label} names {some(stranded)}, which has to be renamed"
        why = "wadpipe cannot tell that from other text there, so it would keep the old name"
        fix = "rename it in the source itself, `exclude` its rival, or `allow: [unrenamable]`"
        draft.error(rules.UNRENAMABLE, what, resource.where, why=why, fix=fix)
    if names := sorted(doubtful.keys() - stranded.keys()):
        what = f"a script in {label} still has the word {some(names)}"
        why = "that may be the name of something that was renamed, or may mean something else"
        fix = f"if it is the name, change it in the source: {names[0]} is now {doubtful[names[0]]}"
        draft.warning(rules.STALE_REFERENCE, what, resource.where, why=why, fix=fix)


def _is_surely_a_name(reference: Reference, new: str, layer: Layer) -> bool:
    """Programs hardly ever draw a wall's patch, and patches have names such as FIRE and DEATH."""
    picture = layer.of(LOOSE).get(new)
    return reference.grade != "guess" and not (picture and picture.kind == "patches")


def refuse_unreadable(script: Resource, cause: FormatError, draft: Draft) -> None:
    draft.error(
        rules.UNMERGEABLE_SCRIPT,
        f"cannot merge {script.name}: {cause}",
        place_of_fault(script, cause),
        why="wadpipe has to read it, to join it with another or to follow a rename",
        fix=f"correct that line, or leave it out with `exclude: [{script.name}]`",
    )
