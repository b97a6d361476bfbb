"""What the command line, or a caller, can override in a recipe."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict, get_args

from msgspec import Struct

from wadpipe.engine.targets import TARGETS
from wadpipe.model import rules
from wadpipe.model.diagnostic import WadpipeError, error
from wadpipe.model.recipe import Policy, Ranges, WadType
from wadpipe.model.repairs import REPAIRABLE
from wadpipe.model.resource import KIND_FOLDERS
from wadpipe.model.wording import suggestion
from wadpipe.sources.inputs import AnyPath

CHOICES: dict[str, tuple[str, ...]] = {
    "target": tuple(TARGETS),
    "type": get_args(WadType),
    "ranges": get_args(Ranges),
    "conflicts": get_args(Policy),
    "only": tuple(KIND_FOLDERS),
    "repair": REPAIRABLE,
}


class ArgumentError(WadpipeError, ValueError):
    """A value that a job does not take. Programs catch it as either."""


class Overrides(TypedDict, total=False):
    """The keywords of `build` and `merge`."""

    iwad: AnyPath | None
    target: str | None
    type: str | None
    ranges: str | None
    conflicts: str | None
    only: Iterable[str]
    prune: bool | None
    repair: bool | Iterable[str] | None
    compress: bool | None
    allow: Iterable[str]
    check: bool
    strict: bool
    resources: bool
    force: bool


class Flags(Struct, frozen=True):
    output: str | None = None
    iwad: str | None = None
    target: str | None = None
    type: WadType | None = None
    ranges: Ranges | None = None
    conflicts: Policy | None = None
    only: tuple[str, ...] = ()
    prune: bool | None = None
    repair: tuple[str, ...] | None = None
    compress: bool | None = None
    allow: tuple[str, ...] = ()
    check: bool = True
    strict: bool = False
    resources: bool = False
    force: bool = False


def make_flags(output: AnyPath | None, overrides: Mapping[str, Any]) -> Flags:
    values = {
        key: value for key, value in {**overrides, "output": output}.items() if value is not None
    }
    for key in {"output", "iwad"} & values.keys():
        values[key] = os.fspath(values[key])
    if isinstance(values.get("repair"), bool):
        values["repair"] = REPAIRABLE if values["repair"] else ()
    for key in {"only", "allow", "repair"} & values.keys():
        values[key] = (values[key],) if isinstance(values[key], str) else tuple(values[key])
    for key in filter(values.__contains__, CHOICES):
        for value in values[key] if key in ("only", "repair") else [values[key]]:
            require_choice(key, value)
    return Flags(**values)


def require_choice(key: str, value: object) -> None:
    if value not in CHOICES[key]:
        what, fix = f"`{key}` cannot be `{value}`", suggestion(str(value), CHOICES[key])
        raise ArgumentError(error(rules.BAD_RECIPE, what, key, why="it is not a choice", fix=fix))


def path_list(paths: AnyPath | Iterable[AnyPath]) -> list[str]:
    return [os.fspath(x) for x in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
