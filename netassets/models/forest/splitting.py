"""Choosing the split of one node."""

import numpy as np

from netassets.models.forest.compiling import ZERO, inner
from netassets.models.forest.drawing import draw
from netassets.models.forest.exact import NO_SPLIT, enter, enter_window, evaluate, pure_gain, threshold_of
from netassets.models.forest.keys import sums_between
from netassets.models.forest.pointers import advanced
from netassets.models.forest.screening import screen_candidates
from netassets.models.forest.sorting import EXACT_LANES
from netassets.models.forest.workspace import Node, Packed, Search, Source

_TINY = 6  # with so few members, one of the first candidates nearly always gives a pure split


@inner
def best_split(
    source: Source, packed: Packed, node: Node, seed: int, search: Search
) -> tuple[float, int, float]:
    """The gain, feature and threshold of the best of the node's candidates; of equals, the first drawn.

    If all of them are constant in the node, drawing goes on to the first feature that is not.
    """
    drawn, shortlist, exact = search.drawn, search.shortlist, search.exact
    floor, tries = 0.0, source.tries
    tried = place = count = position = ZERO
    if tries > EXACT_LANES and node.size > _TINY:
        floor, tried, count, position = screen_candidates(source, packed, node, seed, search)
        count = count if floor else tried  # with no floor, nothing is ruled out
    gain, feature, threshold = NO_SPLIT, 0, 0.0
    while gain < pure_gain(node):
        if place == count:
            allowed = tries if tried < tries or gain > NO_SPLIT else source.features
            if tried >= allowed:
                break
            place = count = min(tried, tries)  # later draws take the same spare places over and over
            count += min(EXACT_LANES, allowed - tried)
            position = draw(source, drawn, place, count, seed, position)
            tried += count - place
        lanes = min(count - place, EXACT_LANES)
        turns = advanced(shortlist.turns, place)
        for lane in range(lanes):
            if floor:
                candidate, turn = np.int64(drawn.features[turns[lane]]), turns[lane]
                window = sums_between(source, candidate, shortlist.lowest[turn], shortlist.highest[turn])
                enter_window(source, node, candidate, window, exact, lane)
            else:
                turns[lane] = place + lane
                enter(source, node, np.int64(drawn.features[place + lane]), exact, lane)
        evaluate(node, exact, lanes)
        for lane in range(lanes):
            if exact.gains[lane] > gain and (tried <= tries or gain == NO_SPLIT):
                gain, feature = exact.gains[lane], drawn.features[turns[lane]]
                threshold = threshold_of(exact, lane)
        place += lanes
    if tried > tries:
        for word in range(source.features // 64 + 1):
            drawn.taken[word] = 0
    else:
        for place in range(tried):
            drawn.taken[drawn.features[place] >> 6] = 0
    return gain, feature, threshold
