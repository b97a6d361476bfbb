"""Sound and music lumps to files that other programs open. All raise FormatError."""

import io
from typing import Any

from wadpipe.formats.audio import midi, mus
from wadpipe.formats.audio.mus import Mus, MusEvent
from wadpipe.formats.audio.sound import Sound
from wadpipe.formats.audio.speaker import SpeakerSound
from wadpipe.formats.audio.wave import encode_wav

_NOTES_OFF = 123


def sound_to_wav(lump: bytes) -> bytes:
    """An 8-bit WAV of a DS lump, without its pads.

    Unless `Sound.padded`, every sample is kept, and `pad: false` gives the same lump back.
    """
    sound = Sound.decode(lump)
    return encode_wav(sound.rate, sound.audio)


def speaker_to_text(lump: bytes) -> str:
    """A DP lump as one tone a line."""
    return "".join(f"{tone}\n" for tone in SpeakerSound.decode(lump).tones)


def mus_to_midi(lump: bytes) -> bytes:
    """A type 0 MIDI file with one tick to each MUS tic."""
    import mido

    song = Mus.decode(lump)
    track = mido.MidiTrack([mido.MetaMessage("set_tempo", tempo=500_000)])
    # Some songs end with a note held, which would drone through the next loop.
    for channel in sorted({_channel(event) for event in song.events}):
        track.append(mido.Message("control_change", channel=channel, control=_NOTES_OFF))
    tic = 0
    for event in song.events:
        kind, fields = _message(event)
        track.append(mido.Message(kind, channel=_channel(event), time=event.tic - tic, **fields))
        tic = event.tic
    track.append(mido.MetaMessage("end_of_track", time=song.tics - tic))
    file = io.BytesIO()
    mido.MidiFile(type=0, ticks_per_beat=mus.TICS_PER_SECOND // 2, tracks=[track]).save(file=file)
    return file.getvalue()


def _channel(event: MusEvent) -> int:
    if event.channel == mus.PERCUSSION:
        return midi.PERCUSSION
    return event.channel + (event.channel >= midi.PERCUSSION)


def _message(event: MusEvent) -> tuple[str, dict[str, Any]]:
    match event.kind:
        case "on" | "off":
            return f"note_{event.kind}", {"note": event.number, "velocity": event.value}
        case "bend":
            return "pitchwheel", {"pitch": (event.value - 128) * 64}
        case "system":
            return "control_change", {"control": mus.SYSTEM[event.number]}
        case _ if event.number == 0:
            return "program_change", {"program": event.value}
    return "control_change", {"control": mus.CONTROLLERS[event.number], "value": event.value}
