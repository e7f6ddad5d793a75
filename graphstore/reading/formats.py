"""Which reader a file gets. Workbooks and Census API answers pass through a text table, and share its rules."""

import csv
import json
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import duckdb
import python_calamine

from graphstore.errors import InputError, nearest_name
from graphstore.reading import files, limits
from graphstore.reading.delimited import scan_delimited
from graphstore.reading.headers import Fields
from graphstore.reading.options import ReadOptions
from graphstore.reading.polygons import scan_polygons
from graphstore.reading.scans import Scan, scan_parquet


def scan_file(
    path: Path, fields: Fields, options: ReadOptions, connection: duckdb.DuckDBPyConnection, scratch: Path
) -> Scan:
    """The rows of one file, by the format that its name gives."""
    if not path.is_file():
        raise InputError("it is not a regular file. Save the table to a file and load that.")
    path = files.unpack(path, scratch)
    suffix = path.suffix.lower()
    if suffix in files.PARQUET:
        return scan_parquet(path, connection)
    if suffix in files.WORKBOOKS:
        return _scan_workbook(path, fields, options, scratch)
    if suffix == ".json" and _is_a_list(path):
        return _scan_cells(_census_rows(path, options), fields, options, scratch)
    if suffix in (*files.POLYGONS, ".json"):
        return scan_polygons(path, options, connection)
    return scan_delimited(path, fields, options, scratch)


def _scan_workbook(path: Path, fields: Fields, options: ReadOptions, scratch: Path) -> Scan:
    if zipfile.is_zipfile(path):
        limits.check_archive(path)
    with python_calamine.CalamineWorkbook.from_path(path) as book:
        names = book.sheet_names
        name = options.sheet or names[0]
        if name not in names:
            raise InputError(f"it has no sheet {name!r}. {nearest_name(name, names)}")
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    limits.check_width(sheet.width)
    scan = _scan_cells(sheet.to_python(skip_empty_area=False), fields, options, scratch)
    passed_over = len(names) > 1 and not options.sheet
    return replace(scan, note=f"Only its first sheet, {name!r}, was read; --sheet chooses another." * passed_over)


def _is_a_list(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(1024).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"[")


def _census_rows(path: Path, options: ReadOptions) -> list[list[object]]:
    rows = json.loads(path.read_text(options.encoding).lstrip("\ufeff"))
    if not all(isinstance(row, list) for row in rows):
        raise InputError("it is neither GeoJSON nor a list of rows as the Census API gives. Save the table as CSV.")
    return rows


def _scan_cells(rows: Iterable[Sequence[object]], fields: Fields, options: ReadOptions, scratch: Path) -> Scan:
    path = scratch / "cells.csv"
    if options.decimal == ",":
        rows = ([str(cell).replace(".", ",") if isinstance(cell, float) else cell for cell in row] for row in rows)
    with path.open("w", encoding="utf-8", newline="") as text:
        csv.writer(text).writerows(rows)
    written = options.model_copy(update={"encoding": "utf-8", "decimal": options.decimal or "."})
    return scan_delimited(path, fields, written, scratch)
