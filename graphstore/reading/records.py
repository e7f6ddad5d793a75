"""Rows about the same thing become one record."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from graphstore.errors import InputError
from graphstore.ledger import Ledger


def with_ids(rows: pd.DataFrame, key: str, ledger: Ledger) -> pd.DataFrame:
    """The rows that have an id. All are counted as read."""
    ledger.rows_read += len(rows)
    ledger.drop(f"no {key}", rows[key].isna().sum())
    return rows[rows[key].notna()]


def check_kept(ledger: Ledger) -> None:
    """Refuse a load that has nothing left to write."""
    if not ledger.rows_kept:
        reasons = "; ".join(f"{reason}: {rows:,}" for reason, rows in ledger.dropped.items()) or "only a header"
        raise InputError(f"{', '.join(ledger.files[:3])}: no row can be used ({reasons}). Check the file's content.")


def agree(frames: Sequence[tuple[str, pd.DataFrame]], key: str | list[str], ledger: Ledger) -> pd.DataFrame:
    """One row per key from frames named by their files. Missing values are filled in, and two values are refused."""
    rows = pd.concat([frame for _, frame in frames], keys=range(len(frames))).droplevel(1)
    if not rows.duplicated(key).any():
        return rows.set_index(key).sort_index()
    repeated = rows.duplicated()
    ledger.drop("repeated", repeated.sum())
    rows = rows[~repeated]
    groups = rows.groupby(key)
    first = groups.transform("first")
    for name, expected in first.items():
        given = rows[name]
        same = np.isclose(given, expected, rtol=1e-9, atol=0) if given.dtype == float else given == expected
        if (clash := given.notna() & ~same).any():
            where = rows[clash].iloc[:1][key].to_numpy()[0]
            both = rows[(rows[key] == where).to_numpy().reshape(len(rows), -1).all(axis=1)][name].dropna()
            names = " and ".join(dict.fromkeys(frames[position][0] for position in both.index))
            shown = "" if name == "geometry" else f" ({expected[clash].iloc[0]} and {given[clash].iloc[0]})"
            who = where if isinstance(key, str) else " in ".join(filter(None, where))
            raise InputError(f"{names}: {who} has two values of {name!r}{shown}. Keep one, or rename a column.")
    return groups.first()
