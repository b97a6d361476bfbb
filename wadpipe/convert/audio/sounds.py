"""Audio files to sound lumps, and tone lists to DP lumps."""

from collections.abc import Iterator

from msgspec import structs

from wadpipe.engine.targets import ZDOOM, Target
from wadpipe.formats.audio.files import (
    check_whole,
    describe,
    recording_format,
    whole_mp3,
    whole_wav,
)
from wadpipe.formats.audio.loops import Loop, sampler_loop, tagged_loop, with_loop
from wadpipe.formats.audio.sound import MAX_RATE, Sound
from wadpipe.formats.audio.speaker import HIGHEST_TONE, parse_tones
from wadpipe.formats.audio.wave import doom_samples, encode_wav
from wadpipe.formats.errors import FormatError
from wadpipe.formats.sniff import RECORDINGS
from wadpipe.formats.wad import Lump
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, error, kept_ignores, setting, unreadable, warning
from wadpipe.model.options import Options, Product, Spec

_ZDOOM_READS = ("wav", "flac", "ogg", "mp3", "voc")
_TUNING = ("rate", "normalize", "pad", "trim")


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
        notes.append(warning(rules.SILENT_TONE, "this sound holds no tones", why=why, fix=fix))
    if (highest := max(sound.tones, default=0)) > HIGHEST_TONE:
        what = f"tone {highest} is above the highest, {HIGHEST_TONE}"
        why = "the engine has no pitch for it, and plays a rest"
        notes.append(
            warning(rules.SILENT_TONE, what, why=why, fix=f"use 1 to {HIGHEST_TONE}, or 0")
        )
    return Product((Lump("", lump),), tuple(notes))


def check_recording(data: bytes, kind: str) -> None:
    """Raise FormatError for a cut or damaged file."""
    check_whole(data, kind)
    if kind in ("wav", "flac", "aiff", "au", "voc"):
        from wadpipe.convert.audio.recordings import check_readable

        check_readable(whole_wav(data) if kind == "wav" else data)


def _convert(data: bytes, spec: Spec) -> Product:
    # A lump's samples can spell any of the marks that lie deep inside other formats.
    if data.startswith(b"\x03\x00"):
        return _from_lump(data, spec)
    kind = recording_format(data)
    if kind is None:
        return _from_rare(data, spec)
    if kind not in RECORDINGS:
        raise FormatError(describe(data))
    whole = whole_wav(data) if kind == "wav" else data
    plain = doom_samples(whole) if kind == "wav" else None
    is_kept = _is_kept(whole, kind, spec)
    if is_kept and kind == "voc":
        check_whole(data, kind)  # ZDoom plays blocks and repeats that libsndfile refuses
    elif not plain:
        check_recording(whole, kind)
    if spec.options.format == "keep":
        notes = (*_keeping_notes(kind, spec.target), *_unused_options(spec))
        return Product((Lump("", data),), notes)
    if is_kept:
        return Product((Lump("", whole),))
    is_reworked = spec.options.normalize or spec.options.trim
    is_unchanged = plain and _rate_for(plain[0], spec) == plain[0] and not is_reworked
    if plain and is_unchanged and not _loop_of(whole, kind, plain[0], spec):
        return Product((_lump(*plain, spec),))
    return _decode(whole, kind, spec)


def _is_kept(data: bytes, kind: str, spec: Spec) -> bool:
    if spec.options.format in ("keep", "doom"):
        return spec.options.format == "keep"
    if kind == "wav" and spec.target.sound_loops and sampler_loop(data):
        return False  # ZDoom reads loop points only from the tags of a FLAC or Ogg file
    is_played = spec.target.sound_files == "always" and kind in _ZDOOM_READS
    return is_played and not spec.deutex and not _is_tuned(spec)


def _from_rare(data: bytes, spec: Spec) -> Product:
    """RF64, Wave64, CAF and the rest, which no port can be relied on to play."""
    from wadpipe.convert.audio.recordings import can_open, check_readable

    if data.startswith(b"BW64"):  # RF64 by its broadcasters' name, which libsndfile lacks
        data = b"RF64" + data[4:]
    if not can_open(data):
        raise FormatError(describe(data))
    check_readable(data)
    if spec.options.format == "keep":
        what, why = "`format: keep` leaves this sound in a rare format", "ports may not play it"
        fix = "remove `format: keep`"
        kept = error if spec.target.sound_files == "never" else warning
        return Product((Lump("", data),), (kept(rules.KEPT_SOUND, what, why=why, fix=fix),))
    return _decode(data, "", spec)


def _is_tuned(spec: Spec) -> bool:
    options = spec.options
    return bool(options.trim) or (options.rate, options.normalize, options.pad) != (None,) * 3


def _keeping_notes(kind: str, target: Target) -> Iterator[Diagnostic]:
    if target.sound_files != "always":
        vanilla = target.sound_files == "never"
        who = "vanilla Doom plays" if vanilla else f"some {target} ports play"
        yield (error if vanilla else warning)(
            rules.KEPT_SOUND,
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
    if spec.options.trim and not sound.audio:  # a placeholder, as IWADs have
        return Product((Lump("", data),))
    if spec.options == Options(trim=True):  # nothing asks for another rate or format
        spec = structs.replace(spec, options=Options(trim=True, format="doom", rate=sound.rate))
    return _convert(encode_wav(sound.rate, sound.audio), spec)


def _rate_for(own: int, spec: Spec) -> int:
    if spec.options.rate:
        return spec.options.rate
    if spec.deutex and own <= MAX_RATE:
        return own
    return min(own, spec.target.max_rate)


def _loop_of(data: bytes, kind: str, rate: int, spec: Spec) -> Loop | None:
    if not spec.target.sound_loops:
        return None
    if kind == "wav" and not spec.deutex:
        return sampler_loop(data)
    return tagged_loop(data, rate) if kind in ("flac", "ogg") else None


def _decode(data: bytes, kind: str, spec: Spec) -> Product:
    """A DS lump, unless the target plays something that loses less."""
    from wadpipe.convert.audio.recordings import encode_flac, rate_and_frames, render, trimmed

    data = whole_mp3(data) if kind == "mp3" else data
    own_rate, _ = rate_and_frames(data)
    rate, loop = _rate_for(own_rate, spec), _loop_of(data, kind, own_rate, spec)
    is_lump = spec.target.sound_files != "always" or spec.options.format == "doom"
    if not loop and (spec.deutex or spec.options.pad is not None):
        is_lump = True
    pcm, notes = render(data, rate, 8 if is_lump else 16, bool(spec.options.normalize))
    loop = loop and loop.resampled(own_rate, rate)
    if spec.options.trim:
        pcm, loop = (trimmed(pcm, None)[0], loop) if is_lump else trimmed(pcm, loop)
    if is_lump:
        return Product((_lump(rate, pcm.samples, spec),), (*notes, _loop_lost()) if loop else notes)
    file = with_loop(encode_flac(pcm), loop) if loop and pcm.samples else encode_wav(*pcm)
    return Product((Lump("", file),), notes)


def _loop_lost() -> Diagnostic:
    return warning(
        rules.SOUND_LOOP_LOST,
        "this sound has loop points, and `format: doom` drops them",
        why="Doom's own sound format cannot hold them, so the whole sound repeats",
        fix="remove `format: doom`",
    )


def _lump(rate: int, audio: bytes, spec: Spec) -> Lump:
    pad = not spec.deutex if spec.options.pad is None else spec.options.pad
    return Lump("", (Sound.pad(rate, audio) if pad else Sound(rate, audio)).encode())
