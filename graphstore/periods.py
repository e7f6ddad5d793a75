"""The periods by which flows are kept: "2020", "2020-03", "2020-03-02..2020-03-08", a free label, or "" for none."""

import re
from collections.abc import Collection
from typing import NamedTuple

import pandas as pd

from graphstore.errors import InputError

_DATE = r"(?:19|20)\d\d(?:-\d\d(?:-\d\d)?)?"


class Span(NamedTuple):
    """Both days are inside."""

    first: pd.Timestamp
    last: pd.Timestamp

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def middle(self) -> pd.Timestamp:
        return self.first + pd.Timedelta(days=(self.days - 1) // 2)

    def overlaps(self, other: "Span") -> bool:
        return self.first <= other.last and other.first <= self.last


def span(period: str) -> Span | None:
    """The days that a period covers, or None for a label."""
    if not (found := re.fullmatch(rf"({_DATE})(?:\.\.({_DATE}))?", period, re.ASCII)):
        return None
    try:
        days = Span(pd.Period(found[1]).start_time, pd.Period(found[2] or found[1]).end_time.normalize())
    except ValueError:
        raise InputError(f"The period {period!r} has a date that does not exist.") from None
    if days.last < days.first:
        raise InputError(f"The period {period!r} ends before it starts.")
    return days


def periods_within(wanted: str, stored: Collection[str]) -> list[str]:
    """The stored periods whose middle day lies in the wanted one, so that adjoining periods never share a week."""
    window = span(wanted)
    inside = [
        period
        for period in stored
        if period == wanted or (window and (days := span(period)) and window.first <= days.middle <= window.last)
    ]
    if not inside:
        known = sorted(filter(None, stored))
        listed = ", ".join(known) if len(known) <= 8 else f"{known[0]} to {known[-1]}"
        has = f"Its periods are {listed}" if known else "Its flows have no periods"
        raise InputError(f"The city has no flows in the period {wanted!r}. {has}. Write a period as FROM..TO.")
    return inside
