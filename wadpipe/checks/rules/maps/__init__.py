"""Rules about maps. They need NumPy, so they are imported only if there is a map to check."""

from collections.abc import Iterator

from wadpipe.checks import reads
from wadpipe.checks.rule import check
from wadpipe.checks.view import View
from wadpipe.checks.walls import Walls
from wadpipe.model.diagnostic import Diagnostic


@check(reads.levels)
def maps(view: View) -> Iterator[Diagnostic]:
    stock = bool(view.stock) and (
        not view.first or view.mine("DEHACKED") is not None or view.derive(Walls).changes_stock
    )
    if stock or any(view.own[span.start] for span in view.maps.values()):
        from wadpipe.checks.rules.maps.structure import check_maps

        yield from check_maps(view, stock)
