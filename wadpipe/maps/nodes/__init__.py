"""What a node builder writes: nodes, BLOCKMAP and REJECT."""
