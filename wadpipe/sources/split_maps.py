"""Mend a map that has other lumps among its own, as a careless paste in a lump editor leaves it."""

from collections.abc import Sequence

from msgspec import structs

from wadpipe.engine.slots import parse_slot
from wadpipe.formats.maps.lumps import DOOM_LUMPS
from wadpipe.formats.sniff import loose_kind
from wadpipe.formats.wad import Lump
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, warning
from wadpipe.model.resource import Resource
from wadpipe.model.wording import listed

_MOST_INTRUDERS = 16  # in a row; with more between them, two parts are not one map


def rejoined(resources: Sequence[Resource], problems: list[Diagnostic]) -> list[Resource]:
    """The lump before a map's second part looks like the marker of another map."""
    result: list[Resource] = []
    for each in resources:
        at = _first_part(each, result) if each.members and not parse_slot(each.name) else None
        if at is None:
            result.append(each)
            continue
        first = result[at]
        result[at] = structs.replace(first, kind="maps", members=first.members + each.members)
        result.append(structs.replace(each, kind=loose_kind(each.name, each.data), members=()))
        what = f"moved out of {first.name}: {listed(x.name for x in result[at + 1 :])}"
        why = "the engine reads a map's lumps by position, so nothing may lie among them"
        fix = f"move it after the last lump of {first.name}"
        problems.append(warning(rules.SPLIT_MAP, what, each.where, why=why, fix=fix))
    return result


def _first_part(part: Resource, before: Sequence[Resource]) -> int | None:
    if part.members[0].name not in DOOM_LUMPS:
        return None
    for at in reversed(range(max(0, len(before) - _MOST_INTRUDERS), len(before))):
        first = before[at]
        if first.members:
            return at if _continues(first.members, part.members) else None
        if parse_slot(first.name) and first.kind == "lumps" and part.data:  # the bare marker
            return at
    return None


def _continues(first: Sequence[Lump], second: Sequence[Lump]) -> bool:
    names = {lump.name for lump in first}
    return "TEXTMAP" not in names and names.isdisjoint(lump.name for lump in second)
