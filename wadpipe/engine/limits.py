"""The most that wadpipe will read. Each limit is far above real use; docs/limits.md lists them."""

MAX_WAD_BYTES = 2**32 - 1
MAX_LUMPS = 1_000_000
MAX_FILE_BYTES = 2**30
MAX_MEDIA_BYTES = 160 * 2**20  # an image, a sound or a song
MAX_MAP_FILE_BYTES = 2**29
MAX_DEMO_BYTES = 2**26  # which last for days
MAX_TEXT_BYTES = 2**24
MAX_ACS_INCLUDES = 100_000  # of one library, counting a file each time that it is included
MAX_IMAGE_PIXELS = 8192 * 4096
MAX_SIDE = 32767  # all that a picture's header holds
MAX_PICTURES = 4096  # from one file: its frames, its cells, or the names in one pair of braces
MAX_BRACES_TEXT = 400  # characters in a name with braces
MAX_FRAME_PIXELS = 2**27  # of all the frames that are taken from one file, with their layers
MAX_IMAGE_CHUNKS = 2**18
MAX_GIF_PIECES = 2**20  # of one block, each of up to 255 bytes
MAX_LAYER_DEPTH = 64  # groups within groups, in an Aseprite file
MAX_SOUND_SAMPLES = 2**26  # all channels together: over 11 minutes of 48 kHz stereo
MAX_RECIPE_BYTES = 2**22
MAX_RECIPE_DEPTH = 32
MAX_RECIPE_VALUES = 500_000  # counted with every alias expanded
MAX_ARCHIVE_DEPTH = 8  # WADs and zips within each other, as a release is searched
MAX_MERGE_STEPS = 50_000  # that WadMerge scripts copy from one buffer or WAD to another
MAX_OUTPUT_DEPTH = 900  # folders in a path: Python makes them by recursion
MAX_MISTAKES = 1000  # in a recipe or a definition file, after which the rest is not looked at

# Archives and overlapping WAD entries unpack to more than their file's size. Up to the floor any
# ratio is fine; beyond it, a ratio that real data never reaches is taken for a bomb.
EXPANSION_FLOOR = 2**28
MAX_EXPANSION = 20
