"""The one model of loaded WADs: their ranges, kinds, textures, sprites and animations."""
