"""What two WADs say of each level, in UMAPINFO or by leaving it to the slot."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from wadpipe.engine.bosses import boss_actions
from wadpipe.formats.errors import FormatError
from wadpipe.formats.scripts.language import Renames
from wadpipe.linking.levels.umapinfo import read_levels
from wadpipe.loaded.archive import Archive
from wadpipe.model.diagnostic import Origin
from wadpipe.model.level import Bosses, Level


def levels_of(archive: Archive) -> dict[str, Level]:
    """Every map and every block, with the facts that its slot gives it filled in."""
    origin, game = Origin(""), archive.known_game or archive.game
    levels = {each.name: Level(origin) for each in archive.resources if each.kind == "maps"}
    for at in archive.every("UMAPINFO"):
        with suppress(FormatError):
            levels |= read_levels(archive.entries[at].data, origin)
    for slot, level in levels.items():
        own = level.bosses or Bosses(())
        # A block's first boss action puts an end to the slot's own.
        actions = own.actions if own.clears or own.actions else boss_actions(game, slot)
        levels[slot] = level.with_facts(bosses=Bosses(actions)).with_defaults(
            song=game.song(slot), sky=game.sky(slot), title_patch=game.title_patch(slot)
        )
    return levels


def require_readable_levels(archive: Archive) -> set[str]:
    """The slots that have a block. Raises FormatError for a lump that `levels_of` passes over."""
    lumps = (archive.entries[at].data for at in archive.every("UMAPINFO"))
    return {slot for lump in lumps for slot in read_levels(lump, Origin(""))}


def differing_facts(old: Level, new: Level) -> list[str]:
    was, now = old.facts(), new.facts()
    return [key for key in was | now if was.get(key) != now.get(key)]


def changes_beside_moves(before: Archive, after: Archive, renames: Renames) -> Iterator[str]:
    """A fact that went along with its map, or that stayed with its slot, is part of the move."""
    old, new = levels_of(before), levels_of(after)
    sources: Mapping[str, str] = {slot: source for source, slot in renames["map"].items()}
    for slot, level in new.items():
        source = sources.get(slot, slot)
        if source not in old or (source == slot and slot in renames["map"]):
            continue  # the map is new, which is a change of its own
        facts = differing_facts(old[source].renamed(renames), level)
        stayed = set(facts).difference(differing_facts(old.get(slot, old[source]), level))
        if facts := [key for key in facts if key not in stayed]:
            yield f"{slot}: {', '.join(key.replace('_', ' ').lower() for key in facts)}"
