"""From a WAD to a project."""
