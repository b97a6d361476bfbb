"""A merged mod as ordered lumps and markers."""
