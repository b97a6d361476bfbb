"""Follow a DoomMake project's release back to its source files."""

import os
from collections.abc import Iterator

from msgspec import structs

from wadpipe.engine.limits import MAX_RECIPE_DEPTH
from wadpipe.model import rules
from wadpipe.model.diagnostic import Origin, WadpipeError, error
from wadpipe.model.wording import others
from wadpipe.recipe.doommake.script import (
    PROPERTIES,
    Run,
    Settings,
    find_defines,
    find_includes,
    find_programs,
    find_runs,
    parse_properties,
    without_comments,
)
from wadpipe.recipe.doommake.wadmerge import Budget, Step, plain_path, read_wadmerge
from wadpipe.sources.inputs import Inputs, fold
from wadpipe.sources.paths import DOOMMAKE_SCRIPT, is_junk, is_litter, join, locate, relative, walk
from wadpipe.sources.project import read_text


class DoomMakeProject:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.inputs = Inputs()
        self.remarks: list[str] = []  # what DoomMake does and the recipe will not
        self._code = without_comments(self.text(DOOMMAKE_SCRIPT))
        properties = {
            key: value
            for name in PROPERTIES
            for key, value in parse_properties(self.text(name)).items()
            if value
        }
        included = map(self.text, find_includes(self._code))
        self._all_code = "\n".join([*map(without_comments, included), self._code])
        self.settings = Settings(properties, find_defines(self._all_code))
        self._products: dict[str, list[Step]] = {}
        self._budget = Budget()

    def find(self, path: str) -> str | None:
        """Where a path of the project is on the disk, in any letter case."""
        return locate(self.inputs, join(self.inputs, self.folder, path))

    def spelled(self, found: str) -> str:
        return relative(self.inputs, found, self.folder)

    def text(self, path: str) -> str:
        return read_text(self.inputs, found) if (found := self.find(path)) else ""

    def files(self, path: str) -> list[str]:
        """Those in and below a folder, in WadMerge's order: each folder's files come first."""
        if not (found := self.find(path)):
            return []

        def order(file: str) -> list[tuple[bool, str]]:
            *folders, name = file.split("/")
            return [*((True, each) for each in folders), (False, name)]

        files = sorted(walk(self.inputs, found, is_litter), key=order)
        return [f"{self.spelled(found)}/{x}" for x in files]

    def remark(self, where: Origin | str, what: str) -> None:
        self.remarks.append(f"{where}: {what}")

    def release(self) -> list[Step]:
        """What goes into the released WAD, with the WADs that are built on the way opened up."""
        script = self.settings.defines.get("MERGESCRIPT_RELEASE", "scripts/merge-release.txt")
        runs = list(find_runs(self._all_code, self.settings))
        # A script that makes several releases passes the merge script's name in a variable.
        ours = [x for x in runs if x.script == script] or [x for x in runs if not x.script]
        for run in runs:
            if run.script and run not in ours:
                self._products |= {fold(x): y for x, y in self._written(run).items()}
        for run in self._usual_runs():
            runs.append(run)
            self._products = {fold(x): y for x, y in self._written(run).items()} | self._products
        written = self._written(Run(script, ours[0].arguments)) if ours else {}
        if not written:
            raise WadpipeError(
                error(
                    rules.BAD_FILE,
                    f"cannot find a `wadmerge` call that makes a WAD with {script}",
                    os.path.join(self.folder, DOOMMAKE_SCRIPT),
                    why="the recipe is written from what that merge script takes",
                    fix="restore the project's scripts, or build it and `wadpipe extract` the WAD",
                )
            )
        wanted = f"{self.settings['project.name']}.wad"
        path = next((x for x in written if x.endswith(wanted)), next(reversed(written)))
        self._products |= {fold(x): steps for x, steps in written.items() if x != path}
        steps = list(self._opened(written[path], ()))
        self._remark_on_scripts({script, *(run.script for run in runs)})
        steps = [self._found_elsewhere(step, steps) for step in steps]
        self._remark_on_unused(steps)
        return steps

    def _usual_runs(self) -> Iterator[Run]:
        """As the templates have them, for a script whose own calls take variables."""
        settings = self.settings
        for part in ("assets", "maps", "textures"):
            arguments = settings["dir.build"], settings["dir.src"], settings[f"file.{part}"]
            yield Run(f"scripts/merge-{part}.txt", arguments)

    def _found_elsewhere(self, step: Step, steps: list[Step]) -> Step:
        """A project with no `convert` folder converts the folders of its assets and textures."""
        if step.converted and "SRC_DIR_CONVERT" not in self.settings.defines:
            for folder in ("assets", "textures"):
                path = f"{self.settings['dir.src']}/{folder}/{step.path.rpartition('/')[2]}"
                if (
                    self.find(path)
                    and not self.find(step.path)
                    and all(x.path != path for x in steps)
                ):
                    return structs.replace(step, path=path)
        return step

    def _remark_on_unused(self, steps: list[Step]) -> None:
        """In case the script takes them in some way that only running it would show."""
        taken = tuple(fold(plain_path(x.path)) + "/" for x in steps if x.path)
        source = self.settings["dir.src"]
        for folder in ("assets", "convert", "maps", "textures"):
            files = [
                x for x in self.files(f"{source}/{folder}") if not fold(f"{x}/").startswith(taken)
            ]
            if files := [x for x in files if not is_junk(x.rpartition("/")[2])]:
                what = f"{files[0]}{others(len(files) - 1)}"
                self.remark(what, "left out, as no merge script names that folder")

    def _written(self, run: Run) -> dict[str, list[Step]]:
        return read_wadmerge(self.text(run.script), run.script, run.arguments)

    def _remark_on_scripts(self, followed: set[str]) -> None:
        for name, path in self.settings.defines.items():
            if name.startswith("MERGESCRIPT") and path not in followed and self.find(path):
                self.remark(path, "it makes another WAD, which needs a recipe of its own")
        for line, program in find_programs(self._code):
            self.remark(
                Origin(DOOMMAKE_SCRIPT, line), f"what `{program}` does here is not carried over"
            )

    def _opened(self, steps: list[Step], above: tuple[str, ...]) -> Iterator[Step]:
        def is_built(key: str) -> bool:
            return path == fold(plain_path(self.settings.built(key)))

        if len(above) > MAX_RECIPE_DEPTH:
            what = f"the merge scripts put one WAD into another over {MAX_RECIPE_DEPTH} times"
            why, fix = "that is far beyond real use", "merge the files directly"
            raise WadpipeError(error(rules.TOO_LARGE, what, above[-1], why=why, fix=fix))
        build = fold(plain_path(self.settings["dir.build"]))
        for step in steps:
            self._budget.spend(1, step.origin)
            path = fold(step.path)
            if is_built("file.maptex"):
                yield from self._used_textures(step, above)
            elif path in self._products and path not in above and not step.only:
                yield from self._opened(self._products[path], (*above, path))
            elif is_built("file.patch"):
                yield from self._patch(step)
            elif is_built("file.patch.src"):
                self.remark(step.origin, "the DECOHACK lump, a copy of the scripts, is left out")
            elif path.startswith(f"{build}/convert/"):
                source = self.settings.source("SRC_DIR_CONVERT", "/convert")
                path = source + step.path[len(f"{build}/convert") :]
                yield structs.replace(step, path=path, converted=True)
            elif path.startswith(f"{build}/"):
                self.remark(step.origin, f"{step.path} is left out, as only DoomMake can make it")
            else:
                yield step

    def _used_textures(self, step: Step, above: tuple[str, ...]) -> Iterator[Step]:
        """WTExport takes each from the first pack that has it, and lastly from the project's."""
        folder = self.settings.source("SRC_DIR_TEXTUREWADS", "/wads/textures")
        path = fold(plain_path(self.settings.built("file.textures")))
        own = self._products.get(path, []) if path not in above else []
        yield from (structs.replace(x, pruned=True) for x in self._opened(own, (*above, path)))
        found = self.find(folder)
        packs = sorted(self.inputs.scan(found, "*.wad") if found else (), key=fold, reverse=True)
        yield from (Step("pack", f"{folder}/{name}", step.origin, pruned=True) for name in packs)
        if not packs and not own:
            self.remark(folder, "there is no texture pack here; add any that the maps use as `wad`")

    def _patch(self, step: Step) -> Iterator[Step]:
        settings, defines = self.settings, self.settings.defines
        scripts = settings.source("SRC_DECOHACK", defines.get("SRC_DECOHACK_DIR", "/decohack"))
        main = f"{scripts}/{defines.get('SRC_DECOHACK_MAIN', 'main.dh').lstrip('/')}"
        name = settings["file.patch.input"] or defines.get("SRC_PATCH_FILE", "dehacked.deh")
        patch = f"{settings.source('SRC_PATCH', '/patch')}/{name}"
        if self.find(main) and ("decohack" in self._code.lower() or not self.find(patch)):
            yield Step("decohack", main, step.origin)
        elif self.find(patch):
            yield Step("file", patch, step.origin, "DEHACKED")
        else:
            self.remark(step.origin, f"there is no DEHACKED, as {main} and {patch} are both absent")
