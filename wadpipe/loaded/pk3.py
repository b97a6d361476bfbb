"""A PK3, or a ZIP of WADs, as the lumps that an engine sees in it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from msgspec import structs

from wadpipe.formats.errors import FormatError
from wadpipe.formats.maps.lumps import map_end
from wadpipe.formats.names import upper_name
from wadpipe.formats.pk3 import is_pk3
from wadpipe.formats.pk3.filters import filter_name, in_load_order
from wadpipe.formats.pk3.paths import (
    MAPS,
    NAMESPACES,
    TOP,
    Place,
    is_embedded,
    is_mod_file,
    path_key,
    place_of,
    wrapper_of,
)
from wadpipe.formats.scripts.table import DATA_LUMPS, SCRIPTS
from wadpipe.formats.wad import Lump, Wad
from wadpipe.loaded.ranges import MAP, OUTSIDE
from wadpipe.model.directory import Directory, Entry
from wadpipe.model.resource import FILES


def places(paths: Iterable[str], filters: Sequence[str] = ()) -> dict[str, Place | None]:
    """Each path in the engine's order, with the lump that it is unless a later file hides it."""
    found = {path: place_of(seen) for path, seen in in_load_order(paths, filters).items()}
    last = {place: path for path, place in found.items()}
    for path, place in found.items():
        if place and last[place] != path and not is_cumulative(place):
            found[path] = None
    return found


def is_cumulative(place: Place) -> bool:
    return place.folder == TOP and place.name in SCRIPTS and bool(SCRIPTS[place.name].reads_all)


def is_bundle(file: str, paths: Sequence[str]) -> bool:
    """Whether it is WADs and the files that came with them, to be unpacked rather than loaded."""
    loaded = (path for path in paths if "/" in path and is_mod_file(path))
    return not is_pk3(file) and any(map(_is_wad, paths)) and not any(loaded)


def wads_in(file: str, paths: Sequence[str]) -> list[str]:
    """Those that load as files of their own."""
    return sorted(filter(_is_wad if is_bundle(file, paths) else is_embedded, paths), key=path_key)


def is_patch(path: str) -> bool:
    """Whether a file that came with a WAD is its DEHACKED."""
    return path.lower().endswith((".deh", ".bex"))


def _is_wad(path: str) -> bool:
    return path.lower().endswith(".wad")


def map_spans(lumps: Sequence[Lump]) -> list[range]:
    """The maps of a file in maps/, each with its marker. The engine reads only the first."""
    names, spans = [upper_name(lump.name) for lump in lumps], list[range]()
    for at in range(len(names)):
        if (not spans or at >= spans[-1].stop) and (end := map_end(names, at)):
            spans.append(range(at, end))
    return spans


def in_game(directory: Directory, filters: Sequence[str]) -> Directory:
    """The PK3 as a game sees it that loads these folders of `filter/`."""
    if not any(filter_name(x.path) in filters for x in directory.entries if x.path):
        return directory
    files = directory.files or ()
    seen = pk3_directory(directory.file, files, wrapper_of([x.name for x in files]), filters)
    return structs.replace(directory, entries=seen.entries, ranges=seen.ranges)


def pk3_directory(
    file: str, files: Sequence[Entry], wrapper: str = "", filters: Sequence[str] = ()
) -> Directory:
    """`files` are named by their paths. What is no lump keeps its path as its name."""
    by_path = {each.name.removeprefix(wrapper): each for each in files}
    bundle, inner = is_bundle(file, list(by_path)), set(wads_in(file, list(by_path)))
    entries, ranges, wads = list[Entry](), list[str](), list[Directory]()
    for path, place in places(by_path, filters).items():
        each = by_path[path]
        if place and place.folder in NAMESPACES:  # nearly all are, so this is worth a short cut
            entries.append(structs.replace(each, name=place.name, path=path))
            ranges.append(NAMESPACES[place.folder])
            continue
        lumps, inside = [Lump(upper_name(path), each.data)], FILES
        with suppress(FormatError):  # it stays a plain file, which a check reports
            if path in inner:
                wads.append(Directory.of(Wad.decode(each.data), f"{file}/{each.name}"))
                continue
            if place and place.folder == MAPS:
                held = Wad.decode(each.data).lumps
                for span in map_spans(held)[:1]:
                    marker = Lump(place.name, held[span.start].data)
                    lumps, inside = [marker, *held[span.start + 1 : span.stop]], MAP
            elif bundle and is_patch(path):
                lumps, inside = [Lump("DEHACKED", each.data)], OUTSIDE
            elif place and (not bundle or place.name in DATA_LUMPS):
                lumps, inside = [Lump(place.name, each.data)], OUTSIDE
        entries += [structs.replace(each, name=x.name, data=x.data, path=path) for x in lumps]
        ranges += [inside] * len(lumps)
    magic = wads[0].magic if bundle and wads else "PWAD"
    parts = Directory(file, entries, magic, files=files, ranges=ranges, wads=wads)
    return structs.replace(parts, is_bundle=bundle and bool(wads))
