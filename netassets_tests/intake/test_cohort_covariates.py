import numpy as np
import pandas as pd
import pytest

from netassets.core.errors import InputError
from netassets_tests.intake.cohort_samples import (
    MANY_PATIENTS,
    MANY_VALUES,
    PATIENTS,
    load,
)


def test_covariates_are_the_listed_columns_as_text(tmp_path):
    columns = {
        "ER": ["pos", "Pos", "pos", "NA"],
        "size": ["1,5 cm", "2 cm", "n/a", "3,25 cm"],
        "therapy": ["none", "chemo", "", "none"],
    }
    cohort = load(
        tmp_path, clinical=PATIENTS.assign(**columns), covariates=["er", "size", "therapy", "grade"]
    )
    assert cohort.covariates.fillna("").to_dict("list") == {
        "er": ["pos", "pos", "pos", ""],
        "size": ["1.5", "2", "", "3.25"],
        "therapy": ["none", "chemo", "", "none"],
    }
    assert cohort.notes["covariates that the cohort lacks"] == 1
    assert load(tmp_path).covariates.shape == (4, 0)
    with pytest.raises(InputError, match="'Time' defines the outcome"):
        load(tmp_path, covariates=["Time"])


def covariate_of_many(folder, name, values):
    return load(folder, MANY_VALUES, MANY_PATIENTS.assign(**{name: values}), covariates=[name])


@pytest.mark.parametrize(
    ("name", "values", "how"),
    [
        ("followup_months", range(24, 0, -1), "is named for an outcome"),
        ("age at last contact", 70 - np.arange(24) % 5, "is named for an outcome"),
        ("OS.status", [0, 0, 1] * 8, "is named for an outcome"),
        ("t2", (MANY_PATIENTS["time"] * 365.25).round(), "restates the time"),
        ("hazard", 1 / MANY_PATIENTS["time"], "restates the time"),
        ("t3", MANY_PATIENTS["time"] + MANY_PATIENTS["event"] * (np.arange(24) % 7), "restates the time"),
        ("state", ["DOD", "NED", "DOC", "AWD"] * 6, "restates who had the event"),
        ("cause", [each for n in range(12) for each in (f"C{n}", "")], "restates who had the event"),
    ],
)
def test_a_covariate_that_restates_the_follow_up_is_refused(tmp_path, name, values, how):
    with pytest.raises(InputError, match=f"'{name}' {how}.*`covariates`"):
        covariate_of_many(tmp_path, name, values)


def test_a_strong_covariate_is_no_leak(tmp_path):
    noisy = MANY_PATIENTS["time"] + np.random.default_rng(0).normal(0, 1.5, 24)
    assert covariate_of_many(tmp_path, "recurrence_score", noisy.round(1)).covariates.count().item() == 24
    nodes = ["positive", "negative"] * 10 + ["negative", "positive"] * 2
    assert list(covariate_of_many(tmp_path, "node status", nodes).covariates["node status"]) == nodes


def test_a_word_among_ages_is_refused(tmp_path):
    names = [f"P{number}" for number in range(20)]
    patients = pd.DataFrame({"time": 6, "event": 0, "age": [*range(50, 69), ">89"]}, names)
    with pytest.raises(InputError, match="column 'age', sample P19: '>89'"):
        load(tmp_path, pd.DataFrame(np.ones((1, 20)), ["TP53"], names), patients, covariates=["age"])


@pytest.mark.parametrize(
    "name",
    [
        *("age_last_seen", "age at last visit", "survival_group", "new_tumor_event", "dmfs_5y"),
        *("time_to_metastasis", "distant_recurrence", "death_from_cancer", "person_neoplasm_cancer_status"),
    ],
)
def test_what_only_follow_up_can_tell_is_no_covariate(tmp_path, name):
    with pytest.raises(InputError, match="named for an outcome"):
        covariate_of_many(tmp_path, name, [0, 1, 1] * 8)


@pytest.mark.parametrize(
    "name", ["distant metastasis", "recurrence score", "age_group", "tumor status", "T2"]
)
def test_what_diagnosis_can_tell_is_a_covariate(tmp_path, name):
    assert list(covariate_of_many(tmp_path, name, [0, 1, 1] * 8).covariates) == [name]


def test_two_ages_that_differ_by_the_follow_up_are_refused(tmp_path):
    age = pd.Series(range(24), MANY_PATIENTS.index) * 7 % 24 * 2 + 30
    patients = MANY_PATIENTS.assign(age1=age, age2=age + MANY_PATIENTS["time"])
    with pytest.raises(InputError, match="'age1' with 'age2' restates the time"):
        load(tmp_path, MANY_VALUES, patients, covariates=["age1", "age2"])
