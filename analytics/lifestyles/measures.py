"""Entropy, exploration and experienced income integration."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array
from scipy.special import entr

from graphstore.arrays import BoolArray, FloatArray, IntArray

QUARTILES = 4


def normalized_entropy(shares: FloatArray) -> FloatArray:
    """0 for a row with a single non-zero share, 1 for a row of equal shares."""
    return entr(shares).sum(axis=1) / np.log(shares.shape[1])


def exploration(minutes: csr_array, visits: FloatArray) -> FloatArray:
    """Distinct places per visit, where `minutes` has an entry for each place that a person visited."""
    return np.diff(minutes.indptr) / np.where(visits > 0, visits, np.nan)


@dataclass(frozen=True)
class Integration:
    people: FloatArray
    """NaN for a person who met nobody of known income."""
    people_shuffled: FloatArray
    places: FloatArray
    place_visitors: IntArray
    """Visitors of known income."""


def income_integration(
    minutes: csr_array, quartile: IntArray, rng: Generator, *, own_time: bool, shuffles: int
) -> Integration:
    """How evenly people meet the four income quartiles, and how evenly the quartiles use each place.

    `minutes` is people × places; `quartile` runs from 1 to 4, and is 0 where the income is unknown.
    """
    spent = minutes.copy()
    spent.eliminate_zeros()
    known = quartile > 0
    visitors = np.bincount(spent[known].indices, minlength=spent.shape[1])
    encounters, with_self = _encounters(spent, known, visitors, own_time)

    def of_people(member: FloatArray) -> FloatArray:
        return _evenness(encounters @ (spent.T @ member) - with_self[:, None] * member)

    member = np.eye(QUARTILES + 1)[quartile, 1:]
    shuffled, baseline = member.copy(), np.zeros(len(quartile))
    for _ in range(shuffles):
        shuffled[known] = rng.permutation(member[known])
        baseline += of_people(shuffled) / shuffles
    return Integration(of_people(member), baseline, _evenness(spent.T @ member), visitors)


def _encounters(spent: csr_array, known: BoolArray, visitors: IntArray, own_time: bool) -> tuple[csr_array, FloatArray]:
    """A person's time at a place per minute of the company there, and the part of the product that is themselves.

    Neither depends on who has which income, so the shuffles share them.
    """
    left_out = np.repeat(known & (not own_time), np.diff(spent.indptr))
    own = spent.data * left_out
    company = (spent.T @ known.astype(float))[spent.indices] - own
    share = np.divide(spent.data, company, out=np.zeros(spent.nnz), where=visitors[spent.indices] > left_out)
    pattern = spent.indices, spent.indptr
    return csr_array((share, *pattern), spent.shape), csr_array((share * own, *pattern), spent.shape).sum(axis=1)


def _evenness(amounts: FloatArray) -> FloatArray:
    totals = amounts.sum(axis=1, keepdims=True)
    shares = amounts / np.where(totals > 0, totals, np.nan)
    return np.clip(1 - 2 / 3 * np.abs(shares - 1 / QUARTILES).sum(axis=1), 0, 1)
