"""Read the IWAD."""

import os
from collections.abc import Iterable

from wadpipe.engine.games import DOOM2, Game, detect_game
from wadpipe.loaded.archive import Archive
from wadpipe.model.diagnostic import Origin
from wadpipe.model.recipe import Recipe
from wadpipe.sources.inputs import AnyPath, Inputs
from wadpipe.sources.iwads import find_iwad


def load_base(
    name: AnyPath, beside: AnyPath, inputs: Inputs, named_at: Origin | str = "--iwad"
) -> Archive:
    path = find_iwad(os.fspath(name), os.fspath(beside), inputs, named_at)
    return Archive.of(inputs.wad(path), path)


def game_of(base: Archive | None, recipe: Recipe, names: Iterable[str]) -> Game:
    """The IWAD's game; or for a whole game that has no real IWAD under it, what its lumps say.

    DeuTex cannot run without an IWAD, so such trees carry a stub with no maps.
    """
    if recipe.type == "iwad" and not (base and base.maps):
        game = detect_game({*names, *(base.names if base else ())})
        if game.family != DOOM2.family:
            return game
    return base.game if base else DOOM2
