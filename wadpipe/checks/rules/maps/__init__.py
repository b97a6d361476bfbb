"""The rules about maps."""
