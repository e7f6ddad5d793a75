"""Affinity with 1,000 shuffles.

The average over tracts, and the same under each shuffle of the labels, for 18 communities. The peer counts each
shuffle's members with one pandas group-by on whole-number codes. Quality is the mean affinity of the shuffles.
"""

import numpy as np
import pandas as pd

from analytics.communities.affinity import average_affinity, residents
from benchmarks.community_graphs import LARGE, PAPER_SIZE, scaled
from benchmarks.timing import timed, versus

SHUFFLES = 1000
COMMUNITIES = 18


def by_group_by(people: pd.DataFrame) -> float:
    rng, averages = np.random.default_rng(0), []
    size = people.groupby("tract").size()
    for _ in range(SHUFFLES):
        members = people.groupby(["tract", rng.permutation(people["community"].to_numpy())]).size()
        averages.append(((members * (members - 1)).groupby(level=0).sum() / (size * (size - 1))).mean())
    return float(np.mean(averages))


def compare(count: int, tracts: int) -> dict[str, str]:
    rng = np.random.default_rng(0)
    labels, tract = (pd.Series(rng.integers(kinds, size=count)) for kinds in (COMMUNITIES, tracts))
    people = residents(labels, tract, min_residents=5)
    ours_s, ours = timed(lambda: average_affinity(people, COMMUNITIES, SHUFFLES, seed=0), repeats=3)
    peer_s, peer = timed(lambda: by_group_by(people))
    job = f"{len(people):,} people in {ours.tracts:,} tracts"
    return versus(job, ours_s, "pandas", peer_s, 20, f"{ours.shuffled:.4f} / {peer:.4f}")


def run(scale: float = 1) -> list[dict[str, str]]:
    counts = [scaled(size, scale)["people"] for size in (PAPER_SIZE, LARGE)]
    return [compare(count, tracts=count // per_tract) for count, per_tract in zip(counts, (8, 30), strict=True)]
