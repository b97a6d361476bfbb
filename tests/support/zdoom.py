"""ViZDoom, a ZDoom without a screen, which judges UDMF and Hexen-format maps."""

import contextlib
import importlib
import os
import re
import struct
import subprocess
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


def zdoom_demo(first, tics, *, turns_pages=True):
    """`tics` are a vanilla demo's, of which only turning and buttons count."""

    def chunk(name, data):
        return name + struct.pack(">I", len(data)) + data + bytes(len(data) % 2)

    body = b""
    for _, _, turn, buttons in struct.iter_unpack("4B", tics):
        advance = b"\x40" if buttons and turns_pages else b""  # DEM_ADVANCEINTER
        body += advance + bytes([1, 5, buttons, turn, 0])  # DEM_USERCMD, with buttons and yaw
    header = struct.pack(">2H", 0x21D, 0x21C) + first.encode() + bytes(6)
    chunks = chunk(b"ZDHD", header) + chunk(b"UINF", b"\0\\name\\Player\0")
    return chunk(b"FORM", b"ZDEM" + chunks + chunk(b"BODY", body + b"\7"))


def maps_entered(wads, first, tics, iwad=None, **options):
    """Play a demo with ViZDoom's own program, which goes on from map to map."""
    root = Path(_vizdoom().__file__).parent
    command = [root / "vizdoom", "-iwad", iwad or judges.iwad(), "-file", *wads]
    command += ["-nosound", "-nodraw", "-noblit", "-config", "z.ini", "-timedemo", "t.lmp"]
    command += ["+viz_noxserver", "1", "+viz_window_hidden", "1", "+wipetype", "0"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "t.lmp").write_bytes(zdoom_demo(first, tics, **options))
        env = os.environ | {"SDL_VIDEODRIVER": "dummy", "HOME": folder}
        done = subprocess.run(
            command, cwd=folder, env=env, capture_output=True, timeout=60, check=False
        )
    output = (done.stdout + done.stderr).decode("latin-1")
    assert "gametics" in output, output
    return re.findall(r"(?m)^(MAP\d+|E\dM\d) - ", output.upper())
