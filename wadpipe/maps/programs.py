"""Find the outside programs that wadpipe can run: ZDBSP, and the engines."""

import os
import shutil

_DEBIAN_FOLDER = "/usr/games"  # which is not on every user's PATH


def find_program(name: str) -> str | None:
    found = shutil.which(name) or shutil.which(name, path=_DEBIAN_FOLDER)
    return found and os.path.join(os.getcwd(), found)  # `abspath` would read `..` as text
