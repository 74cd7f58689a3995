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
from netassets.models.forest.layout import Extent
from netassets.models.forest.sorting import BLOCK, sort_bytes
from netassets.models.forest.workspace import GROUP, Layout, Node, Screen, Shortlist

_FIRST_RANK = 0.35  # as a share of the rare copies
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
    low = code.llvm("ssub.sat", code.read(limits, _KEYS), blur)
    high = code.llvm("sadd.sat", code.read(code.at(limits, BLOCK), _KEYS), blur)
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
    for side, total in enumerate(totals):
        code.write(code.at(counts, side, 4 * BLOCK), code.load(total))
    fewer = code.llvm("smin", *map(code.load, totals))
    short = code.icmp_signed("<", fewer, code.spread(code.trunc(enough, I32), BLOCK))
    return code.zext(code.bitcast(short, ir.IntType(BLOCK)), I64)


@inner
def _count_lanes(screen: Screen, layout: Layout, extent: Extent, blur: int, floor: Floor) -> int:
    return _count(
        screen.common,
        layout.copies,
        layout.runs,
        extent.runs,
        extent.commons,
        screen.limits,
        blur,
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
def rule_out(
    node: Node,
    turns: np.ndarray,
    lanes: int,
    blur: int,
    floor: Floor,
    extent: Extent,
    layout: Layout,
    screen: Screen,
    shortlist: Shortlist,
) -> tuple[Floor, int]:
    """Screen the candidates whose keys are at hand. `turns` are their places in the order of drawing.

    With the whole node's keys, those that cannot be ruled out are looked at closely. With a part of them,
    they stay in doubt. Returns the new floor, and a bit for each lane in doubt.
    """
    ranks, limits, counts, needed, last = (
        screen.ranks,
        screen.limits,
        screen.counts,
        screen.needed,
        node.rare - 1,
    )
    sort_bytes(screen.rare, node.rare)
    waiting, in_doubt = (1 << lanes) - 1, 0
    if extent.whole and not floor.gain:
        # With no floor nothing is ruled out. So the lane that does best at one rank is looked at first.
        _start_at(int(node.rare * _FIRST_RANK), last, screen)
        _count_lanes(screen, layout, extent, blur, floor)
        best = 1 << 62
        for lane in range(lanes):
            best = min(best, min(counts[lane], counts[BLOCK + lane]) * BLOCK + lane)
        lane = best & BLOCK - 1
        floor = look_closely(
            node, lane, np.int64(turns[lane]), blur, floor, extent.commons, layout.copies, screen, shortlist
        )
        waiting ^= 1 << lane
    _start_at(min(needed[0], last), last, screen)
    while waiting:
        short = waiting & _count_lanes(screen, layout, extent, blur, floor)
        waiting = 0
        while short:
            lane, bit = lowest_bit(short), short & -short
            short ^= bit
            low, high, below, above = ranks[lane], ranks[BLOCK + lane], counts[lane], counts[BLOCK + lane]
            next_low, next_high = needed[below], needed[above]
            if (next_low <= low) | (next_high <= high):
                gain = max(
                    rich_gain(node, low + 1, np.int64(below)), rich_gain(node, high + 1, np.int64(above))
                )
                if beats(gain, np.int64(turns[lane]), floor):
                    if extent.whole:
                        floor = look_closely(
                            node,
                            lane,
                            np.int64(turns[lane]),
                            blur,
                            floor,
                            extent.commons,
                            layout.copies,
                            screen,
                            shortlist,
                        )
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
