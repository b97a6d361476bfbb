"""Rules about the files of a PK3, and about the files that ZDoom's scripts name."""

import re
from collections.abc import Iterator
from functools import cached_property

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import EVERY_FAMILY, Findings, check, choose, violation
from wadpipe.engine.targets import Target
from wadpipe.formats.errors import FormatError
from wadpipe.formats.maps.names import map_names
from wadpipe.formats.names import NAME_LENGTH, upper_name
from wadpipe.formats.pk3.paths import (
    MAPS,
    is_embedded,
    path_key,
    place_of,
    split_filter,
    split_path,
    wrapper_of,
)
from wadpipe.formats.pk3.references import mentions, named_files, resolved
from wadpipe.formats.scripts.includes import includes
from wadpipe.formats.scripts.table import MAP_LISTS, SCRIPTS
from wadpipe.formats.scripts.textures import defined_names
from wadpipe.formats.wad import Lump, Wad
from wadpipe.loaded.ranges import OUTSIDE
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, unreadable
from wadpipe.model.directory import Directory, Entry
from wadpipe.model.grouping import grouped
from wadpipe.model.resource import FILES, line_in_source
from wadpipe.model.wording import listed, nearest

# A WAD's source folder may have these, and the place where a PK3 has such files.
_UNREAD = {"lumps": "the top of the folder", "levels": "maps/", "musics": "music/"}
# GZDoom has these files itself.
_STOCK_SCRIPTS = (
    r"mapinfo/(min|doom|ultdoom|tnt|plutonia|chex|heretic|hexen|hexdd|strife|hacx|harmony|common)"
    r"\w*\.txt|xlat/\w+\.\w+"
)
_STOCK_LUMPS = {"DSEMPTY", "TNT1A0", "-", "-NOFLAT-", "DSSECRET"}


class _Files:
    """All that a script can name, in any game, and the scripts that are read."""

    def __init__(self, mod: CheckedMod) -> None:
        self._mod = mod
        self.by_path = {path_key(split_filter(x.path)[1]): x for x in mod.entries if x.path}

    @cached_property
    def _stems(self) -> set[str]:
        return {"{}{}".format(*split_path(path)) for path in self.by_path}

    @cached_property
    def _names(self) -> set[str]:
        places = filter(None, map(place_of, self.by_path))
        mod = self._mod
        scripts = (x.data for x, language in self.scripts if language == "TEXTURES")
        textures = {name for script in scripts for name in defined_names(script)}
        stock = mod.base.names if mod.base else ()
        return {
            *mod.names,
            *stock,
            *mod.textures.numbers,
            *textures,
            *_STOCK_LUMPS,
            *(x.name for x in places),
        }

    @cached_property
    def scripts(self) -> list[tuple[Entry, str]]:
        """Each with its language. An included file has that of the script that includes it."""
        mod, found = self._mod, []
        for at in range(mod.first, len(mod.entries)):
            entry, name = mod.entries[at], mod.names[at]
            if mod.ranges[at] == FILES and (prefix := split_filter(entry.path))[0]:
                name = place.name if (place := place_of(prefix[1])) and not place.folder else ""
            elif mod.ranges[at] != OUTSIDE or "/" in entry.path:
                continue
            if name in SCRIPTS and SCRIPTS[name].language.include and mod.own[at]:
                found.append((entry, name))
        seen = {id(entry) for entry, _ in found}
        for entry, language in found:
            for include in includes(entry.data, language):
                if (other := self.script(include.path, entry)) and id(other) not in seen:
                    seen.add(id(other))
                    found.append((other, language))
        return found

    def script(self, name: str, within: Entry) -> Entry | None:
        at = self._mod.last.get(upper_name(name)) if not _is_path(name) else None
        return self.by_path.get(resolved(name, within.path)) or (
            None if at is None else self._mod.entries[at]
        )

    def lacks(self, name: str) -> bool:
        """A short name may be the base game's, so without that only a path can be missed."""
        key = path_key(name)
        if key in self.by_path or key in self._stems or upper_name(name) in self._names:
            return False
        if _is_path(name):
            return not re.fullmatch(_STOCK_SCRIPTS, key)
        return bool(name) and self._mod.whole and upper_name(name)[:NAME_LENGTH] not in self._names

    def advice(self, name: str) -> str:
        guess = nearest(name, (entry.path for entry in self.by_path.values()))
        return f"did you mean {guess}?" if guess else "add the file, or correct its name"


def _is_path(name: str) -> bool:
    return "/" in name or "." in name


def _archives(mod: CheckedMod) -> Iterator[tuple[Directory, list[str]]]:
    for file in mod.files[mod.first_file :]:
        if file.files is not None and not file.is_bundle:
            yield file, [each.name for each in file.files]


def unloadable(file: str, target: Target, *, built: bool) -> Diagnostic:
    """A build only warns, as ports still play what it makes."""
    why = f"engines of the target {target} load only WADs"
    fix = choose(lambda x: x.actor_scripts), "write a .wad"
    return violation(rules.PK3_TARGET, "the mod is a PK3", file, why=why, fix=fix, mild=built)


@check(reads.directory, EVERY_FAMILY)
def layout(mod: CheckedMod) -> Findings:
    for file, paths in _archives(mod):
        if wrapper := wrapper_of(paths):
            yield violation(
                rules.NESTED_FOLDER,
                f"the whole mod is inside the folder {wrapper}",
                file.file,
                why="engines look at the top of a PK3; GZDoom looks deeper only if it finds a map "
                "or a script there, and nothing beside the folder",
                fix=f"zip what is in {wrapper}, or name that folder as the source",
            )
        for spellings in grouped((path_key(path), path) for path in paths).values():
            if len(spellings) > 1:
                what = f"the paths {listed(spellings)} differ only in letter case"
                why = "engines take them for one file, and which they load is left to chance"
                yield violation(
                    rules.PATH_CASE, what, file.file, why=why, fix="delete or rename one"
                )


@check(reads.scripts, EVERY_FAMILY)
def unread_folders(mod: CheckedMod) -> Findings:
    for file, paths in _archives(mod):
        tops = grouped((path_key(path).partition("/")[0], path) for path in paths if "/" in path)
        for top in sorted(tops.keys() & _UNREAD.keys()):
            named = {
                x for each, _ in mod.derive(_Files).scripts for x in mentions(each.data, each.path)
            }
            if unread := [path for path in tops[top] if path_key(path) not in named]:
                yield violation(
                    rules.UNREAD_FOLDER,
                    f"no engine will load {listed(unread, 4)}",
                    file.file,
                    why=f"a PK3 keeps its paths, and engines do not look in {top}/",
                    fix=f"move them to {_UNREAD[top]}",
                )


@check(reads.scripts, EVERY_FAMILY)
def songs_named_for_maps(mod: CheckedMod) -> Findings:
    """A WAD's source folder makes music/map01.mid that map's song. A PK3 does not."""
    for at, entry in enumerate(mod.entries) if mod.last.keys().isdisjoint(MAP_LISTS) else ():
        is_song = entry.path and path_key(entry.path).startswith("music/")
        if is_song and (song := mod.game.song(mod.names[at])):
            yield violation(
                rules.UNREAD_FOLDER,
                f"no map plays {entry.path}",
                entry.origin,
                why="in a PK3 a song keeps its file's name, and there is no MAPINFO to choose it",
                fix=f"rename it {song.lower()}{split_path(entry.path)[2]}",
            )


@check(reads.scripts, EVERY_FAMILY)
def damaged_wads(mod: CheckedMod) -> Findings:
    for at in mod.within(FILES):
        entry = mod.entries[at]
        if is_embedded(entry.path) or (place_of(entry.path) or ("",))[0] == MAPS:
            try:
                Wad.decode(entry.data)
            except FormatError as cause:
                yield unreadable("this WAD", cause, entry.origin, fix="save it again")


@check(reads.scripts, EVERY_FAMILY)
def named_in_scripts(mod: CheckedMod) -> Findings:
    if not mod.target.actor_scripts:
        return
    files = mod.derive(_Files)
    for entry, language in files.scripts:
        where = entry.origin if entry.path else entry.origin.of_lump(entry.name)
        for include in includes(entry.data, language):
            source, line = line_in_source(where, entry.excerpts, include.line)
            if not files.script(include.path, entry) and not re.fullmatch(
                _STOCK_SCRIPTS, path_key(include.path)
            ):
                yield violation(
                    rules.MISSING_INCLUDE,
                    f"it includes {include.path}, which the mod does not have",
                    Origin(source.file, line, where.lump),
                    why="the engine stops as it starts, unless another file that is loaded has it",
                    fix=files.advice(include.path),
                    mild=not entry.path,
                )
        names = named_files(entry.data, language)
        if split_filter(entry.path)[0]:  # a short name may be a lump of that other game
            names = list(filter(_is_path, names))
        yield from _missing(names, where, files)


@check(reads.scripts, EVERY_FAMILY)
def named_in_maps(mod: CheckedMod) -> Findings:
    for span in mod.maps.values() if mod.target.actor_scripts else ():
        for at in (at for at in span if mod.names[at] == "TEXTMAP" and mod.own[at]):
            used = map_names([Lump("TEXTMAP", mod.entries[at].data)]).values()
            paths = sorted(name.lower() for names in used for name in names if _is_path(name))
            yield from _missing(paths, mod.where(span.start), mod.derive(_Files))


def _missing(names: list[str], where: Origin, files: _Files) -> Findings:
    if lacking := [name for name in dict.fromkeys(names) if files.lacks(name)]:
        yield violation(
            rules.MISSING_NAMED_FILE,
            f"it names {listed(lacking, 6)}, which the mod does not have",
            where,
            why="the engine plays no sound or song there, or draws a blank or a chequered picture",
            fix=files.advice(lacking[0]),
            subjects=lacking,
        )
