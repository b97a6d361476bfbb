"""Where Doom draws its menus, status bar and intermission. Some places depend on other pictures."""

from collections.abc import Iterator

from wadpipe.engine.games.doom_lumps import FULL_SCREENS
from wadpipe.engine.games.game import Drawing, Size

# These go wherever play puts them.
MOVING = ("WISPLAT", "WIURH0", "WIURH1", "WIMINUS", *(f"AMMNUM{n}" for n in range(10)))
_WIDTH, _MENU_ROW = 320, 16
BAR_TOP = 168
# Before it draws a number, the status bar wipes three times the size of that font's zero, to the
# left of the number's place (STlib_drawNum). These are the outermost places.
NUMBER_PLACES = {"STTNUM0": ((44, 171), (221, 171)), "STYSNUM0": ((288, 191),)}
# The corners of the animations on each episode's map, and how many frames each has.
_ANIMATIONS = (
    "224,104,3 184,160,3 112,136,3 72,112,3 88,96,3 64,48,3 192,40,3 136,16,3 80,16,3 64,24,3",
    "128,136,1 " * 7 + "192,144,3",
    "104,168,3 40,136,3 160,96,3 104,80,3 120,32,3 40,0,3",
)


def drawings(size: Size, *, episodic: bool) -> Iterator[Drawing]:
    yield from _menus(episodic)
    yield from _skulls(episodic)
    yield from _status_bar(size)
    yield from _intermission(size, episodic)
    yield from (Drawing(f"END{number}", 108, 68) for number in range(7 * episodic))
    # A message starts in the top left corner.
    yield from (Drawing(f"STCFN{code:03}", 0, 0, is_rare=True) for code in range(33, 96))
    for name, x, y in (("T", 296, 2), ("B", 296, 156), ("L", 8, 148), ("R", 304, 148)):
        yield Drawing(f"BRDR_{name}", x, y, is_rare=True)
    for name, x, y in (("TL", 8, 4), ("TR", 304, 4), ("BL", 8, 156), ("BR", 304, 156)):
        yield Drawing(f"BRDR_{name}", x, y, is_rare=True)


def _menus(episodic: bool) -> Iterator[Drawing]:
    yield from (Drawing(name, 0, 0) for name in FULL_SCREENS)
    main = "M_NGAME M_OPTION M_LOADG M_SAVEG" + " M_RDTHIS" * episodic + " M_QUITG"
    columns = [
        *((126, 4, "M_PAUSE"), (94, 2, "M_DOOM"), (97, 64 if episodic else 72, main)),
        *((96, 14, "M_NEWG"), (54, 38, "M_SKILL"), (108, 15, "M_OPTTTL"), (60, 38, "M_SVOL")),
        (48, 63, "M_JKILL M_ROUGH M_HURT M_ULTRA M_NMARE"),
        (60, 37, "M_ENDGAM M_MESSG M_DETAIL M_SCRNSZ - M_MSENS - M_SVOL"),
        *((180, 53, "M_MSGON"), (180, 53, "M_MSGOFF"), (235, 69, "M_GDHIGH")),
        *((235, 69, "M_GDLOW"), (80, 64, "M_SFXVOL - M_MUSVOL")),
        *((72, 28, "M_LOADG"), (72, 28, "M_SAVEG")),
        *([(54, 38, "M_EPISOD"), (48, 63, "M_EPI1 M_EPI2 M_EPI3 M_EPI4")] if episodic else []),
    ]
    for x, y, items in columns:
        rows = enumerate(items.split())
        yield from (Drawing(name, x, y + _MENU_ROW * row) for row, name in rows if name != "-")
    spans = {
        "M_THERML": ((60, 80), (80, 133)),
        "M_THERMM": ((68, 80), (208, 133)),
        "M_THERMR": ((140, 80), (216, 133)),
        "M_THERMO": ((68, 80), (208, 133)),
        "M_LSLEFT": ((72, 61), (72, 141)),
        "M_LSCNTR": ((80, 61), (264, 141)),
        "M_LSRGHT": ((272, 61), (272, 141)),
    }
    yield from (Drawing(name, x, y) for name, corners in spans.items() for x, y in corners)


def _skulls(episodic: bool) -> Iterator[Drawing]:
    for name in ("M_SKULL1", "M_SKULL2"):
        yield Drawing(name, 16, 32)
        yield Drawing(name, 65, 144)
        # The help screens are menus too, with the skull in a corner (ReadDef1 and ReadDef2).
        if episodic:
            yield Drawing(name, 298, 170)
            yield Drawing(name, 248, 180, version="1.9")
        else:
            yield Drawing(name, 298, 160)
            yield Drawing(name, 298, 170, version="final")


def _status_bar(size: Size) -> Iterator[Drawing]:
    # These are drawn at the top of a buffer, and then copied down.
    yield Drawing("STBAR", 0, 0)
    yield from (Drawing(f"STFB{player}", 143, 0, is_rare=True) for player in range(4))
    yield Drawing("STARMS", 104, BAR_TOP, top=BAR_TOP)
    faces = ("ST{}0", "ST{}1", "ST{}2", "TL{}0", "TR{}0", "OUCH{}", "EVL{}", "KILL{}")
    for face in ("GOD0", "DEAD0", *(face.format(pain) for face in faces for pain in range(5))):
        yield Drawing(f"STF{face}", 143, BAR_TOP, top=BAR_TOP)
    yield from (Drawing(f"STKEYS{n}", 239, 171 + n % 3 * 10, top=BAR_TOP) for n in range(6))
    for slot in range(6):
        for stem in ("STGNUM", "STYSNUM"):
            x, y = 111 + slot % 3 * 12, 172 + slot // 3 * 10
            yield Drawing(f"{stem}{slot + 2}", x, y, top=BAR_TOP)
    yield from (Drawing("STTPRCNT", x, 171) for x in (90, 221))
    yield Drawing("STTMINUS", 138 - size("STTNUM0")[0] - 8, 171, "STTNUM0", is_rare=True)
    tall, short = size("STTNUM0")[0], size("STYSNUM0")[0]
    for digit in range(10):
        places = 3 if 1 <= digit <= 6 else 2  # no one holds 700 of any ammunition
        for x in (44 - places * tall, 221 - tall):
            yield Drawing(f"STTNUM{digit}", x, 171, "STTNUM0")
        yield Drawing(f"STYSNUM{digit}", (288 if digit else 314) - short, 191, "STYSNUM0")


def _intermission(size: Size, episodic: bool) -> Iterator[Drawing]:
    def centred(name: str, y: int, after: str = "") -> Drawing:
        return Drawing(name, int((_WIDTH - size(name)[0]) / 2), y, after)

    episodes = [f"WILV{episode}{number}" for episode in range(4) for number in range(9)]
    for title in episodes if episodic else [f"CWILV{number:02}" for number in range(32)]:
        below = 2 + 5 * size(title)[1] // 4
        yield from (centred(title, 2), centred("WIF", below, title))
        if title not in ("CWILV00", *episodes[::9]):  # no map leads to the first
            yield centred(title, below)
    yield centred("WIENTER", 2)
    width, height = size("WINUM0")
    for row, name in enumerate(("WIOSTK", "WIOSTI", "WISCRT2")):
        y = 50 + row * (3 * height // 2)
        yield from (Drawing(name, 50, y, "WINUM0"), Drawing("WIPCNT", 270, y, "WINUM0"))
    for digit in range(10):
        for x, y in ((270 - width, 50), (144 - width, 168), (304 - width, 168)):
            yield Drawing(f"WINUM{digit}", x, y, "WINUM0")
    yield from (Drawing("WITIME", 16, 168), Drawing("WIPAR", 176, 168))
    for x in (144, 304):
        yield Drawing("WICOLON", x - 2 * width - size("WICOLON")[0], 168, "WINUM0")
    yield Drawing("WISUCKS", 144 - size("WISUCKS")[0], 168, is_rare=True)
    for episode, corners in enumerate(_ANIMATIONS if episodic else ()):
        for number, corner in enumerate(corners.split()):
            x, y, frames = map(int, corner.split(","))
            yield from (Drawing(f"WIA{episode}{number:02}{n:02}", x, y) for n in range(frames))
    yield from (each._replace(is_rare=True) for each in _multiplayer(size))


def _multiplayer(size: Size) -> Iterator[Drawing]:
    yield Drawing("WIMSTT", 269 - size("WIMSTT")[0] // 2, 45)
    yield from (Drawing("WIKILRS", 10, 100), Drawing("WIVCTMS", 5, 50))
    left = 64 + size("STFST01")[0] // 2
    for name, x in (("WIOSTK", 64), ("WIOSTI", 128), ("WIOSTS", 192), ("WIFRGS", 224)):
        yield Drawing(name, left + x - size(name)[0], 50)
    for player in range(4):
        half = size(name := f"STPB{player}")[0] // 2
        yield Drawing(name, 82 + 40 * player - half, 35)
        yield Drawing(name, 42 - half, 68 + 33 * player)
