"""Follow docs/tutorial.md as its reader does, in the page that wadpipe.exe has opened."""

import re
import shutil

from support.cli import ROOT

PAGE = ROOT / "docs/tutorial.md"
ART = ROOT / "docs/tutorial"


def unpack_downloads(home, iwad, engine_name):
    """As Extract All leaves them. Gives the path at which the engine belongs."""
    game = home / "freedoom-0.13.0/freedoom-0.13.0"
    for folder in (game, home / "chocolate-doom-3.1.0-win64"):
        folder.mkdir(parents=True)
    shutil.copy(iwad, game)
    return home / "chocolate-doom-3.1.0-win64" / engine_name


class Reader:
    """It does nothing that the tutorial does not say, and takes the steps in their order."""

    def __init__(self):
        self.rest = " ".join(PAGE.read_text("utf-8").split())

    def finds(self, pattern):
        match = re.search(pattern, self.rest)
        assert match, f"the tutorial does not go on to {pattern}"
        self.rest = self.rest[match.end() :]
        return match

    def bold(self, words):
        self.finds(re.escape(f"**{words}**"))
        return words


def follow(page, home, on_play=lambda: None):
    reader = Reader()

    def play():
        page.press(reader.bold("Play"))
        page.shows("#status", "Started chocolate-doom")
        on_play()

    page.shows("#start [name=game]", "freedoom2.wad")
    page.press(reader.bold("Start the project"))
    page.shows("#flats", "MOSAIC")
    play()

    for _ in range(4):
        files, section = reader.finds(r"\| ([^|]*`\w+\.(?:png|wav)`[^|]*) \| (\w+) \|").groups()
        names = re.findall(r"`(.*?)`", files)
        page.drop(f"#{section.lower()}", *(ART / name for name in names))
        if section == "Sounds":
            page.press(reader.bold("Replace"))
        page.shows("#status", names[0] if len(names) == 1 else f"Added {len(names)} files")

    page.edit(reader.bold("PISGA0"))
    page.press(reader.bold("All frames"))
    wanted = int(reader.finds(r"near `(-?\d+)`")[1])
    page.drag(int(page.each("#offset-x", "e.value")[0]) - wanted, 0)
    page.press(reader.bold("Close"))
    play()
    recipe = " ".join((home / "mymod/wadpipe.yaml").read_text("utf-8").split())
    assert reader.finds(r"```yaml (.*?) ```")[1] in recipe

    assert (home / "mymod/src/textures/bstone1.png").is_file()
    page.edit(reader.bold("BSTONE1"))
    page.shows("#source-name", "bstone1.png")
    page.press(reader.bold("Close"))

    page.press(reader.bold("Release…"))
    for field in ("Title", "Version", "Author"):
        text = reader.finds(rf"\*\*{field}\*\* `(.*?)`")[1]
        page.fill(f"#release [name={field.lower()}]", text)
    page.press(reader.bold("Make the zip"))
    made = home / reader.finds(r"The zip is `(.*?)`")[1].replace("\\", "/")
    page.shows("#message", reader.bold("vanilla Doom cannot load"))
    assert made.is_file()
    assert page.each("#errors:not([hidden]), #checks .finding", "e.textContent") == []
