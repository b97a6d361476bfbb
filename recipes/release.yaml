# The sample mod, packed for handing out:
#   wadpipe release recipes/release.yaml -o dist
extends: vanilla.yaml
output: ../build/emberwel.wad
release:
  title: Emberwell
  version: 1.0
  author: The wadpipe contributors
  description: >
    A moonlit temple court with a well of embers, made to show what wadpipe builds.
    All of its art and sound comes from the generator in wadpipe's samples folder.
  files: [../LICENSE]
