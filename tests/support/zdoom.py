"""ViZDoom, a ZDoom without a screen, which judges UDMF and Hexen-format maps."""

import contextlib
import importlib
import tempfile
from pathlib import Path

from support import judges


def _vizdoom():
    try:
        return importlib.import_module("vizdoom")
    except ImportError:
        return judges.missing("vizdoom")


def scenarios():
    return sorted(Path(_vizdoom().scenarios_path).glob("*.wad"))


@contextlib.contextmanager
def zdoom(wad, iwad=None, first="MAP01"):
    """Gives `play(map name, tics, forward, use)`, which returns ViZDoom's last state."""
    vizdoom = _vizdoom()
    game = vizdoom.DoomGame()
    game.set_doom_game_path(str(iwad or judges.iwad()))
    game.set_doom_scenario_path(str(wad))
    game.set_doom_map(first)
    game.set_window_visible(False)
    game.set_sectors_info_enabled(True)
    game.set_objects_info_enabled(True)
    game.set_available_buttons([vizdoom.Button.MOVE_FORWARD, vizdoom.Button.USE])

    def play(name="MAP01", tics=1, forward=False, use=False):
        game.set_doom_map(name)
        game.set_seed(1)
        game.new_episode()
        for tic in range(tics):
            game.make_action([forward, use and tic % 2])
        return game.get_state()

    # It writes its settings into the current folder.
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        game.init()
        try:
            yield play
        finally:
            game.close()
