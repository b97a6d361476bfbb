"""Count what a build with nothing to do reads, and what an idle `--watch` does.

    python benchmarks/idle.py [--files N] [--seconds S]

The project is raw lumps of 10 kB each. This runs on Windows too, and so under Wine.
"""

import argparse
import queue
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from wadpipe.pipeline.build.builder import Builder
from wadpipe.pipeline.build.flags import make_flags
from wadpipe.pipeline.build.watching import watch

SIZE = 10_000
opened = []


def note(event, args):
    if event == "open" and str(args[0]).endswith(".lmp"):
        opened.append(args[0])


@contextmanager
def row(label):
    opened.clear()
    started = time.process_time()
    yield
    read = f"{len(opened):>7} files{len(opened) * SIZE / 1e6:>7.1f} MB read"
    print(f"{label:<24}{read}{time.process_time() - started:>7.2f} s of CPU")


def measure(folder, files, seconds):
    def builder():
        return Builder(str(folder), make_flags(folder / "out.wad", {"check": False}), 1)

    (folder / "lumps").mkdir()
    for number in range(files):
        (folder / f"lumps/l{number}.lmp").write_bytes(number.to_bytes(4) * (SIZE // 4))
    time.sleep(3)  # a file newer than the drive's coarsest tick is always read
    with row("first build"):
        builder().run()
    with row("nothing changed"):
        if not builder().run().up_to_date:
            sys.exit("it built again")
    news = queue.SimpleQueue()

    def follow():
        for outcome in watch([builder()], Builder.run):
            news.put(outcome)
            if not outcome.up_to_date:
                return

    (watcher := threading.Thread(target=follow, daemon=True)).start()
    news.get(timeout=300)
    with row(f"idle --watch for {seconds} s"):
        time.sleep(seconds)
    # A watcher that had died would read nothing too.
    (folder / "lumps/new.lmp").write_bytes(bytes(SIZE))
    news.get(timeout=300)
    watcher.join()


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--files", type=int, default=500)
    parser.add_argument("--seconds", type=int, default=20)
    args = parser.parse_args()
    sys.addaudithook(note)
    with tempfile.TemporaryDirectory() as name:
        measure(Path(name), args.files, args.seconds)


if __name__ == "__main__":
    main()
