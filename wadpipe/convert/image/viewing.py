"""What a viewer does with a photograph's tags, and no engine does: turn it and correct its colours.

A lossless file's colour profile is ignored. Its numbers are the palette's, whichever profile the
artist's editor attached.
"""

import io
import warnings
from functools import lru_cache
from itertools import chain, product
from typing import TYPE_CHECKING

from PIL import Image

from wadpipe.formats.picture.exif import exif_orientation
from wadpipe.formats.picture.png import SIGNATURE, read_png

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

_WEBP_PROFILE = 38  # where it starts: after RIFF, VP8X and the head of ICCP
_PROBES = range(32, 256, 32)
_UNSEEN = 3  # levels by which the many profiles of sRGB differ from each other


def orientation(image: Image.Image) -> int:
    """EXIF's number for it, where 1 is upright. Browsers do not turn a WebP."""
    if image.format not in ("JPEG", "MPO"):
        return 1
    # Pillow's `getexif` raises for a damaged block, and in some versions falls back on XMP.
    return exif_orientation(image.info.get("exif", b"").removeprefix(b"Exif\0\0"))


def colour_correction(image: Image.Image, data: bytes) -> "ImageCmsTransform | None":
    """From the file's profile to sRGB. None if the pixels are right as they are."""
    profile = image.info.get("icc_profile")
    if not profile or image.format not in ("JPEG", "MPO", "WEBP"):
        return None
    after_profile = _WEBP_PROFILE + len(profile) + len(profile) % 2
    if image.format == "WEBP" and data.startswith(b"VP8L", after_profile):
        return None
    return _to_srgb(profile, image.mode)


def needs_righting(data: bytes) -> bool:
    """Whether an engine would draw an image file otherwise than viewers show it."""
    try:
        if data.startswith(SIGNATURE):
            return read_png(data).orientation > 1
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(data), formats=("JPEG", "WEBP"))
            return orientation(image) > 1 or colour_correction(image, data) is not None
    except Exception:  # Pillow raises many kinds for a damaged file, and the checks tell of that
        return False


@lru_cache(maxsize=4)
def _to_srgb(profile: bytes, mode: str) -> "ImageCmsTransform | None":
    from PIL import ImageCms

    srgb, new_mode = ImageCms.createProfile("sRGB"), "RGBA" if mode == "RGBA" else "RGB"
    try:
        transform = ImageCms.buildTransform(io.BytesIO(profile), srgb, mode, new_mode)
    except ImageCms.PyCMSError:  # viewers, too, pass over one that is damaged or does not fit
        return None
    levels = bytes(chain.from_iterable(product(_PROBES, repeat=3)))
    probe = Image.frombytes("RGB", (len(levels) // 3, 1), levels).convert(mode)
    pairs = zip(probe.convert(new_mode).tobytes(), transform.apply(probe).tobytes(), strict=True)
    return transform if any(abs(old - new) > _UNSEEN for old, new in pairs) else None
