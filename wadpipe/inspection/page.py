"""Fill a template, with its style and script inlined, so that the page is one file."""

import base64
import hashlib
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib import resources

import jinja2
from markupsafe import Markup

from wadpipe.formats.text import printable
from wadpipe.inspection.preview.places import places_of
from wadpipe.inspection.preview.views import View
from wadpipe.version import VERSION

# From this many items on, a page starts unzoomed and lays out only what is on screen.
_LARGE = 600
_SCRIPTS = (
    *("common", "place", "search", "navigation", "controls", "animations", "midi", "synthesiser"),
    *("players", "plans", "spots", "camera", "viewer", "content", "start"),
)
_STYLES = ("frame", "pictures", "sprites", "plans", "sounds", "findings", "diff", "viewer", "phone")


def render(
    template: str | jinja2.Template,
    items: int,
    page: Mapping[str, object],
    *,
    content: object = None,
    scripts: Sequence[str] = (),
    styles: Sequence[str] = (),
) -> bytes:
    """A live page has its `content` ready. `scripts` and `styles` are texts to add to its own."""
    script = "\n".join([*(_read(f"scripts/{name}.js") for name in _SCRIPTS), *scripts])
    style = "\n".join([*(_read(f"styles/{name}.css") for name in _STYLES), *styles])
    # The page's policy lets only this script run, whatever else might get into the markup.
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    values = _values(items, page, markup, is_live=content is not None)
    values |= {"style": Markup(style), "script": Markup(script), "script_hash": digest}
    return _environment().get_template(template).render(values, content=content).encode()


@cache
def compiled(source: str) -> jinja2.Template:
    """A template from elsewhere, which may extend these."""
    return _environment().from_string(source)


def render_blocks(
    template: str, items: int, page: Mapping[str, object], markup_of: Callable[[View], Markup]
) -> tuple[Markup, Markup]:
    """The section list and the sections of a live page, without what is round them."""
    loaded = _environment().get_template(template)
    context = loaded.new_context(_values(items, page, markup_of, is_live=True))
    nav, main = (Markup("".join(loaded.blocks[name](context))) for name in ("nav", "main"))
    return nav, main


def markup(view: View) -> Markup:
    return Markup(vars(_parts())["any"](view))


def _values(
    items: int, page: Mapping[str, object], markup_of: Callable[[View], Markup], *, is_live: bool
) -> dict[str, object]:
    return {
        "page": page,
        "parts": _parts(),
        "markup": markup_of,
        "live": is_live,
        "large": items >= _LARGE,
        "zoom": 1 if items >= _LARGE else 2,
        "version": VERSION,
    }


@cache
def _parts() -> jinja2.environment.TemplateModule:
    return _environment().get_template("parts.html").module


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_read),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_visible,
        optimized=False,  # there are no constants to fold, and looking for them is slow
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(digest=_digest, places=places_of, breakable=_breakable)
    return environment


def _read(name: str) -> str:
    return resources.files(__package__).joinpath("templates", *name.split("/")).read_text("utf-8")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _breakable(path: str) -> Markup:
    """A path that wraps after a slash, rather than in the middle of a name."""
    return Markup("/<wbr>").join(printable(path).split("/"))


def _visible(value: object) -> object:
    """Spell out control codes, which a browser would drop or obey."""
    if type(value) is not str or value.isprintable():
        return value
    return "\n".join(printable(line.expandtabs(4)) for line in value.split("\n"))
