"""Facts about the engines, as data."""
