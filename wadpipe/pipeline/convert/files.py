"""What `wadpipe convert` can make of each kind of file, maps aside."""

from collections.abc import Callable, Mapping

from msgspec import Struct

from wadpipe.convert.audio.music import convert_music
from wadpipe.convert.audio.sounds import convert_sound, convert_speaker
from wadpipe.convert.palette.palettes import read_palette
from wadpipe.engine.palette import DOOM_PALETTE
from wadpipe.engine.targets import Target
from wadpipe.formats.palette.colormap import TABLE_BYTES, TABLES, Colormap
from wadpipe.formats.palette.files import encode_gimp, encode_jasc
from wadpipe.formats.palette.playpal import PALETTE_BYTES, Playpal
from wadpipe.formats.picture.lump import Picture
from wadpipe.formats.wad import Lump
from wadpipe.model.diagnostic import Diagnostic, error, note
from wadpipe.model.options import Options, Product, Spec

LUMP = ".lmp"
# Bare rows state no width. These sizes are ZDoom's square flats and Heretic's full screens.
_WIDTHS = {side * side: side for side in (8, 16, 32, 128, 256, 512, 1024)} | {320 * 200: 320}


class Source(Struct, frozen=True):
    data: bytes
    suffix: str

    @property
    def colours(self) -> bytes:
        return read_palette(self.data, self.suffix)


class Route(Struct, frozen=True):
    result: str  # what comes out, in words
    run: Callable[[Source], Product]  # may raise FormatError


def _made(data: bytes, *notes: Diagnostic) -> Product:
    return Product((Lump("", data),), notes)


def _sound(source: Source) -> Product:
    return convert_sound(source.data, Spec("sound"))


def _speaker(source: Source) -> Product:
    return convert_speaker(source.data, Spec("speaker"))


def _mus(source: Source) -> Product:
    product = convert_music(source.data, Spec("music", Target.BOOM))
    if large := next((x for x in product.notes if x.rule == "song-stays-midi"), None):
        why = "the format counts its length in 16 bits"
        fix = "shorten it, or use it as MIDI: vanilla plays up to 96 KiB, and ports any size"
        return Product(notes=(error("song-too-large", large.what, why=why, fix=fix),))
    return product


def _bare_midi(source: Source) -> Product:
    return convert_music(source.data, Spec("music", Target.ZDOOM))


def _wav(source: Source) -> Product:
    from wadpipe.convert.audio.export_audio import sound_to_wav

    return _made(sound_to_wav(source.data))


def _tones(source: Source) -> Product:
    from wadpipe.convert.audio.export_audio import speaker_to_text

    return _made(speaker_to_text(source.data).encode())


def _midi(source: Source) -> Product:
    from wadpipe.convert.audio.export_audio import mus_to_midi

    return _made(mus_to_midi(source.data))


def _image(source: Source, spec: Spec) -> Product:
    from wadpipe.convert.image.images import convert_images

    return convert_images([(source.data, spec)], DOOM_PALETTE)[0]


def _picture(source: Source) -> Product:
    return _image(source, Spec("graphic"))


def _flat(source: Source) -> Product:
    return _image(source, Spec("flat"))


def _picture_png(source: Source) -> Product:
    from wadpipe.convert.image.export_image import indexed_png, picture_png
    from wadpipe.formats.picture.grid import Grid

    picture = Picture.decode(source.data)
    if png := indexed_png(Grid.of(picture), DOOM_PALETTE):
        return _made(png)
    what = "the image is in full colour: the picture uses all 256 indices, leaving none for holes"
    why = "indices that share a colour come back as the lowest of them"
    fix = "keep the original lump if those indices matter"
    dropped = note("indices-dropped", what, why=why, fix=fix)
    return _made(picture_png(picture, DOOM_PALETTE), dropped)


def _flat_png(source: Source) -> Product:
    from wadpipe.convert.image.export_image import FLAT_WIDTH, rows_png

    return _made(rows_png(source.data, _WIDTHS.get(len(source.data), FLAT_WIDTH), DOOM_PALETTE))


def _endoom_png(source: Source) -> Product:
    from wadpipe.convert.image.export_endoom import endoom_png

    return _made(endoom_png(source.data))


def _colormap_png(source: Source) -> Product:
    from wadpipe.convert.image.export_image import rows_png

    return _made(rows_png(Colormap.decode(source.data).encode(), TABLE_BYTES, DOOM_PALETTE))


def _colormap(source: Source) -> Product:
    from wadpipe.convert.palette.colormaps import make_colormap

    return _made(make_colormap(source.colours).encode())


def _colormap_from_image(source: Source) -> Product:
    """An image shaped like the one that a COLORMAP exports as is one; any other is a palette."""
    product = _image(source, Spec("graphic", options=Options(transparent="none")))
    if product.lumps:
        picture = Picture.decode(product.lumps[0].data)
        if picture.width == TABLE_BYTES and TABLES - 2 <= picture.height <= TABLES:
            return _made(picture.pixels, *product.notes)
    return _colormap(source)


def _playpal(source: Source) -> Product:
    return _from_colours(lambda colours: Playpal.from_colours(colours).encode())(source)


def _swatches(colours: bytes) -> bytes:
    from wadpipe.convert.palette.swatches import swatch_png

    return swatch_png(colours)


def _from_colours(encode: Callable[[bytes], bytes]) -> Callable[[Source], Product]:
    def run(source: Source) -> Product:
        colours, data = source.colours, source.data
        count, spare = divmod(len(data), PALETTE_BYTES)
        several = count > 1 and not spare and data.startswith(colours)
        if not several or data == Playpal.from_colours(colours).encode():
            return _made(encode(colours))
        what = f"only the first of its {count} palettes is used"
        why = "the rest have tints of their own, and a PLAYPAL made from this one gets Doom's"
        fix = "keep the original lump if those tints matter"
        return _made(encode(colours), note("tints-dropped", what, why=why, fix=fix))

    return run


_PALETTES: dict[tuple[str, str | None], Route] = {
    (LUMP, "playpal"): Route("a PLAYPAL of 14 palettes", _playpal),
    (LUMP, "colormap"): Route("a COLORMAP", _colormap),
    (".pal", "playpal"): Route("a raw palette", _from_colours(bytes)),
    (".pal", "jasc"): Route("a JASC palette", _from_colours(encode_jasc)),
    (".gpl", "playpal"): Route("a GIMP palette", _from_colours(encode_gimp)),
    (".png", "playpal"): Route("a palette as 16 x 16 swatches", _from_colours(_swatches)),
}
_MUS = Route("a MUS song", _mus)

# By kind of input, then by output suffix and `--format`. A suffix's first route is its default.
ROUTES: Mapping[str, Mapping[tuple[str, str | None], Route]] = {
    "image": {
        (LUMP, "picture"): Route("a picture", _picture),
        (LUMP, "flat"): Route("a flat", _flat),
        **_PALETTES,
        (LUMP, "colormap"): Route("a COLORMAP", _colormap_from_image),
    },
    "palette": _PALETTES,
    "recording": {(LUMP, None): Route("a sound", _sound)},
    "tone list": {(LUMP, None): Route("a PC speaker sound", _speaker)},
    "MIDI song": {
        (LUMP, None): _MUS,
        (".mus", None): _MUS,
        (".mid", None): Route("a MIDI song", _bare_midi),
    },
    "MUS song": {(".mid", None): Route("a MIDI song", _midi)},
    "sound lump": {(".wav", None): Route("an 8-bit WAV", _wav)},
    "PC speaker lump": {(".txt", None): Route("a tone list", _tones)},
    "picture": {(".png", "picture"): Route("an image of a picture", _picture_png)},
    "flat": {(".png", "flat"): Route("an image of a flat", _flat_png)},
    "COLORMAP": {(".png", "colormap"): Route("an image of a COLORMAP", _colormap_png)},
    "text screen": {(".png", "endoom"): Route("an image of a text screen", _endoom_png)},
}
