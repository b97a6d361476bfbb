"""The one pipeline: recipe, sources, resources, merge, layout, check."""

import os
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct, structs

from wadpipe.checks.catalog import RULES
from wadpipe.engine.targets import TARGETS, Target
from wadpipe.formats.wad import Lump
from wadpipe.layout.arrange import arrange
from wadpipe.maps.plan import needs_work
from wadpipe.merging.merge import merge_layers
from wadpipe.merging.tables import start_mod
from wadpipe.model.diagnostic import Diagnostic, Origin, WadpipeError, error, has_errors, warning
from wadpipe.model.directory import Directory
from wadpipe.model.hints import suggestion
from wadpipe.model.mod import Layer, Mod
from wadpipe.model.options import Spec
from wadpipe.model.recipe import PathRef, Recipe, Word
from wadpipe.model.report import Report
from wadpipe.pipeline.flags import Flags
from wadpipe.pipeline.jobs import Job, Workshop, run_jobs
from wadpipe.pipeline.loading import load_layers
from wadpipe.sources.base import Base, load_base
from wadpipe.sources.paths import join
from wadpipe.sources.project import overlay

ALLOWABLE = frozenset({*RULES, "unrenamable", "lossy-map"})


class Compiled(Struct, frozen=True):
    recipe: Recipe  # with the flags applied
    directory: Directory
    base: Base | None
    wads: tuple[str, ...]
    report: Report
    diagnostics: Sequence[Diagnostic]
    is_repeatable: bool  # False if it ran a program, which the record of inputs does not cover

    @property
    def target(self) -> Target:
        return self.recipe.target or Target.VANILLA


def with_flags(recipe: Recipe, flags: Flags) -> Recipe:
    def path(text: str | None, flag: str) -> PathRef | None:
        return None if text is None else PathRef(text, "", Origin(flag))

    given = Recipe(
        recipe.file,
        sources=tuple(structs.replace(x, prune=None) for x in recipe.sources)
        if flags.prune is not None
        else recipe.sources,
        output=path(flags.output, "-o"),
        iwad=path(flags.iwad, "--iwad"),
        target=TARGETS[flags.target] if flags.target else None,
        type=flags.type,
        ranges=flags.ranges,
        conflicts=flags.conflicts,
        prune=flags.prune,
        allow=(*(recipe.allow or ()), *(Word(rule, Origin("--allow")) for rule in flags.allow)),
    )
    return overlay(recipe, given)


def compile_recipe(
    recipe: Recipe, flags: Flags, shop: Workshop, problems: Sequence[Diagnostic] = ()
) -> Compiled:
    """Everything but writing the file. Each stage reports all it can before a failure stops it."""
    home = recipe.file if os.path.isdir(recipe.file) else os.path.dirname(recipe.file)
    recipe = with_flags(recipe, flags)
    output = join(recipe.output.folder, recipe.output.text) if recipe.output else ""
    found = [*problems, *_contradictions(recipe, output)]
    allowed = {word.text for word in recipe.allow or ()} & ALLOWABLE

    def judged(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        judged = [
            structs.replace(x, level="warning") if x.rule in allowed and x.level == "error" else x
            for x in dict.fromkeys(diagnostics)
        ]
        if has_errors(judged):
            raise WadpipeError(*judged)
        return judged

    base = None
    try:
        base = _load_base(recipe, home, shop)
    except WadpipeError as failure:
        found += failure.diagnostics
    layer = Layer(base.directory.file, base.resources) if base else None
    mod = start_mod(layer, base.game if base else "doom2", recipe.target or Target.VANILLA)
    mod.diagnostics += found
    only = [Word(kind, Origin("--only")) for kind in flags.only]
    layers = load_layers(recipe, only, base, mod, shop)
    judged(mod.diagnostics)  # merging what is left would only report the holes
    try:
        merge_layers(mod, layers, recipe)
    except WadpipeError as failure:
        judged([*mod.diagnostics, *failure.diagnostics])
    is_repeatable = _finish_maps(mod, shop)
    directory = arrange(mod, recipe, output)
    # After these errors the checks could only repeat them.
    if flags.check and not any(
        x.level == "error" and x.rule not in _BYSTANDERS for x in mod.diagnostics
    ):
        from wadpipe.checks.run import run_checks

        memo = shop.cache.memo if shop.cache.is_on else None
        game = base.directory if base else None
        mod.diagnostics += run_checks([directory], game, mod.target, memo, built=True)
    if not directory.entries:
        mod.diagnostics.append(_nothing_built(recipe))
    wads = tuple(each.layer.name for each in layers if each.layer.packed)
    return Compiled(
        recipe, directory, base, wads, mod.report, judged(mod.diagnostics), is_repeatable
    )


_BYSTANDERS = ("conflict", "unrenamable", "lossy-map", "needs-boom")


def _load_base(recipe: Recipe, home: str, shop: Workshop) -> Base | None:
    if not (ref := recipe.iwad):
        return None
    beside = ref.folder
    # A bare name on the command line means the file here if there is one, else as in the recipe.
    is_bare = os.path.basename(ref.text.replace("\\", "/")) == ref.text
    if not ref.origin.line and is_bare and not shop.inputs.scan("", ref.text):
        beside = home
    return load_base(ref.text, beside, shop.inputs, ref.origin)


def _contradictions(recipe: Recipe, output: str) -> Iterator[Diagnostic]:
    for word in recipe.allow or ():
        if word.text not in ALLOWABLE:
            why = "only a check's findings can be allowed, not input that cannot be read"
            fix = suggestion(word.text, sorted(ALLOWABLE))
            yield error(
                "bad-recipe", f"`{word.text}` is not a rule to allow", word.origin, why=why, fix=fix
            )
    if recipe.type == "iwad" and recipe.ranges == "partial":
        why = "an IWAD has no other file to complete its sprites and flats"
        what = "an IWAD cannot have partial ranges"
        yield error("bad-recipe", what, recipe.file, why=why, fix="remove `ranges`, or `type`")
    if not output.lower().endswith("wad"):
        why = "vanilla loads a file with any other ending as one lump"
        yield warning(
            "output-name",
            "the output's name does not end in .wad",
            output,
            why=why,
            fix="rename it",
        )


def _nothing_built(recipe: Recipe) -> Diagnostic:
    why = "the sources hold nothing, or nothing that `only`, pruning and the IWAD leave over"
    return warning(
        "empty-output", "the WAD has no lumps", recipe.file, why=why, fix="check the sources"
    )


def _finish_maps(mod: Mod, shop: Workshop) -> bool:
    """Convert maps and build their nodes, now that partial ones are whole. False if ZDBSP ran."""
    maps, jobs = mod.own("maps"), {}
    for key, level in maps.items():
        spec = Spec("map", mod.target, level.options, mod.game)
        if needs_work(level.members, spec):
            salt = _zdbsp_version() if level.options.nodes == "zdbsp" else ""
            jobs[key] = Job(spec, lumps=(Lump(level.name, level.data), *level.members), salt=salt)
    for key, product in zip(jobs, run_jobs(list(jobs.values()), b"", shop), strict=True):
        mod.diagnostics += [each.at(maps[key].where) for each in product.notes]
        if product.lumps:
            maps[key] = structs.replace(maps[key], members=product.lumps[1:])
    return not any(job.salt for job in jobs.values())


def _zdbsp_version() -> str:
    from wadpipe.maps.programs import find_program

    program = find_program("zdbsp")
    status = os.stat(program) if program else None
    return ascii((program, status and (status.st_size, status.st_mtime_ns)))
