"""Songs that are named after a map slot, in the games where that is not a plain look-up.

Heretic's and Strife's slots share songs, and Hexen's SNDINFO says which a map plays.
"""

from collections.abc import Iterator, Sequence

from wadpipe.engine.games import DOOM2, Game
from wadpipe.engine.targets import Target
from wadpipe.formats.scripts.sndinfo import map_songs
from wadpipe.formats.scripts.table import SCRIPTS, reading
from wadpipe.formats.scripts.tokens import words_in
from wadpipe.loaded.archive import Archive
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, warning
from wadpipe.model.resource import Resource
from wadpipe.sources.items import Item
from wadpipe.sources.planning import SourcePlan


def place_songs(
    plans: Sequence[SourcePlan], base: Archive | None, target: Target, game: Game
) -> Iterator[Diagnostic]:
    """Name each such song. One that cannot be heard keeps a name of its own, with a warning."""
    waiting = [(p, x) for p in plans for x in p.entries if isinstance(x, Item) and x.slot]
    if not waiting:
        return
    lumps = [x for plan in plans for x in plan.entries if isinstance(x, Resource)]
    scripts = [x for x in lumps if x.name in SCRIPTS]
    songs = _songs(scripts, base, target, game)
    mentioned = set().union(*(words_in(x.data) for x in scripts))
    holders: dict[str, Item] = {}
    # A song goes to the slot that it is named after, or else to the first that plays it.
    waiting.sort(key=lambda x: (not songs.get(x[1].slot, "").endswith(x[1].slot), x[1].slot))
    for plan, item in waiting:
        slot, song = item.slot, songs.get(item.slot)
        if (usual := DOOM2.song(slot) or "") in mentioned:  # a script plays it by Doom's name
            item.name = usual
            continue
        rivals = (x for x in plan.entries if x.name == song and x.kind == "music" and x is not item)
        rival = next((x for x in rivals if not (isinstance(x, Item) and x.slot)), None)
        if song and not rival and holders.setdefault(song, item).slot == slot:
            item.name = song
            continue
        item.name = f"D_{slot}"
        if item.name in mentioned:
            continue
        if song:
            why = f"{slot} plays {song}, and {(rival or holders[song]).origin} is that song"
            fix = "keep one of the two"
        elif "SNDINFO" in game.text_lumps and game.plays(slot):
            why = f"{game.title} takes each map's song from SNDINFO, which has none for {slot}"
            fix = f"add the line `$map {int(slot[3:])} {item.name}` to the mod's SNDINFO"
        else:
            why, fix = f"{game.title} has no map {slot}", "name it after one of the game's maps"
        what = f"this song is stored as {item.name}, but will not be heard"
        yield warning(rules.UNHEARD_SONG, what, item.origin, why=why, fix=fix)


def _songs(
    scripts: Sequence[Resource], base: Archive | None, target: Target, game: Game
) -> dict[str, str]:
    """Each slot's lump."""
    if "SNDINFO" not in game.text_lumps:
        return dict(game.songs)
    texts = [(base and base.data("SNDINFO")) or b""]
    texts += [x.data for x in scripts if x.name == "SNDINFO"]
    texts = texts if reading("SNDINFO", target, game) == "all" else texts[-1:]
    return {slot: song for text in texts for slot, song in map_songs(text).items()}
