"""From a recipe's sources to layers of resources: plan, choose the palette, convert, assemble."""

from collections.abc import Iterator, Sequence
from typing import cast

from msgspec import structs

from wadpipe.engine.palette import DOOM_PALETTE
from wadpipe.engine.sprites import WEAPON_PREFIXES
from wadpipe.formats.errors import FormatError
from wadpipe.formats.sniff import picture_header, signature
from wadpipe.formats.textures import Placement, Texture
from wadpipe.formats.wad import Lump
from wadpipe.merging.equality import patches_of
from wadpipe.merging.merge import Input
from wadpipe.merging.selecting import Selection
from wadpipe.model.diagnostic import Diagnostic, WadpipeError, error, unreadable
from wadpipe.model.fresh import fresh_name
from wadpipe.model.mod import Layer, Mod
from wadpipe.model.options import Offset, Product, Spec, Task
from wadpipe.model.recipe import Recipe, Word
from wadpipe.model.resource import LOOSE, Resource
from wadpipe.pipeline.jobs import Job, Workshop, run_jobs
from wadpipe.sources.base import Base
from wadpipe.sources.classify import classify
from wadpipe.sources.folders import find
from wadpipe.sources.items import Item, split_suffix
from wadpipe.sources.planning import Plan, Planner

_HERETIC_SKIES = ("SKY1", "SKY2", "SKY3")


def load_layers(
    recipe: Recipe, only: Sequence[Word], base: Base | None, mod: Mod, shop: Workshop
) -> list[Input]:
    """What is wrong goes to `mod.diagnostics`, and the rest is still converted."""
    plans = []
    for source in recipe.sources:
        planner = Planner(source, Selection(source.only, source.exclude, only), base, shop.inputs)
        plans.append(planner.plan())
        mod.diagnostics += planner.problems
    try:
        palette = _palette(recipe, plans, base, shop)
    except WadpipeError as failure:
        mod.diagnostics += failure.diagnostics
        palette = DOOM_PALETTE
    jobs = [
        _job(entry, plan.source.deutex, mod)
        for plan in plans
        for entry in plan.entries
        if isinstance(entry, Item) and entry.road not in ("repeat", "raw")
    ]
    assembler = _Assembler(plans, iter(run_jobs(jobs, palette, shop)), mod)
    return [
        Input(
            Layer(
                plan.name,
                assembler.resources(plan),
                packed=plan.source.wad is not None,
                prune=bool(recipe.prune if plan.source.prune is None else plan.source.prune),
            ),
            plan.selection,
            plan.source.rename,
        )
        for plan in plans
    ]


def _palette(recipe: Recipe, plans: Sequence[Plan], base: Base | None, shop: Workshop) -> bytes:
    if recipe.palette:
        from wadpipe.convert.palettes import read_palette

        path = find(recipe.palette, shop.inputs)
        try:
            return read_palette(shop.inputs.read(path), split_suffix(path)[1])
        except FormatError as cause:
            fix = "give a PLAYPAL, .pal, .gpl or an image with 256 colours"
            raise WadpipeError(unreadable("this palette", cause, path, fix=fix)) from None
    inherited = original.data if base and (original := _playpal(base.resources)) else None
    found = [
        each
        for plan in plans
        if (each := _playpal(plan.entries))
        and plan.selection.wants("lumps", "PLAYPAL")
        and not (plan.source.wad and each.data == inherited)
    ]
    if not found:
        return base.palette if base else DOOM_PALETTE
    playpal = found[0 if recipe.conflicts == "first" else -1]
    if (
        len(playpal.data) < 768
        or signature(playpal.data)
        or playpal.data.startswith((b"JASC", b"GIMP"))
    ):
        why = "a PLAYPAL is rows of 256 raw colours, and images are matched against the first"
        fix = "make one with `wadpipe convert FILE -o playpal.lmp`"
        raise WadpipeError(
            error("bad-file", "this is not a PLAYPAL", playpal.where, why=why, fix=fix)
        )
    return playpal.data[:768]


def _playpal(entries: Sequence[Resource | Item]) -> Resource | None:
    found = [
        x for x in entries if x.name == "PLAYPAL" and isinstance(x, Resource) and x.space == LOOSE
    ]
    return found[-1] if found else None


def _job(item: Item, deutex: bool, mod: Mod) -> Job:
    task, options = cast(Task, item.road), item.options
    fallback: Offset = (0, 0)
    replaces = None
    if task == "sprite" or (deutex and task == "patch"):
        fallback = "weapon" if not deutex and item.name[:4] in WEAPON_PREFIXES else "monster"
    if mod.iwad and not deutex and task in ("sprite", "patch", "graphic"):
        original = mod.original("sprites" if task == "sprite" else LOOSE).get(item.name)
        replaces = picture_header(original.data) if original else None
    # Heretic draws its 200-row skies straight from the first post.
    if mod.game == "heretic" and item.name in _HERETIC_SKIES and options.split is None:
        options = structs.replace(options, split=False)
    spec = Spec(task, mod.target, options, mod.game, replaces, fallback, deutex)
    return (
        Job(spec, item.origin.file)
        if item.data is None
        else Job(spec, lumps=(Lump("", item.data),))
    )


class _Assembler:
    """Puts each product where its file stood."""

    def __init__(self, plans: Sequence[Plan], products: Iterator[Product], mod: Mod) -> None:
        self._plans = plans
        self._products = products
        self._mod = mod
        self._taken: set[str] = set()

    def resources(self, plan: Plan) -> list[Resource]:
        resources: list[Resource] = []
        for entry in plan.entries:
            if isinstance(entry, Resource):
                resources.append(entry)
            elif entry.road == "repeat":
                resources += [structs.replace(each, name=entry.name) for each in resources[-1:]]
            elif entry.road == "raw":
                resources += self._texture(entry, [entry.data or b""])
            else:
                product = next(self._products)
                if product.notes:
                    where = (
                        entry.origin if entry.road == "wolf" else entry.origin.naming(entry.name)
                    )
                    self._mod.diagnostics += [each.at(where) for each in product.notes]
                if entry.road in ("texture", "wolf"):
                    resources += self._several(entry, product.lumps)
                elif product.lumps:
                    resources.append(
                        Resource(entry.kind, entry.name, product.lumps[0].data, entry.origin)
                    )
        return resources

    def _several(self, item: Item, lumps: Sequence[Lump]) -> list[Resource]:
        if item.road == "texture":
            return self._texture(item, [lump.data for lump in lumps]) if lumps else []
        maps, _ = classify(lumps, item.origin.file)
        return [structs.replace(each, options=item.options) for each in maps]

    def _texture(self, item: Item, strips: Sequence[bytes]) -> list[Resource]:
        """One texture from patches side by side; or an image in the range that ZDoom draws from."""
        if signature(strips[0]) in ("png", "jpeg") or item.options.format == "keep":
            return [Resource("lumps", item.name, strips[0], item.origin, "TX")]
        patches, placements = [], []
        x = height = 0
        for data in strips:
            if not (header := picture_header(data)):
                self._mod.diagnostics.append(_not_a_picture(item))
                return []
            name = self._patch_name(item.name, data)
            patches.append(Resource("patches", name, data, item.origin))
            placements.append(Placement(name, x, 0))
            x, height = x + header.width, header.height
        texture = Texture(item.name, x, height, tuple(placements))
        return [Resource("textures", item.name, b"", item.origin, texture=texture), *patches]

    def _patch_name(self, texture: str, data: bytes) -> str:
        if not self._taken:
            entries = [each for plan in self._plans for each in plan.entries]
            self._taken = {each.name for each in entries}.union(
                *self._mod.base.values(),
                *(patches_of(x) for x in entries if isinstance(x, Resource)),
            )
        self._taken.add(name := fresh_name(texture, data, lambda name: name not in self._taken))
        return name


def _not_a_picture(item: Item) -> Diagnostic:
    why = "a .lmp among the textures must be a Doom picture, or a table such as TEXTURE1"
    return error("bad-file", "this is not a picture", item.origin, why=why, fix="move it to lumps/")
