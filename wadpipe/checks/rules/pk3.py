"""Rules about the files of a PK3, and about the files that ZDoom's scripts name."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import EVERY_FAMILY, Findings, check, choose, violation
from wadpipe.checks.spriteset import SpriteSet
from wadpipe.engine.sprites import ROTATIONS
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
from wadpipe.loaded.ranges import OUTSIDE, SPRITES
from wadpipe.loaded.sprites import by_frame
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, unreadable
from wadpipe.model.directory import Directory, Entry
from wadpipe.model.grouping import grouped
from wadpipe.model.resource import FILES, line_in_source
from wadpipe.model.wording import listed, named, nearest

# A WAD's source folder may have these, and the place where a PK3 has such files.
_UNREAD = {"lumps": "the top of the folder", "levels": "maps/", "musics": "music/"}
# GZDoom has these files itself.
_STOCK_SCRIPTS = (
    r"mapinfo/(min|doom|ultdoom|tnt|plutonia|chex|heretic|hexen|hexdd|strife|hacx|harmony|common)"
    r"\w*\.txt|xlat/\w+\.\w+"
)
# A sprite, its frames and a duration, at the start of a line or after a label or another state.
_STATE = re.compile(rb'(?m)(?:^|[:;}])[ \t]*"?(\w{4})"?[ \t]+"?[A-Za-z\[\\\]#]+"?[ \t]+-?\d')
_MOST_GUESSES = 5  # each compares a name with every path
_STOCK_LUMPS = {"DSEMPTY", "TNT1A0", "-", "-NOFLAT-", "DSSECRET"}


class _Files:
    """All that a script can name, in any game, and the scripts that are read."""

    def __init__(self, mod: CheckedMod) -> None:
        self._mod = mod
        self.by_path = {path_key(split_filter(x.path)[1]): x for x in mod.entries if x.path}
        self._guesses = 0

    @cached_property
    def _by_file_name(self) -> dict[str, str]:
        return {key.rpartition("/")[2]: entry.path for key, entry in self.by_path.items()}

    @cached_property
    def _stems(self) -> set[str]:
        return {"{}{}".format(*split_path(path)) for path in self.by_path}

    @cached_property
    def defined(self) -> set[str]:
        """The pictures that TEXTURES makes."""
        scripts = (x.data for x, language in self.scripts if language == "TEXTURES")
        return {name for script in scripts for name in defined_names(script)}

    @cached_property
    def _names(self) -> set[str]:
        places = filter(None, map(place_of, self.by_path))
        mod = self._mod
        stock = mod.base.names if mod.base else ()
        return {
            *mod.names,
            *stock,
            *mod.textures.numbers,
            *self.defined,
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
            elif mod.ranges[at] != OUTSIDE or "/" in split_filter(entry.path)[1]:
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

    def lacks_texture(self, name: str) -> bool:
        """A long name is neither cut short nor given a suffix (`CheckForTexture`)."""
        if path_key(name) in self.by_path:
            return False
        return upper_name(name) not in self.defined and upper_name(name) not in self._mod.last

    def advice(self, name: str) -> str:
        guess = self._by_file_name.get(path_key(name).rpartition("/")[2])
        if not guess and self._guesses < _MOST_GUESSES:
            self._guesses += 1
            guess = nearest(name, (entry.path for entry in self.by_path.values()))
        return f"did you mean {guess}?" if guess else "add the file, or correct its name"


def _is_path(name: str) -> bool:
    return "/" in name or "." in name


def _archives(mod: CheckedMod) -> Iterator[tuple[Directory, list[str]]]:
    for file in mod.files[mod.first_file :]:
        if file.files is not None and not file.is_bundle:
            yield file, [each.name for each in file.files]


def unloadable(file: str, target: Target) -> Diagnostic:
    why = f"engines of the target {target} load only WADs"
    fix = choose(lambda x: x.archives), "write a .wad"
    return violation(rules.PK3_TARGET, "the mod is a PK3", file, why=why, fix=fix)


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
            mentioned = {
                x for each, _ in mod.derive(_Files).scripts for x in mentions(each.data, each.path)
            }
            if unread := [path for path in tops[top] if path_key(path) not in mentioned]:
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
        yield from _missing(filter(files.lacks, names), where, files)


@check(reads.scripts, EVERY_FAMILY)
def named_in_maps(mod: CheckedMod) -> Findings:
    for span in mod.maps.values() if mod.target.actor_scripts else ():
        for at in (at for at in span if mod.names[at] == "TEXTMAP" and mod.own[at]):
            used = map_names([Lump("TEXTMAP", mod.entries[at].data)]).values()
            long = sorted({x.lower() for names in used for x in names if _is_long(x)})
            files = mod.derive(_Files)
            yield from _missing(filter(files.lacks_texture, long), mod.where(span.start), files)


def _is_long(name: str) -> bool:
    return _is_path(name) or len(name) > NAME_LENGTH


@check(reads.scripts, EVERY_FAMILY)
def actors_sprites(mod: CheckedMod) -> Findings:
    """The rotations of sprites that only DECORATE or ZScript name (`R_InstallSprite`)."""
    if not mod.target.actor_scripts or not mod.whole:
        return
    files = mod.derive(_Files)
    programs = (x.data for x, language in files.scripts if SCRIPTS[language].defines_actors)
    prefixes = set[str]().union(*map(_sprites_in_states, programs))
    if not prefixes:
        return
    prefixes -= mod.derive(SpriteSet).prefixes
    lumps = [(mod.names[at], at) for at in mod.within(SPRITES)]
    lumps += [(name, -1) for name in files.defined]
    for frame, claims in by_frame(x for x in lumps if x[0][:4] in prefixes).items():
        claims = [(angle, at) for angle, at in claims if angle in f"0{mod.target.rotations}"]
        angles, last = {angle for angle, _ in claims}, max((at for _, at in claims), default=-1)
        if last < mod.first or "0" in angles or frame[4:] not in mod.game.frames:
            continue
        # Of 16 angles, each of a pair stands in for the other.
        pairs = zip(ROTATIONS, mod.target.rotations[len(ROTATIONS) :], strict=True)
        if absent := [angle for angle, other in pairs if angles.isdisjoint((angle, other))]:
            yield violation(
                rules.MISSING_ROTATIONS,
                f"the sprite frame {frame} lacks {named('rotation', absent)}",
                mod.where(last),
                why="the engine quits at start-up, with 'is missing rotations'",
                fix=f"add what is missing, or name it {frame}0; if it is no sprite, move it away",
            )


def _sprites_in_states(program: bytes) -> set[str]:
    text = re.sub(rb"//[^\n]*|/\*.*?(?:\*/|\Z)", b" ", program, flags=re.DOTALL)
    return {name.decode().upper() for name in _STATE.findall(text)}


def _missing(names: Iterable[str], where: Origin, files: _Files) -> Findings:
    if lacking := list(dict.fromkeys(names)):
        yield violation(
            rules.MISSING_NAMED_FILE,
            f"it names {listed(lacking, 6)}, which the mod does not have",
            where,
            why="the engine plays no sound or song there, or draws a blank or a chequered picture",
            fix=files.advice(lacking[0]),
            subjects=lacking,
        )
