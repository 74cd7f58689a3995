from dataclasses import replace

import numpy as np
import pytest

from netassets.core.errors import InputError
from netassets.models.forest import (
    add_votes,
    fit_forest,
    forest_importances,
    forest_scores,
    grow_forest,
    quantise,
)

RNG = np.random.default_rng(0)
X = RNG.standard_normal((260, 90)).astype(np.float32)
Y = (X[:, 0] + X[:, 1] + RNG.standard_normal(260) > 0.7).astype(np.int8)
EDGES = np.vstack([[0, 1], RNG.integers(2, 90, size=(500, 2))]).astype(np.int32)
TRAIN, TEST = np.split(RNG.permutation(260), [180])


@pytest.mark.parametrize("edges", [EDGES, None])
@pytest.mark.parametrize("trees", [3, 800])  # the larger takes several calls
def test_scoring_while_growing_equals_scoring_stored_trees(edges, trees):
    data = quantise(X)
    stored = fit_forest(data, edges, TRAIN, Y[TRAIN], trees, 5).probability(X)
    for rows in (TEST, TEST[:1], np.r_[TRAIN[:3], TEST[:2], TEST[:2]], TEST[:0]):
        assert np.array_equal(forest_scores(data, edges, TRAIN, Y[TRAIN], rows, trees, 5), stored[rows])


def test_samples_outside_training_change_nothing():
    changed = X.copy()
    changed[TEST] *= 1e6
    order = np.sort(TRAIN)
    forests = [
        fit_forest(quantise(X), EDGES, TRAIN, Y[TRAIN], 200, 1),
        fit_forest(quantise(changed), EDGES, TRAIN[::-1], Y[TRAIN[::-1]], 200, 1),
        fit_forest(quantise(X[order]), EDGES, np.arange(len(order)), Y[order], 200, 1),
    ]
    for other in forests[1:]:
        assert np.array_equal(other.value, forests[0].value)
        assert np.array_equal(other.genes, forests[0].genes)


def test_repeated_rows_count_as_separate_samples():
    rows = np.sort(np.random.default_rng(1).integers(260, size=400))
    repeated = forest_importances(quantise(X), EDGES, rows, Y[rows], 30, 2)
    copied = forest_importances(quantise(X[rows]), EDGES, np.arange(400), Y[rows], 30, 2)
    assert np.array_equal(repeated, copied)


def test_importances_find_the_planted_edge_on_any_number_of_threads():
    alone = forest_importances(quantise(X), EDGES, TRAIN, Y[TRAIN], 500, 3)
    assert (alone.argmax(), alone.sum()) == (0, pytest.approx(1))
    assert np.array_equal(alone, grow_forest(quantise(X), EDGES, TRAIN, Y[TRAIN], 500, 3, threads=3)[1])


def test_seeds_give_different_forests():
    first, second = (forest_scores(quantise(X), EDGES, TRAIN, Y[TRAIN], TEST, 20, seed) for seed in (0, 1))
    assert not np.array_equal(first, second)


def test_scaling_genes_by_powers_of_two_changes_no_gene_forest():
    scaled = X * 2.0 ** np.random.default_rng(2).integers(-60, 60, 90)
    plain, other = (forest_scores(quantise(x), None, TRAIN, Y[TRAIN], TEST, 50, 0) for x in (X, scaled))
    assert np.array_equal(plain, other)


def test_nothing_to_learn_gives_single_leaves():
    for x, y, expected in ((np.ones_like(X), Y, Y.mean()), (X, np.ones_like(Y), 1)):
        forest, importances = grow_forest(quantise(x), EDGES, np.arange(260), y, 50, 0)
        assert forest.probability(X) == pytest.approx(expected, abs=0.02)
        assert not importances.any()
        assert not len(forest.genes_read())


def test_only_the_genes_read_matter():
    forest = fit_forest(quantise(X), EDGES, TRAIN, Y[TRAIN], 1, 0)
    read = forest.genes_read()
    sparse = np.full_like(X, np.nan)
    sparse[:, read] = X[:, read]
    assert len(read) < 90
    assert np.array_equal(forest.probability(sparse), forest.probability(X))
    sparse[4] = np.nan
    with pytest.raises(InputError, match="Row 4 lacks a value"):
        forest.probability(sparse)
    with pytest.raises(InputError, match="fitted on 90 columns"):
        forest.probability(X[:, :50])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"edges": [[0, 90]]}, "edges must be whole numbers from 0 to 89"),
        ({"edges": [[-1, 2]]}, "edges must be"),
        ({"edges": [[0, 2**32]]}, "edges must be"),
        ({"edges": [[0.5, 2]]}, "edges must be"),
        ({"edges": EDGES[:0]}, "one or more pairs"),
        ({"edges": [0, 1]}, "one or more pairs"),
        ({"rows": TRAIN + 100}, "training rows must be"),
        ({"rows": TRAIN > 5}, "training rows must be"),
        ({"rows": TRAIN[:0], "y": Y[:0]}, "one or more training rows"),
        ({"y": Y}, "class of 0 or 1 for each"),
        ({"y": Y[TRAIN] - 1}, "class of 0 or 1 for each"),
        ({"test_rows": [260]}, "test rows must be"),
        ({"trees": 0}, "one or more trees"),
    ],
)
def test_bad_arguments_never_reach_the_kernel(change, message):
    arguments = {"edges": EDGES, "rows": TRAIN, "y": Y[TRAIN], "test_rows": TEST, "trees": 2, "seed": 0}
    with pytest.raises(InputError, match=message):
        forest_scores(quantise(X), **arguments | change)


@pytest.mark.parametrize("value", [np.nan, np.inf, -3e38, 1e300])
def test_unusable_values_are_located(value):
    x = X.astype(float)
    x[3, 7] = value
    with pytest.raises(InputError, match="Column 7 holds a value"):
        quantise(x)


def test_damaged_trees_are_refused():
    forest = fit_forest(quantise(X), EDGES, TRAIN, Y[TRAIN], 2, 0)
    for change in (
        {"left": forest.left * 50},
        {"left": -forest.left},
        {"genes": forest.genes + 89},
        {"roots": forest.roots + len(forest.left)},
        {"roots": forest.roots / 1},
        {"value": forest.value[1:]},
    ):
        with pytest.raises(InputError, match="damaged"):
            replace(forest, **change)


def test_a_larger_forest_begins_with_the_smaller_one():
    small, large = (fit_forest(quantise(X), EDGES, TRAIN, Y[TRAIN], trees, 0) for trees in (10, 400))
    assert np.array_equal(large.value[: large.roots[10]], small.value)


def test_votes_can_be_added_a_few_trees_at_a_time():
    fold, votes = (quantise(X), EDGES, TRAIN, Y[TRAIN], TEST), np.zeros(len(TEST))
    for trees in (range(7), range(7, 30)):
        add_votes(*fold, trees, 4, votes)
    assert np.array_equal(votes / 30, forest_scores(*fold, 30, 4))
