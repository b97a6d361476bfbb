"""`wadpipe explain`: what a message means, and what to do about it."""

import textwrap
from collections.abc import Iterator

import click

from wadpipe.checks.registry import level_on
from wadpipe.cli.output import say
from wadpipe.engine.targets import TARGETS
from wadpipe.model.grouping import grouped
from wadpipe.model.rules import RETIRED, RULES, Rule
from wadpipe.model.wording import listed, nearest

_WIDTH = 79
_LEVELS = {"error": "an error", "warning": "a warning", "note": "a note", None: "not reported"}


@click.command("explain")
@click.argument("name", required=False)
def command(name: str | None) -> None:
    """Say what a message means, and what to do about it.

    NAME is the word in the message's brackets, such as unknown-texture. With no NAME, list them.
    """
    if name is None:
        for each in sorted(RULES):
            say(each)
        return
    # People paste the whole of `error[unknown-texture]: ...`, whose text may have brackets too.
    name = name.partition("]")[0].rpartition("[")[2].strip().lower()
    if name in RETIRED:
        say(f"{name} is no longer reported. You can remove it from `allow`.")
        return
    if name not in RULES:
        guess = nearest(name, RULES)
        advice = f"did you mean `{guess}`?" if guess else "`wadpipe explain` lists the names"
        raise click.UsageError(f"no message is called {name[:60]!r}; {advice}")
    say(name)
    for paragraph in entry(RULES[name]):
        click.echo("\n" + textwrap.fill(paragraph, _WIDTH, break_on_hyphens=False))


def entry(rule: Rule) -> list[str]:
    """The paragraphs that explain a rule, here and in the reference."""
    details = rule.details.split("\n\n") if rule.details else []
    return [rule.meaning, f"What to do: {rule.fix}", *details, " ".join(_facts(rule))]


def _facts(rule: Rule) -> Iterator[str]:
    if rule.levels:
        by_level = grouped((level_on(rule, x), f"`{x.name}`") for x in TARGETS.values())
        if len(by_level) == 1:
            yield f"It is {_LEVELS[next(iter(by_level))]} for every target."
        else:
            parts = (f"{_LEVELS[level]} for {listed(names)}" for level, names in by_level.items())
            yield f"It is {'; '.join(parts)}."
    if rule.repair:
        yield "`--repair`, or `repair: true` in the recipe, can mend it."
    if rule.allow == "refused":
        yield "`--allow` does not take it."
    elif rule.allow == "passes":
        yield f"`--allow {rule.name}` builds in spite of it, even under `--strict`."
    else:
        yield f"`--allow {rule.name}` lets its warning pass `--strict`."
