"""Co-location networks with planted communities, for the benchmarks and tests of the community methods."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import normalized_mutual_info_score

from analytics.communities.clustering import cluster

PAPER_SIZE = {"people": 1347, "locations": 4200}
LARGE = {"people": 100_000, "locations": 25_000, "visits": 12}


def planted(
    people: int, locations: int, communities: int = 18, visits: int = 20, stray: float = 0.45, seed: int = 0
) -> tuple[sparse.csr_array, np.ndarray]:
    """Visits of people to locations, and each person's community.

    A share `stray` of the visits ignores the communities. Popularity is heavy-tailed, so some locations are hubs.
    Locations that nobody visits are left out.
    """
    rng = np.random.default_rng(seed)
    truth = rng.integers(communities, size=people)
    cumulative = np.concatenate([[0], np.cumsum(rng.lognormal(0, 1.5, locations))])
    bounds = cumulative[np.linspace(0, locations, communities + 1).astype(int)]
    person = np.repeat(np.arange(people), 1 + rng.poisson(visits - 1, people))
    strays = rng.random(len(person)) < stray
    low, high = np.where(strays, 0, bounds[truth[person]]), np.where(strays, bounds[-1], bounds[truth[person] + 1])
    _, place = np.unique(np.searchsorted(cumulative, rng.uniform(low, high)), return_inverse=True)
    return sparse.csr_array((np.ones(len(person)), (person, place))), truth


def scaled(size: dict[str, int], scale: float) -> dict[str, int]:
    """A size with fewer people and locations."""
    return size | {side: max(200, int(scale * size[side])) for side in ("people", "locations")}


def recovery(vectors: np.ndarray, truth: np.ndarray) -> float:
    """NMI between the planted communities and a Gaussian mixture of the people's vectors."""
    found = cluster(pd.DataFrame(vectors), len(np.unique(truth)), "gmm", seed=0)
    return normalized_mutual_info_score(truth, found.labels)
