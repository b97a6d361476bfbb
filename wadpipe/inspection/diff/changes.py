"""One difference between two WADs."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from wadpipe.formats.textures import Texture
from wadpipe.model.resource import Resource

Status = Literal["added", "removed", "changed"]


class Change(Struct, frozen=True):
    PUBLIC = ("kind", "name", "status", "details", "moved_from", "affects_play")
    kind: str  # a resource's kind, "animations", or "wad"
    name: str
    status: Status
    details: tuple[str, ...]
    before: Resource | Texture | None = None  # for a page to draw
    after: Resource | Texture | None = None
    moved_from: str | None = None  # a map's earlier slot
    affects_play: bool = False  # a recorded demo can lose step by it


def tally(changes: Sequence[Change]) -> list[str]:
    counts: Counter[str] = Counter(change.status for change in changes)
    found = [f"{counts[x]:,} {x}" for x in ("changed", "added", "removed") if counts[x]]
    if risky := sum(change.affects_play for change in changes):
        found.append(f"{risky:,} that can break demos")
    return found or ["no differences"]


def became(what: str, before: object, after: object) -> list[str]:
    """Nothing if the two are equal, else one detail that gives both."""
    return [] if before == after else [f"{what} {before} -> {after}"]


def byte_changes(before: bytes, after: bytes) -> list[str]:
    """The last resort, which is empty only for equal bytes."""
    if len(before) != len(after):
        return [f"{len(before):,} -> {len(after):,} bytes"]
    if before == after:
        return []
    same = (int.from_bytes(before) ^ int.from_bytes(after)).to_bytes(len(before))
    first = len(same) - len(same.lstrip(b"\0"))
    return [f"{len(same) - same.count(0):,} of {len(same):,} bytes, from byte {first:,}"]
