"""Images, audio and MIDI to Doom values, and back."""
