"""Reproducible zips, and verifying them."""
