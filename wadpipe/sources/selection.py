"""Which resources a source's `only` and `exclude` ask for."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from wadpipe.engine.lumps import TABLES
from wadpipe.formats.names import name_from_stem
from wadpipe.model.recipe import Word
from wadpipe.model.resource import KIND_FOLDERS, Kind
from wadpipe.sources.inputs import fold, is_glob, wildcard


def split_kind(text: str) -> tuple[Kind | None, str]:
    """`kind`, `kind/NAME` or `NAME`, as (kind, name); a kind alone has an empty name."""
    head, name = re.split(r"[/\\]", text + "/", maxsplit=1)
    if kind := KIND_FOLDERS.get(head.lower()):
        return kind, name_from_stem(name.rstrip("/"))
    return None, name_from_stem(text)


class Renames:
    """A source's `rename`. A name that is spelled out beats any glob, and then the first wins."""

    def __init__(self, rename: Iterable[tuple[Word, str]]) -> None:
        self._exact: dict[tuple[Kind | None, str], str] = {}
        # Filed under the letters before their first star, so that a name tries few of them.
        self._globs: dict[str, list[tuple[int, Kind | None, re.Pattern[str], str]]] = {}
        for at, (word, new) in enumerate(rename):
            kind, old = split_kind(word.text)
            if not is_glob(old):
                self._exact.setdefault((kind, old), new)
                continue
            glob = re.sub(r"(\\\*)+", "(.*)", re.escape(old)).replace(r"\?", "(.)")
            row = at, kind, re.compile(glob, re.DOTALL), new
            self._globs.setdefault(re.split(r"[*?]", old)[0], []).append(row)

    def new_name(self, kind: Kind, name: str) -> str | None:
        starred = self.starred(kind, name)
        return starred[1] if starred else self._spelled(kind, name)

    def starred(self, kind: Kind, name: str) -> tuple[int, str] | None:
        """The number of the glob that renames it, and what that makes of it."""
        if name in TABLES or self._spelled(kind, name):
            return None
        likely = (row for end in range(len(name) + 1) for row in self._globs.get(name[:end], ()))
        for at, only, glob, new in sorted(likely):
            if only in (None, kind) and (match := glob.fullmatch(name)):
                return at, _filled(new, match.groups())
        return None

    def _spelled(self, kind: Kind, name: str) -> str | None:
        return self._exact.get((kind, name)) or self._exact.get((None, name))


def _filled(new: str, matched: Iterable[str]) -> str:
    """Each `*` or `?` stands for what the one in the same place in the old name matched."""
    parts = iter(matched)
    return re.sub(r"\*+|\?", lambda _: next(parts, ""), new)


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
            if is_glob(name):
                glob = re.sub(r"(\\\*)+", ".*", re.escape(name)).replace(r"\?", ".")
                self._globs.append((word, kind, re.compile(glob, re.DOTALL)))
            else:
                self._exact.setdefault(name, []).append((word, kind))

    def __bool__(self) -> bool:
        return bool(self.kinds or self._named)

    def match(self, kind: Kind, name: str, path: str = "") -> bool:
        """`path` is a file's in a PK3. A word may match that too, or a folder above it."""
        hits = [w for w, only, glob in self._globs if only in (None, kind) and glob.fullmatch(name)]
        hits += [word for word, only in self._exact.get(name, ()) if only in (None, kind)]
        if path:
            hits += [word for word, glob in self._path_globs if glob.fullmatch(fold(path))]
        self._used.update(hits)
        return bool(hits) or kind in self.kinds

    @cached_property
    def _path_globs(self) -> list[tuple[Word, re.Pattern[str]]]:
        globs = ((word, fold(word.text.replace("\\", "/")).strip("/")) for word, _ in self._named)
        return [(word, wildcard(glob + end)) for word, glob in globs for end in ("", "/**")]

    def could_match(self, kind: Kind) -> bool:
        return kind in self.kinds or any(only in (None, kind) for _, only in self._named)

    def unused(self) -> list[Word]:
        return [word for word, _ in self._named if word not in self._used]


class Selection:
    def __init__(
        self, only: Sequence[Word], exclude: Sequence[Word], kinds: Sequence[Word]
    ) -> None:
        """`kinds` is --only, which narrows the source's own `only`."""
        self.onlys = [each for each in (Patterns(only), Patterns(kinds)) if each]
        self.is_partial = bool(kinds)
        self.exclude = Patterns(exclude)
        self.is_idle = not self.onlys and not self.exclude

    def wants(self, kind: Kind, name: str, path: str = "") -> bool:
        if self.exclude.match(kind, name, path):
            return False
        return all(only.match(kind, name, path) for only in self.onlys)

    def rules_out(self, kind: Kind, name: str | None) -> bool:
        """Whether a file need not even be read. `name` is None if only reading it would tell."""
        if self.is_idle:
            return False
        if self.exclude.match(kind, name) if name else kind in self.exclude.kinds:
            return True
        needs: list[Kind] = [kind]
        if name in TABLES:
            needs += ["textures", "flats"] if name == "ANIMATED" else ["textures"]
        elif kind in ("patches", "sprites", "graphics"):
            needs.append("textures")
        return not all(any(map(only.could_match, needs)) for only in self.onlys)
