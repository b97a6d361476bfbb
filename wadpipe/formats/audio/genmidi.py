"""GENMIDI: the instruments for Adlib and Sound Blaster music."""

import struct
from typing import Self

from msgspec import Struct, structs

from wadpipe.formats.errors import FormatError

MAGIC = b"#OPL_II#"
INSTRUMENTS = 175  # General MIDI's 128, then drum notes 35 to 81

_VOICE = struct.Struct("<6sB6sBh")
_RECORD = struct.Struct("<HBB16s16s")
_NAME_BYTES = 32
_NAMES_AT = len(MAGIC) + INSTRUMENTS * _RECORD.size
GENMIDI_BYTES = _NAMES_AT + INSTRUMENTS * _NAME_BYTES


class Operator(Struct, frozen=True, gc=False):
    """Values for the OPL chip's registers."""

    tremolo: int  # with vibrato, sustain and the frequency multiple
    attack: int  # and decay
    sustain: int  # and release
    waveform: int
    key_scale: int
    level: int


class Voice(Struct, frozen=True, gc=False):
    modulator: Operator
    feedback: int
    carrier: Operator
    spare: int
    note_offset: int


class Instrument(Struct, frozen=True, gc=False):
    name: str
    flags: int  # 1: always plays `fixed_note`; 4: uses both voices
    fine_tune: int  # of the second voice; 128 is in tune
    fixed_note: int
    voices: tuple[Voice, Voice]


class Genmidi(Struct, frozen=True):
    """`#OPL_II#` | 175 records of 36 bytes | 175 names of 32 bytes."""

    instruments: tuple[Instrument, ...]

    @classmethod
    def decode(cls, lump: bytes) -> Self:
        if not lump.startswith(MAGIC):
            raise FormatError(f"expected it to start with {MAGIC.decode()}, not {lump[:8]!r}")
        if len(lump) < GENMIDI_BYTES:
            raise FormatError(
                f"{INSTRUMENTS} instruments take {GENMIDI_BYTES:,} bytes, but it has {len(lump):,}"
            )
        return cls(tuple(_instrument(lump, number) for number in range(INSTRUMENTS)))

    def encode(self) -> bytes:
        if (count := len(self.instruments)) != INSTRUMENTS:
            raise FormatError(f"GENMIDI holds {INSTRUMENTS} instruments, not {count}")
        return b"".join([MAGIC, *map(_record, self.instruments), *map(_name, self.instruments)])


def _instrument(lump: bytes, number: int) -> Instrument:
    flags, tune, note, *voices = _RECORD.unpack_from(lump, len(MAGIC) + number * _RECORD.size)
    name = lump[_NAMES_AT + number * _NAME_BYTES :][:_NAME_BYTES].partition(b"\0")[0]
    first, second = (
        Voice(Operator(*modulator), feedback, Operator(*carrier), spare, offset)
        for modulator, feedback, carrier, spare, offset in map(_VOICE.unpack, voices)
    )
    return Instrument(name.decode("latin-1"), flags, tune, note, (first, second))


def _record(instrument: Instrument) -> bytes:
    try:
        voices = [_voice(voice) for voice in instrument.voices]
        return _RECORD.pack(instrument.flags, instrument.fine_tune, instrument.fixed_note, *voices)
    except (struct.error, ValueError) as cause:
        raise FormatError(f"a value of {instrument.name!r} does not fit: {cause}") from None


def _voice(voice: Voice) -> bytes:
    modulator, carrier = (bytes(structs.astuple(x)) for x in (voice.modulator, voice.carrier))
    return _VOICE.pack(modulator, voice.feedback, carrier, voice.spare, voice.note_offset)


def _name(instrument: Instrument) -> bytes:
    name = instrument.name
    if len(name) > _NAME_BYTES or max(name, default="") > "\xff":
        raise FormatError(f"the name {name!r} is not {_NAME_BYTES} Latin-1 characters or fewer")
    return name.encode("latin-1").ljust(_NAME_BYTES, b"\0")
