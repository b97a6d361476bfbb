"""Whether the text between two levels fits on the screen, in the mod's font (F_TextWrite)."""

from collections.abc import Iterator

from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.lines import LineFault, quote
from wadpipe.engine.games.doom_lumps import SCREEN
from wadpipe.formats.sniff import picture_header
from wadpipe.model import rules

_MARGIN, _ROW, _SPACE = 10, 11, 4


def story_faults(mod: CheckedMod, line: int, text: str, *, can_kill: bool) -> Iterator[LineFault]:
    font = mod.derive(_font)
    for number, row in enumerate(text.upper().split("\n")):
        letters = [font[letter] for letter in row if letter in font]
        width = sum(x for x, _ in letters) + _SPACE * (len(row.rstrip()) - len(letters))
        if letters and _MARGIN + _ROW * number + max(y for _, y in letters) > SCREEN[1]:
            what = f"has a text that runs off the bottom of the screen at its row {number + 1}"
            why = "Chocolate Doom quits when it comes to draw that row, and ports do not show it"
            yield LineFault(rules.LONG_TEXT, line, what, why, "shorten the text", mild=not can_kill)
            return
        if letters and _MARGIN + width > SCREEN[0]:
            what = f"has a text whose row {quote(row)} is too wide for the screen"
            why = "vanilla Doom draws no more of the text, and ports may cut off the row"
            yield LineFault(rules.LONG_TEXT, line, what, why, "break the row sooner", mild=True)
            return


def _font(mod: CheckedMod) -> dict[str, tuple[int, int]]:
    """Each letter's width, and how far it reaches below its row's top."""
    found = {chr(x): picture_header(mod.data(f"STCFN{x:03}") or b"") for x in range(33, 96)}
    return {letter: (x.width, x.height - x.top) for letter, x in found.items() if x}
