"""The user's own Neo4j server, which starts on first need and stays up until it is stopped."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path

from graphstore.errors import MissingDataError
from graphstore.progress import progress, say
from graphstore.server import backups, settings, startup
from graphstore.server.failures import explaining_files
from graphstore.server.folder import Address, ServerFolder, Status

__all__ = ["Address", "LocalServer", "Status"]


class LocalServer:
    """The server whose files are in the folder `neo4j` of `home`."""

    def __init__(self, home: Path | None = None) -> None:
        chosen = home or os.environ.get("URBANGRAPH_HOME") or user_data_path("urbangraph")
        self.home = Path(chosen).expanduser().resolve()
        self._folder = ServerFolder(self.home / "neo4j")

    def status(self) -> Status | None:
        """The running server, if there is one."""
        with explaining_files():
            return self._folder.status()

    def start(self) -> Address:
        """Start the server unless it is running. Wait for a restore under way, or clear up after a killed one."""
        if (status := self.status()) and not backups.on_trial(self._folder):
            return status.address
        with self._locked():
            return self._start().address

    def stop(self) -> bool:
        """Stop the server, and tell whether it was running."""
        if not self._folder.path.exists():
            return False
        with self._locked():
            backups.discard_trial(self._folder)
            return self._stop()

    def backup(self, file: Path | str) -> None:
        """Write the whole database to a new file. The server is down meanwhile."""
        if not self._folder.path.exists():
            raise MissingDataError(f"There is no database in {self.home} yet. Load some data, or set URBANGRAPH_HOME.")
        with self._locked(), self._resuming(), backups.creating(Path(file).expanduser()) as stream:
            self._start()  # Only a start recovers a database whose server was killed.
            self._stop()
            with progress("Writing the backup"):
                backups.dump(self._folder, stream)

    def restore(self, file: Path | str, check: Callable[[Address], object]) -> None:
        """Replace the database by a backup. First `check` gets a scratch server that holds it, and raises to refuse."""
        with self._locked(), self._resuming(), backups.trial(self._folder, Path(file).expanduser(), check) as scratch:
            self._stop()
            backups.commit(self._folder, scratch)

    def _start(self) -> Status:
        backups.discard_trial(self._folder)
        if status := self._folder.status():
            return status
        self._stop()
        ports = settings.choose_ports(self._folder.ports())
        memory = settings.choose_memory(settings.machine_memory_mb())
        say("Starting Neo4j.")
        return startup.start(self._folder, ports, memory)

    def _stop(self) -> bool:
        """Leave nothing running, and nothing half done by a command that was killed."""
        was_running = startup.stop(self._folder)
        startup.discard_unfinished(self._folder)
        backups.finish(self._folder)
        return was_running

    @contextmanager
    def _resuming(self) -> Iterator[None]:
        """Leave the server running or stopped, as it was found."""
        was_running = self._folder.status()
        try:
            yield
        finally:
            if was_running:
                self._start()
            else:
                self._stop()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock

        with explaining_files():
            self.home.mkdir(0o700, parents=True, exist_ok=True)
            self._folder.path.mkdir(0o700, exist_ok=True)
            self._folder.path.chmod(0o700)
            with FileLock(self._folder.path / "lock", mode=0o600):
                yield
