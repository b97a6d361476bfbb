"""What each key of a recipe does, for editors' hints and for docs/reference/recipe.md.

The texts are Markdown, in paragraphs and `- ` lists. They have no links, since an editor could not
follow them.
"""

RECIPE = """
A recipe is a YAML file, usually `wadpipe.yaml`, that says what goes into one mod. In a folder with
none, wadpipe builds its `wadinfo.txt`, or else just its kind folders.

Indent with spaces, never tabs, and start a comment with `#`. Any encoding that Notepad offers will
do. Values are read as text, so `NO`, `010` and `1.10` stay as written. An unknown key, a repeated
key or an empty value is an error. A recipe cannot name a command to run.

Paths are relative to the recipe that holds them, with either slash and in any letter case. `..` in
a linked folder leads to the folder above the real one, on Windows too.

A glob is a path or a name with wildcards: `*` is any letters, `?` is one, and `**` is any folders.
Brackets are not wildcards. YAML needs 'single quotes' round text that starts with `*` or holds a
`#`, and inside `[...]` or `{...}` round text with a comma, a colon or brackets.
"""

# At the top

VERSION = "The version of the recipe's format, which is 1. It may be left out."
EXTENDS = """
A recipe, or a list of them, to start from. This recipe's `sources` go after theirs, `release`
merges key by key, and other keys override. `output` is never inherited.

A list of `levels` adds to the earlier levels, and a line that names a slot changes that level key
by key.
"""
OUTPUT = """
The file to write. A name that ends in `.pk3` or `.ipk3` makes a PK3. So does `.pk7`, but the file
is still a zip, as the engine goes by the content.

The default is `build/NAME.wad`. NAME is the recipe's, or its folder's for `wadpipe.yaml` and
`wadinfo.txt`.
"""
IWAD = """
The base game: the path of a WAD, or a name to look up, such as `doom2.wad`. It gives the palette,
the textures, the places of pictures and the rules of Doom, Heretic, Hexen or Strife. With none,
the checks that need one are skipped.

A name without a slash is looked for, in any letter case, beside the recipe, then in `DOOMWADDIR`
and `DOOMWADPATH`, and then where games are installed. For `--iwad`, the current folder comes first.

- On Windows, those places are every Steam library, wherever the registry says that GOG or a CD put
  the game, `C:\\GOG Games`, and DOS folders such as `C:\\DOOM2`.
- On Linux and macOS, they are `games/doom` and `doom` under `~/.local/share`, `/usr/local/share`,
  `/usr/share` and the XDG data folders, every Steam library, and `~/GOG Games`.
"""
TARGET = """
The oldest family of engines that must run the mod. It decides how files are converted, and what
counts as an error. The default is `vanilla`, or `zdoom` for a PK3.

- `vanilla` is DOS Doom 1.9 and Chocolate Doom, with plain `-file`.
- `limit-removing` is Crispy Doom, which has no fixed limits and merges sprites and flats itself.
- `boom` is dsda-doom and Woof, with MBF21.
- `zdoom` is ZDoom and its heirs, such as GZDoom.
"""
COMPLEVEL = """
By which old engine's rules ports must play the mod. That decides how specials and monsters behave,
and whether demos keep step. It writes the COMPLVL lump, which dsda-doom, Woof and GZDoom read. The
checks then warn of specials and DEHACKED actions that need later rules, `play` passes the level
on, and a release's text tells players of it.

With no `target`, any level but `vanilla` makes the target `boom`; a PK3's stays `zdoom`. The
targets `vanilla` and `limit-removing` allow only the level `vanilla`. On `boom` or `zdoom`, that
level means Doom's rules in a port that reads UMAPINFO.

It replaces a source's own COMPLVL, with the warning `other-complvl` if they differ. By default the
source's stays, and the checks, `play` and the text follow that.

`id24` is for the 2024 re-release and recent Woof. dsda-doom has none of it, so `play` looks for
Woof or Nugget Doom. The checks accept its line specials, its DEHACKED fields and numbers, and flats
on walls. A slip in one of its JSON lumps, or a name there that no file has, becomes an error. The
mod also gets a GAMECONF with the title, author, description and version from `release`, unless a
source has its own.
"""
TYPE = """
Whether to make a mod, `pwad`, which is the default, or a whole game, `iwad`. A whole game is the
named IWAD with the mod folded in, or the sources alone if none is named.
"""
RANGES = """
Whether the game's own sprites and flats go in beside the mod's. Vanilla Doom reads sprites from
only one file, so a mod must either hold all of them or be loaded in a special way.

- `complete` puts the game's and the mod's between S_START and S_END, and between F_START and
  F_END. Every engine loads that with plain `-file`. It holds the game's art, so it is for playing.
- `partial` puts only the mod's between SS_START and SS_END, and between FF_START and F_END. It is
  for handing out. Ports load it with `-file`, and Chocolate Doom with `-merge`. DOS Doom loads the
  flats, and for the sprites a player runs `wadpipe merge mod.wad --iwad doom2.wad -o play.wad`.

The default is `complete` for `type: iwad`, and for `vanilla` with an IWAD named. Otherwise it is
`partial`. A kind that the mod does not touch gets no range.

A partial range borrows from the IWAD only to finish an animation or, below `boom`, a half-replaced
sprite frame. The report lists what it borrowed.
"""
CONFLICTS = """
What to do when two sources give one name different content. Equal copies become one, and replacing
something of the IWAD's is no conflict.

By default the build stops if two WADs or PK3s differ over a map, texture, flat, patch, sprite,
sound or ACS library that would be in the output. Anything else is as for `last`, so your own
folders and files replace what came before them.

With `last` or `first`, that source wins, and a warning names both. With `error`, the build stops.
With `rename`, both are kept, so that each map looks as it would if you loaded the packs (the
sources without maps) and then its own WAD:

- A source with maps keeps its textures, flats and patches to itself. One that differs from the
  IWAD's, a pack's or an earlier source's gets a new name, and the source's maps and tables follow.
  Overriding a patch gives it private copies of the textures that contain the patch. Animations and
  switch pairs are copied whole.
- Between packs, the first keeps a contested name, and later ones are renamed.
- A new name is four letters of the old one and four from the content, so it is the same in every
  build. F_SKY1 and the first texture are never renamed, and nor is anything in a build of one
  source.
- The first source to want a map's slot keeps it, and others move to the next slots that nobody
  wants. Two copies of a map become one only if their songs, skies and named lumps are equal too.
- The songs, pictures, colormaps and translucency tables that a map names are renamed too.
- A clash that changes no map is a warning, and the last wins. That goes for title, menu and status
  graphics, demos, ENDOOM, other text, and songs. A slot plays the song that came with its map.
- What cannot be renamed is the error `unrenamable`.
- In a PK3, a file whose path is taken moves, and its source's scripts and maps follow it.

Under every policy, a patch that two sources each use in textures of their own is renamed, so that
both keep their pixels. If a source brings only the patch, it changes the textures that use it.

In a PK3, two sources conflict if they have different files under one path, or under one name of
eight letters by which the engine also knows them. Files that scripts name only by path do not
conflict over a short name. A file under `filter/` conflicts with any namesake that the same game
loads.
"""
PALETTE = """
The colours that images are matched to. The default is the mod's own PLAYPAL, or else the IWAD's,
or else the built-in colours. A palette has exactly 256 colours, in one of these files:

- A PLAYPAL, a raw `.pal` or an `.act`, whose first 768 bytes count. A `.pal` of 768 bytes with none
  above 63 is scaled up from DOS's 6 bits.
- A JASC or RIFF `.pal`, or a GIMP `.gpl`.
- An image of 256 swatches in reading order, such as 16 x 16 or 256 x 1.
- Any other indexed image, whose colour table counts.
- Any other image that is 256 wide and up to 64 high, with a palette in each row.

To change the colours in the game as well, save the file as `playpal` in `lumps` instead.
"""
PRUNE_ALL = "The default for every source's `prune`. It is false unless you set it."
REPAIR = """
Mends what the target cannot draw, so that it draws what a port does. Give `true`, or a list of
rules such as `[medusa, tutti-frutti]`. The default is false. Your files do not change, nothing that
is sound is touched, and repairing again changes nothing. The build lists what it mended.

- For `medusa`, `bare-column`, `large-composite`, `large-patch` and `patch-offset`, the texture is
  flattened into new patches that lie side by side.
- For `tutti-frutti`, it is repeated down to 128 rows. Its holes turn black, as on a port's solid
  walls.
- For `texture-width`, it is repeated to a power of two at which every wall shows the same columns.
- For `tall-picture`, each texture gets its own part of the tall patch. A sprite or a graphic is
  stored again, if its pixels fit.
- For `missing-nodes` and `bad-nodes`, the map gets new nodes, and for `missing-blockmap` and
  `bad-blockmap` a new blockmap.
- For `large-blockmap`, equal lists are stored once, in their old order, so that demos stay in step.
  If that is not enough, the map gets a new blockmap.

Where one wall needs a change that another must not get, the texture is copied, and only those
walls use the copy. The game's own textures are copied for `tutti-frutti` too. Animations and
switches keep their names, and all their frames are mended together.

A patch that is made from the game's pixels is the game's art, so a release refuses it unless
`iwad-data` is set. What cannot be mended gets the warning `unrepaired`.
"""
COMPRESS = """
Makes the WAD smaller, in ways that no engine can tell, demos included. The default is false. The
checks see the WAD before it is compressed. These are stored once:

- Equal lumps.
- Equal columns of a picture, and a column that is the end of another. Screen graphics also lose
  the split at row 128. Damaged pictures are left alone, and on `vanilla` so is whatever follows a
  short column of a wall patch, since the engine can show it.
- Equal sidedefs, unless a switch, a scroller or a script could change them. Unused ones go. UDMF
  maps are left alone, and so are the 400 or so published maps that ports know by a checksum.
- A BLOCKMAP's equal lists, unless it is too large for the target.

Keep your sources, and edit those, since a map editor may change many walls at once where they
share a sidedef. `wadpipe extract` gives each side its own again.
"""
KEEP = """
Names or globs that pruning must leave. It also lists, by their paths, the files that a PK3 or a
release may hand out although they look private or unused, as in `keep: ['source/*.blend']`. A file
whose name starts with a dot never goes in.
"""
ANIMATIONS = """
Animated flats and textures: a list of items such as `{flat: [GOO1, GOO4], tics: 4}`, or the path of
a DEFSWANI file. A `defswani.txt` in `textures` is read without being named.

From `boom` up this writes ANIMATED, with the game's own rows included. Below `boom`, an animation's
ends must be a built-in pair, such as NUKAGE1 and NUKAGE3, at the game's own speed. You can still
put more frames between them.

A DEFSWANI file has the sections `[FLATS]` and `[TEXTURES]`, whose lines give the tics, the last
frame and the first, as in `8 GOO4 GOO1`. A line under `[SWITCHES]` gives the game (1 for shareware,
2 for Doom, 3 for Doom II), the off texture and the on texture.
"""
SWITCHES = """
A list of switches, each a pair of textures such as `[SW1RUST, SW2RUST]`: off, and then on. From
`boom` up this writes SWITCHES, with the game's own rows included. Below `boom`, only the game's own
pairs work.
"""
ALLOW = """
The rules that the mod breaks on purpose. Their errors become warnings, where there is still
something to build with, and `--strict` passes their warnings. `wadpipe explain NAME` says what
allowing a rule does.
"""
DEMOS = """
The demos that `wadpipe test` must see finish: a path, a folder or a glob, or a list of them. They
do not go into the mod.
"""
RELEASE = "What `wadpipe release` says in the text file, and what else it puts in the zip."
SOURCES = """
The list of what goes into the mod. Each source goes on top of those before it. A source has one of
`folder`, `wad`, `wadinfo`, `decohack` and `acs`, or else any number of kinds such as `sprites`.

Under a kind, give a path, a folder or a glob; or a mapping from lump names to files, as in
`{DSPISTOL: takes/shot.flac}`; or a list of either. A file in a mapping may be `{file: PATH}` with
options. These rules hold for every kind:

- A lump gets its file's name, in upper case and without the suffix. Write `^` for a backslash. A
  name of over 8 characters is an error, and so are two files for one lump.
- A `.lmp` file is a lump already, and is stored as it is. So is a file of any other suffix, or
  none, that holds a Doom picture, flat or sound. An image, a recording or a song is known by its
  content, whatever its suffix.
- The files of a folder or a glob, subfolders included, are sorted by lump name one character at a
  time. So GOO10 comes before GOO2, except in an animation. Lists and mappings keep their order.
- Hidden files, Thumbs.db, desktop.ini, backups, READMEs and editors' side files such as `.dbs` are
  skipped. Any other file that cannot be used is an error.

Images may be PNG, BMP, GIF, PCX, PPM, TGA, JPEG, WebP, QOI or DDS. A cut or damaged file is an
error, and so is a BMP with a rare layout of channels.

A photograph is taken as a browser shows it. A JPEG or a still PNG is turned as its EXIF tag says,
unless the PNG has an offset or is listed in a `wadinfo.txt`. The colours of a JPEG or a lossy WebP
follow its profile, such as Display P3, Adobe RGB or CMYK. In any other file, gamma and profiles are
ignored, so that art in the palette keeps its numbers. Engines ignore all these tags, and so does
wadpipe in a picture that comes from a WAD or a PK3, lies in `hires/`, or has `format: keep`.

An `.aseprite`, `.ase` or `.psd` file is an image too, unless an exported image of that name, or of
any of its frames, lies beside it. A PSD gives its merged picture, so it must be 8-bit RGB, grey or
indexed, and saved with Maximize Compatibility. An Aseprite file is drawn as its editor shows it,
and indexed art keeps its indices. You are asked for an export if it has the Hue or Saturation mode;
Color, Luminosity or Addition in a grey file; diagonally flipped tiles; or a tileset in another
file.
"""
LEVELS = """
The campaign's maps, as a list in the order of play. It may instead be a mapping from slots, as in
`MAP03: {wad: entries/kiln.wad}`, whose levels are played in slot order. It applies after `sources`,
and `--only` leaves it out unless that has `maps`.

Each level leads to the next, and the last ends the game. In Doom, so does each episode's last. A
source's UMAPINFO can set the exits that the list does not. If the list holds all the mod's maps,
and starts elsewhere than at MAP01 or an episode's first map, it gets an episode, so that New Game
starts at its first level.

The list is written as UMAPINFO. For `zdoom` it is also written as ZMAPINFO, or into the mod's own
MAPINFO or ZMAPINFO, whose other keys stay. A cluster that the project chooses stays too, with its
hub and its text, unless the level has a `story`. The sky and the song of `defaultmap` give way to
each level's.

The engines below `boom` do not read UMAPINFO, though later ports still do. On those targets:

- The automap's titles come from DEHACKED. On `vanilla` each must fit where Doom's own did, in 11 to
  35 characters.
- Exits, endings, episodes and boss actions stay the game's. Your last level leads on into the
  IWAD's maps, unless it is MAP30 or an episode's eighth.
- Stories come only after the game's own slots, such as MAP06. `limit-removing` gets your words
  there, and your par times. `vanilla` keeps the game's.
- The slots share three skies, and some of Doom's and Heretic's share a song.
- An entry's own switch or animation works only under the game's names, and only if no other map
  uses those for other art.
"""

# In a source

WAD = """
A WAD, PK3, PK7 or ZIP to merge in; or a glob or a list, each file of which is a source of its own.
Its lumps are copied as they are, unless an option asks otherwise. What it has in common with the
IWAD overrides nothing, conflicts with nothing, and is left out. The `iwad` can itself be a source,
by its name, to recolour or rename the game's own art. In any other WAD, the options for the whole
source change a copy of the game's art only if the source has `only`, or renames it.

- Markers may be single, doubled, mixed, repeated, nested or unclosed. An unclosed range ends at the
  next range or map. Ranges such as TX_ and HI_ come out as one range each.
- A loose lump is what it is used as. It is a flat if it has 4096 bytes and a sector names it, a
  patch if PNAMES does, and a sprite or a flat if the IWAD's of that name is.
- TEXTURE1 without PNAMES, TEXTURE2 alone, repeated PNAMES entries and Strife's layout all work.
- Maps travel whole, with their GL nodes and scripts. A partial map, such as a marker and THINGS, is
  completed from the earlier source or the IWAD that has the rest.
- Tiny, empty and repeated lumps are kept. A damaged picture is copied with a warning.
- A WAD that holds both ends of an animation sets its frames. A folder only redraws or adds frames.

Text lumps merge as the engines read them. A mistake in one stops the build only if wadpipe has to
merge or change it.

- UMAPINFO becomes one lump, by map and key, and MUSINFO by map and number. `episode = clear` spares
  other sources' episodes.
- SKYDEFS and GAMECONF become one lump, by row. GAMECONF's files and options add up, and the higher
  `executable` and `mode` count.
- MAPINFO, SNDINFO, ANIMDEFS and SNDSEQ become one lump where the engine reads only the last, as
  Hexen does. Otherwise all are kept. Two conflict where they define one thing differently.
- DEHACKED, TEXTURES, DECORATE, ZSCRIPT, GLDEFS and the others that ports read in turn are all kept,
  in order. Two DEHACKED patches conflict where they give one field different values, and a wall in
  TEXTURES conflicts with any other of its name.

In a PK3 that is written, a PK3 source keeps its paths, and a WAD's lumps go to the folders of their
kinds. A name that no path can spell goes into `lumps.wad`. A later script of a taken name gets a
suffix, as in `MAPINFO.2`, and every README and licence at the top is kept, as in `LICENSE-2`.

In a WAD that is written, a PK3's kind folders are converted like a source folder's, and `hires`,
`acs`, `voices` and `voxels` become ranges. Included files join their scripts, and a file that is
named by its path gets a lump's name. Files under `filter/` are laid over the rest if the `iwad`
loads them, and a WAD at the top replaces the PK3's own lumps. Of two files with one short name,
the later stays, with a warning. What only a PK3 can hold is the error `needs-pk3`.

A ZIP that holds one PK3 is read as that PK3, with any WADs and `.deh` files beside it. A ZIP of
several PK3s is an error, as nothing gives their order. wadpipe does not unpack encrypted, imploded
or shrunk zips, nor a PK7 that is packed with BCJ2, Deflate or Zstd. 7-Zip does.
"""
FOLDER = """
A folder that holds kind folders, such as `sprites` and `maps`. In a WAD, anything else in it is
left out, with a warning if it looks meant for the mod. A `zdoom` WAD also takes `hires`, `voices`
and `voxels`, and if the folder has scripts at its top or `filter/`, all that the game uses of it.

Into a PK3 the folder goes whole, with its paths, its long names and its README. These stay out:

- Hidden files and backups, the recipes, the IWAD, and files that are other sources.
- The output's folder, release zips, and a PK3 at the top or in `build` or `dist`.
- Private files, which each build lists: keys and passwords (`id_rsa`, `*.pem`), environments
  (`.env`, `venv`), saved games and settings (`*.zds`, `gzdoom.ini`), and editors' files (`*.blend`,
  `*.xcf`). To put one in, give its whole path under `keep`, or name it in a script. That does not
  work for a hidden file such as `.env`.

In a PK3, a file that is already right keeps its bytes, and one that a script names by its path
stays at that path. Pictures under `filter/` are stored as they are. The rest is made ready as for a
WAD:

- A PNG gets its offset and its holes. A BMP, GIF or PPM, and the images beside a `dimgconv.txt`,
  become what they would be in a WAD.
- Files in `lumps`, `levels` and `musics` move to the top, to `maps` and to `music`.
- A `.deh`, a palette, a colormap's image, texture definitions, PC speaker tones and a song that is
  named after its map become the lumps that they stand for. A WAD with several maps becomes one for
  each.
- A new sprite gets no guessed offset if a script at the top names it. A folder with DECORATE or
  ZScript at its top, and no DEHACKED, counts as made in GZDoom. Only its replacements for the
  game's sprites get an offset unasked, and its new graphics, patches and walls keep their cyan.

Two paths that differ only in letter case are an error. So is a WAD at the top that hides another
of the folder's files, as it would load last.
"""
WADINFO = """
A DeuTex tree, by the path of its `wadinfo.txt`. It keeps DeuTex's order, names, offsets and
transparency. MIDI stays MIDI, sounds keep their rates, and maps get no nodes. `transparent: 00ffff`
does what `deutex -rgb 0 255 255` does.

The sections are `[levels]`, `[lumps]`, `[texture1]`, `[texture2]`, `[sounds]`, `[musics]`,
`[graphics]`, `[sprites]`, `[patches]`, `[flats]` and `[tx_start]`. A line is a name, and then if
needed a picture's offsets, `= file`, or `*` to repeat the entry above. Under `[tx_start]`, a `1`
after the name keeps the image file as it is. Markers such as C_START under `[lumps]` make a range.

A level's WAD brings its map and all that follows it. If a table defines a texture twice, the last
definition counts. A tree with textures needs the `iwad`, or `type: iwad` if it is the whole game.

Where DeuTex drops something without a word, wadpipe does so with a warning. That goes for a name's
letters past the eighth, an offset beyond 4,095, a PNG's grAb chunk, and `[scripts]`, `[sneaps]`,
`[sneats]` or an unknown section. A section that looks misspelt, such as `[sprits]`, is an error.
"""
DECOHACK = """
A DECOHack script, which becomes DEHACKED. It needs DoomTools' `decohack` program on PATH, which
runs again only when the script or one of its includes has changed. An include is looked for beside
its script and then beside the recipe, with either slash and in any letter case.
"""
ACS = """
The sources of ACS libraries: a path, a glob or a list. Each file becomes the library that its
`#library` line names, or else one of the file's own name. A file with no such line, which another
includes, is only a part of that one. Imported libraries are compiled too, unless a source has them
compiled or `exclude` names them.

A library goes into a PK3 as `acs/NAME.o`, and into a WAD between A_START and A_END. The engine
loads it only if LOADACS or a map asks for it. A map's own scripts are compiled by its editor.

A `folder` source needs no `acs`. If its LOADACS or its maps ask for a library that no source has
compiled, wadpipe compiles the `.acs` or `.bcs` file in it that has that `#library` line or that
name, even one that is excluded. A `.txt` counts only with a `#library` line. A later folder's
source replaces an earlier source's library if that folder's LOADACS names it.

An `#include` or `#import` is looked for in these places, in any letter case and with either slash:

- Beside the file that asks for it, and beside the library's source.
- In the source folder, or for `acs` in the recipe's folder.
- Among the compiler's own files.
- In every folder below the source's or the recipe's. Two different files that both fit are an
  error.

The compiler works on numbered copies of the files, so in the game bcc's `assert` and `__FILE__`
give a name such as `0.bcs`.
"""
COMPILER = """
What compiles the ACS of an `acs` or a `folder` source. `acc` is ZDoom's, and is the default for
`.acs` files. `bcc` runs `zt-bcc`, or else `bcc`, and is the default for `.bcs` files. Debian's
`bcc` is an unrelated C compiler.

The program must be on PATH, with its `zcommon.acs` or its `lib` folder beside it. If a project
brings headers of its own, as some for Zandronum do, put those there.
"""
KINDS = {
    "maps": """
WADs of maps in Doom's format, Hexen's or UDMF. A WAD with one map takes its file's name if that is
a slot. If the map inside has another name you get a warning, unless the recipe names it, as in
`maps: {MAP25: PATH}`.

A map brings the textures, flats, animations, switches, sky, songs and title patch that it uses from
its own WAD, and what its UMAPINFO or MAPINFO says of it, exits and episodes aside. They get new
names where they would change another map. Where your folders have a file of the same name, or
describe that map, yours is used. `only: [maps]` takes the bare maps, and a `wad` source takes all.

A Macintosh Wolfenstein 3D scenario becomes Doom II maps from MAP01 on, as with `wadpipe convert`.
That goes for a hidden `._Name` file too, if it holds levels and lies right in a `folder` source's
`maps`.
""",
    "lumps": """
Any files, each of which becomes a lump byte for byte. A `.deh` or `.bex` is named DEHACKED.
TEXTURE1, TEXTURE2, PNAMES, ANIMATED and SWITCHES are merged row by row, and keep their bytes when
nothing else touches them. Palettes and light tables are converted:

- `playpal.gpl`, or any other file that `palette` takes, becomes PLAYPAL with the tints for pain,
  pickups and the radiation suit. Hexen gets its 28 palettes. An image of 256 x 14 has a palette in
  each row, so that the tints are yours. The mod's images are matched to the new colours. The
  game's own art keeps its indices, and so changes colour.
- `colormap.png`, of 256 x 34, becomes COLORMAP. Its rows are 32 steps from bright to dark,
  invulnerability and a spare, and each column shows what becomes of one colour.
- Images named `fogmap`, `tinttab`, `tranmap` and `xlatab` are read like `colormap.png`, and
  Heretic's `e2pal` like `playpal`.

A palette file also brings each table that the game uses and the mod lacks. COLORMAP fades to black,
and Hexen's FOGMAP to the colour of the IWAD's fog. TINTTAB mixes 60% with 40%, Strife's XLATAB 75%
with 25%, and TRANMAP, if the IWAD has one, 66% with 34%. To keep the game's, `exclude` it by name.
""",
    "textures": """
Walls. Each may be an image, a DeuTex definition in a `.txt` file (`texture2.txt` fills TEXTURE2),
or an entry with `size` and `patches`. They become TEXTURE1, TEXTURE2, PNAMES and patches. A texture
overrides the game's in place, and the patches of an image get names that nothing else uses.

A mod's list of textures replaces the game's, so name the `iwad`. A WAD source's list will do
instead. None is needed if `type` is `iwad`, or if your definitions repeat a game's whole list.

Below `zdoom`, a wall should be a power of two wide. On `vanilla`, a solid one repeats at row 128.
Below `boom`, an image whose patch would reach 64 KiB is cut into patches that lie side by side.

To repaint a sky, save it as `textures/sky1.png`, or under the name of its patch, as
`patches/rsky1.png`. The sky texture takes the picture's width.

An animated file such as `fall05.gif` becomes FALL05 onwards, and an animation, as for `flats`.
""",
    "sounds": """
Recordings: WAV, FLAC, Ogg, MP3, AIFF, AU, a VOC of one block, and all else that libsndfile reads.
Each becomes the 8-bit mono lump that Doom plays. Channels are averaged, unless they would cancel
out, and then the loudest is taken alone. A file that is 8-bit mono and keeps its rate is not
altered.

On `zdoom`, a WAV, FLAC, Ogg, MP3 or VOC file is stored as it is. Any other, or one with `rate`,
`normalize` or `trim`, becomes a 16-bit WAV, and stereo stays stereo.

Only the ZDoom family obeys loop points. They are read from a WAV's `smpl` chunk, or from the tags
`LOOP_START`, `LOOP_END` and `LOOP_LENGTH` of a FLAC or Ogg file, in samples or as a time such as
`0:01.5`. A converted sound that has them becomes FLAC. The engine ignores `smpl`, so such a WAV is
converted unless it has `format: keep` or keeps its path in a PK3. A VOC that repeats a passage can
only be stored as it is.

A `.txt` file is a sound for the PC speaker, with one tone a line, each lasting 1/140 s. 0 is a
rest, and 1 to 127 rise in quarter tones from 175 Hz. `#` and `;` start comments.
""",
    "music": """
Songs in MIDI, RMID or MUS. Above `vanilla` they may also be Ogg, MP3, FLAC, WAV, AIFF, tracker
modules or chip music, which are stored as they are. Ports differ in which of those they play, and
Ogg is the safest. To store a packed Amiga module, end its name in `.lmp`.

On `vanilla`, MIDI becomes MUS. On `limit-removing` and `boom` it does so unless MUS cannot hold it
or would sound different, as for a song that has loop points, selects a bank or bends by over two
semitones. On `zdoom` it stays MIDI. A song that stays MIDI by default is mended where the engine
needs that, and becomes MUS if the engines below `zdoom` would still refuse it, as they do type 2.

A song that is named after a slot, such as `map01.mid`, becomes the lump that the map plays. In
Hexen that is the one after `$map` in the mod's SNDINFO, or else in the IWAD's. Some of Heretic's
and Strife's slots share a lump. If two files are for one lump, it goes to the map that it is named
after, or else to the first.
""",
    "graphics": """
Images of titles, menus, fonts and the status bar, which become loose pictures.

A title, help, intermission or ending picture with more than 200 rows is scaled down to 200. The new
width allows for Doom's pixels, which are a fifth taller than they are wide. That goes for the
game's own such pictures, DMENUPIC, and any that UMAPINFO gives as `endpic`, `enterpic`, `exitpic`
or `interbackdrop`. Nothing is scaled on `zdoom`, where the engine does it, or in a `wadinfo.txt`.

- An image of 4:3 becomes 320 x 200, and a narrower one gets black bars.
- An image of 16:9 becomes 426 x 200. On `vanilla`, only its middle 320 columns are kept.
- Heretic and Hexen draw these from bare rows of pixels, so theirs are always cropped to 320
  columns. Their automap's background is 320 x 158. Such an image may also go in `lumps`.
""",
    "colormaps": """
Images of 256 x 34, laid out like COLORMAP, or raw lumps. They go into the C_START range, for Boom's
line special 242.
""",
    "sprites": """
Images of monsters, items and weapons, named as in TROOA1: four letters, a frame and a rotation. If
you draw rotations 1 to 5 of a frame and no others, 6 to 8 are the mirror images of 4 to 2.

An animated GIF, APNG, WebP or Aseprite file such as `bon1.gif` becomes BON1A0, BON1B0 and so on.
The thing's states set the speed.

On `vanilla` a picture may have 255 rows, or 382 if no solid run starts below row 254.
""",
    "patches": "Images that are parts of walls, which the definitions in `textures` put together.",
    "flats": """
Images of floors and ceilings. A flat is 64 x 64, and has no holes. Heretic and Hexen also take
64 x 65 and 64 x 128, and `zdoom` takes any size.

An animated GIF, APNG, WebP or Aseprite file such as `goo.gif` becomes GOO1 onwards, and an
animation at the file's speed, rounded to whole tics. The engine has one speed for a whole
animation, so a frame that is held for longer is repeated under a spare name. The repeats follow
that frame's options, and a later source that redraws it. If the source's ANIMDEFS numbers the
frames, as in `pic 2`, that sets the speed and nothing is repeated. A file that is named after one
of the game's still flats or walls, or after a switch, animates that name, with spare names for its
other frames.

Vanilla Doom has only its built-in animations. For that target, name the file after one, such as
`nukage`, `fwater`, `lava`, `blood` or `slime01`. All its frames then play, at the game's speed.
In Hexen, name it after one of the game's, such as `x_001`, and give it as many frames. Below
`zdoom`, a new one plays there only if your ANIMDEFS lists it.
""",
    "musics": "DeuTex's name for `music`.",
    "levels": "DeuTex's name for `maps`.",
}
ONLY = """
Takes just these from the source. Each is a kind, a name, `kind/NAME` or a glob of names, and for a
PK3 it may be a path, such as `notes/*.md`. Textures bring their patches, and animations and
switches come whole.
"""
EXCLUDE = "Leaves these out. They are written as for `only`."
RENAME = """
A mapping from old names to new ones, with `kind/NAME` where a name is ambiguous. `TROO*: BLUE*`
renames every match, unless another entry spells its name out. The star stands for the same letters
in both names, so TROOA2A8 becomes BLUEA2A8.

The source's maps, tables, scripts and compiled ACS follow the new name. wadpipe cannot rewrite
DECORATE, ZScript, MENUDEF or SBARINFO, a sprite's name in DEHACKED, a path that a script puts
together, or a class.

A map that moves takes along its song, title patch and demos; its rows in UMAPINFO, MUSINFO, MAPINFO
and SNDINFO; and its name, par time and song in DEHACKED. Its old slot's sky and boss actions go
with it as UMAPINFO rows, and it gains none from its new slot. Exits that name it follow it, and so
does the way to a secret map. Other exits lead to the next slot. A name that is too long for its new
slot goes under DEHACKED's `[STRINGS]`, which Chocolate Doom and the ports read, but DeHackEd for
DOS does not.
"""
PRUNE = """
Drops the source's textures, patches and flats unless something needs them. The default is the
recipe's `prune`. These are needed:

- What the output's maps name, and what the engine does: skies, built-in switches, the first
  texture, and the flats of the border and the text screens.
- What `keep` matches.
- Any word of a script that draws, of its includes, and of compiled ACS; ANIMDEFS's ranges and
  numbered frames; and names or paths that ZScript puts together, as in `"GOO" .. i`.
- The textures and flats of sources that are not pruned.
- The rest of any animation or switch among those, and the patches of those textures.

ANIMATED and SWITCHES lose the rows of what went, and `--json` says under `kept` why each survivor
stayed. The IWAD's own maps count only with `type: iwad`, so an override that no map of yours uses
goes back to the IWAD's. With no IWAD named, a texture whose patches no source brings is taken to be
the game's, and stays.
"""
REMAP = """
Converts a WAD's art from its own PLAYPAL, or else the IWAD's, to the project's colours. Its PLAYPAL
and COLORMAP stay out. The default is false.
"""
BY_GLOB = """
A mapping from globs to options, as in `sprites/troo*: {offset: monster}`. A glob may match a file's
path within the source, a folder above it, its bare name, or `kind/NAME`. Later matches win, key by
key. A glob that matches nothing is an error.
"""

# In a file's entry

FILE = """
The file to make the lump from.

A name with braces, such as `'TROO{A..D}{1..5}'`, takes several pictures from one file. Braces
expand as in a shell, and must give as many names as there are pictures: a sheet's cells in reading
order, or an animation's frames. The options apply to each picture. Flats and textures from an
animated file play at its speed, unless they are an SW1 and SW2 pair, have a `grid`, or have a row
in `animations`. A file that is cut like this may stay among your other pictures, as a folder or a
glob does not take it again.
"""
DUPLICATE = "Lets this name repeat within the source, which is otherwise an error."
PATCHES = """
The parts of a texture, each as `[PATCH, x, y]`. Later ones paint on top, and any picture may be a
patch. The entry has the texture's `size` too, and no other key.
"""
TEXT = """
Words to draw as a graphic, in place of `file`. They are drawn in the font of level titles, in the
largest lettering that fits between the graphic's place and the edge of the screen. The options
apply, so `translate: '0:255=%[0,0,0]:[1.5,0.3,0.1]'` makes them red.
"""
GRID = """
Cuts a sheet into cells, for a name with braces.

With `[width, height]`, empty cells are passed over, unless the count of names shows that they are
wanted. In an animated file, the first frame's cells come first. `offset` is a point of each cell.
Even gaps, ruled lines and a margin of up to 16 pixels are found and left out. If wadpipe cannot
tell gaps, a margin and spare canvas apart, it asks you to count the gap into the grid, or to crop
the sheet.

`auto` cuts the sheet wherever its background runs between pictures, and each cell is as large as
what is drawn in it. Rows may be ragged. The background is transparency, cyan, or else the one
colour that lies between the pictures; name it with `transparent` if the guess is wrong. A loose
part, such as the dot of an i, stays with a picture if it is nearer to it than the pictures are to
each other, and a name too many is an error. A part that lies farther off counts as a picture, so
leave wider gaps between the pictures than within them. Labels count too, so erase them first. If
each picture stands in a box, the box is its cell, and `transparent` names the colour of the box.

The letters of a font, whose names are the game's or have FN or FON in them, get offsets that keep
them on one line. Where sprites must stay in register, use a fixed grid.
"""
TAG = """
Takes only the frames that have this tag in an Aseprite file, in the tag's direction. For a
ping-pong tag, give names for one way or for the whole loop.
"""

# Options

FORMAT = """
Whether to convert a file to Doom's own format, `doom`, or to store it as it is, `keep`. The default
is `keep` for maps, and on `zdoom` for what that engine reads itself.

For an image, `keep` needs `zdoom`, and is the default there for a PNG, which gets its offset in a
grAb chunk, and for a JPEG that needs no offset. Any other image becomes a full-colour PNG there,
unless Doom's format holds it exactly. So does one that an option changes, that must be turned or
have its colours corrected, or that has `transparent` or a cyan background, as the engine knows no
key colour. `doom`, `match`, `dither`, `avoid` or `split` matches it to the palette instead. Beside
an explicit `keep`, no option of a picture but `offset` and `nudge` does anything.

For a song, `keep` leaves MIDI as MIDI, and `doom` makes it MUS, on any target. RMID always loses
its wrapper. For a sound, `doom` makes Doom's lump on `zdoom` too.

For a map, `doom` is the format of Doom, Heretic and Strife. `hexen` gives Hexen's format, with an
empty BEHAVIOR if the map has no scripts, and `udmf` is for `zdoom`. A binary map that goes to UDMF
and back has the same things, lines, sides and sectors. What a binary format cannot hold is the
error `lossy-map`.

A UDMF map gets the namespace `Doom`, `Heretic`, `Strife` or `Hexen`, by its game. It gets
`ZDoomTranslated` if it has MBF21's line flags or Eternity's 3D middle textures, and `ZDoom` if it
is in Hexen's format and has another IWAD or ZDoom's specials. On the way back, the namespaces
`Hexen`, `ZDoom`, `DSDA` and `Vavoom` have Hexen's specials, and `Doom`, `Heretic`, `Strife`,
`ZDoomTranslated` or none have Doom's.
"""
OFFSET = """
Where a picture is drawn. For a monster or an item, `[x, y]` is the point that stands on the floor,
counted from the top left corner. If a sprite floats, lower its y. Flats and the images of textures
have none. For an image of w by h, with halves rounded down, the presets are:

- `monster` is w/2, h - 5.
- `projectile` is w/2, h/2.
- `weapon` is w/2 - 160, h - 168.

wadpipe uses the first of these that it finds:

- This option.
- The picture's line in a `dimgconv.txt` beside it, such as `bar1a0 graphic 10 28`. A line for `*`
  serves every image with none of its own. Such a line can also say `flat`, `palette` or `colormap`.
- The PNG's grAb chunk, which SLADE and `wadpipe extract` write. Most paint programs drop it.
- The offset that keeps the place of the game's picture that it replaces.
- For a sprite, the preset that suits its name, with the warning `guessed-offset`. Otherwise 0, 0.

A replacement of the same size takes the original's offset. A sprite is matched by frame and angle,
so `trooa8.png` takes the place of the mirrored half of TROOA2A8. At another size, one point stays
where it was. Empty margins do not count for the first three of these:

- For a thing, a weapon or a muzzle flash, it is the middle of the bottom edge, or of the top edge
  if the thing hangs. If a weapon runs off the foot of the screen, a shorter one loses that part.
- For a missile, a puff or a blast, it is the centre.
- For a face, a menu's heading or its cursor, it is the centre, as far as it stays on the screen.
- For a letter or a digit, it is the left edge and the line that it sits on.
- For any other graphic, it is the top left corner.

Frames of one size share one offset, so those drawn on one canvas stay in register. Where the
originals had one size too, the differences between their offsets are kept. A weapon on a canvas of
the whole screen is drawn where you painted it. A muzzle flash moves with the muzzle if you replace
its weapon too.

`[x, y]` and grAb name a point of the image as you saved it, and follow that point through `crop`,
resizing, `flip` and `trim`. Any other offset is worked out for the changed picture before it is
trimmed. A resized weapon stays on the middle of the screen's foot.
"""
TRANSPARENT = """
The colour that stands for a hole, as RRGGBB, or `none` for no holes at all. A pixel is either solid
or a hole, and no palette index means transparent.

Unless this is `none`, a pixel that is under half opaque is a hole, so a solid sprite loses its soft
halo. By default, a background of pure cyan (`00ffff`) is holes too, and so is one of DeuTex's
`002f2f` in any file but a JPEG. All of that colour in the image then becomes holes, and a soft edge
loses its fringe. Any other cyan is paint. It is a background in these cases:

- In a sprite, it takes a corner, or a quarter of the border.
- In a wall or a graphic, it takes two corners, or a sixth of the border, and is not one plain
  stripe.
- In a letter or a digit of the game's fonts, it is anywhere.

It never is in a sky, a full-screen picture or STBAR, in a replacement for one of the game's walls
or graphics that has no holes, or in a lump of Doom's format. Erased pixels count as cyan if there
are fewer of them. If more is erased, the cyan must reach a corner of what is left. A window or a
grate with a solid frame is not surrounded, so erase its gaps, or set `transparent: 00ffff`.

In a `wadinfo.txt` the default is DeuTex's: `002f2f` and a PNG's alpha of 0 are holes, and cyan is a
colour.
"""
MATCH = """
How the nearest palette colour is measured. `rgb`, the default, suits pixel art, and gives results
like other tools'. `oklab` measures as the eye does, and suits colours far from the palette.

Each pixel gets the exactly nearest colour, and the lowest index on a tie. An indexed image keeps
every index whose colour equals the palette's, even where two indices share a colour.
"""
DITHER = """
How to mix the colours that the palette lacks. The default is `none`. `ordered` is a 4 x 4 pattern
that tiles and holds still between frames, for flats, walls and animations. `diffusion` is Floyd and
Steinberg's method, for photographs and title screens. A pixel that is exactly a palette colour is
left alone.
"""
AVOID = """
Palette indices never to use, such as those that other mods recolour: one from 0 to 255, or a list.
By default all are used.
"""
SPLIT = """
Whether a picture's columns break at row 128, as vanilla Doom repeats the top of a longer run of
pixels. The default is true, except for Heretic's skies.
"""
RATE = """
A sound's sample rate, in Hz. The default is the file's, resampled down to 22050 below `boom` and to
48000 from there. In a `wadinfo.txt` it is the file's, if that fits in 16 bits.
"""
NORMALIZE = "Makes a sound as loud as it can be without clipping. The default is false."
PAD = """
Adds the 16 samples that the engine skips at each end of a sound, and lengthens one of under 17
samples, which it would not play. The default is true, except in a `wadinfo.txt`. Setting it makes
Doom's own lump on `zdoom` too.
"""
NODES = """
When to build a map's nodes, BLOCKMAP and REJECT. The same map gives the same bytes everywhere.

- `auto`, the default, builds only what is missing and the target needs, and puts the lumps in the
  engine's order. A map that the target can already run keeps its bytes, so demos stay in step.
  `zdoom` needs none of them.
- `always` builds the nodes and BLOCKMAP again, completes a short REJECT, and removes GL and
  extended nodes. Use it with an editor that leaves old nodes behind. A UDMF map loses its stored
  nodes, and ZDoom builds its own.
- `never` leaves the map alone, and is the default in a `wadinfo.txt`.
- `zdbsp` is like `always`, with nodes from the ZDBSP program on PATH or in `/usr/games`. It writes
  extended nodes when ordinary ones cannot hold the map, and ZNODES for UDMF. It deletes lines of no
  length.

For `auto`, nodes are missing if they are absent, empty or GL nodes, and on `vanilla` if they are
extended. From `boom` up, an empty BLOCKMAP stays empty if the map has nodes. A map that has nodes
keeps a short or empty REJECT, since demos depend on it. A REJECT of full size is always kept. A new
one separates only sectors that nothing joins, and tests no lines of sight.

Deep water and invisible bridges depend on the nodes. If the old nodes still match the map, the new
ones keep those floors where they were. Otherwise wadpipe looks for nodes in which each floor ends
at its lines. Where a floor still spills out, draw a narrow ordinary sector round the trick.
"""
RANGE = """
Puts `lumps` between markers with this prefix of one or two letters, so `HI` gives HI_START and
HI_END. It cannot be S, F, P or C, which have kinds of their own.
"""
CROP = "Takes the part `[x, y, width, height]` of a picture, which must lie inside the image."
SIZE = """
Resizes a picture to `[width, height]` in pixels. A later `size` or `scale` replaces an earlier one
of either.

Resizing is exact when it enlarges by a whole number, and when it brings enlarged pixel art back to
its own size. Any other picture goes through a bicubic filter, whose rounding can differ between
computers. No colour comes out from under the holes, so there is no fringe. A flat or a wall that
tiled still does, unless `fit: cover` has cropped it.
"""
SCALE = "Resizes a picture as `size` does, by a factor such as `0.5`, `1/3` or `200%`."
FIT = """
How a picture of another shape gets its `size`. `cover`, the default, crops it to its middle,
`contain` adds margins, and `stretch` distorts it.

`contain` centres the picture, but a thing keeps its feet on the bottom edge, or its top if it
hangs. The margins are holes, except on a flat, a solid wall, a sky or a full-screen picture, where
they are black. For a full-screen picture of 200 rows, both allow for Doom's tall pixels.
"""
FLIP = """
Mirrors a picture: `x` from left to right, and `y` from top to bottom. `x` moves a weapon to the
other hand. A graphic whose offset is 0 or less is flipped where it stands.
"""
TRANSLATE = """
Recolours a picture. Give one run of palette indices, or a list of them, spelled as in ZDoom's
`Translation`. In these examples, each index from 112 to 127 changes:

- `112:127=176:191` gives the index in the same place in the second run, which may be longer,
  shorter or backwards.
- `112:127=[255,0,0]:[40,0,0]` gives a step of the gradient between two colours.
- `112:127=%[0,0,0]:[2,0.5,0]` gives a colour between those two, by the pixel's own brightness. Each
  number goes from 0 to 2.
- `112:127=#[255,200,0]` gives that colour, times the pixel's own brightness.
- `112:127=@40[255,0,0]` mixes in 40% of that colour.

As in ZDoom, the last two leave out the run's last index, and where runs overlap the later one wins.
A pixel that is not in the palette counts as its nearest colour. With `remap`, the indices are the
project's. Put a run that has commas or brackets in 'single quotes'.
"""
TRIM = """
Drops the empty borders of a sprite or a graphic, and keeps its place. A sprite that may be drawn
mirrored loses as much on its left as on its right, as vanilla would otherwise shift the mirror
image. A letter or a digit keeps its left margin.

For a sound, it drops the silence at each end: what is 48 dB below the peak, or within one step of
nothing. A loop stays whole. The default is false.
"""
NUDGE = """
Adds `[x, y]` to a picture's offset. A larger y lifts it, and a larger x moves it left. Dragging a
picture in the live page writes this.
"""

# In an item of `levels`

SLOT = """
This level's slot, such as MAP07. The default is the next free one, but never MAP31, MAP32 or E1M9,
which are for secret levels. After MAP07 comes MAP08, unless a `secret` names that slot. In Doom, an
`episode` starts the next row of slots.

What the engine ties to a slot goes with the map: its sky, its song and its boss actions. Two things
stay with the slot. Monsters telefrag only in MAP30, and in vanilla a slot numbered 8 lets every
sound be heard at any distance.
"""
ENTRY = """
The entry's WAD or PK3, or a list of its files in the order of loading. Without it, the map is the
one that the sources have in this slot.

An entry brings its map and what that map needs: textures, flats, patches, animations, switches,
colormaps, sky, songs, title patch, boss actions, its rows of the text lumps, and whatever those and
its ACS name. They get new names where they would change another map, whatever `conflicts` says.
Art that was drawn for the entry's own PLAYPAL is converted to the project's colours.

The rest stays out, unless you `take` it. A PK3 brings no models, fonts or brightmaps, so list it
under `sources` too, with `only` for those.
"""
MAP = "Which of the entry's maps to take, by its slot there, if it has several."
TITLE = """
The level's name, for the automap, the intermission screen and a release's text file.

wadpipe draws a picture of it, unless the entry or a source has that slot's own, such as CWILV00. A
picture that came in a WAD is drawn again when the title differs from that WAD's. A long title gets
smaller letters, and then a second line. The font has the Latin letters and their usual accents.
The automap has the game's own font, so below `zdoom` it loses the accents.
"""
AUTHOR = "The level's author, for the title's picture and a release's text file."
PAR = "The level's par time, in seconds."
MUSIC = """
The level's song: a file, `{file: PATH}` with options, or the name of a song. A file has a suffix or
a slash. The default is the entry's own.
"""
SKY = """
The level's sky: an image, `{file: PATH}` with options, or the name of a texture. A file has a
suffix or a slash. The default is the entry's own.
"""
NEXT = "The slot that the exit leads to. The default is the next level that is not a secret one."
SECRET = """
The slot that the secret exit leads to. That level stands aside from the order of play, and leads on
to where this one does. If this one ends the game, the secret level has its ending and story,
unless it has its own.

By default a secret exit leads where the normal one does. Woof cannot end the game by a secret exit,
and vanilla cannot redirect one, so in those two cases it becomes a normal exit in the output.
"""
EPISODE = """
Puts this level in the episode menu under this name, in place of the game's episodes. The first
level is then there too, as "Episode 1" if it has no name. The menu holds eight. Each name is drawn
as a picture, unless a source has M_EPI1, M_EPI2 and so on. In Doom II the level before still leads
on into the episode, unless it has an `end`.
"""
STORY = """
The text to show after the level, by either exit, or a file that holds it. A file is a path with no
spaces, or anything that ends in `.txt`, so end such a sentence with a full stop.

The screen holds 17 lines of about 38 letters. A paragraph keeps its line breaks if every line fits,
and is wrapped otherwise. The game's own stories are not shown, unless the project's DEHACKED gives
them new words. A story with which an entry ended its own WAD is kept only if the game ends there.
"""
END = """
Ends the game after this level, with `cast` (Doom II's), `bunny` (Doom's), an image of 320 x 200, or
a picture's name. The last level's default is the ending in the project's own MAPINFO, or else the
cast, or in Doom that episode's own. An ending with no `story` says "The end" first.
"""
TAKE = """
More to take from the entry, written as for `only`, as in `take: [sprites, DSPISTOL]`. It changes
the whole game, so two entries that take different versions are in conflict.
"""
ENTRY_EXCLUDE = "What to leave out of the entry, written as for a source."
ENTRY_RENAME = "A mapping from the entry's old names to new ones, as for a source."
ENTRY_REMAP = """
Whether to convert the entry's art from its own PLAYPAL to the project's colours. The default is
true, unless you `take` its palette.
"""
ENTRY_BY_GLOB = "Options by glob for the entry's files, as for a source."

# In an item of `animations`

FLAT_FRAMES = """
The flats of the animation. Two names are its ends, and its frames are whatever lies between. More
names are every frame, which are kept together in that order.

If the ends are one stem with two numbers, as GOO1 and GOO12 are, your files play in numeric order.
A WAD keeps the order that it has.
"""
TEXTURE_FRAMES = "The textures of the animation, written as for `flat`. Give one key or the other."
TICS = """
How long each frame shows, in 35ths of a second. The default is 8, or the game's own speed for a
built-in animation.
"""

# In `release`

RELEASE_TEXTS = {
    "title": "The mod's title, for the text file.",
    "version": """
The mod's version. When you raise it, the last release's zip is kept under its own version. A zip of
the same version is replaced.
""",
    "author": "The mod's author, for the text file.",
    "description": "What the mod is, for the text file.",
}
PERMISSIONS = """
What others may do with the mod, for the text file's Copyright / Permissions section. wadpipe gives
no leave on your behalf, so by default the section says only that you have not said. The /idgames
archive takes no upload that may not be passed on.
"""
FIELDS = """
A mapping that sets any other field of the /idgames text by its name, in any letter case, and
replaces what wadpipe would write there. A name that the template lacks becomes a field after the
credits.

Authors usually fill in `Release date`, `Email Address`, `Additional Credits to`, `Base`,
`Build Time`, `Editor(s) used`, `Known Bugs`, `May Not Run With` and `Tested With`.
"""
FILES = """
More files for the top of the zip: a path, a folder or a glob, or a list of them. A folder or a glob
passes over private files and earlier releases. A file with the name of the text file replaces it.
"""
IWAD_DATA = """
Lets the release hold the game's own art, where its licence allows that, as Freedoom's does. The WAD
is then just what `build` makes, complete ranges included, and `files` may name a whole IWAD. The
default is false.
"""
