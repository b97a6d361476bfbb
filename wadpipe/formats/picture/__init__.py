"""Pictures: Doom's own format, and PNG."""
