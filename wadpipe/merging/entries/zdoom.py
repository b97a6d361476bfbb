"""Say the list again in MAPINFO, if the mod has one: ZDoom then skips UMAPINFO."""

from collections.abc import Sequence

from msgspec import structs

from wadpipe.engine.bosses import ZDOOM_SPECIALS, boss_actions
from wadpipe.engine.games import DOOM2
from wadpipe.engine.slots import parse_slot
from wadpipe.formats.scripts.mapinfo import decode_mapinfo
from wadpipe.formats.scripts.sections import Section, encode_sections
from wadpipe.formats.scripts.table import SKIPPED_BESIDE
from wadpipe.formats.scripts.umapinfo import Entry, has_boss_actions, name_in
from wadpipe.merging.belongings import slots_with_rows
from wadpipe.merging.draft import Draft, keyed
from wadpipe.merging.renaming import merged_umapinfo
from wadpipe.merging.tables import read_lump
from wadpipe.model.diagnostic import Origin
from wadpipe.model.recipe import Level
from wadpipe.model.resource import LOOSE, Resource


def repeat_in_mapinfo(levels: Sequence[Level], mod: Draft) -> None:
    own = mod.own(LOOSE)
    present = {each.name for each in own.values()}
    name = next((each for each in SKIPPED_BESIDE["UMAPINFO"] if each in present), None)
    if not name or not levels or mod.game.family != DOOM2.family:
        return
    rows, by_slot = merged_umapinfo(mod), {each.slot: each for each in levels}
    mod.repeated_slots.update(by_slot)
    defined = set()
    for key, lump in own.items():
        if lump.name == name and (slots := by_slot.keys() & slots_with_rows(lump)):
            defined |= slots
            sections = [
                _amended(x, by_slot[x.slot], rows[x.slot], mod) if x.slot in slots else x
                for x in read_lump(lump, decode_mapinfo)
            ]
            own[key] = structs.replace(lump, data=encode_sections(sections))
    # In a lump of their own, as one lump cannot mix blocks with and without braces.
    if text := "\n".join(_block(x, rows[x], mod) for x in by_slot if x not in defined):
        lump = Resource("lumps", name, text.encode("latin-1"), Origin(levels[0].origin.file))
        own |= keyed([lump])[LOOSE]


def _keys(slot: str, row: Entry, mod: Draft) -> dict[str, str]:
    episode, _ = parse_slot(slot) or (0, 0)
    ending = f"EndGame{episode if 0 < episode <= 4 else 1 if episode else 'C'}"
    following = name_in(row, "next") or ending
    names = {
        "next": following,
        "secretnext": name_in(row, "nextsecret") or following,
        "music": name_in(row, "music") or mod.game.song(slot),
        "titlepatch": name_in(row, "levelpic"),
        "sky1": name_in(row, "skytexture") or mod.game.sky(slot) or mod.game.sky_textures[0],
    }
    keys = {key: f'"{name}"' for key, name in names.items() if name}
    return keys | ({"par": row["partime"][-1]} if "partime" in row else {})


def _block(slot: str, row: Entry, mod: Draft) -> str:
    lines = [f"{key} = {value}" for key, value in _keys(slot, row, mod).items()]
    actions = [(x.actor, str(x.special), str(x.tag)) for x in boss_actions(mod.game, slot)]
    given = [[word.strip() for word in x.split(",")] for x in row.get("bossaction", ())]
    for actor, special, tag in (
        [x for x in given if len(x) == 3] if has_boss_actions(row) else actions
    ):
        if special in ZDOOM_SPECIALS:
            lines.append(f'specialaction = "{actor}", {ZDOOM_SPECIALS[special].format(tag)}')
        else:
            mod.repeated_slots.discard(slot)  # so that it is told of as skipped
    title = row.get("levelname", [f'"{slot}"'])[-1]
    return f"map {slot} {title}\n{{\n" + "".join(f"    {line}\n" for line in lines) + "}\n"


def _amended(section: Section, level: Level, row: Entry, mod: Draft) -> Section:
    """What the level says follows the block's own keys, and so wins."""
    tokens, text = section.tokens, section.text
    words = [each.text.lower() for each in tokens]
    is_said = {
        "next": level.wad or level.next or "next" not in words,
        "secretnext": level.wad or level.secret,
        "music": level.music,
        "sky1": level.sky,
        "par": level.par is not None,
        "titlepatch": "titlepatch" not in words,
    }
    keys = {key: value for key, value in _keys(level.slot, row, mod).items() if is_said[key]}
    if "}" in words:
        end = tokens[len(words) - 1 - words[::-1].index("}")].start
        text = text[:end] + "".join(f"\n    {k} = {x}" for k, x in keys.items()) + f"\n{text[end:]}"
    else:  # without braces, a sky is followed by its speed
        text += "".join(f"\n{k} {x}{' 0' * (k == 'sky1')}" for k, x in keys.items()) + "\n"
    last = 3 if words[2:3] == ["lookup"] else 2
    if level.title and len(tokens) > last:
        text = text[: tokens[2].start] + row["levelname"][-1] + text[tokens[last].end :]
    return section._replace(text=text)
