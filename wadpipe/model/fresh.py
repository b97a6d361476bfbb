"""Names for what wadpipe has to name itself."""

import hashlib
from collections.abc import Callable
from itertools import count

_LETTERS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"


def fresh_name(old: str, content: bytes, is_free: Callable[[str], bool]) -> str:
    """Four letters of the old name, so that people recognise it, and four from the content.

    It does not depend on what else is in the build unless it collides, so adding a source
    renames nothing in the others.
    """
    seed = hashlib.sha256(old.encode() + b"\0" + content).digest()
    digests = (hashlib.sha256(seed + str(attempt).encode()).digest() for attempt in count())
    names = (_stem(old) + "".join(_LETTERS[byte % 32] for byte in digest[:4]) for digest in digests)
    return next(filter(is_free, names))


def could_be_renamed(one: str, other: str) -> bool:
    """Whether one name looks made from the other, or both from a third."""
    made = [x for x in (one, other) if len(x) == 8 and set(x[4:]) <= set(_LETTERS)]
    # People's own names differ in one letter, as STARTAN2 and STARTAN3 do, and hashes hardly ever.
    is_near = len(made) == 2 and sum(a != b for a, b in zip(one, other, strict=True)) < 2
    stems = {x[:4] if x in made else _stem(x) for x in (one, other)}
    return bool(made) and len(stems) == 1 and not is_near


def _stem(name: str) -> str:
    return "".join(char for char in name if char.isascii() and char.isalnum())[:4].ljust(4, "_")
