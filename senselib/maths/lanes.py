"""Sixteen floats at a time inside a Numba kernel.

Numba's own vectoriser spends about as long entering and leaving a 300-float loop as inside it. These few operations let
a kernel keep sums in registers instead. LLVM maps them to whatever the processor has.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

LANES = 16
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INT32 = ir.IntType(32)


class _LanesType(types.Type):
    pass


_lanes = _LanesType("float32x16")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def padded_zeros(*shape: int) -> np.ndarray:
    """float32 zeros whose last axis is rounded up to whole lanes, each row starting on a cache line."""
    shape = (*shape[:-1], -(-shape[-1] // LANES) * LANES)
    size = int(np.prod(shape))
    memory = np.zeros(size + LANES, np.float32)
    skip = -memory.ctypes.data % (4 * LANES) // 4
    return memory[skip : skip + size].reshape(shape)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any = _FLOATS) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), kind.as_pointer())


def _shuffle(builder: Any, value: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(value, value, ir.Constant(ir.VectorType(_INT32, len(order)), order))


@intrinsic
def load(_: Any, array: Any, at: Any) -> Any:
    """The lanes that start at flat position `at`. Bounds are not checked."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4, typ=_FLOATS)

    return _lanes(array, types.int64), generate


@intrinsic
def store(_: Any, array: Any, at: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.int64, _lanes), generate


@intrinsic
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Start bringing one cache line in, without waiting for it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, ir.IntType(8))
        declaration = ir.FunctionType(ir.VoidType(), [address.type, _INT32, _INT32, _INT32])
        call = builder.module.declare_intrinsic("llvm.prefetch", [address.type], declaration)
        builder.call(call, [address, _INT32(0), _INT32(2), _INT32(1)])

    return types.void(array, types.int64), generate


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """The number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _shuffle(builder, builder.insert_element(_FLOATS(None), arguments[0], _INT32(0)), [0] * LANES)

    return _lanes(types.float32), generate


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        product = builder.fmul(arguments[0], arguments[1], flags=["contract"])
        return builder.fadd(product, arguments[2], flags=["contract"])

    return _lanes(_lanes, _lanes, _lanes), generate


@intrinsic
def total(_: Any, value: Any) -> Any:
    """The sum of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums, half = arguments[0], LANES // 2
        while half:
            low, high = list(range(half)), list(range(half, 2 * half))
            sums, half = builder.fadd(_shuffle(builder, sums, low), _shuffle(builder, sums, high)), half // 2
        return builder.extract_element(sums, _INT32(0))

    return types.float32(_lanes), generate
