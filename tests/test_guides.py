"""Every recipe and command of the guides, saved and typed in order, on files of the names they use.

A `yaml` block is saved as the recipe and built. A `text` block right after an `sh` block has lines
that its commands print, and only where that is an error may one fail.
"""

import io
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
import soundfile
from PIL import Image

from support import campaigns, engine, judges, wads, wolf
from support.cli import COMMAND, ROOT
from support.projects import noise, write

SAMPLES = ROOT / "samples"
EMBERWELL = SAMPLES / "emberwell"
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.M | re.S)
SONG, SHOT = EMBERWELL / "music/d_runnin.mid", EMBERWELL / "sounds/dspistol.wav"
EMPTY_LIBRARY = b"ACS\0\x08\0\0\0" + bytes(8)
# These are for `play`, which would wait for a player. `test` is given the real engines.
STAND_INS = {
    "chocolate-doom": "",
    "dsda-doom": "",
    "acc": f"import sys; open(sys.argv[2], 'wb').write({EMPTY_LIBRARY!r})",
}

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-ins are POSIX scripts")


def painted(size=(64, 64), frames=1, kind="PNG"):
    images = [Image.new("RGB", size, (200, 40 * n, 20)) for n in range(frames)]
    more = {"save_all": True, "append_images": images[1:], "duration": 100} if frames > 1 else {}
    images[0].save(buffer := io.BytesIO(), kind, **more)
    return buffer.getvalue()


def sheet():
    image = Image.new("RGBA", (5 * 64, 4 * 64))
    for cell in range(20):
        x, y = cell % 5 * 64, cell // 5 * 64
        image.paste((120, 80, 10 * cell, 255), (x + 16, y + 8, x + 48, y + 62))
    image.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def ogg():
    soundfile.write(buffer := io.BytesIO(), *soundfile.read(SHOT), format="OGG")
    return buffer.getvalue()


def packs():
    names = {f"{x}.wad": SAMPLES / f"community/{x}.wad" for x in ("pack", "cistern", "kiln")}
    flats = {f"{x}.wad": SAMPLES / f"flats/{x}.wad" for x in ("stone", "water")}
    return names | flats | {"moss.wad": SAMPLES / "flats/garden.wad", "mod.wad": wads.room()}


def small_mod():
    return {
        "src/maps/map01.wad": wads.room(walls="RUSTWALL"),
        "src/textures/rustwall.png": painted((64, 128)),
        "src/sounds/dspistol.wav": SHOT,
        "src/music/map01.mid": SONG,
    }


def folder():
    return small_mod() | {
        "src/sprites/bon1a0.png": painted((16, 16)),
        "takes/furnace-final.mid": SONG,
        **{f"src/flats/goo{n}.png": painted() for n in range(1, 5)},
        **{f"src/textures/sw{n}rust.png": painted((64, 128)) for n in (1, 2)},
    }


def art():
    demon = [(f"SARG{frame}0", noise(ord(frame), left=4, top=8)) for frame in "ABCD"]
    return {
        "src/flats/goo.gif": painted(frames=4, kind="GIF"),
        "src/sprites/bon1.gif": painted((16, 16), 4, "GIF"),
        "art/imp.png": sheet(),
        "art/photo.jpg": painted((640, 480), kind="JPEG"),
        "packs/monsters.wad": wads.ranged("SS", demon),
    }


def community():
    entries = {f"entries/{x}.wad": SAMPLES / f"community/{x}.wad" for x in ("kiln", "garden")}
    return entries | {
        "entries/cistern.wad": campaigns.room(secret=True),
        "entries/vault.wad": SAMPLES / "community/cistern.wad",
        "packs/pack.wad": SAMPLES / "community/pack.wad",
        "songs/kiln.mid": SONG,
        "text/one.txt": "The water sinks.",
    }


def pk3():
    return {
        "mymod/decorate.txt": "actor Gem 20000 { states { Spawn: GEMS A -1\nstop } }",
        "mymod/sndinfo.txt": 'gem/pickup "sounds/gem-pickup.ogg"',
        "mymod/loadacs.txt": "hello",
        "mymod/source/hello.acs": '#library "hello"',
        "mymod/sprites/gems/gemsa0.png": painted((16, 16)),
        "mymod/sounds/gem-pickup.ogg": ogg(),
        "kiln.wad": wads.room(),
    }


def migrating():
    return {
        "wadinfo.txt": "[levels]\nMAP01\n[sounds]\nDSPISTOL\n[graphics]\nM_PAUSE\n",
        "levels/map01.wad": wads.room(),
        "sounds/dspistol.wav": SHOT,
        "graphics/m_pause.png": painted((60, 16)),
        "myproject/doommake.script": 'wadmerge(file("scripts/merge-release.txt"), '
        "[getBuildDirectory(), getSourceDirectory(), getProjectWad()]);",
        "myproject/doommake.project.properties": "doommake.project.name=rust",
        "myproject/scripts/merge-release.txt": "create out\nmergewaddir out $1/maps\n"
        "finish out $0/$2",
        "myproject/src/maps/map01.wad": wads.room(),
    }


def inspecting():
    return {
        "mod.wad": [*wads.room(), ("M_PAUSE", noise(1))],
        "shot.wav": SHOT,
        "arena.wad": EMBERWELL / "maps/map01.wad",
        "levels.rsrc": wolf.scenario([wolf.level("#####\n#...#\n#####")]),
    }


def checking():
    return {
        "broken.wad": wads.room(walls="BRIK1"),
        "src/maps/map01.wad": campaigns.room(),
        "demos/map01.lmp": engine.demo(campaigns.PRESS),
    }


def one_sprite():
    return {"src/sprites/trooa1.png": painted((40, 56))}


GUIDES = {
    "README.md": packs,
    "samples/README.md": lambda: {"samples": SAMPLES, "recipes": ROOT / "recipes"},
    "docs/api.md": lambda: {"mymod/maps/map01.wad": wads.room(), "doom2.wad": judges.iwad()},
    "docs/art.md": art,
    "docs/community.md": community,
    "docs/folder.md": folder,
    "docs/inspecting.md": inspecting,
    "docs/linking.md": packs,
    "docs/merging.md": packs,
    "docs/migrating.md": migrating,
    "docs/pk3.md": pk3,
    "docs/releasing.md": lambda: small_mod() | {"CREDITS.txt": "Thanks."},
    "docs/serve.md": one_sprite,
    "docs/testing.md": checking,
}


class Reader:
    def __init__(self, home):
        self.folder = home / "work"
        (home / "doom2.wad").symlink_to(judges.iwad())
        for name, code in STAND_INS.items():
            write(home, {f"bin/{name}": f"#!{sys.executable}\n{code}\n"})
            (home / "bin" / name).chmod(0o755)
        self.real_path = os.path.dirname(judges.program("chocolate-doom"))
        self.env = os.environ | {"DOOMWADDIR": str(home), "PATH": str(home / "bin")}
        self.env |= {"PYTHONUNBUFFERED": "1", "BROWSER": shutil.which("true")}

    def has(self, files):
        for name, content in files.items():
            if isinstance(content, os.PathLike) and content.is_dir():
                shutil.copytree(content, self.folder / name)
            else:
                is_file = isinstance(content, os.PathLike)
                write(self.folder, {name: content.read_bytes() if is_file else content})

    def types(self, line, may_fail=False):
        """Gives all that a terminal would show."""
        program, *words = shlex.split(line, comments=True)
        if program == "cd":
            self.folder /= words[0]
            return ""
        assert program == "wadpipe", line
        words = [self._expanded(word) for word in words]
        env = self.env | ({"PATH": self.real_path} if words[0] == "test" else {})
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen([*COMMAND, *words], cwd=self.folder, env=env, **streams) as process:
            if words[0] == "serve" or "--watch" in words:
                ready = next((x for x in process.stdout if re.search("http://|watching", x)), "")
                process.terminate()
                assert ready, line
                return ready
            said = process.communicate()[0]
        differs = words[0] == "diff" and words[1].endswith(".zip")  # as two releases should
        assert process.returncode == (may_fail or differs), f"{line}\n{said}"
        return said

    def _expanded(self, word):
        return str(max(self.folder.glob(word))) if "*" in word else word

    def follows(self, kind, text, shown):
        if text.startswith("# .github"):
            shutil.rmtree(self.folder / "dist")  # CI starts from a clone
            for line in re.findall(r"run: (wadpipe .*)", text):
                self.types(line)
        elif kind == "yaml":
            self.has({"wadpipe.yaml": text})
            self.types("wadpipe build --no-cache -o build/tried" + _suffix(text))
        elif kind == "python":
            subprocess.run([sys.executable, "-c", text], cwd=self.folder, env=self.env, check=True)
        elif kind == "sh" and "venv" not in text:  # .ci/run types those
            said = "".join(self.types(x, shown.startswith("error[")) for x in text.splitlines())
            assert [x for x in _comparable(shown) if x not in _comparable(said)] == [], said


def _suffix(recipe):
    return ".pk3" if ".pk3" in recipe else ".wad"


def _comparable(said):
    """The counts depend on the IWAD."""
    return re.sub(r"[\d,]+ (lumps|bytes)", r"N \1", said).splitlines()


@pytest.mark.engine
@pytest.mark.parametrize("page", GUIDES)
def test_a_guide_works_as_it_is_written(tmp_path, page):
    reader = Reader(tmp_path)
    reader.has(GUIDES[page]())
    blocks = BLOCK.findall((ROOT / page).read_text("utf-8"))
    assert blocks
    for kind, text, shown in blocks:
        reader.follows(kind, text, shown)


def test_every_page_with_commands_is_followed():
    pages = [x for x in ROOT.glob("docs/*.md") if re.search("```(sh|yaml)", x.read_text("utf-8"))]
    # tests/test_manual.py follows the tutorial.
    assert {f"docs/{x.name}" for x in pages} - GUIDES.keys() == {"docs/tutorial.md"}
