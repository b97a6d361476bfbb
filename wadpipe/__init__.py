"""A compiler and linker for Doom mods. The public API is what `__all__` names, and nothing else."""

import importlib

TYPE_CHECKING = False  # `typing` is slow to import, and the command cannot catch Ctrl-C until after

if TYPE_CHECKING:
    from wadpipe.convert.image.pillow import Picture
    from wadpipe.formats.audio.dmxgus import Dmxgus
    from wadpipe.formats.audio.genmidi import Genmidi
    from wadpipe.formats.audio.mus import Mus
    from wadpipe.formats.audio.sound import Sound
    from wadpipe.formats.audio.speaker import SpeakerSound
    from wadpipe.formats.endoom import Endoom
    from wadpipe.formats.errors import FormatError
    from wadpipe.formats.palette.colormap import Colormap
    from wadpipe.formats.palette.playpal import Playpal
    from wadpipe.formats.textures import Placement, Texture, TextureTable
    from wadpipe.formats.wad import Lump, Wad
    from wadpipe.maps.editing import Map
    from wadpipe.model.diagnostic import Diagnostic, WadpipeError
    from wadpipe.model.report import BuildResult
    from wadpipe.pipeline.build.builder import build, merge
    from wadpipe.pipeline.check import check
    from wadpipe.pipeline.convert.job import convert_file
    from wadpipe.pipeline.diff import diff
    from wadpipe.pipeline.extract.job import extract
    from wadpipe.pipeline.release.package import release
    from wadpipe.pipeline.release.verify import verify

__all__ = [
    "BuildResult",
    "Colormap",
    "Diagnostic",
    "Dmxgus",
    "Endoom",
    "FormatError",
    "Genmidi",
    "Lump",
    "Map",
    "Mus",
    "Picture",
    "Placement",
    "Playpal",
    "Sound",
    "SpeakerSound",
    "Texture",
    "TextureTable",
    "Wad",
    "WadpipeError",
    "build",
    "check",
    "convert_file",
    "diff",
    "extract",
    "merge",
    "release",
    "verify",
]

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
    "verify": "pipeline.release.verify",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'wadpipe' has no attribute {name!r}")
        return getattr(importlib.import_module(f"wadpipe.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
