"""Projects, a PK3's files, long lists of places, and what must fit or stay in reach."""

import base64
import io
import re
import struct

import numpy as np
import pytest
from PIL import Image

from support import frames, wads
from support.cli import wadpipe
from support.tiny_mod import midi, tiny_mod
from support.zips import write_zip
from wadpipe.engine.palette import DOOM_PALETTE
from wadpipe.engine.targets import ZDOOM
from wadpipe.formats.sniff import image_format
from wadpipe.inspection.preview.live import LivePreview
from wadpipe.inspection.preview.page import preview_page
from wadpipe.loaded.archive import Archive
from wadpipe.sources.packed import zip_directory

SHOWN = "section:not([hidden]) .item:not([hidden])"
FORMATS = ("png", "bmp", "gif", "pcx", "ppm", "tga", "jpeg", "webp", "qoi", "dds", "psd", "ase")


def image(kind="png", colour=(200, 40, 80), size=(6, 4)):
    if kind == "psd":
        return frames.psd(np.array([np.full(size[::-1], x, np.uint8) for x in colour]))
    if kind == "ase":
        cel = frames.cel(0, np.full((*size[::-1], 4), (*colour, 255)))
        return frames.aseprite(size, [[frames.layer(), cel]], depth=32)
    file = io.BytesIO()
    Image.new("RGB", size, colour).save(file, kind, lossless=True, quality=100)
    return file.getvalue()


def source(html, name):
    return re.search(rf'alt="{name}"[^>]* src="([^"]+)"', html)[1]


def embedded(html, name):
    data = base64.b64decode(source(html, name).partition(",")[2])
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGB"))


def preview(folder, lumps, *options):
    wadpipe("preview", wads.write_wad(folder / "mod.wad", lumps), "-o", folder / "a.html", *options)
    return folder / "a.html"


@pytest.mark.parametrize("kind", FORMATS)
def test_every_image_format_is_drawn_in_any_folder(kind):
    names = {"textures": "A", "flats": "B", "graphics": "C", "sprites": "DDDDA0", "hires": "E"}
    files = {f"{folder}/{name}.{kind}": image(kind) for folder, name in names.items()}
    mod = Archive([zip_directory("a.pk3", files | {f"models/skin.{kind}": image(kind)})])
    html, live = preview_page(mod, ZDOOM, []).decode(), LivePreview("")
    served = live.content(mod, ZDOOM, []).html
    for name in (*names.values(), f"models/skin.{kind}"):
        assert embedded(html, name) == pytest.approx(np.full((4, 6, 3), (200, 40, 80)), abs=2)
        assert Image.open(io.BytesIO(live.media(source(served, name)).data)).size == (6, 4)


@pytest.mark.parametrize("kind", FORMATS)
def test_an_image_that_is_cut_short_is_named_and_stops_nothing(kind):
    data = image(kind, size=(64, 64))
    files = {f"graphics/g{size}.{kind}": data[:size] for size in (5, 19, 30, len(data) // 2)}
    mod = Archive([zip_directory("a.pk3", files)])
    assert preview_page(mod, ZDOOM, []).count(b'<small class="problem">') == 4
    assert "G19" in LivePreview().content(mod, ZDOOM, []).html


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGBA"])
def test_each_depth_of_an_image_is_known(mode):
    for kind in ("bmp", "tga", "pcx"):
        file = io.BytesIO()
        Image.new("RGB" if (kind, mode) == ("pcx", "RGBA") else mode, (9, 9)).save(file, kind)
        assert image_format(file.getvalue()) == kind


def test_a_picture_whose_header_starts_like_a_pcx_is_still_a_picture():
    tall = struct.pack("<4h", 10, 0x0101, 0, 0) + struct.pack("<I", 48) * 10 + b"\xff"
    assert image_format(tall) is None


def test_heretics_automap_page_is_drawn(tmp_path):
    rows = np.arange(158 * 320).reshape(158, 320) % 90 + 33  # every byte could be text
    html = preview(tmp_path, [("AUTOPAGE", rows.astype(np.uint8).tobytes())]).read_text("utf-8")
    colours = np.frombuffer(DOOM_PALETTE, np.uint8).reshape(-1, 3)
    assert np.array_equal(embedded(html, "AUTOPAGE"), colours[rows])


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "secret place" / "furnace"
    (folder / "graphics").mkdir(parents=True)
    (folder / "graphics/logo.png").write_bytes(image())
    (folder / "wadpipe.yaml").write_text("wadpipe: 1\ntarget: boom\nsources: [{folder: .}]\n")
    return folder


@pytest.mark.parametrize("argument", [[], ["wadpipe.yaml"]])
def test_a_project_is_shown_for_its_own_target_and_no_wad_is_written(project, argument):
    wadpipe("preview", *argument, "-o", "../a.html", cwd=project)
    html = (project.parent / "a.html").read_text("utf-8")
    assert embedded(html, "LOGO").shape == (4, 6, 3)
    assert "for the boom target" in html
    assert not list(project.rglob("*.wad"))


def test_a_project_that_fails_its_checks_is_shown_and_names_no_folder(project, tmp_path):
    outside = wads.write_wad(
        project.parent / "odd.wad", wads.room("MAP02", things=[(9, 9, 0, 4444)])
    )
    (project / "maps").mkdir()
    wads.write_wad(project / "maps/map01.wad", wads.room(things=[(9, 9, 0, 4321)]))
    recipe = f"wadpipe: 1\nsources: [{{folder: .}}, {{wad: '{outside}'}}]\n"
    (project / "wadpipe.yaml").write_text(recipe)
    for argument in (project, "secret place/furnace"):
        said = wadpipe("preview", argument, "-o", "a.html", cwd=tmp_path).stdout
        assert "2 errors would stop a build" in said
        html = (tmp_path / "a.html").read_text("utf-8")
        places = re.findall(r"<span>where</span>(.*?\.wad)", html.replace("\\", "/"))
        assert {"maps/map01.wad", "odd.wad"} <= set(places)
        assert "secret place" not in html


def test_a_project_that_cannot_be_converted_or_would_be_overwritten_writes_nothing(project):
    recipe = (project / "wadpipe.yaml").read_bytes()
    wadpipe("preview", "-o", "wadpipe.yaml", "--force", cwd=project, status=1)
    assert (project / "wadpipe.yaml").read_bytes() == recipe
    (project / "graphics/logo.png").write_bytes(image()[:40])
    assert "logo.png" in wadpipe("preview", "-o", "a.html", cwd=project, status=1).stderr
    assert not (project / "a.html").exists()


def test_a_pk3s_files_show_their_paths_and_are_found_by_them(browser, tmp_path):
    def files(red):
        return {
            "graphics/hud/healthbar.png": image(colour=(red, 0, 0)),
            "textures/castle/brick.tga": image("tga", (red, 0, 0)),
            "sounds/weapons/longreload.lmp": dict(tiny_mod())["DSPISTOL"][:-1] + bytes([red]),
            "maps/map01.wad": wads.wad_bytes(wads.room()),
            "zscript/Imp.zs": b"class Imp%d {}" % red,
            "language.enu": b"[enu]",
        }

    def found(words, title):
        browser.type("#search", words)
        assert all(words.replace("\\", "/") in x for x in browser.each(SHOWN, "e.innerText"))
        return browser.each(
            SHOWN,
            f"[e.closest('section').id, e.querySelector('{title}').firstChild.textContent.trim()]",
        )

    old, new = (write_zip(tmp_path / f"{red}.pk3", files(red)) for red in (1, 250))
    wadpipe("preview", new, "-o", tmp_path / "a.html")
    wadpipe("diff", old, new, "--html", tmp_path / "b.html", status=1)
    for page, title in (("b.html", "h3"), ("a.html", "b")):
        browser.open(tmp_path / page).each("#checks .item", "e.remove()")
        assert found("healthbar", title) == [["graphics", "HEALTHBA"]]
        assert found("textures\\castle", title) == [["textures", "BRICK"]]
        assert found("zscript/Imp.zs", title) == [["lumps", "zscript/Imp.zs"]]
    assert found("longreload", "b") == [["sounds", "LONGRELO"]]
    assert found("maps/map01", "b") == [["maps", "MAP01"]]
    assert found("language.enu", "b") == [["lumps", "LANGUAGE"]]
    assert browser.complaints() == []


def test_pictures_in_tx_start_are_textures(tmp_path):
    html = preview(tmp_path, wads.ranged("TX", [("BRICK", image())])).read_text("utf-8")
    assert re.findall(r'<section id="(\w+)"', html) == ["checks", "textures"]
    assert 'data-kind="textures"' in html


def test_thousands_of_places_say_what_is_wrong_at_each(browser, tmp_path):
    things = [(n % 500, n // 30, 0, 4000 + n % 10) for n in range(13_000)]
    things += [(5, 5, 0, 5000 + n) for n in range(100)]
    # For vanilla, so many things would be a second finding, about the saved game.
    page = preview(tmp_path, wads.room(things=things), "--target", "limit-removing")
    browser.open(page).each(".finding", "e.open = true")
    browser.settle()
    heads = browser.each(".places p", "e.innerText")
    assert (heads[3], heads[-1]) == ("type 4003\n1,300 things", "70 others\n70 things")
    assert len(browser.each(".spot", "1")) < 200
    assert browser.each(".places:last-child .spot", "e.textContent")[0].endswith(": type 5030")
    browser.type("#search", "4003")
    group = ".places:not([hidden])"
    browser.click(f"{group} .more")
    assert browser.each(f"{group} .more", "e.textContent") == ["1,092 more"]
    browser.click(f"{group} .spot:nth-child(101)")
    browser.click("[data-next='1']")
    assert browser.each("#viewer-facts", "e.textContent") == [
        "thing 1014 (13, 33): unknown-thing, type 4003\nplace 102 of 1,300"
    ]
    assert browser.each("#viewer .mark", "[e.cx.baseVal.value, e.cy.baseVal.value]") == [[13, -33]]
    assert browser.complaints() == []


@pytest.mark.parametrize("width", [40, 70, 250])
def test_eight_rotations_fit_a_window_1280_wide(browser, tmp_path, width):
    sprites = [(f"BOSSA{n}", wads.solid(n, width - n, 80, width // 2, 80)) for n in range(1, 9)]
    browser.open(preview(tmp_path, wads.ranged("SS", sprites)))
    assert browser.each(".scroll", "e.scrollWidth - e.clientWidth") == [0]
    assert browser.run("document.documentElement.scrollWidth") <= 1280
    heights = browser.each("td img", "e.getBoundingClientRect().height")
    assert heights == pytest.approx([{40: 160, 70: 80, 250: 35}[width]] * 8, abs=2)
    browser.click("[data-zoom='4']")
    assert browser.box("td img")[3] == pytest.approx(320, abs=1)


def test_a_song_can_be_stopped_when_its_button_is_out_of_reach(browser, tmp_path):
    song = midi("00c048 00904564 ffff7f804500")
    browser.open(preview(tmp_path, tiny_mod(D_RUNNIN=song)))
    for stop in (".bar .stop", "#viewer .stop"):
        browser.click("[aria-label='Play D_RUNNIN']")
        browser.type("#search", "m_doom")
        if "viewer" in stop:
            browser.click("[data-name=M_DOOM]")
        assert browser.each(stop, "e.innerText") == ["Stop D_RUNNIN"]
        x, y, width, height = browser.box(stop)
        for kind in ("Pressed", "Released"):
            browser.mouse(kind, x + width / 2, y + height / 2, button="left", clickCount=1)
        assert browser.each("#music .play", "e.ariaPressed") == ["false"]
        assert browser.each(".stop", "e.hidden") == [True, True]


def test_only_a_thing_that_should_stand_is_said_to_be_under_the_floor(tmp_path):
    centred, standing = wads.solid(1, 50, 44, 25, 22), wads.solid(1, 50, 44, 25, 44)
    sprites = {"BAL1C0": centred, "ORBXA0": centred, "TROOA0": centred}
    sprites |= {"NEWMA0": standing, "NEWMB0": standing, "NEWMC0": centred}
    page = preview(tmp_path, wads.ranged("SS", list(sprites.items())))
    wadpipe(
        "diff",
        wads.write_wad(tmp_path / "none.wad", []),
        tmp_path / "mod.wad",
        "--html",
        tmp_path / "b.html",
        status=1,
    )
    for html in (x.read_text("utf-8") for x in (page, tmp_path / "b.html")):
        assert re.findall(r'data-name="(\w+)" data-facts="[^"]*under the floor', html) == ["TROOA0"]
        assert re.findall(r'stage origin" data-name="(\w+)"', html)[:2] == ["BAL1C0", "ORBXA0"]
