"""Text files as editors save them."""

import math
import re

# Latin-1 takes the five bytes that Windows-1252 lacks, which other countries' ANSI uses.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]


def decode_text(data: bytes) -> str:
    """Read any of the encodings that Notepad saves, with any line ends, as text with LF."""
    from charset_normalizer import from_bytes  # a build with nothing to do reads no text

    # With so small a sample it judges no language, and takes the first encoding that fits the
    # whole. Left to judge, it reads some short lines of valid UTF-8 as Windows-1252.
    matches = from_bytes(
        data,
        cp_isolation=_ENCODINGS,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    )
    text = str(matches.best())
    # DOS editors end a file with Ctrl-Z.
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def quoted_words(line: str) -> list[str]:
    """The words of a line of a DoomTools file, where "double quotes" hold one together."""
    return [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|(\S+)', line)]


def printable(text: str) -> str:
    """Spell out control codes, so that a name from a file cannot drive the terminal."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def plain_punctuation(text: str) -> str:
    """With a word processor's quotes and dashes as the ASCII ones that the game's fonts have."""
    text = re.sub("[\u2018-\u201b]", "'", re.sub("[\u201c-\u201f\xab\xbb]", '"', text))
    return re.sub("[\u2010-\u2015\u2212]", "-", text)
