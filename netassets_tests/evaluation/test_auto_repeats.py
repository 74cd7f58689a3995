from dataclasses import replace

import numpy as np
import pytest

from netassets.core.errors import InputError
from netassets.evaluation.auto_repeats import effective_patients, repeats_for
from netassets.simulation.toy import toy_dataset
from netassets.stats.metrics import auc
from netassets.study.defaults import Shape, fill_in
from netassets.study.load import study_from_settings
from netassets_tests.evaluation.test_cross_validation import job_of

SHAPE = Shape(["a", "b"], ["ppi"], has_covariates=False)


def test_effective_patients_give_the_variance_of_an_auc_within_unlike_cohorts():
    data, rng = toy_dataset(samples=200, cohorts=2, unclassed=0), np.random.default_rng(0)
    data = replace(data, y=np.r_[np.arange(100) < 10, np.arange(100) < 50].astype(np.int8))
    aucs = [auc(data.y, rng.random(200), data.stratum) for _ in range(2000)]
    assert np.var(aucs) == pytest.approx(1 / (12 * effective_patients(data)), rel=0.1)


def test_fewer_patients_get_more_repeats_within_bounds_and_a_number_stands():
    sizes = [toy_dataset(samples=samples, genes=10, edges=10) for samples in (40, 500, 3000)]
    most, some, fewest = (repeats_for(data, "auto") for data in sizes)
    assert 40 == most > some > fewest == 10
    assert {repeats_for(data, 3) for data in sizes} == {3}


def test_a_large_matrix_gets_fewer_repeats_than_its_patients_call_for():
    data = toy_dataset(samples=200)
    assert repeats_for(data, "auto") == 40
    assert repeats_for(replace(data, x=np.broadcast_to(0.0, (200, 50_000))), "auto") == 20


def test_auto_gives_the_tables_of_its_number():
    auto, forty = (job_of(repeats=repeats).run() for repeats in ("auto", 40))
    for name in ("cv_design", "cv_scores", "cv_errors"):
        assert auto[name].equals(forty[name])


@pytest.mark.parametrize(
    ("written", "main", "transfer"),
    [
        ({}, "auto", "auto"),
        ({"repeats": "auto"}, "auto", "auto"),
        ({"repeats": 3}, 3, None),
        ({"protocol": "adnan2020"}, 100, None),
        ({"experiments": {"main": {}}, "transfer": {}}, None, None),
    ],
)
def test_only_a_stage_that_is_left_out_gets_auto(written, main, transfer):
    filled = fill_in(written, SHAPE)
    assert filled["experiments"]["main"].get("repeats") == main
    assert filled["transfer"].get("repeats") == transfer


def test_a_wrong_value_is_told_both_forms():
    cohorts = {"a": {"expression": "a.tsv", "clinical": "b.tsv"}}
    with pytest.raises(InputError, match=r"(?m)^repeats: This should be a whole number, or 'auto'\.$"):
        study_from_settings({"name": "a", "cohorts": cohorts, "networks": {}, "repeats": "many"})
