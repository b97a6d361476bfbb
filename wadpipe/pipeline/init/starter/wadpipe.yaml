# yaml-language-server: $schema=wadpipe.schema.json
#
# This recipe says what goes into the WAD. In this folder, run:
#   wadpipe build           make the WAD, in build/
#   wadpipe build --watch   make it again whenever a file is saved
#   wadpipe play            make it and start the game
wadpipe: 1
output: build/mod.wad

# The engines that it must run in: vanilla, limit-removing, boom or zdoom.
target: vanilla

# The game that it is for, as a path or a name to look up. Name it to add wall textures, to
# have maps checked against it, and to get sprites that vanilla Doom loads with plain -file.
# iwad: doom2.wad

sources:
  # Put each file in the folder for its kind. Its name, up to 8 letters, is the lump's name.
  #   maps/      map01.wad, from a map editor
  #   flats/     floors and ceilings, 64 by 64
  #   textures/  walls: one image each, or a DeuTex texture1.txt that uses patches/
  #   sprites/   trooa1.png and so on
  #   graphics/  titlepic.png, m_doom.png
  #   sounds/    dspistol.wav; FLAC, Ogg and MP3 work too
  #   music/     d_runnin.mid
  #   lumps/     anything else, such as a DeHackEd patch
  - folder: src
    # options:
    #   sprites/troo*: {offset: monster}
    #   graphics/titlepic.png: {dither: ordered}

  # Later sources go on top of earlier ones. This takes what the maps use from a texture pack:
  # - wad: packs/metal.wad
  #   only: [textures, flats]
  #   prune: true

# For `wadpipe release`, which makes a ZIP to hand out:
# release:
#   title: My Mod
#   version: "1.0"
#   author: Your name
