"""A source's `only` and `exclude`."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from msgspec import structs

from wadpipe.engine.animations import SURFACES
from wadpipe.engine.lumps import TABLES
from wadpipe.formats.names import name_from_stem
from wadpipe.merging.animations import seen_by, without_rows_for
from wadpipe.merging.equality import patches_of, same
from wadpipe.merging.renaming import rename_layer
from wadpipe.model.diagnostic import Diagnostic, error, warning
from wadpipe.model.fresh import fresh_name
from wadpipe.model.hints import suggestion
from wadpipe.model.mod import Layer, Mod, with_partners
from wadpipe.model.recipe import Word
from wadpipe.model.resource import KIND_FOLDERS, KINDS, LOOSE, Kind, Resource

_REASON = "left out by `only` or `exclude`"


def split_kind(text: str) -> tuple[Kind | None, str]:
    """`kind`, `kind/NAME` or `NAME`, as (kind, name); a kind alone has an empty name."""
    head, name = re.split(r"[/\\]", text + "/", maxsplit=1)
    if kind := KIND_FOLDERS.get(head.lower()):
        return kind, name_from_stem(name.rstrip("/"))
    return None, name_from_stem(text)


def kind_of(resource: Resource) -> Kind:
    """The kind as an author thinks of it."""
    return "textures" if resource.range == "TX" else resource.kind


class Patterns:
    """Kinds, names, `kind/NAME` and globs. It remembers which of them ever matched."""

    def __init__(self, words: Iterable[Word]) -> None:
        self.kinds: set[Kind] = set()
        self._named: list[tuple[Word, Kind | None]] = []
        self._exact: dict[str, list[tuple[Word, Kind | None]]] = {}
        self._globs: list[tuple[Word, Kind | None, re.Pattern[str]]] = []
        self._used: set[Word] = set()
        for word in words:
            kind, name = split_kind(word.text)
            if kind and not name:
                self.kinds.add(kind)
                continue
            self._named.append((word, kind))
            if "*" in name or "?" in name:
                glob = re.sub(r"(\\\*)+", ".*", re.escape(name)).replace(r"\?", ".")
                self._globs.append((word, kind, re.compile(glob, re.DOTALL)))
            else:
                self._exact.setdefault(name, []).append((word, kind))

    def __bool__(self) -> bool:
        return bool(self.kinds or self._named)

    def match(self, kind: Kind, name: str) -> bool:
        hits = [w for w, only, glob in self._globs if only in (None, kind) and glob.fullmatch(name)]
        hits += [word for word, only in self._exact.get(name, ()) if only in (None, kind)]
        self._used.update(hits)
        return bool(hits) or kind in self.kinds

    def could_match(self, kind: Kind) -> bool:
        return kind in self.kinds or any(only in (None, kind) for _, only in self._named)

    def unused(self) -> list[Word]:
        return [word for word, _ in self._named if word not in self._used]


class Selection:
    def __init__(
        self, only: Sequence[Word], exclude: Sequence[Word], kinds: Sequence[Word]
    ) -> None:
        """`kinds` is --only, which narrows the source's own `only`."""
        self._onlys = [each for each in (Patterns(only), Patterns(kinds)) if each]
        self._exclude = Patterns(exclude)
        self._is_idle = not self._onlys and not self._exclude

    def wants(self, kind: Kind, name: str) -> bool:
        return not self._exclude.match(kind, name) and all(x.match(kind, name) for x in self._onlys)

    def rules_out(self, kind: Kind, name: str | None) -> bool:
        """Whether a file need not even be read. `name` is None if only reading it would tell."""
        if self._is_idle:
            return False
        if self._exclude.match(kind, name) if name else kind in self._exclude.kinds:
            return True
        needs: list[Kind] = [kind]
        if name in TABLES:
            needs += ["textures", "flats"] if name == "ANIMATED" else ["textures"]
        elif kind in ("patches", "sprites", "graphics"):
            needs.append("textures")
        return not all(any(map(only.could_match, needs)) for only in self._onlys)

    def apply(self, layer: Layer, mod: Mod, new_names: Mapping[str, str]) -> Layer:
        if self._is_idle:
            return layer
        present = {each.name for each in layer.resources}
        # `only` may also call a resource by the name that `rename` is about to give it.
        aliases = {old: new for old, new in new_names.items() if new not in present}
        chosen = {
            (kind_of(each), each.name)
            for each in layer.resources
            if self.wants(kind_of(each), each.name)
            or (each.name in aliases and self.wants(kind_of(each), aliases[each.name]))
        }
        layer = self._without_tables(layer, mod)
        resources, lent = self._with_needs(layer, mod, chosen)
        kept = {(each.kind, each.name) for each in [*resources, *lent]}
        gone = [each for each in layer.resources if (each.kind, each.name) not in kept]
        for each in gone:
            if each.name not in TABLES:
                mod.drop(each, _REASON)
        mod.diagnostics += self._misses(present)
        first = next((each for each in layer.resources if each.texture), None)
        starts_table = (
            layer.starts_table and first is not None and first.table == 1 and first not in gone
        )
        layer = without_rows_for(layer, {(each.kind, each.name) for each in gone})
        layer = structs.replace(layer, resources=resources, starts_table=starts_table)
        return _with_private_patches(layer, lent, mod)

    def _without_tables(self, layer: Layer, mod: Mod) -> Layer:
        """Excluding a table excludes its rows."""
        barred = {
            name for name in TABLES & layer.of(LOOSE).keys() if self._exclude.match("lumps", name)
        }
        resources = []
        for each in layer.resources:
            if each.texture and f"TEXTURE{each.table}" in barred:
                mod.drop(each, _REASON)
            else:
                resources.append(each)
        return structs.replace(
            layer,
            resources=resources,
            animations=() if "ANIMATED" in barred else layer.animations,
            switches=() if "SWITCHES" in barred else layer.switches,
        )

    def _with_needs(
        self, layer: Layer, mod: Mod, chosen: set[tuple[Kind, str]]
    ) -> tuple[list[Resource], list[Resource]]:
        """Animations and switches come whole, and textures bring their patches.

        The second list is the sprites and graphics that are wanted only as patches.
        """
        motion = seen_by(layer, mod.motion)
        for surface in SURFACES:
            names = with_partners(
                (n for kind, n in chosen if kind == surface), motion.groups(surface)
            )
            chosen |= {(surface, name) for name in names if not self._exclude.match(surface, name)}
        textures = (each for each in layer.resources if (each.kind, each.name) in chosen)
        needed = {name for each in textures for name in patches_of(each)}
        needed = {name for name in needed if not self._exclude.match("patches", name)}
        chosen |= {("patches", name) for name in needed}
        resources = [each for each in layer.resources if (kind_of(each), each.name) in chosen]
        needed -= {
            each.name for each in resources if each.kind in ("patches", "sprites", "graphics")
        }
        lent = [
            x for x in layer.resources if x.name in needed and x.kind in ("sprites", "graphics")
        ]
        return resources, lent

    def _misses(self, names: Collection[str]) -> Iterable[Diagnostic]:
        why = "the source has no kind or resource of that name"
        checks = [
            *((error, "only", each) for each in self._onlys),
            (warning, "exclude", self._exclude),
        ]
        for report, key, patterns in checks:
            for word in patterns.unused():
                fix = suggestion(word.text.rpartition("/")[2], [*KINDS, *sorted(names)])
                what = f"`{key}` has `{word.text}`, which matches nothing"
                yield report("no-match", what, word.origin, why=why, fix=fix)


def _with_private_patches(layer: Layer, lent: Sequence[Resource], mod: Mod) -> Layer:
    """Under its own name, a sprite that came along as a patch would take over the game's sprite."""
    taken = {each.name for each in layer.resources}.union(*mod.base.values())
    patches, names = [], {}
    for each in lent:
        original = mod.original(each.space).get(each.name)
        if not (original and same(each, original)):
            patches.append(structs.replace(each, kind="patches"))
            names[each.name] = fresh_name(each.name, each.data, lambda name: name not in taken)
    layer = structs.replace(layer, resources=[*layer.resources, *patches])
    return rename_layer(layer, {LOOSE: names}, mod, "it is wanted only as a wall patch")
