"""BMPs whose header says which bits are each channel. Pillow knows only the common layouts."""

import struct

import numpy as np

from wadpipe.convert.image.raster import OPAQUE, Direct, bands
from wadpipe.formats.errors import FormatError
from wadpipe.formats.picture.png import check_size

# Where the pixels start, the header's size, width, height, bits a pixel, coding, and four masks.
_HEADER = struct.Struct("<10xIIii2xHI20x4I")
_BIT_FIELDS, _ALPHA_BIT_FIELDS = 3, 6
_HEADER_WITH_ALPHA = 56


def read_bit_fields(data: bytes) -> Direct | None:
    """None if it is not such a BMP."""
    if not data.startswith(b"BM"):
        return None
    head = data[: _HEADER.size].ljust(_HEADER.size, b"\0")
    start, size, width, rows, bits, coding, *masks = _HEADER.unpack(head)
    if coding not in (_BIT_FIELDS, _ALPHA_BIT_FIELDS) or size < 40 or bits not in (16, 24, 32):
        return None
    if coding == _BIT_FIELDS and size < _HEADER_WITH_ALPHA:
        masks[3] = 0
    check_size(width, height := abs(rows))
    step, stride = bits // 8, (width * bits + 31) // 32 * 4
    if start + stride * (height - 1) + width * step > len(data):
        raise FormatError(f"the BMP is cut short after {len(data):,} bytes")
    if not any(masks[:3]):
        raise FormatError("the BMP's header gives no bits to red, green or blue")
    stored = np.ndarray((height, width), "<u4", data + bytes(2), start, (stride, step))
    pixels = np.zeros((height, width), np.uint32)
    for band in bands(width, height):
        for channel, mask in enumerate(masks):
            if mask := mask & (1 << bits) - 1:
                levels = (stored[band] & mask).astype(np.uint64)
                pixels[band] |= ((levels * 255 + mask // 2) // mask << 8 * channel).astype("u4")
    if pixels.max() >> 24 == 0:  # it has no alpha, or leaves it unused
        pixels |= OPAQUE
    return Direct(width, height, pixels[::-1] if rows > 0 else pixels)
