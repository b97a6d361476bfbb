"""Find the slots, maps and skies that a level names, or say at which line one is unknown."""

from collections.abc import Mapping

from wadpipe.engine.slots import parse_slot, slot_order
from wadpipe.engine.targets import first_target
from wadpipe.formats.names import name_from_stem
from wadpipe.merging.draft import Draft, Layer
from wadpipe.model.diagnostic import Fix, WadpipeError, error, setting
from wadpipe.model.recipe import Level
from wadpipe.model.resource import TEXTURE_IMAGES, Resource, kind_of
from wadpipe.model.wording import listed, suggestion

Files = Mapping[tuple[str, str] | None, Layer]  # by the slot and the key that name them


def is_playable(level: Level, mod: Draft) -> bool:
    slot, game, target = level.slot, mod.game, mod.target
    is_stock = game.plays(slot) or slot in mod.original("maps")
    if is_stock or target.any_map_name or (not mod.iwad and slot in game.songs):
        return True
    episode, number = parse_slot(slot) or (0, 0)
    is_extra = bool(number) and (bool(episode) == game.episodic or not mod.iwad)
    if is_extra and target.extra_slots:
        return True
    fix: Fix = "use a slot from {} to {}".format(*game.slot_range)
    if is_extra:
        fix = (setting("target", first_target(lambda each: each.extra_slots)), str(fix))
    what, why = f"{game.title} has no slot {slot} on {target}", "the game could never load the map"
    mod.error("no-match", what, level.origin, why=why, fix=fix)
    return False


def has_map(level: Level, mod: Draft) -> bool:
    if level.wad or level.slot in mod.shipped("maps"):
        return level.slot in mod.shipped("maps")
    what = f"{level.slot} has no `wad`, and no source brings a map to that slot"
    why, fix = "a level needs a map", "name its entry with `wad`, or remove the line"
    mod.error("no-match", what, level.origin, why=why, fix=fix)
    return False


def chosen_map(level: Level, layer: Layer) -> Resource:
    assert level.wad
    maps, file = layer.of("maps"), level.wad.text
    names = sorted(maps, key=slot_order)
    if found := maps.get(level.map.text if level.map else names[0] if len(names) == 1 else ""):
        return found
    where, why = level.wad.origin, "an entry brings exactly one map"
    if not maps:
        what, fix = f"{file} holds no map", "name the WAD that has it; a pack goes under `sources`"
    elif level.map:
        what, where = f"{file} has no {level.map.text}", level.map.origin
        fix = f"choose from {listed(names)}"
    else:
        what = f"{file} holds {len(names)} maps: {listed(names)}"
        fix = f"say which, as in `map: {names[0]}`"
    raise WadpipeError(error("no-match", what, where, why=why, fix=fix))


def sky_of(level: Level, files: Files, mod: Draft) -> str | None:
    """The texture that `sky` stands for, among those of the mod."""
    if not level.sky:
        return None
    if layer := files.get((level.slot, "sky")):
        return next(each.name for each in layer.resources if kind_of(each) == "textures")
    name, spaces = name_from_stem(level.sky.text), ("textures", TEXTURE_IMAGES)
    is_stock = not mod.iwad and name in mod.game.sky_textures
    if is_stock or any(mod.find(space, name) for space in spaces):
        return name
    what = f"the sky `{level.sky.text}` is no file, and no texture has that name"
    why = "the engine quits when it cannot find a map's sky"
    fix = suggestion(
        name, [x for space in spaces for x in mod.whole(space)] or mod.game.sky_textures
    )
    mod.error("no-match", what, level.sky.origin, why=why, fix=fix)
    return None
