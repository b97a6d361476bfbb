"""Rules about textures that vanilla draws wrongly, judged by how each wall shows them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wadpipe.checks import reads
from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.registry import EVERY_FAMILY, Findings, check, choose, violation
from wadpipe.checks.rules.maps.levels import Ints, Levels, Mask
from wadpipe.checks.textureset import TextureSet
from wadpipe.engine.pictures import drawn_width
from wadpipe.formats.maps.records import LOWER_UNPEGGED, TWO_SIDED, UPPER_UNPEGGED
from wadpipe.formats.picture.columns import WRAP
from wadpipe.formats.picture.posts import solid_rows
from wadpipe.formats.textures import Texture
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin

UPPER, LOWER, MIDDLE = range(3)
_MAX_PATCHES = 64  # the search for gaps between patches is quadratic; no real texture nears this


class _Faces(NamedTuple):
    """Parts of textures. `top` is the texture's row at the top of the `height` that shows."""

    line: Ints
    side: Ints
    code: Ints
    top: Ints
    height: Ints


class Scene:
    def __init__(self, textures: TextureSet, levels: Levels) -> None:
        self.textures, self.levels, self.stock = textures, levels, levels.is_stock
        wanted = set(textures.reshaped) if self.stock else range(len(textures.defined))
        numbers = [textures.numbers.get(name, 0) for name in levels.textures.names]
        # By code. Texture 0 is never drawn, so it stands for all that are not to be judged.
        self.numbers = [n if n in wanted and textures.spans(n) else 0 for n in numbers]
        self.heights = np.array([textures.defined[number].height for number in self.numbers])

    def faces(self, part: int, risky: Mask, *, masked: bool = False) -> _Faces:
        """Where the textures with `risky` codes show: on solid walls, or else between sectors."""
        levels, codes = self.levels, self.levels.textures.codes[part]
        front, back = levels.line_sides
        suspect = np.append(risky[codes], False)
        ahead, behind = suspect[front].nonzero()[0], suspect[back].nonzero()[0]
        line = np.concatenate([ahead, behind])
        side = np.concatenate([front[ahead], back[behind]])
        sectors = levels.side_sectors
        near, far = sectors[side], sectors[np.concatenate([back[ahead], front[behind]])]
        flags = levels.lines["flags"][line]
        is_open = (flags & TWO_SIDED != 0) & (far >= 0)
        keep = (near >= 0) & (is_open if masked or part != MIDDLE else ~is_open)
        line, side, near, far, flags = (each[keep] for each in (line, side, near, far, flags))
        top, height = self._extent(part, masked, near, far, flags, self.heights[codes[side]])
        faces = _Faces(line, side, codes[side], top + levels.sides["y"][side], height)
        return _pick(faces, height > 0)

    def _extent(
        self, part: int, masked: bool, near: Ints, far: Ints, flags: Ints, size: Ints
    ) -> tuple[Ints, Ints]:
        sectors = self.levels.sectors
        floor, ceiling, far_floor, far_ceiling = (
            sectors[field][rows].astype(np.int32)
            for rows in (near, far)
            for field in ("floor", "ceiling")
        )
        if masked:
            return 0 * floor, np.minimum(ceiling, far_ceiling) - np.maximum(floor, far_floor)
        if part == MIDDLE:
            return np.where(flags & LOWER_UNPEGGED, size - (ceiling - floor), 0), ceiling - floor
        if part == LOWER:
            edge = np.minimum(far_floor, ceiling)
            return np.where(flags & LOWER_UNPEGGED, ceiling, far_floor) - edge, edge - floor
        names, codes = self.levels.flats
        is_sky = np.array([name == self.textures.mod.game.sky_flat for name in names])[codes[1]]
        # No wall is drawn between two skies.
        height = (ceiling - np.maximum(far_ceiling, floor)) * ~(is_sky[near] & is_sky[far])
        return np.where(flags & UPPER_UNPEGGED, 0, size - (ceiling - far_ceiling)), height

    def by_texture(self, faces: _Faces) -> Iterator[tuple[int, list[int]]]:
        """The faces that share a map and a texture, by line; in the IWAD's maps, a texture."""
        groups: dict[tuple[int, int], list[int]] = {}
        owners, codes = self.levels.lines.owners(faces.line).tolist(), faces.code.tolist()
        for at in faces.line.argsort(kind="stable").tolist():
            key = (0 if self.stock else owners[at], self.numbers[codes[at]])
            groups.setdefault(key, []).append(at)
        return ((number, group) for (_, number), group in groups.items())

    def length(self, line: int) -> float:
        """0 for a line with a bad vertex."""
        lines, vertices = self.levels.lines, self.levels.vertices
        owner = lines.owners(np.array(line))
        ends = [int(lines[end][line]) for end in ("v1", "v2")]
        if max(ends) >= vertices.counts[owner]:
            return 0
        return math.dist(*(vertices.rows[vertices.starts[owner] + end].item() for end in ends))

    def shown(self, columns: bytes, faces: _Faces, at: int) -> bytes:
        """Of a byte for each drawn column of a texture, those that one face shows."""
        length = min(math.ceil(self.length(int(faces.line[at]))), len(columns))
        start = int(self.levels.sides["x"][faces.side[at]]) % len(columns)
        return (columns * 2)[start : start + length]

    def place(self, faces: _Faces, at: int, number: int) -> tuple[str, Origin]:
        """A face in words, and the file to edit: the map, if that is the mod's."""
        lines = self.levels.lines
        owner = int(lines.owners(faces.line[at]))
        level, line = self.levels.levels[owner], faces.line[at] - lines.starts[owner]
        if self.stock:
            where = lines.where(owner, [line], self.textures.where(number))
            return f"linedef {line} of the IWAD's {level.name}", where
        return f"linedef {line}", lines.where(owner, [line])


@check(reads.levels, EVERY_FAMILY, maps="stock")
@check(reads.levels, EVERY_FAMILY, maps="binary")
def drawn_walls(mod: CheckedMod, levels: Levels) -> Findings:
    textures = mod.derive(TextureSet)
    if mod.target.masked_composites or not textures.defined or not len(levels.sectors.rows):
        return
    scene = Scene(textures, levels)
    yield from medusa(scene)
    if not mod.target.exact_textures and not levels.is_stock:
        yield from solid_walls(scene)


def _pick(faces: _Faces, mask: Mask) -> _Faces:
    return _Faces(*(field[mask] for field in faces))


def medusa(scene: Scene) -> Findings:
    textures = scene.textures
    risky = [n > 0 and any(span.depth > 1 for span in textures.spans(n)) for n in scene.numbers]
    faces = scene.faces(MIDDLE, np.array(risky), masked=True)
    for number, group in scene.by_texture(faces):
        texture = textures.defined[number]
        runs = [bytes([x.depth > 1]) * (x.stop - x.start) for x in textures.spans(number)]
        columns = b"".join(runs)[: drawn_width(texture.width)]
        at = next((x for x in group if 1 in scene.shown(columns, faces, x)), None)
        if at is not None:
            place, where = scene.place(faces, at, number)
            yield violation(
                rules.MEDUSA,
                f"{texture.name} has overlapping patches, and hangs in the two-sided {place}",
                where,
                why="in sight of it vanilla Doom draws garbage and crawls, or crashes",
                fix="use a texture whose patches do not overlap, or flatten this one",
                subjects=[texture.name],
            )


def solid_walls(scene: Scene) -> Findings:
    textures = scene.textures
    rows = _good_rows(textures, set(scene.numbers) - {0})
    least = np.array([_least(rows[number]) if number else WRAP for number in scene.numbers])
    tall = (scene.heights > WRAP) & (np.array(scene.numbers) > 0)
    parts = [scene.faces(part, (least < WRAP) | tall) for part in (UPPER, LOWER, MIDDLE)]
    faces = _Faces(*map(np.concatenate, zip(*parts, strict=True)))

    # One row too many is the post's pad byte, which repeats its last pixel.
    reach = np.minimum(faces.top % WRAP + faces.height, WRAP) - 1
    is_junk = reach > least[faces.code]
    junk, needs = _pick(faces, is_junk), reach[is_junk].tolist()
    for number, group in scene.by_texture(junk):
        for at in group:
            if (good := min(scene.shown(rows[number], junk, at), default=WRAP)) < needs[at]:
                yield _tutti_frutti(scene, junk, at, number, good)
                break

    cut = _pick(faces, tall[faces.code])
    cut = _pick(cut, cut.top % scene.heights[cut.code] + cut.height > WRAP)
    for number, group in scene.by_texture(cut):
        texture = textures.defined[number]
        place, where = scene.place(cut, group[0], number)
        yield violation(
            rules.TALL_TEXTURE,
            f"{texture.name} is {texture.height} high, and {place} needs its rows past {WRAP}",
            where,
            why=f"vanilla Doom repeats every solid wall at {WRAP} rows",
            fix=(f"stack textures of {WRAP} rows instead", choose(lambda x: x.exact_textures)),
            subjects=[texture.name],
        )


def _least(rows: bytes) -> int:
    return rows[0] if rows.count(rows[0]) == len(rows) else min(rows)


def _good_rows(textures: TextureSet, numbers: set[int]) -> dict[int, bytes]:
    """For each drawn column of each texture, the rows that come before junk does."""
    spans = {number: textures.spans(number) for number in numbers}
    patches = list({x.sole.patch for each in spans.values() for x in each if x.sole})
    lumps = [textures.mod.data(name) or b"" for name in patches]
    solid = dict(zip(patches, solid_rows(lumps), strict=True))
    found = {}
    for number, each in spans.items():
        texture, runs = textures.defined[number], []
        for span in each:
            if sole := span.sole:
                runs.append(solid[sole.patch][span.start - sole.x : span.stop - sole.x])
            else:
                rows = _painted_rows(textures, texture, span.start)
                runs.append(bytes([rows]) * (span.stop - span.start))
        found[number] = b"".join(runs)[: drawn_width(texture.width)]
    return found


def _painted_rows(textures: TextureSet, texture: Texture, column: int) -> int:
    """The same for a composite column, going by its patches' outlines.

    One that is merely short runs on into the next column, which passes for tiling.
    """
    if len(texture.patches) > _MAX_PATCHES:
        return WRAP
    extents = []
    for each in texture.patches:
        if each.x > column:
            continue
        width, height = textures.size(each.patch) or (0, 0)
        if column < each.x + width:
            if each.y <= 0 and each.y + height >= texture.height:
                return WRAP
            extents.append((each.y, each.y + height))
    painted = 0
    for top, bottom in sorted(extents):
        painted = max(painted, bottom) if top <= painted else painted
    return WRAP if painted >= min(texture.height, WRAP) or len(extents) < 2 else painted


def _tutti_frutti(scene: Scene, faces: _Faces, at: int, number: int, good: int) -> Diagnostic:
    texture = scene.textures.defined[number]
    place, where = scene.place(faces, at, number)
    if good >= min(texture.height, WRAP):
        what = f"{texture.name} is {texture.height} high, and has to repeat on {place}"
        fix = f"align it to fit the wall, or tile it to {WRAP} rows"
    else:
        what = f"{texture.name} has holes, and is on the solid wall of {place}"
        fix = "use a solid texture there"
    why = "vanilla Doom draws stray bytes past the end of a column, as specks or a wrong strip"
    return violation(rules.TUTTI_FRUTTI, what, where, why=why, fix=fix, subjects=[texture.name])
