"""What can prove a file unchanged without reading it.

Size and mtime are not enough, as editors and archivers restore them. The change time moves with
every edit. Where a drive keeps none, nothing is proof, and the file is read each time.
"""

import os
import sys
import time

from msgspec import Struct

Signature = tuple[int, int, int, int, int]  # size, mtime, change time, journal entry, file number

_SECOND = 10**9


class Status(Struct, frozen=True, gc=False):
    stat: os.stat_result
    changed_ns: int  # 0 if the drive keeps no change time that can be trusted
    journal_entry: int
    taken_ns: int

    @property
    def signature(self) -> Signature:
        stat = self.stat
        number = stat.st_ino % 2**64  # ReFS has longer ones than the cache can hold
        return stat.st_size, stat.st_mtime_ns, self.changed_ns, self.journal_entry, number

    def proof(self, *, is_ours: bool = False) -> Signature | None:
        """The signature, if every later edit is sure to alter it.

        A second edit within one tick of the file system's clock would not, so a file must be
        older than that. One that `is_ours` was written this instant, by us.
        """
        is_coarse = self.changed_ns % (_SECOND // 100) == 0
        tick = 3 * _SECOND if is_coarse else 0 if is_ours else _SECOND // 50
        is_settled = self.changed_ns and self.taken_ns - self.changed_ns >= tick
        return self.signature if is_settled else None


def status_of(file: str | int) -> Status:
    """Of a path or an open file. No content is read."""
    now = time.time_ns()
    if sys.platform == "win32":
        from wadpipe.sources import ntfs

        with ntfs.opened(file) as descriptor:
            stat = os.fstat(descriptor)
            return Status(stat, *ntfs.last_change(descriptor, stat.st_dev), now)
    stat = os.stat(file)
    return Status(stat, stat.st_ctime_ns, 0, now)
