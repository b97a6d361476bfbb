"""The map that `wadpipe init` gives a new project."""

from floorplan import SKY, Floorplan, Sector, Solid, box, octagon

EXIT_SPECIAL = 11
MEDIKIT, SHOTGUN = 2012, 2001


def first_room():
    plan = Floorplan()
    plan.draw(octagon(0, 0, 288), Sector(0, 128, "COBBLES", "FLAT1", 160, "BSTONE1", top=128))
    plan.draw(octagon(0, 0, 176), Sector(0, 192, "COBBLES", SKY, 208, "BSTONE1"))
    plan.draw(box(-64, -64, 64, 64), Sector(8, 192, "MOSAIC", SKY, 208, "STEP6"))
    plan.draw(box(-32, 280, 32, 296), Solid("SW1GARG", special=EXIT_SPECIAL))
    for player, (x, y) in enumerate(((0, -208), (-48, -256), (0, -256), (48, -256)), 1):
        plan.place(player, x, y)
    plan.place(SHOTGUN, 0, 0)
    plan.place_pair(MEDIKIT, 224, 0)
    return plan.lumps("MAP01")
