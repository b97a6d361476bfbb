"""Lumps that engines know by name."""

# Each replaces the game's whole table, so wadpipe merges their rows and writes them anew.
TEXTURE_TABLES = ("TEXTURE1", "TEXTURE2", "PNAMES")
TABLES = frozenset({*TEXTURE_TABLES, "ANIMATED", "SWITCHES"})

# Ports read every lump of these names, in order, so a merge keeps them all.
CUMULATIVE = frozenset(
    {"DEHACKED", "DECORATE", "ZSCRIPT", "SNDINFO", "SNDSEQ", "MAPINFO", "ZMAPINFO", "EMAPINFO"}
    | {"RMAPINFO", "ANIMDEFS", "TEXTURES", "GLDEFS", "LANGUAGE", "KEYCONF", "LOADACS", "LOCKDEFS"}
    | {"DECALDEF", "TERRAIN", "MODELDEF", "VOXELDEF", "FONTDEFS", "MENUDEF", "CVARINFO", "REVERBS"}
    | {"TEXTCOLO", "TRNSLATE", "MUSINFO", "SECRETS", "ALTHUDCF", "TEAMINFO", "S_SKIN", "HIRESTEX"}
    | {"DOOMDEFS", "GAMEINFO", "GAMECONF", "BRGHTMPS", "DECOHACK", "EDFROOT"}
)

# Text in which a port may find the name of a texture, flat or patch.
SCRIPTS = frozenset(
    {"UMAPINFO", "MAPINFO", "ZMAPINFO", "EMAPINFO", "RMAPINFO", "DMAPINFO", "SKYDEFS", "ANIMDEFS"}
    | {"DEHACKED", "TEXTURES", "SWANTBLS"}
)

# Never a picture or a sound, whatever their first bytes suggest.
DATA_LUMPS = (
    TABLES
    | CUMULATIVE
    | SCRIPTS
    | {"PLAYPAL", "COLORMAP", "ENDOOM", "GENMIDI", "DMXGUS", "DMXGUSC", "TINTTAB", "TRANMAP"}
    | {"XLATAB", "FOGMAP", "DEMO1", "DEMO2", "DEMO3", "DEMO4"}
)
