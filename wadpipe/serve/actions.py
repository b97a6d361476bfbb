"""What the page can ask for. Each request is a typed value, so a malformed one never gets here."""

import os
from typing import Annotated, Literal

from msgspec import Meta, Struct, structs

from wadpipe.engine.targets import TARGETS, VANILLA
from wadpipe.model.options import Options
from wadpipe.pipeline.build.flags import require_choice
from wadpipe.serve import adjusting, finding, mending, playing, starting
from wadpipe.serve.pictures import Json
from wadpipe.serve.session import Session, as_json, refusal

_Short = Annotated[int, Meta(ge=-(2**15), le=2**15 - 1)]
_Text = Annotated[str, Meta(max_length=4096, pattern=r"^[^\x00]*$")]


class Action(Struct, forbid_unknown_fields=True):
    def run(self, session: Session) -> Json:
        raise NotImplementedError


class Move(Action):
    kind: str
    offsets: dict[str, tuple[_Short, _Short]]

    def run(self, session: Session) -> Json:
        adjusting.move(session.project, self.kind, self.offsets)
        return {}


class Colours(Struct):
    match: Literal["rgb", "oklab"] = "rgb"
    dither: Literal["none", "ordered", "diffusion"] = "none"

    @property
    def options(self) -> Options:
        return Options(match=self.match, dither=self.dither)


class Recolour(Action):
    kind: str
    names: list[str]
    colours: Colours

    def run(self, session: Session) -> Json:
        adjusting.recolour(session.project, self.kind, self.names, self.colours.options)
        return {}


class Mend(Action):
    what: str
    where: str
    label: str

    def run(self, session: Session) -> Json:
        mending.mend(session.project, self.what, self.where, self.label)
        return {}


class FinishDrop(Action):
    drop: str

    def run(self, session: Session) -> Json:
        paths, left_out = session.drop(self.drop).finish()
        return {"paths": paths, "errors": [as_json(each) for each in left_out]}


class Undo(Action):
    def run(self, session: Session) -> Json:
        project = session.project
        with project.lock:
            try:
                return {"undone": project.files.undo()}
            finally:
                project.rebuild()


class Play(Action):
    map: _Text = ""

    def run(self, session: Session) -> Json:
        slot = self.map or None
        return {"engine": playing.play(session.project, session.engine, slot, session.tell)}


class Release(Action):
    title: _Text
    version: _Text
    author: _Text

    def run(self, session: Session) -> Json:
        from wadpipe.pipeline.release.package import release

        project = session.project
        folder = os.path.join(project.folder, "dist")
        with project.lock:
            project.files.require_all_inside(folder, "*.[zZ][iI][pP]")
            starting.set_release(project, structs.asdict(self))
            made = release(project.recipe, os.path.normpath(folder), jobs=None)
        session.released = made.output
        return {
            "path": os.path.abspath(made.output),
            "files": made.files,
            "kept": made.kept,
            "findings": [as_json(each) for each in made.diagnostics],
        }


class SetUp(Action):
    game: _Text = ""
    engine: _Text = ""

    def run(self, session: Session) -> Json:
        project = session.project
        engine = finding.chosen_engine(self.engine) if self.engine else None
        if self.game:
            starting.set_game(project, self.game)
        session.engine = engine
        if engine:
            playing.remember_engine(project, engine)
        return {}


class Start(Action):
    name: _Text = ""  # of its folder, unless it starts in place
    game: _Text = ""
    engine: _Text = ""
    target: str = VANILLA.name

    def run(self, session: Session) -> Json:
        require_choice("target", self.target)
        with session.lock:
            _require_no_project(session)
            folder = session.path
            if not starting.starts_in_place(folder):
                folder = starting.folder_named(folder, self.name.strip())
            engine = finding.chosen_engine(self.engine) if self.engine else None
            starting.start(folder, self.game, self.target)
            session.engine = engine
            session.open(folder)
        if engine:
            playing.remember_engine(session.project, engine)
        return {}


class Open(Action):
    name: _Text

    def run(self, session: Session) -> Json:
        with session.lock:
            _require_no_project(session)
            if self.name not in starting.projects_in(session.path):
                raise refusal(f"there is no project {self.name[:100]} here", "reload the page")
            session.open(starting.folder_named(session.path, self.name))
        return {}


def _require_no_project(session: Session) -> None:
    if session.is_open:
        raise refusal("a project is open already", "start wadpipe again for another")


ACTIONS: dict[str, type[Action]] = {
    "move": Move,
    "recolour": Recolour,
    "mend": Mend,
    "finish-drop": FinishDrop,
    "undo": Undo,
    "play": Play,
    "release": Release,
    "set-up": SetUp,
    "start": Start,
    "open": Open,
}


def choices(session: Session) -> Json:
    """What the page's forms offer, and what they hold now."""
    folder = session.project.folder if session.is_open else session.path
    found: Json = {
        "folder": os.path.abspath(folder),
        "games": finding.games(folder),
        "engines": finding.engines(),
        "home": finding.wadpipe_folder(),
    }
    if not session.is_open:
        return found | {
            "projects": starting.projects_in(folder),
            "inPlace": starting.starts_in_place(folder),
            "targets": list(TARGETS),
        }
    snapshot = session.project.snapshot
    plan = snapshot.plan if snapshot else None
    release = plan.recipe.release if plan else None
    return found | {
        "game": os.path.abspath(plan.base.directory.file) if plan and plan.base else "",
        "engine": session.engine or "",
        "lastEngine": playing.last_engine(session.project),
        "release": {key: getattr(release, key, None) or "" for key in Release.__struct_fields__},
    }
