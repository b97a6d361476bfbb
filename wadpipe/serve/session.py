"""What the page shows: the offer to start a project, or the project as it was last built."""

import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import resources

from markupsafe import Markup

from wadpipe.engine.limits import MAX_TEXT_BYTES
from wadpipe.formats.text import printable
from wadpipe.inspection.preview.live import Content, LivePreview
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, WadpipeError, error
from wadpipe.serve.dropping import Drop
from wadpipe.serve.mending import Mends
from wadpipe.serve.pictures import Json, Pictures
from wadpipe.serve.playing import maps_of
from wadpipe.serve.project import Project, Snapshot, unexpected
from wadpipe.serve.starting import is_project
from wadpipe.sources.inputs import Unhashed
from wadpipe.sources.project import read_text

_SCRIPTS = ("asking", "forms", "adding", "placing", "colours", "editor", "live")
_STYLES = ("live", "editor")
_ERRORS_SHOWN = 20
_DROPS_KEPT = 8
_NOTHING_YET = Content("wadpipe", 0, Markup(), Markup())


class Session:
    def __init__(self, path: str) -> None:
        self.path = path
        self.preview = LivePreview()
        self.engine: str | None = None  # if the user has chosen one
        self.released = ""
        self.listeners: set[Callable[[], object]] = set()
        self.has_built = threading.Event()
        self.lock = threading.RLock()
        self._project: Project | None = None
        self._pictures: Pictures | None = None
        self._drops: dict[str, Drop] = {}
        self._content = _NOTHING_YET
        self._state: Json = {"version": 0, "content": 0, "screen": "start", "errors": []}
        if is_project(path):
            self.open(path)

    @property
    def version(self) -> int:
        return int(self._state["version"])

    @property
    def is_open(self) -> bool:
        return self._project is not None

    @property
    def project(self) -> Project:
        if not self._project:
            raise refusal("there is no project yet", "start one first")
        return self._project

    @property
    def pictures(self) -> Pictures:
        snapshot = self.project.snapshot
        if not snapshot or not snapshot.build:
            raise refusal("nothing has been built yet", "mend the errors first")
        pictures = self._pictures
        if not pictures or pictures.build is not snapshot.build:
            pictures = self._pictures = Pictures(snapshot.build)
        return pictures

    def drop(self, name: str) -> Drop:
        """Only the latest few are kept, as a page may be closed in the middle of one."""
        with self.lock:
            drop = self._drops.pop(name, None) or Drop(self.project)
            self._drops = dict([*self._drops.items(), (name, drop)][-_DROPS_KEPT:])
            return drop

    def open(self, path: str) -> None:
        self._project = Project(path, self._show)
        self.publish(screen="building")
        self._project.start()

    def publish(self, **news: object) -> None:
        with self.lock:
            self._state = self._state | news | {"version": self.version + 1}
        for wake in list(self.listeners):
            wake()

    def tell(self, failure: Diagnostic) -> None:
        """For what goes wrong after its request has been answered."""
        self.publish(notice={"number": self.version, "errors": [as_json(failure)]})

    def state(self, content: int) -> Json:
        """With the sections, unless the page has that version of them."""
        with self.lock:
            state, shown = self._state, self._content
        return state if state["content"] == content else state | {"html": shown.html}

    def page(self) -> bytes:
        with self.lock:
            state, content = self._state, self._content
        scripts = [_template(f"{name}.js") for name in _SCRIPTS]
        styles = [_template(f"{name}.css") for name in _STYLES]
        return self.preview.page(content, _template("live.html"), scripts, styles, state=state)

    def _show(self, project: Project, snapshot: Snapshot) -> None:
        errors, build, content = snapshot.errors, snapshot.build, self._content
        if build and snapshot.is_current:
            findings = snapshot.outcome.diagnostics
            try:
                content = self.preview.content(
                    build.archive, build.built.target, findings, empty=True
                )
            except Exception as cause:  # the page must say so, and the next save be shown
                errors = [*errors, *unexpected(cause, project.recipe).diagnostics]
        mends = Mends(snapshot)
        shown = [
            as_json(each) | _excerpt(project, each) | {"mends": list(mends.of(each))}
            for each in errors[:_ERRORS_SHOWN]
        ]
        with self.lock:
            is_new, self._content = content != self._content, content
            self.publish(
                screen="project",
                title=content.title,
                content=self._state["content"] + is_new,
                errors=shown,
                more=len(errors) - len(shown),
                stale=not snapshot.is_current and build is not None,
                undo=project.files.last_label,
                maps=maps_of(build) if build else {"own": [], "game": []},
            )
        self.has_built.set()


def as_json(found: Diagnostic) -> Json:
    return {name: printable(getattr(found, name)) for name in found.PUBLIC}


def _excerpt(project: Project, found: Diagnostic) -> Json:
    """The line at fault, from a file that the build has read."""
    place = found.place
    if place and place.line and project.digest_of(place.file):
        with suppress(WadpipeError, IndexError):
            line = read_text(Unhashed(), place.file, MAX_TEXT_BYTES).split("\n")[place.line - 1]
            return {"line": place.line, "text": printable(line[:200])}
    return {}


def refusal(what: str, fix: str) -> WadpipeError:
    why = "the page asked for something that cannot be done, so nothing was changed"
    return WadpipeError(error(rules.CANNOT_SERVE, what, "the page", why=why, fix=fix))


def _template(name: str) -> str:
    return resources.files(__package__).joinpath("templates", name).read_text("utf-8")
