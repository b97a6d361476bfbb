# Emberwell: a map, sprites, flats, a title picture, sounds and a song. It needs no IWAD to build.
#
#   wadpipe build recipes/sample.yaml
#   chocolate-doom -iwad freedoom2.wad -merge build/sample.wad
#
# Boom and later ports load it with -file. For plain -file in any engine, see vanilla.yaml.
wadpipe: 1
output: ../build/sample.wad
sources:
  - folder: ../samples/emberwell
release:
  title: Emberwell
  version: 1.0
  author: wadpipe's sample generator
  description: A moonlit temple court round a well of lava.
