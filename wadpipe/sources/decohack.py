"""A DECOHack script, with every file that it includes."""

import os
import re

from wadpipe.convert.decohack import SUFFIX
from wadpipe.convert.importers import IMPORTERS
from wadpipe.model.diagnostic import Origin
from wadpipe.model.recipe import PathRef
from wadpipe.sources.folders import find
from wadpipe.sources.includes import Include, find_include, gather
from wadpipe.sources.inputs import Inputs
from wadpipe.sources.items import Item
from wadpipe.sources.project import read_text

_INCLUDE = re.compile(rb'(?im)^[ \t]*#include[ \t]+(?!"?classpath:)("[^"\r\n]*"|[^\s"<]+)')


def decohack_item(ref: PathRef, inputs: Inputs) -> Item:
    def read(path: str) -> tuple[bytes, list[Include]]:
        data, includes = read_text(inputs, path).encode(), []
        for each in _INCLUDE.finditer(data):
            # DECOHack looks beside the script, then in the folder that it is run from.
            folders = os.path.dirname(path), ref.folder
            if found := find_include(each[1].decode().strip('"'), folders, inputs):
                includes.append(Include(each.span(1), found))
        return data, includes

    script = find(ref, inputs)
    files = gather(script, read, SUFFIX)
    return Item("lumps", "DEHACKED", IMPORTERS["decohack"], Origin(script), ref.text, files=files)
