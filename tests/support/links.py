"""Links to folders: symbolic ones, or junctions where Windows allows no others."""

import os
from contextlib import suppress

import pytest


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.symlink_to(target, target_is_directory=True)
    except OSError:
        import _winapi

        with suppress(OSError):
            _winapi.CreateJunction(str(target), str(path))
    # Wine reports success, and makes nothing.
    if not os.path.lexists(path) or os.path.realpath(path) != os.path.realpath(target):
        pytest.skip("this system does not let this user make links")
