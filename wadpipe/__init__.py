"""A compiler and linker for Doom mods."""
