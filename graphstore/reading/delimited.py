"""Text tables. The header is the line near the top that names the most of our fields."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from graphstore.errors import InputError
from graphstore.reading import files, limits
from graphstore.reading.headers import Fields, match, missing
from graphstore.reading.options import ReadOptions
from graphstore.reading.scans import Scan, literal, path_literal

DELIMITERS = ",;\t|"
HEADER_SEARCH_ROWS = 30
HEAD_BYTES = 1 << 16
NOT_TEXT = (
    "it is not {encoding} text. Give its encoding: Excel on Windows saves --encoding cp1252, "
    "and its Unicode text is --encoding utf-16."
)
_TOO_LONG = f"a row is longer than the limit of {limits.MAX_ROW_BYTES:,} bytes. Look for a stray quote."
# Numbers that can be read in one way only: not like 1,234 or 1.234.
_PLAINLY_DECIMAL = re.compile(
    r"\s*-?(?:\d+[.,](?:\d\d?|\d{4,})|(?:0|\d{4,}|\d+(?:[.,]\d{3})+)[.,]\d\d?|0[.,]\d+)\s*%?\s*"
)


@dataclass(frozen=True)
class _Header:
    delimiter: str
    index: int
    rows: list[list[str]]

    @property
    def names(self) -> list[str]:
        return [name.strip() for name in self.rows[self.index]]


def scan_delimited(path: Path, fields: Fields, options: ReadOptions, scratch: Path) -> Scan:
    """A text table. Every column is text, so that no id loses a digit."""
    if codecs.lookup(options.encoding).name not in ("utf-8", "utf-8-sig") or _is_untidy(path):
        path = files.write_copy(_tidied(path, options.encoding), scratch / "tidied.csv")
    header = _find_header(_head(path), fields, options)
    _check_last_row(path)
    limits.check_width(len(header.names))
    columns = ", ".join(f"c{i}: 'VARCHAR'" for i in range(len(header.names)))
    rows = (
        f"read_csv({path_literal(path)}, auto_detect = false, header = false, skip = {header.index + 1}, "
        f"delim = {literal(header.delimiter)}, quote = '\"', escape = '\"', columns = {{{columns}}}, "
        f"compression = 'none', hive_partitioning = false, max_line_size = {limits.MAX_ROW_BYTES}, "
        f"buffer_size = {2 * limits.MAX_ROW_BYTES})"
    )
    return Scan(rows, header.names, options.decimal or _decimal_mark(header), partial(_row_number, path, header))


def _is_untidy(path: Path) -> bool:
    """Whether either end of the file has what DuckDB refuses: two kinds of line end, or a line of spaces."""
    with path.open("rb") as file:
        ends = file.read(HEAD_BYTES) + _tail(path, HEAD_BYTES).lstrip(b"\n")
    return 0 < ends.count(b"\r\n") < ends.count(b"\n") or bool(re.search(rb"\n +(?:\r|\n|$)", ends))


def _tidied(path: Path, encoding: str) -> Iterator[bytes]:
    with path.open(encoding=encoding) as text:
        while lines := text.read(files.CHUNK_BYTES) + text.readline(limits.MAX_ROW_BYTES):
            yield re.sub(r"(?m)^ +$", "", lines).encode()


def _tail(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - size))
        return file.read()


def _check_last_row(path: Path) -> None:
    """DuckDB drops a last row that outgrows its buffer without a word."""
    tail = _tail(path, limits.MAX_ROW_BYTES + HEAD_BYTES).rstrip(b"\r\n")
    if len(tail) - max(tail.rfind(b"\n"), tail.rfind(b"\r")) > limits.MAX_ROW_BYTES:
        raise InputError(_TOO_LONG)


def _head(path: Path) -> str:
    with path.open(encoding="utf-8-sig", newline="") as text:
        head = text.read(HEAD_BYTES) + (rest := text.readline(limits.MAX_ROW_BYTES))
    if "\0" in head:
        raise InputError(NOT_TEXT.format(encoding="plain"))
    if len(rest) == limits.MAX_ROW_BYTES:
        raise InputError(_TOO_LONG)
    if not head.strip():
        raise InputError("it is empty. Check that it was saved or downloaded whole.")
    return head


def _records(lines: Iterator[str], delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.MAX_ROW_BYTES))
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _find_header(head: str, fields: Fields, options: ReadOptions) -> _Header:
    def merit(header: _Header) -> tuple[int, int, int]:
        found = match(header.names[: limits.MAX_COLUMNS], fields, options)
        return -len(missing(found, fields)), len(found), sum(map(bool, header.names))

    readings = {mark: list(islice(_records(io.StringIO(head, newline=""), mark), 1000)) for mark in DELIMITERS}
    candidates = (
        _Header(delimiter, index, rows)
        for delimiter, rows in readings.items()
        for index in range(min(len(rows), HEADER_SEARCH_ROWS))
    )
    header = max(candidates, key=merit)
    try:
        list(islice(_records(io.StringIO(head, newline=""), header.delimiter, strict=True), header.index))
    except csv.Error:
        # DuckDB would skip everything up to the next quote.
        raise InputError("a line above its header has a misplaced quote. Remove that line.") from None
    return header


def _decimal_mark(header: _Header) -> str | None:
    numbers = (cell for row in header.rows[header.index + 1 :] for cell in row if _PLAINLY_DECIMAL.fullmatch(cell))
    marks = {re.findall("[.,]", number)[-1] for number in numbers}
    if len(marks) == 1:
        return marks.pop()
    return None if header.delimiter == ";" else "."


def _row_number(path: Path, header: _Header, scanned: int) -> int:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as text:
        below = islice(enumerate(_records(text, header.delimiter), start=1), header.index + 1, None)
        numbers = (number for number, row in below if row or len(header.names) == 1)
        return next(islice(numbers, scanned - 1, None), scanned)


def explain(message: str) -> str | None:
    """DuckDB's complaint about a text table in a user's words, to follow the file's name."""
    where = f", row {line[1]}: " if (line := re.search(r"CSV Error on Line: (\d+)", message)) else ": "
    if width := re.search(r"Expected Number of Columns: (\d+) Found: (\d+)", message):
        return (
            f"{where}it has {'fewer' if int(width[2]) < int(width[1]) else 'more'} cells than the header's {width[1]}. "
            "Quote text that holds the delimiter, remove notes below the table, and check that the file is whole."
        )
    causes = {
        "Invalid unicode": NOT_TEXT.format(encoding="utf-8"),
        "Maximum line size": _TOO_LONG,
        "Parallel CSV Reader": _TOO_LONG,
        "unterminated quote": 'a quoted cell is not closed. Close it, and double each " inside it.',
        "state machine": "its lines end in mixed ways, or a quote is misplaced. Save it again as CSV.",
    }
    return next((where + cause for sign, cause in causes.items() if sign in message), None)
