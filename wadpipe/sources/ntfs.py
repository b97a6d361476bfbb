"""Ask Windows when a file last changed. Python's `st_ctime` there is when it was created."""

import ctypes
import os
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager

assert sys.platform == "win32"

import msvcrt  # noqa: E402
from ctypes.wintypes import DWORD, HANDLE  # noqa: E402

_FILE_READ_ATTRIBUTES = 0x80
_SHARE_EVERYTHING = 7
_OPEN_EXISTING = 3
_FILE_BASIC_INFO = 0
_FILE_FS_DEVICE_INFORMATION = 4
_FILE_REMOTE_DEVICE = 0x10
_FSCTL_READ_FILE_USN_DATA = 0x900EB
_TICKS_TO_1970 = 116_444_736 * 10**9  # of 100 ns, from 1601

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateFileW.restype = HANDLE
_ntdll = ctypes.WinDLL("ntdll")
_file_systems: dict[int, str] = {}  # by the volume's serial number


@contextmanager
def opened(file: str | int) -> Iterator[int]:
    """A descriptor that cannot read, and so neither locks the file nor wakes a virus scanner."""
    if isinstance(file, int):
        yield file
        return
    handle = _kernel.CreateFileW(
        file, _FILE_READ_ATTRIBUTES, _SHARE_EVERYTHING, None, _OPEN_EXISTING, 0, None
    )
    if handle == HANDLE(-1).value:
        raise ctypes.WinError(ctypes.get_last_error())
    descriptor = msvcrt.open_osfhandle(handle, os.O_RDONLY | os.O_NOINHERIT)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def last_change(descriptor: int, volume: int) -> tuple[int, int]:
    """The change time in nanoseconds and the journal entry, each 0 if there is none to trust.

    FAT and exFAT keep no change time. A network drive may say NTFS whatever it is, and Windows
    answers for it from a cache that is seconds old.
    """
    handle = HANDLE(msvcrt.get_osfhandle(descriptor))
    if not _is_local(handle) or _file_system(handle, volume) != "NTFS":
        return 0, 0
    info = (ctypes.c_int64 * 5)()  # created, read, written, changed, attributes
    if not _kernel.GetFileInformationByHandleEx(handle, _FILE_BASIC_INFO, info, 40):
        return 0, 0
    return max(0, info[3] - _TICKS_TO_1970) * 100, _journal_entry(handle)


def _is_local(handle: HANDLE) -> bool:
    outcome, device = (ctypes.c_void_p * 2)(), (DWORD * 2)()  # its type, and its characteristics
    failure = _ntdll.NtQueryVolumeInformationFile(
        handle, outcome, device, 8, _FILE_FS_DEVICE_INFORMATION
    )
    return not failure and not device[1] & _FILE_REMOTE_DEVICE


def _file_system(handle: HANDLE, volume: int) -> str:
    if not volume or volume not in _file_systems:
        name = ctypes.create_unicode_buffer(64)  # stays empty on failure
        _kernel.GetVolumeInformationByHandleW(handle, None, 0, None, None, None, name, len(name))
        _file_systems[volume] = name.value
    return _file_systems[volume]


def _journal_entry(handle: HANDLE) -> int:
    """A copy can bring its original's change time along, but never its place in the journal."""
    record, size = ctypes.create_string_buffer(1024), DWORD()
    is_read = _kernel.DeviceIoControl(
        handle, _FSCTL_READ_FILE_USN_DATA, None, 0, record, len(record), ctypes.byref(size), None
    )
    return int(struct.unpack_from("<q", record, 24)[0]) if is_read else 0  # USN_RECORD_V2.Usn
