"""Decide by the policy which of two sources wins, and say so."""

from wadpipe.merging.draft import Draft
from wadpipe.model.diagnostic import Origin
from wadpipe.model.recipe import Policy
from wadpipe.model.resource import (
    Resource,
)


class Conflicts:
    def __init__(self, mod: Draft, policy: Policy) -> None:
        self.later_wins = policy != "first"
        self.beaten: dict[
            str, dict[str, tuple[str, ...]]
        ] = {}  # losers, by the winner's space and name
        self._mod = mod
        self._policy = policy

    def settle(self, held: Resource, new: Resource, *, quietly: bool = False) -> bool:
        """Report a conflict, and say whether the newcomer wins."""
        winner, loser = (new, held) if self.later_wins else (held, new)
        beaten = self.beaten.setdefault(winner.space, {})
        beaten[winner.name] = (*beaten.get(winner.name, ()), str(loser.origin))
        if not quietly:
            # Retouching a patch is what a source that brings only the patch is for.
            is_harmless = new.kind == "patches" or self._mod.is_never_drawn(new)
            self.report(f"{new.kind}/{new.name}", held.origin, new.origin, is_harmless=is_harmless)
        return self.later_wins

    def report(
        self, subject: str, first: Origin | str, last: Origin | str, *, is_harmless: bool = False
    ) -> None:
        what = f"{subject} differs between {first} and {last}"
        if self._policy == "error":
            why, fix = "`conflicts` is `error`", "`exclude` or `rename` one of them"
            self._mod.error("conflict", what, str(last), why=why, fix=fix)
        elif self._policy == "rename" and not is_harmless:
            why = (
                "the engine finds it by this name, or has no other to give it, so only one can stay"
            )
            fix = "`exclude` one of them, or `allow: [unrenamable]` to let the last win"
            self._mod.error("unrenamable", what, str(last), why=why, fix=fix)
        else:
            winner = last if self.later_wins else first
            why = f"only one can stay, and that is the one from {winner}"
            fix = "`exclude` the one you do not want, or set `conflicts: rename` to keep both"
            self._mod.warning("conflict", what, str(last), why=why, fix=fix)
