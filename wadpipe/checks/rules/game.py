"""Rules about what the engine itself asks for, though no map names it."""

from collections.abc import Iterator

from wadpipe.checks.rules.flats import flat_numbers
from wadpipe.checks.view import LOOSE, View
from wadpipe.checks.walls import Walls
from wadpipe.checks.wording import listed, named
from wadpipe.engine import stocklumps
from wadpipe.engine.animations import ENGINE_FLATS, SKY_FLAT
from wadpipe.engine.slots import parse_slot, slot_sky, slot_song, slot_title
from wadpipe.engine.targets import Game, Target
from wadpipe.model.diagnostic import Diagnostic, error, warning

_TABLES = ("PLAYPAL", "COLORMAP", "PNAMES", "TEXTURE1", "S_START", "S_END", "F_START", "F_END")
_MAP_LISTS = ("UMAPINFO", "MAPINFO", "ZMAPINFO", "EMAPINFO", "RMAPINFO")
_NOT_SHAREWARE = ("E3M1", "E4M1", "FREEDOOM")


def check(view: View, walls: Walls) -> Iterator[Diagnostic]:
    yield from empty_slots(view)
    if walls.whole:
        yield from skies(view, walls)
    if not view.whole or not view.game:
        return
    yield from shareware(view)
    yield from map_slots(view)
    if not view.first:
        yield from whole_game(view, view.game)
    yield from renamed_lumps(view, view.game)


def shareware(view: View) -> Iterator[Diagnostic]:
    iwad = set(view.names[: view.starts[1]])
    # Chocolate Doom makes an exception for Freedoom.
    if view.game == "doom" and len(view.loaded) > 1 and iwad.isdisjoint(_NOT_SHAREWARE):
        # What is built with it still plays with the full game. With under nine maps, it is no game.
        yield (error if "E1M9" in iwad and not view.built else warning)(
            "shareware-iwad",
            "the IWAD has only the first episode, as shareware Doom does",
            view.loaded[0].file,
            why="the engine refuses to load any other file with it",
            fix="use the IWAD of the full game, or Freedoom",
        )


def empty_slots(view: View) -> Iterator[Diagnostic]:
    for name, at in view.last.items():
        if at < view.first or view.spaces[at] != LOOSE or not slot_song(name):
            continue
        was_empty = view.stock and name in view.stock.last and name not in view.stock.maps
        if not was_empty and not is_other_games(view, name):
            yield error(
                "map-lumps",
                f"{name} is a map's name, but no map follows it",
                view.where(at),
                why="the engine takes the next ten lumps for the map, so it quits or crashes",
                fix="remove or rename it; a map's WAD belongs among the maps",
            )


def is_other_games(view: View, name: str) -> bool:
    """Whether a map's name is Doom's under Doom II, or the reverse, so that nothing loads it."""
    if (
        not view.whole
        or not (slot := parse_slot(name))
        or not view.last.keys().isdisjoint(_MAP_LISTS)
    ):
        return False
    return (slot[0] == 0) != (view.game == "doom2")


def map_slots(view: View) -> Iterator[Diagnostic]:
    if any(name in view.last for name in _MAP_LISTS):
        return
    for name, span in view.maps.items():
        episode, number = parse_slot(name) or (-1, 0)
        if view.game == "doom2":
            slots, fits = "MAP01 to MAP32", episode == 0 and 1 <= number <= 32
        else:
            slots, fits = "E1M1 to E4M9", 1 <= episode <= 4 and number > 0
        # Ports can warp to higher numbers.
        if view.target >= Target.BOOM and (episode == 0) == (view.game == "doom2") and number:
            continue
        if not fits and view.own[span.start]:
            yield warning(
                "map-slot",
                f"the game has no map called {name}",
                view.where(span.start),
                why=f"with this IWAD it plays {slots}, so it never loads this one",
                fix="rename the map, or name the IWAD that it was made for",
            )


def skies(view: View, walls: Walls) -> Iterator[Diagnostic]:
    if view.target == Target.ZDOOM or (view.target >= Target.BOOM and "UMAPINFO" in view.last):
        return
    wanted = [sky for name in view.maps if (sky := slot_sky(name))]
    if walls.stock:
        wanted = [sky for sky in wanted if sky in walls.stock.numbers]
    wanted = [view.dehacked.texts.get(sky, sky) for sky in wanted]
    absent = sorted({sky for sky in wanted if sky not in walls.numbers})
    blamed = max(walls.sources[0], walls.sources[-1], *view.patches)
    if absent and blamed >= view.first:
        yield error(
            "missing-lump",
            f"the maps need the sky {named('texture', absent)}",
            view.where(blamed),
            why="the engine quits when it loads one of those maps",
            fix="define it; a TEXTURE1 replaces the IWAD's, so it must repeat its textures",
        )


def whole_game(view: View, game: Game) -> Iterator[Diagnostic]:
    """Find what an IWAD lacks, unless the one that it was made from lacks it too."""
    rename = view.dehacked.renamed
    songs = [song for name in view.maps if (song := slot_song(name))]
    songs.append("D_DM2TTL" if game == "doom2" else "D_INTRO")
    flats = flat_numbers(view)
    vital = [
        *(*_TABLES, "TITLEPIC", "MAP01" if game == "doom2" else "E1M1"),
        *stocklumps.startup_graphics(),
        *(f"D_{rename('MUSIC', song[2:])}" for song in songs),
        *(f"DS{rename('SOUNDS', sound)}" for sound in stocklumps.basic_sounds()),
    ]
    later = [
        *(title for name in view.maps if (title := slot_title(name)) and slot_song(name)),
        *(f"DS{rename('SOUNDS', sound)}" for sound in stocklumps.game_sounds(game)),
        *ENGINE_FLATS[game],
    ]
    vital = [x for x in vital if view.dehacked.texts.get(x, x) not in view.last]
    vital += [] if SKY_FLAT in flats else [SKY_FLAT]
    later = [x for x in later if view.dehacked.texts.get(x, x) not in view.last and x not in vital]
    for names, level, when in (
        (vital, error, "at start-up, or as soon as it needs one"),
        (later, warning, "if play ever comes to need one"),
    ):
        if absent := [name for name in names if not view.stock or name in view.stock.last]:
            yield level(
                "missing-lump",
                f"the IWAD lacks {listed(absent)}",
                view.loaded[0].file,
                why=f"the engine quits {when}",
                fix="add them, or name an IWAD to fold the mod into",
            )


def renamed_lumps(view: View, game: Game) -> Iterator[Diagnostic]:
    if (patch := view.mine("DEHACKED")) is None or not view.first:
        return
    rename = view.dehacked.renamed
    pairs = [(f"DS{x}", f"DS{rename('SOUNDS', x)}") for x in stocklumps.game_sounds(game)]
    pairs += [(f"D_{x}", f"D_{rename('MUSIC', x)}") for x in stocklumps.game_songs(game)]
    if texts := view.dehacked.texts:
        named_in_code = (*stocklumps.screen_graphics(game), *ENGINE_FLATS[game], SKY_FLAT)
        pairs += [(name, texts[name]) for name in named_in_code if name in texts]
    if absent := [new for old, new in pairs if old in view.last and new[:8] not in view.last]:
        yield (error if view.target < Target.BOOM else warning)(
            "missing-lump",
            f"DEHACKED makes the game ask for {listed(absent)}, which no file has",
            view.where(patch),
            why="vanilla Doom quits when it first needs one; ports may do without, or use another",
            fix="add them, or undo the renaming",
        )
