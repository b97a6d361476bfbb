"""A zip that is the same bytes wherever it is built."""

import hashlib
import io
import os
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from importlib import metadata

from msgspec import Struct, structs

from wadpipe.formats.pk3.reading import MANIFEST
from wadpipe.model.diagnostic import Diagnostic, WadpipeError, error
from wadpipe.model.directory import Entry
from wadpipe.model.recipe import Recipe, Release
from wadpipe.model.strictness import strict_errors
from wadpipe.model.wording import some
from wadpipe.pipeline.build.builder import Builder
from wadpipe.pipeline.build.flags import Flags, make_flags
from wadpipe.pipeline.build.steps import Assembled, encode
from wadpipe.pipeline.build.workers import Progress
from wadpipe.pipeline.release.manifest import FORMAT, Iwad, Manifest
from wadpipe.pipeline.release.textfile import text_file
from wadpipe.pipeline.writing import RELEASE, write_atomically
from wadpipe.sources.folders import listed_paths
from wadpipe.sources.inputs import AnyPath, Inputs, fold
from wadpipe.sources.paths import absolute, is_litter, relative
from wadpipe.sources.strays import Stray, untaken
from wadpipe.version import LIBRARIES, VERSION

_ART = ("sprites", "flats", "patches", "graphics", "sounds", "music")
_EARLIEST_ZIP_DATE = (1980, 1, 1, 0, 0, 0)
_UNIX, _READABLE_FILE = 3, 0o100644 << 16


class Package(Struct, frozen=True):
    stem: str
    files: dict[str, bytes]  # all but the manifest
    manifest: Manifest
    diagnostics: Sequence[Diagnostic]
    inputs: Inputs
    paths: dict[str, str]  # where each of the manifest's inputs is
    first_text: Callable[[], bytes] | None  # wadpipe's text file as the first release wrote it


class Released(Struct, frozen=True):
    output: str  # the zip
    files: tuple[str, ...]  # its members, besides the manifest
    diagnostics: tuple[Diagnostic, ...]


def release(
    recipe: AnyPath = ".",
    output: AnyPath = "dist",
    *,
    iwad: AnyPath | None = None,
    allow: Iterable[str] = (),
    strict: bool = False,
    force: bool = False,
    jobs: int | None = 1,
    progress: Progress | None = None,
) -> Released:
    """Build a recipe, and write a zip to hand out into the folder `output`."""
    flags = make_flags(None, {"iwad": iwad, "allow": allow, "strict": strict})
    made = package(recipe, flags, jobs, progress, cache=True)
    path = os.path.join(output, f"{made.stem}.zip")
    write_atomically(
        path,
        [_zipped(made.files | {MANIFEST: made.manifest.encode()})],
        RELEASE,
        made.inputs,
        force=force,
    )
    return Released(path, tuple(made.files), tuple(made.diagnostics))


def package(
    recipe: AnyPath,
    flags: Flags,
    jobs: int | None,
    progress: Progress | None,
    *,
    cache: bool,
    name: str = "",
) -> Package:
    """`name` is the WAD's if the recipe gives none, in place of one made from its folder's."""
    # From a relative path, only what the recipe itself spells as absolute stays absolute.
    with suppress(ValueError):
        recipe = os.path.relpath(absolute(os.fspath(recipe)))
    builder = Builder(os.fspath(recipe), flags, jobs, cache=cache)
    built = builder.compile(builder.plan(partial(_for_handing_out, name)), progress)
    settings = built.recipe.release or Release()
    if not settings.iwad_data and (refusal := _refuse_iwad_data(built)):
        raise WadpipeError(*built.diagnostics, refusal)
    wad = _unicode_name(os.path.basename(built.directory.file))
    stem = os.path.splitext(wad)[0]
    patches = dict(_loose_patches(built, stem))
    strays: list[Stray] = []
    extras = _extras(settings, builder.inputs, [wad, MANIFEST], patches, strays)
    own_text = next((name for name in extras if fold(name) == fold(f"{stem}.txt")), "")
    write_text = partial(text_file, built, wad, [*patches], [*extras])
    text = extras.pop(own_text) if own_text else write_text()
    files = {wad: b"".join(encode(built)), f"{stem}.txt": text, **patches, **extras}
    manifest, paths = _manifest(built, builder.inputs, files)
    found = [*built.diagnostics, *untaken(strays, builder.inputs.record.files)]
    allowed = [word.text for word in built.recipe.allow or ()]
    if flags.strict and (refusals := strict_errors(found, allowed)):
        raise WadpipeError(*found, *refusals)
    manifest = structs.replace(manifest, allow=tuple(sorted(set(flags.allow))))
    first_text = None if own_text else partial(write_text, first_form=True)
    return Package(stem, files, manifest, found, builder.inputs, paths, first_text)


def _for_handing_out(name: str, recipe: Recipe) -> Recipe:
    if name and recipe.output and not recipe.output.origin.line:
        recipe = structs.replace(recipe, output=structs.replace(recipe.output, text=name))
    if recipe.type == "iwad" or (recipe.release and recipe.release.iwad_data):
        return recipe
    return structs.replace(recipe, ranges="partial")


def _refuse_iwad_data(built: Assembled) -> Diagnostic | None:
    if not built.base:
        return None
    # By content too: a renamed frame, or a file extracted from the game, is still its art.
    theirs = {each.data for each in built.base.resources if each.kind in _ART}
    walls = {x.data for each in built.base.resources for x in each.members if x.name == "SIDEDEFS"}

    def is_theirs(entry: Entry) -> bool:
        if entry.kind == "maps":
            return entry.name == "SIDEDEFS" and entry.data in walls
        is_copy = len(entry.data) > 64 and entry.data in theirs
        return is_copy or (entry.kind in _ART and entry.inherited)

    found = [
        x.origin.lump if x.kind == "maps" else x.name
        for x in built.directory.entries
        if is_theirs(x)
    ]
    if not found:
        return None
    names = some(found, shown=12)
    game = os.path.basename(built.base.directory.file)
    return error(
        "iwad-data",
        f"the release would hold data from {game}: {names}",
        built.recipe.file,
        why="a commercial game's art may not be handed out, even to finish an animation or a frame",
        fix="replace those too; or, if its licence allows, set `iwad-data: true` under `release`",
    )


def _loose_patches(built: Assembled, stem: str) -> Iterator[tuple[str, bytes]]:
    """Engines before Boom do not read a DEHACKED lump."""
    entries = built.directory.entries if not built.target.dehacked_lump else ()
    for number, entry in enumerate((each for each in entries if each.name == "DEHACKED"), 1):
        yield f"{stem}{f'-{number}' if number > 1 else ''}.deh", entry.data


def _extras(
    settings: Release,
    inputs: Inputs,
    reserved: list[str],
    patches: dict[str, bytes],
    strays: list[Stray],
) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    problems: list[Diagnostic] = []
    for ref in settings.files or ():
        try:
            for path in listed_paths(ref, inputs, is_litter, strays):
                name, data = _unicode_name(os.path.basename(path)), inputs.read(path)
                held = {fold(n): x for n, x in (dict.fromkeys(reserved) | patches | files).items()}
                if fold(name) not in held:
                    files[name] = data
                elif held[fold(name)] != data:
                    what, why = f"the zip already has a file called {name}", "one would be lost"
                    problems.append(
                        error("duplicate-name", what, ref.origin, why=why, fix="rename it")
                    )
        except WadpipeError as failure:
            problems += failure.diagnostics
    if problems:
        raise WadpipeError(*problems)
    return files


def _manifest(
    built: Assembled, inputs: Inputs, files: dict[str, bytes]
) -> tuple[Manifest, dict[str, str]]:
    digests = {path: seen.digest.hex() for path, seen in inputs.record.files.items()}
    iwad = None
    if built.base:
        path = built.base.directory.file
        iwad = Iwad(os.path.basename(path).lower(), digests.pop(path))
    home = built.recipe.folder or "."

    def portable(path: str) -> str:
        if os.path.isabs(path) and not os.path.isabs(home):
            return path.replace(os.sep, "/")
        return relative(inputs, path, home)

    paths = {portable(path): path for path in digests}
    return Manifest(
        FORMAT,
        VERSION,
        {name: metadata.version(name) for name in LIBRARIES},
        iwad,
        {name: digests[path] for name, path in sorted(paths.items())},
        {name: hashlib.sha256(data).hexdigest() for name, data in files.items()},
    ), paths


def _unicode_name(name: str) -> str:
    """A zip holds only Unicode names. Bytes that are not UTF-8 are read as Windows-1252."""
    return re.sub(
        "[\udc80-\udcff]", lambda x: bytes([ord(x[0]) & 0xFF]).decode("cp1252", "replace"), name
    )


def _zipped(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name, _EARLIEST_ZIP_DATE)
            member.create_system, member.external_attr = _UNIX, _READABLE_FILE
            archive.writestr(member, data, zipfile.ZIP_DEFLATED, 9)
    return buffer.getvalue()
