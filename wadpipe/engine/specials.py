"""The special numbers of lines, beyond those in a game's profile."""

# Those that open the sector behind their own line.
MANUAL_DOORS = (1, 26, 27, 28, 31, 32, 33, 34, 117, 118)
# What raises a floor by its shortest lower texture: two lines, Boom's two switches, and Doom II's
# arachnotrons.
TEXTURE_RAISERS, TEXTURE_RAISER_TAG = frozenset({30, 96, 158, 176}), 667
SKY_TRANSFERS = (271, 272)  # MBF's, which its heirs obey at every compatibility level
CRISPY_SPECIALS = (85, *SKY_TRANSFERS)
MBF21_SCROLLERS = (1024, 1025, 1026)
ID24_SPECIALS = range(2048, 2099)
ID24_EXITS = range(2069, 2075)
# On these, the front's upper and lower "textures" are songs, or else colormaps.
ID24_MUSIC_SPECIALS, ID24_TINT_SPECIALS = (
    (*range(2057, 2069), *range(2087, 2099)),
    range(2075, 2082),
)
# Boom's generalised specials, of which the crushers come first. The low bits are the trigger.
GENERALISED, GENERALISED_CRUSHERS = range(0x2F80, 0x8000), range(0x2F80, 0x3000)
TRIGGER_BITS, WALKED, PUSHED = 6, 0, 6
PLAIN_SECTOR_BITS = 0x1F  # of a sector's special, those that mean what they do in Doom

# In Hexen's format, the specials that move their own line's side.
HEXEN_SCROLLERS = frozenset({52, 100, 101, 102, 103, 221, 222, 225})
# Boom's, MBF21's and ID24's that move the sides of the lines with their tag.
TAG_SCROLLERS = frozenset({218, 249, 254, *MBF21_SCROLLERS, 2084, 2085, 2086})
TWO_SIDED_SCROLLERS = (2082, 2083)  # ID24's; any other Doom special changes only its line's front
# Strife's. A door's frames go on both sides of two of its sector's lines, which need no special.
SLIDING_DOOR = 144  # the sector behind the line
REMOTE_SLIDING_DOORS = (207, 229)  # the sectors with the line's tag

# Specials whose front sidedef names a colour, a colormap or a table, rather than textures.
COLORMAP_SPECIAL, TRANMAP_SPECIAL = 242, 260
BOOM_NAMING_SPECIALS = (COLORMAP_SPECIAL, TRANMAP_SPECIAL)
ZDOOM_NAMING_SPECIALS = (160, 190, 208, 209)
PORT_COLORMAPS = ("COLORMAP", "WATERMAP")  # which need no C_START range
TRANMAP_BYTES = 256 * 256

# In the Hexen namespace ZDoom switches off every special but these, so a map that uses others, or
# is for another game, needs ZDoom's own.
HEXEN_SPECIALS = frozenset(
    {*range(9), *range(10, 14), *range(20, 33), 35, 36, *range(40, 47), *range(60, 76)}
    | {*range(80, 84), *range(90, 97), *range(100, 104), *range(109, 117), 120, 121}
    | {*range(129, 139), 140}
)
# In Hexen's format, those that act when the map loads, or all the time, and so need no trigger.
UNTRIGGERED_SPECIALS = frozenset(
    {1, 5, 9, 48, 50, 57, 100, 101, 102, 103, 118, 121, 156, 160, 181, 182, 190}
    | {208, 209, 210, 211, 222, 223, 224, 225, 226, 227}
)


def is_boom_line_special(special: int) -> bool:
    """Boom's own end at 269."""
    is_later = special in SKY_TRANSFERS or special in MBF21_SCROLLERS
    return 0 <= special < 270 or is_later or special in GENERALISED


def moves_by_texture(special: int) -> bool:
    """Boom's generalised floors and ceilings choose their target with three bits."""
    return special in TEXTURE_RAISERS or (
        special in range(0x4000, 0x8000) and special >> 7 & 7 == 5
    )


def builds_stairs(special: int) -> bool:
    return special in (7, 8, 100, 127, 256, 257, 258, 259) or special in range(0x3000, 0x3400)
