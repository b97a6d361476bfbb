"""Patches, UMAPINFOs and screen graphics, sound and broken, for the engines to judge."""

from support.engine import IDLE, USE
from support.suspects import BARREL, DEH, Case, edited, things
from support.wads import room, solid

VANILLA, CRISPY, BOOM = ("vanilla",), ("limit-removing",), ("boom",)
EVERY = VANILLA + CRISPY + BOOM
LEAVE = IDLE * 2 + USE + IDLE * 5
# Through the intermission, to the next map or the text before it.
MOVE_ON = LEAVE + (USE + IDLE * 3) * 3 + IDLE * 16


def way_out(name="MAP01"):
    """A room whose player stands at an exit switch."""
    return edited(room(name, THINGS=things((480, 256, 0, 1, 7))), "LINEDEFS", 2 * 14 + 6, 11)


def patch(rule, text, says="", targets=EVERY, head=DEH, lumps=None, **options):
    data = text if isinstance(text, bytes) else (head + text).encode()
    return Case(
        rule,
        lambda: [*(lumps or room(things=[BARREL])), ("DEHACKED", data)],
        says,
        args=("-dehlump",),
        targets=targets,
        **options,
    )


def umapinfo(rule, text, says="", tics=IDLE * 4):
    data = text if isinstance(text, bytes) else f"MAP MAP01\n{{\n{text}\n}}\n".encode()
    lumps = [*way_out(), *room("MAP02"), ("UMAPINFO", data)]
    return Case(rule, lambda: lumps, says, targets=BOOM, play={"tics": tics})


def graphic(name, *shape, says="Bad V_DrawPatch", fits=False):
    lumps = [*way_out(), *room("MAP02"), (name, solid(1, *shape))]
    rule, says = (None, "") if fits else ("off-screen", says)
    return Case(rule, lambda: lumps, says, targets=VANILLA, play={"tics": MOVE_ON})


def story(rule, rows, says=""):
    text = "# *allow-extended-strings*\n[STRINGS]\nC1TEXT = a" + "\\n" * (rows - 1) + "b\n"
    play = {"tics": MOVE_ON + IDLE * 80, "level": 6}
    return patch(rule, text, says, VANILLA, lumps=way_out("MAP06"), play=play)


def _entryway(length):
    return f"Text 17 {length}\nlevel 1: entryway{'x' * length}\n"


_BARREL = "Thing 31\nInitial frame = {}\n"
_ARGS = "Frame 806\nArgs{} = 1\n\n[CODEPTR]\nFRAME 806 = RadiusDamage\n"
_SOUND = "Thing 31\nInitial frame = 174\nFirst moving frame = 806\nAlert sound = {}\n"
_LOOKING = {"lumps": room(things=[(200, 256, 180, 2035)]), "play": {"tics": IDLE * 12}}
_BLOCK = b'MAP MAP01 { levelname = "x" }\n'

DECIDED = {
    "a text that just fits": patch(None, _entryway(19), targets=VANILLA),
    "a text one letter too long": patch("long-text", _entryway(20), "longer than the maximum"),
    "a long text that is allowed": patch(
        None, "# *allow-long-strings*\n" + _entryway(20), targets=VANILLA
    ),
    "a text for the ports' buffer": patch(None, _entryway(1020), targets=BOOM),
    "a text past the ports' buffer": patch("long-text", _entryway(1400), targets=BOOM),
    "a story of 17 rows": story(None, 17),
    "a story of 18 rows": story("long-text", 18, "Bad V_DrawPatch"),
    "a patch with no signature": patch("port-dehacked", "Thing 1\n", "not a valid", head=""),
    "a patch with a byte order mark": patch(
        "port-dehacked", DEH.encode("utf-8-sig"), "not a valid", VANILLA
    ),
    "a patch in UTF-16": patch("port-dehacked", DEH.encode("utf-16"), "not a valid"),
    "the sprite of the last frame": patch(
        "bad-dehacked", "Frame 966\nSprite number = 0\n", "frame overflow"
    ),
    "the last frame in use": patch(None, _BARREL.format(966), targets=VANILLA),
    "a frame beyond every table": patch("dehacked-index", _BARREL.format(9999999)),
    "Crispy's last frame": patch(None, _BARREL.format(3999), targets=CRISPY),
    "a frame that only MBF21 has room for": patch(
        "port-dehacked",
        _BARREL.format(200000) + "\nFrame 200000\nDuration = -1\n",
        targets=CRISPY + BOOM,
    ),
    "a bad frame after a blank line": patch(None, "Thing 31\n\nInitial frame = 9999999\n"),
    "a bad frame under a joined heading": patch(
        "dehacked-index", "Thing 31\nThing 12\nInitial frame = 9999999\n"
    ),
    "a bad frame after one that lasts for ever": patch(
        None, "Frame 806\nDuration = -1\nNext frame = 9999999\n"
    ),
    "a sound beyond every table": patch(
        "dehacked-index", _SOUND.format(5000), "Bad sfx", VANILLA, **_LOOKING
    ),
    "a sprite that has no name": patch(
        "dehacked-index", "Frame 806\nSprite number = 300\n", targets=CRISPY + BOOM
    ),
    "as many arguments as the action takes": patch(None, _ARGS.format(2), targets=BOOM),
    "an argument too many": patch("bad-dehacked", _ARGS.format(3), "expects no more", BOOM),
    "a negative group": patch("bad-dehacked", "Thing 2\nSplash group = -1\n", "Splash", BOOM),
    "a blood colour of 9": patch("bad-dehacked", "Thing 2\nBlood color = 9\n", "Blood", BOOM),
    "two costs for the BFG": patch(
        "bad-dehacked",
        "Misc 0\nBFG Cells/Shot = 4\n\nWeapon 6\nAmmo per shot = 3\n",
        "Mismatch",
        BOOM,
    ),
    "a whole UMAPINFO": umapinfo(
        None,
        'label = clear levelname = "x" skytexture = "SKY2" levelpic = "M_DOOM" next = "MAP02"\n'
        "partime = 30 bossaction = Fatso, 23, 666 mine = 1, two",
        tics=MOVE_ON,
    ),
    "an open string": umapinfo("bad-umapinfo", 'levelname = "x', "Expected"),
    "a name with no quotes": umapinfo("bad-umapinfo", "music = D_EVIL", "Expected"),
    "a name of nine letters": umapinfo("bad-umapinfo", 'music = "D_RUNNING"', "too long"),
    "a UMAPINFO with a byte order mark": umapinfo("bad-umapinfo", b"\xef\xbb\xbf" + _BLOCK),
    "a UMAPINFO in UTF-16": umapinfo("bad-umapinfo", _BLOCK.decode().encode("utf-16")),
    "a block for the other game": umapinfo("bad-umapinfo", b"MAP E1M1 { }\n", "Invalid map"),
    "an unknown boss": umapinfo("bad-umapinfo", "bossaction = Mancubus, 23, 666", "Unknown thing"),
    "an absent sky": umapinfo("missing-lump", 'skytexture = "NOPE"', "NOPE"),
    "an absent sky for an absent map": umapinfo(None, b'MAP MAP40 { skytexture = "NOPE" }\n'),
    "an absent song in UMAPINFO": umapinfo(None, 'music = "NOPE"'),
    "an absent title patch": umapinfo("missing-lump", 'levelpic = "NOPE"', "NOPE", LEAVE),
    "an absent backdrop": umapinfo("missing-lump", 'exitpic = "NOPE"', "NOPE", LEAVE),
    "an absent next map": umapinfo("missing-lump", 'next = "MAP40"', "MAP40", MOVE_ON),
    "a title of 88 rows": graphic("CWILV01", 64, 88, fits=True),
    "a title of 89 rows": graphic("CWILV01", 64, 89),
    "a title that pushes its neighbour off": graphic("CWILV00", 64, 160),
    "a par label that just fits": graphic("WIPAR", 144, 32, fits=True),
    "a par label too wide": graphic("WIPAR", 145, 32),
    "a per cent sign too tall": graphic("STTPRCNT", 8, 30),
}
