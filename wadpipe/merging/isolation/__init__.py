"""Keeping each source's walls and floors its own, by renaming."""
