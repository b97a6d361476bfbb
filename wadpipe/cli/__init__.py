"""The command line: the only code that prints or exits."""

import atexit
import gc
import os
import sys

_INTERRUPTED = 130


def run() -> None:
    interrupts: list[int] = []
    statuses: list[int] = []
    # This runs last. `main` has flushed the output, and freeing every object would only take time.
    atexit.register(lambda: os._exit(statuses[0]) if statuses else None)

    def interrupt(number: int, _frame: object) -> None:
        interrupts.append(number)
        raise KeyboardInterrupt

    try:
        import signal

        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, interrupt)
        _prepare()
        from wadpipe.cli.main import main

        statuses.append(main(interrupts))
        sys.exit(statuses[0])
    except (KeyboardInterrupt, Exception) as cause:
        # Ctrl-C inside an import, or inside click, comes out as some other exception.
        if not (interrupts or isinstance(cause, KeyboardInterrupt)):
            raise
        sys.stderr.write("stopped\n")
        sys.exit(_INTERRUPTED)


def _prepare() -> None:
    if sys.getfilesystemencoding() == "ascii" and not sys.flags.utf8_mode:
        # Python cannot name é.wad in this locale, and takes another encoding only as it starts.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # A Windows pipe has a code page that lacks most of the world's letters.
    is_narrow = sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # closed; a file that we write must not get its number
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: SIM115
        if reconfigure := getattr(getattr(sys, name), "reconfigure", None):
            reconfigure(encoding="utf-8" if is_narrow else None, errors="backslashreplace")
    # OpenBLAS starts a thread for each core on import, which is slow and unsafe before a fork.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A build makes many small objects and almost no cycles.
    gc.set_threshold(200_000)
