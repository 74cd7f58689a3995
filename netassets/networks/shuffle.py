"""Random networks in which every gene keeps its degree."""

import numpy as np

from netassets.core.compiling import inner, kernel
from netassets.core.pair_keys import pair_keys
from netassets.networks.edges import edges_of

# In a sweep every edge proposes one swap and is drawn for one more, on average.
SWEEPS = 10
_EMPTY = -1


def shuffle_edges(edges: np.ndarray, seed: int) -> np.ndarray:
    """Rewire distinct edges by double-edge swaps: a-b and c-d become a-d and c-b.

    A swap that would make a self-edge or a duplicate is passed over but still counts as a step, so
    the chain tends to the uniform distribution over the simple graphs with these degrees.
    """
    keys = np.sort(pair_keys(edges[:, 0], edges[:, 1]))
    if len(keys) > 1:
        rng = np.random.default_rng(seed)
        # A hash set of the keys, at most a quarter full so that nearly every search ends at once.
        table = np.full(1 << (4 * len(keys)).bit_length(), _EMPTY, dtype=np.int64)
        for sweep in range(SWEEPS):
            _sweep(keys, table, rng.integers(2 * len(keys), size=len(keys)), sweep == 0)
    return edges_of(np.sort(keys))


@kernel
def _sweep(keys: np.ndarray, table: np.ndarray, draws: np.ndarray, fill_table: bool) -> None:
    # A draw names the other edge and, in its last bit, which way round that edge is taken.
    if fill_table:
        for key in keys:
            table[_slot(table, key)] = key
    for one in range(len(keys)):
        other = draws[one] >> 1
        a, b = keys[one] >> 32, keys[one] & 0xFFFFFFFF
        c, d = keys[other] >> 32, keys[other] & 0xFFFFFFFF
        if draws[one] & 1:
            c, d = d, c
        if a == d or c == b:
            continue
        first, second = min(a, d) << 32 | max(a, d), min(c, b) << 32 | max(c, b)
        if table[_slot(table, first)] != _EMPTY or table[_slot(table, second)] != _EMPTY:
            continue
        for edge, key in ((np.int64(one), first), (other, second)):
            _remove(table, keys[edge])
            table[_slot(table, key)] = keys[edge] = key


@inner
def _slot(table: np.ndarray, key: int) -> int:
    """Where the key is, or else the empty slot where it belongs."""
    mask = len(table) - 1
    slot = (key * 0x2545F4914F6CDD1D >> 32) & mask
    while table[slot] != key and table[slot] != _EMPTY:
        slot = (slot + 1) & mask
    return slot


@inner
def _remove(table: np.ndarray, key: int) -> None:
    mask = len(table) - 1
    slot = _slot(table, key)
    table[slot] = _EMPTY
    # The gap would hide keys that were pushed past it, so those are placed again.
    slot = (slot + 1) & mask
    while table[slot] != _EMPTY:
        pushed, table[slot] = table[slot], _EMPTY
        table[_slot(table, pushed)] = pushed
        slot = (slot + 1) & mask
