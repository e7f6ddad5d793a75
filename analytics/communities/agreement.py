"""How far partitions agree, by normalised mutual information (the paper's Tables 2 and 3)."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd
from sklearn.metrics import normalized_mutual_info_score

from analytics.communities.groups import MIN_TRACTS

COLUMNS = ["first", "second", "group", "tracts", "people", "estimable", "nmi"]


def nmi(first: pd.Series, second: pd.Series) -> float:
    """Over the people whom both partitions place."""
    return float(normalized_mutual_info_score(*first.align(second, join="inner")))


def agreement(labels: Mapping[str, pd.Series], tract: pd.Series, groups: pd.DataFrame) -> pd.DataFrame:
    """NMI of every two partitions over everyone, and over the residents of each group of tracts."""
    rows = []
    for first, second in combinations(labels, 2):
        homes = tract.reindex(labels[first].index.intersection(labels[second].index))
        for group, belongs in groups.items():
            people = homes if group == "all" else homes[homes.isin(groups.index[belongs])]
            estimable = len(people) > 0 if group == "all" else people.nunique() >= MIN_TRACTS
            score = nmi(labels[first].loc[people.index], labels[second]) if estimable else np.nan
            rows.append((first, second, group, people.nunique(), len(people), estimable, score))
    return pd.DataFrame(rows, columns=COLUMNS)
