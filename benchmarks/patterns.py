"""Reading patterns into flows.

A seeded weekly file in the 2021 SafeGraph layout becomes one row per block group, place and week. Both sides drop
repeated rows and visitors from outside the city, and scale visitors to visits. Ours also checks every cell, and
works in bounded memory. The peers read only the columns that they need, and call `json.loads` on each row. The first
is the usual loop over entries; the second is tuned to make no Python object for an entry beyond what `json` does.
"""

import json
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.timing import timed, versus
from graphstore.ledger import Ledger
from graphstore.reading.options import ReadOptions
from graphstore.reading.patterns import read_patterns


def vendor_table(block_groups: pd.Index, places: int, weeks: int) -> pd.DataFrame:
    """Rows with 30 home block groups on average, a tenth of them outside the city."""
    rng = np.random.default_rng(0)
    homes = np.array([*block_groups, *(f"34003{i:07}" for i in range(len(block_groups) // 9))])
    sizes = np.minimum(rng.lognormal(2.9, 1, places * weeks).astype(int), len(homes))
    cells, visitors = [], []
    for size in sizes:
        counts = np.maximum(4, rng.geometric(0.25, size))
        entries = zip(rng.choice(homes, size, replace=False).tolist(), counts.tolist(), strict=True)
        cells.append(json.dumps(dict(entries), separators=(",", ":")))
        visitors.append(counts.sum() + 1)
    starts = pd.Timestamp("2021-01-04") + pd.to_timedelta(np.repeat(np.arange(weeks), places) * 7, "D")
    return pd.DataFrame(
        {
            "placekey": [f"{i:06}-222@627-s8r-xyz" for i in range(places)] * weeks,
            "date_range_start": starts.strftime("%Y-%m-%dT00:00:00-05:00"),
            "date_range_end": (starts + pd.Timedelta(days=7)).strftime("%Y-%m-%dT00:00:00-05:00"),
            "raw_visit_counts": (np.array(visitors) * rng.uniform(1, 3, len(sizes))).astype(int),
            "raw_visitor_counts": visitors,
            "visitor_home_cbgs": cells,
        }
    )


def ours(path: Path, block_groups: pd.Index) -> tuple[int, float]:
    with read_patterns([path], ReadOptions(), Ledger("patterns"), block_groups) as patterns:
        sums = [(len(batch), batch["visits"].sum()) for batch in patterns.flows()]
    return sum(rows for rows, _ in sums), sum(visits for _, visits in sums)


def _read(path: Path) -> pd.DataFrame:
    columns = ["placekey", "date_range_start", "raw_visit_counts", "raw_visitor_counts", "visitor_home_cbgs"]
    return pd.read_csv(path, usecols=columns).drop_duplicates(columns[:2])[columns]


def _totals(flows: pd.DataFrame, block_groups: pd.Index) -> tuple[int, float]:
    flows = flows[flows["block_group"].isin(block_groups)]
    return len(flows), flows["visits"].sum()


def with_pandas(path: Path, block_groups: pd.Index) -> tuple[int, float]:
    entries = [
        (home, place, week, count * visits / visitors)
        for place, week, visits, visitors, cell in _read(path).itertuples(index=False)
        for home, count in json.loads(cell).items()
    ]
    return _totals(pd.DataFrame(entries, columns=["block_group", "place", "period", "visits"]), block_groups)


def with_pandas_by_column(path: Path, block_groups: pd.Index) -> tuple[int, float]:
    rows = _read(path)
    cells = [json.loads(cell) for cell in rows.pop("visitor_home_cbgs").tolist()]
    flows = rows.astype({"placekey": "category", "date_range_start": "category"})
    flows = flows.iloc[np.repeat(np.arange(len(cells)), list(map(len, cells)))]
    visitors = np.fromiter(chain.from_iterable(map(dict.values, cells)), float, len(flows))
    visits = visitors * flows["raw_visit_counts"] / flows["raw_visitor_counts"]
    return _totals(flows.assign(block_group=list(chain.from_iterable(cells)), visits=visits), block_groups)


PEERS = {"pandas, `json.loads` into tuples": with_pandas, "pandas, `json.loads` into columns": with_pandas_by_column}


def run(scale: float = 1) -> list[dict[str, str]]:
    city, places, weeks = pd.Index([f"36061{i:07}" for i in range(14_000)]), round(75_000 * scale), 4
    job, rows = f"{places * weeks:,} rows, {len(city):,} block groups", []
    with TemporaryDirectory() as folder:
        path = Path(folder) / "patterns.csv"
        vendor_table(city, places, weeks).to_csv(path, index=False)
        ours_s, (flows, visits) = timed(partial(ours, path, city), repeats=2)
        for name, peer in PEERS.items():
            peer_s, (peer_flows, peer_visits) = timed(partial(peer, path, city), repeats=2)
            quality = f"{flows:,} / {peer_flows:,} flows; {visits:,.0f} / {peer_visits:,.0f} visits"
            rows.append(versus(job, ours_s, name, peer_s, 5, quality))
    return rows
