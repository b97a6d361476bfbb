"""Two sources differ over something. The policy decides who wins, and how loudly."""

from collections.abc import Sequence

from wadpipe.engine.lumps import COLOUR_TABLES, RULE_LUMPS
from wadpipe.formats.scripts.table import SCRIPTS, reading
from wadpipe.formats.scripts.tokens import LaterWins
from wadpipe.merging.draft import Draft, Layer
from wadpipe.merging.equality import same
from wadpipe.model.diagnostic import Origin
from wadpipe.model.resource import LOOSE, Resource
from wadpipe.model.wording import listed


def settle(held: Resource, new: Resource, mod: Draft, *, quietly: bool = False) -> bool:
    """Report a conflict between two resources, and say whether the newcomer wins."""
    winner, loser = (held, new) if mod.policy == "first" else (new, held)
    key = winner.space, winner.name
    mod.losers[key] = (*mod.losers.get(key, ()), loser.origin)
    if not quietly:
        is_harmless = mod.policy == "rename" and all(_is_harmless(x, mod) for x in (held, new))
        conflict(f"{new.kind}/{new.name}", held.origin, new.origin, mod, is_harmless=is_harmless)
    return mod.policy != "first"


def _is_harmless(resource: Resource, mod: Draft) -> bool:
    """Whether every map keeps its play and its walls, whichever of this name stays."""
    name = resource.name
    # Retouching a patch is what a source that brings only the patch is for.
    if resource.kind in ("patches", "music") or mod.is_never_drawn(resource):
        return True
    if resource.kind == "textures" and name in mod.game.sky_textures:
        return True
    if resource.kind not in ("graphics", "lumps") or resource.range in mod.target.ranges:
        return False
    if name in SCRIPTS:
        return not reading(name, mod.target, mod.game)
    if resource.kind == "lumps" and name[:2] == "DP":  # a sound for the PC speaker
        return False
    return name not in COLOUR_TABLES and name not in RULE_LUMPS and name not in mod.included


def conflict(
    subject: str,
    first: Origin | str,
    last: Origin | str,
    mod: Draft,
    *,
    is_harmless: bool = False,
    rows: Sequence[str] = (),
) -> bool:
    """Report any conflict, and say whether the last wins. `rows` are a text lump's that differ."""
    what, later_wins = f"{subject} differs between {first} and {last}", mod.policy != "first"
    what += f" in {listed(rows, 6)}" if rows else ""
    if mod.policy == "error":
        why, fix = "`conflicts` is `error`", "`exclude` or `rename` one of them"
        mod.error("conflict", what, last, why=why, fix=fix)
    elif mod.policy == "rename" and not is_harmless:
        why = "the engine finds it by this name, or has no other to give it, so only one can stay"
        why = "the game has only one for all its maps" if rows else why
        fix = "`exclude` one of them, or `allow: [unrenamable]` to let the last win"
        mod.error("unrenamable", what, last, why=why, fix=fix)
    else:
        why = f"only one can stay, and that is the one from {last if later_wins else first}"
        fix = "`exclude` the one you do not want"
        fix += "" if mod.policy == "rename" else ", or set `conflicts: rename` to keep both"
        mod.warning("conflict", what, last, why=why, fix=fix)
    return later_wins


def by_policy(held: Resource, new: Resource, mod: Draft) -> LaterWins:
    """Settles each disagreement between two text lumps."""
    return lambda what, changes_play: conflict(
        f"{new.name}'s {what}", held.origin, new.origin, mod, is_harmless=not changes_play
    )


def warn_of_shared_colours(layers: Sequence[Layer], mod: Draft) -> None:
    """A source without maps is there to change them all. One with maps meant only its own."""
    with_maps = [layer for layer in layers if layer.of("maps")]
    for name in sorted(COLOUR_TABLES & mod.own(LOOSE).keys()) if len(with_maps) > 1 else ():
        lump = mod.own(LOOSE)[name]
        bringers = [x for x in layers if name in x.of(LOOSE) and same(x.of(LOOSE)[name], lump)]
        others = [x.name for x in with_maps if name not in x.of(LOOSE)]
        if bringers and others and all(each.of("maps") for each in bringers):
            remap = ", or set `remap: true` on it" if name == "PLAYPAL" else ""
            mod.warning(
                "changes-every-map",
                f"the {name} of {bringers[0].name} also changes the maps of {listed(others)}",
                lump.where,
                why=f"the engine has one {name} for the whole game",
                fix=f"add `exclude: [{name}]` to that source{remap}",
            )
