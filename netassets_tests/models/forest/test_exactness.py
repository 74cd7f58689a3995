"""Every split is the one that a brute-force search of the same candidates finds."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit

from netassets.models.forest import fit_forest, quantise
from netassets.models.forest.bounds import set_needs
from netassets.models.forest.sorting import SPARE_ROWS, sort_bytes, sort_words
from netassets.models.forest.workspace import SPARE_NEEDS, Node
from netassets_tests.models.forest import reference


def _one_wild(x, rng):
    x[rng.integers(len(x), size=x.shape[1]), np.arange(x.shape[1])] *= rng.choice([1, 1e9], x.shape[1])
    return x


DISTORTIONS = {
    "none": lambda x, rng: x,
    "ties": lambda x, rng: np.round(x),
    "mostly zeros": lambda x, rng: x * (x > 1),
    "zeros on many scales": lambda x, rng: x * (x > 0) * 10.0 ** rng.uniform(-9, 2, x.shape[1]),
    "low counts": lambda x, rng: np.log1p(rng.poisson(np.exp(x - 1))),
    "mostly constant": lambda x, rng: x * (np.arange(x.shape[1]) < 2),
    "wild values": _one_wild,
    "heavy tails": lambda x, rng: x**3,
    "scales": lambda x, rng: x * 10.0 ** rng.uniform(-2, 2, x.shape[1]),
    "extreme scales": lambda x, rng: x * 10.0 ** rng.integers(-44, 37, x.shape[1]),
    "offsets that round the sums": lambda x, rng: x + rng.choice([0, 3e6, -3e6, 1e8], x.shape[1]),
    "equal samples": lambda x, rng: x[rng.integers(len(x) // 3 + 1, size=len(x))],
}


def assert_same_tree(forest, node, expected, edges):
    if not isinstance(expected, tuple):
        assert (forest.left[node], forest.value[node]) == (0, expected)
        return
    feature, threshold, left, right = expected
    assert (*forest.genes[node], forest.value[node]) == (*edges[feature], threshold)
    assert_same_tree(forest, node + forest.left[node], left, edges)
    assert_same_tree(forest, node + forest.left[node] + 1, right, edges)


def check(distortion, samples, genes, n_edges, share, seed, effect=0.5):
    rng = np.random.default_rng(seed)
    y = (rng.random(samples) < share).astype(int)
    x = rng.standard_normal((samples, genes)) + np.outer(y, rng.normal(0, effect, genes))
    x = DISTORTIONS[distortion](x, rng).astype(np.float32)
    edges = rng.integers(genes, size=(n_edges, 2)) if n_edges else np.arange(genes).repeat(2).reshape(-1, 2)
    forest = fit_forest(quantise(x), edges if n_edges else None, np.arange(samples), y, 1, seed)
    expected = reference.tree(x[:, edges[:, 0]] + x[:, edges[:, 1]], y, seed, 0)
    assert_same_tree(forest, 0, expected, edges)


@pytest.mark.parametrize("distortion", DISTORTIONS)
@given(
    samples=st.integers(1, 200),
    n_edges=st.sampled_from([0, 1, 70, 300, 4500]),
    share=st.sampled_from([0.1, 0.3, 0.5, 0.85]),
    seed=st.integers(0, 2**31),
)
def test_trees_equal_brute_force(distortion, samples, n_edges, share, seed):
    check(distortion, samples, 150, n_edges, share, seed)


@pytest.mark.parametrize(
    "distortion", ["none", "low counts", "heavy tails", "scales", "offsets that round the sums"]
)
@pytest.mark.parametrize("n_edges", [0, 17_000])
def test_large_noisy_nodes_with_close_rivals_equal_brute_force(distortion, n_edges):
    check(distortion, 1100, 400, n_edges, 0.3, seed=1, effect=0.05)


def test_a_hundred_thousand_samples_equal_brute_force():
    check("none", 100_000, 20, 90, 0.3, seed=2, effect=2.5)


def test_genes_beyond_sixteen_bits_equal_brute_force():
    check("none", 60, 70_000, 0, 0.4, seed=3)
    check("none", 60, 70_000, 900, 0.4, seed=3)


@pytest.mark.parametrize(("sort", "dtype", "lanes"), [(sort_bytes, np.int8, 32), (sort_words, np.int64, 8)])
def test_lanes_are_sorted_at_every_length(sort, dtype, lanes):
    call = njit(lambda keys, count: sort(keys, count))
    rng, limits = np.random.default_rng(0), np.iinfo(dtype)
    for count in [*range(1, 600), 1023, 1025, 2500, 4097, 9000]:
        shape = count + SPARE_ROWS + 1, lanes
        keys = rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)
        before = keys.copy()
        call(keys, count)
        assert np.array_equal(keys[:count], np.sort(before[:count], axis=0))
        assert np.array_equal(keys[-1], before[-1])


@pytest.mark.parametrize("seed", range(3))
def test_rows_with_hundreds_of_copies_in_both_classes_equal_brute_force(seed):
    rng = np.random.default_rng(seed)
    x, edges = rng.standard_normal((70, 100)).astype(np.float32), rng.integers(100, size=(2000, 2))
    rows = np.sort(rng.zipf(1.3, 3000) % 70)
    y = (rng.random(3000) < rng.beta(0.3, 0.7, 70)[rows]).astype(int)
    y = y[np.lexsort((y, rows))]
    table = (x[:, edges[:, 0]] + x[:, edges[:, 1]])[rows]
    forest = fit_forest(quantise(x), edges, rows, y, 1, seed)
    assert_same_tree(forest, 0, reference.tree(table, y, seed, 0), edges)


@pytest.mark.parametrize("distortion", ["none", "low counts"])
def test_a_small_class_among_many_samples_equals_brute_force(distortion):
    """Most candidates are then ruled out on a part of the larger class."""
    check(distortion, 1500, 3000, 30_000, 0.02, seed=4, effect=0.05)


def test_no_side_that_reaches_the_floor_is_asked_for_more_rare_samples_than_it_has():
    call, rng = njit(lambda *given: set_needs(*given)), np.random.default_rng(0)
    for weight in [10, 300, 20_000, 1_000_000] * 5:
        rare = int(weight * rng.uniform(0.01, 0.5)) + 1
        commons = weight - rare
        floor = rng.uniform(0.01, 9) * rare * commons / weight  # a chi-squared of up to 9
        needed = np.zeros(commons + SPARE_NEEDS, np.uint32)
        call(Node(np.empty(0), weight, weight, rare, rare), floor, needed, commons)
        j, k = np.arange(commons, dtype=float), needed[:commons].astype(float)
        assert k.max() <= rare
        excess = k * weight - rare * (k + j)  # of a side with one rare sample too few
        assert (np.maximum(excess, 0) ** 2 < floor * np.maximum((k + j) * (weight - k - j), 1)).all()
