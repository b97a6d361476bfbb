"""Guess what a typo meant."""

from collections.abc import Iterable

_SHORTLIST = 30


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
