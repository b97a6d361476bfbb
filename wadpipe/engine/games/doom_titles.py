"""The texts that Doom's automap shows, which a DeHackEd patch must repeat in order to replace."""

from wadpipe.engine.games.doom import DOOM2
from wadpipe.engine.games.game import Game
from wadpipe.engine.slots import parse_slot

_DOOM = """
Hangar; Nuclear Plant; Toxin Refinery; Command Control; Phobos Lab; Central Processing;
Computer Station; Phobos Anomaly; Military Base; Deimos Anomaly; Containment Area; Refinery;
Deimos Lab; Command Center; Halls of the Damned; Spawning Vats; Tower of Babel;
Fortress of Mystery; Hell Keep; Slough of Despair; Pandemonium; House of Pain; Unholy Cathedral;
Mt. Erebus; Limbo; Dis; Warrens; Hell Beneath; Perfect Hatred; Sever The Wicked; Unruly Evil;
They Will Repent; Against Thee Wickedly; And Hell Followed; Unto The Cruel; Fear
"""
_DOOM2 = """
entryway; underhalls; the gantlet; the focus; the waste tunnels; the crusher; dead simple;
tricks and traps; the pit; refueling base; 'o' of destruction!; the factory; downtown;
the inmost dens; industrial zone; suburbs; tenements; the courtyard; the citadel; gotcha!;
nirvana; the catacombs; barrels o' fun; the chasm; bloodfalls; the abandoned mines;
monster condo; the spirit world; the living end; icon of sin; wolfenstein; grosse
"""
# By the IWAD's name, which is how the program tells these games from Doom II.
_FINAL_DOOM = {
    "plutonia": """
congo; well of souls; aztec; caged; ghost town; baron's lair; caughtyard; realm; abattoire;
onslaught; hunted; speed; the crypt; genesis; the twilight; the omen; compound; neurosphere;
nme; the death domain; slayer; impossible mission; tombstone; the final frontier;
the temple of darkness; bunker; anti-christ; the sewers; odyssey of noises; the gateway of hell;
cyberden; go 2 it
""",
    "tnt": """
system control; human bbq; power control; wormhole; hanger; open season; prison; metal;
stronghold; redemption; storage facility; crater; nukage processing; steel works; dead zone;
deepest reaches; processing area; mill; shipping/respawning; central processing;
administration center; habitat; lunar mining project; quarry; baron's den; ballistyx;
mount pain; heck; river styx; last call; pharaoh; caribbean
""",
}


def automap_title(game: Game, iwad: str, slot: str) -> str | None:
    """`iwad` is the stem of the IWAD's file, in lower case."""
    if game.family != DOOM2.family or slot not in game.songs:
        return None
    episode, number = parse_slot(slot) or (0, 0)
    if episode:
        return f"{slot}: {_DOOM.split(';')[9 * episode + number - 10].strip()}"
    return f"level {number}: {_FINAL_DOOM.get(iwad, _DOOM2).split(';')[number - 1].strip()}"
