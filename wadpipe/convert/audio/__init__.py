"""Audio files to sounds and songs, and back."""
