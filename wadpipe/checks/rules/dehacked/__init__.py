"""Rules about DEHACKED."""
