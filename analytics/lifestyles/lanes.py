"""A numba type for one row of a float32 matrix held in vector registers.

LLVM will not vectorise a loop over a dozen behaviours whose length it learns only at run time. Here the width is part
of the type: `blocks` is any tuple with one entry for every `LANES` columns. No index is checked.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from analytics.embedding.simd import LANES, pick

_INT32 = ir.IntType(32)


class Lanes(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Lanes({width})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.FloatType(), kind.width))


def _address(context: Any, builder: Any, kind: Any, matrix: Any, row: Any, lanes: Lanes) -> Any:
    rows = builder.bitcast(context.make_array(kind)(context, builder, matrix).data, cgutils.voidptr_t)
    start = builder.gep(rows, [builder.mul(row, row.type(4 * lanes.width))])
    return builder.bitcast(start, context.get_value_type(lanes).as_pointer())


@intrinsic
def load(_: Any, matrix: Any, row: Any, blocks: Any) -> Any:
    lanes = Lanes(LANES * len(blocks))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, matrix, arguments[0], arguments[1], lanes), align=4)

    return lanes(matrix, types.intp, blocks), generate


@intrinsic
def store(_: Any, matrix: Any, row: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, matrix, arguments[0], arguments[1], lanes), align=4)

    return types.void(matrix, types.intp, lanes), generate


@intrinsic
def spread(_: Any, number: Any, like: Any) -> Any:
    """`number` in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return pick(builder, [0] * like.width, builder.insert_element(arguments[1], arguments[0], _INT32(0)))

    return like(types.float32, like), generate


def _add(builder: Any, a: Any, b: Any) -> Any:
    return builder.fadd(a, b, flags=["contract"])


def _subtract(builder: Any, a: Any, b: Any) -> Any:
    return builder.fsub(a, b, flags=["contract"])


def _multiply(builder: Any, a: Any, b: Any) -> Any:
    return builder.fmul(a, b, flags=["contract"])


def _divide(builder: Any, a: Any, b: Any) -> Any:
    return builder.fdiv(a, b)


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _lane_by_lane(operation: Any, emit: Any) -> None:
    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        return a(a, b), lambda context, builder, signature, arguments: emit(builder, *arguments)

    def with_lanes(a: Any, b: Any) -> Any:
        return apply(a, b)

    def with_number(a: Any, b: Any) -> Any:
        return apply(a, spread(b, a))

    @overload(operation)
    def choose(a: Any, b: Any) -> Any:
        return (with_lanes if a == b else with_number) if isinstance(a, Lanes) else None


def _across_lanes(emit: Any) -> Any:
    @intrinsic
    def fold(_: Any, lanes: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            vector, *rest = (pick(builder, range(at, at + LANES), arguments[0]) for at in range(0, lanes.width, LANES))
            for block in rest:
                vector = emit(builder, vector, block)
            for half in (4, 2, 1):
                vector = emit(builder, *(pick(builder, range(at, at + half), vector) for at in (0, half)))
            return builder.extract_element(vector, _INT32(0))

        return types.float32(lanes), generate

    return fold


def at_least(a: Any, b: Any) -> Any:
    """The larger of `a` and `b` in each lane. Like the operators, it takes a number for `b` too."""
    raise TypeError("Lanes exist only inside numba kernels.")


_lane_by_lane(operator.add, _add)
_lane_by_lane(operator.sub, _subtract)
_lane_by_lane(operator.mul, _multiply)
_lane_by_lane(operator.truediv, _divide)
_lane_by_lane(at_least, _larger)
total = _across_lanes(_add)
largest = _across_lanes(_larger)
