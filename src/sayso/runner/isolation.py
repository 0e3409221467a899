"""The two mechanisms that keep a check's writes out of the work tree: an overlay mount, and independent copies."""

import ctypes
import fcntl
import os
import shutil
import subprocess
import sys
import tempfile

import psutil

from sayso.errors import SaysoError
from sayso.runner import overlay_exec

_LARGE_FILE_BYTES = 16 * 2**20


def find_overlay_wrapper(root: str, layer_directory: str, writable_directory: str) -> tuple[str, ...]:
    """Return the argv prefix that redirects writes under `root` to `layer_directory`, or () if it cannot work here."""
    if sys.platform != "linux":
        return ()
    # An overlay would hide the content of a file system that is mounted inside `root`.
    if any(partition.mountpoint.startswith(f"{root}/") for partition in psutil.disk_partitions(all=True)):
        return ()
    wrapper = (sys.executable, "-I", "-S", overlay_exec.__file__, root, layer_directory, writable_directory)
    trial = subprocess.run([*wrapper, "/bin/sh", "-c", ":"], capture_output=True)
    return () if trial.returncode else wrapper


class FileCloner:
    """Copies files, copy-on-write where the file system supports it, into at most half of the free space."""

    def __init__(self, destination_directory: str) -> None:
        self._remaining_bytes = shutil.disk_usage(destination_directory).free // 2

    def clone_file(self, source: str, destination: str) -> None:
        """Preserves the mode and the modification time. A sparse file stays sparse."""
        status = os.stat(source)
        is_large = status.st_size >= _LARGE_FILE_BYTES
        # On Linux, shutil already tries a reflink. A large file needs the answer first, for the space limit.
        if (is_large or sys.platform == "darwin") and _try_reflink(source, destination):
            return
        self._remaining_bytes -= status.st_blocks * 512
        if self._remaining_bytes < 0:
            raise SaysoError(
                f"cannot isolate the checks: copying {source} would use over half of the free space in "
                f"{tempfile.gettempdir()}, so nothing was run or applied. Set TMPDIR to a directory outside the repo "
                "on a larger or copy-on-write file system, or move large ignored data out of the repo"
            )
        if not is_large:
            shutil.copy2(source, destination)
            return
        # Unlike shutil, cp preserves holes.
        result = subprocess.run(["cp", "-p", source, destination], capture_output=True, text=True, errors="replace")
        if result.returncode:
            raise SaysoError(f"cannot copy {source} for the checks: {result.stderr.strip()}")


def _try_reflink(source: str, destination: str) -> bool:
    if sys.platform == "darwin":
        return bool(ctypes.CDLL(None).clonefile(os.fsencode(source), os.fsencode(destination), 0) == 0)
    with open(source, "rb") as source_file, open(destination, "wb") as destination_file:
        try:
            fcntl.ioctl(destination_file, fcntl.FICLONE, source_file.fileno())
        except OSError:
            return False
    shutil.copystat(source, destination)
    return True
