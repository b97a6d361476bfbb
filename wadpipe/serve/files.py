"""Every change that the page makes to a file: inside the project, over no one's edit, undoable."""

import glob
import os
from collections.abc import Callable, Sequence

from msgspec import Struct

from wadpipe.engine import limits
from wadpipe.model import rules
from wadpipe.model.diagnostic import WadpipeError, error
from wadpipe.pipeline.writing import type_of, write_atomically
from wadpipe.recipe.editing import cannot_edit, changed_since
from wadpipe.sources.inputs import Unhashed

_MOST_BYTES = 2**28


class Change(Struct, frozen=True):
    path: str
    before: bytes | None  # None for no file
    after: bytes | None
    # (now, before, after, path) -> the text with this change taken back, and later edits kept
    revert: Callable[[bytes, bytes, bytes, str], bytes] | None = None


class Step(Struct, frozen=True):
    label: str
    changes: Sequence[Change]

    @property
    def size(self) -> int:
        return sum(len(x.before or b"") + len(x.after or b"") for x in self.changes)


def is_inside(folder: str, path: str) -> bool:
    """Wherever links lead."""
    home, place = (os.path.normcase(os.path.realpath(each)) for each in (folder, path))
    return os.path.join(place, "").startswith(os.path.join(home, ""))


def contents(path: str) -> bytes | None:
    return Unhashed().read(path, limits.MAX_FILE_BYTES) if os.path.lexists(path) else None


class ProjectFiles:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._steps: list[Step] = []

    @property
    def last_label(self) -> str:
        return next((step.label for step in self._steps[-1:]), "")

    def require_inside(self, path: str) -> None:
        if not os.path.isdir(self.folder):  # writing would bring half of it back
            raise project_gone(self.folder)
        if not is_inside(self.folder, path):
            what = "this is outside the project's folder, where the page changes nothing"
            raise cannot_edit(what, path, "change it yourself, or move it into the project")

    def require_all_inside(self, folder: str, pattern: str) -> None:
        """Before a job that writes files of such names there, and would write through a link."""
        self.require_inside(folder)
        for name in glob.glob(pattern, root_dir=folder, include_hidden=True):
            self.require_inside(os.path.join(folder, name))

    def apply(self, changes: Sequence[Change]) -> None:
        """All of the changes, or none."""
        for change in changes:
            self.require_inside(change.path)
            if contents(change.path) != change.before:
                raise cannot_edit("another program has just saved it", change.path, "try again")
        done: list[Change] = []
        try:
            for change in changes:
                _put(change.path, change.before, change.after)
                done.append(change)
        except (WadpipeError, OSError):
            for change in reversed(done):
                _put(change.path, change.after, change.before)
            raise

    def do(self, label: str, changes: Sequence[Change]) -> bool:
        """Whether anything changed, and so is a step that can be undone."""
        changes = [each for each in changes if each.before != each.after]
        if not changes:
            return False
        self.apply(changes)
        self._steps.append(Step(label, changes))
        size = sum(step.size for step in self._steps)
        while len(self._steps) > 1 and size > _MOST_BYTES:
            size -= self._steps.pop(0).size
        return True

    def undo(self) -> str:
        """A step that an edit has overtaken is given up, so that those before it can be reached."""
        if not self._steps:
            raise cannot_edit("there is nothing to undo", self.folder, "change something first")
        step = self._steps[-1]
        try:
            changes = [_opposite(each) for each in reversed(step.changes)]
        except WadpipeError as failure:
            if failure.diagnostics[0].rule == rules.CANNOT_EDIT.name:  # not a passing typo
                self._steps.pop()
            raise
        self.apply(changes)
        self._steps.pop()
        return step.label


def _opposite(change: Change) -> Change:
    now = contents(change.path)
    if now in (change.after, change.before):
        return Change(change.path, now, change.before)
    if change.revert and now is not None and change.before and change.after:
        return Change(
            change.path, now, change.revert(now, change.before, change.after, change.path)
        )
    raise changed_since(change.path)


def _put(path: str, old: bytes | None, new: bytes | None) -> None:
    if new is not None:
        write_atomically(path, [new], type_of(old or new))
    elif old is not None:
        os.unlink(path)


def project_gone(path: str) -> WadpipeError:
    what, why = "the project is gone", "it has been deleted, moved or renamed"
    fix = "put it back, or start wadpipe again where it is now"
    return WadpipeError(error(rules.MISSING_FILE, what, os.path.abspath(path), why=why, fix=fix))
