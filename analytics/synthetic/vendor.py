"""What a vendor's panel of phones sees of the planted visit rates, in the vendor's layout."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.random import Generator
from scipy import sparse
from scipy.spatial import KDTree

from analytics.synthetic.neighborhoods import Grid
from analytics.synthetic.residents import phone_share
from graphstore.arrays import FloatArray, IntArray

PERIODS = (
    ("2019-04-01T00:00:00-04:00", "2019-07-01T00:00:00-04:00"),
    ("2020-04-01T00:00:00-04:00", "2020-07-01T00:00:00-04:00"),
)
"""Start and exclusive end, as vendors write them."""
NAICS_GROUPS = {"Sports": "713940", "Art and Recreation": "71", "Education": "61", "Health": ("621", "622", "623")}
CANDIDATES_PER_CHOICE = 4
OUTSIDERS = 0.1


def category_groups(naics: pd.Series) -> pd.Series:
    """The group of each NAICS code; the first that fits wins."""
    fits = [naics.str.startswith(prefix) for prefix in NAICS_GROUPS.values()]
    return pd.Series(np.select(fits, list(NAICS_GROUPS), "Other"), index=naics.index)


def make_panel(rng: Generator, areas: pd.DataFrame) -> pd.DataFrame:
    """The home panel summary: tracked phones by block group and period."""
    phones = areas["population"].to_numpy() * phone_share(areas)
    return pd.concat(
        pd.DataFrame(
            {
                "date_range_start": start,
                "date_range_end": end,
                "census_block_group": areas["id"],
                "number_devices_residing": 1 + rng.poisson(phones),
            }
        )
        for start, end in PERIODS
    ).reset_index(drop=True)


def choose_destinations(rng: Generator, grid: Grid, venues: pd.DataFrame, reach: int) -> pd.DataFrame:
    """The places that each block group uses, by appeal and nearness, and their shares of the visits to their group."""
    parts = []
    for group, places in venues.groupby(category_groups(venues["naics"])):
        candidates = np.arange(min(CANDIDATES_PER_CHOICE * reach, len(places))) + 1
        km, near = KDTree(places[["x_km", "y_km"]]).query(grid.centers_km, k=candidates)
        pull = places["appeal"].to_numpy()[near] / (1 + km)
        chosen = np.argsort(rng.exponential(size=pull.shape) / pull, axis=1)[:, :reach]
        share = np.take_along_axis(pull, chosen, axis=1)
        columns = {
            "block_group": np.repeat(np.arange(len(near)), chosen.shape[1]),
            "place": places.index.to_numpy()[np.take_along_axis(near, chosen, axis=1)].ravel(),
            "share": (share / share.sum(axis=1, keepdims=True)).ravel(),
        }
        parts.append(pd.DataFrame(columns).assign(group=group))
    return pd.concat(parts, ignore_index=True)


def make_patterns(
    rng: Generator,
    venues: pd.DataFrame,
    destinations: pd.DataFrame,
    rates: pd.DataFrame,
    reductions: pd.DataFrame,
    panel: pd.DataFrame,
) -> pd.DataFrame:
    """One row per place and period. A parent's counts include its children's."""
    home, place = destinations["block_group"].to_numpy(), destinations["place"].to_numpy()
    group = rates.columns.get_indexer(destinations["group"])
    kept = 1 - reductions.to_numpy()[home, group]
    first = rates.to_numpy()[home, group] / 100 * destinations["share"].to_numpy() / (1 + kept)
    loyalty = rng.uniform(1.2, 2.2, len(venues))
    rows = []
    for per_resident, ((start, end), phones) in zip(
        (first, first * kept), panel.groupby(["date_range_start", "date_range_end"]), strict=True
    ):
        seen = rng.poisson(per_resident * phones["number_devices_residing"].to_numpy()[home])
        visits = sparse.csr_array((seen, (place, home)), shape=(len(venues), len(rates)))
        counts = _counts(rng, _with_children(visits, venues["parent"].to_numpy()), loyalty, rates.index)
        rows.append(_identity(venues).assign(date_range_start=start, date_range_end=end, **counts))
    return pd.concat(rows).query("raw_visitor_counts > 0").reset_index(drop=True)


def parent_ids(venues: pd.DataFrame) -> pd.Series:
    return venues["parent"].map(venues["id"])


def _identity(venues: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"placekey": venues["id"], "parent_placekey": parent_ids(venues)})


def _with_children(visits: sparse.csr_array, parent: IntArray) -> sparse.csr_array:
    child = np.flatnonzero(parent >= 0)
    return visits + sparse.csr_array((np.ones(len(child)), (parent[child], child)), shape=(len(parent),) * 2) @ visits


def _counts(rng: Generator, visits: sparse.csr_array, loyalty: FloatArray, block_groups: pd.Index) -> dict[str, object]:
    visitors = sparse.csr_array(sparse.diags_array(1 / loyalty) @ visits)
    visitors.data = np.floor(visitors.data + rng.random(visitors.nnz))
    total = np.ceil(visitors.sum(axis=1) * (1 + OUTSIDERS)).astype(np.int64)
    # Vendors leave out a lone visitor and write two to four as four.
    visitors.data = np.where(visitors.data < 2, 0, np.maximum(visitors.data, 4))
    visitors.eliminate_zeros()
    return {
        "raw_visit_counts": np.round(total * loyalty).astype(np.int64),
        "raw_visitor_counts": total,
        "visitor_home_cbgs": _as_json(visitors.sorted_indices(), block_groups),
    }


def _as_json(visitors: sparse.csr_array, block_groups: pd.Index) -> pd.Series:
    keys = pa.array([f'"{block_group}"' for block_group in block_groups]).take(visitors.indices)
    entries = pc.binary_join_element_wise(keys, pa.array(visitors.data.astype(np.int64)).cast(pa.string()), ":")
    return "{" + pc.binary_join(pa.ListArray.from_arrays(visitors.indptr, entries), ",").to_pandas() + "}"
