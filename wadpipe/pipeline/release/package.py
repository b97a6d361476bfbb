"""A zip that is the same bytes wherever it is built."""

import hashlib
import io
import os
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from importlib import metadata

from msgspec import Struct, structs

from wadpipe.formats.pk3.reading import MANIFEST, is_release
from wadpipe.formats.text import decode_text
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, WadpipeError, error
from wadpipe.model.recipe import Recipe, Release
from wadpipe.model.strictness import strict_errors
from wadpipe.pipeline.build.builder import Builder
from wadpipe.pipeline.build.flags import Flags, make_flags
from wadpipe.pipeline.build.plan import BuildPlan
from wadpipe.pipeline.build.steps import Assembled, encode
from wadpipe.pipeline.build.workers import Progress
from wadpipe.pipeline.release.earlier import keep_other_version
from wadpipe.pipeline.release.leaks import documents, find_leaks
from wadpipe.pipeline.release.manifest import FORMAT, Iwad, Manifest, public_names
from wadpipe.pipeline.release.textfile import text_file
from wadpipe.pipeline.writing import RELEASE, guard_output, write_atomically
from wadpipe.sources.folders import public_paths
from wadpipe.sources.inputs import AnyPath, Inputs, Unhashed, fold, is_glob
from wadpipe.sources.paths import absolute, is_litter, relative
from wadpipe.sources.several import refuse_read_back
from wadpipe.sources.strays import Stray, untaken
from wadpipe.version import LIBRARIES, VERSION

_EARLIEST_ZIP_DATE = (1980, 1, 1, 0, 0, 0)
_UNIX, _READABLE_FILE = 3, 0o100644 << 16


class Package(Struct, frozen=True):
    built: Assembled
    files: dict[str, bytes]  # all but the manifest
    extras: dict[str, str]  # where each of `release.files` is, by its name in the zip
    manifest: Manifest
    paths: dict[str, str]  # where each of the manifest's inputs is
    diagnostics: Sequence[Diagnostic]


class Released(Struct, frozen=True):
    output: str  # the zip
    files: tuple[str, ...]  # its members, besides the manifest
    diagnostics: tuple[Diagnostic, ...]
    documents: tuple[str, ...]  # at the top of its PK3
    kept: str | None  # where the zip of another version went, which was in the way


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
    builder, plan = plan_release(recipe, flags, jobs, cache=True)
    path = os.path.join(output, f"{os.path.splitext(_wad_name(plan))[0]}.zip")
    guard_output(path, RELEASE, builder.inputs, force=force)
    refuse_read_back(path, plan.recipe)
    made = package(builder, plan, flags.allow, progress)
    errors = find_leaks(plan, made.built, made.extras, made.files)
    if strict:
        errors += strict_errors(made.diagnostics, [word.text for word in plan.recipe.allow or ()])
    if errors:
        raise WadpipeError(*made.diagnostics, *errors)
    zipped = _zipped(made.files | {MANIFEST: made.manifest.encode()})
    guard_output(path, RELEASE, builder.inputs, force=force)  # now that every input is known
    kept = keep_other_version(path, made.manifest.version)
    write_atomically(path, [zipped], RELEASE, builder.inputs, force=force)
    return Released(path, tuple(made.files), tuple(made.diagnostics), documents(made.built), kept)


def plan_release(
    recipe: AnyPath, flags: Flags, jobs: int | None, *, cache: bool, name: str = ""
) -> tuple[Builder, BuildPlan]:
    """`name` is the WAD's if the recipe gives none, in place of one made from its folder's."""
    with suppress(ValueError):  # on another Windows drive
        recipe = os.path.relpath(absolute(os.fspath(recipe)))
    builder = Builder(os.fspath(recipe), flags, jobs, cache=cache)
    return builder, builder.plan(partial(_for_handing_out, name))


def package(
    builder: Builder, plan: BuildPlan, allow: Iterable[str], progress: Progress | None
) -> Package:
    built, inputs = builder.compile(plan, progress), builder.inputs
    wad = _wad_name(plan)
    stem = os.path.splitext(wad)[0]
    patches = dict(_loose_patches(built, stem))
    strays: list[Stray] = []
    settings = built.recipe.release or Release()
    extras = _extras(settings, inputs, [wad, MANIFEST], patches, strays)
    text_name = f"{stem}.txt"
    extras = {text_name if fold(x) == fold(text_name) else x: path for x, path in extras.items()}
    files = {
        wad: b"".join(encode(built)),
        text_name: text_file(built, wad, [*patches], [*extras]),  # unless the author has one
        **patches,
        **{name: inputs.read(path) for name, path in extras.items()},
    }
    manifest, paths = _manifest(built, inputs, files, allow)
    diagnostics = [*built.diagnostics, *untaken(strays, inputs.record.files)]
    return Package(built, files, extras, manifest, paths, diagnostics)


def _wad_name(plan: BuildPlan) -> str:
    return _unicode_name(os.path.basename(plan.output))


def _for_handing_out(name: str, recipe: Recipe) -> Recipe:
    if name and recipe.output and not recipe.output.origin.line:
        recipe = structs.replace(recipe, output=structs.replace(recipe.output, text=name))
    if recipe.type == "iwad" or (recipe.release and recipe.release.iwad_data):
        return recipe
    return structs.replace(recipe, ranges="partial")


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
) -> dict[str, str]:
    """Where each of `release.files` is, by its name in the zip."""
    extras: dict[str, str] = {}
    held = {fold(name): data for name, data in (dict.fromkeys(reserved) | patches).items()}
    problems: list[Diagnostic] = []
    for ref in settings.files or ():
        try:
            for path in public_paths(ref, inputs, is_litter, strays):
                name = _unicode_name(os.path.basename(path))
                is_named = not is_glob(ref.text) and fold(ref.text).endswith(fold(name))
                if not is_named and _is_earlier_release(path):
                    continue
                data = inputs.read(path)
                if fold(name) not in held:
                    extras[name], held[fold(name)] = path, data
                elif held[fold(name)] != data:
                    what, why = f"the zip already has a file called {name}", "one would be lost"
                    problems.append(
                        error(rules.DUPLICATE_NAME, what, ref.origin, why=why, fix="rename it")
                    )
        except WadpipeError as failure:
            problems += failure.diagnostics
    if problems:
        raise WadpipeError(*problems)
    return extras


def _is_earlier_release(path: str) -> bool:
    return path.lower().endswith(".zip") and Unhashed().parse(path, "this zip", is_release)


def _manifest(
    built: Assembled, inputs: Inputs, files: dict[str, bytes], allow: Iterable[str]
) -> tuple[Manifest, dict[str, str]]:
    digests = {path: seen.digest.hex() for path, seen in inputs.record.files.items()}
    iwad = None
    if built.base:
        path = built.base.directory.file
        iwad = Iwad(os.path.basename(path).lower(), digests.pop(path))
    for row in built.report.dropped:  # a key was read, but only to be left out
        digests.pop(os.path.normpath(os.path.join(row.place.file, row.name)), None)
    home = built.recipe.folder or "."
    paths = {_from_recipe(path, home, inputs): path for path in digests}
    names = public_names({name: digests[path] for name, path in paths.items()})
    paths = dict(sorted((names[name], path) for name, path in paths.items()))
    manifest = Manifest(
        FORMAT,
        VERSION,
        {name: metadata.version(name) for name in LIBRARIES},
        iwad,
        {name: digests[path] for name, path in paths.items()},
        {name: hashlib.sha256(data).hexdigest() for name, data in files.items()},
        tuple(sorted(set(allow))),
        " ".join(((built.recipe.release or Release()).version or "").split()),
    )
    return manifest, paths


def _from_recipe(path: str, home: str, inputs: Inputs) -> str:
    name = relative(inputs, path, home)
    if name.startswith("../"):  # an absolute path may reach the project through a link
        folder, file = os.path.split(path)
        return relative(inputs, os.path.join(inputs.real(folder), file), inputs.real(home))
    return name


def _unicode_name(name: str) -> str:
    """A zip holds only Unicode names, and a file's name on Linux may be in any encoding."""
    return decode_text(os.fsencode(name))


def _zipped(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name, _EARLIEST_ZIP_DATE)
            member.create_system, member.external_attr = _UNIX, _READABLE_FILE
            archive.writestr(member, data, zipfile.ZIP_DEFLATED, 9)
    return buffer.getvalue()
