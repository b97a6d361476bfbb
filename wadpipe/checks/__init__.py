"""Rules that predict what an engine does with a directory of lumps."""
