"""From UTC epoch seconds to a city's wall clock."""

from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd

from graphstore.arrays import FloatArray, IntArray
from graphstore.errors import InputError, nearest_name


def checked_zone(timezone: str) -> str:
    try:
        return ZoneInfo(timezone).key
    except (KeyError, ValueError, OSError):
        raise InputError(
            f"There is no time zone {timezone!r}. {nearest_name(timezone, available_timezones())}"
        ) from None


def local_time(seconds: FloatArray | IntArray, timezone: str) -> pd.DatetimeIndex:
    """Naive wall-clock times, with NaT for NaN."""
    instants = np.round(np.asarray(seconds, dtype=float)).astype("datetime64[s]")
    return pd.DatetimeIndex(instants, tz="UTC").tz_convert(timezone).tz_localize(None)


def local_seconds(seconds: FloatArray | IntArray, timezone: str) -> IntArray:
    """Seconds on the wall clock since it showed 1970."""
    return local_time(seconds, timezone).to_numpy().astype(np.int64)
