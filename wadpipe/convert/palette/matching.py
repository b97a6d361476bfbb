"""The exactly nearest palette colour, with the lowest index on a tie, and light tables of them."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

import numpy as np

from wadpipe.convert.image.raster import COLOUR, channels, colour_codes
from wadpipe.convert.palette.oklab import oklab
from wadpipe.formats.palette.colormap import LIGHT_LEVELS, Colormap
from wadpipe.formats.picture.grid import Array, running_total

LUMA = (299, 587, 114)  # thousandths of red, green and blue
_SLOT_BITS = 17
_SCATTER = 0x9E3779B1
_SEARCHED_AT_ONCE = 256
_MAX_TABLES = 4096
_UNCHANGED = bytes(range(256))


class Matcher:
    """Remembers its answers, which makes it quicker but never changes them."""

    def __init__(self, palette: bytes, space: str, avoid: tuple[int, ...]) -> None:
        self.codes = colour_codes(palette)
        self.rgb = channels(self.codes).astype(np.int32)
        self._allowed = np.ones(256, np.bool_)
        self._allowed[list(avoid)] = False
        self._choices = self._allowed.nonzero()[0].astype(np.uint32)
        self._oklab = space == "oklab"
        # |x - p|² orders the palette as |p|² - 2 x.p does, and that is a matrix product. Every
        # term and sum is an integer that the float type holds exactly, so none is ever rounded.
        points = self._points(self.codes[self._choices])[:, :3]
        self._weights = np.vstack([-2 * points.T, (points * points).sum(axis=1)])
        # A slot holds one colour under its index. A table of all 2**24 costs more in page faults.
        black = self._search(np.zeros(1, np.uint32))[0]
        self._slots = np.full(2**_SLOT_BITS, black << 24, np.uint32)
        self._tables: dict[tuple[bytes, bool], bytes | None] = {}

    def nearest(self, codes: Array) -> Array:
        """The index for each 0xBBGGRR."""
        flat = codes.ravel()
        found = self._slots.take(_slot(flat))
        found ^= flat
        if (wrong := found & COLOUR).any():
            missed = (wrong != 0).nonzero()[0]
            found[missed] = self._learn(flat[missed])
        found >>= 24
        return found.astype(np.uint8).reshape(codes.shape)

    def _learn(self, codes: Array) -> Array:
        """Search for each colour once, and give the indices in the top byte."""
        slots = _slot(codes)
        numbers = np.arange(len(codes), dtype=np.uint32)
        # The slots are about to be overwritten anyway, so they serve to find the repeats.
        self._slots[slots] = numbers
        twin = self._slots.take(slots)
        twin = np.where(codes.take(twin) == codes, twin, numbers)
        fresh = (twin == numbers).nonzero()[0]
        answers = np.empty_like(codes)
        answers[fresh] = self._search(codes[fresh]) << 24
        answers = answers.take(twin)
        self._slots[slots] = answers | codes
        return answers

    def _points(self, codes: Array) -> Array:
        points = np.ones((len(codes), 4), np.float64 if self._oklab else np.float32)
        points[:, :3] = oklab(channels(codes)) if self._oklab else channels(codes)
        return points

    def _search(self, codes: Array) -> Array:
        points = self._points(codes)
        best = np.empty(len(codes), np.intp)
        for at in range(0, len(codes), _SEARCHED_AT_ONCE):
            part = slice(at, at + _SEARCHED_AT_ONCE)
            (points[part] @ self._weights).argmin(axis=1, out=best[part])
        return self._choices[best]

    def kept(self, codes: Array, indices: Array) -> Array:
        """Which entries of an image's palette are the game's own colour for that index."""
        same: Array = (codes == self.codes[indices]) & self._allowed[indices]
        return same

    def prepare(self, palettes: Iterable[tuple[bytes, bool]]) -> None:
        """Work out `table` for many palettes together."""
        if len(self._tables) > _MAX_TABLES:
            self._tables.clear()
        if not (new := [key for key in dict.fromkeys(palettes) if key not in self._tables]):
            return
        codes = colour_codes(b"".join([colours for colours, _ in new]))
        sizes = np.array([len(colours) // 3 for colours, _ in new])
        bounds = running_total(sizes)
        own = np.arange(len(codes)) - bounds[:-1].repeat(sizes)
        kept = self.kept(codes, own) & np.array([chosen for _, chosen in new]).repeat(sizes)
        tables = np.where(kept, own.astype(np.uint8), self.nearest(codes)).tobytes()
        for key, (start, end) in zip(new, pairwise(bounds.tolist()), strict=True):
            table = tables[start:end] + _UNCHANGED[end - start :]
            self._tables[key] = None if table == _UNCHANGED else table

    def table(self, colours: bytes, chosen: bool) -> bytes | None:
        """What each index of a prepared palette becomes; None if they all stay."""
        return self._tables[colours, chosen]


def _slot(codes: Array) -> Array:
    slots = codes * _SCATTER
    slots >>= 32 - _SLOT_BITS
    return slots


@lru_cache(maxsize=8)
def matcher_for(palette: bytes, space: str = "rgb", avoid: tuple[int, ...] = ()) -> Matcher:
    return Matcher(palette, space, avoid)


def make_colormap(palette: bytes) -> Colormap:
    """Doom's 34 tables: an even fade to black, inverted grey, and black."""
    colours = np.frombuffer(palette, np.uint8).reshape(256, 3).astype(np.int64)
    fades = [(colours * light + 16) // LIGHT_LEVELS for light in range(LIGHT_LEVELS - 1, 0, -1)]
    inverse = (255 - (colours @ LUMA + 500) // 1000)[:, None].repeat(3, axis=1)
    wanted = np.array([*fades, inverse, colours * 0], np.uint8)
    tables = matcher_for(palette).nearest(colour_codes(wanted.tobytes())).reshape(-1, 256)
    # In full light an index stays itself, even where an earlier one has the same colour.
    return Colormap((bytes(range(256)), *(table.tobytes() for table in tables)))
