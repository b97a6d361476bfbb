"""From a recipe to a file, with the cache and the workers."""
