"""Aggregated visits, in any layout, become flows. The rows rest in DuckDB, which spills to disk what does not fit."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphstore.errors import InputError
from graphstore.ledger import Ledger
from graphstore.reading import locations, pattern_checks, pattern_rows, periods, places, records
from graphstore.reading.files import Source
from graphstore.reading.home_codes import define_home_codes
from graphstore.reading.options import ReadOptions
from graphstore.reading.tables import Connection, Table, connect, read_tables

MEMORY_LIMIT = "1500MB"
MAX_THREADS = 8
BATCH_FLOWS = 1_000_000


@dataclass(frozen=True)
class Patterns:
    """What the files of one load hold. `flows` works until the reading block ends."""

    places: pd.DataFrame
    periods: pd.Index
    prescaled: bool
    whole_places: bool
    """Whether a row holds all of a place's flows in its period, as a vendor's does."""
    block_groups: pd.Index
    _connection: Connection

    def flows(self, batch_flows: int = BATCH_FLOWS) -> Iterator[pd.DataFrame]:
        """`block_group`, `place`, `period` and `visits`, by place and period. A batch has all of its places' flows."""
        self._connection.register("place_codes", pa.table({"id": self.places.index, "head": np.arange(len(self.places))}))
        self._connection.register("period_codes", pa.table({"period": self.periods, "code": np.arange(len(self.periods))}))
        ordered = self._connection.sql("""
            SELECT head::INT AS head, code::INT AS period, homes, counts, ratio
            FROM records JOIN place_codes USING (id) JOIN period_codes USING (period) ORDER BY head, code""")
        for rows in _whole_places(ordered.to_arrow_reader(max(1, batch_flows // 50)), batch_flows):
            if len(rows) and len(flows := self._explode(rows)):
                yield flows

    def _explode(self, rows: pa.Table) -> pd.DataFrame:
        homes, counts = (pc.list_flatten(rows[name]).to_numpy() for name in ("homes", "counts"))
        kept = (homes >= 0) & (counts > 0)
        lengths = pc.list_value_length(rows["homes"]).to_numpy()
        sizes = np.add.reduceat(kept, np.cumsum(lengths) - lengths, dtype=np.int64)
        place, period, ratio = (np.repeat(rows[name].to_numpy(), sizes) for name in ("head", "period", "ratio"))
        flows = {
            "block_group": pd.Categorical.from_codes(homes[kept], self.block_groups, validate=False),
            "place": pd.Categorical.from_codes(place, self.places.index, validate=False),
            "period": pd.Categorical.from_codes(period, self.periods, validate=False),
            "visits": counts[kept] * ratio,
        }
        return pd.DataFrame(flows, copy=False)


def _whole_places(reader: pa.RecordBatchReader, batch_flows: int) -> Iterator[pa.Table]:
    pending = reader.schema.empty_table()
    for batch in reader:
        pending = pa.concat_tables([pending, pa.table(batch)])
        if pc.sum(pc.list_value_length(pending["homes"])).as_py() >= batch_flows:
            last_place = pc.index(pending["head"], pending["head"][-1]).as_py()
            yield pending[:last_place]
            pending = pending[last_place:]
    yield pending


@contextmanager
def read_patterns(
    sources: Sequence[Source], options: ReadOptions, ledger: Ledger, block_groups: pd.Index
) -> Iterator[Patterns]:
    """Read and check every file. Visitors from outside `block_groups` are counted and left out."""
    with connect(MEMORY_LIMIT, min(MAX_THREADS, os.cpu_count() or 1)) as connection:
        define_home_codes(connection, block_groups)
        described, kinds = [], set()
        for table in read_tables(sources, pattern_rows.FIELDS, options, ledger, connection):
            described.append(_take_in(table, options, ledger))
            kinds.add((pattern_rows.is_prescaled(table), "homes" in table))
        if len({prescaled for prescaled, _ in kinds}) > 1:
            raise InputError(pattern_checks.MIXED_SCALES)
        [(prescaled, from_vendor)] = sorted(kinds)[:1]
        pattern_checks.drop_repeats(connection, ledger)
        records.check_kept(ledger)
        pattern_checks.account(connection, ledger, block_groups, censored=not prescaled)
        names = pd.Index(sorted(name for [name] in connection.execute("SELECT DISTINCT period FROM records").fetchall()))
        periods.check_disjoint(names)
        yield Patterns(places.merge(described, ledger), names, prescaled, from_vendor, block_groups, connection)


def _take_in(table: Table, options: ReadOptions, ledger: Ledger) -> pd.DataFrame:
    """Add a file's usable rows to `records`, and return the places that it describes."""
    table.fetch(f"""
        CREATE OR REPLACE TABLE incoming AS
        SELECT * EXCLUDE (keys), home_codes(keys) AS homes, keys[1] AS example,
               CASE WHEN id IS NULL THEN 'no place' WHEN coalesce(len(keys), 0) = 0 THEN 'no home block group'
                    WHEN ratio IS NULL THEN 'no count of visits or visitors' END AS fault
        FROM ({pattern_rows.select(table, options)})""")
    for fault, rows in table.fetch("SELECT fault, count(*) FROM incoming GROUP BY fault ORDER BY fault"):
        ledger.rows_read += rows
        ledger.drop(fault, rows if fault else 0)
    _append(table, len(ledger.files) - 1)
    found = table.connection.sql(f"SELECT DISTINCT id, {', '.join(places.COLUMNS)} FROM incoming WHERE id IS NOT NULL")
    return locations.locate(found.to_arrow_table().to_pandas(), table)


def _append(table: Table, file: int) -> None:
    written = [name for [name] in table.fetch("SELECT DISTINCT period FROM incoming WHERE fault IS NULL")]
    names = {"period": written, "name": periods.canonical_names(written, table.name)}
    table.connection.register("names", pa.table(names, pa.schema(dict.fromkeys(names, pa.string()))))
    table.fetch(f"""
        {"INSERT INTO records" if file else "CREATE TABLE records AS"}
        SELECT {file} AS file, id, names.name AS period, origin, homes, counts, ratio, example
        FROM incoming JOIN names USING (period) WHERE fault IS NULL""")
