import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.wads import between, read_wad
from wadpipe.checks.actors import Actors
from wadpipe.engine import limits
from wadpipe.engine.targets import Target
from wadpipe.formats.errors import LimitError
from wadpipe.formats.scripts.dehacked import Dehacked

PATCH = b"""Patch File for DeHackEd v3.0\r
# Thing 9\r
Thing 12 (Imp = fast)\r
ID # = 5000\r
Bits = SOLID+NOSECTOR\r
MBF21 Bits = 0x10\r
\r
Pointer 3 (Frame 9)\r
Codep Frame = 7\r
frame 442\r
Sprite subnumber = 32770\r
Weapon 1 (Pistol)\r
Firing frame = -1\r
Text 8 10\r
one\r
linetwo\r
Thing \r
Text 4 4\r
TROOimps\r
[STRINGS]\r
E1TEXT = a \\\r
Thing 5 = b\r
[SOUNDS]\r
pistol = zap\r
500 = new\r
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


def test_later_patches_win_field_by_field():
    patch = Dehacked.decode(b"Thing 1\nSpeed = 1\nMass = 2", b"Mass = 9\nThing 1\nSpeed = 3")
    assert patch.things == {1: {"speed": 3, "mass": 2}}


def test_an_oversized_patch_is_refused():
    with pytest.raises(LimitError):
        Dehacked.decode(bytes(limits.MAX_TEXT_BYTES + 1))


def test_the_stock_tables_use_only_frames_that_freedoom_has(freedoom2):
    names = [name for name, _ in between(read_wad(freedoom2), "S_START", "S_END")]
    drawn = {name[:5] for name in names} | {name[:4] + name[6] for name in names if len(name) > 6}
    used = Actors(Dehacked(), Target.VANILLA).all_frames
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
    assert all(isinstance(frame, str) for frame in Actors(patch, Target.BOOM).all_frames)
