"""The size of an image file that is no PNG, without decoding its pixels."""

import io
import struct
import warnings

from wadpipe.formats.errors import FormatError
from wadpipe.formats.sniff import image_format

_HEADER_BYTES = 2**20  # room for a camera's metadata; Pillow reads junk a byte at a time


def image_size(data: bytes) -> tuple[int, int]:
    from PIL import Image

    kind = str(image_format(data)).upper()
    head = data if kind == "WEBP" else data[:_HEADER_BYTES]  # libwebp wants all of it
    try:
        if kind == "ASEPRITE":
            return struct.unpack_from("<HH", data, 8)
        if kind == "PSD":
            height, width = struct.unpack_from(">II", data, 14)
            return width, height
        with warnings.catch_warnings(action="ignore"):
            return Image.open(io.BytesIO(head), formats=(kind,)).size
    except Exception:  # Pillow's decoders raise a dozen kinds
        raise FormatError(f"the {kind} image is damaged, cut short or too large") from None
