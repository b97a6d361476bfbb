"""Read the IWAD."""

import os

from wadpipe.loaded.archive import Archive
from wadpipe.model.diagnostic import Origin
from wadpipe.sources.inputs import AnyPath, Inputs
from wadpipe.sources.iwads import find_iwad


def load_base(
    name: AnyPath, beside: AnyPath, inputs: Inputs, named_at: Origin | str = "--iwad"
) -> Archive:
    path = find_iwad(os.fspath(name), os.fspath(beside), inputs, named_at)
    return Archive.of(inputs.wad(path), path)
