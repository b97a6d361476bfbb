# A community project: a shared pack, and three entries made without knowing of each other.
# Each entry is a MAP01 with its own BRICKS texture, BRICKS patch and TILES flat.
#
#   wadpipe build recipes/community.yaml
#   dsda-doom -iwad freedoom2.wad -file build/community.wad
wadpipe: 1
output: ../build/community.wad
iwad: freedoom2.wad
target: boom        # so that the game can be told the story, and where to end
ranges: partial     # so that the WAD holds none of the IWAD's art, and can be handed out
sources:
  - wad: ../samples/community/pack.wad
    prune: true
levels:             # move a line to move its map; every map keeps its own look
  - {wad: ../samples/community/cistern.wad, title: The Cistern, author: Mapper One}
  - wad: ../samples/community/kiln.wad
    title: The Kiln
    author: Mapper Two
    story: The last fire gutters out. Behind the kiln, a draught smells of cut grass.
  - {wad: ../samples/community/garden.wad, title: Walled Garden, author: Mapper Three, end: cast}
