"""A DECOHack script, with every file that it includes."""

import os
import re

from wadpipe.convert.importers import IMPORTERS
from wadpipe.formats.wad import Lump
from wadpipe.model.diagnostic import Origin
from wadpipe.model.recipe import PathRef
from wadpipe.sources.folders import find
from wadpipe.sources.inputs import Inputs
from wadpipe.sources.items import Item
from wadpipe.sources.paths import join, locate
from wadpipe.sources.project import read_text

_INCLUDE = re.compile(rb'(?im)^([ \t]*#include[ \t]+)(?:"([^"\r\n]*)"|([^\s"<]+))')


def decohack_item(ref: PathRef, inputs: Inputs) -> Item:
    """Its files are named by their paths, and include each other as `0.dh`, `1.dh` and so on.

    The program then sees only what the cache's key holds, and a path that works on Windows, in
    another letter case or with backslashes, works everywhere.
    """
    paths = [find(ref, inputs)]

    def renumbered(include: re.Match[bytes], beside: str) -> bytes:
        name = re.sub(r"\\+", "/", (include[2] or include[3] or b"").decode(errors="replace"))
        # DECOHack looks beside the script, then in the folder that it is run from.
        for folder in () if name.startswith("classpath:") else (beside, ref.folder):
            path = locate(inputs, join(inputs, folder, name))
            if path and inputs.probe(path) == "file":
                if path not in paths:
                    paths.append(path)
                return b'%b"%d.dh"' % (include[1], paths.index(path))
        return include[0]  # built in, or missing: the program knows if an #ifdef passes over it

    files = []
    for path in paths:  # which grows
        data = read_text(inputs, path).encode()
        pieces, at = [], 0
        for include in _INCLUDE.finditer(data):
            pieces += [data[at : include.start()], renumbered(include, os.path.dirname(path))]
            at = include.end()
        files.append(Lump(path, b"".join([*pieces, data[at:]])))
    importer = IMPORTERS["decohack"]
    return Item("lumps", "DEHACKED", importer, Origin(paths[0]), ref.text, files=tuple(files))
