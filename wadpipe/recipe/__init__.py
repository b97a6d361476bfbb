"""Recipes: the schema, the YAML loader and the wadinfo.txt reader."""
