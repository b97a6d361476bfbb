"""The API's picture: the lump's own class, with the ways to and from Pillow."""

import io
from typing import Self

from PIL import Image

from wadpipe.convert.image.export_image import picture_png
from wadpipe.convert.importers import convert
from wadpipe.engine.palette import DOOM_PALETTE
from wadpipe.formats.errors import FormatError
from wadpipe.formats.palette.playpal import Playpal
from wadpipe.formats.picture import lump
from wadpipe.formats.picture.png import check_size
from wadpipe.model.options import Options, Spec

_PNG_MODES = ("1", "L", "LA", "P", "RGB", "RGBA", "I;16")


class Picture(lump.Picture, frozen=True, gc=False):
    """A picture as rows. A `palette` is 768 bytes of RGB, or a whole PLAYPAL."""

    @classmethod
    def from_image(
        cls, image: Image.Image, palette: bytes = DOOM_PALETTE, *, left: int = 0, top: int = 0
    ) -> Self:
        """It gets the colours and holes that a build gives the same image as a PNG file."""
        check_size(*image.size)
        file = io.BytesIO()
        (image if image.mode in _PNG_MODES else image.convert("RGBA")).save(file, "PNG")
        spec = Spec("graphic", options=Options(offset=(left, top)))
        product = convert(file.getvalue(), spec, _colours(palette))
        if not product.lumps:
            raise FormatError(product.notes[-1].what)
        return cls.decode(product.lumps[0].data)

    def to_image(self, palette: bytes = DOOM_PALETTE) -> Image.Image:
        """Indexed, so that it converts back exactly; RGBA if no index is left for the holes."""
        return Image.open(io.BytesIO(picture_png(self, _colours(palette)))).copy()


def _colours(palette: bytes) -> bytes:
    return Playpal.decode(palette).palettes[0]
