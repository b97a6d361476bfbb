"""Rules about the directory itself: its length, its names and its markers."""

from collections.abc import Iterator

from wadpipe.checks import reads
from wadpipe.checks.rule import EVERY_FAMILY, check, choose, rule
from wadpipe.checks.view import FLATS, LOOSE, MAP, MARKER, PATCHES, SPRITES, View
from wadpipe.checks.wording import listed
from wadpipe.engine.targets import TARGETS
from wadpipe.formats.sniff import FLAT_BYTES
from wadpipe.model.diagnostic import Diagnostic, Remedy

NO_IWAD = rule("no-iwad", "NNNN")
OTHER_GAME = rule("other-game", "NNNN")
TOO_MANY_LUMPS = rule("too-many-lumps", "E---")
TOO_MANY_LOADED = rule("too-many-loaded", "EE--")
WAD_EXTENSION = rule("wad-extension", "WWW-")
LOWER_CASE_NAME = rule("lower-case-name", "E---")
NAME_CLASH = rule("name-clash", "EE--")
UNCLOSED_RANGE = rule("unclosed-range", "WWWW")
IGNORED_RANGE = rule("ignored-range", "WWW-", feature=True)

_ROLES = {SPRITES: "sprite", FLATS: "flat", PATCHES: "patch"}
_KIND_ROLES = {"patches": "patch", "graphics": "graphic", "sounds": "sound", "music": "song"}
_PICTURES = ("sprite", "patch", "graphic")


@check(reads.directory)
def no_iwad(view: View) -> Iterator[Diagnostic]:
    if not view.whole:
        yield NO_IWAD(
            "no IWAD was named, so the checks that need one were skipped",
            view.loaded[0].file,
            why="unknown textures, flats and patches, and missing sprite frames, can go unnoticed",
            fix=Remedy("name the IWAD with --iwad, or with `iwad` in the recipe", "iwad"),
        )


@check(reads.directory, EVERY_FAMILY - {"doom"})
def other_game(view: View) -> Iterator[Diagnostic]:
    yield OTHER_GAME(
        f"the IWAD is {view.game.title}'s, so Doom's own rules were skipped",
        view.loaded[0].file,
        why="only the texture tables and their patches were checked",
        fix="play the mod to test it",
    )


@check(reads.directory)
def files(view: View) -> Iterator[Diagnostic]:
    for file in view.loaded[view.first_file :]:
        if (count := len(file.entries)) > (most := view.target.max_file_lumps):
            yield TOO_MANY_LUMPS(
                f"the WAD has {count:,} lumps, and vanilla Doom reads at most {most:,}",
                file.file,
                why="the engine quits or crashes as it opens the file",
                fix=f"remove {count - most:,} or more, by pruning or by splitting the WAD",
            )
        if not file.file.lower().endswith("wad"):
            yield WAD_EXTENSION(
                "the file's name does not end in .wad",
                file.file,
                why="the engine takes any other file for a single lump, and loads nothing in it",
                fix="rename it to end in .wad",
            )
    if (total := len(view.entries)) > (most := view.target.max_loaded_lumps):
        yield TOO_MANY_LOADED(
            f"the files hold {total:,} lumps together, and the engine can number {most:,}",
            view.loaded[-1].file,
            why="later patches and flats get negative numbers, and the engine crashes on them",
            fix="prune what no map uses, or load fewer files",
        )


@check(reads.directory)
def lower_case_names(view: View) -> Iterator[Diagnostic]:
    for at in range(view.first, len(view.names)):
        if (stored := view.entries[at].name) == (name := view.names[at]):
            continue
        if view.spaces[at] == MAP:
            wanted = name in view.maps  # its other lumps are read by position
        else:
            is_sought = view.spaces[at] not in (LOOSE, PATCHES) or name in view.pnames
            wanted = is_sought or view.earliest[name] != at
        if wanted and not view.entries[at].inherited:
            yield LOWER_CASE_NAME(
                f"the lump name {stored} is not in upper case",
                view.where(at),
                why="DOS Doom never finds such a lump, though Chocolate Doom and ports do",
                fix=f"rename it to {name}",
            )


@check(reads.directory)
def ranges(view: View) -> Iterator[Diagnostic]:
    for at in view.unclosed:
        if at >= view.first:
            name = view.names[at]
            yield UNCLOSED_RANGE(
                f"{name} has no end marker in its file",
                view.where(at),
                why="engines disagree on where such a range ends, and may take in other lumps",
                fix=f"add {name.removesuffix('START')}END after the range's last lump",
            )
    read = {LOOSE, MARKER, MAP, *view.target.ranges}
    for space in sorted(set(view.spaces[view.first :]) - read):
        # Below boom any lump can be a patch, wherever it lies.
        idle = [x for x in view.within(space) if view.own[x] and view.names[x] not in view.pnames]
        if idle:
            needs = next(x for x in TARGETS.values() if space in x.ranges)
            yield IGNORED_RANGE(
                f"the {space}_START range holds {listed((view.names[at] for at in idle), 4)}",
                view.where(idle[0]),
                why=f"engines of the target {view.target} do not read that range",
                fix=(choose(needs), "leave these lumps out"),
            )


@check(reads.directory)
def clashes(view: View) -> Iterator[Diagnostic]:
    """Find a name whose last lump, the one that the engine takes, is of another kind."""
    reported = set()
    for at in view.hidden:
        winner = view.last[view.names[at]]
        if winner not in reported and (view.own[at] or view.own[winner] or at < view.first):
            for found in _clash(view, at, winner):
                reported.add(winner)
                yield found


def _clash(view: View, hidden: int, winner: int) -> Iterator[Diagnostic]:
    old, new = _role(view, hidden), _role(view, winner)
    name, data = view.names[winner], view.entries[winner].data
    if old == new:
        return
    if not new and view.spaces[winner] == LOOSE:
        # A replacement that merely lacks its markers: the sprite and flat rules know the cure.
        if old != "flat" or len(data) == FLAT_BYTES:
            return
    elif not old and new not in ("flat", "sprite"):
        return
    if old in _PICTURES[1:] and new in _PICTURES[1:]:
        return  # any picture can be a patch, so this is a plain replacement
    mild = new == "sprite" and old in _PICTURES
    if mild and data == view.entries[hidden].data:
        return
    yield NAME_CLASH(
        f"the {new or 'lump'} {name} has the name of the {old or 'lump'} in "
        f"{view.entries[hidden].origin.file}",
        view.where(winner),
        why=f"the engine finds every lump by name alone, so it takes this for the {old or 'other'}"
        + ("" if mild else ", and draws garbage or crashes"),
        fix="rename one of the two",
        mild=mild,
    )


def _role(view: View, at: int) -> str:
    return _ROLES.get(view.spaces[at]) or _KIND_ROLES.get(view.entries[at].kind or "", "")
