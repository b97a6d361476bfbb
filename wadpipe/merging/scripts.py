"""Text lumps that several sources bring, merged as the target's engines read them."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from msgspec import structs

from wadpipe.formats.errors import FormatError
from wadpipe.formats.scripts.table import CUMULATIVE, SKIPPED_BESIDE, Syntax, reading
from wadpipe.formats.scripts.tokens import BOM, Fact
from wadpipe.merging.belongings import slots_with_rows
from wadpipe.merging.conflicts import by_policy, conflict
from wadpipe.merging.draft import Draft, Layer
from wadpipe.merging.renaming import with_one_umapinfo
from wadpipe.merging.tables import read_script
from wadpipe.model.resource import LOOSE, Resource, script_of
from wadpipe.model.wording import listed, others


def settle_scripts(resources: Sequence[Resource], mod: Draft) -> list[Resource]:
    """One layer's resources, with its text lumps set against those that the mod holds.

    Where the engines read only the last of a name, the mod's lump takes in the newcomer.
    """
    texts = {x.name for x in resources if x.name in CUMULATIVE and x.space == LOOSE}
    held = mod.own(LOOSE)
    if "UMAPINFO" in held:
        resources = with_one_umapinfo(resources)
    earlier = [key for key, each in held.items() if each.name in texts] if texts else []
    result = []
    for each in resources:
        keys = [key for key in earlier if held[key].name == each.name and each.space == LOOSE]
        if settled := _settled(each, keys, mod) if keys else each:
            result.append(settled)
    return result


def _settled(new: Resource, keys: Sequence[str], mod: Draft) -> Resource | None:
    held, script = mod.own(LOOSE), script_of(new)
    read, syntax = reading(new.name, mod.target, mod.game), script.syntax
    if any(held[key].data == new.data for key in keys):
        return None
    if not syntax or not (read or script.is_always_used):
        if read == "last":
            origins = held[keys[-1]].origin, new.origin
            is_last = conflict(f"lumps/{new.name}", *origins, mod, is_harmless=True)
            return new if is_last else None
        return new
    joined = None
    if syntax.combine:
        joined = _combined(held[keys[-1]], new, syntax, mod)
    else:
        for key in keys[-1:] if read == "last" else keys:
            held[key], new = reconciled(held[key], new, syntax, mod, joins=read == "last")
        if read == "last":
            joined = held[keys[-1]].data.rstrip(b"\0\x1a") + b"\n" + new.data.removeprefix(BOM)
    if joined is None:
        return new
    held[keys[-1]] = structs.replace(new, data=joined)
    return None


def _combined(held: Resource, new: Resource, syntax: Syntax, mod: Draft) -> bytes | None:
    values = [read_script(each, mod) for each in (held, new)]
    if not syntax.combine or any(value is None for value in values):
        return None
    return syntax.encode(syntax.combine(values[0], values[1], by_policy(held, new, mod)))


def _facts(lump: Resource, syntax: Syntax, mod: Draft) -> dict[str, Fact]:
    key = lump.name, lump.data
    if key not in mod.facts:  # each lump meets every later one
        value = read_script(lump, mod)
        mod.facts[key] = syntax.facts(value) if syntax.facts and value is not None else {}
    return mod.facts[key]


def _games_facts(name: str, syntax: Syntax, mod: Draft) -> dict[str, Fact]:
    for lump in mod.original(LOOSE).values():
        if lump.name == name and syntax.facts:
            with suppress(FormatError):
                return syntax.facts(syntax.decode(lump.data))
    return {}


def reconciled(
    held: Resource, new: Resource, syntax: Syntax, mod: Draft, *, joins: bool
) -> tuple[Resource, Resource]:
    """The two lumps, to be read in this order, without what each has lost to the other."""
    old, now = _facts(held, syntax, mod), _facts(new, syntax, mod)
    differing = [subject for subject in now if old.get(subject, now[subject]) != now[subject]]
    # A lump that stands in for the game's has to repeat it, and means nothing by that.
    games = _games_facts(new.name, syntax, mod) if differing and joins else {}
    lost = {subject for subject in differing if now[subject] == games.get(subject)}
    contested = [x for x in differing if x not in lost and old[x] != games.get(x)]
    for changes_play in (True, False):
        if subjects := [x for x in contested if now[x].changes_play == changes_play]:
            origins = held.origin, new.origin
            if not conflict(new.name, *origins, mod, is_harmless=not changes_play, rows=subjects):
                lost.update(subjects)
    # Hexen has room for only so many definitions, so one lump must not hold any twice.
    beaten = (old.keys() & now.keys()) - lost if joins else set()
    return _without(held, beaten, syntax), _without(new, lost, syntax)


def _without(lump: Resource, subjects: set[str], syntax: Syntax) -> Resource:
    if not subjects or not syntax.without:
        return lump
    data = syntax.encode(syntax.without(syntax.decode(lump.data), subjects))
    return structs.replace(lump, data=data)


def warn_of_skipped_scripts(layers: Sequence[Layer], mod: Draft) -> None:
    """A source may bring two on purpose, each for its ports, so long as both have every map."""
    if not reading("ZMAPINFO", mod.target, mod.game):
        return
    lumps = [x for x in mod.own(LOOSE).values() if x.name in ("ZMAPINFO", *SKIPPED_BESIDE)]
    present = {each.name for each in lumps}
    for name, rivals in SKIPPED_BESIDE.items():
        rival = next((x for x in rivals if x in present), None)
        if name not in present or not rival:
            continue
        told = set(mod.repeated_slots if name == "UMAPINFO" else ())
        for layer in layers:
            theirs = _slots(x for x in layer.resources if x.name == rival)
            for lump in (x for x in layer.resources if x.name == name and x.space == LOOSE):
                lost = [slot for slot in slots_with_rows(lump) if slot not in theirs]
                told.update(slots_with_rows(lump))
                if lost or rival not in layer.of(LOOSE):
                    _warn_of_skipped(lump, rival, lost, mod)
        for lump in (x for x in lumps if x.name == name):  # rows that wadpipe wrote
            if lost := [slot for slot in slots_with_rows(lump) if slot not in told]:
                _warn_of_skipped(lump, rival, lost, mod)


def _slots(lumps: Iterable[Resource]) -> set[str]:
    return {slot for lump in lumps for slot in slots_with_rows(lump)}


def _warn_of_skipped(lump: Resource, rival: str, slots: Sequence[str], mod: Draft) -> None:
    where = next(each.origin for each in mod.own(LOOSE).values() if each.name == rival)
    mod.warning(
        "skipped-script",
        f"ZDoom will not read this {lump.name}" + f", which defines {listed(slots)}" * bool(slots),
        lump.where,
        why=f"it skips {lump.name} in a file that also has a {rival}, and {where} brings one",
        fix=f"copy what it says into a {rival}, or `exclude` the {rival}",
    )


def refuse_skins(mod: Draft) -> None:
    """ZDoom hides every lump of a WAD that has a skin from all but that skin (SkinHack)."""
    if not mod.own("maps") or not reading("S_SKIN", mod.target, mod.game):
        return
    if skins := [x for x in mod.own(LOOSE).values() if x.name.startswith("S_SKIN") and not x.path]:
        mod.error(
            "skin-with-maps",
            f"{skins[0].name} would be in one WAD with maps{others(len(skins))}",
            skins[0].where,
            why="ZDoom takes a WAD that has it for a player's skin, and loads none of its maps",
            fix=f"ship the skin as a file of its own, or add `exclude: [{skins[0].name}]`",
        )
