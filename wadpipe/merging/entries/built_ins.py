"""Below Boom, an entry's switch or animation works only if it can have the game's names back."""

from collections.abc import Mapping, Sequence

from wadpipe.merging.draft import Draft
from wadpipe.merging.isolation.built_ins import Placed, give_back, needs_tables, private_groups
from wadpipe.model.grouping import grouped
from wadpipe.model.wording import listed


def settle_built_ins(entries: Mapping[str, Placed], mod: Draft) -> None:
    notes: list[tuple[str, tuple[bool, str]]] = []
    for group in private_groups(list(entries.values()), mod):
        others = {slot for _, slot in group.rivals}
        if group.is_built_in and others.isdisjoint(mod.own("maps")):
            give_back(group, mod)
            notes += [(slot, (True, group.label)) for slot in group.slots if others]
        else:
            notes += [(slot, (False, group.label)) for slot in group.slots]
    by_slot = grouped(notes)
    for slot, entry in entries.items():
        _warn(slot, entry.layer.name, by_slot.get(slot, []), mod)


def _warn(slot: str, where: str, notes: Sequence[tuple[bool, str]], mod: Draft) -> None:
    if still := [label for is_shared, label in notes if not is_shared]:
        what = f"in {slot}, {listed(still)} will show their own art, but stand still"
        why = f"on {mod.target} only the game's own names switch or animate, and maps share them"
        mod.warning("animation-changed", what, where, why=why, fix=needs_tables())
    if shared := [label for is_shared, label in notes if is_shared]:
        what = f"the IWAD's other maps will show {slot}'s {listed(shared)} too"
        why = f"on {mod.target}, a switch or an animation works only under the game's own name"
        mod.warning("animation-changed", what, where, why=why, fix=needs_tables())
