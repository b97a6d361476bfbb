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
from wadpipe.inspection.details import is_art, prepare_art
from wadpipe.inspection.page import render
from wadpipe.inspection.preview.rendering import picture_tile, texture_tile, view_of
from wadpipe.inspection.preview.sheets import sprite_sheets
from wadpipe.inspection.preview.views import Other, Plan, Tile, View
from wadpipe.inspection.tables import animated, built_in_animations, texture_problem
from wadpipe.loaded.archive import Archive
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


def preview_page(archive: Archive, target: Target) -> bytes:
    base = archive.base
    name = os.path.basename(archive.directory.file)
    directory = _without_folders(archive.directory)
    iwad = _without_folders(base.directory) if base else None
    findings = list(dict.fromkeys(run_checks([directory], iwad, target, may_merge=True)))
    sections = _Gallery(archive).sections()
    facts = [archive.directory.type, count(len(archive.entries) - archive.first, "lump")]
    facts += [f"on {iwad.file}"] if iwad else []
    facts += [] if archive.stated_palette else ["in Doom's colours, as it has no palette"]
    size = sum(section.count for section in sections)
    views = (view for section in sections for _, run in section.runs for view in run)
    plans = {view.name: view for view in views if isinstance(view, Plan)}
    report = {
        "plans": {name for name, plan in plans.items() if plan.layers},
        "verdict": _verdict(findings, target),
        "findings": _by_rule(findings),
    }
    return render("preview.html", size, title=name, facts=facts, sections=sections, **report)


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

    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self.stock = {(x.space, x.name): (x.data, x.members) for x in archive.inherited}
        self.resources = defaultdict(list, grouped((_section_of(x), x) for x in archive.resources))
        self.frames_left = _MAX_FRAMES

    def sections(self) -> list[Section]:
        prepare_art(self.archive, filter(self._is_own, self.archive.resources))
        special = {"sprites": self._sprites, "textures": self._textures, "flats": self._flats}
        sections = (special[key]() if key in special else self._plain(key) for key in _SECTIONS)
        return [section for section in sections if section.runs or section.remark]

    def _is_own(self, resource: Resource) -> bool:
        return self.stock.get((resource.space, resource.name)) != (resource.data, resource.members)

    def _plain(self, key: str) -> Section:
        views = [view_of(self.archive, x) for x in self.resources[key] if self._is_own(x)]
        views.sort(key=lambda view: not isinstance(view, Tile))
        return _section(key, views, len(views), len(self.resources[key]) - len(views))

    def _sprites(self) -> Section:
        every = self.resources["sprites"]
        prefixes = {x.name[:4] for x in every if self._is_own(x)}
        tiles = [picture_tile(self.archive, x) for x in every if x.name[:4] in prefixes]
        lent = (x.name for x in self.archive.inherited if x.kind == "sprites")
        return _section("sprites", sprite_sheets(tiles, lent), len(tiles), len(every) - len(tiles))

    def _flats(self) -> Section:
        every = self.resources["flats"]
        own = {x.name for x in every if self._is_own(x)}
        cycles = self._cycles("flats", own)
        own.update(*cycles.values())
        tiles = [picture_tile(self.archive, x) for x in every if x.name in own]
        views = _with_animations("flats", tiles, cycles)
        return _section("flats", views, len(tiles), len(every) - len(tiles))

    def _textures(self) -> Section:
        archive = self.archive
        if problem := texture_problem(archive):
            return Section("textures", "Textures", 0, problem, [])
        base = archive.base or Archive([])
        stock, every = (first_of_each(x.textures.textures) for x in (base, archive))
        own = {
            name
            for name, texture in every.items()
            if stock.get(name) != texture
            or any(base.data(x.patch) != archive.data(x.patch) for x in texture.patches)
        }
        cycles = self._cycles("textures", own)
        own.update(*cycles.values())
        # Without the IWAD, the hundreds of its textures that a PWAD repeats would all be blank.
        blank = {} if archive.base else {x: t for x, t in every.items() if self._is_blank(t)}
        tiles = [texture_tile(archive, t) for x, t in every.items() if x in own and x not in blank]
        views = _with_animations("textures", tiles, cycles)
        known = {*every.values(), *base.textures.textures}
        hidden = [texture for texture in archive.textures.textures if texture not in known]
        problem = "hidden by an earlier texture of this name"
        views += [structs.replace(texture_tile(archive, x), problem=problem) for x in hidden]
        if blank:
            caption = f"{count(len(blank), 'texture')} whose patches are all elsewhere: give --iwad"
            rows = (f"{x:8}  lacks {some(p.patch for p in t.patches)}" for x, t in blank.items())
            views.append(Other("Not drawn", caption, rows=tuple(rows)))
        has_table = any(at >= archive.first for at in archive.textures.sources)
        left_out = len(every) - len(own) if has_table else 0
        return _section("textures", views, len(own) + len(hidden), left_out)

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


def _section_of(resource: Resource) -> str:
    if resource.kind not in ("lumps", "colormaps"):
        return resource.kind
    return "graphics" if is_art(resource) else "lumps"


def _section(key: str, views: Sequence[View], number: int, left_out: int) -> Section:
    remark = f"{left_out:,} of the IWAD's own are left out" if left_out else ""
    runs = [(shape, list(run)) for shape, run in groupby(views, key=lambda view: view.shape)]
    title = "Other lumps" if key == "lumps" else key.capitalize()
    return Section(key, title, number, remark, runs)


def _with_animations(
    surface: Surface, tiles: Sequence[Tile], cycles: dict[Animation, list[str]]
) -> list[View]:
    """A moving tile for each cycle, then the stills, from which it takes its frames."""
    stills = [structs.replace(tile, key=f"{surface}-{at}") for at, tile in enumerate(tiles)]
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
                frames=tuple(frame.key for frame in frames),
                tics=tics,
            )
            views.append(moving)
    return [*views, *stills]
