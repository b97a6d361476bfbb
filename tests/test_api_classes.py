"""What a modder's script does with pictures, texture tables and maps."""

import struct

import pytest
from PIL import Image

import wadpipe
from wadpipe import FormatError, Map, Picture, Placement, Texture, TextureTable, Wad


@pytest.fixture(scope="module")
def wad(freedoom2):
    return Wad.decode(freedoom2.read_bytes())


def test_an_image_gets_the_nearest_colours_and_its_holes():
    image = Image.frombytes("RGBA", (3, 1), bytes.fromhex("fefefeff 12345600 ff0000ff"))
    assert Picture.from_image(image, left=1, top=-2) == Picture(3, 1, 1, -2, b"\4\0\xb0", b"\1\0\1")


@pytest.mark.parametrize("mode", ["1", "L", "LA", "RGB", "CMYK", "HSV", "F"])
def test_any_mode_of_image_will_do(mode):
    assert Picture.from_image(Image.new("RGB", (1, 1), "white").convert(mode)).pixels == b"\4"


def test_a_picture_comes_back_from_pillow(wad):
    imp, playpal = Picture.decode(wad.find("TROOA1").data), wad.find("PLAYPAL").data
    image = imp.to_image(playpal)
    assert image.convert("RGBA").getchannel("A").tobytes() == imp.mask.replace(b"\1", b"\xff")
    assert Picture.from_image(image, playpal, left=imp.left, top=imp.top) == imp


@pytest.mark.parametrize(
    ("size", "keys"), [((0, 1), {}), ((1, 1), {"left": 40000}), ((1, 1), {"palette": b"abc"})]
)
def test_what_cannot_be_a_picture(size, keys):
    with pytest.raises(FormatError):
        Picture.from_image(Image.new("RGB", size), **keys)


def test_a_texture_table_adds_to_the_pnames_that_it_is_given():
    table = TextureTable((Texture("DOOR", 64, 72, (Placement("NEW", 3, -4),)),))
    lump, pnames = table.encode(b"\1\0\0\0OLD\0\0\0\0\0")
    assert pnames == b"\2\0\0\0OLD\0\0\0\0\0NEW\0\0\0\0\0"
    head = "01000000 08000000 444f4f5200000000 00000000 4000 4800 00000000 0100"
    assert lump == bytes.fromhex(f"{head} 0300 fcff 0100 00000000")
    assert TextureTable.decode(lump, pnames) == table


def test_a_games_texture_table_comes_back(wad):
    pnames = wad.find("PNAMES").data
    table = TextureTable.decode(wad.find("TEXTURE1").data, pnames)
    assert (table.find("startan3").width, table.find("NOTHING")) == (128, None)
    lump, again = table.encode(pnames)
    assert (TextureTable.decode(lump, again), again) == (table, pnames)


def test_an_edited_map_changes_only_there_and_passes_the_checks(wad, freedoom2, tmp_path):
    level = Map.decode(wad.lumps, "map01")
    level.things.append(level.things[0] | {"x": 1, "y": -2, "type": 3001, "angle": 90})
    made = Wad(level.encode())
    at = [each.name for each in wad.lumps].index("MAP01")
    old = Wad(wad.lumps[at : at + 11])
    for name in ("LINEDEFS", "SIDEDEFS", "SECTORS"):
        assert made.find(name) == old.find(name)
    things = made.find("THINGS").data
    assert things[:-2] == old.find("THINGS").data + struct.pack("<4h", 1, -2, 90, 3001)
    (tmp_path / "a.wad").write_bytes(made.encode())
    assert [
        x for x in wadpipe.check([tmp_path / "a.wad"], iwad=freedoom2) if x.level == "error"
    ] == []


def test_a_map_is_the_same_as_udmf(wad):
    level = Map.decode(wad.lumps)
    text = Map.decode(level.encode("udmf"))
    assert (text.name, text.format, text.linedefs) == ("MAP01", "udmf", level.linedefs)


@pytest.mark.parametrize(
    ("field", "value", "said"),
    [
        ("sector", 9999, "9999|9,999"),
        ("sector", "one", "whole number"),
        ("offsetx", None, "None"),
        ("texturetop", "FAR_TOO_LONG", "cannot hold"),
        ("texturetop", "\u65e5", "cannot hold"),
    ],
)
def test_a_bad_edit_is_refused(wad, field, value, said):
    level = Map.decode(wad.lumps)
    level.sidedefs[0][field] = value
    with pytest.raises(FormatError, match=said):
        level.encode()


def test_an_absent_map_or_an_unknown_word_is_refused(wad):
    with pytest.raises(FormatError, match="no map E1M1"):
        Map.decode(wad.lumps, "E1M1")
    with pytest.raises(FormatError, match="'quake'"):
        Map.decode(wad.lumps, game="quake")
