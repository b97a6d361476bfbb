"""Lay a mod's contents out as a WAD's lumps, with markers that its target really loads."""

from collections.abc import Sequence
from typing import NamedTuple

from wadpipe.layout.contents import Contents, Section
from wadpipe.model.diagnostic import Diagnostic, Origin
from wadpipe.model.directory import Directory, Entry
from wadpipe.model.mod import Mod
from wadpipe.model.recipe import Recipe
from wadpipe.model.report import Explained


class LaidOut(NamedTuple):
    directory: Directory
    diagnostics: Sequence[Diagnostic]
    borrowed: list[Explained]  # the report's rows


def lay_out(mod: Mod, recipe: Recipe, file: str) -> LaidOut:
    contents, origin = Contents(mod, recipe), Origin(recipe.file)
    entries: list[Entry] = []
    for section in contents.sections:
        starts, ends = _markers(section, contents.complete, mod.whole_game)
        entries += [Entry(name, b"", origin) for name in starts]
        for x in section.resources:
            about = x.origin, x.kind, x.origin.file == mod.iwad
            entries.append(Entry(x.name, x.data, *about, x.converted, excerpts=x.excerpts))
            entries += [Entry(lump.name, lump.data, *about) for lump in x.members]
        entries += [Entry(name, b"", origin) for name in ends]
    texture_origins = {name: each.origin for name, each in mod.own("textures").items()}
    directory = Directory(file, entries, "IWAD" if mod.whole_game else "PWAD", texture_origins)
    return LaidOut(directory, contents.diagnostics, contents.borrowed)


def _markers(section: Section, complete: bool, whole_game: bool) -> tuple[list[str], list[str]]:
    match section.kind:
        case "patches" | "flats" if whole_game:
            # An IWAD's sub-ranges. No engine reads them, but old editors insist on them.
            x = "P" if section.kind == "patches" else "F"
            ends = ("1_END", "2_START", "2_END", "3_START", "3_END", "_END")
            return [f"{x}_START", f"{x}1_START"], [x + end for end in ends]
        case "flats":
            # Vanilla resolves each marker alone, so F_END stretches the IWAD's range over ours.
            return ["F_START" if complete else "FF_START"], ["F_END"]
    prefixes = {"sprites": "S" if complete else "SS", "patches": "PP", "colormaps": "C"}
    prefix = prefixes.get(section.kind, section.range)
    return ([f"{prefix}_START"], [f"{prefix}_END"]) if prefix else ([], [])
