"""Drop the textures, patches and flats that nothing needs, and say why each of the rest stays."""

from collections.abc import Container, Iterator, Sequence

from wadpipe.engine.animations import ENGINE_FLATS, SKY_FLAT, SKY_TEXTURES, SURFACES
from wadpipe.engine.lumps import SCRIPTS
from wadpipe.engine.targets import Target
from wadpipe.formats.maps.names import map_names
from wadpipe.merging.equality import patches_of
from wadpipe.merging.renaming import words_in
from wadpipe.merging.selecting import Patterns, kind_of
from wadpipe.model.diagnostic import warning
from wadpipe.model.mod import Mod
from wadpipe.model.recipe import Word
from wadpipe.model.report import Explained
from wadpipe.model.resource import LOOSE, Resource

Key = tuple[str, str]  # space and name
_SPACES = (*SURFACES, "TX_", LOOSE)


def prune(mod: Mod, prunable: Container[Key], keep: Sequence[Word], *, whole_game: bool) -> None:
    candidates = {
        (space, key): each
        for space in _SPACES
        for key, each in mod.own(space).items()
        if (space, key) in prunable and (space != LOOSE or each.kind == "patches")
    }
    reasons: dict[Key, str] = {}
    for key, reason in _roots(mod, candidates, keep, whole_game):
        reasons.setdefault(key, reason)
    _follow(mod, reasons)
    gone = set()
    for (space, name), each in candidates.items():
        if reason := reasons.get((space, each.name), ""):
            mod.report.kept.append(Explained(each.kind, each.name, str(each.origin), reason))
        else:
            del mod.own(space)[name]
            mod.drop(each, "pruned: nothing needs it")
            gone.add((space, each.name))
    _drop_rows(mod, gone)


def _roots(
    mod: Mod, candidates: dict[Key, Resource], keep: Sequence[Word], whole_game: bool
) -> Iterator[tuple[Key, str]]:
    visible = mod.whole if whole_game else mod.own
    for level in visible("maps").values():
        for surface, names in map_names(level.members).items():
            spaces = (*SURFACES, "TX_") if mod.target >= Target.ZDOOM else (surface,)
            yield from (((s, n), f"{level.name} uses it") for n in sorted(names) for s in spaces)
        for lump in level.members:
            if lump.name == "BEHAVIOR":
                yield from _named_in(lump.data.replace(b"\0", b" "), f"a script of {level.name}")
    yield from _engine_needs(mod)
    yield from _asked_for(mod, keep)
    for each in visible(LOOSE).values():
        if each.name in SCRIPTS:
            yield from _named_in(each.data, each.name)
    for each in mod.own("A_").values():
        yield from _named_in(each.data.replace(b"\0", b" "), f"the script library {each.name}")
    yield from _not_for_pruning(mod, candidates)


def _asked_for(mod: Mod, keep: Sequence[Word]) -> Iterator[tuple[Key, str]]:
    patterns = Patterns(keep)
    for space in _SPACES:
        for each in mod.whole(space).values() if patterns else ():
            if patterns.match(kind_of(each), each.name):
                yield (space, each.name), "`keep` names it"
    for word in patterns.unused():
        what = f"`keep` has `{word.text}`, which matches nothing"
        why = "what it was meant to protect may have been pruned"
        mod.diagnostics.append(
            warning("no-match", what, word.origin, why=why, fix="correct the name")
        )


def _not_for_pruning(mod: Mod, candidates: Container[Key]) -> Iterator[tuple[Key, str]]:
    brought = mod.own(LOOSE)
    for surface in SURFACES:
        for name, each in mod.own(surface).items():
            if (surface, name) not in candidates:
                yield (surface, name), "its source is not pruned"
            elif each.texture and not mod.iwad and brought.keys().isdisjoint(patches_of(each)):
                # This table replaces the game's, whose other maps need the game's textures.
                yield (surface, name), "it may be the base game's, and no IWAD is named"


def _named_in(script: bytes, name: str) -> Iterator[tuple[Key, str]]:
    return (
        ((space, word), f"{name} names it")
        for word in sorted(words_in(script))
        for space in _SPACES
    )


def _engine_needs(mod: Mod) -> Iterator[tuple[Key, str]]:
    games = [mod.game] if mod.iwad else list(ENGINE_FLATS)[:2]
    flats = [SKY_FLAT, *(name for game in games for name in ENGINE_FLATS[game])]
    textures = [*SKY_TEXTURES, *list(mod.whole("textures"))[:1]]
    textures += [name for pair in mod.stock.switches.values() for name in (pair.off, pair.on)]
    yield from ((("flats", name), "the engine needs it") for name in flats)
    yield from ((("textures", name), "the engine needs it") for name in textures)


def _follow(mod: Mod, reasons: dict[Key, str]) -> None:
    """Add whole animations and switch pairs until nothing is added, then their patches."""
    groups = {str(surface): mod.motion.groups(surface) for surface in SURFACES}
    queue = list(reasons)
    for space, name in queue:
        for partner in (other for group in groups.get(space, {}).get(name, ()) for other in group):
            if (space, partner) not in reasons:
                reasons[space, partner] = f"it animates or switches with {name}"
                queue.append((space, partner))
    for space, name in queue:
        if space == "textures" and (texture := mod.find(space, name)):
            for patch in patches_of(texture):
                reasons.setdefault((LOOSE, patch), f"texture {name} uses it")


def _drop_rows(mod: Mod, gone: set[Key]) -> None:
    motion, stock = mod.motion, mod.stock
    for key, row in list(motion.animations.items()):
        if any((row.surface, name) in gone for name in motion.runs.get(key, (row.first, row.last))):
            motion.runs.pop(key, None)
            if key in stock.animations:
                motion.animations[key] = stock.animations[key]
                motion.runs |= {key: stock.runs[key]} if key in stock.runs else {}
            else:
                del motion.animations[key]
    for off, switch in list(motion.switches.items()):
        if off not in stock.switches and not gone.isdisjoint(
            {("textures", off), ("textures", switch.on)}
        ):
            del motion.switches[off]
