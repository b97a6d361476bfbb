"""Compare two WADs by meaning. Whatever cannot be understood is compared as bytes."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress

from msgspec import structs

from wadpipe.formats.animated import decode_animated, decode_switches
from wadpipe.formats.errors import FormatError
from wadpipe.formats.pk3 import is_pk3
from wadpipe.formats.pk3.paths import path_key
from wadpipe.formats.scripts.table import SCRIPTS
from wadpipe.formats.textures import (
    TEXTURE_LUMPS,
    Texture,
    decode_pnames,
    is_strife_layout,
    patch_names,
)
from wadpipe.inspection.details import as_text, describe, is_art, prepare_art
from wadpipe.inspection.diff import compare_art
from wadpipe.inspection.diff.changes import Change, Status, became, byte_changes
from wadpipe.inspection.diff.compare_audio import song_changes, sound_changes
from wadpipe.inspection.diff.compare_levels import changes_beside_moves, require_readable_levels
from wadpipe.inspection.diff.compare_maps import map_changes
from wadpipe.inspection.diff.play import Play
from wadpipe.inspection.diff.renames import Aligned, aligned, by_use
from wadpipe.inspection.tables import texture_problem
from wadpipe.loaded.animations import built_in_switches
from wadpipe.loaded.archive import Archive
from wadpipe.loaded.pk3 import is_patch
from wadpipe.model.grouping import grouped
from wadpipe.model.resource import KINDS, Resource
from wadpipe.model.wording import count, some

_ORDER = ("wad", *KINDS, "animations")
_FONTS = {"FONTA_S", "FONTAY_S", "FONTB_S"}  # the letters are whatever follows


def compare(before: Archive, after: Archive) -> list[Change]:
    """Every difference, grouped by kind. None means that the two can stand for each other."""
    found = aligned(before, after)
    changes = _changes(found.before, after)
    if found.names["maps"]:
        changes = _with_moves(changes, before, found, after)
    play = Play(found.before, after)
    changes = [
        structs.replace(x, affects_play=bool(x.moved_from) or play.is_affected(x)) for x in changes
    ]
    if found.before is not before:
        changes = list(_as_they_were(changes, before, found))
    return sorted(changes, key=lambda change: _ORDER.index(change.kind))


def _changes(before: Archive, after: Archive) -> list[Change]:
    comparison = _Comparison(before, after)
    changes = [*_file_changes(before, after), *comparison.lump_changes()]
    if comparison.tables_readable:
        changes += compare_art.texture_changes(before, after)
    changes += compare_art.sprite_changes(before, after)
    changes += compare_art.animation_changes(before, after)
    return changes


def _with_moves(
    changes: list[Change], before: Archive, found: Aligned, after: Archive
) -> list[Change]:
    """Each map that changed its slot, with its edits, and no script that has only followed it."""
    sources = {slot: old for old, slot in found.names["maps"].items() if slot not in found.spares}
    edits = {x.name: x.details for x in changes if x.kind == "maps"}
    was, now = ({x.name: x for x in side.resources if x.members} for side in (found.before, after))
    kept = []
    for slot in (slot for slot in now if slot in sources):
        details = (f"moved from {sources[slot]}", *edits.get(slot, ()))
        kept.append(Change("maps", slot, "changed", details, was[slot], now[slot], sources[slot]))
    for change in changes:
        if change.kind == "maps" and change.name in sources:
            continue
        old, new = change.before, change.after
        if isinstance(old, Resource) and isinstance(new, Resource) and new.name in SCRIPTS:
            kept += _beside_moves(change, old, new, (before, after), found)
        else:
            kept.append(change)
    return kept


def _beside_moves(
    change: Change, old: Resource, new: Resource, sides: tuple[Archive, Archive], found: Aligned
) -> list[Change]:
    """The change to a script, unless its rows have only followed their maps."""
    try:
        if new.name == "UMAPINFO":
            for side in sides:
                require_readable_levels(side)
            details = tuple(changes_beside_moves(*sides, by_use(found.names)))
            return [structs.replace(change, details=details)] if details else []
        was, now = (
            Counter((row.subject, row.value) for row in SCRIPTS[x.name].language.sections(x.data))
            for x in (old, new)
        )
    except FormatError:
        return [change]
    copies = {sum(x.name == new.name for x in side.resources) for side in sides}
    return [] if was and was == now and copies == {1} else [change]


def _as_they_were(changes: list[Change], before: Archive, found: Aligned) -> Iterator[Change]:
    """With the earlier side under its own names again."""
    originals: dict[tuple[str, str], Resource | Texture] = {}
    subjects: list[Resource | Texture] = [*reversed(before.textures.textures), *before.resources]
    for each in subjects:
        space = _space(each)
        originals[space, found.names.get(space, {}).get(each.name, each.name)] = each

    def true_names(text: str) -> str:
        return re.sub(r"\w{8}", lambda word: found.spares.get(word[0], word[0]), text)

    for change in changes:
        old = change.before
        yield structs.replace(
            change,
            name=true_names(change.name),
            details=tuple(map(true_names, change.details)),
            before=old and originals.get((_space(old), old.name), old),
        )


def _space(subject: Resource | Texture) -> str:
    return subject.space if isinstance(subject, Resource) else "textures"


def extra_changes(old: Mapping[str, Resource], new: Mapping[str, Resource]) -> Iterator[Change]:
    """The files that two releases have beside the mod. Players may load any WAD among them."""
    for name in {**new, **old}:
        a, b = old.get(name), new.get(name)
        status: Status = "changed" if a and b else "added" if b else "removed"
        if a and b and a.data == b.data:
            continue
        details = ["beside the mod"]
        if a and b:
            try:
                details = _text_changes(a.data, b.data)
            except FormatError:
                details = byte_changes(a.data, b.data)
        is_loaded = name.lower().endswith(".wad") or is_pk3(name) or is_patch(name)
        yield Change("files", name, status, tuple(details), a, b, affects_play=is_loaded)


def _file_changes(before: Archive, after: Archive) -> Iterator[Change]:
    # An empty side stands for a file that version control has just added or deleted.
    if before.directory.entries and after.directory.entries and before.is_iwad != after.is_iwad:
        detail = f"{before.directory.magic} -> {after.directory.magic}"
        yield Change("wad", "type", "changed", (detail,))
    old, new = (Counter((x.name, x.data) for x in side.full_markers) for side in (before, after))
    if names := [name for name, _ in (old - new) + (new - old)]:
        yield Change("wad", "markers", "changed", (f"the data stored in {some(names)}",))
    # Scripts may name a PK3's lumps by their paths.
    was, now = (
        {(x.space, x.name): x for x in side.resources if x.path} for side in (before, after)
    )
    for key, each in now.items():
        if path_key(old_path := was.get(key, each).path) != path_key(each.path):
            yield Change("wad", each.name, "changed", (f"path {old_path} -> {each.path}",))
    # Vanilla never finds a name that is stored in lower case.
    old_cases, new_cases = _spellings(before), _spellings(after)
    for name, spelling in new_cases.items():
        if found := became("stored as", old_cases.get(name, spelling), spelling):
            yield Change("wad", name, "changed", tuple(found))
    # Heretic and Hexen find fonts and spinning icons by counting on from one name.
    if any(x.game.numbered_fonts or _FONTS & x.own_names for x in (before, after)):
        old_order, new_order = _graphics_order(before), _graphics_order(after)
        common = [x for x in old_order if x in new_order], [x for x in new_order if x in old_order]
        if moved := next((b for a, b in zip(*common, strict=True) if a != b), None):
            detail = f"graphics are reordered from {moved} on, which Heretic and Hexen may notice"
            yield Change("wad", "order", "changed", (detail,))


def _graphics_order(archive: Archive) -> dict[str, None]:
    return {x.name: None for x in archive.resources if x.kind == "graphics" or x.name in _FONTS}


def _spellings(archive: Archive) -> dict[str, str]:
    return {x.name: archive.entries[at].name for at, x in archive.placed.items()}


def _summary(copies: list[Resource]) -> tuple[str, ...]:
    last = copies[-1]
    place = last.path or (last.range and f"{last.range}_START")
    found = [describe(last).text, *([f"in {place}"] if place else [])]
    return (*found, f"{len(copies)} copies") if len(copies) > 1 else tuple(found)


class _Comparison:
    def __init__(self, before: Archive, after: Archive) -> None:
        self.sides = before, after
        self.tables_readable = not (texture_problem(before) or texture_problem(after))
        self.switches = {name for side in self.sides for name in _switch_names(side)}

    def lump_changes(self) -> Iterator[Change]:
        old, new = (grouped(((x.space, x.name), x) for x in side.resources) for side in self.sides)
        pairs = [(old[key][-1], copies[-1]) for key, copies in new.items() if key in old]
        for at, side in enumerate(self.sides):
            prepare_art(side, (pair[at] for pair in pairs if pair[0].data != pair[1].data))
        old_winners, new_winners = ({x.name: x for x in side.resources} for side in self.sides)
        for key in new | old:
            name = key[1]
            if key not in old:
                last = new[key][-1]
                yield Change(last.kind, name, "added", _summary(new[key]), None, last)
            elif key not in new:
                last = old[key][-1]
                yield Change(last.kind, name, "removed", _summary(old[key]), last)
            else:
                found, (a, b) = self._copy_changes(old[key], new[key])
                # Vanilla has one space of names, so of a flat and a patch it finds the later.
                rival = old_winners[name]
                wins = new_winners[name] is new[key][-1]
                if wins and rival.space != key[0] and (rival.space, name) in new:
                    found.append(f"now hides the one among the {rival.kind}")
                if found:
                    yield Change(b.kind, name, "changed", tuple(found), a, b)

    def _copy_changes(
        self, old: list[Resource], new: list[Resource]
    ) -> tuple[list[str], tuple[Resource, Resource]]:
        """Pair copies from the last, which is the one in force. Also gives a pair to show."""
        found = became("copies", len(old), len(new))
        unlike = []
        for back, (a, b) in enumerate(zip(reversed(old), reversed(new), strict=False)):
            label = f"copy {len(new) - back} of {len(new)}: " if len(new) > 1 else ""
            if details := self._changes(a, b, in_force=back == 0):
                found += [label + detail for detail in details]
                unlike.append((a, b))
        return found, unlike[0] if unlike else (old[-1], new[-1])

    def _changes(self, old: Resource, new: Resource, *, in_force: bool) -> list[str]:
        if old.data == new.data and old.members == new.members:
            return []
        if new.kind == "maps":
            return map_changes(old, new, self.sides[1].game, self.switches)
        try:
            return self._meant(old, new, in_force)
        except FormatError:
            texts = describe(old).text, describe(new).text
            return byte_changes(old.data, new.data) + became("content:", *texts)

    def _meant(self, old: Resource, new: Resource, in_force: bool) -> list[str]:
        if is_art(old) and is_art(new):
            a, b = self.sides[0].painter.draw(old), self.sides[1].painter.draw(new)
            found = compare_art.bitmap_changes(a, b)
            # Vanilla wraps a post at 128 rows in the 3D view, but not in menus.
            if not found and {a.split, b.split} == {True, False} and self._in_view(new):
                how = "now" if b.split else "no longer"
                found = [f"posts {how} split at 128 rows, which vanilla draws differently"]
            return found
        if old.kind == new.kind == "sounds":
            return sound_changes(old.data, new.data)
        if old.kind == new.kind == "music":
            return song_changes(old.data, new.data)
        if old.kind == new.kind == "lumps" and not new.range:
            has_textures = self.tables_readable and all(x.textures.textures for x in self.sides)
            if in_force and has_textures and new.name == "PNAMES":
                return _numbering_changes(old, new, self.sides[1])
            if in_force and has_textures and new.name in TEXTURE_LUMPS:
                # What they define is compared as textures.
                layouts = ("Strife" if is_strife_layout(x.data) else "Doom" for x in (old, new))
                return became("layout", *layouts)
            if new.name in ("ANIMATED", "SWITCHES"):
                return _row_changes(_rows(old), _rows(new))
        return _text_changes(old.data, new.data)

    def _in_view(self, picture: Resource) -> bool:
        if picture.kind in ("sprites", "patches"):
            return True
        return picture.name in patch_names(self.sides[1].textures.textures)


def _switch_names(archive: Archive) -> list[str]:
    pairs = built_in_switches(archive.game)
    with suppress(FormatError):  # the lump is then compared as bytes
        pairs += archive.switches or ()
    return [name for pair in pairs for name in (pair.off, pair.on)]


def _numbering_changes(old: Resource, new: Resource, archive: Archive) -> list[str]:
    """A table that a PWAD leaves to the IWAD is read through the PWAD's PNAMES."""
    if archive.base or archive.is_iwad:
        return []  # every table is at hand, and is compared as textures
    is_doom_1 = archive.textures.textures[0].name == "AASTINKY"  # Doom II has no TEXTURE2
    needed = TEXTURE_LUMPS if is_doom_1 else TEXTURE_LUMPS[:1]
    unseen = [name for name in needed if name not in archive.last]
    pairs = zip(decode_pnames(old.data), decode_pnames(new.data), strict=False)
    if unseen and any(a != b for a, b in pairs):
        return [f"renumbered, which may alter the IWAD's {unseen[0]}: give --iwad"]
    return []


def _rows(table: Resource) -> list[str]:
    if table.name == "SWITCHES":
        return [f"{x.off}/{x.on} (tier {x.tier})" for x in decode_switches(table.data)]
    return [
        f"{x.first}..{x.last} ({x.surface}, {x.tics} tics{f', flags {x.flags}' if x.flags else ''})"
        for x in decode_animated(table.data)
    ]


def _row_changes(old: list[str], new: list[str]) -> list[str]:
    rows = {"gains": Counter(new) - Counter(old), "loses": Counter(old) - Counter(new)}
    found = [f"{what} {some(names)}" for what, names in rows.items() if names]
    return found or ([] if old == new else ["the rows are reordered"])


def _text_changes(before: bytes, after: bytes) -> list[str]:
    """Never empty: text is only described better, not excused."""
    old, new = as_text(before), as_text(after)
    if old is None or new is None:
        raise FormatError("it is not text")
    if old == new:
        return ["the same text, with other line ends or encoding"]
    old_lines, new_lines = Counter(old.split("\n")), Counter(new.split("\n"))
    lines = {"added": (new_lines - old_lines).total(), "removed": (old_lines - new_lines).total()}
    found = [f"{count(number, 'line')} {what}" for what, number in lines.items() if number]
    return [", ".join(found) or "the lines are reordered"]
