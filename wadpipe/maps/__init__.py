"""Map formats, nodes, blockmap, reject and Wolfenstein import."""
