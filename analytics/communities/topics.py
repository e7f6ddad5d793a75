"""Topics of people's visits, by collapsed Gibbs sampling."""

from dataclasses import dataclass

import numpy as np
import tomotopy
from scipy import sparse

from graphstore.arrays import FloatArray
from graphstore.errors import InputError

TOPIC_PRIOR = 0.1
LOCATION_PRIOR = 0.1
MOST_WORDS = 100_000_000


@dataclass(frozen=True)
class Topics:
    of_people: FloatArray
    """People × topics; a row sums to one."""
    locations: FloatArray
    """Topics × locations; a row sums to one."""

    def perplexity(self, links: sparse.csr_array) -> float:
        """The exponential of the mean surprise at these links, counted by their weights."""
        person, place = links.tocoo().coords
        chance = sum(
            share[person] * topic[place] for share, topic in zip(self.of_people.T, self.locations, strict=True)
        )
        return float(np.exp(-np.average(np.log(chance), weights=links.data)))


def topics(links: sparse.csr_array, k: int, iterations: int, seed: int) -> Topics:
    """Fit LDA to whole-number weights. Every person and every location must have a link."""
    if links.sum() > MOST_WORDS:
        raise InputError(
            f"Weighted LDA takes at most {MOST_WORDS:,} visits, not {links.sum():,.0f}. Run it unweighted."
        )
    model = tomotopy.LDAModel(k=k, alpha=TOPIC_PRIOR, eta=LOCATION_PRIOR, seed=seed)
    model.optim_interval = 0
    words, counts = links.indices.astype(str), links.data.astype(np.int64)
    for start, stop in zip(links.indptr, links.indptr[1:], strict=False):
        model.add_doc(np.repeat(words[start:stop], counts[start:stop]).tolist())
    # With more workers the sampler's result depends on their number and timing.
    model.train(iterations, workers=1)
    order = np.argsort(np.array(list(model.used_vocabs), dtype=np.int64))
    return Topics(
        np.array([person.get_topic_dist() for person in model.docs], dtype=np.float64),
        np.array([model.get_topic_word_dist(topic)[order] for topic in range(k)], dtype=np.float64),
    )
