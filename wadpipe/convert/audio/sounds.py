"""Audio files to DS lumps, and tone lists to DP lumps."""

from collections.abc import Iterator

from wadpipe.engine.targets import ZDOOM, Target
from wadpipe.formats.audio.files import check_whole, describe, recording_format, with_length
from wadpipe.formats.audio.sound import MAX_RATE, Sound, check_length
from wadpipe.formats.audio.speaker import HIGHEST_TONE, parse_tones
from wadpipe.formats.audio.wave import Wave, decode_voc
from wadpipe.formats.errors import FormatError
from wadpipe.formats.sniff import RECORDINGS
from wadpipe.formats.wad import Lump
from wadpipe.model.diagnostic import Diagnostic, error, kept_ignores, setting, unreadable, warning
from wadpipe.model.options import Product, Spec

_ZDOOM_READS = ("wav", "flac", "ogg", "mp3")
_TUNING = ("rate", "normalize", "pad")


def convert_sound(data: bytes, spec: Spec) -> Product:
    """A DS lump from any audio file, or the file itself where it is to be kept."""
    try:
        return _convert(data, spec)
    except FormatError as cause:
        fix = "export it again as WAV, FLAC, Ogg, MP3 or AIFF"
        return Product(notes=(unreadable("this sound", cause, fix=fix),))


def convert_speaker(data: bytes, spec: Spec) -> Product:
    """A DP lump from text with one tone a line."""
    try:
        sound = parse_tones(data)
        # DeuTex extracts a silent lump as an empty file.
        if not sound.tones and not spec.deutex:
            raise FormatError("it holds no tones")
        lump = sound.encode()
    except FormatError as cause:
        fix = f"write one number a line: 1 to {HIGHEST_TONE} for a tone, 0 for a rest"
        return Product(notes=(unreadable("this PC speaker sound", cause, fix=fix),))
    notes = []
    if not sound.tones:
        why = "DeuTex takes an empty file for a silent sound, but a failed export leaves one too"
        fix = "if silence is meant, write one rest: 0"
        notes.append(warning("silent-tone", "this sound holds no tones", why=why, fix=fix))
    if (highest := max(sound.tones, default=0)) > HIGHEST_TONE:
        what = f"tone {highest} is above the highest, {HIGHEST_TONE}"
        why = "the engine has no pitch for it, and plays a rest"
        notes.append(warning("silent-tone", what, why=why, fix=f"use 1 to {HIGHEST_TONE}, or 0"))
    return Product((Lump("", lump),), tuple(notes))


def check_recording(data: bytes, kind: str) -> None:
    """Raise FormatError for a cut file that is about to be stored without being decoded."""
    check_whole(data, kind)
    if kind in ("flac", "aiff", "au"):
        from wadpipe.convert.audio.recordings import check_not_cut

        check_not_cut(data)


def _convert(data: bytes, spec: Spec) -> Product:
    # A lump's samples can spell any of the marks that lie deep inside other formats.
    if data.startswith(b"\x03\x00"):
        return _from_lump(data, spec)
    kind = recording_format(data)
    if kind is None:
        return _from_rare(data, spec)
    if kind not in RECORDINGS:
        raise FormatError(describe(data))
    if spec.options.format == "keep":
        check_recording(data, kind)
        return Product(
            (Lump("", data),), (*_keeping_notes(kind, spec.target), *_unused_options(spec))
        )
    wave = Wave.decode(data) if kind == "wav" else decode_voc(data) if kind == "voc" else None
    must_convert = spec.options.format == "doom" or spec.deutex or _is_tuned(spec)
    if spec.target.sound_files == "always" and kind in _ZDOOM_READS and not must_convert:
        check_recording(data, kind)
        return Product((Lump("", wave.encode() if wave and wave.streamed else data),))
    if wave:
        product = _from_wave(wave, spec)
    else:
        check_recording(data, kind)
        product = _decode([with_length(data) if kind == "mp3" else data], spec)
    if spec.target.sound_loops:
        return _looped(product, data, kind, wave, spec)
    if wave and wave.repeat:
        raise FormatError("this VOC file repeats a passage, which a Doom sound cannot")
    return product


def _looped(product: Product, data: bytes, kind: str, wave: Wave | None, spec: Spec) -> Product:
    """A sound with loop points becomes FLAC, as a DS lump has no place for them."""
    from wadpipe.formats.audio.loops import Loop, sampler_loop, tagged_loop, with_loop

    if wave:
        own_rate, loop = wave.rate, Loop(*wave.repeat) if wave.repeat else None
        if kind == "wav" and not spec.deutex:
            loop = sampler_loop(data)
    elif kind in ("flac", "ogg"):
        from wadpipe.convert.audio.recordings import rate_of

        own_rate = rate_of([data])
        loop = tagged_loop(data, own_rate)
    else:
        return product
    sound = Sound.decode(product.lumps[0].data)
    if loop is None or not sound.samples:
        return product
    if spec.options.format == "doom":
        lost = warning(
            "sound-loop-lost",
            "this sound has loop points, and `format: doom` drops them",
            why="Doom's own sound format cannot hold them, so the whole sound repeats",
            fix="remove `format: doom`",
        )
        return Product(product.lumps, (*product.notes, lost))
    from wadpipe.convert.audio.recordings import encode_flac

    audio = sound.audio if _is_padded(spec) else sound.samples
    flac = with_loop(encode_flac(sound.rate, audio), loop.resampled(own_rate, sound.rate))
    return Product((Lump("", flac),), product.notes)


def _from_rare(data: bytes, spec: Spec) -> Product:
    """RF64, Wave64, CAF and the rest, which no port can be relied on to play."""
    from wadpipe.convert.audio.recordings import can_open, check_not_cut

    if data.startswith(b"BW64"):  # RF64 by its broadcasters' name, which libsndfile lacks
        data = b"RF64" + data[4:]
    if not can_open(data):
        raise FormatError(describe(data))
    check_not_cut(data)
    if spec.options.format == "keep":
        what, why = "`format: keep` leaves this sound in a rare format", "ports may not play it"
        fix = "remove `format: keep`"
        kept = error if spec.target.sound_files == "never" else warning
        return Product((Lump("", data),), (kept("kept-sound", what, why=why, fix=fix),))
    return _decode([data], spec)


def _is_tuned(spec: Spec) -> bool:
    return any(getattr(spec.options, option) is not None for option in _TUNING)


def _keeping_notes(kind: str, target: Target) -> Iterator[Diagnostic]:
    if target.sound_files != "always":
        vanilla = target.sound_files == "never"
        who = "vanilla Doom plays" if vanilla else f"some {target} ports play"
        yield (error if vanilla else warning)(
            "kept-sound",
            f"`format: keep` leaves this sound as {kind.upper()}",
            why=f"{who} only Doom's own sound format, and silence for any other",
            fix=("remove `format: keep`", setting("target", ZDOOM)),
        )


def _unused_options(spec: Spec) -> list[Diagnostic]:
    return [kept_ignores("a sound", option) for option in _TUNING if getattr(spec.options, option)]


def _from_lump(data: bytes, spec: Spec) -> Product:
    """A DS lump saved under an audio file's name, as lump editors often do."""
    sound = Sound.decode(data)
    if spec.options.format == "keep" or not _is_tuned(spec):
        return Product((Lump("", data),), tuple(_unused_options(spec)))
    return _from_wave(Wave.of(sound.audio, sound.rate), spec)


def _rate_for(own: int, spec: Spec) -> int:
    if spec.options.rate:
        return spec.options.rate
    if spec.deutex and own <= MAX_RATE:
        return own
    return min(own, spec.target.max_rate)


def _from_wave(wave: Wave, spec: Spec) -> Product:
    untouched = _rate_for(wave.rate, spec) == wave.rate and not spec.options.normalize
    if not (wave.is_doom_pcm and untouched):
        return _decode(wave.parts(), spec)
    check_length(len(wave.body))
    return Product((_lump(wave.rate, bytes(wave.body), spec),))


def _decode(parts: list[bytes | memoryview], spec: Spec) -> Product:
    from wadpipe.convert.audio.recordings import render

    normalize = bool(spec.options.normalize)
    rate, audio, notes = render(parts, lambda own: _rate_for(own, spec), normalize)
    return Product((_lump(rate, audio, spec),), tuple(notes))


def _is_padded(spec: Spec) -> bool:
    return not spec.deutex if spec.options.pad is None else spec.options.pad


def _lump(rate: int, audio: bytes, spec: Spec) -> Lump:
    return Lump("", (Sound.pad(rate, audio) if _is_padded(spec) else Sound(rate, audio)).encode())
