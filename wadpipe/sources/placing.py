"""Which files of a mod's folder the engine reads where they lie, and which only wadpipe reads."""

import io
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cached_property

from wadpipe.convert.importers import IMAGES, PALETTES
from wadpipe.engine.games.doom_things import sprite_names
from wadpipe.engine.slots import parse_slot
from wadpipe.formats.errors import FormatError
from wadpipe.formats.names import name_fault, upper_name
from wadpipe.formats.palette.playpal import PALETTE_BYTES
from wadpipe.formats.picture.marks import may_have_frames
from wadpipe.formats.picture.png import precedes_pixels
from wadpipe.formats.pk3.paths import (
    UNREAD_FOLDERS,
    path_key,
    place_of,
    split_filter,
    split_path,
    top_folder,
)
from wadpipe.formats.pk3.references import mentions, resolved
from wadpipe.formats.scripts.defswani import is_defswani
from wadpipe.formats.scripts.includes import includes
from wadpipe.formats.scripts.table import SCRIPTS
from wadpipe.formats.scripts.texturetext import parse_textures
from wadpipe.formats.scripts.tokens import words_in
from wadpipe.formats.text import decode_text
from wadpipe.loaded.archive import Archive
from wadpipe.loaded.pk3 import is_patch
from wadpipe.model.diagnostic import WadpipeError
from wadpipe.model.resource import KIND_FOLDERS
from wadpipe.sources.dimgconv import METADATA
from wadpipe.sources.flattening import script_name, source_script_name
from wadpipe.sources.items import takes_frames

DRAWN = (".png", ".jpg", ".jpeg", ".tga", ".pcx", ".dds", ".webp", ".qoi")  # by GZDoom


def lacks_offset(data: bytes) -> bool:
    """Of an image file. The engine looks for grAb only before the pixels."""
    return not data.startswith(b"\x89PNG") or not precedes_pixels(data, b"grAb")


class ModFolder:
    def __init__(
        self,
        paths: Collection[str],
        read: Callable[[str], bytes],
        base: Archive | None = None,
        is_animation: Callable[[str], bool] | None = None,
    ) -> None:
        self._is_animation = is_animation or (lambda path: may_have_frames(io.BytesIO(read(path))))
        self._paths = {path_key(path): path for path in paths}
        self._read_file = read
        self._stock_sprites = {frame[:4] for frame in base.sprites} if base else set()
        self._stock_names = base.own_names if base else ()
        self._described = {split_path(x)[0] for x in self._paths if x.endswith(f"/{METADATA}")}

    def needs_making(self, path: str) -> bool:
        """Whether a file must be made into a lump, as for a WAD, to reach the game."""
        key, top = path_key(path), top_folder(path_key(path))
        folder, stem, suffix = split_path(key)
        if folder and top not in KIND_FOLDERS:
            return False
        if not folder:
            is_source = self._is_loose_source(path, stem, suffix)
        elif top in UNREAD_FOLDERS:
            is_source = top == "lumps" or suffix not in (".txt", ".md")
        elif suffix in IMAGES:
            is_undrawn = suffix not in DRAWN and not name_fault(upper_name(stem))
            is_source = is_undrawn or top == "colormaps" or folder in self._described
            # The engine would show one frame, and no conversion of a WebP would say so.
            if takes_frames(top, upper_name(stem), suffix) or suffix == ".webp":
                is_source = is_source or self._is_animation(path)
        elif top == "music":
            is_source = bool(parse_slot(stem.upper())) and not self._plays(stem.upper())
        else:
            is_source = suffix in (".txt", ".dat") and self._is_own_format(path, top, stem)
        return is_source and key not in self._named_paths and path not in self.included

    def is_placed(self, kind: str, path: str, name: str) -> bool:
        """Whether a picture with no offset is where its author saw it in GZDoom, and wants it."""
        if kind != "sprites":
            return self._has_only_scripted_actors
        if name[:4] in self._stock_sprites:
            return False
        if name in self._words or name[:4] in self._words or path_key(path) in self._named_paths:
            return True
        # Where scripts define every actor, nothing draws it, unless they put its name together.
        return self._has_only_scripted_actors and name[:4] not in sprite_names(ports=False)

    def is_finished(self, kind: str, name: str) -> bool:
        """Whether its author has seen a picture in GZDoom as it is, so that its cyan is paint."""
        is_new = kind in ("graphics", "patches", "textures") and name not in self._stock_names
        return is_new and self._has_only_scripted_actors

    @cached_property
    def _has_only_scripted_actors(self) -> bool:
        if any(is_patch(x) or split_path(x)[1] == "dehacked" for x in self._paths):
            return False
        return any(SCRIPTS[x].defines_actors for x in map(script_name, self._paths) if x)

    @cached_property
    def _has_dehacked(self) -> bool:
        return any(script_name(x) == "DEHACKED" for x in self._paths)

    def _is_loose_source(self, path: str, stem: str, suffix: str) -> bool:
        if is_patch(path):  # the engine loads one by its suffix only if the player asks
            return not self._has_dehacked
        if stem not in ("playpal", "e2pal") or suffix not in (*PALETTES, *IMAGES):
            return False
        data = self._read(path)
        is_lump = suffix == ".pal" and len(data) > PALETTE_BYTES and not len(data) % PALETTE_BYTES
        return not is_lump

    def _is_own_format(self, path: str, top: str, stem: str) -> bool:
        if f"{stem}.txt" == METADATA or (top == "sounds" and stem.startswith("dp")):
            return True
        if top != "textures":
            return False
        with suppress(FormatError):
            text = decode_text(self._read(path))
            definitions, mistakes = parse_textures(text)
            if is_defswani(text) or (definitions and not mistakes):
                return True
        return stem in ("texture1", "texture2", "defswani")

    def _plays(self, song: str) -> bool:
        """Whether a script uses the name for anything but the map."""
        before = rb'(music\w*|\$map\s+\d+|^[ \t]*\d+)[\s=("]+'
        use = re.compile(before + rb"%s\b" % song.encode(), re.I | re.M)
        return any(use.search(data) for _, data in self._scripts)

    def _read(self, path: str) -> bytes:
        with suppress(WadpipeError):  # taking the file in reports that
            return self._read_file(path)
        return b""

    @cached_property
    def _scripts(self) -> list[tuple[str, bytes]]:
        return list(self._each_script())

    @cached_property
    def included(self) -> set[str]:
        """What the scripts in lumps/ include by its path."""
        roots = {x: source_script_name(x) for x in self._paths.values() if top_folder(x) == "lumps"}
        return {path for path, _ in self._with_includes(roots) if not roots.get(path)}

    def _each_script(self) -> Iterator[tuple[str, bytes]]:
        """Those that the engine finds as they lie, with all that they include."""
        roots = {x: script_name(split_filter(x)[1]) for x in self._paths.values()}
        yield from self._with_includes(roots)
        for key, path in self._paths.items():
            if key.endswith(".o") and (place := place_of(key)) and place.folder == "acs":
                yield path, self._read(path)

    def _with_includes(self, roots: dict[str, str]) -> Iterator[tuple[str, bytes]]:
        waiting = [(path, name) for path, name in roots.items() if name not in ("", "DEHACKED")]
        seen = {path for path, _ in waiting}
        for path, language in waiting:
            yield path, (data := self._read(path))
            for include in includes(data, language):
                key = resolved(include.path, path)
                found = self._paths.get(split_filter(path_key(path))[0] + key, self._paths.get(key))
                if found and found not in seen:
                    seen.add(found)
                    waiting.append((found, language))

    @cached_property
    def _words(self) -> set[str]:
        return set[str]().union(*(words_in(data) for _, data in self._scripts))

    @cached_property
    def _named_paths(self) -> set[str]:
        return set[str]().union(*(mentions(data, path) for path, data in self._scripts))
