"""Flip a stored sprite left to right, keeping its offsets."""

import io

from wadpipe.formats.picture.lump import Picture
from wadpipe.formats.picture.png import SIGNATURE, read_png, with_offset


def mirror_image(lump: bytes) -> bytes:
    if not lump.startswith(SIGNATURE):
        return Picture.decode(lump).mirrored().encode()
    from PIL import Image, ImageOps

    from wadpipe.convert.image.read_image import read_image

    read_image(lump)  # so that damage is a FormatError, not one of Pillow's many
    flipped = io.BytesIO()
    with Image.open(io.BytesIO(lump)) as image:
        ImageOps.mirror(image).save(flipped, "PNG")
    offset = read_png(lump).offset
    return with_offset(flipped.getvalue(), *offset) if offset else flipped.getvalue()
