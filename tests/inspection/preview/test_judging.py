"""What an artist or a project lead does with the preview: judge offsets, find faults, listen."""

import struct

import pytest

from support import wads
from support.cli import ROOT, wadpipe
from support.tiny_mod import TEXTURES, midi, tiny_mod

SHOWN = "section:not([hidden]) .item:not([hidden])"
# The point of the plan, with north up, that is drawn at a place in the window.
ON_PLAN = (
    "(p => [p.x, -p.y])(new DOMPoint({}, {})"
    ".matrixTransform(document.querySelector('#viewer svg').getScreenCTM().inverse()))"
)
# Every node that a page connects to the speakers is also heard by `ear`.
LISTEN = """{
    const connect = AudioNode.prototype.connect;
    AudioNode.prototype.connect = function (to) {
        if (to === this.context.destination) {
            window.ear = new AnalyserNode(this.context, { fftSize: 16384 });
            connect.call(this, ear);
        }
        return connect.call(this, to);
    };
    window.pitch = () => {
        const levels = new Float32Array(ear.frequencyBinCount);
        ear.getFloatFrequencyData(levels);
        const peak = Math.max(...levels);
        return peak > -60 && (levels.indexOf(peak) * ear.context.sampleRate) / ear.fftSize;
    };
}"""


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("judged")
    sprites = [
        ("TREDA0", wads.solid(112, 36, 60, 18, 60)),
        ("TREDB0", wads.solid(112, 36, 60, 18, 130)),
        ("COL2A0", wads.solid(80, 20, 50, 0, 0)),
        ("PISGA0", wads.solid(64, 50, 62, -126, -106)),
        ("FARRA0", wads.solid(64, 8, 8, 30000, 0)),
        *((x, wads.solid(70, 30, 50, 10, 50)) for x in ("TROOA1", "TROOA2A8", "TROOB1")),
    ]
    odd = struct.pack("<2h8s8s3h", 0, 128, b"F", b"F", 255, 99, 0)
    lumps = [
        *wads.room(things=[(400, 100, 0, 4321), (30, 470, 0, 4321)]),
        *wads.room("MAP02", things=[(9, 9, 0, 4444)], SECTORS=odd),
        *wads.texture_lumps(TEXTURES | {"LONELY": (8, 8, [("ABSENT", 0, 0)])}),
        *((x, dict(tiny_mod())[x]) for x in ("RED", "BLUE", "DSPISTOL")),
        ("D_RUNNIN", midi("00c048 00904564 ffff7f804500")),  # a piccolo holds the A of 440 Hz
        ("D_STALKS", dict(tiny_mod())["D_RUNNIN"]),
        ("WIDE", wads.solid(5, 1200, 100)),
        *wads.ranged("SS", sprites),
        *wads.ranged("FF", [(f"F{n}", wads.flat(n % 256)) for n in range(620)]),
    ]
    wadpipe("preview", wads.write_wad(folder / "mod.wad", lumps), "-o", folder / "a.html")
    return folder / "a.html"


@pytest.fixture(autouse=True)
def no_complaints(browser):
    yield
    assert browser.complaints() == []


def from_origin(browser, name):
    """A picture's box, from where its stage draws the floor and the origin, or the screen."""
    stage = f".stage:has([alt='{name}'])"
    browser.each(stage, "e.scrollIntoView()")
    probe = "<u style='position: absolute; left: var(--ox); top: var(--oy)'></u>"
    browser.each(stage, f'e.insertAdjacentHTML("beforeend", "{probe}")')
    (x, y, *size), (left, top, *_) = (browser.box(f"{stage} {x}") for x in ("img", "u"))
    return [round(value) for value in (x - left, y - top, *size)]


def test_offsets_place_sprites_over_the_floor_and_weapons_on_the_screen(browser, page):
    browser.open(page)
    assert from_origin(browser, "TREDA0") == [-18, -60, 36, 60]
    assert from_origin(browser, "TREDB0") == [-18, -130, 36, 60]
    assert from_origin(browser, "COL2A0") == [0, 0, 20, 50]
    assert from_origin(browser, "PISGA0") == [127, 138, 50, 62]
    assert browser.box(".screen")[2:] == [320, 200]
    said = browser.each("#sprites :is(.remark, .problem)", "e.textContent")
    assert said == [
        "50 under the floor",
        "its offset puts it far out of sight",
        "70 above the floor",
    ]
    assert "A8 is A2 mirrored" in browser.each("td:last-child figcaption", "e.textContent")[0]
    assert "A8 is A2 mirrored" in browser.each(".art:has(.mirrored)", "e.dataset.facts")[0]


def test_frames_play_in_turn_and_can_be_stepped(browser, page):
    browser.open(page).each("[alt=TRED]", "e.scrollIntoView({block: 'center'})")
    browser.until(
        "document.querySelector('[data-frame=TREDB0]') && !document.getElementById('pause').click()"
    )
    assert from_origin(browser, "TRED") == [-18, -130, 36, 60]
    browser.click("[alt=TRED]")
    floating = browser.box("#viewer img")
    browser.click("[data-turn='1']")
    standing = browser.box("#viewer img")
    assert (standing[1] - floating[1]) / standing[3] == pytest.approx(70 / 60, abs=0.01)


@pytest.mark.parametrize(
    ("spot", "name", "point"),
    [("thing 2 (30, 470)", "MAP01", [30, 470]), ("sector 0 (256, 256)", "MAP02", [256, 256])],
)
def test_a_finding_is_marked_on_its_plan(browser, page, spot, name, point):
    browser.open(page).each(".spot", f"e.textContent == '{spot}' && e.click()")
    assert browser.each("#viewer-name", "e.textContent") == [name]
    x, y, width, height = browser.box("#viewer .mark")
    assert 20 < width < 40
    assert browser.run(ON_PLAN.format(x + width / 2, y + height / 2)) == pytest.approx(point, abs=1)
    left, top, across, down = browser.box("#viewer-stage")
    assert (x, y) == pytest.approx((left + across / 2, top + down / 2), abs=25)


def test_the_plan_zooms_about_the_pointer_and_pans(browser, page):
    browser.open(page).click(".art[data-name=MAP01]")
    point, before = browser.run(ON_PLAN.format(400, 200)), browser.box("#viewer .wall")[2]
    browser.mouse("Wheel", 400, 200, deltaX=0, deltaY=-240)
    browser.until(
        f"document.querySelector('#viewer .wall').getBoundingClientRect().width > {1.9 * before}"
    )
    assert browser.run(ON_PLAN.format(400, 200)) == pytest.approx(point, abs=0.5)
    for kind, x, y in (("Pressed", 400, 200), ("Moved", 520, 330), ("Released", 520, 330)):
        browser.mouse(kind, x, y, button="left", clickCount=1)
    assert browser.run(ON_PLAN.format(520, 330)) == pytest.approx(point, abs=0.5)
    left, top, width, height = browser.box("#viewer-stage")
    middle = ON_PLAN.format(left + width / 2, top + height / 2)
    point = browser.run(middle)
    browser.click("[data-step='1']")
    assert browser.run(middle) == pytest.approx(point, abs=0.5)


def test_a_song_sounds_at_its_pitch_and_stops(browser, page):
    browser.open(page).run(LISTEN)
    assert "approximation" in browser.each("#music .sound", "e.textContent")[0]
    browser.click("[aria-label='Play D_RUNNIN']")
    browser.until("Math.abs(pitch() - 440) < 4")
    browser.run("window.first = ear.context")
    browser.click("[aria-label='Play D_STALKS']")  # half a second of MUS
    browser.until("first.state == 'closed' && !document.querySelector('.play[aria-pressed=true]')")


def test_search_finds_what_is_folded_mirrored_or_a_section(browser, page):
    def found(words):
        browser.type("#search", words)
        assert browser.each("#nothing", "e.hidden") == [True]
        return browser.each(SHOWN, "e.checkVisibility() && e.textContent.trim()")

    browser.open(page)
    assert "LONELY    lacks ABSENT" in found("lonely")
    assert any("TROOA2A8" in text for text in found("trooa8"))
    assert [text[:8] for text in found("music")] == ["D_RUNNIN", "D_STALKS"]
    assert len(found("flat f619")) == 1
    assert len(found("4444")) == 1
    [heading] = browser.each(".finding:not([hidden]) summary", "e.textContent")
    assert "4444" in heading
    assert "4321" not in heading


def test_scale_tab_and_search_keep_the_place(browser, page):
    browser.open(page).each("[alt=F400]", "e.scrollIntoView({block: 'center'})")
    browser.settle()
    browser.each("[alt=F400]", "scrollBy(0, e.getBoundingClientRect().top - 64)")
    browser.settle()
    for scale in "421":
        browser.click(f"[data-zoom='{scale}']")
        browser.settle()
        assert 0 < browser.box("[alt=F400]")[1] < 1300
    assert browser.box("[alt=F400]")[1] == pytest.approx(64, abs=2)
    browser.each("#search", "e.focus()")
    while not browser.run("Boolean(document.activeElement.closest('main'))"):
        browser.tab()
        assert browser.box("[alt=F400]")[1] == pytest.approx(64, abs=20)
    for words in ("wide", ""):
        browser.type("#search", words)
    browser.settle()
    assert browser.box("[alt=F400]")[1] == pytest.approx(64, abs=20)


def test_a_phone(browser, page):
    browser.open(page, 360, 700).click("nav [href='#graphics']")
    browser.settle()
    assert 90 < browser.box("#graphics")[1] < 130
    assert browser.run("document.documentElement.scrollWidth") <= 360
    _, top, _, height = browser.box("nav")
    assert 0 < top < top + height <= 700
    place = browser.box("main [alt=WIDE]")
    browser.click("[alt=WIDE]")
    assert browser.box("#viewer img")[::2] == pytest.approx(
        browser.box("#viewer-stage")[::2], abs=1
    )
    browser.run("history.back()")
    browser.until("!document.getElementById('viewer').open")
    browser.settle()
    assert browser.box("main [alt=WIDE]") == pytest.approx(place, abs=1)
    browser.click("main [alt=WIDE]")
    browser.click("#viewer [autofocus]")  # Close leaves no step behind for Back to waste
    browser.until("!history.state")


def test_the_samples_page_has_no_error(browser, tmp_path):
    wadpipe("build", ROOT / "recipes/sample.yaml", "-o", tmp_path / "a.wad", "--no-cache")
    wadpipe("preview", tmp_path / "a.wad", "-o", tmp_path / "a.html")
    browser.open(tmp_path / "a.html")
    assert browser.each(".error", "e.textContent") == []
    assert browser.each(".stage", "1")
