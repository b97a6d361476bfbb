"""Work out each file's options: the source's, then each matching glob's, then its own."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import structs

from wadpipe.model import rules
from wadpipe.model.diagnostic import Diagnostic, Origin, error, warning
from wadpipe.model.grouping import grouped
from wadpipe.model.options import NO_OPTIONS, Options
from wadpipe.model.recipe import Source
from wadpipe.sources.inputs import fold, is_glob, wildcard

Keys = tuple[str, ...]


def _given(options: Options) -> dict[str, object]:
    return {key: value for key, value in structs.asdict(options).items() if value is not None}


def _spelled(lump: str) -> str:
    """As a file's name has it, since a backslash in a glob is a slash."""
    return fold(lump).replace("\\", "^")


class _Index:
    """Globs, each filed under its rarest run of plain text, so that a file tries few of them."""

    def __init__(self, globs: Sequence[str]) -> None:
        self._globs = [fold(x.replace("\\", "/")).strip("/").removeprefix("./") for x in globs]
        runs = [re.findall(r"[^*?/]+", glob) or [""] for glob in self._globs]
        counts = Counter(run for each in runs for run in each)
        self._by_run: dict[str, list[int]] = {}
        for at, each in enumerate(runs):
            self._by_run.setdefault(min(each, key=counts.__getitem__), []).append(at)
        self._by_text = grouped((glob, at) for at, glob in enumerate(self._globs))
        self._sizes = set(map(len, self._by_run))
        self._wild = {at: wildcard(x) for at, x in enumerate(self._globs) if is_glob(x)}

    def hits(self, label: str, lump: str) -> tuple[int, ...]:
        """A glob may match the path, a folder above it, the bare file name, or kind/NAME."""
        parts = fold(label).split("/")
        spellings = [
            *("/".join(parts[: n + 1]) for n in range(len(parts))),
            parts[-1],
            _spelled(lump),
        ]
        text = "/".join([*parts, _spelled(lump)])
        runs = {text[at : at + size] for size in self._sizes for at in range(len(text) - size + 1)}
        likely = sorted(at for run in self._by_run.keys() & runs for at in self._by_run[run])
        return tuple(at for at in likely if self._matches(at, spellings))

    def naming(self, lump: str) -> list[int]:
        """The globs that are just this kind/NAME."""
        return self._by_text.get(_spelled(lump), [])

    def _matches(self, at: int, spellings: list[str]) -> bool:
        wild = self._wild.get(at)
        return any(map(wild.fullmatch, spellings)) if wild else self._globs[at] in spellings


class OptionRules:
    def __init__(self, source: Source) -> None:
        self._globs = source.options_by_glob
        self._index = _Index([word.text for word, _ in self._globs])
        self._source = source
        self._matched: set[int] = set()
        self._used: set[tuple[int, str]] = set()  # (glob, or -1 for the source; key)
        self._shared: dict[tuple[Keys, tuple[int, ...]], Options] = {}
        self._misplaced: list[Diagnostic] = []
        self._fits: set[bool] = set()  # for the files with `fit`, whether they have a `size`
        self.is_empty = source.options == NO_OPTIONS and not self._globs

    def options(self, use: Keys, label: str, lump: str, own: Options, origin: Origin) -> Options:
        """`use` has the options that apply, and `lump` is `kind/NAME`."""
        if not self._source.deutex and own != NO_OPTIONS:
            own = self._own(own, use, origin)
        if self.is_empty:
            return self._with_fit_noted(own)
        hits = self._index.hits(label, lump)
        if (use, hits) not in self._shared:
            self._matched.update(hits)
            shared = NO_OPTIONS
            for at in (-1, *hits):
                fitting = _fitting(self._source.options if at < 0 else self._globs[at][1], use)
                self._used.update((at, key) for key in fitting)
                shared = shared.overlaid(structs.replace(NO_OPTIONS, **fitting))
            self._shared[use, hits] = shared
        return self._with_fit_noted(self._shared[use, hits].overlaid(own))

    def _with_fit_noted(self, options: Options) -> Options:
        if options.fit:
            self._fits.add(options.size is not None)
        return options

    def by_name(self, use: Keys, lump: str) -> Options:
        """Those given for this very lump, which are more particular than its whole sheet's."""
        options = NO_OPTIONS
        for at in self._index.naming(lump):
            fitting = _fitting(self._globs[at][1], use)
            options = options.overlaid(structs.replace(NO_OPTIONS, **fitting))
        return options

    def _own(self, options: Options, use: Keys, origin: Origin) -> Options:
        fitting = _fitting(options, use)
        self._misplaced += [_idle(key, origin) for key in _given(options) if key not in fitting]
        return structs.replace(NO_OPTIONS, **fitting)

    def findings(self) -> Iterator[Diagnostic]:
        yield from self._misplaced
        if self._fits == {False}:
            what, why = "`fit` has no effect here", "it says how a picture gets its `size`"
            fix = "give a `size` too, or remove it"
            yield warning(rules.UNUSED_OPTION, what, self._source.origin, why=why, fix=fix)
        chosen = [(self._source.origin, self._source.options)]
        chosen += [(word.origin, options) for word, options in self._globs]
        for at, (origin, options) in enumerate(chosen, -1):
            if at >= 0 and at not in self._matched:
                yield error(
                    rules.NO_MATCH,
                    f"`options` has `{self._globs[at][0].text}`, which matches nothing",
                    origin,
                    why="the files that it was meant for would be converted without these options",
                    fix="correct the glob; it is relative to the source, as in `sprites/troo*`. "
                    "If its file has been deleted, remove the line",
                    subjects=(self._globs[at][0].text,),
                )
            else:
                yield from (
                    _idle(key, origin) for key in _given(options) if (at, key) not in self._used
                )


def _fitting(options: Options, use: Keys) -> dict[str, object]:
    fitting = {key: value for key, value in _given(options).items() if key in use}
    if "nodes" not in use and options.format in ("hexen", "udmf"):
        fitting.pop("format", None)
    return fitting


def _idle(key: str, origin: Origin) -> Diagnostic:
    return warning(
        rules.UNUSED_OPTION,
        f"`{key}` has no effect here",
        origin,
        why="it is not an option for these kinds of file, or they are lumps already",
        fix="move it to the files that it is meant for, or remove it",
    )
