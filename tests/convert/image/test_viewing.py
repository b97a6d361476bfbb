"""A photograph's tags: which way up it is, and what its colours mean."""

import io
import struct

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps

import wadpipe
from support import wads
from support.frames import indexed_png
from support.pngs import chunk, grab
from support.projects import Project
from support.zips import unzipped
from wadpipe.convert.image.raster import rgba
from wadpipe.convert.image.read_image import read_image

NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (9, 7, 3), np.uint8))
# Big-endian, with the orientation 6 after another tag.
ON_ITS_SIDE = bytes.fromhex("4d4d002a 00000008 0002 0100000300000001 00020000")
ON_ITS_SIDE += bytes.fromhex("0112000300000001 00060000 00000000")
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
SWAPPED = SRGB.replace(b"rXYZ", b"____").replace(b"gXYZ", b"rXYZ").replace(b"____", b"gXYZ")


def saved(image, kind, orientation=None, **options):
    if orientation:
        options["exif"] = Image.Exif()
        options["exif"].endian = "<"
        options["exif"][0x0112] = orientation
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def colours(data):
    return np.ascontiguousarray(rgba(read_image(data).raster))[..., None].view(np.uint8)


def with_chunks(data, chunks, at=33):
    return data[:at] + chunks + data[at:]


def inks_profile(lightness):
    """Of a printer on which every mix of inks is one grey, save that all four give black."""
    ramp, matrix = bytes(range(256)), (np.eye(3) * 65536).astype(">i4").tobytes()
    table = b"mft1" + bytes(4) + bytes([4, 3, 2, 0]) + matrix
    table += ramp * 4 + bytes([lightness, 128, 128]) * 15 + bytes([0, 128, 128]) + ramp * 3
    head = struct.pack(">I4xI", 144 + len(table), 0x02100000) + b"prtrCMYKLab " + SRGB[24:128]
    return head + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photograph_is_turned_as_viewers_turn_it(kind, orientation):
    data = saved(NOISE, kind, orientation)
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(data)))
    assert colours(data)[..., :3].tolist() == np.asarray(upright).tolist()


def test_a_turned_png_keeps_its_indices():
    data = with_chunks(indexed_png([[0, 247]]), chunk(b"eXIf", ON_ITS_SIDE))
    assert read_image(data).raster.rows().tolist() == [[0], [247]]


@pytest.mark.parametrize(
    "data",
    [
        saved(NOISE, "WEBP", 6),
        with_chunks(saved(NOISE, "PNG"), chunk(b"eXIf", ON_ITS_SIDE), -12),
        with_chunks(saved(NOISE, "PNG"), chunk(b"eXIf", ON_ITS_SIDE[:-9])),
        with_chunks(saved(NOISE, "PNG", 6), grab(1, 2)),
        saved(NOISE, "JPEG", exif=b"Exif\0\0not a TIFF header", dpi=(72, 72)),
        saved(NOISE, "JPEG", exif=b"Exif\0\0II*\0", dpi=(72, 72)),
        saved(NOISE, "JPEG", xmp=b'<rdf:Description tiff:Orientation="6"/>'),
    ],
    ids=["WebP", "tag after the pixels", "damaged tag", "has an offset", "junk", "cut", "XMP"],
)
def test_what_is_not_turned(data):
    assert colours(data).shape == (9, 7, 4)


@pytest.mark.parametrize(
    ("kind", "options", "expected"),
    [
        ("JPEG", {"icc_profile": SWAPPED}, [40, 200, 90]),
        ("WEBP", {"icc_profile": SWAPPED}, [40, 200, 90]),
        ("WEBP", {"icc_profile": SWAPPED, "lossless": True}, [200, 40, 90]),
        ("PNG", {"icc_profile": SWAPPED}, [200, 40, 90]),
        ("JPEG", {"icc_profile": SWAPPED[:200]}, [200, 40, 90]),
        ("JPEG", {"icc_profile": inks_profile(128)}, [200, 40, 90]),
    ],
)
def test_only_a_photograph_follows_its_colour_profile(kind, options, expected):
    data = saved(Image.new("RGB", (8, 8), (200, 40, 90)), kind, quality=100, **options)
    assert colours(data)[4, 4].tolist() == pytest.approx([*expected, 255], abs=3)


def test_a_webp_keeps_its_alpha_through_its_profile():
    data = saved(Image.new("RGBA", (8, 8), (200, 40, 90, 77)), "WEBP", icc_profile=SWAPPED)
    assert colours(data)[4, 4].tolist() == pytest.approx([40, 200, 90, 77], abs=3)


def test_a_cmyk_jpeg_has_the_colours_that_its_inks_print():
    data = saved(Image.new("CMYK", (8, 8), (0, 255, 0, 0)), "JPEG", icc_profile=inks_profile(128))
    assert colours(data)[4, 4].tolist() == pytest.approx([119, 119, 119, 255], abs=2)  # L* is 50


RED = Image.new("RGB", (16, 8), (200, 40, 90))
PHOTOGRAPHS = {
    "graphics/one.png": saved(RED, "PNG", 6),
    "graphics/two.jpg": saved(RED, "JPEG", 6),
    "flats/three.png": saved(RED, "PNG", 6),
    "flats/four.jpg": saved(RED, "JPEG", icc_profile=SWAPPED),
    "patches/five.jpg": saved(RED, "JPEG", 6),
    "graphics/six.jpg": saved(RED, "JPEG", 1, icc_profile=SRGB),
}


def built(project, suffix):
    """Each lump by the stem of its name."""
    project.write({"wadpipe.yaml": "target: zdoom\nsources:\n- folder: src"})
    output = project.folder / f"out.{suffix}"
    wadpipe.build(project.folder, output, iwad=project.iwad, check=False)
    found = unzipped(output).items() if suffix == "pk3" else wads.read_wad(output)
    return {name.split("/")[-1].split(".")[0].lower(): data for name, data in found}


@pytest.mark.parametrize("suffix", ["wad", "pk3"])
def test_a_port_is_given_no_file_that_it_would_draw_wrongly(tmp_path, suffix):
    project = Project(tmp_path).write({f"src/{x}": data for x, data in PHOTOGRAPHS.items()})
    lumps = built(project, suffix)
    for name in "one", "two", "three", "five":
        image = Image.open(io.BytesIO(lumps[name]))
        assert (image.size, dict(image.getexif())) == ((8, 16), {})
    corrected = Image.open(io.BytesIO(lumps["four"])).getpixel((4, 4))
    assert corrected == pytest.approx((40, 200, 90, 255), abs=3)
    assert lumps["six"] == PHOTOGRAPHS["graphics/six.jpg"]


def test_a_finished_mod_keeps_its_bytes(tmp_path):
    files = {f"src/{x}": data for x, data in PHOTOGRAPHS.items()}
    lumps = built(Project(tmp_path).write(files | {"src/decorate.txt": "actor A {}"}), "pk3")
    assert set(PHOTOGRAPHS.values()) <= set(lumps.values())


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_wads_picture_stays_as_the_engine_drew_it(tmp_path, kind):
    project = Project(tmp_path).write({"a.wad": [("ONE", saved(RED, kind, 6))]})
    lumps = dict(project.build("sources:\n- {wad: a.wad, format: doom}"))
    assert wads.read_picture(lumps["ONE"])[0].shape == (8, 16)


def test_a_kept_png_is_placed_as_it_is_stored_and_told_of(tmp_path):
    project = Project(tmp_path).write({"bon1a0.png": saved(RED, "PNG", 6)})
    recipe = "target: zdoom\nsources:\n- {sprites: bon1a0.png, format: keep, offset: monster}"
    image = read_image(dict(project.build(recipe))["BON1A0"])
    assert (image.raster.width, image.offset[0]) == (16, 8)
    assert "turned-image" in project.rules()
