import json
import zlib

from support import wads
from support.cli import wadpipe
from support.tiny_mod import tiny_mod


def listed(tmp_path, lumps):
    path = wads.write_wad(tmp_path / "a.wad", lumps)
    return json.loads(wadpipe("ls", path, "--json").stdout)["lumps"]


def test_every_entry_is_listed_in_order_with_its_details(tmp_path):
    lumps = [*tiny_mod(), ("dehacked", b"x\n")]
    rows = listed(tmp_path, lumps)
    assert [(x["name"], x["size"], x["crc32"]) for x in rows] == [
        (name, len(data), f"{zlib.crc32(data):08x}") for name, data in lumps
    ]
    found = {row["name"]: (row["kind"], row["details"]["text"]) for row in rows}
    assert found["MAP01"] == ("maps", "Doom format")
    assert found["THINGS"] == ("maps", "of MAP01, 2 things")
    assert found["TEXTURE1"] == ("lumps", "4 textures")
    assert found["DSPISTOL"] == ("sounds", "0.46 s, 11025 Hz")
    assert found["DPPISTOL"] == ("sounds", "PC speaker, 0.50 s")
    assert found["D_RUNNIN"] == ("music", "MUS, 0.50 s")
    assert found["SS_START"] == found["FF_END"] == ("marker", "")
    assert found["RED"] == ("patches", "8 x 8")
    assert found["STONE"] == ("flats", "64 x 64")
    assert found["dehacked"] == ("lumps", "text, 1 line")
    assert next(row["details"] for row in rows if row["name"] == "TROOA1") == {
        "format": "picture",
        "text": "4 x 3, offset 2, 3",
        "width": 4,
        "height": 3,
        "offset": [2, 3],
    }


def test_map_formats_and_stray_markers(tmp_path):
    hexen = wads.room("MAP02", BEHAVIOR=b"ACS\0", THINGS=bytes(40))
    udmf = [("MAP03", b""), ("TEXTMAP", b""), ("S_END", b""), ("ENDMAP", b"")]
    rows = listed(tmp_path, [("F_END", b""), *hexen, *udmf, ("TX_END", b""), ("LAST", b"\1")])
    found = {row["name"]: (row["kind"], row["details"]["text"]) for row in rows}
    assert found["F_END"] == ("marker", "")
    assert found["MAP02"] == ("maps", "Hexen format")
    assert found["THINGS"] == ("maps", "of MAP02, 2 things")
    assert found["MAP03"] == ("maps", "UDMF format")
    assert found["S_END"] == ("maps", "of MAP03")
    assert found["LAST"] == ("lumps", "data")


def test_content_is_described_wherever_it_is(tmp_path):
    media = [(name, dict(tiny_mod())[name]) for name in ("DSPISTOL", "DPPISTOL", "M_DOOM")]
    rows = listed(tmp_path, [*wads.ranged("DS", media), ("ROAR", b"\xff\xfb\x90\0" + bytes(413))])
    assert [(x["kind"], x["details"]["text"]) for x in rows if x["size"]] == [
        ("sounds", "0.46 s, 11025 Hz"),
        ("sounds", "PC speaker, 0.50 s"),
        ("graphics", "4 x 3"),
        ("sounds", "MP3"),
    ]


def test_a_damaged_lump_is_listed_with_the_reason(tmp_path):
    [row] = listed(tmp_path, [("DSBAD", b"\3\0\x11\x2b\xff\0\0\0")])
    assert row["details"]["text"] == "unreadable: the header promises 255 samples, but 0 follow"


def test_a_whole_iwad(freedoom2):
    _, *lines = wadpipe("ls", freedoom2).stdout.splitlines()
    assert [line.split()[0] for line in lines] == [name for name, _ in wads.read_wad(freedoom2)]
    assert not [line for line in lines if "unreadable" in line]


def test_names_cannot_drive_the_terminal(tmp_path):
    names = ["\x1b[2J", "\x9b31m", "A\rB\nC", "\x07\x08"]
    a = wads.write_wad(tmp_path / "a.wad", [(name, b"\1") for name in names])
    b = wads.write_wad(tmp_path / "b.wad", [(name, b"\2") for name in names])
    for args, status in (("ls", a), 0), (("diff", a, b), 1):
        text = wadpipe(*args, status=status).stdout
        assert "\\x1b[2J" in text
        assert len(text.splitlines()) == len(names) + 1
        text += wadpipe(*args, "--json", status=status).stdout
        assert text.replace("\n", "").isprintable()


def test_a_file_that_is_no_wad_gets_an_error(tmp_path):
    (tmp_path / "a.wad").write_text("hello")
    for args in ("ls",), ("diff", "a.wad"), ("preview", "-o", "a.html"):
        done = wadpipe(*args, "a.wad", cwd=tmp_path, status=1)
        assert "error[bad-file]" in done.stderr
        assert not done.stdout
    assert not (tmp_path / "a.html").exists()
