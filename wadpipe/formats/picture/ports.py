"""The image files that GZDoom draws besides PNG and JPEG (its `textures/formats/`)."""

import struct


def is_gzdoom_image(data: bytes) -> bool:
    if data.startswith((b"DDS ", b"qoif", b"IMGZ", b"GIF8", b"8BPS")):
        return True
    if data[:4] + data[8:12] == b"RIFFWEBP":
        return True
    if len(data) < 18:
        return False
    if data.startswith(b"BM"):
        return int.from_bytes(data[2:6], "little") == len(data)
    if data[0] == 10 and data[1] <= 5 and data[2] == 1:  # PCX
        return data[3] in (1, 4, 8)
    # A TGA has no mark, so the engine goes by a plausible header.
    has_map, kind, width, height, depth = struct.unpack_from("<xBB9xHHB", data)
    is_known = has_map <= 1 and kind in (1, 2, 3, 9, 10, 11) and depth in (8, 15, 16, 24, 32)
    return is_known and 0 < width <= 2048 and 0 < height <= 2048
