"""Neo4j Browser, unpacked next to urbangraph's style and guide so that the server serves them together."""

import hashlib
import shutil
from importlib.resources import files
from pathlib import Path
from zipfile import ZipFile

from filelock import FileLock


def install(jar: Path, cache: Path) -> Path:
    """The classpath folder that holds `browser/`."""
    ours = {name: (files("cypher") / "browser" / name).read_bytes() for name in ("style.grass", "guide.html")}
    # A folder per content, since servers of several urbangraph versions may share the cache.
    folder = cache / f"browser-{hashlib.sha256(b''.join([jar.name.encode(), *ours.values()])).hexdigest()[:12]}"
    with FileLock(cache / "browser.lock"):
        if not folder.exists():
            _unpack(jar, ours, cache / "browser-partial").rename(folder)
    return folder


def _unpack(jar: Path, ours: dict[str, bytes], folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    with ZipFile(jar) as archive:
        archive.extractall(folder)
    (folder / "browser" / "urbangraph").mkdir()
    for name, content in ours.items():
        (folder / "browser" / "urbangraph" / name).write_bytes(content)
    return folder
