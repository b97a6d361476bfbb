"""What a release's text file says of the mod. It has no date: that would vary."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from wadpipe.engine.complevels import engine_needed, meant_word
from wadpipe.engine.games import DOOM, DOOM2, Game
from wadpipe.engine.slots import slot_order
from wadpipe.formats.errors import FormatError
from wadpipe.formats.idgames import encode_text
from wadpipe.formats.maps.lumps import map_end, map_format
from wadpipe.formats.maps.records import layout_of
from wadpipe.formats.scripts.table import SCRIPTS
from wadpipe.formats.sniff import loose_kind
from wadpipe.linking.levels.umapinfo import read_levels
from wadpipe.model.campaign import with_slots
from wadpipe.model.diagnostic import Origin
from wadpipe.model.directory import Entry
from wadpipe.model.level import Level
from wadpipe.model.recipe import Release
from wadpipe.model.wording import quoted
from wadpipe.pipeline.build.steps import Assembled

_ARCHIVE = "ftp://archives.gamers.org/pub/idgames/ and mirrors"
# Only an author can give others leave, so wadpipe never makes any up.
_NO_PERMISSIONS = (
    "The author has not said what others may do with this file. Ask before you reuse it."
)
_SKILLS = ("skill2", "skill3", "skill4")
_SKILL_BITS = 7


class _Things(NamedTuple):
    types: list[int]
    differ_by_skill: bool


def text_file(built: Assembled, wad: str, patches: Sequence[str], others: Sequence[str]) -> bytes:
    release = built.recipe.release or Release()
    entries = built.directory.entries
    names = [each.name for each in entries]
    kinds = {each.kind for each in entries}
    kinds |= {loose_kind(each.name, each.data) for each in entries if each.kind == "lumps"}
    maps = dict(sorted(_maps(entries, names), key=lambda pair: slot_order(pair[0])))
    starts = [kind for things in maps.values() for kind in things.types]
    game = built.base.game if built.base else DOOM if any(x[0] == "E" for x in maps) else DOOM2
    purpose = "Single play" if 1 in starts else "Deathmatch" if maps else "No levels included"
    has_skills = any(things.differ_by_skill for things in maps.values())

    def yes(found: object) -> str:
        return "Yes" if found else "No"

    fields = {
        "Advanced engine needed": _engine(built, game),
        "Primary purpose": purpose,
        "Title": release.title or wad.rpartition(".")[0],
        "Filename": wad,
        "Version": release.version or "",
        "Author": release.author or "",
        "Description": release.description or "",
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
        "Other": ", ".join(sorted(_scripts(entries))) or "No",
        "Other files": ", ".join([*patches, *others]) or "None",
        "Other files required": "None",
        "Game": game.title,
        "Map #": ", ".join(maps) or "None",
        "Single Player": yes(1 in starts),
        "Cooperative 2-4 Player": "Player starts" if {2, 3, 4} <= set(starts) else "No",
        "Deathmatch 2-4 Player": "Player starts" if starts.count(11) >= 4 else "No",
        "Other game styles": "None",
        "Difficulty Settings": "Yes" if has_skills else "Not implemented",
        "How to run": _how_to_run(built, wad, patches, names),
        "Built with": "wadpipe; manifest.json lists the inputs",
        "The Usual": _ARCHIVE,
    }
    fields.update(release.fields or ())
    return encode_text(fields, _levels(built, maps), release.permissions or _NO_PERMISSIONS)


def _engine(built: Assembled, game: Game) -> str:
    """Ports choose their rules by the last COMPLVL, whoever wrote it."""
    lumps = [each.data for each in built.directory.entries if each.name == "COMPLVL"]
    word = meant_word(lumps[-1]) if lumps and game.family == "doom" else None
    return engine_needed(built.target, word)


def _scripts(entries: Sequence[Entry]) -> set[str]:
    """DEHACKED has a field of its own."""
    return {x.name for x in entries if x.name in SCRIPTS and not x.inherited} - {"DEHACKED"}


def _levels(built: Assembled, slots: Iterable[str]) -> dict[str, str]:
    """Each map's title and author, if `levels` or a UMAPINFO gives any."""
    lumps = [each.data for each in built.directory.entries if each.name == "UMAPINFO"]
    rows: Mapping[str, Level] = {}
    with suppress(FormatError):  # the checks report it
        rows = read_levels(lumps[-1], Origin(built.recipe.file)) if lumps else {}
    if not built.recipe.levels and not rows:
        return {}
    credits: dict[str, str] = {}
    lines = with_slots(built.recipe.levels, built.base.game if built.base else None)
    given = {each.slot: (each.title, each.author) for each in lines}
    for slot in slots:
        # The recipe's spelling has the accents that the game's font lacks.
        words = zip(given.get(slot, (None, None)), ("title", "author"), strict=True)
        title, author = (
            " ".join((word.text if word else getattr(rows.get(slot), key, "") or "").split())
            for word, key in words
        )
        credits[slot] = (title or "Untitled") + (f", by {author}" if author else "")
    return credits


def _maps(entries: Sequence[Entry], names: Sequence[str]) -> Iterator[tuple[str, _Things]]:
    for at, name in enumerate(names):
        if end := map_end(names, at):
            lumps = {each.name: each.data for each in entries[at + 1 : end]}
            found = map_format(entries[at + 1 : end])
            if found == "udmf":
                yield name, _udmf_things(lumps["TEXTMAP"].lower())
            else:
                things, layout = lumps.get("THINGS", b""), layout_of("THINGS", found)
                skills = {flags & _SKILL_BITS for flags in layout.values(things, "flags")}
                types = list(layout.values(things, "type"))
                yield name, _Things(types, bool(skills - {0, _SKILL_BITS}))


def _udmf_things(text: bytes) -> _Things:
    types = [int(x) for x in re.findall(rb"\btype\s*=\s*(\d{1,9})", text)]
    counts = {len(re.findall(rb"\b%b\s*=\s*true" % x.encode(), text)) for x in _SKILLS}
    return _Things(types, len(counts) > 1)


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
