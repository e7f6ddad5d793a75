"""The files that a user asks for: checked before the work, and there only once they are whole."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from graphstore.errors import InputError

OWNER_ONLY = 0o600


def checked_target(out: str | Path, suffixes: tuple[str, ...]) -> Path:
    out = Path(out).expanduser()
    if out.suffix.lower() not in suffixes:
        raise InputError(f"The file's name must end in {' or '.join(suffixes)}, unlike {out.name!r}.")
    if out.is_dir():
        raise InputError(f"{out} is a folder. Name a file.")
    if not out.parent.is_dir():
        raise InputError(f"The folder {out.parent} does not exist. Make it, or name another file.")
    return out


@contextmanager
def drafting(out: Path, *, private: bool) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `out` if the block ends normally."""
    try:
        with TemporaryDirectory(prefix=".urbangraph-", dir=out.parent) as folder:
            yield (draft := Path(folder) / f"draft{out.suffix.lower()}")
            if private:
                draft.chmod(OWNER_ONLY)
            draft.replace(out)
    except OSError as error:
        raise InputError(f"{out} cannot be written: {error.strerror or error}. Name another file.") from None
