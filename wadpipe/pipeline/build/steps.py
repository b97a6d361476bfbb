"""The steps of a build: load, link, transform, lay out, check, compress and encode."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from msgspec import Struct, structs

from wadpipe.engine.targets import VANILLA, Target
from wadpipe.formats import pk3
from wadpipe.formats.errors import FormatError
from wadpipe.formats.wad import Lump, wad_chunks
from wadpipe.layout import wad
from wadpipe.linking.draft import Layer
from wadpipe.linking.link import link
from wadpipe.loaded.archive import Archive
from wadpipe.maps.plan import needs_work
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, WadpipeError, error, has_errors, softened, warning
from wadpipe.model.directory import Directory
from wadpipe.model.mod import Mod
from wadpipe.model.options import Spec
from wadpipe.model.recipe import Recipe
from wadpipe.model.repairs import without_offer
from wadpipe.model.report import Report
from wadpipe.model.resource import Resource, is_song
from wadpipe.model.rules import RULES
from wadpipe.model.strictness import can_pass, strict_errors, unknown_rules
from wadpipe.pipeline.build.complevel import with_lumps
from wadpipe.pipeline.build.jobs import Converter, Job, program_version
from wadpipe.pipeline.build.loading import load_layers
from wadpipe.pipeline.build.plan import BuildPlan


class Assembled(Struct, frozen=True):
    recipe: Recipe
    base: Archive | None
    directory: Directory
    report: Report
    diagnostics: Sequence[Diagnostic]
    compressed: Directory | None = None  # what is written in place of `directory`

    @property
    def target(self) -> Target:
        return self.recipe.target or VANILLA


def compile_plan(
    plan: BuildPlan, converter: Converter, *, check: bool, strict: bool = False
) -> Assembled:
    """Every step before writing. Each reports all that it can before a failure stops the build."""
    words = plan.recipe.allow or ()
    allowed = {word.text for word in words}
    lenient, repairs = set(filter(can_pass, allowed)), plan.recipe.repair or ()

    def judged(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        graded = [softened(x) if x.rule in lenient else x for x in dict.fromkeys(diagnostics)]
        graded = [without_offer(x) if x.rule in repairs else x for x in graded]
        if has_errors(graded):
            raise WadpipeError(*graded)
        return graded

    layers, problems = load_layers(plan, converter)
    problems[:0] = [*unknown_rules(words), *plan.diagnostics]
    if has_errors(x for x in problems if x.rule not in repairs):
        judged(problems)  # linking what is left would only report the holes
    try:
        built = assemble(layers, plan.base, plan.recipe, plan.output, converter)
    except WadpipeError as failure:
        judged([*problems, *failure.diagnostics])
        raise
    built.report.dropped += [row for source in plan.sources for row in source.left_out]
    mended = {(row.rule, row.place.naming(row.name)) for row in built.report.repaired}
    problems = [x for x in problems if (x.rule, x.where) not in mended]
    problems += built.diagnostics
    with _packing(built.directory, converter):
        if check and not has_errors(x for x in problems if not RULES[x.rule].checks_go_on):
            problems = _with_findings(problems, built, converter)
        else:
            judged(problems)  # a failure need not wait for the packing
    if not built.directory.entries and not built.directory.files:
        what, fix = "the WAD has no lumps", "check the sources"
        why = "the sources hold nothing, or nothing that `only`, pruning and the IWAD leave over"
        problems.append(warning(rules.EMPTY_OUTPUT, what, plan.recipe.file, why=why, fix=fix))
    problems = judged(problems)
    if strict and (refusal := strict_errors(problems, allowed)):
        raise WadpipeError(*problems, *refusal)
    built = structs.replace(built, diagnostics=problems)
    if built.directory.files is not None:
        from wadpipe.pipeline.build.pk3 import in_source_order

        return structs.replace(built, directory=in_source_order(built.directory, plan.sources))
    return _compressed(built) if plan.recipe.compress else built


def _with_findings(
    problems: list[Diagnostic], built: Assembled, converter: Converter
) -> list[Diagnostic]:
    from wadpipe.pipeline.build.checking import check_build, with_walls_judged

    files = built.directory, built.base.directory if built.base else None
    found = check_build(*files, built.target, converter.cache, converter.processes)
    told = {(x.rule, x.where) for x in problems}  # by a converter, which knows more
    news = [x for x in found if x.level == "error" or (x.rule, x.where) not in told]
    return [*with_walls_judged(problems, *files, built.target, built.report), *news]


def _compressed(built: Assembled) -> Assembled:
    from wadpipe.transforms.compress import compress

    directory, built.report.compressed = compress(built.directory, built.base, built.target)
    return structs.replace(built, compressed=directory)


def assemble(
    layers: Sequence[Layer],
    base: Archive | None,
    recipe: Recipe,
    file: str,
    converter: Converter | None = None,
) -> Assembled:
    """Link, transform and lay out. Errors that let it go on are among the diagnostics.

    With no `converter` nothing is transformed, as in the recipes that `extract` writes.
    """
    layers, replaced, problems = with_lumps(layers, recipe)
    mod, report, linking = link(layers, base, recipe)
    report.dropped += replaced
    problems += linking
    if recipe.for_editor:
        mod = _for_editor(mod, report)
    if converter:
        mod, found = _finish_maps(mod, converter)
        problems += found
    lay_out = _container(file).lay_out
    if converter and recipe.repair:
        from wadpipe.pipeline.build.repairing import repair

        mender = repair(mod, recipe.repair, base, lambda mod: lay_out(mod, recipe, file)[0])
        mod, report.repaired = mender.mod, mender.mended
        problems += mender.failures
    directory, layout, report.borrowed = lay_out(mod, recipe, file)
    return Assembled(recipe, base, directory, report, [*problems, *layout])


def _for_editor(mod: Mod, report: Report) -> Mod:
    def stays(each: Resource) -> bool:
        return each.kind != "maps" and not is_song(each)

    spaces = {name: {k: x for k, x in own.items() if stays(x)} for name, own in mod.spaces.items()}
    kept = {(each.kind, each.name) for own in spaces.values() for each in own.values()}
    report.resources = [row for row in report.resources if (row.kind, row.name) in kept]
    return structs.replace(mod, spaces=spaces)


def encode(built: Assembled) -> list[bytes]:
    """The file, in pieces."""
    directory = built.compressed or built.directory
    return _container(directory.file).encode(directory)


def _finish_maps(mod: Mod, converter: Converter) -> tuple[Mod, list[Diagnostic]]:
    """Convert maps and build their nodes, once linking has made the partial ones whole."""
    maps, jobs, notes = dict(mod.own("maps")), {}, []
    for key, level in maps.items():
        spec = Spec("map", mod.target, level.options, mod.game)
        if needs_work(level.members, spec):
            program = program_version("zdbsp") if level.options.nodes == "zdbsp" else ""
            jobs[key] = Job(spec, "", (Lump(level.name, level.data), *level.members), program)
    for key, product in converter.run(jobs).items():
        notes += [each.at(maps[key].where) for each in product.notes]
        if product.lumps:
            maps[key] = structs.replace(maps[key], members=product.lumps[1:])
    return mod.with_own("maps", maps), notes


def _packing(directory: Directory, converter: Converter) -> AbstractContextManager[None]:
    if directory.files is None:
        return nullcontext()
    from wadpipe.pipeline.build.pk3 import deflating

    return deflating(directory, converter.cache, converter.processes)


def _lay_out_pk3(mod: Mod, recipe: Recipe, file: str) -> wad.LaidOut:
    from wadpipe.layout.pk3 import lay_out

    return lay_out(mod, recipe, file)


def _encode_pk3(directory: Directory) -> list[bytes]:
    from wadpipe.pipeline.build.pk3 import encode_pk3

    return encode_pk3(directory)


def _encode_wad(directory: Directory) -> list[bytes]:
    try:
        return list(wad_chunks(directory.entries, directory.magic, share=directory.shares_data))
    except FormatError as cause:
        why, fix = "a WAD holds its offsets in 31 bits", "split the mod in two, or prune it"
        found = error(rules.TOO_LARGE, str(cause), directory.file, why=why, fix=fix)
        raise WadpipeError(found) from None


class Container(NamedTuple):
    lay_out: Callable[[Mod, Recipe, str], wad.LaidOut]
    encode: Callable[[Directory], list[bytes]]


def _container(file: str) -> Container:
    return CONTAINERS.get(os.path.splitext(file)[1].lower(), CONTAINERS[".wad"])


# By the output's suffix.
CONTAINERS = {
    ".wad": Container(wad.lay_out, _encode_wad),
    **dict.fromkeys(pk3.SUFFIXES, Container(_lay_out_pk3, _encode_pk3)),
}
