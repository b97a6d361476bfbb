"""What one lump is, in a few words. Pictures are judged by their headers alone."""

from collections.abc import Callable, Iterable, Sized

from msgspec import Struct

from wadpipe.formats.animated import decode_animated, decode_switches
from wadpipe.formats.audio import midi, mus
from wadpipe.formats.audio.files import whole_wav
from wadpipe.formats.audio.sound import MIN_SAMPLES, PAD, Sound
from wadpipe.formats.audio.speaker import TONES_PER_SECOND, SpeakerSound
from wadpipe.formats.errors import FormatError
from wadpipe.formats.maps.lumps import map_format
from wadpipe.formats.palette.playpal import Playpal
from wadpipe.formats.picture.png import read_png
from wadpipe.formats.scripts.table import DATA_LUMPS
from wadpipe.formats.sniff import audio_format, image_format, picture_header, raw_shape, signature
from wadpipe.formats.text import decode_text
from wadpipe.formats.textures import TEXTURE_LUMPS, decode_pnames
from wadpipe.loaded.archive import Archive
from wadpipe.loaded.images import image_size
from wadpipe.loaded.ranges import PICTURE_RANGES
from wadpipe.model.resource import Resource, kind_of
from wadpipe.model.wording import clock, count

_ART_KINDS = ("sprites", "patches", "graphics", "flats")
_FORMAT_NAMES = {
    "doom": "Doom",
    "hexen": "Hexen",
    "ogg": "Ogg",
    "webp": "WebP",
    "aseprite": "Aseprite",
}
_TABLES: dict[str, tuple[Callable[[bytes], Sized], str]] = {
    "PNAMES": (decode_pnames, "patch name"),
    "ANIMATED": (decode_animated, "animation"),
    "SWITCHES": (decode_switches, "switch pair"),
}


class Details(Struct, frozen=True, omit_defaults=True):
    format: str
    text: str
    width: int | None = None
    height: int | None = None
    offset: tuple[int, int] | None = None
    seconds: float | None = None
    rate: int | None = None


def is_art(resource: Resource) -> bool:
    """Whether its place or content says that it is a picture of some kind."""
    if resource.kind in _ART_KINDS or resource.range in PICTURE_RANGES:
        return True
    if raw_shape(resource.kind, resource.name, resource.data):
        return True
    if resource.kind != "lumps" or resource.name in DATA_LUMPS:
        return False
    found = image_format(resource.data)
    # A TGA has no true mark, so other data can pass for one.
    return resource.path.lower().endswith(".tga") if found == "tga" else found is not None


def section_of(resource: Resource) -> str:
    """The heading that a page puts it under."""
    if kind_of(resource) == "textures" and is_art(resource):
        return "textures"
    if resource.kind not in ("lumps", "colormaps"):
        return resource.kind
    return "graphics" if is_art(resource) else "lumps"


def prepare_art(archive: Archive, resources: Iterable[Resource]) -> None:
    archive.painter.prepare(x.data for x in resources if is_art(x) and x.kind != "flats")


def as_text(data: bytes) -> str | None:
    """The lump as text, if that is what it looks like."""
    body = data.rstrip(b"\0\x1a")
    if not body or body.translate(None, bytes(range(32, 256)) + b"\t\r\n\f"):
        return None
    return decode_text(body)


def played(sound: Sound) -> bytes:
    """The samples that the engine plays: it skips both ends, whether or not they are pads."""
    return sound.samples[PAD:-PAD] if len(sound.samples) >= MIN_SAMPLES else b""


def format_name(name: str) -> str:
    return _FORMAT_NAMES.get(name) or (name.upper() if len(name) <= 4 else name)


def describe(resource: Resource) -> Details:
    if resource.kind == "maps":
        found = map_format(resource.members)
        return Details(found, f"{format_name(found)} format")
    if not resource.data:
        return Details("empty", "empty")
    try:
        if is_art(resource):
            return _art(resource)
        if resource.kind in ("sounds", "music"):
            return _audio(resource)
        return _data(resource)
    except FormatError as cause:
        return Details("unreadable", f"unreadable: {cause}")


def _art(resource: Resource) -> Details:
    data = resource.data
    if shape := raw_shape(resource.kind, resource.name, data):
        return Details("raw", "{} x {}".format(*shape), *shape)
    if (found := signature(data)) == "png":
        png = read_png(data)
        return _picture("png", png.width, png.height, png.offset or (0, 0))
    if image := image_format(data):
        return _picture(image, *image_size(data), (0, 0))
    if found:
        return Details(found, format_name(found))
    if resource.kind == "flats":
        raise FormatError(f"{count(len(data), 'byte')} is not the size of a flat")
    if not (header := picture_header(data)):
        raise FormatError("it has no picture header")
    return _picture("picture", header.width, header.height, (header.left, header.top))


def _picture(found: str, width: int, height: int, offset: tuple[int, int]) -> Details:
    text = f"{width} x {height}"
    if found != "picture":
        text = f"{format_name(found)}, {text}"
    if any(offset):
        text += ", offset {}, {}".format(*offset)
    return Details(found, text, width, height, offset)


def _audio(resource: Resource) -> Details:
    data = resource.data
    if resource.kind == "sounds" and data.startswith(b"\3\0"):
        sound = Sound.decode(data)
        if not sound.rate or not played(sound):
            return Details("sound", f"silent, {sound.rate} Hz", seconds=0.0, rate=sound.rate)
        return _timed("sound", "", len(played(sound)) / sound.rate, sound.rate)
    if resource.kind == "sounds" and data.startswith(b"\0\0"):
        if not resource.name.startswith("DP") and not any(data):
            return Details("sound", "silent", seconds=0.0)
        tones = SpeakerSound.decode(data).tones
        return _timed("speaker", "PC speaker", len(tones) / TONES_PER_SECOND)
    match found := audio_format(data):
        case "mus":
            return _timed("mus", "MUS", mus.Mus.decode(data).tics / mus.TICS_PER_SECOND)
        case "midi" | "rmid":
            song = midi.perform(midi.MidiFile.decode(midi.unwrap(data)), 1000)
            return _timed("midi", "MIDI", song.length / 1000)
        case "wav":
            from wadpipe.convert.audio.recordings import rate_and_frames

            rate, frames = rate_and_frames(whole_wav(data))
            return _timed("wav", "WAV", frames / rate, rate)
    return Details(found, format_name(found)) if found else Details("data", "unknown format")


def _timed(found: str, label: str, seconds: float, rate: int | None = None) -> Details:
    parts = [label, clock(seconds), f"{rate} Hz" if rate else ""]
    return Details(found, ", ".join(filter(None, parts)), seconds=round(seconds, 3), rate=rate)


def _data(resource: Resource) -> Details:
    name, data = resource.name, resource.data
    if name == "PLAYPAL":
        return Details("table", count(len(Playpal.decode(data).palettes), "palette"))
    if name == "COLORMAP" or resource.kind == "colormaps":
        return Details("table", count(len(data) // 256, "light level"))
    if name in _TABLES:
        decode, noun = _TABLES[name]
        return Details("table", count(len(decode(data)), noun))
    if name in TEXTURE_LUMPS:
        if 4 + 4 * (textures := int.from_bytes(data[:4], "little")) > len(data):
            raise FormatError(f"it promises {textures:,} textures in {len(data):,} bytes")
        return Details("table", count(textures, "texture"))
    if found := signature(data):
        return Details(found, format_name(found))
    if (text := as_text(data)) is not None:
        return Details("text", f"text, {count(len(text.splitlines()), 'line')}")
    return Details("data", "data")
