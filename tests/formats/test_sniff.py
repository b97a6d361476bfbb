import subprocess
import sys

import pytest

from wadpipe.formats.sniff import audio_format, looks_like, loose_kind, raw_shape, signature

PICTURE = bytes.fromhex("0100 0100 0000 0000 0c000000 0001 070707 ff")
SOUND = bytes.fromhex("0300 112b 02000000 7f81")
BARE_MP3 = b"\xff\xfb\x90\x00".ljust(417, b"\0")
S3M = bytes(44) + b"SCRM" + bytes(60)


@pytest.mark.parametrize(
    ("name", "data", "kind"),
    [
        ("M_DOOM", PICTURE, "graphics"),
        ("M_DOOM", b"\x89PNG\r\n\x1a\n....", "graphics"),
        ("DEMO1", PICTURE, "lumps"),
        ("TITLE", PICTURE.ljust(64000, b"\0"), "lumps"),
        ("GLDHIT", SOUND, "sounds"),
        ("DPPISTOL", b"\0\0\1\0\x20", "sounds"),
        ("DSPISTOL", BARE_MP3, "sounds"),
        ("FLOOR", BARE_MP3.ljust(4096, b"\0"), "lumps"),
        ("D_RUNNIN", b"OggS....", "music"),
        ("THEME", S3M, "music"),
        ("CREDITS", b"Made by us", "lumps"),
        ("D_EMPTY", b"", "lumps"),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_the_kind_of_a_loose_lump(name, data, kind):
    assert loose_kind(name, data) == kind


def test_weak_marks_count_only_in_audio():
    assert [signature(x) for x in (BARE_MP3, S3M)] == [None, None]
    assert [audio_format(x) for x in (BARE_MP3, S3M)] == ["mp3", "module"]


def test_a_flac_may_start_with_a_tag():
    assert signature(b"ID3\4\0\0\0\0\0\2..fLaC") == "flac"


def test_a_small_flat_is_known_only_in_its_place():
    assert raw_shape("flats", "TINY", bytes(256)) == (16, 16)
    assert not looks_like("flats", bytes(256))
    assert looks_like("flats", bytes(128 * 128))


def test_the_tables_import_without_numpy_or_pillow():
    modules = "formats.sniff", "formats.maps.records", "convert.importers"
    script = "".join(f"import wadpipe.{x}\n" for x in modules)
    script += "import sys; sys.exit('numpy' in sys.modules or 'PIL' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
