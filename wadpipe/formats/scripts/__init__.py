"""Text that engines and tools read."""
