"""`wadpipe test`: put a mod to the real engines, with no window."""
