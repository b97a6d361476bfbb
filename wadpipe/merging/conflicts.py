"""Decide by the policy which of two sources wins, and say so."""

from wadpipe.merging.draft import Draft
from wadpipe.model.diagnostic import Origin
from wadpipe.model.resource import Resource


def settle(held: Resource, new: Resource, mod: Draft, *, quietly: bool = False) -> bool:
    """Report a conflict between two resources, and say whether the newcomer wins."""
    winner, loser = (held, new) if mod.policy == "first" else (new, held)
    key = winner.space, winner.name
    mod.losers[key] = (*mod.losers.get(key, ()), loser.origin)
    if not quietly:
        # Retouching a patch is what a source that brings only the patch is for.
        is_harmless = new.kind == "patches" or mod.is_never_drawn(new)
        conflict(f"{new.kind}/{new.name}", held.origin, new.origin, mod, is_harmless=is_harmless)
    return mod.policy != "first"


def conflict(
    subject: str, first: Origin | str, last: Origin | str, mod: Draft, *, is_harmless: bool = False
) -> bool:
    """Report any conflict, and say whether the last wins."""
    what, later_wins = f"{subject} differs between {first} and {last}", mod.policy != "first"
    if mod.policy == "error":
        why, fix = "`conflicts` is `error`", "`exclude` or `rename` one of them"
        mod.error("conflict", what, last, why=why, fix=fix)
    elif mod.policy == "rename" and not is_harmless:
        why = "the engine finds it by this name, or has no other to give it, so only one can stay"
        fix = "`exclude` one of them, or `allow: [unrenamable]` to let the last win"
        mod.error("unrenamable", what, last, why=why, fix=fix)
    else:
        why = f"only one can stay, and that is the one from {last if later_wins else first}"
        fix = "`exclude` the one you do not want, or set `conflicts: rename` to keep both"
        mod.warning("conflict", what, last, why=why, fix=fix)
    return later_wins
