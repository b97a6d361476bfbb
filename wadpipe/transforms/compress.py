"""Make a laid-out WAD smaller, in ways that no engine can tell.

It comes after the checks, which know the IWAD's lumps by their bytes.
"""

from collections.abc import Iterator
from itertools import repeat

from msgspec import structs

from wadpipe.engine.known_maps import is_known_to_ports
from wadpipe.engine.targets import Target
from wadpipe.formats.picture.sharing import Drawing, share_columns
from wadpipe.formats.sniff import picture_header
from wadpipe.formats.textures import patch_names
from wadpipe.loaded.archive import Archive
from wadpipe.maps.binary.sidedefs import share_sidedefs
from wadpipe.maps.nodes.blockmap import read_lists, stack
from wadpipe.model.directory import Directory, Entry
from wadpipe.model.grouping import grouped
from wadpipe.model.report import Saved

_Change = tuple[int, bytes, str]  # a lump, its new data, and the method


def compress(
    directory: Directory, base: Archive | None, target: Target
) -> tuple[Directory, list[Saved]]:
    wad = Archive([directory], base, replaces_base=True)
    entries, saved = list(directory.entries), []

    def count(entry: Entry, method: str, size: int) -> None:
        if size > 0:
            saved.append(Saved(entry.kind or "lumps", entry.name, entry.origin, method, size))

    for at, data, method in [*_maps(wad, target), *_pictures(wad, target)]:
        entries[at - wad.first] = structs.replace(wad.entries[at], data=data)
        count(wad.entries[at], method, len(wad.entries[at].data) - len(data))
    seen: set[bytes] = set()
    for each in entries:
        count(each, "equal lumps shared", len(each.data) if each.data in seen else 0)
        seen.add(each.data)
    return structs.replace(directory, entries=entries, shares_data=True), saved


def _maps(wad: Archive, target: Target) -> Iterator[_Change]:
    for span in wad.maps.values():
        places = {wad.names[at]: at for at in span[1:] if at >= wad.first}
        lumps = {name: wad.entries[at].data for name, at in places.items()}
        if not is_known_to_ports(lumps, wad.entries[span.start].data):
            for name, data in share_sidedefs(lumps, wad.game if wad.whole else None).items():
                yield places[name], data, "sidedefs packed"
        old = lumps.get("BLOCKMAP", b"")
        # One that the target cannot read is left for the checks to name, and `repair` to mend.
        if lists := read_lists(old, target.max_blockmap_offset):
            data, last = stack(old, lists)
            if len(data) < len(old) and last <= target.max_blockmap_offset:
                yield places["BLOCKMAP"], data, "blockmaps stacked"


def _pictures(wad: Archive, target: Target) -> Iterator[_Change]:
    places = [
        at
        for at, entry in enumerate(wad.entries[wad.first :], wad.first)
        if entry.kind in ("sprites", "patches", "graphics") and picture_header(entry.data)
    ]
    on_walls = set(patch_names(wad.textures.textures))

    def drawing(at: int) -> Drawing:
        if wad.names[at] in on_walls and not target.exact_textures:
            return "wall"
        is_graphic = wad.entries[at].kind == "graphics" and wad.names[at] not in wad.pnames
        return "screen" if is_graphic else "sprite"

    for how, group in grouped((drawing(at), at) for at in places).items():
        shared = share_columns([wad.entries[at].data for at in group], how)
        yield from zip(group, shared, repeat("equal columns shared"))
