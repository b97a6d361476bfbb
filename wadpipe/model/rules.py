"""Every diagnostic of every stage, each declared once: its name, its meaning and its fix.

A message gives the facts of one case. These sentences are true of all the cases of a rule.
"""

from typing import Literal

from msgspec import Struct

# What naming a rule in `allow` does.
Allow = Literal[
    "passes",  # its errors become warnings, and --strict lets its warnings by
    "spares",  # only the latter, since an error of this name leaves nothing to build with
    "refused",  # it is a mistake in the recipe
]
Repair = Literal["flatten", "tile", "widen", "repack", "nodes", "blockmap"]


class Rule(Struct, frozen=True, gc=False):
    name: str  # users write it in `allow` and read it in --json, so it never changes
    meaning: str
    fix: str
    allow: Allow
    details: str = ""  # more paragraphs, for `explain` and the reference
    # A check's level on each target, from `vanilla` to `zdoom`: Error, Warning, Note, or - for
    # none. The other stages choose a level where they report.
    levels: str = ""
    repair: Repair | None = None  # how `repair` mends it
    checks_go_on: bool = False  # after any other error, the checks could only repeat it
    still_converts: bool = False  # despite the error, `convert` has something to write
    is_of_one_map: bool = False  # it differs for each map, so repeats are never folded
    is_absence: bool = False  # any part of a game is bound to lack this
    is_feature: bool | None = None  # "made for a later engine", where `levels` does not show that
    # Heretic, Hexen and Strife
    siblings_survive: bool = False  # only DOS Doom dies of it, or it takes bad luck
    is_certain: bool = False  # fatal even in a game whose engine the rules were never put to
    crispy_forgives: bool = False  # Crispy Doom does; Crispy Hexen and Crispy Heretic 5.12 do not


# Recipes and the command line

BAD_RECIPE = Rule(
    "bad-recipe",
    "The recipe, a wadinfo.txt or a flag says something that wadpipe cannot follow exactly.",
    "Correct the line or the flag that the message points to.",
    allow="refused",
)
BAD_OPTION = Rule(
    "bad-option",
    "An option cannot be followed, such as `avoid` for every colour, or a `crop` that reaches "
    "outside the image.",
    "Change the option's value.",
    details="A patch that a WAD's own textures use cannot be cropped, resized or flipped, "
    "because their definitions fix its size.",
    allow="refused",
)
UNUSED_OPTION = Rule(
    "unused-option",
    "An option does nothing where it is set.",
    "Move it to the files that it is meant for, or remove it.",
    details="It may reach no file of the kind that it is for. Or it stands beside `format: "
    "keep`, which stores a file as it is, so that `rate`, `dither`, `size` and the like cannot "
    "apply.",
    allow="spares",
)
NEEDS_RECIPE = Rule(
    "needs-recipe",
    "The folder is a DoomMake project, whose scripts wadpipe does not run.",
    "Run `wadpipe init` there once, to write a recipe from them.",
    allow="refused",
)
CANNOT_EDIT = Rule(
    "cannot-edit",
    "A change that was asked for in the page of `serve` cannot be made safely.",
    "Make the change in a text editor or a file manager.",
    allow="refused",
)
CANNOT_SERVE = Rule(
    "cannot-serve",
    "`serve` cannot listen on the port, or cannot do what its page asked.",
    "Do as the message says, such as choosing another `--port`.",
    allow="refused",
)
PROJECT_EXISTS = Rule(
    "project-exists",
    "`init` was run in a folder that is a project already.",
    "Run `wadpipe build` on it, or name a new folder.",
    allow="refused",
)
NO_MATCH = Rule(
    "no-match",
    "A name or a pattern in the recipe matches no file, lump, map or slot.",
    "Correct its spelling, or add what it names.",
    allow="spares",
)
NEEDS_IWAD = Rule(
    "needs-iwad",
    "The build has to repeat or consult part of the base game, and no IWAD is named.",
    "Name the base game with `iwad` or `--iwad`.",
    allow="refused",
)
NEEDS_BOOM = Rule(
    "needs-boom",
    "The mod has a new animation or switch, and the target has only those that are built in.",
    "Set `target: boom`, or reuse the names of one of the game's own.",
    allow="refused",
    checks_go_on=True,
)
STRICT = Rule(
    "strict",
    "`--strict` is on, and there is a warning that is not allowed.",
    "Mend what each warning says, or accept its rule with `--allow`.",
    allow="refused",
)
MANY_ERRORS = Rule(
    "many-errors",
    "There were so many errors that wadpipe stopped looking for more.",
    "Mend the ones that are shown, and run it again.",
    allow="refused",
)

# Reading files

MISSING_FILE = Rule(
    "missing-file",
    "A file that the work needs is not there.",
    "Correct the path, or put the file there.",
    allow="refused",
)
MISSING_IWAD = Rule(
    "missing-iwad",
    "The base game's IWAD cannot be found.",
    "Give its full path with `--iwad`, or set DOOMWADDIR to its folder.",
    details="A bare name is looked for beside the recipe, in the folders that DOOMWADDIR and "
    "DOOMWADPATH name, and where Steam, GOG or the system install the game.",
    allow="refused",
)
UNREADABLE_FILE = Rule(
    "unreadable-file",
    "A file is there, but the system will not let wadpipe open it.",
    "Check that you may read it, and close any program that has it locked.",
    allow="refused",
)
BAD_FILE = Rule(
    "bad-file",
    "A file or lump is damaged, cut short, or not the kind of data that its name says.",
    "Save it again from the program that made it, or correct its name.",
    allow="refused",
)
TOO_LARGE = Rule(
    "too-large",
    "An input or the output is larger than its format, wadpipe's limits or the memory allow.",
    "Make it smaller, or split it up.",
    details="The message gives the limit. The manual's page of limits lists them all.",
    allow="refused",
)
UNKNOWN_FILE = Rule(
    "unknown-file",
    "A file in a source folder is of a type that cannot become what that folder holds.",
    "Save it as a type that the message lists, move it away, or `exclude` it.",
    allow="refused",
)
BAD_NAME = Rule(
    "bad-name",
    "A file's name cannot be a lump's name or a path in a PK3, or is that of a marker.",
    "Rename the file, or give the lump a name in the recipe.",
    details="A lump's name has at most 8 characters, and a file's suffix does not count. Write "
    "^ for a backslash.",
    allow="refused",
)
CUT_NAME = Rule(
    "cut-name",
    "A name in a DeuTex file has over 8 characters, and only the first 8 count.",
    "Shorten the name.",
    allow="spares",
)
DUPLICATE_NAME = Rule(
    "duplicate-name",
    "Two files of one source or one zip would get the same name, so one would be lost.",
    "Rename or `exclude` one of them.",
    allow="refused",
)
EMPTY_SOURCE = Rule(
    "empty-source",
    "A source folder has nothing to build from.",
    "Name the right folder, or move the files into subfolders such as `sprites`.",
    allow="refused",
)
OUTSIDE_LINK = Rule(
    "outside-link",
    "A link leads outside the project, so whatever lies there would be handed out with the mod.",
    "Put a copy of the file in the link's place, or `exclude` it.",
    details="A PK3 also takes it if `keep` names it. An ACS include gets this error if it lies "
    "outside both the source folder and the recipe's, and not with a library that `acs` lists.",
    allow="refused",
)
LEFT_OUT = Rule(
    "left-out",
    "Something that a source holds is not in the output, for the reason that the message gives.",
    "If the mod needs it, follow the message's advice; if not, `exclude` it.",
    details="In a folder, it is said of a subfolder that is named like a backup or a README, "
    "such as `#1 imp` or `boss.old`; a link to nothing; a private file, such as a key; an "
    "editor's file that wadpipe cannot read; and whatever lies beside the kind folders and "
    "looks meant for the mod, such as `sprite/` or `titlepic.png`. To skip a folder with no "
    "warning, start its name with a dot.\n\n"
    "A WAD in `maps`, or an entry of `levels`, brings only what its map uses. To have the "
    "rest, list it as a `wad` source, or name it under the entry's `take`.",
    allow="spares",
)
NEEDS_PK3 = Rule(
    "needs-pk3",
    "The engine looks for a file by its path, and a WAD cannot hold paths.",
    "Write a PK3, with `-o NAME.pk3`, or allow the rule to do without the file.",
    details="That goes for models, data files that ZScript reads, paths in compiled ACS, a "
    "map's name of over eight letters, and what is in `fonts/`, `brightmaps/` or `materials/`. "
    "With no `iwad`, it also goes for a `filter/` folder that only some Dooms load.",
    allow="passes",
)
NOT_COMPILED = Rule(
    "not-compiled",
    "A DECOHack script was stored as text, which no engine reads.",
    "Move it out of `lumps/`, and list it as a `decohack` source.",
    allow="spares",
)
RENAMED_MAP = Rule(
    "renamed-map",
    "A WAD with one map is named for another slot, so the map moved to that slot.",
    "Rename the file or the map so that they agree, or name the slot in the recipe, as in "
    "`maps: {MAP25: PATH}`.",
    allow="spares",
)
SPLIT_MAP = Rule(
    "split-map",
    "Other lumps lay among a map's, where the engine cannot have them, and were moved out.",
    "Move them after the map's last lump in the source.",
    allow="spares",
)
UNHEARD_SONG = Rule(
    "unheard-song",
    "A song is named for a map that the game lacks, or whose song's lump another file has "
    "taken, so it is never heard.",
    "Name it after one of the game's maps.",
    details="Some of Heretic's and Strife's maps share one song. The lump goes to the map that "
    "it is named after, or else to the first, and the other file is stored under a name such "
    "as D_E2M5.",
    allow="spares",
)

# Images

ANIMATED_IMAGE = Rule(
    "animated-image",
    "An image has several frames but only one name, so all but the first would be lost.",
    "Name its frames with braces in the recipe, or save each as a file of its own.",
    details="A name with braces, such as `'GOO{1..4}': goo.gif`, gives each frame a lump. An "
    "animated file among the sprites, flats or textures needs none. If you allow the rule, the "
    "first frame is taken.",
    allow="passes",
    still_converts=True,
)
PICTURE_COUNT = Rule(
    "picture-count",
    "A sheet or an animation has more pictures than names, or fewer.",
    "Correct the braces, the `grid` or the `tag`.",
    allow="spares",
)
EMPTY_CELL = Rule(
    "empty-cell",
    "A name is given to an empty cell after a sheet's last picture.",
    "Draw the picture, or take its name out of the braces.",
    allow="spares",
)
FRAME_COUNT = Rule(
    "frame-count",
    "An animated sprite has more frames than the one that it replaces, or fewer.",
    "Give it as many as the game's has, or name its frames with braces.",
    allow="spares",
)
FRAME_NAME = Rule(
    "frame-name",
    "The numbered frames of an animated file replace still flats or walls of the game's.",
    "Give the file a new name, or name its frames with braces.",
    allow="spares",
)
FIXED_SPEED = Rule(
    "fixed-speed",
    "An animated file replaces a built-in animation, whose speed the target cannot change.",
    "Set `target: boom`, or save the file at the game's speed.",
    allow="spares",
)
GUESSED_OFFSET = Rule(
    "guessed-offset",
    "A picture has no offset, so wadpipe guessed one, and it may float, sink or jitter.",
    "Name the `iwad`, set `offset` in the recipe, or save the PNG with its offset.",
    details="An offset is the point of a picture that the engine places, such as a monster's "
    "feet. `offset: monster`, `projectile` or `weapon` confirms the guess, and `wadpipe serve` "
    "lets you drag the picture into place.",
    allow="spares",
)
IGNORED_OFFSET = Rule(
    "ignored-offset",
    "A picture's offset is not used, because a wadinfo.txt builds as DeuTex does.",
    "Put the offset after its name in wadinfo.txt, or build from a wadpipe.yaml.",
    details="DeuTex ignores a PNG's own offset, and any offset beyond 4,095.",
    allow="spares",
)
BAD_OFFSET = Rule(
    "bad-offset",
    "An offset is too large for a picture, or the file that is kept has no place for one.",
    "Give a smaller `offset`, or save the image as a PNG.",
    details="Offsets run from -32,768 to 32,767.",
    allow="refused",
)
OFFSET_OUTSIDE_CROP = Rule(
    "offset-outside-crop",
    "A sprite's `offset` seems to count from the corner of its `crop`, and not of the whole image.",
    "Add the left and top edges of `crop` to it.",
    allow="spares",
)
SOLID_BACKGROUND = Rule(
    "solid-background",
    "An image has a plain background and no transparency, so the game draws a box round it.",
    "Erase the background, or name its colour with `transparent`.",
    details="It is said of any picture on solid magenta, and of a sprite on solid green, blue "
    "or white. If the colour is meant to show, set `transparent: none`.",
    allow="spares",
)
SOLID_CYAN = Rule(
    "solid-cyan",
    "An image has cyan that is drawn as paint, and may have been meant as holes.",
    "Erase the cyan, or set `transparent: 00ffff` to make it holes. If it is paint, set "
    "`transparent: none`.",
    details="Cyan is taken for a background only when it surrounds the picture, which the gaps "
    "of a window or a grate do not. In a wadinfo.txt it is always paint, as in DeuTex.",
    allow="spares",
)
TRANSLUCENT_IMAGE = Rule(
    "translucent-image",
    "Most of an image is faint, and is drawn solid, since Doom has only solid pixels and holes.",
    "Paint it solid and erase the rest, or keep it a PNG for `zdoom`.",
    details="A pixel that is under half opaque is usually a hole, but art such as smoke would "
    "then all but vanish.",
    allow="spares",
)
FLAT_HOLES = Rule(
    "flat-holes",
    "A flat has see-through pixels, which are drawn solid, since a flat cannot have holes.",
    "Paint them in, or set `transparent: none` if they are meant as colours.",
    details="Those pixels get the colour that is stored under them, or in a wadinfo.txt index "
    "247, as in DeuTex.",
    allow="spares",
)
SCREEN_HOLES = Rule(
    "screen-holes",
    "A full-screen image for Heretic or Hexen has see-through pixels, which are drawn solid, "
    "since those games store it as bare rows of pixels.",
    "Paint them in, or set `transparent: none` if they are meant as colours.",
    allow="spares",
)
SCREEN_SIZE = Rule(
    "screen-size",
    "A full-screen image for Heretic or Hexen is not 320 x 200, or 320 x 158 for the automap, "
    "so the game would scramble it.",
    "Make it 320 x 200, or list it among the graphics if it is an ordinary picture.",
    allow="spares",
)
LARGE_GRAPHIC = Rule(
    "large-graphic",
    "An image that replaces a part of the menu or the status bar is taller than the screen. Ports "
    "draw it pixel for pixel, so most of it is cut off.",
    "Give it a `size`. If it is meant to reach past the screen, give it an `offset`.",
    allow="spares",
)
IMAGE_FORMAT = Rule(
    "image-format",
    "`format: keep` leaves an image in a format that the target cannot draw.",
    "Set `format: doom`, or `target: zdoom`.",
    allow="refused",
)
TURNED_IMAGE = Rule(
    "turned-image",
    "A JPEG or PNG that is kept is stored turned or mirrored, and the engine does not right it.",
    "Save it again the right way up, or set `format: doom`.",
    allow="spares",
)
NOT_REMAPPED = Rule(
    "not-remapped",
    "A picture is damaged, so its colours could not be moved to the new palette.",
    "Save the picture again from an editor.",
    allow="spares",
)
INDICES_DROPPED = Rule(
    "indices-dropped",
    "A picture uses all 256 colours and has holes, so it was saved in full colour.",
    "Keep the original lump if it matters which of two equal colours a pixel has.",
    allow="refused",
)
TINTS_DROPPED = Rule(
    "tints-dropped",
    "Only the first palette of a PLAYPAL was saved, without its own pain and pickup tints.",
    "Keep the original lump if those tints matter.",
    allow="refused",
)

# Sounds and music

KEPT_SOUND = Rule(
    "kept-sound",
    "`format: keep` leaves a sound in a format that some or all of the target's engines cannot "
    "play.",
    "Remove `format: keep`, or raise the target.",
    details="It is an error for `vanilla`, and a warning for `limit-removing` and `boom`.",
    allow="spares",
)
SOUND_CLIPPED = Rule(
    "sound-clipped",
    "A sound peaks above full scale, and was turned down so that it does not distort.",
    "Export it quieter, to set its level yourself.",
    allow="spares",
)
SOUND_LOST = Rule(
    "sound-lost",
    "A sound is too quiet for 8 bits, or too high for its sample rate, so nothing is left of it.",
    "Set `normalize: true`, or a higher `rate`.",
    allow="spares",
)
SOUND_LOOP_LOST = Rule(
    "sound-loop-lost",
    "A sound has loop points, which Doom's own format cannot hold, so all of it repeats.",
    "Remove `format: doom`.",
    allow="spares",
)
SILENT_TONE = Rule(
    "silent-tone",
    "A PC speaker sound is empty, or has a tone that is too high for the engine to play.",
    "Use lower tones, and write 0 where silence is meant.",
    details="The tones go from 1 to 127. A file with none at all is an error, except in a "
    "wadinfo.txt.",
    allow="spares",
)
SONG_FORMAT = Rule(
    "song-format",
    "A song is neither MIDI nor MUS, which are all that vanilla Doom plays.",
    "Use a MIDI file, or raise the target.",
    allow="refused",
)
SONG_TOO_LARGE = Rule(
    "song-too-large",
    "A song is too large for MUS, or for the MIDI that vanilla Doom plays.",
    "Shorten it or thin out its events, or raise the target.",
    details="MUS holds 65,535 bytes, and vanilla Doom plays MIDI only under 96 KiB.",
    allow="refused",
)
SONG_STAYS_MIDI = Rule(
    "song-stays-midi",
    "A song is too large for MUS, so it is stored as MIDI.",
    "Shorten it, or set `format: keep` to accept MIDI.",
    allow="spares",
)
MALFORMED_MIDI = Rule(
    "malformed-midi",
    "A MIDI file breaks the rules of its format, and may not play as it was written.",
    "Save it again from a sequencer.",
    details="It may have a wrong length or count of tracks, a value over 127, or half an event.",
    allow="spares",
)
MIDI_EVENTS_DROPPED = Rule(
    "midi-events-dropped",
    "MUS cannot hold some of a song's events, so they were left out; every note is kept.",
    "Set `format: keep` to store the song as MIDI.",
    details="MUS keeps notes, velocities, programs, bank select, pitch bend, channel modes, "
    "and the controllers 1, 7, 10, 11, 64, 67, 91 and 93. It has no aftertouch, SysEx, tuning "
    "or other controllers, which the OPL chip that usually plays it ignores anyway.",
    allow="spares",
)
MIDI_LOOP_LOST = Rule(
    "midi-loop-lost",
    "A song has loop points, which MUS cannot hold, so all of it repeats.",
    "Set `format: keep` to store the song as MIDI.",
    details="Loop points are `loopStart` and `loopEnd` markers, RPG Maker's controller 111, "
    "and Extended MIDI's 116 to 119.",
    allow="spares",
)
WIDE_PITCH_BEND = Rule(
    "wide-pitch-bend",
    "A song bends notes by over 2 semitones, and MUS stops them there.",
    "Narrow the bends, or set `format: keep` to store the song as MIDI.",
    allow="spares",
)
HELD_NOTES = Rule(
    "held-notes",
    "A song never ends some of its notes, so wadpipe stops them where the song ends.",
    "End them in a sequencer, if they should stop sooner.",
    allow="refused",
)
SILENT_TAIL = Rule(
    "silent-tail",
    "A song runs on for 10 seconds or more after its last note, so the level falls silent "
    "before it loops.",
    "Delete the stray events after the last note, or move the end marker.",
    allow="spares",
)

# Building maps

PARTIAL_MAP = Rule(
    "partial-map",
    "A map lacks some of its lumps, and they cannot be worked out or taken from an earlier source.",
    "Save the whole map from an editor, or name the IWAD or WAD that has the rest.",
    allow="refused",
)
EMPTY_MAP = Rule(
    "empty-map",
    "A map has no walls, so the player would have nowhere to stand.",
    "Draw a sector, or remove the map.",
    allow="refused",
)
BAD_MAP_INDEX = Rule(
    "bad-map-index",
    "A map's line or side names a vertex, sidedef or sector that is not there.",
    "Open the map in an editor, and redraw or delete what the message names.",
    allow="spares",
)
LOSSY_MAP = Rule(
    "lossy-map",
    "A map's new format, or its node builder, would lose something that the map has.",
    "Keep the map's format, or remove what would be lost, or allow the rule.",
    details="The message lists each kind of loss, and the first record that has it. ZDBSP "
    "loses a special by deleting a line of no length.\n\n"
    "If you allow the rule, a number becomes the nearest whole one that fits, and a name is "
    "cut to 8 characters. Port fields, comments and the other format's specials are dropped, "
    "and so is BEHAVIOR in Doom's format. A line whose `id` and `arg0` differ gets `arg0` as "
    "its tag, and in Hexen's format a line loses an id for which its special has no room. "
    "Skills 1 and 2, or 4 and 5, are both set if either is. A line with several triggers keeps "
    "one, and a line with none is set off by the player crossing it.",
    allow="passes",
    checks_go_on=True,
    still_converts=True,
)
MAP_TOO_LARGE = Rule(
    "map-too-large",
    "A map needs more records, nodes or blockmap than the target's engines can count.",
    "Make the map smaller or simpler, or raise the target.",
    details="`vanilla` counts 32,768 each of lines, sides, sectors, vertices and segs, and the "
    "higher targets 65,535. All count 32,767 subsectors. A BLOCKMAP may have about 64 KiB on "
    "`vanilla`, and 128 KiB above. `nodes: zdbsp` holds more segs and subsectors, and UDMF "
    "more lines, sides and sectors.",
    allow="refused",
)
MAP_NEEDS_PORT = Rule(
    "map-needs-port",
    "A converted map is too large for vanilla Doom, so it was built for ports.",
    "Simplify it, or play it in a port.",
    allow="spares",
)
BLOCKMAP_LEFT_EMPTY = Rule(
    "blockmap-left-empty",
    "A map is too large for a BLOCKMAP, so the port builds its own as the map loads.",
    "Ignore this, or make the map smaller.",
    allow="spares",
)
STALE_REJECT = Rule(
    "stale-reject",
    "A map's REJECT was made for other sectors and would blind monsters, so it was replaced.",
    "If it held special effects, run the tool that made it again.",
    allow="spares",
)
UDMF_NODES = Rule(
    "udmf-nodes",
    "A UDMF map has no nodes, since wadpipe builds none of that kind; ZDoom builds its own.",
    "Set `nodes: zdbsp` to store them in the WAD.",
    allow="refused",
)
UNKNOWN_MAP_FLAGS = Rule(
    "unknown-map-flags",
    "A map has flag bits that UDMF has no field for, so engines ignore them.",
    "If they are a port's flags, set that port's own fields in an editor.",
    details="They are kept in the field `user_flagbits`, from which a conversion back restores "
    "them.",
    allow="refused",
)
UNREPAIRED = Rule(
    "unrepaired",
    "`repair` could not mend a fault, for the reason that the message gives.",
    "Mend it in its source.",
    details="wadpipe cannot mend a short animation or switch that is both on a solid wall and "
    "hanging between two sectors, since a copy would not move. Nor can it mend a wall of over "
    "128 rows whose texture's height does not divide 128; a wall that needs a copy of its "
    "texture, in a published map that ports know by its checksum; a texture of an odd width "
    "that scrolls, or that no power of two suits; pixels further down than vanilla's pictures "
    "hold; a texture with a missing patch; a blockmap that is past 64 KiB however it is "
    "stored; or a UDMF map's nodes.",
    allow="spares",
)

# Wolfenstein levels

WOLF_NEEDS_DOOM2 = Rule(
    "wolf-needs-doom2",
    "Wolfenstein levels become Doom II maps, and the IWAD is another game's.",
    "Name doom2.wad or freedoom2.wad as the IWAD.",
    allow="refused",
)
WOLF_EMPTY_LEVEL = Rule(
    "wolf-empty-level",
    "A Wolfenstein level has no floor for the player to stand on.",
    "Draw a room in it, or take it out of the map list.",
    allow="refused",
)
WOLF_MISSING_LEVEL = Rule(
    "wolf-missing-level",
    "A Wolfenstein scenario's map list names levels that the file lacks, so the later ones "
    "moved up.",
    "Convert the file that holds them as well.",
    allow="spares",
)
WOLF_MANY_LEVELS = Rule(
    "wolf-many-levels",
    "There are more than 32 Wolfenstein levels. The rest become MAP33 and up, which vanilla "
    "cannot play.",
    "Play them in a port, or move them to a second WAD with `only` and `rename`.",
    allow="spares",
)
WOLF_LEVEL_ORDER = Rule(
    "wolf-level-order",
    "Doom II's fixed order of maps is not the order in which the Wolfenstein levels followed "
    "each other.",
    "Move the maps with `rename`, or link them in a UMAPINFO lump for ports.",
    details="A secret exit stays one only from MAP15 to MAP31, and from MAP31 to MAP32.",
    allow="spares",
)
WOLF_NO_START = Rule(
    "wolf-no-start",
    "A Wolfenstein level has no player start on a floor cell, so one was put in its largest area.",
    "Move it in a map editor.",
    allow="spares",
)
WOLF_NO_EXIT = Rule(
    "wolf-no-exit",
    "A Wolfenstein level has no exit that the player can reach, even with every key, so the "
    "wall farthest from the start became an exit switch.",
    "Move it in a map editor, if another wall suits better.",
    allow="spares",
)
WOLF_BOSS_EXIT = Rule(
    "wolf-boss-exit",
    "A Wolfenstein level ends with Hitler's death, which ends no map in Doom II, so the wall "
    "nearest him became an exit switch.",
    "Move it in a map editor, if another wall suits better.",
    allow="refused",
)
WOLF_DEAD_DOOR = Rule(
    "wolf-dead-door",
    "A Wolfenstein door tile has no door object, so it became a wall that looks like a door.",
    "Place the door again in the level editor.",
    allow="spares",
)
WOLF_OPEN_BORDER = Rule(
    "wolf-open-border",
    "A Wolfenstein level has floor on its edge, so a wall was put there to close the map.",
    "Draw walls along the edge to choose their look.",
    allow="refused",
)
WOLF_MISPLACED_OBJECT = Rule(
    "wolf-misplaced-object",
    "Objects lie inside a wall or outside a Wolfenstein level, and were left out.",
    "Move them onto the floor in the level editor.",
    allow="spares",
)
WOLF_UNKNOWN_OBJECT = Rule(
    "wolf-unknown-object",
    "Wolfenstein objects of a type that nothing in Doom II stands for were left out.",
    "Add things in their place in a map editor.",
    allow="spares",
)
WOLF_UNKNOWN_WALL = Rule(
    "wolf-unknown-wall",
    "Wolfenstein walls that have no counterpart in Doom II are drawn as grey stone.",
    "Retexture them in a map editor.",
    allow="spares",
)
WOLF_CEILING_LAMPS = Rule(
    "wolf-ceiling-lamps",
    "A Wolfenstein level's chandeliers and ceiling lamps were left out, since Doom II has none.",
    "Light those places in a map editor, if they need it.",
    allow="refused",
)

# Linking

CONFLICT = Rule(
    "conflict",
    "Two sources have different things under one name, and only one can have it.",
    "Set `conflicts` to `rename` or `last`, or `exclude` the one you do not want.",
    details="`rename` keeps both under different names, so that each map looks as its author "
    "saw it. `last` lets the later source win. By default it is an error only between two WADs "
    "or PK3s that differ over a map, art, a sound or an ACS library.",
    allow="spares",
    checks_go_on=True,
)
UNRENAMABLE = Rule(
    "unrenamable",
    "Two sources clash over something that wadpipe cannot safely give another name or slot.",
    "Rename or `exclude` one of them, or allow the rule to let the last one win.",
    details="Sprites, sounds, palettes, COMPLVL and DEHACKED fields belong to the whole game. "
    "A name in DECORATE, ZScript, MENUDEF or SBARINFO may be a message or a class, and so may "
    "some strings in ACS. A map may have no slot left. Below `boom`, two maps cannot use one "
    "switch or animation with different art.",
    allow="passes",
    checks_go_on=True,
)
STALE_REFERENCE = Rule(
    "stale-reference",
    "A script still has a word that may be the old name of something that was renamed.",
    "If it is that name, change it in the source.",
    allow="spares",
)
UNMERGEABLE_SCRIPT = Rule(
    "unmergeable-script",
    "A script has to be joined with another or follow a rename, and wadpipe cannot read it.",
    "Correct the line that the message gives, or `exclude` the script.",
    allow="passes",
)
SKIPPED_SCRIPT = Rule(
    "skipped-script",
    "ZDoom will skip a script that describes maps, because the mod has another kind that it "
    "prefers.",
    "Copy what it says into the script that is read, or `exclude` that one.",
    details="ZDoom skips MAPINFO in a file that has a ZMAPINFO, and UMAPINFO beside either. "
    "wadpipe carries each source's into the lump that is read. It cannot do so when one source "
    "has both lumps, or for a boss action that MAPINFO cannot spell.",
    allow="spares",
)
SKIN_WITH_MAPS = Rule(
    "skin-with-maps",
    "ZDoom takes a WAD that has a skin for only a skin, and loads none of its maps.",
    "Ship the skin as a file of its own, or `exclude` it.",
    allow="passes",
)
CHANGES_EVERY_MAP = Rule(
    "changes-every-map",
    "One source has a lump, such as a palette, that also changes the other sources' maps.",
    "If that is not meant, `exclude` it from that source.",
    allow="spares",
)
OVERRIDES_IWAD_PATCH = Rule(
    "overrides-iwad-patch",
    "A new texture's patch has the name of one of the game's, so the game's walls show it too.",
    "If that is not meant, `rename` the patch.",
    allow="spares",
)
TANGLED_ANIMATION = Rule(
    "tangled-animation",
    "Two animations share frames, so one of them shows the wrong ones.",
    "Give each animation frames of its own.",
    details="On `zdoom`, the engine keeps images apart from the walls of TEXTURE1. If your images "
    "are only some of an animation's frames, wadpipe adds an ANIMDEFS that plays them all. You get "
    "this warning instead if the images come from an archive or a finished mod, if the other "
    "frames are in no source and no `iwad`, or if there are over 64 frames.",
    allow="spares",
)
ANIMATION_CHANGED = Rule(
    "animation-changed",
    "A renamed texture or flat no longer switches or animates as it did in its source.",
    "Set `target: boom`, where any name can.",
    details="Below `boom`, a switch or an animation works only under the game's own names. A "
    "source's takes those names if only its maps use them, and otherwise keeps its art and "
    "stands still. If a WAD merely repeats another edition's switches, such as Doom II's over "
    "Freedoom, wadpipe ignores them in favour of the other maps'.",
    allow="spares",
    is_of_one_map=True,
)
SKY_CHANGED = Rule(
    "sky-changed",
    "A map does not get the sky that it was made for, because the target goes by its slot.",
    "Set `target: boom`, or move the map to a slot with the same sky.",
    details="Below `boom`, the slots share three skies, and the last map that has its own "
    "gives it to all that share it. Later ports still show each map's own.",
    allow="spares",
    is_of_one_map=True,
)
SONG_CHANGED = Rule(
    "song-changed",
    "A map does not play its own song, because its slot shares a song with another.",
    "Set `target: boom`, or move the map to a slot with a song of its own.",
    allow="spares",
    is_of_one_map=True,
)
EXIT_CHANGED = Rule(
    "exit-changed",
    "An exit does not lead to the map that it was made for, because the target goes by the slots.",
    "Set `target: boom`, or keep the maps in the game's own order.",
    allow="spares",
    is_of_one_map=True,
)
BOSS_CHANGED = Rule(
    "boss-changed",
    "In a map's new slot, the death of its last boss does something else, so it may not be "
    "finishable.",
    "Set `target: boom`, or keep the map in its own slot.",
    allow="spares",
    is_of_one_map=True,
)
TELEFRAG_CHANGED = Rule(
    "telefrag-changed",
    "A map has moved into or out of MAP30, the only slot where a teleporting monster kills what "
    "stands in its way.",
    "Keep the map in its own slot, or set `complevel: mbf21` for a boss that spawns monsters.",
    details="Only `zdoom` can be told otherwise. From `complevel: mbf` on, a boss's cubes "
    "telefrag in any slot.",
    allow="spares",
    is_of_one_map=True,
)
LOST_THING = Rule(
    "lost-thing",
    "An entry's map places a thing that only its own DEHACKED or DECORATE defines that way.",
    "`take` that lump, which changes the whole game, or `exclude` it to do without the thing.",
    details="It is also said of a thing whose number the project or another entry defines "
    "differently.",
    allow="refused",
)
TITLE_CHANGED = Rule(
    "title-changed",
    "A title, author or story cannot be shown as written, as it is too long or the font lacks a "
    "letter.",
    "Shorten it, or respell it in plain letters.",
    details="The screen holds a story of 17 lines of about 38 letters. On `vanilla`, a title "
    "on the automap must fit where Doom's own did, in 11 to 35 characters.",
    allow="spares",
    is_of_one_map=True,
)
EXIT_TO_IWAD = Rule(
    "exit-to-iwad",
    "A `secret` names a slot in which the mod has no map, so it leads to the game's own.",
    "Remove `secret`, or add a level in that slot.",
    allow="spares",
)
UNREACHABLE_MAP = Rule(
    "unreachable-map",
    "No exit or episode leads to a map, so players get there only with -warp or a cheat.",
    "Give it a slot that the game reaches, or a `next`, `secret` or `episode` in `levels`.",
    allow="spares",
)
PORT_ONLY = Rule(
    "port-only",
    "Something that `levels` says fits only in UMAPINFO, so only the later ports obey it.",
    "Nothing needs doing.",
    allow="refused",
)

# Writing the output

EMPTY_OUTPUT = Rule(
    "empty-output",
    "The output has no lumps.",
    "Check the sources, and what `only` and pruning leave of them.",
    allow="spares",
)
OUTPUT_NAME = Rule(
    "output-name",
    "The output's name ends in neither .wad nor .pk3, so vanilla Doom will not load its lumps.",
    "Rename the output.",
    allow="spares",
)
OUTPUT_OUTSIDE = Rule(
    "output-outside",
    "`serve` writes only inside the project's folder, and the output is outside it.",
    "Run `wadpipe build` to write it, or choose an `output` inside the folder.",
    allow="spares",
)
OUTPUT_EXISTS = Rule(
    "output-exists",
    "The output would replace a file or folder that wadpipe does not overwrite unasked.",
    "Write somewhere else, or pass `--force` where the message offers it.",
    details="That is a read-only file, a whole game, a folder that is not empty, or a file of "
    "another type, such as a recorded demo.",
    allow="refused",
)
OUTPUT_IS_INPUT = Rule(
    "output-is-input",
    "The output is one of the inputs, or lies where the next build would read it back.",
    "Write it somewhere else, such as in `build/`.",
    allow="refused",
)
SAME_OUTPUT = Rule(
    "same-output",
    "Two recipes have the same output, so one would overwrite the other's.",
    "Give each its own `output`.",
    allow="refused",
)
CANNOT_WRITE = Rule(
    "cannot-write",
    "The output cannot be written, as when the disk is full or the file is locked or read-only.",
    "Close any program that has it open, or write somewhere else.",
    allow="refused",
)

# Converting and extracting

CANNOT_CONVERT = Rule(
    "cannot-convert",
    "wadpipe has no conversion from that input to what the output's extension asks for.",
    "Choose another extension, or say what is meant with `--format`.",
    allow="refused",
)
NO_MAPS = Rule(
    "no-maps",
    "`convert` changes only the maps of a WAD, and this one has none.",
    "Use `wadpipe extract` to turn its other lumps into files.",
    allow="refused",
)
EMPTY_WAD = Rule(
    "empty-wad",
    "The WAD holds nothing to extract.",
    "Name another WAD.",
    allow="refused",
)
RAW_TEXTURES = Rule(
    "raw-textures",
    "The texture tables were extracted as raw lumps, since text would not give them back the same.",
    "Extract with `--iwad`, or edit them in a lump editor such as SLADE.",
    details="Text cannot be used with no IWAD, or when the tables leave out or reorder the "
    "IWAD's textures or put new ones among them. Nor can it hold ZDoom's scales, Strife's "
    "layout, or a repeated or odd name.",
    allow="refused",
)
KEPT_PACKED = Rule(
    "kept-packed",
    "Some files stay in an archive, because a source folder would skip or change them.",
    "Remove that archive from the recipe if the mod does not need them.",
    allow="refused",
)
IWAD_LEFT_OUT = Rule(
    "iwad-left-out",
    "The extracted recipe names no IWAD, because a build over it would not give the same WAD.",
    "Add `iwad` to the recipe if you want that, and the checks that need it.",
    allow="refused",
)
REBUILD_DIFFERS = Rule(
    "rebuild-differs",
    "Building the extracted project will not give exactly the file that it came from.",
    "Build it, and compare the two with `wadpipe diff`.",
    allow="spares",
)
REBUILD_FAILS = Rule(
    "rebuild-fails",
    "Everything was extracted, but the recipe will not build as it is.",
    "Mend the fault that the message gives.",
    allow="spares",
)

# Releasing

IWAD_DATA = Rule(
    "iwad-data",
    "The release would hand out an IWAD, or art that is the base game's.",
    "Leave it out. If the game's licence lets you share it, as Freedoom's does, set "
    "`iwad-data: true` under `release`.",
    details="The game's pictures, textures, sounds, songs and maps are recognised under any "
    "name, and in any format that wadpipe reads. A picture may have gained or lost an empty "
    "border, be enlarged two to six times, or be stretched to the screen. Art that was "
    "borrowed to finish an animation or a sprite's frame counts too. A picture that you have "
    "changed in a paint program is taken to be yours, and so may be a rough JPEG or GIF of a "
    "small one. One that only the recipe's options have changed is still the game's.\n\n"
    "The game is the recipe's `iwad`. If it names none, wadpipe compares with every game that "
    "is installed.",
    allow="refused",
)
PRIVATE_FILE = Rule(
    "private-file",
    "The release would hold a private key, a password, a path of your own folders, a photograph's "
    "GPS position, or an archive that wadpipe cannot look inside.",
    "Take it out, or list the file under `keep` if it is meant to be handed out.",
    details="A line such as `API_KEY=...` counts as a password. A path can hide in the "
    "metadata of a picture, a sound or a model, so export such a file again without metadata.",
    allow="refused",
)
UNUSED_FILE = Rule(
    "unused-file",
    "The release would hold files that no engine reads and no script names, which may be private.",
    "List each under its source's `exclude`, or under `keep` to hand it out.",
    details="Documents at the top of a PK3, and the sources of its ACS libraries, go in "
    "unasked. A script may name a picture, a sound or a text file by its stem alone, and any "
    "other file by its path.",
    allow="refused",
)

# Other programs

MISSING_PROGRAM = Rule(
    "missing-program",
    "An engine, ZDBSP, DECOHack or an ACS compiler is needed, and is not on PATH.",
    "Install it and add its folder to PATH, or name an engine with `--engine`.",
    allow="refused",
)
MISSING_MAP = Rule(
    "missing-map",
    "`play` was asked to start a map that is not there, or that the engine cannot warp to.",
    "Name a map of the mod or of the IWAD.",
    allow="refused",
)
ENGINE_FAILED = Rule(
    "engine-failed",
    "The engine would not start, or ended with an error.",
    "Run `wadpipe check`, or try another `--engine`.",
    allow="refused",
)
MAP_FAILED = Rule(
    "map-failed",
    "In `wadpipe test`, an engine did not start, or did not load and draw a map.",
    "Read the engine's words in the message, and run `wadpipe check`.",
    allow="refused",
)
DEMO_FAILED = Rule(
    "demo-failed",
    "In `wadpipe test`, a demo could not be played, or did not leave its map by an exit.",
    "Undo the change that the demo does not survive, or record it again.",
    details="A demo holds only the player's moves, so it loses step when a wall, a monster or "
    "a rule that it depends on changes. `wadpipe diff` marks such changes with [play].",
    allow="refused",
)
NOT_TESTED = Rule(
    "not-tested",
    "`wadpipe test` left something out, because one of the engines cannot try it.",
    "Try it by hand, with `wadpipe play`.",
    allow="refused",
)
DECOHACK = Rule(
    "decohack",
    "DECOHack found a mistake in a script, or warns of something in it.",
    "Correct the line that the message gives.",
    allow="spares",
)
DECOHACK_FAILED = Rule(
    "decohack-failed",
    "DECOHack stopped without making a patch or naming a line.",
    "See that `decohack --version` works in a terminal, since it needs Java.",
    allow="refused",
)
ACS = Rule(
    "acs",
    "The ACS compiler found a mistake in a script, or warns of something in it.",
    "Correct the line that the message gives.",
    allow="spares",
)
ACS_FAILED = Rule(
    "acs-failed",
    "The ACS compiler stopped without making a library or naming a line.",
    "See that the compiler works in a terminal.",
    allow="refused",
)
MISSING_LIBRARY = Rule(
    "missing-library",
    "A folder's LOADACS names an ACS library that is neither compiled nor there as source.",
    "Correct the name, list an `acs` source, or allow the rule if another mod has the library.",
    allow="passes",
)
STALE_LIBRARY = Rule(
    "stale-library",
    "An ACS library is compiled already, so edits to its source do not reach the game.",
    "Delete the compiled library, or list its source under `acs`.",
    details="It is a note, or a warning if the source or an include was saved over a minute "
    "after the library.",
    allow="spares",
)
ZDBSP_FAILED = Rule(
    "zdbsp-failed",
    "ZDBSP could not build a map's nodes.",
    "Check the map in an editor, or set `nodes: always` to use wadpipe's own builder.",
    allow="refused",
)
SYSTEM_ERROR = Rule(
    "system-error",
    "Something outside the mod failed: a disk or folder has gone, a library will not load, or the "
    "terminal cannot write a letter.",
    "Check what the message names and run it again, or reinstall wadpipe if a library is at fault.",
    allow="refused",
)

# Checks: The directory

NO_IWAD = Rule(
    "no-iwad",
    "No IWAD is named, so the checks that need the base game were skipped.",
    "Name it with `--iwad` or `iwad`.",
    allow="passes",
    levels="NNNN",
)
OTHER_GAME = Rule(
    "other-game",
    "With no IWAD, the maps were taken for Heretic's, Hexen's or Strife's. Or the game is Strife, "
    "whose faults are mostly only warnings.",
    "Name the IWAD, and play the mod to test it.",
    allow="passes",
    levels="NNNN",
)
TOO_MANY_LUMPS = Rule(
    "too-many-lumps",
    "A file has over 4,046 lumps, which stops the engine at start-up.",
    "Drop unused art with `prune: true`, split the file in two, or raise the target.",
    allow="passes",
    levels="E---",
    siblings_survive=True,
)
TOO_MANY_LOADED = Rule(
    "too-many-loaded",
    "The files have over 32,767 lumps in all, or in a port that many flats, which crashes the "
    "engine.",
    "Drop unused art with `prune: true`, or load fewer files.",
    allow="passes",
    levels="EEE-",
)
WAD_EXTENSION = Rule(
    "wad-extension",
    "The file's name does not end in `wad`, so nothing in it loads.",
    "Give the file a name that ends in `.wad`.",
    allow="passes",
    levels="WWW-",
)
LOWER_CASE_NAME = Rule(
    "lower-case-name",
    "A lump's name has lower-case letters, so DOS Doom never finds it.",
    "Rename the lump in upper case.",
    allow="passes",
    levels="E---",
    siblings_survive=True,
)
NAME_CLASH = Rule(
    "name-clash",
    "One name serves two kinds of lump, such as a flat and a patch, so the game draws garbage "
    "or crashes. Crispy Doom does tell a patch from a flat.",
    "Rename one of them.",
    allow="passes",
    levels="EE--",
)
UNMARKED_LUMP = Rule(
    "unmarked-lump",
    "A sprite or flat lies outside its markers, so the engine ignores it or crashes.",
    "Put its file in `sprites` or `flats`. In a WAD, move the lump between its kind's markers, "
    "such as S_START and S_END.",
    allow="passes",
    levels="EWWW",
)
UNCLOSED_RANGE = Rule(
    "unclosed-range",
    "A range of lumps has a start marker, such as S_START, and no end marker, so it may take "
    "in other lumps.",
    "Add the marker after the range's last lump.",
    allow="passes",
    levels="WWWW",
)
IGNORED_RANGE = Rule(
    "ignored-range",
    "The target ignores a range: TX_, HI_, A_ and V_ below `zdoom`, and C_ below `boom`.",
    "Raise the target, or leave those lumps out.",
    allow="passes",
    levels="WWW-",
    is_feature=True,
)
SHAREWARE_IWAD = Rule(
    "shareware-iwad",
    "The IWAD is shareware Doom, which refuses to load mods. A build only warns, as its WAD still "
    "plays with the full game.",
    "Use the full game, or Freedoom.",
    allow="passes",
    levels="EE--",
    is_feature=False,
)
MISSING_LUMP = Rule(
    "missing-lump",
    "The engine quits for want of a lump, such as a sky, a renamed sound, song or graphic, or an "
    "IWAD's font or status bar.",
    "Add the lump, or correct the name that asks for it.",
    allow="passes",
    levels="EEEW",
    is_absence=True,
)
UNUSED_NAME = Rule(
    "unused-name",
    "A sound, song or sprite never appears, as neither the game nor a script names it.",
    "Correct its name, or include the DEHACKED that uses it.",
    allow="passes",
    levels="WWW-",
)

# Checks: PK3s, and files that scripts name

PK3_TARGET = Rule(
    "pk3-target",
    "The engine cannot load a PK3, and plays on without the mod.",
    "Raise the target, or write a WAD.",
    details="Recent Woof opens a PK3, but does not play it as GZDoom does, and dsda-doom refuses "
    "one. If you have seen yours work in your players' port, allow the rule.",
    allow="passes",
    levels="EEE-",
    is_feature=True,
)
NESTED_FOLDER = Rule(
    "nested-folder",
    "All of a PK3 lies one folder too deep, so the mod does nothing.",
    "Zip the contents of that folder, rather than the folder itself.",
    allow="passes",
    levels="--WW",
)
UNREAD_FOLDER = Rule(
    "unread-folder",
    "The engine never loads the files in a PK3's `lumps/`, `levels/` or `musics/`, nor a song "
    "that is named for its map.",
    "Move them to the top, `maps/` or `music/`, and rename such a song.",
    allow="passes",
    levels="--WW",
)
PATH_CASE = Rule(
    "path-case",
    "Two paths differ only in letter case, and either file may load.",
    "Delete or rename one of them.",
    allow="passes",
    levels="--EE",
)
MISSING_INCLUDE = Rule(
    "missing-include",
    "A script includes a file that is not there, so the engine stops at start-up. In a WAD it is "
    "a warning.",
    "Add the file, or correct the path.",
    allow="passes",
    levels="---E",
)
MISSING_NAMED_FILE = Rule(
    "missing-named-file",
    "SNDINFO, TEXTURES, MAPINFO or a map names a sound, song or picture that is not there, so it "
    "is silent or blank.",
    "Add the file, or correct the name.",
    allow="passes",
    levels="---W",
)

# Checks: Sprites

SPRITE_RANGE = Rule(
    "sprite-range",
    "With `-file`, sprites vanish or crash the engine unless one S_START..S_END range holds them "
    "all.",
    "Load the WAD with `-merge`, or complete it with `wadpipe merge --iwad`.",
    details="`wadpipe check` answers for plain `-file`, so it says this of a WAD that was "
    "rightly built to be handed out without the game's sprites.",
    allow="passes",
    levels="E---",
    is_feature=False,
)
NEEDS_MERGE = Rule(
    "needs-merge",
    "The build has only some of the game's sprites, as it has `ranges: partial` or no IWAD, so "
    "plain `-file` cannot load it.",
    "Tell players to load it with `-merge`, or to complete it with `wadpipe merge --iwad`.",
    details="A partial set is the right thing to hand out, as it holds none of the game's art. "
    "So a build only warns, and judges its sprites as `-merge` combines them. `wadpipe merge "
    "mod.wad --iwad doom2.wad -o play.wad` makes a WAD for plain `-file`.",
    allow="passes",
    levels="W---",
)
SPRITE_NAME = Rule(
    "sprite-name",
    "A sprite's name has no valid frame or rotation, so the engine quits with `Bad frame "
    "characters`. 16 rotations stop Woof too.",
    "Use frames A to `]` and rotations 0 to 8.",
    details="A name such as TROOA1 is four letters, a frame and a rotation. Crispy Doom does "
    "draw 16 rotations, so on `limit-removing` they are a warning.",
    allow="passes",
    levels="EEEW",
)
SPRITE_OVERLAP = Rule(
    "sprite-overlap",
    "One angle of a frame has two pictures, so the engine quits with `multip rot=0`, `rotations "
    "and a rot=0` or `two lumps mapped`.",
    "Give each angle of a frame once. A frame has either rotation 0 or rotations 1 to 8, and a "
    "name such as TROOA2A8 serves for two.",
    allow="passes",
    levels="EWW-",
)
MISSING_ROTATIONS = Rule(
    "missing-rotations",
    "A sprite's frame has only some of its rotations, so the engine quits with `is missing "
    "rotations`.",
    "Give all of 1 to 8, or one rotation 0.",
    details="The rotation is the digit in a name such as TROOA1. In a folder, 1 to 5 are "
    "enough, as wadpipe mirrors the rest.",
    allow="passes",
    levels="EEEE",
)
SPRITE_GAP = Rule(
    "sprite-gap",
    "A sprite skips a frame letter, so the engine quits with `No patches found`.",
    "Add the missing frames, so that the letters run from A with no gap.",
    allow="passes",
    levels="E---",
)
MISSING_FRAME = Rule(
    "missing-frame",
    "A thing or weapon uses a frame that has no picture, so the engine quits with `invalid sprite "
    "frame` or `invalid sprite number` on drawing it.",
    "Add the frame, or stop using it.",
    allow="passes",
    levels="EEEW",
    is_absence=True,
)

# Checks: Flats, animations and switches

FLAT_RANGE = Rule(
    "flat-range",
    "A flat lies outside the last F_START..F_END, so it shows as garbage or crashes the engine.",
    "Put new flats between FF_START and F_END, as `wadpipe merge` does.",
    allow="passes",
    levels="E---",
)
FLAT_SIZE = Rule(
    "flat-size",
    "A flat is not 64 x 64, so it shows scrambled or cut short. An image of such a size is an "
    "error as it is converted.",
    "Make it 64 x 64, or set `size: [64, 64]` for it in the recipe.",
    details="Heretic and Hexen also take 64 x 65 and 64 x 128.",
    allow="passes",
    levels="WWW-",
    still_converts=True,
)
BAD_ANIMATION = Rule(
    "bad-animation",
    "An animation's last frame is absent or comes first, so the engine quits with `bad cycle`; "
    "Crispy Doom only skips it. A speed of 0 crashes them all.",
    "Include every frame, in order, and give a speed above 0.",
    details="An animation of one frame is a swirling flat in Crispy Doom, in Woof, and in "
    "dsda-doom from 0.29. It is a warning where only some of the target's ports draw it.",
    allow="passes",
    levels="EEEW",
    crispy_forgives=True,
)
ANIMATION_FRAMES = Rule(
    "animation-frames",
    "A replaced frame of an animation does not play, or unrelated lumps do.",
    "Include every frame, in order.",
    details="The engine plays whatever lies between an animation's two ends in the WAD.",
    allow="passes",
    levels="WWW-",
)
MISSING_SWITCH = Rule(
    "missing-switch",
    "A switch's texture is missing, so the engine quits at start-up.",
    "Keep the IWAD's textures in TEXTURE1.",
    allow="passes",
    levels="EWWW",
    is_absence=True,
    crispy_forgives=True,
)
IGNORED_TABLE = Rule(
    "ignored-table",
    "The mod has new animations or switches, in ANIMATED or SWITCHES, which below `boom` only "
    "Crispy Doom reads.",
    "Set `target: boom`, or reuse the names of a built-in one, such as NUKAGE1 to NUKAGE3.",
    allow="passes",
    levels="WW--",
    is_feature=True,
)

# Checks: Textures

BAD_TABLE = Rule(
    "bad-table",
    "TEXTURE1, TEXTURE2, PNAMES, ANIMATED or SWITCHES is damaged, or the game has no textures, "
    "which stops the engine.",
    "Save the table again from the program that made it, or let a recipe write it from your "
    "images.",
    allow="passes",
    levels="EEEE",
    is_certain=True,
)
SHIFTED_PNAMES = Rule(
    "shifted-pnames",
    "The mod's list of patches, PNAMES, is in another order than the IWAD's, so the IWAD's "
    "textures get the wrong patches.",
    "Only append to PNAMES, or include every texture table.",
    allow="passes",
    levels="WWW-",
)
MISSING_PATCH = Rule(
    "missing-patch",
    "A texture's patch is not there, so the engine quits with `Missing patch`, even if no map "
    "uses it. Crispy Doom lasts until a map shows it.",
    "Put the patch's image in `patches`, or correct its name in the texture's definition.",
    allow="passes",
    levels="EEEW",
    is_certain=True,
    crispy_forgives=True,
)
LOST_TEXTURE = Rule(
    "lost-texture",
    "A new TEXTURE1 drops textures of the IWAD's maps, so they no longer load. The message says "
    "so if the mod is for Doom II and the IWAD is Freedoom.",
    "Keep the IWAD's textures, or name the right IWAD.",
    allow="passes",
    levels="EWWW",
    crispy_forgives=True,
)
DUPLICATE_TEXTURE = Rule(
    "duplicate-texture",
    "A texture is defined twice, and the second is never drawn.",
    "Delete the definition that you do not want.",
    allow="passes",
    levels="WWW-",
)
FIRST_TEXTURE = Rule(
    "first-texture",
    "A wall has the first texture of TEXTURE1, which the engine never draws.",
    "Put a spare texture first in the list, as the game's own lists do.",
    allow="passes",
    levels="WWW-",
)
BARE_COLUMN = Rule(
    "bare-column",
    "A texture has a column that no patch covers, so DOS Doom quits.",
    "Add or move patches until they cover the texture's whole width.",
    allow="passes",
    levels="EW--",
    repair="flatten",
    siblings_survive=True,
)
LARGE_COMPOSITE = Rule(
    "large-composite",
    "A texture's patches overlap in columns that hold over 65,536 pixels, so the engine quits "
    "with `texture is >64k`.",
    "Flatten it into one patch, or shrink it.",
    allow="passes",
    levels="E---",
    repair="flatten",
)
LARGE_PATCH = Rule(
    "large-patch",
    "A patch is over 64 KiB, and its columns beyond that show other data.",
    "Cut the patch into narrower ones that lie side by side.",
    allow="passes",
    levels="W---",
    repair="flatten",
)
TEXTURE_WIDTH = Rule(
    "texture-width",
    "A texture's width is no power of two, so it repeats early: 96 wide acts as 64. The newest "
    "ports draw any width. On vanilla it is an error for an image in textures/ whose lost columns "
    "a wall needs.",
    "Make it 64, 128 or another power of two wide.",
    allow="passes",
    levels="WWW-",
    repair="widen",
)
PATCH_OFFSET = Rule(
    "patch-offset",
    "A patch is placed above or below the top of its texture, and is drawn at the wrong height.",
    "Crop the patch, so that it can lie at y = 0.",
    allow="passes",
    levels="W---",
    repair="flatten",
)
MEDUSA = Rule(
    "medusa",
    "A line between two sectors shows a middle texture whose patches overlap, so the game "
    "draws garbage, crawls or crashes.",
    "Redraw the texture as one image, or use another on that line.",
    allow="passes",
    levels="EW--",
    repair="flatten",
    siblings_survive=True,
)
TUTTI_FRUTTI = Rule(
    "tutti-frutti",
    "A solid wall shows holes, or rows past the end of a short patch, as specks or a wrong strip.",
    "Use a texture that has no holes and is 128 rows high, or align it so that the wall ends "
    "before the texture does.",
    allow="passes",
    levels="W---",
    repair="tile",
)
TALL_TEXTURE = Rule(
    "tall-texture",
    "A solid wall has a texture of over 128 rows, which repeats at row 128. For an image in "
    "textures/ that has no holes it is an error if a wall needs those rows.",
    "Make it 128 rows high, as `size` can, or stack several textures of that height.",
    allow="passes",
    levels="W---",
)

# Checks: Pictures

PORT_PICTURE = Rule(
    "port-picture",
    "A lump is a PNG or JPEG, which crashes the target's engines. As a flat it is only garbage.",
    "Put the image in a source folder so that wadpipe converts it, or set `target: zdoom`.",
    allow="passes",
    levels="EEE-",
)
BAD_PICTURE = Rule(
    "bad-picture",
    "A sprite, patch or graphic is damaged, so it shows as garbage or crashes the engine. A build "
    "copies one from a WAD with only a warning.",
    "Convert it again from its image.",
    allow="passes",
    levels="EEEW",
)
TALL_PICTURE = Rule(
    "tall-picture",
    "A picture has rows past 254, or over 128 in one unbroken run, which vanilla Doom draws "
    "wrongly. An image that needs such rows is an error as it is converted.",
    "Shorten the picture, or raise the target.",
    details="An image may have 255 rows, or 382 if no solid run starts below row 254. If you "
    "allow the rule, it is written as a tall patch, which only ports draw.",
    allow="passes",
    levels="W---",
    is_feature=True,
    repair="repack",
    still_converts=True,
)
RAW_SCREEN = Rule(
    "raw-screen",
    "A title, help or ending screen of Heretic or Hexen is not 64,000 bare pixels, so it shows as "
    "noise.",
    "Put the image in `graphics`, in a recipe that names the IWAD, so that wadpipe converts it.",
    allow="passes",
    levels="WWW-",
)
OFF_SCREEN = Rule(
    "off-screen",
    "A menu, title, status bar or intermission graphic reaches outside 320 x 200, so the engine "
    "quits with `Bad V_DrawPatch`. The menu's cursor must fit wherever the game draws it, so "
    "Doom's skull can be 22 wide at most. It is a warning for the graphics of multiplayer, the "
    "font and the border.",
    "Shrink it, or change its offset.",
    allow="passes",
    levels="E---",
)
OFF_STATUS_BAR = Rule(
    "off-status-bar",
    "A face, key or weapon number starts above the status bar or beside the screen, or its large "
    "digits are over 14 wide. Crispy Doom quits over that too.",
    "Shrink it, or change its offset.",
    allow="passes",
    levels="EE--",
)

# Checks: Sounds, music and other lumps

PORT_SOUND = Rule(
    "port-sound",
    "A sound is a WAV, Ogg, FLAC or MP3 lump, which the engine does not play.",
    "Put the recording in `sounds` so that wadpipe converts it, or set `target: zdoom`.",
    allow="passes",
    levels="WWW-",
    is_feature=True,
)
BAD_SOUND = Rule(
    "bad-sound",
    "A sound is damaged, and so silent.",
    "Convert it again from its recording.",
    allow="passes",
    levels="WWWW",
)
SHORT_SOUND = Rule(
    "short-sound",
    "A sound has under 49 samples, which the engine does not play.",
    "Add silence to lengthen it.",
    allow="passes",
    levels="WW--",
)
PORT_MUSIC = Rule(
    "port-music",
    "A song is neither MUS nor MIDI, so vanilla Doom does not play it.",
    "Use MIDI, or raise the target.",
    allow="passes",
    levels="W---",
    is_feature=True,
)
BAD_MUSIC = Rule(
    "bad-music",
    "The engine's loader refuses a song, so the level is silent.",
    "Save it again from a sequencer.",
    allow="passes",
    levels="WWWW",
)
OPL_INTRO = Rule(
    "opl-intro",
    "With OPL music, Doom's title plays the IWAD's D_INTROA rather than the mod's D_INTRO.",
    "Add the song as D_INTROA too.",
    allow="passes",
    levels="W---",
)
LONG_MUSIC = Rule(
    "long-music",
    "A song is MIDI of 96 KiB or more, or MUS of 64 KiB or more, which does not play.",
    "Shorten the song or thin out its events, or raise the target.",
    allow="passes",
    levels="W---",
    is_feature=True,
)
LUMP_SIZE = Rule(
    "lump-size",
    "PLAYPAL, COLORMAP, ENDOOM or GENMIDI is too short, so the engine reads garbage after it.",
    "Replace the lump with a whole one. wadpipe makes PLAYPAL and COLORMAP from a palette "
    "file, such as `lumps/playpal.gpl`.",
    allow="passes",
    levels="EEEE",
)
BAD_INSTRUMENTS = Rule(
    "bad-instruments",
    "GENMIDI or DMXGUS is not an instrument table, so music is silent or noise.",
    "Replace the lump, or leave it out.",
    allow="passes",
    levels="WW--",
)
BAD_DEMO = Rule(
    "bad-demo",
    "A title screen's demo is of another version, is cut short, or plays a map that is not there. "
    "Vanilla quits when the title screen reaches it.",
    "Record the demo again, in an engine of the target.",
    allow="passes",
    levels="WWW-",
)

# Checks: DEHACKED, UMAPINFO and MUSINFO

PORT_DEHACKED = Rule(
    "port-dehacked",
    "A DEHACKED patch uses parts, frames or sounds that only later engines have. Chocolate "
    "Doom also quits on a patch without DeHackEd's signature, of which a build only warns.",
    "Keep to DeHackEd 3.0, or raise the target.",
    allow="passes",
    levels="EE--",
)
BAD_DEHACKED = Rule(
    "bad-dehacked",
    "A line of a DEHACKED patch makes the engine quit at start-up: an MBF21 action has too "
    "many arguments, a group is negative, or vanilla's last frame gets a sprite.",
    "Correct the line that the message gives.",
    allow="passes",
    levels="E-EW",
)
DEHACKED_INDEX = Rule(
    "dehacked-index",
    "A DEHACKED patch names a frame, sprite, sound or thing that does not exist, so the game "
    "crashes when play reaches it. It is a warning if no thing or weapon leads there.",
    "Correct the number on the line that the message gives.",
    allow="passes",
    levels="EEEW",
)
IGNORED_DEHACKED = Rule(
    "ignored-dehacked",
    "A line of a DEHACKED patch does nothing, or not what it says: an unknown field, flag, "
    "action or string, a blank line inside a block, wrong lengths for a `Text`, or letters "
    "that the font lacks.",
    "Correct the line that the message gives.",
    allow="passes",
    levels="WWWW",
)
LONG_TEXT = Rule(
    "long-text",
    "A new text in DEHACKED does not fit where the old one was, so the engine quits at "
    "start-up. Or a story runs off the screen, which only vanilla dies of.",
    "Shorten the text on the line that the message gives.",
    allow="passes",
    levels="EWE-",
    is_feature=False,
)
BAD_UMAPINFO = Rule(
    "bad-umapinfo",
    "UMAPINFO has a slip in the syntax, a byte order mark, a map of the other game or an unknown "
    "monster, so ports quit at start-up.",
    "Correct the line that the message gives.",
    allow="passes",
    levels="WWEW",
    is_feature=False,
)
IGNORED_UMAPINFO = Rule(
    "ignored-umapinfo",
    "UMAPINFO has an unknown key, a second block for one map, or a block for no map, which does "
    "nothing.",
    "Correct the line that the message gives.",
    allow="passes",
    levels="WWWW",
)
BAD_MUSINFO = Rule(
    "bad-musinfo",
    "A line of MUSINFO is damaged, or names an absent song or map, so the music does not change.",
    "Correct the line that the message gives.",
    allow="passes",
    levels="-WWW",
)

# Checks: Maps

MAP_FORMAT = Rule(
    "map-format",
    "A map is in Hexen's format or UDMF, which stops the engine. It is a warning where one of the "
    "target's ports runs it.",
    "Save it in the game's format, or raise the target.",
    details="Crispy Doom runs a map in Hexen's format without its scripts or specials. "
    "dsda-doom runs one too, and from 0.26 a UDMF map that has ZNODES. Woof runs neither.",
    allow="passes",
    levels="EEE-",
)
MAP_LUMPS = Rule(
    "map-lumps",
    "A map's lumps are absent or out of order, so the engine quits or crashes. A stray lump after "
    "SECTORS is a warning, and whatever it pushes into BLOCKMAP's place is checked as the "
    "blockmap.",
    "Save the map again from an editor.",
    allow="passes",
    levels="EEEE",
)
MAP_SLOT = Rule(
    "map-slot",
    "A map has a name that the game never loads, such as E1M1 in Doom II.",
    "Rename it to one of the game's slots.",
    allow="passes",
    levels="WWW-",
)
BAD_INDEX = Rule(
    "bad-index",
    "A line uses a vertex, sidedef or sector that is not there, which crashes the engine. Ports "
    "forgive a line with no front.",
    "Save the map again from an editor.",
    allow="passes",
    levels="EEEE",
)
LARGE_MAP = Rule(
    "large-map",
    "A map has so many records that an index is over 32,767, which crashes the engine.",
    "Shrink the map, or raise the target.",
    allow="passes",
    levels="E---",
)
ONE_SIDED_LINE = Rule(
    "one-sided-line",
    "A line is flagged as two-sided but has no back, so the game draws garbage there.",
    "Clear the line's two-sided flag in a map editor.",
    allow="passes",
    levels="WW--",
)
ONE_SIDED_DOOR = Rule(
    "one-sided-door",
    "A door's line has no back, so the engine quits when it is used.",
    "In a map editor, move the special to a line that has the door's sector behind it.",
    allow="passes",
    levels="W---",
    is_feature=False,
)
MISSING_NODES = Rule(
    "missing-nodes",
    "A map has no nodes, so the engine crashes or draws only one corner of it.",
    "Save the map from an editor that builds nodes, or put it in `maps`, where wadpipe builds "
    "them.",
    details="Nodes are tables that are worked out from a map's lines, and that the engine "
    "draws by.",
    allow="passes",
    levels="EEE-",
    repair="nodes",
)
PORT_NODES = Rule(
    "port-nodes",
    "A map has extended nodes, which crash vanilla Doom, or GL nodes such as XGLN, which need a "
    "recent port.",
    "Set `nodes: always` for the map in the recipe, or run `wadpipe convert` with `--nodes "
    "always`.",
    details="GL nodes need a Crispy Doom after 7.1, dsda-doom 0.26 or Woof 12.",
    allow="passes",
    levels="EWW-",
    is_feature=True,
)
VISPLANES = Rule(
    "visplanes",
    "A map's first view has over 128 pieces of floor and ceiling, so vanilla crashes. Within four "
    "of that it is a warning.",
    "Put fewer heights, flats and lights in sight.",
    allow="passes",
    levels="E---",
)
BAD_NODES = Rule(
    "bad-nodes",
    "A map's nodes do not match it, so the engine crashes or hangs. Nodes that are merely "
    "older than its lines draw walls wrongly, which is a warning.",
    "Set `nodes: always` for the map in the recipe, or run `wadpipe convert` with `--nodes "
    "always`.",
    allow="passes",
    levels="EEE-",
    is_feature=False,
    repair="nodes",
)
MISSING_BLOCKMAP = Rule(
    "missing-blockmap",
    "A map has no blockmap, so things pass through walls or the engine crashes.",
    "Set `nodes: always` for the map in the recipe, or run `wadpipe convert` with `--nodes "
    "always`.",
    allow="passes",
    levels="E---",
    repair="blockmap",
)
LARGE_BLOCKMAP = Rule(
    "large-blockmap",
    "A blockmap has lists that start beyond 64 KiB, so things pass through walls or the engine "
    "crashes.",
    "Make the map cover less ground, or raise the target.",
    allow="passes",
    levels="E---",
    repair="blockmap",
)
BAD_BLOCKMAP = Rule(
    "bad-blockmap",
    "A map's blockmap is damaged, which crashes the engine.",
    "Set `nodes: always` for the map in the recipe, or run `wadpipe convert` with `--nodes "
    "always`.",
    allow="passes",
    levels="EEE-",
    is_feature=False,
    repair="blockmap",
)
SHORT_REJECT = Rule(
    "short-reject",
    "A map's REJECT is too short for its sectors, so monsters may be blind.",
    "Set `nodes: always`, unless demos were recorded on the map.",
    details="Vanilla Doom takes the rest of the table from its memory. Ports imitate that, and "
    "demos depend on the result, so wadpipe does not complete it unasked.",
    allow="passes",
    levels="WW--",
)
TOO_MANY_SCROLLERS = Rule(
    "too-many-scrollers",
    "A map has over 64 scrolling walls, so it does not load.",
    "Remove some of them.",
    allow="passes",
    levels="E---",
    siblings_survive=True,
)
UNKNOWN_TEXTURE = Rule(
    "unknown-texture",
    "A map names a texture that is not there, so vanilla quits with `R_TextureNumForName` as it "
    "loads.",
    "Correct the name, or add the texture.",
    allow="passes",
    levels="EWWW",
    crispy_forgives=True,
)
UNKNOWN_FLAT = Rule(
    "unknown-flat",
    "A map names a flat that is not there, so vanilla quits with `R_FlatNumForName` as it loads.",
    "Correct the name, or add the flat.",
    allow="passes",
    levels="EWWW",
    crispy_forgives=True,
)
UNKNOWN_THING = Rule(
    "unknown-thing",
    "A map has a thing of a type that the game lacks, so vanilla quits with `Unknown type` as it "
    "loads.",
    "Remove the thing, or include the DEHACKED that defines it.",
    allow="passes",
    levels="EWWW",
    crispy_forgives=True,
)
DOOM2_THING = Rule(
    "doom2-thing",
    "A map for Doom has a Doom II monster, which is left out. Below `boom`, so is every later "
    "thing.",
    "Remove the monster from the map, or make the map for Doom II.",
    allow="passes",
    levels="WWW-",
)
MISSING_START = Rule(
    "missing-start",
    "A map has no start for player 1, so it loads only in deathmatch.",
    "Place a start for player 1, or allow the rule for a deathmatch map.",
    allow="passes",
    levels="EEEE",
)
MULTIPLAYER_STARTS = Rule(
    "multiplayer-starts",
    "A map has some co-op or deathmatch starts, but too few.",
    "Place starts for players 1 to 4, or four deathmatch starts.",
    allow="passes",
    levels="WWW-",
)
SECTOR_SPECIAL = Rule(
    "sector-special",
    "A sector has a special that the game lacks, so vanilla quits with `unknown special` once a "
    "player stands there.",
    "Give the sector one of the game's own specials, or raise the target.",
    allow="passes",
    levels="EW--",
    is_feature=True,
    crispy_forgives=True,
)
LINE_SPECIAL = Rule(
    "line-special",
    "A line has a special that the target lacks, so it does nothing.",
    "Give the line one of the game's own specials, or raise the target.",
    details="Crispy Doom does run the specials 85, 271 and 272, but other ports of its target "
    "may not.",
    allow="passes",
    levels="WW--",
)

# Checks: how a map plays

NO_EXIT = Rule(
    "no-exit",
    "No line, sector or boss ends a map, so it cannot be finished.",
    "Give a line an exit's special, or allow the rule if the game is meant to stop there.",
    details="Sector special 11, MBF21's deadly exit, Romero's head, the slot's boss, and a "
    "boss action in UMAPINFO or MAPINFO all count as exits. Nothing is said of a deathmatch "
    "map with no monsters. Nor is it of any map, if DEHACKED uses `BrainDie`, `LineEffect` or "
    "the head's frames for something else.",
    allow="passes",
    levels="WWWW",
    is_of_one_map=True,
)
MISSING_KEY = Rule(
    "missing-key",
    "A locked door or switch needs a key that a single player cannot find, on one skill or on all.",
    "Place the key, correct its flags, or take the lock off.",
    details="Keys do not carry over from the map before. Nothing is said of a lock that would "
    "move nothing, or that no player can see. Nor is it of any map, if DEHACKED drops, spawns "
    "or renumbers keys, MAPINFO has a hub, or there is a LOCKDEFS.",
    allow="passes",
    levels="WWWW",
)
DEAD_TAG = Rule(
    "dead-tag",
    "A line does nothing, as its tag leads to no sector, line or teleport destination. Or it has "
    "no tag, and in vanilla moves every untagged sector.",
    "Correct the tag, or clear the special.",
    details="Nothing is said of light switches and lines to shoot, which serve as dummy "
    "switches; of lights, skies and Boom's other effects with no tag; or of a teleport whose "
    "destination is there on only some skills.",
    allow="passes",
    levels="WWWW",
)
BARE_WALL = Rule(
    "bare-wall",
    "A wall in the player's sight has no texture, so the screen smears there.",
    "Give that side of the line a texture.",
    details="Nothing is said of walls that a player cannot walk up to; of skies, deep water, "
    "invisible platforms, self-referencing sectors, and gaps that a middle texture may cover; "
    "of sectors that move, except doors; or of steps under 24 high and ceilings far overhead, "
    "which a flat floods unnoticed.",
    allow="passes",
    levels="WWWW",
)
STUCK_THING = Rule(
    "stuck-thing",
    "A monster or a player starts in a wall, in another thing or under too low a ceiling, and "
    "cannot take a step.",
    "Move the thing clear in a map editor.",
    details="Nothing is said of dolls, monsters in closets, or monsters that a railing or a "
    "ledge keeps at their posts; of sectors that move; of things that are never there on the "
    "same skill, or are only for multiplayer; of a monster that is freed when its neighbour "
    "walks off; or of a thing whose flags or first frames DEHACKED changes.",
    allow="passes",
    levels="WWWW",
)
LARGE_SAVEGAME = Rule(
    "large-savegame",
    "A game saved at a map's start takes over 180,224 bytes, so vanilla quits with `Savegame "
    "buffer overrun`.",
    "Use fewer things and lines, or raise the target.",
    details="It is measured for one player on each skill, and only for Doom.",
    allow="passes",
    levels="W---",
)
SOLIDSEGS = Rule(
    "solidsegs",
    "A map's first view has too many gaps between pillars and solid walls, so Chocolate Doom quits "
    "with `solidsegs overflow`, and DOS Doom may crash.",
    "Put fewer pillars in sight.",
    details="It is checked only for Doom.",
    allow="passes",
    levels="W---",
)
DRAWSEGS = Rule(
    "drawsegs",
    "A map's first view has over 256 pieces of wall, so vanilla leaves holes for the farthest.",
    "Put fewer lines in sight.",
    details="Nothing is said if the lost walls are hidden anyway, or would fill under 16 "
    "pixels. It is checked only for Doom.",
    allow="passes",
    levels="W---",
)

# Checks: Heretic and Hexen

MAP_LIMIT = Rule(
    "map-limit",
    "A map does not load, as it has over 8 ambient sounds, D'Sparil spots or maces in Heretic, or "
    "over 200 things or 64 lines with an id in Hexen.",
    "Remove some of them.",
    allow="passes",
    levels="EEE-",
)
BAD_POLYOBJECT = Rule(
    "bad-polyobject",
    "A polyobject lacks its anchor, start spot or lines, is not closed, or starts in another's "
    "subsector, so the map does not load. A line that moves an absent one is a warning.",
    "Mend it in a map editor.",
    allow="passes",
    levels="EEE-",
)
BAD_BEHAVIOR = Rule(
    "bad-behavior",
    "A map's BEHAVIOR is empty or damaged, which crashes Hexen. Scripts compiled for ZDoom do not "
    "run, which is a warning.",
    "Compile the scripts with `acc -h`.",
    allow="passes",
    levels="EEE-",
)
HEXEN_SCRIPT = Rule(
    "hexen-script",
    "Hexen cannot read a line of MAPINFO, SNDINFO, SNDSEQ or ANIMDEFS, and quits with `Script "
    "error`.",
    "Correct the line, or raise the target.",
    allow="passes",
    levels="EEE-",
)

# Checks: Boom and MBF21

UNKNOWN_COLORMAP = Rule(
    "unknown-colormap",
    "The front of a line with special 242 or 260 names no texture, colormap or translucency "
    "table, so dsda-doom quits.",
    "Correct the name, or load the resource WAD.",
    allow="passes",
    levels="--E-",
)
UNTAGGED_SCROLLER = Rule(
    "untagged-scroller",
    "A line with special 1024 to 1026 has no tag, so the engine quits with `is missing a tag` as "
    "the map loads.",
    "Give the line a tag.",
    allow="passes",
    levels="--E-",
)
IDLE_SPECIAL = Rule(
    "idle-special",
    "A special does nothing, because MBF21 lacks it, or it is generalised and has no tag or no "
    "sector behind it.",
    "Correct the special or its tag.",
    allow="passes",
    levels="--W-",
)
BAD_COMPLVL = Rule(
    "bad-complvl",
    "COMPLVL holds more than its one word, even a line end, so the ports ignore it.",
    "Set `complevel` in the recipe, or save only `vanilla`, `boom`, `mbf`, `mbf21` or `id24`.",
    allow="passes",
    levels="--W-",
)
LOW_COMPLVL = Rule(
    "low-complvl",
    "A map's specials, flags or pushers, or a DEHACKED action, need later rules than COMPLVL asks "
    "for.",
    "Raise `complevel`.",
    allow="passes",
    levels="--W-",
)
OTHER_COMPLVL = Rule(
    "other-complvl",
    "A source has a COMPLVL that differs from the recipe's `complevel`, which replaces it.",
    "Change `complevel`, or test that source under it and `exclude` its COMPLVL.",
    allow="spares",
)
BAD_JSON = Rule(
    "bad-json",
    "One of ID24's lumps is not strict JSON, or lacks its `type`, `version`, `metadata` or `data`. "
    "Below `complevel: id24` it is a warning.",
    "Correct the line that the message gives.",
    allow="passes",
    levels="--EW",
)

RULES = {each.name: each for each in globals().values() if isinstance(each, Rule)}
# No longer reported, but a recipe that allows one of these still opens.
RETIRED = ("damaged-picture",)
