"""The exact best split of a few candidates, one in each lane.

The gain of a split is excess**2 / (left * right). Here left and right are the weights of the two sides,
and excess is positives on the left * weight - positives * left. It is the decrease in weighted Gini
impurity, times half the node's weight.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from netassets.core.vectors import I32, I64, LINE, Code, instruction
from netassets.models.forest.compiling import ZERO, inner
from netassets.models.forest.keys import values_of
from netassets.models.forest.sorting import EXACT_LANES, sort_words
from netassets.models.forest.workspace import Exact, Node, Source, copies_of, member, row_of

NO_SPLIT = -1.0  # the gain of a candidate that is constant in the node

_LEAST, _MOST = np.int32(-(2**31)), np.int32(2**31 - 1)
_WORDS, _HALVES, _REALS = (ir.VectorType(kind, EXACT_LANES) for kind in (I64, I32, ir.DoubleType()))


@instruction(types.int32)
def _ordered(code: Code, value: Any) -> Any:
    """A float32 as an integer of the same order. Both zeros give 0."""
    bits = code.bitcast(value, I32)
    return code.select(code.icmp_signed("<", bits, I32(0)), code.sub(I32(1 << 31), bits), bits)


@instruction(types.float64)
def _value(code: Code, key: Any) -> Any:
    """The sum that a key stands for."""
    ordered = code.trunc(code.lshr(key, I64(32)), I32)
    bits = code.select(code.icmp_signed("<", ordered, I32(0)), code.sub(I32(1 << 31), ordered), ordered)
    return code.fpext(code.bitcast(bits, ir.FloatType()), ir.DoubleType())


@instruction()
def _scan(code: Code, keys: Any, count: Any, weight: Any, positive: Any, gains: Any, cuts: Any) -> None:
    """In each sorted lane, the best gain between two different values, and the first row to give it."""
    weight, positive = (code.sitofp(code.spread(total, EXACT_LANES), _REALS) for total in (weight, positive))
    starts = _REALS(0.0), _REALS(0.0), _REALS(NO_SPLIT), _WORDS(0)
    state = [cgutils.alloca_once_value(code, start) for start in starts]
    with code.loop(code.sub(count, I64(1))) as row:
        left, left_positive, best, cut = map(code.load, state)
        key, following = (code.read(code.at(code.at(keys, row, LINE), i, LINE), _WORDS) for i in (0, 1))
        tag = code.trunc(key, _HALVES)
        copies = code.lshr(tag, _HALVES(1))
        positives = code.and_(copies, code.neg(code.and_(tag, _HALVES(1))))
        left = code.fadd(left, code.sitofp(copies, _REALS))
        left_positive = code.fadd(left_positive, code.sitofp(positives, _REALS))
        excess = code.fsub(code.fmul(left_positive, weight), code.fmul(positive, left))
        gain = code.fdiv(code.fmul(excess, excess), code.fmul(left, code.fsub(weight, left)))
        differs = code.icmp_unsigned("!=", code.lshr(code.xor(key, following), _WORDS(32)), _WORDS(0))
        gain = code.select(differs, gain, _REALS(NO_SPLIT))
        better = code.fcmp_ordered(">", gain, best)
        cut = code.select(better, code.spread(row, EXACT_LANES), cut)
        for slot, value in zip(
            state, (left, left_positive, code.select(better, gain, best), cut), strict=True
        ):
            code.store(value, slot)
    code.write(gains, code.load(state[2]))
    code.write(cuts, code.load(state[3]))


@inner
def pure_gain(node: Node) -> float:
    """The gain of a split that parts the classes, which no other can beat. It is rounded as in the scan."""
    excess = float(node.positive * (node.weight - node.positive))
    return excess * excess / excess


@inner
def _key(total: int, packed: int) -> int:
    return int(np.int64(total)) << 32 | packed & 0xFFFFFFFF


@inner
def enter(source: Source, node: Node, feature: int, exact: Exact, lane: int) -> None:
    """Put a candidate in a lane, with a key for each member."""
    first, second = values_of(source, feature)
    for i in range(node.size):
        row = row_of(node.members[i])
        exact.keys[i * EXACT_LANES + lane] = _key(_ordered(first[row] + second[row]), node.members[i])
    exact.counts[lane] = node.size


@inner
def enter_window(
    source: Source, node: Node, feature: int, window: tuple[float, float], exact: Exact, lane: int
) -> None:
    """Put in a lane a candidate whose best split is next to a sum in this window.

    The members below the window are merged, class by class, at the highest of their sums, and those above
    it at the lowest. Every split that is left is then a true one, with its true gain and threshold.
    """
    members, sums, (first, second) = node.members, exact.sums, values_of(source, feature)
    # Three loops, so that the first can wait for much memory at once and the second can use vectors.
    for i in range(node.size):
        sums[i] = _ordered(first[row_of(members[i])] + second[row_of(members[i])])
    low, high = _ordered(np.float32(window[0])), _ordered(np.float32(window[1]))
    under, over, below, above = _LEAST, _MOST, 0, 0
    for i in range(node.size):
        copies = copies_of(members[i]) << 32 * (members[i] & 1)  # those of class 1 are counted 32 bits up
        below, above = below + (copies if sums[i] < low else 0), above + (copies if sums[i] > high else 0)
        under = max(under, sums[i] if sums[i] < low else _LEAST)
        over = min(over, sums[i] if sums[i] > high else _MOST)
    place = lane
    for i in range(node.size):
        exact.keys[place] = _key(sums[i], members[i])
        place += EXACT_LANES * ((sums[i] >= low) & (sums[i] <= high))
    for total, copies in ((under, below), (over, above)):
        for label in range(2):
            of_class = copies >> 32 * label & 0xFFFFFFFF
            exact.keys[place] = member(np.int64(total), of_class, label)
            place += EXACT_LANES * (of_class > 0)
    exact.counts[lane] = place // EXACT_LANES


@inner
def evaluate(node: Node, exact: Exact, lanes: int) -> None:
    """Find the gains and cuts of the first `lanes` lanes."""
    rows = ZERO
    for lane in range(lanes):
        rows = max(rows, exact.counts[lane])
    for lane in range(lanes):
        for row in range(exact.counts[lane], rows):
            exact.keys[row * EXACT_LANES + lane] = exact.keys[lane] & -(
                1 << 32
            )  # no copies: it changes no split
    sort_words(exact.keys, rows)
    _scan(exact.keys, rows, node.weight, node.positive, exact.gains, exact.cuts)


@inner
def threshold_of(exact: Exact, lane: int) -> float:
    """The midpoint of the values on either side of a lane's cut."""
    place = exact.cuts[lane] * EXACT_LANES + lane
    return (_value(exact.keys[place]) + _value(exact.keys[place + EXACT_LANES])) / 2
