"""Reading palettes, and matching colours to them."""
