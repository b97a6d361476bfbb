"""DEHACKED from DoomTools' DECOHack program."""

import re
from collections.abc import Iterator, Sequence

from wadpipe.convert.programs import run_compiler
from wadpipe.formats.wad import Lump
from wadpipe.maps.programs import find_program
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, error, has_errors, warning
from wadpipe.model.options import Product, Spec

GET_DECOHACK = (
    "install DoomTools, from https://github.com/MTrop/DoomTools/releases, and add it to PATH"
)
SUFFIX = ".dh"
_MESSAGE = re.compile(r"(?m)^(?:INTERNAL )?(ERROR|WARNING): (.*)")
_PLACE = re.compile(r"\((?:\.[/\\])?(\d+)\.dh(?::(\S+))?\) Line (\d+)[,:] *(.*)")


def convert_decohack(files: Sequence[Lump], _: Spec) -> Product:
    """The first file is the script. Each is named by its path, and included by its number."""
    if not (program := find_program("decohack")):
        what = "`decohack` is a source, but no decohack program is on PATH"
        why = "DECOHack is a separate program, which wadpipe does not include"
        return Product(notes=(error(rules.MISSING_PROGRAM, what, why=why, fix=GET_DECOHACK),))
    run = run_compiler(program, files, SUFFIX, "--output", "out.deh")
    notes = tuple(_messages(run.said, files))
    if has_errors(notes):
        return Product(notes=notes)
    if run.failure:
        first = run.said.strip().partition("\n")[0][:200]
        return Product(notes=(*notes, _failed(run.failure + (first and f": {first}"))))
    return Product((Lump("DEHACKED", run.output),), notes)


def _messages(said: str, files: Sequence[Lump]) -> Iterator[Diagnostic]:
    for level, what in _MESSAGE.findall(said):
        where = Origin(files[0].name)
        if (place := _PLACE.fullmatch(what)) and int(place[1]) < len(files):
            file, macro, what = files[int(place[1])].name, place[2], place[4]
            # Inside a macro, the program counts the macro's own lines.
            where = Origin(file, 0 if macro else int(place[3]))
            what += f" (where the macro {macro} is used)" if macro else ""
        if level == "ERROR":
            why = "DECOHack stopped here, so there is no DEHACKED"
            yield error(rules.DECOHACK, what, where, why=why, fix="correct the script")
        else:
            why = "DECOHack made the patch, but it may not do what the script means"
            yield warning(rules.DECOHACK, what, where, why=why, fix="check the script")


def _failed(cause: str) -> Diagnostic:
    why = "there is no DEHACKED; Java may be missing, or the script may include itself"
    fix = "see that `decohack --version` works in a terminal"
    return error(rules.DECOHACK_FAILED, f"decohack failed: {cause}", why=why, fix=fix)
