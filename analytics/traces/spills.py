"""Partitioning pings by person through files, so that no more than a part is ever in memory.

A person's id hashes to a slot. A spill is a batch of pings with one row per person, in order of slot; a part is a
range of slots, and so one slice of every spill.
"""

from collections.abc import Sequence
from pathlib import Path
from uuid import uuid4

import numpy as np
import pandas as pd
import pyarrow as pa

from analytics.traces.tracks import COLUMNS, Runs, grouped
from graphstore.arrays import IntArray
from graphstore.errors import InputError
from graphstore.reading.pings_columns import Pings

SLOTS = 1 << 16


def write_spill(pings: Pings, folder: Path) -> tuple[Path, IntArray]:
    """The spill's file and its pings per slot."""
    hashes = pd.util.hash_array(pings.people.ids.fill_null("").to_numpy(zero_copy_only=False), categorize=False)
    slot = (hashes % SLOTS).astype(np.uint16)
    tracks, order = grouped(pings, np.argsort(slot, kind="stable"))
    lists = {name: pa.LargeListArray.from_arrays(tracks.bounds, getattr(tracks, name)) for name in COLUMNS}
    batch = pa.record_batch({"slot": slot[order], "user": tracks.user, **lists})
    return _write(batch, folder), np.bincount(slot[order], np.diff(tracks.bounds), SLOTS).astype(np.int64)


def merge_spills(spills: Sequence[Path], slots: range, folder: Path) -> Path:
    """One spill with what several hold of these slots."""
    return _write(_slices(spills, slots).sort_by("slot"), folder)


def _write(batch: pa.RecordBatch, folder: Path) -> Path:
    """The name is new each time, since Dask runs a task again if it loses the worker."""
    path = folder / f"{uuid4().hex}.arrow"
    try:
        with pa.ipc.new_file(path, batch.schema) as writer:
            writer.write_batch(batch)
    except OSError as error:
        raise InputError(f"Cannot write into {folder.parent}: {error}. Give --work-dir a folder with room.") from None
    return path


def read_part(spills: Sequence[Path], slots: range) -> Runs:
    part = _slices(spills, slots)
    bounds = part["time"].offsets.to_numpy()
    return Runs(part["user"], bounds[:-1], bounds[1:], *(part[name].values.to_numpy() for name in COLUMNS))


def _slices(spills: Sequence[Path], slots: range) -> pa.RecordBatch:
    return pa.concat_batches([_slice(path, slots) for path in spills])


def _slice(path: Path, slots: range) -> pa.RecordBatch:
    with pa.memory_map(str(path)) as file:
        batch = pa.ipc.open_file(file).get_batch(0)
        first, stop = np.searchsorted(batch["slot"].to_numpy(), [slots.start, slots.stop])
        return batch[first:stop]
