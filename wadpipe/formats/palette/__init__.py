"""Palettes and light tables."""
