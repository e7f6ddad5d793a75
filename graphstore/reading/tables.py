"""The one table reader: any source becomes lazy rows in DuckDB, under our field names."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pandas as pd
import pyarrow as pa

from graphstore.errors import InputError
from graphstore.ledger import Ledger
from graphstore.reading import faults, files, headers
from graphstore.reading.files import Source
from graphstore.reading.formats import scan_file
from graphstore.reading.headers import Fields
from graphstore.reading.options import ReadOptions
from graphstore.reading.scans import Scan, literal, scan_frame

Connection = duckdb.DuckDBPyConnection

# A stream of Arrow batches passes DuckDB's errors on as OSError.
_OVER_ROWS = (
    *(duckdb.InvalidInputException, duckdb.DataError, duckdb.OperationalError, duckdb.NotSupportedError),
    *(OSError, MemoryError),
)


@dataclass(frozen=True)
class _Check:
    field: str
    condition: str
    complaint: str


class Table:
    """One source. Queries select from `view`, with the expressions of `values` and `times`."""

    def __init__(self, name: str, scan: Scan, positions: dict[str, int], connection: Connection) -> None:
        self.name, self.scan, self.positions, self.connection = name, scan, positions, connection
        self.notes = [f"{name}: {scan.note}"] if scan.note else []
        self.matched: set[str] = set()
        self._types = [kind.id for kind in connection.sql(f"FROM {scan.rows}").types]
        self._checks: list[_Check] = []
        # Files joined end to end repeat their header.
        repeats = [f"c{i}::VARCHAR = {literal(scan.headers[i])}" for i in positions.values()]
        is_text = all(self._types[i] == "varchar" for i in positions.values())
        self._is_data = "true"
        if is_text and len(repeats) > 1:
            self.leave_out(" AND ".join(repeats))

    @property
    def view(self) -> str:
        """The lazy rows, as SQL to follow FROM."""
        return f"(FROM {self.scan.rows} WHERE {self._is_data})"

    def leave_out(self, condition: str) -> None:
        """Take the rows where `condition` holds out of the view."""
        self._is_data += f" AND ({condition}) IS NOT TRUE"

    def __contains__(self, field: str) -> bool:
        return field in self.positions

    def column(self, field: str) -> str:
        """The field's column, as SQL."""
        return f"c{self.positions[field]}" if field in self else "NULL::VARCHAR"

    def type(self, field: str) -> str:
        """DuckDB's name for the type of the field's column, in lower case."""
        return self._types[self.positions[field]] if field in self else "varchar"

    def header(self, field: str) -> str:
        return self.scan.headers[self.positions[field]]

    def unused(self) -> dict[int, str]:
        """The headers that hold none of our fields, by position."""
        used = set(self.positions.values())
        return {i: name for i, name in enumerate(self.scan.headers[: self.scan.width]) if name and i not in used}

    def note_unused(self) -> None:
        """Name the columns that are not read, since one of them may hold a field under a header that we do not know."""
        if unused := sorted(self.unused().values()):
            self.notes.append(f"Columns not read: {', '.join(unused[:12])}{', …' * (len(unused) > 12)}.")

    def adopt(self, position: int) -> str:
        """Make a field of an unused column, and return the field's name."""
        self.positions[f"#{position}"] = position
        return f"#{position}"

    def failure(self, field: str, condition: str, complaint: str) -> str:
        """SQL that refuses the file if it is reached. The message shows the first row where `condition` holds."""
        self._checks.append(_Check(field, condition, complaint))
        return f"error('check {len(self._checks) - 1} failed')"

    def require(self, field: str, expression: str, unless: str, complaint: str) -> str:
        """`expression`, which refuses the file at a row where `unless` holds."""
        return f"CASE WHEN {unless} THEN {self.failure(field, unless, complaint)} ELSE {expression} END"

    def arrow(self, /, **expressions: str) -> pa.Table:
        """Every row, in memory and in the source's order."""
        selected = ", ".join(f"{expression} AS c_{i}" for i, expression in enumerate(expressions.values()))
        with self.explained():
            rows = self.connection.sql(f"SELECT {selected} FROM {self.view}").to_arrow_table()
        return rows.rename_columns(list(expressions))

    def fetch(self, statement: str) -> list[tuple[Any, ...]]:
        with self.explained():
            return self.connection.execute(statement).fetchall()

    def refusal_of(self, field: str, cell: str | bytes, complaint: str) -> InputError:
        """The error for the first row whose field holds `cell`."""
        value = literal(cell) if isinstance(cell, str) else f"unhex('{cell.hex()}')"
        return self.refusal(field, f"{self.column(field)} = {value}", complaint)

    def refusal(self, field: str, condition: str, complaint: str) -> InputError:
        """The error for the first row where `condition` holds. `complaint` follows the cell's value."""
        found = self.fetch(
            f"SELECT n, {self.column(field)}::VARCHAR FROM (SELECT row_number() OVER () AS n, * FROM {self.scan.rows}) "
            f"WHERE CASE WHEN {self._is_data} THEN {condition} END LIMIT 1"
        )
        if not found:
            return InputError(f"{self.name}: a cell in column {self.header(field)!r} {complaint}")
        [(scanned, cell)] = found
        shown = "an empty cell" if cell is None else repr(cell if len(cell) <= 60 else cell[:60] + "…")
        where = f"{self.name}, row {self.scan.row_number(scanned)}"
        return InputError(f"{where}: {shown} in column {self.header(field)!r} {complaint}")

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn what DuckDB raises over these rows into a message with the file, the row, the cause and the mend."""
        try:
            yield
        except _OVER_ROWS as error:
            if failed := re.match(r"Invalid Input Error: check (\d+) failed", str(error)):
                check = self._checks[int(failed[1])]
                raise self.refusal(check.field, check.condition, check.complaint) from None
            raise faults.unreadable(self.name, error) from None


@contextmanager
def connect(memory_limit: str | None = None, threads: int | None = None) -> Iterator[Connection]:
    """A DuckDB that spills into a private temporary folder and fetches nothing."""
    settings: dict[str, Any] = {"memory_limit": memory_limit, "threads": threads}
    settings |= {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    with (
        TemporaryDirectory(prefix="urbangraph-") as spill,
        duckdb.connect(config={"temp_directory": spill} | {k: v for k, v in settings.items() if v is not None}) as db,
    ):
        db.execute("SET enable_progress_bar = false; SET enable_geoparquet_conversion = false")
        db.execute("SET python_enable_replacements = false; SET enable_external_file_cache = false")
        # It would lift the slow readings of odd cells out of their CASE, and run them on every cell.
        db.execute("SET disabled_optimizers = 'common_subexpressions'")
        yield db


@contextmanager
def open_table(
    source: Path | pd.DataFrame, fields: Fields, options: ReadOptions, connection: Connection
) -> Iterator[Table]:
    """One file or DataFrame, readable until the block ends."""
    headers.check_fields(fields, options)
    name = "DataFrame" if isinstance(source, pd.DataFrame) else str(source)
    with TemporaryDirectory(prefix="urbangraph-") as scratch:
        with faults.blamed(name, options.encoding):
            if isinstance(source, pd.DataFrame):
                scan = scan_frame(source, connection)
            else:
                scan = scan_file(source, fields, options, connection, Path(scratch))
            table = Table(name, scan, headers.assign(scan.headers, fields, options, scan.note), connection)
        wanted = {field: headers.plain(header) for field, header in options.column.items() if field in table}
        table.matched = {field for field, header in wanted.items() if headers.plain(table.header(field)) == header}
        yield table


def read_tables(
    sources: Sequence[Source],
    fields: Fields,
    options: ReadOptions,
    ledger: Ledger,
    connection: Connection | None = None,
) -> Iterator[Table]:
    """Each file of a load in turn. A table is readable until the next one is asked for."""
    matched: set[str] = set()
    seen: set[str] = set()
    with ExitStack() as stack:
        connection = connection or stack.enter_context(connect())
        for source in files.expand(sources):
            with open_table(source, fields, options, connection) as table:
                ledger.files.append(table.name)
                yield table
            matched |= table.matched
            seen.update(table.scan.headers)
            for note in table.notes:
                ledger.note(note)
    headers.check_columns(options, matched, seen)
