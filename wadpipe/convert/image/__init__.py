"""Image files to pictures and flats, and back."""
