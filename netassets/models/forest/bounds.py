"""What one candidate's keys say about its gain.

Every split with a gain has a side that is rich in the rare class, and is best made next to a rare sample.
Such a side surely holds the common samples whose keys are clearly beyond that sample's, and may hold those
whose keys are close to it. The first count gives the candidate a ceiling. The second gives the node a floor,
a gain that some candidate reaches: candidates with a lower ceiling need no exact look.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba.core import cgutils

from netassets.core.vectors import I32, I64, Code, instruction
from netassets.models.forest.compiling import ZERO, inner
from netassets.models.forest.keys import LOWEST_KEY
from netassets.models.forest.layout import Block
from netassets.models.forest.sorting import BLOCK
from netassets.models.forest.workspace import BINS, GROUP, SPARE_NEEDS, Node, Screen, Search

_ZERO_KEY = 130  # its place in `below`, which has room for keys a blur beyond either end
# Adding these lanes in turn gives a vector's running totals. Lane 8 is a zero.
_PREFIX_STEPS = (8, 0, 8, 2, 8, 4, 8, 6), (8, 8, 1, 1, 8, 8, 5, 5), (8, 8, 8, 8, 3, 3, 3, 3)


class Floor(NamedTuple):
    """What the candidates so far have shown."""

    gain: float  # that one of them surely reaches
    turn: int  # that one's, since of equal gains the first drawn wins
    enough: int  # a side with so many common copies cannot reach the gain
    listed: int  # the length of the shortlist


@inner
def no_floor(node: Node, needed: np.ndarray) -> Floor:
    commons = node.weight - node.rare
    for j in range(commons):
        needed[j] = 0
    needed[commons] = node.rare  # a side with all the common samples is never rich
    return Floor(0.0, ZERO - 1, commons, ZERO)


@inner
def beats(gain: float, turn: int, floor: Floor) -> bool:
    return gain > floor.gain or (gain == floor.gain and turn < floor.turn)


@inner
def rich_gain(node: Node, rare: int, common: int) -> float:
    """The gain of a side with so many copies, rounded as in the exact search; negative if it is not rich."""
    side = rare + common
    excess = float(rare * node.weight - node.rare * side)
    return excess * abs(excess) / float(max(side * (node.weight - side), 1))


@inner
def set_needs(node: Node, floor: float, needed: np.ndarray, enough: int) -> int:
    """Bring the first `enough` items of `needed` up to this floor; the others ask for too much already.

    An item is the larger root of a quadratic, with an allowance for rounding. Returns the new `enough`.
    """
    commons, rare, gain = np.float32(node.weight - node.rare), np.float32(node.rare), np.float32(floor)
    scale = np.float32(node.weight / (2 * (float(commons) ** 2 + floor)))
    allowance, two, short = np.float32(1e-3 + 2e-6 * node.weight), np.float32(2), np.int32(0)
    for i in range(enough + SPARE_NEEDS - 1 & -SPARE_NEEDS):  # whole vectors
        j = min(np.float32(np.int32(i)), commons)
        side = (two * j * commons + gain + np.sqrt(gain * (gain + two * two * j * (commons - j)))) * scale
        least = min(side - j - allowance, rare) if np.int32(i) < np.int32(enough) else rare
        needed[i] = np.int32(max(least, np.float32(0)))
        short = np.int32(max(short, np.int32(i + 1) if least < rare else np.int32(0)))
    return int(np.int64(short))


@instruction()
def _accumulate(code: Code, histogram: Any, totals: Any) -> None:
    """Write the running totals of a histogram, and clear it."""
    kind = ir.VectorType(I32, 8)
    carried = cgutils.alloca_once_value(code, kind(0))
    with code.loop(I64(BINS // kind.count)) as i:
        counts = code.read(code.at(histogram, i, 32), kind)
        code.write(code.at(histogram, i, 32), kind(0))
        for lanes in _PREFIX_STEPS:
            counts = code.add(counts, code.pick(counts, kind(0), lanes))
        code.write(code.at(totals, i, 32), code.add(counts, code.load(carried)))
        code.store(code.add(code.load(carried), code.pick(counts, counts, [7] * 8)), carried)


@inner
def _tally(lane: int, copies: np.ndarray, commons: int, screen: Screen) -> None:
    """Count the common copies below each of this candidate's keys."""
    for i in range(commons):
        screen.histogram[screen.common[i * BLOCK + lane] + _ZERO_KEY + 1] += copies[i * GROUP]
    _accumulate(screen.histogram, screen.below)


@inner
def _bound_gain(
    node: Node, screen: Screen, lane: int, blur: int, floor: float
) -> tuple[float, float, int, int]:
    """A gain that the candidate surely reaches, one that it cannot pass, and the window of its best split.

    Splits that cannot reach the floor are passed over.
    """
    sure, ceiling, low, high, commons = 0.0, 0.0, 127, -128, node.weight - node.rare
    below, needed = screen.below, screen.needed
    for high_side in range(2):
        k = np.int64(needed[0])
        while k < node.rare:
            key = screen.rare[(node.rare - 1 - k if high_side else k) * BLOCK + lane]
            lower, higher = below[key - blur + _ZERO_KEY], commons - below[key + blur + 1 + _ZERO_KEY]
            if high_side:
                fewest, most = commons if key == LOWEST_KEY else higher, commons - lower
            else:
                fewest, most = max(lower, below[LOWEST_KEY + 1 + _ZERO_KEY]) + ZERO, commons - higher
            possible = rich_gain(node, k + 1, fewest) if needed[fewest] <= k else -1.0
            if possible >= max(floor, sure):
                sure = max(sure, rich_gain(node, k + 1, most))
                low, high = (key, key) if sure > ceiling else (min(low, key), max(high, key))
                ceiling = max(ceiling, possible)
            k = max(k + 1, needed[fewest])
    return sure, ceiling, low - blur, high + blur


@inner
def look_closely(node: Node, block: Block, lane: int, floor: Floor, search: Search) -> Floor:
    """Put a candidate on the shortlist, with its ceiling and window. Returns the new floor."""
    screen, shortlist, turn = search.screen, search.shortlist, search.drawn.turns[block.start + lane]
    _tally(lane, search.layout.copies, block.extent.commons, screen)
    sure, ceiling, low, high = _bound_gain(node, screen, lane, block.blur, floor.gain)
    shortlist.ceilings[turn], shortlist.lowest[turn], shortlist.highest[turn] = ceiling, low, high
    place = floor.listed
    while place and shortlist.turns[place - 1] > turn:
        shortlist.turns[place] = shortlist.turns[place - 1]
        place -= 1
    shortlist.turns[place] = turn
    if beats(sure, turn, floor):
        return Floor(sure, turn, set_needs(node, sure, screen.needed, floor.enough), floor.listed + 1)
    return Floor(floor.gain, floor.turn, floor.enough, floor.listed + 1)
