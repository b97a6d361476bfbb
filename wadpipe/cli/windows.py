"""What a shell does to a command line elsewhere, and Windows leaves to each program."""

import os
import re
import sys
from itertools import pairwise

import click

from wadpipe.model import rules
from wadpipe.model.diagnostic import WadpipeError, error

_INPUT_OPTIONS = ("--iwad", "--engine")


def arguments() -> list[str]:
    r"""Windows takes the end of "C:\mod\" for a quote in the name, which no name can hold."""
    words = sys.argv[1:]
    if sys.platform == "win32" and any('"' in word for word in words):
        import ctypes

        command_line = ctypes.windll.kernel32.GetCommandLineW
        command_line.restype = ctypes.c_wchar_p
        return split(command_line())[len(sys.orig_argv) - len(words) :]
    # Explorer gives no words for a double-click, and one for a folder that is dropped on the icon.
    is_bare = not words or (len(words) == 1 and os.path.isabs(words[0]))
    return ["serve", *words] if is_bare and _has_own_window() else words


def _has_own_window() -> bool:
    """Whether wadpipe.exe and the Python that it starts share their console with no shell."""
    if sys.platform != "win32":
        return False
    import ctypes

    processes = (ctypes.c_uint32 * 3)()
    count: int = ctypes.windll.kernel32.GetConsoleProcessList(processes, len(processes))
    return count == 2 and os.path.basename(sys.argv[0]).lower() == "wadpipe.exe"


def split(line: str) -> list[str]:
    """The words of a command line in which a backslash never escapes a closing quote."""
    return [x.replace('"', "") for x in re.findall(r'(?:"[^"]*"{0,2}|\\"|[^ \t"])+', line)]


def expand_inputs(command: click.Command, words: list[str]) -> list[str]:
    """Replace each input that has `*` or `?` with what it matches."""
    if command.name == "init":  # its argument is an output
        return words
    if command.name == "play" and "--" in words:  # the rest is the engine's
        end = words.index("--")
        return expand_inputs(command, words[:end]) + words[end:]
    options = (x for x in command.params if isinstance(x, click.Option) and not x.is_flag)
    takes_value = {name for option in options for name in option.opts}
    expanded = []
    for before, word in pairwise(["", *words]):
        if before in _INPUT_OPTIONS:
            expanded += (found := _matches(word))
            if len(found) > 1:
                raise click.UsageError(f"{before} takes one file, and {word} matches {len(found)}")
        else:
            expanded += [word] if before in takes_value or word[:1] == "-" else _matches(word)
    return expanded


def _matches(word: str) -> list[str]:
    drive, path = os.path.splitdrive(word)  # the mark in \\?\C: is no wildcard
    if "*" not in path and "?" not in path:
        return [word]
    import glob

    if not (found := glob.glob(drive + path.replace("[", "[[]"), recursive=True)):
        why, fix = "the work needs its inputs", "check the pattern, and the current folder"
        raise WadpipeError(
            error(rules.MISSING_FILE, "no file matches this", word, why=why, fix=fix)
        )
    # In the order in which NTFS lists them, on any disk. No name may pass for a flag.
    found.sort(key=lambda name: (name.upper().split(os.sep), name))
    return [os.path.join(".", name) if name.startswith("-") else name for name in found]
