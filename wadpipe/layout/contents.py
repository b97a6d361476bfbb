"""What the output holds and in which order, whatever its container."""

from collections.abc import Sequence
from typing import NamedTuple

from wadpipe.engine.lumps import TABLES
from wadpipe.engine.sprites import BASIC_SPRITES
from wadpipe.layout.ordering import Order, gathered, in_order
from wadpipe.layout.tables import table_lumps
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, error
from wadpipe.model.mod import Mod, with_partners
from wadpipe.model.recipe import Recipe
from wadpipe.model.report import Explained
from wadpipe.model.resource import LOOSE, SPACES, TEXTURE_IMAGES, Kind, Resource


class Section(NamedTuple):
    """Resources that stay together: between a WAD's markers, or in an archive's folder."""

    kind: Kind  # "lumps" stands for sounds, music and graphics too
    resources: Sequence[Resource]
    range: str = ""


class Contents:
    """The mod's resources in DeuTex's order, with its tables, and completed from the IWAD."""

    def __init__(self, mod: Mod, recipe: Recipe) -> None:
        self._mod, self._origin = mod, Origin(recipe.file)
        plays_as_is = mod.whole_game or bool(recipe.iwad and not mod.target.joins_ranges)
        # Whether its sprites and flats replace the game's, rather than add to them.
        self.complete = recipe.ranges == "complete" if recipe.ranges else plays_as_is
        self.diagnostics: list[Diagnostic] = []
        self.borrowed: list[Explained] = []
        loose = self._loose()
        # In the order of their markers' names.
        ranges = sorted({*mod.base, *mod.spaces} - {*SPACES.values()}, key=lambda x: f"{x}_")
        sections = [
            Section("maps", in_order(mod.shipped("maps"))),
            Section("lumps", [each for each in loose if each.kind != "patches"]),
            Section("colormaps", in_order(mod.shipped("colormaps"))),
            *(Section("lumps", self._range(each), each) for each in ranges),
            Section("sprites", self._sprites()),
            Section("patches", [each for each in loose if each.kind == "patches"]),
            Section("flats", self._flats()),
        ]
        self.sections = [each for each in sections if each.resources]
        if self.complete and not mod.whole_game and not mod.iwad:
            self._insist_on_whole_sets()

    def _loose(self) -> list[Resource]:
        """Tables take the place that their lumps had, or else follow the other data lumps."""
        mod = self._mod
        tables = table_lumps(mod, self._origin, self.diagnostics)
        if mod.whole_game:
            tables = {n: x for n, x in mod.original(LOOSE).items() if n in TABLES} | tables
        loose = mod.shipped(LOOSE).items()
        placed = {k: tables.get(k, x) for k, x in loose if x.name not in TABLES or k in tables}
        lumps = in_order(placed)
        media = (at for at, x in enumerate(lumps) if x.kind not in ("lumps", "patches"))
        at = next(media, len(lumps))
        lumps[at:at] = [each for name, each in tables.items() if name not in placed]
        return lumps

    def _range(self, name: str) -> list[Resource]:
        resources = self._mod.shipped(name)
        if name == TEXTURE_IMAGES:
            cycles = self._mod.animations.frames("textures")
            whole = [frames for frames in cycles if resources.keys() >= set(frames)]
            resources = gathered(resources, whole, self.diagnostics)
        return in_order(resources)

    def _sprites(self) -> list[Resource]:
        mod, own = self._mod, dict(self._mod.own("sprites"))
        if self.complete and (own or mod.whole_game):
            stock = mod.original("sprites").values()
            kept = [own.pop(x.name, None) if x.name in mod.replaced_sprites else x for x in stock]
            return [*filter(None, kept), *own.values()]
        if mod.target.completes_frames:  # these ports finish a half-replaced frame from the IWAD
            return [each for each in own.values() if each.name not in mod.lent_sprites]
        lent = [each for each in own.values() if each.name in mod.lent_sprites]
        self._borrowing(lent, "it finishes a half-replaced sprite frame")
        return list(own.values())

    def _flats(self) -> list[Resource]:
        mod, flats = self._mod, self._mod.whole("flats")
        stock_order, cycles = Order(mod.original("flats")), mod.animations.frames("flats")
        # The engine finds a cycle's ends by name and plays what lies between, so a cycle with one
        # changed frame has to be in the mod whole.
        reordered = (name for run in cycles if not stock_order.holds(run) for name in run)
        touched = [*mod.own("flats"), *reordered]
        if not self.complete:
            needed = set(with_partners(touched, mod.animations.groups("flats")))
            flats = {key: each for key, each in flats.items() if key in needed}
        elif not touched and not mod.whole_game:
            return []
        ordered = in_order(gathered(flats, cycles, self.diagnostics))
        return ordered if self.complete else self._borrowing(ordered, "it finishes an animation")

    def _borrowing(self, resources: list[Resource], reason: str) -> list[Resource]:
        stock = (each for each in resources if each.origin.file == self._mod.iwad)
        self.borrowed += [Explained(x.kind, x.name, x.origin, reason) for x in stock]
        return resources

    def _insist_on_whole_sets(self) -> None:
        """With no IWAD to complete them, the sources must hold a whole game's sprites and flats."""
        prefixes, flats = {name[:4] for name in self._mod.own("sprites")}, self._mod.own("flats")
        lacks_sprites = prefixes and not prefixes >= BASIC_SPRITES
        if lacks_sprites or (flats and self._mod.game.sky_flat not in flats):
            what = "`ranges: complete` needs the base game's sprites and flats"
            why = "a complete range replaces the game's, so what it lacks would vanish"
            fix = "name the base game with `iwad` or --iwad, or use `ranges: partial`"
            self.diagnostics.append(error(rules.NEEDS_IWAD, what, self._origin, why=why, fix=fix))
