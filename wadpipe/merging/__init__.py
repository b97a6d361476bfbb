"""Layers of resources, folded into one mod."""
