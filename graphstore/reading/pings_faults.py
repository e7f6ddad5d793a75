"""Pings that cannot be used, whatever the pings around them."""

from concurrent.futures import Executor
from functools import partial

import numpy as np

from graphstore.arrays import BoolArray
from graphstore.ledger import Ledger
from graphstore.reading.pings_columns import NO_TIME, Pings, task_rows
from graphstore.reading.polygons import NORTHERNMOST, SOUTHERNMOST

OFF_THE_MAP = "coordinates out of range"
MAX_SHARE_OFF_THE_MAP = 0.01
"""Up to this share of a file is put down to faulty receivers; more is a fault of the file."""


def is_off_the_map(ledger: Ledger) -> bool:
    return ledger.dropped.get(OFF_THE_MAP, 0) > MAX_SHARE_OFF_THE_MAP * ledger.rows_read


def usable(pings: Pings, inaccurate: BoolArray, ledger: Ledger, pool: Executor) -> Pings:
    """The pings without a fault. All are counted as read, and the others as dropped for their first fault."""
    ledger.rows_read += len(pings.time)
    people, latitude, longitude = pings.people, pings.latitude, pings.longitude
    suspect = inaccurate.any() or people.ids.null_count
    if not suspect and all(pool.map(partial(_is_flawless, pings), task_rows(len(latitude)))):
        return pings
    faults = {
        "no user": people.ids.is_null().to_numpy(zero_copy_only=False)[people.of_each],
        "no time": pings.time == NO_TIME,
        "no coordinates": np.isnan(latitude) | np.isnan(longitude),
        OFF_THE_MAP: (latitude < SOUTHERNMOST) | (latitude > NORTHERNMOST) | (np.abs(longitude) > 180),
        "at (0, 0)": (latitude == 0) & (longitude == 0),
        "poor accuracy": inaccurate,
    }
    keep = np.ones(len(latitude), bool)
    for reason, faulty in faults.items():
        ledger.drop(reason, int(np.count_nonzero(keep & faulty)))
        keep &= ~faulty
    return Pings(people.where(keep), pings.time[keep], latitude[keep], longitude[keep])


def _is_flawless(pings: Pings, rows: slice) -> bool:
    """What the extremes alone can tell; they are NaN if any cell is."""
    latitude, longitude = pings.latitude[rows], pings.longitude[rows]
    south, north, west, east = latitude.min(), latitude.max(), longitude.min(), longitude.max()
    in_range = south >= SOUTHERNMOST and north <= NORTHERNMOST and west >= -180 and east <= 180
    holds_origin = south <= 0 <= north and west <= 0 <= east
    return bool(in_range and not holds_origin and pings.time[rows].min() != NO_TIME)
