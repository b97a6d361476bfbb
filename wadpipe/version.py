VERSION = "0.1.0"

# The distributions whose versions can change a WAD's bytes.
LIBRARIES = ("mido", "msgspec", "numpy", "pillow", "pyyaml", "soundfile", "soxr")
