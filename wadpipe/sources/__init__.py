"""Folders, files, WADs and PK3s, read as resources."""
