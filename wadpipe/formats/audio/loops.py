"""A sound's loop points: the part that repeats while a chainsaw idles or a lift runs."""

import re
import struct
from typing import NamedTuple

from wadpipe.formats.audio.wave import chunks

# A Vorbis comment, in FLAC, Ogg Vorbis or Opus, with the names that ZDoom reads (FindLoopTags).
_COMMENT = rb"(?is)(.)\0\0\0LOOP(|_?START|_?END|_?LENGTH)="
_TIME = r"(?:(\d*):)?(\d*):(\d*)(?:\.(\d*))?"
_SAMPLER = struct.Struct("<28xI12xII")  # how many loops, and the first one's first and last frames
_STREAMINFO_END = 42
_LAST_BLOCK, _COMMENT_BLOCK = 0x80, 4


class Loop(NamedTuple):
    start: int
    end: int | None  # the first frame after it, or None for the end of the sound

    def resampled(self, old: int, new: int) -> "Loop":
        end = None if self.end is None else round(self.end * new / old)
        return Loop(round(self.start * new / old), end)


def tagged_loop(data: bytes, rate: int) -> Loop | None:
    """From the tags of a FLAC or Ogg file."""
    tags = {}
    for found in re.finditer(_COMMENT, data):
        value = data[found.end() : found.start() + 4 + found[1][0]]
        if (frames := _frames(value.decode("latin-1"), rate)) is not None:
            tags[found[2].lstrip(b"_").upper() or b"START"] = frames
    if not tags:
        return None
    start = tags.get(b"START", 0)
    if b"END" not in tags and tags.get(b"LENGTH"):
        return Loop(start, start + tags[b"LENGTH"])
    return Loop(start, tags.get(b"END"))


def _frames(value: str, rate: int) -> int | None:
    """A bare number counts frames, and one with a colon is a time."""
    if value.isascii() and value.isdigit():
        return int(value)
    if not (time := re.fullmatch(_TIME, value, re.ASCII)):
        return None
    hours, minutes, seconds = (int(part or 0) for part in time.groups()[:3])
    milliseconds = int((time[4] or "")[:3].ljust(3, "0"))
    return (((hours * 60 + minutes) * 60 + seconds) * 1000 + milliseconds) * rate // 1000


def sampler_loop(wav: bytes) -> Loop | None:
    """From the chunk in which audio editors save a WAV's loop."""
    for name, start, size in chunks(wav):
        if name == b"smpl" and min(size, len(wav) - start) >= _SAMPLER.size:
            count, first, last = _SAMPLER.unpack_from(wav, start)
            return Loop(first, last + 1) if count and first < last else None
    return None


def with_loop(flac: bytes, loop: Loop) -> bytes:
    """A FLAC file that libsndfile has just written, with these tags, which it cannot write."""
    tags = [b"LOOP_START=%d" % loop.start]
    if loop.end is not None:
        tags.append(b"LOOP_END=%d" % loop.end)
    block = struct.pack("<II", 0, len(tags))  # no vendor's name
    block += b"".join(struct.pack("<I", len(tag)) + tag for tag in tags)
    at, is_last = 4, False
    while not is_last:
        is_last = flac[at] >= _LAST_BLOCK
        at += 4 + int.from_bytes(flac[at + 1 : at + 4])
    header = bytes([_LAST_BLOCK | _COMMENT_BLOCK]) + len(block).to_bytes(3)
    return b"fLaC\0" + flac[5:_STREAMINFO_END] + header + block + flac[at:]
