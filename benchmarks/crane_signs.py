"""Signs of CRANE

Over 20 seeds, flows are drawn from planted category shares on real demographics where they are at hand. Half of the
20 pairs of a feature and a category have no effect, and the others one of 0.05 to 0.15 in log share per level. The
sign is that of the slope of proximity over a feature's levels, with all defaults. The leak is the mean absolute slope
of the pairs without an effect over that of the pairs with one. The paper's sampler gets the first 5 seeds.
"""

import numpy as np
import pandas as pd

from analytics.access.evaluation import proximity
from analytics.access.network import build_network
from analytics.access.parameters import CraneParameters
from analytics.access.training import fit_crane
from benchmarks.planted_access import demographics, planted_flows, random_effects

SEEDS = {"propensity": 20, "paper": 5}
TARGET = 0.98


def slopes(table, seed, **parameters):
    """The table `proximity` with the `planted` effect of each row."""
    random = np.random.default_rng(seed)
    planted = random_effects(random)
    network = build_network(table, planted_flows(table, planted, random))
    model = fit_crane(network, CraneParameters.of(seed=seed, **parameters))
    return proximity(model).assign(planted=planted.T.ravel())


def run(scale: float = 1) -> list[dict]:
    city, table = demographics()
    report = []
    for variant, seeds in SEEDS.items():
        rows = pd.concat(slopes(table, seed, variant=variant) for seed in range(max(int(seeds * scale), 1)))
        real, none = rows[rows["planted"] != 0], rows[rows["planted"] == 0]
        right = real["slope"] * real["planted"] > 0
        report.append(
            {
                "Alternatives": f"`--variant {variant}`",
                "Areas": city,
                "Right signs": f"{right.sum()} of {len(right)} ({right.mean():.1%})",
                "Target": f"{TARGET:.0%}" + ", missed" * int(right.mean() < TARGET) if variant == "propensity" else "",
                "Agreement with matching": f"{rows['agrees'][rows['significant']].mean():.1%}",
                "Slope / planted, median": f"{(real['slope'] / real['planted']).median():.2f}",
                "Leak": f"{none['slope'].abs().mean() / real['slope'].abs().mean():.0%}",
                "No effect, slope's p < 0.05": f"{(none['slope_p'] < 0.05).mean():.0%}",
                "No effect, matching's p < 0.05": f"{none['significant'].mean():.0%}",
            }
        )
    return report
