import importlib.util
import shutil
import sys
import zipfile

import pytest

from support import judges
from support.cli import ROOT
from support.wine import started


@pytest.fixture(scope="session")
def packager():
    """packaging/windows.py, which an import would confuse with the `packaging` library."""
    for name in ("wine", "micromamba"):
        judges.program(name)
    spec = importlib.util.spec_from_file_location("packager", ROOT / "packaging/windows.py")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    if not sys.version.startswith(f"{module.PYTHON}."):
        judges.missing(f"Python {module.PYTHON}")
    return module


@pytest.fixture(scope="session")
def download(packager, tmp_path_factory):
    with zipfile.ZipFile(packager.make_zip(tmp_path_factory.mktemp("dist"))) as archive:
        yield archive


@pytest.fixture(scope="session")
def unpacked(packager, download, tmp_path_factory):
    """The zip's folder, in an awkward place, with the C runtime that Windows would supply."""
    folder = tmp_path_factory.mktemp("unpacked")
    download.extractall(folder / "мои tools")
    packager.install_conda(folder / "ucrt", "ucrt")
    shutil.copy(folder / "ucrt/ucrtbase.dll", folder / "мои tools/wadpipe/python")
    yield folder / "мои tools/wadpipe"
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def wine(packager, tmp_path_factory):
    with started(tmp_path_factory.mktemp("wine")) as running:
        yield running
