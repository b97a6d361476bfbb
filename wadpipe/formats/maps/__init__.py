"""Maps' lumps and files."""
