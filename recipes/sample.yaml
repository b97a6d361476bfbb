# Emberwell: a map, sprites, flats, a title picture, sounds and a song. It needs no IWAD to build.
#
#   wadpipe build recipes/sample.yaml
#   wadpipe play recipes/sample.yaml
#
# Crispy Doom and later ports load it with -file, and Chocolate Doom with -merge. For plain -file
# in any engine, see vanilla.yaml.
wadpipe: 1
output: ../build/sample.wad
target: limit-removing
sources:
  - folder: ../samples/emberwell
  # One sheet of four cells is the soul sphere, and with its blues made orange, the megasphere.
  - sprites:
      'SOUL{A..D}0': {file: ../samples/emberwell-sheets/moonstone.png, grid: [40, 48]}
      'MEGA{A..D}0':
        file: ../samples/emberwell-sheets/moonstone.png
        grid: [40, 48]
        translate: ['192:207=208:223', '240:246=232:238']
    offset: [20, 68]
release:
  title: Emberwell
  version: 1.0
  author: wadpipe's sample generator
  description: A moonlit temple court round a well of lava.
