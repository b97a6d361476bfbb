"""DeuTex's texture definitions: `NAME width height`, then one `* PATCH x y` for each patch."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from wadpipe.engine.limits import MAX_MISTAKES
from wadpipe.formats.names import NAME_LENGTH, name_fault, upper_name
from wadpipe.formats.textures import Placement, Texture


class Definition(NamedTuple):
    texture: Texture
    line: int


class Mistake(NamedTuple):
    line: int
    what: str


def uncommented(line: str) -> str:
    """A line of a DeuTex file without its comment. A `#` inside a word is part of a name."""
    if "#" in line or "//" in line:
        line = re.split(r"(?:^|\s)(?:#|//)", line, maxsplit=1)[0]
    return line.partition(";")[0].strip()


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """DeuTex reads words, not lines, so a patch may follow on the same line."""
    for number, raw in enumerate(text.split("\n"), 1):
        line = uncommented(raw)
        parts = re.split(r"\s+(?=\*)", line) if line.find("*", 1) > 0 else [line]
        yield from ((number, part) for part in parts if part)


def parse_textures(
    text: str, on_cut: Callable[[str, int], None] | None = None
) -> tuple[list[Definition], list[Mistake]]:
    """With `on_cut`, a long name is cut as DeuTex cuts it, and reported there with its line."""
    groups: list[tuple[int, tuple[str, int, int] | None, list[Placement]]] = []
    mistakes: list[Mistake] = []
    for number, line in _statements(text):
        if len(mistakes) >= MAX_MISTAKES:
            break
        is_patch = line.startswith("*")
        words = line.removeprefix("*").split()
        if on_cut and words and len(words[0]) > NAME_LENGTH:
            on_cut(words[0], number)
            words[0] = words[0][:NAME_LENGTH]
        try:
            row = _row(words, is_patch)
        except ValueError as fault:
            mistakes.append(Mistake(number, str(fault)))
            row = None
        if not is_patch:
            groups.append((number, row, []))
        elif not groups:
            mistakes.append(Mistake(number, "a patch line comes before any texture"))
        elif row:
            groups[-1][2].append(Placement(*row))
    found = [Definition(Texture(*row, tuple(patches)), at) for at, row, patches in groups if row]
    return found, mistakes


def _row(words: list[str], is_patch: bool) -> tuple[str, int, int]:
    shape = "* PATCH x y" if is_patch else "NAME width height"
    if len(words) != 3 or not all(re.fullmatch(r"[-+]?[0-9]{1,9}", word) for word in words[1:]):
        raise ValueError(f"expected `{shape}`, found `{' '.join(words)[:60]}`")
    name, a, b = upper_name(words[0]), int(words[1]), int(words[2])
    if fault := name_fault(name):
        raise ValueError(fault)
    lowest = -(2**15) if is_patch else 1
    if not (lowest <= a < 2**15 and lowest <= b < 2**15):
        raise ValueError(f"the numbers for {name}, {a} and {b}, must be from {lowest} to 32767")
    return name, a, b


def format_textures(textures: Iterable[Texture]) -> str:
    """The text has no place for `Texture.flags`, nor for a name with a space or a semicolon."""
    lines = ["; NAME width height", "; * PATCH x y"]
    for each in textures:
        lines.append(f"{each.name:<12}{each.width:>5} {each.height:>5}")
        lines += [f"*   {p.patch:<8}{p.x:>5} {p.y:>5}" for p in each.patches]
    return "\n".join(lines) + "\n"
