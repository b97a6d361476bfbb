"""ID24's JSON lumps. Each says what it is with `type`, and has the rest under `data`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec import DecodeError, json

from wadpipe.formats.errors import FormatError
from wadpipe.formats.names import upper_name
from wadpipe.formats.scripts.language import (
    About,
    Language,
    Piece,
    Reference,
    Renames,
    Section,
    Use,
)
from wadpipe.formats.scripts.tokens import BOM, refuse_large

Node = dict[str, Any]
_LUMPS: dict[str, tuple[str, ...]] = {
    "statusbar": ("patch", "lump", "tranmap", "translation", "background"),
    "demoloop": ("primarylump", "secondarylump"),
    "interlevel": ("music", "backgroundimage", "image"),
    "finale": ("music", "background", "stitchimage", "lump", "tranmap", "translation"),
    "translation": ("sbarback", "interback"),
    "gameconf": ("wadtranslation", "playertranslations"),
}
# The keys that hold names, for each type of lump.
_KEYS: dict[str, dict[str, Use]] = {
    **{kind: dict.fromkeys(keys, "lump") for kind, keys in _LUMPS.items()},
    "skydefs": {"name": "wall", "sky": "wall", "flat": "floor"},
}
_KEYS["statusbar"]["fillflat"] = "floor"
# What follows a font's stem: the digits and signs of a number font, or a letter's code.
_GLYPHS = (*(f"NUM{digit}" for digit in range(10)), "MINUS", "PRCNT")
_GLYPHS += tuple(f"{code:03}" for code in range(33, 128))
# Of two GAMECONFs' values for these, the one that is later here counts.
_RANKS = {
    "executable": (
        *("doom1.9", "limitremoving", "bugfixed", "boom2.02", "complevel9"),
        *("mbf", "mbf21", "mbf21ex", "id24"),
    ),
    "mode": ("registered", "retail", "commercial"),
}


def is_json(data: bytes) -> bool:
    return data[:64].removeprefix(BOM).lstrip().startswith(b"{") and b'"type"' in data


class Json(Language):
    def references(self, script: bytes) -> list[Reference]:
        try:
            lump = _decode(script)
        except FormatError:
            return super().references(script)
        found = [Reference(use, upper_name(node[key])) for node, key, use in _names(lump)]
        for node in _nodes(lump["data"]):
            if isinstance(node, dict) and isinstance(node.get("stem"), str):
                found += [Reference("lump", upper_name(node["stem"]) + x, "fixed") for x in _GLYPHS]
        return list(dict.fromkeys(found))

    def rewrite(self, script: bytes, renames: Renames) -> bytes:
        try:
            lump = _decode(script)
        except FormatError:
            return script
        is_changed = False
        for node, key, use in list(_names(lump)):
            if new := renames.get(use, {}).get(upper_name(node[key])):
                node[key], is_changed = new, True
        return _encode(lump) if is_changed else script


class JsonTable(Json):
    """A lump that is merged by row. A section's `start` is its row's number."""

    has_sections = is_always_joined = True

    def rows(self, data: Node) -> Iterator[tuple[str, Any, Section]]:
        """Each row's key in `data`, the row, and what it is about."""
        raise NotImplementedError

    def filled(self, rows: Iterable[tuple[str, Any]]) -> Node:
        """The `data` that has these rows."""
        raise NotImplementedError

    def sections(self, script: bytes) -> list[Section]:
        return [
            section._replace(start=at, end=at, value=json.encode(row, order="sorted").decode())
            for at, (_, row, section) in enumerate(self.rows(_decode(script)["data"]))
        ]

    def without(self, script: bytes, gone: Iterable[Section]) -> list[Piece]:
        lump, numbers = _decode(script), {section.start for section in gone}
        rows = enumerate(self.rows(lump["data"]))
        data = self.filled((key, row) for at, (key, row, _) in rows if at not in numbers)
        return [Piece(_encode(lump | {"data": lump["data"] | data}), 0)]

    def join(self, scripts: Sequence[bytes]) -> list[Piece]:
        lumps = [_decode(script) for script in scripts]
        data = self.filled((key, row) for lump in lumps for key, row, _ in self.rows(lump["data"]))
        newest = max(reversed(lumps), key=lambda lump: str(lump.get("version")))
        return [Piece(_encode(newest | {"data": newest["data"] | data}), 0, len(scripts) - 1)]


class SkyDefs(JsonTable):
    describes_surfaces = True

    def rows(self, data: Node) -> Iterator[tuple[str, Any, Section]]:
        for row in _table(data, "skies", "name"):
            name = upper_name(row["name"])
            yield "skies", row, Section(0, 0, f"sky {name}", about=About("textures", (name,)))
        for row in _table(data, "flatmapping", "flat"):
            name = upper_name(row["flat"])
            about = About("flats", (name,))
            yield "flatmapping", row, Section(0, 0, f"sky on the flat {name}", about=about)

    def filled(self, rows: Iterable[tuple[str, Any]]) -> Node:
        tables: dict[str, list[Node]] = {"skies": [], "flatmapping": []}
        for key, row in rows:
            tables[key].append(row)
        return {key: table or None for key, table in tables.items()}

    def excerpt(self, script: bytes, section: Section) -> bytes:
        row = json.decode(section.value)
        data = self.filled([("flatmapping" if "flat" in row else "skies", row)])
        return _encode({"type": "skydefs", "version": "1.0.0", "metadata": {}, "data": data})


class GameConf(JsonTable):
    """A file has one. Most values that are not null replace those of the files before."""

    def rows(self, data: Node) -> Iterator[tuple[str, Any, Section]]:
        for key, value in data.items():
            if value is not None:
                subject = "" if _adds_up(key, value) else f"`{key}`"
                changes_play = key not in ("title", "author", "description", "version")
                yield key, value, Section(0, 0, subject, changes_play=changes_play)

    def filled(self, rows: Iterable[tuple[str, Any]]) -> Node:
        data: Node = {}
        for key, value in rows:
            held = data.get(key)
            if not (_adds_up(key, held) and _adds_up(key, value)):
                data[key] = value
            elif key in _RANKS:
                data[key] = max(data[key], value, key=_RANKS[key].index)
            elif key == "options":
                data[key] = f"{held}\n{value}"
            else:
                data[key] = [*data[key], *(each for each in value if each not in data[key])]
        return data

    def without(self, script: bytes, gone: Iterable[Section]) -> list[Piece]:
        lump = _decode(script)
        nulls = dict.fromkeys(section.subject.strip("`") for section in gone)
        return [Piece(_encode(lump | {"data": lump["data"] | nulls}), 0)]


def _adds_up(key: str, value: object) -> bool:
    if key in ("pwads", "pwadfiles", "dehfiles"):
        return isinstance(value, list)
    return isinstance(value, str) and (key == "options" or value in _RANKS.get(key, ()))


def _decode(script: bytes) -> Node:
    refuse_large(script)
    try:
        lump = json.decode(script.removeprefix(BOM))
    except (DecodeError, UnicodeError, RecursionError) as cause:
        raise FormatError(f"it is not strict JSON ({cause})") from None
    if not isinstance(lump, dict) or not isinstance(lump.get("data"), dict):
        raise FormatError("it has no `data` object")
    return lump


def _encode(lump: Node) -> bytes:
    return json.format(json.encode(lump)) + b"\n"


def _table(data: Node, key: str, naming: str) -> list[Node]:
    rows = data.get(key) or []
    if not isinstance(rows, list):
        raise FormatError(f"`{key}` is not a list")
    if not all(isinstance(row, dict) and isinstance(row.get(naming), str) for row in rows):
        raise FormatError(f"one of its `{key}` has no `{naming}`")
    return rows


def _nodes(root: Node) -> list[Any]:
    """Every object and list, at any depth."""
    nodes: list[Any] = [root]
    for node in nodes:
        children = node.values() if isinstance(node, dict) else node
        nodes += [child for child in children if isinstance(child, dict | list)]
    return nodes


def _names(lump: Node) -> Iterator[tuple[Any, Any, Use]]:
    """Each object or list that holds a name, with the name's key in it."""
    keys = _KEYS.get(str(lump.get("type")), {})
    for node in _nodes(lump["data"]):
        if not isinstance(node, dict):
            continue
        for key, use in keys.items():
            value = node.get(key)
            if isinstance(value, str):
                yield node, key, use
            elif isinstance(value, list):
                yield from ((value, at, use) for at, x in enumerate(value) if isinstance(x, str))
