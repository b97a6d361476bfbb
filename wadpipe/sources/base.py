"""Read the IWAD."""

import os
from collections.abc import Sequence

from msgspec import Struct

from wadpipe.engine.games import Game, detect_game
from wadpipe.engine.palette import DOOM_PALETTE
from wadpipe.model.diagnostic import Origin
from wadpipe.model.directory import Directory
from wadpipe.model.resource import Resource
from wadpipe.sources.classify import classify
from wadpipe.sources.inputs import AnyPath, Inputs
from wadpipe.sources.iwads import find_iwad


class Base(Struct, frozen=True):
    """The game that a mod is made for."""

    directory: Directory
    resources: Sequence[Resource]
    game: Game
    palette: bytes


def load_base(
    name: AnyPath, beside: AnyPath, inputs: Inputs, named_at: Origin | str = "--iwad"
) -> Base:
    path = find_iwad(os.fspath(name), os.fspath(beside), inputs, named_at)
    wad = inputs.wad(path)
    resources, _ = classify(wad.lumps, path)  # its warts are not the user's to fix
    playpal = wad.find("PLAYPAL")
    palette = playpal.data[:768] if playpal and len(playpal.data) >= 768 else DOOM_PALETTE
    game = detect_game({each.name for each in resources})
    return Base(Directory.of(wad, path), resources, game, palette)
