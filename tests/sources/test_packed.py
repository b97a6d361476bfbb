"""A PK7, and a ZIP that holds a PK3, are read like the PK3."""

import io
import random
import zipfile

import py7zr
import pytest

import wadpipe
from support import wads
from support.projects import Project, errors_of
from wadpipe.engine import limits
from wadpipe.formats.errors import FormatError
from wadpipe.formats.pk3.pk7 import read_pk7
from wadpipe.sources.inputs import Inputs
from wadpipe.sources.packed import read_directory, target_for

MOD = {
    "decorate.txt": b"// none",
    "empty.txt": b"",
    "flats/göö.txt": b"x",
    "flats/goo": wads.flat(3),
}
ROOM = wads.wad_bytes(wads.room("MAP01", "WALL1", "FLOOR1", "CEIL1"))
# By 7-Zip itself: the folder a/, the empty a/e, and a/b, which holds "hello".
BY_7ZIP = bytes.fromhex(
    "377abcaf271c0004856ff0c35100000000000000200000000000000092ff25b201000468656c6c6f000000813307"
    "ae0fe0ec726362d37a347865a8fa55cc73a8dfe5751c8502b2114a01f9209ca1941067fd0cdaf78d26edd847956d"
    "88d1ef7914e140cecd70f84ced44b21684e5c9000017060901094800070b01000123030101055d001000000c560a"
    "01342751180000"
)


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    return buffer.getvalue()


def pk7(files, **more):
    filters = None if more else [{"id": py7zr.FILTER_LZMA2, "preset": 0}]
    with py7zr.SevenZipFile(buffer := io.BytesIO(), "w", filters=filters, **more) as archive:
        for path, data in files.items() if isinstance(files, dict) else files:
            archive.writestr(data, path)
    return buffer.getvalue()


FORMS = {
    "mod.pk7": pk7(MOD),
    "misnamed.pk3": pk7(MOD),
    "mod.zip": zipped({"mod.pk3": zipped(MOD), "mod.txt": b"", "__MACOSX/._mod.pk3": b""}),
    "folder.zip": zipped({"mod/mod.pk7": pk7(MOD), "mod/credits.txt": b"me"}),
    "mod.7z": pk7({"mod.pk3": zipped(MOD)}),
    "release.zip": zipped({"mod.pk3": zipped(MOD), "extra.pk3": b"", "manifest.json": b"{}"}),
}


def files_of(path):
    return {x.name: x.data for x in read_directory(path, Inputs()).files}


def refusal(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    [found] = errors_of(read_directory, tmp_path / name, Inputs())
    return found.what


@pytest.mark.parametrize("name", FORMS)
def test_every_command_reads_it_like_the_pk3(tmp_path, name):
    project = Project(tmp_path).write({name: FORMS[name], "plain.pk3": zipped(MOD)})
    file = tmp_path / name
    assert target_for(None, [str(file)]) == "zdoom"
    assert wadpipe.diff(tmp_path / "plain.pk3", file).same
    wadpipe.merge([file], tmp_path / "out.pk3", iwad=project.iwad, check=False)
    assert files_of(tmp_path / "out.pk3") == MOD
    wadpipe.extract(file, tmp_path / "unpacked")
    assert (tmp_path / "unpacked/flats/goo").read_bytes() == MOD["flats/goo"]


def test_what_7zip_writes():
    assert read_pk7(io.BytesIO(BY_7ZIP)) == {"a/e": b"", "a/b": b"hello"}


def test_the_last_file_of_a_path_counts():
    twice = []
    data = pk7([("a", b"1"), ("a_0", b"2"), ("a", b"3")])
    assert (read_pk7(io.BytesIO(data), twice), twice) == ({"a": b"3", "a_0": b"2"}, ["a"])


def test_a_damaged_pk7_is_refused_or_read_rightly():
    rng, data, refused = random.Random(7), pk7(MOD), 0
    for _ in range(60):
        at = rng.randrange(len(data))
        damaged = data[:at] + rng.choice([b"", bytes([data[at] ^ 16]) + data[at + 1 :]])
        try:
            assert read_pk7(io.BytesIO(damaged)) == MOD
        except FormatError:
            refused += 1
    assert refused > 50


def test_a_password_is_named_as_the_cause(tmp_path):
    assert "encrypted" in refusal(tmp_path, "a.pk7", pk7(MOD, password="secret"))


def test_the_limit_holds_for_a_pk7_and_for_both_archives_together(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_FLOOR", 100_000)
    assert "the limit is 100,000" in refusal(tmp_path, "a.pk7", pk7({"a": bytes(100_001)}))
    with zipfile.ZipFile(stored := io.BytesIO(), "w") as archive:
        archive.writestr("a", bytes(90_000))
        archive.writestr("b", bytes(900_000), zipfile.ZIP_DEFLATED)
    nested = zipped({"a.pk3": stored.getvalue()})
    assert "unpack to 990,000" in refusal(tmp_path, "a.zip", nested)


def test_wads_and_patches_beside_the_pk3_come_too(tmp_path):
    files = {"art.pk3": zipped(MOD), "maps.wad": ROOM, "maps.deh": b"Thing 1\n", "read.txt": b"hi"}
    (tmp_path / "a.zip").write_bytes(zipped(files))
    directory = read_directory(tmp_path / "a.zip", Inputs())
    names = {x.name for file in directory.loaded for x in file.entries}
    assert names >= {"GOO", "DECORATE", "MAP01", "DEHACKED"}
    assert "READ" not in names


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("a.pk3", {"old.pk3": b""}),
        ("a.zip", {"old.pk3": b"", "flats/goo": b""}),
        ("a.zip", {"decorate.txt": b"", "old.pk3": b""}),
        ("a.zip", {"mod.wad": ROOM, "extra.pk3": b"", "manifest.json": b"{}"}),
    ],
)
def test_a_pk3_inside_a_mod_stays_a_file(tmp_path, name, files):
    (tmp_path / name).write_bytes(zipped(files))
    assert files_of(tmp_path / name) == files


def test_several_pk3s_and_a_damaged_one_are_named(tmp_path):
    two = zipped({"a.pk3": zipped(MOD), "b.pk3": zipped(MOD)})
    assert "several PK3s: a.pk3" in refusal(tmp_path, "two.zip", two)
    cut = zipped({"a.pk3": zipped(MOD)[:-30]})
    assert "in a.pk3, the zip is cut short" in refusal(tmp_path, "cut.zip", cut)


def test_a_method_that_could_ignore_the_stated_size_is_refused():
    deflated = [{"id": py7zr.FILTER_DEFLATE}]
    with py7zr.SevenZipFile(buffer := io.BytesIO(), "w", filters=deflated) as archive:
        archive.writestr(b"text", "a.txt")
    with pytest.raises(FormatError, match="rare method"):
        read_pk7(buffer)


def test_and_so_is_a_list_of_files_that_is_packed_by_one(monkeypatch):
    encode = py7zr.archiveinfo.Header._encode_header
    deflated = [{"id": py7zr.FILTER_DEFLATE}]
    monkeypatch.setattr(
        py7zr.archiveinfo.Header, "_encode_header", lambda *given: encode(*given[:3], deflated)
    )
    with pytest.raises(FormatError, match="rare method"):
        read_pk7(io.BytesIO(pk7(MOD)))
