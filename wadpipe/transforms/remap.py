"""Convert a WAD's art from its own palette to the project's."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import structs

from wadpipe.convert.palette.matching import matcher_for
from wadpipe.engine.games import DOOM2
from wadpipe.formats.palette.colormap import TABLE_BYTES
from wadpipe.formats.palette.playpal import PALETTE_BYTES
from wadpipe.formats.picture.grid import Array, batches
from wadpipe.formats.picture.posts import Columns, Fault, find_faults
from wadpipe.formats.scripts.table import DATA_LUMPS
from wadpipe.formats.sniff import PORT_IMAGES, picture_header, signature
from wadpipe.loaded.archive import Archive
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, error, warning
from wadpipe.model.resource import LOOSE, Resource
from wadpipe.model.wording import some

_BATCH_BYTES = 2**21
_BLEND_BYTES = TABLE_BYTES * TABLE_BYTES  # a translucency table: the colour for each pair


def _own_playpal(resources: Sequence[Resource]) -> Resource | None:
    return next((x for x in reversed(resources) if x.name == "PLAYPAL" and x.space == LOOSE), None)


def remap(
    resources: Sequence[Resource], palette: bytes, base: Archive | None
) -> tuple[list[Resource], list[Diagnostic]]:
    """Each pixel takes the nearest colour. Sizes, offsets and posts stay as they are.

    A WAD with no PLAYPAL was drawn for the IWAD's.
    """
    playpal = _own_playpal(resources)
    own = playpal.data[:PALETTE_BYTES] if playpal else base.palette if base else palette
    if playpal and (len(own) < PALETTE_BYTES or signature(own) == "png"):
        what, why = "this is not a PLAYPAL", "the WAD's art is converted from the colours in it"
        fix = "repair it, or delete it if the art was drawn for the project's palette"
        return list(resources), [error(rules.BAD_FILE, what, playpal.where, why=why, fix=fix)]
    if (table := _table(own, palette)) is None:
        return list(resources), []
    # What it copied from the IWAD was not drawn for its palette.
    copied = {(x.name, x.data) for x in base.resources} if base else set()
    art = [
        x for x in resources if x.data and not x.members and signature(x.data) not in PORT_IMAGES
    ]
    # And what an option has changed is in the project's colours already.
    art = [x for x in art if (x.name, x.data) not in copied and not x.converted]
    game = base.game if base else DOOM2
    back = _table(palette, own) or bytes(range(TABLE_BYTES))
    new: dict[int, bytes] = {}
    pictures = []
    for each in art:
        is_lump = each.space == LOOSE and each.kind == "lumps"
        if each.kind in ("sounds", "music"):
            continue
        if each.kind == "flats":
            new[id(each)] = each.data.translate(table)
        elif each.kind == "colormaps" and len(each.data) % TABLE_BYTES == 0:
            new[id(each)] = _rows(each.data)[:, list(back)].tobytes().translate(table)
        elif picture_header(each.data) and not (is_lump and each.name in DATA_LUMPS):
            pictures.append(each)
        elif game.is_raw(each.name):
            new[id(each)] = each.data.translate(table)
        elif is_lump and len(each.data) == _BLEND_BYTES:
            new[id(each)] = _rows(each.data)[list(back)][:, list(back)].tobytes().translate(table)
    faults = find_faults([each.data for each in pictures])
    whole = [x for x, fault in zip(pictures, faults, strict=True) if not fault & Fault.OUTSIDE]
    new.update(zip(map(id, whole), _recoloured([x.data for x in whole], table), strict=True))
    result = [structs.replace(x, data=new[id(x)]) if id(x) in new else x for x in resources]
    if not (damaged := [each for each in pictures if id(each) not in new]):
        return result, []
    what = f"cannot convert the colours of {some(each.name for each in damaged)}"
    why = "a column runs past the end of the picture, so it keeps the other palette's numbers"
    fix = "save the picture again from an editor"
    return result, [warning(rules.NOT_REMAPPED, what, damaged[0].where, why=why, fix=fix)]


def _table(old: bytes, new: bytes) -> bytes | None:
    """The index in `new` for each colour of `old`; None if none changes."""
    matcher = matcher_for(new)
    matcher.prepare([(old, True)])
    return matcher.table(old, True)


def _rows(tables: bytes) -> Array:
    return np.frombuffer(tables, np.uint8).reshape(-1, TABLE_BYTES)


def _recoloured(pictures: Sequence[bytes], table: bytes) -> Iterator[bytes]:
    for batch in batches(pictures, len, _BATCH_BYTES):
        columns = Columns(batch)
        # Columns may share posts, so the bytes are marked first and then changed once.
        edges = np.zeros(len(columns.data) + 1, np.int32)
        seen = np.zeros(len(columns.data), np.bool_)
        for column, at, _, length in columns.walk():
            columns.ends[column[seen[at]]] = 0  # the rest has been walked for another column
            seen[at] = True
            np.add.at(edges, at + 2, 1)  # from the pad before its pixels to the pad after
            np.add.at(edges, at + length + 4, -1)
        changed = np.frombuffer(table, np.uint8)[columns.data]
        data, start = np.where(edges.cumsum()[:-1] > 0, changed, columns.data).tobytes(), 0
        for picture in batch:
            yield data[start : start + len(picture)]
            start += len(picture)
