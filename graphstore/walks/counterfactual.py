"""Counterfactual walks drawn in Cypher. `rand()` takes no seed, so the random numbers are passed in."""

from itertools import chain

import numpy as np
import pandas as pd
from scipy import sparse

from cypher import statement
from graphstore.arrays import FloatArray, IntArray
from graphstore.city import City

BATCH_WALKS = 250_000


def walk_in_cypher(
    city: City, source: str, pois: pd.Series, access: sparse.csr_array, strata: pd.DataFrame, draws: FloatArray
) -> tuple[IntArray, IntArray, IntArray]:
    """The positions of each walk's POI, observed area and alternative areas.

    `pois` gives each POI's weight by id, `access` the weights of POIs × areas, and `strata` each area's stratum
    (numbered from 0) for each treatment. `draws` has a row of uniform numbers per step and a column per walk.
    """
    batches = []
    for batch in np.split(draws, range(BATCH_WALKS, draws.shape[1], BATCH_WALKS), axis=1):
        poi = step_to_pois(city, pois.to_numpy(), batch[0])
        area = step_to_areas(city, source, pois.index, strata.index, access, poi, batch[1])
        others = [step_to_alternatives(city, *pair, area) for pair in zip(strata.to_numpy().T, batch[2:], strict=True)]
        batches.append((poi, area, np.column_stack(others)))
    poi, area, alternative = map(np.concatenate, zip(*batches, strict=True))
    return poi, area, alternative


def _strides(length: int) -> list[int]:
    return [2**power for power in reversed(range(length.bit_length()))]


def step_to_pois(city: City, weights: FloatArray, draws: FloatArray) -> IntArray:
    members = np.flatnonzero(weights)
    reach, strides = weights[members].cumsum().tolist(), _strides(len(members))
    (row,) = city.store.rows(statement("walks/counterfactual_poi"), reach=reach, strides=strides, draws=draws.tolist())
    return members[row["pois"]]


def step_to_areas(
    city: City, source: str, pois: pd.Index, areas: pd.Index, access: sparse.csr_array, poi: IntArray, draws: FloatArray
) -> IntArray:
    order = np.argsort(poi, kind="stable")
    visited, firsts = np.unique(poi[order], return_index=True)
    ids, stands = areas.to_numpy(object), []
    for id, at, own in zip(pois[visited], visited, np.split(draws[order], firsts[1:]), strict=True):
        edges = slice(access.indptr[at], access.indptr[at + 1])
        reach = dict(zip(ids[access.indices[edges]], access.data[edges].cumsum().tolist(), strict=True))
        stands.append({"id": id, "reach": reach, "draws": own.tolist()})
    rows = city.store.rows(
        statement("walks/counterfactual_area"),
        city=city.name,
        source=source,
        pois=stands,
        position={id: position for position, id in enumerate(ids)},
        strides=_strides(len(ids)),
    )
    area = np.empty_like(poi)
    area[order] = list(chain.from_iterable(row["areas"] for row in sorted(rows, key=lambda row: row["at"])))
    return area


def step_to_alternatives(city: City, stratum: IntArray, draws: FloatArray, area: IntArray) -> IntArray:
    members = np.split(np.argsort(stratum, kind="stable"), np.bincount(stratum).cumsum()[:-1])
    (row,) = city.store.rows(
        statement("walks/counterfactual_alternative"),
        areas=area.tolist(),
        draws=draws.tolist(),
        stratum=stratum.tolist(),
        members=[part.tolist() for part in members],
    )
    return np.array(row["areas"])
