"""How well the sampled people represent a city's residents, and weights that correct for it."""

import numpy as np
import pandas as pd

CUTS = (0.25, 0.5, 0.75)


def income_strata(areas: pd.DataFrame, income: pd.Series) -> tuple[pd.Series, pd.Series]:
    """The quartile of each `income` among the residents of `areas`, and the residents of each quartile."""
    areas = areas[areas["income"].notna() & (areas["population"] > 0)]
    if areas.empty:
        return income * np.nan, areas["population"]
    cuts = np.quantile(areas["income"], CUTS, weights=areas["population"], method="inverted_cdf")
    quartile = pd.Series(np.searchsorted(cuts, income) + 1, income.index).where(income.notna())
    return quartile, areas["population"].groupby(np.searchsorted(cuts, areas["income"]) + 1).sum()


def coverage(stratum: pd.Series, residents: pd.Series) -> pd.DataFrame:
    """People per 1,000 residents of each stratum, and the weight that makes its people stand for its residents.

    The weights average one. No weight can stand for a stratum without people.
    """
    table = residents[residents > 0].to_frame("residents")
    table["people"] = stratum.value_counts().reindex(table.index, fill_value=0)
    table["people_per_1000"] = 1000 * table["people"] / table["residents"]
    sampled = table[table["people"] > 0]
    shares = sampled[["residents", "people"]] / sampled[["residents", "people"]].sum()
    return table.assign(weight=shares["residents"] / shares["people"])


def panel_weights(stratum: pd.Series, table: pd.DataFrame) -> pd.Series:
    """Each person's weight from `coverage`; one for a person outside every stratum."""
    return stratum.map(table["weight"]).astype(float).fillna(1.0)
