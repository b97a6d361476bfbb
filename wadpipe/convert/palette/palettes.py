"""A palette from whatever file an artist keeps it in."""

from collections.abc import Sequence

from wadpipe.convert.importers import IMAGES
from wadpipe.engine.palette import DOOM_TINTS, Tint
from wadpipe.formats.palette.files import decode_labelled, decode_raw, is_labelled
from wadpipe.formats.palette.playpal import PALETTE_BYTES, Playpal
from wadpipe.formats.sniff import signature


def read_palette(data: bytes, suffix: str) -> bytes:
    """256 RGB colours, from a PLAYPAL, a palette file or an image. Raises FormatError."""
    return _read_palettes(data, suffix)[:PALETTE_BYTES]


def make_playpal(data: bytes, suffix: str, tints: Sequence[Tint] = DOOM_TINTS) -> bytes:
    """Every palette that the file has, and then the tints that it lacks."""
    given = _read_palettes(data, suffix)
    return given + Playpal.from_colours(given[:PALETTE_BYTES], tints).encode()[len(given) :]


def _read_palettes(data: bytes, suffix: str) -> bytes:
    """One or more palettes, end to end.

    Raw colours have no signature, so `suffix` (such as ".pal") settles what content cannot.
    """
    suffix = suffix.lower()
    if is_labelled(data):
        return decode_labelled(data)
    # A raw palette can start like a JPEG: its first colour would only have to be ffd8ff.
    could_be_raw = len(data) % PALETTE_BYTES == 0
    found = signature(data)
    if data and (suffix in IMAGES or found == "png" or (found and not could_be_raw)):
        from wadpipe.convert.palette.swatches import palettes_of_image

        return palettes_of_image(data)
    return decode_raw(data, vga=suffix == ".pal") + (data[PALETTE_BYTES:] if could_be_raw else b"")
