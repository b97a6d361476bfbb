"""Find the outside programs that wadpipe can run: ZDBSP, and the engines."""

import os
import sys

_DEBIAN_FOLDER = "/usr/games"  # which is not on every user's PATH


def find_program(name: str) -> str | None:
    """On Windows `which` would try the current folder first, where a mod could have an acc.bat."""
    import shutil  # every build imports this module, and few of them look for a program

    folders = [""] if os.path.dirname(name) else [*filter(None, os.get_exec_path()), _DEBIAN_FOLDER]
    suffixes = [""]
    if sys.platform == "win32":
        known = (os.environ.get("PATHEXT") or ".exe;.bat;.cmd").lower().split(";")
        known = [suffix for suffix in known if suffix]
        suffixes = [""] if name.lower().endswith(tuple(known)) else known
    for folder in folders:
        for suffix in suffixes:
            # `abspath` would read `..` as text
            if found := shutil.which(os.path.join(os.getcwd(), folder, name + suffix)):
                return found
    return None
