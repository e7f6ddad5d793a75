"""Intervals of the gaps

Outcomes are planted on real demographics where they are at hand, and on synthetic ones otherwise: a new non-linear mix
of the covariates in each draw, plus noise of the same variance, plus either no effect or 0.1 standard deviations per
level. Spatial noise has half of its variance correlated over 1 km. There are 200 draws for each of the five
treatments; a cell gives their mean and, in brackets, their range. In the reversed case the mix opposes the effect, and
only the draws whose raw correlation has the wrong sign count. "Paired" is the interval of the paper's Equation 2.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from analytics.access.effects import estimate_effects
from analytics.access.parameters import GapParameters
from benchmarks.planted_access import confounding, demographics, noise

DRAWS = 200
EFFECT_SD = 0.1
CASES = (
    ("No effect, independent noise", 0, 0, False, "false positives ≤ 6%"),
    ("No effect, spatial noise", 0, 0.5, False, "false positives ≤ 10%"),
    ("Effect, independent noise", EFFECT_SD, 0, False, "coverage ≥ 90%"),
    ("Effect, spatial noise", EFFECT_SD, 0.5, False, "coverage ≥ 90%"),
    ("Reversed effect, independent noise", EFFECT_SD, 0, True, "coverage ≥ 90%"),
    ("Reversed effect, spatial noise", EFFECT_SD, 0.5, True, "coverage ≥ 90%"),
)


def trials(table, draws, effect, spatial_share, reverse, seed=0):
    """A row for each treatment and draw: its estimates, and whether the intervals hold the planted effect."""
    random, found = np.random.default_rng(seed), []
    errors = np.split(noise(table, draws * len(table.treatments), random, spatial_share), len(table.treatments), axis=1)
    for treatment, error in zip(table.treatments, errors, strict=True):
        level, mix = table.levels(treatment).to_numpy(), confounding(table, treatment, draws, random)
        if reverse:
            mix *= -np.sign((level - level.mean()) @ mix)
        outcomes = pd.DataFrame((mix + error) / np.sqrt(2) + effect * level[:, None], table.frame.index).add_prefix("y")
        found.append(estimate_effects(replace(table, treatments=(treatment,)), outcomes, GapParameters()).effects)
    rows = pd.concat(found, ignore_index=True)
    return rows.assign(
        covered=(rows["low"] <= effect) & (effect <= rows["high"]),
        paired=(rows["unadjusted_low"] <= effect) & (effect <= rows["unadjusted_high"]),
        detected=rows["p"] < 0.05,
        width=rows["high"] - rows["low"],
    )[(rows["correlation"] < 0) | (not reverse)]


def _share(rows, column):
    each = rows.groupby("feature")[column].mean()
    return f"{rows[column].mean():.1%} ({each.min():.0%}–{each.max():.0%})"


def run(scale: float = 1) -> list[dict]:
    city, table = demographics()
    report = []
    for seed, (case, effect, spatial_share, reverse, target) in enumerate(CASES):
        rows = trials(table, max(int(DRAWS * scale), 10), effect, spatial_share, reverse, seed)
        report.append(
            {
                "Case": case,
                "Areas": city,
                "Draws": f"{len(rows):,}",
                "Coverage": _share(rows, "covered"),
                "Power": _share(rows, "detected") if effect else "",
                "False positives": "" if effect else _share(rows, "detected"),
                "Width, SD": f"{rows['width'].mean():.3f}",
                "Paired coverage": f"{rows['paired'].mean():.1%}",
                "Target": target,
            }
        )
    return report
