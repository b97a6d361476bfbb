"""Nodes from the ZDBSP program, for maps that need its extended or GL formats."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from wadpipe.formats.errors import FormatError
from wadpipe.formats.wad import Lump, Wad
from wadpipe.maps.programs import find_program
from wadpipe.model import rules
from wadpipe.model.diagnostic import WadpipeError, error, setting

# Sectors keep their numbers, so that an author's REJECT still fits. ZDBSP 1.19 crashes if it is
# asked both to keep them and to carry over an empty REJECT.
_OPTIONS = ("--no-prune", "--no-timing", "--empty-blockmap", "--empty-reject")
_TIMEOUT_SECONDS = 600


def run_zdbsp(members: Sequence[Lump], wanted: Sequence[str]) -> dict[str, bytes]:
    """The `wanted` lumps of the map as ZDBSP rewrites it. Raises WadpipeError."""
    if not (program := find_program("zdbsp")):
        what = "nodes: zdbsp is set, but no zdbsp program is on PATH"
        why = "ZDBSP is a separate program, which wadpipe does not include"
        fix = ("install ZDBSP and add its folder to PATH", setting("nodes", "always"))
        raise WadpipeError(error(rules.MISSING_PROGRAM, what, why=why, fix=fix))
    try:
        built = _run(program, Wad((Lump("MAP01"), *members)))
    except (OSError, FormatError, subprocess.TimeoutExpired) as cause:
        raise _failed(str(cause)) from None
    lumps = {lump.name: lump.data for lump in built.lumps}
    if absent := [name for name in wanted if name not in lumps]:
        raise _failed(f"it wrote no {', '.join(absent)}")
    return {name: lumps[name] for name in wanted}


def _run(program: str, wad: Wad) -> Wad:
    with tempfile.TemporaryDirectory(prefix="wadpipe-") as folder:
        Path(folder, "in.wad").write_bytes(wad.encode())
        done = subprocess.run(
            [program, *_OPTIONS, "--output=out.wad", "in.wad"],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            check=False,
        )
        if done.returncode:
            # It complains on stdout. Its stderr is a progress meter.
            said = done.stdout.decode("latin-1").strip().rpartition("\n")[2][:200]
            raise _failed(f"it exited with status {done.returncode}" + (said and f": {said}"))
        return Wad.decode(Path(folder, "out.wad").read_bytes())


def _failed(cause: str) -> WadpipeError:
    why = "the map has no nodes; it may be faulty, or the disk for temporary files be full"
    retry = "free some space and build again, check the map in an editor"
    fix = (retry, setting("nodes", "always"))
    return WadpipeError(error(rules.ZDBSP_FAILED, f"zdbsp failed: {cause}", why=why, fix=fix))
