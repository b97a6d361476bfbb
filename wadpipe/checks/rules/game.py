"""Rules about what the engine itself asks for, though no map names it."""

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.lines import line_of
from wadpipe.checks.registry import EVERY_FAMILY, Findings, check, violation
from wadpipe.checks.textureset import TextureSet
from wadpipe.engine.slots import parse_slot
from wadpipe.formats.scripts.table import MAP_LISTS
from wadpipe.loaded.ranges import OUTSIDE
from wadpipe.model import rules
from wadpipe.model.wording import listed, named


@check(reads.levels, EVERY_FAMILY)
def empty_slots(mod: CheckedMod) -> Findings:
    for name, at in mod.last.items():
        if at < mod.first or mod.ranges[at] != OUTSIDE or not _is_slot(mod, name):
            continue
        if mod.entries[at].path.lower().startswith("music/"):
            continue  # the engine looks there only for songs
        was_empty = mod.base and name in mod.base.last and name not in mod.base.maps
        if not was_empty and not is_other_games(mod, name):
            yield violation(
                rules.MAP_LUMPS,
                f"{name} is a map's name, but no map follows it",
                mod.where(at),
                why="the engine takes the next ten lumps for the map, so it quits or crashes",
                fix="remove or rename it; a map's WAD belongs among the maps",
            )


@check(reads.levels, EVERY_FAMILY)
def skies(mod: CheckedMod) -> Findings:
    textures = mod.derive(TextureSet)
    is_told = mod.target.any_map_name or (mod.target.umapinfo and "UMAPINFO" in mod.last)
    if is_told or not textures.whole:
        return
    wanted = [sky for name in mod.maps if (sky := mod.game.sky(name))]
    if textures.stock:
        wanted = [sky for sky in wanted if sky in textures.stock.numbers]
    wanted = [mod.dehacked.texts.get(sky, sky) for sky in wanted]
    absent = sorted({sky for sky in wanted if sky not in textures.numbers})
    blamed = max(textures.sources[0], textures.sources[-1], *mod.dehacked_lumps)
    if absent and blamed >= mod.first:
        yield violation(
            rules.MISSING_LUMP,
            f"the maps need the sky {named('texture', absent)}",
            mod.where(blamed),
            why="vanilla Doom and dsda-doom quit when they load one of those maps",
            fix="define it; a TEXTURE1 replaces the IWAD's, so it must repeat its textures",
            mild=mod.target.forgives_textures,
        )


@check(reads.levels)
def shareware(mod: CheckedMod) -> Findings:
    iwad = set(mod.names[: mod.starts[1]])
    if mod.whole and len(mod.files) > 1 and mod.game.is_shareware(iwad):
        # What is built with it still plays with the full game. With under nine maps, it is no game.
        yield violation(
            rules.SHAREWARE_IWAD,
            "the IWAD has only the first episode, as shareware Doom does",
            mod.files[0].file,
            why="the engine refuses to load any other file with it",
            fix="use the IWAD of the full game, or Freedoom",
            mild=mod.built or "E1M9" not in iwad,
        )


def _is_slot(mod: CheckedMod, name: str) -> bool:
    return name in mod.game.songs or (not mod.game.songs and mod.game.plays(name))


def _lists_maps(mod: CheckedMod) -> bool:
    """Whether a script may give the game more maps. Hexen's own MAPINFO only describes them."""
    own = () if mod.target.any_map_name else mod.game.text_lumps
    return not mod.last.keys().isdisjoint(MAP_LISTS.difference(own))


def is_other_games(mod: CheckedMod, name: str) -> bool:
    """Whether a map's name is Doom's under Doom II, or the reverse, so that nothing loads it."""
    if not mod.whole or not (slot := parse_slot(name)) or _lists_maps(mod):
        return False
    return (slot[0] > 0) != mod.game.episodic


@check(reads.levels, EVERY_FAMILY)
def map_slots(mod: CheckedMod) -> Findings:
    if not mod.whole or _lists_maps(mod):
        return
    slots = " to ".join(mod.game.slot_range)
    for name, span in mod.maps.items():
        episode, number = parse_slot(name) or (0, 0)
        # Ports can warp to higher numbers.
        if mod.target.extra_slots and (episode > 0) == mod.game.episodic and number:
            continue
        if not mod.game.plays(name) and mod.own[span.start]:
            yield violation(
                rules.MAP_SLOT,
                f"the game has no map called {name}",
                mod.where(span.start),
                why=f"with this IWAD it plays {slots}, so it never loads this one",
                fix="rename the map, or name the IWAD that it was made for",
            )


@check(reads.levels, EVERY_FAMILY)
def whole_game(mod: CheckedMod) -> Findings:
    """Find what an IWAD lacks, unless the one that it was made from lacks it too."""
    if not mod.whole or mod.first:
        return
    game, rename = mod.game, mod.dehacked.renamed
    songs = [*filter(None, map(game.song, mod.maps)), game.title_song]
    vital = [
        *(*game.startup_lumps, *game.startup_graphics),
        *([] if game.is_demo(mod.last) else [game.slot_range[0]]),
        *(game.song_prefix + rename("MUSIC", x.removeprefix(game.song_prefix)) for x in songs),
        *(game.sound_prefix + rename("SOUNDS", sound) for sound in game.basic_sounds),
    ]
    later = [
        *(title for name in mod.maps if (title := game.title_patch(name)) and game.song(name)),
        *(game.sound_prefix + rename("SOUNDS", sound) for sound in game.sounds()),
        *game.engine_flats,
    ]
    vital = [x for x in vital if mod.dehacked.texts.get(x, x) not in mod.last]
    vital += [] if game.sky_flat in mod.flat_numbers else [game.sky_flat]
    later = [x for x in later if mod.dehacked.texts.get(x, x) not in mod.last and x not in vital]
    spared = [name for name in vital if _does_without(mod, name)]
    vital = [name for name in vital if name not in spared]
    for names, mild, when in (
        (vital, False, "at start-up, or as soon as it needs one"),
        (spared + later, True, "if play ever comes to need one, or does without"),
    ):
        if absent := [name for name in names if not mod.base or name in mod.base.last]:
            yield violation(
                rules.MISSING_LUMP,
                f"the IWAD lacks {listed(absent)}",
                mod.files[0].file,
                why=f"the engine quits {when}",
                fix="add them, or name an IWAD to fold the mod into",
                mild=mild,
            )


@check(reads.levels)
def renamed_lumps(mod: CheckedMod) -> Findings:
    if (patch := mod.mine("DEHACKED")) is None or not mod.first:
        return
    game, rename = mod.game, mod.dehacked.renamed
    pairs = [(f"DS{x}", f"DS{rename('SOUNDS', x)}") for x in game.sounds()]
    pairs += [(f"D_{x}", f"D_{rename('MUSIC', x)}") for x in game.all_songs()]
    if texts := mod.dehacked.texts:
        named_in_code = (*game.screen_graphics(), *game.engine_flats, game.sky_flat)
        pairs += [(name, texts[name]) for name in named_in_code if name in texts]
    if absent := [new for old, new in pairs if old in mod.last and new[:8] not in mod.last]:
        stems = {*absent, *(name[2:] for name in absent)}
        fields = [field for section in mod.readable_patch(patch) for field in section.fields]
        lines = [field.line for field in fields if field.key and field.value.upper() in stems]
        yield violation(
            rules.MISSING_LUMP,
            f"DEHACKED makes the game ask for {listed(absent)}, which no file has"
            + (f" ({named('line', lines)})" if lines else ""),
            line_of(mod, patch, min(lines, default=0))[0],
            why="vanilla Doom quits when it first needs one; ports may do without, or use another",
            fix="add them, or undo the renaming",
            mild=mod.target.forgives_absences
            or all(_does_without(mod, old) for old, new in pairs if new in absent),
        )


def _does_without(mod: CheckedMod, name: str) -> bool:
    """Whether the target's engines play on when a lump that the game asks for is absent."""
    if name.startswith("D_"):
        return mod.target.forgives_absences
    is_flat = name == mod.game.sky_flat or name in mod.game.engine_flats
    return mod.target.forgives_sounds_and_flats and (is_flat or name.startswith("DS"))
