"""From people's vectors to communities."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
from sklearn.cluster import BisectingKMeans, KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

from analytics.communities.network import Colocation
from analytics.communities.parameters import Clusterer, CommunityParameters
from analytics.communities.partition import Model, Partition
from analytics.embedding.skipgram import unit_length
from graphstore.arrays import FloatArray

FITTED_PEOPLE = 10_000
FITTED_PEOPLE_PER_COMMUNITY = 100
STARTS = 10


def cluster(vectors: pd.DataFrame, k: int, clusterer: Clusterer, seed: int) -> Partition:
    """Cluster the vectors' directions: their lengths mostly tell how many places a person visits."""
    points = unit_length(vectors.to_numpy(dtype=np.float64))
    sample = np.random.default_rng(seed).permutation(len(points))[: max(FITTED_PEOPLE, FITTED_PEOPLE_PER_COMMUNITY * k)]
    # Sums over several threads depend on their number. Too few distinct points show as fewer communities.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = _fitted(points[sample], k, clusterer, seed)
        if clusterer == "gmm":
            return Partition.soft(vectors.index, fitted.predict_proba(points))
        return Partition.hard(vectors.index, fitted.predict(points))


def _fitted(points: FloatArray, k: int, clusterer: Clusterer, seed: int) -> GaussianMixture | KMeans:
    if clusterer == "gmm":
        # A community has too few people for a full covariance.
        return GaussianMixture(k, covariance_type="diag", n_init=STARTS, random_state=seed).fit(points)
    if clusterer == "kmeans":
        return KMeans(k, n_init=STARTS, random_state=seed).fit(points)
    # Without a last k-means, whoever falls on the wrong side of an early split stays there.
    halves = BisectingKMeans(k, init="k-means++", n_init=STARTS, random_state=seed).fit(points)
    return KMeans(k, init=halves.cluster_centers_, n_init=1, random_state=seed).fit(points)


def clustered(people: pd.DataFrame, p: CommunityParameters, locations: pd.DataFrame | None = None) -> Model:
    """The model of an embedding."""
    split = partial(cluster, people, clusterer=p.clusterer, seed=p.seed)
    return Model(people.index, split, people, locations)


def embedded(network: Colocation, vectors: FloatArray, p: CommunityParameters) -> Model:
    """The model of vectors in the order of `network.adjacency()`. A row of zeros stands for no vector."""
    people, locations = (
        pd.DataFrame(part, index=ids)[part.any(axis=1)]
        for part, ids in zip(np.split(vectors, [len(network.people)]), (network.people, network.locations), strict=True)
    )
    return clustered(people, p, locations)
