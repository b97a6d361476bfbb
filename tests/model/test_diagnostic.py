from msgspec import msgpack

from wadpipe.cli.output import json_rows
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, Remedy, error, setting

PLACE = Origin("wall.png").of_lump("WALL")
FIX = ("crop it", setting("target", "boom"))
FOUND = error(rules.TALL_PICTURE, "too tall", PLACE, why="it wraps", fix=FIX, subjects=["WALL"])
WORDS = (
    "tall-picture",
    "too tall",
    "wall.png (WALL)",
    "it wraps",
    "crop it, or set `target: boom`",
)


def test_a_finding_keeps_its_place_and_remedies():
    stored = msgpack.decode(msgpack.encode(FOUND), type=Diagnostic)
    assert stored.place == Origin("wall.png", lump="WALL")
    assert stored.remedies == (Remedy("crop it"), Remedy("set `target: boom`", "target", "boom"))
    assert stored.subjects == ("WALL",)
    assert stored.sets("target")
    assert not stored.with_fix("set `target: boom`").sets("target")


def test_findings_with_the_same_words_are_equal():
    plain = Diagnostic(*WORDS, "error")
    assert (plain == FOUND, plain != FOUND, len({plain, FOUND})) == (True, False, 1)
    assert Diagnostic(*WORDS, "note") != FOUND


def test_json_shows_only_the_words():
    keys = ("rule", "what", "where", "why", "fix", "level")
    assert json_rows([FOUND]) == [dict(zip(keys, (*WORDS, "error"), strict=True))]
