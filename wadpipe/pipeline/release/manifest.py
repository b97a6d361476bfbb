"""manifest.json: what a release was made from. Every later wadpipe must read every format here."""

import json
from typing import Self

import msgspec
from msgspec import Struct

from wadpipe.formats.errors import FormatError

FORMAT = 1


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
    inputs: dict[str, str]  # SHA-256 by path, relative to the recipe
    files: dict[str, str]  # SHA-256 of the zip's other members
    allow: tuple[str, ...] = ()  # from --allow, which a rebuild needs too

    def encode(self) -> bytes:
        return (json.dumps(msgspec.to_builtins(self), indent=2) + "\n").encode()

    @classmethod
    def decode(cls, data: bytes) -> Self:
        try:
            fields = json.loads(data)
            if (found := msgspec.convert(fields, _Versioned).format) != FORMAT:
                raise FormatError(f"it has format {found}, and this wadpipe reads {FORMAT}")
            return msgspec.convert(fields, cls)
        except (ValueError, RecursionError) as cause:
            raise FormatError(str(cause)) from None
