"""The rule about COMPLVL's own text. What the maps need of it is in `maps.boom`."""

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import Findings, check, violation
from wadpipe.engine.complevels import COMPLEVELS, complvl_word, meant_word
from wadpipe.model import rules


@check(reads.others)
def text(mod: CheckedMod) -> Findings:
    if (at := mod.plain("COMPLVL")) is None or complvl_word(data := mod.entries[at].data):
        return
    meant = meant_word(data)
    yield violation(
        rules.BAD_COMPLVL,
        f"COMPLVL holds {data[:20].decode('latin-1')!a}, which the ports do not know",
        mod.where(at),
        why="they ignore it, and play by whatever rules the player has set",
        fix=f"set `complevel: {meant}` in the recipe, or save just the word {meant}, with no "
        "space, line end or byte order mark"
        if meant
        else f"save just one of these words, with no line end: {', '.join(COMPLEVELS)}",
    )
