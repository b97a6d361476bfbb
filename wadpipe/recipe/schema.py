"""The recipe's keys. This one table drives reading, the error messages and the JSON Schema."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import chain
from typing import Any, TypeVar, get_args

from wadpipe.engine.complevels import COMPLEVELS
from wadpipe.engine.targets import TARGETS
from wadpipe.formats import idgames
from wadpipe.formats.textures import Placement, Texture
from wadpipe.model.diagnostic import Diagnostic, Origin
from wadpipe.model.options import Format, Nodes, Options, Preset
from wadpipe.model.recipe import (
    Cycle,
    Inline,
    Lettering,
    Listed,
    PathRef,
    Policy,
    Ranges,
    Recipe,
    Release,
    Source,
    SwitchPair,
    WadType,
)
from wadpipe.model.repairs import REPAIRABLE
from wadpipe.model.resource import KIND_FOLDERS, PICTURE_KINDS, Kind
from wadpipe.recipe import descriptions
from wadpipe.recipe.edits import EDIT_OPTIONS, RENAME
from wadpipe.recipe.levels import LINE, levels_shape, without_control_codes
from wadpipe.recipe.nodes import Node, parse_yaml, recipe_error
from wadpipe.recipe.shapes import (
    FLAG,
    NAME,
    PATH,
    TEXT,
    WORD,
    Json,
    Reader,
    Refused,
    Shape,
    choice,
    each,
    either,
    fields,
    integer,
    list_of,
    mapping,
    one_or_more,
    row,
    scalar,
    words,
)
from wadpipe.recipe.sheets import NAMES, SHEET_KEYS, Names, cut_of

T = TypeVar("T")
FORMAT_VERSION = 1

_SHORT = integer(-(2**15), 2**15 - 1)


def _colour(text: str) -> str | None:
    match = re.fullmatch(r"#?([0-9a-f]{6}|none)", text.lower())
    return match[1] if match else None


def _prefix(text: str) -> str | None:
    modelled = ("S", "SS", "F", "FF", "P", "PP", "C", "CC")
    is_valid = re.fullmatch(r"(?![SFP]\d)[A-Z][A-Z0-9]?", text.upper())
    return text.upper() if is_valid and text.upper() not in modelled else None


_OPTIONS: dict[str, Shape[Any]] = {
    "format": words(*get_args(Format)).about(descriptions.FORMAT),
    "offset": either(words(*get_args(Preset)), row("[x, y]", _SHORT, _SHORT)).about(
        descriptions.OFFSET
    ),
    "transparent": scalar("RRGGBB or none", {"type": ["string", "integer"]}, _colour).about(
        descriptions.TRANSPARENT
    ),
    "match": words("rgb", "oklab").about(descriptions.MATCH),
    "dither": words("none", "ordered", "diffusion").about(descriptions.DITHER),
    "avoid": one_or_more(integer(0, 255), least=0).about(descriptions.AVOID),
    "split": FLAG.about(descriptions.SPLIT),
    "rate": integer(1000, 65535).about(descriptions.RATE),
    "normalize": FLAG.about(descriptions.NORMALIZE),
    "pad": FLAG.about(descriptions.PAD),
    "nodes": words(*get_args(Nodes)).about(descriptions.NODES),
    "range": scalar(
        "a prefix of one or two letters, such as HI, other than S, F, P and C",
        {"type": "string"},
        _prefix,
    ).about(descriptions.RANGE),
    **EDIT_OPTIONS,
}


def _joined(groups: Iterable[Iterable[T]], *_: object) -> tuple[T, ...]:
    return tuple(chain.from_iterable(groups))


_ENTRY_KEYS = {
    "grid": "put it beside its `file`, as in `sprites: {'BON1{A..D}0': {file: a.png, grid: auto}}`",
    "tag": "put it beside its `file`, as in `sprites: {'BON1{A..D}0': {file: a.ase, tag: idle}}`",
}


def _take_options(values: Json) -> Options:
    return Options(**{key: values.pop(key) for key in _OPTIONS if key in values})


def _files(kind: Kind) -> Shape[tuple[Listed | Inline | Lettering, ...]]:
    table: dict[str, Shape[Any]] = {
        "file": PATH.about(descriptions.FILE),
        "duplicate": FLAG.about(descriptions.DUPLICATE),
        **_OPTIONS,
    }
    if kind in PICTURE_KINDS:
        table |= SHEET_KEYS
    if kind == "textures":
        placement = row("[PATCH, x, y]", NAME, _SHORT, _SHORT)
        table["patches"] = list_of(placement).about(descriptions.PATCHES)
    if kind == "graphics":
        table["text"] = LINE.about(descriptions.TEXT)

    def detail(values: Json, node: Node, reader: Reader) -> Json:
        if set(values) == {"size", "patches"}:
            return values | {"origin": reader.origin(node)}
        if "text" in values and "file" in values:
            raise reader.refuse(node, "this entry has both `text` and `file`", "remove one of them")
        if "text" in values:
            return values
        if "file" not in values or "patches" in values:
            others = {"textures": ", or `size` and `patches` alone", "graphics": " or `text`"}
            what = "this entry does not say what to make"
            raise reader.refuse(node, what, f"give `file`{others.get(kind, '')}")
        return values

    def entry(key: Names, values: Json) -> Listed | Inline | Lettering:
        name, cut = key.names[0], cut_of(key, values, kind)
        if "patches" in values:
            patches = tuple(Placement(*each) for each in values["patches"])
            width, height = values["size"]
            return Inline(Texture(name, width, height, patches), values["origin"])
        if "text" in values:
            return Lettering(name, values["text"], _take_options(values))
        duplicate = values.get("duplicate", False)
        options, names = _take_options(values), key.names if cut else ()
        return Listed(kind, values["file"], name, options, duplicate, cut=cut, names=names)

    value = either(PATH.then(lambda path, *_: {"file": path}), fields(table).then(detail))
    named = mapping(NAMES, value).then(lambda pairs, *_: tuple(each(pairs, lambda x: entry(*x))))
    single = either(PATH.then(lambda path, *_: (Listed(kind, path),)), named)
    several = list_of(single).then(_joined)
    return either(single, several)


def _source(values: Json, node: Node, reader: Reader) -> tuple[Source, ...]:
    kinds = [key for key in values if key in KIND_FOLDERS]
    holders = ("wad", "folder", "wadinfo", "decohack", "acs")
    if sum(key in values for key in holders) + bool(kinds) != 1:
        what = "a source needs exactly one of `wad`, `folder`, `wadinfo`, `decohack`, `acs`"
        what += " and kinds like `sprites`"
        raise reader.refuse(node, what, "start each source on a line of its own with `-`")
    values["listed"] = tuple(entry for kind in kinds for entry in values.pop(kind))
    values["options_by_glob"] = values.pop("options", ())
    values["options"] = _take_options(values)
    if "remap" in values and "wad" not in values:
        what = "`remap` is for a `wad` source"
        raise reader.refuse(node, what, "remove it: images are always matched to the palette")
    if "compiler" in values and "acs" not in values and "folder" not in values:
        what = "`compiler` is for an `acs` or a `folder` source"
        raise reader.refuse(node, what, "remove it: no other source's ACS is compiled")
    wads = values.pop("wad", [None])
    return tuple(Source(reader.origin(node), wad, **values) for wad in wads)


_SOURCE = fields(
    {
        "wad": one_or_more(PATH).about(descriptions.WAD),
        "folder": PATH.about(descriptions.FOLDER),
        "wadinfo": PATH.about(descriptions.WADINFO),
        "decohack": PATH.about(descriptions.DECOHACK),
        "acs": one_or_more(PATH).about(descriptions.ACS),
        "compiler": words("acc", "bcc").about(descriptions.COMPILER),
        **{key: _files(kind).about(descriptions.KINDS[key]) for key, kind in KIND_FOLDERS.items()},
        "only": one_or_more(WORD).about(descriptions.ONLY),
        "exclude": one_or_more(WORD).about(descriptions.EXCLUDE),
        "rename": RENAME.about(descriptions.RENAME),
        "prune": FLAG.about(descriptions.PRUNE),
        "remap": FLAG.about(descriptions.REMAP),
        "options": mapping(
            WORD, fields(_OPTIONS, misplaced=_ENTRY_KEYS).then(lambda v, *_: _take_options(v))
        ).about(descriptions.BY_GLOB),
        **_OPTIONS,
    },
    "folder: src",
    misplaced=_ENTRY_KEYS,
).then(_source)


def _cycle(values: Json, node: Node, reader: Reader) -> Cycle:
    if ("flat" in values) == ("texture" in values):
        what = "an animation is of flats or of textures"
        raise reader.refuse(node, what, "give `flat` or `texture`")
    is_flat = "flat" in values
    names = values.pop("flat" if is_flat else "texture")
    if len(set(names)) < len(names):
        raise reader.refuse(node, "an animation shows each frame once", "name each frame only once")
    return Cycle("flats" if is_flat else "textures", names, reader.origin(node), **values)


_FRAMES = list_of(NAME, least=2)
_TICS = integer(1, 2**31 - 1).about(descriptions.TICS)
_CYCLE = fields(
    {
        "flat": _FRAMES.about(descriptions.FLAT_FRAMES),
        "texture": _FRAMES.about(descriptions.TEXTURE_FRAMES),
        "tics": _TICS,
    }
).then(_cycle)
_SWITCH = row("[OFF, ON]", NAME, NAME).then(lambda v, n, r: SwitchPair(v[0], v[1], r.origin(n)))
_PROSE = TEXT.then(without_control_codes)


def _label(text: str, node: Node, reader: Reader) -> str:
    """The template's field of that name, or a new one that cannot be a slip for any."""
    text = " ".join(text.split())
    label = idgames.field_named(text)
    if text.lower() in (*descriptions.RELEASE_TEXTS, "permissions"):
        what = f"`{text}` has a key of its own"
        raise reader.refuse(node, what, f"give it as `{text.lower()}`, right under `release`")
    if not label and (near := get_close_matches(text.title(), idgames.FIELDS, 1, 0.8)):
        raise reader.refuse(node, f"the text file has no field `{text}`", f"write `{near[0]}`")
    return label or text


_RELEASE = fields(
    {
        **{key: _PROSE.about(text) for key, text in descriptions.RELEASE_TEXTS.items()},
        "permissions": _PROSE.about(descriptions.PERMISSIONS),
        "fields": mapping(_PROSE.then(_label), _PROSE).about(descriptions.FIELDS),
        "files": one_or_more(PATH, least=0).about(descriptions.FILES),
        "iwad-data": FLAG.about(descriptions.IWAD_DATA),
    }
).then(lambda values, *_: Release(**values))

_RECIPE = fields(
    {
        "wadpipe": integer(1, FORMAT_VERSION).about(descriptions.VERSION),
        "extends": one_or_more(PATH).about(descriptions.EXTENDS),
        "output": PATH.about(descriptions.OUTPUT),
        "iwad": PATH.about(descriptions.IWAD),
        "target": choice(TARGETS).about(descriptions.TARGET),
        "complevel": words(*COMPLEVELS).about(descriptions.COMPLEVEL),
        "type": words(*get_args(WadType)).about(descriptions.TYPE),
        "ranges": words(*get_args(Ranges)).about(descriptions.RANGES),
        "conflicts": words(*get_args(Policy)).about(descriptions.CONFLICTS),
        "palette": PATH.about(descriptions.PALETTE),
        "prune": FLAG.about(descriptions.PRUNE_ALL),
        "repair": either(
            FLAG.then(lambda on, *_: REPAIRABLE if on else ()), list_of(words(*REPAIRABLE), least=0)
        ).about(descriptions.REPAIR),
        "compress": FLAG.about(descriptions.COMPRESS),
        "keep": one_or_more(WORD, least=0).about(descriptions.KEEP),
        "animations": either(list_of(_CYCLE, least=0), PATH).about(descriptions.ANIMATIONS),
        "switches": list_of(_SWITCH, least=0).about(descriptions.SWITCHES),
        "allow": one_or_more(WORD, least=0).about(descriptions.ALLOW),
        "demos": one_or_more(PATH, least=0).about(descriptions.DEMOS),
        "release": _RELEASE.about(descriptions.RELEASE),
        "sources": list_of(_SOURCE).then(_joined).about(descriptions.SOURCES),
        "levels": levels_shape(_OPTIONS).about(descriptions.LEVELS),
    },
    lenient=True,
).about(descriptions.RECIPE)


def parse_recipe(text: str, file: str) -> tuple[Recipe, list[Diagnostic]]:
    """As much of the recipe as can be read, so that its files can still be checked."""
    root = parse_yaml(text, file)
    if root is None:
        fix = "add `sources:` and a line such as `  - folder: .`"
        return Recipe(file), [recipe_error("the recipe is empty", Origin(file, 1), fix)]
    for key, value in root.pairs or []:
        is_number = re.fullmatch(r"[0-9]{1,9}", value.text or "")
        if key.text == "wadpipe" and is_number and int(is_number[0]) > FORMAT_VERSION:
            what = f"this recipe has format {value.text}, and this wadpipe reads {FORMAT_VERSION}"
            return Recipe(file), [recipe_error(what, Origin(file, key.line), "upgrade wadpipe")]
    reader = Reader(file)
    try:
        values = _RECIPE.read(root, reader, "the recipe")
    except Refused:
        values = {}
    values.pop("wadpipe", None)
    if isinstance(values.get("animations"), PathRef):
        values |= {"defswani": values["animations"], "animations": ()}
    return Recipe(file, **values), reader.problems


def json_schema() -> Json:
    """What editors use to complete and check a recipe."""
    about = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "wadpipe recipe"}
    # The options appear under every kind, so they are written once and referred to.
    shared = {id(shape.schema): name for name, shape in _OPTIONS.items()}

    def linked(schema: Any) -> Any:
        if id(schema) in shared:
            return {"$ref": f"#/definitions/{shared[id(schema)]}"}
        if isinstance(schema, dict):
            return {key: linked(value) for key, value in schema.items()}
        if isinstance(schema, list):
            return [linked(value) for value in schema]
        return _unwrapped(schema) if isinstance(schema, str) else schema

    definitions = {name: linked(dict(shape.schema)) for name, shape in _OPTIONS.items()}
    return {**about, **linked(_RECIPE.schema), "definitions": definitions}


def _unwrapped(text: str) -> str:
    """With a line for each paragraph and each item of a list, as an editor wraps its own hints."""
    return re.sub(r"(?<!\n)\n(?!\n|- ) *", " ", text.strip())
