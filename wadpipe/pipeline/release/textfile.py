"""The text file that the /idgames archive wants beside a WAD. It has no date: that would vary."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from wadpipe.engine.games import DOOM, DOOM2
from wadpipe.engine.slots import slot_order
from wadpipe.formats.errors import FormatError
from wadpipe.formats.maps.lumps import map_end, map_format
from wadpipe.formats.maps.records import layout_of
from wadpipe.formats.sniff import loose_kind
from wadpipe.formats.text import printable
from wadpipe.linking.levels.umapinfo import read_levels
from wadpipe.model.diagnostic import Origin
from wadpipe.model.directory import Entry
from wadpipe.model.level import Level
from wadpipe.model.recipe import Release
from wadpipe.model.wording import quoted
from wadpipe.pipeline.build.steps import Assembled

_RULE = "=" * 75
_LABEL = 24


def text_file(built: Assembled, wad: str, patches: Sequence[str], others: Sequence[str]) -> bytes:
    release = built.recipe.release or Release()
    entries = built.directory.entries
    names = [each.name for each in entries]
    kinds = {each.kind for each in entries}
    kinds |= {loose_kind(each.name, each.data) for each in entries if each.kind == "lumps"}
    maps = dict(sorted(_maps(entries, names), key=lambda pair: slot_order(pair[0])))
    starts = [kind for level in maps.values() for kind in level]
    game = built.base.game if built.base else DOOM if any(x[0] == "E" for x in maps) else DOOM2

    def yes(found: object) -> str:
        return "Yes" if found else "No"

    sections: dict[str, dict[str, str | None]] = {
        "": {
            "Advanced engine needed": built.target.title,
            "Title": release.title or wad.rpartition(".")[0],
            "Filename": wad,
            "Version": release.version,
            "Author": release.author,
            "Description": release.description,
        },
        "What is included": {
            "New levels": str(len(maps) or "None"),
            "Sounds": yes("sounds" in kinds),
            "Music": yes("music" in kinds),
            "Graphics": yes(
                kinds & {"sprites", "flats", "patches", "graphics"}
                or "TX_START" in names
                or "TX" in built.directory.ranges
            ),
            "Dehacked/BEX Patch": yes("DEHACKED" in names),
            "Demos": yes({"DEMO1", "DEMO2", "DEMO3", "DEMO4"} & set(names)),
            "Other files": ", ".join([*patches, *others]) or "None",
        },
        "Play Information": {
            "Game": game.title,
            "Map #": ", ".join(maps) or "None",
            "Single Player": yes(1 in starts),
            "Cooperative 2-4 Player": "Player starts" if {2, 3, 4} <= set(starts) else "No",
            "Deathmatch 2-4 Player": "Player starts" if starts.count(11) >= 4 else "No",
            "How to run": _how_to_run(built, wad, patches, names),
        },
        "Levels": _levels(built, maps),
        "Construction": {"Built with": "wadpipe; manifest.json lists the inputs"},
    }
    lines = []
    for title, fields in ((title, fields) for title, fields in sections.items() if fields):
        lines += [_RULE, f"* {title} *", ""] if title else [_RULE]
        lines += [line for label, value in fields.items() if value for line in _field(label, value)]
    return "".join(f"{line}\r\n" for line in [*lines, _RULE]).encode()


def _levels(built: Assembled, slots: Iterable[str]) -> dict[str, str | None]:
    """Each map's title and author, if `levels` or a UMAPINFO gives any."""
    lumps = [each.data for each in built.directory.entries if each.name == "UMAPINFO"]
    rows: Mapping[str, Level] = {}
    with suppress(FormatError):  # the checks report it
        rows = read_levels(lumps[-1], Origin(built.recipe.file)) if lumps else {}
    if not built.recipe.levels and not rows:
        return {}
    credits: dict[str, str | None] = {}
    given = {each.slot: (each.title, each.author) for each in built.recipe.levels}
    for slot in slots:
        # The recipe's spelling has the accents that the game's font lacks.
        words = zip(given.get(slot, (None, None)), ("title", "author"), strict=True)
        title, author = (
            " ".join((word.text if word else getattr(rows.get(slot), key, "") or "").split())
            for word, key in words
        )
        credits[slot] = (title or "Untitled") + (f", by {author}" if author else "")
    return credits


def _field(label: str, value: str) -> Iterator[str]:
    width = len(_RULE) - _LABEL - 2
    rows = [
        row
        for line in value.strip().split("\n")
        for row in textwrap.wrap(line, width, break_on_hyphens=False) or [""]
    ]
    for number, row in enumerate(rows):
        line = f"{'':{_LABEL}}  {row}" if number else f"{label:{_LABEL}}: {row}"
        # The recipe's own text has no control codes, but a file's or a map's name may.
        yield re.sub(r"[\0-\x1f\x7f-\x9f]", lambda code: printable(code[0]), line.rstrip())


def _maps(entries: Sequence[Entry], names: Sequence[str]) -> Iterator[tuple[str, list[int]]]:
    """Each map's name, and the types of its things."""
    for at, name in enumerate(names):
        if end := map_end(names, at):
            lumps = {each.name: each.data for each in entries[at + 1 : end]}
            found = map_format(entries[at + 1 : end])
            if found == "udmf":
                yield (
                    name,
                    [int(x) for x in re.findall(rb"(?i)\btype\s*=\s*(\d{1,9})", lumps["TEXTMAP"])],
                )
            else:
                things = lumps.get("THINGS", b"")
                yield name, list(layout_of("THINGS", found).values(things, "type"))


def _how_to_run(built: Assembled, wad: str, patches: Sequence[str], names: Sequence[str]) -> str:
    wad = quoted(wad)
    deh = f" -deh {' '.join(map(quoted, patches))}" if patches else ""
    if built.directory.magic == "IWAD" or built.directory.file.lower().endswith(".ipk3"):
        return f"-iwad {wad}{deh}"
    if built.target.namespaces or "SS_START" not in names:
        return f"-file {wad}{deh}"
    return (
        f"Chocolate or Crispy Doom: -merge {wad}{deh}\nOther ports: -file {wad}\n"
        f"DOS Doom: make play.wad with `wadpipe merge {wad} --iwad YOUR.WAD -o play.wad`"
    )
