"""Building blocks for kernels written in LLVM's portable vector instructions.

LLVM lowers them to AVX-512, AVX2, SSE2 or NEON, with equal results.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LINE = 64  # bytes in a cache line
_HUGE_PAGE = 2 << 20
I8, I16, I32, I64 = (ir.IntType(bits) for bits in (8, 16, 32, 64))


def aligned(shape: tuple[int, ...], dtype: type) -> np.ndarray:
    """An empty array that starts on a cache line.

    A large one lies on whole huge pages, which NumPy asks of Linux: they are much quicker to hand out.
    """
    size = math.prod(shape) * np.dtype(dtype).itemsize
    boundary = _HUGE_PAGE if size > _HUGE_PAGE // 4 else LINE
    raw = np.empty(size + 2 * boundary, np.uint8)
    start = -raw.ctypes.data % boundary
    return raw[start : start + size].view(dtype).reshape(shape)


class Code:
    """An LLVM builder with shorthands for vectors. Addresses are byte pointers."""

    def __init__(self, context: Any, builder: ir.IRBuilder) -> None:
        self._builder = builder
        features = context.codegen().magic_tuple()[2]
        self.has_avx2 = "+avx2" in features
        self.register_bytes = 64 if "+avx512bw" in features else 32 if self.has_avx2 else 16

    def __getattr__(self, name: str) -> Any:
        return getattr(self._builder, name)

    def at(self, address: Any, index: Any, size: int = 1) -> Any:
        """The address of item `index`, for items of `size` bytes."""
        return self.gep(
            address, [I64(index * size) if isinstance(index, int) else self.mul(index, I64(size))]
        )

    def read(self, address: Any, kind: ir.Type) -> Any:
        return self.load(self.bitcast(address, kind.as_pointer()), align=1)

    def write(self, address: Any, value: Any) -> None:
        self.store(value, self.bitcast(address, value.type.as_pointer()), align=1)

    def prefetch(self, address: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [address.type, I32, I32, I32])
        function = cgutils.get_or_insert_function(self.module, kind, "llvm.prefetch.p0")
        self.call(function, [address, I32(0), I32(2), I32(1)])

    def pick(self, first: Any, second: Any, lanes: Sequence[int]) -> Any:
        """These lanes of two vectors laid end to end."""
        return self.shuffle_vector(first, second, ir.VectorType(I32, len(lanes))(list(lanes)))

    def shuffled(self, values: Any, places: Any) -> Any:
        """32 bytes, each taken from that place in its own half. A negative place gives any byte."""
        if self.has_avx2:  # LLVM does not find this instruction by itself
            signature = ir.FunctionType(values.type, [values.type] * 2)
            function = cgutils.get_or_insert_function(self.module, signature, "llvm.x86.avx2.pshuf.b")
            return self.call(function, [values, places])
        halves = []
        for lanes in (range(16), range(16, 32)):
            half, wanted = self.pick(values, values, lanes), self.pick(places, places, lanes)
            wanted, taken = self.and_(wanted, wanted.type(15)), half
            for lane in map(I32, range(16)):
                byte = self.extract_element(half, self.extract_element(wanted, lane))
                taken = self.insert_element(taken, byte, lane)
            halves.append(taken)
        return self.pick(halves[0], halves[1], range(32))

    def spread(self, value: Any, lanes: int) -> Any:
        """A vector with `value` in every lane."""
        one = self.insert_element(ir.VectorType(value.type, 1)(None), value, I32(0))
        return self.pick(one, one, [0] * lanes)

    def transposed(self, rows: list) -> list:
        """n vectors with each n x n block of their lanes transposed, by rounds of interleaving."""
        size, width, half = len(rows), rows[0].type.count, len(rows) // 2
        low = [
            block + i + side for block in range(0, width, size) for i in range(half) for side in (0, width)
        ]
        high = [lane + half for lane in low]
        for _ in range(half.bit_length()):
            rows = [self.pick(rows[i], rows[i + half], lanes) for i in range(half) for lanes in (low, high)]
        return rows

    @contextmanager
    def loop(self, count: Any) -> Iterator[Any]:
        """Repeat the code written inside, given its index. Unrolling it would only slow compiling."""
        with cgutils.for_range(self._builder, count) as loop:
            yield loop.index
            body = self.block
        hints = [self.module.add_metadata(["llvm.loop.unroll.disable"])]
        identity = ir.MDValue(self.module, hints, name=str(len(self.module.metadata)))
        identity.operands = (identity, *hints)  # LLVM wants a loop's hints to begin with themselves
        body.terminator.set_metadata("llvm.loop", identity)

    def llvm(self, name: str, *vectors: Any) -> Any:
        """One of LLVM's operations on vectors of integers, such as "smin"."""
        kind = vectors[0].type
        full_name = f"llvm.{name}.v{kind.count}i{kind.element.width}"
        signature = ir.FunctionType(kind, [kind] * len(vectors))
        return self.call(cgutils.get_or_insert_function(self.module, signature, full_name), vectors)

    def index(self, array: Any, place: Any) -> Any:
        """An item of an array of uint32."""
        return self.zext(self.read(self.at(array, place, 4), I32), I64)


def _plain(context: Any, builder: ir.IRBuilder, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Integer):
        return context.cast(builder, value, kind, types.int64)
    if isinstance(kind, types.Array):
        value = context.make_array(kind)(context, builder, value).data
    return builder.bitcast(value, I8.as_pointer()) if isinstance(value.type, ir.PointerType) else value


def instruction(result: Any = types.void) -> Callable[[Callable], Any]:
    """Turn `emit(code, *arguments)` into a function that kernels call and that is always inlined.

    An array or a pointer reaches `emit` as the address of its data, and an integer as 64 bits.
    """

    def define(emit: Callable) -> Any:
        def generate(context: Any, builder: ir.IRBuilder, signature: Any, packed: Any) -> Any:
            arguments = [
                _plain(context, builder, kind, value)
                for kind, value in zip(
                    signature.args[0], cgutils.unpack_tuple(builder, packed[0]), strict=True
                )
            ]
            return emit(Code(context, builder), *arguments)

        def typed(_context: Any, *arguments: Any) -> Any:
            return result(types.StarArgTuple.from_types(arguments)), generate

        return intrinsic(typed)

    return define


@instruction()
def prefetch(code: Code, array: Any, byte: Any) -> None:
    """Start fetching the cache line that holds this byte of the array."""
    code.prefetch(code.at(array, byte))


@instruction(types.int64)
def lowest_bit(code: Code, mask: Any) -> Any:
    """The position of the lowest bit that is set."""
    return code.cttz(mask, cgutils.true_bit)


@instruction(types.int64)
def bits_set(code: Code, mask: Any) -> Any:
    return code.ctpop(mask)
