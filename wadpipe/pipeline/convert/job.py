"""One file to another, with no recipe: the two names and the content say what to do."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from msgspec import Struct, structs

from wadpipe.formats.audio.files import audio_format
from wadpipe.formats.errors import FormatError
from wadpipe.formats.wad import Wad
from wadpipe.model.diagnostic import (
    Diagnostic,
    WadpipeError,
    error,
    has_errors,
    softened,
    unreadable,
)
from wadpipe.model.options import Format, Nodes, Options, Spec
from wadpipe.pipeline.convert.files import LUMP, ROUTES, Route, Source
from wadpipe.pipeline.convert.identify import identify
from wadpipe.pipeline.writing import refuse_overwriting, write_atomically
from wadpipe.sources.inputs import Inputs

_MAP_FORMATS: dict[str, Format] = {"doom": "doom", "hexen": "hexen", "udmf": "udmf"}
_SAME_AS = {"": LUMP, ".raw": LUMP, ".bin": LUMP, ".dat": LUMP, ".midi": ".mid"}
_NAMED_FORMATS = ("playpal", "colormap", "endoom")
_OWN_SUFFIXES = {"jpeg": (".jpg", ".jpeg"), "mus": (".mus", LUMP)}


class Converted(Struct, frozen=True):
    result: str  # what was made, in words
    data: bytes
    diagnostics: Sequence[Diagnostic]


def convert(
    source: Path,
    output: Path,
    *,
    format: str | None = None,
    nodes: Nodes | None = None,
    allow: Collection[str] = (),
) -> Converted:
    """Write `output`, or raise WadpipeError and leave it as it was."""
    try:
        data = (inputs := Inputs()).read(source)
        refuse_overwriting(output, inputs)
        made = _convert(data, source, output, format, nodes)
    except WadpipeError as failure:
        raise WadpipeError(*(_reworded(x).at(str(source)) for x in failure.diagnostics)) from None
    notes = [_judged(_reworded(note), allow).at(str(source)) for note in made.diagnostics]
    if has_errors(notes):
        raise WadpipeError(*notes)
    write_atomically(output, [made.data])
    return structs.replace(made, diagnostics=notes)


def _reworded(note: Diagnostic) -> Diagnostic:
    """Converters give their advice in a recipe's terms."""
    fix = re.sub(r"(?:set )?`?nodes: (\w+)`?", r"pass --nodes \1", note.fix)
    fix = re.sub(r", (or name it \.lmp|whose extended nodes need)[^,]*", "", fix)
    if re.search(r"\b(target|format|normalize|transparent|offset): ", fix):
        fix += " (in a recipe, with `wadpipe build`)"
    return structs.replace(note, fix=fix)


def _judged(note: Diagnostic, allow: Collection[str]) -> Diagnostic:
    """For a finding that came with a usable result, which the user may therefore accept."""
    if note.level != "error":
        return note
    if note.rule in allow:
        return softened(note)
    fix = note.fix.removesuffix(f", or allow {note.rule}")
    return structs.replace(note, fix=f"{fix}; or pass --allow {note.rule}")


def _cannot(what: str, fix: str) -> WadpipeError:
    why = "the input's content and the output's extension choose the conversion"
    return WadpipeError(error("cannot-convert", what, why=why, fix=fix))


def _convert(
    data: bytes, source: Path, output: Path, asked: str | None, nodes: Nodes | None
) -> Converted:
    wanted = _SAME_AS.get(output.suffix.lower(), output.suffix.lower())
    if wanted == ".wad":
        return _convert_wad(data, source, asked, nodes)
    if not data:
        cause = FormatError("the file is empty")
        raise WadpipeError(unreadable("this file", cause, fix="save or export it again"))
    asked = None if asked == "doom" else asked  # a lump is in Doom's format anyway
    # A lump's name tells its format: COLORMAP.lmp needs no --format, going in or coming out.
    stem = (output if wanted == LUMP else source).stem.lower()
    named = stem if stem in _NAMED_FORMATS else None
    kind = identify(data, source.suffix.lower(), wanted, asked or named)
    is_swatches = "playpal" in (asked, named, output.stem.lower()) and wanted == ".png"
    if kind and not is_swatches:
        _refuse_a_copy(data, kind, wanted)
    route = _route(kind, wanted, asked, named)
    if nodes:
        raise _cannot(f"--nodes is for maps, and this makes {route.result}", "leave it out")
    try:
        product = route.run(Source(data, source.suffix))
    except FormatError as cause:
        fix = "save or export it again; if it is something else, say what with --format"
        raise WadpipeError(unreadable(f"this {kind}", cause, fix=fix)) from None
    if not product.lumps:
        raise WadpipeError(*product.notes)
    return Converted(route.result, product.lumps[0].data, product.notes)


def _refuse_a_copy(data: bytes, kind: str, wanted: str) -> None:
    """Ports keep whole files as lumps, so a .lmp may be what is wanted already."""
    found = audio_format(data) if kind in ("image", "recording", "MUS song") else None
    if found and wanted in _OWN_SUFFIXES.get(found, (f".{found}",)):
        what, fix = f"this is in {found.upper()} format already", "copy it under the new name"
    elif kind == "image" and wanted == ".png":
        what, fix = "this is an image already, not a lump", "save it as PNG in a paint program"
    else:
        return
    swatches = "; for swatches of its palette, pass --format playpal" if wanted == ".png" else ""
    raise _cannot(what, fix + swatches)


def _route(kind: str | None, wanted: str, asked: str | None, named: str | None) -> Route:
    if kind is None:
        raise _unknown(wanted)
    if kind == "WAD":
        fix = "end the output's name in .wad to convert its maps, or use `wadpipe extract`"
        raise _cannot(f"this WAD cannot become a {wanted} file", fix)
    routes = {form: route for (suffix, form), route in ROUTES[kind].items() if suffix == wanted}
    if not routes:
        choices = " or ".join(dict.fromkeys(suffix for suffix, _ in ROUTES[kind]))
        fix = f"end the output's name in {choices}"
        raise _cannot(f"this {kind} cannot become a {wanted} file", fix)
    if asked and asked not in routes:
        choices = " or ".join(filter(None, routes))
        fix = f"leave it out, or use --format {choices}" if choices else "leave it out"
        raise _cannot(f"--format {asked} does not apply to this {kind} as a {wanted} file", fix)
    if named and not asked and wanted == LUMP and named not in routes:
        raise _cannot(f"this {kind} cannot become the lump {named.upper()}", "use another name")
    return routes.get(asked or named) or next(iter(routes.values()))


def _unknown(wanted: str) -> WadpipeError:
    if wanted == ".png":
        fix = "name a lump's kind with --format picture, flat, playpal, colormap or endoom"
    elif wanted == LUMP:
        fix = "save it as PNG, WAV or MIDI, or as a .pal or .gpl palette"
    elif kinds := [kind for kind, routes in ROUTES.items() if (wanted, None) in routes]:
        fix = f"only a {' or '.join(kinds)} becomes a {wanted} file"
        if wanted == ".txt":
            fix += "; `wadpipe extract` gives a WAD's textures and text lumps as text"
    else:
        fix = "a lump becomes a .png, .wav, .mid, .txt, .pal or .gpl file; end the name in one"
    return _cannot("cannot tell what this file is", fix)


def _convert_wad(data: bytes, source: Path, asked: str | None, nodes: Nodes | None) -> Converted:
    from wadpipe.pipeline.convert.maps import convert_maps

    if asked and asked not in _MAP_FORMATS:
        raise _cannot(f"--format {asked} is not a map format", "use doom, hexen or udmf")
    options = Options(format=_MAP_FORMATS.get(asked or ""), nodes=nodes)
    try:
        wad, notes = _read_maps(data, source)
        wad, summary, more = convert_maps(wad, options)
        return Converted(summary, wad.encode(), [*notes, *more])
    except FormatError as cause:
        raise WadpipeError(unreadable("this WAD", cause, fix="download or save it again")) from None


def _read_maps(data: bytes, source: Path) -> tuple[Wad, Sequence[Diagnostic]]:
    from wadpipe.formats.maps.wolf import is_wolf

    if is_wolf(data):
        from wadpipe.maps.wolf.levels import convert_wolf

        product = convert_wolf(data, Spec("wolf"))
        if has_errors(product.notes):
            raise WadpipeError(*product.notes)
        return Wad(product.lumps), product.notes
    if data.startswith((b"IWAD", b"PWAD")) or source.suffix.lower() == ".wad" or not data:
        return Wad.decode(data), ()
    fix = "put it in a mod's folder and use `wadpipe build`, or convert it to a .lmp file"
    if data.startswith(b"PK"):
        fix = "use `wadpipe merge` to make a WAD of an archive"
    raise _cannot("this is neither a WAD nor a Mac Wolfenstein 3D level file", fix)
