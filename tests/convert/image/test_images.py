import io
import subprocess
import tracemalloc

import numpy as np
import pytest
from PIL import Image

from support import judges
from support.engine import chocolate, on_screen
from support.pngs import chunk, grab, png, wrap
from support.wads import picture, read_picture, read_wad, room, write_wad
from wadpipe.convert.image.export_image import picture_png, rows_png
from wadpipe.convert.image.images import convert_images
from wadpipe.convert.palette.matching import matcher_for
from wadpipe.convert.palette.oklab import oklab
from wadpipe.engine.games import GAMES
from wadpipe.engine.palette import DOOM_PALETTE
from wadpipe.engine.targets import BOOM, LIMIT_REMOVING, TARGETS, ZDOOM
from wadpipe.formats.errors import FormatError
from wadpipe.formats.picture.lump import Picture
from wadpipe.formats.sniff import picture_header
from wadpipe.model.options import Options, Original, Spec

COLOURS = np.frombuffer(DOOM_PALETTE, np.uint8).reshape(256, 3).astype(int)
PLTE = chunk(b"PLTE", DOOM_PALETTE)
RED, CYAN, TEAL = (255, 0, 0), (0, 255, 255), (0, 47, 47)
NOISE = np.random.default_rng(0).integers(0, 256, (60, 70, 3), np.uint8)


def convert(data, task="graphic", palette=DOOM_PALETTE, **keys):
    options = Options(**{k: keys.pop(k) for k in Options.__struct_fields__ if k in keys})
    return convert_images([(data, Spec(task, options=options, **keys))], palette)[0]


def rows(data, **keys):
    [lump] = convert(data, **keys).lumps
    return read_picture(lump.data)[0]


def notes(product):
    return [f"{note.level} {note.rule}" for note in product.notes]


def saved(pixels, kind="PNG", **options):
    file = io.BytesIO()
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(np.uint8(pixels))
    image.save(file, kind, **options)
    return file.getvalue()


def red(width, height, kind="PNG"):
    return saved(np.full((height, width, 3), RED), kind)


def test_every_pixel_is_the_nearest_colour_with_the_lowest_index():
    pixels = np.random.default_rng(1).integers(0, 256, (200, 200, 3))
    pixels[:100] = (COLOURS[pixels[:100, :, 0]] + COLOURS[pixels[:100, :, 0] - 1]) // 2  # ties
    expected = [((row[:, None] - COLOURS) ** 2).sum(axis=2).argmin(axis=1) for row in pixels]
    for _ in "learning", "remembering":
        assert (rows(saved(pixels), transparent="none") == expected).all()


def test_oklab_has_the_published_values():
    found = oklab(np.array([RED, (0, 255, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0)])) / 65536
    expected = [(0.62796, 0.22486, 0.12585), (0.86644, -0.23389, 0.1795)]
    expected += [(0.45201, -0.03246, -0.31153), (1, 0, 0), (0, 0, 0)]
    assert abs(found - expected).max() < 1e-4


def test_oklab_matching_is_exact_and_differs_from_rgb():
    gaps = oklab(NOISE.reshape(-1, 3))[:, None] - oklab(COLOURS)
    found = rows(saved(NOISE), match="oklab")
    assert (found.ravel() == (gaps**2).sum(axis=2).argmin(axis=1)).all()
    assert (found != rows(saved(NOISE))).mean() > 0.1


@pytest.mark.parametrize("dither", ["none", "ordered", "diffusion"])
def test_an_indexed_image_keeps_all_256_indices(dither):
    indices = np.arange(256).reshape(16, 16)
    assert (rows(png(indices, 3, chunks=PLTE), dither=dither) == indices).all()


def test_a_foreign_palette_is_matched_entry_by_entry():
    colours = bytes(RED) + DOOM_PALETTE[3:]
    assert rows(png([[0, 247]], 3, chunks=chunk(b"PLTE", colours))).tolist() == [[176, 247]]


@pytest.mark.parametrize("dither", ["none", "ordered", "diffusion"])
def test_avoided_indices_never_appear(dither):
    for data in png([[255, 0, 247]], 3, chunks=PLTE), saved([COLOURS[[255, 0, 247]]]):
        assert not {0, 255} & set(rows(data, avoid=(0, 255), dither=dither).ravel())
    assert notes(convert(data, avoid=tuple(range(256)))) == ["error bad-option"]


@pytest.mark.parametrize("dither", ["ordered", "diffusion"])
def test_dithering_keeps_the_average_colour(dither):
    wanted = np.array((110, 60, 130))
    data = saved(np.full((32, 32, 3), wanted))
    plain, mixed = (COLOURS[rows(data, dither=x)].mean(axis=(0, 1)) for x in ("none", dither))
    assert abs(mixed - wanted).max() < 6 < 20 < abs(plain - wanted).max()


@pytest.mark.parametrize("shape", [(9, 14), (14, 1), (1, 14), (14, 2)])
def test_diffusion_is_floyd_steinberg(shape):
    height, width = shape
    pixels = NOISE[:height, :width].astype(int)
    alpha = np.where(pixels[..., 0] < 40, 0, 255)
    owed, expected = np.zeros((height + 1, width + 2, 3), int), np.full(shape, -1)
    for y, x in np.argwhere(alpha):
        wanted = (pixels[y, x] + (owed[y, x + 1] + 8) // 16).clip(0, 255)
        expected[y, x] = ((COLOURS - wanted) ** 2).sum(axis=1).argmin()
        shares = np.array([[0, 0, 7], [3, 5, 1]])[..., None]
        owed[y : y + 2, x : x + 3] += shares * (wanted - COLOURS[expected[y, x]])
    assert (rows(saved(np.dstack([pixels, alpha])), dither="diffusion") == expected).all()


def test_a_product_does_not_depend_on_its_batch():
    items = [
        (saved(image.convert(mode)), Spec("sprite", options=Options(match=match, dither=dither)))
        for image in map(Image.fromarray, (NOISE[:9], NOISE[9:20, :30]))
        for mode in ("RGB", "P", "L")
        for match, dither in ((None, None), ("oklab", None), (None, "ordered"))
    ]
    items.insert(4, (b"junk", Spec("flat")))
    together = convert_images(items, DOOM_PALETTE)
    for item, product in zip(items, together, strict=True):
        matcher_for.cache_clear()
        assert convert_images([item], DOOM_PALETTE) == [product]


def paletted(pixels):
    table = np.uint8(pixels)
    chunks = chunk(b"PLTE", table[:, :3].tobytes()) + chunk(b"tRNS", table[:, 3].tobytes())
    return png([range(len(table))], 3, chunks=chunks)


@pytest.mark.parametrize("save", [paletted, lambda pixels: saved([pixels])])
@pytest.mark.parametrize(
    ("alphas", "transparent", "holes"),
    [
        ((255, 255), None, []),
        ((127, 128), "123456", [2]),
        ((127, 128), "none", []),
        ((255, 255), "none", []),
        ((255, 255), "ff0000", [2, 3]),
        ((0, 255), "00ffff", [0, 2]),
    ],
)
def test_transparency(save, alphas, transparent, holes):
    data = save([(*CYAN, 255), (*TEAL, 255), *[(*RED, alpha) for alpha in alphas]])
    assert np.flatnonzero(rows(data, transparent=transparent) < 0).tolist() == holes


def test_a_wadinfo_gets_the_masks_that_deutex_gives(tmp_path, freedoom2):
    colours = [CYAN, TEAL, RED, (0, 0, 0), (0, 46, 47), (0, 0, 255)]
    alphas = [(*RED, alpha) for alpha in (0, 1, 127, 128)] + [(*CYAN, 255), (*TEAL, 255)]
    indexed = Image.fromarray(np.uint8([range(6)]))
    indexed.putpalette(sum(colours, ()))
    files = {
        "a.png": saved([colours]),
        "b.png": saved([alphas]),
        "c.png": paletted(alphas),
        "d.gif": saved(indexed, "GIF", transparency=2),
        "e.bmp": saved(indexed, "BMP"),
        "f.ppm": saved([colours], "PPM"),
    }
    (tmp_path / "graphics").mkdir()
    for name, data in files.items():
        (tmp_path / "graphics" / name).write_bytes(data)
    (tmp_path / "doom2.wad").write_bytes(freedoom2.read_bytes())
    (tmp_path / "w.txt").write_text("[graphics]\na\nb\nc\nd\ne\nf\n")
    command = [judges.program("deutex"), "-doom2", ".", "-build", "w.txt", "o.wad"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    for (_, lump), data in zip(read_wad(tmp_path / "o.wad"), files.values(), strict=True):
        assert ((rows(data, deutex=True) < 0) == (read_picture(lump)[0] < 0)).all()
    assert notes(convert(saved([[CYAN, RED]]), deutex=True)) == ["warning solid-cyan"]


def original(width, height):
    lump = picture(np.ones((height, width), int), 8, 9)
    return Original("OLD", lump, picture_header(lump), is_mirrored=False)


@pytest.mark.parametrize(
    ("chunks", "keys", "offset", "warned"),
    [
        (grab(1, 2), {"offset": (3, -4)}, (3, -4), False),
        (grab(1, 2), {"offset": "monster"}, (2, 2), False),
        (b"", {"offset": "projectile"}, (2, 3), False),
        (b"", {"offset": "weapon"}, (-158, -161), False),
        (grab(0, 0), {"replaces": original(5, 7)}, (0, 0), False),
        (b"", {"replaces": original(5, 7), "role": "standing"}, (8, 9), False),
        (b"", {"replaces": original(9, 11), "role": "standing"}, (6, 5), False),
        (b"", {"replaces": original(9, 11), "role": "hanging"}, (6, 9), False),
        (b"", {"replaces": original(9, 11), "role": "flying"}, (6, 7), False),
        (b"", {"replaces": original(9, 11), "role": "glyph"}, (8, 5), False),
        (b"", {"replaces": original(9, 11), "role": "plain"}, (8, 9), False),
        (b"", {}, (2, 2), True),
        (b"", {"deutex": True}, (2, 2), False),
    ],
)
def test_offsets(chunks, keys, offset, warned):
    data = png(np.zeros((7, 5), int), 0, chunks=chunks)
    product = convert(data, "sprite", fallback="monster", **keys)
    assert read_picture(product.lumps[0].data)[1] == offset
    assert notes(product) == ["warning guessed-offset"] * warned


def test_what_a_header_cannot_hold_is_an_error():
    assert notes(convert(png([[0]], 0, chunks=grab(40000, 0)))) == ["error bad-offset"]
    assert notes(convert(red(32768, 1))) == ["error too-large"]


def test_deutex_reads_a_tall_patch_with_gaps(tmp_path, freedoom2):
    alpha = np.full((900, 6), 255)
    for x, (top, end) in enumerate(
        [(250, 255), (0, 255), (254, 256), (9, 508), (0, 509), (1, 899)]
    ):
        alpha[top:end, x] = 0
    data = saved(np.dstack([np.full((900, 6, 3), RED), alpha]))
    [lump] = convert(data, target=BOOM).lumps
    write_wad(tmp_path / "a.wad", [("SS_START", b""), ("TALLA0", lump.data), ("SS_END", b"")])
    (tmp_path / "doom2.wad").write_bytes(freedoom2.read_bytes())
    command = [judges.program("deutex"), "-doom2", ".", "-xtract", "a.wad"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    seen = Image.open(tmp_path / "sprites/talla0.png").convert("RGBA")
    assert (np.asarray(seen)[..., 3] == alpha).all()


def test_tall_pictures_need_more_than_vanilla():
    assert notes(convert(red(2, 382))) == []
    [refusal] = convert(red(2, 383)).notes
    assert (refusal.rule, refusal.level) == ("tall-picture", "error")
    assert "limit-removing" in refusal.fix
    assert notes(convert(red(2, 383), target=LIMIT_REMOVING)) == []


@pytest.mark.parametrize(
    ("task", "size", "keys", "expected"),
    [
        ("flat", (64, 64), {}, []),
        ("flat", (8, 8), {"target": BOOM}, ["error flat-size"]),
        ("flat", (128, 32), {}, ["error flat-size"]),
        ("flat", (64, 65), {}, ["error flat-size"]),
        ("flat", (64, 65), {"game": GAMES["heretic"]}, []),
        ("flat", (64, 128), {"game": GAMES["hexen"]}, []),
        ("flat", (64, 128), {"deutex": True}, ["warning flat-size"]),
        ("screen", (320, 200), {}, []),
        ("screen", (640, 400), {}, ["error screen-size"]),
    ],
)
def test_raw_sizes(task, size, keys, expected):
    product = convert(red(*size), task, **keys)
    assert notes(product) == expected
    assert product.lumps[0].data == bytes([176]) * size[0] * size[1]


def test_a_photograph_among_the_flats_is_refused_unconverted():
    product = convert(red(2048, 1024), "flat")
    assert (notes(product), product.lumps) == (["error too-large"], ())
    assert "64 x 64" in product.notes[0].fix
    assert convert(red(2048, 1024), "flat", target=ZDOOM, format="doom").lumps


def test_zdoom_gets_an_odd_sized_flat_as_a_png():
    [lump] = convert(red(96, 8, "BMP"), "flat", target=ZDOOM).lumps
    assert np.asarray(Image.open(io.BytesIO(lump.data))).tolist() == [[176] * 96] * 8


def test_a_flat_with_a_key_colour_is_solid_with_a_warning():
    data = saved(np.full((64, 64, 3), TEAL))
    assert notes(convert(data, "flat")) == ["warning flat-holes"]
    assert convert(data, "flat").lumps == convert(data, "flat", transparent="none").lumps
    assert notes(convert(data, "flat", transparent="none")) == []
    assert convert(data, "flat", deutex=True).lumps[0].data == bytes([247]) * 4096


@pytest.mark.parametrize(
    ("width", "target", "widths"),
    [(256, 0, [256]), (512, 0, [256, 256]), (1100, 1, [256] * 4 + [76]), (1024, 2, [1024])],
)
def test_wide_textures_are_cut_for_vanilla(width, target, widths):
    indices = np.arange(128 * width).reshape(128, width) % 251
    product = convert(png(indices, 3, chunks=PLTE), "texture", target=[*TARGETS.values()][target])
    patches = [read_picture(lump.data)[0] for lump in product.lumps]
    assert [patch.shape[1] for patch in patches] == widths
    assert (np.hstack(patches) == indices).all()


def test_zdoom_keeps_what_it_reads():
    def made(data, task="graphic", **keys):
        return convert(data, task, target=ZDOOM, **keys).lumps[0].data

    plain, jpeg = png(NOISE, 2), saved(NOISE, "JPEG")
    assert (made(plain), made(jpeg), made(plain, "texture")) == (plain, jpeg, plain)
    assert made(plain, "sprite", fallback="monster") == png(NOISE, 2, chunks=grab(35, 55))
    assert made(png(NOISE, 2, chunks=grab(1, 2)), offset=(3, 4)) == png(NOISE, 2, chunks=grab(3, 4))
    converted = [made(plain, **{k: v}) for k, v in [("dither", "none"), ("format", "doom")]]
    converted += [made(plain, deutex=True), made(saved(COLOURS[NOISE[..., 0]], "BMP"))]
    assert {read_picture(lump)[0].shape for lump in converted} == {(60, 70)}


@pytest.mark.parametrize("task", ["sprite", "texture", "flat"])
def test_zdoom_gets_every_colour_of_a_file_that_it_cannot_keep(task):
    def shown(data, **keys):
        lump = convert(data, task, target=ZDOOM, **keys).lumps[0].data
        assert (grab(3, 4) in lump) == (task == "sprite")
        return np.asarray(Image.open(io.BytesIO(lump), formats=["PNG"]))

    assert (shown(saved(NOISE, "BMP"), offset=(3, 4))[..., :3] == NOISE).all()
    smoke = [[[*RED, 40], [*RED, 200], [9, 9, 9, 255]]]
    assert shown(saved(smoke, "TGA"), offset=(3, 4)).tolist() == smoke
    keyed = shown(saved(smoke), offset=(3, 4), transparent="090909")
    assert keyed[0, :, 3].tolist() == [40, 200, 255 if task == "flat" else 0]


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_zdoom_gets_a_cyan_background_as_alpha_with_every_colour_kept(mode):
    data = saved(Image.fromarray(np.uint8([[CYAN, (51, 102, 0), CYAN]])).convert(mode))
    product = convert(data, target=ZDOOM)
    shown = np.asarray(Image.open(io.BytesIO(product.lumps[0].data)))
    assert shown.tolist() == [[[0, 0, 0, 0], [51, 102, 0, 255], [0, 0, 0, 0]]]
    assert notes(product) == []
    assert convert(data, target=ZDOOM, format="keep").lumps[0].data == data
    assert convert(data, "flat", target=ZDOOM).lumps[0].data == data


def test_keeping_is_checked():
    zdoom = {"format": "keep", "target": ZDOOM}
    assert notes(convert(red(4, 4)[:-20], **zdoom)) == ["error bad-file"]
    assert notes(convert(red(4, 4), format="keep")) == ["error image-format"]
    assert notes(convert(red(4, 4, "JPEG"), offset=(1, 1), **zdoom)) == ["error bad-offset"]
    assert notes(convert(red(4, 4), dither="ordered", **zdoom)) == ["warning unused-option"]


def test_an_animation_is_not_reduced_in_silence():
    data = saved(NOISE, "GIF", save_all=True, append_images=[Image.fromarray(255 - NOISE)])
    assert notes(convert(data)) == ["error animated-image"]


@pytest.mark.parametrize("kind", ["PNG", "BMP", "GIF", "PCX", "PPM", "TGA", "JPEG"])
def test_damage_gives_a_lump_or_an_error(kind):
    random = np.random.default_rng(2)
    image = Image.fromarray(NOISE[:6, :6])
    originals = [saved(image, kind), saved(image.convert("L" if kind < "T" else "P"), kind)]
    for turn in range(200):
        data = bytearray(originals[turn % 2])
        data[random.integers(min(len(data), 200))] = random.integers(256)
        product = convert(bytes(data), target=BOOM)
        assert product.lumps or product.notes[-1].level == "error"


def test_damage_behind_good_checksums_gives_a_lump_or_an_error():
    random = np.random.default_rng(3)
    for _ in range(1500):
        width, height, kind, size = random.integers(0, (5, 5, 7, 90)).tolist()
        chunks = chunk(b"PLTE", random.bytes(3 * random.integers(300)))
        chunks += chunk(b"tRNS", random.bytes(random.choice([0, 1, 2, 6, 300])))
        body = bytes(random.integers(0, random.choice([1, 5, 256]), size).tolist())
        depth, interlace = random.choice([1, 2, 4, 8, 16]), random.integers(2)
        product = convert(wrap(width, height, depth, kind, body, chunks, interlace))
        assert product.lumps or notes(product) == ["error bad-file"]


def test_a_4096_square_image_needs_little_more_memory_than_its_pixels():
    row = b"\2" + bytes([1, 2, 3, 0, 0, 0, 5, 5] * 4096)
    data = wrap(4096, 4096, 16, 6, row * 4096)
    tracemalloc.start()
    product = convert(data, target=BOOM)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert product.lumps
    assert peak < 130 * 2**20


def test_exported_pictures_come_back_the_same():
    indices = np.arange(-1, 255).reshape(16, 16)[::-1]
    for lump in picture(indices, -3, 400), picture(indices + 1):
        data = picture_png(Picture.decode(lump), DOOM_PALETTE)
        assert convert(data, "sprite").lumps[0].data == lump
        shown = np.asarray(Image.open(io.BytesIO(data)).convert("RGBA"))
        assert ((shown[..., 3] == 0) == (read_picture(lump)[0] < 0)).all()


def test_holes_beside_all_256_colours_are_exported_in_full_colour():
    indices = np.arange(-16, 256).reshape(17, 16)
    data = picture_png(Picture.decode(picture(indices)), DOOM_PALETTE)
    shown = np.asarray(Image.open(io.BytesIO(data)))
    assert (shown[1:, :, :3] == COLOURS[indices[1:]]).all()
    assert ((shown[..., 3] == 0) == (indices < 0)).all()


def test_exported_rows_come_back_the_same():
    flat, screen = bytes(range(256)) * 16, bytes(range(256)) * 250
    assert convert(rows_png(flat, 64, DOOM_PALETTE), "flat").lumps[0].data == flat
    assert convert(rows_png(screen, 320, DOOM_PALETTE), "screen").lumps[0].data == screen
    with pytest.raises(FormatError):
        rows_png(bytes(100), 64, DOOM_PALETTE)


def test_vanilla_draws_the_bottom_of_a_sprite_only_when_it_is_split(tmp_path):
    indices = np.full((168, 40), 176)
    indices[128:] = 251

    def pink_pixels(split):
        [lump] = convert(png(indices, 3, chunks=PLTE), offset=(-20, -20), split=split).lumps
        sprites = [("S_START", b""), ("PISGA0", lump.data), ("S_END", b"")]
        wad = write_wad(tmp_path / "mod.wad", [*room(), *sprites])
        run = chocolate("-merge", wad, tics=bytes(4 * 20), frames=1, blocks=11)
        assert run.ok, run.output
        return (run.frame == on_screen(COLOURS[251])).all(axis=2).sum()

    assert pink_pixels(True) >= 40 * 15
    assert pink_pixels(False) == 0
