"""TEXTURE1, TEXTURE2 and PNAMES. Values hold patch names, so no index outlives its table."""

import struct
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Self

from msgspec import Struct

from wadpipe.formats.errors import FormatError
from wadpipe.formats.names import NAME_LENGTH, encode_name, lookup_name, upper_name

TEXTURE_LUMPS = ("TEXTURE1", "TEXTURE2")
_COUNT = struct.Struct("<i")
# (definition, patch record). Strife drops the fields that Doom never reads.
_DOOM = struct.Struct("<8sIhh4xh"), struct.Struct("<hhH4x")
_STRIFE = struct.Struct("<8sIhhh"), struct.Struct("<hhH")


class Placement(Struct, frozen=True, gc=False):
    patch: str
    x: int = 0
    y: int = 0


class Texture(Struct, frozen=True, gc=False):
    """A wall texture. Later patches paint over earlier ones."""

    name: str
    width: int
    height: int
    patches: tuple[Placement, ...]
    flags: int = 0  # ignored by Doom; ZDoom keeps panning flags and the scale here


def decode_pnames(lump: bytes) -> list[str]:
    end = 4 + NAME_LENGTH * _read_count(lump, NAME_LENGTH, "names")
    return [lookup_name(lump[at : at + NAME_LENGTH]) for at in range(4, end, NAME_LENGTH)]


def encode_pnames(names: Sequence[str]) -> bytes:
    if len(names) > 2**15:
        raise FormatError(f"{len(names):,} patch names are more than a texture can point to")
    return _COUNT.pack(len(names)) + b"".join(map(encode_name, names))


def is_strife_layout(lump: bytes) -> bool:
    """Nothing flags the variant, so see which layout makes the definitions meet end to end."""
    starts = sorted(set(_offsets(lump)))
    ends = [*starts[1:], len(lump)]

    def fits(head: struct.Struct, record: struct.Struct) -> int:
        return sum(
            at + head.size + head.unpack_from(lump, at)[-1] * record.size == end
            for at, end in zip(starts[:32], ends, strict=False)
            if 0 <= at <= len(lump) - head.size
        )

    return fits(*_STRIFE) > fits(*_DOOM)


def decode_textures(lump: bytes, pnames: Sequence[str]) -> list[Texture]:
    return list(_decode_textures(lump, tuple(pnames)))


@lru_cache(maxsize=8)  # merging, layout and the checks each read the same few tables
def _decode_textures(lump: bytes, pnames: Sequence[str]) -> list[Texture]:
    head, record = _STRIFE if is_strife_layout(lump) else _DOOM
    textures = []
    budget = 16 * len(lump)  # definitions may share bytes, but not without end
    for number, at in enumerate(_offsets(lump)):
        if not 0 <= at <= len(lump) - head.size:
            raise FormatError(f"texture {number} starts at byte {at:,} of {len(lump):,}")
        field, flags, width, height, count = head.unpack_from(lump, at)
        name = lookup_name(field)
        start = at + head.size
        end = start + count * record.size
        budget -= end - at
        if count < 0 or end > len(lump) or budget < 0:
            raise FormatError(f"texture {name} claims {count} patches, which the lump cannot hold")
        rows = list(record.iter_unpack(lump[start:end]))
        try:
            patches = tuple([Placement(pnames[index], x, y) for x, y, index in rows])
        except IndexError:
            worst = max(index for _, _, index in rows)
            raise FormatError(
                f"texture {name} uses patch number {worst}, but PNAMES has {len(pnames)} names"
            ) from None
        textures.append(Texture(name, width, height, patches, flags))
    return textures


def encode_textures(
    textures: Sequence[Texture], pnames: Mapping[str, int], *, strife: bool = False
) -> bytes:
    head, record = _STRIFE if strife else _DOOM
    offsets, bodies = [], []
    at = 4 + 4 * len(textures)
    for each in textures:
        try:
            body = head.pack(
                encode_name(each.name), each.flags, each.width, each.height, len(each.patches)
            ) + b"".join([record.pack(p.x, p.y, pnames[p.patch]) for p in each.patches])
        except struct.error:
            raise FormatError(f"texture {each.name} has a number beyond 16 bits") from None
        offsets.append(at)
        bodies.append(body)
        at += len(body)
    return struct.pack(f"<{len(offsets) + 1}i", len(offsets), *offsets) + b"".join(bodies)


class TextureTable(Struct, frozen=True):
    """TEXTURE1 or TEXTURE2. The lump has only numbers for its patches, so PNAMES goes with it."""

    textures: tuple[Texture, ...]
    strife: bool = False

    @classmethod
    def decode(cls, lump: bytes, pnames: bytes) -> Self:
        return cls(tuple(decode_textures(lump, decode_pnames(pnames))), is_strife_layout(lump))

    def encode(self, pnames: bytes = b"") -> tuple[bytes, bytes]:
        """The table and its PNAMES, which adds to the given one so that other tables stay true."""
        names = decode_pnames(pnames) if pnames else []
        known = set(names)
        names += [name for name in patch_names(self.textures) if name not in known]
        numbers = {name: at for at, name in reversed(list(enumerate(names)))}
        return encode_textures(self.textures, numbers, strife=self.strife), encode_pnames(names)

    def find(self, name: str) -> Texture | None:
        """The first of that name, as the engine takes it."""
        return next((each for each in self.textures if each.name == upper_name(name)), None)


def patch_names(textures: Iterable[Texture]) -> list[str]:
    """Each patch that the textures use, once, in order of first use."""
    return list(dict.fromkeys(p.patch for texture in textures for p in texture.patches))


def _offsets(lump: bytes) -> tuple[int, ...]:
    return struct.unpack_from(f"<{_read_count(lump, 4, 'textures')}i", lump, 4)


def _read_count(lump: bytes, each: int, what: str) -> int:
    if len(lump) < _COUNT.size:
        raise FormatError(f"it has {len(lump)} bytes, too few for its count of {what}")
    count: int = _COUNT.unpack_from(lump)[0]
    if not 0 <= count <= (len(lump) - 4) // each:
        raise FormatError(f"it promises {count:,} {what} in {len(lump):,} bytes")
    return count
