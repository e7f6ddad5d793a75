"""What the libraries raise over a bad file, in a user's words."""

import csv
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
import pyarrow as pa
from python_calamine import CalamineError

from graphstore.errors import InputError
from graphstore.reading import delimited

_DAMAGE = (
    *(ValueError, OSError, EOFError, RuntimeError, OverflowError, MemoryError, csv.Error, CalamineError),
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, pa.ArrowException, duckdb.Error),
)


def unreadable(name: str, error: Exception) -> InputError:
    """The refusal of a file over which a library failed."""
    if explained := delimited.explain(str(error)):
        return InputError(name + explained)
    cause = (str(error).splitlines() or [type(error).__name__])[0][:200].rstrip(".")
    if isinstance(error, duckdb.OutOfMemoryException | MemoryError) or "No space left" in cause:
        mend = "Split it, or set TMPDIR to a folder on a larger disk."
        return InputError(f"{name}: there is no room to read it ({cause}). {mend}")
    if "Cell limit" in cause:
        return InputError(f"{name}: its sheet spans too many cells ({cause}). Clear what lies outside the table.")
    mend = "Check that it is whole, and in the format that its name says."
    return InputError(f"{name}: it cannot be read ({cause}). {mend}")


@contextmanager
def blamed(name: str, encoding: str) -> Iterator[None]:
    """Put whatever goes wrong while a file is opened down to that file."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except UnicodeError:
        raise InputError(f"{name}: {delimited.NOT_TEXT.format(encoding=encoding)}") from None
    except PermissionError:
        raise InputError(f"{name}: you may not read it. Change its permissions, or close it elsewhere.") from None
    except _DAMAGE as error:
        raise unreadable(name, error) from None
