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
    stem = "".join(char for char in old if char.isascii() and char.isalnum())[:4].ljust(4, "_")
    seed = hashlib.sha256(old.encode() + b"\0" + content).digest()
    digests = (hashlib.sha256(seed + str(attempt).encode()).digest() for attempt in count())
    names = (stem + "".join(_LETTERS[byte % 32] for byte in digest[:4]) for digest in digests)
    return next(filter(is_free, names))
