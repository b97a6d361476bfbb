"""The levels of Wolfenstein 3D for the Macintosh, which live in BRGR resources."""

import itertools
import struct
from collections.abc import Mapping
from typing import Self

from msgspec import Struct

from wadpipe.formats.errors import FormatError, LimitError
from wadpipe.formats.maps.macfork import is_mac_file, read_resources, resource_fork
from wadpipe.formats.sniff import signature

SIZE = 64  # cells along each side of a level
PUSHWALL = 98
MAX_LEVELS = 99  # one for each two-digit map slot
MAX_OBJECTS = 2 * SIZE * SIZE
MAX_BSP_ENTRIES = 8 * SIZE * SIZE

_TAG = b"BRGR"
_MAP_LIST_ID = 146
_FIRST_LEVEL_ID = 200
_GAME_OVER = 0xFFFF
_ROOMS = 64
_ZONES_AT = SIZE * SIZE
_HEADER_AT = _ZONES_AT + _ROOMS
_HEADER = struct.Struct("<4H")
_FIXED_SIZE = _HEADER_AT + _HEADER.size
_BSP_ENTRY_BYTES = 6


class Listing(Struct, frozen=True):
    """A level's row in the map list. Links count levels from 0, and None ends the game."""

    next: int | None
    secret: int | None
    par: int  # seconds
    episode: int
    floor: int


class MapList(Struct, frozen=True):
    """Big-endian: u16 count | u16 ID of the first level | five u16 for each level."""

    first_id: int
    listings: tuple[Listing, ...]

    @classmethod
    def decode(cls, data: bytes) -> Self:
        count = int.from_bytes(data[:2])
        if len(data) < 4 + 10 * count:
            raise FormatError(f"the map list promises {count:,} levels in {len(data):,} bytes")
        rows = struct.iter_unpack(">5H", data[4 : 4 + 10 * count])
        listings = tuple(Listing(_link(to), _link(secret), *rest) for to, secret, *rest in rows)
        return cls(int.from_bytes(data[2:4]), listings)


def _link(level: int) -> int | None:
    return None if level == _GAME_OVER else level


class Object(Struct, frozen=True, gc=False):
    x: int
    y: int  # grows southward
    type: int
    wall: int = 0  # a pushwall's wall code


class Level(Struct, frozen=True):
    """u8 tiles[4096] | u8 zones[64] | little-endian u16 count and offset, of objects then BSP."""

    tiles: bytes  # row by row from the north. Below 0x80 a room's floor; else a wall or a door
    objects: tuple[Object, ...]

    @classmethod
    def decode(cls, data: bytes) -> Self:
        if len(data) < _FIXED_SIZE:
            raise FormatError(f"it has {len(data):,} bytes, and a level needs {_FIXED_SIZE:,}")
        objects, objects_at, entries, bsp_at = _HEADER.unpack_from(data, _HEADER_AT)
        level = cls(data[:_ZONES_AT], _decode_objects(data, objects, objects_at))
        # A Doom map gets its own nodes, so the tree only shows whether the level is whole.
        end = bsp_at + entries * _BSP_ENTRY_BYTES
        if entries and (bsp_at < _FIXED_SIZE or end > len(data)):
            raise FormatError(f"its BSP tree claims bytes {bsp_at:,} to {end:,} of {len(data):,}")
        if entries > MAX_BSP_ENTRIES:
            raise LimitError(
                f"it lists {entries:,} BSP entries, and the limit is {MAX_BSP_ENTRIES:,}"
            )
        return level


def _decode_objects(data: bytes, count: int, at: int) -> tuple[Object, ...]:
    if count and at < _FIXED_SIZE:
        raise FormatError(f"its objects start at byte {at:,}, inside the tiles or the header")
    if count > MAX_OBJECTS:
        raise LimitError(f"it lists {count:,} objects, and the limit is {MAX_OBJECTS:,}")
    objects = []
    for number in range(count):
        size = 4 if at + 2 < len(data) and data[at + 2] == PUSHWALL else 3
        if at + size > len(data):
            raise FormatError(f"it ends inside object {number + 1:,} of {count:,}")
        objects.append(Object(*data[at : at + size]))
        at += size
    return tuple(objects)


class Stage(Struct, frozen=True):
    """A level in its place in a scenario."""

    id: int  # of its resource
    level: Level | None  # None when the map list names a level that the file lacks
    listing: Listing | None = None


def is_wolf(data: bytes) -> bool:
    """Whether to read this as Wolfenstein levels: a Mac file of any kind, or one bare level."""
    return signature(data) is None and (is_mac_file(data) or _is_bare_level(data))


def _is_bare_level(data: bytes) -> bool:
    """A level has no signature, so see whether its header and its floor tiles make sense."""
    if len(data) < _FIXED_SIZE or any(_ROOMS <= tile < 0x80 for tile in set(data[:_ZONES_AT])):
        return False
    objects, objects_at, entries, bsp_at = _HEADER.unpack_from(data, _HEADER_AT)
    fits = objects_at + 3 * objects <= len(data) and bsp_at + _BSP_ENTRY_BYTES * entries <= len(
        data
    )
    return bool(objects_at >= _FIXED_SIZE and fits)


def decode_scenario(data: bytes) -> list[Stage]:
    """Every level in the file, in the map list's order."""
    # A level's first tiles can spell a Mac header by chance, and a fork can pass for tiles.
    try:
        resources = read_resources(resource_fork(data), _TAG)
    except FormatError:
        if not _is_bare_level(data):
            raise
        return [Stage(_FIRST_LEVEL_ID, Level.decode(data))]
    listings = _listings(resources)
    if len(listings) > MAX_LEVELS:
        raise LimitError(f"it has {len(listings):,} levels, and map slots end at MAP{MAX_LEVELS}")
    if not listings.keys() & resources.keys():
        raise FormatError("its resource fork holds no Wolfenstein 3D levels")
    return [Stage(n, _level(resources, n), listing) for n, listing in listings.items()]


def _listings(resources: Mapping[int, memoryview]) -> Mapping[int, Listing | None]:
    if _MAP_LIST_ID in resources:
        map_list = MapList.decode(bytes(resources[_MAP_LIST_ID]))
        return dict(enumerate(map_list.listings, map_list.first_id))
    # A scenario without a list borrows the game's, whose levels are numbered from 200.
    numbers = itertools.count(_FIRST_LEVEL_ID)
    return dict.fromkeys(itertools.takewhile(resources.__contains__, numbers))


def _level(resources: Mapping[int, memoryview], number: int) -> Level | None:
    if number not in resources:
        return None
    try:
        return Level.decode(bytes(resources[number]))
    except FormatError as cause:
        raise type(cause)(f"level resource {number}: {cause}") from None
