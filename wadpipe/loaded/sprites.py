"""Sprites as the engine sees them: by frame and rotation, not by lump name."""

from collections.abc import Iterable

from wadpipe.engine.sprites import ROTATIONS, sprite_halves

Claim = tuple[str, int]  # a rotation, and the lump that offers a picture for it
Claims = dict[str, list[Claim]]  # by prefix and frame, such as TROOA, in the order of loading


def slots(name: str) -> list[tuple[int, str]]:
    """Each prefix, frame and single rotation that a name fills, with the half that names it."""
    return [
        (half, name[:4] + frame + each)
        for half, (frame, rotation) in enumerate(sprite_halves(name))
        for each in _angles(rotation)
    ] or [(0, f"/{name}")]  # not a sprite's name, so it competes only with its like


def by_frame(lumps: Iterable[tuple[str, int]]) -> Claims:
    """Like the engine, this reads a name of any length: a missing rotation is an empty one."""
    claims: Claims = {}
    for name, at in lumps:
        claims.setdefault(name[:5], []).append((name[5:6], at))
        if len(name) > 6:
            claims.setdefault(name[:4] + name[6], []).append((name[7:8], at))
    return claims


def shown(frame: Iterable[Claim]) -> dict[str, int]:
    """The lump for each rotation of one frame, where later lumps replace earlier ones."""
    return {each: at for rotation, at in frame for each in _angles(rotation)}


def merged(claims: Claims) -> Claims:
    """Drop each lump that later ones replace at every angle, as Chocolate Doom's -merge does."""
    needed = {at for frame in claims.values() for at in shown(frame).values()}
    return {name: [each for each in frame if each[1] in needed] for name, frame in claims.items()}


def _angles(rotation: str) -> Iterable[str]:
    return ROTATIONS if rotation == "0" else (rotation,)
