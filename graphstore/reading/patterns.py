"""Aggregated visits, in any layout, become flows. Files stream through DuckDB, and what is kept of them is on disk."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphstore.errors import InputError
from graphstore.ledger import Ledger
from graphstore.reading import locations, pattern_checks, pattern_rows, periods, places, records
from graphstore.reading.files import Source
from graphstore.reading.options import ReadOptions
from graphstore.reading.pattern_entries import Entries
from graphstore.reading.tables import Connection, Table, connect, read_tables

FIELDS = pattern_rows.FIELDS
MEMORY_LIMIT = "1500MB"
READ_AHEAD = "32MB"
MAX_THREADS = 8
BATCH_ROWS = 16_384
BATCH_FLOWS = 1_000_000


@dataclass(frozen=True)
class Patterns:
    """What the files of one load hold. `flows` works until the reading block ends."""

    places: pd.DataFrame
    periods: pd.Index
    prescaled: bool
    whole_places: bool
    """Whether a row holds all of a place's flows in its period, as a vendor's does."""
    _entries: Entries
    _connection: Connection

    def flows(self, batch_flows: int = BATCH_FLOWS) -> Iterator[pd.DataFrame]:
        """`block_group`, `place`, `period` and `visits`, by place and period. A batch has all of its places' flows."""
        for name, ids in (("places", self.places.index), ("periods", self.periods)):
            self._connection.register(name, pa.table({"name": ids, "code": np.arange(len(ids), dtype=np.int32)}))
        ordered = self._connection.sql("""
            SELECT places.code AS place, periods.code AS period, start, size
            FROM records JOIN places ON places.name = id JOIN periods ON periods.name = records.period
            WHERE size > 0 ORDER BY 1, 2""")
        for rows in filter(len, _whole_places(ordered.to_arrow_reader(max(1, batch_flows // 100)), batch_flows)):
            sizes = rows["size"].to_numpy()
            homes, visits = self._entries.take(rows["start"].to_numpy(), sizes)
            flows = {"block_group": pd.Categorical.from_codes(homes, self._entries.block_groups, validate=False)}
            for name, ids in (("place", self.places.index), ("period", self.periods)):
                flows[name] = pd.Categorical.from_codes(rows[name].to_numpy(), ids, validate=False).repeat(sizes)
            yield pd.DataFrame(flows | {"visits": visits}, copy=False)


def _whole_places(reader: pa.RecordBatchReader, batch_flows: int) -> Iterator[pa.Table]:
    pending = reader.schema.empty_table()
    for batch in reader:
        pending = pa.concat_tables([pending, pa.table(batch)])
        if pc.sum(pending["size"]).as_py() >= batch_flows:
            last_place = pc.index(pending["place"], pending["place"][-1]).as_py()
            yield pending[:last_place]
            pending = pending[last_place:]
    yield pending


@contextmanager
def read_patterns(
    sources: Sequence[Source], options: ReadOptions, ledger: Ledger, block_groups: pd.Index
) -> Iterator[Patterns]:
    """Read and check every file. Visitors from outside `block_groups` are counted and left out."""
    with (
        TemporaryDirectory(prefix="urbangraph-") as scratch,
        connect(MEMORY_LIMIT, min(MAX_THREADS, os.cpu_count() or 1)) as connection,
    ):
        # With the usual buffer, DuckDB's threads would wait while each batch is stored.
        connection.execute(f"SET streaming_buffer_size = '{READ_AHEAD}'")
        entries, described, kinds = Entries(block_groups, Path(scratch)), [], set()
        for table in read_tables(sources, FIELDS, options, ledger, connection):
            _take_in(table, options, entries)
            described.append(_record(table, ledger))
            if "homes" not in table:
                table.note_unused()
            kinds.add((pattern_rows.is_prescaled(table), "homes" in table))
        if len({prescaled for prescaled, _ in kinds}) > 1:
            raise InputError(pattern_checks.MIXED_SCALES)
        prescaled, from_vendor = min(kinds)
        pattern_checks.drop_repeats(connection, ledger)
        records.check_kept(ledger)
        pattern_checks.account(connection, ledger, entries, censored=not prescaled)
        found = connection.execute("SELECT DISTINCT period FROM records").fetchall()
        names = pd.Index(sorted(name for [name] in found))
        periods.check_disjoint(names)
        yield Patterns(places.merge(described, ledger), names, prescaled, from_vendor, entries, connection)


def _take_in(table: Table, options: ReadOptions, entries: Entries) -> None:
    """Put a file's entries into `entries`, and its rows into the table `incoming`."""
    query = pattern_rows.select(table, options)
    with (
        table.explained(),
        table.connection.cursor() as writer,
        table.connection.sql(query).to_arrow_reader(BATCH_ROWS) as batches,
    ):
        writer.register("batch", entries.add(pa.RecordBatch.from_pylist([], batches.schema)))
        writer.execute("CREATE OR REPLACE TABLE incoming AS FROM batch").fetchall()
        for batch in batches:
            writer.register("batch", entries.add(batch))
            writer.execute("INSERT INTO incoming FROM batch").fetchall()


def _record(table: Table, ledger: Ledger) -> pd.DataFrame:
    """Add the usable rows of `incoming` to `records`, and return the places that they describe."""
    fault = """CASE WHEN id IS NULL THEN 'no place' WHEN entries = 0 THEN 'no home block group'
                    WHEN ratio IS NULL THEN 'no count of visits or visitors' END"""
    groups = table.fetch(f"SELECT {fault}, period, count(*) FROM incoming GROUP BY ALL ORDER BY ALL")
    for reason, _, rows in groups:
        ledger.rows_read += rows
        ledger.drop(reason, rows if reason else 0)
    written = [period for reason, period, _ in groups if not reason]
    names = {"period": written, "name": periods.canonical_names(written, table.name)}
    table.connection.register("names", pa.table(names, pa.schema(dict.fromkeys(names, pa.string()))))
    file = len(ledger.files) - 1
    table.fetch(f"""
        {"INSERT INTO records" if file else "CREATE TABLE records AS"}
        SELECT {file} AS file, id, names.name AS period, origin, start, size, entries, outside, nearby, fours,
               fingerprint
        FROM incoming JOIN names USING (period) WHERE {fault} IS NULL""")
    found = table.connection.sql(f"SELECT DISTINCT id, {', '.join(places.COLUMNS)} FROM incoming WHERE id IS NOT NULL")
    return locations.locate(found.to_arrow_table().to_pandas(), table)
