"""The page as a server gives it: media by address, and content that changes under the reader."""

import http.server
import io
import json
import re
import threading
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from support import wads
from support.tiny_mod import midi, tiny_mod
from wadpipe.checks.run import run_checks
from wadpipe.engine.targets import VANILLA
from wadpipe.formats.errors import FormatError
from wadpipe.formats.wad import Wad
from wadpipe.inspection.preview.live import LivePreview
from wadpipe.inspection.preview.page import preview_page
from wadpipe.inspection.preview.views import data_uri
from wadpipe.loaded.archive import Archive
from wadpipe.loaded.compose import Painter

LONG_SONG = midi("00c048 00904564 ffff7f804500")


def archive(lumps):
    return Archive.of(Wad.decode(wads.wad_bytes(lumps)), "mod.wad")


def content(live, lumps):
    mod = archive(lumps)
    return live.content(mod, VANILLA, run_checks([mod.directory], None, VANILLA, may_merge=True))


def pictures(html):
    return dict(re.findall(r'alt="([^"]+)"[^>]* src="([^"]+)"', html))


def changed(before, after):
    old, new = pictures(before.html), pictures(after.html)
    return {name for name in new if new[name] != old.get(name)}


def test_each_address_gives_the_bytes_that_the_file_embeds():
    def media(html):
        return re.findall(r'(?:src|href)="((?:data:[a-z]|media/)[^"]*)"', html)

    live = LivePreview()
    addresses = media(content(live, tiny_mod()).html)
    fetched = [x if x[0] == "d" else data_uri(*live.media(x[len("media/") :])) for x in addresses]
    assert sum(x.startswith("media/") for x in addresses) == 24
    assert fetched == media(preview_page(archive(tiny_mod()), VANILLA).decode())
    assert live.media("0123.png") is None


def test_nothing_is_drawn_until_it_is_asked_for(monkeypatch):
    for method in ("prepare", "draw", "compose"):
        monkeypatch.setattr(Painter, method, None)
    assert "WALL" in pictures(LivePreview().content(archive(tiny_mod()), VANILLA, []).html)


def test_an_address_changes_with_all_that_decides_its_picture_and_nothing_else():
    live = LivePreview()
    first = content(live, tiny_mod())
    assert content(live, tiny_mod()) == first
    edited = tiny_mod(BLUE=wads.solid(7, 8, 8))
    second = content(live, edited)
    users = {x for x, (_, _, parts) in wads.read_textures(edited).items() if "BLUE" in str(parts)}
    assert {x for x in changed(first, second) if ".." not in x} == {"BLUE", *users}
    assert second == content(LivePreview(), edited)
    recoloured = content(live, tiny_mod(PLAYPAL=bytes(range(256)) * 3))
    assert changed(first, recoloured) == set(pictures(first.html))


def test_an_address_outlives_its_picture_by_one_build():
    live = LivePreview("")
    gone, kept = map(pictures(content(live, tiny_mod()).html).get, ("M_DOOM", "TROOA1"))
    content(live, tiny_mod(M_DOOM=None))
    assert live.media(gone)
    content(live, tiny_mod(M_DOOM=None))
    assert live.media(gone) is None
    assert np.asarray(Image.open(io.BytesIO(live.media(kept).data))).size


@pytest.fixture
def served(browser):
    live = LivePreview()
    site = SimpleNamespace(page=b"", asked=[])

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            status, kind, data = 200, "text/html", site.page
            if self.path.startswith("/media/"):
                site.asked.append(self.path)
                try:
                    kind, data = live.media(self.path.removeprefix("/media/"))
                except FormatError as cause:
                    status, kind, data = 422, "text/plain", str(cause).encode()
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    def start(lumps):
        site.page = live.page(content(live, lumps))
        browser.visit(f"http://127.0.0.1:{server.server_port}/")

    def save(lumps):
        browser.run(f"showContent({json.dumps(content(live, lumps).html)})")
        browser.settle()

    site.start, site.save = start, save
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield site
        server.shutdown()


def large(offset=60, first=0, **swap):
    return [
        *wads.room(things=[(400, 100, 0, 4321)]),
        ("D_RUNNIN", LONG_SONG),
        ("DSPISTOL", dict(tiny_mod())["DSPISTOL"]),
        ("README", b"words"),
        *swap.items(),
        *wads.ranged("SS", [("TREDA0", wads.solid(112, 36, 60, 18, offset))]),
        *wads.ranged("FF", [(f"F{n}", n.to_bytes(2) * 2048) for n in range(first, 1500)]),
    ]


def test_media_load_as_they_come_into_view(browser, served):
    served.start(large())
    browser.until("document.querySelector('[alt=TREDA0]').naturalWidth == 36")
    assert len(served.asked) < 1000
    assert not any(x.endswith((".json", ".wav", ".midi")) for x in served.asked)
    assert browser.each("[data-name=TREDA0]", "[e.dataset.kind, e.dataset.offset]") == [
        ["sprites", "18 60"]
    ]
    browser.click(".spot")
    browser.until(
        "viewer.button && document.querySelector('#viewer .wall').getTotalLength() == 1536"
    )
    browser.click("[aria-label='Play DSPISTOL']")
    browser.until("!document.querySelector('.play[aria-pressed=true]')")
    assert browser.each("#sounds small", "e.textContent") == ["0.46 s, 11025 Hz"]
    assert browser.complaints() == []


def test_new_content_keeps_the_scroll_the_search_and_the_folds(browser, served):
    served.start(large(first=300))
    browser.each("#lumps details", "e.open = true")
    browser.each("[alt=F900]", "e.scrollIntoView({block: 'center'})")
    browser.settle()
    browser.run("window.sprite = document.querySelector('[alt=TREDA0]')")
    top = browser.box("[alt=F900]")[1]
    served.save(large(first=60, NEWS=b"more"))  # 240 more flats, all above
    assert browser.box("[alt=F900]")[1] == pytest.approx(top, abs=2)
    assert browser.run("sprite.isConnected")
    assert browser.each("#lumps details", "e.open") == [True, False]
    browser.type("#search", "flats f5")
    assert browser.each("nav a:not([hidden])", "e.textContent") == ["Flats 100"]
    served.save(large())
    assert browser.each("nav a:not([hidden])", "e.textContent") == ["Flats 111"]
    browser.type("#search", "")
    browser.settle()
    assert browser.each("nav [href='#flats']", "e.textContent") == ["Flats 1,500"]
    assert 0 < browser.box("[alt=F900]")[1] < 800
    assert browser.complaints() == []


def test_new_content_keeps_the_open_picture_and_the_song(browser, served):
    served.start(large())
    browser.click("[aria-label='Play D_RUNNIN']")
    browser.click("[data-name=TREDA0]")
    browser.click("[data-step='1']")
    before = browser.box("#viewer img")
    served.save(large(offset=58, D_STALKS=LONG_SONG))
    after = browser.box("#viewer img")
    assert browser.run("viewer.button.isConnected && viewer.button.dataset.offset") == "18 58"
    assert after[2:] == pytest.approx(before[2:], abs=1)
    assert after[1] - before[1] == pytest.approx(2 * before[3] / 60, abs=1.5)
    assert browser.each("#music .play", "e.ariaPressed") == ["true", "false"]
    browser.click("#viewer .stop")
    assert browser.each("#music .play", "e.ariaPressed") == ["false", "false"]
    served.save([x for x in large() if x[0] != "TREDA0"])
    assert not browser.run("document.getElementById('viewer').open")
    assert browser.complaints() == []


def test_pieces_that_are_alike_or_change_their_section_are_all_shown(browser, served):
    copies = [("SAME", b"words")] * 480
    served.start([*copies[:240], ("M_DOOM", wads.solid(1))])
    served.save([*copies, *wads.ranged("PP", [("M_DOOM", wads.solid(1))])])
    assert len(browser.each("#lumps .item", "1")) == 480
    assert browser.each("section:has(img)", "e.id") == ["patches"]


def test_animations_start_again_on_new_content(browser, served):
    served.start(wads.room())
    served.save(tiny_mod())
    browser.each("[alt='NUKAGE1..NUKAGE3']", "e.scrollIntoView()")
    browser.until("document.querySelector('[data-frame=NUKAGE3]')")
    assert browser.complaints() == []


def test_a_lump_that_turns_out_damaged_says_why(browser, served):
    room = [x for x in wads.room() if x[0] != "VERTEXES"]
    served.start([*room, *wads.ranged("SS", [("TREDA0", wads.solid(1)[:-900])])])
    browser.until("document.querySelectorAll('.late').length == 2")
    sprite, level = browser.each(".late", "e.textContent")
    assert "column" in sprite
    assert level == "unreadable: the map has no VERTEXES"
