"""An editor's own file is a source only while no exported image of its name lies beside it."""

from collections.abc import Iterable

from wadpipe.convert.importers import EDITORS_IMAGES, IMAGES
from wadpipe.engine.sprites import sprite_halves
from wadpipe.formats.names import name_fault, name_from_stem
from wadpipe.formats.pk3.paths import split_path
from wadpipe.model.resource import Kind
from wadpipe.sources.inputs import fold
from wadpipe.sources.paths import is_junk
from wadpipe.sources.strays import Stray, stray

_UNREAD = (".xcf", ".kra", ".pdn")
_EXPORTS = {*IMAGES, ".lmp"}.difference(EDITORS_IMAGES)


def is_editors(name: str) -> bool:
    """Whether it is an editor's picture, and no backup or hidden copy of one."""
    if not name.lower().endswith((*EDITORS_IMAGES, *_UNREAD)):
        return False
    return not is_junk(f"{split_path(name)[1]}.png")


def is_junk_among_pictures(name: str) -> bool:
    return is_junk(name) and not is_editors(name)


def passed_over(kind: Kind, files: dict[str, str], strays: list[Stray]) -> set[str]:
    """The editors' files that are no sources. `files` has each path's place on disk."""
    editors = [path for path in files if is_editors(path)]
    exported = set(_stems(files)) if editors else set()
    passed = set()
    for path in editors:
        folder, stem, suffix = split_path(path)
        if (folder, fold(stem)) in exported:
            passed.add(path)
        elif fault := _fault(kind, name_from_stem(stem), suffix.lower()):
            passed.add(path)
            why = "no exported image of its name lies beside it, so nothing of it is in the mod"
            fix = "export it as a PNG; or, if it is only for your own use, move it away"
            strays.append(stray(files[path], [files[path]], fault, why, fix))
    return passed


def _stems(paths: Iterable[str]) -> Iterable[tuple[str, str]]:
    parts = map(split_path, paths)
    return ((folder, fold(stem)) for folder, stem, suffix in parts if suffix.lower() in _EXPORTS)


def _fault(kind: Kind, name: str, suffix: str) -> str:
    if suffix in _UNREAD:
        return "is in a format that only its editor reads"
    is_sprite = sprite_halves(name) and name[5].isdigit()
    is_animation = len(name) == 4 and suffix != ".psd"
    if name_fault(name) or (kind == "sprites" and not is_sprite and not is_animation):
        return f"is not named like one of the {kind}"
    return ""
