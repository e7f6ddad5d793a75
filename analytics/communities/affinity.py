"""Neighbourhood affinity: the probability that two residents of a tract share a community."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.communities.affinity_kernel import shuffled_affinities
from analytics.embedding.draws import stream

TIE = 1e-12


@dataclass(frozen=True)
class Affinity:
    """The average over tracts, beside its two baselines."""

    communities: int
    tracts: int
    people: int
    affinity: float
    uniform: float
    """The mean if communities were assigned uniformly at random: the paper's baseline."""
    z: float
    """Standard deviations above `uniform`."""
    shuffled: float
    """The mean if the real labels were shuffled among these people, which keeps the communities' sizes."""
    p: float
    """The chance of so high an affinity under shuffling."""


def residents(labels: pd.Series, tract: pd.Series, min_residents: int) -> pd.DataFrame:
    """By person, `community` and `tract`, for those in a tract with enough people who have both."""
    people = pd.DataFrame({"community": labels, "tract": tract.reindex(labels.index)}).dropna()
    return people[people.groupby("tract")["tract"].transform("size") >= min_residents]


def tract_affinity(people: pd.DataFrame) -> pd.DataFrame:
    """By tract, its `people` and its `affinity`, for two of them drawn without replacement."""
    members = people.groupby(["tract", "community"]).size()
    size, pairs = (values.groupby("tract").sum() for values in (members, members * (members - 1)))
    return pd.DataFrame({"people": size, "affinity": pairs / (size * (size - 1))})


def average_affinity(people: pd.DataFrame, communities: int, shuffles: int, seed: int) -> Affinity:
    """`people` is from `residents`, and not empty.

    The uniform baseline is exact: under it the pairs of residents agree independently, two by two, with chance 1/k.
    """
    tracts, uniform = tract_affinity(people), 1 / communities
    size, observed = np.array(tracts["people"]), float(tracts["affinity"].mean())
    deviation = np.sqrt((uniform * (1 - uniform) / (size * (size - 1) / 2)).sum()) / len(size)
    labels = np.array(people["community"], dtype=np.uint32)
    shuffled = shuffled_affinities(labels, size, shuffles, stream(np.random.default_rng(seed)))
    return Affinity(
        communities,
        tracts=len(size),
        people=len(people),
        affinity=observed,
        uniform=uniform,
        z=float((observed - uniform) / deviation) if deviation else 0.0,
        shuffled=float(shuffled.mean()),
        p=float((1 + (shuffled >= observed - TIE).sum()) / (1 + shuffles)),
    )
