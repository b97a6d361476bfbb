"""What a rule's finding comes to in Doom's siblings: Heretic, Hexen and Strife."""

from msgspec import structs

from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import Rule
from wadpipe.engine.games import Game
from wadpipe.model.diagnostic import Diagnostic, softened

# These are errors for what DOS Doom does, or for a crash that takes bad luck. The siblings'
# Chocolate engines play on.
_SURVIVED = ("too-many-lumps", "lower-case-name", "bare-column", "medusa", "too-many-scrollers")
# All that is certain of a game whose rules were never put to its engine.
_CERTAIN = ("bad-table", "missing-patch")
# Crispy Doom forgives these. Crispy Hexen does not, nor does Crispy Heretic in version 5.12.
_FORGIVEN = (
    *("unknown-texture", "unknown-flat", "unknown-thing", "sector-special", "lost-texture"),
    *("missing-switch", "missing-patch", "bad-animation"),
)


def graded_for(mod: CheckedMod, rule: Rule, found: Diagnostic) -> Diagnostic | None:
    """The finding, at its level for this game and target."""
    if mod.game.family == "doom":
        return rule.graded(found, mod.target)
    found = _retold(found, mod.game)
    graded = rule.graded(found, mod.target)
    if rule.name not in _FORGIVEN or found.level != "error" or mod.target.forgives_absences:
        return graded
    if not mod.game.has_lenient_port or rule.name == "missing-patch":
        return found
    if graded and graded.level != "error" and rule.name != "unknown-flat":
        why = f"{graded.why}; so does Crispy {mod.game.title} 5.12, though not its latest version"
        return structs.replace(graded, why=why)
    return graded


def _retold(found: Diagnostic, game: Game) -> Diagnostic:
    """The shared rules are written of Doom. This puts the game's name, and its level, in place."""
    what, why = (x.replace("anilla Doom", f"anilla {game.title}") for x in (found.what, found.why))
    for program in ("DOS", "Chocolate", "Crispy"):
        why = why.replace(f"{program} Doom", f"{program} {game.title}")
    found = structs.replace(found, what=what, why=why)
    is_fatal = found.rule not in _SURVIVED if game.is_judged else found.rule in _CERTAIN
    return found if is_fatal else softened(found)
