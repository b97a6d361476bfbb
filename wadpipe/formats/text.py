"""Text files as editors save them."""

import codecs
import re

from wadpipe.formats.errors import FormatError

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # first, as it begins with UTF-16's mark
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def _encoding(data: bytes) -> str | None:
    for mark, encoding in _BOMS:
        if data.startswith(mark):
            return encoding
    head = data[:64]
    if len(head) >= 2 and (head[0] == 0) != (head[1] == 0):
        return "utf-16-le" if head[0] else "utf-16-be"
    return None


def decode_text(data: bytes) -> str:
    """Read UTF-8, UTF-16, UTF-32 or Windows-1252, with any line ends, as text with LF."""
    encoding = _encoding(data)
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        if encoding:
            raise FormatError(f"the text is not valid {encoding} at byte {error.start}") from None
        text = data.decode("cp1252", "replace")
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
