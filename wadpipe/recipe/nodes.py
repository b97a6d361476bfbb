"""YAML as a tree of text with line numbers. Nothing is typed here, so `NO` and `010` stay text."""

import re
from collections.abc import Iterator

import yaml
from msgspec import Struct

from wadpipe.engine import limits
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, WadpipeError, error

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_HARMLESS_TAGS = (None, "!", "tag:yaml.org,2002:str")


class Node(Struct, frozen=True):
    line: int
    text: str | None = None
    items: "list[Node] | None" = None
    pairs: "list[tuple[Node, Node]] | None" = None
    size: int = 1  # values in it, with aliases expanded
    depth: int = 0


def recipe_error(what: str, where: Origin, fix: str) -> Diagnostic:
    why = "a recipe is followed exactly or not at all, so that nothing is guessed"
    return error(rules.BAD_RECIPE, what, where, why=why, fix=fix)


def yaml_events(text: str) -> Iterator[yaml.Event]:
    """Their marks are places in `text`."""
    if "\xa0" in text:  # pasted from a web page; to YAML a no-break space is a letter
        text = re.sub(r"(?m)^[-\xa0 ]+|[:,][\xa0 ]+", lambda m: m[0].replace("\xa0", " "), text)
    events: Iterator[yaml.Event] = yaml.parse(text, _Loader)
    return events


def parse_yaml(text: str, file: str) -> Node | None:
    """The document's root, or None if it has none."""
    try:
        return _Composer(yaml_events(text), file).document()
    except yaml.YAMLError as cause:
        mark = getattr(cause, "problem_mark", None)
        lines = text.split("\n")
        line = mark.line if mark else text.count("\n", 0, getattr(cause, "position", 0))
        line = min(line, len(text.rstrip().split("\n")) - 1)
        problem = getattr(cause, "problem", None) or str(cause).split("\n")[0]
        where = Origin(file, line + 1)
        fix = _yaml_hint(lines[line], lines[line - 1] if line else "")
        raise WadpipeError(recipe_error(f"this is not valid YAML: {problem}", where, fix)) from None


def _yaml_hint(line: str, above: str) -> str:
    if "\t" in line:
        return "indent with spaces, not tabs"
    if line.startswith("```"):
        return "remove the ``` lines, which are not part of the recipe"
    if re.match(r"\s*[\u2010-\u2015\u2022\u2212]", line):
        return "start a list item with a plain `-`, not a word processor's dash or bullet"
    if any(re.match(r"[- ]*[\w-]+:[^\s/\\]| *-[a-z]", each) for each in (line, above)):
        return "put a space after each `:` and `-`, here and just above"
    if "\\" in line and '"' in line:
        return "put a path with backslashes in 'single quotes', or use forward slashes"
    if re.search(r"\w\{[^{}:]*(\.\.|,)[^{}:]*\}", line):
        return "put a name with braces in 'single quotes', as in {'GOO{1..4}': goo.gif}"
    if re.search(r"translate:.*\d=", line):
        return "put each run of `translate` in 'single quotes', and several in a [list]"
    if "*" in line or "[" in line or "?" in line:
        return "close each bracket, and put a glob or a path with brackets in 'single quotes'"
    return "check the indentation and the colons here and just above"


class _Composer:
    """PyYAML's own composer recurses without limit, and cannot count what aliases expand to."""

    def __init__(self, events: Iterator[yaml.Event], file: str) -> None:
        self._events = events
        self._file = file
        self._anchors: dict[str, Node] = {}
        self._count = 0

    def document(self) -> Node | None:
        root = None
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                node = self._node(event, 0)
                if root and node.text != "":
                    what = "a second document starts here"
                    raise self._refuse(node.line, what, "remove the `---`")
                root = root or node
        return root if root and root.text != "" else None

    def _node(self, event: yaml.Event, depth: int) -> Node:
        line = event.start_mark.line + 1 if event.start_mark else 0
        anchor = getattr(event, "anchor", None)
        if getattr(event, "tag", None) not in _HARMLESS_TAGS:
            raise self._refuse(line, "YAML tags are not allowed", "quote text that starts with `!`")
        if isinstance(event, yaml.AliasEvent):
            if anchor not in self._anchors:
                fix = "put a glob that starts with `*` in 'single quotes'"
                raise self._refuse(line, f"`*{anchor}` names no earlier `&{anchor}`", fix)
            node = self._anchors[anchor]
            self._grow(line, node.size, depth + node.depth)
            return node
        self._grow(line, 1, depth)
        if isinstance(event, yaml.ScalarEvent):
            node = Node(line, "" if event.value == "~" and not event.style else event.value)
        else:
            node = self._collection(line, isinstance(event, yaml.MappingStartEvent), depth)
        if anchor:
            self._anchors[anchor] = node
        return node

    def _collection(self, line: int, is_mapping: bool, depth: int) -> Node:
        children = []
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            children.append(self._node(event, depth + 1))
        size = 1 + sum(child.size for child in children)
        deepest = 1 + max((child.depth for child in children), default=0)
        if not is_mapping:
            return Node(line, items=children, size=size, depth=deepest)
        pairs = list(zip(children[::2], children[1::2], strict=True))
        return Node(line, pairs=_merge_keys(pairs), size=size, depth=deepest)

    def _grow(self, line: int, size: int, depth: int) -> None:
        self._count += size
        if depth > limits.MAX_RECIPE_DEPTH:
            what = f"the recipe nests deeper than {limits.MAX_RECIPE_DEPTH} levels"
            raise self._refuse(line, what, "check for brackets that are never closed")
        if self._count > limits.MAX_RECIPE_VALUES:
            what = f"the recipe holds more than {limits.MAX_RECIPE_VALUES:,} values"
            raise self._refuse(line, what, "use globs, and fewer aliases of aliases")

    def _refuse(self, line: int, what: str, fix: str) -> WadpipeError:
        return WadpipeError(recipe_error(what, Origin(self._file, line), fix))


def _merge_keys(pairs: list[tuple[Node, Node]]) -> list[tuple[Node, Node]]:
    """Expand YAML's `<<: *defaults`."""
    own = [(key, value) for key, value in pairs if key.text != "<<" or value.text is not None]
    seen = {key.text for key, _ in own}
    for key, value in pairs:
        for mapping in (value.items or [value]) if key.text == "<<" else []:
            own += [pair for pair in mapping.pairs or [] if pair[0].text not in seen]
            seen.update(pair[0].text for pair in mapping.pairs or [])
    return own
