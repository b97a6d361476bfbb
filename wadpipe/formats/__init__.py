"""Bytes to values and back, one module a format. Nothing here opens a file."""
