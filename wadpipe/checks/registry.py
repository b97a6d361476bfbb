"""The modules that declare rules. Each is imported only when needed, as that takes time."""

from collections.abc import Iterator, Sequence
from importlib import import_module

from wadpipe.checks.reads import Reads
from wadpipe.checks.rule import RULES, Check, Rule, checks_in
from wadpipe.engine.games import Game
from wadpipe.engine.limits import MAX_MISTAKES
from wadpipe.engine.targets import VANILLA
from wadpipe.model.diagnostic import Diagnostic, error
from wadpipe.model.recipe import Word
from wadpipe.model.wording import suggestion

# In the order of their findings.
_MODULES = [
    f"wadpipe.checks.rules.{name}"
    for name in (
        *("directory", "game", "textures", "sprites", "flats", "pictures", "animations"),
        *("sounds", "lumps", "maps"),
    )
]
_MAP_RULES = "wadpipe.checks.rules.maps.structure"  # it imports the others, and with them NumPy
_MERGE_ERRORS = ("unrenamable", "lossy-map")  # no check finds these, but they can be allowed


def find_checks(reads: Reads, game: Game) -> list[Check]:
    return [x for x in checks_in(map(import_module, _MODULES), game) if x.reads is reads]


def find_rule(name: str) -> Rule | None:
    for module in [*_MODULES, _MAP_RULES]:
        if name not in RULES:
            import_module(module)
    return RULES.get(name)


def all_rules() -> dict[str, Rule]:
    for module in [*_MODULES, _MAP_RULES]:
        import_module(module)
    return RULES


def is_allowable(name: str) -> bool:
    return name in _MERGE_ERRORS or find_rule(name) is not None


def allowable_names() -> list[str]:
    return sorted([*all_rules(), *_MERGE_ERRORS])


def unknown_rules(allowed: Sequence[Word]) -> Iterator[Diagnostic]:
    """An error for each word of a recipe's `allow` that names no rule."""
    for word in allowed[:MAX_MISTAKES]:
        if not is_allowable(word.text):
            yield error(
                "bad-recipe",
                f"`{word.text}` is not a rule to allow",
                word.origin,
                why="only a check's findings can be allowed, not input that cannot be read",
                fix=suggestion(word.text, allowable_names()),
                subjects=[word.text],
            )


def needs_later_target(found: Diagnostic) -> bool:
    """Whether a finding is a later engine's feature, rather than a plain fault."""
    if (rule := find_rule(found.rule)) is None:
        return False
    if rule.is_feature is not None:
        return rule.is_feature
    kinder = rule.first_kinder(VANILLA)
    return found.level == "error" and kinder is not None and rule.levels[kinder] is None
