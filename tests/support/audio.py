"""Make and read sounds and songs the plain way."""

import io
import random
import struct

import numpy as np
import soundfile

from support import engine, judges

END = b"\x00\xff\x2f\x00"


def chunk(name, body):
    return name + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)


def riff(kind, *parts):
    body = kind + b"".join(parts)
    return b"RIFF" + struct.pack("<I", len(body)) + body


def wav8(samples, rate=11025, before=b"", after=b""):
    form = chunk(b"fmt ", struct.pack("<HHIIHH", 1, 1, rate, rate, 1, 8))
    return riff(b"WAVE", before, form, chunk(b"data", samples), after)


def sine(hertz, rate, seconds=0.5, level=0.5):
    return level * np.sin(2 * np.pi * hertz * np.arange(int(rate * seconds)) / rate)


def recording(samples, rate, container="WAV", subtype=None):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, subtype, format=container)
    return file.getvalue()


def read_sound(lump):
    """(rate, the samples that the engine plays, from -1 to 1)."""
    kind, rate, count = struct.unpack_from("<HHI", lump)
    assert (kind, count) == (3, len(lump) - 8)
    return rate, (np.frombuffer(lump[24:-16], np.uint8) - 128.0) / 128


def pitch(samples, rate):
    spectrum = np.abs(np.fft.rfft((samples - samples.mean()) * np.hanning(len(samples))))
    return spectrum.argmax() * rate / len(samples)


def midi_file(*tracks, division=70, kind=1, end=END):
    """Tracks are hex. At the default division and tempo, one tick is one MUS tic."""
    bodies = [bytes.fromhex(track) + end for track in tracks]
    header = b"MThd" + struct.pack(">IHHH", 6, kind, len(tracks), division)
    return header + b"".join(b"MTrk" + struct.pack(">I", len(body)) + body for body in bodies)


def read_mus(lump):
    """([(tic, channel, event type, *operands)], length), a note's volume always filled in."""
    assert lump[:4] == b"MUS\x1a"
    size, start = struct.unpack_from("<HH", lump, 4)
    assert start + size == len(lump)
    stream, events, volumes, tic = iter(lump[start:]), [], {}, 0
    while (head := next(stream)) & 0x70 != 0x60:
        channel, kind, operands = head & 15, head >> 4 & 7, [next(stream)]
        if kind == 1:
            if operands[0] > 127:
                volumes[channel] = next(stream)
            operands = [operands[0] % 128, volumes[channel]]
        elif kind == 4:
            operands.append(next(stream))
        events.append((tic, channel, kind, *operands))
        delay, more = 0, head > 127
        while more:
            more, low = divmod(next(stream), 128)
            delay = delay * 128 + low
        tic += delay
    return events, tic


def damaged(data, count, seed=1):
    """Copies of `data`, cut or with a few bytes changed, mostly near the start."""
    chance = random.Random(seed)
    for _ in range(count):
        copy = bytearray(data)
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(min(len(copy), chance.choice((64, len(copy)))))
            copy[at] = chance.choice((0, 1, 127, 128, 255, chance.randrange(256)))
        yield bytes(copy[: chance.randrange(len(copy))] if chance.random() < 0.3 else copy)


def hear_music(wad, tics):
    """What Chocolate Doom's OPL emulation plays in MAP01, as mono samples at 44,100 Hz."""
    command = [judges.program("chocolate-doom"), "-iwad", judges.iwad(), "-file", wad]
    command += ["-config", "a.cfg", "-extraconfig", "b.cfg", "-nogui", "-nosfx"]
    files = {
        "a.cfg": b"show_endoom 0\nsnd_musicdevice 3\nmusic_volume 15\n",
        "b.cfg": engine._EXTRA.encode(),
        "t.lmp": engine.demo(engine.IDLE * tics),
    }
    env = {"SDL_AUDIODRIVER": "disk", "SDL_DISKAUDIOFILE": "a.raw"}
    status, run = engine._run([*command, "-playdemo", "t.lmp"], files, env, 0)
    assert status == 0, run.output
    return run.audio.mean(axis=1)
