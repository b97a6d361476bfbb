"""Which folders under a PK3's `filter/` a game loads (`PostProcessArchive` and iwadinfo.txt)."""

from collections.abc import Container, Iterable, Sequence

from wadpipe.formats.pk3.paths import path_key, split_filter

_KINDS = {
    "doom": ("game-doomstrifechex", "game-doomchex", "game-doom"),
    "chex": ("game-doomstrifechex", "game-doomchex", "game-chex"),
    "strife": ("game-doomstrifechex", "game-strife"),
    "heretic": ("game-raven", "game-heretic"),
    "hexen": ("game-raven", "game-hexen"),
}
# Each family's IWADs, with lumps that tell one from those after it.
_IWADS = {
    "doom": (
        ("hacx.hacx1", "HACX-R"),
        ("chex.chex1", "W94_1 POSSH0M0 E1M1"),
        ("doom.freedoom.freedm", "FREEDM"),
        ("doom.freedoom.phase2", "FREEDOOM MAP01"),
        ("doom.freedoom.phase1", "FREEDOOM"),
        ("doom.id.doom2.tnt", "MAP01 REDTNT2"),
        ("doom.id.doom2.plutonia", "MAP01 CAMO1"),
        ("doom.id.doom2.commercial", "MAP01"),
        ("doom.id.doom1.ultimate", "E4M2"),
        ("doom.id.doom1.registered", "E2M1"),
        ("doom.id.doom1.shareware", "E1M1"),
    ),
    "heretic": (
        ("blasphemer", "BLASPHEM"),
        ("heretic.shadow", "EXTENDED"),
        ("heretic.heretic", "E2M1"),
        ("heretic.shareware", "E1M1"),
    ),
    "hexen": (
        ("hexen.deathkings", "MAP60"),
        ("hexen.hexen", "MAP40"),
        ("hexen.shareware", "MAP01"),
    ),
    "strife": (("strife.veteran", "MAP35"), ("strife.strife", "MAP01")),
}


def filters_of(family: str, lumps: Container[str]) -> list[str]:
    """In the order in which they load. With no IWAD's `lumps`, those of all the family's games."""
    known = (name for name, marks in _IWADS[family] if all(x in lumps for x in marks.split()))
    iwad = next(known, family)
    names = [*_KINDS["chex" if iwad.startswith("chex") else family]]
    for spelling in (iwad, iwad.replace("doom.id.doom", "doom.doom")):
        parts = spelling.split(".")
        names += [".".join(parts[: at + 1]) for at in range(len(parts))]
    return list(dict.fromkeys(names))


def filter_name(path: str) -> str:
    """The game that a file is for, if it is for one only."""
    return path_key(split_filter(path)[0]).removeprefix("filter/").rstrip("/")


def in_load_order(paths: Iterable[str], filters: Sequence[str] = ()) -> dict[str, str]:
    """Each path, with the one that it has in the game. Another game's files keep their own."""
    ranks = {name: at for at, name in enumerate(filters, 1)}
    ranked = sorted((ranks.get(filter_name(x), 0) if ranks else 0, path_key(x), x) for x in paths)
    return {path: split_filter(path)[1] if rank else path for rank, _, path in ranked}
