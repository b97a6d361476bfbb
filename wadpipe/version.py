VERSION = "0.2.0"

# The distributions whose versions can change a WAD's bytes.
LIBRARIES = ("mido", "msgspec", "numpy", "pillow", "pyyaml", "soundfile", "soxr")
