"""The one tag of EXIF that changes how a picture is shown."""

import struct
from contextlib import suppress

_ORIENTATION = 0x0112


def exif_orientation(exif: bytes) -> int:
    """EXIF's number for how viewers turn a picture, where 1 is upright.

    `exif` starts with its TIFF header. Viewers pass over one that is damaged.
    """
    order = "<" if exif.startswith(b"II") else ">"
    with suppress(struct.error):
        (start,) = struct.unpack_from(f"{order}4xI", exif)
        (count,) = struct.unpack_from(f"{order}H", exif, start)
        for at in range(start + 2, start + 2 + 12 * count, 12):
            tag, value = struct.unpack_from(f"{order}H6xH", exif, at)
            if tag == _ORIENTATION and 1 <= value <= 8:
                return int(value)
    return 1
