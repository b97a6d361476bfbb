"""The command line: the only code that prints or exits."""

import gc
import os


def run() -> None:
    # OpenBLAS starts a thread for each core on import, which is slow and unsafe before a fork.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A build makes many small objects and almost no cycles.
    gc.set_threshold(200_000)
    from wadpipe.cli.main import main

    try:
        main(prog_name="wadpipe")
    finally:
        gc.freeze()  # or shutting down would search all those objects for cycles once more
