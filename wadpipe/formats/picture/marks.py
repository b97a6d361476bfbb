"""The marks of the image formats that can hold several frames."""

from typing import BinaryIO

from wadpipe.engine.limits import MAX_IMAGE_CHUNKS
from wadpipe.formats.picture.png import SIGNATURE


def is_aseprite(data: bytes) -> bool:
    return data[4:6] == b"\xe0\xa5" and data[12:14] in (b"\x08\0", b"\x10\0", b"\x20\0")


def is_gif(data: bytes) -> bool:
    return data.startswith((b"GIF87a", b"GIF89a"))


def is_webp(data: bytes) -> bool:
    return data.startswith(b"RIFF") and data.startswith(b"WEBP", 8)


def may_have_frames(stream: BinaryIO) -> bool:
    """By the start of the file alone."""
    head = stream.read(32)
    if is_webp(head):
        return head.startswith(b"VP8X", 12) and bool(int.from_bytes(head[20:21]) & 2)
    if not head.startswith(SIGNATURE):
        return is_gif(head) or is_aseprite(head)
    at = len(SIGNATURE)
    for _ in range(MAX_IMAGE_CHUNKS):
        stream.seek(at)
        chunk = stream.read(12)
        if chunk[4:8] in (b"acTL", b"IDAT", b""):
            return chunk[4:8] == b"acTL" and int.from_bytes(chunk[8:]) > 1
        at += 12 + int.from_bytes(chunk[:4])
    return False
