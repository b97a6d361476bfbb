"""What `allow` and `--strict` make of a run's findings."""

from collections.abc import Container, Iterable, Iterator, Sequence

from wadpipe.engine.limits import MAX_MISTAKES
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, error
from wadpipe.model.recipe import Word
from wadpipe.model.rules import RETIRED, RULES
from wadpipe.model.wording import count, some, suggestion

ALLOWABLE = sorted([*RETIRED, *(x.name for x in RULES.values() if x.allow != "refused")])


def is_allowable(name: str) -> bool:
    return name in ALLOWABLE


def can_pass(name: str) -> bool:
    """Whether allowing that rule makes its errors warnings."""
    return name in RULES and RULES[name].allow == "passes"


def unknown_rules(allowed: Sequence[Word]) -> Iterator[Diagnostic]:
    """An error for each word of a recipe's `allow` that names no rule."""
    for word in allowed[:MAX_MISTAKES]:
        if not is_allowable(word.text):
            yield error(
                rules.BAD_RECIPE,
                f"`{word.text}` is not a rule to allow",
                word.origin,
                why="findings and warnings can be allowed, but not input that cannot be read",
                fix=suggestion(word.text, ALLOWABLE),
            )


def strict_errors(found: Iterable[Diagnostic], allowed: Container[str]) -> list[Diagnostic]:
    """One error, if any of the warnings is not allowed."""
    warned = [x.rule for x in found if x.level == "warning" and x.rule not in allowed]
    if not warned:
        return []
    names = list(dict.fromkeys(warned))
    what = f"{count(len(warned), 'warning')} under --strict: {some(names, shown=6)}"
    why = "--strict fails on any warning that is not allowed"
    fix = f"mend what each one says, or accept them with --allow {','.join(names)}"
    return [error(rules.STRICT, what, "--strict", why=why, fix=fix)]
