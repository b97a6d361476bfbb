"""Mac Wolfenstein 3D levels as Doom II maps."""
