"""How far walks and embeddings agree with matching, and what the embeddings say about single POIs."""

from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

from analytics.access.effects import stacked
from analytics.access.network import AccessNetwork
from analytics.access.training import CraneModel
from analytics.access.walks import Walks, draw_walks
from graphstore.arrays import FloatArray

REPEATS = 5
PLACE_COLUMNS = ["category", "feature", "level", "poi", "name", "latitude", "longitude", "found_by"]


def level_gaps(network: AccessNetwork, walks: Walks) -> FloatArray:
    """Categories × treatments: by how much the observed level exceeds the alternative, on average."""
    levels = network.levels.to_numpy(np.int8)
    return levels[walks.area].mean(axis=1) - levels[walks.alternative, np.arange(levels.shape[1])].mean(axis=1)


def convergence(model: CraneModel) -> pd.DataFrame:
    """Fig. 5A: of the effects that matching finds significant, the share whose sign the walks get, as walks grow."""
    matched, p = model.matched_shares, model.parameters
    significant, random = matched["significant"].to_numpy(), np.random.default_rng(p.seed)
    counts = [count for power in range(1, 7) for count in (10**power, 3 * 10**power) if count < p.walks] + [p.walks]

    def agreement(count: int) -> float:
        gaps = level_gaps(model.network, draw_walks(model.plan, count, random)).ravel()
        return (gaps * matched["effect"] > 0)[significant].mean()

    shares = [np.mean([agreement(count) for _ in range(REPEATS)]) for count in counts]
    return pd.DataFrame({"walks": counts, "effects": significant.sum(), "agreement": shares})


def level_proximity(model: CraneModel) -> pd.DataFrame:
    """The dot product of each category with each feature level."""
    dots = model.categories @ model.levels.T
    return dots.rename_axis("category").stack(["feature", "level"]).astype(float).reset_index(name="proximity")


def proximity(model: CraneModel) -> pd.DataFrame:
    """Table 3: the slope of proximity over a feature's levels and its p-value, beside matching's estimate."""
    rows = []
    for (category, feature), line in level_proximity(model).groupby(["category", "feature"]):
        fit = stats.linregress(line["level"], line["proximity"])
        rows.append((category, feature, fit.slope, fit.pvalue if len(line) > 2 else np.nan))
    table = model.matched_shares.merge(pd.DataFrame(rows, columns=["category", "feature", "slope", "slope_p"]))
    return table.assign(agrees=table["slope"] * table["effect"] > 0)


def projection(model: CraneModel) -> pd.DataFrame:
    """Fig. 5B: categories evenly around a circle, and levels where they best keep their dot products with them."""
    angles = 2 * np.pi * np.arange(len(model.categories)) / len(model.categories)
    anchors = np.column_stack([np.sin(angles), np.cos(angles)]).round(12)
    points = np.linalg.lstsq(anchors, model.categories @ model.levels.T)[0].T
    categories = pd.DataFrame(anchors, columns=["x", "y"]).assign(kind="category", name=model.categories.index)
    levels = pd.DataFrame(points, model.levels.index, ["x", "y"]).reset_index(names=["name", "level"])
    return stacked([categories, levels.assign(kind="level")], ["kind", "name", "level", "x", "y"])


def top_places(model: CraneModel) -> pd.DataFrame:
    """Fig. 6: for each category and feature level, the top POIs by statistics, by embedding, or by both.

    `share` is the POI's mean share of the visits of the level's areas, and `areas` how many of them visit it.
    Where the visits are those of individuals, at least that many `people` stand behind a row.
    """
    network, at_level, parts = model.network, model.network.at_level, []
    shares = network.access @ (at_level / np.maximum(at_level.sum(axis=0), 1))
    dots, visitors = model.pois.to_numpy() @ model.levels.to_numpy().T, (network.access > 0) @ at_level
    for category, (node, (feature, level)) in product(network.categories, enumerate(network.level_nodes)):
        members = np.flatnonzero(network.members[category])
        by_share = _top(members[shares[members, node] > 0], shares[:, node], model.parameters.top)
        by_dot = _top(members, dots[:, node], model.parameters.top)
        ranks = pd.DataFrame({"statistics_rank": by_share, "embedding_rank": by_dot})
        rows = ranks.index.to_numpy(int)
        scores = {"share": shares[rows, node], "proximity": dots[rows, node], "areas": visitors[rows, node].astype(int)}
        parts.append(ranks.assign(category=category, feature=feature, level=level, **scores))
    table = pd.concat(parts)
    places = network.pois[["name", "latitude", "longitude"]].iloc[table.index].reset_index(names="poi")
    table = table.reset_index(drop=True).join(places)
    found_by = np.select(
        [table["embedding_rank"].isna(), table["statistics_rank"].isna()], ["statistics", "embedding"], "both"
    )
    table = table.assign(found_by=found_by, people=table["areas"] if network.sampled else np.nan)
    return table[[*PLACE_COLUMNS, *table.columns.difference(PLACE_COLUMNS, sort=False)]]


def _top(candidates: np.ndarray, score: FloatArray, count: int) -> pd.Series:
    """Ranks from 1, by position."""
    best = candidates[np.argsort(-score[candidates], kind="stable")[:count]]
    return pd.Series(np.arange(len(best)) + 1.0, best)
