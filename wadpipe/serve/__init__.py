"""`wadpipe serve`: the preview made live, with a few ways to change the project from it."""
