"""A release holds no game, none of a game's art, and nothing of its author's own."""

import gzip
import io
import json
import os
from urllib.parse import quote

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageOps, PngImagePlugin

import wadpipe
from support import audio, wads
from support.cli import wadpipe as command
from support.frames import gif, gif_frame
from support.links import link
from support.projects import GAME, errors_of, noise, png, write
from support.zips import unzipped, zipped
from wadpipe.convert.image.export_image import picture_png
from wadpipe.formats.picture.lump import Picture
from wadpipe.pipeline.release.giveaways import OwnFolders, holds_password

PK3 = "output: build/mod.pk3\nsources: [{folder: src}]\n"
WAD = PK3.replace("pk3", "wad")
IWAD = wads.wad_bytes(GAME, b"IWAD")
KEY = "-----BEGIN OPENSSH " + "PRIVATE KEY-----\nnot a real one\n"


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / "mod", {"wadpipe.yaml": PK3, "src/DECORATE": "// mine"})


def released(folder):
    return unzipped(wadpipe.release(folder, folder / "dist").output)


def shipped(folder):
    return set(unzipped(io.BytesIO(released(folder)["mod.pk3"]))) - {"DECORATE"}


def refusals(folder):
    found = errors_of(wadpipe.release, folder, folder / "dist")
    assert not (folder / "dist").exists()
    return {each.rule: each.what for each in found}


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("src/stuff/game.dat", IWAD),
        ("src/stuff/old.zip", zipped({"inner.zip": zipped({"game.wad": IWAD})})),
        ("extra/game.wad", IWAD),
        ("extra/game.gz", gzip.compress(IWAD)),
        ("extra/box.wad", [("GAME", IWAD)]),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_an_iwad_is_refused_wherever_it_lies(folder, name, data):
    recipe = PK3 + "keep: ['**']\nrelease: {files: 'extra/*'}"
    write(folder, {name: data, "extra/a.txt": "a", "wadpipe.yaml": recipe})
    assert "a whole IWAD" in refusals(folder)["iwad-data"]


def test_a_free_game_can_be_handed_out_only_by_its_name(folder):
    recipe = PK3 + "release: {iwad-data: true, files: %s}"
    write(folder, {"extra/game.wad": IWAD, "wadpipe.yaml": recipe % "extra"})
    assert "iwad-data" in refusals(folder)
    write(folder, {"wadpipe.yaml": recipe % "extra/game.wad"})
    assert released(folder)["game.wad"] == IWAD


def test_a_gameinfo_that_starts_with_the_word_iwad_is_none(folder):
    write(folder, {"src/gameinfo.txt": 'IWAD = "doom2.wad"\n'})
    assert shipped(folder) == {"gameinfo.txt"}


def test_an_archive_that_cannot_be_searched_needs_keep(folder):
    recipe = PK3 + "release: {files: more.7z}\n"
    write(folder, {"more.7z": b"7z\xbc\xaf\x27\x1c" + bytes(30), "wadpipe.yaml": recipe})
    assert "cannot look inside more.7z" in refusals(folder)["private-file"]
    write(folder, {"wadpipe.yaml": recipe + "keep: more.7z"})
    assert "more.7z" in released(folder)


@pytest.fixture(scope="module")
def game(freedoom2):
    return dict(wads.read_wad(freedoom2))


def image_of(game, name):
    image = Image.frombytes("P", (64, 64), game[name])
    image.putpalette(game["PLAYPAL"][:768])
    return image


def saved(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def pistol(game, container, rate_times=1):
    lump = game["DSPISTOL"]
    samples = (np.frombuffer(lump[24:-16], np.uint8) - 128.0) / 160
    rate = int.from_bytes(lump[2:4], "little")
    return audio.recording(samples.repeat(rate_times), rate * rate_times, container)


def test_the_games_art_is_known_in_any_encoding_and_with_no_iwad_named(
    folder, game, freedoom2, monkeypatch
):
    monkeypatch.setenv("DOOMWADDIR", str(freedoom2.parent))
    floor = image_of(game, "FLOOR7_2")
    copies = {
        "graphics/indexed.png": saved(floor),
        "graphics/direct.pcx": saved(floor.convert("RGB"), "PCX"),
        "graphics/lossy.jpg": saved(floor.convert("RGB"), "JPEG", quality=90),
        "graphics/doubled.png": saved(floor.resize((128, 128))),
        "sprites/minea0.lmp": game["TROOA1"],
        "sounds/plain.wav": pistol(game, "WAV"),
        "sounds/faster.flac": pistol(game, "FLAC", 2),
        "sounds/lossy.ogg": pistol(game, "OGG"),
        "music/tagged.mid": game["D_RUNNIN"] + bytes(2),
    }
    own = {
        "graphics/own_turned.png": saved(floor.rotate(90)),
        "graphics/own_plain.png": png(0, (64, 64)),
        "sounds/own_tone.wav": audio.recording(audio.sine(440, 11025), 11025),
    }
    write(folder / "src", copies | own)
    said = " ".join(x.what for x in errors_of(wadpipe.release, folder, folder / "dist"))
    assert {path for path in copies | own if path in said} == set(copies)


def test_a_repainted_picture_is_the_artists_own(folder, game, freedoom2):
    floor = image_of(game, "FLOOR7_2").convert("RGB")
    floor.paste((255, 255, 0), (20, 20, 40, 40))
    write(folder, {"src/flats/mine.png": saved(floor)})
    write(folder, {"wadpipe.yaml": PK3 + "iwad: freedoom2.wad"})
    assert shipped(folder) == {"flats/mine.png"}


def picture_of(game, name):
    data = picture_png(Picture.decode(game[name]), game["PLAYPAL"][:768])
    return Image.open(io.BytesIO(data)).convert("RGBA")


@pytest.mark.parametrize("recipe", [WAD, PK3], ids=["wad", "pk3"])
def test_the_games_art_is_known_with_a_border_or_at_4_to_3(tmp_path, game, recipe):
    imp, title = picture_of(game, "TROOA1"), picture_of(game, "TITLEPIC")
    cyan = Image.new("RGBA", (imp.width + 9, imp.height + 9), "cyan")
    cyan.alpha_composite(imp, (2, 5))
    copies = {
        "margin": ImageOps.expand(imp, 1, (0, 0, 0, 0)),
        "oncyan": cyan,
        "tall": imp.resize((imp.width * 2, round(imp.height * 2.4)), Image.NEAREST),
        "titlepic": title.resize((640, 480), Image.NEAREST),
        "credit": picture_of(game, "CREDIT").resize((1024, 768), Image.BICUBIC),
    }
    ImageDraw.Draw(title).text((100, 180), "MY MOD", fill="white")
    images = copies | {"interpic": title.resize((640, 480), Image.NEAREST)}
    write(tmp_path, {f"src/graphics/{name}.png": saved(x) for name, x in images.items()})
    write(tmp_path, {"wadpipe.yaml": recipe + "iwad: freedoom2.wad\ntarget: zdoom"})
    said = refusals(tmp_path)["iwad-data"].lower()
    assert {name for name in images if name in said} == set(copies)


def test_the_games_art_is_known_in_the_mods_own_palette(tmp_path, game):
    colours = np.frombuffer(game["PLAYPAL"][:768], np.uint8).reshape(256, 3)
    files = {
        "src/lumps/playpal.pal": colours[::-1].tobytes(),
        "src/sprites/minea0.png": saved(picture_of(game, "TROOA1")),
        "src/flats/mine.png": saved(image_of(game, "FLOOR7_2").convert("RGB")),
    }
    write(tmp_path, files | {"wadpipe.yaml": WAD + "iwad: freedoom2.wad\ntarget: boom"})
    said = refusals(tmp_path)["iwad-data"]
    assert "MINEA0 (its TROOA1)" in said
    assert "MINE (its FLOOR7_2)" in said


@pytest.mark.parametrize("recipe", [WAD, PK3], ids=["wad", "pk3"])
def test_a_copy_of_the_games_art_stays_the_games_under_any_option(tmp_path, recipe):
    recipe = (
        recipe.partition("\n")[0]
        + """
iwad: game.wad
sources:
  - {wad: pack.wad, rename: {BAR1*: BLUE*}, translate: '0:255=255:0'}
  - {folder: src, flip: x}"""
    )
    files = {
        "game.wad": IWAD,
        "pack.wad": wads.ranged("S", [("BAR1A0", dict(GAME)["BAR1A0"])]),
        "src/graphics/lump.lmp": noise(50),
        "src/graphics/image.png": picture_png(
            Picture.decode(noise(3)), dict(GAME)["PLAYPAL"][:768]
        ),
        "src/graphics/mine.lmp": noise(999),
    }
    write(tmp_path, files | {"wadpipe.yaml": recipe})
    said = refusals(tmp_path)["iwad-data"].lower()
    assert [x for x in ("blue", "lump", "image", "mine") if x in said] == ["blue", "lump", "image"]


@pytest.mark.parametrize(
    ("options", "refused"),
    [
        ("exclude: PIC0", True),
        ("only: PIC1, flip: x", False),
        ("only: [PIC1, PIC2], flip: x", True),
    ],
)
def test_each_frame_of_a_file_is_judged_by_itself(tmp_path, options, refused):
    # These are the pixels of the game's TITLEPIC, the artist's own, and the game's P3.
    frames = [np.random.default_rng(seed).integers(0, 256, (8, 8)) for seed in (50, 999, 3)]
    source = f"{{graphics: {{'PIC{{0..2}}': a.gif}}, {options}}}"
    files = {
        "game.wad": IWAD,
        "a.gif": gif((8, 8), [gif_frame(x) for x in frames]),
        "wadpipe.yaml": f"output: a.wad\niwad: game.wad\nsources: [{source}]",
    }
    write(tmp_path, files)
    if refused:
        assert refusals(tmp_path)["iwad-data"].endswith("game.wad: PIC2 (its P3)")
    else:
        assert "a.wad" in released(tmp_path)


def photograph(kind, latitude):
    exif = Image.Exif()
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitude: latitude}
    return saved(Image.new("RGB", (8, 8)), kind, exif=exif)


def test_a_photographs_position_stops_the_release(folder):
    files = {f"graphics/{x}.{x}": photograph(x, (51.0, 30.0, 2.5)) for x in ("jpeg", "png", "webp")}
    files["graphics/xmp.png"] = noted_png('<a exif:GPSLatitude="51,30.04N"/>', zip=True)
    write(folder / "src", files | {"graphics/off.jpg": photograph("jpeg", (0.0, 0.0, 0.0))})
    found = errors_of(wadpipe.release, folder, folder / "dist")
    assert {x.what.split()[0] for x in found if x.rule == "private-file"} == set(files)


def test_a_damaged_sound_prints_no_traceback(folder, freedoom2):
    sound = audio.recording(audio.sine(440, 11025, 0.1), 11025, "AIFF").replace(b"SSND", b"SSN\0")
    write(folder, {"src/sounds/x.aiff": sound, "wadpipe.yaml": PK3 + "iwad: freedoom2.wad"})
    assert "Traceback" not in command("release", cwd=folder).stderr


def test_the_games_art_is_refused_among_the_extra_files(folder):
    recipe = PK3 + "iwad: game.wad\nrelease: {files: art.zip}"
    art = zipped({"title.lmp": noise(50)})
    write(folder, {"game.wad": IWAD, "art.zip": art, "wadpipe.yaml": recipe})
    with pytest.raises(wadpipe.WadpipeError, match=r"art.zip/title.lmp \(its TITLEPIC\)"):
        wadpipe.release(folder, folder / "dist")


PRIVATE = {
    "id_ed25519": "x",
    "sounds/deploy.pem": "x",
    "notes/innocent.txt": KEY,
    ".env": "TOKEN=1",
    "prod.env": "TOKEN=1",
    "tools/py/pyvenv.cfg": "home = x",
    "node_modules/a/index.js": "x",
    "save01.zds": "x",
    "gzdoom-joe.ini": "x",
    "models/imp.blend": "x",
    "sprites/imp.xcf": "x",
}


def test_private_files_stay_out_of_a_pk3_and_the_report_lists_them(folder):
    write(folder / "src", PRIVATE | {"tools/py/lib/a.py": "x"})
    report = json.loads(command("build", "--json", cwd=folder).stdout)
    assert list(unzipped(folder / "build/mod.pk3")) == ["DECORATE"]
    listed = tuple(row["name"] for row in report["dropped"])
    assert [path for path in PRIVATE if not path.startswith(listed)] == []
    assert list(json.loads(released(folder)["manifest.json"])["inputs"]) == [
        "src/DECORATE",
        "wadpipe.yaml",
    ]


def test_a_file_that_only_looks_private_stays_if_it_is_used_or_kept(folder):
    files = {"DECORATE": '#include "actors/red.key"', "actors/red.key": "", "keyconf.key": ""}
    write(folder / "src", files | {"data/start.sav": "x", "data/other.sav": "x"})
    write(folder, {"wadpipe.yaml": PK3 + "keep: [data, data/start.sav]"})
    assert shipped(folder) == {"actors/red.key", "keyconf.key", "data/start.sav"}


def test_a_word_of_a_script_does_not_name_a_private_file(folder):
    scripts = {
        "cvarinfo.txt": "server int hp = 1; user bool hud = true;",
        "mapinfo.txt": 'gameinfo { titlemusic = "THEME" }',
        "zscript.txt": 'class A { string B(int n) { return "data/slot" .. n; } }',
    }
    private = ["server.env", "user.ini", "music/theme.rpp", "data/slot1.sav", "textures.blend"]
    write(folder / "src", scripts | dict.fromkeys([*private, "shaders/glsl/a.pem"], "x"))
    assert shipped(folder) == set(scripts)


def test_only_media_text_and_bare_lumps_are_named_by_their_stems(folder):
    lumps = {"health.dat": "text", "speed": b"\0raw", "mass.png": png(1), "table.bin": b"\0raw"}
    script = 'actor A { Health 5 Speed 1 Mass 2 Radius 3 Tag "table.bin" }'
    write(folder / "src", lumps | {"DECORATE": script, "radius.xlsx": b"a\0sheet"})
    assert refusals(folder)["unused-file"].endswith("1 file: radius.xlsx")


@pytest.mark.parametrize("path", ["art/x.xcf", "x.psd", "art/x.blend", "autoexec.cfg"])
def test_keep_puts_in_a_private_file_by_its_whole_path(folder, path):
    write(folder / "src", {path: "x", f"other/{path}": "x"})
    write(folder, {"wadpipe.yaml": PK3 + f"keep: [{path}]"})
    assert shipped(folder) == {path}
    assert path not in [row.name for row in wadpipe.build(folder).report.dropped]


def test_private_files_become_neither_lumps_nor_extra_files(folder):
    files = {
        "src/lumps/note.txt": "a",
        "src/lumps/id_rsa": "x",
        "src/lumps/startup.blend": "x",
        "docs/a.md": "a",
        "docs/a.pem": "x",
    }
    write(folder, files | {"wadpipe.yaml": WAD + "release: {files: docs}"})
    handed = released(folder)
    assert list(handed) == ["mod.wad", "mod.txt", "a.md", "manifest.json"]
    assert b"NOTE" in handed["mod.wad"]
    assert b"ID_RSA" not in handed["mod.wad"]
    assert b"STARTUP" not in handed["mod.wad"]


@pytest.mark.parametrize("secret", ["key", "folder"])
def test_a_lump_that_gives_a_secret_away_stops_the_release(folder, secret):
    text = KEY if secret == "key" else f"// from {folder / 'art/imp.png'}"
    write(folder, {"src/lumps/note.txt": text, "wadpipe.yaml": WAD})
    assert "NOTE" in refusals(folder)["private-file"]


def noted_png(text, add=PngImagePlugin.PngInfo.add_itxt, **options):
    notes = PngImagePlugin.PngInfo()
    add(notes, "XML:com.adobe.xmp", f"<filePath>{text}</filePath>", **options)
    return saved(Image.new("RGB", (8, 8)), pnginfo=notes)


def test_a_path_is_found_in_metadata_and_in_any_encoding(tmp_path):
    folder = tmp_path / "Zo\xeb's mod"
    path = str(folder / "art/face.psd")
    wav = audio.recording(audio.sine(440, 11025, 0.1), 11025)
    files = {
        "graphics/plain.png": noted_png(path),
        "graphics/url.png": noted_png("file:///" + quote(path.replace("\\", "/"), safe=":/")),
        "graphics/itxt.png": noted_png(path, zip=True),
        "graphics/ztxt.png": noted_png(path, PngImagePlugin.PngInfo.add_text, zip=True),
        "sounds/tagged.wav": wav + b"ICMT\x80\0\0\0" + path.encode().ljust(128, b"\0"),
        "wide.txt": f"made in {folder}".encode("utf-16"),
        "big.txt": f"\ufeffmade in {path}".encode("utf-16-be"),
        "ansi.txt": path.encode("cp1252"),
    }
    write(folder / "src", files | {"graphics/clean.png": noted_png("art/face.psd")})
    write(folder, {"wadpipe.yaml": PK3})
    found = errors_of(wadpipe.release, folder, folder / "dist")
    assert {x.what.split()[0] for x in found if x.rule == "private-file"} == set(files)
    write(folder, {"wadpipe.yaml": PK3 + f"keep: [{', '.join(files)}]"})
    assert shipped(folder) == {*files, "graphics/clean.png"}


@pytest.mark.skipif(os.name == "nt", reason="a path there starts with its drive")
def test_a_path_is_not_seen_where_there_is_none():
    assert not OwnFolders("/m").is_named_in(b"\0\x90/m/\x80")
    assert OwnFolders("/m").is_named_in(b"from /m/art")
    assert not OwnFolders("/doom/mod").is_named_in(b"example.org/doom/mod/ /doom/models/")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ["API_KEY=abc\r\n", KEY])
def test_a_document_with_a_password_or_a_key_stops_the_release(folder, text, encoding):
    recipe = PK3 + "release: {files: secrets.txt}"
    write(folder, {"secrets.txt": text.encode(encoding), "wadpipe.yaml": recipe})
    assert "secrets.txt" in refusals(folder)["private-file"]


def test_a_password_is_told_from_a_mods_own_words():
    passwords = ["export GITHUB_TOKEN=a1", '  "apiKey": "a1",', "db_password = a1"]
    passwords += ["api-key: a1", "see ghp_" + "a" * 36]
    assert [x for x in passwords if not holds_password(f"a\n{x}\nb".encode())] == []
    words = ['TXT_PASSWORD = "Speak";', "token = Next();", "Secret: lift", "Password: xyzzy"]
    words += ["HUSTR_SECRET = Found", "secret_key = blue", "TOKEN=$1", "API_KEY=", "[MAP01]"]
    assert [x for x in words if holds_password(x.encode())] == []


def test_a_release_lists_the_documents_that_it_hands_out(folder):
    write(folder / "src", {"invoice.pdf": "%PDF", "README.md": "hi", "sndinfo.txt": "// a"})
    said = command("release", cwd=folder).stdout
    assert "mod.pk3 also hands out these documents: invoice.pdf, README.md\n" in said


def test_a_file_that_nothing_uses_waits_for_a_decision(folder):
    used = {
        "DECORATE": '#include "actors/imp.dec"',
        "actors/imp.dec": "// the imp",
        "MODELDEF": 'Model Imp { Path "models/imp" Model 0 "imp.md3" }',
        "models/imp/imp.md3": b"IDP3\0",
        "README.md": "hello",
    }
    write(folder / "src", used | {"todo/rent.txt": "late", "sounds/list.csv": "a,b"})
    assert refusals(folder)["unused-file"].endswith("2 files: sounds/list.csv, todo/rent.txt")
    recipe = PK3.replace("src}", "src, exclude: 'todo/*'}") + "keep: 'sounds/*.csv'"
    write(folder, {"wadpipe.yaml": recipe})
    assert shipped(folder) == {*used, "sounds/list.csv"} - {"DECORATE"}


def test_a_link_out_of_the_project_is_an_error_and_one_inside_is_followed(folder):
    write(folder.parent, {"elsewhere/a.png": png(1), "mod/art/b.png": png(2)})
    link(folder / "src/textures", folder / "art")
    link(folder / "src/graphics", folder.parent / "elsewhere")
    assert [x.rule for x in errors_of(wadpipe.build, folder)] == ["outside-link"]
    write(folder, {"wadpipe.yaml": PK3.replace("src}", "src, exclude: 'graphics/*'}")})
    assert shipped(folder) == {"textures/b.png"}
    write(folder, {"wadpipe.yaml": PK3 + "keep: graphics"})
    assert shipped(folder) == {"textures/b.png", "graphics/a.png"}


def test_raw_lumps_are_not_released_through_a_link_out_of_the_project(folder):
    write(folder.parent, {"elsewhere/diary.txt": "dear", "mod/wadpipe.yaml": WAD})
    link(folder / "src/lumps/more", folder.parent / "elsewhere")
    assert list(refusals(folder)) == ["outside-link"]


@pytest.mark.parametrize("spell", [os.path.abspath, lambda x: f"../joe/packs/{x.name}"])
def test_a_manifest_names_no_folder_outside_the_project(folder, spell):
    pack = write(folder.parent, {"joe/packs/a.wad": [("A", b"1")]}) / "joe/packs/a.wad"
    sources = [{"wad": spell(pack)}, {"lumps": str(folder / "src/DECORATE")}]
    write(folder, {"wadpipe.yaml": json.dumps({"output": "mod.wad", "sources": sources})})
    inputs = json.loads(released(folder)["manifest.json"])["inputs"]
    assert list(inputs) == [".../a.wad", "src/DECORATE", "wadpipe.yaml"]
    assert wadpipe.verify(folder / "dist/mod.zip", folder).causes == ()


@pytest.mark.parametrize("key", ["title", "version", "author", "description"])
def test_control_codes_in_the_release_text_are_refused(folder, key):
    write(folder, {"wadpipe.yaml": PK3 + f'release: {{{key}: "a\\e[2Jb"}}'})
    assert "control character" in " ".join(refusals(folder).values())


def test_the_text_credits_a_umapinfos_maps_with_control_codes_spelled_out(folder):
    umapinfo = 'map MAP01 { levelname = "Kiln\x1b[2J" author = "Ann" }'
    write(folder, {"src/lumps/umapinfo.txt": umapinfo, "src/maps/map01.wad": wads.room()})
    write(folder, {"wadpipe.yaml": WAD + "target: boom"})
    text = released(folder)["mod.txt"]
    assert b"Kiln\\x1b[2J" in text
    assert b"Ann" in text


def test_extract_loses_no_file_of_a_pk3_that_looks_private(tmp_path):
    files = {"DECORATE": b"// a", "data/start.sav": b"x", "gzdoom.ini": b"y"}
    done = wadpipe.extract(write(tmp_path, {"a.pk3": zipped(files)}) / "a.pk3", tmp_path / "x")
    assert "conflicts: last" in (tmp_path / "x/wadpipe.yaml").read_text("utf-8")
    assert unzipped(wadpipe.build(done.recipe).output) == files


def test_a_word_of_keep_that_decides_about_a_file_gets_no_warning(folder):
    write(folder, {"src/todo/a.txt": "a", "src/b.sav": "b"})
    write(folder, {"wadpipe.yaml": PK3 + "keep: [todo, b.sav]"})
    assert [x.rule for x in wadpipe.release(folder, folder / "dist").diagnostics] == ["no-iwad"]


@pytest.mark.parametrize("recipe", [WAD, PK3], ids=["wad", "pk3"])
def test_a_borrowed_frame_is_refused_however_plain(tmp_path, recipe):
    files = {"game.wad": IWAD, "src/flats/nukage2.png": png(1, (64, 64))}
    write(tmp_path, files | {"wadpipe.yaml": recipe + "iwad: game.wad"})
    assert "NUKAGE1" in refusals(tmp_path)["iwad-data"].upper()
