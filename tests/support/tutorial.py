"""Follow docs/tutorial.md as its reader does."""

import re
import shutil
import textwrap

from support.cli import ROOT

PAGE = ROOT / "docs/tutorial.md"
_BLOCK = re.compile(r"^ *```(\w+)\n(.*?)^ *```$", re.M | re.S)
_OPENS_A_WINDOW = ("notepad", "start")


def _comparable(said):
    """The page says that the counts may differ: they depend on Freedoom's version."""
    return re.sub(r"[\d,]+ (lumps|bytes)", r"N \1", said).splitlines()


def follow(folder, iwad, run):
    """Do each step in the wadpipe folder. `run` takes a typed line, and gives what it printed."""
    shutil.copytree(ROOT / "docs/tutorial", folder / "manual/docs/tutorial", dirs_exist_ok=True)
    shutil.copy(iwad, folder)
    blocks = [(kind, textwrap.dedent(x)) for kind, x in _BLOCK.findall(PAGE.read_text("utf-8"))]
    for (kind, text), (next_kind, shown) in zip(blocks, [*blocks[1:], ("", "")], strict=True):
        assert kind in ("bat", "text", "yaml")
        if kind == "yaml":
            (folder / "mymod/wadpipe.yaml").write_text(text, "utf-8", newline="\r\n")
        elif kind == "bat":
            said = ""
            for line in text.splitlines():
                program, *words = line.split()
                if program in _OPENS_A_WINDOW:
                    assert (folder / words[0].replace("\\", "/")).is_file(), line
                else:
                    said += run(line)
            if next_kind == "text":
                assert _comparable(said) == _comparable(shown), said
            else:
                assert not re.search(r"^(error|warning|note)\[", said, re.M), said
