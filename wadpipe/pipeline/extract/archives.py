"""Unpack a PK3 into its folder, or a ZIP of WADs into a project for each."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from wadpipe.checks.run import run_checks
from wadpipe.engine.targets import TARGETS, ZDOOM, targets_from
from wadpipe.formats.pk3.paths import wrapper_of
from wadpipe.formats.pk3.writing import zip_chunks
from wadpipe.formats.wad import Lump
from wadpipe.loaded.archive import Archive
from wadpipe.loaded.pk3 import is_patch
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, note, warning
from wadpipe.model.directory import Directory, Entry
from wadpipe.model.strictness import is_allowable
from wadpipe.model.wording import listed
from wadpipe.pipeline.extract.recipe import keys_text
from wadpipe.pipeline.extract.staging import RECIPE
from wadpipe.pipeline.writing import windows_fault
from wadpipe.recipe.writing import Value, scalar
from wadpipe.sources.acs import lacks_library
from wadpipe.sources.inputs import fold
from wadpipe.sources.pk3 import PICTURE_FOLDERS, is_kept_from_folder, is_sound_path
from wadpipe.sources.placing import DRAWN

Written = tuple[list[str], bytes, Sequence[Diagnostic]]  # the files, their recipe, and notes

_OTHERS, _UNUSABLE = ".others.pk3", ".unusable"  # a source folder skips both
_LONGEST_NAME, _DEEPEST = 200, 50


class _Folder:
    """Takes only paths that stay inside it, and that mean one file on every system."""

    def __init__(self, root: str) -> None:
        self.written: list[str] = []
        self._root = root
        self._is_folder: dict[str, bool] = {}

    def has(self, path: str) -> bool:
        return self._is_folder.get(fold(path)) is False

    def can_hold(self, path: str) -> bool:
        parts = fold(path).split("/")
        if not is_sound_path(path) or ":" in path or windows_fault(path) or len(parts) > _DEEPEST:
            return False
        above = ("/".join(parts[:n]) for n in range(1, len(parts)))
        is_free = fold(path) not in self._is_folder and all(
            self._is_folder.get(x, True) for x in above
        )
        return is_free and all(len(part.encode()) <= _LONGEST_NAME for part in parts)

    def save(self, path: str, data: bytes) -> None:
        parts = fold(path).split("/")
        self._is_folder |= {"/".join(parts[: n + 1]): n + 1 < len(parts) for n in range(len(parts))}
        file = Path(self._root, path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
        self.written.append(path)

    def set_aside(self, file: Entry) -> Diagnostic:
        path = f"{_UNUSABLE}/{len(self.written)}-{_plain(file.name)}"
        self.save(path, file.data)
        what = f"its path is unsafe or another file's, so it is in {path}"
        why, fix = "a build will leave it out", "if it is needed, move it to where it belongs"
        return warning(rules.REBUILD_DIFFERS, what, file.origin, why=why, fix=fix)


def _plain(name: str) -> str:
    return re.sub(r"[^\w.+-]", "_", name, flags=re.A)[-60:].strip(".") or "_"


def write_pk3(archive: Archive, root: str, iwad: str | None) -> Written:
    directory, folder = archive.directory, _Folder(root)
    files = directory.files or ()
    wrapper, others, notes = wrapper_of([x.name for x in files]), dict[str, Lump](), []
    for file in files:
        path = file.name.removeprefix(wrapper)
        if not is_sound_path(path) or fold(path) in others or folder.has(path):
            notes.append(folder.set_aside(file))
        elif folder.can_hold(path) and is_kept_from_folder(path, file.data):
            folder.save(path, file.data)
        else:
            others[fold(path)] = Lump(path, file.data)
    sources = ["folder: ."] if len(others) + len(notes) < len(files) else []
    images = (fold(x).partition("/")[0] for x in folder.written if fold(x).endswith(DRAWN))
    if art := sorted(set(images).intersection(PICTURE_FOLDERS)):  # they need no offsets or holes
        sources[0] += "\n    options:" + "".join(f"\n      {x}: {{format: keep}}" for x in art)
    if others:
        folder.save(_OTHERS, b"".join(zip_chunks(list(others.values()), {})))
        sources.append(f"wad: {_OTHERS}")
        what = f"{_OTHERS} holds {listed((x.name for x in others.values()), 4)}"
        why = "a source folder would skip or change them, or Windows has no such names"
        fix = "remove it from the recipe if the mod does not need them"
        notes.append(note(rules.KEPT_PACKED, what, directory.file, why=why, fix=fix))
    tops = {fold(path.partition("/")[0]) for path in folder.written}
    output = next(name for n in range(len(tops) + 1) if (name := f"build{n or ''}") not in tops)
    suffix = ".ipk3" if directory.file.lower().endswith((".ipk3", ".ipk7")) else ".pk3"
    keys: dict[str, Value] = {
        "output": f"{output}/{_stem(directory)}{suffix}",
        "target": str(ZDOOM),
    }
    if others:
        keys["conflicts"] = "last"
    if iwad:
        keys["iwad"] = iwad
    found = run_checks(
        [directory], archive.base.directory if archive.base else None, ZDOOM, built=True
    )
    allow = sorted({x.rule for x in found if x.level == "error" and is_allowable(x.rule)})
    if lacks_library(archive):
        allow.append(rules.MISSING_LIBRARY.name)
    if allow:
        keys["allow"] = allow
    recipe = keys_text(keys) + "sources:\n" + "".join(f"  - {each}\n" for each in sources)
    return folder.written, recipe.encode(), notes


def write_bundle(
    directory: Directory, root: str, write_wad: Callable[[Directory, str], Written]
) -> Written:
    """One WAD becomes the project. Of several, each gets a folder, and the recipe joins them."""
    import yaml

    folder, notes, recipes = _Folder(root), list[Diagnostic](), dict[str, bytes]()
    for wad in directory.wads:
        name = f"wad-{_plain(Path(wad.file).stem)}" if len(directory.wads) > 1 else "."
        while fold(name) in map(fold, recipes):
            name += "+"
        os.makedirs(os.path.join(root, name), exist_ok=True)
        written, recipes[name], found = write_wad(wad, os.path.join(root, name))
        folder.written += [f"{name}/{path}".removeprefix("./") for path in written]
        notes += found
    read = {wad.file for wad in directory.wads}
    for file in directory.files or ():
        if file.origin.file not in read:
            if folder.can_hold(path := f"docs/{file.name}"):
                folder.save(path, file.data)
            else:
                notes.append(folder.set_aside(file))
    patches = [x for x in folder.written if x.startswith("docs/") and is_patch(x)]
    sources = "".join(f"  - lumps: [{scalar(path)}]\n" for path in patches)
    if "." in recipes:
        return folder.written, recipes["."] + sources.encode(), notes
    for name, recipe in recipes.items():
        folder.save(f"{name}/{RECIPE}", recipe)
    each = [yaml.safe_load(recipe) for recipe in recipes.values()]
    keys: dict[str, Value] = {
        "output": f"build/{_stem(directory)}.wad",
        "extends": list(recipes),
        "target": str(targets_from(*(TARGETS[x["target"]] for x in each))[0]),
        "conflicts": "last",  # as when an engine loads them in this order
    }
    if allow := sorted({rule for x in each for rule in x.get("allow", ())}):
        keys["allow"] = allow
    return folder.written, (keys_text(keys) + (sources and f"sources:\n{sources}")).encode(), notes


def _stem(directory: Directory) -> str:
    return re.sub(r"[^\w .()+-]", "_", Path(directory.file).stem)
