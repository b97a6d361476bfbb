"""Give each level its song, and change no other map's."""

from collections.abc import Mapping, Sequence

from wadpipe.engine.targets import first_target
from wadpipe.formats.names import name_from_stem
from wadpipe.formats.scripts.umapinfo import Umapinfo, name_in, names_in_umapinfo
from wadpipe.merging.draft import Draft
from wadpipe.merging.entries.choosing import Files
from wadpipe.merging.entries.trimming import Entry
from wadpipe.merging.equality import same
from wadpipe.model.diagnostic import setting
from wadpipe.model.fresh import fresh_name
from wadpipe.model.recipe import Level
from wadpipe.model.resource import LOOSE, Resource, is_song, named, script_of
from wadpipe.model.wording import suggestion


def write_songs(
    levels: Sequence[Level], entries: Mapping[str, Entry], files: Files, rows: Umapinfo, mod: Draft
) -> None:
    """A song takes its slot's name, which every engine finds, unless something else plays that."""
    songs: dict[str, Resource] = {}  # all are looked up before any name gets a new song
    for level in levels:
        row, entry = rows[level.slot], entries.get(level.slot)
        file = files.get((level.slot, "music"))
        song = file.resources[0] if file else entry.song if entry else None
        if level.music:
            row.pop("music", None)
        if not song and level.music and (name := _known_song(level, mod)):
            row["music"] = [f'"{name}"']
        if not song and not mod.target.umapinfo:
            song = mod.find(LOOSE, name_in(row, "music") or "")
        if song:
            songs[level.slot] = song
            row.pop("music", None)
    in_use = _songs_in_use(songs, rows, mod)
    for level in levels:
        if not (song := songs.get(level.slot)):
            continue
        name = mod.game.song(level.slot)
        if not name or ((held := in_use.get(name)) and not same(held, song)):
            if not mod.target.umapinfo and name:
                _warn_of_sharing(level, name, mod)
            name = fresh_name("D_OWN", song.data, lambda x: not mod.find(LOOSE, x))
            rows[level.slot]["music"] = [f'"{name}"']
        in_use[name] = song
        mod.replace(named(song, name))


def _known_song(level: Level, mod: Draft) -> str | None:
    assert level.music
    name = name_from_stem(level.music.text)
    songs = [each.name for each in mod.whole(LOOSE).values() if is_song(each)]
    # A copy is needed below Boom, and so the lump itself.
    songs += mod.game.songs.values() if not mod.iwad and mod.target.umapinfo else ()
    if name in songs:
        return name
    what = f"the song `{level.music.text}` is no file, and no song has that name"
    fix = suggestion(name, songs) if songs else "name a file, or the `iwad` that has the song"
    mod.error("no-match", what, level.music.origin, why="the level needs its song", fix=fix)
    return None


def _songs_in_use(songs: Mapping[str, Resource], rows: Umapinfo, mod: Draft) -> dict[str, Resource]:
    """Those that rows and scripts name, and those of the maps that get no new song."""
    names: set[str | None] = {name for _, name in names_in_umapinfo(rows)}
    for each in mod.own(LOOSE).values():
        if each.name != "UMAPINFO" and (find := script_of(each).names):
            names.update(find(each.data))
    others = (slot for slot in mod.own("maps") if slot not in songs)
    names.update(mod.game.song(slot) for slot in others if "music" not in rows.get(slot, {}))
    return {name: found for name in names if name and (found := mod.find(LOOSE, name))}


def _warn_of_sharing(level: Level, name: str, mod: Draft) -> None:
    what = f"{level.slot} will play {name}, and not its own song"
    why = f"{mod.target} chooses the song by the slot, and another map needs this one"
    fix = setting("target", first_target(lambda x: x.umapinfo)), "give the map another slot"
    mod.warning("song-changed", what, level.origin, why=why, fix=fix)
