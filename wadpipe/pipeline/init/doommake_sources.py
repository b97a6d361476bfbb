"""Turn the steps of a DoomMake release into a recipe's sources."""

import re

from wadpipe.loaded.archive import Archive
from wadpipe.model.diagnostic import WadpipeError
from wadpipe.model.resource import Kind
from wadpipe.pipeline.init.doommake_files import FileSource, Keys, is_skipped, loose_kind
from wadpipe.pipeline.init.doommake_steps import DoomMakeProject
from wadpipe.recipe.doommake.wadmerge import Step
from wadpipe.sources.items import split_suffix

_RANGES: dict[str, Kind] = {"S": "sprites", "F": "flats", "P": "patches", "C": "colormaps"}
_MARKER = re.compile(r"([A-Z][A-Z0-9]?)_(START|END)")


def _kind_of_range(prefix: str) -> Kind | None:
    return _RANGES.get(prefix[0]) if re.fullmatch(r"(.)(\1|\d)?", prefix) else None


class Sources:
    def __init__(self, project: DoomMakeProject) -> None:
        self.defswani = ""
        self.maps: list[str] = []
        self._project = project
        self._parts: list[Keys | FileSource] = []
        self._open: dict[tuple[bool, str], FileSource] = {}  # those that files may still join
        self._range = ""
        for step in project.release():
            self._add(step)

    def listed(self, *, converts_by_default: bool) -> list[Keys]:
        return [
            keys
            for part in self._parts
            for keys in (
                part.sources(converts_by_default=converts_by_default)
                if isinstance(part, FileSource)
                else [part]
            )
        ]

    def _add(self, step: Step) -> None:
        project = self._project
        if step.what == "marker":
            self._mark(step)
        elif step.what == "date":
            project.remark(step.origin, f"the date in {step.name} is left out, so builds repeat")
        elif step.what == "unknown":
            project.remark(step.origin, f"`{step.path}` is not carried over")
        elif found := project.find(step.path):
            self._take(step, project.spelled(found))
        elif step.what not in ("folder", "wads", "texture folder"):  # git keeps no empty folder
            project.remark(step.origin, f"{step.path} is left out, as there is no such file")

    def _mark(self, step: Step) -> None:
        if not (marker := _MARKER.fullmatch(step.name)):
            self._project.remark(step.origin, f"the marker {step.name} is left out")
        elif not re.fullmatch(r"[SFP]\d", marker[1]):  # those only divide a range
            self._range = marker[1] if marker[2] == "START" else ""

    def _take(self, step: Step, path: str) -> None:
        kind = (_kind_of_range(self._range) or "lumps") if self._range else None
        if step.what == "decohack":
            self._parts.append({"decohack": path})
        elif step.what == "defswani" and not self.defswani:
            self.defswani = path
        elif step.what == "defswani":
            self._parts.append({"textures": path})
        elif step.what == "definitions":
            self._files(step, "").add_definitions(path)
        elif step.what == "file":
            self._files(step, self._range).add_file(step, kind or "lumps", path)
        elif step.what == "wads":
            self._add_wads(step, path)
        elif step.what in ("wad", "pack"):
            self._parts += self._wad(step, path)
        else:
            is_textures = step.what == "texture folder"
            source = self._files(step, "" if is_textures else self._range)
            kind = "textures" if is_textures else kind or loose_kind(step)
            for wad in source.add_folder(step, kind, path, self._project.files(path)):
                self._parts += self._wad(step, wad)

    def _files(self, step: Step, prefix: str) -> FileSource:
        prefix = "" if prefix and _kind_of_range(prefix) else prefix
        if (step.pruned, prefix) not in self._open:
            shared = {key: x for key, x in (("range", prefix), ("prune", step.pruned)) if x}
            self._open[step.pruned, prefix] = FileSource(self._project, shared)
            self._parts.append(self._open[step.pruned, prefix])
        return self._open[step.pruned, prefix]

    def _add_wads(self, step: Step, folder: str) -> None:
        files = [x for x in self._project.files(folder) if split_suffix(x)[1] == ".wad"]
        sources = [keys for path in files for keys in self._wad(step, path)]
        usable = [keys["wad"] for keys in sources]
        is_shelved = any(is_skipped(x, folder) for x in files)
        by_path = sorted(files, key=lambda path: path.split("/"))
        if usable:
            # A glob finds the maps that are added later, if it can say the same.
            wads = f"{folder}/**/*.wad" if usable == by_path and not is_shelved else usable
            self._parts.append(
                {key: x for keys in sources for key, x in keys.items()} | {"wad": wads}
            )
            self._open.clear()

    def _wad(self, step: Step, path: str) -> list[Keys]:
        project, found = self._project, self._project.find(path) or path
        try:
            resources = Archive.of(project.inputs.wad(found), found).resources
        except WadpipeError as failure:
            head = project.inputs.read(found) if project.inputs.probe(found) == "file" else b""
            is_pointer = head.startswith(b"version https://git-lfs")
            why = "git-lfs has not fetched it" if is_pointer else failure.diagnostics[0].what
            project.remark(path, f"it is left out: {why}")
            return []
        keys: Keys = {"wad": path}
        if step.what == "pack":
            keys["only"] = ["textures", "flats"]
        elif step.name:
            keys["only"] = [step.only]
            keys |= {"rename": {step.only: step.name}} if step.name != step.only else {}
        elif step.only:
            prefix = step.only.removesuffix("_START")
            kind = _kind_of_range(prefix)
            resources = [x for x in resources if (x.kind == kind if kind else x.range == prefix)]
            keys["only"] = [kind] if kind else [x.name for x in resources]
        elif self._range and any(x.space == "loose" for x in resources):
            project.remark(path, f"give it {self._range}_START and {self._range}_END of its own")
        maps = [x.name for x in resources if x.kind == "maps" and step.only in ("", x.name)]
        if maps and step.what != "pack":
            self.maps += [step.name or name for name in maps]
            keys["nodes"] = "never"  # WadMerge leaves a map as it was saved
        return [keys | ({"prune": True} if step.pruned else {})] if resources else []
