"""Bringing a server up and down. The caller holds the folder's lock."""

import secrets
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import IO

from graphstore.errors import ServerError
from graphstore.server import failures, jvm, settings
from graphstore.server.folder import DATABASE, Ports, ServerFolder, Status, flush, write_private

START_TIMEOUT_S = 1800


def start(folder: ServerFolder, ports: Ports, memory: settings.Memory) -> Status:
    """Launch the server of a folder on which nothing runs, and wait until it answers."""
    failures.require_room(folder.path)
    extra = folder.extra_configuration.read_text() if folder.extra_configuration.exists() else ""
    write_private(folder.configuration, settings.configuration(ports, memory) + extra)
    write_private(folder.ports_file, f"{ports.bolt} {ports.http}")
    try:
        pid = _launch(folder, memory)
    except BaseException:
        jvm.end_all(folder.path)
        discard_unfinished(folder)
        raise
    write_private(folder.pid_file, str(pid))
    return folder.status_of(pid, ports)


def stop(folder: ServerFolder) -> bool:
    """End the server, and whatever an interrupted command left running on its folder."""
    folder.pid_file.unlink(missing_ok=True)
    return jvm.end_all(folder.path)


def administer(folder: ServerFolder, arguments: list[str], failed: str, **streams: IO[bytes]) -> None:
    """Run neo4j-admin."""
    log = folder.path / "admin.log"
    process = jvm.launch(folder.path, [f"-Xmx{settings.MIN_HEAP_MB}m", jvm.ADMIN, *arguments], log, **streams)
    try:
        if process.wait():
            raise failures.explain(failed, _read(log), f"see {log}.")
    finally:
        process.kill()


def discard_unfinished(folder: ServerFolder) -> None:
    """Remove a database whose creation was cut short: it holds nothing, and Neo4j may refuse it."""
    if _creating(folder).exists():
        remove(*folder.database())
        _creating(folder).unlink()
        flush(folder.path)


def _creating(folder: ServerFolder) -> Path:
    return folder.path / "creating"


def _launch(folder: ServerFolder, memory: settings.Memory) -> int:
    if not any(part.exists() for part in folder.database()):
        _creating(folder).touch(0o600)
    new_password = None if folder.password_file.exists() and folder.database("system")[0].exists() else _reset(folder)
    logged = folder.debug_log.stat().st_size if folder.debug_log.exists() else 0
    arguments = [f"--home-dir={folder.path}", f"--config-dir={folder.configuration.parent}", "--console-mode"]
    process = jvm.launch(folder.path, [f"-Xmx{memory.heap_mb}m", jvm.SERVER, *arguments], folder.console_log)
    Thread(target=process.wait, daemon=True).start()  # Or a stopped server stays a zombie while we live.
    _await_ready(folder, process)
    _require_database(folder, _read(folder.debug_log, logged))
    if new_password:
        new_password.replace(folder.password_file)
    _creating(folder).unlink(missing_ok=True)
    flush(folder.path)
    return process.pid


def _reset(folder: ServerFolder) -> Path:
    """Begin the accounts afresh, and return the file of the new password. The graph is not touched."""
    folder.password_file.unlink(missing_ok=True)
    remove(*folder.database("system"), folder.path / "data" / "dbms")
    file = folder.path / "password.new"
    write_private(file, secrets.token_hex(16))
    flush(file)
    # As an argument the password would show in the process list.
    administer(folder, ["dbms", "set-initial-password", f"@{file.name}"], "Neo4j did not start")
    return file


def _await_ready(folder: ServerFolder, process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + START_TIMEOUT_S
    while " INFO  Started.\n" not in _read(folder.console_log):
        if process.returncode is not None:
            raise failures.explain("Neo4j did not start", _read(folder.console_log), f"see {folder.console_log}.")
        if time.monotonic() > deadline:
            raise ServerError(f"Neo4j did not start in {START_TIMEOUT_S // 60} minutes: see {folder.debug_log}.")
        time.sleep(jvm.POLL_S)


def _require_database(folder: ServerFolder, log: str) -> None:
    # The server reports success even when its one database could not be opened.
    if any("Failed to start" in line and f"[{DATABASE}]" in line for line in log.splitlines()):
        damaged = f"its files are damaged (see {folder.debug_log}). `urbangraph db restore FILE` puts a backup back."
        raise failures.explain("Neo4j cannot open the database", log, damaged)


def _read(log: Path, offset: int = 0) -> str:
    with log.open("rb") as file:
        file.seek(offset)
        return file.read().decode(errors="replace")


def remove(*folders: Path) -> None:
    for folder in folders:
        with suppress(FileNotFoundError):
            shutil.rmtree(folder)
