"""A page that shows each change with before and after side by side."""

import difflib
import os
from collections.abc import Sequence
from itertools import groupby, islice

import numpy as np
from msgspec import Struct, structs

from wadpipe.formats.errors import FormatError
from wadpipe.formats.textures import Texture
from wadpipe.inspection.details import as_text, is_art, prepare_art
from wadpipe.inspection.diff.changes import Change, tally
from wadpipe.inspection.page import render
from wadpipe.inspection.preview.plans import compared_plans
from wadpipe.inspection.preview.rendering import bitmap_tile, view_of
from wadpipe.inspection.preview.views import Other, Tile, View
from wadpipe.loaded.archive import Archive
from wadpipe.loaded.compose import Bitmap
from wadpipe.model.resource import Resource
from wadpipe.model.wording import count

_MAX_LINES = 5000  # difflib's time grows with the square of this
_HIGHLIGHT = 0xFF3CA3F2  # RGBA, last byte first
_FADED = 0x38000000


class Row(Struct, frozen=True):
    name: str
    status: str
    details: tuple[str, ...]
    panels: list[tuple[str, View]]
    lines: list[str]


def diff_page(before: Archive, after: Archive, changes: Sequence[Change]) -> bytes:
    prepare_art(before, (x.before for x in changes if isinstance(x.before, Resource)))
    prepare_art(after, (x.after for x in changes if isinstance(x.after, Resource)))
    sections = [
        (kind, [_row(change, before, after) for change in group])
        for kind, group in groupby(changes, key=lambda change: change.kind)
    ]
    title = " → ".join(os.path.basename(side.directory.file) for side in (before, after))
    return render("diff.html", len(changes), title=title, facts=tally(changes), sections=sections)


def _row(change: Change, old: Archive, new: Archive) -> Row:
    a, b = change.before, change.after
    sides = (("before", old, a), ("after", new, b))
    lines: list[str] = []
    if isinstance(a, Resource) and isinstance(b, Resource) and b.kind == "maps":
        plans = compared_plans(a, b, new.game)
        panels: list[tuple[str, View]] = [("before", plans[0]), ("after", plans[1])]
    else:
        panels = [(label, view_of(side, x)) for label, side, x in sides if x is not None]
    if all(isinstance(view, Other) for _, view in panels):
        panels, lines = [], _text_lines(a, b)
    elif a is not None and b is not None and (tile := _highlight(change.name, (old, a), (new, b))):
        panels.append(("difference", tile))
    return Row(change.name, change.status, change.details, panels, lines)


def _highlight(name: str, *sides: tuple[Archive, Resource | Texture]) -> Tile | None:
    """The new picture faded, with the pixels that changed picked out."""
    if not all(isinstance(x, Texture) or is_art(x) for _, x in sides):
        return None
    try:
        old, new = (
            side.painter.compose(x)[0] if isinstance(x, Texture) else side.painter.draw(x)
            for side, x in sides
        )
    except FormatError:
        return None  # its own panel says why
    if old.size != new.size or not (unlike := old.unlike(new)).any():
        return None
    colours = new.colours()
    faded = np.where(colours, colours & 0xFFFFFF | _FADED, 0)
    tile = bitmap_tile(name, Bitmap(np.where(unlike, _HIGHLIGHT, faded).astype("<u4")))
    return structs.replace(tile, caption=count(int(unlike.sum()), "pixel"))


def _text_lines(*sides: Resource | Texture | None) -> list[str]:
    texts = [as_text(x.data) if isinstance(x, Resource) else "" for x in sides]
    if None in texts:
        return []
    old, new = ((text or "").splitlines() for text in texts)
    lines = list(islice(difflib.unified_diff(old[:_MAX_LINES], new[:_MAX_LINES]), 2, None))
    if max(len(old), len(new)) > _MAX_LINES:
        lines.append(f"@@ only the first {_MAX_LINES:,} lines are shown @@")
    return [line.rstrip("\n") for line in lines]
