"""Rules about maps. They need NumPy, so they are imported only if there is a map to check."""

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import EVERY_FAMILY, Findings, check
from wadpipe.checks.textureset import TextureSet


@check(reads.levels, EVERY_FAMILY)
def maps(mod: CheckedMod) -> Findings:
    stock = bool(mod.base) and (
        not mod.first or mod.mine("DEHACKED") is not None or mod.derive(TextureSet).changes_stock
    )
    if stock or any(mod.own[span.start] for span in mod.maps.values()):
        from wadpipe.checks.rules.maps.structure import check_maps

        yield from check_maps(mod, stock)
