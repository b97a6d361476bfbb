"""Zips, made and read by the standard library."""

import io
import zipfile

from support import wads


def zipped(files, method=zipfile.ZIP_DEFLATED):
    """A list is a WAD's lumps."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, wads.wad_bytes(data) if isinstance(data, list) else data)
    return buffer.getvalue()


def write_zip(path, files):
    path.write_bytes(zipped(files))
    return path


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
