"""A recipe's `text`, as a graphic in the built-in title font."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from msgspec import structs

from wadpipe.convert.image.images import convert_decoded
from wadpipe.convert.image.stored import read_stored
from wadpipe.convert.image.titles import Title, draw_title
from wadpipe.engine.games import DOOM
from wadpipe.engine.games.doom_lumps import SCREEN
from wadpipe.engine.pictures import room_for
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, warning
from wadpipe.model.options import Product, Spec
from wadpipe.model.wording import listed

_OUTLINE = 2  # columns, on both sides together


def convert_texts(items: Sequence[tuple[bytes, Spec]], palette: bytes) -> list[Product]:
    """Each item has the graphic's name on its first line, and the words on its second."""
    products = []
    for data, spec in items:
        name, _, text = data.decode().partition("\n")
        title = draw_title(text, "", palette, _width_for(name, spec))
        spec = structs.replace(spec, task="graphic", misses_iwad=False)
        image = read_stored(title.lump, spec, palette)
        assert image
        [product] = convert_decoded([(structs.replace(image, offset=None), spec)], palette)
        products.append(structs.replace(product, notes=(*_notes(title), *product.notes)))
    return products


def _width_for(name: str, spec: Spec) -> int:
    """What lies between the graphic's place and the edge of the screen."""
    # Without an IWAD the game is taken for Doom II, which has no episodes to draw.
    game = spec.game if room_for(spec.game, name) else DOOM
    if spec.role == "centred" or not room_for(game, name):
        return SCREEN[0] - 2 * _OUTLINE
    left = spec.replaces.header.left if spec.replaces else 0

    def is_too_wide(width: int) -> bool:
        # The place may depend on the width, as the engine centres a level's name.
        drawings = game.drawings(lambda other: (width if other == name else 0, 0))
        places = [each.x for each in drawings if each.name == name]
        return any(x < 0 or x - left + width > SCREEN[0] for x in places)

    widths = range(1, SCREEN[0] - _OUTLINE + 1)
    return bisect_left(widths, True, key=is_too_wide) - _OUTLINE


def _notes(title: Title) -> Iterator[Diagnostic]:
    fix = "draw the picture yourself, and give it as `file`"
    if title.lacking:
        what = f"this text shows ? for {listed(f'`{x}`' for x in title.lacking)}"
        why = "the built-in font has only Latin letters"
        yield warning(rules.TITLE_CHANGED, what, why=why, fix=("respell it", fix))
    if title.is_cut:
        what, why = "this text is cut short", "it has room for two lines"
        yield warning(rules.TITLE_CHANGED, what, why=why, fix=("shorten it", fix))
