"""The editable file for each lump. One that would not come back the same stays a raw .lmp."""

from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec import structs

from wadpipe.convert.audio.export_audio import sound_to_wav, speaker_to_text
from wadpipe.convert.image.export_image import indexed_png, rows_png
from wadpipe.convert.image.quantize import CYAN, DEUTEX_KEY
from wadpipe.convert.importers import convert, usual
from wadpipe.engine.games import GAMES
from wadpipe.engine.games.doom_lumps import SCREEN
from wadpipe.engine.pictures import graphic_role
from wadpipe.engine.targets import Target
from wadpipe.formats.audio.sound import Sound
from wadpipe.formats.errors import FormatError
from wadpipe.formats.maps.records import SIDEDEF
from wadpipe.formats.picture.columns import END, MAX_PATCH_BYTES
from wadpipe.formats.picture.pack_posts import pack_pictures
from wadpipe.formats.picture.png import read_png
from wadpipe.formats.picture.unpack_posts import Unpacked, unpack_pictures
from wadpipe.formats.scripts.table import SCRIPTS
from wadpipe.formats.sniff import FLAT_BYTES, FLAT_WIDTH, audio_format, picture_size, signature
from wadpipe.formats.wad import Lump
from wadpipe.maps.binary.sidedefs import unshare_sidedefs
from wadpipe.model.diagnostic import has_errors
from wadpipe.model.options import NO_OPTIONS, Options, Spec
from wadpipe.model.resource import Resource
from wadpipe.pipeline.extract.plan import wad_of

_SUFFIXES = {"png": ".png", "jpeg": ".jpg", "gif": ".gif", "midi": ".mid", "mus": ".mus"}
_SUFFIXES |= {"wav": ".wav", "ogg": ".ogg", "flac": ".flac", "mp3": ".mp3", "aiff": ".aiff"}
_MODULES = ((0, b"IMPM", ".it"), (0, b"Extended", ".xm"), (44, b"SCRM", ".s3m"))
_TEXTS = {*SCRIPTS, "DMXGUS", "DMXGUSC", "COMPLVL", "OPTIONS", "SBARINFO"}
_KEEP = Options(format="keep")
_ALIGNMENT = 3  # id's tools pad a lump to a multiple of four bytes


class Editable(NamedTuple):
    suffix: str
    data: bytes
    options: Options = NO_OPTIONS
    needs_port: bool = False  # a picture that a vanilla build would refuse or crop


def picture_files(lumps: Sequence[bytes], palette: bytes) -> Iterator[Editable | None]:
    """A PNG for each lump that is a picture and nothing more."""
    for lump, found in zip(lumps, unpack_pictures(lumps), strict=True):
        yield None if isinstance(found, FormatError) else _picture_file(lump, found, palette)


def _picture_file(lump: bytes, found: Unpacked, palette: bytes) -> Editable | None:
    if found.spare > _ALIGNMENT:
        return None
    tall = False
    if found.spare < 0 or len(found.grid.pixels) > END:
        # Shared columns or well-placed posts can keep a picture within what vanilla reads.
        [again] = pack_pictures([found.grid])
        if len(lump) <= MAX_PATCH_BYTES < len(again.lump) or (again.tall and not found.tall):
            return None
        tall = again.tall
    png = indexed_png(found.grid, palette)
    if png is None:
        return None
    return Editable(".png", png, NO_OPTIONS if found.grid.split else Options(split=False), tall)


def spared_from_fitting(resource: Resource, file: Editable) -> Editable | None:
    """A build fits a full-screen image to the screen, so a high one comes back only as a lump."""
    size = picture_size(resource.data)
    if resource.kind != "graphics" or not size or (size[0] <= SCREEN[0] and size[1] <= SCREEN[1]):
        return file
    if all(graphic_role(game, resource.name) != "screen" for game in GAMES.values()):
        return file
    return None if size[1] > SCREEN[1] else file._replace(needs_port=True)


def flat_file(lump: bytes, palette: bytes) -> Editable | None:
    return (
        Editable(".png", rows_png(lump, FLAT_WIDTH, palette)) if len(lump) == FLAT_BYTES else None
    )


def image_options(palette: bytes, target: Target) -> Options:
    """What it takes for an exported image to be converted back, with no new holes."""
    colours = {palette[at : at + 3] for at in range(0, len(palette), 3)}
    # With a key set, the usual ones are not. This one is in no exported image.
    spare = next(
        key for blue in range(257) if (key := (0xFF00FF - blue).to_bytes(3)) not in colours
    )
    return Options(
        format="doom" if target.image_files else None,
        transparent=spare.hex() if colours & {CYAN, DEUTEX_KEY} else None,
    )


def other_file(
    resource: Resource, target: Target, palette: bytes, stock: Container[str]
) -> Editable:
    """For anything but a picture or a flat in Doom's own format. `stock` has the IWAD's names."""
    kind, data = resource.kind, resource.data
    if kind == "maps":
        return Editable(".wad", wad_of([_unpacked(resource, target)]))
    if kind == "lumps":
        return Editable(_lump_suffix(resource), data, Options(range=resource.range or None))
    with suppress(FormatError):
        for task, file in _attempts(resource, target, stock):
            product = convert(file.data, Spec(task, target, file.options), palette)
            if [lump.data for lump in product.lumps] == [data] and not has_errors(product.notes):
                return file
    return Editable(".lmp", data)


def _unpacked(level: Resource, target: Target) -> Resource:
    """With a sidedef for each side, or an editor would change many walls for one."""
    lumps = unshare_sidedefs({lump.name: lump.data for lump in level.members})
    if SIDEDEF.count(lumps.get("SIDEDEFS", b"")) > target.max_records:
        return level  # it can be a map of this format only while they are shared
    members = tuple(Lump(x.name, lumps.get(x.name, x.data)) for x in level.members)
    return structs.replace(level, members=members)


def _lump_suffix(resource: Resource) -> str:
    if resource.name == "DEHACKED":
        return ".deh"
    if resource.name in _TEXTS and b"\0" not in resource.data.rstrip(b"\0"):
        return ".txt"
    return _SUFFIXES.get(signature(resource.data) or "", ".lmp")


def _song_suffix(data: bytes) -> str | None:
    found = audio_format(data)
    if found != "module":
        return _SUFFIXES.get(found or "")
    # Trackers tell the rarer formats from a .mod by their content.
    return next((suffix for at, mark, suffix in _MODULES if data.startswith(mark, at)), ".mod")


def _attempts(
    resource: Resource, target: Target, stock: Container[str]
) -> Iterator[tuple[str, Editable]]:
    """Files that might give the lump back, the one with the fewest options first."""
    kind, data = resource.kind, resource.data
    suffix = _song_suffix(data) if kind == "music" else _SUFFIXES.get(signature(data) or "")
    if kind == "music" and suffix:
        yield "music", Editable(suffix, data, _KEEP if suffix == ".mid" else NO_OPTIONS)
    elif kind == "sounds" and suffix:
        yield "sound", Editable(suffix, data, _KEEP)
    elif kind == "sounds" and data.startswith(b"\0\0"):
        yield "speaker", Editable(".txt", speaker_to_text(data).encode())
    elif kind == "sounds":
        options = _sound_options(Sound.decode(data), target)
        yield "sound", Editable(".wav", sound_to_wav(data), options)
    elif suffix in (".png", ".jpg") and kind != "colormaps":
        # With no grAb chunk, a build would guess an offset or take the IWAD's, and write it in.
        # Stating one elsewhere would only overrule a chunk that the artist adds.
        is_open = kind == "sprites" or (kind != "flats" and resource.name in stock)
        needs_offset = is_open and (suffix == ".jpg" or read_png(data).offset is None)
        options = Options(format="keep", offset=(0, 0) if needs_offset else None)
        yield usual(kind).name, Editable(suffix, data, options)


def _sound_options(sound: Sound, target: Target) -> Options:
    return Options(
        format="doom" if target.sound_files == "always" else None,
        rate=sound.rate if sound.rate > target.max_rate else None,
        pad=None if sound.padded else False,
    )
