"""Byte keys of a node's samples, for a block of candidates.

A key is the mean of the two genes' codes on the coarser gene's grid, rounded up, less 128. Keys that
differ by two or more are therefore in the same order as the sums.

The lowest key is kept for samples in which both genes have their lowest value. No sum is below theirs, so
the many zeros of low counts can be told from values that are merely close.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils

from netassets.core.vectors import I8, I16, I64, Code, instruction
from netassets.models.forest.compiling import inner, kernel
from netassets.models.forest.layout import Block
from netassets.models.forest.pointers import advanced
from netassets.models.forest.sorting import BLOCK
from netassets.models.forest.workspace import AHEAD, CHUNK, GROUP, TILE, Node, Packed, Search, Source

LOWEST_KEY = -128
_CODES = ir.VectorType(I8, CHUNK)
_GENE_BITS = 29
_GENE_MASK = (1 << _GENE_BITS) - 1


@kernel
def write_recipes(edges: np.ndarray, exponents: np.ndarray, recipes: np.ndarray) -> None:
    """For each edge in one number: its coarser gene, its finer gene, and the shift between their grids."""
    for edge in range(len(edges) // 2):
        first, second = np.int64(edges[2 * edge]), np.int64(edges[2 * edge + 1])
        finer = exponents[edges[2 * edge]] - exponents[edges[2 * edge + 1]]
        swap = (first ^ second) & finer >> 63  # with no branch, since it could not be predicted
        recipes[edge] = (min(abs(finer), 8) << _GENE_BITS | second ^ swap) << _GENE_BITS | first ^ swap


@inner
def genes_of(source: Source, feature: int) -> tuple[int, int]:
    """The coarser and the finer gene."""
    return source.recipes[feature] & _GENE_MASK, source.recipes[feature] >> _GENE_BITS & _GENE_MASK


@inner
def values_of(source: Source, feature: int) -> tuple[np.ndarray, np.ndarray]:
    first, second = genes_of(source, feature)
    return advanced(source.values, first * source.samples), advanced(source.values, second * source.samples)


def _key(code: Code, coarse: Any, fine: Any, shift: Any) -> Any:
    """Keys from two vectors of codes, before 128 is taken off."""
    # CPUs shift whole words, so the bits that cross from byte to byte are masked off.
    wide, words = ir.VectorType(I16, CHUNK), ir.VectorType(I64, CHUNK // 8)
    shifted = code.bitcast(code.lshr(code.bitcast(fine, words), code.spread(shift, words.count)), _CODES)
    shifted = code.and_(shifted, code.spread(code.trunc(code.lshr(I64(255), shift), I8), CHUNK))
    total = code.add(code.add(code.zext(coarse, wide), code.zext(shifted, wide)), wide(1))
    mean = code.trunc(code.lshr(total, wide(1)), _CODES)
    return code.llvm("umax", mean, code.llvm("umin", fine, _CODES(1)))


@instruction()
def _add_codes(
    code: Code,
    codes: Any,
    stride: Any,
    recipes: Any,
    chunks: Any,
    count: Any,
    shuffles: Any,
    targets: Any,
    row: Any,
) -> None:
    """Write one candidate's vector in each tile, and start fetching the codes of a later candidate."""
    recipe, later = (code.read(code.at(recipes, place, 8), I64) for place in (0, AHEAD))
    coarse, fine, *wanted = (
        code.at(codes, code.mul(code.and_(code.lshr(each, I64(bits)), I64(_GENE_MASK)), stride))
        for each in (recipe, later)
        for bits in (0, _GENE_BITS)
    )
    shift, held = code.lshr(recipe, I64(2 * _GENE_BITS)), cgutils.alloca_once_value(code, _CODES(0))
    with code.loop(count) as i:
        column = code.index(chunks, i)
        for gene in wanted:
            code.prefetch(code.at(gene, column))
        first, second, shuffle = (
            code.read(code.at(start, column), _CODES) for start in (coarse, fine, shuffles)
        )
        keys = code.shuffled(_key(code, first, second, shift), shuffle)
        code.store(code.select(code.icmp_signed("<", shuffle, _CODES(0)), code.load(held), keys), held)
        code.write(code.at(row, code.index(targets, i)), code.load(held))


@instruction()
def _turn_tiles(code: Code, tiles: Any, count: Any) -> None:
    kind = ir.VectorType(I8, min(code.register_bytes, CHUNK))
    with code.loop(count) as i:
        for offset in range(0, CHUNK, kind.count):
            rows = [code.at(code.at(tiles, i, TILE), lane * CHUNK + offset) for lane in range(GROUP)]
            for row, turned in zip(
                rows, code.transposed([code.read(row, kind) for row in rows]), strict=True
            ):
                code.write(row, turned)


@instruction()
def _copy_rows(code: Code, tiles: Any, places: Any, count: Any, keys: Any, lane: Any) -> None:
    kind, keys = ir.VectorType(I8, GROUP), code.at(keys, lane)
    with code.loop(count) as row:
        held = code.read(code.at(tiles, code.index(places, row)), kind)
        code.write(code.at(keys, row, BLOCK), code.xor(held, kind(LOWEST_KEY)))


@inner
def read_keys(packed: Packed, node: Node, block: Block, search: Search) -> None:
    """Fill the block's keys. Memory, not arithmetic, sets the pace."""
    layout, screen, extent = search.layout, search.screen, block.extent
    recipes = advanced(search.drawn.recipes, block.start)
    for first in range(0, block.lanes, GROUP):
        for lane in range(first, min(first + GROUP, block.lanes)):
            row = advanced(screen.tiles, (lane - first) * CHUNK)
            _add_codes(
                packed.codes,
                packed.stride,
                advanced(recipes, lane),
                layout.chunks,
                extent.chunks,
                layout.shuffles,
                layout.targets,
                row,
            )
        _turn_tiles(screen.tiles, extent.tiles)
        _copy_rows(screen.tiles, layout.rare, node.rare, screen.rare, first)
        _copy_rows(screen.tiles, layout.common, extent.commons, screen.common, first)


@inner
def sums_between(source: Source, feature: int, low: int, high: int) -> tuple[float, float]:
    """Bounds on the sums of the samples whose keys are from `low` to `high`, with room for rounding."""
    coarse, fine = genes_of(source, feature)
    origin, step = source.origins[coarse] + source.origins[fine], source.steps[coarse]
    return origin + (2 * (low - LOWEST_KEY) - 4) * step, origin + (2 * (high - LOWEST_KEY) + 2) * step
