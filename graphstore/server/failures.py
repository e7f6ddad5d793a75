"""From what Java or the operating system reports to one message with the mend."""

import errno
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from graphstore.errors import ServerError

RESERVE_BYTES = 64 * 2**20
MAKE_ROOM = "Free some space, or move the folder and set URBANGRAPH_HOME to its new place."
CAUSES = {
    "No space left on device|Disk quota exceeded": "the disk is full. Free some space and repeat the command.",
    "Address already in use": "another program took its port. Repeat the command to get a free one.",
    "OutOfMemoryError: Java heap space": "its heap is too small. Raise URBANGRAPH_HEAP_MB.",
    "Could not (reserve|allocate)|insufficient memory|OutOfMemoryError:|Invalid memory configuration": (
        "there is too little memory. Close other programs or lower URBANGRAPH_HEAP_MB and URBANGRAPH_PAGE_CACHE_MB, "
        "or set NEO4J_URI to use a server elsewhere."
    ),
    "Unrecognized setting|declared multiple times|Error evaluating value for setting": (
        "conf/extra.conf in its folder has a setting that is unknown, invalid or one of urbangraph's own. Remove it."
    ),
    "locked by another process|Unable to obtain lock": (
        "another server has this database open, perhaps on another machine that shares the folder. "
        "Stop that one, or set URBANGRAPH_HOME to another folder."
    ),
}


def explain(failed: str, log: str, otherwise: str) -> ServerError:
    """`failed`, followed by the cause that `log` shows."""
    cause = next((cause for pattern, cause in CAUSES.items() if re.search(pattern, log)), otherwise)
    return ServerError(f"{failed}: {cause}")


def spare_bytes(folder: Path) -> int:
    """What can be written to the disk of `folder` and still leave Neo4j room to work."""
    return shutil.disk_usage(folder).free - RESERVE_BYTES


def require_room(folder: Path) -> None:
    # On a full disk Java could not even log why it failed.
    if spare_bytes(folder) < 0:
        raise ServerError(f"The disk of {folder} is full: Neo4j needs {RESERVE_BYTES >> 20} MB free. {MAKE_ROOM}")


@contextmanager
def explaining_files() -> Iterator[None]:
    """Report a file that cannot be read or written as a `ServerError`."""
    try:
        yield
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        mend = "Free some space and repeat the command." if full else "Check the path and its permissions."
        raise ServerError(f"Cannot use {error.filename or 'a file'}: {error.strerror or error}. {mend}") from error
