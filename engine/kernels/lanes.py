# mypy: disable-error-code="misc, untyped-decorator"
"""Operations on eight values at once, for kernels. The compiler does not vectorize loops this short.

Arrays are contiguous, and are taken as flat.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 8


def _address(context: Any, builder: Any, array_type: Any, place: Any, pointee: Any) -> Any:
    array, index = place
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), pointee.as_pointer())


@intrinsic
def load_word(typing: Any, array: Any, index: Any) -> Any:
    """Eight bytes from any position, as one number. Adding such numbers adds the bytes side by side."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature.args[0], arguments, ir.IntType(64))
        return builder.load(address, align=1)

    return types.uint64(array, types.intp), emit


@intrinsic
def raise_to(typing: Any, array: Any, index: Any, stamp: Any, start: Any, added: Any) -> Any:
    """array[index:][:LANES] = maximum(array[index:][:LANES], stamp[start:][:LANES] + added), all unsigned."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(context.get_value_type(array.dtype), LANES)
        target = _address(context, builder, array, arguments[:2], vector)
        source = _address(context, builder, stamp, arguments[2:4], vector)
        first = builder.insert_element(vector(None), arguments[4], ir.IntType(32)(0))
        spread = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
        old, new = builder.load(target, align=1), builder.add(builder.load(source, align=1), spread)
        builder.store(builder.select(builder.icmp_unsigned(">", new, old), new, old), target, align=1)

    return types.void(array, types.intp, stamp, types.intp, array.dtype), emit


@intrinsic
def count_bits(typing: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), emit


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start fetching from memory what will be read soon. The index need not lie within the array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, number = _address(context, builder, array, arguments, ir.IntType(8)), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, number(0), number(3), number(1)])  # to read, to keep, and data

    return types.void(array, types.intp), emit
