"""Memory does not follow the number of pictures, nor a sound's decoded size."""

import struct
import tracemalloc

import numpy as np
import pytest
import soxr

import wadpipe
from support.audio import recording
from support.projects import png
from support.wads import ranged, solid, texture_lumps, write_wad
from wadpipe.convert.audio import recordings
from wadpipe.convert.audio.sounds import convert_sound
from wadpipe.convert.image.export_image import picture_png
from wadpipe.engine import limits
from wadpipe.engine.targets import VANILLA, ZDOOM
from wadpipe.formats.wad import Wad
from wadpipe.inspection.diff.compare import compare
from wadpipe.inspection.diff.page import diff_page
from wadpipe.inspection.preview.page import preview_page
from wadpipe.loaded import compose
from wadpipe.loaded.archive import Archive
from wadpipe.model.options import Options, Spec

SIDE = 1024


def peak(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def sparse(colour):
    start = 8 + 4 * SIDE
    table = struct.pack(f"<4h{SIDE}i", SIDE, SIDE, 0, 0, start, *[start + 5] * (SIDE - 1))
    return table + bytes([0, 1, colour, colour, colour, 255])


def sparse_png(colour):
    return picture_png(wadpipe.Picture.decode(sparse(colour)), bytes(range(256)) * 3)


def patched(path, patches):
    """A WAD of the patches, and of one texture that uses them all."""
    lumps = [(f"P{at}", data) for at, data in enumerate(patches)]
    table = texture_lumps({"ALL": (8, 8, [(name, at, 0) for at, (name, _) in enumerate(lumps)])})
    write_wad(path, table + ranged("PP", lumps))
    return Archive.of(Wad.decode(path.read_bytes()), str(path))


def extract_and_build(old, _):
    wadpipe.build(
        wadpipe.extract(old.directory.file, old.directory.file + ".d").recipe, cache=False, jobs=1
    )


def preview(old, _):
    assert b"too many pixels" not in preview_page(old, ZDOOM)


def diff(old, new):
    changes = compare(old, new)
    assert changes[-1].details[0].startswith(f"1 of {SIDE * SIDE:,} pixels")
    diff_page(old, new, changes)


@pytest.mark.parametrize("make", [sparse, sparse_png])
@pytest.mark.parametrize("work", [extract_and_build, preview, diff])
def test_more_pictures_take_no_more_memory(tmp_path, monkeypatch, make, work):
    monkeypatch.setattr(compose, "_KEPT_BYTES", 2 * SIDE * SIDE)

    def cost(number):
        old, new = (
            patched(tmp_path / f"{number}-{first}.wad", [make(first + x) for x in range(number)])
            for first in (1, 2)
        )
        return peak(lambda: work(old, new))

    cost(1)  # imports and tables
    assert cost(4) < cost(2) + SIDE * SIDE


def test_a_texture_is_not_said_to_lack_a_patch_that_is_too_much_to_draw(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_FLOOR", 0)
    archive = patched(tmp_path / "a.wad", [sparse(1)])
    with pytest.raises(ValueError, match="too many pixels"):
        archive.painter.compose(archive.textures.textures[0])


def test_patches_in_full_colour_and_in_the_palette_mix(tmp_path):
    archive = patched(tmp_path / "a.wad", [solid(4, 2, 1), png(176, (2, 1)), solid(0, 1, 1)])
    raster, _ = archive.painter.compose(archive.textures.textures[0])
    assert raster.colours()[0, :4].tolist() == [0xFFFFFFFF, 0xFFD04FB0, 0xFF000000, 0]


@pytest.mark.parametrize("normalize", [None, True])
@pytest.mark.parametrize("limit", [2**26, 2**20])
def test_a_long_sound_takes_less_than_its_file(monkeypatch, normalize, limit):
    monkeypatch.setattr(recordings, "_BLOCK", 2**13)
    monkeypatch.setattr(limits, "MAX_SOUND_SAMPLES", limit)
    data = recording(np.full((2**20, 2), 0.5), 44100)
    spec, made = Spec("sound", VANILLA, Options(normalize=normalize)), []
    assert peak(lambda: made.append(convert_sound(data, spec))) < 0.75 * len(data)
    assert [x.rule for x in made[0].notes] == ([] if limit > 2**20 else ["too-large"])


@pytest.mark.parametrize("normalize", [None, True])
@pytest.mark.parametrize(("old", "new"), [(44100, 22050), (48000, 11025), (8000, 44100)])
def test_blocks_give_the_samples_that_one_pass_would(monkeypatch, old, new, normalize):
    monkeypatch.setattr(recordings, "_BLOCK", 1000)
    noise = np.random.default_rng(1).uniform(-0.5, 0.5, (20_001, 2))
    whole = soxr.resample(noise.mean(axis=1), old, new, "HQ")
    whole *= 127 / 128 / np.abs(whole).max() if normalize else 1
    spec = Spec("sound", VANILLA, Options(rate=new, normalize=normalize, pad=False))
    [lump] = convert_sound(recording(noise, old, "WAV", "DOUBLE"), spec).lumps
    assert list(lump.data[8:]) == (np.rint(whole * 128) + 128).tolist()
