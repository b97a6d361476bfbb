"""Keep every PK3's README, licence and credits. They are for people, so none replaces another."""

import re
from collections.abc import Sequence

from msgspec import structs

from wadpipe.formats.pk3.paths import free_path, path_key
from wadpipe.merging.draft import Draft, Layer
from wadpipe.model.report import Renamed
from wadpipe.model.resource import Resource, as_file

_DOCUMENT = re.compile(
    r"(read[-_ ]?me|licen[cs]e|copying|credits|authors|changelog)([-_ ][^./]*)?(\.txt|\.md)?"
)


def with_every_document(layers: Sequence[Layer], mod: Draft) -> list[Layer]:
    taken = {path_key(each.path) for layer in layers for each in layer.resources}
    earlier: dict[str, bytes] = {}

    def kept(x: Resource, source: str) -> Resource:
        if not _DOCUMENT.fullmatch(key := path_key(x.path)) or x.kind != "lumps":
            return x
        if earlier.setdefault(key, x.data) == x.data:
            return as_file(x)
        taken.add(path_key(path := free_path(x.path, taken)))
        why = "an earlier source has that path"
        mod.report.renamed.append(Renamed(x.kind, x.path, path, source, why))
        return as_file(x, path)

    return [structs.replace(x, resources=[kept(y, x.name) for y in x.resources]) for x in layers]
