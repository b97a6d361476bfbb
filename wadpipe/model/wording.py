"""Phrases that many messages share: lists, counts, and guesses at what a typo meant."""

import re
from collections.abc import Iterable

_SHOWN = 8
_SHORTLIST = 30


def listed(items: Iterable[object], shown: int = _SHOWN) -> str:
    """Such as `A and B`, or `A, B, C and 4 more`."""
    words = [str(item) for item in dict.fromkeys(items)]
    if len(words) > shown:
        words[shown - 1 :] = [f"{len(words) - shown + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def some(names: Iterable[str], between: str = ", ", shown: int = _SHOWN) -> str:
    """The first few, and how many more there are."""
    every = list(names)
    more = f" and {len(every) - shown:,} more" if len(every) > shown else ""
    return between.join(every[:shown]) + more


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def clock(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds < 60 else "{}:{:02}".format(*divmod(round(seconds), 60))


def named(noun: str, items: Iterable[object], shown: int = _SHOWN) -> str:
    """Such as `texture A`, or `textures A and B`."""
    distinct = list(dict.fromkeys(items))
    ending = "" if len(distinct) == 1 else "es" if noun.endswith("ch") else "s"
    return f"{noun}{ending} {listed(distinct, shown)}"


def runs(numbers: Iterable[int]) -> str:
    """Rising numbers, such as `0 to 5, 7 and 8`."""
    groups: list[list[int]] = []
    for number in numbers:
        if not groups or groups[-1][-1] != number - 1:
            groups.append([])
        groups[-1].append(number)
    words = [word for x in groups for word in ([f"{x[0]} to {x[-1]}"] if x[2:] else map(str, x))]
    return listed(words, len(words))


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


def nearest(typo: str, choices: Iterable[str]) -> str | None:
    import difflib

    typo = typo.lower()[:80]
    spellings = {choice.lower(): choice for choice in choices}
    # difflib would take minutes over a thousand missing files in a folder of a thousand.
    pairs = {typo[at : at + 2] for at in range(len(typo) - 1)}
    likely = sorted(spellings, key=lambda word: -sum(map(word.__contains__, pairs)))[:_SHORTLIST]
    found = difflib.get_close_matches(typo, likely, n=1, cutoff=0.55)
    return spellings[found[0]] if found else None


def suggestion(typo: str, choices: Iterable[str]) -> str:
    """A fix for a word that is not among the choices."""
    choices = list(choices)
    if guess := nearest(typo, choices):
        return f"did you mean `{guess}`?"
    return f"use one of: {', '.join(choices[:30])}{', ...' if len(choices) > 30 else ''}"
