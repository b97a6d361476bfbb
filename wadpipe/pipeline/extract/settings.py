"""Choose an extracted recipe's settings by rehearsing its build.

The lumps are already in memory, so merging, layout and checks can run without converting a file.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product

from msgspec import Struct, structs

from wadpipe.checks.registry import needs_later_target
from wadpipe.checks.run import run_checks
from wadpipe.engine.lumps import TEXTURE_TABLES
from wadpipe.engine.targets import LIMIT_REMOVING, VANILLA, ZDOOM, Target, targets_from
from wadpipe.formats.errors import FormatError
from wadpipe.formats.scripts.table import ACTOR_SCRIPTS
from wadpipe.formats.scripts.texturetext import format_textures, parse_textures
from wadpipe.formats.sniff import audio_format, signature
from wadpipe.formats.textures import TEXTURE_LUMPS, Texture, is_strife_layout
from wadpipe.linking.draft import Layer
from wadpipe.loaded.archive import Archive
from wadpipe.loaded.textures import read_tables
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, WadpipeError, note, warning
from wadpipe.model.directory import Directory
from wadpipe.model.recipe import Ranges, Recipe, WadType
from wadpipe.model.resource import LOOSE, Resource
from wadpipe.model.strictness import is_allowable
from wadpipe.model.wording import some
from wadpipe.pipeline.build.steps import Assembled, assemble
from wadpipe.pipeline.extract.plan import Part
from wadpipe.sources.acs import lacks_library

Tables = dict[str, list[Texture]]


class Settings(Struct, frozen=True):
    target: Target = VANILLA
    names_iwad: bool = False
    ranges: Ranges | None = None
    texts: dict[str, str] = {}  # the texture tables that become text, by lump name
    allow: tuple[str, ...] = ()
    notes: tuple[Diagnostic, ...] = ()


class _Rehearsal(Struct, frozen=True):
    settings: Settings
    built: Assembled


def choose_settings(archive: Archive, parts: Sequence[Part], lowest: Target = VANILLA) -> Settings:
    resources = [item.resource for part in parts for item in part.items]
    tables = _read_tables(archive)
    maps = sum(each.kind == "maps" for each in resources)
    winners = {(each.space, each.name): each for each in resources}
    for target in targets_from(
        lowest, *{_least_target(x, archive.own_names) for x in winners.values()}
    ):
        try:
            best, changes = _most_faithful(archive, parts, tables, target)
        except WadpipeError as failure:
            ranges: Ranges | None = None if archive.is_iwad else "partial"
            notes = tuple(_will_not_build(x) for x in failure.diagnostics if x.level == "error")
            return Settings(target, archive.base is not None, ranges, notes=notes)
        found = [*best.built.diagnostics, *_check(best.built)]
        if not _needs_more(found, maps):
            break
    errors = [each for each in found if each.level == "error"]
    allow = sorted({each.rule for each in errors if is_allowable(each.rule)})
    if lacks_library(archive):
        allow.append(rules.MISSING_LIBRARY.name)
    fatal = [_will_not_build(each) for each in errors if not is_allowable(each.rule)]
    notes = (*_notes(archive, best, changes), *fatal)
    return structs.replace(best.settings, allow=tuple(allow), notes=notes)


def _least_target(resource: Resource, names: frozenset[str]) -> Target:
    """By format alone: the checks pass over a lump that only a script or a patch asks for."""
    kind, data = resource.kind, resource.data
    if resource.name in ACTOR_SCRIPTS:
        return ZDOOM
    if kind in ("sprites", "patches", "graphics") and signature(data) in ("png", "jpeg"):
        return ZDOOM
    if kind == "sounds" and signature(data):
        # With no SNDINFO it may well be a song, which UMAPINFO can call anything.
        return ZDOOM if "SNDINFO" in names else LIMIT_REMOVING
    if kind == "music":
        found = audio_format(data)
        is_long = found == "midi" and len(data) > (VANILLA.max_midi_bytes or 0)
        if is_long or found not in (None, "mus", "midi", "rmid"):
            return LIMIT_REMOVING
    return VANILLA


def _check(built: Assembled) -> list[Diagnostic]:
    # What stays raw will be a file of its own, which is checked more strictly than a WAD's lump.
    entries = [structs.replace(x, origin=Origin(x.origin.file)) for x in built.directory.entries]
    directory = structs.replace(built.directory, entries=entries)
    base = built.base.directory if built.base else None
    return run_checks([directory], base, built.target, built=True)


def _needs_more(found: Sequence[Diagnostic], maps: int) -> bool:
    """Whether some finding is a later engine's feature. A plain fault is allowed instead."""
    # Boom's line specials in only a few of many maps are slips, as in Freedoom.
    with_specials = sum(each.rule == rules.LINE_SPECIAL.name for each in found)
    is_boom = 2 * with_specials >= maps > 0
    return is_boom or any(map(needs_later_target, found))


def _most_faithful(
    archive: Archive, parts: Sequence[Part], tables: Tables | None, target: Target
) -> tuple[_Rehearsal, list[str]]:
    """The first settings that give the WAD back, or else those that change it least."""
    tried: list[tuple[_Rehearsal, list[str]]] = []
    failures = []
    for settings in _candidates(archive, tables, target):
        try:
            rehearsal = _rehearse(archive, parts, settings, tables or {})
        except WadpipeError as failure:
            failures.append(failure)
            continue
        tried.append((rehearsal, _changes(archive, tables, rehearsal.built.directory)))
        if not tried[-1][1]:
            break
    if not tried:
        raise failures[0]
    return min(tried, key=lambda each: len(each[1]))


def _candidates(archive: Archive, tables: Tables | None, target: Target) -> Iterator[Settings]:
    texts = _as_text(archive.resources, tables)
    ranges: list[Ranges | None] = [None if archive.is_iwad else "partial"]
    if not archive.is_iwad and _holds_whole_set(archive.own_names, archive.resources):
        ranges.insert(0, "complete")
    for names_iwad in [True, False] if archive.base else [False]:
        usable = names_iwad or archive.is_iwad  # text needs a whole table to be laid over
        for layout, text in product(ranges, [texts, {}] if texts and usable else [{}]):
            yield Settings(target, names_iwad, layout, text)


def _holds_whole_set(names: frozenset[str], resources: Sequence[Resource]) -> bool:
    """Whether it was made for a plain -file in vanilla, with all the game's sprites or flats."""
    if sprites := {each.name[:4] for each in resources if each.kind == "sprites"}:
        return names >= {"S_START", "S_END"} and sprites >= {"PLAY", "PISG", "POSS", "PUFF"}
    return names >= {"F_START", "F_END", "F_SKY1"}


def _rehearse(
    archive: Archive, parts: Sequence[Part], settings: Settings, tables: Tables
) -> _Rehearsal:
    textures = [
        Resource("textures", each.name, b"", Origin(name), texture=each, table=int(name[-1]))
        for name in settings.texts
        for each in tables[name]
    ]
    layers = []
    for number, part in enumerate(parts):
        own = [x.resource for x in part.items if not (textures and is_table(x.resource))]
        added = textures if number == 0 else []
        is_wad = bool(part.wad)
        layers.append(Layer(f"source {number}", [*added, *own], packed=is_wad, is_archive=is_wad))
    kind: WadType = "iwad" if archive.is_iwad else "pwad"
    recipe = Recipe(
        archive.directory.file,
        target=settings.target,
        type=kind,
        ranges=settings.ranges,
        conflicts="last",
    )
    built = assemble(layers, archive.base if settings.names_iwad else None, recipe, "rebuilt.wad")
    if fatal := [x for x in built.diagnostics if x.level == "error" and not is_allowable(x.rule)]:
        raise WadpipeError(*fatal)
    return _Rehearsal(settings, built)


def is_table(resource: Resource) -> bool:
    return resource.name in TEXTURE_TABLES and resource.space == LOOSE


def _read_tables(archive: Archive) -> Tables | None:
    """The textures that the engine would see; None if they cannot be read."""
    with suppress(FormatError):
        return read_tables(
            {name: data for name in TEXTURE_TABLES if (data := archive.data(name)) is not None}
        )
    return None


def _as_text(resources: Sequence[Resource], tables: Tables | None) -> dict[str, str]:
    """The WAD's own tables as text, if text can say all that they do."""
    own = [each for each in resources if is_table(each)]
    lumps = {each.name: each.data for each in own if each.name != "PNAMES"}
    if not tables or len({each.name for each in own}) < len(own):
        return {}
    textures = [each for name in lumps for each in tables[name]]
    texts = {name: format_textures(tables[name]) for name in sorted(lumps)}
    is_plain = len({each.name for each in textures if each.patches}) == len(textures)
    reads_back = all(
        tables[name] and [row.texture for row in parse_textures(text)[0]] == tables[name]
        for name, text in texts.items()
    )
    return (
        texts if is_plain and reads_back and not any(map(is_strife_layout, lumps.values())) else {}
    )


def _changes(archive: Archive, tables: Tables | None, built: Directory) -> list[str]:
    """What would not come back: lumps lost or added, and kinds put in another order."""
    rebuilt = Archive([built], archive.base)
    before, after = archive.resources, rebuilt.resources
    changes = []
    if _read_tables(rebuilt) != tables:
        changes.append("the texture tables")
    elif "TEXTURE1" in archive.own_names and "TEXTURE1" not in rebuilt.own_names:
        changes.append("TEXTURE1")
    old, new = (
        [(x.space, x.name, x.data, x.members) for x in side if not is_table(x)]
        for side in (before, after)
    )
    lost, added = Counter(old), Counter(new)
    changes += [name for _, name, _, _ in (lost - added) + (added - lost)]
    if not changes:
        for space in sorted({each.space for each in before} - {LOOSE}):
            if [x for x in old if x[0] == space] != [x for x in new if x[0] == space]:
                changes.append(f"the order of the {space}")
    return list(dict.fromkeys(changes))


def _notes(archive: Archive, best: _Rehearsal, changes: Sequence[str]) -> Iterator[Diagnostic]:
    settings = best.settings
    if changes:
        yield warning(
            rules.REBUILD_DIFFERS,
            f"a rebuild will differ in {some(changes, shown=5)}",
            archive.directory.file,
            why="everything was extracted, but a build lays a WAD out as the engine needs it",
            fix="build it, and compare the two with `wadpipe diff`",
        )
    tables = {x.name for x in best.built.directory.entries if x.name in TEXTURE_TABLES}
    if settings.texts and (gained := sorted(tables - archive.own_names)):
        yield warning(
            rules.REBUILD_DIFFERS,
            f"a rebuild will add {' and '.join(gained)}, which this WAD takes from the IWAD",
            archive.directory.file,
            why="the textures stay the same, but text always builds to whole tables",
            fix="extract without --iwad to keep the tables as they are",
        )
    if archive.base and not settings.names_iwad:
        yield note(
            rules.IWAD_LEFT_OUT,
            "the recipe does not name the IWAD",
            archive.directory.file,
            why="a build over it would add to this WAD or reorder it, as in finishing an animation",
            fix="add `iwad` to the recipe if you want that, and the checks that need an IWAD",
        )
    if archive.own_names & set(TEXTURE_LUMPS) and not settings.texts:
        lacks_base = not archive.base and not archive.is_iwad
        yield note(
            rules.RAW_TEXTURES,
            "the texture tables stay raw lumps",
            archive.directory.file,
            why="as text they would need a base game, or would not come back the same",
            fix="extract with --iwad to get them as text" if lacks_base else "edit them in SLADE",
        )


def _will_not_build(cause: Diagnostic) -> Diagnostic:
    what = f"the recipe will not build as it is: {cause.what}"
    return warning(rules.REBUILD_FAILS, what, cause.where, why=cause.why, fix=cause.fix)
