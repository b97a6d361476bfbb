# A community project: a shared pack, and three entries made without knowing of each other.
# Each entry is a MAP01 with its own BRICKS texture, BRICKS patch and TILES flat.
#
#   wadpipe build recipes/community.yaml
#   chocolate-doom -iwad freedoom2.wad -file build/community.wad -warp 2
wadpipe: 1
output: ../build/community.wad
iwad: freedoom2.wad
ranges: partial     # so that the WAD holds none of the IWAD's art, and can be handed out
conflicts: rename   # every map keeps its own look, and gets a free slot
sources:
  - wad: ../samples/community/pack.wad
  - wad: ../samples/community/cistern.wad
  - wad: ../samples/community/kiln.wad
  - wad: ../samples/community/garden.wad   # also replaces a patch of the IWAD's BSTONE1
