"""Helpers for tests. They share no code with wadpipe, so that they can judge it."""
