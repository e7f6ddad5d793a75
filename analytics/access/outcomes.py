"""The paper's three kinds of outcome, from the visits that each area's residents pay to POIs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from analytics.access.categories import Group

FREQUENCY = "visits_per_100"
REDUCTION = "visit_reduction"
SHARE = "share:"
GROUP_FREQUENCY = f"{FREQUENCY}:"


@dataclass(frozen=True)
class AreaVisits:
    """Visits from block groups (rows, as in `residents`) to POIs (columns, as in `pois`)."""

    matrix: sparse.csr_array
    residents: pd.Series
    pois: pd.DataFrame
    groups: list[Group]
    source: str
    later: pd.Series | None = None
    """Each block group's visits in a second period."""

    @property
    def sampled(self) -> bool:
        """Whether the visits are those of individuals, whom `residents` counts."""
        return self.source == "visits"


def mobility_outcomes(visits: AreaVisits, unit: pd.Series) -> pd.DataFrame:
    """Visits per 100 residents, their reduction, and each group's share and visits, by the block groups' `unit`.

    A block group that a vendor's files never name is unobserved, not immobile, so it adds to neither side of a ratio.
    """
    index = visits.residents.index
    total = pd.Series(visits.matrix.sum(axis=1), index)

    def ratio(numerator: pd.Series, denominator: pd.Series) -> pd.Series:
        known = numerator.notna() & (denominator >= 0)
        above, below = (side[known].groupby(unit).sum() for side in (numerator, denominator))
        return above / below.where(below > 0)

    def observed(count: pd.Series) -> pd.Series:
        return count.where((visits.residents if visits.sampled else count) > 0)

    outcomes = {FREQUENCY: 100 * ratio(observed(total), visits.residents)}
    if visits.later is not None:
        outcomes[REDUCTION] = 1 - ratio(observed(visits.later), observed(total))
    for group in visits.groups:
        inside = pd.Series(visits.matrix @ group.holds(visits.pois).to_numpy(np.float64), index)
        outcomes[SHARE + group.name] = ratio(inside, total)
        outcomes[GROUP_FREQUENCY + group.name] = 100 * ratio(inside.where(observed(total).notna()), visits.residents)
    return pd.DataFrame(outcomes)
