"""Rules about what the engine itself asks for, though no map names it."""

from collections.abc import Iterator

from wadpipe.checks import reads
from wadpipe.checks.rule import check, rule
from wadpipe.checks.rules.flats import flat_numbers
from wadpipe.checks.view import LOOSE, View
from wadpipe.checks.walls import Walls
from wadpipe.checks.wording import listed, named
from wadpipe.engine.games import doom_lumps
from wadpipe.engine.slots import parse_slot
from wadpipe.formats.scripts.table import MAP_LISTS
from wadpipe.model.diagnostic import Diagnostic

SHAREWARE_IWAD = rule("shareware-iwad", "EE--", feature=False)
MISSING_LUMP = rule("missing-lump", "EEEW", absence=True)
MAP_LUMPS = rule("map-lumps", "EEEE")
MAP_SLOT = rule("map-slot", "WWW-")


@check(reads.levels)
def empty_slots(view: View) -> Iterator[Diagnostic]:
    for name, at in view.last.items():
        if at < view.first or view.spaces[at] != LOOSE or not view.game.song(name):
            continue
        was_empty = view.stock and name in view.stock.last and name not in view.stock.maps
        if not was_empty and not is_other_games(view, name):
            yield MAP_LUMPS(
                f"{name} is a map's name, but no map follows it",
                view.where(at),
                why="the engine takes the next ten lumps for the map, so it quits or crashes",
                fix="remove or rename it; a map's WAD belongs among the maps",
            )


@check(reads.levels)
def skies(view: View) -> Iterator[Diagnostic]:
    walls = view.derive(Walls)
    if not walls.whole:
        return
    if view.target.any_map_name or (view.target.umapinfo and "UMAPINFO" in view.last):
        return
    wanted = [sky for name in view.maps if (sky := view.game.sky(name))]
    if walls.stock:
        wanted = [sky for sky in wanted if sky in walls.stock.numbers]
    wanted = [view.dehacked.texts.get(sky, sky) for sky in wanted]
    absent = sorted({sky for sky in wanted if sky not in walls.numbers})
    blamed = max(walls.sources[0], walls.sources[-1], *view.dehacked_lumps)
    if absent and blamed >= view.first:
        yield MISSING_LUMP(
            f"the maps need the sky {named('texture', absent)}",
            view.where(blamed),
            why="the engine quits when it loads one of those maps",
            fix="define it; a TEXTURE1 replaces the IWAD's, so it must repeat its textures",
        )


@check(reads.levels)
def shareware(view: View) -> Iterator[Diagnostic]:
    iwad = set(view.names[: view.starts[1]])
    if view.whole and len(view.loaded) > 1 and view.game.is_shareware(iwad):
        # What is built with it still plays with the full game. With under nine maps, it is no game.
        yield SHAREWARE_IWAD(
            "the IWAD has only the first episode, as shareware Doom does",
            view.loaded[0].file,
            why="the engine refuses to load any other file with it",
            fix="use the IWAD of the full game, or Freedoom",
            mild=view.built or "E1M9" not in iwad,
        )


def is_other_games(view: View, name: str) -> bool:
    """Whether a map's name is Doom's under Doom II, or the reverse, so that nothing loads it."""
    if (
        not view.whole
        or not (slot := parse_slot(name))
        or not view.last.keys().isdisjoint(MAP_LISTS)
    ):
        return False
    return (slot[0] > 0) != view.game.episodic


@check(reads.levels)
def map_slots(view: View) -> Iterator[Diagnostic]:
    if not view.whole or any(name in view.last for name in MAP_LISTS):
        return
    slots = " to ".join(view.game.slot_range)
    for name, span in view.maps.items():
        episode, number = parse_slot(name) or (0, 0)
        # Ports can warp to higher numbers.
        if view.target.extra_slots and (episode > 0) == view.game.episodic and number:
            continue
        if not view.game.plays(name) and view.own[span.start]:
            yield MAP_SLOT(
                f"the game has no map called {name}",
                view.where(span.start),
                why=f"with this IWAD it plays {slots}, so it never loads this one",
                fix="rename the map, or name the IWAD that it was made for",
            )


@check(reads.levels)
def whole_game(view: View) -> Iterator[Diagnostic]:
    """Find what an IWAD lacks, unless the one that it was made from lacks it too."""
    if not view.whole or view.first:
        return
    game, rename = view.game, view.dehacked.renamed
    songs = [song for name in view.maps if (song := game.song(name))]
    songs.append(game.title_song)
    flats = flat_numbers(view)
    vital = [
        *(*doom_lumps.STARTUP_LUMPS, game.slot_range[0]),
        *doom_lumps.startup_graphics(),
        *(f"D_{rename('MUSIC', song[2:])}" for song in songs),
        *(f"DS{rename('SOUNDS', sound)}" for sound in doom_lumps.basic_sounds()),
    ]
    later = [
        *(title for name in view.maps if (title := game.title_patch(name)) and game.song(name)),
        *(f"DS{rename('SOUNDS', sound)}" for sound in doom_lumps.game_sounds(game)),
        *game.engine_flats,
    ]
    vital = [x for x in vital if view.dehacked.texts.get(x, x) not in view.last]
    vital += [] if game.sky_flat in flats else [game.sky_flat]
    later = [x for x in later if view.dehacked.texts.get(x, x) not in view.last and x not in vital]
    for names, mild, when in (
        (vital, False, "at start-up, or as soon as it needs one"),
        (later, True, "if play ever comes to need one"),
    ):
        if absent := [name for name in names if not view.stock or name in view.stock.last]:
            yield MISSING_LUMP(
                f"the IWAD lacks {listed(absent)}",
                view.loaded[0].file,
                why=f"the engine quits {when}",
                fix="add them, or name an IWAD to fold the mod into",
                mild=mild,
            )


@check(reads.levels)
def renamed_lumps(view: View) -> Iterator[Diagnostic]:
    if (patch := view.mine("DEHACKED")) is None or not view.first:
        return
    game, rename = view.game, view.dehacked.renamed
    pairs = [(f"DS{x}", f"DS{rename('SOUNDS', x)}") for x in doom_lumps.game_sounds(game)]
    pairs += [(f"D_{x}", f"D_{rename('MUSIC', x)}") for x in doom_lumps.game_songs(game)]
    if texts := view.dehacked.texts:
        named_in_code = (*doom_lumps.screen_graphics(game), *game.engine_flats, game.sky_flat)
        pairs += [(name, texts[name]) for name in named_in_code if name in texts]
    if absent := [new for old, new in pairs if old in view.last and new[:8] not in view.last]:
        yield MISSING_LUMP(
            f"DEHACKED makes the game ask for {listed(absent)}, which no file has",
            view.where(patch),
            why="vanilla Doom quits when it first needs one; ports may do without, or use another",
            fix="add them, or undo the renaming",
            mild=view.target.forgives_absences,
        )
