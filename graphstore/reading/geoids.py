"""Ids of US block groups and tracts, repaired after spreadsheets and census exports. Other ids pass as they are."""

import numpy as np
import pandas as pd

from graphstore.errors import InputError

BLOCK_GROUP_DIGITS, TRACT_DIGITS, COUNTY_DIGITS = 12, 11, 5
STATES = frozenset(f"{code:02}" for code in (*range(1, 57), 72) if code not in (3, 7, 14, 43, 52))
# The highest county code in each state whose own code starts with a zero.
_LAST_COUNTY = {"1": 133, "2": 290, "4": 27, "5": 149, "6": 115, "8": 125, "9": 190}
SUMMARY_LEVEL = r"^\d{3}[0-9A-Z]{2,4}US"

VINTAGE = (
    "The likely cause is 2010 against 2020 census geography, or files for another city. "
    "Use files of one place and one census."
)


def is_us(ids: pd.Series, digits: int) -> pd.Series:
    """Which ids have the form of a US block group (12 digits) or tract (11)."""
    return ids.str.fullmatch(f"[0-9]{{{digits}}}") & ids.str[:2].isin(STATES)


def counties(ids: pd.Series) -> pd.Series:
    """The county of each US block group or tract, and "" for any other id."""
    return ids.str[:COUNTY_DIGITS].where(is_us(ids, BLOCK_GROUP_DIGITS) | is_us(ids, TRACT_DIGITS), "")


def is_larger_area(ids: pd.Series) -> pd.Series:
    """Which ids a census export marks as neither a tract nor a block group."""
    return ids.str.contains(SUMMARY_LEVEL) & ~ids.str.startswith(("140", "150"))


def _lost_zero(ids: pd.Series, digits: int) -> pd.Series:
    shaped = ids.str.fullmatch(f"[0-9]{{{digits - 1}}}")
    county = pd.to_numeric(ids.where(shaped).str[1:4])
    return (county > 0) & (county <= ids.str[:1].map(_LAST_COUNTY))


def repair(ids: pd.Series, block_groups: pd.Index, tracts: pd.Index, file: str, are_tracts: bool = False) -> pd.Series:
    """The ids without their census prefix and with their leading zero, given the areas that are known."""
    ids = ids.astype("str")
    if not ids.count():
        return ids
    marked = ids.str.contains(SUMMARY_LEVEL)
    ids = ids.str.replace(SUMMARY_LEVEL, "", regex=True)
    whole = is_us(ids, BLOCK_GROUP_DIGITS)
    if (whole & ids.str.endswith("000000")).sum() > ids.count() / 2:
        raise InputError(
            f"{file}: ids such as {ids[whole].iloc[0]} have been rounded, as a spreadsheet does. "
            "Use the original file, or import the column as text."
        )
    settled = marked | ids.isin(block_groups) | ids.isin(tracts)
    tract = is_us(ids, TRACT_DIGITS)
    short = _lost_zero(ids, BLOCK_GROUP_DIGITS) & ~settled & (not are_tracts)
    short_tract = _lost_zero(ids, TRACT_DIGITS) & ~settled
    if (whole | tract | short | short_tract | settled).sum() <= ids.count() / 2:
        return ids
    if (doubtful := short & tract).any():
        certain = pd.concat([ids[(whole | tract) & ~doubtful], "0" + ids[(short | short_tract) & ~doubtful]])
        short[doubtful] = _are_block_groups(ids[doubtful], certain, block_groups.union(tracts), file)
    return ids.mask(short | short_tract, "0" + ids)


def _are_block_groups(ids: pd.Series, certain: pd.Series, known: pd.Index, file: str) -> pd.Series:
    """For ids of 11 digits that could be either: by their state among the other areas, or else by the column's kind."""
    states = {*known.astype("str").str[:2], *certain.str[:2]}
    as_block_group, as_tract = ("0" + ids.str[:1]).isin(states), ids.str[:2].isin(states)
    if (as_block_group != as_tract).all():
        return as_block_group
    if len(lengths := np.unique(certain.str.len())) == 1:
        return as_block_group.where(as_block_group != as_tract, lengths[0] == BLOCK_GROUP_DIGITS)
    raise InputError(
        f"{file}: ids such as {ids.iloc[0]} could be tracts, or block groups that lost their leading zero. "
        "Restore the zero, load the city's block groups first, or name a column of tracts with --column tract=HEADER."
    )


def check_join(matched: float, total: float, what: str) -> None:
    """Refuse a join that mostly fails."""
    if matched < total / 2:
        raise InputError(f"Only {matched / total:.0%} of {what} match the city's areas. {VINTAGE}")
