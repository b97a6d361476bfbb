"""What a rule's finding comes to in Doom's siblings: Heretic, Hexen and Strife."""

from msgspec import structs

from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import graded
from wadpipe.engine.games import Game
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, softened
from wadpipe.model.rules import Rule


def graded_for(mod: CheckedMod, rule: Rule, found: Diagnostic) -> Diagnostic | None:
    """The finding, at its level for this game and target."""
    if mod.game.family == "doom":
        return graded(rule, found, mod.target)
    found = _retold(rule, found, mod.game)
    result = graded(rule, found, mod.target)
    if not rule.crispy_forgives or found.level != "error" or mod.target.forgives_absences:
        return result
    if not mod.game.has_lenient_port or rule is rules.MISSING_PATCH:
        return found
    if result and result.level != "error" and rule is not rules.UNKNOWN_FLAT:
        why = f"{result.why}; so does Crispy {mod.game.title} 5.12, though not its latest version"
        return structs.replace(result, why=why)
    return result


def _retold(rule: Rule, found: Diagnostic, game: Game) -> Diagnostic:
    """The shared rules are written of Doom. This puts the game's name, and its level, in place."""
    what, why = (x.replace("anilla Doom", f"anilla {game.title}") for x in (found.what, found.why))
    for program in ("DOS", "Chocolate", "Crispy"):
        why = why.replace(f"{program} Doom", f"{program} {game.title}")
    found = structs.replace(found, what=what, why=why)
    is_fatal = not rule.siblings_survive if game.is_judged else rule.is_certain
    return found if is_fatal else softened(found)
