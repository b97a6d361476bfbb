"""A DoomMake project's properties, and the WadMerge runs that its doommake.script asks for.

That script is a program. Only its `#define`s and the arguments of its `wadmerge` calls are read.
"""

import re
from collections.abc import Iterator, Mapping

from msgspec import Struct

PROPERTIES = ("doommake.project.properties", "doommake.properties")  # the later one wins

# What an argument stands for, by the words in it, so that `getMyPatchFile("a")` is known too.
# Each has the property that sets it, and its default. The first that fits counts.
_ARGUMENTS = {
    "builddir": ("dir.build", "build"),
    "sourcedir|srcdir": ("dir.src", "src"),
    "patchsource": ("file.patch.src", "decohack.dh"),
    "patch": ("file.patch", "dehacked.deh"),
    "maptex": ("file.maptex", "maptex.wad"),
    "assets?wad": ("file.assets", "assets.wad"),
    "maps?wad": ("file.maps", "maps.wad"),
    "textures?wad": ("file.textures", "textures.wad"),
    "editor": ("file.editor", "editor-assets.wad"),
}
_DEFAULTS = dict(_ARGUMENTS.values()) | {"project.name": "project"}
_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = re.compile(rf"({_STRING}|`[^`]*`)|//[^\n]*|/\*.*?\*/", re.DOTALL)
_CALL = re.compile(r"\bwadmerge\s*\(([^\[;]*?),\s*\[([^;]*)\]\s*\)", re.IGNORECASE)
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}


class Settings(Struct, frozen=True):
    properties: Mapping[str, str]
    defines: Mapping[str, str]

    def __getitem__(self, key: str) -> str:
        value = self.properties.get(f"doommake.{key}") or _DEFAULTS.get(key, "")
        return value.replace("\\", "/")

    def source(self, define: str, default: str) -> str:
        """A folder of the sources. Old templates define the whole path, and later ones its end."""
        path = self.defines.get(define, default)
        return self["dir.src"] + path if path.startswith("/") else path

    def built(self, key: str) -> str:
        return f"{self['dir.build']}/{self[key]}"


class Run(Struct, frozen=True):
    script: str  # empty if only running the program would tell
    arguments: tuple[str, ...]


def parse_properties(text: str) -> dict[str, str]:
    """Java's format: `key=value`, with backslash escapes and continued lines."""

    def unescaped(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPES.get(code, code)

    text = re.sub(r"(?m)^[ \t]*[#!].*", "", text)
    text = re.sub(r"(?<!\\)((?:\\\\)*)\\\n[ \t]*", r"\1", text)
    pairs = re.findall(r"(?m)^[ \t]*([^\s=:]+)[ \t]*[=:]?[ \t]*(.*?)[ \t]*$", text)
    return {key: re.sub(r"\\(u[0-9a-fA-F]{4}|.)", unescaped, value) for key, value in pairs}


def without_comments(text: str) -> str:
    return _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)


def find_defines(code: str) -> dict[str, str]:
    return dict(re.findall(r'(?m)^[ \t]*#define[ \t]+(\w+)[ \t]+"([^"\n]*)"', code))


def find_includes(code: str) -> list[str]:
    return re.findall(r'(?m)^[ \t]*#include[ \t]+"([^"\n]*)"', code)


def find_runs(code: str, settings: Settings) -> Iterator[Run]:
    for script, arguments in _CALL.findall(code):
        path = _text(re.sub(r"^\s*file\s*\((.*)\)\s*$", r"\1", script), settings) or ""
        yield Run(path, tuple(_argument(each, settings) for each in _split(arguments, ",")))


def find_programs(code: str) -> Iterator[tuple[int, str]]:
    """The lines on which the script runs something of its own, apart from the game."""
    function = ""
    for number, line in enumerate(code.split("\n"), 1):
        if found := re.search(r"\b(?:function|entry)\s+(\w+)", line):
            function = found[1]
        call = re.search(r"(?i)\b(exec|wadscript)\s*\(", line)
        if call and not function.lower().startswith("dorun"):
            yield number, call[1]


def _split(code: str, separator: str) -> list[str]:
    """At the separators that are outside brackets and quotes."""
    parts, depth = [""], 0
    for token in re.findall(rf"{_STRING}|.", code, re.DOTALL):
        depth += (token == "(") - (token == ")")
        if token == separator and not depth:
            parts.append("")
        else:
            parts[-1] += token
    return [part.strip() for part in parts if part.strip()]


def _text(code: str, settings: Settings) -> str | None:
    code = code.strip()
    return code[1:-1] if re.fullmatch(_STRING, code) else settings.defines.get(code)


def _argument(code: str, settings: Settings) -> str:
    def value(term: str) -> str:
        if (text := _text(term, settings)) is not None:
            return text
        name = term.partition("(")[0].strip().lower()
        if name in ("getprojectwad", "getprojectname"):
            return settings["project.name"] + ".wad" * name.endswith("wad")
        keys = (key for words, (key, _) in _ARGUMENTS.items() if re.search(words, name))
        return settings[next(keys, "")] or f"<{term}>"

    return "".join(map(value, _split(code, "+")))
