"""Songs to music lumps: MIDI becomes MUS if that loses nothing, and the rest passes through."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from wadpipe.convert.audio.sounds import check_recording
from wadpipe.engine.targets import first_target
from wadpipe.formats.audio import midi
from wadpipe.formats.audio.files import describe, recording_format
from wadpipe.formats.audio.midi_loader import loader_fault
from wadpipe.formats.errors import FormatError, LimitError
from wadpipe.formats.wad import Lump
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, error, note, setting, unreadable, warning
from wadpipe.model.options import Product, Spec

if TYPE_CHECKING:
    from wadpipe.convert.audio.arrange import Arrangement

_HOPELESS_BYTES = 2**22  # not worth reading event by event to learn that it does not fit MUS
_LONG_SILENCE = 10  # seconds
_PORT_FORMATS = ("ogg", "mp3", "flac", "wav", "aiff", "module", "chiptune", "sequence")


def convert_music(data: bytes, spec: Spec) -> Product:
    """A music lump from a song in any format."""
    try:
        match recording_format(data):
            case "midi" | "rmid":
                return _from_midi(midi.unwrap(data), spec)
            case "mus":
                from wadpipe.formats.audio.mus import Mus

                Mus.decode(data)
                return Product((Lump("", data),))
            case str(kind) if kind in _PORT_FORMATS:
                check_recording(data, kind)
                return Product((Lump("", data),), tuple(_port_format_notes(data, spec)))
        raise FormatError(describe(data))
    except FormatError as cause:
        fix = ("export it again as a MIDI file", "name it .lmp in a mod to store it unchecked")
        return Product(notes=(unreadable("this song", cause, fix=fix),))


def _port_format_notes(data: bytes, spec: Spec) -> Iterator[Diagnostic]:
    if not spec.target.music_files:
        lowest = first_target(lambda x: x.music_files)
        yield error(
            rules.SONG_FORMAT,
            f"this song is neither MIDI nor MUS: {describe(data)}",
            why="vanilla Doom plays only those two, and the level would be silent",
            fix=("use a MIDI file", setting("target", lowest, "or higher")),
        )


def _from_midi(data: bytes, spec: Spec) -> Product:
    file = midi.MidiFile.decode(data)
    asked = spec.options.format
    if asked == "keep" or (asked != "doom" and spec.deutex):
        return _as_midi(data, file.flaws, spec)
    if asked != "doom" and spec.target.prefers_midi:
        return _as_midi(file.encode() if file.flaws else data, (), spec)
    if len(data) > _HOPELESS_BYTES:
        return _too_large_for_mus(data, file, spec, "it is many times the size that fits")
    from wadpipe.convert.audio.arrange import arrange
    from wadpipe.formats.audio.mus import TICS_PER_SECOND

    performance = midi.perform(file, TICS_PER_SECOND)
    # A song that the engines refuse as MIDI is better off as MUS than silent.
    as_midi = _loadable(data, file) if _may_stay_midi(spec) else None
    try:
        arrangement = arrange(performance, exactly=as_midi is not None)
        if arrangement is None:
            return _as_midi(as_midi or data, (), spec)
        lump = arrangement.song.encode()
    except LimitError as cause:
        return _too_large_for_mus(data, file, spec, str(cause))
    why = "it was read as a player would read it, but part of it may be missing or wrong"
    notes = (
        *_flaw_notes(performance.flaws, why),
        *_losses(arrangement, TICS_PER_SECOND),
    )
    return Product((Lump("", lump),), notes)


def _may_stay_midi(spec: Spec) -> bool:
    """Vanilla's usual synthesiser, the OPL chip, ignores all that MUS leaves out."""
    return spec.target.music_files and spec.options.format != "doom"


def _loadable(data: bytes, file: midi.MidiFile) -> bytes | None:
    """Mended, if the strict loader of the engines below ZDoom needs that. None if it cannot be."""
    if not loader_fault(data):
        return data
    mended = file.encode()
    return None if loader_fault(mended) else mended


def _too_large_for_mus(data: bytes, file: midi.MidiFile, spec: Spec, overflow: str) -> Product:
    loadable = _loadable(data, file)
    if loadable is None and not spec.target.prefers_midi:
        fault = loader_fault(data)
        raise FormatError(f"it is too large for MUS, and the engine refuses it as MIDI: {fault}")
    return _as_midi(loadable or data, (), spec, overflow)


def _as_midi(data: bytes, flaws: Sequence[str], spec: Spec, overflow: str = "") -> Product:
    """The song left as MIDI. `overflow` says why it is not MUS, where MUS was wanted."""
    notes = list(_flaw_notes(flaws, "it is stored as it is, and a strict engine may not play it"))
    shrink = "shorten it, or thin out its pitch bends and controller sweeps"
    if (limit := spec.target.max_midi_bytes) and len(data) > limit:
        what = f"this song is {len(data):,} bytes as MIDI"
        notes.append(
            error(
                rules.SONG_TOO_LARGE,
                f"{what}, and too large for MUS: {overflow}" if overflow else what,
                why=f"vanilla Doom plays MIDI only under {limit + 1:,} bytes",
                fix=(
                    shrink if overflow else setting("format", "doom", "to make it MUS"),
                    setting("target", first_target(lambda x: not x.max_midi_bytes)),
                ),
            )
        )
    elif overflow and not _may_stay_midi(spec):
        notes.append(
            warning(
                rules.SONG_STAYS_MIDI,
                f"this song is too large for MUS: {overflow}",
                why=f"it is stored as MIDI, which {spec.target} engines also play",
                fix=(shrink, setting("format", "keep", "to accept MIDI")),
            )
        )
    return Product((Lump("", data),), tuple(notes))


def _flaw_notes(flaws: Sequence[str], why: str) -> Iterator[Diagnostic]:
    if flaws:
        more = f", and {len(flaws) - 3} more faults" if len(flaws) > 3 else ""
        what = f"this MIDI file is malformed: {'; '.join(flaws[:3])}{more}"
        yield warning(rules.MALFORMED_MIDI, what, why=why, fix="save it again from a sequencer")


def _losses(arrangement: "Arrangement", clock: int) -> Iterator[Diagnostic]:
    keep = setting("format", "keep", "to store the song as MIDI")
    if arrangement.loops:
        why = "MUS cannot hold them, so the whole song repeats, even in ports that would obey them"
        yield warning(rules.MIDI_LOOP_LOST, "this song has loop points", why=why, fix=keep)
    if arrangement.dropped:
        listed = ", ".join(f"{name} ({n:,})" for name, n in sorted(arrangement.dropped.items()))
        why = "these events were left out; every note is kept"
        yield note(rules.MIDI_EVENTS_DROPPED, f"MUS cannot hold {listed}", why=why, fix=keep)
    if arrangement.widest_bend:
        yield warning(
            rules.WIDE_PITCH_BEND,
            f"this song bends notes by up to {arrangement.widest_bend:.3g} semitones",
            why="MUS bends by 2 at most, so wider bends stop there",
            fix=("narrow the bends", keep),
        )
    if arrangement.held:
        yield note(
            rules.HELD_NOTES,
            f"this song never ends {arrangement.held:,} of its notes",
            why="they would drone on when it loops, so they now stop at its end",
            fix="end them in a sequencer, if they should stop sooner",
        )
    silence = (arrangement.song.tics - arrangement.last_sound) // clock
    if arrangement.last_sound and silence >= _LONG_SILENCE:
        yield warning(
            rules.SILENT_TAIL,
            f"this song runs on for {silence:,} seconds after its last note",
            why="the level is silent for that long each time that the song loops",
            fix="delete the stray events after the last note, or move the end marker",
        )
