VERSION = "0.2.0"

# The distributions whose versions can change a WAD's bytes.
LIBRARIES = ("bracex", "mido", "msgspec", "numpy", "pillow", "pyyaml", "soundfile", "soxr")
