"""The files that `levels` names, as sources of their own."""

import re
from collections.abc import Iterator

from msgspec import structs

from wadpipe.engine.games import Game
from wadpipe.loaded.archive import Archive
from wadpipe.model import rules
from wadpipe.model.campaign import with_slots
from wadpipe.model.diagnostic import Diagnostic, error
from wadpipe.model.fresh import fresh_name
from wadpipe.model.options import NO_OPTIONS, Options
from wadpipe.model.recipe import Listed, ListedLevel, PathRef, Recipe, Source
from wadpipe.sources.folders import path_of
from wadpipe.sources.inputs import Inputs
from wadpipe.sources.planning import SourcePlan, SourceReader, share_options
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
    plans = []
    read: dict[object, SourcePlan] = {}
    for level in with_slots(recipe.levels, game if base else None):
        problems += _lacking_entry(level)
        for source in _sources(level, game):
            wads = (source.wad, *(level.later_wads or ())) if source.wad else (None,)
            paths = tuple(path_of(wad, inputs) for wad in wads if wad)
            key = paths, source.options, source.options_by_glob, source.exclude
            selection = Selection((), source.exclude, ())
            if not paths or key not in read:
                sources = (structs.replace(source, wad=wad) for wad in wads)
                group = [SourceReader(each, selection, base, inputs, game) for each in sources]
                read[key] = _as_one(group)
                readers += group
            plans.append(structs.replace(read[key], source=source))
    return plans


def _as_one(readers: list[SourceReader]) -> SourcePlan:
    plans = [reader.plan() for reader in readers]
    share_options(readers)
    return structs.replace(plans[0], entries=[each for plan in plans for each in plan.entries])


def _sources(level: ListedLevel, game: Game) -> Iterator[Source]:
    def of_file(key: str, listed: Listed) -> Source:
        return Source(listed.path.origin, listed=(listed,), part=(level.slot, key))

    if level.wad:
        keeps_palette = Patterns(level.take or ()).match("lumps", "PLAYPAL")
        yield Source(
            level.origin,
            level.wad,
            options=level.options or NO_OPTIONS,
            options_by_glob=level.options_by_glob or (),
            exclude=level.exclude or (),
            rename=level.rename or (),
            remap=not keeps_palette if level.remap is None else level.remap,
            part=(level.slot, "wad"),
        )
    if (ref := level.music) and _is_file(ref):
        yield of_file("music", Listed("music", ref, "D_SONG", level.music_options or NO_OPTIONS))
    if (ref := level.sky) and _is_file(ref):
        name = fresh_name("SKY", ref.text.encode(errors="replace"), lambda _: True)
        options = Options(split=False) if game.whole_skies else NO_OPTIONS
        options = options.overlaid(level.sky_options or NO_OPTIONS)
        yield of_file("sky", Listed("textures", ref, name, options))
    if (ref := level.end) and _is_file(ref):
        yield of_file("end", Listed("graphics", ref, "ENDPIC"))
    if (ref := level.story) and _is_text_file(ref):
        yield of_file("story", Listed("lumps", ref, "STORY"))


def _is_file(ref: PathRef) -> bool:
    """Rather than the name of a lump or a texture."""
    return any(each in ref.text for each in "./\\")


def _is_text_file(ref: PathRef) -> bool:
    """Rather than the text itself, which has full stops too."""
    return bool(re.fullmatch(r"(?i).*\.txt|\S*\w\.[a-z]{2,4}|\S*\w[/\\]\w+", ref.text))


def _lacking_entry(level: ListedLevel) -> Iterator[Diagnostic]:
    if level.wad:
        return
    keys = [x for x in ("map", "take", "exclude", "rename", "remap") if getattr(level, x)]
    keys += ["options"] if level.options_by_glob else []
    keys += [k for k, x in structs.asdict(level.options or NO_OPTIONS).items() if x is not None]
    for key in keys:
        what, why = f"{level.slot} has `{key}`, but no `wad`", f"`{key}` applies to an entry"
        fix = f"add `wad`, or remove `{key}`"
        yield error(rules.BAD_RECIPE, what, level.origin, why=why, fix=fix)
