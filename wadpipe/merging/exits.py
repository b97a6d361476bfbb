"""Keep the way from map to map when maps move, and tell of a map that has none to it."""

from collections.abc import Iterator, Mapping

from wadpipe.engine.exits import has_fixed_exits, is_secret, next_slot, secret_slot
from wadpipe.engine.games import Game
from wadpipe.engine.slots import parse_slot
from wadpipe.formats.maps.specials import has_secret_exit
from wadpipe.formats.scripts.table import MAP_LISTS
from wadpipe.formats.scripts.umapinfo import WAYS_OUT, Entry, Umapinfo, ends_game, name_in
from wadpipe.merging.belongings import named_in_rows, slots_with_rows
from wadpipe.merging.draft import Draft, Layer
from wadpipe.merging.renaming import edit_merged_umapinfo, merged_umapinfo
from wadpipe.model.resource import LOOSE
from wadpipe.model.wording import listed


def name_exits(layer: Layer, moves: Mapping[str, str], info: Umapinfo, mod: Draft) -> None:
    """Write into `info` the exits between a layer's maps that their new slots would not give.

    Along the game's own run of slots a map leads to the next, or other sources' would be skipped.
    """
    maps, game = layer.of("maps"), mod.game
    for old, level in maps.items() if has_fixed_exits(game) else ():
        new, entry = moves.get(old, old), info.get(old, {})
        secret, following = secret_slot(old) or "", next_slot(game, old) or ""
        exits: Entry = {}
        is_lost = secret in maps and secret_slot(new) != moves.get(secret, secret)
        if is_lost and "nextsecret" not in entry and has_secret_exit(level.members):
            exits["nextsecret"] = [f'"{secret}"']
        is_aside = new not in game.songs or (is_secret(old) and is_secret(new))
        if is_aside and parse_slot(old) and entry.keys().isdisjoint(WAYS_OUT):
            if not following and old != new:
                exits["endgame"] = ["true"]
            elif following in maps and next_slot(game, new) != moves.get(following, following):
                exits["next"] = [f'"{following}"']
        if exits:
            info[old] = entry | exits
            mod.completed_slots.add(new)
        if exits and not mod.target.umapinfo:
            mod.warning(
                "exit-changed",
                f"an exit of {new} does not lead to the map that it was made for",
                level.where,
                why=f"{mod.target} goes by the slots, and only ports read the exit in UMAPINFO",
                fix="set `target: boom`, or use `rename` to keep secret maps in their slots",
            )


def finish_exits(mod: Draft, *, every_map: bool = False) -> None:
    """With `every_map`, also those that did not move must be reachable."""
    if not mod.completed_slots or not has_fixed_exits(mod.game):
        return
    info = merged_umapinfo(mod)
    for slot in mod.completed_slots & info.keys() & mod.own("maps").keys():
        info[slot] = info[slot] | _slots_own_exits(slot, info[slot], mod)
    edit_merged_umapinfo(mod, info)
    reached = _reached(info, mod)
    moved = dict.fromkeys(each.new for each in mod.report.renamed if each.kind == "maps")
    moved |= dict.fromkeys(mod.own("maps") if every_map else ())
    if lost := [slot for slot in moved if slot not in reached and slot in mod.own("maps")]:
        mod.warning(
            "unreachable-map",
            f"no exit or episode leads to {listed(lost)}",
            mod.own("maps")[lost[0]].where,
            why="players can get there only with -warp or a cheat",
            fix="give it a slot that the game reaches, or a `next` or `secret` in `levels`",
        )


def _slots_own_exits(slot: str, entry: Entry, mod: Draft) -> Entry:
    """In dsda-doom both exits of a map that has an entry lead to the next number, unless named."""
    exits = {}
    following, secret = next_slot(mod.game, slot), secret_slot(slot)
    if is_secret(slot) and following and entry.keys().isdisjoint(WAYS_OUT):
        exits["next"] = [f'"{following}"']
    if secret and "nextsecret" not in entry and has_secret_exit(mod.own("maps")[slot].members):
        exits["nextsecret"] = [f'"{secret}"']
    return exits


def _starts(info: Umapinfo, game: Game) -> Iterator[str]:
    lines = [(slot, x.lower()) for slot, entry in info.items() for x in entry.get("episode", ())]
    yield from (slot for slot, line in lines if line != "clear")
    if all(line != "clear" for _, line in lines) or len(lines) == 1:
        yield from ("MAP01", *(slot for slot in game.songs if slot.endswith("M1")))


def _reached(info: Umapinfo, mod: Draft) -> set[str]:
    queue = list(_starts(info, mod.game))
    for lump in mod.own(LOOSE).values():
        if lump.name in MAP_LISTS and lump.name != "UMAPINFO":  # any mention but its own heading
            mentions = [name for space, name in named_in_rows(lump) if space == "maps"]
            headings = slots_with_rows(lump)
            queue += [name for name in mentions if mentions.count(name) > (name in headings)]
    reached: set[str] = set()
    for slot in queue:
        level, entry = mod.find("maps", slot), info.get(slot, {})
        if slot in reached or not (level or slot in mod.game.songs):
            continue
        reached.add(slot)
        exits = [] if ends_game(entry) else [name_in(entry, "next") or next_slot(mod.game, slot)]
        secret = name_in(entry, "nextsecret") or secret_slot(slot)
        if secret and (not level or "nextsecret" in entry or has_secret_exit(level.members)):
            exits.append(secret)
        queue += filter(None, exits)
    return reached
