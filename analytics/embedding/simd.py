"""Operations on rows of a float32 matrix, eight numbers at a time, for use inside numba kernels.

LLVM does not vectorise a loop that writes to nine rows which may coincide, so these spell out its portable vector
instructions. A matrix must be C-contiguous and a multiple of `LANES` wide. No index is checked.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from graphstore.arrays import FloatArray

LANES = 8
CACHE_LINE_BYTES = 64
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INT32 = ir.IntType(32)


def aligned_zeros(rows: int, columns: int) -> FloatArray:
    """A matrix of at least so many columns that these operations can work on, starting at a cache line."""
    width = -(-columns // LANES) * LANES
    spare = np.zeros(rows * width + CACHE_LINE_BYTES // 4, dtype=np.float32)
    start = -spare.ctypes.data % CACHE_LINE_BYTES // 4
    return spare[start : start + rows * width].reshape(rows, width)


def pick(builder: Any, lanes: Sequence[int], *vectors: Any) -> Any:
    """Some lanes of one vector, or of two laid end to end."""
    return builder.shuffle_vector(vectors[0], vectors[-1], ir.Constant(ir.VectorType(_INT32, len(lanes)), list(lanes)))


class Emitter:
    """Writes vector instructions over the arguments of an intrinsic."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self.builder = builder
        self.arguments = [
            context.make_array(kind)(context, builder, value) if isinstance(kind, types.Array) else value
            for kind, value in zip(signature.args, arguments, strict=True)
        ]

    def width(self, matrix: Any) -> Any:
        return self.builder.extract_value(matrix.shape, 1)

    def row(self, matrix: Any, index: Any) -> Any:
        return self.builder.gep(matrix.data, [self.builder.mul(index, self.width(matrix))])

    def columns(self, matrix: Any, step: int = LANES) -> Any:
        width = self.width(matrix)
        return cgutils.for_range_slice(self.builder, width.type(0), width, width.type(step))

    def load(self, row: Any, column: Any) -> Any:
        return self.builder.load(self._address(row, column), align=4)

    def store(self, row: Any, column: Any, vector: Any) -> None:
        self.builder.store(vector, self._address(row, column), align=4)

    def _address(self, row: Any, column: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(row, [column]), _VECTOR.as_pointer())

    def multiply_add(self, a: Any, b: Any, c: Any) -> Any:
        return self.builder.fadd(self.builder.fmul(a, b, flags=["contract"]), c, flags=["contract"])

    def spread(self, number: Any) -> Any:
        vector = self.builder.insert_element(_constant(0), number, _INT32(0))
        return pick(self.builder, [0] * LANES, vector)

    def spread_each(self, vector: Any) -> list[Any]:
        return [pick(self.builder, [lane] * LANES, vector) for lane in range(LANES)]

    def totals(self, vectors: list[Any]) -> Any:
        """The sum of each of eight vectors, as one vector."""
        neighbours = [0, 2, 8, 10, 4, 6, 12, 14], [1, 3, 9, 11, 5, 7, 13, 15]
        halves = [0, 1, 2, 3, 8, 9, 10, 11], [4, 5, 6, 7, 12, 13, 14, 15]
        for sides in (neighbours, neighbours, halves):
            pairs = zip(vectors[::2], vectors[1::2], strict=True)
            vectors = [self.builder.fadd(*(pick(self.builder, side, a, b) for side in sides)) for a, b in pairs]
        return vectors[0]

    def sigmoid(self, x: Any) -> Any:
        """The logistic function to within 0.001, from the [5/4] Padé approximant of tanh."""
        build, square = self.builder, self.builder.fmul(x, x)
        above = self.multiply_add(build.fadd(square, _constant(420)), square, _constant(15120))
        below = self.multiply_add(self.multiply_add(square, _constant(60), _constant(6720)), square, _constant(60480))
        value = build.fadd(build.fdiv(build.fmul(x, above), below), _constant(0.5))
        value = build.select(build.fcmp_ordered(">", value, _constant(0)), value, _constant(0))
        return build.select(build.fcmp_ordered("<", value, _constant(1)), value, _constant(1))

    def dots(self, matrix: Any, row: Any, others: list[Any]) -> Any:
        """The dot products of one row with eight others, in one pass."""
        sums = [cgutils.alloca_once_value(self.builder, _constant(0)) for _ in others]
        with self.columns(matrix) as (column, _):
            own = self.load(row, column)
            for other, total in zip(others, sums, strict=True):
                self.builder.store(self.multiply_add(own, self.load(other, column), self.builder.load(total)), total)
        return self.totals([self.builder.load(total) for total in sums])

    def attract(self, matrix: Any, row: Any, others: list[Any], amounts: Any) -> None:
        """Add to each of eight rows its amount of one row, and to that row the same amounts of them."""
        spread = self.spread_each(amounts)
        with self.columns(matrix) as (column, _):
            before = after = self.load(row, column)
            for other, amount in zip(others, spread, strict=True):
                theirs = self.load(other, column)
                after = self.multiply_add(amount, theirs, after)
                self.store(other, column, self.multiply_add(amount, before, theirs))
            self.store(row, column, after)


def _constant(number: float) -> Any:
    return ir.Constant(_VECTOR, [float(number)] * LANES)


@intrinsic
def descend(_: Any, matrix: Any, row: Any, targets: Any, at: Any, positives: Any, pull: Any, push: Any) -> Any:
    """One step of logistic loss between `row` and the eight rows `targets[at : at + 8]`.

    Targets before position `positives` have label 1 and rate `pull`; the others have label 0 and rate `push`.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        emit = Emitter(context, builder, signature, arguments)
        matrix, row, targets, at, positives, pull, push = emit.arguments
        own = emit.row(matrix, row)
        places = [builder.gep(targets.data, [builder.add(at, at.type(lane))]) for lane in range(LANES)]
        others = [emit.row(matrix, builder.sext(builder.load(place), at.type)) for place in places]
        left = emit.spread(builder.sitofp(builder.sub(positives, at), ir.FloatType()))
        positive = builder.fcmp_ordered("<", ir.Constant(_VECTOR, [float(lane) for lane in range(LANES)]), left)
        labels = builder.select(positive, _constant(1), _constant(0))
        rates = builder.select(positive, emit.spread(pull), emit.spread(push))
        errors = builder.fsub(labels, emit.sigmoid(emit.dots(matrix, own, others)))
        emit.attract(matrix, own, others, builder.fmul(errors, rates))

    return types.void(matrix, types.intp, targets, types.intp, types.intp, types.float32, types.float32), generate


@intrinsic
def copy_row(_: Any, matrix: Any, row: Any, source: Any) -> Any:
    """`matrix[row] = matrix[source]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        emit = Emitter(context, builder, signature, arguments)
        matrix, row, source = emit.arguments
        own, other = emit.row(matrix, row), emit.row(matrix, source)
        with emit.columns(matrix) as (column, _):
            emit.store(own, column, emit.load(other, column))

    return types.void(matrix, types.intp, types.intp), generate


@intrinsic
def blend_row(_: Any, matrix: Any, row: Any, keep: Any, source: Any, take: Any) -> Any:
    """`matrix[row] = keep * matrix[row] + take * matrix[source]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        emit = Emitter(context, builder, signature, arguments)
        matrix, row, keep, source, take = emit.arguments
        own, other = emit.row(matrix, row), emit.row(matrix, source)
        keep, take = emit.spread(keep), emit.spread(take)
        with emit.columns(matrix) as (column, _):
            kept = builder.fmul(keep, emit.load(own, column))
            emit.store(own, column, emit.multiply_add(take, emit.load(other, column), kept))

    return types.void(matrix, types.intp, types.float32, types.intp, types.float32), generate


@intrinsic(prefer_literal=True)
def prefetch_row(_: Any, matrix: Any, row: Any, for_writing: Any) -> Any:
    """Start to bring `matrix[row]` into the cache. `for_writing` must be a constant."""
    hints = [_INT32(int(for_writing.literal_value)), _INT32(3), _INT32(1)]

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        emit = Emitter(context, builder, signature, arguments)
        matrix, row, _ = emit.arguments
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT32, _INT32, _INT32])
        prefetch, own = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), emit.row(matrix, row)
        with emit.columns(matrix, CACHE_LINE_BYTES // 4) as (column, _):
            builder.call(prefetch, [builder.bitcast(builder.gep(own, [column]), cgutils.voidptr_t), *hints])

    return types.void(matrix, types.intp, for_writing), generate
