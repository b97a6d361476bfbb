"""Chain the levels by their exits."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from wadpipe.engine.exits import has_fixed_exits, is_secret, next_slot, secret_slot
from wadpipe.engine.slots import parse_slot, slot_order
from wadpipe.engine.targets import first_target
from wadpipe.formats.maps.specials import has_secret_exit
from wadpipe.formats.scripts.umapinfo import WAYS_OUT, Umapinfo, ends_game, name_in
from wadpipe.merging.draft import Draft
from wadpipe.model.diagnostic import setting
from wadpipe.model.recipe import Level, Word
from wadpipe.model.wording import suggestion


def write_exits(levels: Sequence[Level], rows: Umapinfo, mod: Draft) -> None:
    """What a level does not say, a source's UMAPINFO may. The rest goes by slot order."""
    levels = sorted(levels, key=lambda each: slot_order(each.slot))
    for level in levels:
        row = rows[level.slot]
        if level.next and _exists(level.next, mod):
            for key in WAYS_OUT:
                row.pop(key, None)
            row["next"] = [f'"{level.next.text}"']
        if level.secret and _exists(level.secret, mod):
            row["nextsecret"] = [f'"{level.secret.text}"']
        elif secret := _usual_secret(level.slot, mod):
            # With a row of its own, a map loses the secret exit that the game gives it.
            row.setdefault("nextsecret", [f'"{secret}"'])
    slots = [each.slot for each in levels]
    entrances = {name_in(rows[x], "nextsecret") or "": x for x in reversed(slots)}
    following = _following(slots, entrances, mod)
    for level in levels:
        row, usual = rows[level.slot], next_slot(mod.game, level.slot)
        if "next" not in row and not ends_game(row):
            if after := following.get(level.slot):
                row["next"] = [f'"{after}"']
            else:
                row["endcast" if level.slot == "MAP30" else "endgame"] = ["true"]
        if (
            usual is None and level.slot in mod.game.songs and not ends_game(row)
        ):  # the game's own ending would come first
            row.setdefault("endgame", ["false"])
            row.setdefault("intertext", ["clear"])
        if not mod.target.umapinfo and has_fixed_exits(mod.game):
            _warn_of_fixed_exits(level, rows, mod)


def _exists(slot: Word, mod: Draft) -> bool:
    known = [*mod.whole("maps"), *(() if mod.iwad else mod.game.songs)]
    if slot.text not in known:
        what, why = f"there is no map in the slot {slot.text}", "the game quits at such an exit"
        mod.error("no-match", what, slot.origin, why=why, fix=suggestion(slot.text, known))
    return slot.text in known


def _usual_secret(slot: str, mod: Draft) -> str | None:
    secret = secret_slot(slot)
    is_used = not _episode(slot) or has_secret_exit(mod.whole("maps")[slot].members)
    return secret if is_used and secret in mod.shipped("maps") else None


def _episode(slot: str) -> int:
    return (parse_slot(slot) or (0, 0))[0]


def _following(
    slots: Sequence[str], entrances: Mapping[str, str], mod: Draft
) -> dict[str, str | None]:
    """Each episode ends by itself. A secret level leads to the map after the one that hides it."""
    hidden = {x for x in slots if is_secret(x) or (x != slots[0] and entrances.get(x, x) != x)}
    main = [slot for slot in slots if slot not in hidden] or slots
    following: dict[str, str | None] = {
        a: b for a, b in pairwise(main) if _episode(a) == _episode(b)
    }
    for slot in set(slots) - set(main):
        path = [slot]
        while path[-1] not in main and (before := entrances.get(path[-1])) and before not in path:
            path.append(before)
        usual = next_slot(mod.game, slot)
        following[slot] = (
            following.get(path[-1]) if path[-1] in main else usual if usual in main else None
        )
    return following


def _warn_of_fixed_exits(level: Level, rows: Umapinfo, mod: Draft) -> None:
    usual, secret = next_slot(mod.game, level.slot), secret_slot(level.slot)
    exits = [
        ("exit", "next", usual, level.next),
        ("secret exit", "nextsecret", secret, level.secret),
    ]
    for noun, key, real, word in exits:
        if (wanted := name_in(rows[level.slot], key)) and wanted != real:
            instead = f"to {real}" if real else "to the ending" if key == "next" else "elsewhere"
            what = f"{level.slot}'s {noun} will lead {instead}, not to {wanted}"
            why = f"{mod.target} goes by the slots alone; only UMAPINFO can change the order"
            fix = setting("target", first_target(lambda x: x.umapinfo)), "follow the game's order"
            mod.warning(
                "exit-changed", what, word.origin if word else level.origin, why=why, fix=fix
            )
