"""A numba type for a SIMD vector of `LANE_COUNT` floats, and its operations.

numba's auto-vectorizer does not handle loops this short. LLVM splits the vectors to suit the processor.
Arrays must be float32 and contiguous, and are indexed as if they were flat.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from mvtui_mvrnn.kernels.algebra import LANE_COUNT

_LLVM_VECTOR = ir.VectorType(ir.FloatType(), LANE_COUNT)
_LANE_INDEX = ir.IntType(32)
_FAST_MATH = ("fast",)


class SimdVectorType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("SimdVector")


_VECTOR = SimdVectorType()
register_model(SimdVectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _LLVM_VECTOR))


def _is_supported(array: Any) -> bool:
    return bool(array.dtype == types.float32 and array.layout == "C")


def _emit_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), _LLVM_VECTOR.as_pointer())


def _emit_shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_LANE_INDEX, len(lanes)), lanes))


def _load(_: Any, array: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_emit_address(context, builder, signature, arguments), align=4)

    return (_VECTOR(array, types.intp), emit) if _is_supported(array) else None


def _store(_: Any, array: Any, start: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _emit_address(context, builder, signature, arguments), align=4)

    return (types.void(array, types.intp, _VECTOR), emit) if _is_supported(array) else None


def _broadcast(_: Any, scalar: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = builder.insert_element(_LLVM_VECTOR(None), arguments[0], _LANE_INDEX(0))
        return _emit_shuffle(builder, vector, [0] * LANE_COUNT)

    return _VECTOR(types.float32), emit


def _multiply(_: Any, first: Any, second: Any) -> Any:
    return _VECTOR(_VECTOR, _VECTOR), lambda context, builder, signature, arguments: builder.fmul(*arguments)


def _multiply_add(_: Any, first: Any, second: Any, addend: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fadd(builder.fmul(*arguments[:2], flags=_FAST_MATH), arguments[2], flags=_FAST_MATH)

    return _VECTOR(_VECTOR, _VECTOR, _VECTOR), emit


def _divide(_: Any, numerator: Any, denominator: Any) -> Any:
    return _VECTOR(_VECTOR, _VECTOR), lambda context, builder, signature, arguments: builder.fdiv(*arguments)


def _clip(_: Any, value: Any, low: Any, high: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value, low, high = arguments
        value = builder.select(builder.fcmp_ordered("<", value, low), low, value)
        return builder.select(builder.fcmp_ordered(">", value, high), high, value)

    return _VECTOR(_VECTOR, _VECTOR, _VECTOR), emit


def _sum_lanes(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = arguments[0]
        while half := vector.type.count // 2:
            halves = (_emit_shuffle(builder, vector, list(range(start, start + half))) for start in (0, half))
            vector = builder.fadd(*halves)
        return builder.extract_element(vector, _LANE_INDEX(0))

    return types.float32(_VECTOR), emit


def _advance(_: Any, offset: Any) -> Any:
    """Return `offset + LANE_COUNT`, opaque to LLVM, which would unroll loops that mostly run once."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        index = builder.add(arguments[0], arguments[0].type(LANE_COUNT))
        return builder.asm(ir.FunctionType(index.type, [index.type]), "", "=r,0", [index], side_effect=False)

    return types.intp(types.intp), emit


load, store, broadcast, multiply, multiply_add, divide, clip, sum_lanes, advance = map(
    intrinsic, (_load, _store, _broadcast, _multiply, _multiply_add, _divide, _clip, _sum_lanes, _advance)
)
