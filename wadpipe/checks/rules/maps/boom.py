"""Rules about what Boom, MBF and MBF21 add to a map."""

from collections.abc import Iterator

import numpy as np

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import Findings, check, violation
from wadpipe.checks.rules.maps.levels import (
    NO_TEXTURE,
    PARTS,
    Case,
    Ints,
    Levels,
    Mask,
    Table,
    name_label,
)
from wadpipe.checks.textureset import TextureSet
from wadpipe.engine import specials
from wadpipe.engine.complevels import COMPLEVELS
from wadpipe.engine.specials import GENERALISED, PUSHED, TRIGGER_BITS, WALKED
from wadpipe.loaded.ranges import COLORMAPS
from wadpipe.model import rules
from wadpipe.model.wording import listed

_MIDDLE = PARTS.index("middle")
_BOOM_SECTOR_BITS, _MBF21_SECTOR_BITS = 0x3E0, 0x3000
_PASS_USE, _MBF21_LINE_FLAGS = 0x200, 0x3000
_FRIEND = 0x80
# Old editors set every spare bit. With this one set, the ports clear the others.
_RESERVED_LINE_FLAG, _RESERVED_THING_FLAG = 0x800, 0x100
_PUSHERS = (5001, 5002)


@check(reads.levels, maps="binary")
def boom_features(mod: CheckedMod, levels: Levels) -> Findings:
    if mod.target.boom_specials:
        yield from named_lumps(mod, levels)
        yield from songs_and_tints(mod, levels)
        yield from scrollers(levels)
        yield from unknown_specials(mod, levels)
        yield from generalised(levels)
        yield from compatibility(mod, levels)


def named_lumps(mod: CheckedMod, levels: Levels) -> Findings:
    """A name on these sides is a lump's or a texture's, and dsda-doom forgives no other."""
    textures = mod.derive(TextureSet)
    special, front = levels.lines["special"], levels.line_sides[0]
    if not textures.whole or not np.isin(special, specials.BOOM_NAMING_SPECIALS).any():
        return
    colormaps = {*specials.PORT_COLORMAPS, *(mod.names[at] for at in mod.within(COLORMAPS))}
    names, codes = levels.textures

    def is_known(name: str, part: int, special: int) -> bool:
        if name in textures.numbers or name[:1] == "-":
            return True
        if special == specials.COLORMAP_SPECIAL:
            return name in colormaps
        is_table = name == "TRANMAP" or len(mod.data(name) or b"") == specials.TRANMAP_BYTES
        return is_table and part == _MIDDLE

    # Of the lines that share a sidedef, the last with a special decides how it is read.
    rows = np.flatnonzero((special != 0) & (front >= 0))
    deciding = dict(zip(front[rows].tolist(), rows.tolist(), strict=True))
    for number, noun in (
        (specials.COLORMAP_SPECIAL, "colormap"),
        (specials.TRANMAP_SPECIAL, "translucency table"),
    ):
        absent = {
            row: [
                names[code]
                for part, code in enumerate(codes[:, side].tolist())
                if not is_known(names[code], part, number)
            ]
            for side, row in deciding.items()
            if special[row] == number
        }
        at_fault = np.zeros(len(special), np.bool_)
        at_fault[[row for row, found in absent.items() if found]] = True
        for case in levels.lines.cases(at_fault):
            found = list(
                dict.fromkeys(x or '""' for row in case.rows.tolist() for x in absent[row])
            )
            yield violation(
                rules.UNKNOWN_COLORMAP,
                f"there is no {noun} or texture {listed(found)}, as on the front of "
                f"linedef {case.number}, which has special {number}{case.more}",
                case.labelled(name_label(absent[row]) for row in case.rows.tolist()),
                why="dsda-doom quits as it loads the map",
                fix="correct the name, or load the resource WAD that has it"
                + ("; a colormap lies between C_START and C_END" if noun == "colormap" else ""),
                subjects=found,
            )


def songs_and_tints(mod: CheckedMod, levels: Levels) -> Findings:
    """ID24's lines name these as their front's upper and lower textures."""
    textures = mod.derive(TextureSet)
    if not mod.is_id24 or not textures.whole:
        return
    names, codes = levels.textures
    colormaps = {*specials.PORT_COLORMAPS, *(mod.names[at] for at in mod.within(COLORMAPS))}
    front = levels.line_sides[0]
    for numbers, noun, known in (
        (specials.ID24_MUSIC_SPECIALS, "song", mod.last.keys()),
        (specials.ID24_TINT_SPECIALS, "colormap", colormaps),
    ):
        is_naming = np.isin(levels.lines["special"], numbers) & (front >= 0)
        if not is_naming.any():
            continue
        is_absent = np.array([not (x in known or x in textures.numbers or x == "-") for x in names])
        is_absent[NO_TEXTURE] = False
        named = codes[:_MIDDLE, front]
        for case in levels.lines.cases(is_naming & is_absent[named].any(axis=0)):
            used = named[:, case.rows]
            found = sorted({names[code] for code in used[is_absent[used]].tolist()})
            yield violation(
                rules.MISSING_LUMP,
                f"there is no {noun} or texture {listed(found)}, as on the front of "
                f"linedef {case.number}{case.more}",
                case.labelled(name_label(names[x] for x in row if is_absent[x]) for row in used.T),
                why=f"the line does not bring in that {noun}",
                fix="correct the name, or add it",
                mild=True,
                subjects=found,
            )


def scrollers(levels: Levels) -> Findings:
    lines = levels.lines
    for case in lines.cases(
        np.isin(lines["special"], specials.MBF21_SCROLLERS) & (lines["tag"] == 0)
    ):
        yield violation(
            rules.UNTAGGED_SCROLLER,
            f"linedef {case.number} has special {lines['special'][case.rows[0]]}, but no tag"
            + case.more,
            case.showing("special", lines["special"]),
            why="the engine quits as it loads the map, with 'is missing a tag'",
            fix="give it the tag of the lines that it is to scroll",
        )


def unknown_specials(mod: CheckedMod, levels: Levels) -> Findings:
    special = levels.lines["special"]
    odd = [x for x in set(special[special > 0].tolist()) if not specials.is_boom_line_special(x)]
    if mod.is_id24:
        odd = [x for x in odd if x not in specials.ID24_SPECIALS]
    for case in levels.lines.cases(np.isin(special, odd) | (special < 0)):
        found = sorted(set(special[case.rows].tolist()))
        are_id24 = all(x in specials.ID24_SPECIALS for x in found)
        yield violation(
            rules.IDLE_SPECIAL,
            f"{'ID24' if mod.is_id24 else 'MBF21'} has no line special {listed(found)}, "
            f"as on linedef {case.number}{case.more}",
            case.showing("special", special),
            why="it is ID24's, and does nothing unless in a Woof later than 15.2"
            if are_id24
            else "such a line does nothing",
            fix="use one of Doom's, Boom's or MBF21's specials"
            + (", or set `complevel: id24`" if are_id24 else ""),
        )
    special = levels.sectors["special"]
    plain = special & specials.PLAIN_SECTOR_BITS
    for case in levels.sectors.cases(~np.isin(plain, mod.game.sector_specials)):
        yield violation(
            rules.IDLE_SPECIAL,
            f"sector {case.number} has the unknown special {special[case.rows[0]]}{case.more}",
            case.showing("special", special),
            why="the ports ignore the part of it below 32",
            fix="give it one of Doom's specials, with Boom's damage, secret and other bits added",
        )


def generalised(levels: Levels) -> Findings:
    lines = levels.lines
    special = lines["special"]
    is_general, is_pushed = _within(special, GENERALISED), special & TRIGGER_BITS == PUSHED
    for idle, lack, fix in (
        (~is_pushed & (lines["tag"] == 0), "tag", "give it the tag of the sectors to move"),
        (
            is_pushed & (lines["back"] == levels.no_side),
            "sector behind it to move",
            "give it a switch's trigger and a tag",
        ),
    ):
        for case in lines.cases(is_general & idle):
            yield violation(
                rules.IDLE_SPECIAL,
                f"linedef {case.number} has the generalised special {special[case.rows[0]]}, "
                f"but no {lack}{case.more}",
                case.showing("special", special),
                why="such a line does nothing",
                fix=fix,
            )


def compatibility(mod: CheckedMod, levels: Levels) -> Findings:
    if not (asked := mod.complevel):
        return
    needs: dict[int, list[tuple[str, str]]] = {}
    firsts: dict[int, Case] = {}
    for least, table, mask, words in _later_features(mod, levels):
        for case in table.cases(mask) if COMPLEVELS[least] > COMPLEVELS[asked] else ():
            needs.setdefault(case.owner, []).append((least, words.format(case.number)))
            firsts.setdefault(case.owner, case)
    for owner, found in sorted(needs.items()):
        level = levels.levels[owner]
        least = max((name for name, _ in found), key=COMPLEVELS.__getitem__)
        yield violation(
            rules.LOW_COMPLVL,
            f"COMPLVL says {asked}, but {level.name} needs {least}: "
            + listed([words for _, words in found]),
            firsts[owner].where,
            why="the ports play by the older rules, under which these do nothing or misbehave",
            fix=f"set `complevel: {least}`",
        )


def _later_features(mod: CheckedMod, levels: Levels) -> Iterator[tuple[str, Table, Mask, str]]:
    """The first level to have each, the records that use it, and words for one of those."""
    lines, sectors, things = levels.lines, levels.sectors, levels.things
    special, kind = lines["special"], sectors["special"]
    flags = np.where(lines["flags"] & _RESERVED_LINE_FLAG, 0, lines["flags"])
    later = {*specials.SKY_TRANSFERS, *specials.MBF21_SCROLLERS}
    added = set(filter(specials.is_boom_line_special, set(special.tolist())))
    added -= {*mod.game.line_specials, *later}
    crushes = _within(special, specials.GENERALISED_CRUSHERS) & (special & TRIGGER_BITS == WALKED)
    friends = things["flags"] & (_FRIEND | _RESERVED_THING_FLAG) == _FRIEND
    yield "boom", lines, np.isin(special, list(added)), "the special of linedef {}"
    yield "boom", lines, flags & _PASS_USE != 0, "the pass-through flag of linedef {}"
    yield "boom", sectors, kind & _BOOM_SECTOR_BITS != 0, "the special of sector {}"
    yield "boom", things, np.isin(things["type"], _PUSHERS), "the pusher, thing {}"
    yield "mbf", things, friends, "the friendly flag of thing {}"
    yield "mbf21", lines, np.isin(special, specials.MBF21_SCROLLERS), "the scroller, linedef {}"
    yield "mbf21", lines, crushes, "the walk-over crusher, linedef {}"
    yield "mbf21", lines, flags & _MBF21_LINE_FLAGS != 0, "the blocking flags of linedef {}"
    yield "mbf21", sectors, kind & _MBF21_SECTOR_BITS != 0, "the deadly floor of sector {}"


def _within(values: Ints, span: range) -> Mask:
    return (values >= span.start) & (values <= span[-1])
