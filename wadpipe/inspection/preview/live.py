"""The preview for a server: its pictures, sounds and plans are addresses, drawn when asked for.

An address is a hash of all that decides its bytes, so a browser may keep them for ever.
"""

import hashlib
import json
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

from markupsafe import Markup
from msgspec import Struct

from wadpipe.engine.games import Game
from wadpipe.engine.targets import Target
from wadpipe.formats.errors import FormatError
from wadpipe.formats.sniff import signature
from wadpipe.formats.textures import Texture
from wadpipe.inspection.details import describe, format_name
from wadpipe.inspection.page import compiled, markup, render, render_blocks
from wadpipe.inspection.preview.page import page_values
from wadpipe.inspection.preview.plans import blank_plan, plan
from wadpipe.inspection.preview.players import player, song_player
from wadpipe.inspection.preview.rendering import Renderer
from wadpipe.inspection.preview.views import Plan, Player, SpriteSheet, Tile, View
from wadpipe.loaded.archive import Archive
from wadpipe.loaded.compose import Painter, check_pixels
from wadpipe.model.diagnostic import Diagnostic, Origin
from wadpipe.model.resource import Resource
from wadpipe.version import VERSION

T = TypeVar("T")
_Maker = Callable[[], bytes]


class Media(NamedTuple):
    type: str
    data: bytes


class Content(Struct, frozen=True):
    """The part of the page that a build changes."""

    title: str
    items: int
    nav: Markup
    main: Markup

    @property
    def html(self) -> str:
        """For the page's `showContent`."""
        return f'<nav>{self.nav}</nav><div id="content">{self.main}</div>'


class _Memory:
    """What one rendering made, and the media that each thing links to."""

    def __init__(self) -> None:
        self.made: dict[Hashable, tuple[Any, list[str]]] = {}
        self.media: dict[str, tuple[str, _Maker]] = {}


class LivePreview:
    """Keep one from build to build, and only what has changed is rendered again.

    One thread at a time may call `content`, and any number `media`.
    """

    def __init__(self, prefix: str = "media/") -> None:
        self._prefix = prefix
        # A browser shows the one before until the latest has reached it.
        self._memories = (_Memory(), _Memory())

    def content(
        self,
        archive: Archive,
        target: Target,
        findings: Sequence[Diagnostic],
        *,
        empty: bool = False,
    ) -> Content:
        """`empty` keeps the sections that have nothing."""
        renderer = _LiveRenderer(archive, self._prefix, self._memories[0])
        items, page = page_values(renderer, target, findings, empty=empty)
        nav, main = render_blocks("preview.html", items, page, renderer.markup)
        self._memories = (renderer.memory, self._memories[0])
        return Content(str(page["title"]), items, nav, main)

    def page(
        self,
        content: Content,
        source: str = '{% extends "preview.html" %}',
        scripts: Sequence[str] = (),
        styles: Sequence[str] = (),
        **more: object,
    ) -> bytes:
        """The whole document. `source` is the text of a template, which finds `more` in `page`."""
        page = {"title": content.title, **more}
        return render(
            compiled(source), content.items, page, content=content, scripts=scripts, styles=styles
        )

    def media(self, name: str) -> Media | None:
        """For what follows the prefix in an address. Raises FormatError for a damaged lump."""
        for memory in self._memories:
            if name in memory.media:
                media_type, make = memory.media[name]
                return Media(media_type, make())
        return None


class _LiveRenderer(Renderer):
    """Reads only headers. No maker holds the archive, or each save would keep another alive."""

    def __init__(self, archive: Archive, prefix: str, earlier: _Memory) -> None:
        super().__init__(archive)
        self.memory = _Memory()
        self._prefix, self._earlier, self._palette = prefix, earlier, archive.palette
        self._linked: list[str] = []
        self._has_header = cache(_has_header)  # many textures share a patch

    def prepare(self, resources: Iterable[Resource]) -> None:
        """Nothing is drawn yet."""

    def markup(self, view: View) -> Markup:
        return self._remembered(("markup", view), markup, view)

    def view(self, subject: Resource | Texture) -> View:
        if isinstance(subject, Texture):
            return self.texture(subject)
        key = ("view", *self._identity(subject), subject.members, self.archive.game.family)
        return self._remembered(key, super().view, subject)

    def tile(self, resource: Resource) -> Tile:
        return self._remembered(("tile", *self._identity(resource)), super().tile, resource)

    def texture(self, texture: Texture) -> Tile:
        key = (texture, self._palette, *self._patches(texture).values())
        return self._remembered(key, super().texture, texture)

    def sheet(self, tiles: tuple[Tile, ...], lent: frozenset[str]) -> SpriteSheet:
        key = (tiles, lent, self.archive.game.family)
        return self._remembered(key, super().sheet, tiles, lent)

    def _identity(self, x: Resource) -> tuple[Hashable, ...]:
        return x.kind, x.range, x.name, x.path, x.origin.file, x.data, self._palette

    def _remembered(self, key: Hashable, make: Callable[..., T], *arguments: object) -> T:
        start = len(self._linked)
        if found := self._earlier.made.get(key):
            value: T = found[0]
            for name in found[1]:
                self.memory.media[name] = self._earlier.media[name]
                self._linked.append(name)
        else:
            value = make(*arguments)
        self.memory.made[key] = (value, self._linked[start:])
        return value

    def _link(self, inputs: Iterable[bytes], media_type: str, make: _Maker) -> str:
        digest = hashlib.sha256(f"{VERSION} {media_type}".encode())
        for each in inputs:
            digest.update(len(each).to_bytes(8))
            digest.update(each)
        name = f"{digest.hexdigest()[:24]}.{media_type.partition('/')[2]}"
        self.memory.media[name] = (media_type, make)
        self._linked.append(name)
        return self._prefix + name

    def _picture(self, resource: Resource) -> Tile:
        details = describe(resource)
        if details.width is None or details.height is None:
            return super()._picture(resource)  # which fails, and says why
        size = (details.width, details.height)
        check_pixels(*size)
        inputs = (f"{details.format} {size}".encode(), resource.data, self._palette)
        src = self._link(inputs, "image/png", partial(_picture_png, resource, self._palette))
        return Tile(
            resource.name,
            "{} x {}".format(*size),
            (details.text,),
            src,
            *size,
            offset=details.offset or (0, 0),
            source=resource.origin.file,
        )

    def _patches(self, texture: Texture) -> dict[str, bytes]:
        return {place.patch: self.archive.data(place.patch) or b"" for place in texture.patches}

    def _composed(self, texture: Texture) -> tuple[Tile, list[str]]:
        size, patches = (texture.width, texture.height), self._patches(texture)
        check_pixels(*size)
        inputs = (ascii(texture).encode(), self._palette, *patches.values())
        src = self._link(
            inputs, "image/png", partial(_texture_png, texture, patches, self._palette)
        )
        missing = [name for name, data in patches.items() if not self._has_header(data)]
        return Tile(texture.name, "{} x {}".format(*size), (), src, *size), missing

    def _plan(self, resource: Resource) -> Plan:
        game = self.archive.game
        inputs = [part for x in resource.members for part in (ascii(x.name).encode(), x.data)]
        make = partial(_plan_json, resource, game)
        return blank_plan(
            resource, self._link([game.family.encode(), *inputs], "application/json", make)
        )

    def _player(self, resource: Resource) -> Player:
        link = partial(self._link, [resource.data])
        found = signature(resource.data)
        if found in ("mus", "midi"):  # its length is known only by playing it through
            return song_player(resource, format_name(found), link)
        return player(resource, link)


def _has_header(patch: bytes) -> bool:
    return describe(Resource("patches", "", patch, Origin(""))).width is not None


def _picture_png(resource: Resource, palette: bytes) -> bytes:
    return Painter(lambda _: None, palette, len(resource.data)).draw(resource).png()


def _texture_png(texture: Texture, patches: dict[str, bytes], palette: bytes) -> bytes:
    painter = Painter(patches.get, palette, sum(map(len, patches.values())))
    return painter.compose(texture)[0].png()


def _plan_json(resource: Resource, game: Game) -> bytes:
    drawn = plan(resource, game)
    if not drawn.box[2]:
        raise FormatError(drawn.caption)
    return json.dumps({"box": drawn.box, "layers": dict(drawn.layers)}).encode()
