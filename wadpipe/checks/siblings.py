"""What a rule's finding comes to in Doom's siblings: Heretic, Hexen and Strife."""

from msgspec import structs

from wadpipe.engine.games import Game
from wadpipe.model.diagnostic import Diagnostic, softened

# These are errors for what DOS Doom does, or for a crash that takes bad luck. The siblings'
# Chocolate engines play on.
SURVIVED = ("too-many-lumps", "lower-case-name", "bare-column", "medusa", "too-many-scrollers")
# All that is certain of a game whose rules were never put to its engine.
_CERTAIN = ("bad-table", "missing-patch")


def retold(found: Diagnostic, game: Game) -> Diagnostic:
    """The shared rules are written of Doom. This puts the game's name, and its level, in place."""
    if game.family == "doom":
        return found
    what, why = (x.replace("anilla Doom", f"anilla {game.title}") for x in (found.what, found.why))
    for program in ("DOS", "Chocolate", "Crispy"):
        why = why.replace(f"{program} Doom", f"{program} {game.title}")
    found = structs.replace(found, what=what, why=why)
    is_fatal = found.rule not in SURVIVED if game.is_judged else found.rule in _CERTAIN
    return found if is_fatal else softened(found)
