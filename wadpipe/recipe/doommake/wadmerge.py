"""What a WadMerge script puts into the WADs that it writes. No file is opened."""

import posixpath
import re
import unicodedata
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct, structs

from wadpipe.engine.limits import MAX_MERGE_STEPS
from wadpipe.formats.names import NAME_LENGTH, upper_name
from wadpipe.formats.text import quoted_words
from wadpipe.model import rules
from wadpipe.model.diagnostic import Origin, WadpipeError, error

What = Literal[
    "file", "folder", "wad", "wads", "definitions", "texture folder", "defswani", "decohack",
    "pack", "marker", "date", "unknown",
]  # fmt: skip


class Step(Struct, frozen=True):
    """One thing that is put into a WAD."""

    what: What
    path: str  # from the project's folder; for an unknown step, its line
    origin: Origin
    name: str = ""  # the lump's or the map's, if the script gives one
    only: str = ""  # of a WAD: the one lump or map to take, or a range such as FF_START
    letters: tuple[tuple[str, str], ...] = ()  # FILECHARSUB's, for the names of files
    converted: bool = False  # by DImgConv or DMXConv; else the files are stored as they are
    pruned: bool = False


_PATHS: dict[str, What] = {
    "mergewad": "wad",
    "mergewaddir": "wads",
    "mergedir": "folder",
    "mergefile": "file",
    "mergedeutexfile": "definitions",
    "mergetexturedir": "texture folder",
    "mergeswantbls": "defswani",
}
_IDLE = ("echo", "verbose", "valid", "create", "createbuffer")


def lump_name(stem: str, letters: Sequence[tuple[str, str]] = ()) -> str:
    """The name that WadMerge gives a file: cut short, and with `-` for what no name may hold."""
    stem = "".join(dict(letters).get(char, char) for char in stem)
    stem = unicodedata.normalize("NFC", stem)[:NAME_LENGTH]
    return upper_name(re.sub(r"[^\w\s\[\]\\+^@#%&={}()$*!-]", "-", stem)) or "-"


def plain_path(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))


def read_wadmerge(text: str, file: str, arguments: Sequence[str]) -> dict[str, list[Step]]:
    """The steps of each WAD that it writes, by that WAD's path."""

    def argument(found: re.Match[str]) -> str:
        return arguments[int(found[1])] if int(found[1]) < len(arguments) else found[0]

    merger = _Merger()
    for number, line in enumerate(text.split("\n"), 1):
        words = [re.sub(r"\$([0-9]{1,3})", argument, word) for word in quoted_words(line)]
        if not words or words[0].startswith("#"):
            continue
        if words[0].lower() == "end":
            break
        merger.run(words, Origin(file, number))
    return merger.written


class Budget:
    """Merging a buffer into itself doubles it, so a short script can ask for billions of steps."""

    def __init__(self) -> None:
        self._left = MAX_MERGE_STEPS

    def spend(self, steps: int, origin: Origin) -> None:
        self._left -= steps
        if self._left < 0:
            what = f"the merge scripts copy more than {MAX_MERGE_STEPS:,} entries"
            why = "a buffer or a WAD that is merged into itself doubles each time"
            fix = "remove the repeated merges"
            raise WadpipeError(error(rules.TOO_LARGE, what, origin, why=why, fix=fix))


class _Merger:
    def __init__(self) -> None:
        self.written: dict[str, list[Step]] = {}
        self._buffers: dict[str, list[Step]] = {}
        self._letters: dict[str, str] = {}
        self._unknown: list[Step] = []  # waiting for a WAD to be reported with
        self._budget = Budget()

    def run(self, words: list[str], origin: Origin) -> None:
        command, symbol, rest = words[0].lower(), "".join(words[1:2]).lower(), words[2:]
        steps = self._buffers.setdefault(symbol, [])
        match command, rest:
            case "filecharsub", [letter, *_]:
                self._letters[words[1]] = letter
            case "clear", _:
                steps.clear()
            case "discard", _:
                del self._buffers[symbol]
            case "createfile", [path, *_]:
                self.written[plain_path(path)] = steps
            case (("save" | "finish"), [path, *_]):
                self._budget.spend(len(steps), origin)
                self.written[plain_path(path)] = [*steps, *self._unknown]
                self._unknown.clear()
                if command == "finish":
                    del self._buffers[symbol]
            case _ if command not in _IDLE:
                if (added := self._steps(command, rest, origin)) is None:
                    self._unknown.append(Step("unknown", " ".join(words), origin))
                steps += added or ()

    def _steps(self, command: str, words: list[str], origin: Origin) -> list[Step] | None:
        match command, words:
            case (("marker" | "datemarker"), [name, *_]):
                return [
                    Step("marker" if command == "marker" else "date", "", origin, lump_name(name))
                ]
            case "load", [path, *_]:
                return [Step("wad", plain_path(path), origin)]
            case "merge", [source, *_]:
                merged = list(self._buffers.get(source.lower(), ()))
                self._budget.spend(len(merged), origin)
                return merged
            case "mergefile", [path, name, *_]:
                return [Step("file", plain_path(path), origin, lump_name(name))]
            case (("mergenamespace" | "mergenamespacefile"), [source, prefix, *_]):
                return self._part(command, source, f"{prefix.upper()}_START", "", origin)
            case (
                ("mergemap" | "mergemapfile" | "mergeentry" | "mergeentryfile"),
                [new, source, *old],
            ):
                return self._part(
                    command, source, lump_name([*old, new][0]), lump_name(new), origin
                )
            case _, [path, *_] if command in _PATHS:
                letters = tuple(self._letters.items())
                return [Step(_PATHS[command], plain_path(path), origin, letters=letters)]
        return None

    def _part(
        self, command: str, source: str, only: str, name: str, origin: Origin
    ) -> list[Step] | None:
        if command.endswith("file"):
            return [Step("wad", plain_path(source), origin, name, only)]
        loaded = self._buffers.get(source.lower(), [])
        if len(loaded) != 1 or loaded[0].what != "wad" or loaded[0].only:
            return None
        return [structs.replace(loaded[0], origin=origin, name=name, only=only)]
