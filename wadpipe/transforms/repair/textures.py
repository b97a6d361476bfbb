"""Flatten, widen and tile wall textures."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from wadpipe.formats.picture.columns import WRAP
from wadpipe.formats.picture.grid import Array
from wadpipe.loaded.compose import HOLE
from wadpipe.model import rules
from wadpipe.model.repairs import Face
from wadpipe.model.resource import Resource
from wadpipe.model.rules import Rule
from wadpipe.model.wording import some
from wadpipe.transforms.repair.maps import known_to_ports, retexture
from wadpipe.transforms.repair.mender import BeyondRepair, Mender

Faces = Mapping[str, Sequence[Face]]  # by texture
_WIDEST = 4096
_MOST_COPIES = 16
_FREE = -1


def flatten(mender: Mender, texture: Resource, rule: Rule) -> None:
    """Ports draw it as before, so every use of it can have the change."""
    mender.redraw(texture, mender.pixels(texture))
    mender.done(texture, rule, "flattened into patches that lie side by side")


def widen(mender: Mender, texture: Resource, faces: Sequence[Face]) -> None:
    """Find a power of two at which it can repeat, and still show each wall what a port shows."""
    pixels = mender.pixels(texture)
    old, kinds = pixels.shape[1], _kinds(pixels.T)
    is_sky = texture.name in mender.mod.game.sky_textures
    shown = {None if is_sky else face.columns for face in faces} | {None if is_sky else range(old)}
    width = 1 << (old.bit_length() - 1)
    while width <= _WIDEST:
        plan = np.full(width, _FREE)
        spans = (range(int(np.lcm(old, width))) if x is None else x for x in shown)
        if all(_fit(plan, kinds, span) for span in spans):
            mender.redraw(texture, pixels[:, _completed(plan, old)])
            mender.done(texture, rules.TEXTURE_WIDTH, f"repeated to a width of {width}")
            return
        width *= 2
    raise BeyondRepair("at no power of two would it repeat as its walls need, or as it scrolls")


def tile(mender: Mender, name: str, faces: Faces) -> None:
    """Give solid walls the 128 rows that vanilla reads, with black for holes, as in ports.

    A wall between two sectors needs the texture as it is, and so do the IWAD's maps. A height that
    128 is no multiple of needs other rows on walls that start at other heights. Those get copies.
    """
    group = mender.with_partners([name])
    uses = [face for each in group for face in faces.get(each.name, ())]
    is_masked = any(face.masked for face in uses)
    if len(group) > 1:  # a copy would neither animate nor switch
        if is_masked:
            raise BeyondRepair("it animates or switches, and also hangs between two sectors")
        for each in group:
            _tile_in_place(mender, each, uses)
        return
    texture, mod = group[0], mender.mod
    pixels = _filled(mender, raw := mender.pixels(texture))
    height, kinds = len(pixels), _kinds(pixels)
    is_stock = not mod.whole_game and name in mod.original("textures")
    plans = [] if is_masked or is_stock else [kinds[np.arange(WRAP) % height]]
    in_place, walls = len(plans), dict[int, list[Face]]()
    for face in uses:
        if not face.masked and _shows_junk(raw, face):
            walls.setdefault(_choose(mender, texture, plans, kinds, face), []).append(face)
    for number, group_of_walls in sorted(walls.items()):
        rows = _tiled(pixels, _completed(plans[number], height))
        if number < in_place:
            mender.redraw(texture, rows)
            mender.done(texture, rules.TUTTI_FRUTTI, f"made solid for {WRAP} rows")
        else:
            _tile_a_copy(mender, texture, rows, group_of_walls)


def _tile_a_copy(mender: Mender, texture: Resource, rows: Array, walls: Sequence[Face]) -> None:
    known = known_to_ports(mender, walls)
    if known:
        why = f"a copy would change {some(sorted(known))}, whose checksum ports use to apply fixes"
        mender.failed(texture, rules.TUTTI_FRUTTI, why)
    walls = [face for face in walls if face.level not in known]
    if walls:
        copy = mender.fresh_name(texture.name, rows.tobytes())
        mender.redraw(texture, rows, copy)
        retexture(mender, walls, copy)
        action = f"copied as {copy}, solid for {WRAP} rows, for the walls that need that"
        mender.done(texture, rules.TUTTI_FRUTTI, action)


def _tile_in_place(mender: Mender, texture: Resource, uses: Sequence[Face]) -> None:
    pixels = _filled(mender, mender.pixels(texture))
    height, kinds = len(pixels), _kinds(pixels)
    plan = kinds[np.arange(WRAP) % height]
    if height < WRAP and not all(_fit(plan, kinds, face.rows) for face in uses):
        mender.failed(texture, rules.TUTTI_FRUTTI, _seam(height))
    mender.redraw(texture, _tiled(pixels, plan))
    mender.done(texture, rules.TUTTI_FRUTTI, f"made solid for {WRAP} rows")


def _choose(mender: Mender, texture: Resource, plans: list[Array], kinds: Array, face: Face) -> int:
    """The number of a plan that suits the wall, which may be a new one."""
    # Past 128 rows a tall texture is cut short whatever is done, which is another rule's concern.
    rows = face.rows if len(kinds) < WRAP else range(WRAP)
    for attempt in (rows, rows[:WRAP]):
        for number, plan in enumerate(_with_a_blank(plans)):
            if _fit(plan, kinds, attempt):
                plans += [plan] if number == len(plans) else []
                return number
        mender.failed(texture, rules.TUTTI_FRUTTI, _seam(len(kinds)))
    return 0


def _with_a_blank(plans: Sequence[Array]) -> Iterator[Array]:
    yield from plans
    if len(plans) < _MOST_COPIES:
        yield np.full(WRAP, _FREE)


def _seam(height: int) -> str:
    return f"vanilla repeats it every {WRAP} rows, not {height}: the junk is gone, but a seam shows"


def _shows_junk(pixels: Array, face: Face) -> bool:
    rows = np.arange(face.rows.start, face.rows.start + min(len(face.rows), WRAP)) % WRAP
    # A column is read from its first pixel, so a hole spoils all that is below it.
    return bool(rows.max() >= len(pixels) or (pixels[: rows.max() + 1] == HOLE).any())


def _filled(mender: Mender, pixels: Array) -> Array:
    darkest = np.frombuffer(mender.palette, np.uint8).reshape(-1, 3).sum(axis=1).argmin()
    return np.where(pixels == HOLE, darkest, pixels)


def _tiled(pixels: Array, plan: Array) -> Array:
    return np.vstack([pixels[plan], pixels[WRAP:]])


def _kinds(rows: Array) -> Array:
    """For each row, the first that equals it."""
    firsts: dict[bytes, int] = {}
    return np.array([firsts.setdefault(row.tobytes(), at) for at, row in enumerate(rows)])


def _fit(plan: Array, kinds: Array, span: range) -> bool:
    """Have `plan`, repeated, show along `span` what the repeated texture does, if it still can."""
    places = np.arange(span.start, span.stop)
    slots, wanted = places % len(plan), kinds[places % len(kinds)]
    tried = plan.copy()
    tried[slots] = wanted
    if (tried[slots] != wanted).any() or ((plan != tried) & (plan != _FREE)).any():
        return False
    plan[:] = tried
    return True


def _completed(plan: Array, size: int) -> Array:
    return np.where(plan == _FREE, np.arange(len(plan)) % size, plan)
