"""The one pipeline: recipe, sources, resources, merge, layout, check."""

import os
from collections.abc import Iterable, Sequence

from msgspec import Struct, structs

from wadpipe.checks.registry import unknown_rules
from wadpipe.checks.run import run_checks
from wadpipe.formats.wad import Lump
from wadpipe.layout.wad import lay_out
from wadpipe.maps.plan import needs_work
from wadpipe.merging.link import link
from wadpipe.model.diagnostic import Diagnostic, WadpipeError, has_errors, softened, warning
from wadpipe.model.directory import Directory
from wadpipe.model.mod import Mod
from wadpipe.model.options import Spec
from wadpipe.model.recipe import Recipe
from wadpipe.model.report import Report
from wadpipe.pipeline.build.jobs import Job, Workshop, run_jobs
from wadpipe.pipeline.build.loading import load_layers
from wadpipe.pipeline.build.plan import Survey

# After any other error, the checks could only repeat it.
_BYSTANDERS = ("conflict", "unrenamable", "lossy-map", "needs-boom")


class Compiled(Struct, frozen=True):
    survey: Survey
    directory: Directory
    report: Report
    diagnostics: Sequence[Diagnostic]
    is_repeatable: bool  # False if it ran a program, which the record of inputs does not cover


def compile_survey(found: Survey, shop: Workshop, *, check: bool) -> Compiled:
    """Everything but writing the file. Each stage reports all it can before a failure stops it."""
    recipe, base = found.recipe, found.base
    # Remembered, so that a rebuild need not import the rules just to learn their names.
    words = recipe.allow or ()
    unknown = (
        shop.cache.memo([ascii(words).encode()], lambda: unknown_rules(words)) if words else ()
    )
    allowed = {word.text for word in words}.difference(*(each.subjects for each in unknown))

    def judged(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        graded = [softened(x) if x.rule in allowed else x for x in dict.fromkeys(diagnostics)]
        if has_errors(graded):
            raise WadpipeError(*graded)
        return graded

    layers, problems = load_layers(found, shop)
    problems[:0] = [*unknown, *found.diagnostics]
    judged(problems)  # merging what is left would only report the holes
    try:
        mod, report, linking = link(layers, base, recipe)
    except WadpipeError as failure:
        judged([*problems, *failure.diagnostics])
        raise
    mod, building, is_repeatable = _finish_maps(mod, shop)
    directory, layout, report.borrowed = lay_out(mod, recipe, found.output)
    problems += [*linking, *building, *layout]
    if check and not has_errors(x for x in problems if x.rule not in _BYSTANDERS):
        memo = shop.cache.memo if shop.cache.is_on else None
        game = base.directory if base else None
        problems += run_checks([directory], game, mod.target, memo, built=True)
    if not directory.entries:
        problems.append(_nothing_built(recipe))
    return Compiled(found, directory, report, judged(problems), is_repeatable)


def _nothing_built(recipe: Recipe) -> Diagnostic:
    why = "the sources hold nothing, or nothing that `only`, pruning and the IWAD leave over"
    return warning(
        "empty-output", "the WAD has no lumps", recipe.file, why=why, fix="check the sources"
    )


def _finish_maps(mod: Mod, shop: Workshop) -> tuple[Mod, list[Diagnostic], bool]:
    """Convert maps and build their nodes, now that partial ones are whole. False if ZDBSP ran."""
    maps, jobs, notes = dict(mod.own("maps")), {}, []
    for key, level in maps.items():
        spec = Spec("map", mod.target, level.options, mod.game)
        if needs_work(level.members, spec):
            salt = _zdbsp_version() if level.options.nodes == "zdbsp" else ""
            jobs[key] = Job(spec, lumps=(Lump(level.name, level.data), *level.members), salt=salt)
    for key, product in zip(jobs, run_jobs(list(jobs.values()), b"", shop), strict=True):
        notes += [each.at(maps[key].where) for each in product.notes]
        if product.lumps:
            maps[key] = structs.replace(maps[key], members=product.lumps[1:])
    return mod.with_own("maps", maps), notes, not any(job.salt for job in jobs.values())


def _zdbsp_version() -> str:
    from wadpipe.maps.programs import find_program

    program = find_program("zdbsp")
    status = os.stat(program) if program else None
    return ascii((program, status and (status.st_size, status.st_mtime_ns)))
