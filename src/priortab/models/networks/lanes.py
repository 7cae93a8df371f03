"""SIMD vectors for numba kernels.

Numba vectorises only long inner loops, and a sparse product's are short. Here each item of an array is a record of
a few numbers, its lanes. Kernels `get` and `put` whole items and do arithmetic on them, which LLVM lowers to the
vector registers of whatever CPU it runs on. A plain number in such arithmetic stands for all lanes.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

CACHE_LINE = 64  # bytes
FLAGS = ("contract", "nsz")  # multiply-adds may be fused; NaN and infinity keep their meaning
# An intrinsic is defined with a typing context first, and called without it.
intrinsic: Callable[[Any], Any] = extending.intrinsic


def empty(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """Allocate an array that starts on a cache line, so that no item spans more lines than it must."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


def as_lanes(array: np.ndarray) -> np.ndarray:
    """View a contiguous array with its last axis as the lanes."""
    return array.view([("lanes", array.dtype, array.shape[-1:])])[..., 0]


class Vector(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        self.llvm = ir.VectorType(ir.FloatType() if dtype.bitwidth == 32 else ir.DoubleType(), count)
        super().__init__(f"Vector({dtype}, {count})")

    @classmethod
    def of(cls, array: Any) -> "Vector":
        lanes = array.dtype.typeof("lanes")
        return cls(lanes.dtype, lanes.nitems)


@register_model(Vector)
class VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind, vector = signature.args[0], Vector.of(signature.args[0]).llvm
    start = builder.bitcast(context.make_array(kind)(context, builder, values[0]).data, vector.as_pointer())
    return builder.gep(start, [context.cast(builder, values[1], signature.args[1], types.intp)])


@intrinsic
def get(_: Any, array: Any, index: Any) -> Any:
    """Load the item at a position in the flattened array."""
    return Vector.of(array)(array, index), lambda *call: call[1].load(_address(*call), align=4)


@intrinsic
def put(_: Any, array: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = _broadcast(context, builder, Vector.of(array), values[2], value)
        builder.store(vector, _address(context, builder, signature, values), align=4)

    return types.none(array, index, value), generate


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to bring an item into the cache, so that a later `get` need not wait for it."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        start = builder.bitcast(_address(context, builder, signature, values), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for line in range(0, array.dtype.size, CACHE_LINE):
            builder.call(
                function, [builder.gep(start, [cgutils.intp_t(line)]), *map(cgutils.int32_t, (0, 3, 1))]
            )

    return types.none(array, index), generate


@intrinsic
def absolute(_: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        name = f"llvm.fabs.v{vector.count}f{vector.dtype.bitwidth}"
        kind = ir.FunctionType(vector.llvm, [vector.llvm])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)

    return vector(vector), generate


@intrinsic
def zero(_: Any, array: Any) -> Any:
    """Return as many zeros as an item of the array has lanes."""
    return Vector.of(array)(array), lambda *_: ir.Constant(Vector.of(array).llvm, None)


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """Sum the lanes, whose count is a power of two."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (value,) = values
        while value.type.count > 1:
            halves = np.arange(value.type.count).reshape(2, -1).tolist()
            value = builder.fadd(*(_pick(builder, value, half) for half in halves))
        return builder.extract_element(value, cgutils.int32_t(0))

    return vector.dtype(vector), generate


def _pick(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(cgutils.int32_t, len(lanes))(lanes))


def _broadcast(context: Any, builder: Any, vector: Vector, value: Any, kind: Any) -> Any:
    if isinstance(kind, Vector):
        return value
    number = context.cast(builder, value, kind, vector.dtype)
    return _pick(
        builder, builder.insert_element(vector.llvm(None), number, cgutils.int32_t(0)), [0] * vector.count
    )


def _lanewise(build: Callable[[Any, Any, Any], Any]) -> Any:
    @intrinsic
    def function(_: Any, left: Any, right: Any) -> Any:
        vector = left if isinstance(left, Vector) else right

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            operands = zip(values, signature.args, strict=True)
            return build(builder, *(_broadcast(context, builder, vector, *operand) for operand in operands))

        return vector(left, right), generate

    return function


def _define(instruction: str, *operators: Callable[..., Any]) -> None:
    function = _lanewise(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=FLAGS))

    def choose(a: Any, b: Any) -> Any:
        return (lambda a, b: function(a, b)) if isinstance(a, Vector) or isinstance(b, Vector) else None

    for operation in operators:
        overload(operation, strict=False)(choose)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub)
_define("fmul", operator.mul)
_define("fdiv", operator.truediv)
maximum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
# The second argument where the first is positive, and 0 elsewhere.
if_positive = _lanewise(
    lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, a.type(None)), b, a.type(None))
)


@intrinsic
def exp(_: Any, vector: Any) -> Any:
    """Exponentiate numbers that are at most 0, to within rounding: 2^n times a Taylor series of what is left."""
    bits = vector.dtype.bitwidth
    about, integers = np.finfo(f"float{bits}"), ir.VectorType(ir.IntType(bits), vector.count)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def number(value: float) -> Any:
            return vector.llvm([float(value)] * vector.count)

        power, least = builder.fmul(values[0], number(1 / math.log(2))), number(about.minexp + 1)
        power = builder.select(builder.fcmp_ordered("<", power, least), least, power)
        # Adding this rounds to a whole number, and leaves its biased exponent in the lowest bits.
        shift = number(1.5 * 2**about.nmant + about.maxexp - 1)
        shifted = builder.fadd(power, shift)
        rest, series = builder.fsub(power, builder.fsub(shifted, shift)), number(0)
        for degree in range(6 if bits == 32 else 12, -1, -1):
            term = number(math.log(2) ** degree / math.factorial(degree))
            series = builder.fadd(builder.fmul(series, rest, flags=FLAGS), term, flags=FLAGS)
        scale = builder.shl(builder.bitcast(shifted, integers), integers([int(about.nmant)] * vector.count))
        return builder.fmul(series, builder.bitcast(scale, vector.llvm))

    return vector(vector), generate
