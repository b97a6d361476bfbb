"""Guess what a typo meant."""

from collections.abc import Iterable


def nearest(typo: str, choices: Iterable[str]) -> str | None:
    import difflib

    spellings = {choice.lower(): choice for choice in choices}
    found = difflib.get_close_matches(typo.lower()[:80], spellings, n=1, cutoff=0.55)
    return spellings[found[0]] if found else None


def suggestion(typo: str, choices: Iterable[str]) -> str:
    """A fix for a word that is not among the choices."""
    choices = list(choices)
    if guess := nearest(typo, choices):
        return f"did you mean `{guess}`?"
    return f"use one of: {', '.join(choices[:30])}{', ...' if len(choices) > 30 else ''}"
