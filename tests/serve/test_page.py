"""The live page, worked with the mouse and the keyboard."""

import os
import zipfile

import pytest
from PIL import Image

from support import judges, wads
from support.cli import ROOT
from support.projects import flat_png, png, write
from support.serving import Page, eventually, files_in, offsets_in, served

RECIPE = """\
# Wisps
output: out.wad   # for testing
target: boom
sources:
  - folder: src   # all of the art
"""
WISPS = {f"src/sprites/wisp{x}0.png": png(40, (16, 24), (8, 24)) for x in "abc"}
SHIFT, CTRL = 8, 2


@pytest.fixture
def mod(tmp_path):
    return write(tmp_path / "mod", WISPS | {"wadpipe.yaml": RECIPE})


def stand_in(path, status=0):
    """An engine that writes its arguments beside itself."""
    path.parent.mkdir(exist_ok=True)
    path.write_text(
        f'#!/bin/sh\nprintf "%s\\n" "$@" > "$0.txt"\necho "no <b>luck"; exit {status}\n'
    )
    path.chmod(0o755)
    return path


def test_a_drag_a_save_and_a_mistake(any_browser, mod):
    with served(cwd=mod) as client:
        page = Page(any_browser, client.address)
        page.edit("WISPB0")
        page.drag(3, -2)
        assert offsets_in(mod / "out.wad") == {
            "WISPA0": (8, 24),
            "WISPB0": (5, 26),
            "WISPC0": (8, 24),
        }
        moved = RECIPE + "    options:\n      sprites/WISPB0: {nudge: [-3, 2]}\n"
        assert (mod / "wadpipe.yaml").read_text() == moved
        any_browser.key("ArrowDown")
        page.saved()
        assert offsets_in(mod / "out.wad")["WISPB0"] == (5, 25)

        write(mod, {"src/sprites/wispb0.png": png(90, (20, 24), (8, 24))})
        page.until("document.getElementById('moved-picture').naturalWidth === 20")
        page.press("Close")
        page.shows("#sprites figcaption", "20 x 24")

        write(mod, {"wadpipe.yaml": RECIPE + "    ditter: <img src=x>\n"})
        page.shows("#errors", "wadpipe.yaml:6")
        page.shows("#errors pre", "ditter: <img src=x>")
        assert page.each("#errors img", "1") == []
        page.shows("#sprites", "WISPB0")
        write(mod, {"wadpipe.yaml": RECIPE})
        page.shows("body:has(#errors[hidden])")


def test_from_an_empty_folder_to_a_release(any_browser, tmp_path, freedoom2):
    (folder := tmp_path / "new").mkdir()
    with served(cwd=folder) as client:
        page = Page(any_browser, client.address)
        page.choose("#start [name=game]", "*")
        page.fill("#start [name=game-path]", str(ROOT / "README.md"))
        page.press("Start the project")
        page.shows("#start .failure", "This file is not a game")
        assert files_in(folder) == {}
        page.fill("#start [name=game-path]", f'"{freedoom2}"')
        page.press("Start the project")
        page.drop("#sprites", ROOT / "docs/tutorial/pisga0.png")
        page.shows("#sprites", "PISGA0")
        page.press("Release")
        page.fill("#release [name=title]", "Wand & <b>")
        page.press("Make the zip")
        page.shows("#message", str(folder / "dist/new.zip"))
        assert client.request("GET", "release.zip")[1] == (folder / "dist/new.zip").read_bytes()
    with zipfile.ZipFile(folder / "dist/new.zip") as archive:
        assert b"Wand & <b>" in archive.read("new.txt")
        assert {"PISGA0", "MAP01"} <= dict(
            wads.read_wad(archive.extract("new.wad", tmp_path))
        ).keys()


def test_ticked_frames_move_together_and_a_run_of_keys_is_one_undo(browser, mod):
    with served(cwd=mod) as client:
        page = Page(browser, client.address)
        page.edit("WISPA0")
        page.click("#strip input[value=WISPC0]")
        # In one go, as a busy computer could put a pause between them.
        press = "key => document.body.dispatchEvent(new KeyboardEvent('keydown', {key}))"
        page.run(f"['ArrowLeft', 'ArrowLeft', 'ArrowUp'].forEach({press})")
        page.saved()
        assert list(offsets_in(mod / "out.wad").values()) == [(10, 25), (8, 24), (10, 25)]
        page.press("All frames")
        browser.key("ArrowRight", SHIFT)
        page.saved()
        assert list(offsets_in(mod / "out.wad").values()) == [(2, 25), (0, 24), (2, 25)]
        # The frame before the first is the last.
        assert browser.box("#shade-picture") == browser.box("#moved-picture")
        browser.key("z", CTRL)
        page.until("byId('offset-x').value === '10'")
        page.press("Undo")
        page.until("byId('offset-x').value === '8'")
        assert (mod / "wadpipe.yaml").read_text() == RECIPE
        assert browser.complaints() == []


@pytest.mark.parametrize(("target", "left"), [("vanilla", 1), ("boom", 7)])
def test_a_mirror_image_follows_the_mouse_as_the_target_draws_it(browser, tmp_path, target, left):
    turning = {f"src/sprites/wispa{n}.png": png(40, (16, 24), (4, 24)) for n in range(1, 6)}
    write(tmp_path, turning | {"wadpipe.yaml": RECIPE.replace("boom", target)})
    with served(cwd=tmp_path) as client:
        page = Page(browser, client.address)
        page.edit("WISPA2A8", mirrored=True)
        before = browser.box("#moved-picture")
        page.drag(3, 0)
        assert offsets_in(tmp_path / "out.wad")["WISPA2A8"] == (left, 24)
        x, _, width, _ = browser.box("#moved-picture")
        assert (x - before[0]) / width * 16 == pytest.approx(3, abs=0.1)


def test_the_ghost_is_the_games_picture_in_its_place(browser, tmp_path, freedoom2):
    rows, (left, top) = wads.read_picture(dict(wads.read_wad(freedoom2))["BAR1A0"])
    art = {"src/sprites/bar1a0.png": png(40, (10, 10), (left + 5, top))}
    write(
        tmp_path,
        art | {"wadpipe.yaml": f"output: out.wad\niwad: '{freedoom2}'\nsources: [folder: src]"},
    )
    with served(cwd=tmp_path) as client:
        page = Page(browser, client.address)
        page.edit("BAR1A0")
        page.until(f"byId('shade-picture').naturalWidth === {rows.shape[1]}")
        page.drag(5, 0)
        assert browser.box("#shade-picture")[:2] == browser.box("#moved-picture")[:2]
        page.press("Close")
        page.click("button.art[data-name=BAR1B0]")  # the game's own, which cannot be changed
        page.shows("#viewer-facts")


def test_a_save_keeps_the_scroll_and_the_search(browser, mod):
    write(mod, {f"src/flats/tile{n:03}.png": flat_png(n) for n in range(200)})
    with served(cwd=mod) as client:
        page = Page(browser, client.address)
        browser.type("#search", "tile1")
        page.centre("[data-name=TILE190]")
        place = browser.box("[data-name=TILE190]")
        assert page.run("scrollY") > 500
        old = page.each("[data-name=TILE190] img", "e.src")
        write(mod, {"src/flats/tile190.png": flat_png(7)})
        eventually(lambda: page.each("[data-name=TILE190] img", "e.src") != old)
        browser.settle()
        assert browser.box("[data-name=TILE190]") == place
        assert len(page.each("#flats .item:not([hidden])", "1")) == 100


def test_colours_are_tried_without_a_change_and_then_kept(browser, mod):
    (mod / "src/flats").mkdir()
    Image.linear_gradient("L").resize((64, 64)).convert("RGB").save(mod / "src/flats/ramp.png")
    with served(cwd=mod) as client:
        page = Page(browser, client.address)
        page.edit("RAMP")
        before = files_in(mod)
        page.press("Ordered")
        page.until(
            "byId('trial-picture').src.endsWith('ordered') && byId('trial-picture').complete"
        )
        assert browser.box("#source-picture")[1:] == browser.box("#trial-picture")[1:]
        assert files_in(mod) == before
        page.press("Keep these colours")
        page.saved()
        assert (mod / "wadpipe.yaml").read_text().endswith("flats/RAMP: {dither: ordered}\n")
        assert (mod / "out.wad").read_bytes() != before["out.wad"]


def test_a_drop_asks_before_it_replaces_and_for_a_name_that_will_do(browser, mod, tmp_path):
    write(tmp_path, {"wispa0.png": png(1), "wispb0.png": png(2), "<i>my wisp.png": png(3)})
    with served(cwd=mod) as client:
        page = Page(browser, client.address)
        page.drop("nav a[href='#sprites']", *sorted(tmp_path.glob("*.png")))
        page.shows("#clash", "<i>my wisp.png needs another name")
        page.fill("#clash input", "wispd0")
        page.press("Add with this name")
        page.shows("#clash", "Replace wispa0.png?")
        page.press("Skip")
        page.shows("#clash", "Replace wispb0.png?")
        page.press("Replace")
        page.shows("#status", "Added 2 files")
    assert files_in(mod / "src/sprites") == {
        "wispa0.png": WISPS["src/sprites/wispa0.png"],
        "wispb0.png": png(2),
        "wispc0.png": WISPS["src/sprites/wispc0.png"],
        "wispd0.png": png(3),
    }


@pytest.mark.skipif(os.name == "nt", reason="the engine's stand-in is a shell script")
def test_play_starts_the_chosen_engine_on_the_chosen_map(browser, mod, tmp_path):
    write(mod, {"wadpipe.yaml": f"{RECIPE}iwad: nowhere.wad\n"})
    engine = stand_in(tmp_path / "my engines/woof", status=3)
    with served(cwd=mod) as client:
        page = Page(browser, client.address)
        page.press("Choose the game")
        page.choose("#set-up [name=game]", "*")
        page.fill("#set-up [name=game-path]", str(judges.iwad()))
        page.choose("#set-up [name=engine]", "*")
        page.fill("#set-up [name=engine-path]", str(engine))
        page.press("Save")
        page.shows("#sprites", "WISPA0")
        page.choose("#map", "MAP07")
        page.press("Play")
        page.shows("#message", "it said: no <b>luck")
    words = engine.with_suffix(".txt").read_text().splitlines()
    assert words[2:4] == ["-file", str(mod / "out.wad")]
    assert words[-2:] == ["-warp", "7"]


def test_files_can_be_chosen_in_place_of_a_drop(browser, mod, tmp_path):
    write(tmp_path, {"moss.png": flat_png(3)})
    with served(cwd=mod) as client:
        page = Page(browser, client.address)
        page.add("flats", tmp_path / "moss.png")
        page.shows("#flats", "MOSS")


def test_a_graphic_that_would_crash_the_game_can_be_dragged_back(browser, tmp_path, freedoom2):
    art = {"graphics/titlepic.png": png(40, (320, 200))}
    write(tmp_path, art | {"wadpipe.yaml": f"iwad: '{freedoom2}'\nsources: [folder: .]"})
    with served(cwd=tmp_path) as client:
        page = Page(browser, client.address)
        page.edit("TITLEPIC")
        page.drag(4, 0)
        page.shows("#editor-errors", "titlepic.png")
        page.drag(-4, 0)
        page.shows("body:has(#errors[hidden])")


def test_a_stopped_server_says_so(browser, mod):
    with served(cwd=mod) as client:
        page = Page(browser, client.address)
        page.shows("#sprites", "WISPA0")
    page.shows("#stopped", "wadpipe has stopped")
