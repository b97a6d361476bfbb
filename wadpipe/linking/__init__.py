"""The linker: layers of resources, folded into one mod."""
