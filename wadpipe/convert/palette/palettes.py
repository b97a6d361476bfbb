"""A palette from whatever file an artist keeps it in."""

from wadpipe.convert.importers import IMAGES
from wadpipe.formats.palette.files import decode_labelled, decode_raw, is_labelled
from wadpipe.formats.palette.playpal import PALETTE_BYTES
from wadpipe.formats.sniff import signature


def read_palette(data: bytes, suffix: str) -> bytes:
    """256 RGB colours, from a PLAYPAL, a palette file or an image. Raises FormatError.

    Raw colours have no signature, so `suffix` (such as ".pal") settles what content cannot.
    """
    suffix = suffix.lower()
    if is_labelled(data):
        return decode_labelled(data)
    # A raw palette can start like a JPEG: its first colour would only have to be ffd8ff.
    could_be_raw = len(data) % PALETTE_BYTES == 0
    found = signature(data)
    if data and (suffix in IMAGES or found == "png" or (found and not could_be_raw)):
        from wadpipe.convert.palette.swatches import palette_of_image

        return palette_of_image(data)
    return decode_raw(data, vga=suffix == ".pal")
