"""Give the images of a folder the kinds and offsets that its dimgconv.txt asks for."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from wadpipe.convert.importers import IMAGES, IMPORTERS, importer_for
from wadpipe.engine.games import Game
from wadpipe.formats.errors import FormatError
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, WadpipeError, error, warning
from wadpipe.model.resource import Kind
from wadpipe.sources.inputs import Inputs, fold
from wadpipe.sources.items import Item, split_suffix
from wadpipe.sources.project import read_text

METADATA = "dimgconv.txt"


def with_metadata(
    items: list[Item], inputs: Inputs, game: Game, problems: list[Diagnostic], *, is_whole: bool
) -> list[Item]:
    """The items as their folders' metadata makes them, without the metadata files.

    If they are `is_whole` folders, any metadata is among them, and need not be looked for.
    """
    signs = [x for x in items if x.name == "DIMGCONV"] if is_whole else items
    folders = {item.origin.file.rpartition(os.sep)[0] for item in signs}
    for folder in sorted(folders):
        for name in inputs.scan(folder, METADATA):
            file = os.path.join(folder, name)
            beside = [x for x in items if x.origin.file.rpartition(os.sep)[0] == folder]
            images = [x for x in beside if split_suffix(x.origin.file)[1] in IMAGES]
            # Among lumps, and with no image to speak of, it is a text lump like any other.
            is_lump = {x for x in beside if x.is_named or (x.kind == "lumps" and not images)}
            items = [x for x in items if x.origin.file != file or x in is_lump]
            try:
                problems += _apply(file, images, inputs, game) if images else ()
            except WadpipeError as failure:
                problems += failure.diagnostics
    return items


def _apply(file: str, images: Iterable[Item], inputs: Inputs, game: Game) -> Iterator[Diagnostic]:
    from wadpipe.formats.scripts.dimgconv import EVERY_OTHER, parse_dimgconv

    written, mistakes = parse_dimgconv(read_text(inputs, file))
    why = "the image that it is meant for would get the wrong kind or offset"
    fix = "write `NAME graphic x y`, or `NAME flat`; NAME is the file's, without its suffix"
    for each in mistakes:
        yield error(rules.BAD_FILE, each.what, Origin(file, each.line), why=why, fix=fix)
    treatments = {fold(name): x for name, x in sorted(written.items(), key=lambda x: x[1].line)}
    stems = {fold(split_suffix(name)[0]) for name in inputs.scan(os.path.dirname(file))}
    for name, treatment in written.items():
        if name != EVERY_OTHER and fold(name) not in stems:
            what = f"there is no image called `{name[:40]}` in this folder"
            yield warning(rules.NO_MATCH, what, Origin(file, treatment.line), why=why, fix=fix)
    for item in images:
        stem = fold(split_suffix(item.origin.file)[0])
        if found := treatments.get(stem) or treatments.get(EVERY_OTHER):
            _set_mode(item, found.mode, game)
            if len(found.offset) == 1:
                item.offset = found.offset[0], _own_top(item, inputs)
            elif found.offset:
                item.offset = found.offset[0], found.offset[1]


def _set_mode(item: Item, mode: str, game: Game) -> None:
    kind: Kind = item.kind
    if mode == "palette":
        item.kind, item.importer = "lumps", IMPORTERS["palette"]
    elif mode == "colormap":
        item.kind = "lumps" if item.name in IMPORTERS["colour table"].names else "colormaps"
        item.importer = IMPORTERS["colormap"]
    elif mode == "flat" and kind != "flats" and game.is_raw(item.name):
        item.kind, item.importer = "lumps", IMPORTERS["screen"]
    elif mode == "flat" or kind in ("flats", "colormaps", "lumps"):
        item.kind = "flats" if mode == "flat" else "graphics"
        item.importer = importer_for(item.kind, split_suffix(item.origin.file)[1])


def _own_top(item: Item, inputs: Inputs) -> int:
    from wadpipe.formats.picture.png import read_png

    with suppress(FormatError, WadpipeError):  # its conversion reports a bad file
        return (read_png(inputs.read(item.origin.file)).offset or (0, 0))[1]
    return 0
