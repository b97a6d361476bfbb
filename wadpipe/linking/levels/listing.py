"""Settle every level's facts: the sources', then the entries', then what `levels` itself says."""

from collections.abc import Mapping, Sequence

from wadpipe.engine.slots import parse_slot
from wadpipe.engine.targets import first_target
from wadpipe.formats.names import name_from_stem
from wadpipe.linking.draft import SURFACE_SPACES, Draft, Entry, Files, Layer
from wadpipe.linking.inherited import same
from wadpipe.linking.levels.entries import listed_sky
from wadpipe.linking.levels.exits import chain, finish_exits
from wadpipe.linking.levels.mapinfo import write_mapinfo
from wadpipe.linking.levels.skies import share_skies, sky_owners
from wadpipe.linking.levels.stories import (
    can_be_told,
    drop_farewells,
    listed_ending,
    with_start_named,
    write_episodes,
    write_stories,
)
from wadpipe.linking.levels.titles import write_titles
from wadpipe.linking.levels.umapinfo import combine_levels, write_umapinfo
from wadpipe.linking.references import is_umapinfo, references, script_name
from wadpipe.model import rules
from wadpipe.model.campaign import in_order_of_play
from wadpipe.model.diagnostic import Fix, setting
from wadpipe.model.fresh import fresh_name
from wadpipe.model.level import Level, Levels
from wadpipe.model.recipe import ListedLevel, Recipe
from wadpipe.model.resource import LOOSE, Resource, is_song, named
from wadpipe.model.wording import suggestion


def playable(lines: Sequence[ListedLevel], draft: Draft) -> list[ListedLevel]:
    return [line for line in lines if _is_playable(line, draft)]


def _is_playable(line: ListedLevel, draft: Draft) -> bool:
    slot, game, target = line.slot, draft.game, draft.target
    is_stock = game.plays(slot) or slot in draft.original("maps")
    if is_stock or target.any_map_name or (not draft.iwad and slot in game.songs):
        return True
    episode, number = parse_slot(slot) or (0, 0)
    is_extra = bool(number) and (bool(episode) == game.episodic or not draft.iwad)
    if is_extra and target.extra_slots:
        return True
    fix: Fix = "use a slot from {} to {}".format(*game.slot_range)
    if is_extra:
        fix = (setting("target", first_target(lambda each: each.extra_slots)), str(fix))
    what, why = f"{game.title} has no slot {slot} on {target}", "the game could never load the map"
    draft.error(rules.NO_MATCH, what, line.origin, why=why, fix=fix)
    return False


def write_levels(
    layers: Sequence[Layer],
    lines: Sequence[ListedLevel],
    files: Files,
    recipe: Recipe,
    draft: Draft,
) -> None:
    if recipe.for_editor:  # a mapper's own MAP01 must not get an entry's sky or boss actions
        layers, lines = [layer for layer in layers if not layer.entry], ()
    lines = [line for line in lines if _has_map(line, draft)]
    levels = combine_levels(layers, draft)
    if lines:
        entries = {slot: layer.entry for layer in layers if layer.entry for slot in layer.levels}
        for line in lines:
            level = levels.get(line.slot, Level(line.origin))
            levels[line.slot] = _with_sky(level, line, files, draft)
        _write_songs(lines, entries, files, levels, draft)
        write_titles(lines, entries, levels, draft)
        lines = with_start_named(lines, levels, draft)
        _write_campaign(in_order_of_play(lines), entries, files, levels, draft)
    share_skies(levels, sky_owners(layers, lines, draft), draft)
    finish_exits(levels, draft.own("maps") if lines else draft.moved_slots, draft)
    write_umapinfo(levels, layers, draft)
    write_mapinfo(levels, lines, layers, draft)


def _write_campaign(
    lines: Sequence[ListedLevel],
    entries: Mapping[str, Entry],
    files: Files,
    levels: Levels,
    draft: Draft,
) -> None:
    if not can_be_told(lines, draft):
        chain(lines, {}, levels, draft)
        return
    endings = {line.slot: listed_ending(line, files, draft) for line in lines if line.end}
    chain(lines, endings, levels, draft)
    drop_farewells(lines, entries, levels, draft)
    write_stories(lines, files, levels, draft)
    write_episodes(lines, levels, draft)


def _has_map(line: ListedLevel, draft: Draft) -> bool:
    has_map = line.slot in draft.shipped("maps")
    if not has_map and not line.wad:
        what = f"{line.slot} has no `wad`, and no source brings a map to that slot"
        why, fix = "a level needs a map", "name its entry with `wad`, or remove the line"
        draft.error(rules.NO_MATCH, what, line.origin, why=why, fix=fix)
    return has_map


def _with_sky(level: Level, line: ListedLevel, files: Files, draft: Draft) -> Level:
    """An entry has had its sky from the start, so that the sky's art came along."""
    if not line.sky:
        return level
    if not line.wad:
        level = level.with_facts(sky=listed_sky(line, files))
    known = [name for space in SURFACE_SPACES["textures"] for name in draft.whole(space)]
    known += () if draft.iwad else draft.game.sky_textures
    if level.sky not in known:
        what = f"the sky `{line.sky.text}` is no file, and no texture has that name"
        why = "the engine quits when it cannot find a map's sky"
        fix = suggestion(level.sky or "", known)
        draft.error(rules.NO_MATCH, what, line.sky.origin, why=why, fix=fix)
    return level


def _write_songs(
    lines: Sequence[ListedLevel],
    entries: Mapping[str, Entry],
    files: Files,
    levels: Levels,
    draft: Draft,
) -> None:
    """A song takes its slot's name, which every engine finds, unless something else plays that."""
    songs: dict[str, Resource] = {}  # all are looked up before any name gets a new song
    for line in lines:
        file, name = files.get((line.slot, "music")), levels[line.slot].song
        song = file.resources[0] if file else entries.get(line.slot, Entry()).song
        if line.music and not song:
            name = _known_song(line, draft)
        if not song and not draft.target.umapinfo:
            song = draft.find(LOOSE, name or "")
        if song:
            songs[line.slot] = song
        levels[line.slot] = levels[line.slot].with_facts(song=None if song else name)
    in_use = _songs_in_use(songs, levels, draft)
    for line in lines:
        if line.slot not in songs:
            continue
        song, name = songs[line.slot], draft.game.song(line.slot)
        if not name or not same(in_use.get(name, song), song):
            if name and not draft.target.umapinfo:
                _warn_of_sharing(line, name, draft)
            name = fresh_name("D_OWN", song.data, lambda x: not draft.find(LOOSE, x))
            levels[line.slot] = levels[line.slot].with_facts(song=name)
        in_use[name] = song
        draft.put(named(song, name))


def _known_song(line: ListedLevel, draft: Draft) -> str | None:
    assert line.music
    name = name_from_stem(line.music.text)
    songs = [each.name for each in draft.whole(LOOSE).values() if is_song(each)]
    if not draft.iwad and draft.target.umapinfo:  # below Boom, the lump itself has to be copied
        songs += draft.game.songs.values()
    if name in songs:
        return name
    what = f"the song `{line.music.text}` is no file, and no song has that name"
    fix = suggestion(name, songs) if songs else "name a file, or the `iwad` that has the song"
    draft.error(rules.NO_MATCH, what, line.music.origin, why="the level needs its song", fix=fix)
    return None


def _songs_in_use(
    songs: Mapping[str, Resource], levels: Levels, draft: Draft
) -> dict[str, Resource]:
    """Those that facts, lines and scripts name, and those of the maps that get no new song."""
    users = [x for x in draft.own(LOOSE).values() if script_name(x) and not is_umapinfo(x)]
    names = {
        x.name for user in (*users, *draft.own("maps").values()) for x in references(user, draft)
    }
    names.update(each.name for level in levels.values() for each in level.references())
    for slot in draft.own("maps").keys() - songs.keys():
        if slot not in levels or not levels[slot].song:
            names.add(draft.game.song(slot) or "")
    return {name: found for name in names if (found := draft.find(LOOSE, name))}


def _warn_of_sharing(line: ListedLevel, name: str, draft: Draft) -> None:
    what = f"{line.slot} will play {name}, and not its own song"
    why = f"{draft.target} chooses the song by the slot, and another map needs this one"
    fix = setting("target", first_target(lambda x: x.umapinfo)), "give the map another slot"
    draft.warning(rules.SONG_CHANGED, what, line.origin, why=why, fix=fix)
