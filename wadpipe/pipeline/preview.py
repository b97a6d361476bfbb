"""Write the page that shows a WAD, a PK3, or what a project would build."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec import structs

from wadpipe.engine.targets import TARGETS
from wadpipe.formats.pk3 import PK7_MAGIC, is_pk3
from wadpipe.formats.sniff import signature
from wadpipe.inspection.preview.page import preview_page
from wadpipe.loaded.archive import Archive
from wadpipe.model.diagnostic import Diagnostic, WadpipeError
from wadpipe.pipeline.build.flags import Flags
from wadpipe.pipeline.build.workers import Progress
from wadpipe.pipeline.writing import PAGE, guard_output, write_atomically
from wadpipe.sources.base import load_base
from wadpipe.sources.inputs import Unhashed
from wadpipe.sources.packed import read_directory, target_for

if TYPE_CHECKING:
    from wadpipe.pipeline.build.steps import Assembled


def is_project(path: str) -> bool:
    """Whether it is a folder or a recipe. A damaged WAD should still be reported as one."""
    if os.path.isdir(path):
        return True
    if is_pk3(path) or path.lower().endswith(("wad", ".zip")):
        return False
    with suppress(WadpipeError):  # reading it reports that
        head = Unhashed().parse(path, "", lambda stream: stream.read(16))
        return bool(head) and not signature(head) and not head.startswith(PK7_MAGIC)
    return False


def preview_file(path: str, output: str, flags: Flags) -> int:
    """Gives the size of the page."""
    inputs = Unhashed()
    subject = read_directory(path, inputs)
    base = None if flags.iwad is None else load_base(flags.iwad, ".", inputs)
    guard_output(output, PAGE, inputs, force=flags.force)
    if base and os.path.samefile(base.directory.file, path):
        base = None  # or all of it would be left out as the IWAD's
    page = preview_page(Archive([subject], base), TARGETS[target_for(flags.target, [path])])
    write_atomically(output, [page], PAGE, inputs, force=flags.force)
    return len(page)


def preview_project(
    path: str, output: str, flags: Flags, progress: Progress | None = None
) -> tuple[int, Sequence[Diagnostic]]:
    """Gives the size of the page, and what the build found. No WAD is written."""
    from wadpipe.pipeline.build.builder import Builder

    guard_output(output, PAGE, force=flags.force)
    builder = Builder(path, flags)
    plan = builder.plan()
    try:
        built = builder.compile(plan, progress)
        findings = built.diagnostics
    except WadpipeError as failure:
        # If only the checks object there is still a mod to show, and the page is for finding why.
        findings = failure.diagnostics
        builder = Builder(path, structs.replace(flags, check=False))
        try:
            built = builder.compile(builder.plan(), progress)
        except WadpipeError:
            raise failure from None
    files = [*builder.inputs.record.files, built.directory.file]
    shown = _without_folders(findings, built.recipe.folder, files)
    page = preview_page(archive_of(built), built.target, shown)
    write_atomically(output, [page], PAGE, builder.inputs, force=flags.force)
    return len(page), findings


def archive_of(built: "Assembled") -> Archive:
    """A whole game has its base folded in, and all of that is to be shown."""
    return Archive([built.directory], None if built.recipe.type == "iwad" else built.base)


def _without_folders(
    findings: Iterable[Diagnostic], project: str, files: Iterable[str]
) -> list[Diagnostic]:
    """The page gets handed out, so a path starts at the project, or is only a file's name."""
    inside = os.path.join(os.path.abspath(project), "")
    folders = {project, os.path.dirname(project), inside, os.path.dirname(inside[:-1])}
    folders |= {os.path.dirname(x) for x in files if not os.path.abspath(x).startswith(inside)}
    spellings = {re.sub(r"[\\/]+$", "", folder) for folder in folders} - {"", "."}
    patterns = (
        r"[\\/]".join(map(re.escape, re.split(r"[\\/]", folder)))
        for folder in sorted(spellings, key=len, reverse=True)
    )
    pattern = re.compile(rf"(?<![\w./\\-])(?:{'|'.join(patterns)})[\\/]")
    fields = ("what", "where", "why", "fix")
    return [
        structs.replace(each, **{name: pattern.sub("", getattr(each, name)) for name in fields})
        for each in findings
    ]
