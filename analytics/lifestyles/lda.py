"""LDA on the people that the behaviours were fitted on (Supplementary Figure 7)."""

import numpy as np
from scipy import sparse

from analytics.communities.topics import topics
from analytics.lifestyles.behaviors import Model, Sample, as_model

ITERATIONS = 200


def fit_lda(sample: Sample, k: int, seed: int) -> Model:
    """A person is a document. Each visit gives a word for its category, its time of day and its part of the week."""
    words = (sparse.diags_array(sample.visits) @ sample.vectors).rint().tocsr()
    used = words.sum(axis=0) > 0
    found = topics(words[:, used], k, ITERATIONS, seed)
    behaviors = np.zeros((k, len(used)))
    behaviors[:, used] = found.locations
    return as_model(sample, found.of_people, behaviors)
