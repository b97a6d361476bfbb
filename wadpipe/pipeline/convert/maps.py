"""Compile every map of one WAD, and leave its other lumps where they are."""

from collections.abc import Sequence

from msgspec import structs

from wadpipe.engine.games import detect_game
from wadpipe.engine.targets import LIMIT_REMOVING, VANILLA, Target, targets_from
from wadpipe.formats.maps.lumps import map_format, names_by_position
from wadpipe.formats.names import upper_name
from wadpipe.formats.wad import Lump, Wad
from wadpipe.loaded.ranges import MAP, Outline
from wadpipe.maps.compile import compile_map, verify_map
from wadpipe.maps.plan import has_extended_nodes, needs_work, wanted_format
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, WadpipeError, error, warning
from wadpipe.model.options import Options, Product, Spec
from wadpipe.model.wording import count
from wadpipe.pipeline.build.workers import run_batches


def convert_maps(wad: Wad, options: Options) -> tuple[Wad, str, list[Diagnostic]]:
    """The new WAD, a summary and the findings. Raises WadpipeError if a map cannot be made."""
    names = [upper_name(lump.name) for lump in wad.lumps]
    outline = Outline(names, wad.lumps, None)
    spans = [(span.start, span.stop) for span in outline.maps]
    if not spans:
        why = "only maps are converted inside a WAD"
        fix = "use `wadpipe extract` to turn its other lumps into files"
        raise WadpipeError(error(rules.NO_MAPS, "this WAD has no maps", why=why, fix=fix))
    spec = Spec("map", options=options, game=detect_game(set(names)))
    for start, end in spans:
        if set(outline.ranges[start:end]) == {MAP}:
            names[start + 1 : end] = names_by_position(names[start + 1 : end])
    maps = {(a, z): [Lump(names[at], wad.lumps[at].data) for at in range(a, z)] for a, z in spans}
    # Largest first, so that no worker is left with a big map at the end.
    order = sorted(spans, key=lambda span: -sum(len(lump.data) for lump in maps[span]))
    jobs = {x: (maps[x], structs.replace(spec, target=_target_of(maps[x]))) for x in order}
    products = sorted(zip(jobs, run_batches(_compile, list(jobs.values())), strict=True))
    notes = [note for _, product in products for note in product.notes]
    if not all(product.lumps for _, product in products):
        raise WadpipeError(*notes)
    changed = {span for span, (lumps, own) in jobs.items() if needs_work(lumps[1:], own)}
    result = list(wad.lumps)
    for (start, end), product in reversed(products):
        if (start, end) in changed:
            result[start:end] = product.lumps
    summary = count(len(spans), "map")
    if untouched := len(spans) - len(changed):
        summary += f", {untouched:,} unchanged"
    return Wad(tuple(result), wad.magic), summary, notes


def _target_of(lumps: Sequence[Lump]) -> Target:
    """A map with a port's nodes is meant for ports, and need not be rebuilt for vanilla."""
    found = {"NODES": b""} | {lump.name: lump.data for lump in lumps}
    return LIMIT_REMOVING if has_extended_nodes(found) else VANILLA


def _compile(job: tuple[list[Lump], Spec]) -> Product:
    """With no recipe to name a target, a map is built for the lowest that can hold it."""
    lumps, spec = job
    # No checks follow, so a map that nothing else would read is read here.
    found = map_format(lumps[1:])
    unread = found == wanted_format(found, spec) == "udmf" or not needs_work(lumps[1:], spec)
    if unread and spec.options.nodes != "never" and not (verdict := verify_map(lumps, spec)).lumps:
        return verdict
    product = compile_map(lumps, spec)
    while not spec.target.builds_blockmap and (excess := _too_large(product)):
        spec = structs.replace(spec, target=targets_from(spec.target)[1])
        product = compile_map(lumps, spec)
        if product.lumps:
            why = f"it was built for {spec.target} ports, and lesser engines will not run it"
            fix = "simplify it, or use a port"
            raised = warning(rules.MAP_NEEDS_PORT, excess.what, why=why, fix=fix)
            others = (x for x in product.notes if x.rule != rules.BLOCKMAP_LEFT_EMPTY.name)
            return Product(product.lumps, (raised, *others))
    return product


def _too_large(product: Product) -> Diagnostic | None:
    return next((note for note in product.notes if note.rule == rules.MAP_TOO_LARGE.name), None)
