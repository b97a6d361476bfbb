"""Mac Wolfenstein 3D levels as vanilla Doom II maps. The nodes are left for the map compiler."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from wadpipe.engine.games import DOOM2
from wadpipe.engine.slots import DOOM2_MAPS, NEXT_MAP, SECRET_MAP
from wadpipe.formats.errors import FormatError
from wadpipe.formats.maps.lumps import GEOMETRY_LUMPS
from wadpipe.formats.maps.wolf import Level, Stage, decode_scenario
from wadpipe.formats.wad import Lump
from wadpipe.maps.wolf import tables
from wadpipe.maps.wolf.geometry import Face, build_geometry
from wadpipe.maps.wolf.grid import Floor, Grid, Place
from wadpipe.maps.wolf.things import build_things, is_known, is_misplaced
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, error, note, unreadable, warning
from wadpipe.model.options import Product, Spec
from wadpipe.model.wording import some


def convert_wolf(data: bytes, spec: Spec) -> Product:
    """Every level in a file, as whole maps from MAP01 on."""
    if spec.game is not DOOM2:
        what = "Wolfenstein levels become Doom II maps, but the IWAD is another game's"
        why = "the maps use textures and monsters that only Doom II has"
        fix = "name doom2.wad or freedoom2.wad as the IWAD"
        return Product(notes=(error(rules.WOLF_NEEDS_DOOM2, what, why=why, fix=fix),))
    try:
        stages = decode_scenario(data)
    except FormatError as cause:
        fix = "get the scenario again, as a resource fork, AppleDouble, MacBinary or BinHex file"
        return Product(notes=(unreadable("these Wolfenstein levels", cause, fix=fix),))
    present = [(index, stage.level) for index, stage in enumerate(stages) if stage.level]
    slots = {index: number for number, (index, _) in enumerate(present, 1)}
    lumps: list[Lump] = []
    notes = list(_scenario_notes(stages, slots))
    for index, level in present:
        listing, number = stages[index].listing, slots[index]
        secret = SECRET_MAP.get(number)
        leads_there = secret and listing and _slot(listing.secret, slots) == secret
        special = tables.SECRET_EXIT_SPECIAL if leads_there else tables.EXIT_SPECIAL
        product = _convert_level(level, f"MAP{number:02}", special)
        lumps += product.lumps
        notes += product.notes
    return Product(tuple(lumps), tuple(notes))


def _convert_level(level: Level, name: str, secret_special: int) -> Product:
    grid = Grid(level, secret_special)
    if not (floor := grid.holding(Floor)):
        why = "a map needs somewhere for the player to stand"
        fix = "draw a room in that level, or take it out of the map list"
        return Product(
            notes=(error(rules.WOLF_EMPTY_LEVEL, f"{name} has no floor", why=why, fix=fix),)
        )
    notes = [*_wall_notes(grid, name), *_object_notes(level, grid, name)]
    start, angle = _find_start(level, grid, floor, name, notes)
    added_exit = _find_missing_exit(level, grid, start, name, notes)
    lumps = build_geometry(grid, added_exit)
    lumps["THINGS"] = build_things(level.objects, grid, start, angle)
    return Product((Lump(name), *(Lump(x, lumps[x]) for x in GEOMETRY_LUMPS)), tuple(notes))


def _find_start(
    level: Level, grid: Grid, floor: Sequence[Place], name: str, notes: list[Diagnostic]
) -> tuple[Place, int]:
    # The last start wins, as in Wolfenstein. In Doom each other one would be a second body.
    for each in reversed(level.objects):
        if each.type in tables.START_ANGLES and isinstance(grid[each.x, each.y], Floor):
            return (each.x, each.y), tables.START_ANGLES[each.type]
    largest: Collection[Place] = ()
    seen: set[Place] = set()
    for place in floor:
        if place not in seen:
            seen.update(part := grid.spread([place]))
            largest = max(largest, part, key=len)
    taken = {(each.x, each.y) for each in level.objects}
    start = min((x for x in largest if isinstance(grid[x], Floor)), key=taken.__contains__)
    what = f"{name} has no player start on a floor cell, so one was put at {_cells([start])}"
    why = "Doom cannot load a map without one"
    notes.append(warning(rules.WOLF_NO_START, what, why=why, fix="move it in a map editor"))
    return start, 0


def _find_missing_exit(
    level: Level, grid: Grid, start: Place, name: str, notes: list[Diagnostic]
) -> Face | None:
    """The wall that must become a switch, if the player can reach no exit."""
    reached = grid.spread([start])
    if any(wall.special for _, _, wall in grid.walls_round(reached)):
        return None
    bosses = [
        (each.x, each.y)
        for each in level.objects
        if (enemy := tables.ENEMIES.get(each.type)) and enemy.ends_level
    ]
    bosses = [place for place in bosses if place in reached]
    order = list(grid.spread(bosses)) if bosses else list(reached)[::-1]
    order.sort(key=lambda place: not isinstance(grid[place], Floor))
    stand, wall, _ = next(grid.walls_round(order))
    added = f"so an exit switch was put beside {_cells([stand])}"
    fix = "move it in a map editor, if another wall suits better"
    if bosses:
        why = "in Doom II no monster's death ends a map"
        notes.append(
            note(rules.WOLF_BOSS_EXIT, f"{name} ends with a boss, {added}", why=why, fix=fix)
        )
    else:
        what = f"{name} has no exit that the player can reach, {added}"
        notes.append(warning(rules.WOLF_NO_EXIT, what, why="the map could never be left", fix=fix))
    return stand, wall


def _wall_notes(grid: Grid, name: str) -> Iterator[Diagnostic]:
    if codes := sorted(grid.unknown_walls):
        yield warning(
            rules.WOLF_UNKNOWN_WALL,
            f"{name} has walls with no Doom II counterpart: code {some(map(str, codes))}",
            why=f"they are drawn as {tables.PLAIN_WALL}, grey stone",
            fix="retexture them in a map editor",
        )
    if grid.dead_doors:
        yield warning(
            rules.WOLF_DEAD_DOOR,
            f"{name} has a door tile with no door object at {_cells(grid.dead_doors)}",
            why="only the object makes a door open, so it became a wall",
            fix="place the door again in the level editor",
        )
    inside = (place for place in grid.cells if isinstance(grid[place], Floor))
    if edge := [place for place, wall, _ in grid.walls_round(inside) if wall not in grid.cells]:
        yield note(
            rules.WOLF_OPEN_BORDER,
            f"{name} has floor on the level's edge, at {_cells(dict.fromkeys(edge))}",
            why=f"a Doom map must be closed, so a {tables.PLAIN_WALL} wall was put there",
            fix="draw walls along the edge to choose their look",
        )


def _object_notes(level: Level, grid: Grid, name: str) -> Iterator[Diagnostic]:
    if codes := sorted({each.type for each in level.objects if not is_known(each)}):
        yield warning(
            rules.WOLF_UNKNOWN_OBJECT,
            f"{name} has objects of unknown type {some(map(str, codes))}",
            why="nothing in Doom II is known to stand for them, so they were left out",
            fix="add things in their place in a map editor",
        )
    if places := [(each.x, each.y) for each in level.objects if is_misplaced(each, grid)]:
        yield warning(
            rules.WOLF_MISPLACED_OBJECT,
            f"{name} has objects inside a wall or outside the level, at {_cells(places)}",
            why="the player could never reach them, so they were left out",
            fix="move them onto the floor in the level editor",
        )
    if lamps := sum(each.type in tables.CEILING_LAMPS for each in level.objects):
        yield note(
            rules.WOLF_CEILING_LAMPS,
            f"{name} loses its ceiling lamps ({lamps:,} in all)",
            why="Doom II has no lamp that hangs from the ceiling",
            fix="light those places in a map editor, if they need it",
        )


def _scenario_notes(stages: Sequence[Stage], slots: Mapping[int, int]) -> Iterator[Diagnostic]:
    if missing := [str(stage.id) for stage in stages if stage.level is None]:
        yield warning(
            rules.WOLF_MISSING_LEVEL,
            f"the map list names levels that the file lacks: resource {some(missing)}",
            why="they were skipped, and the levels after them moved up",
            fix="convert the file that holds them as well",
        )
    if len(slots) > DOOM2_MAPS:
        yield warning(
            rules.WOLF_MANY_LEVELS,
            f"there are {len(slots)} levels, and Doom II has {DOOM2_MAPS} map slots",
            why=f"vanilla cannot play MAP33 to MAP{len(slots)}, though many ports can",
            fix="play them in a port, or move them to a second WAD with `only` and `rename`",
        )
    if changes := [x for index in slots for x in _changed_links(stages[index], slots, index)]:
        yield warning(
            rules.WOLF_LEVEL_ORDER,
            f"the levels will not follow each other as in Wolfenstein: {some(changes)}",
            why="vanilla Doom II has a fixed order, with secret exits only in MAP15 and MAP31",
            fix="move the maps with `rename`, or link them in a UMAPINFO lump for ports",
        )


def _changed_links(stage: Stage, slots: Mapping[int, int], index: int) -> Iterator[str]:
    number = slots[index]
    if stage.listing is None or stage.level is None or number > DOOM2_MAPS:
        return
    following = NEXT_MAP.get(number, number + 1)
    wanted = _slot(stage.listing.next, slots)
    # Past the last level the IWAD's maps go on, as after any short mod.
    if wanted != following and (wanted or number < len(slots)):
        yield f"MAP{number:02} should {_lead(wanted)}"
    wanted = _slot(stage.listing.secret, slots)
    has_secret_exit = any(each.type == tables.SECRET_EXIT for each in stage.level.objects)
    if has_secret_exit and wanted not in (following, SECRET_MAP.get(number, following)):
        yield f"MAP{number:02}'s secret exit should {_lead(wanted)}"


def _slot(link: int | None, slots: Mapping[int, int]) -> int | None:
    return None if link is None else slots.get(link)


def _lead(number: int | None) -> str:
    return "end the game" if number is None else f"lead to MAP{number:02}"


def _cells(places: Iterable[Place]) -> str:
    return some(f"({x}, {y})" for x, y in places)
