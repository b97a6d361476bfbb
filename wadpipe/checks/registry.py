"""Every rule and check. A rule is declared beside the code that finds its faults:

FLAT_SIZE = rule("flat-size", "WWW-")

@check(reads.others)
def sizes(mod: CheckedMod) -> Findings:
    yield FLAT_SIZE("the flat has 12 bytes", mod.where(at), why=..., fix=...)
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from importlib import import_module
from typing import Literal, NamedTuple

from msgspec import structs

from wadpipe.checks.reads import Reads
from wadpipe.engine.games import GAMES, Game
from wadpipe.engine.limits import MAX_MISTAKES
from wadpipe.engine.targets import TARGETS, VANILLA, Target, first_target, targets_from
from wadpipe.model.diagnostic import Diagnostic, Fix, Level, Origin, Remedy, error, finding
from wadpipe.model.recipe import Word
from wadpipe.model.repairs import REPAIRABLE, with_offer
from wadpipe.model.strictness import WARNINGS
from wadpipe.model.wording import suggestion

Findings = Iterator[Diagnostic]
Finder = Callable[..., Findings]
# The mod's maps in any format; those of them that are run as stored, with Doom's specials, nodes
# and renderer; and the IWAD's, for what the mod breaks in them.
Maps = Literal["own", "binary", "stock"]
EVERY_FAMILY = frozenset(game.family for game in GAMES.values())
_LEVELS: dict[str, Level | None] = {"E": "error", "W": "warning", "N": "note", "-": None}
# In the order of their findings. Each is imported only when needed, as that takes time.
_MODULES = [
    f"wadpipe.checks.rules.{name}"
    for name in (
        *("directory", "game", "textures", "sprites", "flats", "pictures", "animations"),
        *("sounds", "lumps", "dehacked.levels", "dehacked.patches"),
        *("mapinfo", "demos", "complevel", "pk3", "maps"),
    )
]
_MAP_RULES = "wadpipe.checks.rules.maps.structure"  # it imports the others, and with them NumPy
# Those that Doom has no need to import.
_SIBLING_MODULES = ["wadpipe.checks.rules.siblings", "wadpipe.checks.rules.hexen"]
SIBLING_MAP_MODULES = [f"wadpipe.checks.rules.maps.{x}" for x in ("siblings", "polyobjects")]
_EVERY_MODULE = [*_MODULES, _MAP_RULES, *_SIBLING_MODULES, *SIBLING_MAP_MODULES]
# No check finds these, but they can be allowed.
_MERGE_ERRORS = ("unrenamable", "lossy-map", "unmergeable-script", "skin-with-maps", "needs-pk3")


class Rule(NamedTuple):
    name: str
    levels: dict[Target, Level | None]  # None where it is not reported
    is_absence: bool
    is_feature: bool | None

    def __call__(
        self,
        what: str,
        where: str | Origin,
        *,
        why: str,
        fix: Fix,
        mild: bool = False,
        subjects: Iterable[str] = (),
    ) -> Diagnostic:
        """A finding, yet to be graded. A `mild` case is no more than a warning on any target."""
        level: Level = "warning" if mild else "error"
        if self.name in REPAIRABLE:
            fix = with_offer(fix)
        return finding(level, self.name, what, where, why=why, fix=fix, subjects=subjects)

    def graded(self, found: Diagnostic, target: Target) -> Diagnostic | None:
        """Apply the target's level, and tell of the first target on which an error would pass."""
        if (level := self.levels[target]) != "error":
            return level and structs.replace(found, level=level)
        kinder = self.first_kinder(target)
        if found.level != "error" or kinder is None or found.sets("target"):
            return found
        verdict = "only warns of it" if self.levels[kinder] else "accepts it"
        return structs.replace(found, fix=f"{found.fix} (the target {kinder} {verdict})")

    def first_kinder(self, target: Target) -> Target | None:
        return next((x for x in targets_from(target) if self.levels[x] != "error"), None)


class Check(NamedTuple):
    find: Finder
    reads: Reads
    families: Collection[str]
    maps: Maps | None


# Each module adds to these as it is imported.
RULES: dict[str, Rule] = {}
CHECKS: list[Check] = []


def rule(name: str, levels: str, *, absence: bool = False, feature: bool | None = None) -> Rule:
    """Declare a rule. `levels` has a letter for each target: Error, Warning, Note, or - for none.

    An `absence` is something that any part of a game is bound to lack. `feature` says whether a
    finding means "made for a later engine", where the levels do not show that.
    """
    by_target = {x: _LEVELS[letter] for x, letter in zip(TARGETS.values(), levels, strict=True)}
    RULES[name] = Rule(name, by_target, absence, feature)
    return RULES[name]


def check(
    reads: Reads, families: Collection[str] = ("doom",), maps: Maps | None = None
) -> Callable[[Finder], Finder]:
    """Have a function run for the games of `families`, whenever what it `reads` has changed.

    It is given the `CheckedMod`, and with `maps` the `Levels` that hold those maps too.
    """

    def register(find: Finder) -> Finder:
        CHECKS.append(Check(find, reads, families, maps))
        return find

    return register


def choose(can: Callable[[Target], object]) -> Remedy:
    """The advice to choose the strictest target that can do something."""
    target = first_target(can)
    return Remedy(f"choose the target {target}", "target", target.name)


def checks_in(
    game: Game, modules: Sequence[str] = _MODULES, siblings: Sequence[str] = _SIBLING_MODULES
) -> list[Check]:
    """Those that apply to a game, in the order of their modules."""
    modules = modules if game.family == "doom" else [*siblings, *modules]
    names = [import_module(module).__name__ for module in modules]
    found = (x for name in names for x in CHECKS if x.find.__module__ == name)
    return [each for each in found if game.family in each.families]


def find_rule(name: str) -> Rule | None:
    for module in _EVERY_MODULE:
        if name not in RULES:
            import_module(module)
    return RULES.get(name)


def all_rules() -> dict[str, Rule]:
    for module in _EVERY_MODULE:
        import_module(module)
    return RULES


def is_allowable(name: str) -> bool:
    return name in _MERGE_ERRORS or name in WARNINGS or find_rule(name) is not None


def allowable_names() -> list[str]:
    return sorted({*all_rules(), *_MERGE_ERRORS, *WARNINGS})


def unknown_rules(allowed: Sequence[Word]) -> Findings:
    """An error for each word of a recipe's `allow` that names no rule."""
    for word in allowed[:MAX_MISTAKES]:
        if not is_allowable(word.text):
            yield error(
                "bad-recipe",
                f"`{word.text}` is not a rule to allow",
                word.origin,
                why="findings and warnings can be allowed, but not input that cannot be read",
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
