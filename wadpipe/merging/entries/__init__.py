"""`levels`: entries that each bring one map, and the rows that name and chain the maps."""
