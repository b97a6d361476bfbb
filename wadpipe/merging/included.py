"""Set what one source's included files say against the other sources' scripts."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from msgspec import structs

from wadpipe.formats.pk3.paths import split_filter
from wadpipe.merging.draft import Draft, Key, Layer
from wadpipe.merging.parts import as_scripts
from wadpipe.merging.scripts import reconciled
from wadpipe.model.resource import FILES, LOOSE, Resource, script_of


class _Part(NamedTuple):
    source: int
    key: Key  # in the mod
    script: Resource
    is_included: bool

    def now(self, mod: Draft) -> Resource:
        return structs.replace(self.script, data=mod.own(self.key[0])[self.key[1]].data)


def settle_included(layers: Sequence[Layer], mod: Draft) -> None:
    """After placing, which has set the scripts at the top against each other."""
    for a, b in combinations(_parts(layers, mod), 2):
        are_rivals = a.source != b.source and a.script.name == b.script.name
        if are_rivals and (a.is_included or b.is_included):
            syntax = script_of(a.script).syntax
            assert syntax
            settled = reconciled(a.now(mod), b.now(mod), syntax, mod, joins=False)
            for (space, name), script in zip((a.key, b.key), settled, strict=True):
                mod.own(space)[name] = structs.replace(mod.own(space)[name], data=script.data)


def _parts(layers: Sequence[Layer], mod: Draft) -> Iterator[_Part]:
    """Those for one game only are left to the engine, which lets the last win."""
    held = {
        (x.origin, x.name): (space, key)
        for space in (LOOSE, FILES)
        for key, x in mod.own(space).items()
    }
    for at, layer in enumerate(layers):
        for each, script in zip(layer.resources, as_scripts(layer.resources), strict=True):
            syntax, key = script_of(script).syntax, held.get((each.origin, each.name))
            if key and syntax and syntax.facts and not split_filter(each.path)[0]:
                yield _Part(at, key, script, script is not each)
