"""Recognise a game's pictures, sounds and songs, whatever their names and encodings.

A lossy encoding changes everything a little, and an artist changes some part a lot. So a picture
counts as the game's when no part of it is far from the original, and a sound when its wave is.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np
from msgspec import Struct

from wadpipe.convert.image.raster import Raster, rgba
from wadpipe.convert.image.read_image import read_image
from wadpipe.formats.audio import midi
from wadpipe.formats.audio.mus import Mus
from wadpipe.formats.audio.sound import Sound
from wadpipe.formats.errors import FormatError
from wadpipe.formats.picture.grid import Array
from wadpipe.formats.sniff import RAW_SHAPES, audio_format, is_sound, picture_size, raw_shape
from wadpipe.loaded.archive import Archive
from wadpipe.loaded.compose import Bitmap, Painter, rgba_palette
from wadpipe.model.diagnostic import Origin
from wadpipe.model.resource import Resource

_PICTURES = ("sprites", "flats", "patches", "graphics")
ART = (*_PICTURES, "sounds", "music")
# Anything plainer than this, two people could make by chance.
_FEWEST_BYTES, _FEWEST_PIXELS, _FEWEST_LEVELS, _FEWEST_NOTES = 65, 16, 3, 8
_SCALES = (1, 2, 3, 4, 5, 6)  # pixel art is often exported enlarged
_ASPECTS = (1, 1.2)  # and as tall as Doom's screen showed it
_SCREEN = (320, 200)  # which people scale to their own
_MOST_PALETTES = 8
_BLOCK = 4  # pixels on a side, over which the noise of JPEG and dithering evens out
_BLOCK_ERROR, _TINT_ERROR = 14, 8  # of 255
_BLURRED_ERROR = 28  # of a block at a sharp edge, once a picture has been scaled
_FEWEST_FOR_LIKENESS = 256  # pixels. A smaller picture must be equal.
_SAME_PICTURE, _SAME_SOUND, _SAME_SONG = 0.9, 0.93, 0.95  # how alike, where 1 is equal
_SAMPLES, _ALIKE_SAMPLES = 128, 0.7
_LUMINANCE = np.array([0.299, 0.587, 0.114], np.float32)
_RATE = 5512  # at which sounds are compared, below what any encoding keeps
_SONG_PARTS = 6.93  # not whole, so that few notes lie on the border between two parts

Size = tuple[int, int]  # width and height
Notes = Counter[tuple[int, int]]  # how often each pitch is struck, in each part of a song


class _Originals(Struct, frozen=True):
    """The game's pictures of one size."""

    names: list[str]
    pixels: Array  # by picture, row and column, with red, green, blue and alpha
    light: Array  # of a few pixels of each, which rule most of them out quickly
    is_solid: Array  # of the same pixels


class GameArt:
    def __init__(self, game: Archive, palettes: Iterable[bytes] = ()) -> None:
        """`palettes` are the mod's, to which a copy may have been converted."""
        self._game = game
        self._palettes = list(dict.fromkeys([game.palette, *palettes]))[:_MOST_PALETTES]
        self._by_size: dict[Size, _Originals] = {}

    def original_of(self, data: bytes) -> str | None:
        """The name of the game's lump or texture that this file or lump shows or plays."""
        found = audio_format(data)
        with suppress(FormatError):
            if found in ("mus", "midi", "rmid"):
                return self._song(data)
            if is_sound(data):
                return self._sound(data)
        pictures = list(self._readings(data))
        for pixels in pictures:
            if name := self._shown(pixels):
                return name
        if pictures and all(map(_is_plain, pictures)):
            return None
        if found and not pictures and (name := self._sound(data)):
            return name
        return self._copies.get(data)

    def original_of_frame(self, frame: Raster) -> str | None:
        return self._shown(_channels(rgba(frame)))

    def _shown(self, pixels: Array) -> str | None:
        for part in _with_and_without_borders(pixels):
            if name := self._picture(part):
                return name
        return None

    @cached_property
    def _copies(self) -> dict[bytes, str]:
        """For what is compared only by its bytes, such as PC speaker tones and maps."""
        copies = {}
        for each in self._game.resources:
            if each.kind in ART and len(each.data) >= _FEWEST_BYTES:
                copies[each.data] = each.name
            copies |= {x.data: each.name for x in each.members if x.name == "SIDEDEFS" and x.data}
        return copies

    def _readings(self, data: bytes) -> Iterator[Array]:
        """The pixels of an image file; or of a lump, which may pass for a picture and a flat."""
        with suppress(FormatError):
            yield _channels(rgba(read_image(data).raster))
            return
        indices = []
        if picture_size(data):
            painter = Painter(self._game.data, self._game.palette, len(data))
            with suppress(FormatError):
                indices.append(painter.draw(Resource("graphics", "", data, Origin(""))).pixels)
        if shape := RAW_SHAPES.get(len(data)):
            indices.append(np.frombuffer(data, np.uint8).reshape(shape[::-1]))
        for rows in indices:
            for palette in self._palettes:
                yield _channels(rgba_palette(palette)[rows])

    def _drawn(self, art: Resource) -> Bitmap:
        painter = self._game.painter
        return painter.compose(art.texture)[0] if art.texture else painter.draw(art)

    @cached_property
    def _sized(self) -> dict[Size, list[Resource]]:
        """Each picture under its size, and under its size without empty borders."""
        art = [
            each
            for each in self._game.resources
            if each.kind in _PICTURES or raw_shape(each.kind, each.name, each.data)
        ]
        self._game.painter.prepare(each.data for each in art if each.kind != "flats")
        for texture in self._game.textures.textures:
            art.append(Resource("textures", texture.name, b"", Origin(""), texture=texture))
        sized: dict[Size, list[Resource]] = {}
        for each in art:
            with suppress(FormatError):
                pixels = _channels(self._drawn(each).colours())
                for size in {_size(pixels), _size(_trimmed(pixels))}:
                    sized.setdefault(size, []).append(each)
        return sized

    def _originals(self, size: Size) -> _Originals:
        if size not in self._by_size:
            names, pictures = [], []
            for each in self._sized[size]:
                with suppress(FormatError):
                    if not _is_plain(pixels := _channels(self._drawn(each).colours())):
                        names.append(each.name)
                        pictures.append(pixels if _size(pixels) == size else _trimmed(pixels))
            stack = np.array(pictures, np.uint8).reshape(-1, size[1], size[0], 4)
            self._by_size[size] = _Originals(names, stack, *_sampled(stack))
        return self._by_size[size]

    def _picture(self, pixels: Array) -> str | None:
        for size in _sizes_before_scaling(*_size(pixels)):
            if size not in self._sized:
                continue
            ours, theirs = _shrunk(pixels, size), self._originals(size)
            # The build itself scales a full screen down to its rows.
            may_be_blurred = size != _size(pixels) or size[1] == _SCREEN[1]
            block_error = _BLURRED_ERROR if may_be_blurred else _BLOCK_ERROR
            for at in _candidates(ours, theirs):
                if _is_same_picture(ours, theirs.pixels[at], block_error):
                    return theirs.names[int(at)]
        return None

    @cached_property
    def _waves(self) -> list[tuple[str, Array]]:
        waves = [(x.name, _wave(x.data, 60)) for x in self._game.resources if x.kind == "sounds"]
        return [(name, wave) for name, wave in waves if wave is not None]

    def _sound(self, data: bytes) -> str | None:
        longest = max((len(wave) for _, wave in self._waves), default=0)
        ours = _wave(data, 1 + 1.25 * longest / _RATE)
        if ours is None:
            return None
        for name, theirs in self._waves:
            # MP3 adds silence, and editors trim it.
            if abs(len(ours) - len(theirs)) <= _RATE / 4 + len(theirs) / 4:
                size = 1 << (len(ours) + len(theirs)).bit_length()
                spectrum = np.fft.rfft(ours, size) * np.fft.rfft(theirs, size).conj()
                if abs(np.fft.irfft(spectrum)).max() >= _SAME_SOUND:
                    return name
        return None

    @cached_property
    def _scores(self) -> list[tuple[str, Notes]]:
        scores = []
        for each in self._game.resources:
            if each.kind == "music":
                with suppress(FormatError):
                    scores.append((each.name, _notes(each.data)))
        return scores

    def _song(self, data: bytes) -> str | None:
        ours = _notes(data)
        if ours.total() < _FEWEST_NOTES:
            return None
        for name, theirs in self._scores:
            if (ours & theirs).total() >= _SAME_SONG * max(ours.total(), theirs.total()):
                return name
        return None


def _channels(colours: Array) -> Array:
    return np.ascontiguousarray(colours, "<u4").view(np.uint8).reshape(*colours.shape, 4)


def _size(pixels: Array) -> Size:
    return pixels.shape[1], pixels.shape[0]


def _cropped(pixels: Array, is_needed: Array) -> Array:
    rows, columns = np.flatnonzero(is_needed.any(1)), np.flatnonzero(is_needed.any(0))
    return pixels[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1] if len(rows) else pixels


def _trimmed(pixels: Array) -> Array:
    return _cropped(pixels, pixels[..., 3] > 0)


def _with_and_without_borders(pixels: Array) -> Iterable[Array]:
    """A border is transparent, or of one colour: a cyan background, or black bars."""
    trimmed = _trimmed(pixels)
    colours = trimmed.view("<u4")[..., 0]
    inside = _cropped(trimmed, colours != colours[0, 0])
    return {_size(each): each for each in (pixels, trimmed, inside)}.values()


def _sizes_before_scaling(width: int, height: int) -> Iterable[Size]:
    """The sizes that a picture may have been enlarged from."""
    sizes = []
    for aspect in _ASPECTS:
        for scale in _SCALES:
            rows = height / (scale * aspect)
            # A height that does not come out whole is rounded either way.
            for whole in math.floor(rows), math.ceil(rows):
                if width % scale == 0 and abs(whole * scale * aspect - height) < 0.99:
                    sizes.append((width // scale, whole))
        if width >= _SCREEN[0] and abs(width * _SCREEN[1] * aspect / _SCREEN[0] - height) < 1:
            sizes.append(_SCREEN)
    return dict.fromkeys(sizes)


def _shrunk(pixels: Array, size: Size) -> Array:
    """The pixel in the middle of each that was enlarged."""
    columns, rows = (
        (2 * np.arange(new) + 1) * old // (2 * new)
        for old, new in zip(_size(pixels), size, strict=True)
    )
    shrunk: Array = pixels[rows][:, columns]
    return shrunk


def _is_plain(pixels: Array) -> bool:
    solid = np.ascontiguousarray(pixels[pixels[..., 3] > 0]).view("<u4")
    if len(solid) < _FEWEST_PIXELS:
        return True
    return not ((solid != solid.min()) & (solid != solid.max())).any()  # at most two colours


def _sampled(pictures: Array) -> tuple[Array, Array]:
    """The brightness of some scattered pixels of each picture, and which of them are solid."""
    _, height, width, _ = pictures.shape
    at = np.arange(_SAMPLES) * 7919 % (height * width)
    pixels = pictures[:, at // width, at % width]
    return pixels[..., :3] @ _LUMINANCE, pixels[..., 3] > 0


def _candidates(ours: Array, theirs: _Originals) -> Array:
    """The originals whose samples are nearly ours, or are close and rise and fall with ours."""
    light, is_solid = _sampled(ours[None])
    is_shared = is_solid & theirs.is_solid
    count = np.maximum(is_shared.sum(1, keepdims=True), 1).astype(np.float32)
    a, b = light * is_shared, theirs.light * is_shared
    error = abs(a - b).sum(1) / count[:, 0]
    a, b = ((x - x.sum(1, keepdims=True) / count) * is_shared for x in (a, b))
    is_alike = (a * b).sum(1) > _ALIKE_SAMPLES * np.sqrt((a * a).sum(1) * (b * b).sum(1))
    is_covered = 2 * is_shared.sum(1) >= theirs.is_solid.sum(1)
    return np.flatnonzero(is_covered & ((error <= 1) | (is_alike & (error <= 2 * _BLOCK_ERROR))))


def _is_same_picture(ours: Array, theirs: Array, block_error: int) -> bool:
    """What lies in the original's holes does not count, as many formats fill them."""
    is_solid = theirs[..., 3] > 0
    if (ours[..., 3][is_solid] > 0).mean() < _SAME_PICTURE:
        return False
    is_solid &= ours[..., 3] > 0
    a, b = (x[..., :3].astype(np.float32) * is_solid[..., None] for x in (ours, theirs))
    if np.array_equal(a, b):
        return True
    if is_solid.sum() < _FEWEST_FOR_LIKENESS or abs((a - b)[is_solid].mean(0)).max() > _TINT_ERROR:
        return False
    light_a, light_b = a @ _LUMINANCE, b @ _LUMINANCE
    height, width = is_solid.shape
    rows = np.add.reduceat(light_a - light_b, np.arange(0, height, _BLOCK), 0)
    blocks = np.add.reduceat(rows, np.arange(0, width, _BLOCK), 1)
    if abs(blocks).max() > block_error * _BLOCK**2:
        return False
    wave_a, wave_b = _normalised(light_a[is_solid]), _normalised(light_b[is_solid])
    return float(wave_a @ wave_b) >= _SAME_PICTURE


def _normalised(values: Array) -> Array:
    """Centred and of length 1, so that the product of two is their correlation."""
    centred: Array = values - values.mean()
    return centred / max(float(np.linalg.norm(centred)), 1e-9)


def _wave(data: bytes, most_seconds: float) -> Array | None:
    """Normalised mono samples at one rate. None for silence, a long recording, or no sound."""
    import soxr

    from wadpipe.convert.audio.recordings import open_recording

    try:
        if is_sound(data):
            sound = Sound.decode(data)
            samples, rate = np.frombuffer(sound.samples, np.uint8).astype(np.float32), sound.rate
        else:
            with open_recording(data) as file:
                rate = file.samplerate
                if not 1000 <= rate <= 400_000 or file.frames > most_seconds * rate:
                    return None
                samples = file.read(file.frames, "float32", always_2d=True).mean(1)
    except FormatError:
        return None
    if len(samples) < _FEWEST_BYTES or not np.isfinite(samples).all():
        return None
    if len(np.unique(samples)) < _FEWEST_LEVELS:
        return None
    wave = soxr.resample(samples - samples.mean(), rate, _RATE)
    return _normalised(wave) if len(wave) else None


def _notes(data: bytes) -> Notes:
    """They outlast any change of tempo, channels or instruments."""
    struck: Sequence[tuple[int, int]]
    if audio_format(data) == "mus":
        struck = [(x.tic, x.number) for x in Mus.decode(data).events if x.kind == "on" and x.value]
    else:
        events = midi.perform(midi.MidiFile.decode(midi.unwrap(data)), 1000).events
        struck = [(t, note) for t, status, note, loud in events if status >> 4 == 9 and loud]
    if not struck:
        return Counter()
    first, span = struck[0][0], max(struck[-1][0] - struck[0][0], 1)
    return Counter((int((time - first) / span * _SONG_PARTS), note) for time, note in struck)
