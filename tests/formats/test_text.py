"""Text reads the same however Notepad saved it."""

import codecs
import random

import pytest

from wadpipe.formats.text import decode_text
from wadpipe.model.diagnostic import WadpipeError
from wadpipe.sources.project import as_text

WESTERN = ["title: ", "Décor", "Größe", "“Hell”", "—", "©", "™", "€5", "½", "\n", "\x1b", "# a"]
OTHER = ["Привет", "日本語", "Łódź", "😀", "╔══╗", "coding: latin-1"]
SAVED_AS = {
    "UTF-8": (b"", "utf-8"),
    "UTF-8 with BOM": (codecs.BOM_UTF8, "utf-8"),
    "UTF-16 LE": (codecs.BOM_UTF16_LE, "utf-16-le"),
    "UTF-16 BE": (codecs.BOM_UTF16_BE, "utf-16-be"),
    "ANSI": (b"", "cp1252"),
}


@pytest.mark.parametrize("choice", SAVED_AS)
def test_any_short_text_comes_back(choice):
    mark, encoding = SAVED_AS[choice]
    words = WESTERN if choice == "ANSI" else WESTERN + OTHER
    rng = random.Random(1)
    for _ in range(500):
        text = " ".join(rng.choices(words, k=rng.randrange(5)))
        assert decode_text(mark + text.replace("\n", "\r\n").encode(encoding)) == text


def test_a_comment_in_another_countrys_ansi_spoils_nothing_else():
    assert decode_text("# 壁。\r\nA 8 8\x1a".encode("cp932")).endswith("\nA 8 8")


@pytest.mark.parametrize("data", [b"a\0b\0", b"\xff\xfea\0b", b"\xef\xbb\xbfcaf\xe9"])
def test_text_in_no_one_encoding_is_refused(data):
    with pytest.raises(WadpipeError, match="not all in one encoding"):
        as_text(data, "wadpipe.yaml")
