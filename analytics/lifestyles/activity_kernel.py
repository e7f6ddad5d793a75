"""Activity vectors from counts, in one pass."""

import numpy as np
from numba import njit

from graphstore.arrays import FloatArray, IntArray


@njit(cache=True, nogil=True, error_model="numpy")
def share_rows(
    indptr: IntArray,
    indices: IntArray,
    counts: FloatArray,
    rows: IntArray,
    column_of: IntArray,
    time_shares: FloatArray,
    first_time_column: int,
    out_indptr: IntArray,
    out_indices: IntArray,
    out_shares: FloatArray,
) -> None:
    """Fill a CSR matrix with `rows` of the counts as shares of their sum, each followed by its `time_shares`.

    `column_of` gives each column of the counts its new place, or -1 to leave it out.
    """
    filled = 0
    for position in range(len(rows)):
        row, first, visits = rows[position], filled, 0.0
        for at in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            column = column_of[indices[at]]
            if column >= 0:
                out_indices[filled] = column
                out_shares[filled] = counts[at]
                visits += counts[at]
                filled += 1
        for at in range(np.uint64(first), np.uint64(filled)):
            out_shares[at] /= visits
        for slot in range(time_shares.shape[1]):
            if time_shares[position, slot] > 0:
                out_indices[filled] = first_time_column + slot
                out_shares[filled] = time_shares[position, slot]
                filled += 1
        out_indptr[position + 1] = filled
