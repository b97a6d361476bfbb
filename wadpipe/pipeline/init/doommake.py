"""Write the recipe for a DoomMake project.

DoomMake names no engine and checks nothing. So the recipe is built in memory, to learn which target
it needs and which faults the project already has.
"""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct, structs

from wadpipe.checks.registry import needs_later_target
from wadpipe.convert.decohack import GET_DECOHACK
from wadpipe.engine.targets import BOOM, LIMIT_REMOVING, ZDOOM, Target
from wadpipe.formats.text import printable
from wadpipe.maps.programs import find_program
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, WadpipeError
from wadpipe.model.grouping import grouped
from wadpipe.model.strictness import can_pass
from wadpipe.model.wording import count, others
from wadpipe.pipeline.build.cache import Cache
from wadpipe.pipeline.build.flags import Flags
from wadpipe.pipeline.build.jobs import Converter
from wadpipe.pipeline.build.plan import plan_build
from wadpipe.pipeline.build.steps import compile_plan
from wadpipe.pipeline.init.doommake_sources import Sources
from wadpipe.pipeline.init.doommake_steps import DoomMakeProject
from wadpipe.recipe.schema import FORMAT_VERSION, parse_recipe
from wadpipe.recipe.writing import items, scalar
from wadpipe.sources.inputs import Inputs
from wadpipe.sources.iwads import find_iwad
from wadpipe.sources.paths import RECIPE_NAMES
from wadpipe.sources.project import completed

_FOR_BOOM = re.compile(
    r"(?im)^\s*(#include\s.*\b|using\s+)(boom|mbf|mbf21|extended|dsdhacked|id24)\b"
    r"|^\s*(boom|mbf|mbf21|id24)\s*\Z"
)
_ABSENCES = (rules.UNKNOWN_TEXTURE.name, rules.UNKNOWN_FLAT.name)
_FOR_ZDOOM = ("DECORATE", "ZSCRIPT")


class Choices(Struct, frozen=True):
    iwad: str
    target: Target
    allow: tuple[str, ...] = ()


def migrate(folder: str) -> tuple[str, list[str]]:
    """The recipe's text, and what it does not carry over."""
    project = DoomMakeProject(folder)
    writer = _Writer(project, Sources(project))
    choices, findings = writer.settle(writer.own_iwad())
    if any(x.rule == rules.NEEDS_IWAD.name for x in findings) and (stand_in := writer.stand_in()):
        choices, findings = writer.settle(stand_in)
    if absent := [x for x in findings if x.rule in _ABSENCES and x.level != "error"]:
        what = f"{absent[0].what}{others(len(absent) - 1)}; a texture pack may be absent"
        project.remark(_within(folder, absent[0]), what)
    for rule, found in grouped((x.rule, x) for x in _errors(findings)).items():
        verdict = f"`allow` lets {count(len(found), f'{rule} error')} through"
        if rule not in choices.allow:
            verdict = f"the build stops at {count(len(found), f'{rule} error')}"
        project.remark(_within(folder, found[0]), f"{found[0].what}; {verdict}")
    return writer.text(choices), list(dict.fromkeys(map(printable, project.remarks)))


class _Writer:
    def __init__(self, project: DoomMakeProject, sources: Sources) -> None:
        self._project = project
        self._sources = sources
        named = posixpath.basename(project.settings["iwad"]).lower()
        self._is_episodic = any(re.fullmatch(r"E\d+M\d+", name) for name in sources.maps)
        self._usual = named or ("doom.wad" if self._is_episodic else "doom2.wad")
        listed = sources.listed(converts_by_default=True)
        self._scripts = [keys["decohack"] for keys in listed if "decohack" in keys]
        self._can_compile = bool(self._scripts and find_program("decohack"))
        if self._scripts and not self._can_compile:
            project.remark(self._scripts[0], f"the build needs DECOHack: {GET_DECOHACK}")

    def own_iwad(self) -> str:
        """By its bare name where that finds it, so that the recipe works for the whole team."""
        settings = self._project.settings
        path = self._lookup(settings["iwad"])
        if (by_name := self._lookup(self._usual)) and (not path or os.path.samefile(path, by_name)):
            return self._usual
        if path:
            return settings["iwad"]
        if self._lookup(library := settings["lib"] or settings["libwad"]):
            what = "this library stands in for the IWAD, so the checks miss all that it lacks"
            self._project.remark(library, what)
            return library
        what = "it is not on this computer" if settings["iwad"] else "none is named or found"
        purpose = "the mod checked against it"
        if re.search("heretic|hexen|strife|blasphem", self._usual):
            purpose = "images matched to its colours, and not to Doom's"
        self._project.remark("the IWAD", f"{what}; set `iwad` to have {purpose}")
        return ""

    def stand_in(self) -> str:
        """Freedoom, for textures that have no table to join."""
        name = (
            "freedoom1.wad" if self._is_episodic or self._usual == "doom.wad" else "freedoom2.wad"
        )
        if not re.match("doom|tnt|plutonia|freedoom", self._usual) or not self._lookup(name):
            return ""
        what = f"{name} stands in, so the textures suit only Freedoom until `iwad` names your game"
        self._project.remark("the IWAD", what)
        return name

    def _lookup(self, name: str) -> str:
        with suppress(WadpipeError):
            return name and find_iwad(name, self._project.folder, Inputs())
        return ""

    def settle(self, iwad: str) -> tuple[Choices, list[Diagnostic]]:
        """The earliest target that has what the project uses, and what its build finds."""
        project = self._project
        files = project.files(project.settings["dir.src"])
        stems = {posixpath.basename(x).partition(".")[0].upper(): x for x in files}
        texts = [*self._scripts, *([stems["COMPLVL"]] if "COMPLVL" in stems else ())]
        says_boom = any(_FOR_BOOM.search(project.text(path)) for path in texts)
        targets = (
            [BOOM, ZDOOM] if says_boom or self._sources.defswani else [LIMIT_REMOVING, BOOM, ZDOOM]
        )
        if not texts and any(name in stems for name in _FOR_ZDOOM):
            targets = [ZDOOM]
        for target in targets:
            found = self._try(choices := Choices(iwad, target))
            # A warning is reason enough for Boom, as most projects are made for it. Past Boom, a
            # feature is a fault to allow if the project says that it is for Boom.
            unmet = [x for x in _errors(found) if not (says_boom and _allowable([x]))]
            if not any(map(_needs_more, unmet if target.boom_specials else found)):
                break
        # Allowing one error can let a later step run, which finds more.
        while more := _allowable(found) - set(choices.allow):
            choices = structs.replace(choices, allow=tuple(sorted({*choices.allow, *more})))
            found = list(dict.fromkeys([*found, *self._try(choices)]))
        return choices, found

    def _try(self, choices: Choices) -> list[Diagnostic]:
        inputs = Inputs()
        try:
            file = os.path.join(self._project.folder, RECIPE_NAMES[0])
            recipe, problems = parse_recipe(self.text(choices), file)
            sources = tuple(x for x in recipe.sources if self._can_compile or not x.decohack)
            recipe = completed(structs.replace(recipe, sources=sources), inputs)
            plan = plan_build(recipe, Flags(), inputs, problems)
            converter = Converter(inputs, Cache(None), None)
            return list(compile_plan(plan, converter, check=True).diagnostics)
        except WadpipeError as failure:
            return list(failure.diagnostics)

    def text(self, choices: Choices) -> str:
        return "\n".join(self._lines(choices)) + "\n"

    def _lines(self, choices: Choices) -> Iterator[str]:
        settings, sources = self._project.settings, self._sources
        yield "# yaml-language-server: $schema=wadpipe.schema.json"
        yield "# Written from this project's DoomMake properties and merge scripts."
        yield f"wadpipe: {FORMAT_VERSION}"
        yield f"output: {scalar(settings['dir.build'] + '/' + settings['project.name'] + '.wad')}"
        yield f"iwad: {scalar(choices.iwad)}" if choices.iwad else f"# iwad: {scalar(self._usual)}"
        yield f"target: {choices.target}"
        yield "conflicts: last  # as in WadMerge, a later source replaces an earlier one"
        if sources.defswani:
            yield f"animations: {scalar(sources.defswani)}"
        if choices.allow:
            yield "# Faults that the project has already. Mend each, then take it off this list."
            yield f"allow: [{', '.join(choices.allow)}]"
        yield ""
        yield "sources:"
        yield from items(sources.listed(converts_by_default=not choices.target.image_files), "  ")


def _within(folder: str, found: Diagnostic) -> str:
    return found.where.removeprefix(os.path.join(folder, ""))


def _errors(found: list[Diagnostic]) -> list[Diagnostic]:
    return [each for each in found if each.level == "error"]


def _allowable(found: list[Diagnostic]) -> set[str]:
    return {each.rule for each in _errors(found) if can_pass(each.rule)}


def _needs_more(found: Diagnostic) -> bool:
    return found.sets("target") or needs_later_target(found)
