"""Ruling out the candidates of a block that cannot reach the floor.

To reach it, a side of a split needs some least number of rare samples. So it holds every common sample
beyond the last of them, and one pass over the keys counts those. With so many common samples the side needs
more rare ones, and so on. After three or four passes nearly every candidate needs more than there are.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from netassets.core.vectors import I8, I32, I64, Code, instruction, lowest_bit
from netassets.models.forest.bounds import Floor, beats, look_closely, rich_gain
from netassets.models.forest.compiling import inner
from netassets.models.forest.keys import LOWEST_KEY
from netassets.models.forest.layout import Block
from netassets.models.forest.sorting import BLOCK, sort_bytes
from netassets.models.forest.workspace import GROUP, Layout, Node, Screen, Search

_FIRST_RANK = 0.35  # where `_most_promising` compares the lanes, as a share of the rare copies
_KEYS, _COUNTS = ir.VectorType(I8, BLOCK), ir.VectorType(I32, BLOCK)


@instruction(types.int64)
def _count(
    code: Code,
    keys: Any,
    copies: Any,
    ends: Any,
    runs: Any,
    rows: Any,
    limits: Any,
    blur: Any,
    counts: Any,
    enough: Any,
) -> Any:
    """In each lane, count the common copies clearly below its low limit, and clearly above its high one.

    Returns a bit for each lane in which a count is less than `enough`.
    """
    blur = code.spread(code.trunc(blur, I8), BLOCK)
    low, high = (code.read(code.at(limits, side, BLOCK), _KEYS) for side in (0, 1))
    takes_all = code.icmp_signed("==", high, _KEYS(LOWEST_KEY))  # no sum is lower, so none is left out
    low = code.llvm("smax", code.llvm("ssub.sat", low, blur), _KEYS(LOWEST_KEY + 1))
    high = code.llvm("sadd.sat", high, blur)
    totals = [cgutils.alloca_once_value(code, _COUNTS(0)) for _ in range(2)]
    start = cgutils.alloca_once_value(code, I64(0))
    with code.loop(runs) as run:
        in_run = [cgutils.alloca_once_value(code, _KEYS(0)) for _ in range(2)]
        first, end = code.load(start), code.index(ends, run)
        end = code.select(code.icmp_signed("<", end, rows), end, rows)
        run_keys, run_copies = code.at(keys, first, BLOCK), code.at(copies, first, GROUP)
        with code.loop(code.sub(end, first)) as row:
            key = code.read(code.at(run_keys, row, BLOCK), _KEYS)
            half = code.read(code.at(run_copies, row, GROUP), ir.VectorType(I8, GROUP))
            weight = code.pick(half, half, range(BLOCK))
            for total, (order, limit) in zip(in_run, (("<", low), (">", high)), strict=True):
                beyond = code.sext(code.icmp_signed(order, key, limit), _KEYS)
                code.store(code.add(code.load(total), code.and_(beyond, weight)), total)
        for total, part in zip(totals, in_run, strict=True):
            code.store(code.add(code.load(total), code.zext(code.load(part), _COUNTS)), total)
        code.store(end, start)
    enough = code.spread(code.trunc(enough, I32), BLOCK)
    below, above = code.load(totals[0]), code.select(takes_all, enough, code.load(totals[1]))
    for side, total in enumerate((below, above)):
        code.write(code.at(counts, side, 4 * BLOCK), total)
    short = code.icmp_signed("<", code.llvm("smin", below, above), enough)
    return code.zext(code.bitcast(short, ir.IntType(BLOCK)), I64)


@inner
def _count_lanes(block: Block, floor: Floor, layout: Layout, screen: Screen) -> int:
    return _count(
        screen.common,
        layout.copies,
        layout.runs,
        block.extent.runs,
        block.extent.commons,
        screen.limits,
        block.blur,
        screen.counts,
        floor.enough,
    )


@instruction()
def _copy_row(code: Code, keys: Any, row: Any, limits: Any, side: Any) -> None:
    code.write(code.at(limits, side, BLOCK), code.read(code.at(keys, row, BLOCK), _KEYS))


@inner
def _start_at(rank: int, last: int, screen: Screen) -> None:
    for i in range(2 * BLOCK):
        screen.ranks[i] = rank
    _copy_row(screen.rare, rank, screen.limits, 0)
    _copy_row(screen.rare, last - rank, screen.limits, 1)


@inner
def _most_promising(node: Node, block: Block, floor: Floor, layout: Layout, screen: Screen) -> int:
    """The lane with the fewest common copies beyond one rank of the rare ones."""
    _start_at(int(node.rare * _FIRST_RANK), node.rare - 1, screen)
    _count_lanes(block, floor, layout, screen)
    best = 1 << 62
    for lane in range(block.lanes):
        best = min(best, min(screen.counts[lane], screen.counts[BLOCK + lane]) * BLOCK + lane)
    return best & BLOCK - 1


@inner
def rule_out(node: Node, block: Block, floor: Floor, search: Search) -> tuple[Floor, int]:
    """Screen a block whose keys have been read. Returns the new floor, and a bit for each lane in doubt.

    With the whole node's keys, the candidates that cannot be ruled out are looked at closely. With a part
    of them, they stay in doubt.
    """
    layout, screen, last = search.layout, search.screen, node.rare - 1
    ranks, limits, counts, needed = screen.ranks, screen.limits, screen.counts, screen.needed
    sort_bytes(screen.rare, node.rare)
    waiting, in_doubt = (1 << block.lanes) - 1, 0
    if block.extent.whole and not floor.gain:  # nothing is ruled out until there is a floor
        lane = _most_promising(node, block, floor, layout, screen)
        floor, waiting = look_closely(node, block, lane, floor, search), waiting ^ 1 << lane
    _start_at(min(needed[0], last), last, screen)
    while waiting:
        short, waiting = waiting & _count_lanes(block, floor, layout, screen), 0
        while short:
            lane, bit = lowest_bit(short), short & -short
            short ^= bit
            low, high, below, above = ranks[lane], ranks[BLOCK + lane], counts[lane], counts[BLOCK + lane]
            next_low, next_high = needed[below], needed[above]
            if (next_low <= low) | (next_high <= high):  # a side may have all the rare copies that it needs
                gain = max(rich_gain(node, low + 1, below), rich_gain(node, high + 1, above))
                if beats(gain, search.drawn.turns[block.start + lane], floor):
                    if block.extent.whole:
                        floor = look_closely(node, block, lane, floor, search)
                    else:
                        in_doubt |= bit
                    continue
                next_low, next_high = max(next_low, low + 1), max(next_high, high + 1)
            waiting |= bit & -np.int64(min(next_low, next_high) <= last)
            ranks[lane] = low = min(next_low, last)
            ranks[BLOCK + lane] = high = min(next_high, last)
            limits[lane] = screen.rare[low * BLOCK + lane]
            limits[BLOCK + lane] = screen.rare[(last - high) * BLOCK + lane]
    return floor, in_doubt
