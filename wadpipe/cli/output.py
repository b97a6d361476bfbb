"""The one way out: diagnostics on stderr, results and JSON on stdout."""

import json
from collections.abc import Iterable

import click
import msgspec

from wadpipe.formats.text import printable
from wadpipe.model.diagnostic import PUBLIC_FIELDS, Diagnostic

_COLOURS = {"note": "cyan", "warning": "yellow", "error": "red"}
_PLACES_SHOWN = 3

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def show(diagnostics: Iterable[Diagnostic]) -> None:
    """Print every error, last so that it stays on screen, and one of each other rule."""
    groups: dict[object, list[Diagnostic]] = {}
    for each in dict.fromkeys(diagnostics):
        key = each if each.level == "error" else (each.level, each.rule)
        groups.setdefault(key, []).append(each)
    order = list(_COLOURS)
    for first, *rest in sorted(groups.values(), key=lambda group: order.index(group[0].level)):
        label, _, text = str(first).partition(":")
        click.echo(f"{click.style(label, fg=_COLOURS[first.level], bold=True)}:{text}", err=True)
        if rest:
            places = list(dict.fromkeys(each.where for each in rest))
            more = ", ..." if len(places) > _PLACES_SHOWN else ""
            line = f"  and {len(rest):,} more like it: {', '.join(places[:_PLACES_SHOWN])}{more}"
            click.echo(printable(line), err=True)


def say(line: str) -> None:
    click.echo(printable(line))


def say_json(value: object) -> None:
    # ASCII only, so that it survives any code page and holds no control code.
    click.echo(json.dumps(msgspec.to_builtins(value), indent=2))


def json_rows(diagnostics: Iterable[Diagnostic]) -> list[dict[str, str]]:
    return [{name: getattr(each, name) for name in PUBLIC_FIELDS} for each in diagnostics]


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
