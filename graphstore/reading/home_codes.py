"""The keys of a vendor's JSON become positions among the city's block groups, inside DuckDB's own pipeline."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphstore.reading import geoids
from graphstore.reading.tables import Connection

ELSEWHERE, SAME_COUNTY = -1, -2
"""The codes of keys that are none of the city's. Many in its own counties point to another census."""
_COUNTY_DIGITS = 5


def define_home_codes(connection: Connection, block_groups: pd.Index) -> None:
    """Give the connection the function `home_codes(keys)`. DuckDB's own cast to an enum is very slow on a miss."""
    ids = pd.Series(block_groups)
    us = ids[geoids.is_us(ids, geoids.BLOCK_GROUP_DIGITS)]
    spellings = pd.concat([ids, us[us.str.startswith("0")].str[1:]])
    known, positions = pa.array(spellings, pa.string()), spellings.index.to_numpy(np.int32)
    counties = pa.array(us.str[:_COUNTY_DIGITS].unique(), pa.string())

    def home_codes(cells: pa.ChunkedArray) -> pa.Array:
        lists = cells.combine_chunks()
        found = pc.index_in(lists.values, known).fill_null(-1).to_numpy()
        codes, missed = positions[found], np.flatnonzero(found < 0)
        nearby = pc.is_in(pc.utf8_slice_codeunits(lists.values.take(missed), 0, _COUNTY_DIGITS), counties)
        codes[missed] = np.where(nearby, SAME_COUNTY, ELSEWHERE)
        return pa.ListArray.from_arrays(lists.offsets, codes)

    connection.create_function("home_codes", home_codes, ["VARCHAR[]"], "INTEGER[]", type="arrow")  # type: ignore
