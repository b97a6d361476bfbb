"""The flag bits of each game's binary maps, and the UDMF fields that they stand for.

The `Doom` namespace ignores the fields for MBF21's line flags and Eternity's 3D middle textures, so
a map with those is `ZDoomTranslated`. `Hexen` switches off ZDoom's specials, so only Hexen's own
maps get it. Strife's second kind of translucent line gets ZDoom's `transparent`. Bits that ZDoom
gives no meaning go in `user_flagbits`, which engines ignore.
"""

from msgspec import Struct, structs

from wadpipe.engine.games import Game
from wadpipe.formats.maps.lumps import MapFormat
from wadpipe.formats.maps.udmf import Fields

# Holds the bits that have no field, so that they come back from a trip to UDMF.
SPARE_BITS = "user_flagbits"


class FlagBits(Struct, frozen=True):
    when_set: dict[str, int]
    when_clear: dict[str, int] = {}  # with a bit of 0, the field is always true
    # Old editors filled unused bits with ones. Ports that find this one set ignore the rest of
    # `extended`, so those must not turn into fields that take effect.
    reserved: int = 0
    extended: int = 0

    def fields(self, bits: int) -> Fields:
        spare = bits & self.extended if bits & self.reserved else 0
        bits &= ~spare
        fields: Fields = {name: True for name, bit in self.when_set.items() if bits & bit}
        fields |= {name: True for name, bit in self.when_clear.items() if not bits & bit}
        if spare := spare | bits & ~self.bits(fields):
            fields[SPARE_BITS] = spare
        return fields

    def bits(self, fields: Fields) -> int:
        bits = 0
        for name, bit in self.when_set.items():
            if fields.get(name) is True:
                bits |= bit
        for name, bit in self.when_clear.items():
            if fields.get(name) is not True:
                bits |= bit
        return bits


class Dialect(Struct, frozen=True):
    """A binary format as one game reads it."""

    namespace: str
    things: FlagBits
    lines: FlagBits
    activations: tuple[tuple[str, ...], ...] = ()  # by the value of a Hexen line's bits 10-12


def _run(names: str, first: int = 1) -> dict[str, int]:
    return {name: first << shift for shift, name in enumerate(names.split())}


_SKILLS = {"skill1": 1, "skill2": 1, "skill3": 2, "skill4": 4, "skill5": 4}
_LINES = _run(
    "blocking blockmonsters twosided dontpegtop dontpegbottom secret blocksound dontdraw mapped"
)
_MULTIPLAYER = {"single": 0x10, "dm": 0, "coop": 0}
_HEXEN_THINGS = _SKILLS | _run("ambush dormant class1 class2 class3 single coop dm", 8)
_HEXEN_LINES = _LINES | {"repeatspecial": 0x200}
_ACTIVATIONS = tuple(
    (name,)
    for name in ("playercross", "playeruse", "monstercross", "impact", "playerpush", "missilecross")
)
ACTIVATION_SHIFT, ACTIVATION_MASK = 10, 0x1C00

DOOM = Dialect(
    "Doom",
    FlagBits(_SKILLS | {"ambush": 8, "friend": 0x80}, _run("single dm coop", 0x10), 0x100, 0xFFE0),
    FlagBits(_LINES | {"passuse": 0x200}, reserved=0x800, extended=0xFE00),
)
# Eternity's and MBF21's line flags. ZDoom reads their fields only in a namespace of its own.
PORT_LINES = {"midtex3d": 0x400, "blocklandmonsters": 0x1000, "blockplayers": 0x2000}
TRANSLATED = Dialect(
    "ZDoomTranslated",
    DOOM.things,
    structs.replace(DOOM.lines, when_set=DOOM.lines.when_set | PORT_LINES),
)
HERETIC = Dialect("Heretic", FlagBits(_SKILLS | {"ambush": 8}, _MULTIPLAYER), FlagBits(_LINES))
STRIFE = Dialect(
    "Strife",
    FlagBits(
        _SKILLS
        | {"standing": 8}
        | _run("ambush strifeally", 0x20)
        | _run("translucent invisible", 0x100),
        _MULTIPLAYER,
    ),
    FlagBits(_LINES | _run("jumpover blockfloaters transparent translucent", 0x200)),
)
HEXEN = Dialect("Hexen", FlagBits(_HEXEN_THINGS), FlagBits(_HEXEN_LINES), _ACTIVATIONS)
ZDOOM = Dialect(
    "ZDoom",
    FlagBits(_HEXEN_THINGS | _run("translucent invisible friend standing", 0x800)),
    FlagBits(_HEXEN_LINES | _run("monsteractivate blockplayers blockeverything", 0x2000)),
    (*_ACTIVATIONS, ("playeruse", "passuse"), ("impact", "missilecross")),
)
# ZDoom keeps more line flags in an argument of two specials.
ARGUMENT_FLAGS = FlagBits(
    _run(
        "zoneboundary jumpover blockfloaters clipmidtex wrapmidtex midtex3d checkswitchrange "
        "firstsideonly"
    )
)


def dialect(binary: MapFormat, game: Game, namespace: str = "") -> Dialect:
    """The dialect for a game, unless the map's own lower-case namespace says otherwise."""
    if binary == "hexen":
        return HEXEN if (namespace or game.family) == "hexen" else ZDOOM
    if namespace == "zdoomtranslated" and game.family == "doom":
        return TRANSLATED
    known = {"doom": DOOM, "heretic": HERETIC, "strife": STRIFE}
    return known.get(namespace) or known.get(game.family, DOOM)
