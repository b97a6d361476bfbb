"""The surfaces that can animate."""

from typing import Literal

Surface = Literal["flats", "textures"]
SURFACES: tuple[Surface, ...] = ("flats", "textures")
TICS = 8  # for each frame of an animation that gives no speed
WARP_TICS = 65536  # in ANIMATED, a speed from here up asks for a ripple, not for frames
