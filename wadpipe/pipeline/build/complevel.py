"""What a recipe's `complevel` does to a build: its target, and the lumps that tell ports of it."""

import json
from collections.abc import Iterator, Sequence

from msgspec import structs

from wadpipe.engine.complevels import COMPLEVELS, meant_word
from wadpipe.engine.targets import TARGETS, VANILLA, Target, first_target
from wadpipe.formats.pk3 import is_pk3
from wadpipe.linking.draft import Layer
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, error, setting, warning
from wadpipe.model.recipe import Recipe, Release
from wadpipe.model.report import Explained
from wadpipe.model.resource import LOOSE, Resource
from wadpipe.pipeline.build.flags import Flags


def _plays(target: Target, complevel: str) -> bool:
    return target.boom_specials or complevel == VANILLA.complevel


def with_target(recipe: Recipe, flags: Flags) -> tuple[Recipe, list[Diagnostic]]:
    """A recipe that names no target gets the strictest one that has its `complevel`."""
    complevel = recipe.complevel
    if not complevel:
        return recipe, []
    least = first_target(lambda target: _plays(target, complevel))
    target = TARGETS[flags.target] if flags.target else recipe.target
    if target and not _plays(target, complevel):
        what = f"the target {target} cannot have `complevel: {complevel}`"
        why = "its engines have only Doom's own rules"
        fix = setting("target", least.name), "remove `complevel`"
        return recipe, [error(rules.BAD_RECIPE, what, recipe.file, why=why, fix=fix)]
    if target or is_pk3(flags.output or (recipe.output.text if recipe.output else "")):
        return recipe, []
    return structs.replace(recipe, target=least), []


def with_lumps(
    layers: Sequence[Layer], recipe: Recipe
) -> tuple[Sequence[Layer], list[Explained], list[Diagnostic]]:
    """The layers with the recipe's COMPLVL in place of their own, and what became of those."""
    if not recipe.complevel:
        return layers, [], []
    kept, dropped, problems = [], [], list[Diagnostic]()
    for layer in layers:
        if own := _taken(layer, "COMPLVL"):
            kept.append(layer.with_resources(x for x in layer.resources if x not in own))
            dropped += [Explained(x.kind, x.name, x.origin, "`complevel` replaces it") for x in own]
            problems += _warn_of_other_rules(own[-1], recipe.complevel)
        else:
            kept.append(layer)
    lumps = {"COMPLVL": recipe.complevel.encode()}
    # An entry of `levels` brings only what its map needs, so its GAMECONF is not the project's.
    if recipe.complevel == "id24" and not any(_taken(x, "GAMECONF") for x in layers if not x.part):
        lumps["GAMECONF"] = _gameconf(recipe.release or Release())
    written = [Resource("lumps", name, data, Origin(recipe.file)) for name, data in lumps.items()]
    return [*kept, Layer("`complevel`", written)], dropped, problems


def _taken(layer: Layer, name: str) -> list[Resource]:
    if layer.selection and not layer.selection.wants("lumps", name):
        return []
    return [each for each in layer.resources if each.name == name and each.space == LOOSE]


def _warn_of_other_rules(lump: Resource, complevel: str) -> Iterator[Diagnostic]:
    theirs = meant_word(lump.data)
    if theirs and theirs != complevel:
        is_later = COMPLEVELS[theirs] > COMPLEVELS[complevel]
        yield warning(
            rules.OTHER_COMPLVL,
            f"this COMPLVL says {theirs}, and the recipe's `complevel` is {complevel}",
            lump.where,
            why=f"what was made for {theirs} is played by {complevel}'s rules, which may break it",
            fix=(f"set `complevel: {theirs}`, or " if is_later else "")
            + f"test it as {complevel}, then `exclude` its COMPLVL",
        )


def _gameconf(release: Release) -> bytes:
    """It names no IWAD, as the engine would then refuse Freedoom for Doom II, or the reverse."""
    unset = ("iwad", "pwads", "playertranslations", "wadtranslation", "mode", "options")
    lump = {
        "type": "gameconf",
        "version": "1.0.0",
        "metadata": {"author": release.author, "timestamp": None, "application": "wadpipe"},
        "data": {
            **{key: getattr(release, key) for key in ("title", "author", "description", "version")},
            "executable": "id24",
            **dict.fromkeys(unset),
        },
    }
    return (json.dumps(lump, indent=2) + "\n").encode()
