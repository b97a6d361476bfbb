"""dimgconv.txt, which tells DoomTools' DImgConv what each image of a folder becomes."""

import re

from msgspec import Struct

from wadpipe.formats.scripts.texturetext import Mistake
from wadpipe.formats.text import quoted_words

MODES = ("graphic", "flat", "palette", "colormap")
EVERY_OTHER = "*"


class Treatment(Struct, frozen=True):
    mode: str
    offset: tuple[int, ...]  # none, x, or x and y
    line: int


def parse_dimgconv(text: str) -> tuple[dict[str, Treatment], list[Mistake]]:
    """By the file's stem, as written. Of two lines for one file, the last counts."""
    found, mistakes = {}, []
    for number, line in enumerate(text.split("\n"), 1):
        if not (words := quoted_words(re.sub(r"(^|\s)#.*", "", line))):
            continue
        name, mode, offset = words[0], "".join(words[1:2]).lower(), words[2:]
        if mode not in MODES:
            what = f"`{name[:40]}` is not followed by one of {', '.join(MODES)}"
            mistakes.append(Mistake(number, what))
        elif mode != "graphic":
            found[name] = Treatment(mode, (), number)
        elif len(offset) > 2 or not all(map(_is_offset, offset)):
            what = f"`{' '.join(offset)[:40]}` is not one or two whole numbers that fit in 16 bits"
            mistakes.append(Mistake(number, what))
        else:
            found[name] = Treatment(mode, tuple(map(int, offset)), number)
    return found, mistakes


def _is_offset(word: str) -> bool:
    return bool(re.fullmatch(r"[-+]?[0-9]{1,9}", word)) and -(2**15) <= int(word) < 2**15
