"""Spell a recipe's values in YAML, as a person would."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence

Value = str | int | Sequence["Value"] | Mapping[str, "Value"]
_WIDTH = 100


def block(keys: Mapping[str, Value], indent: str = "") -> Iterator[str]:
    """A line for each key, and more where its value is too long for one."""
    for key, value in keys.items():
        line = f"{indent}{scalar(key)}: {flow(value)}"
        if isinstance(value, str | int) or len(line) <= _WIDTH:
            yield line
            continue
        yield f"{indent}{scalar(key)}:"
        if isinstance(value, Mapping):
            yield from block(value, f"{indent}  ")
        else:
            yield from items(value, f"{indent}  ")


def items(values: Sequence[Value], indent: str) -> Iterator[str]:
    for value in values:
        first, *rest = block(value, f"{indent}  ") if isinstance(value, Mapping) else [flow(value)]
        yield from (f"{indent}- {first.lstrip()}", *rest)


def flow(value: Value) -> str:
    if isinstance(value, str):
        return scalar(value)
    if isinstance(value, int):
        return json.dumps(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{scalar(key)}: {flow(each)}" for key, each in value.items()) + "}"
    return "[" + ", ".join(map(flow, value)) + "]"


def scalar(text: str) -> str:
    is_word = re.fullmatch(r"(?i)y|n|yes|no|on|off|true|false|null", text)
    if not is_word and re.fullmatch(r"[A-Za-z_][\w./*^+()-]*", text, re.ASCII):
        return text
    if text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    return json.dumps(text)
