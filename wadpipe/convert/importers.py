"""The importer table: which files each kind takes, with which options, and what converts them.

A row names its functions as "module:function", so that a build imports only those that it runs.
"""

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import Any, Literal

from msgspec import Struct

from wadpipe.engine.palette import DOOM_PALETTE
from wadpipe.formats.wad import Lump
from wadpipe.model.options import EDITS, Product, Spec
from wadpipe.model.resource import KINDS, Kind

EDITORS_IMAGES = (".aseprite", ".ase", ".psd")
IMAGES = (
    *(".png", ".bmp", ".gif", ".pcx", ".ppm", ".pgm", ".pbm", ".pnm", ".tga", ".jpg", ".jpeg"),
    *(".webp", ".qoi", ".dds", ".apng", *EDITORS_IMAGES),
)
_RECORDINGS = (".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aiff", ".aif", ".aifc")
_RARE_RECORDINGS = (
    *(".rf64", ".bwf", ".w64", ".caf", ".mp2", ".snd", ".8svx", ".svx", ".iff", ".nist", ".sph"),
    *(".sf", ".ircam", ".avr", ".paf", ".pvf", ".sds", ".wve", ".xi", ".mat", ".htk", ".mpc"),
)
_SONGS = (".mid", ".midi", ".mus", ".rmi", ".rmid", ".smf", ".kar", ".mod", ".xm", ".it", ".s3m")
# Other modules are taken by their content, whatever their suffix. These have too weak a mark.
_RARE_MODULES = (".fnk", ".liq", ".sfx")
PALETTES = (".gpl", ".pal", ".act")
_LUMP = (".lmp",)
_COLOURS = ("format", "transparent", "match", "dither", "avoid")
# A wall or a floor has no offset that could keep the place of what `trim` leaves.
_SURFACE_EDITS = tuple(name for name in EDITS if name not in ("trim", "nudge"))
_PICTURE_OPTIONS = ("offset", *EDITS)
_PATCH_OPTIONS = ("offset", "nudge", *_SURFACE_EDITS)


class Importer(Struct, frozen=True, gc=False):
    name: str  # a `Spec`'s task
    kinds: tuple[Kind, ...] = ()
    suffixes: tuple[str, ...] = ()
    options: tuple[str, ...] = ()  # those that mean something to it
    function: str = ""  # without one there is nothing to convert, and sources/ opens the file
    # The function's arguments: (data, spec), (lumps, spec), or ([(data, spec), ...], palette).
    takes: Literal["file", "files", "images"] = "file"
    # One "lump", or the patches of one "texture", named after the file; a "copy" of the entry
    # before; or any number of "lumps", "maps" or "textures", with names of their own.
    makes: Literal["lump", "texture", "copy", "lumps", "maps", "textures"] = "lump"
    cost: int = 1  # of a byte, beside a byte of PNG
    names: tuple[str, ...] = ()  # if any, it takes only files for these lumps
    # Of its kinds' files whose suffix no row has, it takes all, or those that a recipe names.
    others: Literal["none", "named", "all"] = "none"
    recognises: str = ""  # (data) -> whether it takes such a file by its content
    program: str = ""  # the outside program that it runs

    @property
    def holds_many(self) -> bool:
        return self.makes in ("lumps", "maps", "textures")


def _image(name: str, kinds: tuple[Kind, ...], *options: str, **more: Any) -> Importer:
    function, options = "convert.image.images:convert_images", (*_COLOURS, *options)
    return Importer(name, kinds, IMAGES, options, function, "images", others="named", **more)


def _colormap(name: str, kind: Kind, *names: str) -> Importer:
    function = "convert.palette.tables:convert_colormaps"
    return Importer(name, (kind,), IMAGES, ("match",), function, "images", names=names)


# The first row that fits a file takes it.
_ROWS = (
    _image("sprite", ("sprites",), "split", *_PICTURE_OPTIONS),
    _image("patch", ("patches",), "split", *_PATCH_OPTIONS),
    _image("graphic", ("graphics",), "split", *_PICTURE_OPTIONS),
    _image("flat", ("flats",), *_SURFACE_EDITS),
    _image("texture", ("textures",), "split", *_SURFACE_EDITS, makes="texture"),
    Importer("defswani", ("textures",), (".txt", ".dat"), makes="lumps", names=("DEFSWANI",)),
    Importer("definitions", ("textures",), (".txt",), makes="textures"),
    Importer("speaker", ("sounds",), (".txt",), function="convert.audio.sounds:convert_speaker"),
    Importer(
        "sound",
        ("sounds",),
        (*_RECORDINGS, ".au", ".voc", *_RARE_RECORDINGS),
        ("format", "rate", "normalize", "pad", "trim"),
        "convert.audio.sounds:convert_sound",
        others="named",
    ),
    Importer(
        "music",
        ("music",),
        (*_SONGS, *_RARE_MODULES, *_RECORDINGS),
        ("format",),
        "convert.audio.music:convert_music",
        cost=30,
        others="named",
    ),
    Importer("map wad", ("maps",), (".wad",), ("format", "nodes"), makes="maps", others="all"),
    Importer(
        "wolf",
        ("maps",),
        function="maps.wolf.levels:convert_wolf",
        makes="maps",
        cost=10,
        recognises="formats.maps.wolf:is_wolf",
    ),
    # It is opened while planning, as every image's conversion depends on it.
    Importer("palette", ("lumps",), (*PALETTES, *IMAGES), names=("PLAYPAL", "E2PAL")),
    _colormap("colormap", "colormaps"),
    _colormap("colour table", "lumps", "COLORMAP", "FOGMAP", "TINTTAB", "TRANMAP", "XLATAB"),
    # With an option that edits it, such a lump goes to its kind's usual importer instead.
    Importer("stored picture", ("sprites", "graphics"), _LUMP, _PICTURE_OPTIONS),
    Importer("stored patch", ("patches",), _LUMP, _PATCH_OPTIONS),
    Importer("stored flat", ("flats",), _LUMP, _SURFACE_EDITS),
    Importer("stored texture", ("textures",), _LUMP, _SURFACE_EDITS, makes="texture"),
    Importer("stored sound", ("sounds",), _LUMP, ("trim",)),
    Importer("stored colormap", ("colormaps",), _LUMP, others="all"),
    Importer("lump", ("lumps",), _LUMP, ("range",), others="all"),
    Importer("stored", KINDS, _LUMP),
    # For what the game draws from bare rows, like Heretic's title.
    _image("screen", (), *_SURFACE_EDITS),
    # Only a wadinfo.txt asks for these: bare rows of any size; one lump of a WAD; `*`.
    _image("rows", (), *_SURFACE_EDITS),
    Importer("lump of wad"),
    Importer("repeat", makes="copy"),
    # Only a recipe's `text` asks for this.
    Importer(
        "text",
        options=("avoid", *_PICTURE_OPTIONS),
        function="convert.image.lettering:convert_texts",
        takes="images",
    ),
    # The COLORMAP and the other tables that go with a palette file.
    Importer("palette table", function="convert.palette.tables:make_table", takes="files"),
    # Only a `decohack` source asks for this.
    Importer(
        "decohack",
        function="convert.decohack:convert_decohack",
        takes="files",
        makes="lumps",
        program="decohack",
    ),
    # A row for each ACS compiler, of which sources/acs.py chooses one.
    *(
        Importer(name, function="convert.acs:convert_acs", takes="files", cost=3, program=name)
        for name in ("acc", "bcc", "zt-bcc")
    ),
    # This runs after merging, when partial maps are whole.
    Importer("map", function="maps.compile:compile_map", takes="files", makes="maps", cost=100),
)
IMPORTERS = {each.name: each for each in _ROWS}


def importers_of(kind: Kind) -> list[Importer]:
    return [each for each in IMPORTERS.values() if kind in each.kinds]


def suffixes_of(kind: Kind) -> list[str]:
    return list(dict.fromkeys(x for each in importers_of(kind) for x in each.suffixes))


def importer_for(
    kind: Kind, suffix: str, lump: str = "", is_named: bool = False
) -> Importer | None:
    """None if the suffix is not one that the kind takes."""
    for each in _by_suffix(kind, suffix, is_named):
        if not each.names or lump in each.names:
            return each
    return None


@cache
def _by_suffix(kind: Kind, suffix: str, is_named: bool) -> list[Importer]:
    rows = importers_of(kind)
    others = [x for x in rows if x.others == "all" or (is_named and x.others == "named")]
    return [x for x in rows if suffix in x.suffixes] + others


def stored(kind: Kind) -> Importer:
    """For a file that is a lump already."""
    return _by_suffix(kind, ".lmp", False)[0]


def usual(kind: Kind) -> Importer:
    """For a file whose suffix says nothing."""
    return _by_suffix(kind, "", True)[0]


def recognise(kind: Kind, data: bytes) -> Importer | None:
    rows = importers_of(kind)
    return next((x for x in rows if x.recognises and resolve(x.recognises)(data)), None)


def resolve(function: str) -> Any:
    module, _, name = function.partition(":")
    return getattr(import_module(f"wadpipe.{module}"), name)


def convert_all(jobs: Sequence[tuple[Sequence[Lump], Spec]], palette: bytes) -> list[Product]:
    """A product for each job. Images are converted together, which is far quicker."""
    products: dict[int, Product] = {}
    batches: dict[str, dict[int, tuple[bytes, Spec]]] = {}
    for at, (files, spec) in enumerate(jobs):
        importer = IMPORTERS[spec.task]
        if importer.takes == "images":
            batches.setdefault(importer.function, {})[at] = files[0].data, spec
        else:
            given = files if importer.takes == "files" else files[0].data
            products[at] = resolve(importer.function)(given, spec)
    for function, batch in batches.items():
        products |= zip(batch, resolve(function)(list(batch.values()), palette), strict=True)
    return [products[at] for at in range(len(jobs))]


def convert(data: bytes, spec: Spec, palette: bytes = DOOM_PALETTE) -> Product:
    return convert_all([([Lump("", data)], spec)], palette)[0]
