"""Boom's ANIMATED and SWITCHES, which replace the engine's built-in tables."""

import struct
from collections.abc import Iterable
from typing import ClassVar

from msgspec import Struct

from wadpipe.engine.animations import TICS, Surface
from wadpipe.formats.errors import FormatError
from wadpipe.formats.names import encode_name, lookup_name

_ANIMATION = struct.Struct("<B8sx8sxi")  # kind, last, first, tics
_SWITCH = struct.Struct("<8sx8sxh")
_END = 255


class Animation(Struct, frozen=True):
    surface: Surface
    first: str
    last: str
    tics: int = TICS
    flags: int = 0  # the kind byte's upper bits; ZDoom allows decals with bit 1

    @property
    def ends(self) -> tuple[str, str]:
        return self.first, self.last


class Switch(Struct, frozen=True):
    off: str
    on: str
    tier: int = 1
    surface: ClassVar[Surface] = "textures"

    @property
    def ends(self) -> tuple[str, str]:
        return self.off, self.on


def decode_animated(lump: bytes) -> list[Animation]:
    animations: list[Animation] = []
    for at in range(0, len(lump), _ANIMATION.size):
        if lump[at] == _END:  # this record may be cut short
            break
        if at + _ANIMATION.size > len(lump):
            raise FormatError(f"it ends inside animation {len(animations) + 1}")
        kind, last, first, tics = _ANIMATION.unpack_from(lump, at)
        surface: Surface = "textures" if kind & 1 else "flats"
        animations.append(
            Animation(surface, lookup_name(first), lookup_name(last), tics, kind & ~1)
        )
    return animations


def encode_animated(animations: Iterable[Animation]) -> bytes:
    rows = [
        (a.flags | (a.surface == "textures"), encode_name(a.last), encode_name(a.first), a.tics)
        for a in animations
    ]
    return b"".join(_ANIMATION.pack(*row) for row in [*rows, (_END, b"", b"", 0)])


def decode_switches(lump: bytes) -> list[Switch]:
    switches: list[Switch] = []
    for at in range(0, len(lump), _SWITCH.size):
        record = lump[at : at + _SWITCH.size]
        if len(record) < _SWITCH.size and any(record):
            raise FormatError(f"it ends inside switch {len(switches) + 1}")
        off, on, tier = _SWITCH.unpack(record.ljust(_SWITCH.size, b"\0"))
        if tier == 0:
            break
        switches.append(Switch(lookup_name(off), lookup_name(on), tier))
    return switches


def encode_switches(switches: Iterable[Switch]) -> bytes:
    rows = [_SWITCH.pack(encode_name(s.off), encode_name(s.on), s.tier) for s in switches]
    return b"".join(rows) + bytes(_SWITCH.size)
