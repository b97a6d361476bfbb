"""Doom- and Hexen-format records to the one model, and back."""
