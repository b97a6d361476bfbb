# Emberwell with its own wall textures, laid out so that even DOS Doom loads it with plain -file.
#
#   wadpipe build recipes/vanilla.yaml
#   chocolate-doom -iwad freedoom2.wad -file build/vanilla.wad
#
# Add `--iwad doom2.wad` to build it for Doom II instead.
wadpipe: 1
extends: sample.yaml
output: ../build/vanilla.wad
iwad: freedoom2.wad   # new textures join this game's own, and so do the sprites and flats
target: vanilla
ranges: complete
sources:
  # An image in textures/ is a texture by itself; texture1.txt composes others from patches/.
  - folder: ../samples/emberwell-walls
  # A texture can also be defined here.
  - textures:
      BSTONE3: {size: [64, 128], patches: [[EMASHLAR, 0, 0], [EMBANNER, 8, 8]]}
