"""The HTML pages, opened from file:// URLs in a real browser."""

import base64
import io
import wave

import numpy as np
import pytest
from PIL import Image

from support import wads
from support.cli import wadpipe
from support.tiny_mod import ANGLES, RAMP, TEXTURES, tiny_mod
from wadpipe.engine.palette import DOOM_PALETTE

# Scrolls each image into view first, as they may load lazily.
LOADED = (
    "{ e.scrollIntoView(); await e.decode(); return e.naturalWidth == e.getAttribute('width') }"
)
SHOWN = "section:not([hidden]) .item:not([hidden])"


def preview(folder, lumps, *options):
    wadpipe("preview", wads.write_wad(folder / "mod.wad", lumps), "-o", folder / "a.html", *options)
    return folder / "a.html"


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    return preview(tmp_path_factory.mktemp("page"), tiny_mod())


def payload(uri):
    return io.BytesIO(base64.b64decode(uri.partition(",")[2]))


def drawn(browser, name):
    [uri] = browser.each(f'img[alt="{name}"]', "e.src")
    return np.asarray(Image.open(payload(uri)).convert("RGBA")).tolist()


def coloured(rows):
    colours = [[*DOOM_PALETTE[at : at + 3], 255] for at in range(0, 768, 3)]
    return np.array([*colours, [0, 0, 0, 0]])[rows].tolist()


def test_every_image_loads_with_no_network_and_no_complaint(browser, page):
    browser.open(page)
    # 8 rotations, 4 textures, 4 flats, 2 animations, 2 patches, a graphic and the palette.
    assert browser.each("img", LOADED) == [True] * 22
    assert browser.each("#maps path.wall", "[e.getBBox().width, e.getTotalLength()]") == [
        [512, 1536]  # the fourth wall is the exit
    ]
    assert browser.requests() == [page.as_uri()]
    assert browser.complaints() == []
    assert str(page.parent) not in page.read_text("utf-8")


def test_the_browser_would_report_a_complaint(browser, page):
    browser.open(page).run("new Audio('data:,').play().catch(() => console.error('no'))")
    assert browser.complaints()


def test_search(browser, page):
    def found(words):
        browser.type("#search", words)
        return browser.each(f"{SHOWN}:not(dl)", "e.querySelector('b').textContent")

    browser.open(page)
    everything = found("")
    assert found("pistol") == ["DSPISTOL", "DPPISTOL"]
    assert found("Speaker pist") == ["DPPISTOL"]
    assert browser.each("nav a:not([hidden])", "e.textContent") == ["Sounds 1"]
    assert found("stone") == ["STONE", "MAP01"]  # a map is found by what it uses
    assert browser.each(".sprite, #sounds", "e.checkVisibility()") == [False, False]
    assert found("no such thing") == []
    assert browser.each("#nothing", "e.checkVisibility()") == [True]
    assert found("") == everything
    assert browser.complaints() == []


def test_sprites_are_by_rotation_with_second_halves_mirrored(browser, page):
    cells = browser.open(page).each("#sprites tr img", "[e.alt, getComputedStyle(e).transform]")
    assert cells == [[name, "none"] for name in ANGLES] + [
        [name, "matrix(-1, 0, 0, 1, 0, 0)"] for name in ANGLES[3:0:-1]
    ]
    assert drawn(browser, "TROOA1") == coloured(RAMP)


def test_textures_are_composed(browser, tmp_path):
    holes = np.where(RAMP % 3, RAMP, -1)
    every_colour = np.arange(-1, 271).reshape(16, 17).clip(max=255)
    pictures = {"HOLES": wads.picture(holes, 5, 5), "ALL": wads.picture(every_colour)}
    textures = {
        "EDGES": (6, 5, [("HOLES", -1, -1), ("HOLES", 4, 3), ("HOLES", 1, 0), ("HOLES", 9, -9)]),
        "FULL": (17, 16, [("ALL", 0, 0)]),
    }
    browser.open(preview(tmp_path, [*wads.texture_lumps(textures), *pictures.items()]))
    for name, texture in textures.items():
        assert drawn(browser, name) == coloured(wads.compose(texture, pictures))


@pytest.mark.parametrize("names", [("NUKAGE1", "NUKAGE2", "NUKAGE3"), ("FIREBLU1", "FIREBLU2")])
def test_animations_run_through_their_frames(browser, page, names):
    browser.open(page).each(f"[alt='{names[0]}..{names[-1]}']", "e.scrollIntoView()")
    for name in (*names, names[0]):
        moving, frame = (f"[alt='{alt}']" for alt in (f"{names[0]}..{names[-1]}", name))
        browser.until(
            f'document.querySelector("{moving}").src == document.querySelector("{frame}").src',
        )


def test_sounds_play_to_their_end(browser, page):
    browser.open(page)
    for name in ("DSPISTOL", "DPPISTOL"):
        button = f"[aria-label='Play {name}']"
        assert browser.each(button, "{ e.click(); return e.ariaPressed }") == ["true"]
        browser.until(f'document.querySelector("{button}").ariaPressed == "false"')
    captions = browser.each("#sounds small", "e.textContent")
    assert captions == ["0.46 s, 11025 Hz", "PC speaker, 0.50 s"]
    digital, speaker = map(wave.open, map(payload, browser.each("[data-src]", "e.dataset.src")))
    assert digital.readframes(9999) == bytes(range(256)) * 20
    rises = np.diff(np.frombuffer(speaker.readframes(99999), np.uint8).astype(int)) > 0
    assert abs(rises.sum() - 440 / 2) <= 1  # tone 33 is the A above middle C
    assert payload(browser.each("#music a", "e.href")[0]).read(4) == b"MThd"
    assert browser.complaints() == []


def test_zoom_the_enlarged_view_and_a_narrow_screen(browser, page):
    browser.open(page, 360, 700).each("[data-zoom='4']", "e.click()")
    assert browser.each("[alt=RED]", "[e.width, e.height]") == [[32, 32]]
    assert browser.run("document.documentElement.scrollWidth") <= 360
    browser.each("[alt=WALL]", "e.click()")
    assert browser.each("#viewer img", "[e.alt, e.width, e.checkVisibility()]") == [
        ["WALL", 192, True]
    ]
    assert "BLUE at 8, 0" in browser.each("#viewer-facts", "e.textContent")[0]


def test_checks_are_shown_for_the_target(browser, tmp_path):
    lumps = [*wads.ranged("SS", [("TROOA1", wads.solid(1))]), ("titlepic", wads.solid(1))]
    counts = []
    for target in ("vanilla", "zdoom"):
        browser.open(preview(tmp_path, lumps, "--target", target))
        assert target in browser.each(".verdict", "e.textContent")[0]
        counts.append(len(browser.each("#checks dl", "1")))
        assert browser.each("#sprites .absent", "e.textContent") == ["missing"] * 7
    assert counts[0] > counts[1]


def test_missing_patches_are_named_and_the_iwad_lends_them(browser, tmp_path):
    game = wads.write_wad(tmp_path / "game.wad", tiny_mod(), b"IWAD")
    mixed = {"MIXED": (16, 8, [("OWN", 0, 0), ("BLUE", 8, 0)])}
    lumps = [*wads.texture_lumps(TEXTURES | mixed), ("OWN", wads.solid(5, 8, 8))]
    browser.open(preview(tmp_path, lumps))
    assert browser.each("#textures .problem", "e.textContent") == ["lacks BLUE"]
    assert "4 textures whose patches" in browser.each("#textures summary", "e.textContent")[0]
    assert drawn(browser, "MIXED") == coloured(np.array([[5] * 8 + [-1] * 8] * 8))
    page = preview(tmp_path, lumps, "--iwad", game)
    assert browser.open(page).each("#textures img", "e.alt") == ["MIXED"]
    assert "4 of the IWAD's own" in browser.each("#textures h2", "e.textContent")[0]
    assert drawn(browser, "MIXED") == coloured(np.array([[5] * 8 + [200] * 8] * 8))
    assert str(tmp_path) not in page.read_text("utf-8")


def test_rotations_that_the_iwad_has_are_not_called_missing(browser, tmp_path):
    game = wads.write_wad(tmp_path / "game.wad", tiny_mod(TROOA5=None), b"IWAD")
    browser.open(preview(tmp_path, wads.ranged("SS", [("TROOA1", wads.solid(1))]), "--iwad", game))
    lent = ["in IWAD"] * 3
    assert browser.each("#sprites .absent", "e.textContent") == [*lent, "missing", *lent]


def test_hidden_textures_and_made_up_ranges_are_shown(browser, tmp_path):
    tables = wads.texture_lumps({"ONE": (4, 3, [("A", 0, 0)]), "TWO": (2, 2, [("A", 0, 0)])})
    tables = [(name, data.replace(b"TWO", b"ONE")) for name, data in tables]
    media = [(name, dict(tiny_mod())[name]) for name in ("DSPISTOL", "D_RUNNIN", "M_DOOM")]
    browser.open(preview(tmp_path, [*tables, ("A", wads.solid(1)), *wads.ranged("XX", media)]))
    assert browser.each("#textures figure", "e.querySelector('figcaption').textContent") == [
        "ONE4 x 3",
        "ONE2 x 2hidden by an earlier texture of this name",
    ]
    assert drawn(browser, "M_DOOM") == coloured(RAMP)
    assert browser.each("#sounds .play, #music a", "e.ariaLabel") == [
        "Play DSPISTOL",
        "Save D_RUNNIN as MIDI",
    ]


def test_vast_textures_are_refused_in_words(browser, tmp_path):
    textures = {"VAST": (32767, 32767, [("A", 0, 0)]), "NONE": (0, -4, [("A", 0, 0)])}
    browser.open(preview(tmp_path, [*wads.texture_lumps(textures), ("A", wads.solid(1))]))
    assert browser.each("#textures .problem", "e.textContent") == [
        "32767 x 32767 is over 33,554,432 pixels",
        "its size is 0 x -4",
    ]


def test_names_stay_text(browser, tmp_path):
    names = ["<XMP>", '"><U>', "'><U>", "<!--", "&LT;", "{{7*7}}", "\x1b[1M\x85"]
    script = b"</pre></script><u><script>document.title = 1</script>"

    def hostile(colour):
        art = [(name, wads.solid(colour, 4, 4)) for name in names]
        return [
            *(lump for name in names for lump in wads.room(name, name, name, name)),
            *wads.texture_lumps({name: (4, 4, [(name, 0, 0), ("<U>", 0, 0)]) for name in names}),
            *wads.ranged("S", art),
            *wads.ranged("F", [(name, wads.flat(colour)) for name in names]),
            *wads.ranged("XX", [(name, script * colour) for name in names]),
            *((name, dict(tiny_mod())["D_RUNNIN"]) for name in names),
            *art,
        ]

    shown = preview(tmp_path, hostile(1))
    other = wads.write_wad(tmp_path / "b&amp;.wad", hostile(2))
    wadpipe("diff", tmp_path / "mod.wad", other, "--html", tmp_path / "b.html", status=1)
    for page, title in (shown, "mod.wad"), (tmp_path / "b.html", "mod.wad → b&amp;.wad"):
        browser.open(page)
        assert browser.run("document.title") == title
        assert browser.each("u, xmp, body script", "e.outerHTML") == []
        assert set(browser.each("#flats b", "e.textContent")) == {*names[:-1], "\\x1b[1M\\x85"}
        assert script.decode() in browser.each("pre", "e.textContent")[-1]
        browser.run("document.querySelector(`#flats img[alt='<XMP>']`).click()")
        assert browser.each("#viewer-name", "e.textContent")[0].partition(",")[0] == "<XMP>"
        assert browser.complaints() == []


def test_the_diff_page_shows_before_and_after(browser, tmp_path):
    edited = np.where(RAMP == 41, 9, RAMP)
    a = wads.write_wad(tmp_path / "a.wad", tiny_mod())
    things = dict(tiny_mod())["THINGS"][:10]
    swap = {"M_DOOM": wads.picture(edited), "THINGS": things, "DEHACKED": b"Thing 1\n"}
    b = wads.write_wad(tmp_path / "b.wad", tiny_mod(**swap, DPPISTOL=None))
    wadpipe("diff", a, b, "--html", tmp_path / "d.html", status=1)
    browser.open(tmp_path / "d.html")
    assert browser.each("img", LOADED) == [True] * 3
    uris = browser.each("#graphics img", "e.src")
    before, after, marked = (np.asarray(Image.open(payload(x)).convert("RGBA")) for x in uris)
    assert (before.tolist(), after.tolist()) == (coloured(RAMP), coloured(edited))
    assert np.array_equal(marked[..., 3] == 255, RAMP == 41)
    assert len(set(browser.each("#graphics img", "e.getBoundingClientRect().top"))) == 1
    assert browser.each("path.gone", "e.getAttribute('d')") == ["M99 -99l0 0"]
    assert browser.each("pre .gone", "e.textContent") == ["-Hit points = 5"]
    browser.type("#search", "removed dp")
    assert browser.each(f"{SHOWN} h3", "e.textContent") == ["DPPISTOL removed"]
    assert browser.complaints() == []


def test_a_whole_iwad(browser, tmp_path, freedoom2):
    page = tmp_path / "game.html"
    wadpipe("preview", freedoom2, "--iwad", freedoom2, "-o", page)
    assert page.stat().st_size < 30_000_000
    assert sum(browser.open(page).each("img", "e.naturalWidth > 0")) < 1000  # the rest wait
    browser.call("Network.disable")  # or it would send every image back
    load = "new Promise(done => { e.onload = e.onerror = done; e.loading = 'eager' })"
    loaded = browser.each("img", f"{{ if (!e.complete) await {load}; return e.naturalWidth > 0 }}")
    assert len(loaded) > 4000
    assert all(loaded)
    assert len(browser.each("#maps svg", "1")) == 32
    lumps = wads.read_wad(freedoom2)
    door = wads.compose(wads.read_textures(lumps)["BIGDOOR7"], dict(lumps))
    assert drawn(browser, "BIGDOOR7") == coloured(door)
    browser.type("#search", "titlepic")
    assert browser.each(f"{SHOWN} img", "e.alt") == ["TITLEPIC"]
    browser.until("document.querySelector('[alt=TITLEPIC]').getBoundingClientRect().top < 800")
    assert browser.complaints() == []
