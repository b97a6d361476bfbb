"""Lumps that engines know by name. The text lumps are in formats/scripts/table.py."""

# Each replaces the game's whole table, so wadpipe merges their rows and writes them anew.
TEXTURE_TABLES = ("TEXTURE1", "TEXTURE2", "PNAMES")
TABLES = frozenset({*TEXTURE_TABLES, "ANIMATED", "SWITCHES"})

# One of each colours every map.
COLOUR_TABLES = frozenset({"PLAYPAL", "COLORMAP", "TINTTAB", "TRANMAP", "XLATAB", "FOGMAP"})
RULE_LUMPS = frozenset({"COMPLVL", "OPTIONS"})  # they choose the rules that a port plays by

# Never a picture or a sound, whatever their first bytes suggest.
ENGINE_DATA = (
    TABLES
    | COLOUR_TABLES
    | {"ENDOOM", "GENMIDI", "DMXGUS", "DMXGUSC", "DEMO1", "DEMO2", "DEMO3", "DEMO4"}
)

# What the games call the first texture of TEXTURE1, which is never drawn.
NULL_TEXTURES = ("AASHITTY", "AASTINKY", "BADPATCH", "BLANK")
