"""The size and shape of a co-location network and of its trails (the paper's Table 1 and Figure 3)."""

import pandas as pd

from analytics.communities.network import Colocation


def network_statistics(network: Colocation) -> pd.DataFrame:
    """Counts for a network whose weights are visits. Those of trails are left out where no visit has a time."""
    visitors, core = network.links.count_nonzero(axis=0), network.core
    values = {
        "people": len(network.people),
        "people with a shared location": len(core.people),
        "visited locations": (visitors > 0).sum(),
        "shared locations": (visitors > 1).sum(),
        "links": network.links.nnz,
        "visits": network.links.sum(),
        "pieces": core.pieces,
    }
    if len(lengths := network.trails.groupby("trail").size()):
        values |= {
            "trails": len(lengths),
            "mean trail length": lengths.mean(),
            "median trail length": lengths.median(),
            "modal trail length": lengths.mode()[0],
        }
    return pd.DataFrame({"statistic": list(values), "value": list(values.values())}).astype({"value": float})


def trail_lengths(network: Colocation) -> pd.DataFrame:
    """How many trails, of how many people, have each length."""
    trails = network.trails.groupby("trail")["person"].agg(length="size", person="first")
    return trails.groupby("length")["person"].agg(trails="size", people="nunique").reset_index()
