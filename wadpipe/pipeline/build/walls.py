"""Whether an image that is too wide or too tall for vanilla loses anything on the mod's walls."""

from collections.abc import Iterator, Sequence

from msgspec import structs

from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.rules.maps.faces import faces_of
from wadpipe.checks.textureset import TextureSet
from wadpipe.engine.pictures import WALL_ROWS, drawn_width
from wadpipe.formats.textures import Texture
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic
from wadpipe.model.repairs import Face
from wadpipe.model.report import Report


def judged_by_walls(
    misfits: Sequence[Diagnostic], mod: CheckedMod, report: Report
) -> Iterator[Diagnostic]:
    """A converter's warning is an error once a wall needs what is lost.

    Until then the size may be meant, as for a narrow trim or a banner between two sectors.
    """
    textures = mod.derive(TextureSet)
    by_place = {x.place.naming(x.name): x.name for x in report.resources if x.kind == "textures"}
    names = [by_place.get(each.where, "") for each in misfits]
    faces = faces_of(mod, textures.numbers.keys() & names)
    for found, name in zip(misfits, names, strict=True):
        if name not in faces:
            yield found
            continue
        texture, is_tall = textures.defined[textures.numbers[name]], _is_tall(found)
        loses = _loses_rows if is_tall else _loses_columns
        if face := next((x for x in faces[name] if loses(x, texture)), None):
            what = f"{found.what}, and linedef {face.line} of {face.level} needs what is lost"
            yield structs.replace(found, what=what, level="error")
        elif not is_tall:  # the checks warn of any such width, but of a height only where it shows
            yield found


def _is_tall(found: Diagnostic) -> bool:
    return found.rule == rules.TALL_TEXTURE.name


def _loses_rows(face: Face, texture: Texture) -> bool:
    return not face.masked and _reaches_past(face.rows, texture.height, WALL_ROWS)


def _loses_columns(face: Face, texture: Texture) -> bool:
    columns = range(texture.width) if face.columns is None else face.columns
    return _reaches_past(columns, texture.width, drawn_width(texture.width))


def _reaches_past(shown: range, size: int, drawn: int) -> bool:
    return size > drawn and shown.start % size + len(shown) > drawn
