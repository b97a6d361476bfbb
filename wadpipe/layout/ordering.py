"""Order within a range. Nothing is ever sorted: an animation is what lies between its ends."""

from collections.abc import Iterable

from wadpipe.formats.scripts.table import CUMULATIVE
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, warning
from wadpipe.model.mod import Space
from wadpipe.model.resource import Resource


def in_order(resources: Space) -> list[Resource]:
    """The values, with each duplicate still ahead of the lump that the engine must find."""
    strays, ordered = [], []
    seen = set()
    for key, each in resources.items():
        if key == each.name:
            seen.add(key)
        elif each.name in seen and each.name not in CUMULATIVE:
            strays.append(each)
            continue
        ordered.append(each)
    return strays + ordered


class Order:
    """Names in the order that the engine will number them."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = list(names)
        self.places = {name: at for at, name in reversed(list(enumerate(self.names)))}

    def holds(self, frames: Iterable[str]) -> bool:
        """Whether those of the frames that are here are together and in order."""
        wanted = [name for name in frames if name in self.places]
        start = self.places[wanted[0]] if wanted else 0
        return self.names[start : start + len(wanted)] == wanted


def gathered(resources: Space, cycles: Iterable[tuple[str, ...]], found: list[Diagnostic]) -> Space:
    """The resources, with each cycle's frames drawn together behind its first."""
    order = Order(resources)
    cycles = sorted(cycles, key=len)  # a long cycle may contain a short one
    for frames in cycles:
        if not order.holds(frames):
            block = [name for name in frames if name in resources]
            rest = set(block[1:])
            names = [name for name in order.names if name not in rest]
            at = names.index(block[0]) + 1
            order = Order([*names[:at], *block[1:], *names[at:]])
    for frames in cycles:
        if not order.holds(frames):
            what = f"the animation {frames[0]} to {frames[-1]} shares frames with another"
            where = next(resources[name].where for name in frames if name in resources)
            why = "both cannot have their frames in a row, so this one shows wrong frames"
            fix = "give each animation frames of its own"
            found.append(warning(rules.TANGLED_ANIMATION, what, where, why=why, fix=fix))
    return {name: resources[name] for name in order.names}
