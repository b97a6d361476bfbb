"""Rules about the directory itself: its length, its names and its markers."""

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import EVERY_FAMILY, Findings, check, choose, violation
from wadpipe.formats.sniff import FLAT_BYTES
from wadpipe.loaded.ranges import FLATS, MAP, MARKER, OUTSIDE, PATCHES, SPRITES
from wadpipe.model import rules
from wadpipe.model.diagnostic import Remedy
from wadpipe.model.resource import FILES
from wadpipe.model.wording import listed

_ROLES = {SPRITES: "sprite", FLATS: "flat", PATCHES: "patch"}
_KIND_ROLES = {"patches": "patch", "graphics": "graphic", "sounds": "sound", "music": "song"}
_PICTURES = ("sprite", "patch", "graphic")


@check(reads.directory, EVERY_FAMILY)
def no_iwad(mod: CheckedMod) -> Findings:
    if not mod.whole:
        yield violation(
            rules.NO_IWAD,
            "no IWAD was named, so the checks that need one were skipped",
            mod.files[0].file,
            why="unknown textures, flats and patches, and missing sprite frames, can go unnoticed",
            fix=Remedy("name the IWAD with --iwad, or with `iwad` in the recipe", "iwad"),
        )


@check(reads.directory, EVERY_FAMILY)
def files(mod: CheckedMod) -> Findings:
    for file in mod.files[mod.first_file :]:
        if (count := len(file.entries)) > (most := mod.target.max_file_lumps):
            yield violation(
                rules.TOO_MANY_LUMPS,
                f"the WAD has {count:,} lumps, and vanilla Doom reads at most {most:,}",
                file.file,
                why="the engine quits or crashes as it opens the file",
                fix=f"remove {count - most:,} or more, by pruning or by splitting the WAD",
            )
        if file.files is None and not file.file.lower().endswith("wad"):
            yield violation(
                rules.WAD_EXTENSION,
                "the file's name does not end in .wad",
                file.file,
                why="the engine takes any other file for a single lump, and loads nothing in it",
                fix="rename it to end in .wad",
            )
    total, noun = len(mod.entries), "lumps"
    if total > (most := mod.target.max_loaded_lumps) and mod.target.joins_ranges:
        total, noun = len(mod.within(FLATS)), "flats"  # such an engine numbers only those so
    if total > most:
        yield violation(
            rules.TOO_MANY_LOADED,
            f"the files hold {total:,} {noun} together, and the engine can number {most:,}",
            mod.files[-1].file,
            why="the later ones get negative numbers, and the engine crashes on them",
            fix="prune what no map uses, or load fewer files",
        )


@check(reads.directory, EVERY_FAMILY)
def lower_case_names(mod: CheckedMod) -> Findings:
    for at in range(mod.first, len(mod.names)):
        if (stored := mod.entries[at].name) == (name := mod.names[at]):
            continue
        if mod.ranges[at] == MAP:
            wanted = name in mod.maps  # its other lumps are read by position
        else:
            is_sought = mod.ranges[at] not in (OUTSIDE, PATCHES) or name in mod.pnames
            wanted = is_sought or mod.earliest[name] != at
        if wanted and not mod.entries[at].inherited:
            yield violation(
                rules.LOWER_CASE_NAME,
                f"the lump name {stored} is not in upper case",
                mod.where(at),
                why="DOS Doom never finds such a lump, though Chocolate Doom and ports do",
                fix=f"rename it to {name}",
            )


@check(reads.directory, EVERY_FAMILY)
def ranges(mod: CheckedMod) -> Findings:
    for at in mod.unclosed:
        if at >= mod.first:
            name = mod.names[at]
            yield violation(
                rules.UNCLOSED_RANGE,
                f"{name} has no end marker in its file",
                mod.where(at),
                why="engines disagree on where such a range ends, and may take in other lumps",
                fix=f"add {name.removesuffix('START')}END after the range's last lump",
            )
    read = {OUTSIDE, MARKER, MAP, FILES, *mod.target.ranges}
    for prefix in sorted(set(mod.ranges[mod.first :]) - read):
        yield from _ignored(mod, prefix)


def _ignored(mod: CheckedMod, prefix: str) -> Findings:
    # Below boom any lump can be a patch, wherever it lies.
    if idle := [x for x in mod.within(prefix) if mod.own[x] and mod.names[x] not in mod.pnames]:
        yield violation(
            rules.IGNORED_RANGE,
            f"the {prefix}_START range holds {listed((mod.names[at] for at in idle), 4)}",
            mod.where(idle[0]),
            why=f"engines of the target {mod.target} do not read that range",
            fix=(choose(lambda x: prefix in x.ranges), "leave these lumps out"),
        )


@check(reads.directory, EVERY_FAMILY)
def clashes(mod: CheckedMod) -> Findings:
    """Find a name whose last lump, the one that the engine takes, is of another kind."""
    reported = set()
    for at in mod.hidden:
        winner = mod.last[mod.names[at]]
        if winner not in reported and (mod.own[at] or mod.own[winner] or at < mod.first):
            for found in _clash(mod, at, winner):
                reported.add(winner)
                yield found


def _clash(mod: CheckedMod, hidden: int, winner: int) -> Findings:
    old, new = _role(mod, hidden), _role(mod, winner)
    name, data = mod.names[winner], mod.entries[winner].data
    if old == new:
        return
    if not new and mod.ranges[winner] == OUTSIDE:
        # A replacement that merely lacks its markers: the sprite and flat rules know the cure.
        if old != "flat" or len(data) == FLAT_BYTES:
            return
    elif not old and new not in ("flat", "sprite"):
        return
    if old in _PICTURES[1:] and new in _PICTURES[1:]:
        return  # any picture can be a patch, so this is a plain replacement
    what = f"the {new or 'lump'} {name} has the name of the {old or 'lump'} in "
    what += mod.entries[hidden].origin.file
    mild = new == "sprite" and old in _PICTURES
    if mild and data == mod.entries[hidden].data:
        return
    if mod.target.joins_ranges and (old == "flat" or (old, new) == ("patch", "flat")):
        yield violation(
            rules.NAME_CLASH,
            what,
            mod.where(winner),
            why="Crispy Doom tells the two apart, but an engine that goes by name alone may crash",
            fix="rename one of the two",
            mild=True,
        )
        return
    yield violation(
        rules.NAME_CLASH,
        what,
        mod.where(winner),
        why=f"the engine finds every lump by name alone, so it takes this for the {old or 'other'}"
        + ("" if mild else ", and draws garbage or crashes"),
        fix="rename one of the two",
        mild=mild,
    )


def _role(mod: CheckedMod, at: int) -> str:
    return _ROLES.get(mod.ranges[at]) or _KIND_ROLES.get(mod.entries[at].kind or "", "")
