"""The data that a check can say it reads. Its findings are remembered until that data changes.

Any check may also read what `shared` covers. One that reads other lumps would give stale findings.
"""

from collections.abc import Callable
from itertools import compress
from operator import attrgetter

from msgspec import msgpack

from wadpipe.checks.checked import CheckedMod, could_be_flat
from wadpipe.engine.lumps import TABLES
from wadpipe.engine.specials import TRANMAP_BYTES
from wadpipe.formats.sniff import FLAT_BYTES
from wadpipe.loaded.ranges import MAP, SPRITES

Reads = Callable[[CheckedMod], list[bytes]]
_ALL_BUT_DATA = attrgetter(
    *("name", "kind", "inherited", "converted", "excerpts"),
    *("origin.file", "origin.line", "origin.lump"),
)
_HEAD = 64  # all that the rules read of a lump from wadpipe's own encoders


def shared(mod: CheckedMod) -> list[bytes]:
    """The directory, DEHACKED, PNAMES, COMPLVL and ports' scripts."""
    files = [*mod.files, *mod.base.files] if mod.base and not mod.first else mod.files
    shape = (
        (mod.target.name, mod.game.name, mod.built, mod.may_merge, mod.first, mod.whole),
        [(file.file, file.magic, dict(file.texture_origins)) for file in files],
        [list(map(_ALL_BUT_DATA, file.entries)) for file in files],
    )
    try:
        packed = msgpack.encode(shape)
    except UnicodeEncodeError:  # a file name that is not valid in the system's encoding
        packed = ascii(shape).encode()
    texts = [*mod.dehacked_lumps, *mod.scripts, *mod.every("PNAMES"), *mod.every("COMPLVL")]
    return [packed, bytes(mod.own), *(mod.entries[at].data for at in texts)]


def directory(mod: CheckedMod) -> list[bytes]:
    """Of a lump that hides another, only whether the two are equal and it has a flat's size."""
    pairs = [(mod.entries[at].data, mod.data(mod.names[at]) or b"") for at in mod.hidden]
    return [bytes([(old == new) + 2 * (len(new) == FLAT_BYTES) for old, new in pairs])]


def sprites(mod: CheckedMod) -> list[bytes]:
    """The mod's sprites, except those that wadpipe converted."""
    entries = [mod.entries[at] for at in mod.within(SPRITES) if mod.own[at]]
    return [entry.data for entry in entries if not entry.converted]


def levels(mod: CheckedMod) -> list[bytes]:
    """The maps, the texture and animation tables, and the wall patches."""
    named = mod.pnames | TABLES
    lumps = zip(mod.entries, mod.names, mod.ranges, strict=True)
    data = [entry.data for entry, name, prefix in lumps if prefix == MAP or name in named]
    if mod.base and not mod.first:  # the IWAD that this one was made from
        data += [mod.base.data(name) or b"" for name in sorted(named)]
        data += [mod.base.entries[at].data for at in mod.base.dehacked_lumps]
    data += [mod.entries[at].data for at in mod.json_lumps]  # they name textures
    if mod.target.boom_specials:  # a line may name any lump as its translucency table
        data.append(bytes(len(entry.data) == TRANMAP_BYTES for entry in mod.entries))
    # A floor may name any lump, and it matters whether that is as large as a flat.
    return [*data, bytes(map(could_be_flat, mod.entries))]


def others(mod: CheckedMod) -> list[bytes]:
    """The mod's lumps but for maps and sprites; of a converted one, just its size and header."""
    data, heads = [], []
    for entry, inside in compress(zip(mod.entries, mod.ranges, strict=True), mod.own):
        if inside in (MAP, SPRITES):
            continue
        if entry.converted:
            heads += [len(entry.data).to_bytes(8), entry.data[:_HEAD]]
        else:
            data.append(entry.data)
    return [*data, b"".join(heads)]


def scripts(mod: CheckedMod) -> list[bytes]:
    """Whatever could be a script for ZDoom or be included by one, text maps, and a PK3's paths."""
    if not mod.target.actor_scripts and mod.directory.files is None:
        return []
    lumps = zip(mod.entries[mod.first :], mod.names[mod.first :], strict=True)
    data = [x.data for x, name in lumps if x.kind in (None, "lumps") or name == "TEXTMAP"]
    return [*data, "\0".join(x.name for x in mod.directory.files or ()).encode()]


ALL: tuple[Reads, ...] = (directory, sprites, levels, scripts, others)
