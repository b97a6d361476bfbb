"""A map as its author saved it, made into one that the target can run."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from msgspec import structs

from wadpipe.formats.errors import FormatError
from wadpipe.formats.maps.lumps import DOOM_LUMPS, GEOMETRY_LUMPS, map_format
from wadpipe.formats.wad import Lump
from wadpipe.maps import plan, writing
from wadpipe.maps.binary.flags import SPARE_BITS
from wadpipe.maps.binary.packing import Losses
from wadpipe.maps.indices import check_map_indices
from wadpipe.maps.model import Map
from wadpipe.maps.nodes import derived
from wadpipe.maps.reading import check_sizes, read_map
from wadpipe.model import rules
from wadpipe.model.diagnostic import (
    Diagnostic,
    Remedy,
    WadpipeError,
    error,
    note,
    setting,
    unreadable,
)
from wadpipe.model.options import Product, Spec
from wadpipe.model.wording import some

_Result = tuple[list[Lump], list[Diagnostic]]
_ENDMAP = Lump("ENDMAP")


def compile_map(lumps: Sequence[Lump], spec: Spec) -> Product:
    """Convert a map and build what it lacks. The marker comes first, in and out.

    The error `lossy-map` comes with the lumps that could be made; any other comes with none.
    """
    if not plan.needs_work(lumps[1:], spec):
        return Product(tuple(lumps))
    return _attempt(_compile, lumps, spec)


def verify_map(lumps: Sequence[Lump], spec: Spec) -> Product:
    """The same lumps if the map can be read and its indices are sound, else errors."""
    return _attempt(_verify, lumps, spec)


def _attempt(
    step: Callable[[list[Lump], Spec], _Result], lumps: Sequence[Lump], spec: Spec
) -> Product:
    marker, *members = lumps
    try:
        members, notes = step(members, spec)
    except FormatError as cause:
        subject = f"the TEXTMAP of {marker.name}" if map_format(members) == "udmf" else marker.name
        fix = "correct it, or save the map again from an editor"
        return Product(notes=(unreadable(subject, cause, fix=fix),))
    except WadpipeError as failure:
        return Product(notes=_naming(marker.name, failure.diagnostics))
    return Product((marker, *members), _naming(marker.name, notes))


def _verify(members: list[Lump], spec: Spec) -> _Result:
    check_map_indices(read_map(members, spec.game), frontless=spec.target.mends_lines)
    return members, []


def _naming(name: str, notes: Sequence[Diagnostic]) -> tuple[Diagnostic, ...]:
    return tuple(structs.replace(each, what=f"{name}: {each.what}") for each in notes)


def _compile(members: list[Lump], spec: Spec) -> _Result:
    found = map_format(members)
    wanted = plan.wanted_format(found, spec)
    if found != "udmf":
        _require_geometry(members)
        check_sizes(members)
    convert, finish = (_to_udmf, _finish_udmf) if wanted == "udmf" else (_to_binary, _finish_binary)
    members, notes = (members, []) if wanted == found else convert(members, spec)
    finished, more = finish(members, spec)
    if plan.node_mode(spec) == "zdbsp":
        more += _deleted_specials(members, finished, spec)
    return finished, notes + more


def _deleted_specials(before: list[Lump], after: list[Lump], spec: Spec) -> Iterator[Diagnostic]:
    """ZDBSP deletes lines of no length, though one can still light, scroll or set a sky."""
    old, new = (
        Counter(line.get("special", 0) for line in read_map(members, spec.game).linedefs.rows)
        for members in (before, after)
    )
    if lost := [str(special) for special in old - new if special]:
        what = f"zdbsp would delete a line of no length that has special {some(lost)}"
        why = "a special that acts as the map loads would be lost with it"
        fix = (
            "give the line some length",
            Remedy("allow lossy-map", "allow", rules.LOSSY_MAP.name),
        )
        yield error(rules.LOSSY_MAP, what, why=why, fix=fix)


def _require_geometry(members: Sequence[Lump]) -> None:
    names = {lump.name for lump in members}
    if absent := [name for name in GEOMETRY_LUMPS if name not in names]:
        why = "the engine loads a map only whole, and these lumps cannot be worked out"
        fix = "save the whole map from an editor"
        raise WadpipeError(
            error(rules.PARTIAL_MAP, f"it has no {', '.join(absent)}", why=why, fix=fix)
        )


def _is_port_nodes(lump: Lump) -> bool:
    """GL and other nodes that lie beside the ordinary ones, and go stale with them."""
    return lump.name == "ZNODES" or lump.name.startswith("GL_")


def extra_lumps(members: Sequence[Lump]) -> list[Lump]:
    """Scripts and unknown lumps: whatever does not follow from the map's shape or format."""
    own = (*DOOM_LUMPS, "TEXTMAP", "ENDMAP")
    return [lump for lump in members if lump.name not in own and not _is_port_nodes(lump)]


def _to_udmf(members: list[Lump], spec: Spec) -> _Result:
    level = read_map(members, spec.game)
    check_map_indices(level)
    textmap = Lump("TEXTMAP", writing.write_textmap(writing.without_split_vertices(level)))
    # Sectors keep their numbers, so a table with anything in it is still true.
    reject = [lump for lump in members if lump.name == "REJECT" and lump.data.strip(b"\0")]
    return [textmap, *reject, *extra_lumps(members), _ENDMAP], list(_spare_bits(level))


def _spare_bits(level: Map) -> Iterator[Diagnostic]:
    for table in (level.things, level.linedefs):
        if found := [str(at) for at, row in enumerate(table.rows) if SPARE_BITS in row]:
            yield note(
                rules.UNKNOWN_MAP_FLAGS,
                f"UDMF has no field for some flag bits of {table.kind} {some(found, shown=1)}",
                why=f"they are kept in {SPARE_BITS} for the way back, but engines ignore that",
                fix="if they are a port's flags, set that port's own fields in an editor",
            )


def _to_binary(members: list[Lump], spec: Spec) -> _Result:
    found, losses = map_format(members), Losses()
    binary = plan.wanted_format(found, spec)
    lumps = writing.write_binary(read_map(members, spec.game), binary, spec, losses)
    # Between binary formats no vertex moves, so nodes stay true. Rounding UDMF's may move any.
    stays = ("REJECT",) if found == "udmf" else DOOM_LUMPS
    lumps = {lump.name: lump.data for lump in members if lump.name in stays} | lumps
    extras = writing.binary_extras(extra_lumps(members), binary, losses)
    if found != "udmf":
        extras += filter(_is_port_nodes, members)
    return [*(Lump(*each) for each in lumps.items()), *extras], losses.report(binary)


def _finish_binary(members: list[Lump], spec: Spec) -> _Result:
    order = plan.lump_order(map_format(members))
    given = {lump.name: lump.data for lump in members if lump.name in order}
    parts = derived.to_build(given, spec)
    lumps = dict.fromkeys(order, b"") | given
    notes = derived.build(lumps, parts, spec)
    rest = [lump for lump in members if lump.name not in order]
    if "NODES" in parts:
        rest = [lump for lump in rest if not _is_port_nodes(lump)]
    return [*(Lump(*each) for each in lumps.items()), *rest], notes


def _finish_udmf(members: list[Lump], spec: Spec) -> _Result:
    textmap = next(lump for lump in members if lump.name == "TEXTMAP")
    rest = [lump for lump in members if lump.name not in ("TEXTMAP", "ENDMAP")]
    mode = plan.node_mode(spec)
    if mode in ("auto", "never"):
        return [textmap, *rest, _ENDMAP], []
    rest = [x for x in rest if not _is_port_nodes(x) and x.name != "BLOCKMAP"]
    if mode == "always":
        what = "a UDMF map takes only GL nodes, which wadpipe does not build, so it has none"
        why = "ZDoom builds fresh ones as the map loads"
        fix = setting("nodes", "zdbsp", "to store them in the WAD")
        return [textmap, *rest, _ENDMAP], [note(rules.UDMF_NODES, what, why=why, fix=fix)]

    from wadpipe.maps.nodes.zdbsp import run_zdbsp  # subprocess is slow to import

    check_map_indices(read_map([textmap]))
    # The nodes refer to the vertices in the order in which ZDBSP writes them back.
    built = run_zdbsp([textmap, _ENDMAP], ("TEXTMAP", "ZNODES"))
    return [*(Lump(*each) for each in built.items()), *rest, _ENDMAP], []
