"""The list of checks, and the grading of what they find. Their rules are in `model/rules.py`.

@check(reads.others)
def sizes(mod: CheckedMod) -> Findings:
    yield violation(rules.FLAT_SIZE, "the flat has 12 bytes", mod.where(at), why=..., fix=...)
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from importlib import import_module
from typing import Literal, NamedTuple

from msgspec import structs

from wadpipe.checks.reads import Reads
from wadpipe.engine.games import GAMES, Game
from wadpipe.engine.targets import TARGETS, VANILLA, Target, first_target, targets_from
from wadpipe.model.diagnostic import Diagnostic, Fix, Level, Origin, Remedy, finding
from wadpipe.model.repairs import with_offer
from wadpipe.model.rules import RULES, Rule

Findings = Iterator[Diagnostic]
Finder = Callable[..., Findings]
# A piece of the checking that relies on no other, so that any process can take it.
Step = Callable[[], Iterable[Diagnostic]]
# The mod's maps in any format; those in the game's own; those of them that are run as stored, with
# their nodes and Doom's renderer; and the IWAD's, for what the mod breaks in them.
Maps = Literal["own", "native", "binary", "stock"]
EVERY_FAMILY = frozenset(game.family for game in GAMES.values())
_LEVELS: dict[str, Level | None] = {"E": "error", "W": "warning", "N": "note", "-": None}
_COLUMNS = {target: at for at, target in enumerate(TARGETS.values())}
# In the order of their findings. Each is imported only when needed, as that takes time.
_MODULES = [
    f"wadpipe.checks.rules.{name}"
    for name in (
        *("directory", "game", "textures", "sprites", "flats", "pictures", "animations"),
        *("sounds", "lumps", "dehacked.patches"),
        *("mapinfo", "demos", "complevel", "id24", "pk3"),
    )
]
# Those that Doom has no need to import.
_SIBLING_MODULES = ["wadpipe.checks.rules.siblings", "wadpipe.checks.rules.hexen"]
SIBLING_MAP_MODULES = [f"wadpipe.checks.rules.maps.{x}" for x in ("siblings", "polyobjects")]


class Check(NamedTuple):
    find: Finder
    reads: Reads
    families: Collection[str]
    maps: Maps | None


# Each module adds to this as it is imported.
CHECKS: list[Check] = []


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


def violation(
    rule: Rule,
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
    if rule.repair:
        fix = with_offer(fix)
    return finding(level, rule, what, where, why=why, fix=fix, subjects=subjects)


def level_on(rule: Rule, target: Target) -> Level | None:
    """None where the rule is not reported."""
    return _LEVELS[rule.levels[_COLUMNS[target]]]


def graded(rule: Rule, found: Diagnostic, target: Target) -> Diagnostic | None:
    """Apply the target's level, and tell of the first target on which an error would pass."""
    level = level_on(rule, target)
    if level != "error":
        return level and structs.replace(found, level=level)
    kinder = _first_kinder(rule, target)
    if found.level != "error" or kinder is None or found.sets("target"):
        return found
    verdict = "only warns of it" if level_on(rule, kinder) else "accepts it"
    return structs.replace(found, fix=f"{found.fix} (the target {kinder} {verdict})")


def _first_kinder(rule: Rule, target: Target) -> Target | None:
    return next((x for x in targets_from(target) if level_on(rule, x) != "error"), None)


def needs_later_target(found: Diagnostic) -> bool:
    """Whether a finding is a later engine's feature, rather than a plain fault."""
    rule = RULES[found.rule]
    if not rule.levels:
        return False
    if rule.is_feature is not None:
        return rule.is_feature
    kinder = _first_kinder(rule, VANILLA)
    return found.level == "error" and kinder is not None and level_on(rule, kinder) is None
