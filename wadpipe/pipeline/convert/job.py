"""One file to another, with no recipe: the two names and the content say what to do."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import get_args

from msgspec import Struct, structs

from wadpipe.convert.importers import EDITORS_IMAGES, convert, recognise
from wadpipe.formats.errors import FormatError
from wadpipe.formats.sniff import audio_format
from wadpipe.formats.wad import Wad
from wadpipe.model import rules
from wadpipe.model.diagnostic import (
    Diagnostic,
    Remedy,
    WadpipeError,
    error,
    has_errors,
    setting,
    softened,
    unreadable,
)
from wadpipe.model.options import EDITS, NO_OPTIONS, Format, Nodes, Options, Spec
from wadpipe.model.wording import suggestion
from wadpipe.pipeline.convert.files import CONVERSIONS, EDITED, LUMP, Conversion, Source
from wadpipe.pipeline.convert.flags import as_flag
from wadpipe.pipeline.convert.identify import identify
from wadpipe.pipeline.writing import guard_output, type_of, write_atomically
from wadpipe.sources.inputs import AnyPath, Inputs

_MAP_FORMATS: dict[str, Format] = {"doom": "doom", "hexen": "hexen", "udmf": "udmf"}
_SAME_AS = {"": LUMP, ".raw": LUMP, ".bin": LUMP, ".dat": LUMP, ".midi": ".mid"}
_NAMED_FORMATS = ("playpal", "colormap", "endoom")
_OWN_SUFFIXES = {"jpeg": (".jpg", ".jpeg"), "mus": (".mus", LUMP)}


class Converted(Struct, frozen=True):
    result: str  # what was made, in words
    data: bytes
    diagnostics: Sequence[Diagnostic]


def convert_file(
    source: AnyPath,
    output: AnyPath,
    *,
    format: str | None = None,
    nodes: Nodes | None = None,
    allow: Collection[str] = (),
    force: bool = False,
    edits: Options = NO_OPTIONS,
) -> Converted:
    """Write `output`, or raise WadpipeError and leave it as it was."""
    source, output = Path(source), Path(output)
    try:
        if nodes and nodes not in get_args(Nodes):
            fix = suggestion(nodes, get_args(Nodes))
            raise _cannot(f"`{nodes}` is not a way to build nodes", fix)
        data = (inputs := Inputs()).read(source)
        guard_output(output, None, inputs, force=force)
        made = _convert(data, source, output, format, nodes, edits)
    except WadpipeError as failure:
        notes = [_for_command(x).at(str(source)) for x in failure.diagnostics]
        raise WadpipeError(*notes) from None
    notes = [_for_command(_judged(note, allow)).at(str(source)) for note in made.diagnostics]
    if has_errors(notes):
        raise WadpipeError(*notes)
    write_atomically(output, [made.data], type_of(made.data), inputs, force=force)
    return structs.replace(made, diagnostics=notes)


def _for_command(note: Diagnostic) -> Diagnostic:
    """Converters give their advice in a recipe's terms, and only some keys have a flag."""

    def reworded(way: Remedy) -> Remedy:
        if way.option in ("nodes", "allow"):
            return structs.replace(way, text=f"pass --{way.option} {way.value}")
        if way.option in EDITS:
            flag = f"pass {as_flag(way.option, way.value)}"
            return structs.replace(
                way, text=flag + way.text.partition("]`")[2].replace("`scale`", "--scale")
            )
        where = " (in a recipe, with `wadpipe build`)" if way.option else ""
        return structs.replace(way, text=way.text + where)

    return note.with_fix(tuple(map(reworded, note.remedies)))


def _judged(note: Diagnostic, allow: Collection[str]) -> Diagnostic:
    """For a finding that came with a usable result, which the user may therefore accept."""
    if note.rule in allow:
        return softened(note)
    if note.level != "error" or note.sets("allow"):
        return note
    return note.with_fix((*note.remedies, setting("allow", note.rule)))


def _cannot(what: str, fix: str) -> WadpipeError:
    why = "the input's content and the output's extension choose the conversion"
    return WadpipeError(error(rules.CANNOT_CONVERT, what, why=why, fix=fix))


def _convert(
    data: bytes, source: Path, output: Path, asked: str | None, nodes: Nodes | None, edits: Options
) -> Converted:
    wanted = _SAME_AS.get(output.suffix.lower(), output.suffix.lower())
    if wanted == ".wad":
        _refuse_idle(edits, (), "a WAD of maps")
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
    is_export = source.suffix.lower() in EDITORS_IMAGES and wanted == ".png"
    is_edited = (edits != NO_OPTIONS or is_export) and not is_swatches and (kind, wanted) in EDITED
    if (
        kind
        and is_edited
        and asked in (("picture", "flat", None) if kind == "image" else (kind, None))
    ):
        chosen = EDITED["flat" if asked == "flat" else kind, wanted]
    else:
        if kind and not is_swatches:
            _refuse_a_copy(data, kind, wanted)
        chosen = _choose(kind, wanted, asked, named)
    _refuse_idle(edits, chosen.options, chosen.result)
    if nodes:
        raise _cannot(f"--nodes is for maps, and this makes {chosen.result}", "leave it out")
    try:
        product = chosen.run(Source(data, source.suffix, output.stem.upper(), edits))
    except FormatError as cause:
        fix = "save or export it again; if it is something else, say what with --format"
        raise WadpipeError(unreadable(f"this {kind}", cause, fix=fix)) from None
    if not product.lumps:
        raise WadpipeError(*product.notes)
    return Converted(chosen.result, product.lumps[0].data, product.notes)


def _refuse_idle(edits: Options, usable: Collection[str], result: str) -> None:
    for name in EDITS:
        if getattr(edits, name) is not None and name not in usable:
            raise _cannot(f"--{name} does not apply to {result}", "leave it out")
    if edits.fit and not edits.size:
        raise _cannot("--fit says how an image gets its --size", "pass --size too, or leave it out")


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


def _choose(kind: str | None, wanted: str, asked: str | None, named: str | None) -> Conversion:
    if kind is None:
        raise _unknown(wanted)
    if kind == "WAD":
        fix = "end the output's name in .wad to convert its maps, or use `wadpipe extract`"
        raise _cannot(f"this WAD cannot become a {wanted} file", fix)
    offered = {
        form: chosen for (suffix, form), chosen in CONVERSIONS[kind].items() if suffix == wanted
    }
    if not offered:
        choices = " or ".join(dict.fromkeys(suffix for suffix, _ in CONVERSIONS[kind]))
        fix = f"end the output's name in {choices}"
        raise _cannot(f"this {kind} cannot become a {wanted} file", fix)
    if asked and asked not in offered:
        choices = " or ".join(filter(None, offered))
        fix = f"leave it out, or use --format {choices}" if choices else "leave it out"
        raise _cannot(f"--format {asked} does not apply to this {kind} as a {wanted} file", fix)
    if named and not asked and wanted == LUMP and named not in offered:
        raise _cannot(f"this {kind} cannot become the lump {named.upper()}", "use another name")
    return offered.get(asked or named) or next(iter(offered.values()))


def _unknown(wanted: str) -> WadpipeError:
    if wanted == ".png":
        fix = "name a lump's kind with --format picture, flat, playpal, colormap or endoom"
    elif wanted == LUMP:
        fix = "save it as PNG, WAV or MIDI, or as a .pal or .gpl palette"
    elif kinds := [kind for kind, offered in CONVERSIONS.items() if (wanted, None) in offered]:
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
    if importer := recognise("maps", data):
        product = convert(data, Spec(importer.name))
        if has_errors(product.notes):
            raise WadpipeError(*product.notes)
        return Wad(product.lumps), product.notes
    if data.startswith((b"IWAD", b"PWAD")) or source.suffix.lower() == ".wad" or not data:
        return Wad.decode(data), ()
    fix = "put it in a mod's folder and use `wadpipe build`, or convert it to a .lmp file"
    if data.startswith(b"PK"):
        fix = "use `wadpipe merge` to make a WAD of an archive"
    raise _cannot("this is neither a WAD nor a Mac Wolfenstein 3D level file", fix)
