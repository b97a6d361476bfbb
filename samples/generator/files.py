"""Save art as the files that an artist's tools would write."""

import struct
from pathlib import Path

import numpy as np
import soundfile
from paint import COLOURS, HOLE
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from wadpipe.formats.wad import Wad

SAMPLES = Path(__file__).parents[1]


def place(name):
    path = SAMPLES / name
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def save_image(name, picture, offset=None):
    """An indexed PNG, or RGBA if it has holes. `offset` becomes a grAb chunk."""
    if (picture == HOLE).any():
        alpha = np.where(picture == HOLE, 0, 255).astype(np.uint8)
        image = Image.fromarray(np.dstack([COLOURS[np.maximum(picture, 0)], alpha]))
    else:
        image = Image.fromarray(picture.astype(np.uint8))
        image.putpalette(COLOURS.tobytes())
    chunks = PngInfo()
    if offset:
        chunks.add(b"grAb", struct.pack(">2i", *offset))
    image.save(place(name), optimize=True, pnginfo=chunks)


def save_sprite(name, picture, hover=0):
    height, width = picture.shape
    save_image(name, picture, (width // 2, height - 4 + hover))


def save_sheet(name, pictures):
    save_image(name, np.hstack(list(pictures)))


def save_animation(name, pictures):
    """A GIF in the game's palette, at the speed of its built-in animations."""
    first, *rest = images = [Image.fromarray(each.astype(np.uint8)) for each in pictures]
    for image in images:
        image.putpalette(COLOURS.tobytes())
    first.save(place(name), save_all=True, append_images=rest, duration=230, loop=0, optimize=False)


def save_sound(name, make, rate, subtype):
    soundfile.write(place(name), make(rate), rate, subtype)


def save_wad(name, lumps):
    place(name).write_bytes(Wad(tuple(lumps)).encode())
