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
release:
  title: Emberwell
  version: 1.0
  author: wadpipe's sample generator
  description: A moonlit temple court round a well of lava.
