"""The ACS libraries to compile: those of `acs` sources, and those that a folder loads but lacks."""

import codecs
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from wadpipe.convert.acs import SUFFIX
from wadpipe.convert.importers import IMPORTERS
from wadpipe.engine import limits
from wadpipe.formats import acs_source
from wadpipe.formats.acs_source import Directive, declared_name, file_name, lump_name
from wadpipe.formats.errors import FormatError
from wadpipe.formats.names import name_fault
from wadpipe.formats.pk3.paths import NAMESPACES, is_embedded, path_key, place_of, split_filter
from wadpipe.formats.scripts.acs import Acs, is_acs
from wadpipe.formats.scripts.table import SCRIPTS
from wadpipe.formats.wad import Wad
from wadpipe.loaded.archive import Archive
from wadpipe.maps.programs import find_program
from wadpipe.model import rules
from wadpipe.model.diagnostic import (
    Diagnostic,
    Origin,
    WadpipeError,
    error,
    gives_up,
    note,
    warning,
)
from wadpipe.model.grouping import grouped
from wadpipe.model.options import Options
from wadpipe.model.recipe import PathRef
from wadpipe.model.resource import ACS_LIBRARIES, FILES, Resource, as_file
from wadpipe.sources.folders import listed_paths
from wadpipe.sources.includes import Include, find_include, gather
from wadpipe.sources.inputs import Inputs, fold
from wadpipe.sources.items import Item, split_suffix
from wadpipe.sources.paths import is_junk, relative, shelf_of, walk
from wadpipe.sources.planning import SourcePlan, made_twice
from wadpipe.sources.private import is_within
from wadpipe.sources.project import as_text

_GET = {
    "acc": "install ZDoom's acc, from https://zdoom.org/downloads, and add its folder to PATH",
    "bcc": "install zt-bcc, from https://github.com/zeta-group/zt-bcc, and add its folder to PATH",
}
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_COPYING_SECONDS = 60  # a checkout or a copy writes a library and its source in any order


class _Wanted(NamedTuple):
    name: str
    by: Origin
    is_required: bool = False  # another mod may well hold what a map or a library imports
    source: str = ""  # if it is known
    family: str = ""  # the compiler of the source that imports it


class _Compiler(NamedTuple):
    family: str  # acc or bcc
    name: str  # the program's
    headers: str  # the folder with its zcommon.acs


def add_libraries(
    plans: Sequence[SourcePlan], base: Archive | None, inputs: Inputs, output: str
) -> list[Diagnostic]:
    """Add an item to its source's plan for each library that is to be compiled."""
    wants = [list(_wanted_by(_loaders(plan))) for plan in plans]
    held = [dict(_compiled(x for x in plan.entries if isinstance(x, Resource))) for plan in plans]
    if not any(wants) and not any(held) and not any(plan.source.acs for plan in plans):
        return []
    present = set(dict(_compiled(base.resources if base else ()))).union(*held)
    problems: list[Diagnostic] = []
    makers = [_Libraries(plan, inputs, output, present, problems) for plan in plans]
    # What the recipe lists comes first, as any source may ask for it.
    for maker, wanted in zip(makers, wants, strict=True):
        wanted += maker.add_listed()
    last_held = {name: at for at, names in enumerate(held) for name in names}
    listed = {x.name for plan in plans for x in plan.entries if isinstance(x, Item) and x.files}
    for at, (maker, wanted, edited) in enumerate(zip(makers, wants, _edited(plans), strict=True)):
        wanted += (x for x in edited if last_held.get(x.name, at) < at)
        outdated = {x.name for x in wanted if x.is_required and last_held.get(x.name, at) < at}
        maker.add_wanted(wanted, outdated - listed)
    ready = {name: origin for each in held for name, origin in each.items()}
    for maker in makers:
        ready |= maker.taken_over
    for maker in makers:
        ready = {name: origin for name, origin in ready.items() if name not in maker.made}
    for plan in plans:
        if ready and plan.source.folder:
            # The search is off the record, as nothing is made from the files that it opens.
            problems += _Libraries(plan, Inputs(), output, set(), []).uncompiled(ready, inputs)
    return problems


def _edited(plans: Sequence[SourcePlan]) -> Iterator[list[_Wanted]]:
    """For each plan, the libraries whose source file it replaces with another."""
    earlier: dict[str, bytes] = {}
    for plan in plans:
        edited = []
        for each in plan.entries:
            if isinstance(each, Resource) and each.path.lower().endswith(acs_source.SUFFIXES):
                old = earlier.get(path_key(each.path), each.data)
                earlier[path_key(each.path)] = each.data
                if plan.source.folder and old != each.data:
                    name = declared_name(acs_source.directives(each.data))
                    edited.append(_Wanted(name, each.origin, is_required=True))
        yield edited


def lacks_library(archive: Archive) -> bool:
    """Whether its LOADACS counts on another mod, which a recipe for it must then allow."""
    wanted = {x.name for x in _wanted_by(archive.resources) if x.is_required}
    return not wanted <= dict(_compiled(archive.resources)).keys()


def _as_lump(resource: Resource) -> tuple[str, str]:
    """Its range and its name, in the games that load it."""
    prefix, path = split_filter(resource.path)
    if prefix and (place := place_of(path)):
        return NAMESPACES.get(place.folder, ""), place.name
    return resource.range, resource.name


def _compiled(resources: Iterable[Resource]) -> Iterator[tuple[str, Origin]]:
    for each in resources:
        inside, name = _as_lump(each)
        if inside == ACS_LIBRARIES and is_acs(each.data):
            yield name, each.origin
        elif inside == FILES and is_embedded(each.path):
            with suppress(FormatError):  # a check reports it
                yield from _compiled(Archive.of(Wad.decode(each.data), each.path).resources)


def _loaders(plan: SourcePlan) -> Iterator[Resource]:
    """Those of a folder's resources that could ask for a library."""
    if not plan.source.folder:
        return
    for each in plan.entries:
        if isinstance(each, Item) or each.kind not in ("lumps", "maps"):
            continue
        if plan.selection.wants(each.kind, each.name, each.path):
            yield each


def _wanted_by(resources: Iterable[Resource]) -> Iterator[_Wanted]:
    """The libraries that LOADACS, MAPINFO, maps and compiled libraries load."""
    for each in resources:
        inside, name = _as_lump(each)
        is_list = not inside and name == "LOADACS"
        is_info = not inside and name in ("MAPINFO", "ZMAPINFO")
        may_name = is_list or (is_info and b"loadacs" in each.data.lower())
        language = SCRIPTS[name].language if may_name else None
        if language:
            for x in language.references(each.data):
                if x.use == "library":
                    yield _Wanted(lump_name(x.name), each.origin, is_required=is_list)
        for data in (each.data, *(lump.data for lump in each.members)):
            if is_acs(data) and b"LOAD" in data:
                for x in Acs().references(data):
                    if x.use == "library":
                        yield _Wanted(lump_name(x.name), each.origin)


class _Libraries:
    """Finds one source's libraries, and the files that they are made from."""

    def __init__(
        self,
        plan: SourcePlan,
        inputs: Inputs,
        output: str,
        present: set[str],
        problems: list[Diagnostic],
    ) -> None:
        self._plan = plan
        self._inputs = inputs
        self._output = output
        self._present = present
        self._problems = problems
        source = plan.source
        self._root = source.acs[0].folder if source.acs else plan.name
        self._parsed: dict[str, tuple[bytes, list[Directive]]] = {}
        self.made: dict[str, str] = {}  # each library's source
        self.taken_over: dict[str, Origin] = {}  # those of `_passed_over` that are wanted
        self._compilers: dict[str, _Compiler | None] = {}
        # The compilers' own files, which are no part of the project or of a release's manifest.
        self._headers: set[str] = set()
        self._off_record = Inputs()

    def add_listed(self) -> list[_Wanted]:
        """Returns what they import."""
        imports: list[_Wanted] = []
        try:
            refs = self._plan.source.acs
            paths = list(dict.fromkeys(x for ref in refs for x in self._listed(ref)))
            # A glob also matches the files that a library is put together from.
            included = {
                find_include(each.text, [os.path.dirname(path)], self._inputs)
                or file_name(each.text)
                for path in paths
                for each in self._parse(path)[1]
                if each.word == "include"
            }
            whole = [x for x in paths if self._name_of(x) or included.isdisjoint((x, file_name(x)))]
            first: dict[str, str] = {}
            for path in whole or paths:
                name = self._name_of(path) or lump_name(split_suffix(path)[0])
                if self._is_left_out(name, path):
                    self._present.add(name)
                elif first.setdefault(name, path) != path:
                    self._problems.append(made_twice(name, Origin(first[name]), Origin(path)))
                else:
                    imports += self._add(name, path)
        except WadpipeError as failure:
            self._problems += failure.diagnostics
        return imports

    def add_wanted(self, wanted: list[_Wanted], outdated: set[str]) -> None:
        """The `outdated` are compiled in an earlier source, which this one's own would replace."""
        for each in wanted:  # which grows
            if self._is_left_out(each.name):
                continue
            try:
                if each.name in outdated and each.name not in self.made and self._source_of(each):
                    self._present.discard(each.name)
                if each.name in self._present:
                    self._check_same_library(each)
                elif library := self._passed_over.get(each.name):
                    self._present.add(each.name)
                    self._plan.entries.append(library)
                    self.taken_over[each.name] = library.origin
                    wanted += _wanted_by([library])
                elif path := each.source or self._source_of(each):
                    wanted += self._add(each.name, path, each.family)
                elif each.is_required:
                    self._present.add(each.name)
                    raise WadpipeError(_missing_library(each, self._root))
            except WadpipeError as failure:
                self._problems += failure.diagnostics
                if gives_up(self._problems, each.by.file):
                    break
        self._uncover()

    def uncompiled(self, ready: dict[str, Origin], record: Inputs) -> list[Diagnostic]:
        """Edits to the source of a library that is `ready` do not reach the game."""
        found = []
        with suppress(WadpipeError):  # the build does not need these files
            by_stem, by_library = self._sources
            for name, library in ready.items():
                if paths := by_library.get(name) or by_stem.get(name):
                    parts = self._parts(paths)
                    found.append(_not_compiled(library, max(parts, key=_saved_at)))
                    # An edit must start a build, but a manifest must not name what is left out.
                    for path in parts:
                        if not self._is_left_out(name, path):
                            record.read(path)
        return found

    def _parts(self, sources: Sequence[str]) -> list[str]:
        """They and what they include, by name alone, as there may be no compiler."""
        paths, seen = list(sources), set()
        for path in paths:  # which grows
            for each in self._parse(path)[1]:
                if each.word == "include" and file_name(each.text) not in seen:
                    seen.add(file_name(each.text))
                    paths += self._by_name.get(file_name(each.text), ())
        return paths

    def _check_same_library(self, wanted: _Wanted) -> None:
        """The engine cannot tell mymod_weapons from mymod_weather."""
        if wanted.source and (first := self.made.get(wanted.name)):
            lines = (x for path in (first, wanted.source) for x in self._parse(path)[1])
            if len({x.text.lower() for x in lines if x.word == "library"}) > 1:
                raise WadpipeError(made_twice(wanted.name, Origin(first), Origin(wanted.source)))

    def _listed(self, ref: PathRef) -> list[str]:
        """A folder or a glob may also take in compiled libraries and the compiler's logs."""
        paths = listed_paths(ref, self._inputs)
        return [x for x in paths if split_suffix(x)[1] in acs_source.SUFFIXES] or paths

    def _is_left_out(self, name: str, path: str = "") -> bool:
        selection = self._plan.selection
        label = path and relative(self._inputs, path, self._root)
        return selection.rules_out("lumps", name) or selection.exclude.match("lumps", name, label)

    def _add(self, name: str, path: str, family: str = "") -> list[_Wanted]:
        """Returns what it imports."""
        self._present.add(name)
        self.made[name] = path
        if fault := name_fault(name):
            why, fix = "a library is a lump of this name", "change its `#library` line"
            raise WadpipeError(error(rules.BAD_NAME, fault, path, why=why, fix=fix))
        is_bcs = split_suffix(path)[1] == ".bcs"
        family = "bcc" if is_bcs else self._plan.source.compiler or family or "acc"
        compiler = self._compiler(family, path)
        if not compiler:
            return []

        def read(file: str) -> tuple[bytes, list[Include]]:
            links = self._links(file, path, compiler, ("include", "import"))
            return self._parse(file)[0], [Include(x.span, found) for x, found in links]

        imports = list(self._imports(path, compiler))
        item = Item("lumps", name, IMPORTERS[compiler.name], Origin(path), path)
        item.options, item.files = Options(range=ACS_LIBRARIES), gather(path, read, SUFFIX)
        self._plan.entries.append(item)
        return imports

    def _compiler(self, family: str, needed_by: str) -> _Compiler | None:
        if family not in self._compilers:
            self._compilers[family] = _find_compiler(family)
            if not self._compilers[family]:
                self._problems.append(_missing_compiler(family, needed_by))
        return self._compilers[family]

    def _imports(self, library: str, compiler: _Compiler) -> Iterator[_Wanted]:
        """It follows the includes as the compiler will, and so can refuse what would never end."""
        links: dict[str, list[str]] = {}
        guarded = set()
        waiting, steps = [library], 0
        while waiting:
            file = waiting.pop()
            data, directives = self._parse(file)
            if file not in links:
                links[file] = [x for _, x in self._links(file, library, compiler, ("include",))]
                if compiler.family == "bcc" and acs_source.has_guard(data):
                    guarded.add(file)
                for each in directives:
                    if each.word == "linklibrary":
                        yield _Wanted(lump_name(each.text), Origin(file))
                for _, path in self._links(file, library, compiler, ("import",)):
                    if path not in self._headers and (name := self._name_of(path)):
                        yield _Wanted(name, Origin(file), source=path, family=compiler.family)
            elif file in guarded:
                continue
            waiting += links[file]
            steps += len(links[file])
            if steps > limits.MAX_ACS_INCLUDES:
                raise WadpipeError(_endless(library))

    def _links(
        self, file: str, library: str, compiler: _Compiler, words: Sequence[str]
    ) -> Iterator[tuple[Directive, str]]:
        for each in self._parse(file)[1]:
            if each.word in words and (found := self._find(each.text, file, library, compiler)):
                yield each, found

    def _find(self, name: str, file: str, library: str, compiler: _Compiler) -> str | None:
        here, headers = os.path.dirname(file), [compiler.headers]
        if file in self._headers:
            headers.insert(0, here)
        elif found := find_include(
            name, [here, os.path.dirname(library), self._root], self._inputs
        ):
            self._check_inside(found, file, library, compiler)
            return found
        if found := find_include(name, headers, self._off_record):
            self._headers.add(found)
            return found
        # Build scripts give the compiler each of a project's folders to look in.
        tail = "/" + path_key(name).replace("//", "/")
        namesakes = self._by_name.get(file_name(name), ())
        matches = [x for x in namesakes if f"/{path_key(x)}".endswith(tail)]
        return self._only(matches, f"`{name}`", Origin(file))

    def _check_inside(self, found: str, by: str, library: str, compiler: _Compiler) -> None:
        source, real = self._plan.source, self._inputs.real(found)
        # A recipe that lists a library vouches for its folder.
        other = source.folder.folder if source.folder else os.path.dirname(library)
        homes = [self._inputs.real(x or ".") for x in (self._root, other)]
        if not is_within(real, [*homes, compiler.headers]):
            what = f"it includes a file outside the project, {real}"
            why = "whatever lies there would be compiled into the mod, and handed out"
            fix = "put a copy in the project", "put the recipe in a folder that holds both"
            raise WadpipeError(error(rules.OUTSIDE_LINK, what, by, why=why, fix=fix))

    def _source_of(self, wanted: _Wanted) -> str | None:
        """The file's own name counts for more than its `#library`, which is often copied."""
        by_stem, by_library = self._sources
        named, declared = by_stem.get(wanted.name, []), by_library.get(wanted.name, [])
        matches = [x for x in named if self._name_of(x) == wanted.name] or declared or named
        return self._only(matches, f"the library {wanted.name}", wanted.by)

    def _only(self, paths: Sequence[str], what: str, where: Origin) -> str | None:
        for other in paths[1:]:
            if self._parse(other)[0] != self._parse(paths[0])[0]:
                what = f"{what} could be {paths[0]} or {other}"
                why = "they differ, and only one can be compiled"
                fix = "rename one, or give its path in the `#include` or in an `acs` source"
                raise WadpipeError(error(rules.DUPLICATE_NAME, what, where, why=why, fix=fix))
        return paths[0] if paths else None

    @cached_property
    def _passed_over(self) -> dict[str, Resource]:
        """The compiled libraries in acs/, which is no kind folder, and so not read for a WAD."""
        found: dict[str, Resource] = {}
        if not self._plan.source.folder or self._plan.keeps_paths:
            return found
        for folder in self._inputs.scan(self._root, "acs"):
            for file in walk(self._inputs, os.path.join(self._root, folder)):
                path = os.path.normpath(os.path.join(self._root, folder, file))
                name = lump_name(split_suffix(file)[0])
                if not self._is_left_out(name, path) and is_acs(data := self._inputs.read(path)):
                    found[name] = Resource("lumps", name, data, Origin(path), ACS_LIBRARIES)
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """Every file below the root, even what `exclude` keeps out of the mod."""
        output = fold(relative(self._inputs, self._output or ".", self._root))
        without = {".wadpipe", output, output.rpartition("/")[0]}
        found = walk(self._inputs, self._root or ".", is_junk, without)
        paths = [os.path.normpath(os.path.join(self._root, x)) for x in found if not shelf_of(x)]
        return grouped((file_name(path), path) for path in paths)

    @cached_property
    def _sources(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        """The source files by their stems, and by their `#library` names."""
        paths = []
        for path in (x for namesakes in self._by_name.values() for x in namesakes):
            suffix = split_suffix(path)[1]
            with suppress(WadpipeError):  # such as a text that is too long to be a script
                if suffix in acs_source.SUFFIXES or (suffix == ".txt" and _is_library(path)):
                    self._parse(path)
                    paths.append(path)
        by_stem = grouped((lump_name(split_suffix(x)[0]), x) for x in paths)
        return by_stem, grouped((self._name_of(x), x) for x in paths)

    def _name_of(self, path: str) -> str:
        return declared_name(self._parse(path)[1])

    def _parse(self, path: str) -> tuple[bytes, list[Directive]]:
        if path not in self._parsed:
            inputs = self._off_record if path in self._headers else self._inputs
            data = inputs.read(path, limits.MAX_TEXT_BYTES)
            # No compiler reads these marks. Other bytes stay, as they go into the game's strings.
            if data.startswith(_BYTE_ORDER_MARKS):
                data = as_text(data, path).encode()
            self._parsed[path] = data, acs_source.directives(data)
        return self._parsed[path]

    def _uncover(self) -> None:
        """acs/NAME.acs is a lump NAME too, and must not be taken for the library."""
        if not self._plan.source.folder:
            return
        kept: list[Resource | Item] = []
        for each in self._plan.entries:
            if isinstance(each, Item) or not self._hides_library(each):
                kept.append(each)
            elif each.path:
                kept.append(as_file(each))
        self._plan.entries[:] = kept

    def _hides_library(self, x: Resource) -> bool:
        return x.range == ACS_LIBRARIES and x.name in self._present and not is_acs(x.data)


def _is_library(path: str) -> bool:
    """Off the record, as most text files have nothing to do with the build."""
    return bool(declared_name(acs_source.directives(Inputs().read(path, limits.MAX_TEXT_BYTES))))


def _find_compiler(family: str) -> _Compiler | None:
    # zt-bcc comes first, as Debian has a C compiler called bcc.
    for name in ("zt-bcc", "bcc") if family == "bcc" else ("acc",):
        if program := find_program(name):
            folder = os.path.dirname(os.path.realpath(program))
            headers = os.path.join(folder, "lib") if family == "bcc" else folder
            return _Compiler(family, name, headers)
    return None


def _missing_compiler(family: str, source: str) -> Diagnostic:
    what = f"this ACS library must be compiled, but no {family} program is on PATH"
    why = "the compiler is a separate program, which wadpipe does not include"
    fix = _GET[family]
    if family == "acc" and _find_compiler("bcc"):
        fix += ", or give the source `compiler: bcc`"
    return error(rules.MISSING_PROGRAM, what, source, why=why, fix=fix)


def _missing_library(wanted: _Wanted, root: str) -> Diagnostic:
    what = f"LOADACS names {wanted.name}, but there is no such library, and no source in {root}"
    why = "the engine would start without its scripts"
    fix = (
        "correct the name",
        "list its source in the recipe, as in `- acs: scripts/main.acs`",
        "allow the rule, if another mod brings the library",
    )
    return error(rules.MISSING_LIBRARY, what, wanted.by, why=why, fix=fix)


def _saved_at(path: str) -> float:
    """A file in an archive is as old as the archive."""
    from pathlib import Path  # which takes 7 ms to import, and every build plans here

    for each in (Path(path), *Path(path).parents):
        with suppress(OSError):
            return each.stat().st_mtime
    return 0


def _not_compiled(library: Origin, source: str) -> Diagnostic:
    why = "a library that is compiled already is used as it is"
    fix = "delete the compiled library", "list its source under `acs` in the recipe"
    if _saved_at(source) > _saved_at(library.file) + _COPYING_SECONDS:
        what = f"this was saved after {library}, so the game may get the old scripts"
        return warning(rules.STALE_LIBRARY, what, source, why=why, fix=fix)
    what = f"edits to this do not reach the game, which gets {library}"
    return note(rules.STALE_LIBRARY, what, source, why=why, fix=fix)


def _endless(library: str) -> Diagnostic:
    what = f"its includes come to more than {limits.MAX_ACS_INCLUDES:,} files"
    why = "a file includes itself, or the same files are included over and over"
    return error(rules.TOO_LARGE, what, library, why=why, fix="include each file only once")
