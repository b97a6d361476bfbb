"""The shapes that a recipe's values can have. Each reads a node and describes itself to editors."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Generic, NoReturn, TypeVar

from msgspec import Struct, structs

from wadpipe.formats.names import name_fault, name_from_stem
from wadpipe.model.diagnostic import Diagnostic, Origin, WadpipeError, gives_up
from wadpipe.model.recipe import PathRef, Word
from wadpipe.model.wording import nearest, suggestion
from wadpipe.recipe.nodes import Node, recipe_error

T = TypeVar("T")
U = TypeVar("U")
Json = dict[str, Any]

_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Refused(Exception):
    """A value that cannot be used. `Reader.problems` already says why."""


class Reader:
    def __init__(self, file: str) -> None:
        self.file = file
        self.folder = os.path.dirname(file)
        self.problems: list[Diagnostic] = []
        self.expanded = 0  # the names that braces have given

    def origin(self, node: Node) -> Origin:
        return Origin(self.file, node.line)

    def refuse(self, node: Node, what: str, fix: str) -> Refused:
        self.problems.append(recipe_error(what, self.origin(node), fix))
        if gives_up(self.problems, self.file):
            raise WadpipeError(*self.problems)
        return Refused()

    def give_up(self, node: Node, what: str, fix: str) -> NoReturn:
        raise WadpipeError(*self.problems, recipe_error(what, self.origin(node), fix))


Parse = Callable[[Node, Reader, str], T]  # the last argument is the key, for messages


class Shape(Struct, Generic[T], frozen=True):
    expected: str
    schema: Json
    parse: Parse[T]
    forms: tuple[str, ...] = ("text",)

    def read(self, node: Node, reader: Reader, key: str) -> T:
        if node.text is not None and not node.text.strip():
            fix = f"give it {self.expected}, or remove it; text that starts with # needs quotes"
            raise reader.refuse(node, f"`{key}` has no value", fix)
        if _form(node) not in self.forms:
            found = f"`{node.text[:60]}`" if node.text else f"a {_form(node)}"
            raise reader.refuse(node, f"`{key}` cannot be {found}", f"give it {self.expected}")
        return self.parse(node, reader, key)

    def then(self, build: Callable[[T, Node, Reader], U]) -> "Shape[U]":
        def parse(node: Node, reader: Reader, key: str) -> U:
            return build(self.parse(node, reader, key), node, reader)

        return Shape(self.expected, self.schema, parse, self.forms)

    def about(self, description: str) -> "Shape[T]":
        return structs.replace(self, schema={"description": description, **self.schema})


def _form(node: Node) -> str:
    return "text" if node.text is not None else "list" if node.items is not None else "mapping"


def scalar(expected: str, schema: Json, convert: Callable[[str], T | None]) -> Shape[T]:
    def parse(node: Node, reader: Reader, key: str) -> T:
        text = node.text or ""
        if (value := convert(text)) is None:
            fix = suggestion(text, schema["enum"]) if "enum" in schema else f"give it {expected}"
            raise reader.refuse(node, f"`{key}` cannot be `{text[:60]}`", fix)
        return value

    return Shape(expected, schema, parse)


def choice(options: Mapping[str, T]) -> Shape[T]:
    expected = f"one of {', '.join(options)}"
    return scalar(expected, {"enum": list(options)}, lambda text: options.get(text.lower()))


def words(*options: str) -> Shape[Any]:
    return choice({option: option for option in options})


def integer(low: int, high: int) -> Shape[int]:
    def convert(text: str) -> int | None:
        is_number = re.fullmatch(r"[-+]?[0-9]{1,18}", text)
        return int(text) if is_number and low <= int(text) <= high else None

    schema = {"type": "integer", "minimum": low, "maximum": high}
    return scalar(f"a whole number from {low} to {high}", schema, convert)


def lump_name(text: str, node: Node, reader: Reader) -> str:
    name = name_from_stem(text)
    if fault := name_fault(name):
        raise reader.refuse(node, fault, "use up to 8 letters, digits, _ or -")
    return name


def _text(expected: str) -> Shape[str]:
    # An editor's YAML parser takes `1.10` for a number, and must not flag it.
    schema = {"type": ["string", "number", "boolean"]}
    return scalar(expected, schema, lambda text: None if "\0" in text else text)


TEXT = _text("some text")
FLAG = scalar("true or false", {"type": "boolean"}, lambda text: _TRUTH.get(text.lower()))
WORD = _text("a name").then(lambda text, node, reader: Word(text, reader.origin(node)))
NAME = _text("a name").then(lump_name)
PATH = _text("a path").then(lambda text, node, r: PathRef(text, r.folder, r.origin(node)))


def each(nodes: Sequence[T], read: Callable[[T], U]) -> list[U]:
    """The values that can be read. Going on past a bad one lets one run report every error."""
    values = []
    for node in nodes:
        with suppress(Refused):
            values.append(read(node))
    return values


def list_of(shape: Shape[T], *, least: int = 1) -> Shape[tuple[T, ...]]:
    expected = f"a list{f' of at least {least}' if least > 1 else ''} (`[a, b]`, or `- ` lines)"

    def parse(node: Node, reader: Reader, key: str) -> tuple[T, ...]:
        if len(node.items or []) < least:
            fix = f"give it {expected}, or remove it"
            raise reader.refuse(node, f"`{key}` lists too little", fix)
        values = tuple(each(node.items or [], lambda item: shape.read(item, reader, key)))
        if len(values) < least:
            raise Refused
        return values

    schema = {"type": "array", "items": shape.schema, "minItems": least}
    return Shape(expected, schema, parse, ("list",))


def row(expected: str, *shapes: Shape[Any]) -> Shape[tuple[Any, ...]]:
    def parse(node: Node, reader: Reader, key: str) -> tuple[Any, ...]:
        items = node.items or []
        if len(items) != len(shapes):
            what = f"`{key}` has {len(items)} values in a list that takes {len(shapes)}"
            raise reader.refuse(node, what, f"write it as {expected}")
        return tuple(s.read(item, reader, key) for s, item in zip(shapes, items, strict=True))

    count = {"minItems": len(shapes), "maxItems": len(shapes)}
    schema = {"type": "array", "items": [s.schema for s in shapes], **count}
    return Shape(expected, schema, parse, ("list",))


def either(*shapes: Shape[Any]) -> Shape[Any]:
    """Told apart by form: text, a list or a mapping."""

    def parse(node: Node, reader: Reader, key: str) -> Any:
        return next(s for s in shapes if _form(node) in s.forms).read(node, reader, key)

    forms = tuple(form for shape in shapes for form in shape.forms)
    expected = ", or ".join(shape.expected for shape in shapes)
    return Shape(expected, {"anyOf": [shape.schema for shape in shapes]}, parse, forms)


def one_or_more(shape: Shape[T], *, least: int = 1) -> Shape[tuple[T, ...]]:
    return either(shape.then(lambda value, *_: (value,)), list_of(shape, least=least))


def _read_pairs(node: Node, reader: Reader, owner: str, read: Callable[[Node, Node], T]) -> list[T]:
    if not node.pairs:
        raise reader.refuse(node, f"`{owner}` is empty", "fill it in, or remove it")
    first: dict[str, tuple[Node, Node]] = {}
    for key, value in node.pairs:
        if not key.text:
            reader.refuse(key, "this key is not plain text", "put it in 'single quotes'")
        elif key.text in first:
            what = f"`{key.text}` is given twice, first on line {first[key.text][0].line}"
            reader.refuse(key, what, "keep one of them, or start a new list item with `-`")
        else:
            first[key.text] = key, value
    return each(list(first.values()), lambda pair: read(*pair))


def mapping(keys: Shape[T], values: Shape[U]) -> Shape[tuple[tuple[T, U], ...]]:
    def parse(node: Node, reader: Reader, key: str) -> tuple[tuple[T, U], ...]:
        def pair(name: Node, value: Node) -> tuple[T, U]:
            return keys.read(name, reader, key), values.read(value, reader, name.text or "")

        return tuple(_read_pairs(node, reader, key, pair))

    schema = {"type": "object", "additionalProperties": values.schema, "minProperties": 1}
    return Shape("a mapping", schema, parse, ("mapping",))


def fields(
    table: Mapping[str, Shape[Any]],
    example: str = "",
    *,
    lenient: bool = False,
    misplaced: Mapping[str, str] | None = None,
) -> Shape[Json]:
    """A mapping with known keys. Unless `lenient`, one bad key refuses the whole.

    `misplaced` has the fix for each key that belongs somewhere else.
    """

    def parse(node: Node, reader: Reader, key: str) -> Json:
        def pair(given: Node, value: Node) -> tuple[str, Any]:
            name = given.text or ""
            if misplaced and name in misplaced:
                raise reader.refuse(given, f"`{name}` cannot be here", misplaced[name])
            if name not in table:
                fix = suggestion(name, table)
                if value.text == "" and not nearest(name, table):  # as in {text: Hello, world}
                    fix = f"if it follows a comma in a text, put that in 'single quotes'; or {fix}"
                raise reader.refuse(given, f"unknown key `{name[:60]}`", fix)
            return name.replace("-", "_"), table[name].read(value, reader, name)

        values = dict(_read_pairs(node, reader, key, pair))
        if len(values) < len(node.pairs or []) and not lenient:
            raise Refused
        return values

    properties = {name: shape.schema for name, shape in table.items()}
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    expected = f"`key: value` lines{f', such as `{example}`' if example else ''}"
    return Shape(expected, schema, parse, ("mapping",))
