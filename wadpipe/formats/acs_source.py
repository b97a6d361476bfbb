"""What ACS source code says about other files: its `#library`, `#include` and `#import` lines."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from wadpipe.formats.names import NAME_LENGTH, upper_name
from wadpipe.formats.pk3.paths import path_key, place_of, split_filter, split_path
from wadpipe.formats.scripts.acs import is_acs

SUFFIXES = (".acs", ".bcs")
_GAP = rb"(?:\s|//[^\n]*|/\*.*?\*/)*+"
# Comments, strings and characters are matched only so that nothing inside them is.
_TOKEN = re.compile(
    rb"#%s(include|import|library|linklibrary)%s(\"[^\"\r\n]*\")"
    rb"|//[^\n]*|/\*.*?(?:\*/|\Z)|\"(?:[^\"\\\n]|\\.)*+\"?|'\\?\"'" % (_GAP, _GAP),
    re.DOTALL | re.IGNORECASE,
)


class Directive(NamedTuple):
    word: str  # in lower case, without its #
    text: str  # between its quotes
    span: tuple[int, int]  # of that text, with the quotes


def directives(source: bytes) -> list[Directive]:
    return [
        Directive(x[1].decode().lower(), x[2][1:-1].decode(errors="replace"), x.span(2))
        for x in _TOKEN.finditer(source)
        if x[1]
    ]


def has_guard(source: bytes) -> bool:
    """Whether it defines a macro that it also tests for, so as to be read only once."""
    tested = re.findall(rb"#[ \t]*(?:ifndef\s+|if\s*!\s*defined[\s(]*)(\w+)", source)
    return not set(tested).isdisjoint(re.findall(rb"#[ \t]*define\s+(\w+)", source))


def lump_name(library: str) -> str:
    """The engine looks a library up by the first eight letters of its name."""
    return upper_name(library)[:NAME_LENGTH]


def declared_name(found: Iterable[Directive]) -> str:
    """The lump that the importers of this source will ask for, if it is a library."""
    return next((lump_name(x.text) for x in found if x.word == "library"), "")


def file_name(path: str) -> str:
    return path_key(path).rpartition("/")[2]


def library_sources(files: Mapping[str, bytes]) -> set[str]:
    """Those of a PK3's files that its compiled libraries are made from."""
    libraries, by_name = set(), dict[str, list[str]]()
    for path, data in files.items():
        by_name.setdefault(file_name(path), []).append(path)
        place = place_of(split_filter(path)[1])
        if place and place.folder == "acs" and is_acs(data):
            libraries.add(place.name)
    sources = []
    for path, data in files.items():
        _, stem, suffix = split_path(path)
        is_source = suffix.lower() in SUFFIXES
        if is_source and libraries & {lump_name(stem), declared_name(directives(data))}:
            sources.append(path)
    for path in sources:  # which grows
        for each in directives(files[path]):
            if each.word in ("include", "import"):
                sources += by_name.pop(file_name(each.text), ())
    return set(sources)
