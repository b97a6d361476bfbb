"""DeuTex's wadinfo.txt, read as a recipe with one source."""

import os
import re

from wadpipe.formats.names import name_fault, upper_name
from wadpipe.formats.texturetext import uncommented
from wadpipe.model.diagnostic import Diagnostic, Origin, error
from wadpipe.model.hints import suggestion
from wadpipe.model.options import NO_OPTIONS, Options
from wadpipe.model.recipe import Listed, PathRef, Recipe, Source
from wadpipe.model.resource import Kind

# Each section's kind and folder, in the order that DeuTex writes them whatever the file's order.
_SECTIONS: dict[str, tuple[Kind, str]] = {
    "levels": ("maps", "levels"),
    "lumps": ("lumps", "lumps"),
    "texture1": ("textures", "textures"),
    "texture2": ("textures", "textures"),
    "sounds": ("sounds", "sounds"),
    "musics": ("music", "musics"),
    "graphics": ("graphics", "graphics"),
    "sprites": ("sprites", "sprites"),
    "patches": ("patches", "patches"),
    "flats": ("flats", "flats"),
}
_PICTURES = ("graphics", "sprites", "patches")
_NUMBER = re.compile(r"[-+]?[0-9]{1,9}")


def parse_wadinfo(text: str, file: str) -> tuple[Recipe, list[Diagnostic]]:
    root = os.path.dirname(file)
    folders = {name: os.path.join(root, folder) for name, (_, folder) in _SECTIONS.items()}
    sections: dict[str, list[Listed]] = {name: [] for name in _SECTIONS}
    problems = []
    section = None
    for number, raw in enumerate(text.split("\n"), 1):
        if not (line := uncommented(raw)):
            continue
        origin = Origin(file, number)
        if line[0] == "[" and line[-1] == "]":
            section = line[1:-1].strip().lower()
            if section not in _SECTIONS:
                fix = suggestion(section, _SECTIONS)
                problems.append(_mistake(f"unknown section {line[:60]}", origin, fix))
        elif section is None:
            fix = "put a section such as [sprites] above it"
            problems.append(_mistake(f"`{line[:60]}` is in no section", origin, fix))
            section = ""
        elif section in sections:
            try:
                entries = sections[section]
                entries.append(_entry(line, section, folders[section], origin, bool(entries)))
            except ValueError as fault:
                fix = "write `NAME`, then `x y` for a picture's offset, `= file` or `*` if needed"
                problems.append(_mistake(str(fault), origin, fix))
    listed = tuple(entry for entries in sections.values() for entry in entries)
    sources = (Source(Origin(file), listed=listed, deutex=True),) if listed else ()
    return Recipe(file, sources=sources), problems


def _entry(line: str, section: str, folder: str, origin: Origin, has_previous: bool) -> Listed:
    """The offsets may come before or after the file, and its `=` is optional."""
    repeat = line.endswith("*")
    if repeat and not has_previous:
        raise ValueError("`*` repeats the entry above, and there is none")
    words = line.removesuffix("*").replace("=", " ").split()
    if not words:
        raise ValueError("the entry has no name")
    name, *rest = words
    name = upper_name(name)
    kind = _SECTIONS[section][0]
    if kind != "textures" and (fault := name_fault(name)):
        raise ValueError(fault)
    options = NO_OPTIONS
    if section in _PICTURES and len(rest) > 1:
        at = 0 if _NUMBER.fullmatch(rest[0]) and _NUMBER.fullmatch(rest[1]) else 1
        options = Options(offset=_offset(rest[at : at + 2]))
        del rest[at : at + 2]
    if len(rest) > 1:
        raise ValueError(f"cannot make sense of `{' '.join(rest)[:60]}` after {name}")
    path = PathRef(rest[0] if rest else name.lower(), folder, origin)
    table = int(section[-1]) if kind == "textures" else 0
    # DeuTex writes a name as often as it is listed.
    return Listed(kind, path, name, options, duplicate=True, table=table, repeat=repeat)


def _offset(words: list[str]) -> tuple[int, int]:
    if len(words) == 2 and _NUMBER.fullmatch(words[0]) and _NUMBER.fullmatch(words[1]):
        x, y = int(words[0]), int(words[1])
        if -(2**15) <= x < 2**15 and -(2**15) <= y < 2**15:
            return x, y
    raise ValueError(f"`{' '.join(words)[:60]}` is not two offsets from -32768 to 32767")


def _mistake(what: str, where: Origin, fix: str) -> Diagnostic:
    why = "an entry that is not understood would be missing from the WAD"
    return error("bad-recipe", what, where, why=why, fix=fix)
