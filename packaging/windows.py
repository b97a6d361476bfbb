"""Make a zip for 64-bit Windows 10 or later that needs no Python: unpack it, and run wadpipe.exe.

    python packaging/windows.py [-o FOLDER]

It is made on Linux, without Wine, from conda-forge's Python and the wheels that pip finds. It
needs micromamba, and Python 3.11 with wadpipe's `test` extra.
"""

import argparse
import compileall
import importlib.metadata
import io
import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from py_compile import PycInvalidationMode

ROOT = Path(__file__).resolve().parents[1]
PYTHON = "3.11"

# Windows brings its own C runtime, but not Visual C++'s.
BESIDE_PYTHON = [
    *("python.exe", "python3.dll", "python311.dll", "zlib.dll"),
    *("vcruntime140.dll", "vcruntime140_1.dll"),
    *("Library/bin/ffi-*.dll", "Library/bin/libcrypto-*.dll", "Library/bin/libssl-*.dll"),
    *("Library/bin/libbz2.dll", "Library/bin/liblzma.dll", "Library/bin/libexpat.dll"),
]
UNUSED = [
    *("*/__pycache__/*", "Lib/site-packages/*", "Lib/test/*", "Lib/idlelib/*", "Lib/tkinter/*"),
    *("Lib/turtle*", "Lib/ensurepip/*", "Lib/venv/*", "Lib/lib2to3/*", "Lib/distutils/*"),
    *("Lib/msilib/*", "Lib/sqlite3/*", "Lib/pydoc_data/*", "Lib/*/test/*", "DLLs/*test*"),
    *("DLLs/_tkinter.pyd", "DLLs/_sqlite3.pyd", "DLLs/_msi.pyd", "DLLs/xx*", "DLLs/*.ico"),
]
LICENCE_NAMES = ("*licen[cs]*", "*copying*", "*notice*", "*/sboms/*")

README = """\
wadpipe {version}, a compiler and linker for Doom mods

Keep this folder whole, and double-click wadpipe.exe. It opens a page in your browser, where you
can start a mod. It needs 64-bit Windows 10 or later.

A first lesson is in manual\\docs\\tutorial.md, which Notepad opens, and the manual starts at
manual\\README.md. To type its commands in any folder, put this one on your PATH.
The licences folder has wadpipe's licence and those of everything that comes with it.
"""
INDEX = """\
Each part of this download, with its programs and libraries. Its licences are in the folder of
its name. The copies of msvcp140 that NumPy and soxr bring come under vc14_runtime's.
"""


@dataclass
class Part:
    """Something with a licence of its own."""

    name: str
    version: str
    files: list[Path]  # in the download
    licences: dict[str, Path]  # the name to give each, and where it is


def run(*command: str | Path) -> None:
    try:
        subprocess.run(command, check=True, timeout=900, stdin=subprocess.DEVNULL)
    except (OSError, subprocess.SubprocessError) as cause:
        sys.exit(f"error: {cause}")


def install_conda(folder: Path, *packages: str) -> None:
    place = ("--platform", "win-64", "-p", folder)
    run("micromamba", "create", "-q", "-y", *place, "-c", "conda-forge", *packages)


def install_wheels(folder: Path, *packages: str | Path) -> None:
    # pip reads markers as on this system, so what only Windows needs has to be named.
    # It would take a bare 3.11 for 3.11.0, and pass over wheels that ask for a later patch.
    version = f"{PYTHON}.{sys.version_info.micro}"
    place = ("--platform", "win_amd64", "--python-version", version, "--target", folder)
    flags = ("-q", "--no-compile", "--only-binary=:all:")
    run(sys.executable, "-m", "pip", "install", *flags, *place, *packages, "colorama")
    shutil.rmtree(folder / "bin", ignore_errors=True)  # scripts for Linux


def precompile(folder: Path) -> None:
    """By hash, as unpacking changes times, and a user may not be allowed to write in the folder."""
    mode = PycInvalidationMode.UNCHECKED_HASH
    if not compileall.compile_dir(folder, quiet=1, stripdir=str(folder), invalidation_mode=mode):
        sys.exit(f"error: cannot compile all of {folder}")


def copy(source: Path, target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copyfile(source, target))


def matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatch(name, pattern) for pattern in patterns)


def add_python(python: Path, scratch: Path) -> list[Part]:
    install_conda(conda := scratch / "conda", f"python={PYTHON}")
    parts = []
    for listing in sorted(conda.glob("conda-meta/*.json")):
        package, files = json.loads(listing.read_bytes()), []
        for name in package["files"]:
            if matches(name, BESIDE_PYTHON):
                files.append(copy(conda / name, python / Path(name).name))
            elif name.startswith(("Lib/", "DLLs/")) and not matches(name, UNUSED):
                files.append(copy(conda / name, python / name))
        if files:
            texts = Path(package["extracted_package_dir"], "info/licenses")
            licences = {x.relative_to(texts).as_posix(): x for x in texts.rglob("*") if x.is_file()}
            parts.append(Part(package["name"], package["version"], files, licences))
    return parts


def add_wheels(site: Path, scratch: Path) -> list[Part]:
    run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", scratch, ROOT)
    install_wheels(site, *scratch.glob("wadpipe-*.whl"))
    parts = [
        part_of(wheel, [Path(str(x.locate())) for x in wheel.files or ()])
        for wheel in importlib.metadata.distributions(path=[str(site)])
    ]
    for tests in list(site.glob("numpy/**/tests")):
        shutil.rmtree(tests)
    for origin in site.glob("*.dist-info/direct_url.json"):  # names a folder of this computer
        origin.unlink()
    return parts


def part_of(wheel: importlib.metadata.Distribution, files: list[Path]) -> Part:
    licences = {
        str(x).rpartition(".dist-info/")[2].removeprefix("licenses/"): Path(str(x.locate()))
        for x in wheel.files or ()
        if matches(str(x).lower(), LICENCE_NAMES) and x.suffix not in (".py", ".pyc", ".pyi")
    }
    return Part(
        wheel.name.lower().replace("_", "-").replace(".", "-"), wheel.version, files, licences
    )


def add_launcher(path: Path) -> Part:
    """distlib's launcher runs the interpreter that is named after it, on the zip after that."""
    distlib, script = importlib.metadata.distribution("distlib"), io.BytesIO()
    with zipfile.ZipFile(script, "w") as archive:
        archive.writestr(zipfile.ZipInfo("__main__.py"), "from wadpipe.cli import run\n\nrun()\n")
    launcher = Path(str(distlib.locate_file("distlib/t64.exe"))).read_bytes()
    # -I keeps out whatever another Python has left in the environment.
    path.write_bytes(launcher + b"#!<launcher_dir>\\python\\python.exe -I\n" + script.getvalue())
    return part_of(distlib, [path])


def add_licences(top: Path, parts: list[Part]) -> None:
    lines = [INDEX]
    for part in sorted(parts, key=lambda x: x.name):
        if not part.licences:
            sys.exit(f"error: {part.name} comes with no licence, so it cannot be handed out")
        for name, text in part.licences.items():
            copy(text, top / "licences" / part.name / name)
        binaries = {x for x in part.files if x.suffix in (".exe", ".dll", ".pyd") and x.exists()}
        lines.append(f"{part.name} {part.version}")
        lines += [f"    {x.relative_to(top).as_posix()}" for x in sorted(binaries)]
    (top / "licences/README.txt").write_text("\n".join(lines) + "\n", "utf-8", newline="\r\n")


def make_zip(output: Path) -> Path:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        top = scratch / "wadpipe"
        parts = [
            *add_python(top / "python", scratch),
            *add_wheels(top / "python/Lib/site-packages", scratch),
            add_launcher(top / "wadpipe.exe"),
        ]
        add_licences(top, parts)
        precompile(top / "python")
        version = next(part.version for part in parts if part.name == "wadpipe")
        (top / "README.txt").write_text(README.format(version=version), "utf-8", newline="\r\n")
        copy(ROOT / "README.md", top / "manual/README.md")
        copy(ROOT / "CHANGELOG.md", top / "manual/CHANGELOG.md")
        shutil.copytree(ROOT / "docs", top / "manual/docs")
        stem = output.resolve() / f"wadpipe-{version}-windows"
        made = shutil.make_archive(str(scratch / "whole"), "zip", scratch, top.name)
        return copy(Path(made), Path(f"{stem}.zip"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "dist", metavar="FOLDER")
    output = parser.parse_args().output
    if not sys.version.startswith(f"{PYTHON}."):
        sys.exit(f"error: run this with Python {PYTHON}, whose bytecode goes into the zip")
    if not shutil.which("micromamba"):
        sys.exit("error: install micromamba, which fetches Python for Windows")
    print(make_zip(output))


if __name__ == "__main__":
    main()
