"""DeuTex's wadinfo.txt, read as a recipe with one source."""

import os
import re

from wadpipe.formats.names import name_fault, upper_name
from wadpipe.formats.scripts.texturetext import uncommented
from wadpipe.model.diagnostic import Diagnostic, Origin, error, gives_up, has_errors, warning
from wadpipe.model.options import NO_OPTIONS, Options
from wadpipe.model.recipe import Listed, PathRef, Recipe, Source
from wadpipe.model.resource import Kind
from wadpipe.model.wording import suggestion

# Each section's kind and folder, in the order that DeuTex writes them whatever the file's order.
_SECTIONS: dict[str, tuple[Kind, str]] = {
    "levels": ("maps", "levels"),
    "lumps": ("lumps", "lumps"),
    "texture1": ("textures", "textures"),
    "texture2": ("textures", "textures"),
    "sounds": ("sounds", "sounds"),
    "tx_start": ("lumps", "tx_start"),
    "musics": ("music", "musics"),
    "graphics": ("graphics", "graphics"),
    "sprites": ("sprites", "sprites"),
    "patches": ("patches", "patches"),
    "flats": ("flats", "flats"),
}
_PICTURES = ("graphics", "sprites", "patches")
_UNSUPPORTED = ("scripts", "sneas", "sneaps", "sneats")  # Strife's, and the Doom alphas'
_AUTOMATIC = -(2**15)  # DeuTex's mark for an offset that was not given
_HEADING = re.compile(r"\[([^]]*)\]")
_NUMBER = re.compile(r"[-+]?[0-9]{1,9}")


def parse_wadinfo(text: str, file: str) -> tuple[Recipe, list[Diagnostic]]:
    root = os.path.dirname(file)
    folders = {name: os.path.join(root, folder) for name, (_, folder) in _SECTIONS.items()}
    sections: dict[str, list[Listed]] = {name: [] for name in _SECTIONS}
    problems: list[Diagnostic] = []
    section = None
    for number, raw in enumerate(text.split("\n"), 1):
        if not (line := uncommented(raw)):
            continue
        origin = Origin(file, number)
        if heading := _HEADING.match(line):
            section = heading[1].strip().lower()
            if section not in _SECTIONS and section not in _UNSUPPORTED:
                fix = suggestion(section, _SECTIONS)
                problems.append(_mistake(f"unknown section {heading[0][:60]}", origin, fix))
        elif section is None:
            what = f"`{line[:60]}` is in no section"
            why = "as in DeuTex, what comes before the first section is skipped"
            fix = "put a section such as [sprites] above it, or start it with #"
            problems.append(warning("left-out", what, origin, why=why, fix=fix))
            section = ""
        elif section in _UNSUPPORTED:
            fix = "let DeuTex make these lumps, and list them as .lmp files under [lumps]"
            problems.append(_mistake(f"wadpipe cannot make [{section}]", origin, fix))
            section = ""
        elif section in sections:
            try:
                entries = sections[section]
                entries.append(_entry(line, section, folders[section], origin, bool(entries)))
            except ValueError as fault:
                fix = "write `NAME`, then `x y` for a picture's offset, `= file` or `*` if needed"
                problems.append(_mistake(str(fault), origin, fix))
        if gives_up(problems, file):
            return Recipe(file), problems
    if listed := tuple(entry for entries in sections.values() for entry in entries):
        return Recipe(file, sources=(Source(Origin(file), listed=listed, deutex=True),)), problems
    if not has_errors(problems):
        fix = "write a section such as [sprites], then one lump's name on each line"
        what, why = "it lists nothing", "there is nothing to build"
        problems.append(error("bad-recipe", what, Origin(file, 1), why=why, fix=fix))
    return Recipe(file), problems


def _entry(line: str, section: str, folder: str, origin: Origin, has_previous: bool) -> Listed:
    """The offsets may come before or after the file, and its `=` is optional."""
    kind = _SECTIONS[section][0]
    # In these sections DeuTex reads the entry's own file, `*` or not.
    repeat = line.endswith("*") and kind not in ("maps", "textures")
    if repeat and not has_previous:
        raise ValueError("`*` repeats the entry above, and there is none")
    words = line.removesuffix("*").replace("=", " ").split()
    if not words:
        raise ValueError("the entry has no name")
    name, *rest = words
    name = upper_name(name)
    if kind != "textures" and (fault := name_fault(name)):
        raise ValueError(fault)
    options = NO_OPTIONS
    if section == "tx_start" or (rest and section in _PICTURES):
        numbers = [int(word) for word in rest if _NUMBER.fullmatch(word)]
        rest = [word for word in rest if not _NUMBER.fullmatch(word)]
        options = _offset(numbers) if section in _PICTURES else _texture_format(numbers)
    if len(rest) > 1:
        raise ValueError(f"cannot make sense of `{' '.join(rest)[:60]}` after {name}")
    path = PathRef(rest[0] if rest else name.lower(), folder, origin)
    table = int(section[-1]) if kind == "textures" else 0
    # DeuTex writes a name as often as it is listed.
    return Listed(kind, path, name, options, duplicate=True, table=table, repeat=repeat)


def _offset(numbers: list[int]) -> Options:
    match numbers:
        case [x, y] if _AUTOMATIC < x < 2**15 and _AUTOMATIC < y < 2**15:
            return Options(offset=(x, y))
        case _ if set(numbers) <= {_AUTOMATIC}:
            return NO_OPTIONS
    found = " ".join(map(str, numbers))[:60]
    raise ValueError(f"`{found}` is not two offsets from -32767 to 32767")


def _texture_format(numbers: list[int]) -> Options:
    """Under [tx_start], a positive number keeps the image as it is."""
    if numbers and numbers[0] > 0:
        return Options(format="keep", range="TX")
    return Options(format="doom", range="TX", offset=(0, 0))


def _mistake(what: str, where: Origin, fix: str) -> Diagnostic:
    why = "an entry that is not understood would be missing from the WAD"
    return error("bad-recipe", what, where, why=why, fix=fix)
