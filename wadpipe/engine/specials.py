"""The special numbers of lines, beyond those in a game's profile."""

# In Hexen's format, the specials that move their own line's side.
HEXEN_SCROLLERS = frozenset({52, 100, 101, 102, 103, 221, 222, 225})
# Boom's, MBF21's and ID24's that move the sides of the lines with their tag.
TAG_SCROLLERS = frozenset({218, 249, 254, 1024, 1025, 1026, 2084, 2085, 2086})
TWO_SIDED_SCROLLERS = (2082, 2083)  # ID24's; any other Doom special changes only its line's front

# Specials whose front sidedef names a colour, a colormap or a table, rather than textures.
BOOM_NAMING_SPECIALS = (242, 260)
ZDOOM_NAMING_SPECIALS = (160, 190, 208, 209)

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
    """The higher range holds the generalised ones."""
    return special <= 272 or 0x2F80 <= special <= 0x7FFF
