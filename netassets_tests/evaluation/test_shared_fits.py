from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from netassets.core.dataset import Memo
from netassets.features import classifiers, signature
from netassets.simulation.toy import toy_dataset
from netassets_tests.evaluation.test_cross_validation import job_of

ALIKE = [
    *("gene", "ppi_edge", "ppi_shuffled_edge", "combined", "modt"),
    *("clinical_plus_gene", "clinical_plus_ppi_shuffled_edge", "signature", "random_signature"),
]
SETTINGS = {"classifiers": ["rf"], "repeats": 2, "folds": 2, "top": 10, "signature_genes": 10}


def scores(data, features):
    return job_of(data, features=features, **SETTINGS).run()["predictions"].set_index("features")["score"]


def test_each_method_scores_as_it_does_alone():
    data = toy_dataset(samples=60, genes=30)
    together = scores(data, ALIKE)
    for name in ALIKE:
        np.testing.assert_array_equal(together[name], scores(replace(data, memo=Memo()), [name]))


def test_other_outcomes_on_the_same_matrix_share_no_fit():
    data = toy_dataset(samples=60, genes=30)
    scores(data, ["signature"])
    other = replace(data, time=data.time[::-1])
    fresh = replace(other, memo=Memo())
    pd.testing.assert_series_equal(scores(other, ["signature"]), scores(fresh, ["signature"]))


@pytest.mark.parametrize(
    ("module", "work", "first", "second", "its_own"),
    [
        (classifiers, "add_votes", "ppi_edge", "combined", 1),
        (classifiers, "add_votes", "gene", "clinical_plus_gene", 5),
        (signature, "_best_size", "signature", "random_signature", 0),
    ],
)
def test_a_common_part_is_fitted_once_a_fold(monkeypatch, module, work, first, second, its_own):
    data, calls, real = toy_dataset(samples=60, genes=30), [], getattr(module, work)
    monkeypatch.setattr(module, work, lambda *arguments: calls.append(1) or real(*arguments))
    for name in (first, second):
        calls.clear()
        job_of(data, features=[name], **SETTINGS).units[0].call(data)
    assert len(calls) == its_own * SETTINGS["folds"]


def test_a_larger_forest_goes_on_from_a_smaller_one_and_scores_as_it_does_alone(monkeypatch):
    data, grown, real = toy_dataset(samples=60, genes=30), set(), classifiers.add_votes
    data.x[30:] = data.x[:30]  # leaves of both classes, whose fractions round by the order of adding
    forests = [{"name": f"rf{trees}", "type": "rf", "trees": trees} for trees in (10, 20, 50)]

    def largest(data, listed):
        units = job_of(data, features=["ppi_edge"], classifiers=listed).units
        return [unit.call(data) for unit in units[: 3 * len(listed)]][-1]["scores"]

    alone = largest(replace(data, memo=Memo()), forests[-1:])
    monkeypatch.setattr(classifiers, "add_votes", lambda *given: grown.add(given[5]) or real(*given))
    np.testing.assert_array_equal(largest(data, forests), alone)
    assert grown == {range(10), range(10, 20), range(20, 50)}
