"""Backups are Neo4j's own dumps. The caller holds the folder's lock."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from graphstore.errors import InputError, ServerError
from graphstore.server import failures, settings, startup
from graphstore.server.folder import DATABASE, Address, ServerFolder, flush, write_private

CODECS = {b"DZV1": "zstd", b"DGV1": "gzip"}
CHUNK_BYTES = 2**22
TRIAL_PAGE_CACHE_MB = 64


@contextmanager
def creating(file: Path) -> Iterator[IO[bytes]]:
    """A stream that becomes `file`, for its owner's eyes only, once it is whole."""
    if file.exists():
        raise InputError(f"{file} exists already, and a backup never overwrites. Choose another name.")
    if not file.parent.is_dir():
        raise InputError(f"There is no folder {file.parent}. Create it, or choose another place for the backup.")
    partial = file.with_name(f".{file.name}.partial")
    partial.unlink(missing_ok=True)
    try:
        with os.fdopen(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as stream:
            yield stream
        _require_whole(partial)
        flush(partial)
        partial.rename(file)
        flush(file.parent)
    finally:
        partial.unlink(missing_ok=True)


def dump(folder: ServerFolder, stream: IO[bytes]) -> None:
    """Write out the database of a server that was stopped cleanly."""
    startup.administer(folder, ["database", "dump", DATABASE, "--to-stdout"], "The backup failed", stdout=stream)


def _require_whole(file: Path) -> None:
    # neo4j-admin reports no error when its standard output cannot be written.
    try:
        sum(_unpacked_sizes(file))
    except InputError as error:
        raise ServerError(f"The backup could not be written whole. Free some space in {file.parent}.") from error


def _unpacked_sizes(file: Path) -> Iterator[int]:
    """Read a dump through to its checksum, which neo4j-admin stops short of."""
    import pyarrow as pa

    with file.open("rb") as stream:
        if not (codec := CODECS.get(stream.read(4))) or not stream.peek():
            raise InputError(f"{file} is not a backup. Give a file that `urbangraph db backup` wrote.")
        try:
            unpacked = pa.CompressedInputStream(stream, codec)
            while chunk := unpacked.read(CHUNK_BYTES):
                yield len(chunk)
        except OSError as error:
            raise InputError(f"{file} is damaged or cut short, so nothing was changed. Use another copy.") from error


def require_restorable(file: Path, spare_bytes: int) -> None:
    """Refuse a file that is no whole dump, or that would fill the disk."""
    if not file.is_file():
        raise InputError(f"There is no file {file}. Give one that `urbangraph db backup` wrote.")
    for size in _unpacked_sizes(file):
        if (spare_bytes := spare_bytes - size) < 0:
            raise ServerError(f"The disk has no room for {file} beside the current database. {failures.MAKE_ROOM}")


@contextmanager
def trial(folder: ServerFolder, file: Path, check: Callable[[Address], object]) -> Iterator[ServerFolder]:
    """A scratch folder with the backup in it, after a server has opened it there and `check` has accepted it."""
    discard_trial(folder)
    require_restorable(file, failures.spare_bytes(folder.path))
    memory = settings.choose_memory(settings.machine_memory_mb())._replace(page_cache_mb=TRIAL_PAGE_CACHE_MB)
    scratch = _scratch(folder)
    try:
        scratch.path.mkdir(0o700)
        write_private(scratch.configuration, "")
        check(_open(scratch, file, memory))
        startup.stop(scratch)
        yield scratch
    finally:
        discard_trial(folder)


def _open(scratch: ServerFolder, file: Path, memory: settings.Memory) -> Address:
    try:
        with file.open("rb") as stream:
            startup.administer(scratch, ["database", "load", DATABASE, "--from-stdin"], "Not loaded", stdin=stream)
        return startup.start(scratch, settings.free_ports(), memory).address
    except ServerError as error:
        logs = "".join(log.read_text(errors="replace") for log in scratch.path.rglob("*.log"))
        unreadable = "it is damaged or comes from a newer Neo4j. Use another backup, or upgrade urbangraph."
        raise failures.explain(f"{file} was not restored", logs, unreadable) from error


def on_trial(folder: ServerFolder) -> bool:
    return _scratch(folder).path.exists()


def discard_trial(folder: ServerFolder) -> None:
    startup.stop(_scratch(folder))
    startup.remove(_scratch(folder).path)


def commit(folder: ServerFolder, scratch: ServerFolder) -> None:
    """Make the tried backup the database of a stopped server.

    Before this one rename the old database is whole. After it `finish` can always be repeated.
    """
    scratch.path.rename(_accepted(folder).path)
    flush(folder.path)
    finish(folder)


def finish(folder: ServerFolder) -> None:
    """Move an accepted backup into place, if there is one."""
    for new, current in zip(_accepted(folder).database(), folder.database(), strict=True):
        if new.exists():
            startup.remove(current)
            current.parent.mkdir(0o700, parents=True, exist_ok=True)
            new.rename(current)
            flush(current.parent)
    startup.remove(_accepted(folder).path)


def _scratch(folder: ServerFolder) -> ServerFolder:
    return ServerFolder(folder.path / "restoring")


def _accepted(folder: ServerFolder) -> ServerFolder:
    return ServerFolder(folder.path / "restored")
