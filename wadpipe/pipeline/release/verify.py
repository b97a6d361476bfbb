"""Rebuild a release from its recipe, and say what is not the same."""

import hashlib
import io
import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import BinaryIO, TypeVar

from msgspec import Struct, structs

from wadpipe.engine.limits import MAX_WAD_BYTES
from wadpipe.formats.errors import FormatError
from wadpipe.formats.idgames import decode_fields
from wadpipe.formats.maps.lumps import map_end
from wadpipe.formats.pk3 import SUFFIXES, is_pk3
from wadpipe.formats.pk3.reading import MANIFEST, additions, read_zip
from wadpipe.formats.wad import Wad
from wadpipe.model.diagnostic import WadpipeError, unreadable
from wadpipe.model.wording import listed
from wadpipe.pipeline.build.flags import make_flags
from wadpipe.pipeline.build.workers import Progress
from wadpipe.pipeline.release.manifest import Manifest, has_checksum, public_names, sign_of_editing
from wadpipe.pipeline.release.package import Package, package, plan_release
from wadpipe.sources.inputs import AnyPath, Inputs

T = TypeVar("T")


class Verdict(Struct, frozen=True):
    same: bool
    differences: tuple[str, ...]  # how the zip's contents differ from the rebuild's
    causes: tuple[str, ...]  # how what went in differs
    is_manifest_in_doubt: bool  # it lists other inputs, and has no checksum to vouch for them


def verify(
    archive: AnyPath,
    recipe: AnyPath = ".",
    *,
    iwad: AnyPath | None = None,
    jobs: int | None = 1,
    progress: Progress | None = None,
) -> Verdict:
    """Unpacked contents are compared, as two versions of zlib may pack them differently."""
    archive = os.fspath(archive)
    released, differences = Inputs().parse(archive, "this release", _unpack)
    try:
        if MANIFEST not in released:
            raise FormatError("there is none")
        manifest = released.pop(MANIFEST)
        then = Manifest.decode(manifest)
    except FormatError as cause:
        fix = "give a zip that `wadpipe release` made; if a newer wadpipe made it, upgrade"
        raise WadpipeError(unreadable(f"its {MANIFEST}", cause, archive, fix=fix)) from None
    # A download of the sources unpacks into a folder of another name.
    name = next((each for each in then.files if each.lower().endswith((".wad", *SUFFIXES))), "")
    flags = make_flags(None, {"iwad": iwad, "allow": then.allow})
    builder, plan = plan_release(recipe, flags, jobs, cache=False, name=name)
    rebuilt = package(builder, plan, then.allow, progress)
    if sign := sign_of_editing(manifest):
        differences.append(f"{MANIFEST} has been edited: {sign}")
    differences += _false_hashes(then, released)
    wad, built = next(iter(rebuilt.files.items()))
    inner: list[str] = []
    if released.get(wad, built) != built:
        inner = (_pk3_differences if is_pk3(wad) else _lump_differences)(released[wad], built)
        if not inner:
            released[wad] = built
    text, notes = f"{os.path.splitext(wad)[0]}.txt", []
    if (
        text not in rebuilt.extras
        and released.get(text, rebuilt.files[text]) != rebuilt.files[text]
    ):
        was, now = released[text], rebuilt.files[text]
        fields = _field_differences(text, was, now)
        if then.wadpipe != rebuilt.manifest.wadpipe and _only_lacks_lines(was, now):
            released[text] = now
            notes = [f"{text} has wadpipe {then.wadpipe}'s shorter template", *fields]
        else:
            inner += fields
    differences += [*_differences("file", released, rebuilt.files, _is_same_text), *inner]
    inputs = list(_changed_inputs(then, rebuilt))
    causes = (*notes, *inputs, *_changed_versions(then, rebuilt.manifest))
    is_in_doubt = bool(inputs) and not has_checksum(manifest)
    return Verdict(not differences, tuple(differences), causes, is_in_doubt)


def _field_differences(name: str, released: bytes, rebuilt: bytes) -> list[str]:
    try:
        then, now = decode_fields(released), decode_fields(rebuilt)
    except FormatError:
        return []
    found = [f"{name} differs in `{x}`" for x in then if now.get(x) != then[x]]
    if added := [label for label in now if label not in then]:
        found.append(f"only the rebuild's {name} has {listed(added, 4)}")
    return found


def _only_lacks_lines(released: bytes, rebuilt: bytes) -> bool:
    """Whether all that a text says is still said, in the same order."""
    lines = iter(rebuilt.splitlines())
    return bool(released) and all(line in lines for line in released.splitlines())


def _unpack(stream: BinaryIO, called: str = "the zip") -> tuple[dict[str, bytes], list[str]]:
    """A zip's files, and what else it holds."""
    return read_zip(stream), [f"{called} has {each}" for each in additions(stream)]


def _false_hashes(manifest: Manifest, released: Mapping[str, bytes]) -> Iterator[str]:
    for name in {**manifest.files, **released}:
        if name not in released:
            yield f"{MANIFEST} lists {name}, which is not in the zip"
        elif name not in manifest.files:
            yield f"{MANIFEST} does not list {name}"
        elif hashlib.sha256(released[name]).hexdigest() != manifest.files[name]:
            yield f"{name} does not have the hash that {MANIFEST} gives"


def _differences(
    noun: str, then: Mapping[str, T], now: Mapping[str, T], is_same_text: Callable[[T, T], bool]
) -> Iterator[str]:
    for name in {**then, **now}:
        if name not in now:
            yield f"{noun} {name} is only in the release"
        elif name not in then:
            yield f"{noun} {name} is only in the rebuild"
        elif then[name] != now[name]:
            how = " only in its line ends" if is_same_text(then[name], now[name]) else ""
            yield f"{noun} {name} differs{how}"


def _with_line_ends(data: bytes, end: bytes = b"\n") -> bytes:
    """Only text has any, and git too takes what has a NUL for binary."""
    return data if b"\0" in data else data.replace(b"\r\n", b"\n").replace(b"\n", end)


def _is_same_text(then: bytes, now: bytes) -> bool:
    return _with_line_ends(then) == _with_line_ends(now)


def _changed_inputs(then: Manifest, rebuilt: Package) -> Iterator[str]:
    now = rebuilt.manifest
    names = public_names(then.inputs)  # a manifest may spell out the paths outside its project
    then = structs.replace(then, inputs={names[path]: x for path, x in then.inputs.items()})
    # A manifest has only hashes, so each input that differs is hashed with both kinds of line end.
    respelled = set()
    for name, digest in now.inputs.items():
        if then.inputs.get(name, digest) != digest:
            data = Inputs().read(rebuilt.paths[name], MAX_WAD_BYTES)
            for end in (b"\n", b"\r\n"):
                respelled.add((hashlib.sha256(_with_line_ends(data, end)).hexdigest(), digest))
    yield from _differences("input", then.inputs, now.inputs, lambda *pair: pair in respelled)
    if not respelled.isdisjoint((then.inputs.get(name), x) for name, x in now.inputs.items()):
        yield "git may have changed them: put `* -text` in .gitattributes, and check out again"
    if (then.iwad and then.iwad.sha256) != (now.iwad and now.iwad.sha256):
        was, became = (f"{x.name} {x.sha256[:12]}" if x else "none" for x in (then.iwad, now.iwad))
        yield f"the IWAD was {was}, and is {became}"


def _changed_versions(then: Manifest, now: Manifest) -> Iterator[str]:
    versions = {"wadpipe": now.wadpipe, **now.libraries}
    for name, version in {"wadpipe": then.wadpipe, **then.libraries}.items():
        if versions.get(name) != version:
            yield f"{name} was {version}, and is {versions.get(name, 'not used')}"


def _pk3_differences(released: bytes, rebuilt: bytes) -> list[str]:
    try:
        then, added = _unpack(io.BytesIO(released), "the released PK3")
    except FormatError as cause:
        return [f"the released PK3 cannot be read: {cause}"]
    return [*added, *_differences("file", then, read_zip(io.BytesIO(rebuilt)), _is_same_text)]


def _lump_differences(released: bytes, rebuilt: bytes) -> list[str]:
    try:
        then, now = _by_label(Wad.decode(released)), _by_label(Wad.decode(rebuilt))
    except FormatError as cause:
        return [f"the released WAD cannot be read: {cause}"]
    return list(_differences("lump", then, now, _is_same_text)) or [
        "the WAD has the same lumps, but in another order or with other bytes around them"
    ]


def _by_label(wad: Wad) -> dict[str, bytes]:
    names = [lump.name for lump in wad.lumps]
    lumps = {}
    counts: Counter[str] = Counter()
    level, end = "", 0
    for at, lump in enumerate(wad.lumps):
        label = f"{level}/{lump.name}" if at < end else lump.name
        if at >= end:
            level, end = lump.name, map_end(names, at) or 0
        counts[label] += 1
        lumps[label if counts[label] == 1 else f"{label} (number {counts[label]})"] = lump.data
    return lumps
