"""The one way out: diagnostics on stderr, results and JSON on stdout."""

import json
from collections.abc import Iterable
from typing import Any

import click
import msgspec

from wadpipe.formats.text import printable
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic

_COLOURS = {"note": "cyan", "warning": "yellow", "error": "red"}
_PLACES_SHOWN = 3
_ERRORS_SHOWN = 5  # of one rule

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def show(diagnostics: Iterable[Diagnostic]) -> None:
    """Print each rule's findings, with repeats folded. Errors come last, to stay on screen."""
    order = list(_COLOURS)
    groups: dict[tuple[str, str], list[Diagnostic]] = {}
    for each in sorted(dict.fromkeys(diagnostics), key=lambda each: order.index(each.level)):
        groups.setdefault((each.level, each.rule), []).append(each)
    for (level, _), group in groups.items():
        # The others get a line with no advice, so a map's loss goes ahead of a stray file's.
        foremost = next(filter(_is_of_one_map, group), group[0])
        shown = _most_varied(group) if level == "error" else [foremost]
        for each in (each for each in group if each in shown):
            label = click.style(each.label, fg=_COLOURS[level], bold=True)
            click.echo(label + str(each).removeprefix(each.label), err=True)
        rest = [each for each in group if each not in shown]
        for each in filter(_is_of_one_map, rest):
            click.echo(printable(f"  also: {each.what}"), err=True)
        if rest := [each for each in rest if not _is_of_one_map(each)]:
            places = list(dict.fromkeys(map(_place, rest)))
            more = ", ..." if len(places) > _PLACES_SHOWN else ""
            line = f"  and {len(rest):,} more like it: {', '.join(places[:_PLACES_SHOWN])}{more}"
            click.echo(printable(line), err=True)
    if failed := [rule for level, rule in groups if level == "error"]:
        click.echo(f"to learn more, run `wadpipe explain {failed[0]}`", err=True)


def _is_of_one_map(found: Diagnostic) -> bool:
    """What a map loses or gains, or which library is lost: no other warning stands for that."""
    rule = rules.RULES[found.rule]
    names_a_loss = rule in (rules.LEFT_OUT, rules.CONFLICT) and bool(found.subjects)
    return rule.is_of_one_map or names_a_loss


def _place(found: Diagnostic) -> str:
    return f"{found.where} at {found.spots[0]}" if found.spots else found.where


def _most_varied(errors: list[Diagnostic]) -> list[Diagnostic]:
    """All of a few errors. Of many, one for each cause, and then one for each wording."""
    if len(errors) <= _ERRORS_SHOWN:
        return errors
    firsts: dict[str, Diagnostic] = {}
    for text, each in [*((x.why, x) for x in errors), *((x.what, x) for x in errors)]:
        firsts.setdefault(text, each)
    return list(dict.fromkeys(firsts.values()))[:_ERRORS_SHOWN]


def say(line: str) -> None:
    click.echo(printable(line))


def say_json(value: object) -> None:
    # ASCII only, so that it survives any code page and holds no control code.
    click.echo(json.dumps(msgspec.to_builtins(value), indent=2))


def json_rows(rows: Iterable[Any]) -> list[dict[str, object]]:
    """Each with the fields that its class lists as `PUBLIC`, and the `OPTIONAL` that it has."""
    return [
        {name: getattr(each, name) for name in each.PUBLIC}
        | {name: value for name in getattr(each, "OPTIONAL", ()) if (value := getattr(each, name))}
        for each in rows
    ]
