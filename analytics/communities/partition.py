"""What a community method gives."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np
import pandas as pd

from graphstore.arrays import FloatArray, IntArray


@dataclass(frozen=True)
class Partition:
    labels: pd.Series
    """By person: a community, numbered from 0 by falling size."""
    probabilities: pd.DataFrame | None = None
    """People × communities, where the method has them."""

    @classmethod
    def hard(cls, people: pd.Index, labels: IntArray) -> Self:
        return cls(pd.Series(np.argsort(_by_falling_size(labels))[labels], index=people))

    @classmethod
    def soft(cls, people: pd.Index, probabilities: FloatArray) -> Self:
        """Each person in their likeliest community. Communities that are nobody's likeliest come last."""
        labels = probabilities.argmax(axis=1)
        order = _by_falling_size(labels, probabilities.shape[1])
        return cls(cls.hard(people, labels).labels, pd.DataFrame(probabilities[:, order], index=people))

    def confidence(self) -> FloatArray:
        """The probability of each person's own community."""
        return np.ones(len(self.labels)) if self.probabilities is None else self.probabilities.to_numpy().max(axis=1)


@dataclass(frozen=True)
class Model:
    """A method fitted as far as it can be without the number of communities."""

    people: pd.Index
    """Whom it can place."""
    split: Callable[[int], Partition]
    person_vectors: pd.DataFrame | None = None
    location_vectors: pd.DataFrame | None = None
    finds_k: bool = False
    """The method ignores the number that it is given."""

    @classmethod
    def of_nodes(cls, people: pd.Index, parts: Callable[[int], IntArray]) -> Self:
        """From a function that puts every node, the people first, into one of k parts."""
        return cls(people, lambda k: Partition.hard(people, parts(k)[: len(people)]))

    @cached_property
    def _split_once(self) -> Callable[[int], Partition]:
        return cache(self.split)

    def partition(self, k: int) -> Partition:
        """At most `k` communities, unless the method finds its own number."""
        return self._split_once(min(k, len(self.people)))


def _by_falling_size(labels: IntArray, count: int = 0) -> IntArray:
    return np.argsort(-np.bincount(labels, minlength=count), kind="stable")
