"""The tables of runs, as far as they still stand."""

import pandas as pd

from analytics.export.privacy import public_table
from analytics.parameters import with_variant
from graphstore.results.records import RunRecord

KEY_COLUMNS = {"gaps": ("outcome",), "communities": ("method",), "method_agreement": ("first", "second")}
"""The columns that hold a run's keys, by table or else by analysis."""


def named(run: RunRecord, key: str) -> str:
    """A key or a property's name as the run's variant has it."""
    return with_variant(key, run.parameters.get("name"))


def current_table(run: RunRecord, name: str, city: str | None, *, person_level: bool = False) -> pd.DataFrame:
    """The rows about a city, or about all, without the outcomes and methods that a later run has replaced."""
    table = run.tables[name] if person_level else public_table(run, name)
    if city is not None and "city" in table:
        table = table[table["city"] == city]
    for column in () if run.whole else KEY_COLUMNS.get(name) or KEY_COLUMNS.get(run.analysis, ()):
        if column in table:
            table = table[table[column].map(lambda key: named(run, key)).isin(run.keys)]
    return table.reset_index(drop=True)
