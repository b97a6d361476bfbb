"""One page that shows everything in a WAD."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby

from msgspec import Struct, structs

from wadpipe.checks.run import run_checks
from wadpipe.engine.animations import TICS, WARP_TICS, Surface
from wadpipe.engine.targets import Target
from wadpipe.formats.animated import Animation
from wadpipe.formats.textures import Texture
from wadpipe.formats.wad import Lump, Wad
from wadpipe.inspection.details import section_of
from wadpipe.inspection.page import render
from wadpipe.inspection.preview.rendering import Renderer
from wadpipe.inspection.preview.views import Other, Plan, Tile, View, keyed
from wadpipe.inspection.tables import animated, built_in_animations, texture_problem
from wadpipe.loaded.archive import Archive
from wadpipe.loaded.sprites import slots
from wadpipe.loaded.textures import first_of_each
from wadpipe.model.diagnostic import Diagnostic
from wadpipe.model.directory import Directory
from wadpipe.model.grouping import grouped
from wadpipe.model.resource import Resource
from wadpipe.model.wording import count, some
from wadpipe.sources.packed import zip_directory

_SECTIONS = (
    *("sprites", "textures", "flats", "patches", "graphics"),
    *("maps", "sounds", "music", "lumps"),
)
_LEVELS = ("error", "warning", "note")
_MAX_FRAMES = 100_000  # of all animations together, since they may overlap


class Section(Struct, frozen=True):
    key: str
    title: str
    count: int
    remark: str
    runs: list[tuple[str, list[View]]]  # neighbours of one shape are laid out together


def preview_page(
    archive: Archive, target: Target, findings: Sequence[Diagnostic] | None = None
) -> bytes:
    """Without `findings`, it runs the checks."""
    if findings is None:
        iwad = _without_folders(archive.base.directory) if archive.base else None
        findings = run_checks([_without_folders(archive.directory)], iwad, target, may_merge=True)
    items, page = page_values(Renderer(archive), target, findings)
    return render("preview.html", items, page)


def page_values(
    renderer: Renderer, target: Target, findings: Sequence[Diagnostic], *, empty: bool = False
) -> tuple[int, dict[str, object]]:
    """The number of items, and what preview.html shows. `empty` keeps sections with nothing."""
    archive = renderer.archive
    findings = list(dict.fromkeys(findings))
    sections = [x for x in _Gallery(renderer).sections() if empty or x.runs or x.remark]
    facts = [archive.directory.type, count(len(archive.entries) - archive.first, "lump")]
    facts += [f"on {os.path.basename(archive.base.directory.file)}"] if archive.base else []
    facts += [] if archive.stated_palette else ["in Doom's colours, as it has no palette"]
    views = (view for section in sections for _, run in section.runs for view in run)
    plans = {view.name: view for view in views if isinstance(view, Plan)}
    return sum(section.count for section in sections), {
        "title": os.path.basename(archive.directory.file),
        "facts": facts,
        "sections": sections,
        "plans": {name for name, plan in plans.items() if plan.layers},
        "verdict": _verdict(findings, target),
        "findings": _by_rule(findings),
    }


def _without_folders(directory: Directory) -> Directory:
    """The page gets handed out, so it must not say where the author keeps things."""
    if directory.files is not None:
        return zip_directory(
            os.path.basename(directory.file), {x.name: x.data for x in directory.files}
        )
    wad = Wad(tuple(Lump(x.name, x.data) for x in directory.entries), directory.magic)
    return Directory.of(wad, os.path.basename(directory.file))


def _verdict(findings: Sequence[Diagnostic], target: Target) -> str:
    levels: Counter[str] = Counter(each.level for each in findings)
    counts = [count(levels[level], level) for level in _LEVELS if levels[level]]
    return f"{', '.join(counts) or 'nothing to report'} for the {target} target"


def _by_rule(findings: Sequence[Diagnostic]) -> list[list[Diagnostic]]:
    """A list for each rule, the gravest first."""
    ranked = sorted(findings, key=lambda each: _LEVELS.index(each.level))
    return list(grouped(((each.level, each.rule), each) for each in ranked).values())


class _Gallery:
    """With an IWAD, copies of its art are left out, so that the mod's own can be found."""

    def __init__(self, renderer: Renderer) -> None:
        self.renderer = renderer
        self.archive = archive = renderer.archive
        self.stock = {(x.space, x.name): (x.data, x.members) for x in archive.inherited}
        self.resources = defaultdict(list, grouped((section_of(x), x) for x in archive.resources))
        self.frames_left = _MAX_FRAMES

    def sections(self) -> list[Section]:
        self.renderer.prepare(filter(self._is_own, self.archive.resources))
        special = {"sprites": self._sprites, "textures": self._textures, "flats": self._flats}
        return [special[key]() if key in special else self._plain(key) for key in _SECTIONS]

    def _is_own(self, resource: Resource) -> bool:
        return self.stock.get((resource.space, resource.name)) != (resource.data, resource.members)

    def _plain(self, key: str) -> Section:
        views = [self.renderer.view(x) for x in self.resources[key] if self._is_own(x)]
        views.sort(key=lambda view: not isinstance(view, Tile))
        return _section(key, views, len(views), len(self.resources[key]) - len(views))

    def _sprites(self) -> Section:
        every = self.resources["sprites"]
        prefixes = {x.name[:4] for x in every if self._is_own(x)}
        tiles = [self.renderer.tile(x) for x in every if x.name[:4] in prefixes]
        lent = (x.name for x in self.archive.inherited if x.kind == "sprites")
        filled = grouped(
            (x[:4], slot[4:]) for x in lent if x[:4] in prefixes for _, slot in slots(x)
        )
        sheets = [
            self.renderer.sheet(tuple(own), frozenset(filled.get(prefix, ())))
            for prefix, own in sorted(grouped((tile.name[:4], tile) for tile in tiles).items())
        ]
        sheets.sort(key=lambda sheet: not sheet.turning)  # the small ones pack together
        return _section("sprites", sheets, len(tiles), len(every) - len(tiles))

    def _flats(self) -> Section:
        every = self.resources["flats"]
        own = {x.name for x in every if self._is_own(x)}
        cycles = self._cycles("flats", own)
        own.update(*cycles.values())
        tiles = [self.renderer.tile(x) for x in every if x.name in own]
        views = _with_animations("flats", tiles, cycles)
        return _section("flats", views, len(tiles), len(every) - len(tiles))

    def _textures(self) -> Section:
        archive = self.archive
        images = [self.renderer.tile(x) for x in self.resources["textures"] if self._is_own(x)]
        if problem := texture_problem(archive):
            return structs.replace(_section("textures", images, len(images), 0), remark=problem)
        base = archive.base or Archive([])
        stock, every = (first_of_each(x.textures.textures) for x in (base, archive))
        own = {
            name
            for name, texture in every.items()
            if stock.get(name) != texture
            or any(base.data(x.patch) != archive.data(x.patch) for x in texture.patches)
        }
        cycles = self._cycles("textures", own | {tile.name for tile in images})
        own.update(name for frames in cycles.values() for name in frames if name in every)
        # Without the IWAD, the hundreds of its textures that a PWAD repeats would all be blank.
        blank = {} if archive.base else {x: t for x, t in every.items() if self._is_blank(t)}
        tiles = [self.renderer.texture(t) for x, t in every.items() if x in own and x not in blank]
        views = _with_animations("textures", tiles + images, cycles)
        known = {*every.values(), *base.textures.textures}
        hidden = [texture for texture in archive.textures.textures if texture not in known]
        problem = "hidden by an earlier texture of this name"
        views += [structs.replace(self.renderer.texture(x), problem=problem) for x in hidden]
        if blank:
            caption = f"{count(len(blank), 'texture')} whose patches are all elsewhere: give --iwad"
            rows = (f"{x:8}  lacks {some(p.patch for p in t.patches)}" for x, t in blank.items())
            views.append(Other("Not drawn", caption, rows=tuple(rows)))
        has_table = any(at >= archive.first for at in archive.textures.sources)
        left_out = len(every) - len(own) if has_table else 0
        return _section("textures", views, len(own) + len(hidden) + len(images), left_out)

    def _is_blank(self, texture: Texture) -> bool:
        found = [place.patch in self.archive.last for place in texture.patches]
        return bool(found) and not any(found)

    def _cycles(self, surface: Surface, own: set[str]) -> dict[Animation, list[str]]:
        rows = animated(self.archive)
        cycles = {}
        for each in built_in_animations(self.archive) if rows is None else rows:
            if each.surface == surface and each.tics < WARP_TICS and self.frames_left > 0:
                frames = self.archive.frames(each)
                self.frames_left -= len(frames)
                if len(frames) > 1 and not own.isdisjoint(frames):
                    cycles[each] = frames
        return cycles


def _section(key: str, views: Sequence[View], number: int, left_out: int) -> Section:
    remark = f"{left_out:,} of the IWAD's own are left out" if left_out else ""
    runs = [(shape, list(run)) for shape, run in groupby(views, key=lambda view: view.shape)]
    title = "Other lumps" if key == "lumps" else key.capitalize()
    return Section(key, title, number, remark, runs)


def _with_animations(
    surface: Surface, tiles: Sequence[Tile], cycles: dict[Animation, list[str]]
) -> list[View]:
    """A moving tile for each cycle, then the stills, from which it takes its frames."""
    stills = keyed(tiles, surface)
    drawn = {tile.name: tile for tile in stills if tile.src}
    views: list[View] = []
    for animation, names in cycles.items():
        if frames := [drawn[name] for name in names if name in drawn]:
            tics = animation.tics if animation.tics > 0 else TICS
            caption = f"{count(len(names), 'frame')}, {count(tics, 'tic')}"
            lost = len(names) - len(frames)
            moving = structs.replace(
                frames[0],
                name=f"{animation.first}..{animation.last}",
                caption=caption,
                facts=(f"animation of {caption} each", " ".join(names)),
                problem=f"{count(lost, 'frame')} not drawn" if lost else "",
                key="",
                kind="",
                path="",
                source="",
                frames=tuple(frame.key for frame in frames),
                tics=tics,
            )
            views.append(moving)
    return [*views, *stills]
