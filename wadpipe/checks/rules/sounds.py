"""Rules about sounds and songs."""

import re

from wadpipe.checks import reads
from wadpipe.checks.audionames import audio_names
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import EVERY_FAMILY, Findings, check, choose, violation
from wadpipe.engine.games import doom_lumps
from wadpipe.engine.slots import parse_slot
from wadpipe.formats.audio.midi_loader import loader_fault
from wadpipe.formats.audio.sound import MIN_SAMPLES, Sound
from wadpipe.formats.audio.speaker import SpeakerSound
from wadpipe.formats.errors import FormatError
from wadpipe.formats.sniff import RECORDINGS, loose_kind, signature
from wadpipe.loaded.ranges import OUTSIDE
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin

_PREFIXES = ("DS", "D_", "MUS_")
_DUMMY_BYTES = 4  # the usual way to silence a sound
# Events up to the end mark, each with a delay if its top bit is set. Matching is 20 times as
# fast as decoding, which is left for the scores that fail.
_SCORE = rb"""(?sx)(?:
    [\x10-\x1f] (?:[\0-\x7f]|..) | [\0-\x0f\x20-\x2f] . | [\x40-\x4f] [\0-\x09] .
    | [\x30-\x3f] [\x0a-\x0e]
    | (?: [\x90-\x9f] (?:[\0-\x7f]|..) | [\x80-\x8f\xa0-\xaf] . | [\xc0-\xcf] [\0-\x09] .
        | [\xb0-\xbf] [\x0a-\x0e] ) [\x80-\xff]{0,3} [\0-\x7f]
)*+ [\x60-\x6f\xe0-\xef]"""


@check(reads.others, EVERY_FAMILY)
def audio(mod: CheckedMod) -> Findings:
    sounds, songs = mod.derive(audio_names)
    is_doom = mod.game.family == "doom"
    for name, at in mod.last.items():
        entry = mod.entries[at]
        is_listed = entry.kind in ("sounds", "music")
        if not (is_listed or name[:1] == "D" or not is_doom) or mod.plain(name) is None:
            continue
        is_loose = not entry.kind and mod.ranges[at] == OUTSIDE and name.startswith(_PREFIXES)
        if name in sounds:
            yield from digital(mod, at)
        elif name[:2] == "DP" and f"DS{name[2:]}" in sounds:
            yield from speaker(mod, at)
        elif name in songs or (is_doom and name.startswith(doom_lumps.PORT_SONG_PREFIXES)):
            yield from song(mod, at)
        elif is_listed or (is_loose and loose_kind(name, entry.data) in ("sounds", "music")):
            yield from unused(mod, at)


@check(reads.others)
def opl_intro(mod: CheckedMod) -> Findings:
    at, other = mod.plain("D_INTRO"), mod.last.get("D_INTROA")
    if at is not None and (not mod.whole if other is None else not mod.own[other]):
        yield violation(
            rules.OPL_INTRO,
            "the mod replaces D_INTRO, but not D_INTROA",
            mod.where(at),
            why="with OPL music, Chocolate Doom's default, the title plays the IWAD's song",
            fix="add the song again as D_INTROA",
        )


def digital(mod: CheckedMod, at: int) -> Findings:
    data, where = mod.entries[at].data, mod.where(at)
    if (kind := signature(data)) in RECORDINGS:
        if not mod.entries[at].converted:
            yield violation(
                rules.PORT_SOUND,
                f"the sound is a {str(kind).upper()} file",
                where,
                why="vanilla Doom plays nothing for it, and ports other than ZDoom vary",
                fix="build it from that file in a recipe, which converts it; or choose zdoom",
            )
        return
    if len(data) <= _DUMMY_BYTES or (mod.target.sound_files == "always" and data[:2] != b"\3\0"):
        return  # ZDoom reads more formats than have a signature here
    try:
        sound = Sound.decode(data)
    except FormatError as fault:
        yield _silent(where, f"cannot read the sound: {fault}")
        return
    if len(sound.samples) < MIN_SAMPLES:
        if len(set(sound.samples)) > 1:
            yield violation(
                rules.SHORT_SOUND,
                f"the sound is only {len(sound.samples)} samples long, padding included",
                where,
                why=f"vanilla Doom plays nothing for sounds under {MIN_SAMPLES} samples",
                fix=f"add silence to lengthen it by {MIN_SAMPLES - len(sound.samples)} or more",
            )
    elif not sound.rate and mod.target.sound_files != "always":
        yield _silent(where, "the sound's rate is 0 Hz")


def speaker(mod: CheckedMod, at: int) -> Findings:
    if len(data := mod.entries[at].data) > _DUMMY_BYTES:
        try:
            SpeakerSound.decode(data)
        except FormatError as fault:
            yield _silent(mod.where(at), f"cannot read the PC speaker sound: {fault}")


def _silent(where: Origin, what: str) -> Diagnostic:
    why = "the engine plays nothing for it, or noise"
    return violation(
        rules.BAD_SOUND, what, where, why=why, fix="convert it again from its recording"
    )


def song(mod: CheckedMod, at: int) -> Findings:
    data, where = mod.entries[at].data, mod.where(at)
    if mod.entries[at].converted or len(data) <= _DUMMY_BYTES:
        return
    kind = signature(data)
    if kind not in ("mus", "midi"):
        yield violation(
            rules.PORT_MUSIC,
            "the song is neither MUS nor MIDI" + (f", but {kind.upper()}" if kind else ""),
            where,
            why="vanilla Doom plays only those two, so the level is silent",
            fix=("use a MIDI file", choose(lambda x: x.music_files)),
        )
        return
    limit = mod.target.max_mus_bytes if kind == "mus" else mod.target.max_midi_bytes
    if fault := _mus_fault(data) if kind == "mus" else _midi_fault(mod, data):
        yield violation(
            rules.BAD_MUSIC,
            f"cannot read the song: {fault}",
            where,
            why="the engine refuses the whole song, so the level is silent",
            fix="save it again from a sequencer, as MIDI",
        )
    elif limit and len(data) > limit:
        yield violation(
            rules.LONG_MUSIC,
            f"the song has {len(data):,} bytes, and vanilla Doom plays {limit:,} of {kind.upper()}",
            where,
            why="the level is silent, or the song is cut short",
            fix=("shorten it or thin out its controllers", choose(lambda x: not x.max_midi_bytes)),
        )


def _mus_fault(data: bytes) -> str | None:
    if len(data) >= 16 and re.compile(_SCORE).match(data, int.from_bytes(data[6:8], "little")):
        return None
    from wadpipe.formats.audio.mus import Mus

    try:
        Mus.decode(data)
    except FormatError as fault:
        return str(fault)
    return None


def _midi_fault(mod: CheckedMod, data: bytes) -> str | None:
    if not mod.target.prefers_midi:
        return loader_fault(data)
    # ZDoom forgives all but missing chunks.
    tracks = int.from_bytes(data[10:12])
    if len(data) < 14 or not tracks:
        return "it has no tracks"
    at = 8 + int.from_bytes(data[4:8])
    for number in range(1, tracks + 1):
        if at + 8 > len(data):
            return f"it ends before track {number} of {tracks}"
        at += 8 + int.from_bytes(data[at + 4 : at + 8])
    return None


def unused(mod: CheckedMod, at: int) -> Findings:
    name = mod.names[at]
    # ZDoom's scripts can ask for any lump, from inside compiled code too.
    if mod.target.actor_scripts or name in mod.pnames or (mod.base and name in mod.base.last):
        return
    if "SNDINFO" in mod.game.text_lumps and "SNDINFO" not in mod.last and name[:2] != "D_":
        return  # the IWAD's may name it
    if mod.built and mod.whole and not mod.game.dehacked and parse_slot(name.removeprefix("D_")):
        return  # the build has said why this slot's song is not heard
    stem = name[2:] if name[:2] in ("DS", "DP", "D_") else name
    if stem.encode("latin-1") in mod.script_text:
        return
    is_song = mod.entries[at].kind == "music" or name.startswith(("D_", "MUS_"))
    game = mod.game
    sound = next((game.sound_prefix + x for x in game.sounds()), None)
    example = game.song(game.slot_range[0]) if is_song else sound
    yield violation(
        rules.UNUSED_NAME,
        f"the game has no {'song' if is_song else 'sound'} called {name}",
        mod.where(at),
        why="nothing will play it, unless a patch that is loaded separately names it",
        fix=f"name it after the one that it replaces, such as {example}"
        if example
        else "give it a line in SNDINFO, or name it after the one that it replaces",
    )
