"""One file to another, with no recipe."""
