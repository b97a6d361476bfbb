"""Showing a WAD's archive on a page."""
