"""Which colours a build's images are matched to, and the tables that a new palette needs."""

from collections.abc import Sequence

from wadpipe.convert.importers import IMPORTERS
from wadpipe.engine.games import Game
from wadpipe.engine.palette import DOOM_PALETTE, PALETTE_TABLES
from wadpipe.formats.errors import FormatError
from wadpipe.formats.palette.colormap import LIGHT_LEVELS, TABLE_BYTES
from wadpipe.formats.palette.playpal import PALETTE_BYTES
from wadpipe.formats.sniff import signature
from wadpipe.formats.wad import Lump
from wadpipe.loaded.archive import Archive
from wadpipe.model import rules
from wadpipe.model.diagnostic import WadpipeError, error, unreadable
from wadpipe.model.recipe import Recipe
from wadpipe.model.resource import LOOSE, SPACES, Resource
from wadpipe.sources.folders import find
from wadpipe.sources.inputs import Inputs
from wadpipe.sources.items import Item, split_suffix
from wadpipe.sources.planning import SourcePlan

Entry = Resource | Item


def choose_palette(
    recipe: Recipe, plans: Sequence[SourcePlan], base: Archive | None, inputs: Inputs
) -> bytes:
    if recipe.palette:
        from wadpipe.convert.palette.palettes import read_palette

        path = find(recipe.palette, inputs)
        try:
            return read_palette(inputs.read(path), split_suffix(path)[1])
        except FormatError as cause:
            fix = "give a PLAYPAL, .pal, .gpl or an image with 256 colours"
            raise WadpipeError(unreadable("this palette", cause, path, fix=fix)) from None
    if not (found := _playpal(recipe, plans, base)):
        return base.palette if base else DOOM_PALETTE
    data = found[1].data
    is_file = signature(data) or data.startswith((b"JASC", b"GIMP"))
    if len(data) < PALETTE_BYTES or (is_file and not found[1].converted):
        why = "a PLAYPAL is rows of 256 raw colours, and images are matched against the first"
        fix = "if it is a palette file or an image, end its name in .gpl, .pal, .act or .png"
        raise WadpipeError(
            error(rules.BAD_FILE, "this is not a PLAYPAL", found[1].where, why=why, fix=fix)
        )
    return data[:PALETTE_BYTES]


def add_tables(
    recipe: Recipe, plans: Sequence[SourcePlan], base: Archive | None, game: Game
) -> None:
    """Follow a PLAYPAL that was made from a palette file with the tables that the mod lacks.

    The game's own would darken and mix each index as if it still had its old colour.
    """
    found = _playpal(recipe, plans, base)
    if not found or not found[1].converted:
        return
    plan, playpal = found
    colours = playpal.data[:PALETTE_BYTES]
    old_colours = base.palette if base else DOOM_PALETTE
    items = []
    for name in PALETTE_TABLES:
        old = (base.data(name) if base else None) or b""
        # Boom's ports work a TRANMAP out for themselves, unless the IWAD has one.
        is_read = name in game.startup_lumps or len(old) >= LIGHT_LEVELS * TABLE_BYTES
        is_still_right = name != "COLORMAP" and old and colours == old_colours
        if is_read and not is_still_right and not _own(name, plans, base):
            files = Lump("", colours), Lump("", old_colours), Lump(name, old)
            importer = IMPORTERS["palette table"]
            items.append(Item("lumps", name, importer, playpal.origin, "", files=files))
    at = plan.entries.index(playpal) + 1
    plan.entries[at:at] = items


def _playpal(
    recipe: Recipe, plans: Sequence[SourcePlan], base: Archive | None
) -> tuple[SourcePlan, Resource] | None:
    found = [(plan, x) for plan, x in _own("PLAYPAL", plans, base) if isinstance(x, Resource)]
    return found[0 if recipe.conflicts == "first" else -1] if found else None


def _own(
    name: str, plans: Sequence[SourcePlan], base: Archive | None
) -> list[tuple[SourcePlan, Entry]]:
    """Each source's lump of that name, but for a WAD's copy of the IWAD's."""
    original = _last(name, base.resources) if base else None
    return [
        (plan, each)
        for plan in plans
        if (each := _last(name, plan.entries))
        and plan.selection.wants("lumps", name)
        and not plan.source.remap
        and not (plan.source.wad and original and each.data == original.data)
    ]


def _last(name: str, entries: Sequence[Entry]) -> Entry | None:
    named = [x for x in entries if x.name == name]
    found = [x for x in named if (x.space if isinstance(x, Resource) else SPACES[x.kind]) == LOOSE]
    return found[-1] if found else None
