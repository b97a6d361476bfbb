"""Uncompressed audio containers that need no library: WAV, and Creative's VOC."""

import struct
from collections.abc import Iterator
from typing import Literal, Self

from msgspec import Struct, structs

from wadpipe.engine import limits
from wadpipe.formats.errors import FormatError, LimitError

_FORMAT = struct.Struct("<HHIIHH")  # coding, channels, rate, bytes a second, bytes a frame, bits
_PCM = 1
_EXTENSIBLE = 0xFFFE
_MAX_CHUNKS = 10_000
# A program that writes to a pipe cannot go back to fill in the size. It leaves 0, or a number
# near the top of the signed or unsigned range.
_UNKNOWN_SIZE = 0x7F000000

_MAX_VOC_BLOCKS = 2**18
# For each, WAV's number for it and one silent sample.
_VOC_CODINGS = {0: (_PCM, b"\x80"), 4: (_PCM, b"\0\0"), 6: (6, b"\xd5"), 7: (7, b"\xff")}


def chunks(
    data: bytes, order: Literal["little", "big"] = "little"
) -> Iterator[tuple[bytes, int, int]]:
    """(name, start, declared size) for each chunk of a RIFF or IFF file.

    The file's own size field is ignored, as many writers get it wrong.
    """
    at = 12
    for _ in range(_MAX_CHUNKS):
        if at + 8 > len(data):
            return
        size = int.from_bytes(data[at + 4 : at + 8], order)
        yield data[at : at + 4], at + 8, size
        at += 8 + size
        if size % 2 and data[at : at + 1] == b"\0":  # some writers omit the pad byte
            at += 1


def require_whole(promised: int, found: int) -> None:
    if promised > found:
        raise FormatError(
            f"it is cut short: the header promises {promised:,} bytes, but {max(found, 0):,} follow"
        )


class Wave(Struct, frozen=True):
    """A WAV file's two essential chunks."""

    format: bytes
    body: bytes | memoryview  # a view of the file, which may be 160 MiB
    streamed: bool = False  # its header gave no length, which not every reader forgives
    repeat: tuple[int, int] | None = None  # a VOC's repeated passage, in frames

    @classmethod
    def of(
        cls, body: bytes, rate: int, channels: int = 1, bits: int = 8, coding: int = _PCM
    ) -> Self:
        if not channels or not 0 < rate < 2**22:
            raise FormatError(f"it claims {channels} channels at {rate:,} Hz")
        frame = channels * bits // 8
        return cls(_FORMAT.pack(coding, channels, rate, rate * frame, frame, bits), body)

    @classmethod
    def decode(cls, data: bytes) -> Self:
        form = body = None
        streamed = False
        for name, start, size in chunks(data):
            if name == b"fmt " and form is None:
                require_whole(size, len(data) - start)
                form = data[start : start + size]
            elif name == b"data" and body is None:
                streamed = size >= _UNKNOWN_SIZE or (size == 0 and not _chunk_at(data, start))
                size = len(data) - start if streamed else size
                require_whole(size, len(data) - start)
                body = memoryview(data)[start : start + size]
            if form is not None and body is not None:
                break
        if form is None or len(form) < _FORMAT.size:
            raise FormatError("this WAV has no complete 'fmt ' chunk to describe its samples")
        if body is None:
            raise FormatError("this WAV ends before its 'data' chunk")
        _, channels, rate, *_ = _FORMAT.unpack_from(form)
        if not channels or not rate:
            raise FormatError(f"it claims {channels} channels at {rate:,} Hz")
        return cls(form, body, streamed)

    def encode(self) -> bytes:
        return b"".join(self.parts())

    def parts(self) -> list[bytes | memoryview]:
        """The file in pieces, which spares a copy of the samples."""
        parts: list[bytes | memoryview] = [b"WAVE"]
        for name, part in ((b"fmt ", self.format), (b"data", self.body)):
            parts += [name + struct.pack("<I", len(part)), part, bytes(len(part) % 2)]
        return [b"RIFF" + struct.pack("<I", sum(map(len, parts))), *parts]

    @property
    def rate(self) -> int:
        return int.from_bytes(self.format[4:8], "little")

    @property
    def is_doom_pcm(self) -> bool:
        """Whether the body is already what a DS lump holds: unsigned 8-bit mono."""
        coding, channels, _, _, _, bits = _FORMAT.unpack_from(self.format)
        if coding == _EXTENSIBLE:
            coding = int.from_bytes(self.format[24:26], "little")
        return (coding, channels, bits) == (_PCM, 1, 8)


def _chunk_at(data: bytes, at: int) -> bool:
    """Whether metadata, rather than samples, starts here."""
    name, size = data[at : at + 4], int.from_bytes(data[at + 4 : at + 8], "little")
    return name.rstrip().isalnum() and at + 8 + size <= len(data)


def _voc_blocks(data: bytes) -> Iterator[tuple[int, memoryview]]:
    at = max(int.from_bytes(data[20:22], "little"), 26)
    for _ in range(_MAX_VOC_BLOCKS):
        if at >= len(data) or not data[at]:
            return
        size = int.from_bytes(data[at + 1 : at + 4], "little")
        require_whole(size, len(data) - at - 4)
        yield data[at], memoryview(data)[at + 4 : at + 4 + size]
        at += 4 + size
    raise LimitError(f"it has over {_MAX_VOC_BLOCKS:,} blocks")


def decode_voc(data: bytes) -> Wave:
    """Read a VOC file. libsndfile refuses one that has several blocks, as most long ones do."""
    layouts: list[tuple[int, int, int]] = []  # rate, channels, coding
    stereo: tuple[int, int] | None = None
    parts: list[memoryview | int] = []  # samples, or a count of silent ones
    repeat: dict[int, int] = {}  # the parts at which it starts and ends
    for kind, block in _voc_blocks(data):
        if len(block) < {1: 2, 3: 3, 8: 4, 9: 12}.get(kind, 0):
            raise FormatError(f"a VOC block of type {kind} has only {len(block)} bytes")
        if kind == 1:
            layouts.append((*(stereo or (1_000_000 // (256 - block[0]), 1)), block[1]))
            parts.append(block[2:])
        elif kind == 2:
            parts.append(block)
        elif kind == 3:
            parts.append(int.from_bytes(block[:2], "little") + 1)
        elif kind in (6, 7):
            repeat.setdefault(kind, len(parts))
        elif kind == 8:
            divisor, _, extra = struct.unpack_from("<HBB", block)
            stereo = 256_000_000 // ((extra + 1) * (65536 - divisor)), extra + 1
        elif kind == 9:
            layouts.append(struct.unpack_from("<IxBH", block))
            parts.append(block[12:])
    wave = _join_voc(set(layouts), parts)
    if 6 not in repeat:
        return wave
    frame = _FORMAT.unpack(wave.format)[4]
    frames = [x if isinstance(x, int) else len(x) // frame for x in parts]
    return structs.replace(wave, repeat=(sum(frames[: repeat[6]]), sum(frames[: repeat.get(7)])))


def _join_voc(layouts: set[tuple[int, int, int]], parts: list[memoryview | int]) -> Wave:
    if len(layouts) != 1:
        raise FormatError(f"this VOC file holds {len(layouts)} sample formats, where 1 is needed")
    rate, channels, coding = layouts.pop()
    if coding not in _VOC_CODINGS:
        raise FormatError(f"this VOC file is compressed (coding {coding})")
    if sum(x * channels for x in parts if isinstance(x, int)) > limits.MAX_SOUND_SAMPLES:
        raise LimitError(f"its silences exceed {limits.MAX_SOUND_SAMPLES:,} samples")
    coding, silence = _VOC_CODINGS[coding]
    body = b"".join(silence * channels * x if isinstance(x, int) else x for x in parts)
    return Wave.of(body, rate, channels, 8 * len(silence), coding)
