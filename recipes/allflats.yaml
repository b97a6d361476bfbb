# The flats of several WADs in one range, which any engine loads with plain -file.
#
#   wadpipe build recipes/allflats.yaml
wadpipe: 1
output: ../build/allflats.wad
conflicts: rename   # two of these have a COBBLES: the first keeps the name, and both survive
sources:
  - wad: ../samples/flats/stone.wad    # F_START, F1_START ... F1_END, F_END
    only: [flats]
  - wad: ../samples/flats/water.wad    # FF_START ... FF_END, with the FWATER animation
    only: [flats]
  - wad: ../samples/flats/garden.wad   # FF_START ... F_END, with the SLIME01 animation
    only: [flats]
