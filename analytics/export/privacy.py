"""The rule for all that is shared: no figure rests on fewer than five people."""

import pandas as pd

from graphstore.errors import MissingDataError
from graphstore.results.records import RunRecord

MIN_PEOPLE = 5


class TooFewError(MissingDataError):
    """A study ran, but nothing in a part of it rests on enough people to be shown."""


def too_few(people: pd.Series) -> pd.Series:
    """A count of zero says nothing of anybody, and a missing one marks data that came aggregated."""
    return (people > 0) & (people < MIN_PEOPLE)


def showable(people: pd.Series, whole: pd.Series | None = None, totals: pd.Series | None = None) -> pd.Series:
    """Which parts may be shown beside the value of the `whole` that each is in, and whose people `totals` counts.

    Subtracting the parts from their whole gives the value of the rest. Where that rest is too few people, the
    smallest part that could be shown joins it. Without `whole`, all are parts of one.
    """
    shown, whole = people >= MIN_PEOPLE, pd.Series("" if whole is None else whole, people.index)
    in_parts = people.groupby(whole).sum()
    everyone = in_parts if totals is None else totals.reindex(in_parts.index).fillna(in_parts)
    exposed = too_few(everyone - people.where(shown, 0).groupby(whole).sum())
    smallest = people[shown & whole.isin(exposed.index[exposed])].groupby(whole).idxmin()
    return shown & ~people.index.isin(smallest)


def public_table(run: RunRecord, name: str) -> pd.DataFrame:
    """A run's table without the rows that rest on too few people."""
    table = run.tables[name]
    if name == "pairs" and run.tables["effects"]["people"].notna().any():
        # An area is matched if it has one sampled resident, so the list tells where somebody lives.
        return table.iloc[:0]
    if "city" in table:
        table = table[~table["city"].isin(_small_cities(run))]
    elif set(run.cities) <= set(_small_cities(run)):
        return table.iloc[:0]
    if "people" not in table:
        return table
    if name == "tract_affinity":
        return table[showable(table["people"], table["method"])]
    if not table.columns.intersection(["tract", "poi"]).empty:
        # If the rows of nobody stayed, a missing row would tell that somebody lives or goes there.
        return table[~(table["people"] < MIN_PEOPLE)]
    return table[~too_few(table["people"])]


def _small_cities(run: RunRecord) -> list[str]:
    """The cities in which the whole study has too few people."""
    if run.analysis == "communities":
        return run.cities * bool(run.tables["methods"]["people"].max() < MIN_PEOPLE)
    if run.analysis == "lifestyles":
        weights = run.tables["city_weights"]
        return weights["city"][too_few(weights["people"])].unique().tolist()
    return []
