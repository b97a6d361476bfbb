"""The lumps that the engine takes for sounds and for songs."""

from typing import NamedTuple

from wadpipe.checks.checked import CheckedMod
from wadpipe.engine.games import GAMES, doom_lumps


class AudioNames(NamedTuple):
    sounds: set[str]
    songs: set[str]


def audio_names(mod: CheckedMod) -> AudioNames:
    game, renamed = mod.game, set(mod.dehacked.new_names())
    family = [each for each in GAMES.values() if each.family == game.family]
    ports = doom_lumps.PORT_SOUNDS if game.dehacked else ()
    sounds = renamed.union(ports, *(each.sounds() for each in family))
    songs = renamed.union(*(each.all_songs() for each in ([game] if mod.whole else family)))
    found = AudioNames(
        {game.sound_prefix + x for x in sounds}, {game.song_prefix + x for x in songs}
    )
    if game.voice_prefixes:
        found.sounds.update(name for name in mod.last if name.startswith(game.voice_prefixes))
    if "SNDINFO" in game.text_lumps:
        from wadpipe.formats.scripts.hexen import read_sndinfo

        script = read_sndinfo(mod.data("SNDINFO") or b"")
        found.sounds.update(word.name for word in script.sounds.values())
        found.songs.update(word.name for word in script.songs.values())
    return found
