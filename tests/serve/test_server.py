"""The command, and the requests that it answers or refuses."""

import io
import json
import shutil
import sys
import zipfile
from urllib.parse import urlsplit

import pytest
from PIL import Image

from support import judges, wads
from support.cli import wadpipe
from support.projects import png, write
from support.serving import files_in, offsets_in, served

FILES = {
    "mod/wadpipe.yaml": "output: out.wad\ntarget: boom\nsources:\n  - folder: src\n",
    "mod/src/sprites/wispa0.png": png(9, (8, 12)),
    "notes.txt": "not the project's",
}
MOVE = json.dumps({"kind": "sprites", "offsets": {"WISPA0": [1, 1]}})


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """For requests that must change nothing."""
    folder = write(tmp_path_factory.mktemp("site"), FILES)
    cache = {"WADPIPE_CACHE_DIR": str(tmp_path_factory.mktemp("cache"))}
    with served("mod", cwd=folder, env=cache) as client:
        client.until()
        client.folder, client.before = folder, files_in(folder)
        yield client


@pytest.mark.parametrize(
    ("root", "headers"),
    [
        ("/", {}),
        ("/" + "x" * 32 + "/", {}),
        ("/%ff%00/", {}),
        ("", {"Origin": "http://example.invalid"}),
        ("", {"Origin": "http://127.0.0.1"}),
        ("", {"Origin": "null"}),
        ("", {"Host": "example.invalid"}),
    ],
)
def test_a_request_from_anything_but_the_page_is_refused(site, root, headers):
    for method, path, body in [
        ("GET", "", None),
        ("GET", "state", None),
        ("POST", "do/move", MOVE),
        ("POST", "add?kind=sprites&name=wispb0.png", png(1)),
    ]:
        status, answer = site.request(method, root + path, body, headers)
        assert (status, answer[:28]) == (403, b"wadpipe refused this request")
    assert files_in(site.folder) == site.before


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("../notes.txt", None, 404),
        ("media/..%2f..%2fnotes.txt", None, 404),
        ("picture.png?kind=sprites&name=../notes.txt&of=source", None, 404),
        ("picture.png?kind=sprites&name=WISPA0&of=trial&dither=x", None, 400),
        ("release.zip", None, 404),
        ("state?version=x", None, 400),
        ("do/move", None, 405),
        ("add?kind=lumps&name=..%2f..%2f..%2fnotes.txt&replace=true", "x", 409),
        ("add?kind=..&name=a.png", "x", 409),
        ("do/move", "{", 400),
        ("do/move", MOVE.replace("1]", "99999]"), 400),
        ("do/move", MOVE.replace("WISPA0", "NONE"), 409),
        ("do/start", '{"name": "../other"}', 409),
        ("do/open", '{"name": ".."}', 409),
        ("do/set-up", '{"game": "../notes.txt"}', 409),
        ("do/set-up", '{"engine": "notes.txt"}', 409),
        ("do/undo", "{}", 409),
    ],
)
def test_a_bad_request_changes_and_reveals_nothing(site, path, body, status):
    got, answer = site.request("POST" if body else "GET", path, body)
    assert got == status, answer
    assert FILES["notes.txt"].encode() not in answer
    assert files_in(site.folder) == site.before


def test_a_file_past_the_limit_is_refused_before_it_is_sent(site):
    headers = {"Content-Length": str(2**40)}
    _, answer = site.request("POST", "add?kind=sprites&name=wispb0.png", headers=headers)
    assert json.loads(answer)["errors"][0]["rule"] == "too-large"


def test_a_port_in_use_and_a_missing_recipe_are_explained(site):
    port = urlsplit(site.address).port
    said = wadpipe("serve", "--no-open", "--port", port, cwd=site.folder, status=1).stderr
    assert f"error[cannot-serve]: cannot listen on port {port}" in said
    said = wadpipe("serve", "--no-open", "none.yaml", cwd=site.folder, status=1).stderr
    assert "error[missing-file]" in said


def test_the_page_follows_the_project_until_it_is_deleted(tmp_path):
    write(tmp_path, FILES)
    wadpipe("build", "mod", cwd=tmp_path)  # so that the first build has nothing to do
    with served("mod", cwd=tmp_path) as client:
        assert "WISPA0" in client.until()["html"]
        client.ask("do/move", MOVE)
        assert offsets_in(tmp_path / "mod/out.wad") == {"WISPA0": (1, 1)}
        write(tmp_path, {"mod/src/sprites/wispb0.png": png(3)})
        client.until(lambda state: "WISPB0" in state["html"])
        write(tmp_path, {"mod/wadpipe.yaml": "sources:\n  - foldr: src\n"})
        state = client.until(lambda state: "foldr" in str(state["errors"]))
        assert (state["errors"][0]["line"], state["errors"][0]["text"]) == (2, "  - foldr: src")
        assert state["stale"]
        assert "WISPB0" in state["html"]
        shutil.rmtree((tmp_path / "mod").rename(tmp_path / "bin"))
        client.until(lambda state: "the project is gone" in str(state["errors"]))
        client.add("sprites", "wispc0.png", png(1), 409)
        assert not (tmp_path / "mod").exists()
        write(tmp_path, FILES)
        client.until(lambda state: not state["errors"] and "WISPB0" not in state["html"])


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["flats", "textures", "graphics"])
def test_the_colours_that_are_tried_are_those_that_are_kept(tmp_path, kind, freedoom2):
    ramp = Image.linear_gradient("L").resize((64, 64))
    source = Image.merge("RGB", [ramp, ramp.rotate(90), ramp.rotate(180)])
    (tmp_path / kind).mkdir()
    source.save(tmp_path / kind / "ramp.png")
    write(tmp_path, {"wadpipe.yaml": f"iwad: '{freedoom2}'\ntarget: boom\nsources: [folder: .]"})
    with served(cwd=tmp_path) as client:

        def view():
            return client.ask(f"picture?kind={kind}&name=RAMP")["views"][0]

        def pixels(address):
            image = Image.open(io.BytesIO(client.request("GET", address)[1]))
            return image.convert("RGB").tobytes()

        client.until()
        assert pixels(view()["colours"]["source"]) == source.tobytes()
        tried = pixels(view()["colours"]["trial"] + "&match=oklab&dither=diffusion")
        assert tried != pixels(view()["src"])
        colours = {"match": "oklab", "dither": "diffusion"}
        client.do("recolour", kind=kind, names=["RAMP"], colours=colours)
        assert pixels(view()["src"]) == tried


@pytest.mark.slow
@pytest.mark.parametrize("game", ["freedoom1.wad", "freedoom2.wad", ""])
def test_a_new_project_builds_and_releases_for_any_game(tmp_path, game):
    write(tmp_path, {"src/main.c": "this folder has other uses"})
    with served(cwd=tmp_path) as client:
        for name in ("../out", "", "a/b", "con"):
            assert client.do("start", 409, name=name)["errors"][0]["rule"] == "bad-name"
        client.do("start", name="é 1", game=game and f'"{judges.iwad(game)}"')
        assert client.until()["errors"] == []
        made = client.do("release", title="a: 'b' # c", version="1.10", author="")
        with zipfile.ZipFile(made["path"]) as archive:
            text = archive.read(made["files"][1]).decode(errors="replace")
            lumps = dict(wads.read_wad(archive.extract(made["files"][0], tmp_path)))
    assert made["path"] == str(tmp_path / "é 1/dist/é-1.zip")
    assert "a: 'b' # c" in text
    assert "1.10" in text
    assert ("MAP01" in lumps) == (game != "freedoom1.wad")


def test_an_engine_that_a_project_names_is_not_even_suggested(tmp_path):
    write(tmp_path, FILES | {"mod/.wadpipe/engine.txt": "theirs.exe"})
    with served("mod", cwd=tmp_path) as client:
        found = client.ask("choices")
        assert (found["engine"], found["lastEngine"]) == ("", "")
        client.do("set-up", engine=sys.executable)
        assert client.ask("choices")["lastEngine"] == sys.executable


@pytest.mark.skipif(sys.platform == "win32", reason="Windows deletes no current folder")
def test_the_folder_that_it_was_started_in_may_be_deleted_and_put_back(tmp_path):
    write(tmp_path, FILES)
    with served(cwd=tmp_path / "mod") as client:
        client.until()
        shutil.rmtree(tmp_path / "mod")
        client.until(lambda state: "the project is gone" in str(state["errors"]))
        write(tmp_path, FILES | {"mod/src/sprites/wispb0.png": png(3)})
        client.until(lambda state: not state["errors"] and "WISPB0" in state["html"])
