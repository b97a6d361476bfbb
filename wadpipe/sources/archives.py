"""A PK3 or a ZIP as a source for a WAD: its folders are kinds, and WADs at the top are WADs."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from wadpipe.engine.games import Game
from wadpipe.engine.slots import parse_slot
from wadpipe.formats.errors import FormatError
from wadpipe.formats.names import NAME_LENGTH, name_fault, name_from_stem
from wadpipe.formats.pk3 import is_pk3
from wadpipe.formats.pk3.filters import filter_name, filters_of, in_load_order
from wadpipe.formats.pk3.paths import (
    BLOCKED,
    SEARCHED,
    Place,
    free_path,
    is_embedded,
    is_mod_file,
    path_after,
    path_key,
    place_of,
    split_path,
    top_folder,
    wrapper_of,
)
from wadpipe.formats.pk3.reading import Members
from wadpipe.formats.pk3.usage import MEDIA_SUFFIXES, used_files
from wadpipe.formats.scripts.table import DATA_LUMPS
from wadpipe.formats.sniff import signature
from wadpipe.formats.wad import Wad
from wadpipe.loaded.archive import Archive
from wadpipe.loaded.pk3 import is_bundle, is_cumulative, is_patch, map_spans
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, warning
from wadpipe.model.grouping import grouped
from wadpipe.model.resource import KIND_FOLDERS, KINDS, SPACES
from wadpipe.model.wording import some
from wadpipe.sources.editors import is_editors
from wadpipe.sources.flattening import Flattened, needs_pk3, script_name
from wadpipe.sources.folders import by_name
from wadpipe.sources.items import RANGE_FOLDERS, Item, item_at, split_suffix
from wadpipe.sources.paths import is_hidden, is_junk, shelf_of
from wadpipe.sources.placing import ModFolder, lacks_offset
from wadpipe.sources.strays import shelved

_ANIMATED = ("flats", "textures")


def replaced(file: str, paths: list[str]) -> Iterator[Diagnostic]:
    what = "left out: an earlier file of the archive with this same path"
    why, fix = "only the last one is read", "make the archive again, with one file for each path"
    for path in paths:
        if not _is_litter(path):
            yield warning(rules.LEFT_OUT, what, f"{file}/{path}", why=why, fix=fix)


def _is_litter(path: str) -> bool:
    folder, stem, suffix = split_path(path)
    if shelf_of(path, is_hidden) or stem.startswith("._"):
        return True
    # A lump may be called README or #LAVA.
    is_lump = suffix.lower() == ".lmp" or (folder and suffix.lower() in MEDIA_SUFFIXES)
    return is_junk(stem + suffix) and not is_lump


def for_pk3(members: Members, file: str) -> Members:
    """For a PK3, which takes READMEs and backups too, but not what a Mac adds to a zip."""
    members = _unwrapped(
        {x: data for x, data in members.items() if top_folder(x) != "__macosx"}, file
    )
    patches = sorted(filter(is_patch, members)) if is_bundle(file, list(members)) else []
    lumps = {path: f"DEHACKED.{number:03}" for number, path in enumerate(patches, 1)}
    return {lumps.get(path, path): data for path, data in members.items()}


def flattened(
    members: Members,
    file: str,
    game: Game,
    base: Archive | None,
    notes: list[Diagnostic],
    folder: ModFolder | None = None,
) -> Flattened:
    """The editors' files that are left among a `folder`'s members are its sources."""
    wanted = (x for x in members if not _is_litter(x) or (folder and is_editors(x)))
    shelves = {path: shelf_of(path) for path in wanted}
    notes += [shelved(f"{file}/{x}").warning for x in dict.fromkeys(shelves.values()) if x]
    members = {path: members[path] for path, shelf in shelves.items() if not shelf}
    return Flattened(_for_game(_unwrapped(members, file), file, game, base, notes), file, notes)


def _unwrapped(members: Members, file: str) -> Members:
    """Without the folder that zipping a mod's folder puts round everything, or round its WADs."""
    wrapper = wrapper_of(members)
    members = {path.removeprefix(wrapper): data for path, data in members.items()}
    # MOD/x.wad loads like one at the top (`IsFileInFolder`), but only while the file is MOD.pk3.
    own = f"{split_suffix(file)[0].lower()}/"
    if is_pk3(file) and not is_mod_file(own):
        for path in [x for x in members if is_embedded(x.lower().removeprefix(own)) and "/" in x]:
            name, taken = path.partition("/")[2], set(map(path_key, members))
            members[free_path(name, taken) if path_key(name) in taken else name] = members.pop(path)
    return members


def unopened(file: str, paths: Iterable[str]) -> Iterator[Diagnostic]:
    what, why = "this PK3 goes in as a plain file", "no engine opens a PK3 that is inside another"
    for path in () if is_pk3(file) else filter(is_pk3, paths):
        fix = "unpack the archive, and name the PK3 itself"
        yield warning(rules.LEFT_OUT, what, f"{file}/{path}", why=why, fix=fix)


def _for_game(
    members: Members, file: str, game: Game, base: Archive | None, notes: list[Diagnostic]
) -> Members:
    """With this game's folders of `filter/` laid over the rest, and without other games'."""
    filters = filters_of(game.family, base.own_names if base else ())
    kept, others = dict[str, tuple[str, bytes]](), list[str]()
    holders: dict[Place | None, list[str]] = {}  # the keys of each lump's files
    for path, seen in in_load_order(members, filters).items():
        if filter_name(seen):
            others.append(path)
            continue
        place = place_of(seen)
        rivals = holders.setdefault(place, [])
        if seen != path and "/" not in seen and is_patch(seen):
            notes.append(_left_out("no engine loads a patch by its suffix", f"{file}/{path}"))
            continue
        if seen != path and place and is_cumulative(place):
            seen = path_after(seen, rivals)
        elif seen != path and place:  # it loads after them all, wherever its path sorts
            while rivals:
                kept.pop(rivals.pop(), None)
        rivals.append(path_key(seen))
        kept[path_key(seen)] = seen, members[path]
    if not others and not any(map(filter_name, members)):
        return members
    for name, paths in grouped((filter_name(path), path) for path in others).items():
        if name.partition(".")[0] != game.family:
            continue
        what = f"{some(paths)}, as only {name} loads that"
        if base:
            notes.append(_left_out(what, file))
        else:
            why = "a WAD is the same in every game, and no `iwad` says which this one is for"
            notes.append(needs_pk3(f"a WAD cannot hold {what}", file, why))
    return dict(kept.values())


def archive_items(
    flat: Flattened, file: str, wads: Sequence[str], game: Game, notes: list[Diagnostic]
) -> list[Item]:
    """`wads` are the members that load as files of their own."""
    members, beside_wad = flat.members, bool(wads) and not is_pk3(file)
    items: dict[tuple[str, str], Item] = {}
    searched = [x for x in members if x not in flat.lumps and top_folder(x) in SEARCHED]
    for folder, paths in grouped((top_folder(path), path) for path in searched).items():
        why = f"the engine finds those by looking in {folder}/"
        notes.append(needs_pk3(f"a WAD cannot hold {some(paths)}", file, why))
    for path in sorted(members.keys() - {*wads, *searched}, key=lambda x: (path_key(x), x)):
        data, place, where = members[path], flat.lumps.get(path), f"{file}/{path}"
        own = _item(path, where, data, game, beside_wad)
        made = [own] if isinstance(own, Item) else []
        if place and (place != place_of(path) or not made):
            # A song that is named by its path must not keep the name of a map.
            made = [x for x in made if x.kind != "music" or not parse_slot(x.name)]
            made.append(item_at(path, where, game, data, place))
        elif isinstance(own, str):
            notes.append(_left_out(own, where))
        for item in made:
            if item.kind == "maps" and item.is_named and len(split_path(path)[1]) > NAME_LENGTH:
                why = "a map in a WAD has a name of up to 8 letters"
                notes.append(needs_pk3(f"the map would become {item.name}", where, why))
            item.duplicate = True
            # As in GZDoom, the later of two namesakes wins.
            key = item.options.range or SPACES[item.kind], item.name
            holds_many = item.importer and item.importer.holds_many and not place_of(path)
            is_one_of_many = holds_many or script_name(path) or is_patch(path)
            if not is_one_of_many and (rival := items.get(key)) and rival.data != data:
                if item.kind == "sounds" != rival.kind and flat.is_sound_by_path(path, item.name):
                    continue
                notes += _hidden(rival, item, flat)
            items[(path, item.name) if is_one_of_many else key] = item
    # An animation is whatever lies between its ends, so these stay in the order of their paths.
    frames = [x for x in items.values() if x.kind in _ANIMATED]
    frames.sort(key=lambda x: path_key(x.label))
    rest = by_name([x for x in items.values() if x.kind not in _ANIMATED])
    return sorted([*rest, *frames], key=lambda x: KINDS.index(x.kind))


def in_place(item: Item) -> Item:
    """A picture with no offset has none in a PK3, where nothing is guessed."""
    if item.importer and item.importer.function and lacks_offset(item.data or b""):
        item.offset = 0, 0
    return item


def from_folder(item: Item, folder: ModFolder, game: Game) -> Item:
    """Unlike an archive, a folder may hold files that its author has not seen in the engine."""
    item.origin = Origin(os.path.normpath(item.origin.file))
    if folder.needs_making(item.label):
        if item.kind == "music":  # map01.mid is that map's song
            item.name = item_at(item.label, item.label, game).name
        return item
    is_png = signature(item.data or b"") == "png"
    item.is_finished = is_png and folder.is_finished(item.kind, item.name)
    return in_place(item) if folder.is_placed(item.kind, item.label, item.name) else item


def read_used(
    files: Mapping[str, str], read: Callable[[str], bytes], folder: ModFolder, base: Archive | None
) -> Members:
    """A folder's files for a WAD, which has no room for notes and tools."""
    used = used_files(files, lambda path: read(files[path]), base.own_names if base else ())
    used = {*used, *folder.included}
    wanted = (x for x in files if x in used or top_folder(x) == "maps" or folder.needs_making(x))
    return {path: read(files[path]) for path in wanted}


def _hidden(earlier: Item, later: Item, flat: Flattened) -> Iterator[Diagnostic]:
    what, where = f"{later.label} has its short name, {later.name}", earlier.origin.file
    if earlier.label in flat.lumps:  # it goes in under another name
        return
    if earlier.kind != later.kind and "/" in earlier.label:
        yield needs_pk3(what, where, "a PK3 tells them apart by their folders, and a WAD cannot")
    else:
        yield _left_out(what, where)


def _left_out(reason: str, where: str) -> Diagnostic:
    why = "a WAD has only a flat list of lumps with names of up to 8 characters"
    fix = "if it is needed, write a PK3, with `-o NAME.pk3`"
    return warning(rules.LEFT_OUT, f"left out: {reason}", where, why=why, fix=fix)


def _item(path: str, file: str, data: bytes, game: Game, beside_wad: bool) -> Item | str:
    """The item under the name that the engine cuts from its path, or why there can be none."""
    folder = top_folder(path)
    if folder and folder not in KIND_FOLDERS and folder not in RANGE_FOLDERS:
        return f"{folder}/ has no counterpart in a WAD"
    if path.lower().endswith(BLOCKED):
        return "it is a program, which the engine passes over"
    item = item_at(path, file, game, data)
    stem = name_from_stem(split_path(path)[1])
    if folder == "music" or (place_of(path) and item.name == stem):
        item.name = stem[:NAME_LENGTH]
    if folder == "maps" and place_of(path):
        item.is_named = _is_one_map(data)
    item.name = script_name(path) or item.name
    if not folder and beside_wad and item.name not in DATA_LUMPS:
        return "it is a file that came with the WAD, not a lump"
    holds_many = item.importer and item.importer.holds_many
    return (not holds_many and name_fault(item.name)) or item


def _is_one_map(data: bytes) -> bool:
    with suppress(FormatError):
        return len(map_spans(Wad.decode(data).lumps)) == 1
    return False
