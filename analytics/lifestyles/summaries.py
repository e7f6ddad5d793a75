"""Weighted means, histograms and correlations over people."""

import numpy as np
import pandas as pd

BINS = 20


def describe(values: pd.DataFrame, weight: pd.Series, label: str) -> pd.DataFrame:
    """Weighted mean, standard deviation and standard error of each column that has values."""
    rows = []
    for name, column in values.dropna(axis=1, how="all").items():
        known = column.dropna()
        share = weight[column.notna()] / weight[column.notna()].sum()
        mean = share @ known
        squares = (known - mean) ** 2
        rows.append((name, mean, np.sqrt(share @ squares), np.sqrt(share**2 @ squares), len(known)))
    return pd.DataFrame(rows, columns=[label, "mean", "sd", "se", "people"])


def histograms(measures: pd.DataFrame) -> pd.DataFrame:
    """People in equal bins from 0 to 1, for each measure that has values."""
    edges = np.linspace(0, 1, BINS + 1)
    return pd.concat(
        pd.DataFrame(
            {
                "measure": name,
                "low": edges[:-1],
                "high": edges[1:],
                "people": np.histogram(column.dropna().clip(0, 1), edges)[0],
            }
        )
        for name, column in measures.dropna(axis=1, how="all").items()
    )


def correlations(left: pd.DataFrame, right: pd.DataFrame, weight: pd.Series) -> pd.DataFrame:
    """Weighted Pearson correlation of every pair of columns that vary, over the people who have both."""
    rows = []
    for other, column in right.items():
        known = column.notna() & left.notna().all(axis=1)
        if column[known].nunique() > 1:
            covariance = np.cov(left[known], column[known], rowvar=False, aweights=weight[known])
            spread = np.sqrt(np.diag(covariance))
            varies = np.flatnonzero(spread[:-1] > 0)
            rows += [
                (left.columns[at], other, covariance[at, -1] / (spread[at] * spread[-1]), known.sum()) for at in varies
            ]
    return pd.DataFrame(rows, columns=["x", "y", "r", "people"]).astype({"r": float, "people": int})
