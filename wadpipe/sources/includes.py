"""Gather a script and the files that it includes, for an outside compiler."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from wadpipe.convert.programs import numbered
from wadpipe.formats.wad import Lump
from wadpipe.sources.inputs import Inputs
from wadpipe.sources.paths import join, locate


class Include(NamedTuple):
    span: tuple[int, int]  # of the name in the script, with any quotes
    path: str


def find_include(name: str, folders: Iterable[str], inputs: Inputs) -> str | None:
    """A path that works on Windows, in another letter case or with backslashes, works anywhere."""
    for folder in folders:
        path = locate(inputs, join(inputs, folder, re.sub(r"\\+", "/", name)))
        if path and inputs.probe(path) == "file":
            return path
    return None


def gather(
    script: str, read: Callable[[str], tuple[bytes, Iterable[Include]]], suffix: str
) -> tuple[Lump, ...]:
    """The files, named by their paths. They include each other by their places in this list.

    The compiler then sees only what the cache's key holds. An include that `read` does not find
    stays as it is: it may be built in, and only the compiler knows if an #ifdef passes over it.
    """
    paths, numbers, files = [script], {script: 0}, []
    for path in paths:  # which grows
        data, includes = read(path)
        pieces, at = [], 0
        for (start, end), included in includes:
            if included not in numbers:
                numbers[included] = len(paths)
                paths.append(included)
            name = numbered(numbers[included], included, suffix)
            pieces += [data[at:start], f'"{name}"'.encode()]
            at = end
        files.append(Lump(path, b"".join([*pieces, data[at:]])))
    return tuple(files)
