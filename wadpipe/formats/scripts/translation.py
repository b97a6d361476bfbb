"""ZDoom's spelling of a colour translation, such as `112:127=176:191`.

It follows FRemapTable::AddToTranslation, in GZDoom's palettecontainer.cpp.
"""

import math
import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from wadpipe.formats.errors import FormatError

Method = Literal["indices", "gradient", "desaturate", "colourise", "tint"]
Colour = tuple[int, int, int]

_WHOLE = r"([0-9]{1,9})"
_REAL = r"([0-9]{1,9}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})"
_RGB = rf"\[{_WHOLE},{_WHOLE},{_WHOLE}\]"
_GAINS = rf"\[{_REAL},{_REAL},{_REAL}\]"
_SPELLINGS: dict[Method, str] = {
    "indices": rf"{_WHOLE}:{_WHOLE}",
    "gradient": rf"{_RGB}:{_RGB}",
    "desaturate": rf"%{_GAINS}:{_GAINS}",
    "colourise": rf"#{_RGB}",
    "tint": rf"@{_WHOLE}{_RGB}",
}


class Translation(Struct, frozen=True, array_like=True, gc=False):
    """What one run of palette indices becomes."""

    first: int
    last: int
    method: Method
    numbers: tuple[float, ...]  # those after the `=`

    def changes(self, palette: bytes) -> Iterator[tuple[int, int | Colour]]:
        """Each index of the run, with the index or the colour that it becomes."""
        low, high = sorted((self.first, self.last))
        half = len(self.numbers) // 2 if self.method not in ("colourise", "tint") else 0
        start, end = self.numbers[:half], self.numbers[half : 2 * half]
        if self.first > self.last:
            start, end = end, start
        # The steps are added up one at a time, as the engine does, so that they round alike.
        steps = [(b - a) / max(high - low, 1) for a, b in zip(start, end, strict=True)]
        now = list(start)
        run = range(low, high + 1)
        if self.method in ("colourise", "tint"):  # ZDoom stops these one short of their end
            run = range(self.first, self.last)
        for index in run:
            red, green, blue = palette[3 * index : 3 * index + 3]
            if self.method == "indices":
                yield index, math.floor(now[0] + 0.5)
            elif self.method == "gradient":
                yield index, _colour(now)
            elif self.method == "desaturate":
                light = (red * 77 + green * 143 + blue * 37) / 256
                gains = zip(start, end, strict=True)
                yield index, _colour([255 * a + light * (b - a) for a, b in gains])
            elif self.method == "colourise":
                grey = min(1.0, (red * 0.299 + green * 0.587 + blue * 0.114) / 255)
                yield index, _colour([each * grey for each in self.numbers])
            else:
                share, *tint = self.numbers
                pairs = zip((red, green, blue), tint, strict=True)
                yield index, _colour([(a * (100 - share) + b * share) / 100 for a, b in pairs])
            now = [value + step for value, step in zip(now, steps, strict=True)]


def _colour(channels: list[float]) -> Colour:
    red, green, blue = (min(255, int(each)) for each in channels)
    return red, green, blue


def parse_translations(text: str) -> tuple[Translation, ...]:
    """One run, or several with commas between, each in quotes or not, as DECORATE has them."""
    text = " ".join(re.sub("[\"'\u201c\u201d]", " ", text).split())
    text = re.sub(r" ?([][:=,%#@]) ?", r"\1", text)
    return tuple(map(_parse, re.split(r"[, ](?=[0-9]{1,9}:[0-9]{1,9}=)", text)))


def _parse(text: str) -> Translation:
    for method, spelling in _SPELLINGS.items():
        if match := re.fullmatch(rf"{_WHOLE}:{_WHOLE}={spelling}", text):
            first, last, *numbers = map(float, match.groups())
            if max(first, last, *numbers) > 255:
                raise FormatError("palette indices and colours go from 0 to 255")
            if method == "tint" and numbers[0] > 100:
                raise FormatError("a tint's amount goes from 0 to 100")
            if method in ("colourise", "tint") and first >= last:
                raise FormatError(
                    "it would change nothing, as a run with `#` or `@` goes upwards, and stops "
                    "one short of its second index"
                )
            if method == "desaturate":
                numbers = [min(each, 2.0) for each in numbers]
            return Translation(int(first), int(last), method, tuple(numbers))
    raise FormatError("it is not in ZDoom's spelling")
