"""Outside programs and data. A missing one skips the test for a user, and fails it in CI."""

import os
import shutil
from pathlib import Path

import pytest

_ENGINES = ("chocolate-", "crispy-", "dsda-", "woof")
running = None  # the test, which conftest.py sets


def missing(what):
    if os.environ.get("CI"):
        pytest.fail(f"{what} is required in CI")
    pytest.skip(f"{what} is not installed")


def program(name):
    if name.startswith(_ENGINES) and running and not running.get_closest_marker("engine"):
        pytest.fail(f"this test runs {name}, so give it @pytest.mark.engine")
    search = os.pathsep.join([os.environ.get("PATH", ""), "/usr/games"])
    return shutil.which(name, path=search) or missing(name)


def iwad(name="freedoom2.wad"):
    for folder in (os.environ.get("DOOMWADDIR", "."), "/usr/share/games/doom"):
        if (path := Path(folder, name)).is_file():
            return path.resolve()
    return missing(name)
