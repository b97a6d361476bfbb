"""Small WADs for the merging recipes. Their names clash on purpose."""

import ground
import masonry
import numpy as np
from floorplan import SKY, Floorplan, Sector, Solid, box, octagon
from paint import CLAY, FROST, GREY, HOLE, LEAF, MOSS, OCHRE, SAND, paste, seeded

from wadpipe.formats.picture.lump import Picture
from wadpipe.formats.textures import Placement, Texture, encode_pnames, encode_textures
from wadpipe.formats.wad import Lump

EXIT_SPECIAL = 11


def _between(start, lumps, end):
    return [Lump(start), *lumps, Lump(end)]


def _flats(**flats):
    return [Lump(name, rows.astype(np.uint8).tobytes()) for name, rows in flats.items()]


def _cycle(stem, draw):
    return _flats(**{f"{stem}{frame + 1}": draw(frame) for frame in range(ground.FRAMES)})


def _patches(**patches):
    lumps = []
    for name, rows in patches.items():
        planes = (plane.astype(np.uint8).tobytes() for plane in (rows, rows != HOLE))
        lumps.append(Lump(name, Picture(*rows.shape[::-1], 0, 0, *planes).encode()))
    return _between("PP_START", lumps, "PP_END")


def _textures(**walls):
    """A texture of one patch, of the same name, for each picture."""
    textures = [Texture(name, *x.shape[::-1], (Placement(name),)) for name, x in walls.items()]
    numbers = {name: number for number, name in enumerate(walls)}
    return [
        Lump("TEXTURE1", encode_textures(textures, numbers)),
        Lump("PNAMES", encode_pnames(list(walls))),
        *_patches(**walls),
    ]


def _bricks(name, *ramps, tone=0.5):
    return np.tile(masonry.blocks(seeded(name), 64, (16,) * 4, (32, 32), tone, ramps), (2, 1))


def flat_packs():
    """Three marker styles. Two packs have a COBBLES, and two have an animation."""
    stone = _flats(COBBLES=ground.cobbles("grey", GREY, 0.4), SLABS=ground.flagstones())
    water = _cycle("FWATER", lambda frame: ground.water(frame, FROST))
    garden = [
        *_flats(COBBLES=ground.cobbles("mossy", MOSS, 0.6)),
        *_cycle("SLIME0", lambda frame: ground.water(frame, LEAF)),
    ]
    return {
        "stone": _between("F_START", _between("F1_START", stone, "F1_END"), "F_END"),
        "water": _between("FF_START", water, "FF_END"),
        "garden": _between("FF_START", garden, "F_END"),
    }


def _yard(outline, columns):
    """A contributor's map: its own BRICKS and TILES, the pack's columns, and a stock wall."""
    plan = Floorplan()
    cloister = Sector(0, 128, "TILES", "COFFERS", 176, "BRICKS", top=128)
    plan.draw(outline, cloister)
    plan.draw(box(-128, -128, 128, 128), Sector(-8, 192, "TILES", SKY, 224, "BRICKS"))
    for x, y in columns:
        plan.draw_pair(box(x - 16, y - 16, x + 16, y + 16), Solid("COLUMN"))
    plan.draw_pair(box(32, 248, 96, 264), Solid("BSTONE1"))
    plan.draw(box(-32, 248, 32, 264), Solid("SW1GARG", special=EXIT_SPECIAL))
    for player, (x, y) in enumerate(((0, -160), (-48, -208), (0, -208), (48, -208)), 1):
        plan.place(player, x, y)
    return plan.lumps("MAP01")


def _entry(level, bricks, tiles):
    return [*level, *_textures(BRICKS=bricks), *_between("FF_START", _flats(TILES=tiles), "F_END")]


def community():
    """A shared pack, and three entries that all use MAP01, BRICKS and TILES."""
    corners = [(144, 144), (144, -144)]
    overgrown = _bricks("overgrown", OCHRE)
    paste(overgrown, masonry.ivy(), 0, 0)
    return {
        "pack": [
            *_textures(COLUMN=masonry.pillar()),
            *_between("FF_START", _flats(COFFERS=ground.coffers()), "F_END"),
        ],
        "cistern": _entry(
            _yard(box(-256, -256, 256, 256), corners),
            _bricks("cistern", GREY, tone=0.42),
            ground.cobbles("cistern", GREY, 0.4),
        ),
        "kiln": _entry(
            _yard(octagon(0, 0, 256), [(144, 48), (144, -48)]),
            _bricks("kiln", CLAY),
            ground.flagstones("kiln", SAND, 0.5),
        ),
        # RW1_1 is the IWAD's patch for BSTONE1, which the other entries use as it is.
        "garden": [
            *_entry(
                _yard(box(-320, -256, 320, 256), [*corners, (144, 0)]),
                _bricks("garden", MOSS, OCHRE, tone=0.6),
                ground.cobbles("garden", MOSS, 0.6),
            ),
            *_patches(RW1_1=overgrown),
        ],
    }
