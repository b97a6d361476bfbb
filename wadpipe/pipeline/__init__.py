"""Whole jobs (build, extract, release), with the cache and the workers."""
