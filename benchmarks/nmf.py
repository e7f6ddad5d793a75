"""Lifestyles: KL-NMF and projection.

The matrices are the activity vectors of synthetic people: 248 categories and 5 time shares, from 12 planted
behaviours. scikit-learn gets them dense and in float32, and stops by its default rule. Both sides run one start
or chunk per core. In a fit they take the same number of random starts, and we add rounds of starts, on the clock,
until our loss is no higher than the peer's. In the projection both get the same behaviours, and the peer's chunks fit
the cache. The 1.2M people are twelve copies of the 100,000. Our time and peak memory there are those of a fresh
process that holds their visit counts and also builds their vectors; the peer is given its vectors.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.decomposition import NMF
from threadpoolctl import threadpool_limits

from analytics.lifestyles import nmf
from analytics.lifestyles.activity import Activity
from analytics.lifestyles.behaviors import Model, Sample, apply_model, as_model
from analytics.synthetic.city import make_city
from benchmarks.memory import in_fresh_process
from benchmarks.nmf_people import observe
from benchmarks.timing import timed, versus

K = 12
CORES = os.cpu_count() or 1
COPIES = 12
PEER_CHUNK_ROWS = 2000
TARGET = 5


def peer_fit(dense: np.ndarray, restarts: int, threads: int) -> NMF:
    def fit(seed: int) -> NMF:
        return NMF(K, init="random", solver="mu", beta_loss="kullback-leibler", random_state=seed).fit(dense)

    with ThreadPoolExecutor(threads) as pool:
        return min(pool.map(fit, range(restarts)), key=lambda model: model.reconstruction_err_)


def our_fit(matrix: sparse.csr_array, restarts: int, threads: int, target: float) -> nmf.Factors:
    for rng in np.random.default_rng(0).spawn(10):
        best = nmf.factorize_repeatedly(matrix, K, rng, restarts=restarts, threads=threads)[0]
        if best.loss <= target:
            return best
    raise RuntimeError(f"Ten rounds of starts did not reach the peer's loss of {target}.")


def compare_fits(matrix: sparse.csr_array, restarts: int, threads: int) -> tuple[dict[str, str], NMF]:
    dense, people = matrix.toarray(), matrix.shape[0]
    peer_s, peer = timed(lambda: peer_fit(dense, restarts, threads))
    target = peer.reconstruction_err_**2 / 2
    ours_s, ours = timed(lambda: our_fit(matrix, restarts, threads, target))
    job = f"Fit {people:,} × {matrix.shape[1]}, {restarts} starts, {threads} of {CORES} cores"
    quality = f"loss a person {ours.loss / people:.5f} / {target / people:.5f}"
    return versus(job, ours_s, "scikit-learn", peer_s, TARGET, quality), peer


def our_projection(model: Model, activity: Activity) -> float:
    apply_model(model, replace(activity, eligible=np.arange(len(activity.eligible)) < 10))
    everyone = replace(
        activity,
        by_category=sparse.vstack([activity.by_category] * COPIES, format="csr"),
        by_time=np.tile(activity.by_time, (COPIES, 1)),
        eligible=np.tile(activity.eligible, COPIES),
    )
    return timed(lambda: apply_model(model, everyone, threads=CORES))[0]


def peer_projection(peer: NMF, dense: np.ndarray) -> np.ndarray:
    chunks = np.array_split(dense, -(-len(dense) // PEER_CHUNK_ROWS))
    with ThreadPoolExecutor(CORES) as pool:
        return np.vstack(list(pool.map(peer.transform, chunks * COPIES)))


def compare_projections(activity: Activity, sample: Sample, peer: NMF) -> dict[str, str]:
    matrix, behaviors, dense = sample.vectors, peer.components_, sample.vectors.toarray()
    weights, people = nmf.project(matrix, behaviors), len(dense)
    ours_s, peak_gb = in_fresh_process(our_projection, as_model(sample, weights, behaviors), activity)
    peer_s, theirs = timed(lambda: peer_projection(peer, dense))
    ours, theirs = (nmf.divergence(matrix, each[:people], behaviors) / people for each in (weights, theirs))
    quality = f"loss a person {ours:.5f} / {theirs:.5f}; our peak memory {peak_gb:.2f} GB, of 2 allowed"
    return versus(f"Project {COPIES * people:,} people, {CORES} cores", ours_s, "`transform`", peer_s, TARGET, quality)


def run(scale: float = 1) -> list[dict[str, str]]:
    people = round(100_000 * scale)
    town = make_city(people=people, categories=248, behaviors=K, reach=1)
    activity, sample = observe(town, min_visits=1, min_categories=1, sample=people)
    nmf.factorize(sample.vectors[:100], K, np.random.default_rng(0))
    with threadpool_limits(1):
        on_one_core, _ = compare_fits(sample.vectors[: people // 10], restarts=10, threads=1)
        on_all_cores, peer = compare_fits(sample.vectors, restarts=max(4, CORES), threads=CORES)
        return [on_one_core, on_all_cores, compare_projections(activity, sample, peer)]
