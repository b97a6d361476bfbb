"""What each image of a build is to the game: by its name, or by what the mod's UMAPINFO says."""

from collections.abc import Iterable, Iterator, Sequence

from wadpipe.engine.games import Game
from wadpipe.engine.pictures import Role, graphic_role, sprite_role, wall_role
from wadpipe.formats.errors import ScriptError
from wadpipe.formats.names import upper_name
from wadpipe.model.resource import Resource
from wadpipe.sources.items import Item
from wadpipe.sources.planning import SourcePlan

_SCREEN_KEYS = ("endpic", "enterpic", "exitpic", "interbackdrop")


class Roles:
    def __init__(self, game: Game, plans: Sequence[SourcePlan]) -> None:
        self._game = game
        scripts = {
            each.data
            for plan in plans
            for each in plan.entries
            if each.name == "UMAPINFO" and isinstance(each, Resource)
        }
        named = list(_values(scripts))
        self._screens = {name for key, name in named if key in _SCREEN_KEYS}
        self._skies = {name for key, name in named if key == "skytexture"}
        for plan in plans:
            if plan.source.part and plan.source.part[1] == "sky":  # a file that `levels` names
                self._skies.update(each.name for each in plan.entries)

    def of(self, item: Item) -> Role:
        if item.kind == "sprites":
            return sprite_role(self._game, item.name)
        if item.kind in ("graphics", "lumps"):
            return "screen" if item.name in self._screens else graphic_role(self._game, item.name)
        if item.kind in ("textures", "patches"):
            return "backdrop" if item.name in self._skies else wall_role(self._game, item.name)
        return "plain"


def _values(scripts: Iterable[bytes]) -> Iterator[tuple[str, str]]:
    """Each key of these UMAPINFO lumps, with its value as a lump's name."""
    for script in scripts:
        from wadpipe.formats.scripts.tokens import unquoted
        from wadpipe.formats.scripts.umapinfo import read_umapinfo

        try:
            blocks = read_umapinfo(script)
        except ScriptError:
            continue  # the checks report it
        for block in blocks:
            for field in block.fields:
                yield field.key, upper_name(unquoted(field.values[0]))
