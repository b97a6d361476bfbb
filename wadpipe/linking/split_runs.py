"""A wall's animation that has only some of its frames as images, for ZDoom.

The engine numbers images after all the tables' walls, even one that replaces such a wall, and an
ANIMATED row plays by number (InitAnimated). An ANIMDEFS can give the frames by name instead.
"""

from collections.abc import Iterator, Sequence, Set

from wadpipe.engine.animations import WARP_TICS
from wadpipe.linking.animations import names_of
from wadpipe.linking.draft import Draft
from wadpipe.model import rules
from wadpipe.model.resource import LOOSE, TEXTURE_IMAGES, Resource
from wadpipe.model.wording import listed

_MOST_FRAMES = 64  # each of them takes a list of all the others


def script_split_runs(draft: Draft) -> None:
    images, now = draft.own(TEXTURE_IMAGES), draft.animations
    if not images:
        return
    scripted, walls = _scripted(draft), names_of("textures", draft)
    for key, row in now.cycles.items():
        if row.surface != "textures" or row.first in scripted or row.tics >= WARP_TICS:
            continue
        if draft.iwad and not walls.issuperset(row.ends):  # the engine skips such a row
            continue
        frames = now.runs.get(key, ())
        apart = [name for name in frames if name in images]
        if len(apart) in (0, len(frames)):
            continue
        own = [name for name in apart if not _is_finished(images[name], draft)]
        # The engine quits at an unknown name, and takes one such as 12 or 1-2 for a number.
        can_be_named = walls.issuperset(frames) and all(x.strip("0123456789-") for x in frames)
        if own and can_be_named and len(frames) <= _MOST_FRAMES:
            text = "".join(_lines(frames, row.tics, scripted)).encode("latin-1")
            script = Resource("lumps", "ANIMDEFS", text, images[own[0]].origin, converted=True)
            draft.own(LOOSE)[f"ANIMDEFS\0{row.first}"] = script
        else:
            fix = ["give every frame as a PNG", "set `format: doom` on those images"]
            if own and not draft.iwad:
                fix.insert(0, "name the `iwad` that has the other frames")
            draft.warning(
                rules.TANGLED_ANIMATION,
                f"the animation {row.first} to {row.last} has images for only {listed(apart)}",
                images[apart[0]].where,
                why="ZDoom keeps images apart from the walls of a table, and will not play both",
                fix=tuple(fix),
            )


def _scripted(draft: Draft) -> set[str]:
    """The walls that a source's ANIMDEFS animates. A `warp` goes with any animation."""
    names = set[str]()
    for tie in draft.animations.ties.values():
        if tie.surface == "textures" and tie.topic.startswith("animation"):
            names.update(tie.names if tie.is_by_place else tie.names[:1])
    return names


def _is_finished(image: Resource, draft: Draft) -> bool:
    """Whether its author has seen it play as it does."""
    return image.is_finished or draft.bringers[TEXTURE_IMAGES, image.name].is_archive


def _lines(frames: Sequence[str], tics: int, scripted: Set[str]) -> Iterator[str]:
    """A map may use any frame, and then starts from there."""
    for at, name in enumerate(frames):
        if name in scripted:
            continue
        yield f'texture "{name}"\n'
        for each in (*frames[at:], *frames[:at]):
            yield f'    pic "{each}" tics {tics}\n'
