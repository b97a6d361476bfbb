"""Print the CPU time of the preview of a project, as one file and as a live page.

    python benchmarks/preview.py PROJECT [--iwad IWAD]

The project is built in memory first, and that is not counted. A save is simulated by moving one
sprite; every lump is copied, as a new build would have read it again.
"""

import argparse
import struct
import time

from msgspec import structs

from wadpipe.inspection.preview.live import LivePreview
from wadpipe.inspection.preview.page import preview_page
from wadpipe.pipeline.build.builder import Builder
from wadpipe.pipeline.build.flags import Flags
from wadpipe.pipeline.preview import archive_of


def timed(label, make):
    start = time.process_time()
    page = make()
    print(f"{label:28} {time.process_time() - start:6.2f} s {len(page) / 1e6:6.1f} MB")


def saved(built, left):
    entries = [structs.replace(x, data=bytes(bytearray(x.data))) for x in built.directory.entries]
    for at in [at for at, x in enumerate(entries) if x.kind == "sprites"][:1]:
        data = entries[at].data
        entries[at] = structs.replace(
            entries[at], data=data[:4] + struct.pack("<h", left) + data[6:]
        )
    return structs.replace(built, directory=structs.replace(built.directory, entries=entries))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project")
    parser.add_argument("--iwad")
    arguments = parser.parse_args()
    builder = Builder(arguments.project, Flags(iwad=arguments.iwad), cache=False)
    built = builder.compile(builder.plan(), None)
    live = LivePreview()

    def content(built):
        return live.content(archive_of(built), built.target, built.diagnostics)

    timed("live, the first time", lambda: live.page(content(built)))
    for left in range(3):
        edited = saved(built, left)
        timed("live, after a save", lambda edited=edited: content(edited).html)
    timed("one file", lambda: preview_page(archive_of(built), built.target, built.diagnostics))


if __name__ == "__main__":
    main()
