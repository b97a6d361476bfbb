"""The data that a check can say it reads. Its findings are remembered until that data changes.

Any check may also read what `shared` covers. One that reads other lumps would give stale findings.
"""

from collections.abc import Callable

from msgspec import msgpack

from wadpipe.checks.view import MAP, SPRITES, View, could_be_flat
from wadpipe.engine.lumps import TABLES
from wadpipe.formats.sniff import FLAT_BYTES

Reads = Callable[[View], list[bytes]]
_HEAD = 64  # all that the rules read of a lump from wadpipe's own encoders


def shared(view: View) -> list[bytes]:
    """The directory, DEHACKED, PNAMES and ports' scripts."""
    files = [*view.loaded, view.base] if view.base and not view.first else view.loaded
    shape = (
        (view.target.name, view.built, view.first, view.whole),
        [(file.file, file.magic, dict(file.texture_origins)) for file in files],
        [
            [(e.name, e.origin, e.kind, e.inherited, e.converted) for e in file.entries]
            for file in files
        ],
    )
    try:
        packed = msgpack.encode(shape)
    except UnicodeEncodeError:  # a file name that is not valid in the system's encoding
        packed = ascii(shape).encode()
    texts = [*view.dehacked_lumps, *view.scripts, *view.every("PNAMES")]
    return [packed, bytes(view.own), *(view.entries[at].data for at in texts)]


def directory(view: View) -> list[bytes]:
    """Of a lump that hides another, only whether the two are equal and it has a flat's size."""
    pairs = [(view.entries[at].data, view.data(view.names[at]) or b"") for at in view.hidden]
    return [bytes([(old == new) + 2 * (len(new) == FLAT_BYTES) for old, new in pairs])]


def sprites(view: View) -> list[bytes]:
    """The mod's sprites, except those that wadpipe converted."""
    entries = [view.entries[at] for at in view.within(SPRITES) if view.own[at]]
    return [entry.data for entry in entries if not entry.converted]


def levels(view: View) -> list[bytes]:
    """The maps, the texture and animation tables, and the wall patches."""
    named = view.pnames | TABLES
    lumps = zip(view.entries, view.names, view.spaces, strict=True)
    data = [entry.data for entry, name, space in lumps if space == MAP or name in named]
    if view.stock and not view.first:  # the IWAD that this one was made from
        data += [view.stock.data(name) or b"" for name in sorted(named)]
        data += [view.stock.entries[at].data for at in view.stock.dehacked_lumps]
    # A floor may name any lump, and it matters whether that is as large as a flat.
    return [*data, bytes(map(could_be_flat, view.entries))]


def others(view: View) -> list[bytes]:
    """The mod's lumps but for maps and sprites; of a converted one, just its size and header."""
    data, heads = [], []
    for at in range(view.first, len(view.entries)):
        if view.spaces[at] in (MAP, SPRITES) or not view.own[at]:
            continue
        entry = view.entries[at]
        if entry.converted:
            heads += [len(entry.data).to_bytes(8), entry.data[:_HEAD]]
        else:
            data.append(entry.data)
    return [*data, b"".join(heads)]


ALL: tuple[Reads, ...] = (directory, sprites, levels, others)
