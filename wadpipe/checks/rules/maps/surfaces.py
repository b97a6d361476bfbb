"""Rules about the texture and flat names that maps use."""

from collections.abc import Callable, Container, Iterator

import numpy as np

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod, could_be_flat
from wadpipe.checks.registry import EVERY_FAMILY, Findings, check, level_on, violation
from wadpipe.checks.rules.flats import vanilla_range
from wadpipe.checks.rules.maps.levels import (
    NO_TEXTURE,
    PARTS,
    Case,
    Ints,
    Levels,
    Mask,
    Names,
    Table,
    name_label,
)
from wadpipe.checks.textureset import TextureSet
from wadpipe.engine.games.doom_lumps import SPARE_TEXTURES
from wadpipe.engine.specials import ID24_MUSIC_SPECIALS, ID24_TINT_SPECIALS
from wadpipe.loaded.ranges import FLATS, MAP, MARKER
from wadpipe.model import rules
from wadpipe.model.diagnostic import Origin
from wadpipe.model.wording import listed, named

NameTest = Callable[[str], bool]
_NAMES_SHOWN = 20
_DOOM2_LAST = "ZZZFACE9"  # of its textures


@check(reads.levels, EVERY_FAMILY, maps="own")
def unknown_names(mod: CheckedMod, levels: Levels) -> Findings:
    textures = mod.derive(TextureSet)
    is_texture, is_flat = _known(mod, textures)
    if textures.whole:
        codes = _texture_codes(mod, levels)
        for where, what in _uses(levels.sides, codes, lambda name: not is_texture(name), "texture"):
            yield violation(
                rules.UNKNOWN_TEXTURE,
                f"there is no {what}",
                where,
                why="vanilla Doom quits as it loads the map, even if nobody can see that side"
                if level_on(rules.UNKNOWN_TEXTURE, mod.target) == "error"
                else "ports leave such a wall undrawn",
                fix="correct the name, or add the texture",
            )
        yield from first_texture(textures, levels)
    if mod.whole and (textures.whole or not mod.target.mixes_surfaces):
        for where, what in _uses(levels.sectors, levels.flats, lambda x: not is_flat(x), "flat"):
            yield violation(
                rules.UNKNOWN_FLAT,
                f"there is no {what}",
                where,
                why="vanilla Doom quits as it loads the map; ports draw something else",
                fix="correct the name, or add the flat",
            )
    if not mod.target.joins_ranges:
        yield from stray_flats(mod, levels)


@check(reads.levels, maps="stock")
@check(reads.levels, maps="own")
def patchless(mod: CheckedMod, levels: Levels) -> Findings:
    """An engine that starts in spite of a missing patch still cannot draw its texture."""
    if not mod.target.forgives_textures or not mod.whole:
        return
    textures = mod.derive(TextureSet)
    own = [textures.defined[number] for number in textures.own]
    broken = {x.name for x in own if any(each.patch not in mod.last for each in x.patches)}
    for case, names in _matching(levels.sides, levels.textures, broken.__contains__):
        yield violation(
            rules.MISSING_PATCH,
            f"{case.level.name} uses {named('texture', names)}, for which a patch is missing",
            textures.where(textures.numbers[names[0]])
            if levels.is_stock
            else _named_places(case, levels.textures, names),
            why="the engine takes another lump for the patch, and crashes or draws garbage",
            fix="add the patch, correct its name, or name the IWAD that has it",
        )
        if levels.is_stock:
            return  # one of the IWAD's maps is enough to show it


def _known(mod: CheckedMod, textures: TextureSet) -> tuple[NameTest, NameTest]:
    """Tests of a name on a wall, and of one on a floor."""
    if mod.is_id24 and not mod.target.mixes_surfaces:
        either = {*textures.numbers, *mod.flat_numbers}
        return (lambda name: name in either or name[:1] == "-"), either.__contains__
    if not mod.target.mixes_surfaces:
        flats: Container[str] = mod.flat_numbers
        return (lambda name: name in textures.numbers or name[:1] == "-"), flats.__contains__

    def anywhere(name: str) -> bool:
        """ZDoom draws any picture on any surface, and scripts define more."""
        if name in ("", "-") or name in textures.numbers:
            return True
        is_lump = name in mod.last and mod.ranges[mod.last[name]] not in (MAP, MARKER)
        return is_lump or name.encode("latin-1") in mod.script_text

    return anywhere, anywhere


def _texture_codes(mod: CheckedMod, levels: Levels) -> Names:
    names, codes = levels.textures
    if mod.target.boom_specials:
        sides = levels.line_sides[0][np.isin(levels.lines["special"], levels.naming_specials)]
        if len(sides):
            codes = codes.copy()
            codes[:, sides[sides >= 0]] = NO_TEXTURE
    if mod.is_id24:
        naming = np.isin(levels.lines["special"], (*ID24_MUSIC_SPECIALS, *ID24_TINT_SPECIALS))
        (fronts, backs), codes = (sides[naming] for sides in levels.line_sides), codes.copy()
        codes[: PARTS.index("middle"), fronts[fronts >= 0]] = NO_TEXTURE
        # Editors copy a side to the back, where such a name does no harm.
        is_lump, backs = np.array([name in mod.last for name in names]), backs[backs >= 0]
        codes[:, backs] = np.where(is_lump[codes[:, backs]], NO_TEXTURE, codes[:, backs])
    return Names(names, codes)


def _matching(table: Table, coded: Names, wanted: NameTest) -> Iterator[tuple[Case, list[str]]]:
    """For each map that uses a wanted name: those records, and the names."""
    hits: Mask = np.array([False, *map(wanted, coded.names[1:])])
    if hits.any():
        for case in table.cases(hits[coded.codes].any(axis=0)):
            codes: Ints = coded.codes[:, case.rows].T
            yield case, [coded.names[code] for code in dict.fromkeys(codes[hits[codes]].tolist())]


def _uses(
    table: Table, coded: Names, wanted: NameTest, noun: str, joiner: str = "nor"
) -> Iterator[tuple[Origin, str]]:
    record = "sector" if noun == "flat" else "sidedef"
    for case, names in _matching(table, coded, wanted):
        first_name, *rest = dict.fromkeys(name or '""' for name in names)
        more = f", {joiner} {listed(rest, _NAMES_SHOWN)}" if rest else ""
        what = f"{noun} {first_name}, as on {record} {case.number}{more}"
        yield _named_places(case, coded, names), what


def _named_places(case: Case, coded: Names, names: list[str]) -> Origin:
    """Each record, labelled with those of the names that it uses."""
    at_fault = set(names)
    rows = list(zip(*coded.codes[:, case.rows].tolist(), strict=True))
    used = {row: [coded.names[code] for code in row] for row in set(rows)}
    labels = {row: name_label(x for x in used[row] if x in at_fault) for row in used}
    return case.labelled(labels[row] for row in rows)


def first_texture(textures: TextureSet, levels: Levels) -> Findings:
    name = textures.defined[0].name
    if textures.mod.target.any_texture_shape or name in SPARE_TEXTURES:
        return
    if textures.stock and textures.stock.numbers.get(name) == 0:
        return
    if name in levels.textures.names:
        yield violation(
            rules.FIRST_TEXTURE,
            f"maps use {name}, which is the first texture in TEXTURE1",
            textures.where(0),
            why="the engine takes the first for 'no texture', and leaves those walls undrawn",
            fix=f"put a spare texture before it, as the IWADs do with {SPARE_TEXTURES[0]}",
        )


def stray_flats(mod: CheckedMod, levels: Levels) -> Findings:
    """Find floors that name a lump in no flat range. The flat rules see to the ranges."""
    reach = vanilla_range(mod)
    flats = {mod.names[at] for at in mod.within(FLATS)}

    def is_stray(name: str) -> bool:
        if name not in mod.last or name in flats:
            return False
        at = mod.last[name]
        return at not in reach or not could_be_flat(mod.entries[at])

    for where, what in _uses(levels.sectors, levels.flats, is_stray, "flat", "or"):
        yield violation(
            rules.FLAT_RANGE,
            f"no flat range holds the {what}",
            where,
            why="vanilla Doom takes the lump of that name anyway, and draws garbage or crashes",
            fix="put a flat of that name between FF_START and F_END",
        )


@check(reads.levels, EVERY_FAMILY, maps="stock")
def lost(mod: CheckedMod, levels: Levels) -> Findings:
    """Find what the IWAD's own maps need and the mod has taken away."""
    textures = mod.derive(TextureSet)
    if not mod.base or not textures.stock or not textures.whole:
        return
    yield from first_texture(textures, levels)
    is_texture, is_flat = _known(mod, textures)
    had, flats = textures.stock.numbers, mod.base.flat_numbers
    table = mod.where(max(textures.sources[0], textures.sources[-1]))
    walls = _matching(levels.sides, levels.textures, lambda x: x in had and not is_texture(x))
    floors = _matching(levels.sectors, levels.flats, lambda x: x in flats and not is_flat(x))
    why = "vanilla Doom quits as it loads those maps, and ports may leave gaps in them"
    if what := _taken_away("texture", walls):
        fix = "keep them: a TEXTURE1 replaces the IWAD's, so it must repeat its textures"
        if _is_for_doom2(textures):
            what = f"the mod is made for Doom II, and the IWAD is Freedoom: {what}"
            fix = "check and play it with doom2.wad, or merge it over Freedoom, which keeps them"
        yield violation(rules.LOST_TEXTURE, what, table, why=why, fix=fix)
    if what := _taken_away("flat", floors):
        yield violation(rules.UNKNOWN_FLAT, what, mod.files[-1].file, why=why, fix="keep them")


def _is_for_doom2(textures: TextureSet) -> bool:
    """Whether a mod over Freedoom has Doom II's textures, and few that Freedoom lists after."""
    stock = textures.stock
    if not stock or "FREEDOOM" not in stock.mod.last or _DOOM2_LAST not in stock.numbers:
        return False
    kept = [each.name in textures.numbers for each in stock.defined]
    end = stock.numbers[_DOOM2_LAST] + 1
    return (
        not stock.mod.game.episodic
        and 2 * sum(kept[:end]) > end
        and (2 * sum(kept[end:]) < len(kept) - end)
    )


def _taken_away(noun: str, found: Iterator[tuple[Case, list[str]]]) -> str | None:
    if not (uses := {case.level.name: names for case, names in found}):
        return None
    names = sorted({name for each in uses.values() for name in each})
    return f"the mod takes away {named(noun, names)}, used in the IWAD's {listed(uses, 4)}"
