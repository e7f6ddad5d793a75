"""The limits on an input file, all far above real use."""

import shutil
import zipfile
from pathlib import Path

from graphstore.errors import InputError

MAX_COLUMNS = 5_000
MAX_ROW_BYTES = 8_000_000
MAX_TEXT_CHARACTERS = 1_000
MAX_NUMBER = 1e30
"""Below the 3.4e38 with which GIS programs mark no data, and far below where a square overflows."""
MAX_EXPANSION = 200
EXPANSION_GRACE_BYTES = 128_000_000


def check_width(columns: int) -> None:
    """Refuse a table with too many columns."""
    if columns > MAX_COLUMNS:
        raise InputError(f"it has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Keep those that you need.")


def check_expansion(packed_bytes: int, unpacked_bytes: int) -> None:
    """Refuse a file that unpacks to far more than any real table does."""
    if unpacked_bytes > max(EXPANSION_GRACE_BYTES, MAX_EXPANSION * packed_bytes):
        raise InputError(
            f"it unpacks to more than {MAX_EXPANSION} times its size, which is the limit. "
            "If it is what you expect, unpack it yourself and load the result."
        )


def check_archive(path: Path) -> None:
    """As `check_expansion`, by the sizes that a zip declares and cannot exceed."""
    with zipfile.ZipFile(path) as archive:
        check_expansion(path.stat().st_size, sum(member.file_size for member in archive.infolist()))


def check_disk(scratch: Path, written_bytes: int) -> None:
    """Refuse a working copy once it has taken half of the disk that was free."""
    if written_bytes > shutil.disk_usage(scratch).free:
        raise InputError(
            f"unpacked, it would take more than half of the free disk under {scratch.parent}. "
            "Free some space, split the file, or set TMPDIR to a folder on a larger disk."
        )
