"""The text file that the /idgames archive wants beside each upload: its template and layout."""

import re
import textwrap
from collections.abc import Iterator, Mapping

from wadpipe.formats.text import decode_text, printable

# The template's fields in their order, by section. The first two sections have no heading.
# Version, Other files, How to run and Built with are wadpipe's own.
_SECTIONS = (
    ("", ("Archive Maintainer", "Update to", "Advanced engine needed", "Primary purpose")),
    (
        "",
        (
            *("Title", "Filename", "Version", "Release date", "Author", "Email Address"),
            *("Other Files By Author", "Misc. Author Info", "Description", "Additional Credits to"),
        ),
    ),
    (
        "What is included",
        (
            *("New levels", "Sounds", "Music", "Graphics", "Dehacked/BEX Patch", "Demos", "Other"),
            *("Other files", "Other files required"),
        ),
    ),
    (
        "Play Information",
        (
            *("Game", "Map #", "Single Player", "Cooperative 2-4 Player", "Deathmatch 2-4 Player"),
            *("Other game styles", "Difficulty Settings", "How to run"),
        ),
    ),
    (
        "Construction",
        (
            *("Base", "Build Time", "Editor(s) used", "Built with", "Known Bugs"),
            *("May Not Run With", "Tested With"),
        ),
    ),
)
_WHERE = "Where to get the file that this text file describes"
_SITES = ("The Usual", "Web sites", "FTP sites")
FIELDS = (*(label for _, labels in _SECTIONS for label in labels), *_SITES)
_RULE = "=" * 75
_LABEL = 24


def field_named(name: str) -> str | None:
    """The template's spelling, whatever the letter case and punctuation."""
    return next((label for label in FIELDS if _bare(label) == _bare(name)), None)


def _bare(label: str) -> str:
    return re.sub(r"[\W_]", "", label.casefold())


def encode_text(fields: Mapping[str, str], levels: Mapping[str, str], permissions: str) -> bytes:
    """A field that is not given stays blank. One that the template lacks follows the credits."""
    lines: list[str] = []

    def start(title: str) -> None:
        lines.extend([_RULE, f"* {title} *", ""] if title else [_RULE])

    def write(values: Mapping[str, str], *labels: str) -> None:
        lines.extend(line for label in labels for line in _field(label, values.get(label, "")))

    for title, labels in _SECTIONS:
        start(title)
        write(fields, *labels)
        if "Title" in labels:
            write(fields, *(label for label in fields if label not in FIELDS))
        if "Map #" in labels and levels:
            start("Levels")
            write(levels, *levels)
    start("Copyright / Permissions")
    lines += _wrapped(permissions, len(_RULE))
    start(_WHERE)
    write(fields, *_SITES)
    # The recipe's own text has no control codes, but a file's or a map's name may.
    text = (re.sub(r"[\0-\x1f\x7f-\x9f]", lambda x: printable(x[0]), line) for line in lines)
    return "".join(f"{line.rstrip()}\r\n" for line in [*text, _RULE]).encode()


def _field(label: str, value: str) -> Iterator[str]:
    for number, row in enumerate(_wrapped(value, len(_RULE) - _LABEL - 2)):
        yield f"{'':{_LABEL}}  {row}" if number else f"{label:{_LABEL}}: {row}"


def _wrapped(text: str, width: int) -> list[str]:
    """An address is one word, and stays whole."""
    return [
        row
        for line in text.strip().split("\n")
        for row in textwrap.wrap(line, width, break_on_hyphens=False, break_long_words=False)
        or [""]
    ]


def decode_fields(text: bytes) -> dict[str, str]:
    """Each `Label : value` that is laid out as the template's are, its lines joined."""
    pattern = rf"(?m)^(\S.{{{_LABEL - 1}}}):(.*(?:\n {{{_LABEL}}}.*|\n(?=\n* {{{_LABEL}}}))*)"
    found = re.findall(pattern, decode_text(text).replace("\r\n", "\n"))
    return {label.strip(): " ".join(value.split()) for label, value in found}
