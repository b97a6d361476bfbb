"""Save a picture's place and colours to the recipe.

A move is saved as `nudge`, which is added to the offset after all else. So it is exact whatever
scales, flips or trims the picture, and leaves the offsets that other frames take from this one.
"""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import structs

from wadpipe.formats.sniff import signature
from wadpipe.model.diagnostic import WadpipeError
from wadpipe.model.options import NO_OPTIONS, Options
from wadpipe.model.recipe import Listed, Source, Word
from wadpipe.model.wording import count
from wadpipe.recipe import editing
from wadpipe.recipe.editing import Values, cannot_edit
from wadpipe.serve.files import Change
from wadpipe.serve.pictures import Picture, Pictures
from wadpipe.serve.project import Project
from wadpipe.serve.recipes import RecipeEdits, listed_entry
from wadpipe.sources.inputs import fold
from wadpipe.sources.items import Item
from wadpipe.sources.options import OptionRules

Point = tuple[int, int]


def move(project: Project, kind: str, offsets: Mapping[str, Point]) -> None:
    """Give these pictures these offsets. If the build does not then have them, nothing changes."""
    with project.lock:
        before = Pictures(project.refresh().current())
        pictures = _find(before, kind, offsets)
        edits = RecipeEdits(project, before.build.plan.recipe)
        lines: dict[str, dict[int, Point]] = {}
        for picture, (x, y) in zip(pictures, offsets.values(), strict=True):
            if not (header := picture.header):
                what = f"{picture.built.name} has no offset"
                raise cannot_edit(what, picture.entry.origin, "move a sprite or a graphic")
            if (x, y) == (header.left, header.top):
                continue
            source = picture.plan.source
            if source.deutex and not source.origin.line:
                lines.setdefault(source.origin.file, {})[_wadinfo_line(picture)] = x, y
            else:
                _nudge(edits.of_source(source), picture, x - header.left, y - header.top)
        changes = edits.changes()
        for file, places in lines.items():
            old = edits.read(file)
            new = editing.with_wadinfo_offsets(old, file, places)
            changes.append(Change(file, old, new, editing.wadinfo_reverted))
        if not project.files.do(f"moving {_named(pictures)}", changes):
            return
        try:
            _confirm(before, Pictures(project.rebuild().current()), kind, offsets)
        except WadpipeError:
            project.files.undo()
            project.rebuild()
            raise


def _confirm(before: Pictures, after: Pictures, kind: str, offsets: Mapping[str, Point]) -> None:
    pictures = _find(after, kind, offsets)
    for picture, wanted in zip(pictures, offsets.values(), strict=True):
        if not picture.header or picture.header[2:] != tuple(wanted):
            what = f"the recipe cannot give {picture.built.name} that offset"
            raise cannot_edit(what, picture.plan.source.origin)
    # One file may make several lumps, such as a mirror image, and those do move with it.
    entries = {id(picture.entry) for picture in pictures}
    for resource in after.changed_since(before):
        if (other := after.traced(resource)) and id(other.entry) not in entries:
            what = f"moving {_named(pictures)} would move {resource.name} too"
            raise cannot_edit(what, other.plan.source.origin, "move them together")


def recolour(project: Project, kind: str, names: Sequence[str], options: Options) -> None:
    """Keep the `match` and `dither` that have been tried."""
    with project.lock:
        found = Pictures(project.refresh().current())
        pictures = _find(found, kind, names)
        edits = RecipeEdits(project, found.build.plan.recipe)
        for picture in pictures:
            if not (job := found.job_of(picture)):
                what = f"{picture.built.name} is in the palette's colours already"
                raise cannot_edit(what, picture.entry.origin, "choose a picture from an image file")
            now = job.spec.options
            source = edits.of_source(picture.plan.source)
            is_new = options.dither != (now.dither or "none")
            # A port shows a picture in its own colours until one of the two is given.
            is_kept = signature(picture.built.data) is not None
            if options.match != (now.match or "rgb") or (is_kept and not is_new):
                _place_for(source, picture, "match")["match"] = options.match
            if is_new:
                _place_for(source, picture, "dither")["dither"] = options.dither
        if project.files.do(f"the colours of {_named(pictures)}", edits.changes()):
            project.rebuild()


def _find(pictures: Pictures, kind: str, names: Iterable[str]) -> list[Picture]:
    found = []
    for name in names:
        if not (picture := pictures.find(kind, name)):
            what = f"{name[:60]} is not one of the project's own {kind[:20]}"
            raise cannot_edit(what, pictures.build.plan.recipe.file, "add a file for it first")
        found.append(picture)
    return found


def _named(pictures: Sequence[Picture]) -> str:
    return pictures[0].built.name if len(pictures) == 1 else count(len(pictures), "picture")


def _wadinfo_line(picture: Picture) -> int:
    entry = picture.entry
    for each in reversed(picture.plan.source.listed):
        if isinstance(each, Listed) and (each.kind, each.name) == (entry.kind, entry.name):
            return each.path.origin.line
    raise cannot_edit(f"no line lists {entry.name}", picture.plan.source.origin)


def _nudge(source: Values, picture: Picture, dx: int, dy: int) -> None:
    entry, given = picture.entry, picture.plan.source
    now = entry.options if isinstance(entry, Item) else _options(picture, given)
    x, y = now.nudge or (0, 0)
    place = _place_for(source, picture, "nudge")
    place["nudge"] = [x + dx, y + dy]
    if place["nudge"] != [0, 0] or _inherits_nudge(source, picture, place):
        return
    del place["nudge"]
    if not place:
        source["options"] = {key: x for key, x in source["options"].items() if x}
        if not source["options"]:
            del source["options"]


def _inherits_nudge(source: Values, picture: Picture, place: Values) -> bool:
    """Whether it would be nudged even without the one that is in `place`."""
    given = picture.plan.source
    own = [key for key, values in source.get("options", {}).items() if values is place]
    others = tuple(each for each in given.options_by_glob if each[0].text not in own)
    if _is_cell(picture) and any(isinstance(x, Listed) and x.options.nudge for x in given.listed):
        return True
    return _options(picture, structs.replace(given, options_by_glob=others)).nudge is not None


def _place_for(source: Values, picture: Picture, option: str) -> Values:
    """The options that are this picture's alone, and have the last word on this one."""
    entry = picture.entry
    if "file" in source:  # a level's sky
        return source
    listed = listed_entry(source, entry.kind, entry.name)
    if listed is not None and not _is_cell(picture):
        return listed
    by_glob: dict[str, Values] = source.setdefault("options", {})
    glob = _glob(picture)
    own = {fold(glob)} if _is_cell(picture) else {fold(glob), fold(_label(picture))}
    for key in reversed(by_glob):
        if fold(key).removeprefix("./") in own:
            return by_glob[key]
        if option in by_glob[key] and _matches(key, picture):
            break
    # A mapping cannot have one key twice, but globs take no notice of case or of ./ in front.
    for key in (glob, glob.lower(), f"./{glob}"):
        if key not in by_glob:
            place: Values = {}
            by_glob[key] = place
            return place
    raise cannot_edit(f"later globs override `{glob}`", picture.plan.source.origin)


def _is_cell(picture: Picture) -> bool:
    return isinstance(picture.entry, Item) and picture.entry.cell is not None


def _glob(picture: Picture) -> str:
    """Its lump, which stays when the file is saved in another format. A PK3 goes by paths."""
    entry = picture.entry
    if entry.path and not _is_cell(picture):
        return entry.path
    return f"{entry.kind}/{entry.name}".replace("\\", "^")


def _label(picture: Picture) -> str:
    entry = picture.entry
    return entry.label if isinstance(entry, Item) else _glob(picture)


def _matches(glob: str, picture: Picture) -> bool:
    origin = picture.plan.source.origin
    marked = Source(origin, options_by_glob=((Word(glob, origin), Options(nudge=(1, 1))),))
    return _options(picture, marked).nudge is not None


def _options(picture: Picture, source: Source) -> Options:
    """The `nudge` that a source and its globs give it."""
    entry = picture.entry
    lump = f"{entry.kind}/{entry.name}"
    return OptionRules(source).options(("nudge",), _label(picture), lump, NO_OPTIONS, entry.origin)
