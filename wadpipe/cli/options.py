"""Flags that several commands share."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from wadpipe.model.wording import suggestion
from wadpipe.pipeline.build.flags import CHOICES

F = TypeVar("F", bound=Callable[..., Any])
PATH = click.Path(readable=False)  # a file that cannot be read gets our own error


def _words(values: tuple[str, ...], choices: Sequence[str]) -> tuple[str, ...]:
    words = tuple(filter(None, map(str.strip, ",".join(values).lower().split(","))))
    for word in words:
        if word not in choices:
            raise click.BadParameter(f"`{word}` is unknown; {suggestion(word, choices)}")
    return words


def _kinds(_context: object, _flag: object, values: tuple[str, ...]) -> tuple[str, ...]:
    return _words(values, CHOICES["only"])


def _rules(_context: object, _flag: object, values: tuple[str, ...]) -> tuple[str, ...]:
    if not values:
        return ()
    from wadpipe.model.strictness import ALLOWABLE

    return _words(values, ALLOWABLE)


def _repeatable(
    flag: str, metavar: str, parse: Callable[..., object], about: str
) -> Callable[[F], F]:
    return click.option(flag, multiple=True, callback=parse, metavar=metavar, help=about)


def _choice(name: str, about: str, **more: Any) -> Callable[[F], F]:
    choices = click.Choice(CHOICES[name], case_sensitive=False)
    return click.option(f"--{name}", type=choices, help=about, **more)


def output_option(about: str, **more: Any) -> Callable[[F], F]:
    return click.option("-o", "--output", required=True, type=PATH, help=about, **more)


def target_option(about: str) -> Callable[[F], F]:
    return _choice("target", about, default="vanilla", show_default="vanilla; for a PK3, zdoom")


def chosen_target(target: str, files: Sequence[str]) -> str:
    from wadpipe.sources.packed import target_for

    source = click.get_current_context().get_parameter_source("target")
    return target_for(None if source is click.core.ParameterSource.DEFAULT else target, files)


iwad_option = click.option(
    "--iwad", type=PATH, metavar="IWAD", help="The base game: a path, or a name to look up."
)
force_option = click.option(
    "--force",
    is_flag=True,
    help="Replace an output that is read-only, an IWAD or another type of file.",
)
strict_option = click.option(
    "--strict", is_flag=True, help="Fail, and write nothing, on any warning that is not allowed."
)


def allow_option(command: F) -> F:
    about = "Make a rule's errors warnings, and spare its warnings from --strict."
    option: Callable[[F], F] = _repeatable("--allow", "RULE", _rules, about)
    return option(command)


def recipe_overrides(command: F) -> F:
    """The flags of `build` and `merge`, named as the API's keywords are."""
    options: list[Callable[[F], F]] = [
        iwad_option,
        _choice("target", "The oldest engine family that must run it.  [default: vanilla]"),
        _choice("type", "A mod, or a whole game with the mod folded in."),
        _choice("ranges", "Whether the IWAD's sprites and flats go in too."),
        _choice(
            "conflicts",
            "What to do when two sources clash.  [default: stop if two WADs or PK3s differ over a "
            "map, art or a sound; else last]",
        ),
        _repeatable(
            "--only", "KIND,...", _kinds, "Take just these kinds from every source, such as flats."
        ),
        click.option(
            "--prune/--no-prune",
            default=None,
            help="Drop textures, patches and flats that nothing needs.",
        ),
        click.option("--repair/--no-repair", default=None, help="Mend what vanilla cannot draw."),
        click.option("--compress/--no-compress", default=None, help="Make the WAD smaller."),
        allow_option,
        strict_option,
        force_option,
        click.option(
            "--no-check",
            "check",
            is_flag=True,
            flag_value=False,
            default=True,
            help="Skip the checks that predict what an engine will do.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command
