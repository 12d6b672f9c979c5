"""Locks that a killed job does not leave behind, on any file system."""

import errno
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLease, Timeout

from ludometer.storage.files import writable_folder, writing

# As Lustre mounted without `flock`, NFS without its lock daemon, and some FUSE mounts answer.
_NO_FLOCK = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)
_LEASE_SECONDS = 60.0


@contextmanager
def locked(path: Path, when_busy: Callable[[], None]) -> Iterator[None]:
    """Hold the lock. If another process has it, call `when_busy`, which may raise, and wait."""
    writable_folder(path.parent)
    with writing(path.parent):
        try:
            # filelock's own fallback is a marker that a job killed on another node leaves for good.
            lock = _acquire(FileLock(path, fallback_to_soft=False), 0, when_busy)
        except OSError as error:
            if error.errno not in _NO_FLOCK:
                raise
            # Its holder keeps renewing a lease, so one that is watched unchanged can be taken.
            lease = SoftFileLease(f"{path}.lease", lease_duration=_LEASE_SECONDS)
            lock = _acquire(lease, 1.5 * _LEASE_SECONDS, when_busy)
    try:
        yield
    finally:
        lock.release()


def _acquire(lock: BaseFileLock, patience: float, when_busy: Callable[[], None]) -> BaseFileLock:
    try:
        lock.acquire(timeout=patience)
    except Timeout:
        when_busy()
        lock.acquire()
    return lock
