"""What can be read of a picture lump without NumPy. `pack_posts` describes the format."""

import struct

HEADER = struct.Struct("<4h")  # width, height, left offset, top offset
END = 255  # in place of a post's start row, it ends the column
LAST_START = 254
WRAP = 128  # vanilla's column drawer starts a longer post again from its top
MAX_PATCH_BYTES = 2**16 - 1  # vanilla keeps a wall patch's column offsets in 16 bits


def first_post(lump: bytes, column: int) -> tuple[int, bytes]:
    """Its start row and pixels, or `END` and none. A glance, for when NumPy is not worth it."""
    at = int.from_bytes(lump[HEADER.size + 4 * column : HEADER.size + 4 * column + 4], "little")
    if at + 1 >= len(lump) or lump[at] == END:
        return END, b""
    return lump[at], lump[at + 3 : at + 3 + lump[at + 1]]
