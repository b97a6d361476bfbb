"""Convert what the plan lists, and assemble each source's layer of resources."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from msgspec import structs

from wadpipe.convert.importers import Importer, stored
from wadpipe.engine.limits import MAX_MEDIA_BYTES
from wadpipe.engine.slots import parse_slot
from wadpipe.engine.targets import VANILLA, Target
from wadpipe.formats.sniff import picture_header, signature
from wadpipe.formats.textures import Placement, Texture
from wadpipe.formats.wad import Lump, Wad
from wadpipe.linking.draft import Layer
from wadpipe.loaded.archive import Archive
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, WadpipeError, error
from wadpipe.model.fresh import fresh_name
from wadpipe.model.options import Product
from wadpipe.model.recipe import Recipe, Source
from wadpipe.model.resource import LOOSE, Resource, named, patches_of
from wadpipe.pipeline.build.frames import align_frames
from wadpipe.pipeline.build.jobs import Converter
from wadpipe.pipeline.build.plan import BuildPlan
from wadpipe.sources.editing import adjusted
from wadpipe.sources.inputs import Inputs
from wadpipe.sources.items import Item, split_suffix
from wadpipe.sources.planning import SourcePlan, made_twice


def load_layers(plan: BuildPlan, converter: Converter) -> tuple[list[Layer], list[Diagnostic]]:
    products = align_frames(plan.jobs, converter.run(plan.jobs, plan.palette))
    target = plan.recipe.target or VANILLA
    maker = _LayerMaker(plan.sources, products, plan.base, converter.inputs, target)
    # Levels that come from one WAD share its entries.
    distinct = {(id(each.entries), each.source.remap): each for each in plan.sources}
    loaded = {key: _loaded(each, maker, plan) for key, each in distinct.items()}
    layers = [
        Layer(
            each.name,
            loaded[id(each.entries), each.source.remap],
            packed=each.source.wad is not None and not each.keeps_paths,
            is_archive=each.source.wad is not None,
            is_deutex=each.source.deutex,
            prune=_is_pruned(each.source, plan.recipe),
            selection=each.selection,
            rename=each.source.rename,
            part=each.source.part,
        )
        for each in plan.sources
    ]
    return layers, maker.diagnostics


def _is_pruned(source: Source, recipe: Recipe) -> bool:
    return not source.part and bool(recipe.prune if source.prune is None else source.prune)


def _loaded(each: SourcePlan, maker: "_LayerMaker", plan: BuildPlan) -> list[Resource]:
    """An entry is remapped only from a palette of its own, which it keeps for its warning."""
    resources, is_entry = maker.resources(each), each.source.part is not None
    if not each.source.remap or (is_entry and all(x.name != "PLAYPAL" for x in resources)):
        return resources
    from wadpipe.transforms.remap import remap

    resources, found = remap(resources, plan.palette, plan.base)
    maker.diagnostics += found
    left_out = () if is_entry else ("PLAYPAL", "COLORMAP")
    return [x for x in resources if x.space != LOOSE or x.name not in left_out]


class _LayerMaker:
    """Puts each product where its file stood."""

    def __init__(
        self,
        plans: Sequence[SourcePlan],
        products: Mapping[Item, Product],
        base: Archive | None,
        inputs: Inputs,
        target: Target,
    ) -> None:
        self._target = target
        self._inputs = inputs
        self._plans = plans
        self._products = products
        self._failed = {item for item, product in products.items() if not product.lumps}
        self._base = base
        self.diagnostics: list[Diagnostic] = []
        self._taken: set[str] = set()

    def resources(self, plan: SourcePlan) -> list[Resource]:
        resources: list[Resource] = []
        for entry in plan.entries:
            if isinstance(entry, Item) and entry in self._failed and not entry.cell:
                entry = self._misnamed(entry)
            if isinstance(entry, Resource):
                resources.append(entry)
                continue
            assert entry.importer
            makes, lumps = entry.importer.makes, self._lumps(entry, entry.importer)
            if makes == "copy":
                resources += [structs.replace(each, name=entry.name) for each in resources[-1:]]
            elif makes == "maps":
                resources += self._levels(entry, lumps, [*plan.entries, *resources])
            elif makes == "lumps":
                resources += [Resource("lumps", x.name, x.data, entry.origin) for x in lumps]
            elif makes == "texture" and lumps:
                resources += self._texture(entry, [lump.data for lump in lumps], plan.keeps_paths)
            elif lumps:
                data, prefix = lumps[0].data, entry.options.range or ""
                made = entry.kind, entry.name, data, entry.origin, prefix
                resource = Resource(*made, converted=data != entry.data, path=entry.path)
                resources.append(_marked(resource, entry))
        return resources

    def _misnamed(self, item: Item) -> Resource | Item:
        """A file that could not be converted may be a lump already, such as a DMX sound in a .wav.

        Asking only now spares every other build from reading its files twice.
        """
        from wadpipe.sources.content import is_lump_of

        with suppress(WadpipeError):
            data = item.data or self._inputs.read(item.origin.file, MAX_MEDIA_BYTES)
            if not item.options.edits and is_lump_of(
                item.kind, data, split_suffix(item.origin.file)[1]
            ):
                if item.kind == "textures":
                    return structs.replace(item, importer=stored(item.kind), data=data)
                return adjusted(Resource(item.kind, item.name, data, item.origin), item.options)
        return item

    def _lumps(self, item: Item, importer: Importer) -> Sequence[Lump]:
        if not importer.function:
            return [Lump("", item.data or b"")]
        product = self._products[item]
        if product.notes:
            where = item.origin if importer.holds_many else item.origin.naming(item.name)
            self.diagnostics += [each.at(where) for each in product.notes]
        return product.lumps

    def _levels(
        self, item: Item, lumps: Sequence[Lump], others: Sequence[Resource | Item]
    ) -> list[Resource]:
        """Wolfenstein levels take the slots from MAP01 on, or the one that their file names."""
        maps = Archive.of(Wad(tuple(lumps)), item.origin.file).resources
        if len(maps) == 1 and (item.is_named or parse_slot(item.name)):
            maps = [named(maps[0], item.name)]
        taken = {x.name: x.origin for x in others if isinstance(x, Resource) and x.kind == "maps"}
        self.diagnostics += [
            made_twice(x.name, taken[x.name], x.origin) for x in maps if x.name in taken
        ]
        return [structs.replace(each, options=item.options) for each in maps]

    def _texture(self, item: Item, strips: Sequence[bytes], keeps_paths: bool) -> list[Resource]:
        """One texture from patches side by side; or an image in the range that ZDoom draws from."""
        is_image = signature(strips[0]) in ("png", "jpeg") or item.options.format == "keep"
        # A table would need the IWAD, where the file in a PK3's textures/ needs nothing.
        # An animation cannot span the two, and only some of a file's frames may be in the palette.
        may_be_loose = self._target.image_files and item.options.format is None
        if is_image or (may_be_loose and (keeps_paths or item.cell)):
            return [_marked(Resource("lumps", item.name, strips[0], item.origin, "TX"), item)]
        patches, placements = [], []
        x = height = 0
        converted = bool(item.importer and item.importer.function)
        for data in strips:
            if not (header := picture_header(data)):
                self.diagnostics.append(_not_a_picture(item))
                return []
            name = self._patch_name(item.name, data)
            patch = Resource("patches", name, data, item.origin, converted=converted, is_spare=True)
            patches.append(patch)
            placements.append(Placement(name, x, 0))
            x, height = x + header.width, header.height
        texture = Texture(item.name, x, height, tuple(placements))
        wall = Resource("textures", item.name, b"", item.origin, texture=texture)
        return [_marked(wall, item), *patches]

    def _patch_name(self, texture: str, data: bytes) -> str:
        if not self._taken:
            entries, base = [each for plan in self._plans for each in plan.entries], self._base
            self._taken = {each.name for each in entries}.union(
                *(([x.name for x in base.resources], base.textures.numbers) if base else ()),
                *(patches_of(x) for x in entries if isinstance(x, Resource)),
            )
        self._taken.add(name := fresh_name(texture, data, lambda name: name not in self._taken))
        return name


def _marked(resource: Resource, item: Item) -> Resource:
    if not item.is_frame:
        return resource
    return structs.replace(resource, is_frame=True, is_spare=item.is_spare, repeats=item.repeats)


def _not_a_picture(item: Item) -> Diagnostic:
    why = "a .lmp among the textures must be a Doom picture, or a table such as TEXTURE1"
    return error(
        rules.BAD_FILE, "this is not a picture", item.origin, why=why, fix="move it to lumps/"
    )
