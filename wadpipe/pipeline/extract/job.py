"""Turn a WAD into editable files, and a recipe that builds it again."""

import os
import re
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from operator import call
from pathlib import Path
from typing import Any

from msgspec import Struct

from wadpipe.engine.palette import DOOM_PALETTE
from wadpipe.engine.targets import LIMIT_REMOVING, Target
from wadpipe.formats.picture.grid import batches
from wadpipe.loaded.archive import Archive
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, WadpipeError, error, warning
from wadpipe.model.resource import KINDS, LOOSE, Resource
from wadpipe.pipeline.build.workers import run_batches
from wadpipe.pipeline.extract import files
from wadpipe.pipeline.extract.files import Editable
from wadpipe.pipeline.extract.plan import Item, Part, plan_parts, wad_of
from wadpipe.pipeline.extract.recipe import recipe_text
from wadpipe.pipeline.extract.settings import Settings, choose_settings, is_table
from wadpipe.pipeline.extract.staging import RECIPE, publish, staging
from wadpipe.pipeline.writing import refuse_bad_name
from wadpipe.recipe.writing import Value
from wadpipe.sources.base import load_base
from wadpipe.sources.inputs import AnyPath, Inputs
from wadpipe.sources.iwads import find_iwad
from wadpipe.sources.packed import read_directory

_PALETTE = "palette.lmp"
_IMAGE_KINDS = frozenset({"flats", "sprites", "patches", "graphics"})
_BATCH_BYTES = 2**19
# No O_TRUNC: a worker that repeats another's batch may be stopped half way through a file.
_CREATE = os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0)


class Extraction(Struct, frozen=True):
    recipe: Path
    files: tuple[str, ...]  # relative to the recipe's folder, with forward slashes
    diagnostics: tuple[Diagnostic, ...]  # warnings and notes


def extract(
    wad: AnyPath, output: AnyPath, *, iwad: AnyPath | None = None, jobs: int | None = 1
) -> Extraction:
    """Write `wad` into the folder `output`, which must be new or empty.

    `iwad` is the base game, for its palette and its texture tables. `jobs` is the number of
    processes, or None for one a core. Raises WadpipeError, and then leaves nothing behind.
    """
    file, folder = os.fspath(wad), os.fspath(output) or "."
    refuse_bad_name(folder)
    archive = _read(file, iwad)
    diagnostics = [*archive.warnings, *(_marker_data(x.name, file) for x in archive.full_markers)]
    try:
        with staging(folder) as stage:
            written, recipe, notes = _write_any(archive, str(stage), jobs)
            publish(stage, folder, written, recipe)
    except OSError as cause:
        what = f"cannot write the files: {cause.strerror or cause}"
        why = "the disk may be full, or the place read-only"
        fix = "name another folder with -o"
        raise WadpipeError(error(rules.CANNOT_WRITE, what, folder, why=why, fix=fix)) from None
    return Extraction(Path(folder, RECIPE), (*written, RECIPE), (*diagnostics, *notes))


def _read(file: str, iwad: AnyPath | None) -> Archive:
    inputs = Inputs()
    wad = read_directory(file, inputs)
    base = load_base(iwad, "", inputs) if iwad else None
    if wad.magic == "IWAD" and "PLAYPAL" in Archive([wad]).own_names:
        base = None  # a whole game needs no other, and building over one would fold it in
    archive = Archive([wad], base)
    if not archive.resources:
        what, why = "this WAD holds no lumps, markers aside", "there is nothing to extract"
        raise WadpipeError(error(rules.EMPTY_WAD, what, file, why=why, fix="name another WAD"))
    return archive


def _marker_data(name: str, file: str) -> Diagnostic:
    return warning(
        rules.REBUILD_DIFFERS,
        f"the marker {name} holds data, which is left out",
        Origin(file, lump=name),
        why="a build writes its own markers, and no engine reads what is in one",
        fix="keep the WAD if you need those bytes",
    )


def _write_any(
    archive: Archive, folder: str, jobs: int | None
) -> tuple[list[str], bytes, Sequence[Diagnostic]]:
    directory, base = archive.directory, archive.base
    if directory.files is None:
        return _write(archive, folder, jobs)
    from wadpipe.pipeline.extract.archives import write_bundle, write_pk3

    if directory.is_bundle:
        return write_bundle(
            directory, folder, lambda wad, to: _write(Archive([wad], base), to, jobs)
        )
    return write_pk3(archive, folder, _iwad_reference(base, folder) if base else None)


def _write(
    archive: Archive, folder: str, jobs: int | None
) -> tuple[list[str], bytes, Sequence[Diagnostic]]:
    """Gives the names of the files, the recipe for them, and notes."""
    parts: Sequence[Part] = plan_parts(archive.resources)
    items = [item for part in parts if not part.wad for item in part.items]
    palette = archive.palette
    for name in sorted({item.folder for item in items if not is_table(item.resource)}):
        os.makedirs(os.path.join(folder, name), exist_ok=True)
    settings = _write_images_and_rehearse(archive, parts, items, folder, jobs)
    parts = _with_texts(parts, settings)
    shared = files.image_options(palette, settings.target)
    stock = {each.name for each in archive.inherited}
    written = []
    for part in parts:
        if part.wad:
            _save(folder, part.wad, wad_of([item.resource for item in part.items]))
            written.append(part.wad)
            continue
        for item in part.items:
            if item.suffix == ".png":
                item.options = shared.overlaid(item.options)
            else:
                _write_other(item, folder, settings.target, palette, stock)
            written.append(item.path)
    keys = _keys(archive, settings, folder)
    if any(part.wad for part in parts):
        keys["conflicts"] = "last"  # as among the lumps of one WAD
    default = archive.base.palette if archive.base and settings.names_iwad else DOOM_PALETTE
    playpals = [x.data for x in archive.resources if x.name == "PLAYPAL" and x.space == LOOSE]
    if palette != (playpals[-1][:768] if playpals else default):  # what a build would take
        _save(folder, _PALETTE, palette)
        written.append(_PALETTE)
        keys["palette"] = _PALETTE
    return written, recipe_text(keys, parts).encode(), settings.notes


def _write_images_and_rehearse(
    archive: Archive, parts: Sequence[Part], items: Sequence[Item], folder: str, jobs: int | None
) -> Settings:
    """The two slow jobs, side by side."""
    images = [item for item in items if item.resource.kind in _IMAGE_KINDS and not item.raw]
    groups = list(batches(images, lambda item: len(item.resource.data), _BATCH_BYTES))
    work: list[Callable[[], Any]] = [partial(choose_settings, archive, parts)]
    work += [partial(_write_images, batch, folder, archive.palette) for batch in groups]
    results = run_batches(call, work, jobs if len(groups) > 2 else 1)
    settings: Settings = results[0]
    for item, made in zip(images, chain(*results[1:]), strict=True):
        if made:
            item.suffix, item.options = made.suffix, made.options
            if made.needs_port and not settings.target.tall_pictures:  # one that nothing draws
                settings = choose_settings(archive, parts, LIMIT_REMOVING)
    return settings


def _write_images(items: Sequence[Item], folder: str, palette: bytes) -> list[Editable | None]:
    """For each item its file, without the data, or None if it gets no PNG here."""
    lumps = [item.resource.data for item in items if item.resource.kind != "flats"]
    pictures = files.picture_files(lumps, palette)
    outcomes = []
    for item in items:
        each = item.resource
        made = files.flat_file(each.data, palette) if each.kind == "flats" else next(pictures)
        made = made and files.spared_from_fitting(each, made)
        if made:
            _save(folder, f"{item.folder}/{item.stem}{made.suffix}", made.data)
        outcomes.append(made and made._replace(data=b""))
    return outcomes


def _write_other(
    item: Item, folder: str, target: Target, palette: bytes, stock: Container[str]
) -> None:
    each = item.resource
    if each.kind == "textures" or is_table(each):
        os.makedirs(os.path.join(folder, item.folder), exist_ok=True)
    data = each.data
    if each.kind != "textures" and (each.kind == "lumps" or not item.raw):
        item.suffix, data, item.options, _ = files.other_file(each, target, palette, stock)
    _save(folder, item.path, data)


def _with_texts(parts: Sequence[Part], settings: Settings) -> Sequence[Part]:
    """The parts with text files in place of the texture tables, where the settings have them."""
    if not settings.texts:
        return parts
    tables = [Resource("textures", n, x.encode(), Origin(n)) for n, x in settings.texts.items()]
    texts = [Item(each, "textures", each.name.lower(), suffix=".txt") for each in tables]
    rest = [Part([x for x in part.items if not is_table(x.resource)], part.wad) for part in parts]
    home = next(part for part in rest if not part.wad)
    home.items[:] = sorted([*home.items, *texts], key=lambda x: KINDS.index(x.resource.kind))
    return [part for part in rest if part.items]


def _keys(archive: Archive, settings: Settings, folder: str) -> dict[str, Value]:
    stem = re.sub(r"[^\w .()+-]", "_", Path(archive.directory.file).stem)
    keys: dict[str, Value] = {"output": f"build/{stem}.wad"}
    if archive.base and settings.names_iwad:
        keys["iwad"] = _iwad_reference(archive.base, folder)
    keys["target"] = str(settings.target)
    if archive.is_iwad:
        keys["type"] = "iwad"
    if settings.ranges:
        keys["ranges"] = settings.ranges
    if settings.allow:
        keys["allow"] = settings.allow
    return keys


def _iwad_reference(base: Archive, folder: str) -> str:
    """Just its name where a build would find that same file by it, so the folder can be shared."""
    path = os.path.abspath(base.directory.file)
    with suppress(WadpipeError):
        if os.path.samefile(find_iwad(name := os.path.basename(path), folder, Inputs()), path):
            return name
    return Path(path).as_posix()


def _save(folder: str, path: str, data: bytes) -> None:
    handle = os.open(f"{folder}/{path}", _CREATE, 0o666)  # `open` takes a third longer
    try:
        rest = memoryview(data)
        while rest:
            rest = rest[os.write(handle, rest) :]
    finally:
        os.close(handle)
