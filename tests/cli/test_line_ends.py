import pytest

from support.cli import wadpipe
from support.projects import write

RECIPE = "{output: m.wad, sources: [{folder: src}], release: {files: [notes.md]}}"


def verified(folder, then, now):
    write(folder, {"wadpipe.yaml": RECIPE, "src/lumps/story.txt": then, "notes.md": then})
    wadpipe("release", ".", "-o", "dist", cwd=folder)
    write(folder, {"src/lumps/story.txt": now, "notes.md": now})
    return wadpipe("verify", "dist/m.zip", ".", cwd=folder, status=1).stdout


@pytest.mark.parametrize("step", [1, -1])
def test_verify_says_when_only_line_ends_differ(tmp_path, step):
    said = verified(tmp_path, *[b"a\nb\n", b"a\r\nb\r\n"][::step])
    for each in ("file notes.md", "lump STORY", "input notes.md", "input src/lumps/story.txt"):
        assert f"{each} differs only in its line ends" in said
    assert ".gitattributes" in said


@pytest.mark.parametrize(("then", "now"), [(b"a\n", b"b\r\n"), (b"\0\n", b"\0\r\n")])
def test_other_changes_are_not_put_down_to_line_ends(tmp_path, then, now):
    said = verified(tmp_path, then, now)
    assert "lump STORY differs\n" in said
    assert "line ends" not in said
    assert ".gitattributes" not in said
