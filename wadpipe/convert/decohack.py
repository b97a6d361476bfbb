"""DEHACKED from DoomTools' DECOHack program."""

import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from wadpipe.formats.wad import Lump
from wadpipe.maps.programs import find_program
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, error, has_errors, warning
from wadpipe.model.options import Product, Spec

GET_DECOHACK = (
    "install DoomTools, from https://github.com/MTrop/DoomTools/releases, and add it to PATH"
)
_TIMEOUT_SECONDS = 600
_MESSAGE = re.compile(r"(?m)^(?:INTERNAL )?(ERROR|WARNING): (.*)")
_PLACE = re.compile(r"\((?:\.[/\\])?(\d+)\.dh(?::(\S+))?\) Line (\d+)[,:] *(.*)")


def convert_decohack(files: Sequence[Lump], _: Spec) -> Product:
    """The first file is the script. Each is named by its path, and included by its number."""
    if not (program := find_program("decohack")):
        what = "`decohack` is a source, but no decohack program is on PATH"
        why = "DECOHack is a separate program, which wadpipe does not include"
        return Product(notes=(error(rules.MISSING_PROGRAM, what, why=why, fix=GET_DECOHACK),))
    try:
        status, said, patch = _run(program, files)
    except (OSError, subprocess.TimeoutExpired) as cause:
        return Product(notes=(_failed(str(cause)),))
    notes = tuple(_messages(said, files))
    if has_errors(notes):
        return Product(notes=notes)
    if status or patch is None:
        last = said.strip().partition("\n")[0][:200]
        what = f"it exited with status {status}" if status else "it wrote no patch"
        return Product(notes=(*notes, _failed(what + (last and f": {last}"))))
    return Product((Lump("DEHACKED", patch),), notes)


def _run(program: str, files: Sequence[Lump]) -> tuple[int, str, bytes | None]:
    with tempfile.TemporaryDirectory(prefix="wadpipe-") as folder:
        for number, file in enumerate(files):
            Path(folder, f"{number}.dh").write_bytes(file.data)
        done = subprocess.run(
            [program, "0.dh", "--output", "out.deh"],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=_TIMEOUT_SECONDS,
            check=False,
        )
        output = Path(folder, "out.deh")
        patch = output.read_bytes() if output.exists() else None
    return done.returncode, done.stdout.decode(errors="replace").replace("\r", ""), patch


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
