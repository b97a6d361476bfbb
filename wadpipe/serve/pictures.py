"""The project's own pictures: which file and source each came from, and what to draw beside it."""

import os
import zlib
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import count
from typing import Any
from urllib.parse import urlencode

import numpy as np
from msgspec import Struct, structs

from wadpipe.convert.image.raster import rgba
from wadpipe.convert.image.read_image import read_image
from wadpipe.convert.image.sheets import convert_cells, read_cell
from wadpipe.convert.importers import convert
from wadpipe.engine.limits import MAX_MEDIA_BYTES
from wadpipe.engine.pictures import series_of
from wadpipe.engine.sprites import sprite_halves, weapon_under
from wadpipe.formats.sniff import PictureHeader, picture_header, signature
from wadpipe.formats.text import printable
from wadpipe.formats.textures import Texture
from wadpipe.inspection.details import describe, section_of
from wadpipe.inspection.preview.stages import READY_WEAPON
from wadpipe.loaded.compose import Bitmap, Painter
from wadpipe.model.diagnostic import WadpipeError
from wadpipe.model.grouping import grouped
from wadpipe.model.options import Options
from wadpipe.model.resource import Resource
from wadpipe.pipeline.build.jobs import Job
from wadpipe.serve.project import Build
from wadpipe.sources.inputs import Unhashed
from wadpipe.sources.items import Item
from wadpipe.sources.planning import SourcePlan

_KINDS = ("sprites", "graphics", "patches", "flats", "textures", "lumps")
_PLACED = ("sprites", "graphics")  # the engine ignores any other picture's offset

Json = dict[str, Any]
_serials = count()


class Picture(Struct, frozen=True):
    built: Resource  # as it is in the output, where it may have another name
    plan: SourcePlan
    entry: Item | Resource  # as its source has it

    @property
    def kind(self) -> str:
        return section_of(self.built)

    @property
    def header(self) -> PictureHeader | None:
        """Its size and offset, if it has an offset that counts."""
        return header_of(self.built) if self.entry.kind in _PLACED else None


def header_of(resource: Resource) -> PictureHeader | None:
    found = describe(resource)
    if found.width is None or found.height is None:
        return None
    return PictureHeader(found.width, found.height, *(found.offset or (0, 0)))


class Pictures:
    def __init__(self, build: Build) -> None:
        self.build = build
        self._archive = build.archive
        self._serial = next(_serials)
        self._entries = grouped(
            (entry.origin.file, (plan, entry))
            for plan in build.plan.sources
            for entry in plan.entries
            if entry.kind in _KINDS
        )
        self._named = {
            (file, entry.name): (plan, entry)
            for file, entries in self._entries.items()
            for plan, entry in entries
        }
        self._old_names = {row.new: row.old for row in build.built.report.renamed}

    @cached_property
    def resources(self) -> dict[tuple[str, str], Resource]:
        """By the kind and the name that the page shows."""
        found = {(section_of(x), x.name): x for x in self._archive.resources}
        for name, origin in self.build.built.directory.texture_origins.items():
            found.setdefault(("textures", name), Resource("textures", name, b"", origin))
        return found

    def find(self, kind: str, name: str) -> Picture | None:
        resource = self.resources.get((kind, name.upper()))
        return self.traced(resource) if resource else None

    def traced(self, resource: Resource) -> Picture | None:
        """None for what no source brought, such as the game's own art."""
        file, name = resource.origin.file, resource.name
        # `rename` may have changed its name, and then a mirrored rotation have lengthened it.
        old = self._old_names.get(name, name)
        older = self._old_names.get(old, old) if name.startswith(old) else old
        for each in (resource.origin.lump, older, old, name, name[:6]):
            if (file, each) in self._named:
                return Picture(resource, *self._named[file, each])
        entries = self._entries.get(file, [])
        return Picture(resource, *entries[0]) if len(entries) == 1 else None

    def job_of(self, picture: Picture) -> Job | None:
        """The conversion that matches its colours to the palette, if there is one."""
        entry = picture.entry
        if isinstance(entry, Item) and entry.importer and "dither" in entry.importer.options:
            return self.build.plan.jobs.get(entry)
        return None

    def describe(self, picture: Picture) -> Json:
        """What the page needs to edit it, and the pictures that are shown in turn with it."""
        game = self._archive.known_game or self._archive.game
        views = []
        for each in self._series(picture):
            name = each.built.name
            halves = sprite_halves(name) if each.kind == "sprites" else []
            slots = [name[:4] + frame + rotation for frame, rotation in halves] or [name]
            views += [self._view(each, slot, half == 1) for half, slot in enumerate(slots)]
        views.sort(key=lambda view: ("over" in view, view["name"]))
        mirrors = game.family in self.build.built.target.mirrors_offsets
        return {"views": views, "mirrorsOffsets": mirrors, "readyWeapon": READY_WEAPON}

    def _series(self, picture: Picture) -> Iterator[Picture]:
        def series(each: Resource) -> str:
            is_sprite = each.kind == "sprites"
            return series_of(each.name, "centred", is_sprite) or each.name

        if not picture.header:
            yield picture
            return
        wanted = series(picture.built)
        fellows = (
            each
            for (kind, _), each in self.resources.items()
            if kind == picture.kind and series(each) == wanted
        )
        for each in fellows:
            if (found := self.traced(each)) and found.header:
                yield found

    def _view(self, picture: Picture, name: str, is_mirrored: bool) -> Json:
        """A sprite's lump may be two views, of which the second is its mirror image."""
        built, kind, job = picture.built, picture.kind, self.job_of(picture)
        view: Json = {
            "name": name,
            "lump": built.name,
            "mirrored": is_mirrored,
            "file": printable(os.path.basename(picture.entry.origin.file)),
            "src": self._address(kind, built.name, "mod", built.data or self._patches(built)),
            "box": picture.header,
            "original": self._original_view(kind, name),
        }
        if kind == "sprites" and (weapon := weapon_under(name)):
            view["over"] = self._original_view(kind, f"{weapon}0") | {"name": f"{weapon}0"}
        if job:
            # Asked afresh after each build, as the file may have changed where no lump has.
            build = str(self._serial).encode()
            view["colours"] = {
                "match": job.spec.options.match or "rgb",
                "dither": job.spec.options.dither or "none",
                "isKept": signature(built.data) is not None,
                "source": self._address(kind, built.name, "source", build),
                "trial": self._address(kind, built.name, "trial", build),
            }
        return view

    def _original_view(self, kind: str, name: str) -> Json:
        original, is_mirrored = self._original(kind, name)
        if not original or not (header := header_of(original)):
            return {}
        src = self._address(kind, name, "game", original.data)
        return {"src": src, "box": header, "mirrored": is_mirrored}

    def _address(self, kind: str, name: str, version: str, data: bytes) -> str:
        # An offset is no part of what is drawn, so a move need not fetch the picture again.
        drawn = data[:4] + data[8:] if picture_header(data) else data
        mark = zlib.crc32(drawn, zlib.crc32(self._archive.palette))
        query = {"kind": kind, "name": name, "of": version, "v": mark}
        return f"picture.png?{urlencode(query, errors='replace')}"

    def _patches(self, built: Resource) -> bytes:
        texture = self._texture(built)
        patches = texture.patches if texture else ()
        return b"".join(self._archive.data(each.patch) or b"" for each in patches)

    def _texture(self, built: Resource) -> Texture | None:
        if built.data or built.name not in self._archive.textures.numbers:
            return None
        return self._archive.textures.textures[self._archive.textures.numbers[built.name]]

    @cached_property
    def _originals(self) -> dict[tuple[str, str], tuple[Resource, bool]]:
        """The game's pictures, a sprite by each frame and rotation, with whether it is mirrored."""
        found: dict[tuple[str, str], tuple[Resource, bool]] = {}
        for each in self.build.built.base.resources if self.build.built.base else ():
            found[each.kind, each.name] = each, False
            if each.kind == "sprites":
                for half, (frame, rotation) in enumerate(sprite_halves(each.name)):
                    found[each.kind, each.name[:4] + frame + rotation] = each, half == 1
        return found

    def _original(self, kind: str, name: str) -> tuple[Resource | None, bool]:
        names = [name[:6], name[:5] + "0", name[:5] + "1"] if kind == "sprites" else [name]
        found = (self._originals.get((kind, each)) for each in names)
        return next(filter(None, found), (None, False))

    def draw(self, kind: str, name: str, version: str, options: Options) -> bytes | None:
        """A PNG of the "mod"'s, the "game"'s, its "source", or a "trial" with these options."""
        painter = Painter(self._archive.data, self._archive.palette, 0)  # one for each thread
        if version == "game":
            original, _ = self._original(kind, name)
            return painter.draw(original).png() if original else None
        if not (picture := self.find(kind, name)):
            return None
        if version == "mod":
            texture = self._texture(picture.built)
            return (painter.compose(texture)[0] if texture else painter.draw(picture.built)).png()
        if not (job := self.job_of(picture)):
            return None
        data = job.lumps[0].data if job.lumps else Unhashed().read(job.path, MAX_MEDIA_BYTES)
        spec = structs.replace(job.spec, options=job.spec.options.overlaid(options))
        cell, palette = job.cell, self.build.plan.palette
        if version == "source":
            image = read_cell(data, cell, spec) if cell else read_image(data)
            return Bitmap(rgba(image.raster)).png()
        if cell:
            [product] = convert_cells(data, cell.cut, [(cell.number, spec)], palette)
        else:
            product = convert(data, spec, palette)
        if not product.lumps:
            raise WadpipeError(*product.notes)
        strips = (structs.replace(picture.built, data=lump.data) for lump in product.lumps)
        return Bitmap(np.hstack([painter.draw(each).colours() for each in strips])).png()

    def changed_since(self, earlier: "Pictures") -> Iterator[Resource]:
        """Those that have another offset now."""
        before: Mapping[tuple[str, str], Resource] = earlier.resources
        for key, each in self.resources.items():
            if key in before and each.kind in _PLACED and each.data != before[key].data:
                now, then = header_of(each), header_of(before[key])
                if now and then and now[2:] != then[2:]:
                    yield each
