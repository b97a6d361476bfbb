# A community project: a shared pack, and three entries made without knowing of each other.
# Each entry is a MAP01 with its own BRICKS texture, BRICKS patch and TILES flat.
#
#   wadpipe build recipes/community.yaml
#   chocolate-doom -iwad freedoom2.wad -file build/community.wad -dehlump -warp 2
wadpipe: 1
output: ../build/community.wad
iwad: freedoom2.wad
ranges: partial     # so that the WAD holds none of the IWAD's art, and can be handed out
sources:
  - wad: ../samples/community/pack.wad
    prune: true
levels:             # every map keeps its own look
  MAP01: {wad: ../samples/community/cistern.wad, title: The Cistern, author: Mapper One}
  MAP02: {wad: ../samples/community/kiln.wad, title: The Kiln, author: Mapper Two}
  MAP03: {wad: ../samples/community/garden.wad, title: Walled Garden, author: Mapper Three}
