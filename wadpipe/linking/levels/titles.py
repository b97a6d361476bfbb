"""Each listed level's title, author and par: as facts, as a title patch, and as DEHACKED."""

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
from wadpipe.formats.scripts.dehacked_edits import Change, edit_patch, read_changes
from wadpipe.formats.text import plain_punctuation
from wadpipe.linking.draft import Draft, Entry
from wadpipe.linking.opening import read_lump
from wadpipe.model import rules
from wadpipe.model.diagnostic import Origin, note
from wadpipe.model.fresh import fresh_name
from wadpipe.model.level import Level, Levels
from wadpipe.model.recipe import ListedLevel
from wadpipe.model.resource import LOOSE, Resource, named
from wadpipe.model.wording import listed

ONLY_ASCII = "the game's font has only the letters from A to Z"
# Latin letters that Unicode does not split into a plain one and an accent.
_PLAIN_LETTERS = str.maketrans("ØøŁłĐđ", "OoLlDd") | str.maketrans(
    {"ß": "ss", "Æ": "AE", "æ": "ae", "Œ": "OE", "œ": "oe"}
)


def write_titles(
    lines: Sequence[ListedLevel], entries: Mapping[str, Entry], levels: Levels, draft: Draft
) -> None:
    for line in lines:
        entry = entries.get(line.slot, Entry())
        level = levels[line.slot].with_defaults(title=entry.title, par=entry.par)
        if line.title and level.title and _letters(level.title) != _letters(line.title.text):
            level, entry = (
                _without_old_picture(level, line, draft),
                entry._replace(title_patch=None),
            )
        if line.title:
            level = level.with_facts(title=line.title.text)
        if line.author:
            level = level.with_facts(author=line.author.text)
        if line.par is not None:
            level = level.with_facts(par=line.par)
        levels[line.slot] = _with_title_patch(level, line, entry, draft)
    if not draft.target.umapinfo:
        _write_dehacked(lines, levels, draft)
    if not draft.target.any_map_name:
        for line in lines:
            levels[line.slot] = _respelled(levels[line.slot], line, draft)


def _letters(title: str) -> str:
    return "".join(filter(str.isalnum, title.casefold()))


def _without_old_picture(level: Level, line: ListedLevel, draft: Draft) -> Level:
    """A picture that came in a WAD shows the old title. The project's own file is meant."""
    name = draft.game.title_patch(line.slot) or ""
    bringer = draft.bringers.get((LOOSE, name))
    if bringer and bringer.is_archive and line.slot in bringer.of("maps"):
        draft.remove(LOOSE, name, "`levels` gives its map another title")
    bringer = draft.bringers.get((LOOSE, level.title_patch or ""))
    return level if bringer and not bringer.is_archive else level.with_facts(title_patch=None)


def _respelled(level: Level, line: ListedLevel, draft: Draft) -> Level:
    """The game prints UMAPINFO's text in its own font, which leaves a gap for any other letter."""
    for fact, word in (("title", line.title), ("author", line.author)):
        if not word:
            continue
        plain = in_ascii(word.text)
        level = level.with_facts(**{fact: plain})
        is_told = fact == "title" and not draft.target.umapinfo  # as the automap's title
        if plain.count("?") > word.text.count("?") and not is_told:
            what = f"the game will print {line.slot}'s `{word.text}` as `{plain}`"
            draft.warning(rules.TITLE_CHANGED, what, word.origin, why=ONLY_ASCII, fix="respell it")
    return level


def in_ascii(text: str) -> str:
    letters = unicodedata.normalize("NFKD", plain_punctuation(text).translate(_PLAIN_LETTERS))
    return "".join(x if x.isascii() else "?" for x in letters if not unicodedata.combining(x))


def _on_one_line(text: str | None) -> str:
    return " ".join((text or "").split())


def _where(line: ListedLevel) -> Origin:
    return line.title.origin if line.title else line.origin


def _with_title_patch(level: Level, line: ListedLevel, entry: Entry, draft: Draft) -> Level:
    name = draft.game.title_patch(line.slot)
    if level.title_patch is not None:
        patch = draft.find(LOOSE, level.title_patch)
        if name and patch and not draft.target.umapinfo:  # it is found only by the slot's name
            draft.put(named(patch, name))
        return level
    patch = entry.title_patch or draft.own(LOOSE).get(name or "")
    if not patch and level.title is not None and (name or not parse_slot(line.slot)):
        patch = _drawn(level, line, draft)
    if not patch:
        return level
    name = name or fresh_name(line.slot, patch.data, lambda x: not draft.find(LOOSE, x))
    draft.put(named(patch, name))
    return level.with_facts(title_patch=name)  # or else ports print the title in the small font


def palette_of(draft: Draft) -> bytes:
    playpal = draft.find(LOOSE, "PLAYPAL")
    palette = playpal.data[:PALETTE_BYTES] if playpal else b""
    return palette if len(palette) == PALETTE_BYTES else DOOM_PALETTE


def _drawn(level: Level, line: ListedLevel, draft: Draft) -> Resource:
    from wadpipe.convert.image.titles import draw_title

    drawn = draw_title(_on_one_line(level.title), _on_one_line(level.author), palette_of(draft))
    name = draft.game.title_patch(line.slot) or "NAME"
    fix = f"draw the picture yourself, as graphics/{name}.png"
    if drawn.lacking:
        what = f"{line.slot}'s title patch shows ? for {listed(f'`{x}`' for x in drawn.lacking)}"
        why = "the built-in font has only Latin letters"
        draft.warning(rules.TITLE_CHANGED, what, _where(line), why=why, fix=("respell it", fix))
    if drawn.is_cut:
        what = f"{line.slot}'s title patch cuts its text short"
        why = "it has room for two lines of title and one of author"
        draft.warning(rules.TITLE_CHANGED, what, _where(line), why=why, fix=("shorten it", fix))
    return Resource("graphics", "TITLE", drawn.lump, _where(line), converted=True)


def iwad_stem(draft: Draft) -> str:
    """The engines tell TNT and Plutonia from Doom II by the name of the file."""
    return os.path.splitext(os.path.basename(draft.iwad or ""))[0].lower()


def _write_dehacked(lines: Sequence[ListedLevel], levels: Levels, draft: Draft) -> None:
    added, lost = [], []
    for line in lines:
        level, slot = levels[line.slot], line.slot
        stock = automap_title(draft.game, iwad_stem(draft), slot)
        if level.title is not None and stock:
            new = _automap_text(line, _on_one_line(level.title), stock, draft)
            added.append(Change("text", len(stock), Field(stock, new)))
        elif line.title:
            lost.append(f"{slot}'s title")
        if level.par is not None and stock and draft.target.extended_dehacked:
            episode, number = parse_slot(slot) or (0, 0)
            key = f"{episode} {number}" if episode else str(number)
            added.append(Change("[pars]", None, Field(key, str(level.par))))
        elif line.par is not None:
            lost.append(f"{slot}'s par")
    if lost:
        what = f"only UMAPINFO holds {listed(lost)}"
        why = f"a DeHackEd patch for {draft.target} cannot, so only the later ports read that"
        found = note(rules.PORT_ONLY, what, lines[0].origin, why=why, fix="nothing needs doing")
        draft.diagnostics.append(found)
    if added:
        add_to_patch(added, Origin(lines[0].origin.file), draft)


def add_to_patch(added: Sequence[Change], origin: Origin, draft: Draft) -> None:
    """The changes join the mod's last patch, so that players still have one file to load."""
    own, replaced = draft.own(LOOSE), set(map(_topic, added))
    if all(each.name != "DEHACKED" for each in own.values()):
        own["DEHACKED"] = Resource("lumps", "DEHACKED", encode_patch([]), origin)
    keys = [key for key, each in own.items() if each.name == "DEHACKED"]
    for key in keys:
        changes = read_lump(own[key], read_changes)
        old = [x for x in changes if _topic(x) in replaced and not x.is_song]
        data = edit_patch(own[key].data, old, added if key == keys[-1] else ())
        own[key] = structs.replace(own[key], data=data)


def _topic(change: Change) -> tuple[str, bool]:
    return change.slot or change.subject, change.kind == "[pars]"


def _automap_text(line: ListedLevel, title: str, stock: str, draft: Draft) -> str:
    """DOS Doom keeps the new text where the old was, so the slot's number gives way first."""
    plain = "".join(x if x.isprintable() else "?" for x in in_ascii(title))
    label = stock.partition(":")[0]
    spellings = [f"{label}: {plain}", f"{label.removeprefix('level ')}: {plain}", plain]
    room = len(spellings[0]) if draft.target.extended_dehacked else text_room(len(stock))
    text = next((x for x in spellings if len(x) <= room), plain[:room].rstrip())
    if len(plain) > room:
        why = f"{draft.target} has room for {room} characters in this slot"
        fix = "shorten the title, or set `target: limit-removing`"
    elif plain.count("?") > title.count("?"):
        why, fix = ONLY_ASCII, "respell the title"
    else:
        return text
    what = f"the automap will call {line.slot} `{text}`"
    draft.warning(rules.TITLE_CHANGED, what, _where(line), why=why, fix=fix)
    return text
