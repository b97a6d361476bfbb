"""What converting an image can have to say."""

from collections.abc import Iterator

from wadpipe.convert.image.quantize import CYAN
from wadpipe.engine.games.doom_lumps import SCREEN
from wadpipe.engine.limits import MAX_IMAGE_PIXELS, MAX_SIDE
from wadpipe.engine.pictures import WALL_ROWS, drawn_width, size_within, wall_size
from wadpipe.engine.targets import LIMIT_REMOVING, ZDOOM, Target
from wadpipe.formats.errors import FormatError
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Fix, Remedy, error, setting, unreadable, warning
from wadpipe.model.options import Spec
from wadpipe.model.repairs import with_offer

_SKY_COLUMNS = 256


def bad_image(cause: FormatError) -> Diagnostic:
    return unreadable("this image", cause, fix="save it again as a PNG, or restore it")


def no_colours() -> Diagnostic:
    return error(
        rules.BAD_OPTION,
        "`avoid` bars all 256 palette indices",
        why="no colour is left to draw the image with",
        fix="take some indices out of `avoid`",
    )


def bad_offset(left: int, top: int) -> Diagnostic:
    return error(
        rules.BAD_OFFSET,
        f"the offset is {left}, {top}",
        why=f"a picture's header holds offsets from {-MAX_SIDE - 1:,} to {MAX_SIDE:,}",
        fix="give it a smaller `offset` in the recipe",
    )


def guessed_offset(left: int, top: int, spec: Spec) -> Diagnostic:
    if spec.task != "sprite":
        return warning(
            rules.GUESSED_OFFSET,
            f"this graphic has no offset, so it gets {left}, {top}",
            why="the game's own has one, and with no IWAD to take it from this may be out of place",
            fix="name the `iwad` in the recipe, or set `offset` there to [x, y]",
        )
    fix = "set `offset` in the recipe: monster, projectile, weapon or [x, y]"
    if spec.misses_iwad:
        fix = f"name the `iwad` if this replaces one of the game's sprites, or {fix}"
    return warning(
        rules.GUESSED_OFFSET,
        f"this sprite has no offset, so it gets {left}, {top}",
        why="it may float, sink or jitter; paint programs drop a PNG's grAb chunk when they save",
        fix=fix,
    )


def ignored_offset(left: int, top: int) -> Diagnostic:
    return warning(
        rules.IGNORED_OFFSET,
        f"this picture gets the offset {left}, {top}, and not that of its grAb chunk",
        why="a wadinfo.txt builds as DeuTex builds it, and DeuTex does not read grAb by default",
        fix="put the offset after its name in wadinfo.txt, or build from a wadpipe.yaml",
    )


def _resize(size: tuple[int, int], spec: Spec, purpose: str = "") -> Remedy:
    instead = "in place of `scale`" if spec.options.scale else ""
    return setting("size", list(size), ", ".join(filter(None, (instead, purpose))))


def _usual_wall(width: int, height: int, spec: Spec) -> tuple[int, int]:
    """A sky goes round in 1,024 columns, so a narrow one would show many times over."""
    columns, rows = wall_size(width, height, WALL_ROWS)
    return max(columns, _SKY_COLUMNS) if spec.role == "backdrop" else columns, rows


def crop_outside(crop: tuple[int, int, int, int], size: tuple[int, int]) -> Diagnostic:
    return error(
        rules.BAD_OPTION,
        f"`crop: {list(crop)}` reaches outside this image, which is {size[0]} x {size[1]}",
        why="its numbers are the left edge, the top edge, the width and the height of the part",
        fix="keep the part inside the image",
    )


def offset_outside_crop(spec: Spec) -> Iterator[Diagnostic]:
    """If the offset looks as if it was counted from the corner of the part."""
    offset, crop = spec.options.offset, spec.options.crop
    if spec.task != "sprite" or not crop or not isinstance(offset, tuple):
        return
    (x, y), (left, top, width, height) = offset, crop
    if (x < left or y < top) and 0 < x <= width and 0 < y <= 2 * height:
        yield warning(
            rules.OFFSET_OUTSIDE_CROP,
            f"the offset {x}, {y} lies outside the part that `crop` takes",
            why="`offset` is a point of the whole image, so the sprite is drawn far from its thing",
            fix=setting("offset", [x + left, y + top], "if you counted from the part's corner"),
        )


def size_and_scale() -> Diagnostic:
    return error(
        rules.BAD_OPTION,
        "this image has both `size` and `scale`",
        why="each of them says how large it is to be",
        fix="remove one of them",
    )


def too_large(size: tuple[int, int], option: str) -> Diagnostic:
    return error(
        rules.TOO_LARGE,
        f"`{option}` would make this image {size[0]:,} x {size[1]:,}",
        why=f"an image may have {MAX_IMAGE_PIXELS:,} pixels, and a side {MAX_SIDE:,}",
        fix="make it smaller" + ("; half the size is 0.5, or 50%" if option == "scale" else ""),
    )


def tall_wall(width: int, height: int, spec: Spec) -> Diagnostic:
    return warning(
        rules.TALL_TEXTURE,
        f"this wall is {height} rows high",
        why=f"vanilla Doom repeats a solid wall at {WALL_ROWS} rows, so the rest would never show",
        fix=(
            _resize(_usual_wall(width, height, spec), spec),
            setting("target", LIMIT_REMOVING),
            setting("allow", rules.TALL_TEXTURE.name, "if those rows do not matter"),
        ),
    )


def wall_width(width: int, height: int, spec: Spec) -> Diagnostic:
    if height > 2 * WALL_ROWS:  # a photograph, which can be cropped
        resize = _resize(_usual_wall(width, height, spec), spec)
    else:  # it may have been drawn to tile
        resize = _resize(wall_size(width, height, height), spec, "and `fit: stretch`")
    accept = setting("allow", rules.TEXTURE_WIDTH.name, "if those columns do not matter")
    return warning(
        rules.TEXTURE_WIDTH,
        f"this wall is {width} wide, which is not a power of two",
        why=spec.target.early_repeat(drawn_width(width)),
        fix=with_offer((resize, accept)),
    )


def tall(width: int, height: int, spec: Spec) -> Diagnostic:
    size, later = (width, height), setting("target", LIMIT_REMOVING)
    original = spec.replaces.header[:2] if spec.replaces else None
    fix: Fix
    if spec.task in ("texture", "patch"):
        fix = (_resize(_usual_wall(width, height, spec), spec), later)
        fix = with_offer(fix) if spec.task == "patch" else fix
    elif original and original[1] <= SCREEN[1]:
        fix = _resize_like(original, size, spec)
        fix = (fix, later) if spec.task == "sprite" else fix
    elif spec.task == "graphic":  # drawn pixel for pixel, so a later target would only crop it
        as_wall = setting("target", LIMIT_REMOVING, "if it is only for a texture")
        fix = (_resize(size_within(size, SCREEN), spec, "to fit the 320 x 200 screen"), as_wall)
    else:
        fix = (_resize(size_within(size, (width, 255)), spec, "for at most 255 rows"), later)
    return error(
        rules.TALL_PICTURE,
        f"the image is {height} rows high, and needs a post that starts below row 254",
        why="vanilla Doom cannot read tall patches, and would draw those pixels on the wrong rows",
        fix=fix,
    )


def large_graphic(width: int, height: int, original: tuple[int, int], spec: Spec) -> Diagnostic:
    return warning(
        rules.LARGE_GRAPHIC,
        f"this graphic is {width} x {height}, and the screen has {SCREEN[1]} rows",
        why="the engine draws it pixel for pixel, so only a part of it will show",
        fix=_resize_like(original, (width, height), spec),
    )


def _resize_like(original: tuple[int, int], size: tuple[int, int], spec: Spec) -> Remedy:
    if spec.role == "backdrop":  # the status bar, which must be filled
        return _resize(original, spec, "to match the game's own")
    like = "to fit the game's own {} x {}: the engine does not scale it".format(*original)
    return _resize(size_within(size, original), spec, like)


def flat_size(width: int, height: int, spec: Spec) -> Diagnostic:
    legal = " or ".join(f"64 x {each}" for each in spec.game.flat_heights)
    return error(
        rules.FLAT_SIZE,
        f"this flat is {width} x {height}",
        why="the engine reads a flat as rows of 64 pixels, whatever its real size",
        fix=(_resize((64, 64), spec), f"make it {legal}", setting("target", ZDOOM)),
    )


def long_flat(height: int) -> Diagnostic:
    return warning(
        rules.FLAT_SIZE,
        f"this flat is 64 x {height}, a size from Heretic and Hexen",
        why="Doom draws only its first 64 rows",
        fix="make it 64 x 64, or name the IWAD of the game that it is for",
    )


def screen_size(width: int, height: int, wanted: tuple[int, int], spec: Spec) -> Diagnostic:
    return error(
        rules.SCREEN_SIZE,
        f"this full-screen image is {width} x {height}",
        why="the engine copies it to the screen as rows of 320 pixels, whatever its real size",
        fix=(_resize(wanted, spec), "make it {} x {}".format(*wanted), setting("target", ZDOOM)),
    )


def bare_rows(width: int, height: int) -> Diagnostic:
    return warning(
        rules.SCREEN_SIZE,
        f"this image is {width} x {height}, and is stored as bare rows of pixels",
        why="DeuTex does that under [lumps], for Heretic's screens of 320 x 200",
        fix="if the game is to draw it as a picture, list it under [graphics]",
    )


def holes(task: str, count: int) -> Diagnostic:
    return warning(
        rules.FLAT_HOLES if task == "flat" else rules.SCREEN_HOLES,
        f"this {task} is see-through in {count:,} of its pixels, by alpha or by a key colour",
        why=f"a {task} cannot have holes, so those pixels are drawn solid",
        fix=("paint them in", setting("transparent", "none", "if they are meant as colours")),
    )


def solid_cyan() -> Diagnostic:
    return warning(
        rules.SOLID_CYAN,
        "this image has cyan (00ffff) in its corner and no transparency",
        why="a wadinfo.txt builds as with DeuTex's defaults, where only 002f2f makes holes",
        fix="erase the cyan, or build from a wadpipe.yaml, where cyan makes holes too",
    )


def solid_background(colour: str, *, deutex: bool) -> Diagnostic:
    where = "in a wadpipe.yaml" if deutex else ""
    return warning(
        rules.SOLID_BACKGROUND,
        f"this image has a solid background of {colour}, and no transparency",
        why="that colour makes no holes, so the game draws it as a box round the picture",
        fix=(
            setting("transparent", colour, where),
            "erase it",
            setting("transparent", "none", "if it is meant to show"),
        ),
    )


def key_paint(key: bytes) -> Diagnostic:
    colour = "cyan" if key == CYAN else "DeuTex's dark cyan"
    return warning(
        rules.SOLID_CYAN,
        f"this image has {colour} ({key.hex()}), and it is drawn",
        why="it makes holes only where it surrounds a picture of a kind that has holes",
        fix=(
            setting("transparent", key.hex(), "if it is meant as holes"),
            setting("transparent", "none", "if it is meant to show"),
        ),
    )


def made_solid() -> Diagnostic:
    return warning(
        rules.TRANSLUCENT_IMAGE,
        "most of this image is under half opaque, and is drawn solid so that it does not vanish",
        why="in Doom's picture format a pixel is either solid or a hole",
        fix=("paint it solid, and erase the rest", setting("target", ZDOOM, "and keep it a PNG")),
    )


def animated(frames: int, file_format: str, spec: Spec) -> Diagnostic:
    """DeuTex takes the first frame, and a PNG that a port is given whole loses none."""
    ways = [f"give each frame a name in a recipe, as in `'NAME{{1..{frames}}}': FILE`"]
    if spec.task == "sprite":
        ways = [
            "name the file with the sprite's four letters alone",
            "give each frame a name in a recipe, as in `'BON1{A..D}0': FILE`",
        ]
    is_meant = spec.deutex or (file_format == "PNG" and spec.target.image_files)
    return (warning if is_meant else error)(
        rules.ANIMATED_IMAGE,
        f"this image has {frames} frames, and one name",
        why="a lump is one picture, so only the first frame would be shown",
        fix=(*ways, setting("allow", rules.ANIMATED_IMAGE.name, "to take the first")),
    )


def kept_too_low(file_format: str, target: Target) -> Diagnostic:
    return error(
        rules.IMAGE_FORMAT,
        f"`format: keep` leaves this image as a {file_format} file",
        why=f"{target} engines read only Doom's own image formats",
        fix=(setting("format", "doom"), setting("target", ZDOOM)),
    )


def kept_without_offset(file_format: str, left: int, top: int) -> Diagnostic:
    return error(
        rules.BAD_OFFSET,
        f"`format: keep` cannot store the offset {left}, {top} in a {file_format} file",
        why="only a PNG has a chunk for offsets",
        fix=("save it as a PNG", setting("format", "doom")),
    )


def kept_turned() -> Diagnostic:
    return warning(
        rules.TURNED_IMAGE,
        "this image is stored turned or mirrored, with a tag that tells viewers to right it",
        why="the engine ignores the tag",
        fix=("save it again the right way up", setting("format", "doom")),
    )
