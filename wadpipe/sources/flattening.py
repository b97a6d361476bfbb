"""Make the files of a PK3 fit a WAD, which has only names of eight letters.

Includes are put into the scripts that read them. A picture, sound or song that is named by its path
gets a name of its own, and the scripts and maps are changed to use that.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import pairwise

from wadpipe.engine.limits import MAX_RECIPE_DEPTH, MAX_TEXT_BYTES
from wadpipe.formats.errors import FormatError
from wadpipe.formats.names import NAME_LENGTH, name_fault, upper_name
from wadpipe.formats.pk3.paths import NAMESPACES, Place, path_key, place_of, split_path, top_folder
from wadpipe.formats.pk3.reading import Members
from wadpipe.formats.pk3.references import mentions, resolved, with_paths, words_of
from wadpipe.formats.scripts.includes import includes
from wadpipe.formats.scripts.table import DATA_LUMPS, SCRIPTS
from wadpipe.formats.scripts.tokens import BOM, words_in
from wadpipe.formats.sniff import loose_kind
from wadpipe.formats.wad import Lump, Wad
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, WadpipeError, error
from wadpipe.model.fresh import fresh_name
from wadpipe.model.wording import listed

_VERSION = re.compile(rb'\A\s*version\s*"[^"]*"', re.I)


def needs_pk3(what: str, where: str, why: str) -> Diagnostic:
    fix = "write a PK3, with `-o NAME.pk3`, or `allow: [needs-pk3]` to do without"
    return error(rules.NEEDS_PK3, what, where, why=why, fix=fix)


def script_name(path: str) -> str:
    """The script that a file at the top is, such as DECORATE for decorate.imps.txt; or nothing."""
    place = place_of(path)
    return place.name if place and not place.folder and place.name in SCRIPTS else ""


def source_script_name(path: str) -> str:
    """Likewise for one in lumps/, which a build moves to the top."""
    is_in_lumps = top_folder(path) == "lumps"
    return script_name(path.rpartition("/")[2] if is_in_lumps else path)


class Flattened:
    def __init__(self, members: Members, file: str, problems: list[Diagnostic]) -> None:
        self.members = dict(members)  # without what has been included
        self.lumps: dict[str, Place] = {}  # the names given to files that are named by path
        self._file = file
        self._problems = problems
        self._given = members
        self._paths = {path_key(path): path for path in members}
        places = ((place_of(path), path) for path in sorted(members, key=path_key))
        self._top_lumps = {place.name: path for place, path in places if place and not place.folder}
        self._included: set[str] = set()
        self._texts: dict[tuple[str, str], bytes] = {}
        # Includes may repeat a file, so their size is bounded by more than the archive's.
        self._room = 4 * MAX_TEXT_BYTES
        scripts = [path for path in members if script_name(path)]
        roots = {path: name for path in members if (name := source_script_name(path))}
        for path, name in roots.items():
            if name == "ZSCRIPT":
                self.members[path] = self._appended(path)
            else:
                self.members[path] = self._inlined(path, name, ())
        for path in self._included.difference(scripts):
            del self.members[path]
        self._wads = dict(self._opened_wads())
        self._follow_paths(scripts)

    def is_sound_by_path(self, path: str, name: str) -> bool:
        """Whether a sound goes in under a new name, and SNDINFO has no use for its short one."""
        is_renamed = path in self.lumps and self.lumps[path].name != name
        return is_renamed and name not in self._sound_names

    @cached_property
    def _sound_names(self) -> set[str]:
        scripts = (data for x, data in self.members.items() if script_name(x) == "SNDINFO")
        return set[str]().union(*map(words_in, scripts))

    def _split(self, path: str, language: str) -> Iterator[tuple[bytes, str]]:
        """A script's text up to each include that names a file, with that file; then the rest."""
        data, done = self._given[path].removeprefix(BOM), 0
        for include in includes(data, language):
            by_name = self._top_lumps.get(upper_name(include.path))
            if found := self._paths.get(resolved(include.path, path), by_name):
                self._included.add(found)
                yield data[done : include.start], found
                done = include.end
        yield data[done:], ""

    def _appended(self, root: str) -> bytes:
        """ZScript reads each file once, in the order that it hears of them (`ParseOneScript`)."""
        waiting, seen, pieces = [root], {root, ""}, []
        for path in waiting:
            parts = list(self._split(path, "ZSCRIPT"))
            text = b"".join(text for text, _ in parts)
            if path != root:
                text = b"\n// %s\n%s" % (path.encode(errors="replace"), _VERSION.sub(b"", text))
            pieces.append(self._counted(text, path))
            for _, found in parts:
                if found not in seen:
                    seen.add(found)
                    waiting.append(found)
        return b"".join(pieces)

    def _inlined(self, path: str, language: str, above: tuple[str, ...]) -> bytes:
        """The other languages read a file on the spot, as often as it is included."""
        if (path, language) not in self._texts:
            if len(above) > MAX_RECIPE_DEPTH:
                raise self._too_large(path)
            pieces, reset = [], b""
            for text, found in self._split(path, language):
                pieces.append(text)
                if found and found not in (path, *above):  # the engine refuses such a loop
                    inner = self._inlined(found, language, (*above, path))
                    reset = reset or _map_defaults_reset(text, language)
                    pieces.append(self._counted(b"\n%s%s\n" % (reset, inner), path))
                    reset = reset or _map_defaults_reset(inner, language)
            self._texts[path, language] = b"".join(pieces)
        return self._texts[path, language]

    def _counted(self, text: bytes, path: str) -> bytes:
        self._room -= len(text)
        if self._room < 0:
            raise self._too_large(path)
        return text

    def _too_large(self, path: str) -> WadpipeError:
        what, why = "its includes are too deep or too large", "they cannot be made one lump"
        where, fix = f"{self._file}/{path}", "write a PK3, with `-o NAME.pk3`"
        return WadpipeError(error(rules.TOO_LARGE, what, where, why=why, fix=fix))

    def _opened_wads(self) -> Iterator[tuple[str, Wad]]:
        for path, data in self.members.items():
            if path.lower().endswith(".wad"):
                with suppress(FormatError):  # reading it as a source reports that
                    yield path, Wad.decode(data)

    def _follow_paths(self, scripts: list[str]) -> None:
        texts = [(path, script_name(path), self.members[path]) for path in scripts]
        texts += [
            (path, "", data)
            for path, data in self.members.items()
            if path_key(path).startswith("acs/")
        ]
        texts += [
            (path, x.name, x.data)
            for path, wad in self._wads.items()
            for x in wad.lumps
            if _names_files(x)
        ]
        taken = {*self._counts, *DATA_LUMPS}.union(*(words_in(data) for _, _, data in texts))
        stranded = [x for x in self.members if "/" in x and not place_of(x)]
        for path, language, data in texts:
            if b"\0" in data:  # compiled ACS, where only a whole string can be a path
                found = {path_key(x.decode(errors="replace")) for x in set(data.split(b"\0"))}
            elif language == "TEXTMAP":  # too long to tokenise, and it has no comments that count
                found = mentions(data)
            else:
                found = {path_key(x.path) for x in words_of(data, language)}
            found = {x for x in found if "/" in x or "." in x or language == "MODELDEF"}
            lost = [x for x in stranded if _lies_in(x, found)] if language == "MODELDEF" else []
            for file in (self._paths[key] for key in sorted(found) if key in self._paths):
                if file not in self.members or script_name(file) or file in self._wads:
                    continue
                if b"\0" in data or not self._give_name(file, taken, on_wall=language == "TEXTMAP"):
                    lost.append(file)
            if lost := [x for x in lost if x not in self.lumps or b"\0" in data]:
                what = f"it names {listed(lost, 4)}, which a WAD cannot hold by that path"
                why = "only a picture, sound or song can be renamed, and not in compiled ACS"
                self._problems.append(needs_pk3(what, f"{self._file}/{path}", why))
        names = {path_key(path): place.name for path, place in self.lumps.items()}
        for path in scripts if names else ():
            self.members[path] = with_paths(self.members[path], names, "", script_name(path))
        for path, wad in self._wads.items() if names else ():
            lumps = tuple(
                Lump(x.name, with_paths(x.data, names, "", x.name))
                if _names_files(x) and b"\0" not in x.data
                else x
                for x in wad.lumps
            )
            if lumps != wad.lumps:
                self.members[path] = Wad(lumps, wad.magic).encode()

    def _give_name(self, path: str, taken: set[str], *, on_wall: bool) -> bool:
        """Its own short name, if no other file has that, or else a new one."""
        place, data = place_of(path), self.members[path]
        kind = loose_kind("", data)
        folder = place.folder if place and place.folder in NAMESPACES else kind
        if folder not in NAMESPACES or folder == "acs":
            return False
        folder = "textures" if on_wall and folder == "graphics" else folder
        name = place.name if place else upper_name(split_path(path)[1])[:NAME_LENGTH]
        if path not in self.lumps and (not place or name_fault(name) or self._counts[name] > 1):
            name = fresh_name(re.sub(r"\W", "_", name, flags=re.A), data, lambda x: x not in taken)
            taken.add(name)
            folder = "graphics" if folder in ("sprites", "hires") else folder
        self.lumps.setdefault(path, Place(folder, name))
        return True

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(place.name for place in map(place_of, self.members) if place)


def _map_defaults_reset(text: bytes, language: str) -> bytes:
    """What undoes a `defaultmap` in this text, as each included file starts without one."""
    if language in ("MAPINFO", "ZMAPINFO") and b"defaultmap" in text.lower():
        for word, following in pairwise(words_of(text, language)):
            if word.keyword.lower() in ("defaultmap", "adddefaultmap"):
                return b"defaultmap {}\n" if following.keyword == "{" else b"defaultmap\n"
    return b""


def _names_files(lump: Lump) -> bool:
    return lump.name in ("TEXTMAP", "BEHAVIOR", *SCRIPTS)


def _lies_in(path: str, folders: set[str]) -> bool:
    folder = path_key(split_path(path)[0])
    return folder in folders or folder.rstrip("/") in folders or folder.startswith("models/")
