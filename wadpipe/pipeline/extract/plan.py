"""Where each of a WAD's resources goes when it is extracted: its folder, file name and source."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct, structs

from wadpipe.engine.slots import parse_slot
from wadpipe.formats.names import name_fault
from wadpipe.formats.wad import Lump, Wad
from wadpipe.loaded.ranges import RANGE_KINDS
from wadpipe.model.options import NO_OPTIONS, Options
from wadpipe.model.resource import KINDS, LOOSE, Kind, Resource
from wadpipe.sources.paths import is_junk

# A list of what is allowed, so that no name can hold a separator, a dot or a drive's colon.
_UNSAFE = re.compile(r"[^a-z0-9_\-+\[\]^]")
_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)[0-9]")  # on Windows, whatever the suffix
_LAST_TURN = 31  # where names are junk throughout, one last WAD takes all that is left
_PREFIXES = {kind: prefix for prefix, kind in RANGE_KINDS.items()}


class Item(Struct, gc=False):
    """A resource on its way to a file."""

    resource: Resource
    folder: str
    stem: str
    aliased: bool = False  # the stem does not spell the lump's name
    duplicate: bool = False
    raw: bool = False  # not to be converted, whatever it holds
    suffix: str = ".lmp"
    options: Options = NO_OPTIONS

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.stem}{self.suffix}"


class Part(Struct, frozen=True):
    """One source of the recipe: files, or a small WAD of lumps that no recipe can name."""

    items: list[Item]
    wad: str = ""


def plan_parts(resources: Sequence[Resource]) -> list[Part]:
    """Nearly always a single part. More keep an unnameable lump at its place in the order."""
    items = [Item(each, "", "") for each in resources]
    for item in items:
        if item.resource.range:
            _move(item, "lumps")  # in one folder, a range of mixed kinds keeps its order
        elif item.resource.kind == "music" and parse_slot(item.resource.name):
            _move(item, "lumps")  # among the music, a map's name stands for its song's
    _keep_runs_together(items)
    _keep_rivals_in_order(items)
    items.sort(key=lambda item: KINDS.index(item.resource.kind))
    groups: dict[int, list[Item]] = {}
    turns: dict[str, int] = {}  # by kind: even for files, odd for a WAD
    for item in items:
        kind, name = item.resource.kind, item.resource.name
        # A recipe reads ^ as a backslash.
        is_unnameable = "^" in name or name_fault(name) is not None
        turn = turns.get(kind, 0)
        turns[kind] = turn = min(_LAST_TURN, turn + (turn % 2 != is_unnameable))
        groups.setdefault(turn, []).append(item)
    _name_files([item for turn in sorted(groups) if turn % 2 == 0 for item in groups[turn]])
    return [
        Part(groups[turn], f"odd-names-{turn // 2 + 1}.wad" if turn % 2 else "")
        for turn in sorted(groups)
    ]


def _move(item: Item, kind: Kind) -> None:
    if item.resource.kind != kind:
        item.resource, item.raw = structs.replace(item.resource, kind=kind), True


def _keep_runs_together(items: Sequence[Item]) -> None:
    """Heretic finds its letters by counting on from FONTA_S, so such a run must stay one kind."""
    starts: dict[str, int] = {}
    for at, item in enumerate(items):
        each = item.resource
        if each.space != LOOSE:
            starts.clear()
        elif not each.data and (match := re.fullmatch(r"(.+?)_?(S|E|START|END)", each.name)):
            if match[2] in ("S", "START"):
                starts[match[1]] = at
            elif match[1] in starts:
                run = items[starts.pop(match[1]) : at + 1]
                kinds = Counter(x.resource.kind for x in run if x.resource.data)
                kinds.pop("patches", None)
                for member in run:
                    _move(member, max(kinds, key=kinds.__getitem__, default="lumps"))


def _keep_rivals_in_order(items: Sequence[Item]) -> None:
    """The last loose lump of a name wins, and order survives only within a kind."""
    named: dict[str, list[Item]] = {}
    for item in items:
        if item.resource.space == LOOSE:
            named.setdefault(item.resource.name, []).append(item)
    for rivals in named.values():
        if len(rivals) > 1:
            kinds = [item.resource.kind for item in rivals]
            while kinds and kinds[-1] == "patches":  # these are laid out last anyway
                kinds.pop()
            if len(set(kinds)) > 1:
                for item in rivals[: len(kinds)]:
                    _move(item, "lumps")


def _name_files(items: Sequence[Item]) -> None:
    """The lump that the engine would use gets the plain name; its duplicates get numbers."""
    counts = Counter((item.resource.space, item.resource.name) for item in items)
    taken: set[tuple[str, str]] = set()
    for item in reversed(items):
        each = item.resource
        item.folder = f"{each.kind}/{each.range.lower()}" if each.range else each.kind
        item.stem = each.name.lower().replace("\\", "^")
        item.duplicate = counts[each.space, each.name] > 1
        item.aliased = (item.folder, item.stem) in taken or not _is_safe(item.stem)
        taken.add((item.folder, item.stem))
    numbers: Counter[tuple[str, str]] = Counter()
    for item in items:
        if item.aliased:
            base = _UNSAFE.sub("_", item.stem).replace("read", "_read")
            numbers[item.folder, base] += 1
            # No plain stem has a parenthesis, so this cannot be another lump's file.
            item.stem = f"{base}({numbers[item.folder, base]})"


def _is_safe(stem: str) -> bool:
    return not (_UNSAFE.search(stem) or _DEVICE.fullmatch(stem) or is_junk(f"{stem}.lmp"))


def wad_of(resources: Sequence[Resource]) -> bytes:
    """A PWAD of just these, each between the markers that make it what it is."""
    lumps: list[Lump] = []
    for each in resources:
        own = [Lump(each.name, each.data), *each.members]
        prefix = each.range or _PREFIXES.get(each.kind)
        lumps += [Lump(f"{prefix}_START"), *own, Lump(f"{prefix}_END")] if prefix else own
    return Wad(tuple(lumps)).encode()
