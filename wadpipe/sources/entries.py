"""The files that `levels` names, as sources of their own."""

from collections.abc import Iterator

from msgspec import structs

from wadpipe.engine.games import Game
from wadpipe.loaded.archive import Archive
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, error
from wadpipe.model.fresh import fresh_name
from wadpipe.model.options import NO_OPTIONS, Options
from wadpipe.model.recipe import Listed, ListedLevel, PathRef, Recipe, Source
from wadpipe.sources.folders import path_of
from wadpipe.sources.inputs import Inputs
from wadpipe.sources.planning import SourcePlan, SourceReader
from wadpipe.sources.selection import Patterns, Selection


def plan_levels(
    recipe: Recipe,
    base: Archive | None,
    inputs: Inputs,
    game: Game,
    readers: list[SourceReader],
    problems: list[Diagnostic],
) -> list[SourcePlan]:
    """A WAD that gives several levels is read once. Each reader is added to `readers`."""
    problems += [found for level in recipe.levels for found in _lacking_entry(level)]
    plans = []
    read: dict[str, SourcePlan] = {}
    for source in _sources(recipe, game):
        path = path_of(source.wad, inputs) if source.wad else ""
        if not path or path not in read:
            readers.append(SourceReader(source, Selection((), (), ()), base, inputs, game))
            read[path] = readers[-1].plan()
        plans.append(structs.replace(read[path], source=source))
    return plans


def _sources(recipe: Recipe, game: Game) -> Iterator[Source]:
    for level in recipe.levels:
        slot = level.slot
        if level.wad:
            keeps_palette = Patterns(level.take or ()).match("lumps", "PLAYPAL")
            yield Source(level.origin, level.wad, remap=not keeps_palette, part=(slot, "wad"))
        if (ref := level.music) and _is_file(ref):
            yield Source(ref.origin, listed=(Listed("music", ref, "D_SONG"),), part=(slot, "music"))
        if (ref := level.sky) and _is_file(ref):
            name = fresh_name("SKY", ref.text.encode(errors="replace"), lambda _: True)
            options = Options(split=False) if game.whole_skies else NO_OPTIONS
            listed = Listed("textures", ref, name, options)
            yield Source(ref.origin, listed=(listed,), part=(slot, "sky"))


def _is_file(ref: PathRef) -> bool:
    """Rather than the name of a lump or a texture."""
    return any(each in ref.text for each in "./\\")


def _lacking_entry(level: ListedLevel) -> Iterator[Diagnostic]:
    for key, word in (("map", level.map), ("take", level.take and level.take[0])):
        if word and not level.wad:
            what, why = f"{level.slot} has `{key}`, but no `wad`", f"`{key}` chooses from an entry"
            yield error(
                rules.BAD_RECIPE, what, word.origin, why=why, fix=f"add `wad`, or remove `{key}`"
            )
