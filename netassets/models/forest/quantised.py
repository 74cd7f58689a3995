"""Expression in the layouts that the forest reads."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir

from netassets.core.errors import InputError
from netassets.core.vectors import I64, LINE, Code, aligned, instruction
from netassets.models.forest.compiling import kernel, read_only

LARGEST = float(np.finfo(np.float32).max) / 2  # so that the sum of two values is finite
_STRIP = 256  # genes whose values are transposed together, so that their rows stay in cache
_SQUARE = 16  # rows and columns that are transposed together: a cache line of each


class Quantised(NamedTuple):
    """Exact values, and a byte for each that places it on its gene's grid.

    A code is (value - origin) / step, rounded up, where the origin is the gene's lowest value. Steps are
    powers of two so that a shift moves a code to a coarser gene's grid with no further error.
    """

    values: np.ndarray  # genes x samples, float32
    by_sample: np.ndarray  # the codes as samples x genes, each row padded to whole cache lines
    steps: np.ndarray  # these three have an item for each gene
    origins: np.ndarray
    exponents: np.ndarray  # of the steps


def quantise(x: np.ndarray) -> Quantised:
    """Prepare samples x columns values for any number of forests.

    Rows that a forest does not train on change its time, never its trees.
    """
    with np.errstate(over="ignore"):
        x = np.ascontiguousarray(x, np.float32)
    if x.ndim != 2 or not x.size:
        raise InputError(f"A forest needs a table of samples by columns, but the shape is {x.shape}.")
    low, high = x.min(axis=0).astype(float), x.max(axis=0).astype(float)
    size = np.maximum(-low, high)
    usable = size <= LARGEST
    if not usable.all():
        raise InputError(
            f"Column {usable.argmin()} holds a value that is missing, infinite or beyond {LARGEST:.1e}. "
            "Impute or remove such values."
        )
    # No grid is so fine that sums a step apart could round to the same float32.
    exponents = np.frexp(np.maximum((high - low) / 255, size * 2.0**-20 + 1e-44))[1].astype(np.int16)
    steps, (samples, genes) = np.ldexp(1.0, exponents), x.shape
    values, by_sample = (
        aligned((genes, samples), np.float32),
        aligned((samples, genes + -genes % LINE), np.uint8),
    )
    _fill(read_only(x), 1 / steps, low, values, by_sample)
    return Quantised(values, by_sample, steps, low, exponents)


@instruction()
def _turn(code: Code, x: Any, genes: Any, values: Any, samples: Any, sample: Any, gene: Any) -> None:
    """Transpose the square at this sample and gene, four rows and columns at a time."""
    four = ir.VectorType(ir.FloatType(), 4)
    x = code.at(x, code.add(code.mul(sample, genes), gene), 4)
    values = code.at(values, code.add(code.mul(gene, samples), sample), 4)
    with code.loop(I64(_SQUARE // 4)) as part:
        source, target = code.at(x, part, 16), code.at(values, code.mul(part, samples), 16)
        for first in range(0, _SQUARE, 4):
            rows = [code.read(code.at(source, genes, 4 * (first + i)), four) for i in range(4)]
            for i, row in enumerate(code.transposed(rows)):
                code.write(code.at(code.at(target, samples, 4 * i), 4 * first), row)


@kernel
def _fill(
    x: np.ndarray, scale: np.ndarray, lowest: np.ndarray, values: np.ndarray, by_sample: np.ndarray
) -> None:
    samples, genes = x.shape
    for sample in range(samples):
        for gene in range(genes):
            by_sample[sample, gene] = np.int32(np.ceil((x[sample, gene] - lowest[gene]) * scale[gene]))
    if min(samples, genes) < _SQUARE:
        for gene in range(genes):
            for sample in range(samples):
                values[gene, sample] = x[sample, gene]
        return
    for first_gene in range(0, genes, _STRIP):
        for sample in range(0, samples, _SQUARE):
            for gene in range(first_gene, min(first_gene + _STRIP, genes), _SQUARE):
                # The last squares overlap those before them.
                _turn(x, genes, values, samples, min(sample, samples - _SQUARE), min(gene, genes - _SQUARE))
