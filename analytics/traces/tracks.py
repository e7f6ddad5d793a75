"""Pings grouped by person, and their cleaning."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa

from analytics.traces.kernels.cleaning import clean_runs
from analytics.traces.kernels.ordering import scatter, tally
from analytics.traces.parameters import StayParameters
from graphstore.arrays import FloatArray, IntArray, bounds_of
from graphstore.ledger import Ledger
from graphstore.reading.pings_columns import People, Pings, pooled

COLUMNS = ("time", "latitude", "longitude")
SHORTEST_MEAN_RUN = 16


@dataclass(frozen=True)
class Runs:
    """Stretches of the three columns, from `first` to `stop`, each one person's. A person may have several."""

    user: pa.Array
    first: IntArray
    stop: IntArray
    time: IntArray
    latitude: FloatArray
    longitude: FloatArray

    def take(self, runs: IntArray) -> Self:
        return replace(self, user=self.user.take(runs), first=self.first[runs], stop=self.stop[runs])


@dataclass(frozen=True)
class Tracks:
    """One stretch of the three columns for each person: `user[p]` has the pings from `bounds[p]` to the next bound."""

    user: pa.Array
    bounds: IntArray
    time: IntArray | FloatArray
    latitude: FloatArray
    longitude: FloatArray


def joined(batches: Sequence[Pings]) -> Pings:
    if len(batches) == 1:
        return batches[0]
    people = [pings.people for pings in batches]
    ids = pa.concat_arrays([some.ids for some in people]).dictionary_encode(null_encoding="encode")
    codes = np.split(ids.indices.to_numpy(), np.cumsum([len(some.ids) for some in people[:-1]]))
    person = np.concatenate([code[some.of_each] for code, some in zip(codes, people, strict=True)])
    columns = (np.concatenate([getattr(pings, name) for pings in batches]) for name in COLUMNS)
    return Pings(People(ids.dictionary, person), *columns)


def grouped(pings: Pings, order: IntArray) -> tuple[Tracks, IntArray]:
    """A counting sort by person, in the given order of their ids; and that order without those who have no ping."""
    ids, person = pings.people.ids, pings.people.of_each
    counts = tally(person, len(ids))
    order = order[counts[order] > 0]
    bounds = bounds_of(counts[order])
    first = np.zeros(len(counts), np.int64)
    first[order] = bounds[:-1]
    columns = [getattr(pings, name) for name in COLUMNS]
    out = [pooled(column.shape, column.dtype) for column in columns]
    for column, target in zip(columns, out, strict=True):
        scatter(column, person, first, target)
    return Tracks(ids.take(order), bounds, *out), order


def runs_of(pings: Pings) -> Runs:
    """The pings as runs. They move only if people's rows are so mixed that the runs would be short."""
    people, bounds = pings.people, pings.people.bounds
    if bounds is None or len(people.owners) * SHORTEST_MEAN_RUN > len(pings.time):
        tracks, _ = grouped(pings, np.arange(len(people.ids)))
        time = np.asarray(tracks.time, np.int64)
        return Runs(tracks.user, tracks.bounds[:-1], tracks.bounds[1:], time, tracks.latitude, tracks.longitude)
    return Runs(people.ids.take(people.owners), bounds[:-1], bounds[1:], pings.time, pings.latitude, pings.longitude)


def by_person(runs: Runs) -> tuple[Runs, IntArray]:
    """The runs with each person's side by side, and the bounds between people."""
    person = runs.user.dictionary_encode().indices.to_numpy()
    return runs.take(np.argsort(person, kind="stable")), bounds_of(np.bincount(person))


def clean(runs: Runs, folds: FloatArray, p: StayParameters, ledger: Ledger) -> Tracks:
    """Each person's pings in order of time, without repeats and jumps. `folds` are as `repeated_hours` gives them."""
    runs, people = by_person(runs)
    out = pooled((3, (runs.stop - runs.first).sum()), float)
    columns = [getattr(runs, name).view() for name in COLUMNS]
    for column in columns:
        column.flags.writeable = False  # Some are read-only, and numba would compile again for each mixture.
    bounds, repeats, jumps, sparse = clean_runs(
        *columns, runs.first, runs.stop, people, folds, p.max_speed_kmh / 3.6, p.min_pings, out
    )
    ledger.drop("repeated", repeats)
    ledger.drop("impossible jump", jumps)
    ledger.drop(f"of a person with fewer than {p.min_pings:,} pings", sparse)
    ledger.count("people with pings", int(np.count_nonzero(np.diff(bounds))))
    return Tracks(runs.user.take(people[:-1]), bounds, *out[:, : bounds[-1]])
