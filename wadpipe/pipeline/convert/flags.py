"""`wadpipe convert`'s flags for the options that edit, which are read as a recipe's are."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from msgspec import structs

from wadpipe.model.diagnostic import WadpipeError
from wadpipe.model.options import NO_OPTIONS, Options

_EXAMPLES = {
    "crop": "64,0,64,64",
    "size": "64,64",
    "scale": "0.5",
    "translate": '"112:127=176:191"',
    "nudge": "0,-2",
}


def read_edits(flags: Mapping[str, str | bool | Sequence[str] | None]) -> Options:
    given = {name: value for name, value in flags.items() if value or value == ""}
    if not given:
        return NO_OPTIONS
    from wadpipe.recipe.edits import EDIT_OPTIONS
    from wadpipe.recipe.nodes import Node
    from wadpipe.recipe.shapes import Reader, Refused

    values = {}
    for name, value in given.items():
        if isinstance(value, tuple | list):
            node = Node(0, items=[Node(0, each) for each in value])
        elif name in ("crop", "size", "nudge"):
            numbers = re.split(r"\s*[,xX\u00d7\s]\s*", str(value).strip("[] "))
            node = Node(0, items=[Node(0, each) for each in numbers])
        else:
            node = Node(0, str(value))
        reader = Reader(f"--{name}")
        with suppress(Refused):
            values[name] = EDIT_OPTIONS[name].read(node, reader, f"--{name}")
        if reader.problems:
            why = "a flag is followed exactly or not at all, so that nothing is guessed"
            fix = f"write it as in --{name} {_EXAMPLES[name]}"
            raise WadpipeError(structs.replace(reader.problems[0], why=why).with_fix(fix))
    return Options(**values)


def as_flag(option: str, value: str) -> str:
    return f"--{option} {value.strip('[]').replace(' ', '')}"
