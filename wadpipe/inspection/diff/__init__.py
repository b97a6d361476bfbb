"""Comparing two WADs by meaning."""
