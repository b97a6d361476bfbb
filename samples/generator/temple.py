"""The map: a moonlit court round a well of lava, and the shrine behind its gate.

Its walls have stock Doom II names, so that it plays with or without the new textures.
"""

from dataclasses import replace

from floorplan import SKY, Floorplan, Sector, Solid, box, mirrored, octagon

STONE, IVY, BANNER, FRIEZE, MEDALLION = "BSTONE1", "BSTONE2", "BSTONE3", "BRICK1", "MARBFACE"
PILLAR, STEP, GATE, SWITCH, FALL = "SUPPORT3", "STEP6", "BIGDOOR7", "SW1GARG", "BFALL1"
FLAGS, PAVING, MOSAIC, COFFERS, LAVA = "EMFLAGS", "EMPAVING", "EMMOSAIC", "EMCOFFER", "LAVA1"
BRAZIER, URN, CYPRESS, MOONSTONE, SHARD = 46, 31, 54, 2013, 2014
SHOTGUN, SHELLS, IMP = 2001, 2008, 3001
DOOR_SPECIAL, EXIT_SPECIAL = 1, 11
BURNS, FLICKERS = 7, 17

_ROOF = 304
# Vanilla Doom stops when one view has over 128 visplanes, and each change of light out of doors
# costs several, in the sky as well as on the ground. So the court has only these two.
_MOONLIGHT, _GLOW = 176, 240
_COURT = Sector(0, _ROOF, FLAGS, SKY, _MOONLIGHT, STONE)
_MELT = replace(_COURT, floor=-8, ground=LAVA, light=_GLOW, effect=BURNS)
_WELL = 0, 256


def _block(height, wall, light=_MOONLIGHT):
    """Masonry under the open sky."""
    return replace(_COURT, floor=height, ground=PAVING, wall=wall, light=light)


def _court(plan):
    # A shut sector under the sky ends the view without raising a wall to the sky's height.
    plan.draw(box(-400, -240, 400, 592), replace(_block(128, IVY), ceiling=128))
    plan.draw(mirrored((224, -208), (368, -64), (368, 512)), _COURT)
    plan.draw(mirrored((112, 80), (272, 240), (272, 512)), replace(_COURT, light=_GLOW))
    for radius, height in ((128, 16), (96, 32)):
        plan.draw(octagon(0, -64, radius), _block(height, STEP))
    plan.draw(box(-64, -128, 64, 0), replace(_block(32, STEP), ground=MOSAIC))
    plan.draw(box(-32, -208, 32, -192), _block(128, BANNER))
    for y in (96, 240, 384):
        plan.draw_pair(box(288, y - 16, 320, y + 16), _block(128, PILLAR))
    plan.place(1, 0, -16)
    plan.place_pair(BRAZIER, 160, 176)
    plan.place_pair(CYPRESS, 296, 464)
    plan.place_pair(CYPRESS, 240, -112)
    plan.place_pair(URN, 72, -176)
    plan.place_pair(URN, 336, 168)
    for y in (40, 312):
        plan.place_pair(SHARD, 320, y)
    for player, x in enumerate((-48, 48, 0), 2):
        plan.place(player, x, -96)


def _well(plan):
    """Lava pours from the temple's wings and runs along two gutters into the well."""
    plan.draw(octagon(*_WELL, 128), _block(8, STEP, _GLOW))
    plan.draw_pair(box(176, 440, 240, 512), _MELT)
    inner_bank = [(96, 272), (160, 272), (192, 304), (192, 440)]
    plan.draw_pair([*inner_bank, (224, 440), (224, 288), (176, 240), (96, 240)], _MELT)
    plan.draw(octagon(*_WELL, 112), _MELT)
    plan.draw(octagon(*_WELL, 24), _block(8, STEP, _GLOW))
    plan.place(MOONSTONE, *_WELL)


def _front(plan):
    for number in range(3):
        reach = 160 - 8 * number
        plan.draw(box(-reach, 416 + 20 * number, reach, 512), _block(16 * number + 16, STEP, _GLOW))
    plan.draw_pair(box(96, 512, 176, 576), _block(240, FRIEZE))
    plan.draw_pair(box(176, 512, 240, 576), replace(_block(208, FALL), ground=LAVA))
    plan.draw_pair(box(240, 504, 272, 576), _block(240, PILLAR))
    plan.draw_pair(box(272, 512, 368, 576), _block(176, FRIEZE))
    plan.draw_pair(box(96, 504, 160, 512), _block(176, BANNER))
    plan.draw(box(-96, 512, 96, 608), Solid(FRIEZE, _ROOF))
    plan.draw_pair(box(64, 488, 96, 520), Solid(PILLAR, _ROOF))
    plan.place(SHOTGUN, 0, 472)


def _shrine(plan):
    hall = Sector(48, 176, FLAGS, COFFERS, 144, FRIEZE, top=176)
    passage = replace(hall, ground=PAVING, light=224, wall=MEDALLION, top=_ROOF)
    plan.draw_pair(box(64, 520, 96, 608), Solid(STONE, 176))
    plan.draw(box(-64, 512, 64, 528), passage)
    plan.draw(box(-64, 528, 64, 544), replace(passage, ceiling=48, wall=GATE, special=DOOR_SPECIAL))
    outline = mirrored((64, 544), (64, 608), (160, 608), (224, 672), (224, 928), (160, 992))
    plan.draw(outline, hall)
    nave = replace(hall, ceiling=208, light=160, top=208)
    plan.draw(box(-128, 672, 128, 928), nave)
    plan.draw(box(-64, 704, 64, 896), replace(nave, ground=MOSAIC, light=192, effect=FLICKERS))
    for y in (672, 800, 928):
        plan.draw_pair(box(112, y - 16, 144, y + 16), Solid(PILLAR, 176))
    dais = replace(passage, floor=56, wall=STEP, top=None)
    plan.draw(box(-96, 944, 96, 992), dais)
    plan.draw_pair(box(32, 992, 96, 1000), Solid(BANNER, 176))
    plan.draw(box(-32, 992, 32, 1000), Solid(SWITCH, 176, EXIT_SPECIAL))
    plan.place_pair(BRAZIER, 72, 912)
    plan.place_pair(URN, 192, 800)
    plan.place_pair(SHELLS, 176, 672)
    plan.place_pair(IMP, 176, 880, 225)


def temple():
    plan = Floorplan()
    for part in (_court, _well, _front, _shrine):
        part(plan)
    return plan.lumps("MAP01")
