"""Write each level's title, author and par: as UMAPINFO, as a title patch, and as DEHACKED."""

import os
import unicodedata
from collections.abc import Mapping, Sequence

from msgspec import structs

from wadpipe.engine.dehacked import text_room
from wadpipe.engine.games.doom_titles import automap_title
from wadpipe.engine.palette import DOOM_PALETTE
from wadpipe.engine.slots import parse_slot
from wadpipe.formats.palette.playpal import PALETTE_BYTES
from wadpipe.formats.scripts.dehacked import Field, encode_patch
from wadpipe.formats.scripts.dehacked_edits import Row, decode_rows, edit_patch
from wadpipe.formats.scripts.umapinfo import Umapinfo, as_value, name_in, text_in
from wadpipe.formats.text import plain_punctuation
from wadpipe.merging.draft import Draft
from wadpipe.merging.entries.trimming import Entry
from wadpipe.merging.tables import read_lump
from wadpipe.model.diagnostic import Origin, note
from wadpipe.model.fresh import fresh_name
from wadpipe.model.recipe import Level
from wadpipe.model.resource import LOOSE, Resource, named
from wadpipe.model.wording import listed

_ONLY_ASCII = "the game's font has only the letters from A to Z"
# Latin letters that Unicode does not split into a plain one and an accent.
_PLAIN_LETTERS = str.maketrans("ØøŁłĐđ", "OoLlDd") | str.maketrans(
    {"ß": "ss", "Æ": "AE", "æ": "ae", "Œ": "OE", "œ": "oe"}
)


def write_titles(
    levels: Sequence[Level], entries: Mapping[str, Entry], rows: Umapinfo, mod: Draft
) -> None:
    for level in levels:
        row, entry = rows[level.slot], entries.get(level.slot)
        if entry and entry.title:
            row.setdefault("levelname", [as_value(entry.title)])
        if entry and entry.par is not None:
            row.setdefault("partime", [str(entry.par)])
        for key, word in (("levelname", level.title), ("author", level.author)):
            row |= {key: [as_value(word.text)]} if word else {}
        row |= {} if level.par is None else {"partime": [str(level.par)]}
        _place_title_patch(level, entry, rows, mod)
    if not mod.target.umapinfo:
        _place_dehacked(levels, rows, mod)
    for level in levels if not mod.target.any_map_name else ():
        _respell(level, rows, mod)


def _respell(level: Level, rows: Umapinfo, mod: Draft) -> None:
    """The game prints UMAPINFO's text in its own font, which leaves a gap for any other letter."""
    for key, word in (("levelname", level.title), ("author", level.author)):
        if not word:
            continue
        plain = _in_ascii(word.text)
        rows[level.slot][key] = [as_value(plain)]
        is_told = key == "levelname" and not mod.target.umapinfo  # as the automap's title
        if plain.count("?") > word.text.count("?") and not is_told:
            what = f"the game will print {level.slot}'s `{word.text}` as `{plain}`"
            mod.warning("title-changed", what, word.origin, why=_ONLY_ASCII, fix="respell it")


def _in_ascii(text: str) -> str:
    letters = unicodedata.normalize("NFKD", plain_punctuation(text).translate(_PLAIN_LETTERS))
    return "".join(x if x.isascii() else "?" for x in letters if not unicodedata.combining(x))


def _where(level: Level) -> Origin:
    return level.title.origin if level.title else level.origin


def _place_title_patch(level: Level, entry: Entry | None, rows: Umapinfo, mod: Draft) -> None:
    row, name = rows[level.slot], mod.game.title_patch(level.slot)
    if "levelpic" in row:
        # Below Boom, the engine looks only under the slot's name.
        if (
            name
            and not mod.target.umapinfo
            and (its := mod.find(LOOSE, name_in(row, "levelpic") or ""))
        ):
            mod.replace(named(its, name))
        return
    patch = (entry and entry.title_patch) or mod.own(LOOSE).get(name or "")
    if not patch and "levelname" in row and (name or not parse_slot(level.slot)):
        patch = _drawn(level, text_in(row, "levelname"), text_in(row, "author"), mod)
    if patch:
        name = name or fresh_name(level.slot, patch.data, lambda x: not mod.find(LOOSE, x))
        mod.replace(named(patch, name))
        row["levelpic"] = [f'"{name}"']  # or else ports print the title in the small font


def _drawn(level: Level, title: str, author: str, mod: Draft) -> Resource:
    from wadpipe.convert.image.titles import draw_title

    playpal = mod.find(LOOSE, "PLAYPAL")
    palette = playpal.data[:PALETTE_BYTES] if playpal else b""
    drawn = draw_title(title, author, palette if len(palette) == PALETTE_BYTES else DOOM_PALETTE)
    fix = f"draw the picture yourself, as graphics/{mod.game.title_patch(level.slot) or 'NAME'}.png"
    if drawn.lacking:
        letters = listed(f"`{each}`" for each in drawn.lacking)
        what, why = (
            f"{level.slot}'s title patch shows ? for {letters}",
            "the built-in font has only Latin letters",
        )
        mod.warning("title-changed", what, _where(level), why=why, fix=("respell it", fix))
    if drawn.is_cut:
        what = f"{level.slot}'s title patch cuts its text short"
        why = "it has room for two lines of title and one of author"
        mod.warning("title-changed", what, _where(level), why=why, fix=("shorten it", fix))
    return Resource("graphics", "TITLE", drawn.lump, _where(level), converted=True)


def _place_dehacked(levels: Sequence[Level], rows: Umapinfo, mod: Draft) -> None:
    iwad = os.path.splitext(os.path.basename(mod.iwad or ""))[0].lower()
    added, lost = [], []
    for level in levels:
        row, slot = rows[level.slot], level.slot
        stock = automap_title(mod.game, iwad, slot)
        if "levelname" in row and stock:
            new = _automap_text(level, text_in(row, "levelname"), stock, mod)
            added.append(Row("text", len(stock), Field(stock, new)))
        elif level.title:
            lost.append(f"{slot}'s title")
        if "partime" in row and stock and mod.target.extended_dehacked:
            episode, number = parse_slot(slot) or (0, 0)
            key = f"{episode} {number}" if episode else str(number)
            added.append(Row("[pars]", None, Field(key, row["partime"][-1])))
        elif level.par is not None:
            lost.append(f"{slot}'s par")
    if lost:
        what = f"only UMAPINFO holds {listed(lost)}"
        why = f"a DeHackEd patch for {mod.target} cannot, so only the later ports read that"
        mod.diagnostics.append(
            note("port-only", what, levels[0].origin, why=why, fix="nothing needs doing")
        )
    if added:
        _patch(added, Origin(levels[0].origin.file), mod)


def _patch(added: Sequence[Row], origin: Origin, mod: Draft) -> None:
    """The rows join the mod's last patch, so that players still have one file to load."""
    own, replaced = mod.own(LOOSE), {(row.slot, row.kind == "[pars]") for row in added}
    if not (keys := [key for key, each in own.items() if each.name == "DEHACKED"]):
        keys, own["DEHACKED"] = (
            ["DEHACKED"],
            Resource("lumps", "DEHACKED", encode_patch([]), origin),
        )
    for key in keys:
        patch = read_lump(own[key], decode_rows)
        old = [x for x in patch.rows if (x.slot, x.kind == "[pars]") in replaced and not x.is_song]
        data = edit_patch(patch, old, added if key == keys[-1] else ()).data
        own[key] = structs.replace(own[key], data=data)


def _automap_text(level: Level, title: str, stock: str, mod: Draft) -> str:
    """DOS Doom keeps the new text where the old was, so the slot's number gives way first."""
    plain = "".join(x if x.isprintable() else "?" for x in _in_ascii(title))
    label = stock.partition(":")[0]
    spellings = [f"{label}: {plain}", f"{label.removeprefix('level ')}: {plain}", plain]
    room = len(spellings[0]) if mod.target.extended_dehacked else text_room(len(stock))
    text = next((x for x in spellings if len(x) <= room), plain[:room].rstrip())
    if len(plain) > room:
        why = f"{mod.target} has room for {room} characters in this slot"
        fix = "shorten the title, or set `target: limit-removing`"
    elif plain.count("?") > title.count("?"):
        why, fix = _ONLY_ASCII, "respell the title"
    else:
        return text
    what = f"the automap will call {level.slot} `{text}`"
    mod.warning("title-changed", what, _where(level), why=why, fix=fix)
    return text
