"""Drop the textures, patches and flats that nothing needs, and say why each of the rest stays."""

from collections.abc import Collection, Container, Iterator, Sequence

from wadpipe.engine.animations import SURFACES
from wadpipe.engine.games import DOOM, DOOM2
from wadpipe.formats.maps.names import map_names
from wadpipe.formats.scripts.includes import includes_in, stems_in
from wadpipe.formats.scripts.table import SCRIPTS, words_in
from wadpipe.merging.belongings import named_on_lines
from wadpipe.merging.draft import Draft, Key
from wadpipe.model.recipe import Word
from wadpipe.model.report import Explained
from wadpipe.model.resource import (
    ACS_LIBRARIES,
    FILES,
    LOOSE,
    TEXTURE_IMAGES,
    kind_of,
    patches_of,
    script_of,
)
from wadpipe.sources.selection import Patterns

_SPACES = (*SURFACES, TEXTURE_IMAGES, LOOSE)


def prune(mod: Draft, keep: Sequence[Word]) -> None:
    candidates = {
        (space, key): each
        for space in _SPACES
        for key, each in mod.own(space).items()
        if (space, key) in mod.prunable and (space != LOOSE or each.kind == "patches")
    }
    reasons: dict[Key, str] = {}
    for key, reason in _roots(mod, candidates, keep):
        reasons.setdefault(key, reason)
    _follow(mod, reasons)
    gone: set[Key] = set()
    forgotten: set[tuple[str, str]] = set()
    for (space, name), each in candidates.items():
        if reason := reasons.get((space, each.name), ""):
            mod.report.kept.append(Explained(each.kind, each.name, each.origin, reason))
        else:
            del mod.own(space)[name]
            mod.drop(each, "pruned: nothing needs it")
            gone.add((space, each.name))
            forgotten.add((each.kind, each.name))
    mod.report.renamed[:] = [x for x in mod.report.renamed if (x.kind, x.new) not in forgotten]
    _drop_rows(mod, gone)


def _roots(
    mod: Draft, candidates: Collection[Key], keep: Sequence[Word]
) -> Iterator[tuple[Key, str]]:
    for level in mod.shipped("maps").values():
        for surface, names in map_names(level.members).items():
            spaces = (*SURFACES, TEXTURE_IMAGES) if mod.target.mixes_surfaces else (surface,)
            yield from (((s, n), f"{level.name} uses it") for n in sorted(names) for s in spaces)
        yield from ((key, f"a line of {level.name} names it") for key in named_on_lines(level))
        for lump in level.members:
            if lump.name == "BEHAVIOR":
                yield from _named_in(words_in(lump.data), f"a script of {level.name}")
    yield from _engine_needs(mod)
    yield from _asked_for(mod, keep)
    yield from _named_in_scripts(mod, candidates)
    for each in mod.own(ACS_LIBRARIES).values():
        yield from _named_in(words_in(each.data), f"the script library {each.name}")
    for each in mod.own(FILES).values():
        if each.kind == "lumps":  # perhaps a script that another includes
            yield from _named_in(words_in(each.data), each.path)
            stems, reason = tuple(stems_in(each.data)), f"{each.path} may put its name together"
            yield from ((key, reason) for key in candidates if stems and key[1].startswith(stems))
    yield from _not_for_pruning(mod, candidates)


def _named_in_scripts(mod: Draft, candidates: Collection[Key]) -> Iterator[tuple[Key, str]]:
    loose = mod.shipped(LOOSE)
    queue = [(each, script_of(each)) for each in loose.values() if script_of(each).draws]
    seen = {each.name for each, _ in queue}
    for each, script in queue:
        yield from _named_in(script.names(each.data) if script.names else set(), each.name)
        for name in includes_in(each.data):
            if name in loose and name not in seen:
                seen.add(name)
                queue.append((loose[name], script))
        if script.defines_actors and (stems := tuple(stems_in(each.data))):
            reason = f"{each.name} may put its name together"
            yield from ((key, reason) for key in candidates if key[1].startswith(stems))
        if script is SCRIPTS["ANIMDEFS"]:
            yield from _frames_by_place(each.data, mod)


def _frames_by_place(animdefs: bytes, mod: Draft) -> Iterator[tuple[Key, str]]:
    """A range, or a numbered frame, counts on every picture in between keeping its place."""
    from wadpipe.formats.scripts.sections import spans_in_animdefs

    spans = list(spans_in_animdefs(animdefs))
    for space in (*SURFACES, TEXTURE_IMAGES) if spans else ():
        for names in (list(mod.own(space)), list(mod.whole(space))):
            places = {name: at for at, name in enumerate(names)}
            for first, last in spans:
                if (start := places.get(first)) is None:
                    continue
                end = start + last - 1 if isinstance(last, int) else places.get(last, start)
                frames = names[max(0, min(start, end)) : max(start, end) + 1]
                yield from (((space, x), f"ANIMDEFS animates it with {first}") for x in frames)


def _asked_for(mod: Draft, keep: Sequence[Word]) -> Iterator[tuple[Key, str]]:
    patterns = Patterns(keep)
    for space in _SPACES:
        for each in mod.whole(space).values() if patterns else ():
            if patterns.match(kind_of(each), each.name):
                yield (space, each.name), "`keep` names it"
    for word in patterns.unused():
        what = f"`keep` has `{word.text}`, which matches nothing"
        why = "what it was meant to protect may have been pruned"
        mod.warning("no-match", what, word.origin, why=why, fix="correct the name")


def _not_for_pruning(mod: Draft, candidates: Container[Key]) -> Iterator[tuple[Key, str]]:
    brought = mod.own(LOOSE)
    for surface in SURFACES:
        for name, each in mod.own(surface).items():
            if (surface, name) not in candidates:
                yield (surface, name), "its source is not pruned"
            elif each.texture and not mod.iwad and brought.keys().isdisjoint(patches_of(each)):
                # This table replaces the game's, whose other maps need the game's textures.
                yield (surface, name), "it may be the base game's, and no IWAD is named"


def _named_in(words: set[str], name: str) -> Iterator[tuple[Key, str]]:
    return (((space, word), f"{name} names it") for word in sorted(words) for space in _SPACES)


def _engine_needs(mod: Draft) -> Iterator[tuple[Key, str]]:
    games = [mod.game] if mod.iwad else [DOOM, DOOM2]
    flats = [mod.game.sky_flat, *(name for game in games for name in game.engine_flats)]
    textures = [*mod.game.sky_textures, *list(mod.whole("textures"))[:1]]
    textures += [name for pair in mod.stock.switches.values() for name in pair.ends]
    yield from ((("flats", name), "the engine needs it") for name in flats)
    yield from ((("textures", name), "the engine needs it") for name in textures)


def _follow(mod: Draft, reasons: dict[Key, str]) -> None:
    """Add whole animations and switch pairs until nothing is added, with their patches."""
    groups = {str(surface): mod.animations.groups(surface) for surface in SURFACES}
    queue = list(reasons)
    for space, name in queue:
        for partner in (other for group in groups.get(space, {}).get(name, ()) for other in group):
            if (space, partner) not in reasons:
                reasons[space, partner] = f"it animates or switches with {name}"
                queue.append((space, partner))
        if space == "textures" and (texture := mod.find(space, name)):
            for patch in patches_of(texture):
                reasons.setdefault((LOOSE, patch), f"texture {name} uses it")


def _drop_rows(mod: Draft, gone: set[Key]) -> None:
    animations, stock = mod.animations, mod.stock
    for key, row in list(animations.cycles.items()):
        if any((row.surface, name) in gone for name in animations.runs.get(key, row.ends)):
            animations.runs.pop(key, None)
            if key in stock.cycles:
                animations.cycles[key] = stock.cycles[key]
                animations.runs.update({key: stock.runs[key]} if key in stock.runs else {})
            else:
                del animations.cycles[key]
    for off, switch in list(animations.switches.items()):
        if off not in stock.switches and any(("textures", end) in gone for end in switch.ends):
            del animations.switches[off]
