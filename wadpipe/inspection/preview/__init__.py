"""Showing a WAD's contents on a page."""
