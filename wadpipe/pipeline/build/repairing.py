"""Mend what the checks find, a kind at a time, and check again after each change.

One repair can call for another: a flattened texture that is short shows junk where the composite
did not. One can also clear the way for another, as when a copy takes over the wall that kept a
texture from being widened. So the textures are gone over until nothing changes.
"""

from collections.abc import Callable, Collection

from wadpipe.checks.checked import CheckedMod
from wadpipe.checks.rules.maps.faces import faces_of
from wadpipe.checks.run import run_checks
from wadpipe.formats.picture.posts import Fault, find_faults
from wadpipe.formats.sniff import picture_size
from wadpipe.loaded.archive import Archive
from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic
from wadpipe.model.directory import Directory
from wadpipe.model.grouping import grouped
from wadpipe.model.mod import Mod
from wadpipe.model.repairs import mended_by
from wadpipe.model.resource import LOOSE, Resource
from wadpipe.model.rules import RULES, Rule
from wadpipe.transforms.repair import maps, pictures, textures
from wadpipe.transforms.repair.mender import BeyondRepair, Mender

LayOut = Callable[[Mod], Directory]
_MOST_ROUNDS = 8  # a guard; two or three are enough


def repair(mod: Mod, asked: Collection[str], base: Archive | None, lay_out: LayOut) -> Mender:
    repairs = _Repairs(mod, {RULES[name] for name in asked}, base, lay_out)
    repairs.maps()
    repairs.pictures()
    repairs.walls()
    for resource, rule, why in repairs.refusals:
        repairs.mender.failed(resource, rule, why)
    return repairs.mender


class _Repairs:
    def __init__(
        self, mod: Mod, asked: Collection[Rule], base: Archive | None, lay_out: LayOut
    ) -> None:
        self._asked, self._base, self._lay_out = asked, base.directory if base else None, lay_out
        self._mod, self._directory = mod, lay_out(mod)
        self._findings: list[Diagnostic] | None = None
        self.refusals: list[tuple[Resource, Rule, str]] = []  # with the rule, and why
        self.mender = Mender(mod, Archive([self._directory], base, replaces_base=True).palette)

    def maps(self) -> None:
        found = self._found(*mended_by("nodes", "blockmap"))
        by_place = grouped((each.place, RULES[each.rule]) for each in found)
        mod = self.mender.mod
        for level in () if mod.target.builds_nodes else mod.own("maps").values():
            faults = list(by_place.get(level.origin.of_lump(level.name), ()))
            if maps.has_stale_blockmap(level):
                faults.append(rules.BAD_BLOCKMAP)
            if faults := [rule for rule in dict.fromkeys(faults) if rule in self._asked]:
                self._attempt(level, faults[0], maps.rebuild, level, faults)

    def pictures(self) -> None:
        mod = self.mender.mod
        if mod.target.tall_pictures or rules.TALL_PICTURE not in self._asked:
            return
        named = self._subjects(rules.TALL_PICTURE)
        for each in [*mod.own("sprites").values(), *mod.own(LOOSE).values()]:
            # The checks do not look inside what wadpipe has just converted.
            is_fresh = each.converted and (picture_size(each.data) or (0, 0))[1] > 255
            if each.name in named or (is_fresh and find_faults([each.data])[0] & Fault.RELATIVE):
                self._attempt(each, rules.TALL_PICTURE, pictures.repack, each)

    def walls(self) -> None:
        mender, earlier = self.mender, len(self.refusals)
        for _ in range(_MOST_ROUNDS):
            del self.refusals[earlier:]  # each is about to be tried again
            before = mender.mod
            self.flatten()
            self.widen()
            self.tile()
            if mender.mod is before:
                break

    def flatten(self) -> None:
        done = set()
        for name, rule in self._subjects(*mended_by("flatten")).items():
            # Medusa is seen only in the frame that a map names, but strikes in all of them.
            frames = self.mender.with_partners([name])
            for each in frames if rule is rules.MEDUSA else frames[:1]:
                is_at_fault = each.name == name or (each.texture and len(each.texture.patches) > 1)
                if is_at_fault and each.name not in done:
                    done.add(each.name)
                    self._attempt(each, rule, textures.flatten, each, rule)

    def widen(self) -> None:
        names = self._subjects(rules.TEXTURE_WIDTH)
        faces = self._faces(names)
        for group in filter(None, (self.mender.with_partners([name]) for name in names)):
            uses = [face for each in group for face in faces.get(each.name, ())]
            self._attempt(group[0], rules.TEXTURE_WIDTH, textures.widen, group[0], uses)

    def tile(self) -> None:
        redrawn = {row.name for row in self.mender.mended if row.kind == "textures"}
        found = (x for x in self._checked() if x.rule == rules.TUTTI_FRUTTI.name)
        asked = rules.TUTTI_FRUTTI in self._asked
        names = [x for each in found for x in each.subjects if asked or x in redrawn]
        faces, done = self._faces(names), set[str]()
        for name in names:
            if name not in done and (group := self.mender.with_partners([name])):
                done.update(each.name for each in group)
                self._attempt(group[0], rules.TUTTI_FRUTTI, textures.tile, name, faces)

    def _attempt(
        self, resource: Resource, rule: Rule, step: Callable[..., None], *arguments: object
    ) -> None:
        """A repair that fails half way leaves nothing of itself."""
        mender = self.mender
        mod, count = mender.mod, len(mender.mended)
        try:
            step(mender, *arguments)
        except BeyondRepair as cause:
            mender.undo(mod, count)
            self.refusals.append((resource, rule, str(cause)))

    def _checked(self) -> list[Diagnostic]:
        if self._mod is not self.mender.mod:
            self._mod, self._findings = self.mender.mod, None
            self._directory = self._lay_out(self._mod)
        if self._findings is None:
            self._findings = run_checks([self._directory], self._base, self._mod.target, built=True)
        return self._findings

    def _found(self, *faults: Rule) -> list[Diagnostic]:
        wanted = {rule.name for rule in faults if rule in self._asked}
        return [each for each in self._checked() if each.rule in wanted] if wanted else []

    def _subjects(self, *faults: Rule) -> dict[str, Rule]:
        """Each name at fault, with one of the rules that it breaks."""
        return {name: RULES[each.rule] for each in self._found(*faults) for name in each.subjects}

    def _faces(self, names: Collection[str]) -> textures.Faces:
        if not names:
            return {}
        checked = CheckedMod([self._directory], self._base, self._mod.target, built=True)
        return faces_of(checked, {each.name for each in self.mender.with_partners(names)})
