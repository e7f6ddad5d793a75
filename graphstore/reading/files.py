"""From what a user names to plain files: folders, globs and compression."""

import bz2
import glob
import gzip
import lzma
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path, PurePath
from typing import Any, BinaryIO, TypeAlias

import pandas as pd
import pyarrow as pa

from graphstore.errors import InputError
from graphstore.reading import limits

Source: TypeAlias = str | Path | pd.DataFrame

DELIMITED = (".csv", ".tsv", ".txt")
PARQUET = (".parquet", ".pq")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
POLYGONS = (".geojson", ".gpkg", ".shp", ".fgb")
SUFFIXES = (*DELIMITED, *PARQUET, *WORKBOOKS, *POLYGONS, ".json", ".zip")
CHUNK_BYTES = 1 << 20

_DECOMPRESSORS: dict[str, Callable[[BinaryIO], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": partial(pa.input_stream, compression="zstd"),
}


def format_of(path: PurePath) -> str:
    """The suffix that names a file's format, under any compression."""
    return (path.with_suffix("") if path.suffix.lower() in _DECOMPRESSORS else path).suffix.lower()


def expand(sources: Sequence[Source], suffixes: Sequence[str] = ()) -> list[Path | pd.DataFrame]:
    """Every file that the sources name, once. A folder gives its tables, and its files with one of `suffixes`."""
    if not sources:
        raise InputError("There is nothing to load. Give a file, a folder, a glob or a DataFrame.")
    found: dict[object, Path | pd.DataFrame] = {}
    for source in sources:
        if isinstance(source, pd.DataFrame):
            found[id(source)] = source
        elif isinstance(source, str | Path):
            found |= {path.resolve(): path for path in _named_by(source, (*SUFFIXES, *suffixes))}
        else:
            raise InputError(f"A {type(source).__name__} cannot be loaded. Give paths or DataFrames, one by one.")
    return list(found.values())


def _named_by(source: str | Path, suffixes: Sequence[str]) -> list[Path]:
    try:
        path = Path(source).expanduser()
        matches = [path] if path.exists() else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"{source} cannot be opened: {error}.") from None
    if not matches or source == "":
        raise InputError(f"There is no file or folder {str(source)!r}. Check the path.")
    files = [file for match in matches for file in (_inside(match, suffixes) if match.is_dir() else [match])]
    if not files:
        raise InputError(f"The folder {source} holds no table. Tables end in {', '.join(suffixes)}.")
    return files


def _inside(folder: Path, suffixes: Sequence[str]) -> list[Path]:
    return [
        path for path in sorted(folder.rglob("*")) if path.is_file() and _is_data(path.relative_to(folder), suffixes)
    ]


def _is_data(path: PurePath, suffixes: Sequence[str]) -> bool:
    hidden = any(part.startswith((".", "_", "~$")) for part in path.parts)
    companion = path.name.lower().startswith("readme") or path.stem.endswith(("-Column-Metadata", "-Table-Notes"))
    return (format_of(path) or ".csv" * (path.suffix in _DECOMPRESSORS)) in suffixes and not hidden and not companion


def unpack(path: Path, scratch: Path) -> Path:
    """The file itself, or its content in `scratch` if it is compressed.

    DuckDB reads compressed files too, but on one core, and it takes one that is cut short for a whole one.
    """
    suffix = path.suffix.lower()
    if suffix == ".zip":
        return _unzip(path, scratch)
    if suffix not in _DECOMPRESSORS:
        return path
    return write_copy(_decompressed(path), scratch / f"content{format_of(path)}")


def _decompressed(path: Path) -> Iterator[bytes]:
    with path.open("rb") as packed, _DECOMPRESSORS[path.suffix.lower()](packed) as stream:
        for count, chunk in enumerate(iter(partial(stream.read, CHUNK_BYTES), b"")):
            limits.check_expansion(packed.tell(), count * CHUNK_BYTES + len(chunk))
            yield chunk


def _unzip(path: Path, scratch: Path) -> Path:
    with zipfile.ZipFile(path) as archive:
        tables = [PurePath(name) for name in archive.namelist() if _is_data(PurePath(name), SUFFIXES)]
        if len(tables) != 1:
            raise InputError(f"it holds {len(tables)} tables, not one. Unzip it and load the files that you need.")
        limits.check_archive(path)
        for name in archive.namelist():
            if name and PurePath(name).parent / PurePath(name).stem == tables[0].with_suffix("") and name[-1] != "/":
                with archive.open(name) as stream:
                    target = scratch / f"member{PurePath(name).suffix.lower()}"
                    write_copy(iter(partial(stream.read, CHUNK_BYTES), b""), target)
    return scratch / f"member{tables[0].suffix.lower()}"


def write_copy(chunks: Iterable[bytes], target: Path) -> Path:
    """Write a working copy, if the disk has room for it."""
    with target.open("wb") as copy:
        for chunk in chunks:
            copy.write(chunk)
            limits.check_disk(target.parent, copy.tell())
    return target
