"""Phrases that many rules share."""

import re
from collections.abc import Iterable

_SHOWN = 8


def listed(items: Iterable[object], shown: int = _SHOWN) -> str:
    """Such as `A and B`, or `A, B, C and 4 more`."""
    words = [str(item) for item in dict.fromkeys(items)]
    if len(words) > shown:
        words[shown - 1 :] = [f"{len(words) - shown + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def named(noun: str, items: Iterable[object], shown: int = _SHOWN) -> str:
    """Such as `texture A`, or `textures A and B`."""
    distinct = list(dict.fromkeys(items))
    ending = "" if len(distinct) == 1 else "es" if noun.endswith("ch") else "s"
    return f"{noun}{ending} {listed(distinct, shown)}"


def others(count: int) -> str:
    """The tail of a message that names only the first of `count` like cases."""
    return f" (and {count - 1:,} more like it)" if count > 1 else ""


def quoted(file: str) -> str:
    """A file's name as it is typed in a command. Double quotes suit Windows and Unix alike."""
    return file if re.fullmatch(r"[\w.+-]+", file) else f'"{file}"'


def merge_cure(file: str, iwad: str) -> str:
    """The command that turns a partial WAD into one that plain -file loads."""
    mod, game = (path.replace("\\", "/").rpartition("/")[2] for path in (file, iwad))
    return f"`wadpipe merge {quoted(mod)} --iwad {quoted(game)} -o play.wad`"
