"""Growing trees, depth first."""

from typing import NamedTuple

import numpy as np

from netassets.models.forest.compiling import ZERO, inner, kernel
from netassets.models.forest.drawing import random_below, random_bits
from netassets.models.forest.exact import NO_SPLIT
from netassets.models.forest.keys import values_of
from netassets.models.forest.packing import packed_into, worth_packing
from netassets.models.forest.pointers import advanced, bare
from netassets.models.forest.splitting import best_split
from netassets.models.forest.workspace import (
    Growth,
    Node,
    Packed,
    Source,
    Workspace,
    copies_of,
    member,
    row_of,
)


class Training(NamedTuple):
    """The samples that a bootstrap draws from."""

    packed: Packed
    members: np.ndarray  # each distinct sample with no copies yet, in the order of their codes
    distinct: int
    size: int  # with the repeated samples
    places: np.ndarray  # for each sample by the number that a bootstrap draws, its place in `members`
    tickets: np.ndarray  # and the running total of their chances
    all_tickets: int  # 0 if all have the same chance


@inner
def _holder(training: Training, ticket: int) -> int:
    """The sample that holds a ticket."""
    low, high = ZERO, training.size - 1
    while low < high:
        middle = (low + high) >> 1
        if training.tickets[middle] > ticket:
            high = middle
        else:
            low = middle + 1
    return low


@inner
def _bootstrap(training: Training, seed: int, growth: Growth) -> int:
    """Draw a tree's members, and return their number."""
    for place in range(training.distinct):
        growth.copies[place] = 0
    for i in range(training.size):
        if training.all_tickets:
            number = _holder(training, random_below(seed, i + 1, training.all_tickets))
        else:
            number = random_below(seed, i + 1, training.size)
        growth.copies[training.places[number]] += 1
    count = 0
    for place in range(training.distinct):
        growth.members[count] = training.members[place] | member(ZERO, growth.copies[place], ZERO)
        count += growth.copies[place] > 0
    return count


@inner
def _node_of(members: np.ndarray, size: int) -> Node:
    weight = positive = 0
    for i in range(size):
        weight += copies_of(members[i])
        positive += copies_of(members[i]) & -(members[i] & 1)
    return Node(members, size, weight, positive, min(positive, weight - positive))


@inner
def _partition(
    members: np.ndarray,
    start: int,
    end: int,
    genes: tuple[np.ndarray, np.ndarray],
    threshold: float,
    spare: np.ndarray,
) -> int:
    """Move those who go left to the front, keeping the order on each side. Returns where the others start."""
    left, right = start, 0
    for i in range(start, end):
        packed = members[i]
        goes_left = genes[0][row_of(packed)] + genes[1][row_of(packed)] <= threshold
        members[left] = spare[right] = packed  # writing both sides spares a branch that cannot be predicted
        left, right = left + goes_left, right + 1 - goes_left
    for moved in range(right):
        members[left + moved] = spare[moved]
    return left


@inner
def _push(pending: np.ndarray, depth: int, entry: tuple[int, int, int, int, int, int]) -> None:
    for i in range(len(entry)):
        pending[len(entry) * depth + i] = entry[i]


@kernel
def grow_trees(
    given_source: Source,
    given_training: Training,
    seed: int,
    first_tree: int,
    sizes: np.ndarray,
    nodes: np.ndarray,
    test_rows: np.ndarray,
    votes: np.ndarray,
    work: Workspace,
) -> None:
    """Grow a tree for each item of `sizes`, which receives its number of nodes. Trees lie end to end.

    Given test rows, it adds their leaves' fractions to `votes` and grows only the nodes that they reach.
    """
    source, training, (search, room, growth) = bare(given_source), bare(given_training), bare(work)
    _, members, queries, spare, pending = growth
    used = 0
    for tree in range(len(sizes)):
        tree_seed = random_bits(random_bits(seed, 1), -1 - first_tree - tree)
        for i in range(len(test_rows)):
            queries[i] = member(test_rows[i], i, ZERO)  # a query has its place in `votes` for copies
        root, depth = used, ZERO
        in_bag = _bootstrap(training, tree_seed, growth)
        _push(pending, depth, (root, random_bits(tree_seed, -1), depth, in_bag, depth, len(test_rows)))
        used += 1
        subtree, packed_from = room, training.size
        while depth >= 0:
            top, depth = advanced(pending, 6 * depth), depth - 1
            index, node_seed, start, end = top[0], top[1], top[2], top[3]
            query_start, query_end = top[4], top[5]
            if len(test_rows) and query_start == query_end:
                continue
            node, record = _node_of(advanced(members, start), end - start), nodes[index]
            gain, feature, threshold = NO_SPLIT, ZERO, 0.0
            if node.rare:
                # The walk goes from the last members to the first, so it never returns to a packed subtree.
                if start < packed_from and worth_packing(source, training.packed, node, room):
                    subtree, packed_from = packed_into(room, source, node.members, node.size), start
                packed = subtree if start >= packed_from else training.packed
                gain, feature, threshold = best_split(source, packed, node, node_seed, search)
            if gain == NO_SPLIT:
                record.feature, record.left, record.importance = 0, 0, 0.0
                record.value = node.positive / node.weight
                for i in range(query_start, query_end):
                    votes[copies_of(queries[i])] += record.value
                continue
            record.feature, record.left, record.value = feature, used - index, threshold
            record.importance = gain / node.weight
            genes = values_of(source, feature)
            cut = _partition(members, start, end, genes, threshold, spare)
            query_cut = _partition(queries, query_start, query_end, genes, threshold, spare)
            _push(pending, depth + 1, (used, random_bits(node_seed, -1), start, cut, query_start, query_cut))
            _push(pending, depth + 2, (used + 1, random_bits(node_seed, -2), cut, end, query_cut, query_end))
            depth += 2
            used += 2
        sizes[tree] = used - root
