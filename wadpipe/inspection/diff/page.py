"""A page that shows each change with before and after side by side."""

import os
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

import numpy as np
from msgspec import Struct, structs

from wadpipe.engine.games import Game
from wadpipe.formats.errors import FormatError
from wadpipe.formats.textures import Texture
from wadpipe.inspection.details import as_text, is_art, prepare_art, section_of
from wadpipe.inspection.diff.changes import Change, tally
from wadpipe.inspection.diff.lines import changed_lines
from wadpipe.inspection.page import render
from wadpipe.inspection.preview.plans import compared_plans
from wadpipe.inspection.preview.rendering import Renderer, bitmap_tile, name_and_path
from wadpipe.inspection.preview.stages import ground_of, staged
from wadpipe.inspection.preview.views import Other, Tile, View
from wadpipe.loaded.archive import Archive
from wadpipe.loaded.compose import Bitmap
from wadpipe.model.grouping import grouped
from wadpipe.model.resource import Resource
from wadpipe.model.wording import count

_HIGHLIGHT = 0xFF3CA3F2  # RGBA, last byte first
_FADED = 0x38000000


class Row(Struct, frozen=True):
    name: str
    path: str
    status: str
    details: tuple[str, ...]
    panels: list[tuple[str, View]]
    lines: list[str]


def diff_page(before: Archive, after: Archive, changes: Sequence[Change]) -> bytes:
    prepare_art(before, (x.before for x in changes if isinstance(x.before, Resource)))
    prepare_art(after, (x.after for x in changes if isinstance(x.after, Resource)))
    rows = grouped((_section(change), _row(change, before, after)) for change in changes)
    names = _names(before.directory.file, after.directory.file)
    facts = [
        f"{label}: {name}, {count(len(side.directory.entries), 'lump')}"
        for label, name, side in zip(("before", "after"), names, (before, after), strict=True)
    ]
    page = {
        "title": " → ".join(names),
        "facts": facts + tally(changes),
        "statuses": Counter(x.status for x in changes),
        "sections": list(rows.items()),
    }
    return render("diff.html", len(changes), page)


def _section(change: Change) -> str:
    """As in the preview, a picture is among pictures, whatever kind a recipe would give it."""
    subject = change.after or change.before
    if change.kind != "files" and isinstance(subject, Resource) and is_art(subject):
        return section_of(subject)
    return change.kind


def _names(*files: str) -> list[str]:
    """Two files of one name each get the nearest folder that tells them apart, and no more."""
    paths = [Path(os.path.abspath(file)).parts[::-1] for file in files]
    for depth, folders in enumerate(zip_longest(*paths, fillvalue="")):
        if len(set(folders)) > 1:
            rest = "" if not depth else ("/…/" if depth > 1 else "/") + paths[0][0]
            return [folder.rstrip("/\\") + rest for folder in folders]
    return [path[0] for path in paths]


def _row(change: Change, old: Archive, new: Archive) -> Row:
    a, b = change.before, change.after
    sides = (("before", old, a), ("after", new, b))
    lines: list[str] = []
    if isinstance(a, Resource) and isinstance(b, Resource) and b.kind == "maps":
        plans = compared_plans(a, b, new.game)
        panels: list[tuple[str, View]] = [("before", plans[0]), ("after", plans[1])]
    else:
        panels = [(label, Renderer(side).view(x)) for label, side, x in sides if x is not None]
    if (tiles := _by_offsets(change.kind, [view for _, view in panels], new.game)) is not None:
        panels = [(label, tile) for (label, _), tile in zip(panels, tiles, strict=True)]
    if all(isinstance(view, Other) for _, view in panels):
        panels, lines = [], _text_lines(a, b)
    elif a is not None and b is not None and (tile := _highlight(change.name, (old, a), (new, b))):
        last = panels[-1][1]
        if isinstance(last, Tile) and last.stage:
            tile = structs.replace(tile, stage=last.stage, offset=last.offset)
        panels.append(("difference", tile))
    details = (*change.details, "can break demos") if change.affects_play else change.details
    name, path, subject = change.name, "", b or a
    if isinstance(subject, Resource) and subject.path:
        name, path = name_and_path(subject)
        details = tuple(x for x in details if x != f"in {subject.path}")
    return Row(name, path, change.status, details, panels, lines)


def _by_offsets(kind: str, views: Sequence[View], game: Game) -> list[Tile] | None:
    """Sprites, and any picture whose offset changed, on stages that match."""
    tiles = [view for view in views if isinstance(view, Tile)]
    has_moved = len({tile.offset for tile in tiles if tile.src}) > 1
    if not tiles or len(tiles) < len(views) or not (kind == "sprites" or has_moved):
        return None
    ground = ground_of(tiles[:1], game) if kind == "sprites" else "origin"
    tiles = staged(tiles, ground, game, alike=True)
    old, new = tiles[0].stage, tiles[-1].stage
    if has_moved and old and new:
        tiles[-1] = structs.replace(tiles[-1], stage=structs.replace(new, ghost=old.picture))
    return tiles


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
    return list(changed_lines(old, new))
