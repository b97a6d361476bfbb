import os

import pytest
from hypothesis import settings

from support import judges, tiers
from support.browser import chromium
from support.firefox import firefox
from support.projects import Project

# Seeded, so that a failure repeats; no deadline, because speed belongs in the benchmarks.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
# Containers often set this. Each of the hundreds of commands would then compile wadpipe afresh.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.hookimpl(tryfirst=True)  # before -m chooses
def pytest_collection_modifyitems(items):
    for test in items:
        tiers.mark(test)


@pytest.hookimpl(tryfirst=True)  # before the fixtures
def pytest_runtest_setup(item):
    judges.running = item


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    """Keep caches out of the checkout, and apart from each other."""
    monkeypatch.setenv("WADPIPE_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def freedoom1():
    return judges.iwad("freedoom1.wad")


@pytest.fixture(scope="session")
def freedoom2():
    return judges.iwad("freedoom2.wad")


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as running:
        yield running


@pytest.fixture(params=["chromium", "firefox"])
def any_browser(request, tmp_path_factory):
    if request.param == "chromium":
        yield request.getfixturevalue("browser")
        return
    with firefox(tmp_path_factory.mktemp("profile")) as running:
        yield running


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
