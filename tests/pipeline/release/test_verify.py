"""`verify` notices any change to a release's zip, or to the PK3 inside it."""

import io
import json
import zipfile

import pytest

import wadpipe
from support import wads
from support.cli import wadpipe as command
from support.projects import write
from support.zips import unzipped, zipped

pytestmark = pytest.mark.filterwarnings("ignore:Duplicate name")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    files = {"wadpipe.yaml": "output: mod.pk3\nsources: [{folder: src}]", "src/DECORATE": "// a"}
    folder = write(tmp_path_factory.mktemp("mod"), files)
    wadpipe.release(folder, folder / "dist")
    return folder


def packed(*pairs, comment=b""):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = comment
        for name, data in pairs:
            archive.writestr(name, data)
    return buffer.getvalue()


def with_extra_field(files):
    (name, data), *rest = files.items()
    member = zipfile.ZipInfo(name)
    member.extra = b"\xfe\xca\4\0hide"
    return packed((member, data), *rest)


CHANGES = {
    "file added.txt": lambda files: zipped(files | {"added.txt": "x"}),
    "2 files called": lambda files: packed((next(iter(files)), "other"), *files.items()),
    "in front of its first file": lambda files: wads.wad_bytes([("A", b"1")]) + zipped(files),
    "belong to no file": lambda files: zipped(files) + b"behind",
    "a comment": lambda files: packed(*files.items(), comment=b"hello"),
    "an entry called empty/": lambda files: packed(("empty/", ""), *files.items()),
    "an entry called ./": lambda files: zipped({f"./{x}": data for x, data in files.items()}),
    "extra fields": with_extra_field,
}


def differences(folder, tmp_path, data):
    verdict = wadpipe.verify(write(tmp_path, {"a.zip": data}) / "a.zip", folder)
    assert verdict.same == (not verdict.differences)
    return "\n".join(verdict.differences)


def test_a_zip_that_is_only_packed_anew_verifies(folder, tmp_path):
    files = unzipped(folder / "dist/mod.zip")
    assert differences(folder, tmp_path, packed(*files.items())) == ""


@pytest.mark.parametrize("is_inside", [False, True], ids=["zip", "pk3"])
@pytest.mark.parametrize("said", CHANGES)
def test_a_change_is_named(folder, tmp_path, said, is_inside):
    files = unzipped(folder / "dist/mod.zip")
    if is_inside:
        data = zipped(files | {"mod.pk3": CHANGES[said](unzipped(io.BytesIO(files["mod.pk3"])))})
    else:
        data = CHANGES[said](files)
    assert said in differences(folder, tmp_path, data)


@pytest.mark.parametrize(
    ("field", "name", "said"),
    [
        ("files", "mod.pk3", "mod.pk3 does not have the hash"),
        ("files", "absent.txt", "lists absent.txt, which is not in the zip"),
        ("inputs", "src/DECORATE", "has been edited"),
    ],
)
def test_a_false_hash_is_named(folder, tmp_path, field, name, said):
    files = unzipped(folder / "dist/mod.zip")
    manifest = json.loads(files["manifest.json"])
    manifest[field][name] = "0" * 64
    data = zipped(files | {"manifest.json": json.dumps(manifest)})
    assert said in differences(folder, tmp_path, data)


def without_checksum(folder, tmp_path, **fields):
    files = unzipped(folder / "dist/mod.zip")
    manifest = json.loads(files["manifest.json"]) | fields
    del manifest["checksum"]
    data = zipped(files | {"manifest.json": json.dumps(manifest)})
    return write(tmp_path, {"a.zip": data}) / "a.zip"


@pytest.mark.parametrize(
    ("fields", "said"),
    [({}, "checksum is missing"), ({"wadpipe": "0.1.0", "note": "x"}, "a field that wadpipe")],
)
def test_deleting_the_checksum_hides_no_edit(folder, tmp_path, fields, said):
    [found] = wadpipe.verify(without_checksum(folder, tmp_path, **fields), folder).differences
    assert said in found


def test_other_inputs_in_a_manifest_from_before_checksums_are_not_called_verified(folder, tmp_path):
    honest = without_checksum(folder, tmp_path, wadpipe="0.1.0")
    assert "verified:" in command("verify", honest, folder).stdout
    false = without_checksum(folder, tmp_path, wadpipe="0.1.0", inputs={"src/DECORATE": "0" * 64})
    said = command("verify", false, folder).stdout
    assert "its manifest cannot be confirmed" in said.splitlines()[-1]
    assert "verified:" not in said
