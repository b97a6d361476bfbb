"""How a rule is declared, beside the code that finds its faults:

FLAT_SIZE = rule("flat-size", "WWW-")

@check(reads.others)
def sizes(mod: CheckedMod) -> Iterator[Diagnostic]:
    yield FLAT_SIZE("the flat has 12 bytes", mod.where(at), why=..., fix=...)
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from types import ModuleType
from typing import Literal, NamedTuple

from msgspec import structs

from wadpipe.checks.reads import Reads
from wadpipe.engine.games import GAMES, Game
from wadpipe.engine.targets import TARGETS, Target, targets_from
from wadpipe.model.diagnostic import Diagnostic, Fix, Level, Origin, Remedy, finding

Finder = Callable[..., Iterator[Diagnostic]]
# The mod's maps in any format; those of them that are run as stored, with Doom's specials, nodes
# and renderer; and the IWAD's, for what the mod breaks in them.
Maps = Literal["own", "binary", "stock"]
EVERY_FAMILY = frozenset(game.family for game in GAMES.values())
_LEVELS: dict[str, Level | None] = {"E": "error", "W": "warning", "N": "note", "-": None}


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


# Each module adds to these as it is imported. Ask `registry`, which knows the modules.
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


def checks_in(modules: Iterable[ModuleType], game: Game) -> list[Check]:
    """Those that apply to a game, in the order of their modules."""
    found = (x for module in modules for x in CHECKS if x.find.__module__ == module.__name__)
    return [each for each in found if game.family in each.families]


def choose(target: Target) -> Remedy:
    return Remedy(f"choose the target {target}", "target", target.name)
