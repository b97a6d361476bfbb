"""Eight-byte names, and how they are spelled as file names."""

from wadpipe.formats.errors import FormatError

NAME_LENGTH = 8


def decode_name(field: bytes) -> str:
    """The name as stored. Old editors left junk after the NUL, which the engine never reads."""
    return field.partition(b"\0")[0].decode("latin-1")


def lookup_name(field: bytes) -> str:
    """The name as the engine compares it: only ASCII letters change case."""
    return field.partition(b"\0")[0].upper().decode("latin-1")


def upper_name(name: str) -> str:
    """Upper-case as the engine does. `str.upper` would turn one ß into two letters."""
    if name.isascii():
        return name.upper()
    return "".join(char.upper() if char.isascii() else char for char in name)


def encode_name(name: str) -> bytes:
    try:
        field = name.encode("latin-1")
    except UnicodeEncodeError:
        raise FormatError(f"the name {name!r} has letters that a WAD cannot store") from None
    if len(field) > NAME_LENGTH:
        raise FormatError(f"the name {name!r} is longer than {NAME_LENGTH} characters")
    return field.ljust(NAME_LENGTH, b"\0")


def name_from_stem(stem: str) -> str:
    """The lump that a file stands for. No file name can hold a backslash, so `^` spells it."""
    return upper_name(stem).replace("^", "\\")


def name_fault(name: str) -> str | None:
    """Why an author may not give a lump or a texture this name, if there is a reason."""
    if len(name) > NAME_LENGTH:
        return f"the name {name[:60]} has {len(name)} characters, and the limit is {NAME_LENGTH}"
    if not name:
        return "the name is empty"
    if not (name.isascii() and name.isprintable()) or " " in name:
        return f"the name `{name}` has a space or a character outside plain ASCII"
    return None
