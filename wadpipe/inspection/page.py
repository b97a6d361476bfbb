"""Fill a template, with its style and script inlined, so that the page is one file."""

import base64
import hashlib
from importlib import resources

import jinja2
from markupsafe import Markup

from wadpipe.formats.text import printable
from wadpipe.version import VERSION

# From this many items on, a page starts unzoomed and lays out only what is on screen.
_LARGE = 600
_SCRIPTS = (
    *("common", "place", "search", "navigation", "controls", "animations"),
    *("midi", "synthesiser", "players", "camera", "viewer", "start"),
)
_STYLES = ("frame", "pictures", "sprites", "plans", "sounds", "findings", "diff", "viewer", "phone")


def render(template: str, items: int, **page: object) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_read),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    script = "\n".join(_read(f"scripts/{name}.js") for name in _SCRIPTS)
    # The page's policy lets only this script run, whatever else might get into the markup.
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    text = environment.get_template(template).render(
        page=page,
        large=items >= _LARGE,
        zoom=1 if items >= _LARGE else 2,
        version=VERSION,
        style=Markup("\n".join(_read(f"styles/{name}.css") for name in _STYLES)),
        script=Markup(script),
        script_hash=digest,
    )
    return text.encode()


def _read(name: str) -> str:
    return resources.files(__package__).joinpath("templates", *name.split("/")).read_text("utf-8")


def _visible(value: object) -> object:
    """Spell out control codes, which a browser would drop or obey."""
    if type(value) is not str or value.isprintable():
        return value
    return "\n".join(printable(line.expandtabs(4)) for line in value.split("\n"))
