"""A compiler and linker for Doom mods. The public API is what `__all__` names, and nothing else."""

import importlib

TYPE_CHECKING = False  # `typing` is slow to import, and the command cannot catch Ctrl-C until after

if TYPE_CHECKING:
    from wadpipe.convert.image.pillow import Picture as Picture
    from wadpipe.formats.audio.dmxgus import Dmxgus as Dmxgus
    from wadpipe.formats.audio.genmidi import Genmidi as Genmidi
    from wadpipe.formats.audio.mus import Mus as Mus
    from wadpipe.formats.audio.sound import Sound as Sound
    from wadpipe.formats.audio.speaker import SpeakerSound as SpeakerSound
    from wadpipe.formats.endoom import Endoom as Endoom
    from wadpipe.formats.errors import FormatError as FormatError
    from wadpipe.formats.palette.colormap import Colormap as Colormap
    from wadpipe.formats.palette.playpal import Playpal as Playpal
    from wadpipe.formats.textures import Placement as Placement
    from wadpipe.formats.textures import Texture as Texture
    from wadpipe.formats.textures import TextureTable as TextureTable
    from wadpipe.formats.wad import Lump as Lump
    from wadpipe.formats.wad import Wad as Wad
    from wadpipe.maps.editing import Map as Map
    from wadpipe.model.diagnostic import Diagnostic as Diagnostic
    from wadpipe.model.diagnostic import WadpipeError as WadpipeError
    from wadpipe.model.report import BuildResult as BuildResult
    from wadpipe.pipeline.build.builder import build as build
    from wadpipe.pipeline.build.builder import merge as merge
    from wadpipe.pipeline.check import check as check
    from wadpipe.pipeline.convert.job import convert_file as convert_file
    from wadpipe.pipeline.diff import diff as diff
    from wadpipe.pipeline.extract.job import extract as extract
    from wadpipe.pipeline.release.package import release as release
    from wadpipe.pipeline.release.verify import verify as verify
    from wadpipe.pipeline.testing.job import test as test

# Each name is imported on first use, so that the command starts quickly.
_HOMES = {
    "BuildResult": "model.report",
    "Colormap": "formats.palette.colormap",
    "Diagnostic": "model.diagnostic",
    "Dmxgus": "formats.audio.dmxgus",
    "Endoom": "formats.endoom",
    "FormatError": "formats.errors",
    "Genmidi": "formats.audio.genmidi",
    "Lump": "formats.wad",
    "Map": "maps.editing",
    "Mus": "formats.audio.mus",
    "Picture": "convert.image.pillow",
    "Placement": "formats.textures",
    "Playpal": "formats.palette.playpal",
    "Sound": "formats.audio.sound",
    "SpeakerSound": "formats.audio.speaker",
    "Texture": "formats.textures",
    "TextureTable": "formats.textures",
    "Wad": "formats.wad",
    "WadpipeError": "model.diagnostic",
    "build": "pipeline.build.builder",
    "check": "pipeline.check",
    "convert_file": "pipeline.convert.job",
    "diff": "pipeline.diff",
    "extract": "pipeline.extract.job",
    "merge": "pipeline.build.builder",
    "release": "pipeline.release.package",
    "test": "pipeline.testing.job",
    "verify": "pipeline.release.verify",
}
__all__ = list(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'wadpipe' has no attribute {name!r}")
        return getattr(importlib.import_module(f"wadpipe.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
