"""A compiler and linker for Doom mods. The public API is what `__all__` names, and nothing else."""

import importlib

TYPE_CHECKING = False  # `typing` is slow to import, and the command cannot catch Ctrl-C until after

if TYPE_CHECKING:
    from wadpipe.formats.colormap import Colormap
    from wadpipe.formats.dmxgus import Dmxgus
    from wadpipe.formats.endoom import Endoom
    from wadpipe.formats.errors import FormatError
    from wadpipe.formats.genmidi import Genmidi
    from wadpipe.formats.mus import Mus
    from wadpipe.formats.picture import Picture
    from wadpipe.formats.playpal import Playpal
    from wadpipe.formats.sound import Sound
    from wadpipe.formats.speaker import SpeakerSound
    from wadpipe.formats.wad import Lump, Wad
    from wadpipe.model.diagnostic import Diagnostic, WadpipeError
    from wadpipe.model.report import BuildResult
    from wadpipe.pipeline.build import build, merge
    from wadpipe.pipeline.check import check
    from wadpipe.pipeline.extract import extract

__all__ = [
    "BuildResult",
    "Colormap",
    "Diagnostic",
    "Dmxgus",
    "Endoom",
    "FormatError",
    "Genmidi",
    "Lump",
    "Mus",
    "Picture",
    "Playpal",
    "Sound",
    "SpeakerSound",
    "Wad",
    "WadpipeError",
    "build",
    "check",
    "extract",
    "merge",
]

# Each name is imported on first use, so that the command starts quickly.
_HOMES = {
    "BuildResult": "model.report",
    "Diagnostic": "model.diagnostic",
    "FormatError": "formats.errors",
    "Lump": "formats.wad",
    "SpeakerSound": "formats.speaker",
    "WadpipeError": "model.diagnostic",
    "build": "pipeline.build",
    "check": "pipeline.check",
    "extract": "pipeline.extract",
    "merge": "pipeline.build",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'wadpipe' has no attribute {name!r}")
        home = _HOMES.get(name, f"formats.{name.lower()}")
        return getattr(importlib.import_module(f"wadpipe.{home}"), name)

    def __dir__() -> list[str]:
        return __all__
