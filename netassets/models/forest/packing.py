"""Codes for some samples alone, gene after gene.

A node reads every cache line of a gene that holds one of its members. So a forest packs its training
samples, and deep in a tree of many samples, where each member would have a line to itself, a subtree packs
its members again.
"""

from typing import Any

import numpy as np
from llvmlite import ir

from netassets.core.vectors import I8, I64, LINE, Code, instruction
from netassets.models.forest.compiling import inner, kernel
from netassets.models.forest.pointers import bare
from netassets.models.forest.workspace import GROUP, Node, Packed, Source, row_of

_MEMBERS_PER_NODE = 12  # roughly, in a subtree grown to purity
_PACKING_COST = 6  # of a line, in lines read


@instruction()
def _turn(
    code: Code,
    source: Any,
    genes: Any,
    members: Any,
    first: Any,
    last: Any,
    target: Any,
    stride: Any,
    gene: Any,
) -> None:
    """Copy the codes of 16 members for 64 genes from rows of samples to rows of genes."""
    kind, samples = ir.VectorType(I8, code.register_bytes), []
    for i in range(GROUP):
        place = code.add(first, I64(i))
        place = code.select(code.icmp_signed("<", place, last), place, last)
        row = code.lshr(code.read(code.at(members, place, 8), I64), I64(32))
        samples.append(code.at(code.at(source, gene), code.mul(row, genes)))
        code.prefetch(code.at(samples[-1], LINE))
    address = code.at(code.at(target, first), code.mul(gene, stride))
    for offset in range(0, LINE, code.register_bytes):
        turned = code.transposed([code.read(code.at(sample, offset), kind) for sample in samples])
        for block in range(0, code.register_bytes, GROUP):
            for row in turned:
                code.write(address, code.pick(row, row, range(block, block + GROUP)))
                address = code.at(address, stride)


def largest_subtree(samples: int) -> int:
    """The most members that a subtree may pack. Wider tables were slower."""
    return min(samples // 3 // LINE, 32) * LINE


@inner
def worth_packing(source: Source, training: Packed, node: Node, room: Packed) -> bool:
    """Whether the subtree under this node fits, and should spare more reading than its packing costs."""
    packed_lines, spread_lines = (node.size + LINE - 1) // LINE, min(node.size // 2, training.stride // LINE)
    rows_read = node.size // _MEMBERS_PER_NODE * source.tries * (1 + source.blur)
    spared = rows_read * (spread_lines - packed_lines)
    return node.size <= room.stride and spared > _PACKING_COST * source.genes * packed_lines


@inner
def packed_into(room: Packed, source: Source, members: np.ndarray, count: int) -> Packed:
    """The codes of these members, in their order."""
    stride = count + LINE - 1 & -LINE
    for place in range(count):
        room.columns[row_of(members[place])] = place
    for gene in range(0, source.genes, LINE):
        for first in range(0, count, GROUP):
            _turn(source.by_sample, source.genes, members, first, count - 1, room.codes, stride, gene)
    return Packed(room.codes, stride, room.columns)


@kernel
def pack(room: Packed, source: Source, members: np.ndarray) -> None:
    packed_into(bare(room), bare(source), bare(members), len(members))
