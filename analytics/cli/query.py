"""`urbangraph query`."""

import csv
import json
import math
import sys
from enum import StrEnum
from typing import Annotated, Any

import typer

import graphstore
from analytics.cli.options import assignments
from analytics.text import inert, printable
from graphstore.library import library

MAX_CELL_WIDTH = 80


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


def query(
    text: Annotated[str | None, typer.Argument(metavar="[NAME|CYPHER]", help="Without it, list the library.")] = None,
    param: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="A parameter. For your own Cypher it is JSON if it can be, else text."),
    ] = None,
    city: Annotated[str | None, typer.Option(metavar="NAME", help="Short for --param city=NAME.")] = None,
    format: Annotated[Format, typer.Option(help="How to print the rows.")] = Format.table,
    write: Annotated[bool, typer.Option("--write", help="Allow the statement to write.")] = False,
) -> None:
    """Run a query of the library, or your own Cypher. Read-only unless told otherwise."""
    if text is None:
        for named in library().values():
            print(f"{named.name}  {named.usage}\n    {named.summary}")
        return
    given: dict[str, Any] = assignments("param", param or [])
    if text not in library():
        given = {name: _typed(value) for name, value in given.items()}
    with graphstore.connect() as store:
        columns, rows = store.ask(text, given | ({"city": city} if city else {}), write=write)
    rows = _plain(rows)
    if format is Format.json:
        print(json.dumps(rows, ensure_ascii=False))
    elif format is Format.csv:
        lines = [columns, *([_cell(row[column]) for column in columns] for row in rows)]
        csv.writer(sys.stdout, lineterminator="\n").writerows([inert(cell) for cell in line] for line in lines)
    else:
        _print_table(columns, rows)


def _typed(text: str) -> Any:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return text
    return text if isinstance(value, int) and abs(value) >= 2**63 else value


def _plain(value: Any) -> Any:
    """As JSON can hold it."""
    if isinstance(value, dict):
        return {name: _plain(entry) for name, entry in value.items()}
    if isinstance(value, list | tuple) and not hasattr(value, "iso_format"):
        return [_plain(entry) for entry in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, bytes | bytearray):
        return value.hex()
    return value if value is None or isinstance(value, str | int) else str(value)


def _cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def _print_table(columns: list[str], rows: list[dict[str, Any]]) -> None:
    def shown(value: Any) -> str:
        text = "" if value is None else f"{value:.6g}" if isinstance(value, float) else printable(str(_cell(value)))
        return text if len(text) <= MAX_CELL_WIDTH else text[: MAX_CELL_WIDTH - 1] + "…"

    lines = [columns, *([shown(row[column]) for column in columns] for row in rows)]
    widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())
