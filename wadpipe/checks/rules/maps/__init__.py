"""Rules about maps. They need NumPy, so they are imported only if there is a map to check."""

from collections.abc import Iterator

from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import Step
from wadpipe.checks.textureset import TextureSet


def map_steps(mod: CheckedMod) -> Iterator[Step]:
    stock = bool(mod.base) and (
        not mod.first or mod.mine("DEHACKED") is not None or mod.derive(TextureSet).changes_stock
    )
    if stock or any(mod.own[span.start] for span in mod.maps.values()):
        from wadpipe.checks.rules.maps.structure import steps_for

        yield from steps_for(mod, stock)
