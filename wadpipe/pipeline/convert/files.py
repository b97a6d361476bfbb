"""What `wadpipe convert` can make of each kind of file, maps aside."""

import re
from collections.abc import Callable, Mapping
from functools import partial

from msgspec import Struct, structs

from wadpipe.convert.audio.export_audio import mus_to_midi, sound_to_wav, speaker_to_text
from wadpipe.convert.importers import IMPORTERS, convert
from wadpipe.convert.palette.palettes import make_playpal, read_palette
from wadpipe.engine.games import DOOM2
from wadpipe.engine.palette import DOOM_PALETTE
from wadpipe.engine.pictures import graphic_role
from wadpipe.engine.sprites import may_be_mirrored
from wadpipe.engine.targets import BOOM, VANILLA, ZDOOM, Target
from wadpipe.formats.palette.colormap import TABLE_BYTES, TABLES, Colormap
from wadpipe.formats.palette.files import encode_gimp, encode_jasc
from wadpipe.formats.palette.playpal import PALETTE_BYTES, Playpal
from wadpipe.formats.picture.lump import Picture
from wadpipe.formats.sniff import FLAT_WIDTH, RAW_SHAPES, signature
from wadpipe.formats.wad import Lump
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, error, note
from wadpipe.model.options import NO_OPTIONS, Options, Product, Spec
from wadpipe.model.resource import Resource
from wadpipe.sources.editing import adjusted

LUMP = ".lmp"
_SPRITE_NAME = re.compile(r"\w{4}([A-^][0-8]){1,2}")
_PICTURE, _FLAT, _SOUND = (IMPORTERS[task].options for task in ("graphic", "flat", "sound"))


class Source(Struct, frozen=True):
    data: bytes
    suffix: str
    lump: str = ""  # the name that the result is given
    edits: Options = NO_OPTIONS

    @property
    def colours(self) -> bytes:
        return read_palette(self.data, self.suffix)


class Conversion(Struct, frozen=True):
    result: str  # what comes out, in words
    run: Callable[[Source], Product]  # may raise FormatError
    options: tuple[str, ...] = ()  # of which it obeys the edits


def _made(data: bytes, *notes: Diagnostic) -> Product:
    return Product((Lump("", data),), notes)


def _imported(spec: Spec) -> Callable[[Source], Product]:
    return lambda source: convert(source.data, structs.replace(spec, options=source.edits))


def _picture(source: Source, target: Target = VANILLA) -> Product:
    """An offset follows the edits as a sprite's does, unless the name is one of a graphic."""
    role, name = graphic_role(DOOM2, source.lump), source.lump
    spec = Spec("graphic", target, source.edits, role=role)
    if source.edits != NO_OPTIONS and role == "plain" and _SPRITE_NAME.fullmatch(name):
        spec = structs.replace(spec, task="sprite", may_be_mirrored=may_be_mirrored(name))
        product = convert(source.data, spec)
        notes = (x for x in product.notes if x.rule != rules.GUESSED_OFFSET.name)
        return structs.replace(product, notes=tuple(notes))
    return convert(source.data, spec)


def _edited_picture(source: Source, target: Target = VANILLA) -> Product:
    if source.edits.edits:
        return _picture(source, target)
    lump = Resource("graphics", source.lump, source.data, Origin(""))
    return _made(adjusted(lump, source.edits).data)


def _then(
    first: Callable[[Source], Product], second: Callable[[Source], Product]
) -> Callable[[Source], Product]:
    def run(source: Source) -> Product:
        edited = first(source)
        if not edited.lumps:
            return edited
        product = second(structs.replace(source, data=edited.lumps[0].data))
        return structs.replace(product, notes=(*edited.notes, *product.notes))

    return run


def _edited_image(source: Source) -> Product:
    """In its true colours, as a PK3 would hold it."""
    product = _picture(source, ZDOOM)
    if not product.lumps or signature(product.lumps[0].data):
        return product
    return _picture_png(structs.replace(source, data=product.lumps[0].data))


def _rows_as_png(source: Source) -> Product:
    """Only a PNG can state a size that is not a flat's."""
    product = convert(source.data, Spec("flat", ZDOOM, source.edits))
    if not product.lumps or signature(product.lumps[0].data):
        return product
    return _flat_png(structs.replace(source, data=product.lumps[0].data))


def _mus(source: Source) -> Product:
    product = convert(source.data, Spec("music", BOOM, Options(format="doom")))
    if large := next((x for x in product.notes if x.rule == rules.SONG_STAYS_MIDI.name), None):
        why = "the format counts its length in 16 bits"
        fix = "shorten it, or use it as MIDI: vanilla plays up to 96 KiB, and ports any size"
        return Product(notes=(error(rules.SONG_TOO_LARGE, large.what, why=why, fix=fix),))
    return product


def _exported(export: Callable[[bytes], bytes]) -> Callable[[Source], Product]:
    return lambda source: _made(export(source.data))


def _picture_png(source: Source) -> Product:
    from wadpipe.convert.image.export_image import indexed_png, picture_png

    picture = Picture.decode(source.data)
    if png := indexed_png(picture.grid(), DOOM_PALETTE):
        return _made(png)
    what = "the image is in full colour: the picture uses all 256 indices, leaving none for holes"
    why = "indices that share a colour come back as the lowest of them"
    fix = "keep the original lump if those indices matter"
    dropped = note(rules.INDICES_DROPPED, what, why=why, fix=fix)
    return _made(picture_png(picture, DOOM_PALETTE), dropped)


def _flat_png(source: Source) -> Product:
    from wadpipe.convert.image.export_image import rows_png

    width, _ = RAW_SHAPES.get(len(source.data), (FLAT_WIDTH, 0))
    return _made(rows_png(source.data, width, DOOM_PALETTE))


def _endoom_png(source: Source) -> Product:
    from wadpipe.convert.image.export_endoom import endoom_png

    return _made(endoom_png(source.data))


def _colormap_png(source: Source) -> Product:
    from wadpipe.convert.image.export_image import rows_png

    return _made(rows_png(Colormap.decode(source.data).encode(), TABLE_BYTES, DOOM_PALETTE))


def _colormap(source: Source) -> Product:
    from wadpipe.convert.palette.matching import make_colormap

    return _made(make_colormap(source.colours).encode())


def _colormap_from_image(source: Source) -> Product:
    """An image shaped like the one that a COLORMAP exports as is one; any other is a palette."""
    product = convert(source.data, Spec("colormap"))
    if product.lumps and TABLES - 2 <= len(product.lumps[0].data) // TABLE_BYTES <= TABLES:
        return product
    return _colormap(source)


def _playpal(colours: bytes) -> bytes:
    return Playpal.from_colours(colours).encode()


def _whole_playpal(source: Source) -> Product:
    return _made(make_playpal(source.data, source.suffix))


def _swatches(colours: bytes) -> bytes:
    from wadpipe.convert.palette.swatches import swatch_png

    return swatch_png(colours)


def _from_colours(encode: Callable[[bytes], bytes]) -> Callable[[Source], Product]:
    def run(source: Source) -> Product:
        colours, data = source.colours, source.data
        count, spare = divmod(len(data), PALETTE_BYTES)
        several = count > 1 and not spare and data.startswith(colours)
        if not several or data == _playpal(colours):
            return _made(encode(colours))
        what = f"only the first of its {count} palettes is used"
        why = "the rest have tints of their own, and a PLAYPAL made from this one gets Doom's"
        fix = "keep the original lump if those tints matter"
        return _made(encode(colours), note(rules.TINTS_DROPPED, what, why=why, fix=fix))

    return run


_PALETTES: dict[tuple[str, str | None], Conversion] = {
    (LUMP, "playpal"): Conversion("a PLAYPAL of 14 palettes", _whole_playpal),
    (LUMP, "colormap"): Conversion("a COLORMAP", _colormap),
    (".pal", "playpal"): Conversion("a raw palette", _from_colours(bytes)),
    (".pal", "jasc"): Conversion("a JASC palette", _from_colours(encode_jasc)),
    (".gpl", "playpal"): Conversion("a GIMP palette", _from_colours(encode_gimp)),
    (".png", "playpal"): Conversion("a palette as 16 x 16 swatches", _from_colours(_swatches)),
}
_TONES = _exported(lambda lump: speaker_to_text(lump).encode())
_MUS = Conversion("a MUS song", _mus)

# By kind of input, then by output suffix and `--format`. A suffix's first is its default.
CONVERSIONS: Mapping[str, Mapping[tuple[str, str | None], Conversion]] = {
    "image": {
        (LUMP, "picture"): Conversion("a picture", _picture, _PICTURE),
        (LUMP, "flat"): Conversion("a flat", _imported(Spec("flat")), _FLAT),
        **_PALETTES,
        (LUMP, "colormap"): Conversion("a COLORMAP", _colormap_from_image),
    },
    "palette": _PALETTES,
    "recording": {(LUMP, None): Conversion("a sound", _imported(Spec("sound")), _SOUND)},
    "tone list": {(LUMP, None): Conversion("a PC speaker sound", _imported(Spec("speaker")))},
    "MIDI song": {
        (LUMP, None): _MUS,
        (".mus", None): _MUS,
        (".mid", None): Conversion("a MIDI song", _imported(Spec("music", ZDOOM))),
    },
    "MUS song": {(".mid", None): Conversion("a MIDI song", _exported(mus_to_midi))},
    "sound lump": {(".wav", None): Conversion("an 8-bit WAV", _exported(sound_to_wav))},
    "PC speaker lump": {(".txt", None): Conversion("a tone list", _TONES)},
    "picture": {(".png", "picture"): Conversion("an image of a picture", _picture_png)},
    "flat": {(".png", "flat"): Conversion("an image of a flat", _flat_png)},
    "COLORMAP": {(".png", "colormap"): Conversion("an image of a COLORMAP", _colormap_png)},
    "text screen": {(".png", "endoom"): Conversion("an image of a text screen", _endoom_png)},
}

# With an edit, these take the place of the conversions above, or of there being nothing to do.
EDITED: Mapping[tuple[str, str], Conversion] = {
    ("image", ".png"): Conversion("an image", _edited_image, _PICTURE),
    ("picture", LUMP): Conversion("a picture", _edited_picture, _PICTURE),
    ("picture", ".png"): Conversion(
        "an image of a picture",
        _then(partial(_edited_picture, target=ZDOOM), _picture_png),
        _PICTURE,
    ),
    ("flat", LUMP): Conversion("a flat", _imported(Spec("flat")), _FLAT),
    ("flat", ".png"): Conversion("an image of a flat", _rows_as_png, _FLAT),
    ("sound lump", LUMP): Conversion("a sound", _imported(Spec("sound")), _SOUND),
    ("sound lump", ".wav"): Conversion(
        "an 8-bit WAV", _then(_imported(Spec("sound")), _exported(sound_to_wav)), _SOUND
    ),
}
