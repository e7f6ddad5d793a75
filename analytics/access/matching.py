"""Matching each area to the most similar area of another treatment level."""

from dataclasses import dataclass

import numpy as np

from analytics.access.propensity import propensity_scores
from graphstore.arrays import FloatArray, IntArray

CLOSE_LOG_ODDS = 0.25
TIE_BREAK = 1e-9


@dataclass(frozen=True)
class Matching:
    """Area i, at `level[i]` with propensity `score[i]`, is compared with area `match[i]`."""

    level: IntArray
    score: FloatArray
    match: IntArray

    @property
    def level_gap(self) -> IntArray:
        return self.level - self.level[self.match]

    @property
    def distance(self) -> FloatArray:
        return np.abs((self.score - self.score[self.match]) / self.level_gap)

    @property
    def overlap(self) -> float:
        """Share of the areas whose match is close: within a quarter of a unit of log odds per level."""
        return float(np.mean(self.distance <= CLOSE_LOG_ODDS))

    @property
    def weights(self) -> FloatArray:
        """The a for which the paper's Equation 2 is Σ aᵢYᵢ."""
        own = 1 / (len(self.level) * self.level_gap)
        return own - np.bincount(self.match, own, len(own))


def match_areas(level: IntArray, covariates: FloatArray, random: np.random.Generator) -> Matching:
    """Fit the propensity score and match on it, with replacement."""
    score = propensity_scores(level, covariates)
    # Areas with equal covariates would otherwise all be matched to one of them.
    return Matching(level, score, nearest_matches(level, score + TIE_BREAK * random.random(len(score))))


def nearest_matches(level: IntArray, score: FloatArray) -> IntArray:
    """For each area, the area of another level that minimises |score gap| / |level gap|."""
    order = np.argsort(score)
    level, score = level[order], score[order]
    best, match = np.full(len(score), np.inf), np.zeros(len(score), dtype=np.int64)
    for other in np.unique(level):
        members, rest = np.flatnonzero(level == other), np.flatnonzero(level != other)
        above = np.searchsorted(members, rest)
        for candidate in members[np.maximum(above - 1, 0)], members[np.minimum(above, len(members) - 1)]:
            distance = np.abs((score[rest] - score[candidate]) / (level[rest] - other))
            closer = distance < best[rest]
            best[rest[closer]] = distance[closer]
            match[order[rest[closer]]] = order[candidate[closer]]
    return match
