"""What a path in a PK3 means to GZDoom (`SetFromLump` and `PostProcessArchive`).

It sorts the files by path, in lower case. One at the top, or anywhere below one of twelve folders,
is also a lump, named by the first eight letters of its stem. Of two such namesakes it takes the
later. Any other file is found only by its path.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from wadpipe.formats.names import NAME_LENGTH, upper_name
from wadpipe.formats.scripts.table import DATA_LUMPS

TOP, MAPS, FILTER = "", "maps", "filter"
# Each folder, with the prefix of the markers that stand for it in a WAD.
NAMESPACES = {
    "sprites": "S",
    "flats": "F",
    "patches": "P",
    "colormaps": "C",
    "textures": "TX",
    "hires": "HI",
    "acs": "A",
    "voices": "V",
    "voxels": "VX",
    **dict.fromkeys(("graphics", "sounds", "music"), ""),
}
# The engine looks in these by itself, with no script to name their files.
SEARCHED = (FILTER, "fonts", "brightmaps", "materials")
BLOCKED = (".bat", ".exe")  # the engine passes over these (`GetReserved`)
_RESERVED = {*NAMESPACES, *SEARCHED, MAPS, "models"}
# A source folder may have these too, though no engine looks in them.
UNREAD_FOLDERS = ("lumps", "levels", "musics")
# The other lumps that GZDoom asks for by name, and the other ports that load a PK3.
_ALSO_READ = frozenset(
    {"IWADINFO", "DEFCVARS", "DEFBINDS", "DEHSUPP", "BOTSUPP", "FSGLOBAL", "LMACROS", "PALVERS"}
    | {"SKYBOXES", "SPROFS", "X11R6RGB", "XHAIRS", "SNDCURVE", "SNDEAX", "BOOTLOGO", "E2PAL"}
    | {"HTICDEFS", "HEXNDEFS", "STRFDEFS", "CHEXDEFS", "COMPLVL", "OPTIONS", "SBARDEF"}
    | {"LOADING", "STARTUP", "NOTCH", "NETNOTCH", "ENDTEXT", "ENDSTRF", "ENDBOOM", "DEMOLOOP"}
    | {"SMALLFNT", "BIGFONT", "DBIGFONT", "HBIGFONT", "SBIGFONT", "BIGUPPER", "CONFONT"}
    | {"SKININFO", "BOTINFO", "ANCRINFO", "GAMEMODE", "SCORINFO", "VOTEINFO", "MEDALDEF"}
    | {"CMPGNINF", "SECTINFO", "AUTHINFO"}
)


class Place(NamedTuple):
    folder: str  # TOP, MAPS or one of NAMESPACES
    name: str


def path_key(path: str) -> str:
    """A path as the engine compares and sorts it."""
    return unicodedata.normalize("NFC", path.lower().replace("\\", "/"))


def split_path(path: str) -> tuple[str, str, str]:
    """The folder with its slash, the stem, and the suffix with its dot."""
    folder, slash, file = path.rpartition("/")
    stem, dot, suffix = file.rpartition(".")
    return (folder + slash, stem, dot + suffix) if dot else (folder + slash, file, "")


def top_folder(path: str) -> str:
    """In lower case; TOP for a file that is in none."""
    return path.partition("/")[0].lower() if "/" in path else TOP


@lru_cache(2**17)  # each stage of a build asks again
def place_of(path: str) -> Place | None:
    """The lump or map that a file is, unless only its path finds it."""
    folder, stem, suffix = split_path(path)
    top, is_wad = folder.partition("/")[0].lower(), suffix.lower() == ".wad"
    if not stem or (is_wad and not folder) or suffix.lower() in BLOCKED:
        return None
    if top == MAPS:
        return Place(MAPS, upper_name(stem)) if is_wad and folder.count("/") == 1 else None
    if folder and top not in NAMESPACES:
        return None
    name = upper_name(stem)[:NAME_LENGTH]
    return Place(top, name.replace("^", "\\") if top in ("sprites", "voxels", "hires") else name)


def is_embedded(path: str) -> bool:
    """Whether it is a WAD that loads after the archive, as a file of its own."""
    return "/" not in path and path.lower().endswith(".wad")


def split_filter(path: str) -> tuple[str, str]:
    """`filter/GAME/`, if the file is for one game only, and the path that it has in that game."""
    parts = path.split("/", 2)
    if len(parts) == 3 and parts[0].lower() == FILTER:
        return f"{parts[0]}/{parts[1]}/", parts[2]
    return "", path


def is_read_by_name(path: str) -> bool:
    """Whether it is at the top, and a lump that engines ask for, such as MAPINFO."""
    folder, stem, suffix = split_path(path)
    name = upper_name(stem)[:NAME_LENGTH]
    if folder or (name == "SECRETS" and suffix.lower() not in ("", ".txt", ".lmp")):
        return False  # secrets.json is something else
    is_dialogue = name.startswith("SCRIPT") and name[6:].isdigit()  # Strife's
    return name in DATA_LUMPS or name in _ALSO_READ or is_dialogue


def filters_overlap(first: str, second: str) -> bool:
    """Whether some game loads from both. `doom` is every `doom.*`, and no filter is every game."""
    if not first or not second:
        return True
    a, b = (f"{_game_of(x)}.".replace("doom.doom", "doom.id.doom", 1) for x in (first, second))
    if not a.startswith("game-") and not b.startswith("game-"):
        return a.startswith(b) or b.startswith(a)
    return not _families(a).isdisjoint(_families(b))


def filter_rank(prefix: str) -> tuple[int, int]:
    """Sorts filters as they load: none, kinds of game, an IWAD's name, and its older spelling."""
    if not prefix:
        return 0, 0
    game = _game_of(prefix)
    if game.startswith("game-"):
        return 1, -len(_families(game))
    return 3 if game.startswith("doom.doom") else 2, game.count(".")


def _game_of(prefix: str) -> str:
    return path_key(prefix).split("/")[1]


def _families(game: str) -> set[str]:
    name = game.removeprefix("game-").partition(".")[0].replace("raven", "heretichexen")
    name = {"blasphemer": "heretic", "hacx": "doom"}.get(name, name)
    return {family for family in ("doom", "heretic", "hexen", "strife", "chex") if family in name}


def surface_of_material(path: str) -> str:
    """The picture that a brightmap or a material belongs to by its path alone, if any."""
    folder, stem, _ = split_path(split_filter(path)[1])
    is_automatic = re.fullmatch(r"(brightmaps|materials/\w+)/auto/", path_key(folder))
    return upper_name(stem) if is_automatic else ""


def is_mod_file(path: str) -> bool:
    """Whether the engine would look for a file here, if this path began at the top."""
    top, slash, _ = path.partition("/")
    if slash:
        return top.lower() in _RESERVED
    return is_embedded(path) or upper_name(split_path(path)[1])[:NAME_LENGTH] in DATA_LUMPS


def wrapper_of(paths: Collection[str]) -> str:
    """The folder, with its slash, that zipping a mod's folder has put round all of the mod."""
    wrapper = ""
    while paths and not any(map(is_mod_file, paths)):
        tops = {path.partition("/")[0] for path in paths if "/" in path}
        if any(top.lower() in UNREAD_FOLDERS for top in tops):
            break
        if len(tops) != 1:
            return ""
        wrapper += (top := f"{tops.pop()}/")
        paths = [path.removeprefix(top) for path in paths if "/" in path]
    return wrapper if paths else ""


def path_after(path: str, others: Iterable[str]) -> str:
    """A path for the same lump that sorts after the others: this one, if it does."""
    last = max(map(path_key, others), default="")
    if path_key(path) > last:
        return path
    folder, stem, suffix = split_path(path)
    prefix, inner = split_filter(path)
    if "/" in inner:
        top = prefix + inner.partition("/")[0]
        tries = (f"{top}/{'z' * n}/{stem}{suffix}" for n in range(2, 200))
    else:  # the stem must stay, and a second dot would become part of it
        tags = (f"{'z' * z}{n}" for z in range(200) for n in range(2, 10))
        tries = (f"{folder}{stem}.{tag}{suffix.replace('.', '-')}" for tag in tags)
    return next((each for each in tries if path_key(each) > last), None) or f"{last}~"


def free_path(path: str, taken: Collection[str]) -> str:
    """A path that is not among the `taken` keys. A lump keeps its name, and a script its folder."""
    folder, stem, suffix = split_path(path)
    is_lump = folder and place_of(path)
    tries = (
        f"{folder}{n}/{stem}{suffix}" if is_lump else f"{folder}{stem}-{n}{suffix}"
        for n in count(2)
    )
    return next(each for each in tries if path_key(each) not in taken)
