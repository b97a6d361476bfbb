"""DeuTex's wadinfo.txt, read as a recipe with one source."""

import os
import re
from itertools import filterfalse

from wadpipe.formats.names import NAME_LENGTH, name_fault, upper_name
from wadpipe.formats.scripts.texturetext import uncommented
from wadpipe.model import rules
from wadpipe.model.diagnostic import (
    Diagnostic,
    Origin,
    cut_name,
    error,
    gives_up,
    has_errors,
    warning,
)
from wadpipe.model.options import NO_OPTIONS, UNSET, Options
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
_UNBUILT = ("scripts", "sneaps", "sneats")  # Strife's and the Doom alphas': DeuTex only extracts
_NO_OFFSET = (-32768, -6666)  # DeuTex's marks for one that was not given, old and new
_MAX_OFFSET = 4095
_HEADING = re.compile(r"\[([^]]*)\]")
_NUMBER = re.compile(r"[-+]?[0-9]{1,9}")


def parse_wadinfo(text: str, file: str) -> tuple[Recipe, list[Diagnostic]]:
    root = os.path.dirname(file)
    folders = {name: os.path.join(root, folder) for name, (_, folder) in _SECTIONS.items()}
    sections: dict[str, list[Listed]] = {name: [] for name in _SECTIONS}
    problems: list[Diagnostic] = []
    section, start = "", Origin(file)
    skipped = set()
    for number, raw in enumerate(text.split("\n"), 1):
        if not (line := uncommented(raw.replace("*#", "* #"))):
            continue
        origin = Origin(file, number)
        if heading := _HEADING.match(line):
            section, start = heading[1].strip().lower()[:NAME_LENGTH], origin
        elif section in sections:
            try:
                sections[section].append(_entry(line, section, folders[section], origin, problems))
            except ValueError as fault:
                fix = "write `NAME`, then `x y` for a picture's offset, `= file` or `*` if needed"
                problems.append(_mistake(str(fault), origin, fix))
        elif start not in skipped:
            skipped.add(start)
            problems.append(_skipped(section, start) if start.line else _no_section(line, origin))
        if gives_up(problems, file):
            return Recipe(file), problems
    if listed := tuple(entry for entries in sections.values() for entry in entries):
        itself = PathRef(os.path.basename(file), root, Origin(file))
        source = Source(Origin(file), wadinfo=itself, listed=listed, deutex=True)
        return Recipe(file, sources=(source,)), problems
    if not has_errors(problems):
        fix = "write a section such as [sprites], then one lump's name on each line"
        what, why = "it lists nothing", "there is nothing to build"
        problems.append(error(rules.BAD_RECIPE, what, Origin(file, 1), why=why, fix=fix))
    return Recipe(file), problems


def _entry(
    line: str, section: str, folder: str, origin: Origin, problems: list[Diagnostic]
) -> Listed:
    """The offsets may come before or after the file, and its `=` is optional."""
    kind = _SECTIONS[section][0]
    # In these sections DeuTex reads the entry's own file, `*` or not.
    repeat = line.endswith("*") and kind not in ("maps", "textures") and section != "tx_start"
    words = line.removesuffix("*").replace("=", " ").split()
    if not words:
        raise ValueError("the entry has no name")
    written, *rest = words
    name = upper_name(written[:NAME_LENGTH])
    if kind != "textures" and (fault := name_fault(name)):
        raise ValueError(fault)
    options = NO_OPTIONS
    if section == "tx_start" or (rest and section in _PICTURES):
        numbers = list(map(int, filter(_NUMBER.fullmatch, rest)))
        rest = list(filterfalse(_NUMBER.fullmatch, rest))
        if section == "tx_start" and numbers and numbers[0] > 0:  # the image stays as it is
            options = Options(format="keep", range="TX")
        elif section == "tx_start":
            options = Options(format="doom", range="TX", offset=_offset(numbers, origin, problems))
        elif offset := _offset(numbers, origin, problems):
            options = Options(offset=offset)
    if len(rest) > 1:
        raise ValueError(f"cannot make sense of `{' '.join(rest)[:60]}` after {name}")
    if len(written) > NAME_LENGTH and kind != "textures":
        problems.append(cut_name(written, origin))
    path = PathRef(rest[0] if rest else written.lower(), folder, origin)
    table = int(section[-1]) if kind == "textures" else 0
    # DeuTex writes a name as often as it is listed.
    return Listed(kind, path, name, options, duplicate=True, table=table, repeat=repeat)


def _offset(
    numbers: list[int], origin: Origin, problems: list[Diagnostic]
) -> tuple[int, int] | None:
    """A lone number is x. DeuTex picks whichever is missing or out of its range."""
    if len(numbers) > 2:
        raise ValueError(f"`{' '.join(map(str, numbers))[:60]}` is more than two offsets")
    offset = [UNSET, UNSET]
    for axis, each in enumerate(numbers):
        if abs(each) <= _MAX_OFFSET:
            offset[axis] = each
        elif each not in _NO_OFFSET:
            what = f"the offset {each} is ignored"
            why = f"as in DeuTex, the default stands in for one beyond {_MAX_OFFSET:,} either way"
            fix = "correct it, or give the `offset` in a wadpipe.yaml"
            problems.append(warning(rules.IGNORED_OFFSET, what, origin, why=why, fix=fix))
    x, y = offset
    return None if x == y == UNSET else (x, y)


def _no_section(line: str, where: Origin) -> Diagnostic:
    why = "as in DeuTex, what comes before the first section is skipped"
    fix = "put a section such as [sprites] above it, or start it with #"
    return warning(rules.LEFT_OUT, f"`{line[:60]}` is in no section", where, why=why, fix=fix)


def _skipped(section: str, where: Origin) -> Diagnostic:
    from difflib import get_close_matches

    what = f"the entries under [{section}] are left out"
    if section in _UNBUILT:
        why = "DeuTex extracts these, but skips them when it builds"
        fix = "to include them, list the original lumps as .lmp files under [lumps]"
        return warning(rules.LEFT_OUT, what, where, why=why, fix=fix)
    fix = suggestion(section, _SECTIONS)
    if get_close_matches(section, _SECTIONS, cutoff=0.8):  # a slip, not a place for notes
        return _mistake(f"unknown section [{section}]", where, fix)
    return warning(rules.LEFT_OUT, what, where, why="DeuTex too skips an unknown section", fix=fix)


def _mistake(what: str, where: Origin, fix: str) -> Diagnostic:
    why = "an entry that is not understood would be missing from the WAD"
    return error(rules.BAD_RECIPE, what, where, why=why, fix=fix)
