"""The way from map to map: kept when maps move, made for a list, and found where it is lost."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise

from msgspec import structs

from wadpipe.engine.exits import has_fixed_exits, is_secret, next_slot, secret_slot
from wadpipe.engine.slots import parse_slot
from wadpipe.engine.targets import first_target
from wadpipe.formats.errors import FormatError
from wadpipe.formats.maps.lumps import map_format
from wadpipe.formats.maps.specials import NORMAL_EXITS, has_secret_exit, with_normal_exits
from wadpipe.formats.scripts.mapinfo import headings
from wadpipe.formats.scripts.table import MAP_LISTS, SCRIPTS
from wadpipe.linking.draft import Draft, Layer
from wadpipe.linking.references import script_name
from wadpipe.linking.scripts import slots_with_rows
from wadpipe.model import rules
from wadpipe.model.diagnostic import setting
from wadpipe.model.level import Ending, Level, Levels
from wadpipe.model.recipe import ListedLevel, Word
from wadpipe.model.resource import FILES, LOOSE, Resource
from wadpipe.model.wording import listed, suggestion


def keep_exits(layer: Layer, moves: Mapping[str, str], levels: Levels, draft: Draft) -> None:
    """Put into `levels` the exits between a layer's maps that their new slots would not give.

    Along the game's own run of slots a map leads to the next, or other sources' would be skipped.
    """
    maps, game = layer.of("maps"), draft.game
    if not has_fixed_exits(game):
        return
    for old, level in maps.items():
        new = moves.get(old, old)
        facts = before = levels.get(old, Level(level.origin))
        secret, following = secret_slot(old) or "", next_slot(game, old) or ""
        is_lost = secret in maps and secret_slot(new) != moves.get(secret, secret)
        if is_lost and has_secret_exit(level.members):
            facts = facts.with_defaults(secret=secret)
        is_aside = new not in game.songs or (is_secret(old) and is_secret(new))
        if is_aside and parse_slot(old) and not facts.has_way_out:
            if not following and old != new:
                facts = facts.with_facts(endings=(usual_ending(old, draft),))
            elif following in maps and next_slot(game, new) != moves.get(following, following):
                facts = facts.with_facts(next=following)
        if facts == before:
            continue
        levels[old] = facts
        if not draft.target.umapinfo:
            draft.warning(
                rules.EXIT_CHANGED,
                f"an exit of {new} does not lead to the map that it was made for",
                level.where,
                why=f"{draft.target} goes by the slots, and only ports read the exit in UMAPINFO",
                fix="set `target: boom`, or use `rename` to keep secret maps in their slots",
            )


def chain(
    lines: Sequence[ListedLevel], endings: Mapping[str, Ending], levels: Levels, draft: Draft
) -> None:
    """What the list does not say, a source's UMAPINFO may. The rest goes by the lines' order."""
    for line in lines:
        level = levels[line.slot]
        if line.next and _exists(line.next, draft):
            level = level.with_facts(next=line.next.text, endings=None)
        if line.slot in endings:
            level = level.with_facts(next=None, endings=(endings[line.slot],))
        if line.secret and _exists(line.secret, draft):
            level = level.with_facts(secret=line.secret.text)
            _warn_if_no_secret_exit(line.slot, line.secret, level, draft)
            _warn_if_games_map(line.slot, line.secret, draft)
        levels[line.slot] = level
    named = {levels[line.slot].secret for line in lines}
    for line in lines:
        # With a block of its own, a map loses the secret exit that the game gives it.
        usual = _usual_secret(line.slot, draft)
        if usual not in named or not draft.target.umapinfo:
            levels[line.slot] = levels[line.slot].with_defaults(secret=usual)
    hiders = hiders_of(lines, levels)
    following = _following(lines, hiders, levels, draft)
    for line in lines:
        slot, level = line.slot, levels[line.slot]
        if not level.ends_game:  # ZDoom takes `endgame = false` for an ending
            level = level.with_facts(next=level.next or following.get(slot), endings=None)
        if level.next is None and not level.ends_game:
            level = level.with_facts(endings=(_inherited_ending(hiders[slot], levels),))
        if level.endings and level.endings[-1].kind == "usual":
            level = level.with_facts(endings=(usual_ending(slot, draft),))
        if level.ends_game and level.secret:
            # With this key, dsda-doom and Woof end the game before they ask which exit was taken.
            kept = {key: x for key, x in level.spellings.items() if key != "NOINTERMISSION"}
            level = level.with_facts(spellings=kept)
        if has_fixed_exits(draft.game):
            if not draft.target.umapinfo:
                _warn_of_fixed_exits(line, level, draft)
            level = _with_secret_exit_settled(level, slot, draft)
        levels[slot] = level


def hiders_of(lines: Sequence[ListedLevel], levels: Levels) -> dict[str, list[str]]:
    """For each slot, the level whose secret exit leads there, the one that hides that, and so on.

    A secret exit that only follows the normal one hides nothing, unless the list names it.
    """
    entrances = {}
    for line in reversed(lines):
        level = levels[line.slot]
        if level.secret and (line.secret or is_secret(level.secret) or level.secret != level.next):
            entrances[level.secret] = line.slot
    hiders = {}
    for line in lines:
        path = [line.slot]
        while path[-1] in entrances and entrances[path[-1]] not in path:
            path.append(entrances[path[-1]])
        hiders[line.slot] = path[1:]
    return hiders


def _inherited_ending(hiders: Sequence[str], levels: Levels) -> Ending:
    """A secret level behind one that ends the game ends it in the same way."""
    for hider in (levels[slot] for slot in hiders):
        if hider.endings and hider.ends_game:
            return hider.endings[-1]
    return Ending("usual")


def usual_ending(slot: str, draft: Draft) -> Ending:
    """By name, as ZDoom ignores `endgame = true`, and the others obey it only in some slots."""
    episode = _episode(slot)
    if draft.game.family != "doom":
        return Ending("usual")
    if not episode:
        return Ending("cast")
    if episode == 3:
        return Ending("bunny")
    return Ending("picture", lump={2: "VICTORY2", 4: "ENDPIC"}.get(episode, "CREDIT"))


def _with_secret_exit_settled(level: Level, slot: str, draft: Draft) -> Level:
    """A secret exit that has no secret level leads where the other exit does."""
    found = draft.whole("maps")[slot]
    if level.secret or not may_leave_secretly(found, level):
        return level
    if level.next:
        level = level.with_facts(secret=level.next)
    if not (level.next and draft.target.umapinfo):
        # No script can say it: vanilla reads none, and Woof never ends the game by a secret exit.
        draft.own("maps")[slot] = structs.replace(found, members=with_normal_exits(found.members))
        if level.bosses:
            actions = tuple(
                x._replace(special=NORMAL_EXITS.get(x.special, x.special))
                for x in level.bosses.actions
            )
            level = level.with_facts(bosses=level.bosses._replace(actions=actions))
    return level


def may_leave_secretly(found: Resource, level: Level) -> bool:
    is_scripted = map_format(found.members) != "doom"  # its ACS may take the exit
    is_by_boss = level.bosses and any(x.special in NORMAL_EXITS for x in level.bosses.actions)
    return bool(is_scripted or is_by_boss or has_secret_exit(found.members))


def _warn_if_no_secret_exit(slot: str, secret: Word, level: Level, draft: Draft) -> None:
    if not may_leave_secretly(draft.whole("maps")[slot], level):
        what = f"{slot} has no secret exit to lead to {secret.text}"
        why = "players can get there from it only with -warp or a cheat"
        fix = "move `secret` to a level that has one, or give the map a secret exit"
        draft.warning(rules.UNREACHABLE_MAP, what, secret.origin, why=why, fix=fix)


def _warn_if_games_map(slot: str, secret: Word, draft: Draft) -> None:
    """As happens when a secret level is withdrawn, and its hider's line stays as it was."""
    if secret.text not in draft.shipped("maps"):
        what = f"{slot}'s secret exit leads to the game's own {secret.text}"
        why = "the mod has no map in that slot, so players go on through the IWAD's maps"
        fix = f"remove `secret`, or add a level with `slot: {secret.text}`"
        draft.warning(rules.EXIT_TO_IWAD, what, secret.origin, why=why, fix=fix)


def _exists(slot: Word, draft: Draft) -> bool:
    known = [*draft.whole("maps"), *(() if draft.iwad else draft.game.songs)]
    if slot.text not in known:
        what, why = f"there is no map in the slot {slot.text}", "the game quits at such an exit"
        draft.error(rules.NO_MATCH, what, slot.origin, why=why, fix=suggestion(slot.text, known))
    return slot.text in known


def _usual_secret(slot: str, draft: Draft) -> str | None:
    secret = secret_slot(slot)
    is_used = not _episode(slot) or has_secret_exit(draft.whole("maps")[slot].members)
    return secret if is_used and secret in draft.shipped("maps") else None


def _episode(slot: str) -> int:
    return (parse_slot(slot) or (0, 0))[0]


def _following(
    lines: Sequence[ListedLevel], hiders: Mapping[str, list[str]], levels: Levels, draft: Draft
) -> dict[str, str]:
    """Each episode ends by itself. A secret level leads where the one that hides it does."""
    slots = [line.slot for line in lines]
    hidden = {x for x in slots if is_secret(x) or (x != slots[0] and hiders[x])}
    main = [slot for slot in slots if slot not in hidden] or slots
    # A list's ninth item is E2M1 only for want of room.
    runs_on = {x.slot for x in lines if x.is_item and not x.episode and draft.target.umapinfo}
    following = {a: b for a, b in pairwise(main) if _episode(a) == _episode(b) or b in runs_on}
    for slot in set(slots) - set(main):
        usual = next_slot(draft.game, slot)
        after = usual if usual in main else None
        for hider in hiders[slot]:
            level = levels[hider]
            said = level.next if level.next not in (slot, *hiders[slot]) else None
            if level.ends_game or said or hider in main:
                after = None if level.ends_game else said or following.get(hider)
                break
        if after:
            following[slot] = after
    return following


def _warn_of_fixed_exits(line: ListedLevel, level: Level, draft: Draft) -> None:
    exits = [
        ("exit", level.next, next_slot(draft.game, line.slot), line.next, "to the ending"),
        ("secret exit", level.secret, secret_slot(line.slot), line.secret, "elsewhere"),
    ]
    for noun, wanted, real, word, otherwise in exits:
        if wanted and wanted != real:
            instead = f"to {real}" if real else otherwise
            what = f"{line.slot}'s {noun} will lead {instead}, not to {wanted}"
            why = f"{draft.target} goes by the slots alone; only UMAPINFO can change the order"
            fix = setting("target", first_target(lambda x: x.umapinfo)), "follow the game's order"
            where = word.origin if word else line.origin
            draft.warning(rules.EXIT_CHANGED, what, where, why=why, fix=fix)


def finish_exits(levels: Levels, placed: Collection[str], draft: Draft) -> None:
    """`placed` are the slots that wadpipe chose or was given in a list. Each must be reachable."""
    if not has_fixed_exits(draft.game):
        return
    maps = draft.own("maps")
    for slot, level in levels.items():
        # In dsda-doom both exits of a map that has a block lead to the next number, unless named.
        if slot in maps and (slot in placed or level.is_amended):
            if is_secret(slot) and not level.has_way_out:
                level = level.with_facts(next=next_slot(draft.game, slot))
            if has_secret_exit(maps[slot].members) and not level.ends_game:
                level = level.with_defaults(secret=secret_slot(slot))
            levels[slot] = level
    reached = _reached(levels, draft) if placed else set()
    if lost := [slot for slot in maps if slot in placed and slot not in reached]:
        draft.warning(
            rules.UNREACHABLE_MAP,
            f"no exit or episode leads to {listed(lost)}",
            maps[lost[0]].where,
            why="players can get there only with -warp or a cheat",
            fix="give it a slot that the game reaches, or a `next`, `secret` or `episode`",
        )


def map_list_headings(draft: Draft) -> set[str]:
    """The kinds of block in the mod's MAPINFO and ZMAPINFO."""
    found = set()
    for script in (*draft.own(LOOSE).values(), *draft.own(FILES).values()):
        if script_name(script) in ("MAPINFO", "ZMAPINFO"):
            with suppress(FormatError):  # which is reported where the script is joined or checked
                found |= headings(script.data)
    return found


def _starts(levels: Levels, draft: Draft) -> Iterator[str]:
    episodes = {slot: level.episodes for slot, level in levels.items() if level.episodes}
    starts = [slot for slot, each in episodes.items() if each.added]
    yield from starts
    if draft.target.any_map_name and "clearepisodes" in map_list_headings(draft):
        return
    if not starts or not any(each.clears for each in episodes.values()):
        yield from ("MAP01", *(slot for slot in draft.game.songs if slot.endswith("M1")))


def _named_in_map_lists(draft: Draft) -> Iterator[str]:
    """Any mention of a slot but its own heading."""
    for script in (*draft.own(LOOSE).values(), *draft.own(FILES).values()):
        name = script_name(script)
        if name in MAP_LISTS and name != "UMAPINFO":
            mentions = SCRIPTS[name].language.mentions(script.data)
            counts = Counter(each.name for each in mentions if each.use == "map")
            yield from counts - Counter(slots_with_rows(script))


def _reached(levels: Levels, draft: Draft) -> set[str]:
    queue = [*_starts(levels, draft), *_named_in_map_lists(draft)]
    reached: set[str] = set()
    for slot in queue:
        level, facts = draft.find("maps", slot), levels.get(slot)
        if slot in reached or not (level or slot in draft.game.songs):
            continue
        reached.add(slot)
        exits = []
        if not (facts and facts.ends_game):
            exits.append((facts and facts.next) or next_slot(draft.game, slot))
        if facts and facts.secret:
            is_usual = facts.secret == secret_slot(slot)  # any other has had its own warning
            if not (is_usual and level) or may_leave_secretly(level, facts):
                exits.append(facts.secret)
        elif not level or has_secret_exit(level.members):
            exits.append(secret_slot(slot))
        queue += [each for each in exits if each]
    return reached
