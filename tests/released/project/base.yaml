wadpipe: 1
target: boom
type: pwad
ranges: partial
conflicts: last
sources:
  - wad: pack.wad
    exclude: [JUNK]
    rename: {flats/OLD: NEW}
    prune: true
