"""Sounds, songs and instrument banks."""
