"""manifest.json: what a release was made from. Every later wadpipe must read every format here."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any, Self

import msgspec
from msgspec import Struct

from wadpipe.formats.errors import FormatError

FORMAT = 1
_BEFORE_CHECKSUMS = "0.1."
_OUTSIDE = re.compile(r"\.\./|/|[A-Za-z]:")


class Iwad(Struct, frozen=True):
    name: str
    sha256: str


class _Versioned(Struct, frozen=True):
    format: int


class Manifest(Struct, frozen=True, omit_defaults=True):
    format: int
    wadpipe: str
    libraries: dict[str, str]
    iwad: Iwad | None
    inputs: dict[str, str]  # SHA-256 by path, as `public_names` gives it
    files: dict[str, str]  # SHA-256 of the zip's other members
    allow: tuple[str, ...] = ()  # from --allow, which a rebuild needs too
    version: str = ""  # the mod's

    def encode(self) -> bytes:
        fields = msgspec.to_builtins(self)
        return (json.dumps(fields | {"checksum": _checksum(fields)}, indent=2) + "\n").encode()

    @classmethod
    def decode(cls, data: bytes) -> Self:
        try:
            fields = json.loads(data)
            if (found := msgspec.convert(fields, _Versioned).format) != FORMAT:
                raise FormatError(f"it has format {found}, and this wadpipe reads {FORMAT}")
            return msgspec.convert(fields, cls)
        except (ValueError, RecursionError) as cause:
            raise FormatError(str(cause)) from None


def has_checksum(manifest: bytes) -> bool:
    return "checksum" in json.loads(manifest)


def sign_of_editing(manifest: bytes) -> str | None:
    """For one that decodes. A rebuild cannot tell a false hash from an input that has changed."""
    fields = json.loads(manifest)
    if "checksum" in fields:
        return "its checksum is wrong" if fields["checksum"] != _checksum(fields) else None
    if not fields["wadpipe"].startswith(_BEFORE_CHECKSUMS):
        return "its checksum is missing"
    if fields.keys() - Manifest.__struct_fields__:
        return "it has a field that wadpipe never wrote"
    return None


def _checksum(fields: Mapping[str, Any]) -> str:
    """Of all but the versions, which `verify` reports anyway."""
    covered = {k: x for k, x in fields.items() if k not in ("checksum", "wadpipe", "libraries")}
    return hashlib.sha256(json.dumps(covered, sort_keys=True).encode()).hexdigest()


def public_names(hashes: Mapping[str, str]) -> dict[str, str]:
    """The name for each input, given its path from the recipe.

    The folders of one outside the recipe's would give away the builder's, so it is `.../NAME`.
    """
    names, counts = {}, Counter[str]()
    for path in sorted(hashes, key=hashes.__getitem__):
        names[path] = path
        if _OUTSIDE.match(path):
            name = f".../{path.rpartition('/')[2]}"
            counts[name] += 1
            names[path] = name if counts[name] == 1 else f"{name} ({counts[name]})"
    return names
