import io
import subprocess

import pytest
from PIL import Image

from support import judges, wads
from support.projects import PALETTE, errors_of, flat_png, names, png, wav

WADINFO = """\
# made by hand
[flats]
GOO2
goo1 ; lower case
[Sprites]
VILE\\0 3 -4
TROOA0 = imp 5 6
TROOB0 1 1 *
PISGA0 7 8 = imp
PISGB0 imp
[texture1]
MORE
[texture2]
EXTRA
[sounds]
DSPISTOL=shot
[levels]
MAP03 = room
"""


def test_wadinfo_builds_as_deutex_would(project):
    project.write(
        {
            "wadinfo.txt": WADINFO,
            "flats/goo1.png": flat_png(1),
            "FLATS/../flats/GOO2.PNG": flat_png(2),
            "sprites/vile^0.png": png(3),
            "sprites/imp.png": png(4, (21, 31), offset=(9, 9)),
            "textures/more.txt": "NEW 8 8\n* UNLISTED 0 0\n* P1 4 0",
            "textures/extra.txt": "SECOND 8 8\n* P2 0 0",
            "patches/unlisted.png": png(5),
            "sounds/shot.wav": wav(44100, 100),
            "levels/room.wad": wads.room("MAP01"),
        }
    )
    lumps = project.build()
    assert names(lumps)[0] == "MAP03"
    assert " ".join(names(lumps)[11:]) == (
        "TEXTURE1 TEXTURE2 PNAMES DSPISTOL SS_START VILE\\0 TROOA0 TROOB0 PISGA0 PISGB0 SS_END "
        "PP_START UNLISTED PP_END FF_START GOO2 GOO1 F_END"
    )
    offsets = [wads.read_picture(x)[1] for _, x in wads.between(lumps, "SS_START", "SS_END")]
    assert offsets == [(3, -4), (5, 6), (5, 6), (7, 8), (10, 26)]
    assert project.rules() == ["ignored-offset"]
    assert dict(lumps)["DSPISTOL"][:8] == bytes.fromhex("0300 44ac 64000000")
    assert list(wads.read_textures(lumps))[-2:] == ["NEW", "SECOND"]


def test_wadinfo_mistakes_come_all_at_once(project):
    text = "[sprits]\nA\n[sprites]\nTROOA0 a b\nNÄME\nTROOB0 1 2 3 4\n[flats]\nGOO3"
    project.write({"wadinfo.txt": text, "flats/goo1.png": flat_png(1)})
    problems = errors_of(project.build)
    assert [each.where.rpartition(":")[2] for each in problems] == ["1", "4", "5", "6", "8"]
    assert "goo1.png" in problems[-1].fix


def saved(colour, kind, size=(8, 8)):
    buffer = io.BytesIO()
    Image.new("RGB", size, colour).save(buffer, kind)
    return buffer.getvalue()


RED, BLUE = (255, 0, 0), (0, 0, 255)
QUIRKS = {
    "text before the first section": {"wadinfo.txt": "My mod\n[lumps]\nA\n"},
    "text after a heading": {"wadinfo.txt": "[lumps] the rest\nA\n"},
    "an empty section of Strife's": {"wadinfo.txt": "[scripts]\n[lumps]\nA\n"},
    "the mark for no offset": {
        "wadinfo.txt": "[graphics]\nB -32768 -32768\n",
        "graphics/b.png": saved(RED, "PNG"),
    },
    "two files for one entry": {
        "wadinfo.txt": "[graphics]\nB\n",
        "graphics/b.png": saved(RED, "PNG"),
        "graphics/b.bmp": saved(BLUE, "BMP"),
    },
    "colormap markers among the lumps": {
        "wadinfo.txt": "[lumps]\nC_START\nA\nC_END\n",
        "lumps/c_start.lmp": b"",
        "lumps/c_end.lmp": b"",
    },
    "one offset, and offsets that DeuTex does not take": {
        "wadinfo.txt": "[sprites]\nTROOA0 b 60\nTROOB0 -3 = b\nTROOC0 1 b 2\nTROOD0 b 5000 7\n"
        "TROOE0 b -6666 +9\n[graphics]\nB 4\n",
        "sprites/b.png": saved(RED, "PNG", (9, 20)),
        "graphics/b.png": saved(RED, "PNG"),
    },
    "what follows a map in its WAD": {
        "wadinfo.txt": "[levels]\nMAP05 = two\n",
        "levels/two.wad": [("EARLY", b"x"), *wads.room("MAP01"), *wads.room("MAP02"), ("B", b"b")],
    },
    "long names": {
        "wadinfo.txt": "[lumps]\nLONGERNAME\nB longername\n",
        "lumps/longerna.lmp": "b",
    },
    "sections that DeuTex does not build": {
        "wadinfo.txt": "[scripts]\nSCRIPT01\n[sneaps]\nX\n[lumps]\nA\n[to_do]\nB\n[lumps]\nC a\n"
    },
    "a texture that is defined twice": {
        "wadinfo.txt": "[texture1]\nONE\nTWO\n",
        "textures/one.txt": "A 8 8\n* W13_1 0 0\nB 8 8\n* W13_1 0 0\nA 16 8\n* WALL00_2 0 0\n",
        "textures/two.txt": "C 8 8\n* WALL00_1 0 0\nB 32 8\n* WALL00_2 1 2\n",
    },
    "repeats": {"wadinfo.txt": "[lumps]\nEMPTY *\nA\nB\t*# again\nC = *\n"},
    "a repeat that starts a range": {
        "wadinfo.txt": "[sprites]\nTROOA0 *\n",
        "sprites/trooa0.png": saved(RED, "PNG"),
    },
    "an image of any size among the lumps": {
        "wadinfo.txt": "[lumps]\nB\nTRANMAP\n",
        "lumps/b.ppm": saved(RED, "PPM", (5, 3)),
        "lumps/tranmap.png": saved(BLUE, "PNG", (256, 256)),
    },
    "offsets, repeats and JPEGs for ZDoom": {
        "wadinfo.txt": "[tx_start]\nB -3 4\nC *\nD = c 1\n",
        "tx_start/b.png": saved(RED, "PNG"),
        "tx_start/c.png": saved(BLUE, "PNG"),
        "tx_start/c.jpg": saved(RED, "JPEG"),
    },
    "images for ZDoom": {
        "wadinfo.txt": "[tx_start]\nB\nC 1\n",
        "tx_start/b.png": saved(RED, "PNG"),
        "tx_start/c.png": saved(BLUE, "PNG"),
    },
}


@pytest.mark.parametrize("quirk", QUIRKS)
def test_deutex_makes_the_same_lumps(project, freedoom2, quirk):
    folder = project.write({"lumps/a.lmp": "a", "doom2.wad": freedoom2.read_bytes()}).folder
    project.write(QUIRKS[quirk])
    command = [judges.program("deutex"), "-doom2", ".", "-build", "wadinfo.txt", "theirs.wad"]
    subprocess.run(command, cwd=folder, capture_output=True, check=True)
    ours = project.build(iwad=freedoom2, target="zdoom")
    assert ours == wads.read_wad(folder / "theirs.wad")


def test_the_arch_viles_frames_are_found_under_their_old_file_names(project):
    files = {f"sprites/vile{mark}0.png": png(1) for mark in "$@#"}
    project.write(files | {"wadinfo.txt": "[sprites]\nVILE[0\nVILE\\0\nVILE]0"})
    assert names(project.build())[1:4] == ["VILE[0", "VILE\\0", "VILE]0"]


def test_a_list_of_nothing_is_refused(project):
    [problem] = errors_of(project.write({"wadinfo.txt": "[flats]"}).build)
    assert "lists nothing" in problem.what


def test_what_deutex_skips_or_cuts_in_silence_gets_a_warning(project):
    text = "[scripts]\nLOG1\nLOG2\n[notes]\nX\n[graphics]\nLONGERNAME b 5000\n[texture1]\nMORE"
    files = {"graphics/b.png": png(1), "textures/more.txt": "LONGTEXTURE 8 8 * P1 0 0 *P2 4 0"}
    lumps = project.write(files | {"wadinfo.txt": text}).build()
    assert [(x.rule, x.place.line) for x in project.result.diagnostics] == [
        *[("left-out", 1), ("left-out", 4), ("ignored-offset", 7), ("cut-name", 7), ("cut-name", 1)]
    ]
    assert wads.read_textures(lumps)["LONGTEXT"] == (8, 8, [("P1", 0, 0), ("P2", 4, 0)])


HERETIC = [("E1M1", b""), ("TINTTAB", b"x"), ("PLAYPAL", PALETTE)]


@pytest.mark.parametrize("folder", ["graphics", "lumps"])
@pytest.mark.parametrize("is_listed", [False, True])
@pytest.mark.parametrize("is_whole_game", [False, True])
def test_heretics_screens_are_bare_rows(project, folder, is_listed, is_whole_game):
    sizes = {"title": (320, 200), "autopage": (320, 158)}
    project.write({f"{folder}/{name}.png": png(9, size) for name, size in sizes.items()})
    text, flags = f"[{folder}]\nTITLE\nAUTOPAGE\n", {}
    wads.write_wad(project.iwad, HERETIC, b"IWAD")
    if is_whole_game:
        project.write({"lumps/tinttab.lmp": "x", "lumps/playpal.lmp": PALETTE})
        text, flags = text + "[lumps]\nTINTTAB\nPLAYPAL", {"iwad": None, "type": "iwad"}
    project.write({"wadinfo.txt": text} if is_listed else {})
    lumps = dict(project.build(ranges=None, **flags))
    assert (lumps["TITLE"], lumps["AUTOPAGE"]) == (b"\x09" * 64000, b"\x09" * 50560)


def test_dooms_screen_of_the_same_name_is_a_picture(project):
    lumps = dict(project.write({"graphics/credit.png": png(9, (320, 200))}).build())
    assert wads.read_picture(lumps["CREDIT"])[0].shape == (200, 320)


def test_an_empty_file_never_passes_in_silence(project):
    files = {"wadinfo.txt": "[texture1]\nMORE\n[sounds]\nDPSHOT", "sounds/dpshot.txt": ""}
    (problem,) = errors_of(project.write(files | {"textures/more.txt": "\r\n"}).build)
    assert (problem.what, problem.where[-8:]) == ("it defines no texture", "more.txt")
    lumps = project.write({"textures/more.txt": ";Format of textures:\n"}).build()
    assert (dict(lumps)["DPSHOT"], project.rules()) == (bytes(4), ["silent-tone"])


def test_an_image_between_colormap_markers_is_a_colormap(project):
    files = {"wadinfo.txt": "[lumps]\nC_START\nFOG\nC_END", "lumps/fog.png": png(9, (256, 34))}
    lumps = project.write(files).build(target="boom")
    assert (dict(lumps)["FOG"], project.rules()) == (b"\x09" * 8704, [])


@pytest.mark.parametrize("frames", ["NUKAGE1 PAD1 PAD2 NUKAGE3", "NUKAGE1 NUKAGE3"])
def test_an_animation_of_flats_has_only_the_frames_that_are_listed(project, frames):
    listed = frames.split()
    project.write({f"flats/{name.lower()}.png": flat_png(at) for at, name in enumerate(listed)})
    project.write({"wadinfo.txt": "\n".join(["[flats]", *listed])})
    built = names(project.build())
    assert built[built.index("NUKAGE1") : built.index("NUKAGE3") + 1] == listed
