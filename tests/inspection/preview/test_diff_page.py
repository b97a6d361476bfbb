"""The page of `diff --html`, in a real browser."""

import random

import pytest

from support import wads
from support.cli import wadpipe
from wadpipe.inspection.diff.lines import changed_lines

SHOWN = "section:not([hidden]) .item:not([hidden])"


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("diff")
    for name, new in (("old", 0), ("new", 1)):
        text = "".join(f"line {n + new * (n == 7000) * 9000}\n" for n in range(8000))
        sprites = [(f"S{n:03}A0", wads.solid(9 + new, 4, 4, 2, 4)) for n in range(610)]
        lumps = [
            *wads.room(things=[(9, 9, 0, 2001), *[(99, 99, 0, 3001)] * new]),
            *(wads.room("MAP02") if new else [("GONE", b"text\n")]),
            ("LANGUAGE", text.encode()),
            *wads.ranged("SS", [("TREDB0", wads.solid(112, 36, 60, 18, 60 + 70 * new)), *sprites]),
        ]
        (folder / name).mkdir()
        wads.write_wad(folder / name / "mod.wad", lumps)
    wadpipe("diff", "old/mod.wad", "new/mod.wad", "--html", "d.html", cwd=folder, status=1)
    return folder / "d.html"


def test_filters_legends_long_texts_and_names(browser, page):
    browser.open(page)
    assert browser.run("document.title") == "old/mod.wad → new/mod.wad"
    assert str(page.parent) not in page.read_text("utf-8")
    assert browser.each(".changed pre :is(.gone, .new)", "e.textContent") == [
        "-line 7000",
        "+line 16000",
    ]
    legend = browser.each(".added .legend span", "e.textContent")
    assert legend == ["wall", "line with an action", "player start"]
    assert browser.each(".changed .legend span", "e.textContent") == ["unchanged", "only after"]
    for status, names in (("added", ["MAP02 added"]), ("removed", ["GONE removed"])):
        browser.click(f"[data-status={status}]")
        assert browser.each(f"{SHOWN} h3", "e.textContent") == names
    browser.click("[data-status=changed]")
    browser.type("#search", "map0")
    assert browser.each(f"{SHOWN} h3", "e.textContent") == ["MAP01 changed"]
    assert browser.complaints() == []


def test_an_offset_change_shows_and_flips(browser, page):
    browser.open(page).each("[alt=TREDB0]", "e.scrollIntoView({block: 'center'})")
    browser.settle()
    tops = browser.each("#sprites .run:first-of-type .change", "e.offsetTop")
    assert len(set(tops)) <= len(tops) / 3  # tiny sprites share their rows
    before, after = (f".{side} [alt=TREDB0]" for side in ("before", "after"))
    left, top, *_ = browser.box(before)
    assert browser.box(after)[1] == pytest.approx(top - 70, abs=0.1)
    assert browser.box(".ghost")[1] == pytest.approx(top, abs=0.1)
    browser.click(".change:has([alt=TREDB0]) .flip")
    assert browser.box(after)[:2] == pytest.approx([left, top - 70], abs=0.1)
    browser.click(before)
    left, top, _, height = browser.box("#viewer img")
    browser.click("#viewer-flip")
    assert browser.each("#viewer-name", "e.textContent") == ["TREDB0, after"]
    assert browser.box("#viewer img")[:2] == pytest.approx([left, top - height * 70 / 60], abs=1)
    assert browser.complaints() == []


@pytest.mark.parametrize("kinds", [3, 400, 10**9])
def test_the_lines_shown_turn_a_long_text_into_the_other(kinds):
    dice = random.Random(kinds)
    old = [str(dice.randrange(kinds)) for _ in range(6000)]
    new = list(old)
    for _ in range(12):
        at = dice.randrange(len(new))
        new[at : at + dice.randrange(4)] = ["new"] * dice.randrange(4)
    made, at = [], 0
    for line in changed_lines(old, new):
        if line[0] == "@":
            start = int(line[4:].partition(",")[0]) - 1
            made, at = made + old[at:start], start
            continue
        assert line[0] == "+" or old[at] == line[1:]
        at += line[0] != "+"
        made += [line[1:]] * (line[0] != "-")
    assert made + old[at:] == new
