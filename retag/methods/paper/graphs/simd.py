"""The graph kernel's vector steps, written in LLVM's portable vector types.

LLVM turns them into AVX-512, AVX2 or NEON, whichever the processor has. Left to itself, numba
widens bytes to 64 bits and keeps sums in memory, which is many times slower.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

TILE = 256
"""Photos that a query meets at once. Their counts of 200 words about fill an L1 cache."""
KEYS_AT_ONCE = 8

I32, I64 = ir.IntType(32), ir.IntType(64)


class _Lanes:
    """Vectors of `count` unsigned integers, of the type of an array's items."""

    def __init__(self, context: Any, builder: Any, array_type: Any, count: int) -> None:
        self.context, self.builder = context, builder
        self.type = ir.VectorType(context.get_data_type(array_type.dtype), count)

    def item(self, array: tuple[Any, Any], index: Any) -> Any:
        data = self.context.make_array(array[0])(self.context, self.builder, array[1]).data
        return self.builder.gep(data, [index])

    def load(self, array: tuple[Any, Any], index: Any) -> Any:
        return self.builder.load(self._pointer(array, index), align=1)

    def store(self, vector: Any, array: tuple[Any, Any], index: Any) -> None:
        self.builder.store(vector, self._pointer(array, index), align=1)

    def repeat(self, value: Any) -> Any:
        if value.type.width > self.type.element.width:
            value = self.builder.trunc(value, self.type.element)
        first = self.builder.insert_element(self.type(None), value, I32(0))
        return self.builder.shuffle_vector(first, first, ir.VectorType(I32, self.type.count)(None))

    def apply(self, operation: str, first: Any, second: Any) -> Any:
        name = f"llvm.{operation}.v{self.type.count}i{self.type.element.width}"
        signature = ir.FunctionType(self.type, [self.type, self.type])
        function = cgutils.get_or_insert_function(self.builder.module, signature, name)
        return self.builder.call(function, [first, second])

    def _pointer(self, array: tuple[Any, Any], index: Any) -> Any:
        return self.builder.bitcast(self.item(array, index), self.type.as_pointer())


@intrinsic
def sum_minima(
    _: Any, tile: Any, words: Any, counts: Any, start: Any, stop: Any, sums: Any, at: Any
) -> Any:
    """Set sums[at:] = Σ min(tile[words[e]], counts[e]) for e in [start, stop), up to the type's
    top.

    `tile` is K×TILE. The sums stay in registers until the end.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        tile, words, counts, start, stop, sums, at = zip(signature.args, values, strict=True)
        lanes = _Lanes(context, builder, tile[0], TILE)
        total = cgutils.alloca_once_value(builder, lanes.type(None))
        with cgutils.for_range_slice(builder, start[1], stop[1], I64(1)) as (entry, _):
            word = builder.zext(builder.load(lanes.item(words, entry)), I64)
            count = lanes.repeat(builder.load(lanes.item(counts, entry)))
            least = lanes.apply("umin", lanes.load(tile, builder.mul(word, I64(TILE))), count)
            builder.store(lanes.apply("uadd.sat", builder.load(total), least), total)
        lanes.store(builder.load(total), sums, at[1])

    return types.void(tile, words, counts, types.int64, types.int64, sums, types.int64), generate


@intrinsic
def reaching(_: Any, sums: Any, at: Any, bars: Any, lane: Any, own_bar: Any) -> Any:
    """Return a bit for each of the 64 sums from `at` that reaches `own_bar`, or its bar from `lane`
    on.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sums, at, bars, lane, own_bar = zip(signature.args, values, strict=True)
        lanes = _Lanes(context, builder, sums[0], 64)
        lower = lanes.apply("umin", lanes.load(bars, lane[1]), lanes.repeat(own_bar[1]))
        return builder.bitcast(builder.icmp_unsigned(">=", lanes.load(sums, at[1]), lower), I64)

    return types.int64(sums, types.int64, bars, types.int64, types.int64), generate


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Have the item at a flat index brought into the cache, without waiting for it."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        array, (_, index) = zip(signature.args, values, strict=True)
        item = _Lanes(context, builder, array[0], 1).item(array, index)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, I32, I32, I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        to_read, soon, data = I32(0), I32(2), I32(1)
        builder.call(function, [builder.bitcast(item, cgutils.voidptr_t), to_read, soon, data])

    return types.void(array, types.int64), generate


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """Return the position of the lowest bit that is set. There must be one."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.IntType(1)(1))

    return types.int64(types.int64), generate


@intrinsic
def shift_in(_: Any, keys: Any, start: Any, key: Any) -> Any:
    """Sort `key` into eight slots of a falling list, from the flat index `start`.

    Each becomes max(itself, min(the one before, key)), so there is no branch to mispredict.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        keys, (_, start), (_, key) = zip(signature.args, values, strict=True)
        lanes = _Lanes(context, builder, keys[0], KEYS_AT_ONCE)
        before = lanes.apply(
            "smin", lanes.load(keys, builder.sub(start, I64(1))), lanes.repeat(key)
        )
        lanes.store(lanes.apply("smax", lanes.load(keys, start), before), keys, start)

    return types.void(keys, types.int64, types.int64), generate
