"""Change a recipe that a person wrote, and leave the rest of the file as it is.

A caller changes the recipe's plain values, and `rewritten` finds the fewest places in the text that
must follow. A YAML library would write the whole file out again, in its own layout and encoding.
"""

import codecs
import json
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import Any, NamedTuple

import yaml
from msgspec import Struct, field

from wadpipe.formats.scripts.texturetext import uncommented
from wadpipe.formats.text import decode_text
from wadpipe.model import rules
from wadpipe.model.diagnostic import Origin, WadpipeError, error
from wadpipe.recipe.nodes import Node, parse_yaml, yaml_events
from wadpipe.recipe.writing import flow, scalar

Values = dict[str, Any]  # of text, whole numbers, lists and more of these

_BREAKS = "\r\n\x85\u2028\u2029"  # all that end a line in YAML
_LINE = re.compile(f"[^{_BREAKS}]*(?:\r\n|[{_BREAKS}]|$)")
_REST_OF_LINE = re.compile(f"[^{_BREAKS}]*")
_NEXT_COMMENT = re.compile(rf"\s*?[{_BREAKS}]( *)#[^{_BREAKS}]*")
_COMMA = re.compile(r"[ \t]*,[ \t]*|")
# The longer marks first, as UTF-32's starts with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_UNMARKED = ("utf-8", "cp1252", "latin-1", "utf-16-le", "utf-16-be")


def read_values(data: bytes, file: str) -> Values:
    """What the recipe says, with its aliases spelled out."""
    root = parse_yaml(decode_text(data), file)
    values = _plain(root) if root else {}
    if not isinstance(values, dict):
        raise cannot_edit("the recipe is not made of `key: value` lines", file)
    return values


def as_value(text: str) -> str | int:
    return int(text) if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text) else text


def _plain(node: Node) -> Any:
    if node.pairs is not None:
        return {key.text: _plain(value) for key, value in node.pairs}
    if node.items is not None:
        return [_plain(item) for item in node.items]
    return as_value(node.text or "")


def rewritten(data: bytes, file: str, wanted: Values) -> bytes:
    """The file, changed so that it says `wanted`. New keys go last in their mappings."""
    present = read_values(data, file)
    saved = _Saved.of(data, file)
    text = _Rewriter(saved.text).rewritten(present, wanted)
    result = saved.encode(text, file)
    try:
        is_right = read_values(result, file) == wanted
    except WadpipeError:
        is_right = False
    if not is_right:
        raise cannot_edit(
            "this part of the recipe is laid out in a way that wadpipe cannot keep", file
        )
    return result


def cannot_edit(what: str, where: str | Origin, fix: str = "") -> WadpipeError:
    why = "wadpipe changes a file only where it is sure of the result, so nothing was changed"
    fix = fix or "make the change in a text editor"
    return WadpipeError(error(rules.CANNOT_EDIT, what, where, why=why, fix=fix))


class _Saved(NamedTuple):
    """A text file as its editor saved it."""

    mark: bytes
    encoding: str
    text: str  # with its own line ends
    tail: str  # DOS editors end a file with Ctrl-Z

    @classmethod
    def of(cls, data: bytes, file: str) -> "_Saved":
        mark = next((each for each in _MARKS if data.startswith(each)), b"")
        as_built = decode_text(data)
        for encoding in [_MARKS[mark]] if mark else _UNMARKED:
            try:
                whole = data[len(mark) :].decode(encoding)
            except UnicodeError:
                continue
            text = whole.rstrip("\x1a")
            if re.sub("\r\n?", "\n", text) == as_built:
                return cls(mark, encoding, text, whole[len(text) :])
        raise cannot_edit("its encoding cannot be told", file, "save it as UTF-8")

    def encode(self, text: str, file: str) -> bytes:
        try:
            return self.mark + (text + self.tail).encode(self.encoding)
        except UnicodeEncodeError as cause:
            what = f"the file's encoding has no `{cause.object[cause.start]}`"
            raise cannot_edit(what, file, "save it as UTF-8") from None


class _Span(Struct):
    """Where one value is in the text."""

    start: int
    end: int
    form: str  # "text", "alias", "list" or "mapping"
    name: str = ""  # the text, or the anchor that an alias names
    anchor: str | None = None
    is_flow: bool = False
    children: "list[_Span]" = field(default_factory=list)  # a mapping's keys and values in turn

    @property
    def pairs(self) -> "list[tuple[_Span, _Span]]":
        return list(zip(self.children[::2], self.children[1::2], strict=True))

    def walk(self) -> "Iterator[_Span]":
        yield self
        for child in self.children:
            yield from child.walk()


class _Rewriter:
    def __init__(self, text: str) -> None:
        self._text = text
        ending = re.search("\r\n|\r|\n", text)
        self._newline = ending[0] if ending else "\n"
        self._starts = [0, *accumulate(map(len, _LINE.findall(text)))]
        self._flow: Callable[[Any], str] = _as_json if _is_json(text) else flow
        self._splices: list[tuple[int, int, str]] = []
        self._changed_anchors: set[str | None] = set()

    def rewritten(self, present: Values, wanted: Values) -> str:
        events = yaml_events(re.sub("\r\n?", "\n", self._text))  # which has the same lines
        root = next((self._span(x, events) for x in events if isinstance(x, yaml.NodeEvent)), None)
        if root and present:
            self._change(root, present, wanted)
        else:
            before = self._newline if self._text and self._text[-1] not in _BREAKS else ""
            lines = "".join(line + self._newline for line in _block(wanted, ""))
            return self._text + before + lines
        pieces, done = [], 0
        for start, end, new in sorted(self._splices, key=lambda splice: splice[:2]):
            pieces += [self._text[done:start], new]
            done = max(done, end)
        return "".join([*pieces, self._text[done:]])

    def _span(self, event: Any, events: Iterator[Any]) -> _Span:
        start, end = self._offset(event.start_mark), self._offset(event.end_mark)
        if isinstance(event, yaml.AliasEvent):
            return _Span(start, end, "alias", event.anchor or "")
        if isinstance(event, yaml.ScalarEvent):
            # Text after | or > takes the blank lines that follow it.
            end = start + len(self._text[start:end].rstrip())
            return _Span(start, end, "text", event.value, event.anchor)
        form = "mapping" if isinstance(event, yaml.MappingStartEvent) else "list"
        span = _Span(start, end, form, "", event.anchor, bool(event.flow_style))
        while not isinstance(inner := next(events), yaml.CollectionEndEvent):
            span.children.append(self._span(inner, events))
        # A block ends where the next thing starts, which is after any comments.
        is_closed = span.is_flow and self._text[end - 1 : end] in ("{", "[")
        span.end = self._offset(inner.end_mark) if is_closed else span.children[-1].end
        return span

    def _offset(self, mark: Any) -> int:
        line = min(mark.line, len(self._starts) - 1)
        return int(self._starts[line] + mark.column)

    def _change(self, span: _Span, old: Any, new: Any) -> None:
        if old != new:
            self._changed_anchors.add(span.anchor)
        if span.form == "mapping" and isinstance(new, dict):
            self._change_mapping(span, old, new)
        elif span.form == "list" and isinstance(new, list) and len(new) >= len(old) > 0:
            for item, before, after in zip(span.children, old, new, strict=False):
                self._change(item, before, after)
            if len(new) > len(old):
                self._append(span, new[len(old) :])
        elif span.form == "list" and (at := _removed_item(old, new)) is not None:
            self._remove_item(span, at)
        # An alias keeps its meaning when its anchor's changes.
        elif old != new or (span.form == "alias" and span.name in self._changed_anchors):
            self._replace(span, new)

    def _replace(self, span: _Span, new: Any) -> None:
        self._changed_anchors.update(each.anchor for each in span.walk())
        gap = " " if self._text[span.start - 1] == ":" else ""  # where there was no value
        self._splices.append((span.start, span.end, gap + self._flow(new)))

    def _change_mapping(self, span: _Span, old: Values, new: Values) -> None:
        own = {key.name for key, _ in span.pairs}
        added = {key: x for key, x in new.items() if key not in own and old.get(key) != x}
        kept = [key for key, _ in span.pairs if key.name in new or key.name == "<<"]
        # In `[folder: src]` the mapping has no braces to put a second key between.
        is_bare = span.is_flow and span.children and span.start == span.children[0].start
        if old != new and ((span.is_flow and not kept) or not new or (is_bare and added)):
            self._replace(span, new)
            return
        end_of_last = span.start
        for key, value in span.pairs:
            if key.name == "<<":
                if any(x.form == "alias" and x.name in self._changed_anchors for x in value.walk()):
                    self._replace(value, {name: x for name, x in old.items() if name not in own})
            elif key.name in new:
                self._change(value, old[key.name], new[key.name])
            elif span.is_flow:
                self._remove_from_flow(key, value, end_of_last, key.start > kept[-1].start)
            else:
                self._remove_from_block(key, value)
            end_of_last = value.end
        if added and span.is_flow:
            self._add_to_flow(span, [self._flow({key: x})[1:-1] for key, x in added.items()])
        elif added:
            self._add_to_block(span, added)

    def _remove_item(self, span: _Span, at: int) -> None:
        item = span.children[at]
        before = span.children[at - 1].end if at else span.start
        if span.is_flow:
            self._remove_from_flow(item, item, before, item is span.children[-1])
            return
        self._changed_anchors.update(each.anchor for each in item.walk())
        self._cut(self._text.rindex("-", before, item.start), item.end)

    def _remove_from_flow(self, key: _Span, value: _Span, before: int, is_at_end: bool) -> None:
        self._changed_anchors.update(each.anchor for each in value.walk())
        if is_at_end and "#" not in self._text[before : key.start]:
            self._splices.append((before, value.end, ""))
        else:
            self._cut(key.start, _end_of(_COMMA, self._text, value.end))

    def _remove_from_block(self, key: _Span, value: _Span) -> None:
        """Line by line, so that the comments between them stay."""
        self._changed_anchors.update(each.anchor for each in value.walk())
        if value.form != "mapping" or value.is_flow or value.anchor:
            self._cut(key.start, value.end)
            return
        self._cut(key.start, self._text.index(":", key.end) + 1)
        for pair in value.pairs:
            self._remove_from_block(*pair)

    def _cut(self, start: int, end: int) -> None:
        """With its line, if nothing else is on it."""
        left, right = self._line_start(start), self._line_end(end)
        after = self._text[end:right]
        if left and not (self._text[left:start] + after).strip():
            start, end = left - (2 if self._text.endswith("\r\n", 0, left) else 1), right
        else:
            end += len(after) - len(after.lstrip())
        self._splices.append((start, end, ""))

    def _add_to_flow(self, span: _Span, entries: list[str]) -> None:
        last = span.children[-2 if span.form == "mapping" else -1]
        end = span.children[-1].end
        indent = self._text[self._line_start(last.start) : last.start]
        rest = re.fullmatch(r"\s*(,?)\s*(#.*)?", self._text[end : self._line_end(end)])
        if indent.strip() or not rest:
            self._splices.append((end, end, "".join(f", {each}" for each in entries)))
            return
        if not rest[1]:
            self._splices.append((end, end, ","))
        lines = [f"{indent}{each}," for each in entries]
        self._insert_lines(self._line_end(end), [*lines[:-1], lines[-1][:-1] + rest[1]])

    def _add_to_block(self, span: _Span, added: Values) -> None:
        first = span.children[0].start
        indent = " " * (first - self._line_start(first))
        for key, value in added.items():
            # The starter recipe explains `iwad` over a line that is commented out.
            example = re.search(rf"(?m)^# ?{re.escape(key)}: [^{_BREAKS}]*", self._text)
            is_between = example and not any(
                name.start < example.start() < each.end for name, each in span.pairs
            )
            at = example.end() if example and is_between and not indent else 0
            self._insert_lines(at or self._after(span, indent), list(_block({key: value}, indent)))

    def _append(self, span: _Span, values: list[Any]) -> None:
        if span.is_flow:
            self._add_to_flow(span, [self._flow(each) for each in values])
            return
        dash = self._text.rindex("-", 0, span.children[0].start)
        indent = " " * (dash - self._line_start(dash))
        self._insert_lines(self._after(span, indent), list(_list(values, indent)))

    def _after(self, span: _Span, indent: str) -> int:
        """The end of a block's last line, or of the indented comments that follow it."""
        end = self._line_end(span.end)
        least = max(len(indent), 1)
        while (comment := _NEXT_COMMENT.match(self._text, end)) and len(comment[1]) >= least:
            end = comment.end()
        return end

    def _insert_lines(self, at: int, lines: list[str]) -> None:
        self._splices.append((at, at, "".join(self._newline + line for line in lines)))

    def _line_start(self, at: int) -> int:
        return self._starts[bisect_right(self._starts, at, hi=len(self._starts) - 2) - 1]

    def _line_end(self, at: int) -> int:
        return _end_of(_REST_OF_LINE, self._text, at)


def _removed_item(old: list[Any], new: Any) -> int | None:
    """Where the one item stood that a list has lost, if others are left."""
    if not isinstance(new, list) or not new or len(new) != len(old) - 1:
        return None
    at = next((at for at, each in enumerate(new) if each != old[at]), len(new))
    return at if old[at + 1 :] == new[at:] else None


def _is_json(text: str) -> bool:
    """JSON is YAML too, and the program that wrote it must still be able to read it."""
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _end_of(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    return match.end() if match else at


def _block(values: Values, indent: str) -> Iterator[str]:
    """A file's options go on one line, and anything larger on several."""
    for key, value in values.items():
        inner = value.values() if isinstance(value, dict) else value if type(value) is list else ()
        is_large = any(isinstance(each, dict) for each in inner)
        if isinstance(value, dict) and (is_large or not indent):
            yield f"{indent}{scalar(key)}:"
            yield from _block(value, f"{indent}  ")
        elif is_large:
            yield f"{indent}{scalar(key)}:"
            yield from _list(value, f"{indent}  ")
        else:
            yield f"{indent}{scalar(key)}: {flow(value)}"


def _list(values: list[Any], indent: str) -> Iterator[str]:
    for value in values:
        first, *rest = _block(value, f"{indent}  ") if isinstance(value, dict) else [flow(value)]
        yield from (f"{indent}- {first.lstrip()}", *rest)


def reverted(now: bytes, before: bytes, after: bytes, file: str) -> bytes:
    """Take back the change from `before` to `after`, and keep whatever has been edited since."""
    if now == after:
        return before
    values = (read_values(each, file) for each in (now, before, after))
    return rewritten(now, file, _reverted(*values, file=file))


def _reverted(now: Any, before: Any, after: Any, *, file: str) -> Any:
    """None stands for a key that is absent."""
    if before == after:
        return now
    if now in (after, before):
        return before
    if all(each is None or isinstance(each, dict) for each in (now, before, after)):
        now, before, after = now or {}, before or {}, after or {}
        values = {
            key: _reverted(now.get(key), before.get(key), after.get(key), file=file)
            for key in now | before
        }
        return {key: value for key, value in values.items() if value is not None} or None
    are_lists = all(isinstance(each, list) for each in (now, before, after))
    if are_lists and len(before) == len(after):
        result = list(now)
        for old, new in zip(before, after, strict=True):
            if old != new:
                at = _same_item(new, now, file)
                result[at] = _reverted(now[at], old, new, file=file)
        return result
    raise changed_since(file)


def _same_item(item: Any, others: list[Any], file: str) -> int:
    """Where a source is in a list that may have been reordered: the one that is most like it."""
    keys = item if isinstance(item, dict) else {}
    scores = [
        sum(other.get(key) == value for key, value in keys.items()) if type(other) is dict else 0
        for other in others
    ]
    if not any(scores) or scores.count(max(scores)) > 1:
        raise changed_since(file)
    return scores.index(max(scores))


def changed_since(file: str) -> WadpipeError:
    return cannot_edit("that cannot be undone, as it has been edited since", file)


def with_wadinfo_offsets(data: bytes, file: str, offsets: dict[int, tuple[int, int]]) -> bytes:
    """A wadinfo.txt with new offsets on these lines, which are counted from 1."""
    saved = _Saved.of(data, file)
    lines = re.split("(\r\n|\r|\n)", saved.text)
    for number, (x, y) in offsets.items():
        line = lines[2 * number - 2]
        entry = uncommented(line)
        name, *rest = re.finditer(r"[^\s=]+", entry)
        numbers = [word for word in rest if re.fullmatch(r"[-+]?[0-9]{1,9}", word[0])]
        if len(numbers) == 2:
            first, second = numbers
            between = entry[first.end() : second.start()]
            new = f"{entry[: first.start()]}{x}{between}{y}{entry[second.end() :]}"
        else:
            start, end = numbers[0].span() if numbers else (name.end(), name.end())
            new = f"{entry[:start]}{'' if numbers else ' '}{x} {y}{entry[end:]}"
        lines[2 * number - 2] = line.replace(entry, new, 1)
    return saved.encode("".join(lines), file)


def wadinfo_reverted(now: bytes, before: bytes, after: bytes, file: str) -> bytes:
    """As `reverted`, for a change that `with_wadinfo_offsets` made."""
    if now == after:
        return before
    saved = _Saved.of(now, file)
    lines = re.split("(\r\n|\r|\n)", saved.text)
    for old, new in zip(*(decode_text(x).split("\n") for x in (before, after)), strict=True):
        if old != new:
            if lines.count(new) != 1:
                raise changed_since(file)
            lines[lines.index(new)] = old
    return saved.encode("".join(lines), file)
