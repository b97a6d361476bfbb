"""Lumps that engines know by name. The text lumps are in formats/scripts/table.py."""

# Each replaces the game's whole table, so wadpipe merges their rows and writes them anew.
TEXTURE_TABLES = ("TEXTURE1", "TEXTURE2", "PNAMES")
TABLES = frozenset({*TEXTURE_TABLES, "ANIMATED", "SWITCHES"})

# Never a picture or a sound, whatever their first bytes suggest.
ENGINE_DATA = (
    TABLES
    | {"PLAYPAL", "COLORMAP", "ENDOOM", "GENMIDI", "DMXGUS", "DMXGUSC", "TINTTAB", "TRANMAP"}
    | {"XLATAB", "FOGMAP", "DEMO1", "DEMO2", "DEMO3", "DEMO4"}
)
