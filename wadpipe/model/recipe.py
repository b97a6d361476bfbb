"""What to build. A YAML file, a wadinfo.txt, a bare folder and `wadpipe merge` all become this."""

from typing import Literal

from msgspec import Struct

from wadpipe.engine.animations import Surface
from wadpipe.engine.targets import Target
from wadpipe.formats.textures import Texture
from wadpipe.model.diagnostic import Origin
from wadpipe.model.options import NO_OPTIONS, Options
from wadpipe.model.resource import Kind
from wadpipe.model.sheet import Cut

WadType = Literal["pwad", "iwad"]
Ranges = Literal["complete", "partial"]
Policy = Literal["last", "first", "error", "rename"]


class Word(Struct, frozen=True, gc=False):
    """Text from a recipe that can only be judged later, with where it was written."""

    text: str
    origin: Origin


class PathRef(Struct, frozen=True, gc=False):
    text: str
    folder: str  # what `text` is relative to
    origin: Origin


class Listed(Struct, frozen=True, gc=False):
    """One path or glob under a kind's key, or one line of a wadinfo.txt."""

    kind: Kind
    path: PathRef
    name: str = ""  # the lump's, if not the file's
    options: Options = NO_OPTIONS
    duplicate: bool = False
    table: int = 0  # the TEXTURE lump that its definitions fill, if not told by the file's name
    repeat: bool = False  # DeuTex's `*`: the data of the line before
    importer: str = ""  # if the recipe's key decides, and not the file's suffix
    cut: Cut | None = None  # if it has braces, a grid or a tag
    names: tuple[str, ...] = ()  # one for each picture of that cut


class Inline(Struct, frozen=True):
    texture: Texture
    origin: Origin


class Lettering(Struct, frozen=True):
    """A graphic that a recipe gives as `text`."""

    name: str
    text: Word
    options: Options


class Source(Struct, frozen=True):
    origin: Origin
    wad: PathRef | None = None
    folder: PathRef | None = None
    decohack: PathRef | None = None
    wadinfo: PathRef | None = None  # loading the recipe fills `listed` from it
    acs: tuple[PathRef, ...] = ()
    compiler: str = ""  # of ACS, if the suffix is not to decide
    listed: tuple[Listed | Inline | Lettering, ...] = ()
    deutex: bool = False  # listed paths have no suffix, and conversion follows DeuTex
    options: Options = NO_OPTIONS
    options_by_glob: tuple[tuple[Word, Options], ...] = ()
    only: tuple[Word, ...] = ()
    exclude: tuple[Word, ...] = ()
    rename: tuple[tuple[Word, str], ...] = ()
    prune: bool | None = None
    remap: bool = False
    keep: tuple[Word, ...] = ()  # the recipe's
    part: tuple[str, str] | None = None  # for a file of `levels`, the slot and key that name it


class ListedLevel(Struct, frozen=True):
    """One line of `levels`. None means "not said", as in a recipe."""

    slot: str  # while it `needs_slot`, only a key that no other line has
    origin: Origin
    is_item: bool | None = None  # of a list
    needs_slot: bool = False  # see model/campaign.py
    wad: PathRef | None = None
    later_wads: tuple[PathRef, ...] | None = None  # loaded after `wad`, as part of the entry
    map: Word | None = None
    title: Word | None = None
    author: Word | None = None
    par: int | None = None
    music: PathRef | None = None  # a file, or else a lump's name
    sky: PathRef | None = None  # a file, or else a texture's name
    next: Word | None = None
    secret: Word | None = None
    take: tuple[Word, ...] | None = None
    episode: Word | None = None
    story: PathRef | None = None  # a file, or else the text itself
    end: PathRef | None = None  # a file, or else `cast`, `bunny` or a picture's name
    music_options: Options | None = None
    sky_options: Options | None = None
    # As on a source:
    exclude: tuple[Word, ...] | None = None
    rename: tuple[tuple[Word, str], ...] | None = None
    remap: bool | None = None
    options: Options | None = None
    options_by_glob: tuple[tuple[Word, Options], ...] | None = None


class Cycle(Struct, frozen=True):
    """An animation as a recipe gives it: its two ends, or every frame."""

    surface: Surface
    names: tuple[str, ...]
    origin: Origin
    tics: int | None = None  # by default, the speed that the game gives it


class SwitchPair(Struct, frozen=True):
    off: str
    on: str
    origin: Origin


class Release(Struct, frozen=True):
    title: str | None = None
    version: str | None = None
    author: str | None = None
    description: str | None = None
    permissions: str | None = None
    fields: tuple[tuple[str, str], ...] | None = None  # of the text file, by its labels
    files: tuple[PathRef, ...] | None = None
    iwad_data: bool | None = None


class Recipe(Struct, frozen=True):
    """None means "not said", so that a recipe can be laid over the one that it extends."""

    file: str
    extends: tuple[PathRef, ...] = ()
    sources: tuple[Source, ...] = ()
    output: PathRef | None = None
    iwad: PathRef | None = None
    target: Target | None = None
    complevel: str | None = None  # one of COMPLEVELS, in engine/complevels.py
    type: WadType | None = None
    ranges: Ranges | None = None
    conflicts: Policy | None = None
    palette: PathRef | None = None
    prune: bool | None = None
    repair: tuple[str, ...] | None = None  # the rules to mend
    compress: bool | None = None
    keep: tuple[Word, ...] | None = None
    animations: tuple[Cycle, ...] | None = None
    defswani: PathRef | None = None  # if `animations` names a file
    switches: tuple[SwitchPair, ...] | None = None
    allow: tuple[Word, ...] | None = None
    demos: tuple[PathRef, ...] | None = None  # for `wadpipe test`; a build does not read them
    release: Release | None = None
    levels: tuple[ListedLevel, ...] = ()
    as_written: "Recipe | None" = None  # before the flags applied, and its globs were expanded
    for_editor: bool | None = None  # --resources: no maps and no songs
    folder: str = ""  # where it is; `file` is that folder too, if the folder has no recipe in it
