wadpipe: 1
extends: base.yaml
output: out/stored.wad
keep: [NEW, GOO*, SW?A]
animations: [{flat: [GOO1, GOO2], tics: 4}]
switches: [[SW1A, SW2A]]
allow: [missing-switch, unknown-texture, missing-lump]
sources:
  - folder: src
    only: [flats, maps, sounds, sprites]
    options:
      sprites/bon*: {offset: [4, 11], dither: ordered, avoid: [247]}
      sounds: {pad: false}
  - patches: {PLANK: {file: art/plank.png, match: oklab, transparent: none}}
    graphics: [{M_PAUSE: art/pause.png}]
    textures:
      BOARDS: {size: [16, 16], patches: [[PLANK, 0, 0], [PLANK, 8, 0]]}
release:
  title: Stored
  version: 1.0
  author: The wadpipe contributors
  description: Made by the first release.
  files: [art/notes.txt]
