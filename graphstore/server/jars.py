"""Neo4j's jars: pinned by checksum, and downloaded once per user."""

import hashlib
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from graphstore.errors import ServerError
from graphstore.progress import progress, say

PARALLEL_DOWNLOADS = 8
DOWNLOAD_TIMEOUT_S = 60


@dataclass(frozen=True)
class Jar:
    """A line of jars.txt."""

    sha256: str
    group: str
    artifact: str
    version: str
    classifier: str = ""

    @property
    def name(self) -> str:
        return "-".join(filter(None, (self.group, self.artifact, self.version, self.classifier))) + ".jar"

    def matches(self, file: Path) -> bool:
        return file.exists() and hashlib.sha256(file.read_bytes()).hexdigest() == self.sha256


def pinned() -> list[Jar]:
    """Every jar, in classpath order: Neo4j itself first, the Browser last."""
    lines = Path(__file__).with_name("jars.txt").read_text().splitlines()
    return [Jar(sha256, *coordinates.split(":")) for sha256, coordinates in map(str.split, lines)]


def cache() -> Path:
    """The folder of all that is the same for every database of this user."""
    return user_cache_path("urbangraph") / f"neo4j-{pinned()[0].version}"


def fetch(jars: list[Jar], folder: Path) -> list[Path]:
    """The files of `jars` in `folder`, after downloading those that are missing or damaged."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "download.lock"):
        if missing := [jar for jar in jars if not jar.matches(folder / jar.name)]:
            _download_all(missing, folder)
    return [folder / jar.name for jar in jars]


def _download_all(jars: list[Jar], folder: Path) -> None:
    say(f"Downloading {len(jars)} of Neo4j's files to {folder}.")
    # jgo trusts any file that is already there, including one that an interrupted download left.
    shutil.rmtree(folder / "partial", ignore_errors=True)
    with ThreadPoolExecutor(PARALLEL_DOWNLOADS) as pool, progress("Downloading Neo4j", len(jars)) as advance:
        for _ in pool.map(lambda jar: _download(jar, folder), jars):
            advance(1)
    shutil.rmtree(folder / "partial")


def _download(jar: Jar, folder: Path) -> None:
    from jgo.maven import MavenContext
    from requests import RequestException

    context = MavenContext(repo_cache=folder / "partial", timeout=DOWNLOAD_TIMEOUT_S)
    try:
        file = context.project(jar.group, jar.artifact).at_version(jar.version).artifact(jar.classifier).resolve()
    except (RequestException, RuntimeError) as error:
        raise ServerError(
            f"Could not download {jar.name} ({type(error).__name__}). Check the network or HTTPS_PROXY and repeat "
            "the command, which keeps the files it has, or set NEO4J_URI to use another server."
        ) from error
    if not jar.matches(file):
        raise ServerError(
            f"The download of {jar.name} does not have its pinned checksum, so it is not used. "
            "Repeat the command; if this recurs, something on the network is altering downloads."
        )
    file.replace(folder / jar.name)
