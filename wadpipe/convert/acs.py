"""An ACS library from its source, by ZDoom's acc or by bcc."""

import os
import re
from collections.abc import Iterator, Sequence

from wadpipe.convert.programs import Run, run_compiler
from wadpipe.formats.scripts.acs import is_acs
from wadpipe.formats.wad import Lump
from wadpipe.maps.programs import find_program
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, error, has_errors, warning
from wadpipe.model.options import Product, Spec

SUFFIX = ".acs"
# acc writes `0.acs:12: text`, and bcc `0.acs:12:4: error: text`.
_MESSAGE = re.compile(
    r"(?m)^(?:(?:\S.*)?[/\\])?(\d+)\.[ab]cs:(?:(\d+):)?(?:\d+:)? "
    r"(?:(?:syntax |internal )?(error|warning|note): )?(.*)"
)
_COPY = re.compile(r"\b(\d+)\.[ab]cs\b")


def convert_acs(files: Sequence[Lump], spec: Spec) -> Product:
    """The first file is the library's source. The task is the compiler's name."""
    run = run_compiler(find_program(spec.task) or spec.task, files, SUFFIX, "out.o")
    notes = tuple(_messages(run, files, spec.task))
    if has_errors(notes):
        return Product(notes=notes)
    if not is_acs(run.output):
        return Product(notes=(*notes, _failed(run, spec.task)))
    return Product((Lump("", run.output),), notes)


def _messages(run: Run, files: Sequence[Lump], compiler: str) -> Iterator[Diagnostic]:
    paths = {str(number): file.name for number, file in enumerate(files)}
    for number, line, level, text in _MESSAGE.findall(run.said):
        # acc gives no level. bcc follows a message with remarks, which have none either.
        if not level and compiler == "acc":
            level = "error" if run.failure else "warning"
        what = _COPY.sub(lambda copy: os.path.basename(paths.get(copy[1], copy[0])), text)
        where = Origin(paths.get(number, files[0].name), int(line or 0))
        if level == "error":
            why = f"{compiler} stopped here, so there is no library"
            fix = "correct the script"
            if compiler == "acc":
                fix += "; if it is written for bcc, give its source `compiler: bcc`"
            yield error(rules.ACS, what, where, why=why, fix=fix)
        elif level == "warning":
            why = f"{compiler} can compile this, but it may not do what the script means"
            yield warning(rules.ACS, what, where, why=why, fix="check the script")


def _failed(run: Run, compiler: str) -> Diagnostic:
    last = run.said.strip().rpartition("\n")[2][:200]
    cause = run.failure or "what it wrote is not compiled ACS"
    fix = f"see that `{compiler}` works in a terminal"
    if compiler == "bcc":
        fix += ", and is the ACS compiler: Debian's package of that name is a C compiler"
    what = f"{compiler} failed: {cause}" + (last and f": {last}")
    return error(rules.ACS_FAILED, what, why="there is no library", fix=fix)
