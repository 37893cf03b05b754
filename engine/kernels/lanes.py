# mypy: disable-error-code="misc, untyped-decorator"
"""Operations on several values at once, for kernels: sixteen floats kept in vector registers, or eight bytes.

The compiler vectorizes only innermost loops, and a convolution needs its sums to stay in registers
across one.
LLVM splits the sixteen lanes into whatever the processor has.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_lanes = _Lanes()


def _element(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The address of element arguments[1] of the contiguous array arguments[0], taken as flat."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _element(context, builder, signature, arguments)
        return builder.load(builder.bitcast(address, _VECTOR.as_pointer()), align=4)

    return _lanes(array, types.intp), emit


@intrinsic
def store_above(typing: Any, array: Any, index: Any, lanes: Any, floor: Any) -> Any:
    """array[index : index + LANES] = maximum(lanes, floor)"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values, least = arguments[2], _spread(builder, arguments[3])
        raised = builder.select(builder.fcmp_ordered(">", values, least), values, least)
        address = _element(context, builder, signature, arguments)
        builder.store(raised, builder.bitcast(address, _VECTOR.as_pointer()), align=4)

    return types.void(array, types.intp, _lanes, types.float32), emit


@intrinsic
def add_product(typing: Any, array: Any, index: Any, lanes: Any, total: Any) -> Any:
    """total + array[index] * lanes"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        factor = _spread(builder, builder.load(_element(context, builder, signature, arguments)))
        fused = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(_VECTOR, [_VECTOR] * 3), f"llvm.fmuladd.v{LANES}f32"
        )
        return builder.call(fused, [factor, arguments[2], arguments[3]])

    return _lanes(array, types.intp, _lanes, _lanes), emit


@intrinsic
def add(typing: Any, first: Any, second: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fadd(*arguments)

    return _lanes(_lanes, _lanes), emit


@intrinsic
def load_word(typing: Any, array: Any, index: Any) -> Any:
    """Eight bytes from any position, as one number. Adding such numbers adds the bytes side by side."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _element(context, builder, signature, arguments)
        return builder.load(builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)

    return types.uint64(array, types.intp), emit
