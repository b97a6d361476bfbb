"""The values that the stages of the pipeline hand each other."""
