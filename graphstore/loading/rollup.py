"""People's visits, rolled up through their homes into flows."""

from typing import Any

import numpy as np
import pandas as pd

from graphstore.arrays import IntArray
from graphstore.clock import local_time
from graphstore.writing.links import split

MAX_VISIT_MINUTES = 240
"""Whoever stays longer probably works there."""


def roll_up(visits: pd.DataFrame, homes: pd.Series, poi: pd.Series, timezone: str | None) -> pd.DataFrame:
    """`visits` from each home block group (`tail`) to each POI (`head`), by local month (`period`)."""
    user, place = visits["tail"].cat, visits["head"].cat
    home = pd.Categorical(homes.reindex(user.categories)).take(user.codes.to_numpy())
    public = poi.reindex(place.categories, fill_value=False).to_numpy(bool)[place.codes]
    kept = public & ~home.isna() & ~(visits["duration"] > MAX_VISIT_MINUTES).to_numpy()
    months = local_time(visits["start"].to_numpy()[kept], timezone or "UTC").to_numpy().astype("datetime64[M]")
    months, month = np.unique(months, return_inverse=True)
    names = np.where(np.isnat(months), "", np.datetime_as_string(months))
    rows = pd.DataFrame({"tail": home[kept], "head": visits["head"].array[kept], "period": month})
    flows = rows.assign(visits=visits["count"].to_numpy(float)[kept]).groupby(list(rows), observed=True).sum()
    flows = flows.reset_index()
    return flows.assign(period=pd.array(names, dtype="str").take(flows["period"].to_numpy()))


def pack_flows(rows: pd.DataFrame, bounds: IntArray) -> dict[str, list[Any]]:
    """A flow's properties from its rows of `period` and `visits`."""
    return {
        "visits": np.add.reduceat(rows["visits"].to_numpy(), bounds[:-1]).tolist(),
        "periods": split(rows["period"], bounds),
        "period_visits": split(rows["visits"], bounds),
    }
