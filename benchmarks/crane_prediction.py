"""Prediction and transfer

Explained variance of the four category shares, averaged, on the planted flows of the benchmark of signs: within the
city over five 80/20 splits, and from a synthetic city with the same effects. The planted shares depend on the features'
levels alone, which every method but `raw` is given in some form, so this shows that the task runs and not that one
embedding beats another on real flows.
"""

import numpy as np

from analytics.access.network import build_network
from analytics.access.parameters import CraneParameters
from analytics.access.prediction import prediction, transfer
from analytics.access.training import fit_crane
from benchmarks.planted_access import demographics, planted_flows, random_effects, synthetic


def run(scale: float = 1) -> list[dict]:
    random, defaults = np.random.default_rng(0), CraneParameters()
    p = CraneParameters(walks=int(defaults.walks * scale), splits=max(int(defaults.splits * scale), 1))
    (city, table), effects = demographics(), random_effects(random)
    target, source = (
        build_network(areas, planted_flows(areas, effects, random)) for areas in (table, synthetic(len(table.frame), 1))
    )
    tasks = {f"Within the city ({city})": prediction(fit_crane(target, p)), "Transfer": transfer(source, target, p)}
    return [
        {"Task": task, **scores.groupby("method", sort=False)["explained_variance"].mean().map("{:.3f}".format)}
        for task, scores in tasks.items()
    ]
