"""Products of the very small matrices of attention, where a call to BLAS costs more than the work.

Numba cannot keep a tile of sums in vector registers by itself, so that loop is given to LLVM.
Its cache notices a change here only once `kernels.py` has been touched too.
"""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from model.ragged import Array

TILE_ROWS, TILE_COLUMNS = 4, 16


@intrinsic
def _tile(_: Any, left: Any, right: Any, out: Any, row: Any, column: Any, depth: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.FloatType(), TILE_COLUMNS)
        first_row, first_column, steps = arguments[3:]
        rows = [builder.add(first_row, first_row.type(n)) for n in range(TILE_ROWS)]

        def cell(matrix: int, *index: Any, kind: Any = vector) -> Any:
            type_ = signature.args[matrix]
            array = context.make_array(type_)(context, builder, arguments[matrix])
            pointer = cgutils.get_item_pointer(context, builder, type_, array, index)
            return builder.bitcast(pointer, kind.as_pointer())

        def spread(number: Any) -> Any:
            lanes = ir.VectorType(cgutils.int32_t, TILE_COLUMNS)(None)
            one = builder.insert_element(vector(None), number, cgutils.int32_t(0))
            return builder.shuffle_vector(one, one, lanes)

        sums = [cgutils.alloca_once_value(builder, vector(None)) for _ in rows]
        with cgutils.for_range(builder, steps) as step:
            columns = builder.load(cell(1, step.index, first_column), align=4)
            for each, total in zip(rows, sums, strict=True):
                factor = spread(builder.load(cell(0, each, step.index, kind=vector.element)))
                term = builder.fmul(factor, columns, flags=["fast"])
                builder.store(builder.fadd(builder.load(total), term, flags=["fast"]), total)
        for each, total in zip(rows, sums, strict=True):
            builder.store(builder.load(total), cell(2, each, first_column), align=4)

    return numba.void(left, right, out, row, column, depth), generate


@numba.njit(inline="always")
def multiply(left: Array, right: Array, out: Array) -> None:
    """Sets `out` to `left @ right`. It must be whole tiles, and all rows contiguous float32."""
    for row in range(0, len(out), TILE_ROWS):
        for column in range(0, out.shape[1], TILE_COLUMNS):
            _tile(left, right, out, row, column, len(right))  # type: ignore[call-arg]
