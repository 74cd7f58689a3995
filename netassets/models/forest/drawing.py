"""Random draws. Each tree and node has its own stream, so skipping one changes no other."""

from llvmlite import ir
from numba import types

from netassets.core.vectors import I64, Code, instruction, prefetch
from netassets.models.forest.compiling import inner
from netassets.models.forest.workspace import Candidates, Source


def _splitmix(code: Code, seed: ir.Value, position: ir.Value) -> ir.Value:
    bits = code.add(seed, code.mul(position, I64(0x9E3779B97F4A7C15)))
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits = code.mul(code.xor(bits, code.lshr(bits, I64(shift))), I64(factor))
    return bits


# The number at a position of the SplitMix64 stream. Draws use positions from 1 up, new seeds negative ones.
random_bits = instruction(types.int64)(_splitmix)


@instruction(types.int64)
def random_below(code: Code, seed: ir.Value, position: ir.Value, bound: ir.Value) -> ir.Value:
    wide = ir.IntType(128)
    product = code.mul(code.zext(_splitmix(code, seed, position), wide), code.zext(bound, wide))
    return code.trunc(code.lshr(product, wide(64)), I64)


@inner
def draw(source: Source, drawn: Candidates, start: int, end: int, seed: int, position: int) -> int:
    """Fill these places with features not yet taken. Returns the position reached in the stream."""
    place = start
    while place < end:
        position += 1
        feature = random_below(seed, position, source.features)
        word, bit = feature >> 6, 1 << (feature & 63)
        if drawn.taken[word] & bit == 0:
            prefetch(source.recipes, feature * 8)
            drawn.taken[word] |= bit
            drawn.features[place] = feature
            place += 1
    return position
