import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.wads import between, read_wad
from wadpipe.checks.actors import Actors
from wadpipe.engine import limits
from wadpipe.engine.targets import BOOM, VANILLA
from wadpipe.formats.errors import LimitError
from wadpipe.formats.scripts.dehacked import Dehacked, as_read, decode_patch, encode_patch

PATCH = b"""Patch File for DeHackEd v3.0\r
# Thing 9\r
Thing 12 (Imp = fast)\r
ID # = 5000\r
Bits = SOLID+NOSECTOR\r
MBF21 Bits = 0x10\r
\r
Pointer 3 (Frame 9)\r
Codep Frame = 7\r
\r
frame 442\r
Sprite subnumber = 32770\r
\r
Weapon 1 (Pistol)\r
Firing frame = -1\r
\r
Text 8 10\r
one\r
linetwo\r
Thing \r
Text 4 4\r
TROOimps\r
[STRINGS]\r
E1TEXT = a \\\r
Thing 5 = b\r
\r
[SOUNDS]\r
pistol = zap\r
500 = new\r
\r
Thing 13\r
Speed = 8 units\r
"""


def test_every_kind_of_block():
    patch = Dehacked.decode(PATCH)
    assert patch.things == {12: {"id #": 5000, "bits": 8, "mbf21 bits": 16}, 13: {"speed": 8}}
    assert patch.frames == {442: {"sprite subnumber": 32770}}
    assert patch.weapons == {1: {"firing frame": -1}}
    assert patch.texts == {"ONE\nLINE": "TWO\nTHING ", "TROO": "IMPS"}
    assert list(patch.sections["STRINGS"]) == ["E1TEXT"]
    assert patch.renamed("SOUNDS", "PISTOL") == "ZAP"
    assert patch.renamed("SOUNDS", "", 500) == "NEW"
    assert patch.renamed("SPRITES", "TROO") == "IMPS"
    assert patch.renamed("SPRITES", "SARG") == "SARG"


def outline(sections):
    return [(x.kind, x.number, [(f.key, f.value) for f in x.fields]) for x in sections if x.kind]


def test_every_field_keeps_its_line():
    lines = PATCH.decode().split("\n")
    sections = decode_patch(PATCH)[1:]
    assert [lines[x.line - 1].strip() for x in sections] == [x.heading for x in sections]
    fields = [field for x in sections if x.kind != "text" for field in x.fields]
    assert len(fields) == 10
    assert all(lines[field.line - 1].startswith(field.key) for field in fields)
    assert outline(sections)[1] == ("pointer", 9, [("Codep Frame", "7")])
    assert sections[6].fields[0].string == "a Thing 5 = b"


def test_a_patch_is_written_as_it_was_read():
    sections = decode_patch(PATCH + b"\n[PARS]\npar 1  2 30 # fast\nPAR 7 90")
    assert outline(sections)[-1] == ("[pars]", None, [("1 2", "30"), ("7", "90")])
    assert outline(decode_patch(encode_patch(sections))) == outline(sections)


def test_a_block_ends_at_a_blank_line_and_nowhere_else():
    text = b"Thing 1\nThing 2\nMass = 1\n\nSpeed = 2\n\n[MUSIC]\n\nevil = good"
    assert outline(as_read(decode_patch(text))) == [
        ("thing", 1, []),
        ("thing", 1, [("Mass", "1")]),
        ("[music]", None, [("evil", "good")]),
    ]


def test_later_patches_win_field_by_field():
    patch = Dehacked.decode(b"Thing 1\nSpeed = 1\nMass = 2", b"Mass = 9\nThing 1\nSpeed = 3")
    assert patch.things == {1: {"speed": 3, "mass": 2}}


def test_an_oversized_patch_is_refused():
    with pytest.raises(LimitError):
        Dehacked.decode(bytes(limits.MAX_TEXT_BYTES + 1))


def test_the_stock_tables_use_only_frames_that_freedoom_has(freedoom2):
    names = [name for name, _ in between(read_wad(freedoom2), "S_START", "S_END")]
    drawn = {name[:5] for name in names} | {name[:4] + name[6] for name in names if len(name) > 6}
    used = Actors(Dehacked(), VANILLA).all_frames
    assert used <= drawn
    assert {"VILE]", "PLAYW", "CHGFB", "SHT2J", "TROOU"} <= used
    assert len(used) > 600


WORDS = st.sampled_from(
    [
        *(b"Thing ", b"Frame ", b"Text ", b"Weapon ", b"[SPRITES]", b"[", b"\n", b" = ", b"\\"),
        *(b"Next frame", b"Initial frame", b"Sprite number", b"Sprite subnumber", b"ID #"),
        *(b"0", b"1", b"-5", b" ", b"9" * 5000, b"0x", b"4294967295", b"\xb2"),
    ]
)


@given(st.lists(WORDS | st.binary(max_size=3), max_size=30), st.integers(0, len(PATCH)))
def test_damage_never_stops_the_reader_or_its_user(words, at):
    patch = Dehacked.decode(PATCH[:at] + b"".join(words) + PATCH[at:])
    assert all(isinstance(frame, str) for frame in Actors(patch, BOOM).all_frames)
